//! What a listing shows.

/// Offsets are in bytes, from the program's first token.
#[derive(Clone, Debug, Default)]
pub struct Style {
    /// `/Ni`
    pub numbers: bool,
    /// `/No`
    pub offsets: bool,
    /// `/Lx`
    pub hexadecimal_literals: bool,
    /// It follows the name of the compiler, as it is.
    pub comment: String,
    /// No comments before the code.
    pub only_code: bool,
    /// Before model 4, no default values.
    pub hides_defaults: bool,
    /// `/Fx`: from model 4 on, each statement is followed by its tokens.
    pub tokens: bool,
    /// From model 4 on, only a region is shown. The version and each declaration count as statements.
    pub first_offset: usize,
    pub most_statements: Option<usize>,
}

impl Style {
    /// What stands before a statement. Only an instruction has a number.
    pub(crate) fn margin(&self, number: Option<usize>, offset: usize) -> String {
        let number = match number {
            _ if !self.numbers => String::new(),
            Some(number) => format!("{number:4}{} ", if self.offsets { ' ' } else { ':' }),
            None => " ".repeat(6),
        };
        if self.offsets { format!("{number}{offset:#010X}: ") } else { number }
    }
}

pub struct Listing {
    pub text: String,
    /// Just past the last statement shown.
    pub end_offset: usize,
}
