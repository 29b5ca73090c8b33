//! Legalises a function for Direct3D 9, which has floats alone. Afterwards:
//!
//! - integers are whole floats and bools are 0 or 1;
//! - a bool is left only as what an `if` or a `discard` tests: a comparison of floats, a `b#` register (`ine` of an
//!   integer uniform), or `counted`;
//! - an integer is left only as a row: `ftoi` of a float that is whole, perhaps plus a constant. An `imin` between the
//!   two changes nothing, and only tells how far the row reaches;
//! - `select`, division, roots and rounding are spelt in instructions that exist, and angles lie within a turn;
//! - a `sample` with a level divides its coordinates by it.

mod expand;
mod factors;
mod floats;
mod precomputed;
mod truth;

use hlslc_opt::Step;

pub use self::precomputed::read_precomputed;

pub const STEPS: &[Step] = &[Step { name: "floats", run: floats::run }];
