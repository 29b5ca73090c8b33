//! What Direct3D 12 demands of a root signature, by itself and together with a shader.

use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::root_signature as message;
use hlslc_interface::RegisterClass::{ConstantBuffer, Sampler};
use hlslc_interface::ResourceKind::{AppendView, ConsumeView, Texture, TextureBuffer, TypedView};
use hlslc_interface::{Bound, RegisterClass};
use hlslc_target::{Model, Stage};

use super::model::{Parameter, ParameterKind, Range, RootSignature, StaticSampler, UNSPECIFIED};
use super::names::{self, DATA_FLAGS, DATA_STATIC, DESCRIPTORS_VOLATILE, KEEPING_BOUNDS_CHECKS, VISIBLE_TO_ALL};

/// The spaces from here up belong to the system.
const RESERVED_SPACES: u32 = 0xffff_fff0;
/// One more than the last register.
const REGISTERS: u64 = 1 << 32;

/// Registers that a shader binds.
pub struct Registers<'a> {
    pub name: &'a str,
    pub class: RegisterClass,
    pub space: u32,
    pub first: u32,
    /// `None` if they are unbounded.
    pub count: Option<u32>,
    /// The resource has a format or a counter, so no root descriptor can stand for it.
    pub needs_table: bool,
}

impl<'a> Registers<'a> {
    pub fn of(Bound { resource, usage, binding }: Bound<'a>, model: Model) -> Self {
        let has_counter = usage.has_counter || matches!(resource.kind, AppendView | ConsumeView);
        Self {
            name: &resource.name,
            class: resource.kind.class(),
            space: resource.space,
            first: binding.register,
            count: usage.span(resource, model),
            needs_table: has_counter || matches!(resource.kind, Texture | TextureBuffer | TypedView),
        }
    }
}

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

    fn check(self, as_dxc: bool, at: Location) -> Result<(), Diagnostic> {
        let has = |flags: u32| self.flags & flags != 0;
        let is_static = has(DATA_STATIC) || has(KEEPING_BOUNDS_CHECKS) && !as_dxc;
        let fault = match self.class {
            _ if self.count == 0 => message::empty_range,
            _ if self.end() > REGISTERS => message::range_too_long,
            _ if self.space >= RESERVED_SPACES => message::reserved_space,
            _ if (self.flags & DATA_FLAGS).count_ones() > 1 => message::several_data_flags,
            Sampler if has(DATA_FLAGS) => message::sampler_data_flags,
            _ if has(DESCRIPTORS_VOLATILE) && is_static => message::volatile_and_static,
            _ => return Ok(()),
        };
        Err(fault(at, self.name()))
    }
}

/// DXC wants a table to have ranges, and an offset of 32 bits for each descriptor.
fn check_offsets(ranges: &[Range], at: Location) -> Result<(), Diagnostic> {
    let mut next = 0;
    for range in ranges {
        let start = if range.offset == UNSPECIFIED { next } else { range.offset.into() };
        next = start + if range.count == UNSPECIFIED { 1 } else { u64::from(range.count) };
        if next > REGISTERS {
            return Err(message::table_too_long(at, range.name()));
        }
    }
    if ranges.is_empty() { Err(message::empty_table(at)) } else { Ok(()) }
}

impl RootSignature {
    /// Whether it describes the records of a shader table.
    pub fn is_local(&self) -> bool {
        self.flags & names::LOCAL != 0
    }

    pub fn make_local(&mut self) {
        self.flags |= names::LOCAL;
    }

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
    pub(super) fn validate(&self, as_dxc: bool, at: Location) -> Result<(), Diagnostic> {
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
            if as_dxc {
                check_offsets(ranges, at)?;
            }
        }
        let (bias, biases) = names::BIAS;
        if as_dxc
            && let Some(sampler) = self.samplers.iter().find(|it| !biases.contains(&f32::from_bits(it.states[bias])))
        {
            return Err(message::bias_out_of_range(at, sampler.register, biases.start(), biases.end()));
        }
        let mut all = self.claims();
        all.iter().try_for_each(|claim| claim.range.check(as_dxc, at))?;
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
        stage: Stage,
        bound: impl Iterator<Item = Registers<'a>>,
        at: Location,
    ) -> Result<(), Diagnostic> {
        if self.is_local() && stage != Stage::Library {
            return Err(message::local_signature(at));
        }
        let (stage, denial) = names::visibility_of(stage).unzip();
        let is_denied = denial.is_some_and(|flag| self.flags & flag != 0);
        let all = self.claims();
        for Registers { name, class, space, first, count, needs_table } in bound {
            // A range of any length serves an unbounded array.
            let last = end(first, count.or(Some(1)));
            let covers = |claim: &&Claim| {
                (claim.visibility == VISIBLE_TO_ALL || Some(claim.visibility) == stage)
                    && (claim.range.class, claim.range.space) == (class, space)
                    && claim.range.register <= first
                    && claim.range.end() >= last
            };
            let fault = match all.iter().find(covers) {
                None => message::not_covered,
                Some(_) if is_denied => message::denied,
                Some(claim) if claim.is_root_descriptor && needs_table => message::needs_table,
                Some(_) => continue,
            };
            return Err(fault(at, name, Range::single(class, first, space).name()));
        }
        Ok(())
    }
}
