//! Gives each used resource its register, as fxc does. Applications bind by these numbers, so SPIR-V with Direct3D's
//! conventions takes them too.

mod order;
mod space;

use std::ops::Range;

use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::interface as message;
use hlslc_interface::{
    Binding, Placement, RegisterClass, Resource, ResourceFlags, ResourceId, ResourceKind, SystemValue,
};
use hlslc_target::{Model, Profile, Stage};
use smallvec::SmallVec;

use self::order::{UNBOUNDED, declared_count, requests};
pub use self::space::{Space, Spaces};

/// An unused resource gets no binding, but before shader model 5.1 it keeps others off the registers that it names.
pub fn bind(placement: &mut Placement<'_>) -> Result<(), Diagnostic> {
    bind_beside(placement, None)
}

/// The registers that the functions of a library have been given so far, by the names of their variables.
#[derive(Default)]
pub struct Taken(Vec<(RegisterClass, String, Range<u64>)>);

impl Taken {
    /// A later function may use more of a variable, so it takes the registers of all its members.
    fn register<'a>(
        &mut self,
        first: &Resource,
        members: impl Iterator<Item = &'a Resource>,
        space: &mut Space,
    ) -> u64 {
        let class = first.kind.class();
        if let Some((.., registers)) = self.0.iter().find(|it| it.0 == class && it.1 == first.name) {
            return registers.start;
        }
        let count = members.map(declared_count).sum();
        let start = space.allocate_from(0, count);
        self.0.push((class, first.name.clone(), start..start + count));
        start
    }
}

/// As [`bind`]. In a library, a variable keeps the registers that it has in an earlier function, and no other gets them.
pub fn bind_beside(placement: &mut Placement<'_>, mut taken: Option<&mut Taken>) -> Result<(), Diagnostic> {
    let (interface, profile) = (placement.interface, placement.interface.profile);
    for class in RegisterClass::ALL {
        if !interface.resources.enumerate().any(|(id, it)| it.kind.class() == class && placement.usage[id].is_used()) {
            continue;
        }
        // Before 5.1, views and render targets share slots.
        let targets = interface.outputs.iter().filter(|row| row.system_value == SystemValue::Target);
        let shares_targets = class == RegisterClass::View && profile.model < Model::V5_1;
        let floor = if shares_targets { targets.map(|row| row.semantic_index + 1).max().unwrap_or(0) } else { 0 };
        RegisterFile { profile, class, floor: floor.into() }.allocate(placement, taken.as_deref_mut())?;
    }
    Ok(())
}

/// The registers `start..end` of a space.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Span {
    space: u32,
    start: u64,
    end: u64,
}

struct RegisterFile {
    profile: Profile,
    class: RegisterClass,
    /// The lowest register that may be bound.
    floor: u64,
}

impl RegisterFile {
    fn allocate(&self, placement: &mut Placement<'_>, mut taken: Option<&mut Taken>) -> Result<(), Diagnostic> {
        let (resources, mut spaces) = (&placement.interface.resources, Spaces::default());
        for (id, resource) in resources.enumerate().filter(|(_, resource)| resource.kind.class() == self.class) {
            if let Some(register) = resource.requested_register
                && (placement.usage[id].is_used() || self.profile.model < Model::V5_1)
            {
                spaces.at(resource.space).reserve(register, declared_count(resource));
                self.bind(placement, id, register.into())?;
            }
        }
        for (.., registers) in taken.iter().flat_map(|taken| &taken.0).filter(|it| it.0 == self.class) {
            spaces.at(0).reserve(registers.start as u32, registers.end - registers.start);
        }
        for request in requests(placement, self.class) {
            let first = &resources[request.members[0]];
            let space = spaces.at(first.space);
            let mut register = match &mut taken {
                None => space.allocate_from(self.floor, request.count),
                Some(taken) => taken.register(first, request.members.iter().map(|&id| &resources[id]), space),
            };
            for member in request.members {
                self.bind(placement, member, register)?;
                register += declared_count(&resources[member]);
            }
        }
        let is_typed =
            |it: &(ResourceId, &Resource)| it.1.kind == ResourceKind::TypedView && placement.usage[it.0].is_used();
        if self.class == RegisterClass::View
            && self.profile.model < Model::V5_0
            && let Some((_, view)) = resources.enumerate().find(is_typed)
        {
            return Err(message::no_typed_views(view.location, &view.name, self.profile));
        }
        self.number_ranges(placement)
    }

    fn bind(&self, placement: &mut Placement<'_>, id: ResourceId, register: u64) -> Result<(), Diagnostic> {
        let (resource, usage) = (&placement.interface.resources[id], &placement.usage[id]);
        if !usage.is_used() {
            return Ok(());
        }
        let (at, name, Profile { stage, model, .. }) = (resource.location, &resource.name, self.profile);
        if resource.flags.contains(ResourceFlags::MUST_BE_PLACED) && resource.requested_register.is_none() {
            return Err(message::needs_register(at, name, self.class.letter()));
        }
        let skipped = if model < Model::V5_1 { usage.first() } else { 0 };
        if register + u64::from(skipped) < self.floor {
            return Err(message::view_among_targets(at, name, self.floor));
        }

        let (too_many, most): (fn(_, _, _, _) -> _, _) = match self.class {
            RegisterClass::Sampler => (message::too_many_samplers, 16),
            RegisterClass::Texture => (message::too_many_textures, 128),
            RegisterClass::ConstantBuffer => (message::too_many_buffers, 14),
            RegisterClass::View if model >= Model::V5_0 => (message::too_many_views, 64),
            RegisterClass::View if stage == Stage::Compute => (message::too_many_views, 1),
            RegisterClass::View if stage == Stage::Pixel => (message::too_many_views, 0),
            RegisterClass::View => (message::no_views, 0),
        };
        let most = if model >= Model::V5_1 { UNBOUNDED } else { most };
        if register + usage.span(resource, model).map_or(1, u64::from) > most {
            let is_named = resource.requested_register.is_some_and(|it| u64::from(it) >= most)
                && self.class != RegisterClass::ConstantBuffer;
            return Err(if is_named { message::register_too_high } else { too_many }(at, name, self.profile, most));
        }
        placement.bindings[id] = Some(Binding { register: register as u32, range: register as u32 });
        Ok(())
    }

    /// Checks that no two used resources meet, and on 5.1 numbers them in order of space and register.
    fn number_ranges(&self, placement: &mut Placement<'_>) -> Result<(), Diagnostic> {
        let resources = &placement.interface.resources;
        let model = self.profile.model;
        let mut spans: SmallVec<[(Span, ResourceId); 16]> = SmallVec::new();
        for (id, resource) in resources.enumerate().filter(|(_, resource)| resource.kind.class() == self.class) {
            let Some(Binding { register, .. }) = placement.bindings[id] else { continue };
            let span = |start: u32, count: u64| {
                let start = u64::from(register) + u64::from(start);
                (Span { space: resource.space, start, end: start + count }, id)
            };
            if model >= Model::V5_1 {
                spans.push(span(0, declared_count(resource)));
            } else {
                spans.extend(placement.usage[id].elements.iter().map(|&element| span(element, 1)));
            }
        }
        spans.sort_unstable();
        let meet = |pair: &&[(Span, _)]| pair[0].0.space == pair[1].0.space && pair[0].0.end > pair[1].0.start;
        if let Some(pair) = spans.windows(2).find(meet) {
            let (first, second) = (&resources[pair[0].1], &resources[pair[1].1]);
            let (letter, register) = (self.class.letter(), pair[1].0.start);
            let overlap = if model >= Model::V5_1 { message::ranges_overlap } else { message::overlap };
            return Err(overlap(second.location, &first.name, &second.name, letter, register));
        }
        if model >= Model::V5_1 {
            for (range, &(span, id)) in (0..).zip(&spans) {
                placement.bindings[id] = Some(Binding { register: span.start as u32, range });
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};
    use hlslc_base::source::Location;
    use hlslc_interface::{ComponentType, Extent, Interface, Varying};

    use super::*;

    /// A resource, and the one element that the code names.
    type Used = (Resource, Option<u32>);

    fn resource(name: &str, kind: ResourceKind, length: u32, register: Option<u32>, used: Option<u32>) -> Used {
        let mut resource = Resource::new(name, kind, Location::NONE);
        resource.extent = if length > 1 { Extent::Array([length][..].into()) } else { Extent::Single };
        resource.requested_register = register;
        (resource, used)
    }

    fn check(profile: &str, resources: Vec<Used>, expected: Expect) {
        let mut interface = Interface::new(Profile::parse(profile).unwrap());
        interface.resources = resources.iter().map(|(resource, _)| resource.clone()).collect();
        let target = Varying::new("SV_Target", 1, ComponentType::Float, 4);
        interface.outputs.push(Varying { system_value: SystemValue::Target, ..target });
        let mut placement = Placement::new(&interface);
        placement.usage.iter_mut().zip(resources).for_each(|(usage, (_, used))| usage.elements.extend(used));
        let text: Vec<_> = match bind(&mut placement) {
            Ok(()) => {
                let mut all: Vec<_> = placement.all_bound().collect();
                all.sort_by_key(|it| (it.resource.space, it.binding.register));
                all.iter()
                    .map(|it| format!("{}:{}#{}", it.resource.name, it.binding.register, it.binding.range))
                    .collect()
            }
            Err(error) => vec![error.message],
        };
        expected.assert_eq(&text.join(" "));
    }

    const TEXTURE: ResourceKind = ResourceKind::Texture;

    #[test]
    fn an_unused_resource_keeps_only_the_registers_that_it_names() {
        let resources = vec![
            resource("dropped", TEXTURE, 1, None, None),
            resource("pair", TEXTURE, 2, None, Some(0)),
            resource("reserved", TEXTURE, 1, Some(1), None),
            resource("single", TEXTURE, 1, None, Some(0)),
        ];
        check("ps_5_0", resources, expect!["single:0#0 pair:2#2"]);
    }

    #[test]
    fn an_unused_resource_keeps_no_register_on_5_1() {
        let resources = vec![resource("unused", TEXTURE, 1, Some(0), None), resource("a", TEXTURE, 1, None, Some(0))];
        check("ps_5_1", resources, expect!["a:0#0"]);
    }

    #[test]
    fn samplers_go_largest_first_and_end_at_their_last_use() {
        let kind = ResourceKind::Sampler;
        check(
            "ps_5_0",
            vec![resource("a", kind, 1, None, Some(0)), resource("b", kind, 4, None, Some(1))],
            expect!["b:0#0 a:2#2"],
        );
    }

    #[test]
    fn views_come_after_render_targets_before_5_1() {
        let view = |register| vec![resource("view", ResourceKind::TypedView, 1, register, Some(0))];
        check("ps_5_0", view(None), expect!["view:2#2"]);
        check(
            "ps_5_0",
            view(Some(0)),
            expect!["UAVs share registers with render targets, so 'view' must be at u2 or above"],
        );
        check("ps_5_1", view(None), expect!["view:0#0"]);
    }

    #[test]
    fn used_resources_must_not_overlap_or_pass_the_limit() {
        let pair = vec![resource("a", TEXTURE, 4, Some(0), Some(2)), resource("b", TEXTURE, 1, Some(2), Some(0))];
        check("ps_5_0", pair, expect!["'a' and 'b' overlap at register t2"]);
        check(
            "ps_5_0",
            vec![resource("a", TEXTURE, 1, Some(128), Some(0))],
            expect!["'a' names a register past the 128 that ps_5_0 has"],
        );
    }

    #[test]
    fn ranges_are_numbered_by_space_and_register() {
        let mut elsewhere = resource("a", TEXTURE, 1, Some(0), Some(0));
        elsewhere.0.space = 1;
        let resources =
            vec![elsewhere, resource("b", TEXTURE, 4, Some(200), Some(0)), resource("c", TEXTURE, 1, None, Some(0))];
        check("ps_5_1", resources, expect!["c:0#0 b:200#1 a:0#2"]);
    }
}
