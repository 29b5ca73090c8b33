//! The lifter: from compiled shaders to the IR.
//!
//! Registers have no types, so each lane is a [slot](hlslc_ir::Slots) that holds an integer. An instruction casts what
//! it reads and writes, and the builder cancels the casts that meet. Calls are inlined. Only exact rules apply, so the
//! module computes bit for bit what the bytecode does. Its interface is packed and bound.

mod d3d9;
mod dxbc;

use hlslc_base::interface::{ComponentType, Interface, Varying, VaryingId};
use hlslc_bytecode::ReadError;

pub use self::d3d9::{lift_d3d9, lift_d3d9_alike, lift_level9};
pub use self::dxbc::lift_dxbc;

/// The semantic of the output that [`Counting::Instructions`] adds.
pub const EXECUTED: &str = "$Executed";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counting {
    Nothing,
    /// Each body writes how many bytecode instructions it executed to the output [`EXECUTED`].
    Instructions,
}

impl Counting {
    fn add_output(self, interface: &mut Interface) -> Option<VaryingId> {
        (self == Self::Instructions).then(|| interface.outputs.push(Varying::new(EXECUTED, 0, ComponentType::Uint, 1)))
    }
}

type Result<T> = std::result::Result<T, ReadError>;

fn require(holds: bool, fault: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(ReadError::Invalid(fault)) }
}

fn present<T>(found: Option<T>, fault: &'static str) -> Result<T> {
    found.ok_or(ReadError::Invalid(fault))
}
