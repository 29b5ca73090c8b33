//! `condition ? then : otherwise`. A chain of these through `otherwise` can be of any length, so it is followed in loops.

use hlslc_base::source::Location;
use hlslc_diagnostics::message::sema as message;
use hlslc_syntax::ast;
use smallvec::SmallVec;

use super::place;
use crate::check::context::Context;
use crate::check::conversion::{self, common_scalar, common_shape};
use crate::check::{Checked, expression};
use crate::tree::{Bits, ExpressionId, ExpressionKind};
use crate::types::{Numeric, Scalar, Shape, TypeId};

type Links = SmallVec<[(ExpressionId, ExpressionId, Location); 2]>;

pub fn check(cx: &mut Context, mut id: ast::ExpressionId) -> Checked<ExpressionId> {
    let mut links = Links::new();
    while let ast::ExpressionKind::Conditional { condition, then, otherwise } = cx.ast[id].kind {
        links.push((expression::check(cx, condition)?, expression::check(cx, then)?, cx.ast[id].location));
        id = otherwise;
    }
    let mut rest = expression::check(cx, id)?;
    for (condition, then, location) in links.into_iter().rev() {
        rest = select_between(cx, condition, [then, rest], location)?;
    }
    Ok(rest)
}

/// Gives a choice between literals its type.
pub fn retype(cx: &mut Context, mut rest: ExpressionId, to: Numeric) -> ExpressionId {
    let mut links = Links::new();
    while let ExpressionKind::Select { condition, then, otherwise } = cx.program[rest].kind {
        links.push((condition, then, cx.location(rest)));
        rest = otherwise;
    }
    rest = conversion::convert(cx, rest, to.id());
    for (condition, then, location) in links.into_iter().rev() {
        let is_single = to.shape.components() == 1 || cx.ty(condition) == TypeId::BOOL;
        let tests = TypeId::of(Scalar::Bool, if is_single { Shape::Scalar } else { to.shape });
        let (condition, then) = (conversion::convert(cx, condition, tests), conversion::convert(cx, then, to.id()));
        rest = cx.node(ExpressionKind::Select { condition, then, otherwise: rest }, to.id(), location);
    }
    rest
}

fn select_between(
    cx: &mut Context,
    condition: ExpressionId,
    arms: [ExpressionId; 2],
    location: Location,
) -> Checked<ExpressionId> {
    let test = cx.numeric(condition)?;
    let arm_types = arms.map(|arm| cx.ty(arm));
    let Some(ty) = select_type(cx, test, arm_types) else {
        let [then, otherwise] = arm_types.map(|ty| cx.spell(ty));
        return cx.fail(message::conditional_mismatch(location, test, then, otherwise));
    };
    let ty = match ty.numeric() {
        Some(Numeric { scalar, shape })
            if shape.rebuilt() != shape && place::qualifier(cx, arms[0]) != place::qualifier(cx, arms[1]) =>
        {
            TypeId::of(scalar, shape.rebuilt())
        }
        _ => ty,
    };
    let shape = ty.numeric().map(|numeric| numeric.shape).filter(|_| test.shape.components() > 1);
    let condition =
        conversion::convert(cx, condition, shape.map_or(TypeId::BOOL, |shape| TypeId::of(Scalar::Bool, shape)));
    let [then, otherwise] = arms.map(|arm| match ty.numeric() {
        Some(numeric) => conversion::operand(cx, arm, numeric),
        None => conversion::convert(cx, arm, ty),
    });
    if let (Some(tests), Some(then), Some(otherwise)) = (cx.value(condition), cx.value(then), cx.value(otherwise)) {
        let choices = tests.iter().cycle().zip(then.iter().zip(otherwise));
        let bits: SmallVec<[Bits; 4]> = choices.map(|(&test, (&a, &b))| if test != 0 { a } else { b }).collect();
        return Ok(cx.constant(bits, ty, location));
    }
    Ok(cx.node(ExpressionKind::Select { condition, then, otherwise }, ty, location))
}

fn select_type(cx: &Context, test: Numeric, [then, otherwise]: [TypeId; 2]) -> Option<TypeId> {
    let is_single = test.shape.components() == 1;
    let Some((then, otherwise)) = then.numeric().zip(otherwise.numeric()) else {
        let converts = |&(from, to): &(TypeId, TypeId)| conversion::is_implicit(&cx.program.types, from, to);
        let pair = [(otherwise, then), (then, otherwise)].into_iter().find(converts);
        return pair.map(|(_, to)| to).filter(|&to| is_single && to != TypeId::VOID);
    };
    let shape = match common_shape(then.shape, otherwise.shape)? {
        shape if is_single && then.scalar != otherwise.scalar => shape.rebuilt(),
        shape if is_single || (shape.rows(), shape.columns()) == (test.shape.rows(), test.shape.columns()) => shape,
        shape if shape.components() == 1 => test.shape.rebuilt(),
        _ => return None,
    };
    Some(TypeId::of(common_scalar(then.scalar, otherwise.scalar), shape))
}
