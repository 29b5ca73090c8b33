//! The payload of the mesh pipeline: one struct in memory, whose vectors and matrices are arrays of scalars.

use hlslc_bitcode::{Alignment, Global, Instruction, Linkage, Module, TypeId, ValueId};
use hlslc_interface::{Interface, Member, Type, TypeClass};
use hlslc_ir::{Op, PayloadKind};

use super::code::Code;
use super::context::Context;
use super::held::Held;
use super::structs::{Described, component_type};
use crate::declare::numbers;
use crate::description::SHARED;
use crate::operation::Operation;

fn members<'a>(interface: &'a Interface, ty: &'a Type) -> impl Iterator<Item = &'a Member> {
    ty.members.iter().filter(|member| interface.types[member.ty].columns > 0)
}

fn scalar_type(ty: &Type) -> TypeId {
    let (component, ..) = numbers(ty).and_then(|leaf| leaf.vectors().ok()).expect("it holds numbers");
    component_type(component, TypeId::I32)
}

/// The elements of its array. It is no array if there is only one.
fn length(ty: &Type) -> u32 {
    if ty.class == TypeClass::Struct { ty.elements.max(1) } else { ty.components() }
}

fn llvm_type(module: &mut Module, interface: &Interface, id: Described) -> TypeId {
    let ty = &interface.types[id];
    let element = if ty.class == TypeClass::Struct {
        let fields: Vec<_> = members(interface, ty).map(|member| llvm_type(module, interface, member.ty)).collect();
        // A buffer may hold the same struct in another form.
        let name = format!("payload.{}", module.types.ids().count());
        module.named_struct(&name, &fields)
    } else {
        scalar_type(ty)
    };
    if length(ty) > 1 { module.types.array(element, length(ty)) } else { element }
}

/// Gives its address, if the function uses one. A mesh shader may ask for that only once.
pub fn declare(cx: &mut Context<'_>) -> Option<ValueId> {
    let (function, payload) = (cx.function, cx.function.storage.payload?);
    cx.liveness.values().find(|&it| function[it].op == Op::Shared && function[it].shared() == payload.memory)?;
    let module = &mut cx.code.module;
    let ty = llvm_type(module, cx.interface, function.storage.shared[payload.memory].ty?);
    Some(match payload.kind {
        PayloadKind::Received => {
            let pointer = module.types.pointer(ty, 0);
            cx.code.call(Operation::GetMeshPayload, pointer, &[])
        }
        PayloadKind::Private => cx.code.allocate(ty, Alignment::of_bytes(8)),
        PayloadKind::Shared => {
            let name = module.names.intern(&format!("shared.payload.{}", module.types.ids().count()));
            let (initializer, alignment) = (Some(module.undef(ty)), Alignment::NONE);
            let linkage = if cx.declared.is_member { Linkage::Internal } else { Linkage::External };
            let (space, constant, unnamed_address) = (SHARED, false, false);
            module.add_global(Global { name, ty, space, linkage, constant, unnamed_address, initializer, alignment })
        }
    })
}

/// The address and the type of the scalar that lies so many `bytes` into the payload, in the member at `anchor`. `None`
/// if that is surely past the end of an array.
pub fn locate<'a>(
    code: &mut Code,
    interface: &'a Interface,
    (address, id): (ValueId, Described),
    mut bytes: Held,
    mut anchor: u32,
) -> Option<(ValueId, &'a Type)> {
    let (mut ty, mut operands) = (&interface.types[id], vec![address, code.module.i32(0)]);
    loop {
        if length(ty) > 1 {
            let index = if ty.class == TypeClass::Struct {
                let index;
                ((index, bytes), anchor) = (bytes.split(code, ty.stride), anchor % ty.stride);
                index.word(code)
            } else {
                bytes.divided(code, ty.scalar.size()).word(code)
            };
            if code.module.as_scalar(index).is_some_and(|index| index >= length(ty).into()) {
                return None;
            }
            operands.push(index);
        }
        let Some((field, member)) = (0..).zip(members(interface, ty)).filter(|it| it.1.offset <= anchor).last() else {
            let operands = code.module.operands(operands);
            return Some((code.append(Instruction::Gep { inbounds: true, operands }), ty));
        };
        operands.push(code.module.i32(field));
        bytes = bytes.scaled(code, 1, member.offset.wrapping_neg());
        (ty, anchor) = (&interface.types[member.ty], anchor - member.offset);
    }
}
