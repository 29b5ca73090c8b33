//! The resources of a shader: which variable holds each, and which ones the walk touches.

use hlslc_base::id::IdVec;
use hlslc_diagnostics::{Diagnostics, Reported};
use hlslc_interface::{Dimension, Interface, Resource, ResourceFlags, ResourceId, ResourceKind, ReturnType};
use hlslc_ir::{Op, Value};
use hlslc_sema::describe::{self, Layouts};
use hlslc_sema::layout::{Layout, Packing};
use hlslc_sema::tree::{BufferId, BufferKind, Storage, VariableId};
use hlslc_sema::types::{Contents, Object, ObjectKind};

use crate::context::Context;
use crate::error::{INCONSISTENT_SAMPLER, NOT_A_LITERAL_INDEX, Result, fail};
use crate::place::{Place, Root, Uniform};
use crate::{Input, Options};

#[derive(Clone, Copy)]
enum Origin {
    Buffer(BufferId),
    Parameters,
    /// A Direct3D 9 uniform.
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

#[derive(Default)]
pub struct Resources {
    /// With whether the walk has touched it.
    origins: IdVec<ResourceId, (Origin, bool)>,
    buffers: IdVec<BufferId, Option<ResourceId>>,
    parameters: Option<ResourceId>,
    /// In order.
    held: Vec<Held>,
    /// On Direct3D 9, each uniform that has numbers, in order.
    constants: Vec<(VariableId, ResourceId)>,
}

impl Resources {
    /// Describes every declaration.
    pub fn declare(input: Input<'_>, interface: &mut Interface) -> Self {
        let Input { program, names, entry } = input;
        let mut this = Self { buffers: IdVec::filled(program.buffers.len(), None), ..Self::default() };
        let has_buffers = !interface.profile.is_direct3d9();
        if !has_buffers {
            this.declare_constants(input, interface);
        }
        for id in program.buffers.ids().filter(|_| has_buffers) {
            this.declare_buffer(input, id, interface);
            if program[id].kind == BufferKind::Globals && !entry.parameters.members.is_empty() {
                this.parameters = Some(describe::buffer(program, names, &entry.parameters, interface));
                this.origins.push((Origin::Parameters, false));
            }
        }
        let globals = program.variables.enumerate().filter(|(_, variable)| variable.is_global_uniform());
        for variable in globals.map(|(id, _)| id).chain(program[program[entry.function].parameters].iter().copied()) {
            for declared in describe::resources(program, names, variable, interface) {
                let (first, resource) = (declared.first_component, declared.resource);
                let count = interface.resources[resource].extent.count().unwrap_or(u32::MAX);
                this.held.push(Held { variable, first, count, resource });
                this.origins.push((Origin::Object(declared.object), false));
            }
        }

        this.held.sort_by_key(|held| held.variable);
        this
    }

    fn declare_constants(&mut self, Input { program, names, entry }: Input<'_>, interface: &mut Interface) {
        let globals = program.variables.enumerate().filter(|(_, it)| matches!(it.storage, Storage::Uniform { .. }));
        for id in globals.map(|(id, _)| id).chain(entry.parameters.members.iter().map(|member| member.variable)) {
            self.constants.push((id, describe::constant(program, names, id, interface)));
            self.origins.push((Origin::Constant(id), false));
        }
        self.constants.sort_unstable();
    }

    fn declare_buffer(&mut self, Input { program, names, .. }: Input<'_>, id: BufferId, interface: &mut Interface) {
        if !program[id].members.is_empty() || !program[id].reservations.is_empty() {
            self.buffers[id] = Some(describe::buffer(program, names, &program[id], interface));
            self.origins.push((Origin::Buffer(id), false));
        }
    }

    /// The Direct3D 9 uniform that a resource stands for.
    pub fn constant(&self, resource: ResourceId) -> Option<VariableId> {
        if let Origin::Constant(variable) = self.origins[resource].0 { Some(variable) } else { None }
    }

    /// Whether two words of a constant buffer belong to one variable. What is used is recorded by variable.
    pub fn in_one_variable(&self, input: Input<'_>, buffer: ResourceId, first: u32, last: u32) -> bool {
        let members = match self.origins[buffer].0 {
            Origin::Buffer(id) => &input.program[id].members,
            Origin::Parameters => &input.entry.parameters.members,
            _ => return true,
        };
        members.iter().all(|member| !(first + 1..=last).contains(&(member.offset / 4)))
    }

    /// The resource that a component of a variable belongs to, and the component where it starts.
    pub fn find(&self, variable: VariableId, component: u32) -> Option<(ResourceId, u32)> {
        let after = self.held.partition_point(|held| (held.variable, held.first) <= (variable, component));
        let held = self.held[after.checked_sub(1)?];
        (held.variable == variable && component - held.first < held.count).then_some((held.resource, held.first))
    }

    /// Adds the layouts of the buffers that the walk touched.
    pub fn describe_layouts(
        &self,
        Input { program, names, entry }: Input<'_>,
        options: &Options,
        interface: &mut Interface,
        diagnostics: &mut Diagnostics,
    ) -> std::result::Result<(), Reported> {
        let mut layouts = Layouts::new(program, names);
        layouts.is_for_direct3d = !options.typed_buffers;
        for (id, &(origin, _)) in
            self.origins.enumerate().filter(|(_, (_, is_touched))| *is_touched || options.describes_unused_buffers)
        {
            let buffer = match origin {
                Origin::Buffer(buffer) => &program[buffer],
                Origin::Parameters => &entry.parameters,
                Origin::Constant(variable) => {
                    interface.resources[id].buffer = Some(layouts.constant(variable, interface));
                    continue;
                }
                Origin::Object(object) => {
                    layouts.object(id, object, interface, diagnostics)?;
                    continue;
                }
                Origin::Legacy(_) | Origin::Unbound => continue,
            };
            interface.resources[id].buffer = Some(layouts.buffer(buffer, interface, diagnostics)?);
        }
        Ok(())
    }
}

/// An element of a resource, as a value.
pub fn object(cx: &mut Context<'_>, resource: ResourceId, element: Value) -> Value {
    cx.description.resources.origins[resource].1 = true;
    cx.builder.object(resource, element)
}

/// The resources that are declared in a variable. They count as touched.
pub fn held_by(cx: &mut Context<'_>, variable: VariableId) -> Vec<ResourceId> {
    let Resources { held, origins, .. } = &mut cx.description.resources;
    let held: Vec<_> = held.iter().filter(|held| held.variable == variable).map(|held| held.resource).collect();
    held.iter().for_each(|&resource| origins[resource].1 = true);
    held
}

pub fn add_unbound(cx: &mut Context<'_>, resource: Resource) -> ResourceId {
    cx.description.resources.origins.push((Origin::Unbound, false));
    cx.description.interface.resources.push(resource)
}

/// A uniform global or parameter, as the application sets it.
pub fn place(cx: &mut Context<'_>, id: VariableId) -> Place {
    let (variable, resources) = (&cx.program[id], &cx.description.resources);
    let constant = resources.constants.binary_search_by_key(&id, |&(variable, _)| variable).ok();
    let packing = if constant.is_some() { Packing::Spread } else { Packing::Registers };
    let (resource, offset, is_texture) = match variable.storage {
        _ if constant.is_some() => (constant.map(|at| resources.constants[at].1), 0, false),
        Storage::Uniform { buffer, offset } => {
            (resources.buffers[buffer], offset, cx.program[buffer].kind == BufferKind::Texture)
        }
        Storage::Parameter if cx.types.contents(variable.ty).contains(Contents::NUMBERS) => {
            let member = cx.input.entry.parameters.members.iter().find(|member| member.variable == id);
            (resources.parameters, member.map_or(0, |member| member.offset), false)
        }
        _ => (None, 0, false),
    };
    let buffer = resource.map(|resource| object(cx, resource, cx.builder.zero()));
    let uniform = Uniform {
        buffer,
        is_texture,
        layout: Layout { packing, ..variable.layout() },
        offset,
        variable: Some(id),
        this: None,
    };
    Place::new(Root::Uniform(uniform), variable.ty)
}

/// The texture that a sampler stands for in `tex2D` and its like.
pub fn legacy_texture(cx: &mut Context<'_>, sampler: Value, dimension: Dimension) -> Result<Value> {
    let location = cx.location();
    if cx.builder.is_poison(sampler) {
        return Ok(sampler);
    }
    let Some([element]) = cx.builder.matches(sampler, Op::Object) else {
        cx.needs.make_constant(&cx.builder, sampler);
        return fail(NOT_A_LITERAL_INDEX, location, "the sampler must be one uniform, known at compile time");
    };
    let (sampler, description) = (cx.builder[sampler].resource(), &mut *cx.description);
    let (Resources { origins, held, .. }, resources) =
        (&mut description.resources, &mut description.interface.resources);
    // To Direct3D 9 a line is a plane, unless the sampler's type says otherwise.
    let is_untyped = matches!(origins[sampler].0, Origin::Object(it) if it.kind != ObjectKind::Sampler(dimension));
    let is_plane = dimension == Dimension::Texture1D && is_untyped;
    let dimension = if is_plane { Dimension::Texture2D } else { dimension };
    // On Direct3D 9 each element of an array has a dimension of its own.
    let suits = |texture: ResourceId| !cx.options.profile.is_direct3d9() || resources[texture].dimension == dimension;
    let known = origins
        .enumerate()
        .rev()
        .find(|&(id, (origin, _))| matches!(origin, Origin::Legacy(of) if *of == sampler) && suits(id));
    let texture = known.map(|(id, _)| id).unwrap_or_else(|| {
        let declared = &resources[sampler];
        let mut texture = Resource::new(declared.name.as_str(), ResourceKind::Texture, declared.location);
        (texture.dimension, texture.return_type, texture.components) = (dimension, ReturnType::Float, 4);
        (texture.extent, texture.ordinal) = (declared.extent.clone(), declared.ordinal);
        texture.flags = ResourceFlags::LEGACY;
        let variable = held.iter().find(|held| held.resource == sampler).filter(|_| !cx.options.profile.is_direct3d9());
        let reservation = variable.and_then(|held| {
            let first = cx.program.reservation(cx.program[held.variable].reservations, b't', cx.options.profile)?;
            Some((first.index.saturating_add(held.first), first.space))
        });
        if let Some((register, space)) = reservation {
            (texture.requested_register, texture.space) = (Some(register), space);
        }
        origins.push((Origin::Legacy(sampler), true));
        resources.push(texture)
    });
    if resources[texture].dimension != dimension {
        let message =
            format!("'{}': the sampler is used with textures of different dimensions", resources[texture].name);
        return fail(INCONSISTENT_SAMPLER, location, message);
    }
    Ok(cx.builder.object(texture, element))
}
