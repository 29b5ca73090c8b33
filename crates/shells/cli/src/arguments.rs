//! Chooses the command line, and reads fxc's.

use std::path::Path;

use hlslc_dxc::{Refusal, shared, suggestion};

use crate::command::{Action, Command, Syntax};
use crate::flags::{FLAGS, Flag, Meaning};
use crate::{dxc, input};

/// A profile of Shader Model 6 makes the words DXC's, whatever `syntax` is.
pub fn parse(words: Vec<String>, syntax: Syntax) -> Result<Command, Refusal> {
    let (is_empty, mut response_files) = (words.is_empty(), Vec::new());
    let words = with_response_files(words, &mut response_files)?;
    let mut command = match syntax {
        _ if is_empty => Command { action: Action::Help, ..Command::new(syntax) },
        Syntax::Fxc if !hlslc_dxc::names_model_6(&words) => parse_fxc(words)?,
        _ => dxc::parse(words)?,
    };
    for path in command.inputs.iter_mut().chain(&mut command.include_folders) {
        *path = input::native_path(std::mem::take(path));
    }
    Ok(Command { response_files, ..command })
}

fn parse_fxc(words: Vec<String>) -> Result<Command, Refusal> {
    let (mut command, mut words) = (Command::new(Syntax::Fxc), words.into_iter());
    while let Some(word) = words.next() {
        if shared::read_as_fxc(&word, &mut words, &mut command.options)? {
            continue;
        }
        let Some(((name, _, meaning), attached)) = recognise(&word)? else {
            command.inputs.push(word);
            continue;
        };
        if word.starts_with('/') && attached.find('/').is_some_and(|at| at > 0) {
            command.lost_path = Some(word.clone());
        }
        let mut value = |placeholder| match attached {
            "" => words.next().ok_or_else(|| format!("{name} needs a {placeholder} after it")),
            _ => Ok(attached.into()),
        };
        match *meaning {
            Meaning::Switch(set) => set(&mut command),
            Meaning::Sets(set) => set(&mut command.options),
            Meaning::Text(placeholder, field) => *field(&mut command) = Some(value(placeholder)?),
            Meaning::List(placeholder, field) => field(&mut command).push(value(placeholder)?),
            Meaning::Value(placeholder, set) => set(&mut command, value(placeholder)?)?,
            Meaning::Hint => {}
            Meaning::Missing => return Err(format!("fxc's option {name} is not supported").into()),
        }
    }
    command.parts.take_file(&mut command.inputs);
    Ok(command)
}

/// The flag that a word spells and the value joined to it, or `None` if the word is a file.
fn recognise(word: &str) -> Result<Option<(&'static Flag, &str)>, String> {
    let Some(body) = word.strip_prefix(['/', '-']).filter(|body| !body.is_empty()) else { return Ok(None) };
    // fxc takes its options in any letter case.
    if let Some(flag) = FLAGS.iter().find(|(name, ..)| name[1..].eq_ignore_ascii_case(body)) {
        return Ok(Some((flag, "")));
    }
    // `/Data/a.hlsl` may be a Unix path or a define. Only the disk can tell.
    let may_be_path = word.starts_with('/');
    if may_be_path && Path::new(word).exists() {
        return Ok(None);
    }
    let takes_value = |it: &Meaning| matches!(it, Meaning::Text(..) | Meaning::List(..) | Meaning::Value(..));
    let joinable = FLAGS.iter().filter(|(.., meaning)| takes_value(meaning) || matches!(meaning, Meaning::Missing));
    let joined = joinable.filter_map(|flag @ (name, ..)| Some((flag, body.strip_prefix(&name[1..])?)));
    match joined.min_by_key(|(_, value)| value.len()) {
        Some((flag, value)) => Ok(Some((flag, value.strip_prefix(':').unwrap_or(value)))),
        None if may_be_path && body.contains(['/', '.']) => Ok(None),
        None => {
            let names = FLAGS.iter().map(|flag| flag.0.into()).chain(shared::names());
            Err(format!("unknown option '{word}'{}", suggestion(word, names)))
        }
    }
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
        parse(split(line), Syntax::Fxc).map_err(|refusal| refusal.to_string().replacen("error: ", "", 1))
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
        assert_eq!(check("--skip-pass a --skip-pass=b").unwrap().options.skip_passes, ["a", "b"]);
    }

    #[test]
    fn an_absolute_path_is_an_input() {
        assert_eq!(check("/home/a.hlsl - /DX=1/2").unwrap().inputs, ["/home/a.hlsl", "-"]);
    }

    #[test]
    fn mistakes_are_explained() {
        assert_eq!(check("/nolog").unwrap_err(), "unknown option '/nolog'; did you mean '/nologo'?");
        assert_eq!(check("/Tps_50").unwrap_err(), "unrecognized compiler target 'ps_50'; did you mean 'ps_5_0'?");
        assert_eq!(check("/Fo").unwrap_err(), "/Fo needs a file after it");
        assert_eq!(check("/compress").unwrap_err(), "fxc's option /compress is not supported");
    }

    #[test]
    fn quotes_keep_spaces_in_a_response_file() {
        assert_eq!(split("/I\"a b\\c\"\r\n/DX=\\\"y\\\" \"\""), ["/Ia b\\c", "/DX=\"y\"", ""]);
        assert_eq!(split(r#"/I"\\a\\" b"#), [r"/I\\a\", "b"]);
    }
}
