//! `condition ? then : otherwise`

use hlslc_base::source::Location;
use hlslc_diagnostics::message::sema as message;
use smallvec::SmallVec;

use super::{Builder, conversion, lvalue};
use crate::report::Checked;
use crate::tree::{Bits, ExpressionId, ExpressionKind};
use crate::types::conversion::{common_scalar, common_shape, is_implicit, result_shape};
use crate::types::{Numeric, ScalarType, Shape, TypeId};

pub fn between(
    build: &mut Builder,
    condition: ExpressionId,
    arms: [ExpressionId; 2],
    location: Location,
) -> Checked<ExpressionId> {
    let test = build.numeric(condition)?;

    let Some(ty) = select_type(build, test, arms) else {
        let [then, otherwise] = arms.map(|arm| build.spell(build.ty(arm)));
        return build.fail(message::conditional_mismatch(location, test, then, otherwise));
    };
    let shape = match ty.numeric() {
        Some(numeric) if test.shape.components() > 1 => numeric.shape,
        _ => Shape::Scalar,
    };
    let condition = conversion::convert(build, condition, TypeId::of(ScalarType::Bool, shape));
    let [then, otherwise] = arms.map(|arm| match ty.numeric() {
        Some(numeric) => conversion::operand(build, arm, numeric),
        None => conversion::convert(build, arm, ty),
    });
    if let (Some(tests), Some(then), Some(otherwise)) =
        (build.value(condition), build.value(then), build.value(otherwise))
    {
        let choices = tests.iter().cycle().zip(then.iter().zip(otherwise));
        let bits: SmallVec<[Bits; 4]> = choices.map(|(&test, (&a, &b))| if test != 0 { a } else { b }).collect();
        return Ok(build.constant(bits, ty, location));
    }
    Ok(build.node(ExpressionKind::Select { condition, then, otherwise }, ty, location))
}

fn select_type(build: &Builder, test: Numeric, arms: [ExpressionId; 2]) -> Option<TypeId> {
    let ([then, otherwise], is_single) = (arms.map(|arm| build.ty(arm)), test.shape.components() == 1);
    let Some((then, otherwise)) = then.numeric().zip(otherwise.numeric()) else {
        let converts = |&(from, to): &(TypeId, TypeId)| is_implicit(&build.program.types, from, to);
        let (_, to) = [(otherwise, then), (then, otherwise)].into_iter().find(converts)?;
        return if is_single && to != TypeId::VOID { Some(to) } else { None };
    };
    let (shape, keeps_scalar) = match common_shape(then.shape, otherwise.shape)? {
        shape if is_single => (shape, then.scalar == otherwise.scalar),
        shape if (shape.rows(), shape.columns()) == (test.shape.rows(), test.shape.columns()) => (shape, true),
        shape if shape.components() == 1 => (test.shape, false),
        _ => return None,
    };
    let shape = result_shape(shape, keeps_scalar, || arms.map(|arm| lvalue::qualifier(build, arm)));
    Some(TypeId::of(common_scalar(then.scalar, otherwise.scalar), shape))
}
