//! Positions in the source text.

/// A position in one of the files of a compilation. All files share one range of offsets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location(pub u32);

impl Location {
    /// No place in the source. No file has this offset.
    pub const NONE: Self = Self(0);
}
