//! How a command ends, if not well.

/// Why the program ends with a status other than 0.
#[derive(Debug)]
pub enum Failure {
    /// What went wrong has been shown.
    Shown,
    Message(String),
    /// The outcome has been shown, and has a status of its own.
    Status(u8),
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Message(message)
    }
}
