//! What Direct3D 12 demands of a root signature, by itself and together with a shader.

use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::root_signature as message;
use hlslc_interface::Bound;
use hlslc_interface::RegisterClass::{ConstantBuffer, Sampler};
use hlslc_interface::ResourceKind::{AppendView, ConsumeView, Texture, TextureBuffer, TypedView};
use hlslc_target::Profile;

use super::model::{Parameter, ParameterKind, Range, RootSignature, StaticSampler, UNSPECIFIED};
use super::names::{self, DATA_FLAGS, DATA_STATIC, DESCRIPTORS_VOLATILE, KEEPING_BOUNDS_CHECKS, VISIBLE_TO_ALL};

/// The spaces from here up belong to the system.
const RESERVED_SPACES: u32 = 0xffff_fff0;
/// One more than the last register.
const REGISTERS: u64 = 1 << 32;

/// Registers that the signature binds.
#[derive(Clone, Copy)]
struct Claim {
    range: Range,
    visibility: u32,
    is_root_descriptor: bool,
}

fn end(register: u32, count: Option<u32>) -> u64 {
    count.map_or(REGISTERS, |count| u64::from(register) + u64::from(count))
}

impl Range {
    fn end(self) -> u64 {
        end(self.register, if self.count == UNSPECIFIED { None } else { Some(self.count) })
    }

    fn name(self) -> String {
        format!("{}{} in space {}", self.class.letter(), self.register, self.space)
    }

    fn check(self, at: Location) -> Result<(), Diagnostic> {
        let has = |flags: u32| self.flags & flags != 0;
        let fault = match self.class {
            _ if self.count == 0 => message::empty_range,
            _ if self.end() > REGISTERS => message::range_too_long,
            _ if self.space >= RESERVED_SPACES => message::reserved_space,
            _ if (self.flags & DATA_FLAGS).count_ones() > 1 => message::several_data_flags,
            Sampler if has(DATA_FLAGS) => message::sampler_data_flags,
            _ if has(DESCRIPTORS_VOLATILE) && has(DATA_STATIC | KEEPING_BOUNDS_CHECKS) => message::volatile_and_static,
            _ => return Ok(()),
        };
        Err(fault(at, self.name()))
    }
}

impl RootSignature {
    fn claims(&self) -> Vec<Claim> {
        let mut all = Vec::new();
        for &Parameter { visibility, ref kind } in &self.parameters {
            let ranges = match *kind {
                ParameterKind::Table(ref ranges) => &ranges[..],
                ParameterKind::Constants { register, space, .. } => &[Range::single(ConstantBuffer, register, space)],
                ParameterKind::Descriptor(range) => &[range],
            };
            let is_root_descriptor = matches!(kind, ParameterKind::Descriptor(_));
            all.extend(ranges.iter().map(|&range| Claim { range, visibility, is_root_descriptor }));
        }
        for &StaticSampler { register, space, visibility, .. } in &self.samplers {
            all.push(Claim { range: Range::single(Sampler, register, space), visibility, is_root_descriptor: false });
        }
        all
    }

    /// Checks that the ranges are sound and that no stage sees two that overlap.
    pub(super) fn validate(&self, at: Location) -> Result<(), Diagnostic> {
        for parameter in &self.parameters {
            let ParameterKind::Table(ranges) = &parameter.kind else { continue };
            for pair in ranges.windows(2) {
                if (pair[0].class == Sampler) != (pair[1].class == Sampler) {
                    return Err(message::mixed_table(at));
                }
                if pair[0].count == UNSPECIFIED && pair[1].offset == UNSPECIFIED {
                    return Err(message::follows_unbounded(at, pair[1].name()));
                }
            }
        }
        let mut all = self.claims();
        all.iter().try_for_each(|claim| claim.range.check(at))?;
        all.sort_by_key(|claim| (claim.range.class, claim.range.space, claim.range.register));
        for stage in 1..names::VISIBILITIES.2.len() as u32 {
            let seen: Vec<Range> =
                all.iter().filter(|it| [VISIBLE_TO_ALL, stage].contains(&it.visibility)).map(|it| it.range).collect();
            let overlap = |pair: &&[Range]| {
                (pair[0].class, pair[0].space) == (pair[1].class, pair[1].space)
                    && pair[0].end() > pair[1].register.into()
            };
            if let Some(pair) = seen.windows(2).find(overlap) {
                return Err(message::bound_twice(at, pair[1].name()));
            }
        }
        Ok(())
    }

    /// Checks that the shader can reach all that it binds.
    pub fn cover<'a>(
        &self,
        profile: Profile,
        resources: impl Iterator<Item = Bound<'a>>,
        at: Location,
    ) -> Result<(), Diagnostic> {
        let stage = names::visibility_of(profile.stage);
        let is_denied = stage.is_some_and(|stage| self.flags & 1 << stage != 0);
        let all = self.claims();
        for Bound { resource, usage, binding } in resources {
            // A range of any length serves an unbounded array.
            let last = end(binding.register, usage.span(resource, profile.model).or(Some(1)));
            let covers = |claim: &&Claim| {
                (claim.visibility == VISIBLE_TO_ALL || Some(claim.visibility) == stage)
                    && (claim.range.class, claim.range.space) == (resource.kind.class(), resource.space)
                    && claim.range.register <= binding.register
                    && claim.range.end() >= last
            };
            let is_typed = matches!(resource.kind, Texture | TextureBuffer | TypedView);
            let needs_table = is_typed || usage.has_counter || matches!(resource.kind, AppendView | ConsumeView);
            let fault = match all.iter().find(covers) {
                None => message::not_covered,
                Some(_) if is_denied => message::denied,
                Some(claim) if claim.is_root_descriptor && needs_table => message::needs_table,
                Some(_) => continue,
            };
            let register = Range::single(resource.kind.class(), binding.register, resource.space).name();
            return Err(fault(at, &resource.name, register));
        }
        Ok(())
    }
}
