//! What a comparison finds.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// `arms` is how many arms of the first shader's branches were taken, and how many there are.
    Same {
        trials: u32,
        arms: (usize, usize),
    },
    Different(String),
    Unknown(String),
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Same { trials, arms: (taken, all) } => {
                write!(f, "no difference in {trials} trials, which took {taken} of {all} arms of branches")
            }
            Self::Different(how) => write!(f, "different: {how}"),
            Self::Unknown(why) => write!(f, "cannot tell: {why}"),
        }
    }
}
