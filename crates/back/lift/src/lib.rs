//! The lifter: from compiled shaders to the IR.
//!
//! Registers have no types, so each lane is a [slot](hlslc_ir::Slots) that holds an integer. An instruction casts what
//! it reads and writes, and casts that meet cancel. Calls are inlined. The
//! module computes bit for bit what the bytecode does. Its interface is packed and bound.

mod d3d9;
mod dxbc;

use hlslc_bytecode::ReadError;
use hlslc_interface::{ComponentType, Interface, Varying, VaryingId};
use hlslc_ir::Rules;

pub use self::d3d9::{lift_d3d9, lift_d3d9_alike, lift_level9};
pub use self::dxbc::lift_dxbc;

/// The semantic of the output that [`Purpose::Counting`] adds.
pub const EXECUTED: &str = "$Executed";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A back end will compile the module, so the builder simplifies it by the exact rules.
    Translation,
    /// The module will be run to judge a compiler, so the builder rewrites nothing.
    Checking,
    /// As for checking, and each body writes how many bytecode instructions it executed to the output [`EXECUTED`].
    Counting,
}

impl Purpose {
    fn rules(self) -> Rules {
        if self == Self::Translation { Rules::Exact } else { Rules::Verbatim }
    }

    fn add_output(self, interface: &mut Interface) -> Option<VaryingId> {
        (self == Self::Counting).then(|| interface.outputs.push(Varying::new(EXECUTED, 0, ComponentType::Uint, 1)))
    }
}

type Result<T> = std::result::Result<T, ReadError>;

fn require(holds: bool, fault: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(ReadError::Invalid(fault)) }
}

fn present<T>(found: Option<T>, fault: &'static str) -> Result<T> {
    found.ok_or(ReadError::Invalid(fault))
}
