//! Expands the methods of textures, buffers and streams.

mod buffer;
mod texture;

use hlslc_diagnostics::Diagnostic;
use hlslc_ir::{Access, Instruction, Op, Type, Value};
use hlslc_sema::method::{Method, MethodCall};
use hlslc_sema::tree::{Expression, ExpressionId};
use hlslc_sema::types::{Object, ObjectKind};

use crate::call::store_output;
use crate::context::{Context, Values, is_unset};
use crate::entry;
use crate::error::{Result, UNINITIALIZED, fail};
use crate::expression::{evaluate, scalar};

/// The evaluated arguments of a [`MethodCall`]. Those that it lacks are empty.
struct Arguments {
    resource: Value,
    object: Object,
    sampler: Option<Value>,
    coordinates: Values,
    level: Option<Value>,
    compare: Option<Value>,
    value: Values,
    gradients: [Values; 2],
    /// All of them, one after another.
    offsets: Values,
    clamp: Option<Value>,
}

/// What a method gives.
struct Outcome {
    /// The result, or the values of the `out` arguments.
    values: Values,
    status: Option<Value>,
}

impl From<Values> for Outcome {
    fn from(values: Values) -> Self {
        Self { values, status: None }
    }
}

/// Evaluates an object that is about to be used.
pub fn object(cx: &mut Context<'_>, expression: ExpressionId) -> Result<(Value, Object)> {
    let object = cx.types.object(cx.program.type_of(expression)).expect("only objects have methods");
    let value = scalar(cx, expression)?;
    if !is_unset(&cx.builder, value) {
        return Ok((value, object));
    }
    let (location, message) =
        (cx.program[expression].location, "the object is used before a resource is assigned to it");
    // fxc minds a sampler even if nothing uses the sample.
    if matches!(object.kind, ObjectKind::Sampler(_) | ObjectKind::ComparisonSampler) && cx.builder.is_reachable() {
        return fail(UNINITIALIZED, location, message);
    }
    Ok((cx.builder.faulty(Type::Object, Diagnostic::error(UNINITIALIZED, location, message)), object))
}

/// An instruction that reads a texture and gives a tuple.
pub fn access(cx: &mut Context<'_>, instruction: Instruction, parts: &Access<'_>) -> Value {
    let value = cx.builder.access(instruction, parts);
    if instruction.op.is_gradient() {
        cx.require_pixel_shader(value, "derivatives to choose a mip level by");
    }
    value
}

#[inline(never)]
pub fn call(cx: &mut Context<'_>, node: &Expression, call: &MethodCall) -> Result<Values> {
    let arguments = cx.nested(|cx| evaluate_arguments(cx, call))?;
    cx.begin_operation(node.location);
    finish(cx, node, call, arguments)
}

#[inline(never)]
fn finish(cx: &mut Context<'_>, node: &Expression, call: &MethodCall, arguments: Arguments) -> Result<Values> {
    let Outcome { values, status } = match (arguments.object.kind, call.method) {
        (ObjectKind::Stream(_), Method::Append) => {
            return entry::append(cx, arguments.resource, arguments.value).map(|()| Values::new());
        }
        (ObjectKind::Stream(_), _) => return entry::restart_strip(cx, arguments.resource).map(|()| Values::new()),
        (ObjectKind::Texture(dimension, _), _) => texture::call(cx, node.ty, call, dimension, arguments),
        _ => buffer::call(cx, node.ty, call, &arguments)?,
    };
    if let Some((argument, status)) = call.status.zip(status) {
        // As in fxc, the variable already holds what `CheckAccessFullyMapped` says of it.
        let is_mapped = cx.builder.unary(Op::IsMapped, status);
        let status = cx.builder.convert(Op::Bitcast, Type::Int, is_mapped);
        store_output(cx, &argument, &[status])?;
    }
    for (argument, &value) in cx.program[call.outputs].iter().zip(&values) {
        store_output(cx, argument, &[value])?;
    }
    Ok(if cx.types.components(node.ty) == 0 { Values::new() } else { values })
}

#[inline(never)]
fn evaluate_arguments(cx: &mut Context<'_>, call: &MethodCall) -> Result<Arguments> {
    fn optional(cx: &mut Context<'_>, argument: Option<ExpressionId>) -> Result<Values> {
        argument.map_or(Ok(Values::new()), |argument| evaluate(cx, argument))
    }
    fn single(cx: &mut Context<'_>, argument: Option<ExpressionId>) -> Result<Option<Value>> {
        argument.map(|argument| scalar(cx, argument)).transpose()
    }
    let (resource, object) = object(cx, call.object)?;
    let sampler = call.sampler.map(|sampler| self::object(cx, sampler)).transpose()?.map(|(sampler, _)| sampler);
    let (coordinates, level, compare) =
        (optional(cx, call.coordinates)?, single(cx, call.level)?, single(cx, call.compare)?);
    let value = optional(cx, call.value)?;
    let gradients =
        [optional(cx, call.gradients.map(|both| both[0]))?, optional(cx, call.gradients.map(|both| both[1]))?];
    let mut offsets = Values::new();
    for &offset in &cx.program[call.offsets] {
        offsets.extend(evaluate(cx, offset)?);
    }
    let clamp = single(cx, call.clamp)?;
    Ok(Arguments { resource, object, sampler, coordinates, level, compare, value, gradients, offsets, clamp })
}
