//! The order in which fxc binds the resources that name no register, and how many registers each takes.

use std::cmp::Reverse;

use hlslc_interface::{Placement, RegisterClass, Resource, ResourceFlags, ResourceId, ResourceKind};
use hlslc_target::Model;
use smallvec::SmallVec;

pub(super) const UNBOUNDED: u64 = 1 << 32;

pub(super) fn declared_count(resource: &Resource) -> u64 {
    resource.extent.count().map_or(UNBOUNDED, u64::from)
}

/// The objects of one class in one variable.
pub(super) struct Request {
    pub members: SmallVec<[ResourceId; 2]>,
    pub count: u64,
}

/// The used variables of a class that name no register, in the order that they take theirs.
pub(super) fn requests(placement: &Placement<'_>, class: RegisterClass) -> Vec<Request> {
    let (resources, model) = (&placement.interface.resources, placement.interface.profile.model);
    let mut requests = used_variables(placement, class);
    let first = |request: &Request| &resources[request.members[0]];
    if class == RegisterClass::ConstantBuffer {
        requests.sort_by_key(|request| (!first(request).is_implicit(), first(request).ordinal));
    } else if model >= Model::V5_1 {
        requests.sort_by_key(|request| {
            let is_texture_buffer = first(request).kind == ResourceKind::TextureBuffer;
            (first(request).requested_register.is_none(), is_texture_buffer, first(request).ordinal)
        });
        requests = postpone(requests, |request| {
            first(request).kind == ResourceKind::TextureBuffer || placement.usage[request.members[0]].first() > 0
        });
    } else {
        requests.sort_by_key(|request| {
            let resource = first(request);
            let size = match class {
                RegisterClass::Sampler => request.members.iter().map(|&id| declared_count(&resources[id])).sum(),
                _ if resource.flags.contains(ResourceFlags::LEGACY) => request.count,
                _ => 0,
            };
            let names_other_class = resource.flags.contains(ResourceFlags::NAMES_OTHER_CLASS);
            (Reverse(size), resource.kind != ResourceKind::TextureBuffer, !names_other_class)
        });
    }
    requests.retain(|request| first(request).requested_register.is_none());
    // Nothing can follow an unbounded array.
    requests.sort_by_key(|request| request.count >= UNBOUNDED);
    requests
}

fn used_variables(placement: &Placement<'_>, class: RegisterClass) -> Vec<Request> {
    let resources = &placement.interface.resources;
    let mut requests: Vec<Request> = Vec::new();
    let mut group = None;
    for (id, resource) in resources.enumerate().filter(|(_, resource)| resource.kind.class() == class) {
        match requests.last_mut() {
            Some(request) if resource.group.is_some() && resource.group == group => request.members.push(id),
            _ if resource.group.is_none() && !placement.usage[id].is_used() => continue,
            _ => requests.push(Request { members: SmallVec::from_slice(&[id]), count: 0 }),
        }
        group = resource.group;
    }
    for request in &mut requests {
        request.count = needed(placement, &request.members);
    }
    requests.retain(|request| request.count > 0);
    requests
}

/// How many registers a variable takes: none if it is unused. Before 5.1, samplers and the textures of legacy samplers
/// end with the last that is used.
fn needed(placement: &Placement<'_>, members: &[ResourceId]) -> u64 {
    let model = placement.interface.profile.model;
    let (mut declared, mut used, mut is_trimmed) = (0, 0, false);
    for &id in members {
        let (member, usage) = (&placement.interface.resources[id], &placement.usage[id]);
        if usage.is_used() {
            used = declared + usage.span(member, model).map_or(UNBOUNDED, u64::from);
            is_trimmed = member.kind == ResourceKind::Sampler || member.flags.contains(ResourceFlags::LEGACY);
        }
        declared += declared_count(member);
    }
    if used == 0 || (is_trimmed && model < Model::V5_1) { used } else { declared }
}

/// Moves the late items behind the others, which keep their order. fxc leaves the late ones in the order that a
/// heapsort gives to equal keys, and applications bind by the registers that follow from it.
fn postpone<T>(items: Vec<T>, is_late: impl Fn(&T) -> bool) -> Vec<T> {
    const LATE: usize = usize::MAX;
    fn sift_down<T>(heap: &mut [(usize, T)], mut parent: usize) {
        loop {
            let children = 2 * parent + 1..heap.len().min(2 * parent + 3);
            let largest = children.fold(parent, |best, child| if heap[child].0 > heap[best].0 { child } else { best });
            if largest == parent {
                return;
            }
            heap.swap(parent, largest);
            parent = largest;
        }
    }
    let keyed = items.into_iter().enumerate().map(|(at, item)| (if is_late(&item) { LATE } else { at }, item));
    let mut heap: Vec<_> = keyed.collect();
    for parent in (0..heap.len() / 2).rev() {
        sift_down(&mut heap, parent);
    }
    for end in (1..heap.len()).rev() {
        heap.swap(0, end);
        sift_down(&mut heap[..end], 0);
    }
    heap.into_iter().map(|(_, item)| item).collect()
}
