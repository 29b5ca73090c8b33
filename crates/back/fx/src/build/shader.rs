//! The shaders that states and variables are set to.

use hlslc_base::source::Location;
use hlslc_bytecode::d3d9;
use hlslc_diagnostics::message::effects as message;
use hlslc_sema::tree::effect::{self as tree, Compile};
use hlslc_sema::tree::{Bits, VariableId};
use hlslc_target::{Model, Stage};

use super::constants::whole_number;
use super::context::{Context, Request, Result};
use super::reference::fixed_reference;
use super::types;
use crate::model::{NO_ELEMENT, Shader, Source};
use crate::types::ObjectType;

pub fn source(cx: &mut Context<'_>, ty: ObjectType, value: &tree::Value, location: Location) -> Result<Source> {
    Ok(shader(cx, ty, value, location)?.map_or(Source::Null, Source::Shader))
}

/// The form of a shader variable's type that has room for what its elements hold.
pub fn stored_type(model: Model, ty: ObjectType, elements: &[Source]) -> ObjectType {
    let any = |test: fn(&Shader) -> bool| elements.iter().any(|it| matches!(it, Source::Shader(it) if test(it)));
    let (streams, binds) = (any(|shader| !shader.streams.is_empty()), any(|shader| !shader.instances.is_empty()));
    match (ty, model) {
        (ObjectType::VertexShader, Model::V5_0) if binds => ObjectType::VertexShader5,
        (ObjectType::GeometryShader, Model::V5_0) if binds || streams => ObjectType::GeometryShader5,
        (ObjectType::PixelShader, Model::V5_0) if binds => ObjectType::PixelShader5,
        (ObjectType::GeometryShader, _) if streams => ObjectType::StreamingGeometryShader,
        _ => ty,
    }
}

fn stages(ty: ObjectType) -> &'static [Stage] {
    match ty {
        ObjectType::VertexShader => &[Stage::Vertex],
        ObjectType::HullShader5 => &[Stage::Hull],
        ObjectType::DomainShader5 => &[Stage::Domain],
        ObjectType::GeometryShader => &[Stage::Geometry],
        ObjectType::StreamingGeometryShader => &[Stage::Vertex, Stage::Domain, Stage::Geometry],
        ObjectType::PixelShader => &[Stage::Pixel],
        ObjectType::ComputeShader5 => &[Stage::Compute],
        _ => &[],
    }
}

/// `None` for `NULL`.
fn shader(cx: &mut Context<'_>, ty: ObjectType, value: &tree::Value, location: Location) -> Result<Option<Shader>> {
    let bytecode = match value {
        tree::Value::Null => return Ok(None),
        // One source serves several formats, and each leaves out the shaders that are too new for it.
        tree::Value::Compile(it) if it.profile.model.major > cx.model.major.max(Model::V3_0.major) => return Ok(None),
        tree::Value::Compile(it) => compile(cx, ty, it)?,
        tree::Value::Assembly(lines, location) => assemble(cx, ty, lines, *location)?,
        &tree::Value::Variable(variable) | &tree::Value::Element(variable, _) => {
            let element = fixed_reference(cx, value, location)?.1.unwrap_or(0);
            return held(cx, ty, variable, element, location);
        }
        tree::Value::StreamOut(arguments) if stages(ty).contains(&Stage::Geometry) => {
            return stream_out(cx, arguments, location);
        }
        tree::Value::Bind(arguments) if cx.model == Model::V5_0 => return bind(cx, ty, arguments, location),
        _ => return wrong_shader(cx, ty, location),
    };
    Ok(Some(Shader { bytecode, ..Shader::default() }))
}

fn wrong_shader<T>(cx: &mut Context<'_>, ty: ObjectType, location: Location) -> Result<T> {
    let stages: Vec<String> = stages(ty).iter().map(|stage| format!("{stage:?}").to_lowercase()).collect();
    cx.fail(message::shader_expected(location, stages.join(" or ")))
}

/// What an element of an earlier variable holds.
fn held(cx: &mut Context<'_>, ty: ObjectType, id: VariableId, element: u32, at: Location) -> Result<Option<Shader>> {
    let all = &cx.program.types;
    let own = all.object(all.innermost(cx.program[id].ty).0).and_then(|it| types::object_type(it.kind));
    if !own.map_or(&[][..], stages).iter().any(|stage| stages(ty).contains(stage)) {
        return wrong_shader(cx, ty, at);
    }
    Ok(match cx.shaders.get(&id).and_then(|elements| elements.get(element as usize)) {
        Some(Source::Shader(shader)) => Some(shader.clone()),
        _ => None,
    })
}

/// `ConstructGSWithSO` takes a shader and a declaration, or four declarations and the stream to rasterize.
fn stream_out(cx: &mut Context<'_>, arguments: &[tree::Value], location: Location) -> Result<Option<Shader>> {
    let Some(shader) = shader(cx, ObjectType::StreamingGeometryShader, &arguments[0], location)? else {
        return Ok(None);
    };
    let (declarations, rasterized) = match &arguments[1..] {
        [declarations @ .., last] if !declarations.is_empty() => (declarations, whole_number(cx, last)),
        declarations => (declarations, Some(0)),
    };
    let text = |declaration: &tree::Value| match *declaration {
        tree::Value::String(text) => Some(cx.text(Some(text))),
        tree::Value::Null => Some(String::new()),
        _ => None,
    };
    match (declarations.iter().map(text).collect(), rasterized) {
        (Some(streams), Some(rasterized_stream)) => Ok(Some(Shader { streams, rasterized_stream, ..shader })),
        (None, _) => cx.fail(message::stream_declaration(location)),
        (_, None) => cx.fail(message::rasterized_stream(location)),
    }
}

/// `BindInterfaces` takes a shader, and a class instance for each of its interface parameters.
fn bind(cx: &mut Context<'_>, ty: ObjectType, arguments: &[tree::Value], location: Location) -> Result<Option<Shader>> {
    let instance = |value: &tree::Value| match value {
        tree::Value::Null => Ok((String::new(), 0)),
        _ => fixed_reference(cx, value, location).map(|(name, element)| (name, element.unwrap_or(NO_ELEMENT))),
    };
    let instances = arguments[1..].iter().map(instance).collect::<Result<_>>()?;
    Ok(shader(cx, ty, &arguments[0], location)?.map(|shader| Shader { instances, ..shader }))
}

fn assemble(cx: &mut Context<'_>, ty: ObjectType, lines: &[tree::Line], location: Location) -> Result<Vec<u8>> {
    if !cx.is_direct3d9() {
        return cx.fail(message::assembly_too_old(location));
    }
    let lines: Vec<(&str, Location)> = lines.iter().map(|line| (&cx.names[line.symbol], line.location)).collect();
    let bytecode = cx.compiler.assemble(&lines, location)?;
    let version = bytecode.first_chunk().and_then(|&token| d3d9::Version::from_token(u32::from_le_bytes(token)));
    if version.is_some_and(|it| stages(ty).contains(&it.stage)) { Ok(bytecode) } else { wrong_shader(cx, ty, location) }
}

fn compile(cx: &mut Context<'_>, ty: ObjectType, wanted: &Compile) -> Result<Vec<u8>> {
    let Compile { profile, function, .. } = *wanted;
    let suits_format = profile.is_direct3d9() == cx.is_direct3d9() && profile.model <= Model::V5_0;
    if !suits_format || !stages(ty).contains(&profile.stage) {
        return cx.fail(message::misplaced_profile(wanted.location, profile));
    }
    let constants = wanted.arguments.iter().map(|&(_, value)| cx.program.constant(value).map(<[Bits]>::to_vec));
    let key =
        constants.collect::<Option<_>>().map(|constant_arguments| Request { profile, function, constant_arguments });
    if let Some(bytecode) = key.as_ref().and_then(|key| cx.compiled.get(key)) {
        return Ok(bytecode.clone());
    }
    let bytecode = cx.compiler.shader(wanted)?;
    cx.compiled.extend(key.map(|key| (key, bytecode.clone())));
    Ok(bytecode)
}
