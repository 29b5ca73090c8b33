//! What the checker is told besides the source.

use hlslc_target::{Language, Model, Profile, Switches};

use crate::types::Majority;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub profile: Profile,
    pub language: Language,
    /// `/Zpr` or `/Zpc`: the majority of matrices that neither a modifier nor a pragma decides.
    pub majority: Majority,
    /// For an effect: the value that a name has in a state, given the model, the state and the name.
    pub named_values: Option<NamedValues>,
    /// A payload says which stages read and write each of its fields.
    pub has_payload_qualifiers: bool,
}

pub type NamedValues = fn(Model, &str, &str) -> Option<u32>;

impl Options {
    pub fn new(profile: Profile, switches: Switches) -> Self {
        Self {
            profile,
            language: Language::new(profile, switches),
            majority: Majority::Column,
            named_values: None,
            has_payload_qualifiers: false,
        }
    }
}
