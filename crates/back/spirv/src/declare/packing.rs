//! The rules that place the members of a buffer. All figures are in bytes.

use hlslc_interface::{REGISTER_BYTES, ResourceKind, WORD_BYTES};
use hlslc_target::vulkan::BufferLayout;

use crate::options::Options;

const LEAST_SCALAR: u32 = 2;
/// The places in a row where a scalar may start.
const STARTS: u32 = REGISTER_BYTES / LEAST_SCALAR;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Packing {
    /// std430, or with a `least` alignment of 16 for arrays, matrices and structs, std140. Where it `is_relaxed`, a
    /// member that is a vector of at most words needs only not to cross 16 bytes.
    Standard { least: u32, is_relaxed: bool },
    /// Everything is aligned as its scalars are.
    Scalar,
    /// Direct3D's registers, as DXC fills them.
    Registers,
    /// The same as fxc fills them, so that each member lies at its address.
    Addresses,
}

/// The room that a type takes.
#[derive(Clone, Copy)]
pub struct Footprint {
    pub size: u32,
    alignment: u32,
    /// The size of a lane, if it is a scalar or a vector.
    lane: Option<u32>,
    /// For each half of a word in a row, whether a vector inside would cross the row's end if this started there.
    straddles: [bool; STARTS as usize],
}

impl Footprint {
    pub fn straddles_at(self, offset: u32) -> bool {
        self.straddles[(offset % REGISTER_BYTES / LEAST_SCALAR) as usize]
    }
}

fn for_each_start(holds_at: impl Fn(u32) -> bool) -> [bool; STARTS as usize] {
    std::array::from_fn(|start| holds_at(start as u32 * LEAST_SCALAR))
}

pub fn round_up(size: u32, multiple: u32) -> u32 {
    size.checked_next_multiple_of(multiple).unwrap_or(u32::MAX)
}

impl Packing {
    /// That of a resource, or with `None` of the push constants.
    pub fn of(kind: Option<ResourceKind>, options: &Options<'_>) -> Self {
        let is_structured = kind.is_some_and(ResourceKind::is_structured);
        let is_direct3d = options.is_direct3d;
        match options.settings.layout {
            BufferLayout::Direct3D if is_structured || kind.is_none() && !is_direct3d => Self::Scalar,
            BufferLayout::Direct3D if is_direct3d && !options.states_offsets => Self::Addresses,
            BufferLayout::Direct3D => Self::Registers,
            BufferLayout::Scalar => Self::Scalar,
            layout => Self::Standard {
                least: if kind == Some(ResourceKind::ConstantBuffer) { REGISTER_BYTES } else { 1 },
                is_relaxed: layout == BufferLayout::Relaxed,
            },
        }
    }

    pub fn has_registers(self) -> bool {
        matches!(self, Self::Registers | Self::Addresses)
    }

    pub fn vector(self, lane: u32, width: u32) -> Footprint {
        let aligned_lanes = if matches!(self, Self::Standard { .. }) { width.next_power_of_two() } else { 1 };
        let is_relaxed = matches!(self, Self::Standard { is_relaxed: true, .. }) && lane <= WORD_BYTES;
        let straddles = for_each_start(|start| is_relaxed && start + lane * width > REGISTER_BYTES);
        Footprint { size: lane * width, alignment: lane * aligned_lanes, lane: Some(lane), straddles }
    }

    fn aggregate_alignment(self, widest: u32) -> u32 {
        match self {
            Self::Standard { least, .. } => widest.max(least),
            Self::Scalar => widest,
            Self::Registers | Self::Addresses => REGISTER_BYTES,
        }
    }

    /// The distance between the elements of an array, or the vectors of a matrix.
    pub fn stride(self, element: Footprint) -> u32 {
        round_up(element.size, self.aggregate_alignment(element.alignment))
    }

    pub fn array(self, element: Footprint, length: u32) -> Footprint {
        let last = if self.has_registers() { element.size } else { self.stride(element) };
        let size = self.stride(element).saturating_mul(length - 1).saturating_add(last);
        let step = self.stride(element) % REGISTER_BYTES;
        let straddles =
            for_each_start(|start| (0..length.min(STARTS)).any(|index| element.straddles_at(start + index * step)));
        Footprint { size, alignment: self.aggregate_alignment(element.alignment), lane: None, straddles }
    }

    /// A struct of members at these offsets.
    pub fn record(self, members: &[(u32, Footprint)]) -> Footprint {
        let (mut end, mut widest) = (0, 1);
        for &(offset, member) in members {
            (end, widest) = (offset.saturating_add(member.size).max(end), member.alignment.max(widest));
        }
        let alignment = self.aggregate_alignment(widest);
        let size = if self.has_registers() { end } else { round_up(end, alignment) };
        let straddles =
            for_each_start(|start| members.iter().any(|(offset, it)| it.straddles_at(offset.wrapping_add(start))));
        Footprint { size, alignment, lane: None, straddles }
    }

    /// The first offset from `least` on where a member may start.
    pub fn place(self, member: Footprint, least: u32) -> u32 {
        let lane = match (self, member.lane) {
            (Self::Standard { is_relaxed: true, .. }, Some(lane @ ..=WORD_BYTES)) => lane,
            (Self::Registers | Self::Addresses, Some(lane)) => lane,
            _ => return round_up(least, member.alignment),
        };
        let offset = round_up(least, lane);
        if offset % REGISTER_BYTES + member.size <= REGISTER_BYTES { offset } else { round_up(offset, REGISTER_BYTES) }
    }
}
