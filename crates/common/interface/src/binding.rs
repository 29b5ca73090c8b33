//! Gives each used resource its register, as fxc does. Applications bind by these numbers.

use smallvec::SmallVec;

use crate::binding_order::{UNBOUNDED, declared_count, requests};
use crate::{Binding, Interface, RegisterClass, Resource, ResourceFlags, ResourceId, ResourceKind, SystemValue};
use hlslc_base::id::IdVec;
use hlslc_diagnostics::{Code, Diagnostic, Diagnostics, Reported};
use hlslc_target::{Model, Profile, Stage};

const OVERLAP: Code = Code(4500);
const BAD_REGISTER: Code = Code(4509);
const TOO_MANY_SAMPLERS: Code = Code(4510);
const TOO_MANY_TEXTURES: Code = Code(4565);
const TYPED_VIEW: Code = Code(3666);
const TOO_MANY_BUFFERS: Code = Code(4567);
const TOO_MANY_VIEWS: Code = Code(4585);
const NO_VIEWS: Code = Code(3667);

/// Binds the resources that are marked as used. An unused one gets no binding, but before shader model 5.1 it keeps
/// others off the registers that it names.
pub fn allocate_bindings(interface: &mut Interface, diagnostics: &mut Diagnostics) -> Result<(), Reported> {
    let profile = interface.profile;
    for class in RegisterClass::ALL {
        if !interface.resources.iter().any(|resource| resource.kind.class() == class && resource.is_used()) {
            continue;
        }
        // Before 5.1, views and render targets share slots.
        let targets = interface.outputs.iter().filter(|row| row.system_value == SystemValue::Target);
        let shares_targets = class == RegisterClass::View && profile.model < Model::V5_1;
        let floor = targets.filter(|_| shares_targets).map(|row| row.semantic_index + 1).max().unwrap_or(0);
        let mut file = RegisterFile { profile, class, floor: floor.into(), taken: Vec::new() };
        file.allocate(&mut interface.resources).map_err(|error| diagnostics.fail(error))?;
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
    /// In order.
    taken: Vec<Span>,
}

impl RegisterFile {
    fn allocate(&mut self, resources: &mut IdVec<ResourceId, Resource>) -> Result<(), Diagnostic> {
        for resource in resources.iter_mut().filter(|resource| resource.kind.class() == self.class) {
            if let Some(register) = resource.requested_register
                && (resource.is_used() || self.profile.model < Model::V5_1)
            {
                let start = u64::from(register);
                self.taken.push(Span { space: resource.space, start, end: start + declared_count(resource) });
                self.bind(resource, start)?;
            }
        }
        self.taken.sort_unstable();
        for request in requests(resources, self.class, self.profile.model) {
            let mut register = self.take(resources[request.members[0]].space, request.count);
            for member in request.members {
                self.bind(&mut resources[member], register)?;
                register += declared_count(&resources[member]);
            }
        }
        self.number_ranges(resources)
    }

    /// Takes the first gap that holds `count` registers.
    fn take(&mut self, space: u32, count: u64) -> u64 {
        let mut start = self.floor;
        for span in self.taken.iter().filter(|span| span.space == space) {
            if start + count <= span.start {
                break;
            }
            start = start.max(span.end);
        }
        let span = Span { space, start, end: start + count };
        let at = self.taken.partition_point(|other| *other < span);
        // Joining neighbours keeps the list short however many resources there are.
        match at.checked_sub(1).map(|before| &mut self.taken[before]) {
            Some(before) if before.space == space && before.end == start => before.end = span.end,
            _ => self.taken.insert(at, span),
        }
        start
    }

    fn bind(&self, resource: &mut Resource, register: u64) -> Result<(), Diagnostic> {
        if !resource.is_used() {
            return Ok(());
        }
        let fail = |code, message: String| Err(Diagnostic::error(code, resource.location, message));
        let (name, letter) = (&resource.name, self.class.letter());
        if resource.flags.contains(ResourceFlags::MUST_BE_PLACED) && resource.requested_register.is_none() {
            return fail(BAD_REGISTER, format!("'{name}' needs a '{letter}' register, as its variable names others"));
        }
        let skipped = if self.profile.model < Model::V5_1 { resource.first_used() } else { 0 };
        if register + u64::from(skipped) < self.floor {
            let floor = self.floor;
            let message = format!("UAVs share registers with render targets, so '{name}' must be at u{floor} or above");
            return fail(BAD_REGISTER, message);
        }
        if resource.kind == ResourceKind::TypedView && self.profile.model < Model::V5_0 {
            return fail(TYPED_VIEW, format!("'{name}': {} does not support typed UAVs", self.profile));
        }
        let (code, most) = self.limit();
        if register + resource.bound_count(self.profile.model).map_or(1, u64::from) > most {
            let profile = self.profile;
            return fail(code, format!("'{name}' does not fit: {profile} has {most} '{letter}' registers"));
        }
        resource.binding = Some(Binding { register: register as u32, range: register as u32 });
        Ok(())
    }

    fn limit(&self) -> (Code, u64) {
        let Profile { stage, model, .. } = self.profile;
        let (code, most) = match self.class {
            RegisterClass::Sampler => (TOO_MANY_SAMPLERS, 16),
            RegisterClass::Texture => (TOO_MANY_TEXTURES, 128),
            RegisterClass::ConstantBuffer => (TOO_MANY_BUFFERS, 14),
            RegisterClass::View if model >= Model::V5_0 => (TOO_MANY_VIEWS, 64),
            RegisterClass::View if stage == Stage::Compute => (TOO_MANY_VIEWS, 1),
            RegisterClass::View => (NO_VIEWS, 0),
        };
        (code, if model >= Model::V5_1 { UNBOUNDED } else { most })
    }

    /// Checks that no two used resources meet, and on 5.1 numbers them in order of space and register.
    fn number_ranges(&self, resources: &mut IdVec<ResourceId, Resource>) -> Result<(), Diagnostic> {
        let model = self.profile.model;
        let mut spans: SmallVec<[(Span, ResourceId); 16]> = SmallVec::new();
        for (id, resource) in resources.enumerate().filter(|(_, resource)| resource.kind.class() == self.class) {
            let Some(Binding { register, .. }) = resource.binding else { continue };
            let span = |start: u32, count: u64| {
                let start = u64::from(register) + u64::from(start);
                (Span { space: resource.space, start, end: start + count }, id)
            };
            if model >= Model::V5_1 {
                spans.push(span(0, declared_count(resource)));
            } else {
                spans.extend(resource.usage.elements.iter().map(|&element| span(element, 1)));
            }
        }
        spans.sort_unstable();
        if let Some(pair) =
            spans.windows(2).find(|pair| pair[0].0.space == pair[1].0.space && pair[0].0.end > pair[1].0.start)
        {
            let (first, second) = (&resources[pair[0].1], &resources[pair[1].1]);
            let (letter, register) = (self.class.letter(), pair[1].0.start);
            let message = format!("'{}' and '{}' overlap at register {letter}{register}", first.name, second.name);
            return Err(Diagnostic::error(OVERLAP, second.location, message));
        }
        if model >= Model::V5_1 {
            for (range, &(span, id)) in (0..).zip(&spans) {
                resources[id].binding = Some(Binding { register: span.start as u32, range });
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};

    use super::*;
    use crate::{ComponentType, Extent, ResourceKind, Varying};
    use hlslc_base::source::Location;

    /// `used` is the one element that the code names.
    fn resource(name: &str, kind: ResourceKind, length: u32, register: Option<u32>, used: Option<u32>) -> Resource {
        let mut resource = Resource::new(name, kind, Location::NONE);
        resource.extent = if length > 1 { Extent::Array([length][..].into()) } else { Extent::Single };
        resource.requested_register = register;
        resource.usage.elements.extend(used);
        resource
    }

    fn check(profile: &str, resources: Vec<Resource>, expected: Expect) {
        let mut interface = Interface::new(Profile::parse(profile).unwrap());
        interface.resources = resources.into();
        let target = Varying::new("SV_Target", 1, ComponentType::Float, 4);
        interface.outputs.push(Varying { system_value: SystemValue::Target, ..target });
        let mut diagnostics = Diagnostics::default();
        let text: Vec<_> = match allocate_bindings(&mut interface, &mut diagnostics) {
            Ok(()) => (interface.bound_resources().iter())
                .map(|(resource, binding)| format!("{}:{}#{}", resource.name, binding.register, binding.range))
                .collect(),
            Err(_) => diagnostics.iter().map(|error| error.message.clone()).collect(),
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
            expect!["'a' does not fit: ps_5_0 has 128 't' registers"],
        );
    }

    #[test]
    fn ranges_are_numbered_by_space_and_register() {
        let elsewhere = Resource { space: 1, ..resource("a", TEXTURE, 1, Some(0), Some(0)) };
        let resources =
            vec![elsewhere, resource("b", TEXTURE, 4, Some(200), Some(0)), resource("c", TEXTURE, 1, None, Some(0))];
        check("ps_5_1", resources, expect!["c:0#0 b:200#1 a:0#2"]);
    }
}
