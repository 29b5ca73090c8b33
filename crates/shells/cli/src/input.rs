//! Reads the files that the command line names. An error is the message to show.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

/// The name of standard input or output.
pub const STANDARD_STREAM: &str = "-";

pub fn unreadable(path: impl AsRef<Path>, error: &io::Error) -> String {
    format!("cannot read '{}': {error}", path.as_ref().display())
}

pub fn read(path: impl AsRef<Path>) -> Result<Vec<u8>, String> {
    fs::read(&path).map_err(|error| unreadable(path, &error))
}

pub fn read_file_or_standard_input(path: &str) -> Result<Vec<u8>, String> {
    if path != STANDARD_STREAM {
        return read(path);
    }
    let mut contents = Vec::new();
    io::stdin().read_to_end(&mut contents).map_err(|error| unreadable(path, &error))?;
    Ok(contents)
}

/// UTF-8 or UTF-16, without its byte order mark or what some editors put at the end.
pub fn read_text(path: impl AsRef<Path>) -> Result<String, String> {
    let bytes = read(path)?;
    let text = hlslc_base::source::from_utf16(&bytes).unwrap_or_else(|| String::from_utf8_lossy(&bytes).into());
    Ok(text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\x1a']).into())
}

/// A path written for Windows, in this system's spelling. A name that does have a backslash stays.
pub fn native_path(path: String) -> String {
    if cfg!(windows) || !path.contains('\\') || Path::new(&path).exists() { path } else { path.replace('\\', "/") }
}
