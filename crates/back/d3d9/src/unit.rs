//! What every step of the back end is given.

use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_interface::{Interface, Placement};
use hlslc_ir::{Function, Liveness};
use hlslc_target::Capabilities;

pub type Result<T> = std::result::Result<T, Diagnostic>;

/// A legalised function, and what it is compiled for.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub function: &'a Function,
    pub liveness: &'a Liveness,
    /// For a level 9 shader, that of its Direct3D 10 program.
    pub interface: &'a Interface,
    /// For a level 9 shader, that of its Direct3D 10 program. For others it has no registers.
    pub placement: &'a Placement<'a>,
    pub capabilities: &'a Capabilities,
    /// `/Gpp`
    pub is_partial_precision: bool,
    /// Where errors about the whole shader point.
    pub location: Location,
}
