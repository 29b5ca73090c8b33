//! Calls of intrinsic functions.

use hlslc_diagnostics::message::sema as message;
use hlslc_syntax::ast::Name;
use smallvec::SmallVec;

use super::lvalue::{self, Root};
use super::{Builder, conversion, operator};
use crate::builtins::form::{Domain, Form};
use crate::builtins::intrinsic::{Atomic, Intrinsic, IntrinsicRow, SPLIT_DOUBLE};
use crate::constant::fold::Fold;
use crate::overload::intrinsic::{Instance, concrete_type, exchanged_type, instantiate, scalar_in};
use crate::report::Checked;
use crate::tree::{Argument, Bits, Direction, ExpressionId, ExpressionKind, Storage};
use crate::types::{ScalarType, Shape, TypeId};

pub fn call(build: &mut Builder, row: &IntrinsicRow, name: Name, values: &[ExpressionId]) -> Checked<ExpressionId> {
    let row = match (row.form, values.len()) {
        (Form::Bitcast(ScalarType::Uint), 3) => &SPLIT_DOUBLE,
        _ => row,
    };
    let is_scalar = |value| build.ty(value).numeric().is_some_and(|numeric| numeric.shape == Shape::Scalar);
    let call = match (row.form, values) {
        (Form::Interlocked(least, most), _) => match row.intrinsic {
            Intrinsic::Interlocked(atomic) if (least..=most).contains(&values.len()) => {
                interlocked(build, atomic, name, values)?
            }
            _ => return build.no_match(name, "intrinsic function", values),
        },
        (Form::Mul, &[left, right]) if is_scalar(left) || is_scalar(right) => {
            let shape = build.numeric(if is_scalar(left) { right } else { left })?.shape;
            let scalar = scalar_in(Domain::Numbers, &[build.numeric(left)?, build.numeric(right)?]);
            let left = conversion::convert(build, left, TypeId::of(scalar, shape));
            let product = operator::product(build, left, right, name.location)?;
            let scalar = build.numeric(product)?.scalar;
            conversion::convert(build, product, TypeId::of(scalar, shape))
        }
        (Form::Transpose, &[only]) if is_scalar(only) => only,
        (Form::Determinant, &[only]) if is_scalar(only) => {
            let scalar = scalar_in(Domain::Floats, &[build.numeric(only)?]);
            conversion::convert(build, only, TypeId::scalar(scalar))
        }
        _ => {
            let types: SmallVec<[TypeId; 4]> = values.iter().map(|&value| build.ty(value)).collect();
            match instantiate(&build.program.types, row, &types) {
                Some(found) if found.inputs.len() + found.outputs.len() == values.len() => {
                    apply(build, found, row.fold, name, values)?
                }
                _ => return build.no_match(name, "intrinsic function", values),
            }
        }
    };
    if build.value(call).is_none() {
        build.body.require(row.need, name);
    }
    Ok(call)
}

fn apply(
    build: &mut Builder,
    instance: Instance,
    fold: Fold,
    name: Name,
    values: &[ExpressionId],
) -> Checked<ExpressionId> {
    let Instance { intrinsic, inputs, outputs, result } = instance;
    let mut arguments = SmallVec::<[Argument; 4]>::new();
    for (&value, &ty) in values.iter().zip(&inputs) {
        let value = match ty.numeric() {
            Some(numeric) => conversion::operand(build, value, numeric),
            None => value,
        };
        arguments.push(Argument { value, ty, direction: Direction::In });
    }
    if outputs.is_empty()
        && let Some(bits) = folded(build, fold, &arguments, result)
    {
        return Ok(build.constant(bits, result, name.location));
    }
    for argument in &mut arguments {
        argument.value = conversion::concrete(build, argument.value);
        argument.ty = build.ty(argument.value);
    }
    for (&value, &ty) in values[inputs.len()..].iter().zip(&outputs) {
        arguments.push(conversion::argument(build, value, concrete_type(ty), Direction::Out)?);
    }
    let kind = ExpressionKind::Intrinsic { intrinsic, arguments: build.program.arguments.add(arguments) };
    Ok(build.node(kind, concrete_type(result), name.location))
}

fn folded(build: &Builder, fold: Fold, arguments: &[Argument], result: TypeId) -> Option<SmallVec<[Bits; 16]>> {
    build.value(arguments.first()?.value)?;
    let known = arguments.iter().map(|argument| build.value(argument.value).zip(argument.ty.numeric()));
    fold.apply(&known.collect::<Option<SmallVec<[_; 3]>>>()?, result.numeric()?.scalar)
}

fn interlocked(build: &mut Builder, atomic: Atomic, name: Name, values: &[ExpressionId]) -> Checked<ExpressionId> {
    let inputs = if atomic == Atomic::CompareExchange { 3 } else { 2 };

    let ty = build.ty(values[0]);
    let is_supported = matches!(ty, TypeId::INT | TypeId::UINT) || (ty, atomic) == (TypeId::FLOAT, Atomic::Exchange);
    if !is_supported {
        return build.no_match(name, "intrinsic function", values);
    }
    let is_shared = match lvalue::inspect(build, values[0]) {
        // A parameter may stand for groupshared memory.
        Ok((Root::Variable(id), _)) => matches!(build.program[id].storage, Storage::GroupShared | Storage::Parameter),
        Ok((Root::Element { is_typed, ty: element }, _)) => !is_typed || element == ty,
        Err(_) => false,
    };
    if !is_shared {
        return build.fail(message::invalid_atomic_target(build.location(values[0])));
    }
    // Whatever the target is, a float becomes an `int` for a comparison and a `uint` for the rest.
    let via = if matches!(atomic, Atomic::Min | Atomic::Max) { TypeId::INT } else { TypeId::UINT };
    let type_of =
        |build: &Builder, value| if atomic == Atomic::Exchange { exchanged_type(build.ty(value)) } else { ty };
    let mut arguments = SmallVec::<[Argument; 4]>::new();
    arguments.push(conversion::argument(build, values[0], ty, Direction::InOut)?);
    for &value in &values[1..inputs] {
        let is_float = build.numeric(value)?.scalar.is_float() && atomic != Atomic::Exchange;
        let value = if is_float { conversion::implicit(build, value, via)? } else { value };
        // As with an operator, the comparison is unsigned if either side is.
        let is_unsigned =
            matches!(atomic, Atomic::Min | Atomic::Max) && build.numeric(value)?.scalar == ScalarType::Uint;
        let ty = if is_unsigned { TypeId::UINT } else { type_of(build, value) };
        arguments.push(conversion::argument(build, value, ty, Direction::In)?);
    }
    if let Some(&old) = values.get(inputs) {
        arguments.push(conversion::argument(build, old, type_of(build, old), Direction::Out)?);
    }
    let kind = ExpressionKind::Intrinsic {
        intrinsic: Intrinsic::Interlocked(atomic),
        arguments: build.program.arguments.add(arguments),
    };
    Ok(build.node(kind, TypeId::VOID, name.location))
}
