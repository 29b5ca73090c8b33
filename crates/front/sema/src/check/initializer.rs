//! Initializers and constructors.

use hlslc_base::id::List;
use hlslc_base::source::Location;
use hlslc_diagnostics::message::sema as message;
use hlslc_syntax::ast;

use super::checker::Checker;
use super::{expression, specifier};
use crate::build::{Items, conversion};
use crate::report::Checked;
use crate::tree::ExpressionId;
use crate::types::TypeId;

/// The items of an initializer, which is one item unless it has braces.
pub fn items(cx: &mut Checker, initializer: ast::ExpressionId) -> Checked<Items> {
    let mut items = Items::default();
    cx.full_expression(|cx| add(cx, &mut items, initializer))?;
    Ok(items)
}

fn add(cx: &mut Checker, items: &mut Items, item: ast::ExpressionId) -> Checked<()> {
    if let ast::ExpressionKind::Braces(inner) = cx.ast[item].kind {
        return cx.ast[inner].iter().try_for_each(|&item| add(cx, items, item));
    }
    let value = expression::operand(cx, item);
    items.push(&mut cx.build, value)
}

/// The value that an initializer gives to a variable of a known type.
pub fn check(cx: &mut Checker, initializer: ast::ExpressionId, ty: TypeId) -> Checked<ExpressionId> {
    let ast::Expression { kind, location } = cx.ast[initializer];
    if let ast::ExpressionKind::Braces(_) = kind {
        let mut items = items(cx, initializer)?;
        items.fit_interfaces(&mut cx.build, ty)?;
        return items.finish(&mut cx.build, ty, location);
    }
    let value = expression::check(cx, initializer)?;
    if matches!(kind, ast::ExpressionKind::Comma(_)) && cx.build.components(ty) > 1 {
        cx.build.report.warn(message::comma_initializer(location));
    }
    conversion::implicit(&mut cx.build, value, ty)
}

/// `float4(a, b)`
pub fn construct(
    cx: &mut Checker,
    target: ast::TypeId,
    arguments: List<ast::ExpressionId>,
    location: Location,
) -> Checked<ExpressionId> {
    let ty = specifier::resolve(cx, target)?.ty;
    if ty.numeric().is_none() {
        return cx.fail(message::constructor_type(location));
    }
    let mut items = Items::default();
    cx.ast[arguments].iter().try_for_each(|&argument| add(cx, &mut items, argument))?;
    let (given, wanted) = (items.components, cx.build.components(ty));
    if given != u64::from(wanted) {
        return cx.fail(message::constructor_count(location, given, wanted));
    }
    items.finish(&mut cx.build, ty, location)
}
