//! Writes the `RDEF` chunk of an interface.

use std::collections::BTreeMap;

use hlslc_base::id::IdVec;
use hlslc_base::source::Ordinal;
use hlslc_container::{Block, pair};
use hlslc_interface::{
    Bound, BufferId, Extent, Interface, Placement, RegisterClass, Relatives, Resource, ResourceFlags, ResourceKind,
    ReturnType, Scalar, TypeClass, TypeId,
};
use hlslc_target::Model;
use smallvec::SmallVec;

use super::{
    BINDING_KINDS, BufferKind, COMPARISON_SAMPLER, COMPONENTS_SHIFT, MARK_5_0, NO_OBJECTS, NOT_APPLICABLE, PLACED,
    RecordWords, SCALARS, STAGES, UNUSED, VARIABLE_USED, VIEW_WITH_COUNTER, words_per_component,
};
use crate::dxbc::bound::listed;

const MARK_5_1: u32 = 0x2544_1313;
/// Where the flags are in a [`binding_record`].
const FLAGS_WORD: usize = 7;

/// `flags` are those given to `D3DCompile`.
pub fn write(out: &mut Block<'_>, placement: &Placement<'_>, flags: u32, creator: &str) {
    let (interface, model) = (placement.interface, placement.interface.profile.model);
    let words = RecordWords::of(model_of_records(interface));
    let (types, objects) = (IdVec::filled(interface.types.len(), [0; 2]), objects_of_structs(placement));
    let mut writer = Writer { out, interface, placement, words, types, objects };
    writer.reserve(words.header, 1);
    let (binding_count, bindings, mut buffers) = writer.bindings();
    // Constant and texture buffers come in order of declaration, and structured ones in order of binding.
    buffers.sort_by_key(|buffer| {
        let ordinal = if buffer.kind == BufferKind::Element { Ordinal::NONE } else { buffer.resource.ordinal };
        (!buffer.resource.is_implicit(), ordinal)
    });
    let buffer_count = buffers.len() + usize::from(!placement.pointers.is_empty());
    let buffers_at = if buffer_count == 0 { 0 } else { writer.reserve(words.buffer, buffer_count) };
    // The interface pointers follow `$Globals`.
    let pointers_at = buffers.iter().take_while(|buffer| buffer.resource.is_implicit()).count();
    let mut records = (0..buffer_count).map(|position| buffers_at + bytes(words.buffer * position));
    buffers[..pointers_at].iter().zip(&mut records).for_each(|(buffer, at)| writer.buffer(at, buffer));
    (&mut records).take(buffer_count - buffers.len()).for_each(|at| writer.pointers(at));
    buffers[pointers_at..].iter().zip(records).for_each(|(buffer, at)| writer.buffer(at, buffer));
    let out = writer.out;
    let creator = out.text(creator);
    out.align();

    let stage = STAGES.iter().find(|(stage, _)| *stage == interface.profile.stage).map_or(0, |&(_, number)| number);
    let version = stage << 16 | u32::from(model.major) << 8 | u32::from(model.minor);
    out.set(0, &[buffer_count as u32, buffers_at, binding_count, bindings, version, flags, creator]);
    if model_of_records(interface) >= Model::V5_0 {
        let after_original = bytes(RecordWords::of(Model::V4_0).header);
        out.set(after_original, &[if model >= Model::V5_1 { MARK_5_1 } else { MARK_5_0 }]);
        let sizes = [words.header, words.buffer, words.binding, words.variable, words.ty, words.member];
        out.set(after_original + bytes(1), &sizes.map(bytes));
    }
}

/// By the name of a struct variable, its first texture register and how many reach to the last one used, and the same
/// for its samplers.
fn objects_of_structs<'a>(placement: &Placement<'a>) -> BTreeMap<&'a str, [u32; 4]> {
    let (interface, mut objects) = (placement.interface, BTreeMap::new());
    for (class, at) in [(RegisterClass::Texture, 0), (RegisterClass::Sampler, 2)] {
        let (mut group, mut earlier) = (None, 0_u32);
        let members = interface.resources.enumerate().filter(|(_, it)| it.group.is_some() && it.kind.class() == class);
        for (id, member) in members {
            if member.group != group {
                (group, earlier) = (member.group, 0);
            }
            if let Some(binding) = placement.bindings[id]
                && let Some(count) = placement.usage[id].span(member, interface.profile.model)
            {
                let words = objects.entry(member.name.split(['.', '[']).next().unwrap_or("")).or_insert(NO_OBJECTS);
                (words[at], words[at + 1]) = (binding.register.saturating_sub(earlier), earlier.saturating_add(count));
            }
            earlier = earlier.saturating_add(member.extent.count().unwrap_or(0));
        }
    }
    objects
}

fn model_of_records(interface: &Interface) -> Model {
    if interface.prototype.is_some() { Model::V5_0 } else { interface.profile.model }
}

fn bytes(words: usize) -> u32 {
    4 * words as u32
}

/// A buffer whose binding is written.
struct NamedBuffer<'a> {
    name: u32,
    kind: BufferKind,
    resource: &'a Resource,
    layout: BufferId,
}

struct Writer<'a, 'out> {
    out: &'a mut Block<'out>,
    interface: &'a Interface,
    placement: &'a Placement<'a>,
    words: RecordWords,
    /// Where each type is written, or 0: as itself, and as a base.
    types: IdVec<TypeId, [u32; 2]>,
    objects: BTreeMap<&'a str, [u32; 4]>,
}

impl<'a> Writer<'a, '_> {
    fn reserve(&mut self, words: usize, records: usize) -> u32 {
        self.out.reserve(bytes(words * records))
    }

    /// Returns the number of records, where they are, and the buffers that they name.
    fn bindings(&mut self) -> (u32, u32, SmallVec<[NamedBuffer<'a>; 8]>) {
        let model = self.interface.profile.model;
        // Only shader model 5.0 lists each used element of an array.
        let is_split = |resource: &Resource| model == Model::V5_0 && resource.extent != Extent::Single;
        let records = listed(self.placement, model == Model::V5_0);
        let start = self.reserve(self.words.binding, records.len());
        let mut buffers = SmallVec::new();
        for (position, &(bound, element)) in records.iter().enumerate() {
            let (name, count) = if is_split(bound.resource) {
                (self.out.text(&element_name(bound.resource, element)), Some(1))
            } else {
                (self.out.text(&bound.resource.name), bound.usage.span(bound.resource, model))
            };
            let mut record = binding_record(name, bound, count);
            // From 5.1 on, fxc marks only a `cbuffer` or a `tbuffer` as placed.
            let is_block = matches!(bound.resource.kind, ResourceKind::ConstantBuffer | ResourceKind::TextureBuffer);
            if model >= Model::V5_1 && (!is_block || bound.resource.flags.contains(ResourceFlags::TEMPLATE)) {
                record[FLAGS_WORD] &= !PLACED;
            }
            self.out.set(start + bytes(self.words.binding * position), &record[..self.words.binding]);
            buffers.extend(self.named_buffer(bound, name));
        }
        (records.len() as u32, start, buffers)
    }

    /// `name` is that of the binding.
    fn named_buffer(&mut self, Bound { resource, usage, .. }: Bound<'a>, mut name: u32) -> Option<NamedBuffer<'a>> {
        let (layout, kind) = (resource.buffer?, BufferKind::of(resource.kind)?);
        let model = self.interface.profile.model;
        if kind == BufferKind::Element && resource.extent != Extent::Single && model != Model::V5_0 {
            let element = if model < Model::V5_0 { usage.first() } else { 0 };
            name = self.out.text(&element_name(resource, element));
        } else if resource.flags.contains(ResourceFlags::TEMPLATE) && kind == BufferKind::Texture {
            name = self.out.text(&format!("$${}", resource.name));
        }
        Some(NamedBuffer { name, kind, resource, layout })
    }

    fn buffer(&mut self, at: u32, buffer: &NamedBuffer<'_>) {
        let layout = &self.interface.buffers[buffer.layout];
        let variables = &layout.variables;
        let first = self.reserve(self.words.variable, variables.len());
        self.out.set(at, &[buffer.name, variables.len() as u32, first, layout.size, 0, buffer.kind.number()]);
        // fxc lists the variables that name their place before the others.
        let those = |is_placed| variables.iter().enumerate().filter(move |(_, it)| it.is_placed == is_placed);
        for (position, (index, variable)) in those(true).chain(those(false)).enumerate() {
            let name = self.out.text(&variable.name);
            let ty = self.ty(variable.ty);
            let default = variable.default.as_ref().map_or(0, |default| {
                self.out.align();
                self.out.bytes(default)
            });
            let is_used = self.placement.reads_variable(buffer.layout, index) || buffer.kind == BufferKind::Element;
            let flags = if is_used { VARIABLE_USED } else { 0 };
            let [texture, textures, sampler, samplers] = *self.objects.get(&*variable.name).unwrap_or(&NO_OBJECTS);
            let record =
                [name, variable.offset, variable.size, flags, ty, default, texture, textures, sampler, samplers];
            self.out.set(first + bytes(self.words.variable * position), &record[..self.words.variable]);
        }
    }

    /// The pointers are the variables of a buffer whose offsets count slots.
    fn pointers(&mut self, at: u32) {
        const SIZE_STEP: u32 = 16;
        const IS_POINTER: u32 = 4;
        const POINTER_TYPE: u32 = 37;
        let linkage = &self.interface.linkage;
        let mut pointers = self.placement.pointers.clone();
        let slots: u32 = pointers.iter().map(|&id| linkage.pointers[id].slots()).sum();
        pointers.sort_by_key(|&id| linkage.pointers[id].location);
        let (name, first) = (self.out.text("$ThisPointer"), self.reserve(self.words.variable, pointers.len()));
        let (count, size) = (pointers.len() as u32, slots.next_multiple_of(SIZE_STEP));
        self.out.set(at, &[name, count, first, size, 0, BufferKind::Interfaces.number()]);
        for (position, id) in pointers.into_iter().enumerate() {
            let pointer = &linkage.pointers[id];
            let (name, pointee) = (self.out.text(&pointer.name), self.ty(pointer.interface));
            let type_name = self.out.text(&self.interface.types[pointer.interface].name);
            let kind = pair(TypeClass::InterfacePointer.number(), POINTER_TYPE);
            let ty = self.out.words(&[kind, pair(1, 4), pointer.elements, 0, pointee, 0, 0, 0, type_name]);
            let ([a, b, c, d], slot) = (NO_OBJECTS, self.placement.slot(id));
            let record = [name, slot, pointer.slots(), VARIABLE_USED | IS_POINTER, ty, 0, a, b, c, d];
            self.out.set(first + bytes(self.words.variable * position), &record);
        }
    }

    /// Where the base is, how many interfaces there are, and where their list is.
    fn relatives(&mut self, relatives: &Relatives) -> [u32; 3] {
        let base = relatives.base.map_or(0, |base| self.record(base, true));
        let interfaces: Vec<u32> = relatives.interfaces.iter().map(|&interface| self.ty(interface)).collect();
        [base, interfaces.len() as u32, if interfaces.is_empty() { 0 } else { self.out.words(&interfaces) }]
    }

    fn ty(&mut self, id: TypeId) -> u32 {
        self.record(id, false)
    }

    /// Types are compared by their records, and fxc writes a base apart from the type of a variable.
    fn record(&mut self, id: TypeId, is_base: bool) -> u32 {
        if let at @ 1.. = self.types[id][usize::from(is_base)] {
            return at;
        }
        let (ty, is_extended) = (&self.interface.types[id], model_of_records(self.interface) >= Model::V5_0);
        let name = if is_extended { self.out.text(&ty.name) } else { 0 };
        let mut members = Vec::with_capacity(self.words.member * ty.members.len());
        for (position, member) in ty.members.iter().enumerate() {
            let holds_base = position == 0 && ty.relatives.base.is_some();
            members.extend([self.out.text(&member.name), self.record(member.ty, holds_base), member.offset]);
        }
        let members = if members.is_empty() { 0 } else { self.out.words(&members) };
        let [base, interface_count, interfaces] = if is_extended { self.relatives(&ty.relatives) } else { [0; 3] };
        let kind = pair(ty.class.number(), scalar_number(ty.scalar));
        let (shape, counts) = (pair(ty.rows, ty.columns), pair(ty.elements, ty.members.len() as u32));
        let record = [kind, shape, counts, members, 0, base, interface_count, interfaces, name];
        let at = self.out.words(&record[..self.words.ty]);
        self.types[id][usize::from(is_base)] = at;
        at
    }
}

fn element_name(resource: &Resource, element: u32) -> String {
    let mut name = resource.name.clone();
    let mut rest = element;
    for &length in resource.extent.lengths().iter().rev() {
        name.insert_str(resource.name.len(), &format!("[{}]", rest % length.max(1)));
        rest /= length.max(1);
    }
    name
}

/// A `D3D_SHADER_VARIABLE_TYPE`.
pub fn scalar_number(scalar: Scalar) -> u32 {
    match scalar {
        Scalar::Object(number) => number.into(),
        scalar => SCALARS.iter().find(|row| row.0 == scalar).map_or(0, |row| row.1.into()),
    }
}

/// The words of a binding, as shader model 5.1 stores them.
pub fn binding_record(name: u32, Bound { resource, usage, binding }: Bound<'_>, count: Option<u32>) -> [u32; 10] {
    let kind = match resource.kind {
        ResourceKind::StructuredView if usage.has_counter => VIEW_WITH_COUNTER,
        kind => BINDING_KINDS.iter().position(|&each| each == kind).unwrap_or(0) as u32,
    };
    let return_type = if resource.kind.is_untyped() { ReturnType::Mixed } else { resource.return_type };
    let is_typed = matches!(resource.kind, ResourceKind::Texture | ResourceKind::TypedView);
    let samples = match resource.dimension.is_multisampled() {
        true => resource.samples,
        false if is_typed => NOT_APPLICABLE,
        false => resource.stride,
    };
    let mut flags = u32::from((resource.components / words_per_component(resource.return_type)).saturating_sub(1))
        << COMPONENTS_SHIFT;
    flags |= if resource.requested_register.is_some() { PLACED } else { 0 };
    flags |= if resource.flags.contains(ResourceFlags::COMPARISON) { COMPARISON_SAMPLER } else { 0 };
    flags |= if usage.is_idle { UNUSED } else { 0 };
    let unbounded = if resource.kind == ResourceKind::ConstantBuffer { u32::MAX } else { 0 };
    let (return_type, dimension, count) =
        (return_type.number(), resource.dimension.number(), count.unwrap_or(unbounded));
    [name, kind, return_type, dimension, samples, binding.register, count, flags, resource.space, binding.range]
}
