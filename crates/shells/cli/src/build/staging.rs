//! Writes the outputs of a build so that no file is ever seen in part, even after a kill.

use std::path::Path;
use std::{fs, io};

use crate::destination::folder_of;
use crate::output;

/// A file has such a name only between being written and being moved to its place.
pub const PREFIX: &str = ".hlslc-staging";

/// Removes what a killed build has left. No other build may be at work in the folder.
pub fn clear(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with(PREFIX) {
            fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()))?;
        }
    }
    Ok(())
}

pub fn write(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    let place = folder.join(name);
    let staged = folder.join(format!("{PREFIX}-{}", rayon::current_thread_index().unwrap_or(0)));
    if !folder_of(&place).is_dir() {
        fs::create_dir_all(folder_of(&place))?;
    }
    let is_new = fs::symlink_metadata(&place).is_err();
    if !is_new && fs::metadata(&place).is_ok_and(|entry| !entry.is_file()) {
        return Err(io::Error::other("it is not a file"));
    }
    let result = match write_whole(if is_new { &place } else { &staged }, bytes) {
        Ok(()) if is_new => return Ok(()),
        Ok(()) => Ok(()),
        Err(_) => fs::write(&staged, bytes),
    };
    result.and_then(|()| output::replace(&staged, &place)).or_else(|error| {
        _ = fs::remove_file(&staged);
        match error.kind() {
            io::ErrorKind::CrossesDevices => output::replace(&output::stage(&place, bytes)?, &place),
            _ => Err(error),
        }
    })
}

/// Makes a file that has no name until it is whole. Not every file system can.
#[cfg(target_os = "linux")]
fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    use std::io::Write;
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let mut file = fs::File::from(open(folder_of(path), flags, Mode::from_raw_mode(0o666))?);
    file.write_all(bytes)?;
    Ok(linkat(CWD, format!("/proc/self/fd/{}", file.as_raw_fd()), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(not(target_os = "linux"))]
fn write_whole(_: &Path, _: &[u8]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
