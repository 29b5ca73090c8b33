//! Describes a compiled effect.

use hlslc_bytecode::ReadError;
use hlslc_fx::{Kind, NumberType, Numeric, Position, Shape, Source};
use hlslc_target::Profile;

use super::effect::{Effect, Group, Literal, Parameter, ParameterBuffer, Pass, Technique};
use super::kinds::{ScalarType, TypeKind};
use super::model::Reflection;
use super::types::{Member, Type};

pub(super) fn read(effect: &hlslc_fx::Effect) -> Result<Reflection, ReadError> {
    let profile = Profile::parse(&format!("fx_{}_{}", effect.model.major, effect.model.minor));
    let profile = profile.ok_or(ReadError::Invalid("the effect's version is unknown"))?;
    Ok(Reflection { effect: Some(describe(effect)), ..Reflection::empty(profile) })
}

fn describe(effect: &hlslc_fx::Effect) -> Effect {
    let parameters = |all: &[hlslc_fx::Parameter]| parameters(effect, all);
    let buffer = |buffer: &hlslc_fx::Buffer| ParameterBuffer {
        name: buffer.name.clone(),
        size: buffer.size,
        annotations: parameters(&buffer.annotations),
    };
    let pass = |pass: &hlslc_fx::Pass| Pass {
        name: pass.name.clone(),
        annotations: parameters(&pass.annotations),
        states: pass.states.iter().map(|assignment| (assignment.state.name, assignment.index)).collect(),
    };
    let technique = |technique: &hlslc_fx::Technique| Technique {
        name: technique.name.clone(),
        annotations: parameters(&technique.annotations),
        passes: technique.passes.iter().map(pass).collect(),
    };
    let group = |group: &hlslc_fx::Group| Group {
        name: group.name.clone(),
        annotations: parameters(&group.annotations),
        techniques: group.techniques.iter().map(technique).collect(),
    };
    Effect {
        buffers: effect.buffers.iter().map(buffer).collect(),
        parameters: parameters(&effect.parameters),
        groups: effect.groups.iter().map(group).collect(),
    }
}

fn parameters(effect: &hlslc_fx::Effect, all: &[hlslc_fx::Parameter]) -> Vec<Parameter> {
    let describe = |parameter: &hlslc_fx::Parameter| Parameter {
        name: parameter.name.clone(),
        ty: ty(&parameter.ty),
        semantic: parameter.semantic.clone(),
        is_shared: parameter.is_shared,
        place: match parameter.place {
            Position::InBuffer { buffer, offset, .. } => effect.buffers.get(buffer).map(|it| (it.name.clone(), offset)),
            _ => None,
        },
        value: value(parameter),
        annotations: parameters(effect, &parameter.annotations),
    };
    all.iter().map(describe).collect()
}

fn ty(ty: &hlslc_fx::Type) -> Type {
    let elements = if ty.elements > 0 { Some(ty.elements) } else { None };
    let plain = |name, kind| Type { elements, ..Type::plain(name, kind, 1) };
    let name_or = |other: String| if ty.name.is_empty() { other } else { ty.name.clone() };
    match &ty.kind {
        &Kind::Numeric(Numeric { scalar, shape, rows, columns }) => {
            let scalar = match scalar {
                NumberType::Float => ScalarType::Float,
                NumberType::Int => ScalarType::Int,
                NumberType::Uint => ScalarType::Uint,
                NumberType::Bool => ScalarType::Bool,
            };
            let kind = match shape {
                Shape::Scalar => TypeKind::Scalar,
                Shape::Vector => TypeKind::Vector,
                Shape::RowMajor | Shape::ColumnMajor => TypeKind::Matrix,
            };
            let named = plain(ty.to_string().trim_start_matches("row_major ").into(), kind);
            Type { rows, columns, is_row_major: shape == Shape::RowMajor, scalar: Some(scalar), ..named }
        }
        Kind::Struct { members, .. } => {
            let member =
                |it: &hlslc_fx::Member| Member { name: it.name.clone(), ty: self::ty(&it.ty), offset: it.offset };
            let members = members.iter().map(member).collect();
            Type { columns: ty.words() / ty.count(), members, ..plain(name_or("struct".into()), TypeKind::Struct) }
        }
        Kind::Object(_) | Kind::Interface => plain(name_or(ty.to_string()), TypeKind::Object),
    }
}

fn value(parameter: &hlslc_fx::Parameter) -> Option<Vec<Literal>> {
    let number = |(position, &bits): (u32, &u32)| match parameter.ty.scalar_at(position) {
        NumberType::Float => Literal::Float(f32::from_bits(bits)),
        NumberType::Int => Literal::Int(bits.cast_signed()),
        NumberType::Uint => Literal::Uint(bits),
        NumberType::Bool => Literal::Bool(bits != 0),
    };
    let text = |source: &Source| {
        if let Source::String(text) = source { Some(Literal::String(hlslc_fx::readable(text))) } else { None }
    };
    match &parameter.value {
        hlslc_fx::Value::Numbers(words) => Some((0..).zip(words).map(number).collect()),
        hlslc_fx::Value::Objects(sources) => sources.iter().map(text).collect(),
        hlslc_fx::Value::None => None,
    }
}
