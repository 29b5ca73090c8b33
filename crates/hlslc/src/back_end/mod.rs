//! The table of back ends. The module of each says what the options mean to its crate.

#[cfg(feature = "d3d9")]
pub mod d3d9;
#[cfg(feature = "dxbc")]
pub mod dxbc;
#[cfg(feature = "dxil")]
mod dxil;
#[cfg(all(feature = "dxbc", feature = "d3d9"))]
pub mod level9;
#[cfg(feature = "spirv")]
mod spirv;

use hlslc_base::source::Location;
use hlslc_diagnostics::message::api as message;
use hlslc_diagnostics::{Diagnostics, Reported};

use crate::job::BackEnd;
use crate::options::{Options, Target};

/// Which options it serves, and the back end or else a Cargo feature that it lacks.
type Row = (fn(&Options) -> bool, Result<&'static BackEnd, &'static str>);

macro_rules! built {
    ($module:ident) => { Ok(&$module::BACK_END) };
    ($module:ident, $feature:literal $(, $rest:literal)*) => {{
        #[cfg(feature = $feature)]
        let found = built!($module $(, $rest)*);
        #[cfg(not(feature = $feature))]
        let found = Err($feature);
        found
    }};
}

/// The first row that serves the options counts.
const TABLE: &[Row] = &[
    (|options| options.target == Target::SpirV, built!(spirv, "spirv")),
    (|options| options.profile.0.is_model_6(), built!(dxil, "dxil")),
    (|options| options.profile.0.is_direct3d9(), built!(d3d9, "d3d9")),
    (|options| options.profile.0.is_level9(), built!(level9, "dxbc", "d3d9")),
    (|_| true, built!(dxbc, "dxbc")),
];

pub fn find(options: &Options, diagnostics: &mut Diagnostics) -> Result<&'static BackEnd, Reported> {
    let (_, found) = TABLE.iter().find(|(serves, _)| serves(options)).expect("the last row serves all");
    found.map_err(|feature| diagnostics.fail(message::left_out(Location::NONE, feature)))
}
