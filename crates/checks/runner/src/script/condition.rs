//! The conditions of `if(...)` and `fail(...)`.

use hlslc_target::Model;

use super::words;

/// Terms joined by `&`, and those by `|`. A term is `sm<N`, `sm>=N` or a tag, and `!` before it turns it round.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    Never,
    Always,
    When(String),
}

impl Condition {
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::When(first), Self::When(second)) => Self::When(format!("{first}|{second}")),
            (Self::Never, only) | (only, Self::Never) => only,
            _ => Self::Always,
        }
    }

    pub fn holds(&self, model: Model, tags: &[&str]) -> bool {
        let term = |term: &str| {
            let name = term.trim().trim_start_matches('!');
            let bound = |prefix| name.strip_prefix(prefix).and_then(words::model);
            let is_true = bound("sm<").is_some_and(|bound| model < bound)
                || bound("sm>=").is_some_and(|bound| model >= bound)
                || tags.contains(&name);
            is_true != term.trim().starts_with('!')
        };
        match self {
            Self::Never => false,
            Self::Always => true,
            Self::When(text) => text.split('|').any(|terms| terms.split('&').all(term)),
        }
    }

    /// Whether it holds whatever the device.
    pub fn holds_for(&self, model: Model) -> bool {
        self.holds(model, &[])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn and_binds_tighter_than_or() {
        let holds = |text: &str| Condition::When(text.into()).holds(Model::V4_1, &["vulkan"]);
        assert!(holds("sm>=6 & metal | sm<5 & !metal") && holds("sm>=4.1 & vulkan"));
        assert!(!holds("sm<4.1 | !vulkan") && !holds("vulkan & metal"));
    }
}
