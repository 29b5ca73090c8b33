//! Describes the types that pass between the functions of libraries. A matrix counts as row-major, so that its places
//! are in the order of its memory.

use hlslc_bitcode::{FunctionId, Type as Llvm, TypeId};
use hlslc_container::{Result, present, require};
use hlslc_interface::{self as interface, Formal, Member, Routine, Scalar, Type, TypeClass, plain_name};

use super::context::Context;
use crate::metadata::{MATRIX_TYPE, without_arrays};

const MOST_DEPTH: u32 = 32;
const MOST_TYPES: usize = 1 << 16;

fn scalar(ty: TypeId, is_native: bool) -> Option<Scalar> {
    Some(match ty {
        TypeId::I1 => Scalar::Bool,
        TypeId::I16 => Scalar::Int16,
        TypeId::I32 => Scalar::Int,
        TypeId::I64 => Scalar::Int64,
        TypeId::HALF if is_native => Scalar::Float16,
        TypeId::HALF => Scalar::Min16Float,
        TypeId::FLOAT => Scalar::Float,
        TypeId::DOUBLE => Scalar::Double,
        _ => return None,
    })
}

pub fn describe(cx: &mut Context<'_>, ty: TypeId) -> Result<interface::TypeId> {
    if let Some(&known) = cx.described.get(&ty) {
        return Ok(known);
    }
    let described = describe_at(cx, ty, 0)?;
    cx.described.insert(ty, described);
    Ok(described)
}

fn describe_at(cx: &mut Context<'_>, all: TypeId, depth: u32) -> Result<interface::TypeId> {
    require(depth < MOST_DEPTH && cx.declared.interface.types.len() < MOST_TYPES, "a parameter is too large")?;
    let (module, (ty, lengths)) = (cx.module, without_arrays(cx.module, all)?);
    let is_native = cx.declared.is_native();
    let numbers = |class, rows, vector: Option<TypeId>| {
        let (element, columns) = match module[vector?] {
            Llvm::Vector { element, length: length @ 1..=4 } => (element, length),
            _ => (vector?, 1),
        };
        Some(Type { class, scalar: scalar(element, is_native)?, rows, columns, ..Type::default() })
    };
    let described = match module[ty] {
        Llvm::Struct { name: Some(name), .. } if module[name].starts_with(MATRIX_TYPE) => {
            match module.types.member(ty, 0).map(|rows| module[rows]) {
                Some(Llvm::Array { element, length: rows @ 1..=4 }) => {
                    numbers(TypeClass::RowMajorMatrix, rows, Some(element))
                }
                _ => None,
            }
        }
        Llvm::Struct { name, fields, .. } => {
            let name = name.and_then(|name| module[name].split_once('.')).map_or("", |it| it.1).into();
            let member = |&field: &TypeId| Ok(Member::new("", describe_at(cx, field, depth + 1)?, 0));
            let members = module.types[fields].iter().map(member).collect::<Result<_>>()?;
            let columns = cx.variables.scalars(ty);
            Some(Type { name, class: TypeClass::Struct, rows: 1, columns, members, ..Type::default() })
        }
        Llvm::Vector { .. } => numbers(TypeClass::Vector, 1, Some(ty)),
        _ => numbers(TypeClass::Scalar, 1, Some(ty)),
    };
    let mut described = present(described, "a parameter holds more than numbers")?;
    if !lengths.is_empty() {
        (described.elements, described.lengths) =
            (lengths.iter().copied().fold(1, u32::saturating_mul), lengths.to_vec());
    }
    Ok(cx.declared.interface.types.push(described))
}

/// What a parameter holds, whether it is a value or an address.
pub fn contents(cx: &Context<'_>, parameter: TypeId) -> TypeId {
    cx.module.types.pointee(parameter).map_or(parameter, |it| it.0)
}

/// An address that is not annotated passes both ways.
pub fn routine(cx: &mut Context<'_>, id: FunctionId) -> Result<Routine> {
    let (module, annotated) = (cx.module, cx.library.parameters.get(&id));
    let (result, types) = present(module.types.signature(module[id].ty), "a function has no type")?;
    let mut parameters = Vec::new();
    for (position, &ty) in types.iter().enumerate() {
        let (held, stated) = (contents(cx, ty), annotated.and_then(|all| all.get(position + 1)));
        let (passes_in, passes_out) = stated.map_or((true, true), |it| (it.passes_in, it.passes_out));
        cx.scalar_types(held)?;
        parameters.push(Formal {
            name: String::new(),
            ty: describe(cx, held)?,
            passes_in,
            passes_out: passes_out && held != ty,
        });
    }
    let (symbol, result) =
        (&module[module[id].name], if result == TypeId::VOID { None } else { Some(describe(cx, result)?) });
    Ok(Routine { name: plain_name(symbol).into(), symbol: symbol.into(), parameters, result })
}
