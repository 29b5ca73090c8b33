//! Calls of intrinsic functions: from a row of the table and the arguments' types to the parameters' types.

mod table;

use hlslc_diagnostics::message::sema as message;
use hlslc_interface::Dimension;
use hlslc_syntax::ast::Name;
use smallvec::SmallVec;

use self::table::{Domain, Form, Gives, Row};
pub use self::table::{OldValue, find, find_atomic};
use super::Checked;
use super::context::Context;
use super::conversion::{self, common_scalar};
use super::expression::call::no_match;
use super::expression::operator;
use super::expression::place::{self, Root};
use crate::constant;
use crate::intrinsic::{Atomic, Intrinsic, TexMode};
use crate::tree::{Argument, Direction, ExpressionId, ExpressionKind, Storage};
use crate::types::{Numeric, ObjectKind, Scalar, Shape, TypeId};

/// An intrinsic with the types that one call gives it.
struct Instance {
    intrinsic: Intrinsic,
    inputs: SmallVec<[TypeId; 4]>,
    outputs: SmallVec<[TypeId; 4]>,
    result: TypeId,
}

impl Instance {
    fn new(intrinsic: Intrinsic, inputs: &[TypeId], result: TypeId) -> Self {
        Self { intrinsic, inputs: SmallVec::from_slice(inputs), outputs: SmallVec::new(), result }
    }
}

pub fn call(cx: &mut Context, row: &Row, name: Name, values: &[ExpressionId]) -> Checked<ExpressionId> {
    let row = match (row.form, values.len()) {
        (Form::Bitcast(Scalar::Uint), 3) => &table::SPLIT_DOUBLE,
        _ => row,
    };
    let is_scalar = |value| cx.ty(value).numeric().is_some_and(|numeric| numeric.shape == Shape::Scalar);
    let call = match (row.form, values) {
        (Form::Interlocked(atomic, old_value), _) => interlocked(cx, atomic, old_value, name, values)?,
        (Form::Mul, &[left, right]) if is_scalar(left) || is_scalar(right) => {
            let shape = cx.numeric(if is_scalar(left) { right } else { left })?.shape;
            let scalar = scalar_in(Domain::Numbers, &[cx.numeric(left)?, cx.numeric(right)?]);
            let left = conversion::convert(cx, left, TypeId::of(scalar, shape));
            let product = operator::product(cx, left, right, name.location)?;
            let scalar = cx.numeric(product)?.scalar;
            conversion::convert(cx, product, TypeId::of(scalar, shape))
        }
        (Form::Transpose, &[only]) if is_scalar(only) => only,
        (Form::Determinant, &[only]) if is_scalar(only) => {
            let scalar = scalar_in(Domain::Floats, &[cx.numeric(only)?]);
            conversion::convert(cx, only, TypeId::scalar(scalar))
        }
        _ => {
            let types: SmallVec<[TypeId; 4]> = values.iter().map(|&value| cx.ty(value)).collect();
            match instantiate(cx, row, &types).filter(|found| found.inputs.len() + found.outputs.len() == values.len())
            {
                Some(instance) => apply(cx, instance, name, values)?,
                None => return no_match(cx, name, "intrinsic function", values),
            }
        }
    };
    if let (Some(need), None) = (row.need, cx.value(call)) {
        cx.require(need, name.symbol, name.location);
    }
    Ok(call)
}

fn apply(cx: &mut Context, instance: Instance, name: Name, values: &[ExpressionId]) -> Checked<ExpressionId> {
    let Instance { intrinsic, inputs, outputs, result } = instance;
    let mut arguments = SmallVec::<[Argument; 4]>::new();
    for (&value, &ty) in values.iter().zip(&inputs) {
        let value = match ty.numeric() {
            Some(numeric) => conversion::operand(cx, value, numeric),
            None => value,
        };
        arguments.push(Argument { value, ty, direction: Direction::In });
    }
    if let Some(folded) = outputs.is_empty().then(|| fold(cx, intrinsic, &arguments, result, name)).flatten() {
        return Ok(folded);
    }
    for argument in &mut arguments {
        argument.value = conversion::concrete(cx, argument.value);
        argument.ty = cx.ty(argument.value);
    }
    for (&value, &ty) in values[inputs.len()..].iter().zip(&outputs) {
        arguments.push(place::argument(cx, value, concrete(ty), Direction::Out)?);
    }
    let kind = ExpressionKind::Intrinsic { intrinsic, arguments: cx.program.arguments.add(arguments) };
    Ok(cx.node(kind, concrete(result), name.location))
}

fn concrete(ty: TypeId) -> TypeId {
    ty.numeric().map_or(ty, |numeric| TypeId::of(numeric.scalar.concrete(), numeric.shape))
}

fn fold(
    cx: &mut Context,
    intrinsic: Intrinsic,
    arguments: &[Argument],
    result: TypeId,
    name: Name,
) -> Option<ExpressionId> {
    cx.value(arguments.first()?.value)?;
    let known = arguments.iter().map(|argument| cx.value(argument.value).zip(argument.ty.numeric()));
    let known = known.collect::<Option<SmallVec<[_; 3]>>>()?;
    let bits = constant::intrinsic::evaluate(intrinsic, &known, result.numeric()?)?;
    drop(known);
    Some(cx.constant(bits, result, name.location))
}

fn instantiate(cx: &Context, row: &Row, types: &[TypeId]) -> Option<Instance> {
    let intrinsic = row.intrinsic;
    let fixed = |inputs: &[TypeId], result| {
        let converts =
            types.iter().zip(inputs).all(|(&from, &to)| conversion::is_implicit(&cx.program.types, from, to));
        converts.then(|| Instance::new(intrinsic, inputs, result))
    };
    match row.form {
        Form::Fixed { inputs, outputs, result } => {
            Some(Instance { outputs: SmallVec::from_slice(outputs), ..fixed(inputs, result)? })
        }
        Form::Evaluate(second) => {
            let attribute = concrete(types.first()?.numeric()?.id());
            fixed(&[attribute].into_iter().chain(second).collect::<SmallVec<[_; 2]>>(), attribute)
        }
        Form::Print => {
            let (&format, values) = types.split_first()?;
            let is_valid = cx.program.types.object(format)?.kind == ObjectKind::String
                && values.iter().all(|ty| ty.numeric().is_some());
            is_valid.then(|| Instance::new(intrinsic, types, TypeId::VOID))
        }
        Form::Tex(dimension, mode) => {
            let ObjectKind::Sampler(declared) = cx.program.types.object(*types.first()?)?.kind else { return None };
            let mode = if mode == TexMode::Plain && types.len() == 4 { TexMode::Grad } else { mode };
            let point = TypeId::vector(Scalar::Float, dimension.axes());
            let instance = match mode {
                _ if declared != Dimension::None && declared != dimension => return None,
                TexMode::Plain => fixed(&[types[0], point], TypeId::FLOAT4),
                TexMode::Grad => fixed(&[types[0], point, point, point], TypeId::FLOAT4),
                TexMode::Bias | TexMode::Lod | TexMode::Proj => fixed(&[types[0], TypeId::FLOAT4], TypeId::FLOAT4),
            };
            Some(Instance { intrinsic: Intrinsic::Tex(dimension, mode), ..instance? })
        }
        _ => on_numbers(row, &types.iter().map(|ty| ty.numeric()).collect::<Option<SmallVec<[_; 4]>>>()?),
    }
}

fn on_numbers(row: &Row, types: &[Numeric]) -> Option<Instance> {
    let intrinsic = row.intrinsic;
    let uniform = |count: usize, common: Numeric, gives: Gives| {
        let result = match gives {
            Gives::Same => common.id(),
            Gives::Shaped(scalar) if matches!(intrinsic, Intrinsic::F32ToF16 | Intrinsic::F16ToF32) => {
                TypeId::of(scalar, common.shape.rebuilt())
            }
            Gives::Shaped(scalar) => TypeId::of(scalar, common.shape),
            Gives::Scalar => TypeId::scalar(common.scalar),
            Gives::Nothing => TypeId::VOID,
        };
        Instance { intrinsic, inputs: SmallVec::from_elem(common.id(), count), outputs: SmallVec::new(), result }
    };
    let has_matrix = types.iter().any(|numeric| numeric.shape.is_matrix());
    match (row.form, types) {
        (Form::Each { inputs, outputs, domain, gives }, _) => {
            let common = Numeric { scalar: scalar_in(domain, types.get(..inputs)?), shape: shared_shape(types)? };
            let output = if intrinsic == Intrinsic::SplitDouble { Scalar::Uint } else { common.scalar };
            let outputs = SmallVec::from_elem(TypeId::of(output, common.shape), outputs);
            Some(Instance { outputs, ..uniform(inputs, common, gives) })
        }
        (Form::Vectors { inputs, domain, gives }, _) if !has_matrix => {
            let shape = match (intrinsic, shared_shape(types)?) {
                (Intrinsic::Cross, shape) if shape.components() == 2 => return None,
                (Intrinsic::Cross, _) => Shape::Vector(3),
                (Intrinsic::AddUint64, shape) if shape.components() % 2 == 1 => return None,
                (_, Shape::Scalar) => Shape::Vector(1),
                (_, shape) => shape,
            };
            Some(uniform(inputs, Numeric { scalar: scalar_in(domain, types), shape }, gives))
        }
        (Form::Quad { inputs, shape, domain }, _) => {
            let fits = |given: Shape| {
                given == shape || given == Shape::Scalar || (given, shape) == (Shape::Vector(1), Shape::Scalar)
            };
            let scalar = scalar_in(domain, types);
            let instance = uniform(inputs, Numeric { scalar, shape }, Gives::Same);
            types
                .iter()
                .all(|numeric| fits(numeric.shape))
                .then_some(Instance { result: TypeId::vector(scalar, 4), ..instance })
        }
        (Form::Refract, [_, _, _]) if !has_matrix => {
            let scalar = scalar_in(Domain::Floats, types);
            let vector = TypeId::of(scalar, Shape::Vector(shared_shape(&types[..2])?.components() as u8));
            Some(Instance::new(intrinsic, &[vector, vector, TypeId::scalar(scalar)], vector))
        }
        (Form::Determinant, &[Numeric { shape: Shape::Matrix { rows, columns }, .. }]) => {
            let shape = Shape::Matrix { rows: rows.min(columns), columns: rows.min(columns) };
            Some(uniform(1, Numeric { scalar: scalar_in(Domain::Floats, types), shape }, Gives::Scalar))
        }
        (Form::Transpose, &[only @ Numeric { scalar, shape: Shape::Matrix { rows, columns } }]) => {
            let result = TypeId::of(scalar, Shape::Matrix { rows: columns, columns: rows });
            Some(Instance::new(intrinsic, &[only.id()], result))
        }
        (Form::Bitcast(to), &[Numeric { scalar, shape }]) if !matches!(scalar, Scalar::Bool | Scalar::Double) => {
            let scalar = if scalar.is_float() { Scalar::Float } else { scalar_in(Domain::Integers, types) };
            Some(uniform(1, Numeric { scalar, shape }, Gives::Shaped(to)))
        }
        (Form::Mul, &[left, right]) => multiplication(scalar_in(Domain::Numbers, types), left.shape, right.shape),
        _ => None,
    }
}

/// `mul` of vectors and matrices.
fn multiplication(scalar: Scalar, left: Shape, right: Shape) -> Option<Instance> {
    let matrix = |rows, columns| Shape::Matrix { rows, columns };
    let (intrinsic, left, right, result) = match (left, right) {
        (Shape::Scalar, _) | (_, Shape::Scalar) => return None,
        (Shape::Vector(left), Shape::Vector(right)) => {
            let vector = Shape::Vector(left.min(right));
            (Intrinsic::Dot, vector, vector, Shape::Scalar)
        }
        (Shape::Vector(length), Shape::Matrix { rows, columns }) => {
            let inner = length.min(rows);
            (Intrinsic::Mul, Shape::Vector(inner), matrix(inner, columns), Shape::Vector(columns))
        }
        (Shape::Matrix { rows, columns }, Shape::Vector(length)) => {
            let inner = length.min(columns);
            (Intrinsic::Mul, matrix(rows, inner), Shape::Vector(inner), Shape::Vector(rows))
        }
        (Shape::Matrix { rows, columns: left }, Shape::Matrix { rows: right, columns }) => {
            let inner = left.min(right);
            (Intrinsic::Mul, matrix(rows, inner), matrix(inner, columns), matrix(rows, columns))
        }
    };
    Some(Instance::new(intrinsic, &[TypeId::of(scalar, left), TypeId::of(scalar, right)], TypeId::of(scalar, result)))
}

fn scalar_in(domain: Domain, types: &[Numeric]) -> Scalar {
    let common = types.iter().map(|numeric| numeric.scalar).reduce(common_scalar).unwrap_or(Scalar::Float);
    match (domain, common) {
        (Domain::Only(scalar), _) => scalar,
        (Domain::Floats | Domain::Reals, Scalar::LiteralInt) => Scalar::LiteralFloat,
        (Domain::Floats, Scalar::Double) => Scalar::Float,
        (Domain::Floats | Domain::Reals, _) if !common.is_float() => Scalar::Float,
        (Domain::Numbers, Scalar::Bool) => Scalar::Float,
        (Domain::Integers, _) if common != Scalar::Bool && !common.is_unsigned() => Scalar::Int,
        (Domain::Integers, _) => Scalar::Uint,
        _ => common,
    }
}

/// The largest shape that all arguments fill. Only a scalar spreads: a `float1` truncates the others. Vectors and matrices
/// do not mix.
fn shared_shape(types: &[Numeric]) -> Option<Shape> {
    types.iter().try_fold(Shape::Scalar, |shared, numeric| match (shared, numeric.shape) {
        (Shape::Scalar, shape) | (shape, Shape::Scalar) => Some(shape),
        (a, b) if a.is_matrix() != b.is_matrix() => None,
        (Shape::Vector(a), Shape::Vector(b)) => Some(Shape::Vector(a.min(b))),
        (a, b) => Some(Shape::Matrix { rows: a.rows().min(b.rows()), columns: a.columns().min(b.columns()) }),
    })
}

/// An exchange moves the bits of each argument, whatever its target holds. fxc takes a `bool` for a `float` here.
pub fn exchanged_type(cx: &Context, argument: ExpressionId) -> TypeId {
    match cx.ty(argument).numeric().map(|numeric| numeric.scalar) {
        Some(scalar) if scalar.is_unsigned() => TypeId::UINT,
        Some(scalar) if scalar.is_integer() => TypeId::INT,
        _ => TypeId::FLOAT,
    }
}

fn interlocked(
    cx: &mut Context,
    atomic: Atomic,
    old_value: OldValue,
    name: Name,
    values: &[ExpressionId],
) -> Checked<ExpressionId> {
    let inputs = if atomic == Atomic::CompareExchange { 3 } else { 2 };
    let counts =
        inputs + usize::from(old_value == OldValue::Required)..=inputs + usize::from(old_value != OldValue::Never);
    let ty = values.first().map_or(TypeId::VOID, |&target| cx.ty(target));
    let is_supported = matches!(ty, TypeId::INT | TypeId::UINT) || (ty, atomic) == (TypeId::FLOAT, Atomic::Exchange);
    if !counts.contains(&values.len()) || !is_supported {
        return no_match(cx, name, "intrinsic function", values);
    }
    let is_shared = match place::inspect(cx, values[0]) {
        // A parameter may stand for groupshared memory.
        Ok((Root::Variable(id), _)) => matches!(cx.program[id].storage, Storage::GroupShared | Storage::Parameter),
        Ok((Root::Element { is_typed, ty: element }, _)) => !is_typed || element == ty,
        Err(_) => false,
    };
    if !is_shared {
        return cx.fail(message::invalid_atomic_target(cx.location(values[0])));
    }
    // Whatever the target is, a float becomes an `int` for a comparison and a `uint` for the rest.
    let via = if matches!(atomic, Atomic::Min | Atomic::Max) { TypeId::INT } else { TypeId::UINT };
    let type_of = |cx: &Context, value| if atomic == Atomic::Exchange { exchanged_type(cx, value) } else { ty };
    let mut arguments = SmallVec::<[Argument; 4]>::new();
    arguments.push(place::argument(cx, values[0], ty, Direction::InOut)?);
    for &value in &values[1..inputs] {
        let is_float = cx.numeric(value)?.scalar.is_float() && atomic != Atomic::Exchange;
        let value = if is_float { conversion::implicit(cx, value, via)? } else { value };
        // As with an operator, the comparison is unsigned if either side is.
        let is_unsigned = matches!(atomic, Atomic::Min | Atomic::Max) && cx.numeric(value)?.scalar == Scalar::Uint;
        let ty = if is_unsigned { TypeId::UINT } else { type_of(cx, value) };
        arguments.push(place::argument(cx, value, ty, Direction::In)?);
    }
    if let Some(&old) = values.get(inputs) {
        arguments.push(place::argument(cx, old, type_of(cx, old), Direction::Out)?);
    }
    let kind = ExpressionKind::Intrinsic {
        intrinsic: Intrinsic::Interlocked(atomic),
        arguments: cx.program.arguments.add(arguments),
    };
    Ok(cx.node(kind, TypeId::VOID, name.location))
}
