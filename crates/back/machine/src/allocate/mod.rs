//! Register allocation, lane by lane.
//!
//! The results of each instruction start as one *group*: a virtual register whose four lanes each have a life. Groups
//! are merged to remove copies to variables, then to bring the lanes of each argument together, with copies added where
//! that fails. Last, a scan packs the groups into registers.

mod coalesce;
mod gather;
mod groups;
mod lives;
mod scan;

use hlslc_base::lanes::Lane;
use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::dxbc as message;

use self::groups::Groups;
pub use self::scan::{Allocation, Home};
use crate::code::Code;
use crate::machine::{Machine, ScalarId};

/// `location` is where an error about the whole shader points.
pub fn allocate<M: Machine>(code: &mut Code<M>, location: Location) -> Result<Allocation, Diagnostic> {
    Ok(scan::assign(&form_groups(code, location)?, code.scalar_count))
}

/// Stops before the scan, and makes each group a register of its own.
pub fn group<M: Machine>(code: &mut Code<M>, location: Location) -> Result<Allocation, Diagnostic> {
    let mut groups = form_groups(code, location)?;
    gather::unite_outputs(code, &mut groups);
    let home = |scalar: usize| match groups.find(ScalarId::new(scalar)) {
        Some((group, lane)) => Home { register: group.index() as u32, lane },
        None => Home { register: 0, lane: Lane::X },
    };
    Ok(Allocation { homes: (0..code.scalar_count).map(home).collect(), registers: groups.groups.len() as u32 })
}

fn form_groups<M: Machine>(code: &mut Code<M>, location: Location) -> Result<Groups, Diagnostic> {
    let lives = lives::Lives::of(code).ok_or_else(|| message::too_many_lives(location))?;
    let mut groups = Groups::new(code, &{ lives });
    coalesce::coalesce(code, &mut groups);
    gather::gather(code, &mut groups);
    Ok(groups)
}
