//! Writes output files so that a failed run leaves the old ones as they were.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::TempPath;

use crate::destination::{Destination, folder_of};

/// Writes to standard output. A reader that has seen enough is no error.
pub fn print(text: impl AsRef<[u8]>) -> Result<(), String> {
    match io::stdout().write_all(text.as_ref()).and_then(|()| io::stdout().flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(format!("cannot write the output: {error}")),
        _ => Ok(()),
    }
}

/// The paths and contents of the files that a run is to write.
pub type Outputs<'a> = Vec<(&'a str, Vec<u8>)>;

/// Writes each file beside its place, and only when all are whole moves them there.
pub fn commit(outputs: &[(&str, Vec<u8>)]) -> Result<(), String> {
    let (mut staged, mut streams) = (Vec::new(), Vec::new());
    for (path, contents) in outputs {
        match Destination::of(path) {
            Destination::File(place) => {
                staged.push((stage(&place, contents).map_err(|error| unwritable(path, &error))?, place, path));
            }
            stream => streams.push((stream, contents, path)),
        }
    }
    for (stream, contents, path) in streams {
        let append = |path| fs::File::options().append(true).open(path)?.write_all(contents);
        let written = match stream {
            Destination::StandardError => io::stderr().write_all(contents),
            Destination::Stream(path) => append(path),
            _ => Ok(print(contents)?),
        };
        written.map_err(|error| unwritable(path, &error))?;
    }
    staged.iter().try_for_each(|(file, place, path)| replace(file, place).map_err(|error| unwritable(path, &error)))
}

pub fn unwritable(path: impl AsRef<Path>, error: &io::Error) -> String {
    format!("cannot write '{}': {error}", path.as_ref().display())
}

/// Writes a file beside its place.
pub fn stage(place: &Path, contents: &[u8]) -> io::Result<TempPath> {
    // Creating the file here gives it the usual permissions, not a temporary file's private ones.
    let folder = folder_of(place);
    let mut file = tempfile::Builder::new().prefix(".hlslc").make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(contents)?;
    Ok(file.into_temp_path())
}

/// Moves a file to its place in one step. It takes the mode of the file that it replaces.
pub fn replace(staged: &Path, place: &Path) -> io::Result<()> {
    let Some(old) = fs::metadata(place).ok().filter(fs::Metadata::is_file) else { return fs::rename(staged, place) };
    fs::set_permissions(staged, old.permissions())?;
    // A rename over an old file makes ext4 start writing to the disk, which takes longer than most shaders do.
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, staged, CWD, place, RenameFlags::EXCHANGE).is_ok() {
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
        let (old, missing) = (path("old"), path("no/such/folder"));
        assert!(commit(&[(&old, "new".into()), (&missing, "new".into())]).unwrap_err().starts_with("cannot write"));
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
            commit(&[(link.to_str().unwrap(), contents.into())]).unwrap();
            assert_eq!((link.is_symlink(), fs::read_to_string(&target).unwrap().as_str()), (true, contents));
        }
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
