//! Gives each resource its descriptor set and binding, by DXC's rules.

use std::collections::BTreeMap;

use hlslc_base::diagnostic::{Code, Diagnostics, Reported};
use hlslc_base::id::IdVec;
use hlslc_base::interface::{Interface, Resource, ResourceFlags, ResourceId, ResourceKind, allocate_bindings};

use crate::{BAD_ATTRIBUTE, GLOBALS, Options};

const SHARED_BINDING: Code = Code(8101);

#[derive(Clone, Copy, Default)]
pub struct Binding {
    pub set: u32,
    pub number: u32,
    pub counter: u32,
}

pub type Bindings = IdVec<ResourceId, Binding>;

/// The resource at each set and binding.
#[derive(Default)]
struct Taken {
    owners: BTreeMap<(u32, u32), ResourceId>,
    /// For each set, a binding below which none is free.
    floors: BTreeMap<u32, u32>,
}

impl Taken {
    fn next_free(&mut self, set: u32, owner: ResourceId) -> u32 {
        let number = self.floors.entry(set).or_default();
        while self.owners.contains_key(&(set, *number)) {
            *number += 1;
        }
        self.owners.insert((set, *number), owner);
        *number
    }

    /// A resource that the code does not use keeps automatic bindings away, and no more.
    fn claim(
        &mut self,
        interface: &Interface,
        place @ (set, number): (u32, u32),
        id: ResourceId,
        diagnostics: &mut Diagnostics,
    ) {
        let (owner, resource) = (self.owners.entry(place).or_insert(id), &interface.resources[id]);
        let earlier = &interface.resources[*owner];
        if !earlier.is_used() {
            *owner = id;
        } else if *owner != id && resource.is_used() {
            let [first, second] = [earlier, resource].map(|it| it.kind.class().letter());
            let remedy = if first == second { String::new() } else { format!("-fvk-{first}-shift, ") };
            let message = format!(
                "'{}' and '{}' are both at binding {number} of set {set}: \
                 move one with {remedy}-fvk-{second}-shift or [[vk::binding]]",
                earlier.name, resource.name
            );
            diagnostics.error(SHARED_BINDING, resource.location, message);
        }
    }
}

fn has_counter(resource: &Resource) -> bool {
    resource.flags.contains(ResourceFlags::COUNTER)
        || matches!(resource.kind, ResourceKind::AppendView | ResourceKind::ConsumeView)
}

fn needs_descriptor(interface: &Interface, resource: &Resource, options: &Options<'_>) -> bool {
    let variables = resource.buffer.map(|buffer| &interface.buffers[buffer].variables);
    !options.stated_at(resource.ordinal).is_pushed
        && variables.is_none_or(|variables| variables.iter().any(|it| options.global_attribute(&it.name).is_none()))
}

/// The set and the binding that a resource asks for.
fn requested(resource: &Resource, options: &Options<'_>) -> Option<(u32, u32)> {
    let stated = options.stated_at(resource.ordinal);
    let attribute = match options.globals_binding {
        Some((binding, set)) if resource.name == GLOBALS => Some((set, binding)),
        // The texture of a `sampler2D` has the sampler's attributes.
        _ => stated.place.filter(|_| stated.is_combined || !resource.flags.contains(ResourceFlags::LEGACY)),
    };
    let mut shifts = options.shifts.iter().filter(|it| it.class == resource.kind.class());
    let shift = shifts.rfind(|it| it.space.is_none_or(|space| space == resource.space)).map_or(0, |it| it.amount);
    let register = resource.requested_register.or(resource.binding.map(|binding| binding.register));
    attribute.or(register.map(|register| (resource.space, register.saturating_add(shift))))
}

/// Whether a sampler is the second half of a combined descriptor, which its texture claims.
fn joins_texture(
    interface: &Interface,
    sampler: &Resource,
    options: &Options<'_>,
    diagnostics: &mut Diagnostics,
) -> bool {
    let is_combined = |resource: &Resource| options.stated_at(resource.ordinal).is_combined;
    if sampler.kind != ResourceKind::Sampler || !is_combined(sampler) {
        return false;
    }
    let place = requested(sampler, options);
    let is_partner =
        |it: &Resource| it.kind == ResourceKind::Texture && is_combined(it) && requested(it, options) == place;
    if sampler.is_used() && (place.is_none() || !interface.resources.iter().any(is_partner)) {
        let message =
            format!("'{}' needs a [[vk::combinedImageSampler]] texture that states the same binding", sampler.name);
        diagnostics.error(BAD_ATTRIBUTE, sampler.location, message);
    }
    true
}

pub fn assign(
    interface: &mut Interface,
    options: &Options<'_>,
    diagnostics: &mut Diagnostics,
) -> Result<Bindings, Reported> {
    if options.shifts_automatic_bindings && interface.resources.iter().all(|resource| resource.binding.is_none()) {
        allocate_bindings(interface, diagnostics)?;
    }
    let mut order: Vec<_> =
        interface.resources.enumerate().filter(|(_, it)| needs_descriptor(interface, it, options)).collect();
    order.sort_by_key(|(_, resource)| resource.ordinal);
    let (mut bindings, mut taken) = (Bindings::filled(interface.resources.len(), Binding::default()), Taken::default());
    let counter = |resource: &Resource| options.stated_at(resource.ordinal).counter_binding;
    for &(id, resource) in &order {
        let place = requested(resource, options);
        let (set, number) = place.unwrap_or((resource.space, 0));
        bindings[id] = Binding { set, number, counter: counter(resource).unwrap_or(0) };
        if joins_texture(interface, resource, options, diagnostics) {
            continue;
        }
        for place in place.into_iter().chain(counter(resource).map(|number| (set, number))) {
            taken.claim(interface, place, id, diagnostics);
        }
    }
    for &(id, resource) in &order {
        let binding = &mut bindings[id];
        if requested(resource, options).is_none() {
            binding.number = taken.next_free(binding.set, id);
        }
        if has_counter(resource) && counter(resource).is_none() {
            binding.counter = taken.next_free(binding.set, id);
        }
    }
    diagnostics.check().map(|()| bindings)
}
