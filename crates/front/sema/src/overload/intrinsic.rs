//! From the row of an intrinsic and the arguments' types to the parameters' types.

use hlslc_interface::Dimension;
use smallvec::SmallVec;

use crate::builtins::intrinsic::{Clamp, Domain, Form, Gives, Intrinsic, IntrinsicRow, TexMode};
use crate::types::conversion::{common_scalar, is_implicit};
use crate::types::{Numeric, ObjectKind, ScalarType, Shape, TypeId, Types};

/// An intrinsic with the types that one call gives it.
pub struct Instance {
    pub intrinsic: Intrinsic,
    pub inputs: SmallVec<[TypeId; 4]>,
    pub outputs: SmallVec<[TypeId; 4]>,
    pub result: TypeId,
}

impl Instance {
    fn new(intrinsic: Intrinsic, inputs: &[TypeId], result: TypeId) -> Self {
        Self { intrinsic, inputs: SmallVec::from_slice(inputs), outputs: SmallVec::new(), result }
    }
}

pub fn concrete_type(ty: TypeId) -> TypeId {
    ty.numeric().map_or(ty, |numeric| TypeId::of(numeric.scalar.concrete(), numeric.shape))
}

pub fn instantiate(table: &Types, row: &IntrinsicRow, types: &[TypeId]) -> Option<Instance> {
    let intrinsic = row.intrinsic;
    let fixed = |inputs: &[TypeId], result| {
        let converts = types.iter().zip(inputs).all(|(&from, &to)| is_implicit(table, from, to));
        if converts { Some(Instance::new(intrinsic, inputs, result)) } else { None }
    };
    match row.form {
        Form::Fixed { inputs, outputs, result } => {
            Some(Instance { outputs: SmallVec::from_slice(outputs), ..fixed(inputs, result)? })
        }
        Form::Evaluate(second) => {
            let attribute = concrete_type(types.first()?.numeric()?.id());
            fixed(&[attribute].into_iter().chain(second).collect::<SmallVec<[_; 2]>>(), attribute)
        }
        Form::Leading { domain, rest, gives } => {
            let first = types.first()?.numeric()?;
            let is_unsigned = matches!(first.scalar, ScalarType::Uint | ScalarType::Uint64 | ScalarType::LiteralInt64);
            if matches!(domain, Domain::Unsigned) && !is_unsigned {
                return None;
            }
            let value = Numeric { scalar: scalar_in(domain, &[first]).concrete(), ..first };
            fixed(&[&[value.id()], rest].concat(), result_of(value, gives))
        }
        Form::Barrier => {
            let is_view = table.object(*types.first()?).is_some_and(|it| it.kind.register_letter() == Some(b'u'));
            fixed(&[if is_view { types[0] } else { TypeId::UINT }, TypeId::UINT], TypeId::VOID)
        }
        Form::Print => {
            let (&format, values) = types.split_first()?;
            let is_valid =
                table.object(format)?.kind == ObjectKind::String && values.iter().all(|ty| ty.numeric().is_some());
            if is_valid { Some(Instance::new(intrinsic, types, TypeId::VOID)) } else { None }
        }
        Form::Tex => {
            let Intrinsic::Tex(dimension, mode) = intrinsic else { return None };
            let ObjectKind::Sampler(declared) = table.object(*types.first()?)?.kind else { return None };
            let mode = if mode == TexMode::Plain && types.len() == 4 { TexMode::Grad } else { mode };
            let point = TypeId::vector(ScalarType::Float, dimension.axes());
            let instance = match mode {
                _ if declared != Dimension::None && declared != dimension => return None,
                TexMode::Plain => fixed(&[types[0], point], TypeId::FLOAT4),
                TexMode::Grad => fixed(&[types[0], point, point, point], TypeId::FLOAT4),
                TexMode::Bias | TexMode::Lod | TexMode::Proj => fixed(&[types[0], TypeId::FLOAT4], TypeId::FLOAT4),
            };
            Some(Instance { intrinsic: Intrinsic::Tex(dimension, mode), ..instance? })
        }
        Form::Select
            if let [condition, chosen, other] = *types
                && table.object(chosen).is_some() =>
        {
            let is_sampler =
                matches!(table.object(chosen)?.kind, ObjectKind::Sampler(_) | ObjectKind::ComparisonSampler);
            let is_valid = is_sampler && chosen == other && condition.numeric()?.shape.components() == 1;
            if is_valid { Some(Instance::new(intrinsic, &[TypeId::BOOL, chosen, other], chosen)) } else { None }
        }
        _ => on_numbers(row, &types.iter().map(|ty| ty.numeric()).collect::<Option<SmallVec<[_; 4]>>>()?),
    }
}

fn result_of(common: Numeric, gives: Gives) -> TypeId {
    match gives {
        Gives::Same => common.id(),
        Gives::Rebuilt(scalar) => TypeId::of(scalar, common.shape.rebuilt()),
        Gives::Shaped(scalar) => TypeId::of(scalar, common.shape),
        Gives::Scalar => TypeId::scalar(common.scalar),
        Gives::Fixed(ty) => ty,
        Gives::Nothing => TypeId::VOID,
    }
}

fn on_numbers(row: &IntrinsicRow, types: &[Numeric]) -> Option<Instance> {
    let intrinsic = row.intrinsic;
    let uniform = |count: usize, common: Numeric, gives: Gives| {
        let result = result_of(common, gives);
        Instance { intrinsic, inputs: SmallVec::from_elem(common.id(), count), outputs: SmallVec::new(), result }
    };
    let has_matrix = types.iter().any(|numeric| numeric.shape.is_matrix());
    match (row.form, types) {
        (Form::Each { inputs, outputs, domain, gives }, _) => {
            let common = Numeric { scalar: scalar_in(domain, types.get(..inputs)?), shape: shared_shape(types)? };
            let output = if intrinsic == Intrinsic::SplitDouble { ScalarType::Uint } else { common.scalar };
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
            if !types.iter().all(|numeric| fits(numeric.shape)) {
                return None;
            }
            let scalar = scalar_in(domain, types);
            let same = uniform(inputs, Numeric { scalar, shape }, Gives::Same);
            Some(Instance { result: TypeId::vector(scalar, 4), ..same })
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
        (Form::Bitcast(to), &[Numeric { scalar, shape }])
            if scalar.is_literal()
                || scalar.size() == to.size() && scalar != ScalarType::Bool && !scalar.is_packed() =>
        {
            let scalar = match to.size() {
                2 if scalar.is_float() => ScalarType::Float16,
                2 => ScalarType::Uint16,
                _ if scalar.is_float() => ScalarType::Float,
                _ => scalar_in(Domain::Integers, types),
            };
            Some(uniform(1, Numeric { scalar, shape }, Gives::Shaped(to)))
        }
        (Form::Select, [_, arms @ ..]) if arms.len() == 2 => {
            let (scalar, shape) = (common_scalar(arms[0].scalar, arms[1].scalar), shared_shape(types)?);
            let result = TypeId::of(scalar, shape);
            Some(Instance::new(intrinsic, &[TypeId::of(ScalarType::Bool, shape), result, result], result))
        }
        (Form::Pack(packed), &[Numeric { scalar, shape: Shape::Scalar | Shape::Vector(4) }]) => {
            let is_signed = scalar.is_literal() || scalar.is_integer() && !scalar.is_unsigned() && scalar.size() < 8;
            if !is_signed && intrinsic != Intrinsic::Pack(Clamp::None) {
                return None;
            }
            let lanes = if scalar.is_integer() && scalar.size() == 2 { scalar } else { ScalarType::Int };
            Some(Instance::new(intrinsic, &[TypeId::vector(lanes, 4)], TypeId::scalar(packed)))
        }
        (Form::Mul, &[left, right]) => multiplication(scalar_in(Domain::Numbers, types), left.shape, right.shape),
        _ => None,
    }
}

/// `mul` of vectors and matrices.
fn multiplication(scalar: ScalarType, left: Shape, right: Shape) -> Option<Instance> {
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

pub fn scalar_in(domain: Domain, types: &[Numeric]) -> ScalarType {
    let common = types.iter().map(|numeric| numeric.scalar).reduce(common_scalar).unwrap_or(ScalarType::Float);
    match (domain, common) {
        (Domain::Only(scalar), _) => scalar,
        (Domain::Floats | Domain::Reals, ScalarType::LiteralInt) => ScalarType::LiteralFloat,
        (Domain::Floats, ScalarType::Double) => ScalarType::Float,
        (Domain::Floats | Domain::Reals, _) if !common.is_float() => ScalarType::Float,
        (Domain::Numbers, ScalarType::Bool) => ScalarType::Float,
        (Domain::Integers, _) if common != ScalarType::Bool && !common.is_unsigned() => ScalarType::Int,
        (Domain::Integers, _) => ScalarType::Uint,
        (Domain::Widths, _) if !common.is_integer() || common.is_minimum_precision() => ScalarType::Int,
        _ => common,
    }
}

/// The largest shape that all arguments fill. Only a scalar spreads: a `float1` truncates the others. Vectors and
/// matrices do not mix.
fn shared_shape(types: &[Numeric]) -> Option<Shape> {
    types.iter().try_fold(Shape::Scalar, |shared, numeric| match (shared, numeric.shape) {
        (Shape::Scalar, shape) | (shape, Shape::Scalar) => Some(shape),
        (a, b) if a.is_matrix() != b.is_matrix() => None,
        (Shape::Vector(a), Shape::Vector(b)) => Some(Shape::Vector(a.min(b))),
        (a, b) => Some(Shape::Matrix { rows: a.rows().min(b.rows()), columns: a.columns().min(b.columns()) }),
    })
}

/// An exchange moves the bits of each argument, whatever its target holds. fxc takes a `bool` for a `float` here.
pub fn exchanged_type(argument: TypeId) -> TypeId {
    match argument.numeric().map(|numeric| numeric.scalar) {
        Some(scalar) if scalar.is_unsigned() => TypeId::UINT,
        Some(scalar) if scalar.is_integer() => TypeId::INT,
        _ => TypeId::FLOAT,
    }
}
