//! fxc's command-line syntax.

use std::path::Path;

use hlslc::{DumpIr, Options, Profile, Source, SpirvOptions, Target};
use hlslc_bytecode::Style;

use crate::depfile::Depfile;
use crate::flags::{Effect, FLAGS, Flag, binding_shift, register_binding};
use crate::input;
use crate::parts::Parts;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Action {
    #[default]
    Compile,
    /// `/dumpbin`
    Load,
    Help,
    Version,
}

/// All that a command line asks for.
#[derive(Debug, Default)]
pub struct Command {
    pub action: Action,
    pub inputs: Vec<String>,
    /// The last option that looks like a Unix path, as `/Data/a.hlsl` does, but names no file.
    pub lost_path: Option<String>,
    pub profile: Option<Profile>,
    pub entry_point: Option<String>,
    /// Changes to the default options, in order.
    pub settings: Vec<fn(&mut Options)>,
    pub skip_passes: Vec<String>,
    pub wants_spirv: bool,
    pub spirv: SpirvOptions,
    pub defines: Vec<String>,
    pub include_folders: Vec<String>,
    pub shows_includes: bool,
    pub object: Option<String>,
    pub listing: Option<String>,
    pub hexadecimal_listing: Option<String>,
    pub style: Style,
    pub debug_file: Option<String>,
    pub parts: Parts,
    pub header: Option<String>,
    pub variable: Option<String>,
    pub messages: Option<String>,
    pub preprocessed: Option<String>,
    pub depfile: Depfile,
    pub response_files: Vec<String>,
}

impl Command {
    pub fn set_profile(&mut self, name: String) -> Result<(), String> {
        let advice = || match name.contains("_6_") {
            true => "; shader model 6 needs DXC".into(),
            false => suggestion(&name, Profile::all().map(|profile| profile.to_string())),
        };
        self.profile = Some(name.parse().map_err(|error| format!("{error}{}", advice()))?);
        Ok(())
    }

    pub fn input(&self) -> Result<&str, String> {
        match (&self.inputs[..], &self.lost_path) {
            ([path], _) => Ok(path),
            ([], None) => Err("no input file".into()),
            ([], Some(word)) => Err(format!("no input file: '{word}' does not exist, so it is taken for an option")),
            ([first, second, ..], _) => Err(format!("more than one input file: '{first}' and '{second}'")),
        }
    }

    /// The files that it reads, but for the input and what that includes.
    pub fn other_inputs(&self) -> impl Iterator<Item = &String> {
        let Parts { new_private_data, new_root_signature, tested_root_signature, .. } = &self.parts;
        self.response_files.iter().chain(new_private_data).chain(new_root_signature).chain(tested_root_signature)
    }

    /// What it writes from the bytecode, that first.
    pub fn bytecode_outputs(&self) -> Vec<&str> {
        let Self { object, header, listing, hexadecimal_listing, .. } = self;
        let paths = object.iter().chain(self.parts.outputs()).chain(header).chain(listing).chain(hexadecimal_listing);
        paths.map(String::as_str).chain(self.debug_file()).collect()
    }

    /// Given a folder, fxc invents a name, which no build can be waiting for.
    pub fn debug_file(&self) -> Option<&str> {
        self.debug_file.as_deref().filter(|path| !path.ends_with(['/', '\\']))
    }

    /// Whether it has an input or an output, or takes a part of the bytecode from a file.
    pub fn names_files(&self) -> bool {
        !self.inputs.is_empty()
            || !self.bytecode_outputs().is_empty()
            || self.other_inputs().count() > self.response_files.len()
            || [&self.debug_file, &self.messages, &self.preprocessed].into_iter().any(Option::is_some)
            || self.depfile != Depfile::default()
    }

    /// Whether it asks for something of the bytecode other than a plain listing.
    pub fn has_result(&self) -> bool {
        [&self.object, &self.header, &self.hexadecimal_listing].into_iter().any(Option::is_some)
            || self.parts.has_result()
            || self.options().is_ok_and(|options| options.dump_ir != DumpIr::Nothing)
    }

    /// A macro with no `=` is 1.
    pub fn define<'a>(&self, source: Source<'a>) -> Source<'a> {
        self.defines.iter().fold(source, |source, define| {
            let (name, text) = define.split_once('=').unwrap_or((define, "1"));
            source.define(name, text)
        })
    }

    pub fn options(&self) -> Result<Options, String> {
        let mut options = Options::new(self.profile.ok_or("no target: name one with /T, such as /T ps_5_0")?);
        options.entry_point = self.entry_point.clone().unwrap_or(options.entry_point);
        options.target = if self.wants_spirv { Target::SpirV } else { Target::Direct3D };
        options.spirv = self.spirv.clone();
        options.skip_passes = self.skip_passes.clone();
        self.settings.iter().for_each(|set| set(&mut options));
        Ok(options)
    }
}

pub fn parse(words: Vec<String>) -> Result<Command, String> {
    let mut command =
        Command { action: if words.is_empty() { Action::Help } else { Action::Compile }, ..Command::default() };
    let mut words = with_response_files(words, &mut command.response_files)?.into_iter();
    while let Some(word) = words.next() {
        let Some((flag, attached)) = recognise(&word)? else {
            command.inputs.push(word);
            continue;
        };
        if word.starts_with('/') && attached.find('/').is_some_and(|at| at > 0) {
            command.lost_path = Some(word.clone());
        }
        match flag.effect {
            Effect::Switch(set) => set(&mut command),
            Effect::Sets(set) => command.settings.push(set),
            Effect::Value(placeholder, set) => {
                let value = if attached.is_empty() { words.next() } else { Some(attached.into()) };
                set(&mut command, value.ok_or_else(|| format!("{} needs a {placeholder} after it", flag.name))?)?;
            }
            Effect::Shift(registers) => {
                let shift = binding_shift(registers, [words.next(), words.next()]);
                command
                    .spirv
                    .shifts
                    .push(shift.ok_or_else(|| format!("{} needs a number, then a space or 'all'", flag.name))?);
            }
            Effect::BindGlobals => {
                let [binding, set] = [words.next(), words.next()].map(|word| word?.parse().ok());
                let place = binding.zip(set).ok_or_else(|| format!("{} needs a binding and a set", flag.name))?;
                command.spirv.globals_binding = Some(place);
            }
            Effect::BindRegister => {
                let binding = register_binding(std::array::from_fn(|_| words.next()));
                let advice = || format!("{} needs a register such as t1, its space, a binding and a set", flag.name);
                command.spirv.register_bindings.push(binding.ok_or_else(advice)?);
            }
            Effect::Hint => {}
            Effect::Missing => return Err(format!("fxc's option {} is not supported", flag.name)),
        }
    }
    command.parts.take_file(&mut command.inputs);
    for path in command.inputs.iter_mut().chain(&mut command.include_folders) {
        *path = input::native_path(std::mem::take(path));
    }
    Ok(command)
}

/// The flag that a word spells and the value joined to it, or `None` if the word is a file.
fn recognise(word: &str) -> Result<Option<(&'static Flag, &str)>, String> {
    let Some(body) = word.strip_prefix(['/', '-']).filter(|body| !body.is_empty()) else { return Ok(None) };
    // fxc takes its options in any letter case.
    if let Some(flag) = FLAGS.iter().find(|flag| flag.name[1..].eq_ignore_ascii_case(body)) {
        return Ok(Some((flag, "")));
    }
    // `/Data/a.hlsl` may be a Unix path or a define. Only the disk can tell.
    let may_be_path = word.starts_with('/');
    if may_be_path && Path::new(word).exists() {
        return Ok(None);
    }
    let takes_value = FLAGS.iter().filter(|flag| matches!(flag.effect, Effect::Value(..) | Effect::Missing));
    let joined = takes_value.filter_map(|flag| Some((flag, body.strip_prefix(&flag.name[1..])?)));
    match joined.min_by_key(|(_, value)| value.len()) {
        Some((flag, value)) if flag.name.starts_with("--") || flag.name.starts_with("-fspv") => {
            Ok(Some((flag, value.strip_prefix('=').unwrap_or(value))))
        }
        Some((flag, value)) => Ok(Some((flag, value.strip_prefix(':').unwrap_or(value)))),
        None if may_be_path && body.contains(['/', '.']) => Ok(None),
        None => {
            let names = FLAGS.iter().map(|flag| flag.name.to_owned());
            Err(format!("unknown option '{word}'{}", suggestion(word, names)))
        }
    }
}

fn suggestion(wrong: &str, names: impl Iterator<Item = String>) -> String {
    const MOST_EDITS: usize = 2;
    let wrong = wrong.to_lowercase();
    let nearest =
        names.map(|name| (strsim::osa_distance(&wrong, &name.to_lowercase()), name)).min_by_key(|pair| pair.0);
    nearest
        .filter(|pair| pair.0 <= MOST_EDITS)
        .map_or_else(String::new, |(_, name)| format!("; did you mean '{name}'?"))
}

fn with_response_files(words: Vec<String>, paths: &mut Vec<String>) -> Result<Vec<String>, String> {
    let mut all = Vec::new();
    for word in words {
        let Some(path) = word.strip_prefix('@') else {
            all.push(word);
            continue;
        };
        let path = input::native_path(path.into());
        all.extend(split(&input::read_text(&path)?));
        paths.push(path);
    }
    Ok(all)
}

/// The words of a response file. As on Windows, double quotes keep spaces in a word, and backslashes before a quote
/// escape it and one another.
fn split(text: &str) -> Vec<String> {
    let (mut words, mut word, mut is_quoted) = (Vec::new(), None::<String>, false);
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' => {
                let run = 1 + std::iter::from_fn(|| characters.next_if_eq(&'\\')).count();
                let kept = if characters.peek() == Some(&'"') { run / 2 } else { run };
                word.get_or_insert_default().extend(std::iter::repeat_n('\\', kept));
                word.get_or_insert_default().extend(characters.next_if(|&next| next == '"' && run % 2 == 1));
            }
            '"' => (is_quoted, word) = (!is_quoted, Some(word.unwrap_or_default())),
            _ if character.is_whitespace() && !is_quoted => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(line: &str) -> Result<Command, String> {
        parse(split(line))
    }

    #[test]
    fn a_value_follows_directly_or_after_a_space_or_a_colon() {
        for line in ["/T ps_4_0 /E go /Fo /tmp/o a", "a -Tps_4_0 -Ego -Fo/tmp/o", "/T:ps_4_0 a /E:go /fo /tmp/o"] {
            let command = check(line).unwrap();
            let options = command.options().unwrap();
            assert_eq!((options.profile.to_string(), options.entry_point), ("ps_4_0".into(), "go".into()));
            assert_eq!((command.inputs, command.object), (vec!["a".into()], Some("/tmp/o".into())));
        }
    }

    #[test]
    fn long_options_take_an_equals_sign() {
        assert_eq!(check("--skip-pass a --skip-pass=b").unwrap().skip_passes, ["a", "b"]);
    }

    #[test]
    fn an_absolute_path_is_an_input() {
        assert_eq!(check("/home/a.hlsl - /DX=1/2").unwrap().inputs, ["/home/a.hlsl", "-"]);
    }

    #[test]
    fn mistakes_are_explained() {
        assert_eq!(check("/nolog").unwrap_err(), "unknown option '/nolog'; did you mean '/nologo'?");
        assert_eq!(check("/Tps_50").unwrap_err(), "unrecognized compiler target 'ps_50'; did you mean 'ps_5_0'?");
        assert!(check("/Tps_6_0").unwrap_err().ends_with("shader model 6 needs DXC"));
        assert_eq!(check("/Fo").unwrap_err(), "/Fo needs a file after it");
        assert_eq!(check("/compress").unwrap_err(), "fxc's option /compress is not supported");
    }

    #[test]
    fn quotes_keep_spaces_in_a_response_file() {
        assert_eq!(split("/I\"a b\\c\"\r\n/DX=\\\"y\\\" \"\""), ["/Ia b\\c", "/DX=\"y\"", ""]);
        assert_eq!(split(r#"/I"\\a\\" b"#), [r"/I\\a\", "b"]);
    }
}
