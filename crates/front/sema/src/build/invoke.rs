//! Calls of functions, of intrinsics and of the methods of objects.

use hlslc_interface::Dimension;
use hlslc_syntax::ast::Name;
use smallvec::SmallVec;

use super::{Builder, Call, Chain, Operation, atomic, conversion, doubts, lvalue, operator, raw, ray};
use crate::builtins::intrinsic::{Domain, Form, Intrinsic, IntrinsicRow, SPLIT_DOUBLE};
use crate::builtins::method::Role;
use crate::builtins::need::Need;
use crate::constant::fold::Fold;
use crate::overload::intrinsic::{Instance, concrete_type, instantiate, scalar_in};
use crate::overload::method::{Mismatch, Signature, signature};
use crate::report::{Checked, message};
use crate::tree::method::{Method, MethodCall};
use crate::tree::{
    Argument, BinaryOperator, Bits, Direction, Expression, ExpressionId, ExpressionKind, Function, FunctionId, Variable,
};
use crate::types::conversion::is_implicit;
use crate::types::{Contents, Majority, Numeric, Object, ObjectKind, ScalarType, Shape, TypeId, TypeKind};

/// A call of one of the source's own functions or methods, once the overload is chosen.
pub fn function(build: &mut Builder, id: FunctionId, this: Option<ExpressionId>, call: Call) -> Checked<ExpressionId> {
    let (mut arguments, mut copies) = (SmallVec::<[Argument; 8]>::new(), Copies::default());
    let (Function { parameters, has_this, return_type, .. }, Call { name, values }) = (build.program[id], call);
    if has_this {
        arguments.push(this_argument(build, id, this, name)?);
    }
    for position in arguments.len()..parameters.len() {
        let parameter = build.program[parameters][position];
        let Variable { ty, initializer, .. } = build.program[parameter];
        let value = values.get(position - usize::from(has_this)).copied().or(initializer);
        let Some(value) = value else { return call.no_match(build, "function") };
        let direction = lvalue::direction(build, id, parameter, value);
        let value = if direction == Direction::In { value } else { copies.stand_in(build, value, direction)? };
        arguments.push(conversion::argument(build, value, ty, direction)?);
    }
    build.writes.call(id, name.location);
    let arguments = build.program.arguments.add(arguments);
    let call = build.node(ExpressionKind::Call { function: id, arguments }, return_type, name.location);
    copies.around(build, call)
}

fn this_argument(build: &mut Builder, id: FunctionId, object: Option<ExpressionId>, name: Name) -> Checked<Argument> {
    let this = build.program[build.program[build.program[id].parameters][0]];
    let value = match object {
        Some(object) if is_implicit(&build.program.types, build.ty(object), this.ty) => {
            conversion::convert(build, object, this.ty)
        }
        _ => return build.fail_at(name, message::method_without_instance),
    };
    let is_interface = matches!(build.program.types.kind(this.ty), TypeKind::Interface(_));
    let is_lvalue = !is_interface && lvalue::lend(build, value, id);
    Ok(Argument { value, ty: this.ty, direction: if is_lvalue { Direction::InOut } else { Direction::In } })
}

/// An output argument such as `(int4)f` goes through a hidden local, as it is converted twice on the way back.
/// So does a bit field.
#[derive(Default)]
struct Copies {
    before: Vec<ExpressionId>,
    after: Vec<ExpressionId>,
}

impl Copies {
    fn stand_in(&mut self, build: &mut Builder, value: ExpressionId, direction: Direction) -> Checked<ExpressionId> {
        let Expression { kind, ty, location } = build.program[value];
        let is_recast = |place| lvalue::inspect(build, place).ok().map(|(_, is_recast)| is_recast);
        let target = match kind {
            _ if build.body.frame.function.is_none() => return Ok(value),
            ExpressionKind::BitField { .. } => value,
            ExpressionKind::Convert(target)
                if build.components(ty) == build.components(build.ty(target))
                    && (is_recast(value), is_recast(target)) == (Some(true), Some(false)) =>
            {
                target
            }
            _ => return Ok(value),
        };
        let local = lvalue::hidden_local(build, ty, location);
        if direction == Direction::InOut {
            self.before.push(operator::store(build, local, value, location)?);
        }
        self.after.push(operator::store(build, target, local, location)?);
        Ok(local)
    }

    fn around(self, build: &mut Builder, call: ExpressionId) -> Checked<ExpressionId> {
        if self.after.is_empty() {
            return Ok(call);
        }
        let (ty, location) = (build.ty(call), build.location(call));
        let (call, result) = if ty == TypeId::VOID {
            (call, None)
        } else {
            let result = lvalue::hidden_local(build, ty, location);
            (operator::store(build, result, call, location)?, Some(result))
        };
        let all = build.program.operands.add(self.before.into_iter().chain([call]).chain(self.after).chain(result));
        Ok(build.node(ExpressionKind::Sequence(all), ty, location))
    }
}

pub fn intrinsic(build: &mut Builder, row: &IntrinsicRow, call @ Call { name, values }: Call) -> Checked<ExpressionId> {
    let row = match (row.form, values.len()) {
        (Form::Bitcast(ScalarType::Uint), 3) => &SPLIT_DOUBLE,
        _ => row,
    };
    let is_scalar = |value| build.ty(value).numeric().is_some_and(|numeric| numeric.shape == Shape::Scalar);
    let result = match (row.form, values) {
        (Form::Interlocked(..) | Form::FloatInterlocked(_), _) => atomic::interlocked(build, row, call)?,
        (Form::Payload, _) => ray::with_payload(build, row.intrinsic, call)?,
        (Form::Mul, &[left, right]) if is_scalar(left) || is_scalar(right) => {
            let shape = build.numeric(if is_scalar(left) { right } else { left })?.shape;
            let scalar = scalar_in(Domain::Numbers, &[build.numeric(left)?, build.numeric(right)?]);
            let left = conversion::operand(build, left, Numeric { scalar, shape });
            let mut chain = Chain::new(build, left)?;
            chain.apply(
                build,
                Operation { written: BinaryOperator::Multiply, operand: right, location: name.location },
            )?;
            let product = chain.finish(build);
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
                    apply(build, found, row.fold, call)?
                }
                _ => return call.no_match(build, "intrinsic function"),
            }
        }
    };
    // DXC gives no vector or matrix of the `half` that is as wide as `float`.
    let result = match build.ty(result).numeric() {
        Some(Numeric { scalar: ScalarType::Half, shape })
            if shape != Shape::Scalar && build.options.language.has_dxc_types =>
        {
            conversion::convert(build, result, TypeId::of(ScalarType::Float, shape))
        }
        _ => result,
    };
    if build.value(result).is_none() {
        if row.need != Need::Nothing && takes_float_as_uint(build, row, values) {
            build.body.if_reached(name.location, message::negative_uint);
        }
        build.body.require(row.need, name);
    }
    let is_untyped = values.iter().all(|&value| build.is_untyped(value))
        && build.ty(result).numeric().is_some_and(|it| it.scalar != ScalarType::Bool);
    Ok(build.untyped_if(is_untyped && !values.is_empty(), result))
}

/// Where a `uint` cannot be negative, fxc minds this before it minds that the profile lacks the function.
fn takes_float_as_uint(build: &Builder, row: &IntrinsicRow, values: &[ExpressionId]) -> bool {
    build.options.language.uints_are_floats
        && matches!(row.form, Form::Each { domain: Domain::Only(ScalarType::Uint) | Domain::Integers, .. })
        && build.ty(values[0]).numeric().is_some_and(|numeric| numeric.scalar.is_float())
}

/// Checks the few intrinsics whose arguments fxc does not convert at will.
fn check_exact_arguments(build: &mut Builder, instance: &Instance, call: Call) -> Checked<()> {
    let scalars = || call.values.iter().filter_map(|&value| Some(build.ty(value).numeric()?.scalar));
    let is_inexact = match instance.intrinsic {
        Intrinsic::Fma if build.options.language.has_dxc_types => {
            let is_double = scalars().all(|scalar| scalar == ScalarType::Double || scalar.is_literal());
            return if is_double { Ok(()) } else { call.no_match(build, "intrinsic function") };
        }
        Intrinsic::Bitcast
            if build.options.language.has_dxc_types && scalars().any(ScalarType::is_minimum_precision) =>
        {
            return call.no_match(build, "intrinsic function");
        }
        Intrinsic::Msad4 => {
            for (&value, &wanted) in call.values.iter().zip(&instance.inputs) {
                let fits = match build.numeric(value)?.shape {
                    Shape::Scalar => true,
                    shape => !shape.is_matrix() && shape != Shape::Vector(1) && wanted != TypeId::UINT,
                };
                if !fits {
                    call.inexact(build, value, wanted);
                }
            }
            false
        }
        Intrinsic::Fma => !scalars().any(|scalar| scalar == ScalarType::Double),
        Intrinsic::Bitcast => scalars().any(ScalarType::is_minimum_precision),
        Intrinsic::JoinDouble => scalars().any(|scalar| scalar == ScalarType::Float),
        _ => false,
    };
    if is_inexact {
        call.inexact(build, call.values[0], instance.inputs[0]);
    }
    Ok(())
}

fn apply(build: &mut Builder, instance: Instance, fold: Fold, call: Call) -> Checked<ExpressionId> {
    check_exact_arguments(build, &instance, call)?;
    let (Instance { intrinsic, inputs, outputs, result }, Call { name, values }) = (instance, call);
    if let (Intrinsic::Select, &[test, then, otherwise]) = (intrinsic, values) {
        let condition = conversion::convert(build, test, inputs[0]);
        return Ok(operator::choice(build, condition, [then, otherwise], result, false, name.location));
    }
    let mut arguments = SmallVec::<[Argument; 4]>::new();
    for (&value, &ty) in values.iter().zip(&inputs) {
        let value = ty.numeric().map_or(value, |numeric| conversion::operand(build, value, numeric));
        arguments.push(Argument { value, ty, direction: Direction::In });
    }
    if outputs.is_empty()
        && let Some(bits) = folded(build, fold, &arguments, result)
    {
        if intrinsic == Intrinsic::Pow {
            doubts::folded_power(build, [arguments[0].value, arguments[1].value], name.location);
        }
        return Ok(build.constant(bits, result, name.location));
    }
    for argument in &mut arguments {
        argument.value = conversion::concrete(build, argument.value);
        argument.ty = build.ty(argument.value);
    }
    for (&value, &ty) in values[inputs.len()..].iter().zip(&outputs) {
        if !lvalue::is_writable(build, value) && !build.is_untyped(value) {
            return call.no_match(build, "intrinsic function");
        }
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

/// The offsets that sampling and loading instructions can hold.
const OFFSETS: std::ops::RangeInclusive<i32> = -8..=7;

/// A negative literal of DXC's counts as an `int`.
fn type_with_sign(build: &Builder, value: ExpressionId) -> TypeId {
    let is_literal = build.ty(value) == TypeId::scalar(ScalarType::LiteralInt64);
    if is_literal && build.integer_value(value).is_some_and(|it| it < 0) { TypeId::INT } else { build.ty(value) }
}

/// A call of a method of a texture, a buffer or a stream.
pub fn method(
    build: &mut Builder,
    (object, ty): (ExpressionId, Object),
    type_argument: Option<(TypeId, Option<Majority>)>,
    call: Call,
) -> Checked<ExpressionId> {
    let Call { name, values } = call;
    let types: SmallVec<[TypeId; 8]> = values.iter().map(|&value| type_with_sign(build, value)).collect();
    let signature = match signature(
        &mut build.program.types,
        build.options,
        ty,
        &build.names[name.symbol],
        &types,
        type_argument.map(|(ty, _)| ty),
    ) {
        Ok(signature) => signature,
        Err(Mismatch::Name) => return unknown_method(build, object, name),
        Err(Mismatch::Arguments) => return call.no_match(build, "intrinsic method"),
        Err(Mismatch::Template) => return build.fail_at(name, message::unexpected_type_argument),
    };
    match signature.row.method {
        Method::LoadWords => raw::check_type(build, signature.result, name)?,
        Method::StoreWords => raw::check_type(build, signature.parameters[1].1, name)?,
        _ => {}
    }
    let mut call = bind(build, &signature, (object, ty.kind), call)?;
    if call.method == Method::StoreWords {
        let stated = type_argument.map_or_else(|| raw::declared_majority(&build.program, values[1]), |it| it.1);
        call.majority = stated.unwrap_or(ty.majority);
    }
    let is_tiled = call.clamp.is_some() || (call.status.is_some() && matches!(ty.kind, ObjectKind::Texture(..)));
    build.body.require(if is_tiled { Need::TiledResources } else { signature.row.need }, name);
    if matches!(call.method, Method::Sample | Method::SampleBias | Method::SampleCmp)
        && build.options.language.has_vulkan_limits
    {
        build.body.require(Need::Gradients, name);
    }
    let (language, has_matrices) =
        (&build.options.language, build.program.types.contents(ty.element).contains(Contents::MATRICES));
    let is_by_rows = language.loads_matrices_by_rows && has_matrices
        || language.loads_bare_matrices_by_rows && ty.element.is_matrix();
    let kind = match (ty.kind, call.method, call.coordinates, call.status) {
        (ObjectKind::StructuredBuffer(_), Method::Load, Some(index), None) if !is_by_rows => {
            let coordinates = conversion::convert(build, index, TypeId::UINT);
            ExpressionKind::Element { resource: object, coordinates, level: None }
        }
        _ => ExpressionKind::Method(build.program.method_calls.push(call)),
    };
    Ok(build.node(kind, signature.result, name.location))
}

#[cold]
pub fn unknown_method(build: &mut Builder, object: ExpressionId, name: Name) -> Checked<ExpressionId> {
    build.fail(message::unknown_method(name.location, build.spell(build.ty(object)), &build.names[name.symbol]))
}

/// The type that fxc wants for a method's parameter, if it will not convert the `given` one to that.
fn exact_type(build: &mut Builder, owner: ObjectKind, (role, ty): (Role, TypeId), given: TypeId) -> Option<TypeId> {
    let is_texture = matches!(owner, ObjectKind::Texture(..));
    let is_refused = match role {
        Role::Sampler => {
            let ObjectKind::Sampler(dimension) = build.program.types.object(given)?.kind else { return None };
            if dimension == Dimension::None {
                return None;
            }
            return Some(build.program.types.plain_object(ObjectKind::Sampler(Dimension::None)));
        }
        _ if given == ty => false,
        Role::Status => true,
        Role::Output => !is_texture || owner.dimension() == Dimension::Buffer,
        Role::Coordinates => !is_texture && build.components(given) > 1,
        Role::Value => {
            matches!(owner, ObjectKind::ByteAddressBuffer(_))
                && build.components(ty) == 1
                && build.components(given) > 1
        }
        _ => false,
    };
    if is_refused { Some(ty) } else { None }
}

fn bind(
    build: &mut Builder,
    signature: &Signature,
    (object, kind): (ExpressionId, ObjectKind),
    written: Call,
) -> Checked<MethodCall> {
    let mut call = MethodCall::new(signature.row.method, object);
    let (mut offsets, mut outputs) = (SmallVec::<[ExpressionId; 4]>::new(), SmallVec::<[Argument; 4]>::new());
    for (&value, &(role, ty)) in written.values.iter().zip(&signature.parameters) {
        let direction = if matches!(role, Role::Output | Role::Status) { Direction::Out } else { Direction::In };
        let is_old_value = role == Role::Output && matches!(call.method, Method::Interlocked(_));
        if !is_old_value && let Some(wanted) = exact_type(build, kind, (role, ty), build.ty(value)) {
            written.inexact(build, value, wanted);
        }
        let argument = conversion::argument(build, value, ty, direction)?;
        let value = Some(argument.value);
        match role {
            Role::Sampler => call.sampler = value,
            Role::Coordinates => call.coordinates = value,
            Role::Level => call.level = value,
            Role::Compare => call.compare = value,
            Role::Value => call.value = value,
            Role::Gradient => {
                call.gradients = Some([call.gradients.map_or(argument.value, |[x, _]| x), argument.value])
            }
            Role::Offset => offsets.push(argument.value),
            Role::Clamp => call.clamp = value,
            Role::Output => outputs.push(argument),
            Role::Status => call.status = Some(argument),
        }
    }
    if let (&[offset], false) = (offsets.as_slice(), matches!(call.method, Method::Gather(_) | Method::GatherCmp(_)))
        && build.options.language.checks_texel_offsets
        && build.value(offset).is_some_and(|bits| bits.iter().any(|&bits| !OFFSETS.contains(&(bits as i32))))
    {
        build.body.if_reached(build.location(offset), message::offset_out_of_range);
    }
    call.offsets = build.program.operands.add(offsets);
    call.outputs = build.program.arguments.add(outputs);
    Ok(call)
}
