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

use hlslc_base::id::IdVec;
use hlslc_base::source::Location;
use hlslc_bytecode::Lane;
use hlslc_diagnostics::{self as diagnostic, Diagnostic};

use self::groups::Groups;
use crate::code::{Code, Scalar};

/// Where a scalar lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Home {
    pub register: u32,
    pub lane: Lane,
}

pub struct Allocation {
    pub homes: IdVec<Scalar, Home>,
    pub registers: u32,
}

/// `location` is where an error about the whole shader points.
pub fn allocate(code: &mut Code, location: Location) -> Result<Allocation, Box<Diagnostic>> {
    Ok(scan::assign(&form_groups(code, location)?, code.scalar_count))
}

/// Stops before the scan, and makes each group a register of its own.
pub fn group(code: &mut Code, location: Location) -> Result<Allocation, Box<Diagnostic>> {
    let mut groups = form_groups(code, location)?;
    gather::unite_outputs(code, &mut groups);
    let home = |scalar: usize| match groups.find(Scalar::new(scalar)) {
        Some((group, lane)) => Home { register: group.index() as u32, lane },
        None => Home { register: 0, lane: Lane::X },
    };
    Ok(Allocation { homes: (0..code.scalar_count).map(home).collect(), registers: groups.groups.len() as u32 })
}

fn form_groups(code: &mut Code, location: Location) -> Result<Groups, Box<Diagnostic>> {
    let Some(lives) = lives::Lives::of(code) else {
        let message = "the shader is too large: it passes the limits on values that live across branches";
        return Err(Box::new(Diagnostic::error(diagnostic::Code::TOO_COMPLEX, location, message)));
    };
    let mut groups = Groups::new(code, &{ lives });
    coalesce::coalesce(code, &mut groups);
    gather::gather(code, &mut groups);
    Ok(groups)
}
