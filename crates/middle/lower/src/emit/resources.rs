//! The resources of a shader: which variable holds each, and which ones the walk touches.

use hlslc_base::id::IdVec;
use hlslc_base::source::Location;
use hlslc_diagnostics::message::not_built;
use hlslc_diagnostics::{Diagnostics, Reported};
use hlslc_interface::{
    Dimension, Extent, Heap, Interface, Resource, ResourceFlags, ResourceId, ResourceKind, ReturnType, TypeId,
};
use hlslc_sema::describe;
use hlslc_sema::describe::Layouts;
use hlslc_sema::layout::{Layout, Packing};
use hlslc_sema::tree::{BufferId, BufferKind, Modifiers, Program, Storage, VariableId};
use hlslc_sema::types::{self, Contents, Object, ObjectKind};

use crate::options::{Checked, Options};

#[derive(Clone, Copy)]
enum Source {
    Buffer(BufferId),
    Parameters,
    /// A uniform, on a target without constant buffers.
    Constant(VariableId),
    Object(Object),
    /// The texture of a legacy sampler.
    Legacy(ResourceId),
    /// It stands for what a class instance names at run time.
    Unbound,
}

/// The resource that starts at a component of a variable.
#[derive(Clone, Copy)]
struct Held {
    variable: VariableId,
    first: u32,
    count: u32,
    resource: ResourceId,
}

pub struct Resources<'a> {
    checked: Checked<'a>,
    options: &'a Options<'a>,
    /// With whether the walk has touched it.
    sources: IdVec<ResourceId, (Source, bool)>,
    buffers: IdVec<BufferId, Option<ResourceId>>,
    parameters: Option<ResourceId>,
    /// In order.
    held: Vec<Held>,
    /// Without constant buffers, each uniform that has numbers, in order.
    constants: Vec<(VariableId, ResourceId)>,
    /// A heap is a resource for each type that it is used as.
    heaps: Vec<((Heap, types::TypeId), ResourceId)>,
    layouts: Layouts<'a>,
}

impl<'a> Resources<'a> {
    /// Describes every declaration.
    pub fn declare(checked: Checked<'a>, options: &'a Options<'a>, interface: &mut Interface) -> Self {
        let (Checked { program, names, entry }, (sources, parameters, held, constants)) = (checked, Default::default());
        let buffers = IdVec::filled(program.buffers.len(), None);
        let mut layouts = Layouts::new(program, names);
        layouts.is_for_bytecode = !options.target.has_typed_buffers;
        let mut this =
            Self { checked, options, sources, buffers, parameters, held, constants, heaps: Vec::new(), layouts };
        if options.target.has_constant_buffers {
            this.declare_buffers(checked, interface);
        } else {
            this.declare_constants(checked, interface);
        }
        let globals = program.variables.enumerate().filter(|(_, variable)| variable.is_global_uniform());
        for variable in globals.map(|(id, _)| id).chain(program[program[entry.function].parameters].iter().copied()) {
            for declared in describe::resources(program, names, variable, interface) {
                let (first, resource) = (declared.first_component, declared.resource);
                let count = interface.resources[resource].extent.count().unwrap_or(u32::MAX);
                this.held.push(Held { variable, first, count, resource });
                this.sources.push((Source::Object(declared.object), false));
            }
        }
        this.held.sort_by_key(|held| held.variable);
        this
    }

    fn declare_constants(&mut self, Checked { program, names, entry }: Checked<'_>, interface: &mut Interface) {
        let globals = program.variables.enumerate().filter(|(_, it)| matches!(it.storage, Storage::Uniform { .. }));
        for id in globals.map(|(id, _)| id).chain(entry.parameters.members.iter().map(|member| member.variable)) {
            self.constants.push((id, describe::constant(program, names, id, interface)));
            self.sources.push((Source::Constant(id), false));
        }
        self.constants.sort_unstable();
    }

    fn declare_buffers(&mut self, Checked { program, names, entry }: Checked<'_>, interface: &mut Interface) {
        for (id, buffer) in program.buffers.enumerate() {
            if !buffer.members.is_empty() || !buffer.reservations.is_empty() {
                self.buffers[id] = Some(describe::buffer(program, names, buffer, interface));
                self.sources.push((Source::Buffer(id), false));
            }
            if buffer.kind == BufferKind::Globals && !entry.parameters.members.is_empty() {
                self.parameters = Some(describe::buffer(program, names, &entry.parameters, interface));
                self.sources.push((Source::Parameters, false));
            }
        }
    }

    /// The uniform that a resource stands for.
    pub fn constant(&self, resource: ResourceId) -> Option<VariableId> {
        if let Source::Constant(variable) = self.sources[resource].0 { Some(variable) } else { None }
    }

    /// Whether two words of a constant buffer belong to one variable. What is used is recorded by variable.
    pub fn in_one_variable(&self, buffer: ResourceId, [first, last]: [u32; 2]) -> bool {
        let members = match self.sources[buffer].0 {
            Source::Buffer(id) => &self.checked.program[id].members,
            Source::Parameters => &self.checked.entry.parameters.members,
            _ => return true,
        };
        members.iter().all(|member| !(first + 1..=last).contains(&(member.offset / 4)))
    }

    /// The resource that a component of a variable belongs to, and the component where it starts.
    pub fn find(&self, variable: VariableId, component: u32) -> Option<(ResourceId, u32)> {
        let after = self.held.partition_point(|held| (held.variable, held.first) <= (variable, component));
        let held = self.held[after.checked_sub(1)?];
        let is_inside = held.variable == variable && component - held.first < held.count;
        if is_inside { Some((held.resource, held.first)) } else { None }
    }

    pub fn describe(&mut self, layout: Layout, interface: &mut Interface) -> TypeId {
        self.layouts.ty(layout, None, interface)
    }

    /// Adds the layouts of the buffers that the walk touched.
    pub fn describe_layouts(
        &mut self,
        interface: &mut Interface,
        diagnostics: &mut Diagnostics,
    ) -> Result<(), Reported> {
        let (Checked { program, entry, .. }, layouts) = (self.checked, &mut self.layouts);
        for (id, &(source, is_touched)) in self.sources.enumerate() {
            let buffer = match source {
                _ if !is_touched && !self.options.describes_unused_buffers => continue,
                Source::Buffer(buffer) => &program[buffer],
                Source::Parameters => &entry.parameters,
                Source::Constant(variable) => {
                    interface.resources[id].buffer = Some(layouts.constant(variable, interface));
                    continue;
                }
                Source::Object(Object { kind: ObjectKind::AccelerationStructure, .. })
                    if self.options.describes_unused_buffers =>
                {
                    let at = interface.resources[id].location;
                    return Err(diagnostics.fail(not_built(at, "preserving the binding of an acceleration structure")));
                }
                Source::Object(object) => {
                    let flags = &mut interface.resources[id].flags;
                    if is_touched && flags.contains(ResourceFlags::RASTERIZER_ORDERED) {
                        *flags |= ResourceFlags::ORDERS_PIXELS;
                    }
                    layouts.object(id, object, interface, diagnostics)?;
                    continue;
                }
                Source::Legacy(_) | Source::Unbound => continue,
            };
            interface.resources[id].buffer = Some(layouts.buffer(buffer, interface, diagnostics)?);
        }
        Ok(())
    }

    pub fn touch(&mut self, resource: ResourceId) {
        self.sources[resource].1 = true;
    }

    /// The resources that are declared in a variable. They count as touched.
    pub fn held_by(&mut self, variable: VariableId) -> Vec<ResourceId> {
        let held: Vec<_> =
            self.held.iter().filter(|held| held.variable == variable).map(|held| held.resource).collect();
        held.iter().for_each(|&resource| self.touch(resource));
        held
    }

    /// A heap as an array of `ty`. `None` if that binds nothing.
    pub fn of_heap(
        &mut self,
        interface: &mut Interface,
        heap: Heap,
        ty: types::TypeId,
        location: Location,
    ) -> Option<ResourceId> {
        if let Some(&(_, known)) = self.heaps.iter().find(|it| it.0 == (heap, ty)) {
            return Some(known);
        }
        let program = self.checked.program;
        let object = program.types.object(ty)?;
        let mut resource = describe::object(&program.types, object, location)?;
        (resource.name, resource.extent, resource.heap) = (heap.name().into(), Extent::Unbounded, Some(heap));
        resource.flags.set(ResourceFlags::COHERENT, is_ever_coherent(program, ty));
        self.sources.push((Source::Object(object), true));
        self.heaps.push(((heap, ty), interface.resources.next_id()));
        Some(interface.resources.push(resource))
    }

    pub fn add_unbound(&mut self, interface: &mut Interface, resource: Resource) -> ResourceId {
        self.sources.push((Source::Unbound, false));
        interface.resources.push(resource)
    }

    /// The resource that holds the numbers of a uniform global or parameter, their offset in bytes, and their packing.
    pub fn numbers_of(&self, id: VariableId) -> (Option<ResourceId>, u32, Packing) {
        let Checked { program, entry, .. } = self.checked;
        if let Ok(at) = self.constants.binary_search_by_key(&id, |&(variable, _)| variable) {
            return (Some(self.constants[at].1), 0, Packing::Spread);
        }
        match program[id].storage {
            Storage::Uniform { buffer, offset } => (self.buffers[buffer], offset, Packing::Registers),
            Storage::Parameter if program.types.contents(program[id].ty).contains(Contents::NUMBERS) => {
                let member = entry.parameters.members.iter().find(|member| member.variable == id);
                (self.parameters, member.map_or(0, |member| member.offset), Packing::Registers)
            }
            _ => (None, 0, Packing::Registers),
        }
    }

    /// The texture that a sampler stands for in `tex2D` and its like. `None` if it has another dimension already.
    pub fn texture_of(
        &mut self,
        interface: &mut Interface,
        sampler: ResourceId,
        shape: Dimension,
    ) -> Option<ResourceId> {
        let (program, target, resources) = (self.checked.program, self.options.target, &mut interface.resources);
        // A line is a plane, unless the sampler's type says otherwise.
        let is_untyped = matches!(self.sources[sampler].0, Source::Object(it) if it.kind != ObjectKind::Sampler(shape));
        let dimension = if shape == Dimension::Texture1D && is_untyped { Dimension::Texture2D } else { shape };
        let own = self.sources.ids().filter(|&id| matches!(self.sources[id].0, Source::Legacy(of) if of == sampler));
        // Without texture objects, each element of an array has a dimension of its own.
        if let Some(known) = own.rev().find(|&id| target.has_texture_objects || resources[id].dimension == dimension) {
            return if resources[known].dimension == dimension { Some(known) } else { None };
        }
        let declared = &resources[sampler];
        let mut texture = Resource::new(declared.name.as_str(), ResourceKind::Texture, declared.location);
        (texture.dimension, texture.return_type, texture.components) = (dimension, ReturnType::Float, 4);
        (texture.extent, texture.ordinal) = (declared.extent.clone(), declared.ordinal);
        texture.flags = ResourceFlags::LEGACY;
        if target.has_texture_objects
            && let Some(held) = self.held.iter().find(|held| held.resource == sampler)
            && let Some(first) = program.reservation(program[held.variable].reservations, b't', target.profile)
        {
            (texture.requested_register, texture.space) =
                (Some(first.index.saturating_add(held.first)), first.space.unwrap_or(0));
        }
        self.sources.push((Source::Legacy(sampler), true));
        Some(resources.push(texture))
    }
}

/// Whether anything that can hold an element of a heap has this type and is `globallycoherent`.
fn is_ever_coherent(program: &Program, ty: types::TypeId) -> bool {
    let variables = program.variables.iter().filter(|it| !it.is_global_uniform()).map(|it| (it.ty, it.modifiers));
    let results = program.functions.iter().map(|it| (it.return_type, it.return_modifiers));
    let fields = program.types.structs.iter().flat_map(|it| &it.fields).map(|it| (it.ty, it.modifiers));
    let mut coherent = variables.chain(results).chain(fields).filter(|it| it.1.contains(Modifiers::GLOBALLY_COHERENT));
    coherent.any(|(declared, _)| program.types.innermost(declared).0 == ty)
}
