//! A row of a table of options, and how the words of a command line are matched to one.

use crate::request::Refusal;

/// A name, its line of help, and what it does to a `T`. A name that starts with `/` may be written with `-` too.
pub type Flag<T> = (&'static str, &'static str, Meaning<T>);

/// The text in a variant names its values in the help, and has a word for each.
pub enum Meaning<T> {
    Switch(fn(&mut T)),
    /// Keeps a value that follows directly, or as the next word.
    Text(&'static str, fn(&mut T) -> &mut Option<String>),
    /// Makes sense of a value that follows directly, or as the next word.
    Value(&'static str, fn(&mut T, String) -> Result<(), String>),
    /// Makes sense of a value that follows directly.
    Joined(&'static str, fn(&mut T, String) -> Result<(), String>),
    /// Makes sense of the next words.
    Words(&'static str, fn(&mut T, &[String]) -> Option<()>),
    /// Accepted with its words, which change nothing.
    Hint(&'static str),
    /// DXC obeys it, and hlslc cannot yet.
    NotBuilt,
}

impl<T> Meaning<T> {
    pub fn placeholder(&self) -> &'static str {
        match self {
            Self::Text(text, _) | Self::Value(text, _) | Self::Joined(text, _) => text,
            Self::Words(text, _) | Self::Hint(text) => text,
            Self::Switch(_) | Self::NotBuilt => "",
        }
    }

    /// Whether this text may follow the flag's name in one word. Callers of the library write `"-HV 2021"`.
    fn may_join(&self, text: &str) -> bool {
        let has_one_value = self.placeholder().split_whitespace().count() == 1;
        matches!(self, Self::Text(..) | Self::Value(..) | Self::Joined(..)) || has_one_value && text.starts_with(' ')
    }
}

/// The flag that a word spells, and the value joined to it. Of several, the one with the longest name.
pub fn find<'a, T>(table: &'static [Flag<T>], word: &'a str) -> Option<(&'static Flag<T>, &'a str)> {
    let body = word.strip_prefix(['-', '/'])?;
    let starts_alike = table.iter().filter(|(name, ..)| name.as_bytes().get(1) == body.as_bytes().first());
    let matches = starts_alike.filter_map(|flag @ (name, _, meaning)| {
        let joined = body.strip_prefix(&name[1..])?;
        let fits = (word.starts_with('-') || name.starts_with('/')) && (joined.is_empty() || meaning.may_join(joined));
        if fits { Some((flag, joined)) } else { None }
    });
    matches.min_by_key(|(_, joined)| joined.len())
}

/// `rest` is the words after the flag's own.
pub fn obey<T>(
    (name, _, meaning): &Flag<T>,
    joined: &str,
    rest: &mut dyn Iterator<Item = String>,
    subject: &mut T,
) -> Result<(), Refusal> {
    let placeholder = meaning.placeholder();
    let needs = || Refusal::Invalid(format!("-{} needs to be followed by: {placeholder}", &name[1..]));
    let first = joined.trim_start_matches(' ');
    let first = if first.is_empty() { None } else { Some(first.to_owned()) };
    let take = |count| {
        let words: Vec<_> = first.into_iter().chain(rest).take(count).collect();
        if words.len() == count { Ok(words) } else { Err(needs()) }
    };
    match meaning {
        Meaning::Switch(set) => set(subject),
        Meaning::Text(_, field) => *field(subject) = Some(take(1)?.remove(0)),
        Meaning::Value(_, set) => set(subject, take(1)?.remove(0))?,
        Meaning::Joined(_, set) => set(subject, joined.into())?,
        Meaning::Words(_, set) => set(subject, &take(placeholder.split_whitespace().count())?).ok_or_else(needs)?,
        Meaning::Hint(_) => _ = take(placeholder.split_whitespace().count())?,
        Meaning::NotBuilt => return Err(Refusal::NotBuilt(format!("the option -{}", &name[1..]))),
    }
    Ok(())
}

/// A line for each flag that has help.
pub fn help<T>(table: &[Flag<T>]) -> String {
    let line = |(name, help, meaning): &Flag<T>| {
        let gap = if matches!(meaning, Meaning::Joined(..)) { "" } else { " " };
        format!("  {:<27} {help}\n", format!("-{}{gap}{}", &name[1..], meaning.placeholder()))
    };
    table.iter().filter(|(_, help, _)| !help.is_empty()).map(line).collect()
}

/// The end of a message about a wrong name, if a right one is near it.
pub fn suggestion(wrong: &str, names: impl Iterator<Item = String>) -> String {
    const MOST_EDITS: usize = 2;
    let wrong = wrong.to_lowercase();
    let edits = |name: &String| strsim::osa_distance(&wrong, &name.to_lowercase());
    match names.min_by_key(edits) {
        Some(name) if edits(&name) <= MOST_EDITS => format!("; did you mean '{name}'?"),
        _ => String::new(),
    }
}
