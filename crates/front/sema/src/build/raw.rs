//! Values of any type in memory that has none: in a raw buffer, or at an address of the device's. And the device's clock.

use hlslc_syntax::ast::Name;

use super::{Builder, Call, conversion};
use crate::builtins::intrinsic::Intrinsic;
use crate::overload::intrinsic::concrete_type;
use crate::report::{Checked, message};
use crate::tree::{Direction, ExpressionId, ExpressionKind, Program};
use crate::types::{Majority, ScalarType, TypeId};

const ADDRESS: TypeId = TypeId::scalar(ScalarType::Uint64);

pub fn check_type(build: &mut Builder, ty: TypeId, name: Name) -> Checked<()> {
    if ty == TypeId::VOID || build.program.types.has_objects(ty) {
        return build.fail(message::objects_in_raw_memory(name.location, build.spell(ty)));
    }
    Ok(())
}

/// To DXC the majority is part of a matrix's type, which an operator takes from its first matrix. An intrinsic and `?:`
/// give a plain type.
pub fn declared_majority(program: &Program, mut value: ExpressionId) -> Option<Majority> {
    use ExpressionKind as E;
    let is_spread = |operand: ExpressionId| match program[operand].kind {
        E::Convert(source) => !program.type_of(source).is_matrix(),
        kind => matches!(kind, E::Constant(_)),
    };
    loop {
        value = match program[value].kind {
            E::Variable(id) => return Some(program[id].majority),
            E::Field { base, index } => {
                return Some(program.types.fields(program.type_of(base))[index as usize].majority);
            }
            E::Call { function, .. } => return Some(program[function].return_majority),
            E::Index { base: inner, .. }
            | E::Unary { operand: inner, .. }
            | E::Assign { place: inner, .. }
            | E::Update { place: inner, .. } => inner,
            E::Sequence(all) => *program[all].last()?,
            E::Binary { first, steps } => {
                let mut operands = std::iter::once(first).chain(program[steps].iter().map(|step| step.operand));
                operands.find(|&it| !is_spread(it)).filter(|&it| program.type_of(it) == program.type_of(value))?
            }
            _ => return None,
        };
    }
}

/// `vk::RawBufferLoad<T>(address, alignment = 4)`
pub fn load(build: &mut Builder, ty: TypeId, majority: Majority, call: Call) -> Checked<ExpressionId> {
    let ([_] | [_, _]) = call.values else { return call.no_match(build, "intrinsic function") };
    check_type(build, ty, call.name)?;
    let intrinsic = Intrinsic::AddressLoad(alignment(build, call.values.get(1))?, majority);
    apply(build, intrinsic, &[ADDRESS], ty, call)
}

/// `vk::RawBufferStore<T>(address, value, alignment = 4)`
pub fn store(build: &mut Builder, ty: Option<TypeId>, majority: Majority, call: Call) -> Checked<ExpressionId> {
    let (&[_, value] | &[_, value, _]) = call.values else { return call.no_match(build, "intrinsic function") };
    let ty = ty.unwrap_or(concrete_type(build.ty(value)));
    check_type(build, ty, call.name)?;
    let intrinsic = Intrinsic::AddressStore(alignment(build, call.values.get(2))?, majority);
    apply(build, intrinsic, &[ADDRESS, ty], TypeId::VOID, call)
}

/// `vk::ReadClock(scope)`. Vulkan has the clocks of the device and of the subgroup.
pub fn clock(build: &mut Builder, call: Call) -> Checked<ExpressionId> {
    let &[scope] = call.values else { return call.no_match(build, "intrinsic function") };
    build.forbid(!matches!(build.integer_value(scope), Some(1 | 3)), build.location(scope), message::invalid_clock)?;
    apply(build, Intrinsic::ReadClock, &[TypeId::UINT], ADDRESS, call)
}

/// As the exponent of a power of two.
fn alignment(build: &mut Builder, written: Option<&ExpressionId>) -> Checked<u8> {
    let Some(&written) = written else { return Ok(2) };
    match build.integer_value(written).map(u32::try_from) {
        Some(Ok(bytes)) if bytes.is_power_of_two() => Ok(bytes.ilog2() as u8),
        _ => build.fail(message::invalid_alignment(build.location(written))),
    }
}

/// Passes the first arguments, as so many `inputs`.
fn apply(
    build: &mut Builder,
    intrinsic: Intrinsic,
    inputs: &[TypeId],
    result: TypeId,
    call: Call,
) -> Checked<ExpressionId> {
    let pass = |(&value, &ty)| conversion::argument(build, value, ty, Direction::In);
    let arguments = call.values.iter().zip(inputs).map(pass).collect::<Checked<Vec<_>>>()?;
    let arguments = build.program.arguments.add(arguments);
    Ok(build.node(ExpressionKind::Intrinsic { intrinsic, arguments }, result, call.name.location))
}
