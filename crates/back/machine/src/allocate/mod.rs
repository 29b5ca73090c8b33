//! Register allocation, lane by lane.
//!
//! The results of each instruction start as one *bundle*: a virtual register whose four lanes each have a life. Bundles
//! are merged to remove copies to variables, then to bring the lanes of each argument together, with copies added where
//! that fails. Last, a scan packs the bundles into registers.

mod bundles;
mod coalesce;
mod gather;
mod lives;
mod scan;

use hlslc_base::lanes::Lane;
use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::dxbc as message;

use self::bundles::Bundles;
pub use self::scan::{Allocation, Home};
use crate::code::Code;
use crate::machine::Machine;

/// `location` is where an error about the whole shader points.
pub fn allocate<M: Machine>(code: &mut Code<M>, location: Location) -> Result<Allocation, Diagnostic> {
    Ok(scan::assign(&form_bundles(code, location)?, code.scalar_count))
}

/// Stops before the scan, and makes each bundle a register of its own.
pub fn bundle<M: Machine>(code: &mut Code<M>, location: Location) -> Result<Allocation, Diagnostic> {
    let mut bundles = form_bundles(code, location)?;
    gather::unite_outputs(code, &mut bundles);
    Ok(Allocation::new(&bundles, code.scalar_count, bundles.bundles.len(), |id| (id.index() as u32, Lane::ALL)))
}

fn form_bundles<M: Machine>(code: &mut Code<M>, location: Location) -> Result<Bundles, Diagnostic> {
    let lives = lives::Lives::of(code).ok_or_else(|| message::too_many_lives(location))?;
    let mut bundles = Bundles::new(code, &{ lives });
    coalesce::coalesce(code, &mut bundles);
    gather::gather(code, &mut bundles);
    Ok(bundles)
}
