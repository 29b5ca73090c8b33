//! Makes a range of each resource that the code uses, in DXC's order.

use std::cmp::Reverse;
use std::rc::Rc;

use hlslc_base::{IdVec, Ordinal};
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::{dxbc, interface as message, sema};
use hlslc_interface::{
    Dimension, Extent, Interface, Placement, RegisterClass, Resource, ResourceFlags, ResourceId, ResourceKind,
    ReturnType,
};
use hlslc_ir::{Body, Liveness, Module, Op};
use hlslc_target::Stage;
use smallvec::SmallVec;

use super::bindings::{Request, allocate};
use super::layouts::Layouts;
use crate::description::{Component, Description, HandleType, Kind, Range, StructId, class_number};
use crate::options::Options;

const LARGEST_CONSTANT_BUFFER: u32 = 1 << 16;
const MOST_SAMPLES: u32 = u8::MAX as u32;

/// What code needs to make the handle of a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handle {
    pub ty: HandleType,
    /// `None` for a descriptor heap.
    pub binding: Option<Bound>,
}

/// The range that holds a resource. To the code of a library, each starts at register 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bound {
    /// Among all the ranges.
    pub position: u32,
    pub id: u32,
    pub space: u32,
    pub first: u32,
    pub last: u32,
    /// The register of element `n` is this and `n`, with wrapping.
    pub base: u32,
}

/// A resource, with the one element that a range holds if the array is split.
type Part = (ResourceId, Option<u32>);

pub struct Handles {
    types: IdVec<ResourceId, Option<HandleType>>,
    /// In order.
    bound: Rc<[(Part, Bound)]>,
}

impl Handles {
    pub fn get(&self, resource: ResourceId, element: Option<u32>) -> Handle {
        let find = |key| Some(self.bound[self.bound.binary_search_by_key(&key, |it| it.0).ok()?].1);
        let mut binding = find((resource, None)).or_else(|| find((resource, element)));
        // The validator refuses a constant index past the end, so the last element stands for it.
        if let (Some(bound), Some(element)) = (&mut binding, element)
            && !(bound.first..=bound.last).contains(&bound.base.wrapping_add(element))
        {
            bound.base = bound.last.wrapping_sub(element);
        }
        Handle { ty: self.types[resource].expect("the resource is used"), binding }
    }
}

/// A shader, or one member of a library.
pub struct User<'a> {
    pub module: &'a Module,
    pub liveness: &'a [Liveness],
    pub placement: Placement<'a>,
}

/// A declaration has one id in all the members of a library, and an id that a heap has in one may be another's in the next.
type Key = (ResourceId, Ordinal);

/// Gives the handles of each user, and the variable that each range comes from.
pub fn declare(
    description: &mut Description,
    users: &[User<'_>],
    options: &Options<'_>,
) -> Result<(SmallVec<[Handles; 1]>, Vec<Ordinal>), Diagnostic> {
    let Some(first) = users.first() else { return Ok(Default::default()) };
    let mut counted = Vec::new();
    users.iter().try_for_each(|user| find_counted(user, &mut counted))?;
    let (stage, layouts) = (description.profile.stage, Layouts::new(&first.placement, options.has_16_bit_types));
    let known = IdVec::filled(if users.len() > 1 { first.module.interface.resources.len() } else { 0 }, None);
    let mut gatherer = Gatherer { stage, options, counted, layouts, known, requests: Vec::with_capacity(8) };
    let types = users.iter().map(|user| gatherer.add(user)).collect::<Result<SmallVec<[_; 1]>, _>>()?;
    let Gatherer { layouts, mut requests, .. } = gatherer;
    sort(&mut requests, users);
    allocate(&mut requests, &first.module.interface, stage, options)?;
    if let Some((root_signature, location)) = options.root_signature {
        root_signature.cover(stage, requests.iter().map(|it| it.range.registers()), location)?;
    }
    let bound = |(position, Request { id, element, range, .. }): (u32, &Request<'_>)| {
        let passed = if stage == Stage::Library { range.first } else { 0 };
        let first = range.first - passed;
        let last = range.extent.count().map_or(u32::MAX, |count| first.saturating_add(count.max(1) - 1));
        let base = first.wrapping_sub(element.unwrap_or(0));
        ((*id, *element), Bound { position, id: range.id, space: range.space, first, last, base })
    };
    let mut bound: Vec<_> = (0..).zip(&requests).map(bound).collect();
    bound.sort_unstable_by_key(|it| it.0);
    let bound = Rc::<[_]>::from(bound);
    let origin = |it: &Request<'_>| if is_member(it.resource) { Ordinal::NONE } else { it.resource.ordinal };
    let origins = if stage == Stage::Library { requests.iter().map(origin).collect() } else { Vec::new() };
    (description.ranges, description.structs) = (requests.into_iter().map(|it| it.range).collect(), layouts.structs);
    Ok((types.into_iter().map(|types| Handles { types, bound: bound.clone() }).collect(), origins))
}

struct Gatherer<'a> {
    stage: Stage,
    options: &'a Options<'a>,
    counted: Vec<Key>,
    layouts: Layouts<'a>,
    /// What earlier members of a library have found out about each declaration.
    known: IdVec<ResourceId, Option<(HandleType, Option<StructId>)>>,
    requests: Vec<Request<'a>>,
}

impl<'a> Gatherer<'a> {
    /// Gives the type of each resource that it uses.
    fn add(&mut self, user: &'a User<'a>) -> Result<IdVec<ResourceId, Option<HandleType>>, Diagnostic> {
        let (interface, placement, options) = (&user.module.interface, &user.placement, self.options);
        let mut used: Vec<_> =
            interface.resources.enumerate().filter(|&(id, _)| placement.usage[id].is_used()).collect();
        // A struct is annotated with its offsets in a constant buffer, if it is in one.
        used.sort_by_key(|(_, resource)| resource.kind.is_structured());
        let mut types = IdVec::filled(interface.resources.len(), None);
        self.layouts.turn_to(placement);
        for (id, resource) in used {
            let is_shared = resource.heap.is_none() && id.index() < self.known.len();
            let earlier = if is_shared { self.known[id] } else { None };
            let (mut ty, layout) =
                earlier.unwrap_or_else(|| handle_type(resource, &mut self.layouts, options.has_16_bit_types));
            ty.has_counter =
                self.counted.contains(&(id, resource.ordinal)) && ty.is_view() && resource.kind.is_structured();
            check(resource, ty, self.stage)?;
            if is_member(resource) && placement.usage[id].is_dynamic {
                return Err(message::indexed_member(resource.location, &resource.name));
            }
            if options.shows_layouts_to_validator() && ty.kind == Kind::ConstantBuffer {
                check_variables(resource, interface)?;
            }
            types[id] = Some(ty);
            if is_shared {
                self.known[id] = Some((ty, layout));
            }
            if let (Some(_), Some(layout), Some(buffer)) = (earlier, layout, resource.buffer)
                && ty.kind != Kind::StructuredBuffer
            {
                self.layouts.mark_used(layout, buffer);
            }
            if resource.heap.is_none() && (earlier.is_none() || is_member(resource)) {
                add_requests(&mut self.requests, id, placement, ty, layout);
            }
        }
        Ok(types)
    }
}

/// Adds the views whose counters the code changes. It may change each in one way only.
fn find_counted(User { module, placement, .. }: &User<'_>, all: &mut Vec<Key>) -> Result<(), Diagnostic> {
    let (resources, mut counted) = (&module.interface.resources, Vec::new());
    let may_count = |it: &Resource| it.kind.is_structured() && it.kind.class() == RegisterClass::View;
    if !resources.enumerate().any(|(id, it)| may_count(it) && placement.usage[id].is_used()) {
        return Ok(());
    }
    for function in module.bodies.iter().map(|body| &body.function) {
        for value in
            function.values().filter(|&it| matches!(function[it].op, Op::IncrementCounter | Op::DecrementCounter))
        {
            let (id, op) = (function[function.operand(value, 0)].resource(), function[value].op);
            match counted.iter().find(|it: &&(ResourceId, Op)| it.0 == id) {
                None => counted.push((id, op)),
                Some(&(_, earlier)) if earlier == op || resources[id].heap.is_some() => {}
                Some(_) => return Err(dxbc::counts_both_ways(function.location(value), &resources[id].name)),
            }
        }
    }
    all.extend(counted.iter().map(|&(id, _)| (id, resources[id].ordinal)));
    Ok(())
}

fn handle_type(resource: &Resource, layouts: &mut Layouts<'_>, is_native: bool) -> (HandleType, Option<StructId>) {
    let kind = match resource.kind {
        ResourceKind::ConstantBuffer => Kind::ConstantBuffer,
        ResourceKind::TextureBuffer => Kind::TextureBuffer,
        ResourceKind::Sampler => Kind::Sampler,
        ResourceKind::AccelerationStructure => Kind::AccelerationStructure,
        ResourceKind::FeedbackView if resource.dimension == Dimension::Texture2D => Kind::Feedback2D,
        ResourceKind::FeedbackView => Kind::Feedback2DArray,
        kind if kind.is_raw() => Kind::RawBuffer,
        kind if kind.is_structured() => Kind::StructuredBuffer,
        _ => Kind::of_dimension(resource.dimension).unwrap_or(Kind::Texture2D),
    };
    let has = |flag| resource.flags.contains(flag);
    let mut ty = HandleType::new(resource.kind.class(), kind);
    (ty.is_coherent, ty.is_ordered) =
        (ty.is_view() && has(ResourceFlags::COHERENT), has(ResourceFlags::RASTERIZER_ORDERED));
    ty.compares = has(ResourceFlags::COMPARISON);
    if kind.is_typed() {
        let is_narrow = has(ResourceFlags::MINIMUM_PRECISION) || is_native && has(ResourceFlags::HALF);
        ty.component = match (resource.return_type, is_narrow) {
            _ if wide(resource).is_some() => Component::U32,
            (ReturnType::Unorm, _) => Component::UnormF32,
            (ReturnType::Snorm, _) => Component::SnormF32,
            (ReturnType::Int, true) => Component::I16,
            (ReturnType::Int, false) => Component::I32,
            (ReturnType::Uint, true) => Component::U16,
            (ReturnType::Uint, false) => Component::U32,
            (_, true) => Component::F16,
            (_, false) => Component::F32,
        };
        ty.components = resource.components >> u8::from(wide(resource).is_some());
        ty.samples = resource.samples.min(MOST_SAMPLES) as u8;
    } else if kind.is_feedback() {
        ty.size = resource.samples;
    }
    let Some(buffer) = resource.buffer else { return (ty, None) };
    if kind == Kind::StructuredBuffer {
        let (layout, alignment) = layouts.elements(resource, buffer);
        return (HandleType { size: resource.stride, alignment, ..ty }, Some(layout));
    }
    let (layout, size) = layouts.variables(resource, buffer);
    (HandleType { size, ..ty }, Some(layout))
}

fn wide(resource: &Resource) -> Option<Component> {
    match (resource.return_type, resource.flags.contains(ResourceFlags::WIDE)) {
        (ReturnType::Double, _) => Some(Component::F64),
        (ReturnType::Int, true) => Some(Component::I64),
        (_, true) => Some(Component::U64),
        (_, false) => None,
    }
}

fn check(resource: &Resource, ty: HandleType, stage: Stage) -> Result<(), Diagnostic> {
    let (at, name) = (resource.location, &resource.name);
    Err(match ty {
        HandleType { is_ordered: true, .. } if !stage.may_shade_pixels() => dxbc::ordered_outside_pixels(at, name),
        HandleType { is_coherent: true, has_counter: true, .. } if resource.heap.is_none() => {
            message::coherent_counter(at, name)
        }
        HandleType { kind: Kind::ConstantBuffer, size, .. } if size > LARGEST_CONSTANT_BUFFER => {
            message::large_constant_buffer(at, name, size, LARGEST_CONSTANT_BUFFER)
        }
        _ => return Ok(()),
    })
}

/// The validator lets no variables overlap, if it sees them.
#[cold]
fn check_variables(resource: &Resource, interface: &Interface) -> Result<(), Diagnostic> {
    let variables = resource.buffer.iter().flat_map(|&buffer| &interface.buffers[buffer].variables);
    let mut ordered: Vec<_> = variables.filter(|variable| variable.size > 0).collect();
    ordered.sort_by_key(|variable| variable.offset);
    match ordered.array_windows().find(|[earlier, later]| earlier.offset.saturating_add(earlier.size) > later.offset) {
        Some([earlier, later]) => Err(sema::overlapping_members(resource.location, &earlier.name, &later.name)),
        None => Ok(()),
    }
}

/// To DXC a resource that is a member of a struct or a buffer comes into being where the code names it, and so does each
/// element of an array there.
fn is_member(resource: &Resource) -> bool {
    resource.group.is_some() || resource.flags.contains(ResourceFlags::IN_BUFFER)
}

fn add_requests<'a>(
    requests: &mut Vec<Request<'a>>,
    id: ResourceId,
    placement: &Placement<'a>,
    ty: HandleType,
    layout: Option<StructId>,
) {
    let (resource, usage) = (&placement.interface.resources[id], &placement.usage[id]);
    let name =
        if is_member(resource) { resource.name.replace('[', ".").replace(']', "") } else { resource.name.clone() };
    let (extent, wide) = (resource.extent.clone(), wide(resource));
    let range = Range { name, id: 0, space: 0, first: 0, extent, ty, wide, layout, has_wide_atomics: false };
    let (true, Extent::Array(lengths)) = (is_member(resource), &resource.extent) else {
        return requests.push(Request { id, resource, element: None, range });
    };
    for &element in &usage.elements {
        let (mut name, mut step) = (range.name.clone(), resource.extent.count().unwrap_or(1));
        for &length in lengths {
            step = (step / length).max(1);
            name += &format!(".{}", element / step % length);
        }
        requests.push(Request {
            id,
            resource,
            element: Some(element),
            range: Range { name, extent: Extent::Single, ..range.clone() },
        });
    }
}

/// Puts the requests in order, and numbers those of each class.
fn sort(requests: &mut Vec<Request<'_>>, users: &[User<'_>]) {
    let resources = &users[0].module.interface.resources;
    let mut uses = Vec::new();
    if requests.iter().any(|request| is_member(request.resource)) {
        for (Body { function, .. }, liveness) in users.iter().flat_map(|it| it.module.bodies.iter().zip(it.liveness)) {
            let objects = liveness.values().filter(|&value| function[value].op == Op::Object);
            uses.extend(objects.map(|it| (function[it].resource(), function.constant(function.operand(it, 0)))));
        }
    }
    requests.sort_by_cached_key(|request| {
        let resource = request.resource;
        let is_own = |&(id, element): &(ResourceId, Option<u32>)| {
            id == request.id && request.element.is_none_or(|it| Some(it) == element)
        };
        let first_use = if is_member(resource) { uses.iter().position(is_own) } else { None };
        let (turn, forwards, backwards) = match resource.kind {
            _ if resource.is_implicit() => (0, None, None),
            ResourceKind::TextureBuffer => (5, Some(resource.ordinal), None),
            _ if resource.flags.contains(ResourceFlags::IN_BUFFER) => {
                // A buffer's ordinal follows those of its members.
                let buffers = resources.iter().filter(|it| it.kind == ResourceKind::ConstantBuffer);
                let around = buffers.map(|it| it.ordinal).filter(|&it| it > resource.ordinal).min();
                (3 + u8::from(around.is_none()), around, Some(Reverse(resource.ordinal)))
            }
            _ => (1 + u8::from(resource.group.is_some()), Some(resource.ordinal), None),
        };
        (class_number(request.range.ty.class), turn, forwards, backwards, first_use)
    });
    requests.dedup_by_key(|request| (request.id, request.element));
    for class in requests.chunk_by_mut(|a, b| a.range.ty.class == b.range.ty.class) {
        (0..).zip(class).for_each(|(id, request)| request.range.id = id);
    }
}
