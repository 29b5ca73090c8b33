//! What Direct3D 12 demands of a root signature, by itself and together with a shader.

use hlslc_interface::{Interface, RegisterClass, Resource, ResourceFlags, ResourceKind};

use crate::names::{self, DATA_FLAGS, DATA_STATIC, DESCRIPTORS_VOLATILE, KEEPING_BOUNDS_CHECKS, VISIBLE_TO_ALL};
use crate::{ParameterKind, Range, RootSignature, UNSPECIFIED};

/// The spaces from here up belong to the system.
const RESERVED_SPACES: u32 = 0xffff_fff0;
/// One more than the last register.
const REGISTERS: u64 = 1 << 32;

/// Registers that the signature binds.
#[derive(Clone, Copy)]
struct Bound {
    range: Range,
    visibility: u32,
    is_root_descriptor: bool,
}

fn end(register: u32, count: Option<u32>) -> u64 {
    count.map_or(REGISTERS, |count| u64::from(register) + u64::from(count))
}

impl Range {
    fn end(self) -> u64 {
        end(self.register, Some(self.count).filter(|&count| count != UNSPECIFIED))
    }

    fn name(self) -> String {
        format!("{}{} in space {}", self.class.letter(), self.register, self.space)
    }

    fn fault(self) -> Option<&'static str> {
        let has = |flags: u32| self.flags & flags != 0;
        let faults = [
            (self.count == 0, "has no descriptors"),
            (self.end() > REGISTERS, "runs past the last register"),
            (self.space >= RESERVED_SPACES, "is in a reserved space"),
            ((self.flags & DATA_FLAGS).count_ones() > 1, "has more than one DATA flag"),
            (self.class == RegisterClass::Sampler && has(DATA_FLAGS), "is of samplers, which have no DATA flags"),
            (has(DESCRIPTORS_VOLATILE) && has(DATA_STATIC | KEEPING_BOUNDS_CHECKS), "is both volatile and static"),
        ];
        faults.into_iter().find(|&(holds, _)| holds).map(|(_, fault)| fault)
    }
}

impl RootSignature {
    fn bound(&self) -> Vec<Bound> {
        let mut all = Vec::new();
        for parameter in &self.parameters {
            let is_root_descriptor = matches!(parameter.kind, ParameterKind::Descriptor(_));
            let bound = |range| Bound { range, visibility: parameter.visibility, is_root_descriptor };
            match parameter.kind {
                ParameterKind::Table(ref ranges) => all.extend(ranges.iter().copied().map(bound)),
                ParameterKind::Constants { register, space, .. } => {
                    all.push(bound(Range::single(RegisterClass::ConstantBuffer, register, space)));
                }
                ParameterKind::Descriptor(range) => all.push(bound(range)),
            }
        }
        all.extend(self.samplers.iter().map(|sampler| Bound {
            range: Range::single(RegisterClass::Sampler, sampler.register, sampler.space),
            visibility: sampler.visibility,
            is_root_descriptor: false,
        }));
        all
    }

    /// Checks that the ranges are sound and that no stage sees two that overlap.
    pub fn validate(&self) -> Result<(), String> {
        for parameter in &self.parameters {
            let ParameterKind::Table(ranges) = &parameter.kind else { continue };
            for pair in ranges.windows(2) {
                if (pair[0].class == RegisterClass::Sampler) != (pair[1].class == RegisterClass::Sampler) {
                    return Err("a descriptor table mixes samplers with other descriptors".into());
                }
                if pair[0].count == UNSPECIFIED && pair[1].offset == UNSPECIFIED {
                    return Err(format!("{} follows an unbounded range, so it needs an offset", pair[1].name()));
                }
            }
        }
        let mut all = self.bound();
        if let Some((bound, fault)) = all.iter().find_map(|bound| Some((bound, bound.range.fault()?))) {
            return Err(format!("the range at {} {fault}", bound.range.name()));
        }
        all.sort_by_key(|bound| (bound.range.class, bound.range.space, bound.range.register));
        for &(_, stage) in &names::VISIBILITIES[1..] {
            let seen: Vec<Range> =
                all.iter().filter(|it| [VISIBLE_TO_ALL, stage].contains(&it.visibility)).map(|it| it.range).collect();
            let overlap = |pair: &&[Range]| {
                (pair[0].class, pair[0].space) == (pair[1].class, pair[1].space)
                    && pair[0].end() > pair[1].register.into()
            };
            if let Some(pair) = seen.windows(2).find(overlap) {
                return Err(format!("{} is bound more than once", pair[1].name()));
            }
        }
        Ok(())
    }

    /// Checks that the shader can reach all that it binds.
    pub fn cover(&self, interface: &Interface) -> Result<(), String> {
        let stage = names::visibility_of(interface.profile.stage);
        let is_denied = stage.is_some_and(|stage| self.flags & 1 << stage != 0);
        let all = self.bound();
        for resource in interface.resources.iter() {
            let Some(binding) = resource.binding else { continue };
            // A range of any length serves an unbounded array.
            let last = end(binding.register, resource.bound_count(interface.profile.model).or(Some(1)));
            let covers = |bound: &&Bound| {
                (bound.visibility == VISIBLE_TO_ALL || Some(bound.visibility) == stage)
                    && (bound.range.class, bound.range.space) == (resource.kind.class(), resource.space)
                    && bound.range.register <= binding.register
                    && bound.range.end() >= last
            };
            let fault = match all.iter().find(covers) {
                None => "is not fully bound in it",
                Some(_) if is_denied => "is used by a stage that it denies access",
                Some(bound) if bound.is_root_descriptor && needs_a_table(resource) => {
                    "is bound as a root descriptor, which only a buffer with no format and no counter can be"
                }
                Some(_) => continue,
            };
            let place = Range::single(resource.kind.class(), binding.register, resource.space).name();
            return Err(format!("'{}' at {place} {fault}", resource.name));
        }
        Ok(())
    }
}

fn needs_a_table(resource: &Resource) -> bool {
    use ResourceKind::{AppendView, ConsumeView, Texture, TextureBuffer, TypedView};
    matches!(resource.kind, Texture | TextureBuffer | TypedView | AppendView | ConsumeView)
        || resource.flags.contains(ResourceFlags::COUNTER)
}
