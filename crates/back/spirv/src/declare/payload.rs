//! The variables that pass between the stages of ray tracing. Their types are DXC's, so that its shaders can join ours: a
//! matrix is its rows, whatever its majority, and a bool stays one.

use hlslc_interface::{Interface, Type, TypeClass, TypeId};
use spirv::{Op as Spv, StorageClass};

use super::resources::constant_kind;
use crate::path::Path;
use crate::writer::{Id, Ids, Writer};

#[derive(Clone, Copy)]
pub struct Payload {
    pub variable: Id,
    pub class: StorageClass,
    pub ty: TypeId,
}

/// The rows and the columns of numbers. A matrix that has one of either is a vector.
fn rows(ty: &Type) -> (u32, u32) {
    if ty.rows == 1 || ty.columns == 1 { (1, ty.rows * ty.columns) } else { (ty.rows, ty.columns) }
}

fn declare(writer: &mut Writer, interface: &Interface, id: TypeId) -> Id {
    let ty = &interface.types[id];
    let element = if ty.class == TypeClass::Struct {
        let members: Ids = ty.members.iter().map(|member| declare(writer, interface, member.ty)).collect();
        writer.ty(Spv::TypeStruct, &members)
    } else {
        let (kind, (count, width)) = (constant_kind(ty.scalar), rows(ty));
        let row = writer.numeric(kind, width as usize);
        match count {
            1 => row,
            _ if kind.is_float() => writer.matrix(kind, count as u8, width as u8),
            _ => writer.array(row, count),
        }
    };
    ty.lengths.iter().rev().fold(element, |inner, &length| writer.array(inner, length))
}

impl Payload {
    pub fn new(writer: &mut Writer, interface: &Interface, class: StorageClass, ty: TypeId) -> Self {
        let pointee = declare(writer, interface, ty);
        Self { variable: writer.variable(class, pointee, None), class, ty }
    }

    /// The path to the scalar at a place.
    pub fn path(self, writer: &mut Writer, interface: &Interface, mut place: u32) -> Path {
        let (mut chain, mut ty) = (Ids::from_slice(&[self.variable]), &interface.types[self.ty]);
        loop {
            let mut step = ty.components();
            for length in &ty.lengths {
                step /= length;
                chain.push(writer.uint(place / step));
                place %= step;
            }
            if ty.class != TypeClass::Struct {
                break;
            }
            for (index, member) in (0..).zip(&ty.members) {
                ty = &interface.types[member.ty];
                if place < ty.components() {
                    chain.push(writer.uint(index));
                    break;
                }
                place -= ty.components();
            }
        }
        let (count, width) = rows(ty);
        if count > 1 {
            chain.push(writer.uint(place / width));
        }
        Path {
            width: width as u8,
            lane: (place % width) as u8,
            ..Path::scalar(self.class, constant_kind(ty.scalar), &chain)
        }
    }
}
