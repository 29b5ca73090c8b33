//! The methods of textures, buffers and streams: which object has which, and the role of each argument.

use hlslc_base::id::List;
use hlslc_diagnostics::message::sema as message;
use hlslc_interface::Dimension;
use hlslc_syntax::ast::Name;
use hlslc_target::Model;
use smallvec::SmallVec;

use super::call::no_match;
use super::place;
use crate::check::context::Context;
use crate::check::{Checked, conversion, intrinsic};
use crate::intrinsic::Atomic;
use crate::method::{Channel, Method, MethodCall};
use crate::tree::{Argument, Direction, ExpressionId, ExpressionKind, Need};
use crate::types::{Access, Contents, Object, ObjectKind, Scalar, TypeId};

/// The offsets that sampling and loading instructions can hold.
const OFFSETS: std::ops::RangeInclusive<i32> = -8..=7;

/// The field of [`MethodCall`] that an argument fills.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Sampler,
    Coordinates,
    Level,
    Compare,
    Value,
    Gradient,
    Offset,
    Clamp,
    Output,
    Status,
}

/// One method of one object.
struct Signature {
    method: Method,
    parameters: SmallVec<[(Role, TypeId); 8]>,
    /// How many of the parameters, the last ones, can be left out.
    optional: usize,
    result: TypeId,
    model: Model,
}

impl Signature {
    fn new(method: Method, result: TypeId, model: Model) -> Self {
        Self { method, parameters: SmallVec::new(), optional: 0, result, model }
    }

    fn with(mut self, role: Role, ty: TypeId) -> Self {
        self.parameters.push((role, ty));
        self
    }

    fn with_many(self, count: u8, role: Role, ty: TypeId) -> Self {
        (0..count).fold(self, |signature, _| signature.with(role, ty))
    }

    fn maybe(self, role: Role, ty: TypeId) -> Self {
        Self { optional: self.optional + 1, ..self }.with(role, ty)
    }

    fn maybe_offset(self, dimension: Dimension) -> Self {
        let has_offset = !dimension.is_cube() && dimension != Dimension::Buffer;
        if has_offset { self.maybe(Role::Offset, TypeId::vector(Scalar::Int, dimension.axes())) } else { self }
    }

    fn maybe_status(self) -> Self {
        self.maybe(Role::Status, TypeId::UINT)
    }
}

pub fn call(
    cx: &mut Context,
    object: ExpressionId,
    ty: Object,
    name: Name,
    arguments: &[ExpressionId],
) -> Checked<ExpressionId> {
    let text = &cx.ast[name.symbol];
    let signature = match ty.kind {
        _ if text == "GetDimensions" => dimensions(cx, ty.kind, arguments),
        ObjectKind::Texture(dimension, access) => match text {
            "Load" => load(dimension, access, ty.element),
            "SubpassLoad" if cx.options.vulkan && access == Access::Read => {
                let samples = dimension.is_multisampled().into();
                Some(Signature::new(Method::Load, ty.element, Model::V4_0).with_many(samples, Role::Level, TypeId::INT))
            }
            "GetSamplePosition" if dimension.is_multisampled() => {
                let result = TypeId::vector(Scalar::Float, 2);
                Some(Signature::new(Method::GetSamplePosition, result, Model::V4_1).with(Role::Level, TypeId::INT))
            }
            _ if access != Access::Read || dimension.is_multisampled() || dimension == Dimension::Buffer => None,
            _ => sampling(cx, text, dimension, ty.element, arguments.len()),
        },
        ObjectKind::ByteAddressBuffer(access) => byte_address(cx, text, access, arguments),
        _ => structured(text, ty),
    };
    let Some(signature) = signature else { return unknown(cx, object, name) };
    let most = signature.parameters.len();
    let fits = |(&argument, &(_, ty)): (&ExpressionId, &(Role, TypeId))| {
        conversion::is_implicit(&cx.program.types, cx.ty(argument), ty)
    };
    if !(most - signature.optional..=most).contains(&arguments.len())
        || !arguments.iter().zip(&signature.parameters).all(fits)
    {
        return no_match(cx, name, "intrinsic method", arguments);
    }
    let call = bind(cx, &signature, object, arguments)?;
    // Model 4 takes the status of a buffer's load as long as nothing reads it.
    let has_status = call.status.is_some() && matches!(ty.kind, ObjectKind::Texture(..));
    let model = if has_status || call.clamp.is_some() { Model::V5_0 } else { signature.model };
    if model > Model::V4_0 {
        cx.require(Need::Model(model), name.symbol, name.location);
    }
    let kind = match (ty.kind, call.method, call.coordinates, call.status) {
        (ObjectKind::StructuredBuffer(_), Method::Load, Some(index), None)
            if !cx.program.types.contents(ty.element).contains(Contents::MATRICES) || cx.options.vulkan =>
        {
            let coordinates = conversion::convert(cx, index, TypeId::UINT);
            ExpressionKind::Element { resource: object, coordinates, level: None }
        }
        _ => ExpressionKind::Method(cx.program.method_calls.push(call)),
    };
    Ok(cx.node(kind, signature.result, name.location))
}

#[cold]
pub fn unknown(cx: &mut Context, object: ExpressionId, name: Name) -> Checked<ExpressionId> {
    cx.fail(message::unknown_method(name.location, cx.spell(cx.ty(object)), &cx.ast[name.symbol]))
}

/// `object.Length`
pub fn length(cx: &mut Context, object: ExpressionId, ty: Object) -> Option<ExpressionId> {
    let sizes = match ty.kind {
        _ if cx.options.profile.is_direct3d9() => return None,
        ObjectKind::Texture(dimension, _) if !dimension.is_cube() => dimension.sizes(),
        ObjectKind::StructuredBuffer(_) => 1,
        _ => return None,
    };
    let call = cx.program.method_calls.push(MethodCall::new(Method::Length, object));
    Some(cx.node(ExpressionKind::Method(call), TypeId::vector(Scalar::Uint, sizes), cx.location(object)))
}

fn bind(cx: &mut Context, signature: &Signature, object: ExpressionId, values: &[ExpressionId]) -> Checked<MethodCall> {
    let mut call = MethodCall::new(signature.method, object);
    let (mut offsets, mut outputs) = (SmallVec::<[ExpressionId; 4]>::new(), SmallVec::<[Argument; 4]>::new());
    for (&value, &(role, ty)) in values.iter().zip(&signature.parameters) {
        let direction = if matches!(role, Role::Output | Role::Status) { Direction::Out } else { Direction::In };
        // A sampler keeps its own type, which says how it is declared.
        let ty = if role == Role::Sampler { cx.ty(value) } else { ty };
        let argument = place::argument(cx, value, ty, direction)?;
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
        && cx.value(offset).is_some_and(|bits| bits.iter().any(|&bits| !OFFSETS.contains(&(bits as i32))))
    {
        cx.error_if_reached(cx.location(offset), message::offset_out_of_range);
    }
    call.offsets = if offsets.is_empty() { List::EMPTY } else { cx.program.operands.add(offsets) };
    call.outputs = cx.program.arguments.add(outputs);
    Ok(call)
}

fn sampling(cx: &mut Context, name: &str, dimension: Dimension, texel: TypeId, count: usize) -> Option<Signature> {
    use Role::{Clamp, Compare, Gradient, Level};
    let floats = |count| TypeId::vector(Scalar::Float, count);
    let is_comparison = name.contains("Cmp");
    let sampler = cx.object_type(if is_comparison {
        ObjectKind::ComparisonSampler
    } else {
        ObjectKind::Sampler(Dimension::None)
    });
    let start = |method, result, model, coordinates| {
        Signature::new(method, result, model).with(Role::Sampler, sampler).with(Role::Coordinates, floats(coordinates))
    };
    let sample = |method, result| start(method, result, Model::V4_0, dimension.coordinates());
    let level = |method| start(method, TypeId::FLOAT, Model::V4_1, dimension.axes());
    let signature = match name {
        _ if is_comparison && dimension == Dimension::Texture3D => return None,
        "Sample" => sample(Method::Sample, texel),
        "SampleBias" => sample(Method::SampleBias, texel).with(Level, TypeId::FLOAT),
        "SampleLevel" => sample(Method::SampleLevel, texel).with(Level, TypeId::FLOAT),
        "SampleGrad" => sample(Method::SampleGrad, texel).with_many(2, Gradient, floats(dimension.axes())),
        "SampleCmp" => sample(Method::SampleCmp, TypeId::FLOAT).with(Compare, TypeId::FLOAT),
        "SampleCmpLevelZero" => sample(Method::SampleCmpLevelZero, TypeId::FLOAT).with(Compare, TypeId::FLOAT),
        "CalculateLevelOfDetail" => return Some(level(Method::CalculateLevelOfDetail)),
        "CalculateLevelOfDetailUnclamped" => return Some(level(Method::CalculateLevelOfDetailUnclamped)),
        _ => {
            let result = TypeId::vector(cx.program.types.component_scalar(texel, 0)?, 4);
            return gather(name, dimension, count, |method, model| {
                start(method, result, model, dimension.coordinates())
            });
        }
    };
    let has_clamp = !matches!(signature.method, Method::SampleLevel | Method::SampleCmpLevelZero);
    let signature = signature.maybe_offset(dimension);
    Some(if has_clamp { signature.maybe(Clamp, TypeId::FLOAT) } else { signature }.maybe_status())
}

fn gather(
    name: &str,
    dimension: Dimension,
    count: usize,
    start: impl Fn(Method, Model) -> Signature,
) -> Option<Signature> {
    let suffix = name.strip_prefix("Gather").filter(|_| dimension.sizes() - u8::from(dimension.is_array()) == 2)?;
    let (is_comparison, color) = suffix.strip_prefix("Cmp").map_or((false, suffix), |color| (true, color));
    let channel = match color {
        "" | "Red" => Channel::Red,
        "Green" => Channel::Green,
        "Blue" => Channel::Blue,
        "Alpha" => Channel::Alpha,
        _ => return None,
    };
    let signature = match (is_comparison, channel) {
        (true, _) => start(Method::GatherCmp(channel), Model::V5_0).with(Role::Compare, TypeId::FLOAT),
        (false, Channel::Red) => start(Method::Gather(channel), Model::V4_1),
        (false, _) => start(Method::Gather(channel), Model::V5_0),
    };
    let has_four_offsets = count >= signature.parameters.len() + 4 && !color.is_empty() && !dimension.is_cube();
    let signature = match has_four_offsets {
        true => {
            Signature { model: Model::V5_0, ..signature }.with_many(4, Role::Offset, TypeId::vector(Scalar::Int, 2))
        }
        false => signature.maybe_offset(dimension),
    };
    Some(signature.maybe_status())
}

fn load(dimension: Dimension, access: Access, texel: TypeId) -> Option<Signature> {
    let coordinates = dimension.coordinates() + u8::from(has_levels(dimension, access));
    let signature = Signature::new(Method::Load, texel, Model::V4_0);
    let signature = signature.with(Role::Coordinates, TypeId::vector(Scalar::Int, coordinates.min(4)));
    let signature = match access {
        _ if dimension.is_cube() => return None,
        Access::Read if dimension.is_multisampled() => signature.with(Role::Level, TypeId::INT).maybe_offset(dimension),
        Access::Read => signature.maybe_offset(dimension),
        Access::ReadWrite | Access::RasterizerOrdered => signature,
    };
    Some(signature.maybe_status())
}

fn has_levels(dimension: Dimension, access: Access) -> bool {
    access == Access::Read && dimension != Dimension::Buffer && !dimension.is_multisampled()
}

fn dimensions(cx: &Context, kind: ObjectKind, arguments: &[ExpressionId]) -> Option<Signature> {
    let signature = Signature::new(Method::GetDimensions, TypeId::VOID, Model::V4_0);
    let (signature, outputs) = match kind {
        ObjectKind::Texture(Dimension::Buffer, _) | ObjectKind::ByteAddressBuffer(_) => {
            return Some(signature.with(Role::Output, TypeId::UINT));
        }
        ObjectKind::StructuredBuffer(_) | ObjectKind::AppendBuffer | ObjectKind::ConsumeBuffer => {
            return Some(signature.with_many(2, Role::Output, TypeId::UINT));
        }
        ObjectKind::Texture(dimension, access)
            if has_levels(dimension, access) && arguments.len() > dimension.sizes().into() =>
        {
            (signature.with(Role::Level, TypeId::UINT), dimension.sizes() + 1)
        }
        ObjectKind::Texture(dimension, _) => (signature, dimension.sizes() + u8::from(dimension.is_multisampled())),
        _ => return None,
    };
    let is_float =
        |argument: &ExpressionId| cx.ty(*argument).numeric().is_some_and(|numeric| numeric.scalar.is_float());
    let are_floats = arguments.iter().skip(signature.parameters.len()).all(is_float);
    Some(signature.with_many(outputs, Role::Output, if are_floats { TypeId::FLOAT } else { TypeId::UINT }))
}

fn byte_address(cx: &Context, name: &str, access: Access, arguments: &[ExpressionId]) -> Option<Signature> {
    let words = |suffix: &str| {
        ["", "2", "3", "4"]
            .iter()
            .position(|&known| known == suffix)
            .map(|at| TypeId::vector(Scalar::Uint, at as u8 + 1))
    };
    let start = |method, result, model| Signature::new(method, result, model).with(Role::Coordinates, TypeId::UINT);
    if let Some(suffix) = name.strip_prefix("Load") {
        return Some(start(Method::LoadWords, words(suffix)?, Model::V4_0).maybe_status());
    }
    if !access.is_writable() {
        return None;
    }
    if let Some(suffix) = name.strip_prefix("Store") {
        return Some(start(Method::StoreWords, TypeId::VOID, Model::V4_0).with(Role::Value, words(suffix)?));
    }
    let (atomic, old_value) = intrinsic::find_atomic(name)?;
    let is_unsigned =
        |value: &ExpressionId| cx.ty(*value).numeric().is_some_and(|numeric| numeric.scalar.is_unsigned());
    let is_signed = matches!(atomic, Atomic::Min | Atomic::Max) && !arguments.get(1).is_some_and(is_unsigned);
    let ty_at = |position: usize| match arguments.get(position) {
        Some(&argument) if atomic == Atomic::Exchange => intrinsic::exchanged_type(cx, argument),
        _ if is_signed => TypeId::INT,
        _ => TypeId::UINT,
    };
    let (ty, old) = (ty_at(1), ty_at(2));
    let signature = start(Method::Interlocked(atomic), TypeId::VOID, Model::V5_0);
    let signature =
        signature.with_many((atomic == Atomic::CompareExchange).into(), Role::Compare, ty).with(Role::Value, ty);
    Some(match old_value {
        intrinsic::OldValue::Never => signature,
        intrinsic::OldValue::Optional => signature.maybe(Role::Output, old),
        intrinsic::OldValue::Required => signature.with(Role::Output, old),
    })
}

/// The methods of structured buffers and streams.
fn structured(name: &str, object: Object) -> Option<Signature> {
    use ObjectKind::{AppendBuffer, ConsumeBuffer, Stream, StructuredBuffer};
    let append = |model| Signature::new(Method::Append, TypeId::VOID, model).with(Role::Value, object.element);
    Some(match (object.kind, name) {
        (StructuredBuffer(_), "Load") => Signature::new(Method::Load, object.element, Model::V4_0)
            .with(Role::Coordinates, TypeId::INT)
            .maybe_status(),
        (StructuredBuffer(access), "IncrementCounter") if access.is_writable() => {
            Signature::new(Method::IncrementCounter, TypeId::UINT, Model::V5_0)
        }
        (StructuredBuffer(access), "DecrementCounter") if access.is_writable() => {
            Signature::new(Method::DecrementCounter, TypeId::UINT, Model::V5_0)
        }
        (AppendBuffer, "Append") => append(Model::V5_0),
        (ConsumeBuffer, "Consume") => Signature::new(Method::Consume, object.element, Model::V5_0),
        (Stream(_), "Append") => append(Model::V4_0),
        (Stream(_), "RestartStrip") => Signature::new(Method::RestartStrip, TypeId::VOID, Model::V4_0),
        _ => return None,
    })
}
