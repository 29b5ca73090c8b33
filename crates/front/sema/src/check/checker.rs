//! The parts that the walk over the syntax tree carries along.

use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_syntax::ast::{Ast, Name};
use hlslc_target::Language;

use crate::build::{Builder, OpenBuffers};
use crate::names::{Observer, Scopes};
use crate::report::Checked;
use crate::types::Types;

pub struct Checker<'a> {
    pub ast: &'a Ast,
    pub build: Builder<'a>,
    pub scopes: Scopes,
    pub buffers: OpenBuffers,
    pub observer: Option<&'a mut dyn Observer>,
}

impl<'a> Checker<'a> {
    pub fn types(&self) -> &Types {
        &self.build.program.types
    }

    pub fn language(&self) -> &'a Language {
        &self.build.options.language
    }

    pub fn fail<T>(&mut self, error: Diagnostic) -> Checked<T> {
        self.build.fail(error)
    }

    pub fn fail_at<T>(&mut self, name: Name, row: fn(Location, &'a str) -> Diagnostic) -> Checked<T> {
        self.build.fail_at(name, row)
    }

    /// Checks an expression that is part of no other. It gives one error at most, and then fails as a whole.
    #[inline]
    pub fn full_expression<T>(&mut self, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let outer = self.build.report.start_expression();
        let checked = check(self);
        self.build.report.end_expression(outer).and(checked)
    }
}
