//! Interfaces that the application sets. One is an [`Op::Instance`], and a call through it is a switch with a case for
//! each class.

use hlslc_base::id::IdVec;
use hlslc_diagnostics::Code;
use hlslc_interface::{
    self, Class, ClassId, Extent, Pointer, PointerId, RegisterClass, Resource, ResourceId, ResourceKind,
};
use hlslc_ir::{InstanceField, Instruction, Marks, Op, Value};
use hlslc_sema::describe;
use hlslc_sema::layout::{Layout, Packing, REGISTER};
use hlslc_sema::tree::{BufferKind, Storage, VariableId};
use hlslc_sema::types::{Contents, Majority, StructId, TypeId, TypeKind};
use hlslc_target::Model;

use crate::context::Context;
use crate::error::{Result, fail};
use crate::place::{Place, Root, Uniform};
use crate::resources;

const NO_LINKAGE: Code = Code(3544);
const NO_CLASS: Code = Code(3545);
const VIEW_IN_CLASS: Code = Code(3678);
const TOO_MANY_SLOTS: Code = Code(4584);
const MOST_SLOTS: u32 = 253;

/// What the ids of the interface's linkage stand for.
#[derive(Default)]
pub struct Linkage {
    pointers: IdVec<PointerId, VariableId>,
    classes: IdVec<ClassId, StructId>,
    /// The unbound resources that stand for instances' buffers (`None`), and for their objects of each type.
    stand_ins: Vec<(Option<TypeId>, ResourceId)>,
}

/// Where the data of a class is, behind a pointer.
#[derive(Clone, Copy)]
pub struct This {
    /// The `Instance` that gives the class.
    pub pointer: Value,
    pub class: StructId,
    /// That of the class whose method runs, which may be a base.
    pub ty: TypeId,
}

fn layout(ty: TypeId) -> Layout {
    Layout { ty, majority: Majority::Column, packing: Packing::Registers }
}

/// An element of a global interface variable.
pub fn pointer(cx: &mut Context<'_>, variable: VariableId, element: Value) -> Result<Value> {
    let known = cx.description.linkage.pointers.enumerate().find(|&(_, &each)| each == variable);
    let id = match known {
        Some((id, _)) => id,
        None => declare_pointer(cx, variable)?,
    };
    Ok(cx.builder.instance(id, element, InstanceField::Class))
}

fn declare_pointer(cx: &mut Context<'_>, id: VariableId) -> Result<PointerId> {
    let (variable, names) = (&cx.program[id], cx.input.names);
    let (leaf, count) = cx.types.innermost(variable.ty);
    let TypeKind::Interface(implemented) = cx.types.kind(leaf) else { unreachable!("interfaces are never members") };
    if cx.options.profile.model != Model::V5_0 {
        return fail(
            NO_LINKAGE,
            cx.location(),
            format!("{} has no interface calls: they need 5.0", cx.options.profile),
        );
    }
    if cx.description.interface.linkage.pointers.iter().map(Pointer::slots).sum::<u32>() + count > MOST_SLOTS {
        return fail(
            TOO_MANY_SLOTS,
            variable.location,
            format!("the shader has more than {MOST_SLOTS} interface slots"),
        );
    }
    // fxc lists the latest class first.
    let implementing = cx.types.structs.enumerate().rev().filter(|(_, class)| class.interfaces.contains(&implemented));
    let classes = implementing.map(|(class, _)| declare_class(cx, class)).collect::<Result<Vec<_>>>()?;
    let interface = describe::interface_type(cx.program, names, implemented, &mut cx.description.interface);
    if classes.is_empty() {
        let name = &cx.description.interface.types[interface].name;
        return fail(NO_CLASS, cx.location(), format!("no class implements '{name}'"));
    }
    let (name, elements) = (names[variable.name].to_owned(), if leaf == variable.ty { 0 } else { count });
    cx.description.linkage.pointers.push(id);
    Ok(cx.description.interface.linkage.pointers.push(Pointer {
        name,
        interface,
        elements,
        classes,
        location: variable.location,
    }))
}

/// How many of the first `components` of a type are objects with registers of this letter.
fn count_objects(cx: &Context<'_>, ty: TypeId, components: u32, letter: char) -> u32 {
    let has_letter = |&component: &u32| {
        let object = cx.types.object(cx.types.component_type(ty, component));
        object.and_then(|object| object.kind.register_letter()) == Some(letter as u8)
    };
    if cx.types.contents(ty).contains(Contents::OBJECTS) {
        (0..components).filter(has_letter).count() as u32
    } else {
        0
    }
}

fn declare_class(cx: &mut Context<'_>, class: StructId) -> Result<ClassId> {
    if let Some((id, _)) = cx.description.linkage.classes.enumerate().find(|&(_, &each)| each == class) {
        return Ok(id);
    }
    let (declared, names) = (&cx.types.structs[class], cx.input.names);
    if count_objects(cx, declared.ty, cx.types.components(declared.ty), RegisterClass::View.letter()) > 0 {
        return fail(VIEW_IN_CLASS, declared.location, "a class that is linked at run time cannot hold a UAV");
    }
    let name = declared.name.map_or("", |name| &names[name]).to_owned();
    let id = cx.description.interface.linkage.classes.push(Class { name, registers: 0, textures: 0, samplers: 0 });
    cx.description.linkage.classes.push(class);
    for (variable, uniform) in cx.program.variables.enumerate().filter(|(_, it)| it.is_global_uniform()) {
        let (leaf, elements) = cx.types.innermost(uniform.ty);
        let is_listed = match uniform.storage {
            Storage::Uniform { buffer, .. } => cx.program[buffer].kind != BufferKind::Texture,
            _ => true,
        };
        if leaf == declared.ty && is_listed && cx.types.components(leaf) > 0 {
            let instance = hlslc_interface::Instance {
                name: names[uniform.name].to_owned(),
                class: id,
                elements,
                data: data_of(cx, variable),
                objects: resources::held_by(cx, variable),
                location: uniform.location,
            };
            cx.description.interface.linkage.instances.push(instance);
        }
    }
    let hlslc_interface::Interface { linkage, resources, .. } = &mut cx.description.interface;
    linkage.instances.sort_by_key(|instance| {
        let is_in_cbuffer = instance.data.as_ref().is_some_and(|&(id, _)| !resources[id].is_implicit());
        (is_in_cbuffer, instance.location)
    });
    Ok(id)
}

fn data_of(cx: &mut Context<'_>, id: VariableId) -> Option<(ResourceId, std::ops::Range<u32>)> {
    let Storage::Uniform { offset, .. } = cx.program[id].storage else { return None };
    let Root::Uniform(Uniform { buffer: Some(buffer), layout, .. }) = resources::place(cx, id).root else {
        return None;
    };
    Some((cx.builder[buffer].resource(), offset..offset + layout.size(cx.types)))
}

/// The classes that a call through `value` has a case for, if it is a pointer.
pub fn classes(cx: &Context<'_>, value: Value) -> Option<Vec<StructId>> {
    let instruction = Some(cx.builder[value]).filter(|it| it.op == Op::Instance)?;
    let pointer = &cx.description.interface.linkage.pointers[instruction.pointer()];
    Some(pointer.classes.iter().map(|&class| cx.description.linkage.classes[class]).collect())
}

fn field(cx: &mut Context<'_>, pointer: Value, field: InstanceField) -> Value {
    let (id, element) = (cx.builder[pointer].pointer(), cx.builder.operand(pointer, 0));
    cx.builder.instance(id, element, field)
}

/// The object in a register that is known only at run time.
fn stand_in(cx: &mut Context<'_>, ty: Option<TypeId>, register: Value) -> Value {
    let known = cx.description.linkage.stand_ins.iter().find(|(each, _)| *each == ty).map(|&(_, id)| id);
    let id = known.unwrap_or_else(|| {
        let described = ty.and_then(|ty| describe::object(cx.types, cx.types.object(ty)?, cx.location()));
        let resource = described.unwrap_or_else(|| Resource::new("", ResourceKind::ConstantBuffer, cx.location()));
        let id = resources::add_unbound(cx, Resource { extent: Extent::Unbounded, ..resource });
        cx.description.linkage.stand_ins.push((ty, id));
        id
    });
    let instruction = Instruction::of(Op::Object).with_resource(id);
    cx.builder.emit(instruction.with_marks(Marks::OF_INSTANCE), &[register])
}

impl This {
    pub fn place(self, cx: &mut Context<'_>) -> Place {
        let register = field(cx, self.pointer, InstanceField::Buffer);
        let buffer = Some(stand_in(cx, None, register));
        let uniform =
            Uniform { buffer, is_texture: false, layout: layout(self.ty), offset: 0, variable: None, this: Some(self) };
        Place::new(Root::Uniform(uniform), self.ty)
    }

    /// The class to record a read in. fxc records none for an inherited method of a class without an instance.
    fn class<'a>(self, cx: &'a mut Context<'_>) -> Option<&'a mut Class> {
        let (id, _) = cx.description.linkage.classes.enumerate().find(|&(_, &class)| class == self.class)?;
        let linkage = &mut cx.description.interface.linkage;
        let has_instance = linkage.instances.iter().any(|instance| instance.class == id);
        (has_instance || self.ty == cx.types.structs[self.class].ty).then(|| &mut linkage.classes[id])
    }

    /// For a read of the class's numbers.
    pub fn first_row(self, cx: &mut Context<'_>) -> Value {
        let registers = layout(cx.types.structs[self.class].ty).size(cx.types).div_ceil(REGISTER);
        if let Some(class) = self.class(cx) {
            class.registers = registers;
        }
        field(cx, self.pointer, InstanceField::Row)
    }

    /// The texture or sampler that is a component of the class, moved on by `dynamic` registers.
    pub fn object(self, cx: &mut Context<'_>, component: u32, dynamic: Value) -> Value {
        let ty = cx.types.component_type(self.ty, component);
        let letter = cx.types.object(ty).and_then(|object| object.kind.register_letter()).map_or('t', char::from);
        let whole = cx.types.structs[self.class].ty;
        let count = count_objects(cx, whole, cx.types.components(whole), letter);
        if let Some(class) = self.class(cx) {
            *if letter == 's' { &mut class.samplers } else { &mut class.textures } = count;
        }
        let first =
            field(cx, self.pointer, if letter == 's' { InstanceField::Sampler } else { InstanceField::Texture });
        let register = cx.builder.binary(Op::IAdd, first, dynamic);
        let earlier = count_objects(cx, self.ty, component, letter);
        let register = cx.builder.binary_with(Op::IAdd, register, earlier);
        stand_in(cx, Some(ty), register)
    }
}
