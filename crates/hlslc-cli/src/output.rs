//! Writes output files so that a failed run leaves the old ones as they were.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::input::STANDARD_STREAM;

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
        let mut staged: Vec<(TempPath, PathBuf, &String)> = Vec::new();
        for (path, contents) in &self.0 {
            if staged.iter().any(|(_, _, other)| *other == path) {
                return Err(format!("more than one output is to be written to '{path}'"));
            } else if path == STANDARD_STREAM {
                print(contents)?;
            } else if let Some(place) = place_of(Path::new(path)) {
                staged.push((stage(&place, contents).map_err(|error| unwritable(path, &error))?, place, path));
            } else {
                fs::write(path, contents).map_err(|error| unwritable(path, &error))?;
            }
        }
        staged.iter().try_for_each(|(file, place, path)| replace(file, place).map_err(|error| unwritable(path, &error)))
    }
}

pub fn unwritable(path: impl AsRef<Path>, error: &io::Error) -> String {
    format!("cannot write '{}': {error}", path.as_ref().display())
}

/// The file to replace, at the end of any links. `None` for a device or a pipe, which must be written instead.
fn place_of(path: &Path) -> Option<PathBuf> {
    match fs::symlink_metadata(path) {
        Ok(entry) if entry.is_symlink() => fs::canonicalize(path).ok().filter(|target| target.is_file()),
        Ok(entry) if !entry.is_file() => None,
        _ => Some(path.into()),
    }
}

fn stage(place: &Path, contents: &[u8]) -> io::Result<TempPath> {
    // Creating the file here gives it the usual permissions, not a temporary file's private ones.
    let folder = place.parent().unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new().prefix(".hlslc").make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(contents)?;
    Ok(file.into_temp_path())
}

/// Moves a file to its place in one step.
pub fn replace(staged: &Path, place: &Path) -> io::Result<()> {
    // A rename over an old file makes ext4 start writing to the disk, which takes longer than most shaders do.
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if place.is_file() && renameat_with(CWD, staged, CWD, place, RenameFlags::EXCHANGE).is_ok() {
            return fs::remove_file(staged);
        }
    }
    fs::rename(staged, place)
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

    #[cfg(unix)]
    #[test]
    fn a_link_stays_and_its_target_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let [link, target] = ["link", "target"].map(|name| folder.path().join(name));
        std::os::unix::fs::symlink(&target, &link).unwrap();
        for contents in ["first", "second"] {
            let mut outputs = Outputs::default();
            outputs.add(link.to_str().unwrap(), contents);
            outputs.commit().unwrap();
            assert_eq!((link.is_symlink(), fs::read_to_string(&target).unwrap().as_str()), (true, contents));
        }
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
