//! Gives each resource its descriptor set and binding, by DXC's rules.

use hlslc_base::id::IdVec;
use hlslc_base::source::Location;
use hlslc_binding::Spaces;
use hlslc_diagnostics::message::spirv as message;
use hlslc_diagnostics::{Diagnostic, Diagnostics, Reported};
use hlslc_interface::{
    Dimension, Heap, Interface, Placement, RegisterClass, Resource, ResourceFlags, ResourceId, ResourceKind, Usage,
};
use hlslc_ir::Op;
use hlslc_target::vulkan::{RegisterType, SpirvOptions};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::options::{GLOBALS, Options, Unit};

#[derive(Clone, Copy, Default)]
pub struct Binding {
    pub set: u32,
    pub number: u32,
    /// The set and the binding.
    pub counter: Option<(u32, u32)>,
    /// False for what is pushed or empty, and for the sampler of a combined descriptor.
    pub has_variable: bool,
}

pub type Bindings = IdVec<ResourceId, Binding>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Descriptor {
    Sampler,
    SampledImage,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    UniformBuffer,
    StorageBuffer,
    InputAttachment,
    AccelerationStructure,
}

impl Descriptor {
    pub fn of(resource: &Resource) -> Self {
        match (resource.kind, resource.dimension) {
            (ResourceKind::Sampler, _) => Self::Sampler,
            (ResourceKind::AccelerationStructure, _) => Self::AccelerationStructure,
            (ResourceKind::ConstantBuffer, _) => Self::UniformBuffer,
            (ResourceKind::Texture, Dimension::Buffer) => Self::UniformTexelBuffer,
            (ResourceKind::Texture, _) if resource.flags.contains(ResourceFlags::SUBPASS) => Self::InputAttachment,
            (ResourceKind::Texture, _) => Self::SampledImage,
            (ResourceKind::TypedView, Dimension::Buffer) => Self::StorageTexelBuffer,
            (ResourceKind::TypedView, _) => Self::StorageImage,
            _ => Self::StorageBuffer,
        }
    }

    /// A combined image sampler serves both an image and a sampler.
    fn can_be(self, other: Self) -> bool {
        self == other || [self, other].iter().all(|it| matches!(it, Self::Sampler | Self::SampledImage))
    }
}

fn class_of(registers: RegisterType) -> RegisterClass {
    match registers {
        RegisterType::B => RegisterClass::ConstantBuffer,
        RegisterType::T => RegisterClass::Texture,
        RegisterType::S => RegisterClass::Sampler,
        _ => RegisterClass::View,
    }
}

struct Binder<'a> {
    interface: &'a Interface,
    placement: &'a Placement<'a>,
    options: &'a Options<'a>,
    bindings: Bindings,
    sets: Spaces,
    /// An array is one binding. But if any struct holds resources, DXC skips a binding for each other element.
    counts_elements: bool,
}

impl Binder<'_> {
    /// In DXC, the sampler of a combined descriptor moves with its texture.
    fn shift(&self, resource: &Resource) -> u32 {
        let settings = self.options.settings;
        let is_combined = self.options.stated_at(resource.ordinal).is_combined && !self.options.is_direct3d;
        let class = if is_combined { RegisterClass::Texture } else { resource.kind.class() };
        let mut shifts = settings.shifts.iter().filter(|it| class_of(it.registers) == class);
        shifts.rfind(|it| it.space.is_none_or(|space| space == resource.space)).map_or(0, |it| it.amount)
    }

    /// The set and the binding of `$Globals`, if the options give them.
    fn bound_globals(&self, resource: &Resource) -> Option<(u32, u32)> {
        let (binding, set) = self.options.settings.globals_binding?;
        if resource.name == GLOBALS { Some((set, binding)) } else { None }
    }

    fn stated(&self, resource: &Resource) -> Option<(u32, u32)> {
        // The texture of a `sampler2D` has the sampler's attributes.
        let stated = self.options.stated_at(resource.ordinal);
        if resource.flags.contains(ResourceFlags::LEGACY) && !stated.is_combined { None } else { stated.place }
    }

    /// The set and the binding that a resource asks for.
    fn requested(&self, id: ResourceId) -> Option<(u32, u32)> {
        let resource = &self.interface.resources[id];
        let register = resource.requested_register.or(self.placement.bindings[id].map(|binding| binding.register));
        let table = &self.options.settings.register_bindings;
        if table.is_empty() {
            let shifted = || Some((resource.space, register?.saturating_add(self.shift(resource))));
            return self.bound_globals(resource).or(self.stated(resource)).or_else(shifted);
        }
        let wanted = (resource.kind.class(), register, resource.space);
        let row = table.iter().rfind(|it| (class_of(it.registers), Some(it.register), it.space) == wanted);
        self.bound_globals(resource).or(row.map(|it| (it.set, it.binding)))
    }

    /// Whether two resources are members of one struct, which takes bindings in a row. Direct3D gives each class of
    /// its members their own registers.
    fn are_together(&self, first: ResourceId, second: ResourceId) -> bool {
        let [first, second] = [first, second].map(|id| &self.interface.resources[id]);
        let is_direct3d = self.options.is_direct3d;
        first.group.is_some() && first.group == second.group && (!is_direct3d || self.stated(first).is_some())
    }

    fn span(&self, id: ResourceId) -> u32 {
        let counts_elements = self.counts_elements || self.are_together(id, id);
        if counts_elements { self.interface.resources[id].extent.count().unwrap_or(1) } else { 1 }
    }

    fn total_span(&self, members: &[ResourceId]) -> u32 {
        members.iter().map(|&id| self.span(id)).fold(0, u32::saturating_add)
    }

    fn place(&mut self, members: &[ResourceId], set: u32, mut number: u32) {
        for &id in members {
            self.bindings[id] = Binding { set, number, counter: None, has_variable: true };
            number = number.saturating_add(self.span(id));
        }
    }

    /// Places a declaration where it asks to be, if it does.
    fn place_as_requested(&mut self, members: &[ResourceId]) -> bool {
        let resources = &self.interface.resources;
        let Some((set, number)) = members.iter().find_map(|&id| self.requested(id)) else { return false };
        self.place(members, set, number);
        // DXC does not keep other resources away from `-fvk-bind-globals`.
        if self.bound_globals(&resources[members[0]]).is_none() || self.options.is_direct3d {
            let count = self.total_span(members);
            self.sets.at(set).reserve(number, count);
        }
        true
    }

    fn place_anywhere(&mut self, members: &[ResourceId]) {
        let first = &self.interface.resources[members[0]];
        let least = if self.options.settings.auto_shift_bindings { self.shift(first) } else { 0 };
        let count = self.total_span(members).into();
        let number = self.sets.at(first.space).allocate_from(least.into(), count);
        self.place(members, first.space, number.try_into().unwrap_or(u32::MAX));
    }

    fn place_counter(&mut self, id: ResourceId) {
        let Binding { set, counter, .. } = &mut self.bindings[id];
        let stated = self.options.stated_at(self.interface.resources[id].ordinal).counter_binding;
        *counter = counter.or_else(|| Some((*set, stated.unwrap_or_else(|| self.sets.at(*set).allocate(1)))));
    }

    /// The heaps, and then their counters, take the first free bindings of set 0 unless the options place them.
    fn place_heaps(&mut self, diagnostics: &mut Diagnostics) {
        let (settings, resources) = (self.options.settings, &self.interface.resources);
        let users: [Vec<_>; 3] = [
            resources.ids().filter(|&id| resources[id].heap == Some(Heap::Resources)).collect(),
            resources.ids().filter(|&id| resources[id].heap == Some(Heap::Samplers)).collect(),
            resources.ids().filter(|&id| resources[id].heap.is_some() && self.has_counter(id)).collect(),
        ];
        let [resources_at, samplers_at, counters_at] = [0, 1, 2].map(|heap| {
            let ((stated, option), first) = (heap_options(settings)[heap], &resources[*users[heap].first()?]);
            if stated.is_none() && !settings.register_bindings.is_empty() {
                diagnostics.push(message::unlisted_heap(first.location, &first.name, option));
            }
            Some(stated.map_or_else(|| (0, self.sets.at(0).allocate(1)), |(number, set)| (set, number)))
        });
        for (users, place) in users.iter().zip([resources_at, samplers_at]) {
            if let Some((set, number)) = place {
                users.iter().for_each(|&id| self.place(&[id], set, number));
            }
        }
        users[2].iter().for_each(|&id| self.bindings[id].counter = counters_at);
    }

    fn has_counter(&self, id: ResourceId) -> bool {
        has_counter_from_the_start(&self.interface.resources[id]) || self.placement.usage[id].has_counter
    }

    /// Those that ask for a binding go first, and then the others in order.
    fn place_all(&mut self, order: &[ResourceId], diagnostics: &mut Diagnostics) {
        let (settings, resources) = (self.options.settings, &self.interface.resources);
        let declarations: Vec<_> = order.chunk_by(|&a, &b| self.are_together(a, b)).collect();
        let are_placed: Vec<_> = declarations.iter().map(|members| self.place_as_requested(members)).collect();
        for (id, resource) in resources.enumerate() {
            if self.has_counter(id)
                && let Some(number) = self.options.stated_at(resource.ordinal).counter_binding
            {
                let set = if self.bindings[id].has_variable { self.bindings[id].set } else { resource.space };
                self.sets.at(set).reserve(number, 1_u32);
            }
        }
        for (members, is_placed) in declarations.into_iter().zip(are_placed) {
            match members.iter().find(|&&id| self.placement.usage[id].is_used() || settings.preserve_bindings) {
                _ if is_placed => {}
                Some(&id) if !settings.register_bindings.is_empty() => diagnostics.push(unlisted(&resources[id])),
                _ => self.place_anywhere(members),
            }
            // DXC makes any other counter when the code first uses it.
            for &id in members {
                let is_due = self.has_counter(id) && self.options.is_direct3d;
                if is_due || has_counter_from_the_start(&resources[id]) {
                    self.place_counter(id);
                }
            }
        }
    }

    /// The sampler of a combined descriptor leaves the variable to its texture.
    fn join_samplers(&mut self, diagnostics: &mut Diagnostics) {
        let is_combined = |resource: &Resource| self.options.stated_at(resource.ordinal).is_combined;
        let all = &self.interface.resources;
        for (id, sampler) in all.enumerate().filter(|(_, it)| it.kind == ResourceKind::Sampler && is_combined(it)) {
            let place = self.requested(id);
            let is_partner = |(id, it): (_, &Resource)| {
                it.kind == ResourceKind::Texture && is_combined(it) && self.requested(id) == place
            };
            if self.placement.usage[id].is_used() && (place.is_none() || !all.enumerate().any(is_partner)) {
                diagnostics.push(message::uncombined_sampler(sampler.location, &sampler.name));
            }
            self.bindings[id].has_variable = false;
        }
    }

    /// Warns of resources on one binding that no descriptor can serve together.
    fn check_sharing(&self, order: &[ResourceId], diagnostics: &mut Diagnostics) {
        let mut users = FxHashMap::<_, SmallVec<[(Descriptor, &Resource); 2]>>::default();
        for &id in order.iter().filter(|&&id| self.placement.usage[id].is_used()) {
            let (resource, Binding { set, number, counter, .. }) = (&self.interface.resources[id], self.bindings[id]);
            let own = ((set, number), Descriptor::of(resource));
            for ((set, number), descriptor) in
                [own].into_iter().chain(counter.map(|it| (it, Descriptor::StorageBuffer)))
            {
                let earlier = users.entry((set, number)).or_default();
                if let Some((_, other)) = earlier.iter().find(|(other, _)| !other.can_be(descriptor)) {
                    let (at, remedy) = (resource.location, self.remedy(other, resource));
                    diagnostics.push(message::shared_binding(at, &other.name, &resource.name, number, set, remedy));
                }
                if earlier.iter().all(|(other, _)| *other != descriptor) {
                    earlier.push((descriptor, resource));
                }
            }
        }
    }

    fn remedy(&self, first: &Resource, second: &Resource) -> String {
        let is_shifted = |it: &&Resource| self.stated(it).is_none() && it.requested_register.is_some();
        match [second, first].into_iter().find(is_shifted) {
            _ if !self.options.settings.register_bindings.is_empty() => "-fvk-bind-register".into(),
            Some(moved) if first.kind.class() != second.kind.class() => {
                format!("-fvk-{}-shift", moved.kind.class().letter())
            }
            _ => "[[vk::binding]]".into(),
        }
    }
}

/// The binding and the set that each option gives a heap.
fn heap_options(settings: &SpirvOptions) -> [(Option<(u32, u32)>, &'static str); 3] {
    [
        (settings.resource_heap_binding, "-fvk-bind-resource-heap"),
        (settings.sampler_heap_binding, "-fvk-bind-sampler-heap"),
        (settings.counter_heap_binding, "-fvk-bind-counter-heap"),
    ]
}

fn has_counter_from_the_start(resource: &Resource) -> bool {
    matches!(resource.kind, ResourceKind::AppendView | ResourceKind::ConsumeView)
}

fn unlisted(resource: &Resource) -> Diagnostic {
    let (at, name) = (resource.location, &resource.name);
    match resource.requested_register {
        _ if name == GLOBALS => message::unlisted_globals(at),
        Some(register) => {
            message::unlisted_register(at, name, resource.kind.class().letter(), register, resource.space)
        }
        None => message::needs_register(at, name),
    }
}

/// Gives those of each entry point. All are bound together, as if one shader had the heaps of them all.
pub fn assign_all(
    units: &[Unit<'_>],
    placements: &mut [Placement<'_>],
    diagnostics: &mut Diagnostics,
) -> Result<SmallVec<[Bindings; 1]>, Reported> {
    if let [only] = placements {
        return assign(units, only, diagnostics).map(|bindings| [bindings].into());
    }
    let (mut whole, declared) = (placements[0].interface.clone(), units[0].declared_resources());
    whole.resources.raw_mut().truncate(declared);
    placements
        .iter()
        .flat_map(|it| it.interface.resources.iter().skip(declared))
        .for_each(|it| _ = whole.resources.push(it.clone()));
    let (mut merged, mut next) = (Placement::new(&whole), declared);
    let mut merge = |(own, usage): (ResourceId, &Usage)| {
        let id = if own.index() < declared { own } else { ResourceId::new(next) };
        next += usize::from(own.index() >= declared);
        if usage.is_used() {
            merged.usage[id] =
                Usage { has_counter: usage.has_counter || merged.usage[id].has_counter, ..usage.clone() };
        }
        id
    };
    let ids: Vec<Vec<_>> = placements.iter().map(|it| it.usage.enumerate().map(&mut merge).collect()).collect();
    let all = assign(units, &mut merged, diagnostics)?;
    Ok(ids.iter().map(|ids| ids.iter().map(|&id| all[id]).collect()).collect())
}

/// With Direct3D's conventions, a resource that names no register is first given fxc's in `placement`.
fn assign(
    units: &[Unit<'_>],
    placement: &mut Placement<'_>,
    diagnostics: &mut Diagnostics,
) -> Result<Bindings, Reported> {
    let (options, interface) = (units[0].options, placement.interface);
    let (settings, resources) = (options.settings, &interface.resources);
    if !settings.register_bindings.is_empty() && !settings.shifts.is_empty() {
        return Err(diagnostics.fail(message::table_with_shift(Location::NONE)));
    }
    if settings.auto_shift_bindings && options.is_direct3d && !options.is_translation {
        hlslc_binding::bind(placement).map_err(|error| diagnostics.fail(error))?;
    }
    let needs_descriptor = |it: &Resource| {
        it.heap.is_none() && !it.flags.contains(ResourceFlags::EMPTY) && options.stated_at(it.ordinal).home.is_none()
    };
    let mut order: Vec<_> = resources.ids().filter(|&id| needs_descriptor(&resources[id])).collect();
    order.sort_by_key(|&id| resources[id].ordinal);

    let bindings = Bindings::filled(resources.len(), Binding::default());
    let counts_elements =
        settings.flatten_resource_arrays || !options.is_direct3d && resources.iter().any(|it| it.group.is_some());
    let mut binder = Binder { interface, placement, options, bindings, sets: Spaces::default(), counts_elements };
    for (number, set) in heap_options(settings).into_iter().filter_map(|it| it.0) {
        binder.sets.at(set).reserve(number, 1_u32);
    }
    binder.place_all(&order, diagnostics);
    if resources.ids().any(|id| binder.has_counter(id)) {
        let counts = units
            .iter()
            .flat_map(|unit| unit.live_values())
            .filter(|&(it, value)| matches!(it[value].op, Op::IncrementCounter | Op::DecrementCounter));
        let buffers = counts.map(|(function, value)| function[function.operand(value, 0)].resource());
        buffers.filter(|&id| resources[id].heap.is_none()).for_each(|id| binder.place_counter(id));
    }
    binder.place_heaps(diagnostics);
    binder.join_samplers(diagnostics);
    diagnostics.check()?;
    binder.check_sharing(&order, diagnostics);
    Ok(binder.bindings)
}
