//! A call as it is written, and the errors for one whose arguments do not fit.

use hlslc_syntax::ast::Name;

use super::Builder;
use crate::report::{Checked, message};
use crate::tree::ExpressionId;
use crate::types::TypeId;

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub name: Name,
    pub values: &'a [ExpressionId],
}

impl Call<'_> {
    #[cold]
    pub fn types(self, build: &Builder) -> String {
        self.values.iter().map(|&value| build.spell(build.ty(value))).collect::<Vec<_>>().join(", ")
    }

    #[cold]
    pub fn no_match<T>(self, build: &mut Builder, what: &str) -> Checked<T> {
        let name = &build.names[self.name.symbol];
        build.fail(message::no_matching_overload(self.name.location, name, self.values.len(), what, self.types(build)))
    }

    /// Objects to an argument that fxc would not convert to `wanted`, as it does for most built-ins.
    #[cold]
    pub fn inexact(self, build: &mut Builder, value: ExpressionId, wanted: TypeId) {
        let (name, from) = (&build.names[self.name.symbol], build.spell(build.ty(value)));
        build.report.object(message::inexact_argument(self.name.location, name, from, build.spell(wanted)));
    }
}
