//! Where in the source an instruction comes from.

use hlslc_base::source::Location;

/// One vector operation of the source. Its lanes are scalar instructions that share this, and mostly follow one
/// another: the back ends start from that to make vectors again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Group(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// For messages alone. It has no effect on the code.
    pub location: Location,
    pub group: Group,
}
