//! Writes output files so that a failed run leaves the old ones as they were.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// The name of standard input or output.
pub const STANDARD_STREAM: &str = "-";

/// Writes to standard output. A reader that has seen enough is no error.
pub fn print(bytes: &[u8]) -> Result<(), String> {
    match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(format!("cannot write the output: {error}")),
        _ => Ok(()),
    }
}

/// The files that a run is to write.
#[derive(Default)]
pub struct Outputs(Vec<(String, Vec<u8>)>);

impl Outputs {
    pub fn add(&mut self, path: &str, contents: impl Into<Vec<u8>>) {
        self.0.push((path.into(), contents.into()));
    }

    pub fn add_first(&mut self, path: &str, contents: Vec<u8>) {
        self.0.insert(0, (path.into(), contents));
    }

    pub fn first_file(&self) -> Option<&str> {
        self.0.iter().map(|(path, _)| path.as_str()).find(|path| *path != STANDARD_STREAM)
    }

    /// Writes each file beside its place, and only when all are whole moves them there.
    pub fn commit(self) -> Result<(), String> {
        let failure = |path: &str, error: io::Error| format!("cannot write '{path}': {error}");
        let mut staged = Vec::new();
        for (path, contents) in &self.0 {
            if path == STANDARD_STREAM {
                print(contents)?;
            } else if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
                // A device or a pipe must be written, not replaced.
                fs::write(path, contents).map_err(|error| failure(path, error))?;
            } else {
                let place = fs::canonicalize(path).unwrap_or_else(|_| PathBuf::from(path));
                staged.push((stage(&place, contents).map_err(|error| failure(path, error))?, place, path));
            }
        }
        staged.into_iter().try_for_each(|(file, place, path)| {
            file.persist(place).map(drop).map_err(|error| failure(path, error.error))
        })
    }
}

fn stage(place: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    // Creating the file here gives it the usual permissions, not a temporary file's private ones.
    let folder = place.parent().unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new().prefix(".hlslc").make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(contents)?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_failure_leaves_every_file_as_it_was() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
        fs::write(path("old"), "old").unwrap();
        let mut outputs = Outputs::default();
        outputs.add(&path("old"), "new");
        outputs.add(&path("no/such/folder"), "new");
        assert!(outputs.commit().unwrap_err().starts_with("cannot write"));
        assert_eq!(fs::read(path("old")).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
