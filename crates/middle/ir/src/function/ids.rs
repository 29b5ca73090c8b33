//! The ids of what a function holds.

use hlslc_base::define_id;

define_id! {
    /// An instruction, and its result.
    pub struct Value;
    pub struct ArrayId;
    pub struct SharedId;
    pub struct MessageId;
    /// One meeting of the elaborator with a loop of the source. A later stage asks by this for the loop to be unrolled.
    pub struct LoopSite;
}

impl Value {
    #[inline]
    pub const fn next(self) -> Self {
        Self::new(self.index() + 1)
    }
}
