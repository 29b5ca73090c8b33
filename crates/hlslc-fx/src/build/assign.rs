//! Checks what states and objects are set to, and compiles the shaders among them.

use hlslc_base::diagnostic::Code;
use hlslc_base::profile::{Model, Profile, Stage};
use hlslc_base::source::Location;
use hlslc_sema::tree::effect as tree;
use hlslc_sema::tree::{Bits, ExpressionId, FunctionId, VariableId};
use hlslc_sema::types::Scalar as HlslScalar;

use super::{Context, Result, expression, types};
use crate::model::{Assignment, Index, ObjectType, Scalar, Shader, Source, Value};
use crate::states::{self, Owner, State, StateType};

const UNKNOWN_STATE: Code = Code(3533);
const WRONG_VALUE: Code = Code(3534);
const OUT_OF_BOUNDS: Code = Code(3504);

/// The element of a class instance that is no array.
const NO_ELEMENT: u32 = u32::MAX;

/// A profile, a function and its constant arguments.
pub(super) type Request = (Profile, FunctionId, Vec<Vec<Bits>>);

pub(super) fn states(cx: &mut Context<'_>, written: &[tree::State], owner: Owner) -> Result<Vec<Assignment>> {
    let mut assignments = Vec::new();
    for state in written {
        // One state's fault does not hide the next one's.
        _ = add_state(cx, state, owner, &mut assignments);
    }
    cx.compiler.diagnostics().check().map(|()| assignments)
}

fn add_state(cx: &mut Context<'_>, written: &tree::State, owner: Owner, out: &mut Vec<Assignment>) -> Result<()> {
    let (name, location, model) = (&cx.names[written.name], written.location, cx.model);
    if let [tree::Value::Variable(variable)] = written.values[..]
        && name.eq_ignore_ascii_case("StateBlock")
        && let Some([tree::Value::States(block)]) =
            cx.program.effect.globals.get(&variable).map(|global| global.objects.as_slice())
    {
        return states(cx, block, owner).map(|block| out.extend(block));
    }
    if owner == Owner::Sampler && states::foreign_sampler_state(model, name).is_some() {
        return Ok(());
    }
    let is_allowed = |state: &&State| state.owner == owner || model < Model::V4_0 && owner == Owner::Pass;
    let names = if written.is_call { states::call(name).unwrap_or_default().to_vec() } else { vec![name] };
    let found = names.iter().map(|name| states::find(model, name).filter(is_allowed)).collect::<Option<Vec<_>>>();
    let Some(mut found) = found.filter(|found| !found.is_empty()) else {
        return cx.fail(UNKNOWN_STATE, location, format!("'{name}' is no state that can be set here"));
    };
    // Every argument but the last is a render target.
    let targets = if found[0].indexes > 1 && written.is_call {
        written.values.len().clamp(2, found[0].indexes as usize + 1) - 1
    } else {
        1
    };
    found.splice(..1, vec![found[0]; targets]);
    if found.len() != written.values.len() {
        return cx.fail(WRONG_VALUE, location, format!("'{name}' takes {} arguments", found.len()));
    }
    let mut assignments = Vec::new();
    for (position, (state, value)) in (0..).zip(found.into_iter().zip(&written.values)) {
        let source = source(cx, state.name, state.ty, value, location)?;
        let first = if written.is_call && state.indexes > 1 { position } else { 0 };
        assignments.extend(indexes(cx, state, written)?.map(|index| Assignment {
            state,
            index: first + index,
            source: source.clone(),
        }));
    }
    // fxc sets the object of a call after its numbers.
    let has_numbers = assignments.iter().any(|assignment| !matches!(assignment.state.ty, StateType::Object(_)));
    assignments.rotate_left(usize::from(written.is_call && has_numbers));
    // The last assignment to a state is the one that counts.
    out.retain(|old| assignments.iter().all(|new| (new.state, new.index) != (old.state, old.index)));
    out.extend(assignments);
    Ok(())
}

/// Since `fx_4_1` each render target has its own blend factors, and a factor without an index is for all of them.
fn indexes(cx: &mut Context<'_>, state: &State, written: &tree::State) -> Result<std::ops::Range<u32>> {
    let is_factor = state.owner == Owner::Blend && !state.names.is_empty();
    match written.index {
        Some(index) if index >= state.indexes || is_factor && cx.model == Model::V4_0 => {
            cx.fail(OUT_OF_BOUNDS, written.location, format!("'{}' has no index {index}", state.name))
        }
        Some(index) => Ok(index..index + 1),
        None if is_factor && cx.model > Model::V4_0 => Ok(0..state.indexes),
        None => Ok(0..1),
    }
}

/// The initial values of an object variable, whose type they may refine.
pub(super) fn objects(
    cx: &mut Context<'_>,
    ty: &mut ObjectType,
    values: &[tree::Value],
    location: Location,
) -> Result<Value> {
    let mut sources = Vec::new();
    for value in values {
        sources.push(match value {
            tree::Value::States(block) if ty.has_states() => Source::States(states(cx, block, Owner::of(*ty))?),
            &tree::Value::String(text) if *ty == ObjectType::String => Source::String(cx.text(Some(text))),
            _ if ty.is_shader() => shader(cx, *ty, value, location)?.map_or(Source::Null, Source::Shader),
            _ => Source::Null,
        });
    }
    let any = |test: fn(&Shader) -> bool| sources.iter().any(|source| matches!(source, Source::Shader(it) if test(it)));
    let (streams, binds) = (any(|shader| !shader.streams.is_empty()), any(|shader| !shader.instances.is_empty()));
    *ty = match (*ty, cx.model) {
        (ObjectType::VertexShader, Model::V5_0) if binds => ObjectType::VertexShader5,
        (ObjectType::GeometryShader, Model::V5_0) if binds || streams => ObjectType::GeometryShader5,
        (ObjectType::PixelShader, Model::V5_0) if binds => ObjectType::PixelShader5,
        (ObjectType::GeometryShader, _) if streams => ObjectType::StreamingGeometryShader,
        (other, _) => other,
    };
    Ok(if sources.is_empty() { Value::None } else { Value::Objects(sources) })
}

/// The class instances that an interface variable starts with.
pub(super) fn instances(cx: &mut Context<'_>, values: &[tree::Value], location: Location) -> Result<Value> {
    let sources = values
        .iter()
        .map(|value| instance(cx, value, location).map(|(name, at)| Source::Element(name, Index::Constant(at))));
    sources
        .collect::<Result<Vec<_>>>()
        .map(|sources| if sources.is_empty() { Value::None } else { Value::Objects(sources) })
}

fn instance(cx: &mut Context<'_>, value: &tree::Value, location: Location) -> Result<(String, u32)> {
    match (value, reference(cx, value, location)?) {
        (tree::Value::Null, _) => Ok((String::new(), 0)),
        (_, Some(Source::Variable(name))) => Ok((name, 0)),
        (_, Some(Source::Element(name, Index::Constant(element)))) => Ok((name, element)),
        _ => cx.fail(
            WRONG_VALUE,
            location,
            "an interface can only be bound to a variable, or an element at a literal index",
        ),
    }
}

/// A variable or an element, by name.
fn reference(cx: &mut Context<'_>, value: &tree::Value, location: Location) -> Result<Option<Source>> {
    let name = |cx: &Context<'_>, variable: VariableId| cx.text(Some(cx.program[variable].name));
    let (array, index) = match value {
        &tree::Value::Variable(variable) => return Ok(Some(Source::Variable(name(cx, variable)))),
        tree::Value::Element(array, index) => (*array, &**index),
        _ => return Ok(None),
    };
    let index = match *index {
        tree::Value::Constants(ref parts) => match scalars(cx, parts, Scalar::Uint)[..] {
            [index] if cx.program.types.array(cx.program[array].ty).is_some_and(|array| index < array.length) => {
                Index::Constant(index)
            }
            _ => return cx.fail(OUT_OF_BOUNDS, location, "array index out of bounds"),
        },
        tree::Value::Variable(variable) => Index::Variable(name(cx, variable)),
        tree::Value::Computed(function) => Index::Expression(expression::preshader(cx, function, Scalar::Uint, 1)?),
        _ => {
            return cx.fail(
                Code::NOT_BUILT,
                location,
                "an index that is itself an element of an array is not built yet",
            );
        }
    };
    Ok(Some(Source::Element(name(cx, array), index)))
}

fn components<'a>(cx: &'a Context<'_>, parts: &'a [ExpressionId]) -> impl Iterator<Item = (HlslScalar, Bits)> {
    parts.iter().flat_map(move |&part| {
        let scalar = move |component| {
            cx.program.types.component_scalar(cx.program.type_of(part), component).unwrap_or(HlslScalar::Int)
        };
        (0..).map(scalar).zip(cx.program.constant(part).unwrap_or_default().iter().copied())
    })
}

/// The bits of constants, converted.
fn scalars(cx: &Context<'_>, parts: &[ExpressionId], to: Scalar) -> Vec<u32> {
    components(cx, parts).map(|(from, bits)| convert(from, bits, to)).collect()
}

fn convert(from: HlslScalar, bits: Bits, to: Scalar) -> u32 {
    let number = match from {
        HlslScalar::LiteralFloat | HlslScalar::Double => f64::from_bits(bits),
        _ if from.is_float() => f32::from_bits(bits as u32).into(),
        _ if to != Scalar::Float && to != Scalar::Bool => return bits as u32,
        HlslScalar::LiteralInt => bits as i64 as f64,
        _ if from.is_unsigned() => (bits as u32).into(),
        _ => (bits as i32).into(),
    };
    match to {
        Scalar::Float => (number as f32).to_bits(),
        Scalar::Bool => (number != 0.0).into(),
        Scalar::Int | Scalar::Uint => number as i64 as u32,
    }
}

fn constant(cx: &Context<'_>, ty: StateType, parts: &[ExpressionId]) -> Option<Source> {
    let count = components(cx, parts).count();
    let (scalar, words) = match ty {
        StateType::Numbers(scalar, _) | StateType::Registers(scalar) => (scalar, scalars(cx, parts, scalar)),
        StateType::Colour if count > 1 => (Scalar::Float, scalars(cx, parts, Scalar::Float)),
        StateType::Colour => (Scalar::Int, scalars(cx, parts, Scalar::Int)),
        // `NULL` and 0 mean the same.
        StateType::Object(_) => return (scalars(cx, parts, Scalar::Bool) == [0]).then_some(Source::Null),
    };
    let mut words: Vec<_> = words.into_iter().map(|bits| (scalar, bits)).collect();
    if !cx.is_direct3d9() {
        // The later runtimes convert a constant themselves.
        let own = |(from, bits)| (types::scalar(from), convert(from, bits, types::scalar(from)));
        words = components(cx, parts).map(own).collect();
    }
    match ty {
        StateType::Numbers(_, wanted) if count == 1 => words.resize(wanted as usize, words[0]),
        StateType::Numbers(_, wanted) if count >= wanted as usize => words.truncate(wanted as usize),
        StateType::Numbers(..) if !cx.is_direct3d9() => return None,
        _ => {}
    }
    (count > 0).then_some(Source::Constant(words))
}

fn source(cx: &mut Context<'_>, name: &str, ty: StateType, value: &tree::Value, location: Location) -> Result<Source> {
    let held = match *value {
        tree::Value::Variable(variable) | tree::Value::Element(variable, _) => {
            let types = &cx.program.types;
            Some(
                types
                    .object(types.innermost(cx.program[variable].ty).0)
                    .and_then(|object| types::object_type(object.kind)),
            )
        }
        _ => None,
    };
    let source = match (ty, value, held) {
        (_, tree::Value::Constants(parts), _) => constant(cx, ty, parts),
        (StateType::Object(_), tree::Value::Null, _) => Some(Source::Null),
        (StateType::Object(wanted), _, Some(Some(held))) => {
            let fits = held == wanted
                || held.is_sampler() && wanted.is_sampler()
                || held.is_resource() && wanted.is_resource();
            reference(cx, value, location)?.filter(|_| fits)
        }
        (StateType::Object(wanted), _, None) if wanted.is_shader() => {
            Some(shader(cx, wanted, value, location)?.map_or(Source::Null, Source::Shader))
        }
        (StateType::Object(_), ..) => None,
        (_, _, Some(None)) => reference(cx, value, location)?,
        (_, &tree::Value::Computed(function), _) => {
            let (scalar, count) = match ty {
                StateType::Numbers(scalar, count) => (scalar, count),
                _ => (Scalar::Float, cx.program.types.components(cx.program[function].return_type)),
            };
            Some(Source::Expression(expression::preshader(cx, function, scalar, count)?))
        }
        _ => None,
    };
    source.map_or_else(|| cx.fail(WRONG_VALUE, location, format!("the value has the wrong type for '{name}'")), Ok)
}

/// `None` for `NULL`.
fn shader(cx: &mut Context<'_>, ty: ObjectType, value: &tree::Value, location: Location) -> Result<Option<Shader>> {
    let bytecode = match value {
        tree::Value::Null => return Ok(None),
        // One source serves several formats, and each leaves out the shaders that are too new for it.
        tree::Value::Compile { profile, .. } if !cx.is_direct3d9() && profile.model.major > cx.model.major => {
            return Ok(None);
        }
        &tree::Value::Compile { profile, function, ref arguments, location } => {
            compile(cx, ty, (profile, function, arguments), location)?
        }
        &tree::Value::Assembly(text, location) => cx.compiler.assemble(&cx.names[text], location)?,
        tree::Value::Variable(variable) | tree::Value::Element(variable, _) => {
            let (_, element) = instance(cx, value, location)?;
            let initial =
                cx.program.effect.globals.get(variable).and_then(|global| global.objects.get(element as usize));
            return initial.map_or(Ok(None), |initial| shader(cx, ty, initial, location));
        }
        tree::Value::StreamOut(arguments) => return stream_out(cx, arguments, location),
        tree::Value::Bind(arguments) => {
            let mut bind = |value| match (value, instance(cx, value, location)?) {
                (&tree::Value::Variable(_), (name, _)) => Ok((name, NO_ELEMENT)),
                (_, element) => Ok(element),
            };
            let instances = arguments[1..].iter().map(&mut bind).collect::<Result<_>>()?;
            return Ok(shader(cx, ty, &arguments[0], location)?.map(|shader| Shader { instances, ..shader }));
        }
        _ => return cx.fail(WRONG_VALUE, location, "a shader is expected"),
    };
    Ok(Some(Shader { bytecode, ..Shader::default() }))
}

fn stream_out(cx: &mut Context<'_>, arguments: &[tree::Value], location: Location) -> Result<Option<Shader>> {
    let Some(mut shader) = shader(cx, ObjectType::StreamingGeometryShader, &arguments[0], location)? else {
        return Ok(None);
    };
    for argument in &arguments[1..] {
        match argument {
            &tree::Value::String(text) => shader.streams.push(cx.text(Some(text))),
            tree::Value::Null => shader.streams.push(String::new()),
            tree::Value::Constants(parts) => shader.rasterized_stream = scalars(cx, parts, Scalar::Uint)[0],
            _ => return cx.fail(WRONG_VALUE, location, "a stream's declaration must be a string literal"),
        }
    }
    Ok(Some(shader))
}

fn compile(
    cx: &mut Context<'_>,
    ty: ObjectType,
    (profile, function, arguments): (Profile, FunctionId, &[(VariableId, ExpressionId)]),
    location: Location,
) -> Result<Vec<u8>> {
    let stages: &[Stage] = match ty {
        ObjectType::VertexShader => &[Stage::Vertex],
        ObjectType::HullShader5 => &[Stage::Hull],
        ObjectType::DomainShader5 => &[Stage::Domain],
        ObjectType::GeometryShader => &[Stage::Geometry],
        ObjectType::StreamingGeometryShader => &[Stage::Vertex, Stage::Domain, Stage::Geometry],
        ObjectType::PixelShader => &[Stage::Pixel],
        _ => &[Stage::Compute],
    };
    if !stages.contains(&profile.stage) || profile.is_direct3d9() != cx.is_direct3d9() || profile.model > Model::V5_0 {
        return cx.fail(WRONG_VALUE, location, format!("a {profile} shader cannot be used here"));
    }
    let constants =
        arguments.iter().map(|&(_, value)| cx.program.constant(value).map(<[Bits]>::to_vec)).collect::<Option<_>>();
    let request = constants.map(|constants| (profile, function, constants));
    if let Some((_, bytecode)) = cx.shaders.iter().find(|(known, _)| Some(known) == request.as_ref()) {
        return Ok(bytecode.clone());
    }
    let bytecode = cx.compiler.shader(profile, function, arguments)?;
    cx.shaders.extend(request.map(|request| (request, bytecode.clone())));
    Ok(bytecode)
}
