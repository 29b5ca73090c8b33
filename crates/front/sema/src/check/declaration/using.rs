//! `using a::b;` and `using namespace a;`

use hlslc_base::limits::USING_DIRECTIVES;
use hlslc_syntax::ast::{self, Name};

use crate::check::{Checker, lookup};
use crate::names::{Binding, NameKind, OverloadId};
use crate::report::{Checked, message};

pub fn directive(cx: &mut Checker, path: ast::Path) -> Checked<()> {
    let (found, name) = lookup::path(cx, path, NameKind::Type)?;
    let Some(Binding::Namespace(target)) = cx.refer(name, found) else {
        return cx.fail_at(name, message::undeclared_space);
    };
    cx.build.report.spend(USING_DIRECTIVES, name.location)?;
    if cx.scopes.add_directive(target) > USING_DIRECTIVES {
        return Err(cx.build.report.give_up(message::directive_limit(name.location, USING_DIRECTIVES)));
    }
    Ok(())
}

/// Declares here all that a name means elsewhere.
pub fn declaration(cx: &mut Checker, path: ast::Path) -> Checked<()> {
    let (within, ast::Segment { name, .. }) = lookup::last(cx, path)?;
    let mut is_known = false;
    for kind in [NameKind::Value, NameKind::Type, NameKind::Function] {
        for found in cx.scopes.find_all(within, name.symbol, kind) {
            is_known = true;
            match found.binding {
                Binding::Overloads(latest) => borrow(cx, name, latest)?,
                binding => cx.declare(name, kind, binding),
            }
        }
    }
    if is_known { Ok(()) } else { cx.fail_at(name, message::undeclared) }
}

fn borrow(cx: &mut Checker, name: Name, theirs: OverloadId) -> Checked<()> {
    cx.build.report.spend(size_of::<u128>() * cx.scopes.overloads.count(theirs), name.location)?;
    let own = cx.scopes.declared_here(name.symbol, NameKind::Function);
    let mut latest = if let Some(Binding::Overloads(latest)) = own { Some(latest) } else { None };
    for overload in cx.scopes.overloads.all(theirs).collect::<Vec<_>>().into_iter().rev() {
        latest = Some(cx.scopes.add_overload(overload.callee, latest, true));
    }
    cx.declare(name, NameKind::Function, Binding::Overloads(latest.unwrap_or(theirs)));
    Ok(())
}
