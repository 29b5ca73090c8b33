//! Interfaces that the application sets. One is an [`Op::Instance`], and a call through it is a switch with a case for
//! each class.

use hlslc_base::id::IdVec;
use hlslc_interface::{
    Class, ClassId, Extent, Instance, Pointer, PointerId, RegisterClass, Resource, ResourceId, ResourceKind,
};
use hlslc_ir::{InstanceField, Instruction, Marks, Op, Value};
use hlslc_sema::describe;
use hlslc_sema::layout::{Layout, Packing, REGISTER};
use hlslc_sema::tree::{Storage, VariableId};
use hlslc_sema::types::{Contents, Majority, StructId, TypeId, TypeKind};

use super::root::{Lvalue, Root, This, Uniform, is_in_texture_buffer};
use crate::emit::Emitter;
use crate::error::{Result, ensure, message};

const MOST_SLOTS: u32 = 253;

/// What the ids of the interface's linkage stand for.
#[derive(Default)]
pub struct Linkage {
    pointers: IdVec<PointerId, VariableId>,
    classes: IdVec<ClassId, StructId>,
    /// The unbound resources that stand for instances' buffers (`None`), and for their objects of each type.
    stand_ins: Vec<(Option<TypeId>, ResourceId)>,
}

fn layout(ty: TypeId) -> Layout {
    Layout { ty, majority: Majority::Column, packing: Packing::Registers }
}

/// An element of a global interface variable.
pub fn pointer(linkage: &mut Linkage, code: &mut Emitter<'_>, variable: VariableId, element: Value) -> Result<Value> {
    let known = linkage.pointers.ids().find(|&id| linkage.pointers[id] == variable);
    let id = known.map_or_else(|| declare_pointer(linkage, code, variable), Ok)?;
    Ok(code.builder.instance(id, element, InstanceField::Class))
}

fn declare_pointer(linkage: &mut Linkage, code: &mut Emitter<'_>, id: VariableId) -> Result<PointerId> {
    let (variable, names) = (&code.program[id], code.checked.names);
    let (leaf, count) = code.types.innermost(variable.ty);
    let TypeKind::Interface(implemented) = code.types.kind(leaf) else { unreachable!("interfaces are never members") };
    ensure!(code.target.has_class_linkage, message::no_class_linkage(code.location(), code.target.profile));
    let slots = code.interface.linkage.pointers.iter().map(Pointer::slots).sum::<u32>() + count;
    ensure!(slots <= MOST_SLOTS, message::too_many_interface_slots(variable.location, MOST_SLOTS));
    // fxc lists the latest class first.
    let implementing =
        code.types.structs.enumerate().rev().filter(|(_, class)| class.interfaces.contains(&implemented));
    let classes = implementing.map(|(class, _)| declare_class(linkage, code, class)).collect::<Result<Vec<_>>>()?;
    let interface = describe::interface_type(code.program, names, implemented, &mut code.interface);
    ensure!(!classes.is_empty(), message::no_class(code.location(), &code.interface.types[interface].name));
    let (name, elements) = (names[variable.name].to_owned(), if leaf == variable.ty { 0 } else { count });
    linkage.pointers.push(id);
    let pointer = Pointer { name, interface, elements, classes, location: variable.location };
    Ok(code.interface.linkage.pointers.push(pointer))
}

/// How many of the first `components` of a type are objects with registers of this letter.
fn count_objects(code: &Emitter<'_>, ty: TypeId, components: u32, letter: char) -> u32 {
    let has_letter = |&component: &u32| {
        let object = code.types.object(code.types.component_type(ty, component));
        object.and_then(|object| object.kind.register_letter()) == Some(letter as u8)
    };
    let has_objects = code.types.contents(ty).contains(Contents::OBJECTS);
    if has_objects { (0..components).filter(has_letter).count() as u32 } else { 0 }
}

fn declare_class(linkage: &mut Linkage, code: &mut Emitter<'_>, class: StructId) -> Result<ClassId> {
    if let Some((id, _)) = linkage.classes.enumerate().find(|&(_, &each)| each == class) {
        return Ok(id);
    }
    let (declared, names) = (&code.types.structs[class], code.checked.names);
    let views = count_objects(code, declared.ty, code.types.components(declared.ty), RegisterClass::View.letter());
    ensure!(views == 0, message::view_in_class(declared.location));
    let name = declared.name.map_or("", |name| &names[name]).to_owned();
    let id = code.interface.linkage.classes.push(Class { name, registers: 0, textures: 0, samplers: 0 });
    linkage.classes.push(class);
    for (variable, uniform) in code.program.variables.enumerate().filter(|(_, it)| it.is_global_uniform()) {
        let (leaf, elements) = code.types.innermost(uniform.ty);
        if leaf == declared.ty && !is_in_texture_buffer(code.program, uniform) && code.types.components(leaf) > 0 {
            let (name, location) = (names[uniform.name].to_owned(), uniform.location);
            let (data, objects) = (data_of(code, variable), code.resources.held_by(variable));
            code.interface.linkage.instances.push(Instance { name, class: id, elements, data, objects, location });
        }
    }
    let hlslc_interface::Interface { linkage, resources, .. } = &mut code.interface;
    linkage.instances.sort_by_key(|instance| {
        let is_in_cbuffer = instance.data.as_ref().is_some_and(|&(id, _)| !resources[id].is_implicit());
        (is_in_cbuffer, instance.location)
    });
    Ok(id)
}

fn data_of(code: &mut Emitter<'_>, id: VariableId) -> Option<(ResourceId, std::ops::Range<u32>)> {
    let Storage::Uniform { offset, .. } = code.program[id].storage else { return None };
    let Root::Uniform(Uniform { buffer, layout, .. }) = Lvalue::uniform(code, id).root else { return None };
    Some((code[buffer?].resource(), offset..offset + layout.size(code.types)))
}

/// The classes that a call through `value` has a case for, if it is a pointer.
pub fn classes(linkage: &Linkage, code: &Emitter<'_>, value: Value) -> Option<Vec<StructId>> {
    code.matches::<1>(value, Op::Instance)?;
    let pointer = &code.interface.linkage.pointers[code[value].pointer()];
    Some(pointer.classes.iter().map(|&class| linkage.classes[class]).collect())
}

fn field(code: &mut Emitter<'_>, pointer: Value, field: InstanceField) -> Value {
    let (id, element) = (code[pointer].pointer(), code.operand(pointer, 0));
    code.builder.instance(id, element, field)
}

/// The object in a register that is known only at run time.
fn stand_in(linkage: &mut Linkage, code: &mut Emitter<'_>, ty: Option<TypeId>, register: Value) -> Value {
    let known = linkage.stand_ins.iter().find(|(each, _)| *each == ty).map(|&(_, id)| id);
    let id = known.unwrap_or_else(|| {
        let described = ty.and_then(|ty| describe::object(code.types, code.types.object(ty)?, code.location()));
        let resource = described.unwrap_or_else(|| Resource::new("", ResourceKind::ConstantBuffer, code.location()));
        let id = code.resources.add_unbound(&mut code.interface, Resource { extent: Extent::Unbounded, ..resource });
        linkage.stand_ins.push((ty, id));
        id
    });
    let instruction = Instruction::of(Op::Object).with_resource(id);
    code.builder.emit(instruction.with_marks(Marks::OF_INSTANCE), &[register])
}

/// The object of a method that is called through a pointer.
pub fn this_lvalue(linkage: &mut Linkage, code: &mut Emitter<'_>, this: This) -> Lvalue {
    let register = field(code, this.pointer, InstanceField::Buffer);
    let buffer = Some(stand_in(linkage, code, None, register));
    let uniform =
        Uniform { buffer, is_texture: false, layout: layout(this.ty), offset: 0, variable: None, this: Some(this) };
    Lvalue::new(Root::Uniform(uniform), this.ty)
}

/// The class to record a read in. fxc records none for an inherited method of a class without an instance.
fn class_of<'a>(linkage: &Linkage, code: &'a mut Emitter<'_>, this: This) -> Option<&'a mut Class> {
    let (id, _) = linkage.classes.enumerate().find(|&(_, &class)| class == this.class)?;
    let linkage = &mut code.interface.linkage;
    let has_instance = linkage.instances.iter().any(|instance| instance.class == id);
    if has_instance || this.ty == code.types.structs[this.class].ty { Some(&mut linkage.classes[id]) } else { None }
}

/// For a read of the class's numbers.
pub fn first_row(linkage: &Linkage, code: &mut Emitter<'_>, this: This) -> Value {
    let registers = layout(code.types.structs[this.class].ty).size(code.types).div_ceil(REGISTER);
    if let Some(class) = class_of(linkage, code, this) {
        class.registers = registers;
    }
    field(code, this.pointer, InstanceField::Row)
}

/// The texture or sampler that is a component of the class, moved on by `dynamic` registers.
pub fn member(linkage: &mut Linkage, code: &mut Emitter<'_>, this: This, component: u32, dynamic: Value) -> Value {
    let ty = code.types.component_type(this.ty, component);
    let letter = code.types.object(ty).and_then(|object| object.kind.register_letter()).map_or('t', char::from);
    let whole = code.types.structs[this.class].ty;
    let count = count_objects(code, whole, code.types.components(whole), letter);
    if let Some(class) = class_of(linkage, code, this) {
        *if letter == 's' { &mut class.samplers } else { &mut class.textures } = count;
    }
    let first = field(code, this.pointer, if letter == 's' { InstanceField::Sampler } else { InstanceField::Texture });
    let register = code.builder.binary(Op::IAdd, first, dynamic);
    let earlier = count_objects(code, this.ty, component, letter);
    let register = code.builder.binary_with(Op::IAdd, register, earlier);
    stand_in(linkage, code, Some(ty), register)
}
