//! Where the path of an output leads, and whether an input or another output is there too.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::input::STANDARD_STREAM;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

#[derive(Debug, PartialEq, Eq)]
pub enum Destination {
    StandardOutput,
    StandardError,
    /// A device, a pipe or an open descriptor, which is written to and never replaced.
    Stream(PathBuf),
    /// The file to make or replace, at the end of any links.
    File(PathBuf),
}

impl Destination {
    pub fn of(path: &str) -> Self {
        if path == STANDARD_STREAM {
            return Self::StandardOutput;
        }
        let mut path = PathBuf::from(path);
        for _ in 0..MOST_LINKS {
            let Ok(entry) = fs::symlink_metadata(&path) else { return Self::File(path) };
            // What a descriptor is redirected to may be a log, which others write to as well.
            if (entry.is_symlink() || path.starts_with("/dev")) && is_descriptor(&path) {
                return match path.file_name().and_then(|name| name.to_str()) {
                    Some("1") => Self::StandardOutput,
                    Some("2") => Self::StandardError,
                    _ => Self::Stream(path),
                };
            }
            if entry.is_file() {
                return Self::File(path);
            }
            let Ok(target) = fs::read_link(&path) else { break };
            path = folder_of(&path).join(target);
        }
        Self::Stream(path)
    }

    pub fn file(self) -> Option<PathBuf> {
        if let Self::File(path) = self { Some(path) } else { None }
    }
}

fn is_descriptor(path: &Path) -> bool {
    fs::canonicalize("/dev/fd").is_ok_and(|descriptors| descriptors == real_path(folder_of(path)))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The one spelling of a path, whose end need not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    let Some(last) = path.components().next_back() else { return real_path(Path::new(".")) };
    fs::canonicalize(path).unwrap_or_else(|_| match last {
        Component::Normal(name) => real_path(folder_of(path)).join(name),
        Component::ParentDir => folder_of(&real_path(folder_of(path))).into(),
        _ => path.into(),
    })
}

/// Refuses an output that would replace an input or another output.
pub fn check_apart(outputs: &[&str], inputs: &[&Path]) -> Result<(), String> {
    let files: Vec<_> = outputs.iter().filter_map(|&path| Some((path, Destination::of(path).file()?))).collect();
    for (at, (path, file)) in files.iter().enumerate() {
        if files[..at].iter().any(|(_, other)| is_same_place(file, other)) {
            return Err(format!("more than one output is to be written to '{path}'"));
        }
        // Resolving a path takes a call for each folder, so the sizes are compared first.
        let size = |path: &Path| fs::metadata(path).map(|entry| entry.len()).ok();
        if let Some(old_size) = size(file)
            && let Some(input) = inputs.iter().find(|it| size(it) == Some(old_size) && real_path(it) == real_path(file))
        {
            return Err(replaces_input(path, input));
        }
    }
    Ok(())
}

pub fn replaces_input(output: &str, input: &Path) -> String {
    format!("the output '{output}' would replace the input '{}'", input.display())
}

fn is_same_place(first: &Path, second: &Path) -> bool {
    let name = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if cfg!(any(windows, target_vendor = "apple")) { name.to_lowercase() } else { name.into_owned() }
    };
    name(first) == name(second) && real_path(folder_of(first)) == real_path(folder_of(second))
}
