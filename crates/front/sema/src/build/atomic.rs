//! Calls of the `Interlocked` functions.

use smallvec::SmallVec;

use super::lvalue::Root;
use super::{Builder, Call, conversion, lvalue};
use crate::builtins::intrinsic::{Atomic, Form, Intrinsic, IntrinsicRow};
use crate::overload::intrinsic::exchanged_type;
use crate::report::{Checked, message};
use crate::tree::{Argument, Direction, ExpressionId, ExpressionKind, Storage};
use crate::types::{ScalarType, Shape, TypeId};

pub fn interlocked(
    build: &mut Builder,
    row: &IntrinsicRow,
    call @ Call { name, values, .. }: Call,
) -> Checked<ExpressionId> {
    let Intrinsic::Interlocked(atomic) = row.intrinsic else { unreachable!("only those have these forms") };
    let ty = values.first().map_or(TypeId::VOID, |&target| build.ty(target));
    let is_integer = ty.numeric().is_some_and(|it| {
        it.shape == Shape::Scalar
            && matches!(it.scalar, ScalarType::Int | ScalarType::Uint | ScalarType::Int64 | ScalarType::Uint64)
    });
    let takes_type = is_integer || (ty, atomic) == (TypeId::FLOAT, Atomic::Exchange);
    let as_dxc = build.options.language.has_64_bit_integers;
    // fxc looks at the type of a scalar last.
    let is_fxc_scalar = || !as_dxc && ty.numeric().is_some_and(|it| it.shape == Shape::Scalar);
    let is_supported = match row.form {
        Form::Interlocked(least, most) => (least..=most).contains(&values.len()) && (takes_type || is_fxc_scalar()),
        form => matches!(form, Form::FloatInterlocked(count) if count == values.len()) && ty == TypeId::FLOAT,
    };
    if !is_supported {
        return call.no_match(build, "intrinsic function");
    }
    let is_shared = match lvalue::inspect(build, values[0]) {
        // A parameter may stand for groupshared memory.
        Ok((Root::Variable(id), _)) => matches!(build.program[id].storage, Storage::GroupShared | Storage::Parameter),
        Ok((Root::Element { is_typed, ty: element }, _)) => !is_typed || element == ty,
        Err(_) => false,
    };
    build.forbid(!is_shared, build.location(values[0]), message::invalid_atomic_target)?;
    if !takes_type && !as_dxc {
        let text = &build.names[name.symbol];
        let lack = row.need.unmet(build.options, text, name.location);
        return build.fail(lack.unwrap_or_else(|| message::atomic_type(name.location, text)));
    }
    let inputs = if atomic == Atomic::CompareExchange { 3 } else { 2 };
    let mut arguments = SmallVec::<[Argument; 4]>::new();
    arguments.push(conversion::argument(build, values[0], ty, Direction::InOut)?);
    for &value in &values[1..inputs] {
        let (value, ty) = if as_dxc {
            (operand_of_dxc(build, atomic, ty, value)?, ty)
        } else {
            operand_of_fxc(build, atomic, ty, value, call)?
        };
        arguments.push(conversion::argument(build, value, ty, Direction::In)?);
    }
    if let Some(&old) = values.get(inputs) {
        let ty = if atomic == Atomic::Exchange && !as_dxc { exchanged_type(build.ty(old)) } else { ty };
        arguments.push(conversion::argument(build, old, ty, Direction::Out)?);
    }
    let kind =
        ExpressionKind::Intrinsic { intrinsic: row.intrinsic, arguments: build.program.arguments.add(arguments) };
    Ok(build.node(kind, TypeId::VOID, name.location))
}

/// Whatever integer the target is, a float becomes an `int` for a comparison and a `uint` for the rest.
fn float_operand(build: &mut Builder, atomic: Atomic, value: ExpressionId) -> Checked<ExpressionId> {
    conversion::implicit(
        build,
        value,
        if matches!(atomic, Atomic::Min | Atomic::Max) { TypeId::INT } else { TypeId::UINT },
    )
}

fn operand_of_dxc(build: &mut Builder, atomic: Atomic, target: TypeId, value: ExpressionId) -> Checked<ExpressionId> {
    let is_float = build.ty(value).numeric().is_some_and(|it| it.scalar.is_float());
    if is_float && matches!(target, TypeId::INT | TypeId::UINT) {
        float_operand(build, atomic, value)
    } else {
        Ok(value)
    }
}

/// A value for a target of type `target`, and the type that it takes.
fn operand_of_fxc(
    build: &mut Builder,
    atomic: Atomic,
    target: TypeId,
    value: ExpressionId,
    call: Call,
) -> Checked<(ExpressionId, TypeId)> {
    let (is_float, compares) = (build.numeric(value)?.scalar.is_float(), matches!(atomic, Atomic::Min | Atomic::Max));
    if atomic == Atomic::Exchange {
        return Ok((value, exchanged_type(build.ty(value))));
    }
    if is_float {
        return Ok((float_operand(build, atomic, value)?, target));
    }
    // As with an operator, the comparison is unsigned if either side is.
    let is_unsigned = compares && build.numeric(value)?.scalar == ScalarType::Uint;
    if compares && is_unsigned != (target == TypeId::UINT) && build.ty(value) != TypeId::BOOL {
        build.report.object(message::sign_mismatch(call.name.location));
    }
    Ok((value, if is_unsigned { TypeId::UINT } else { target }))
}
