//! The include handler that reads files.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use crate::{IncludeHandler, IncludeRequest, IncludedFile};

/// Reads included files from disk, and finds them as fxc does on Windows.
///
/// It looks beside the file that holds the `#include`, then beside each file that led to it, then in its own folders,
/// then in the working folder. A name may have backslashes, and letters in the wrong case.
#[derive(Clone, Debug, Default)]
pub struct FileIncludes {
    folders: Vec<PathBuf>,
    /// The folder of each open file, the source's first.
    includers: Vec<PathBuf>,
    opened: Vec<PathBuf>,
    tried: Vec<PathBuf>,
}

impl FileIncludes {
    /// A handler that also searches these folders, in order (`/I`).
    pub fn new(folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { folders: folders.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// The path of each inclusion so far, in order: what a build must watch.
    pub fn opened(&self) -> &[PathBuf] {
        &self.opened
    }

    /// Each path that was looked at so far, in order. Of those for one inclusion, all but the last named no file, so a
    /// new file at one of them would be included instead.
    pub fn tried(&self) -> &[PathBuf] {
        &self.tried
    }

    /// The file that a path names, if need be in another letter case.
    pub fn locate(path: &Path) -> Option<PathBuf> {
        if path.is_file() { Some(path.into()) } else { with_case_on_disk(path).filter(|path| path.is_file()) }
    }

    fn find(&mut self, name: &Path) -> Option<PathBuf> {
        let folders = self.includers.iter().rev().chain(&self.folders).map(PathBuf::as_path).chain([Path::new("")]);
        folders.map(|folder| folder.join(name)).find_map(|path| {
            let found = Self::locate(&path);
            self.tried.push(path);
            found
        })
    }
}

impl IncludeHandler for FileIncludes {
    fn open(&mut self, request: &IncludeRequest<'_>) -> io::Result<IncludedFile<'_>> {
        self.includers.truncate(request.depth);
        self.includers.push(Path::new(request.includer).parent().unwrap_or(Path::new("")).into());
        let path = self.find(Path::new(&request.name.replace('\\', "/"))).ok_or(io::ErrorKind::NotFound)?;
        let file = IncludedFile::new(path.to_string_lossy(), fs::read(&path)?);
        self.opened.push(path);
        Ok(file)
    }
}

/// The path that exists and differs from this one in letter case alone. Of several, it takes the first by name.
fn with_case_on_disk(path: &Path) -> Option<PathBuf> {
    let mut found = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) if !found.join(name).exists() => {
                let wanted = name.to_string_lossy().to_lowercase();
                let names = fs::read_dir(found.join(".")).ok()?.flatten().map(|entry| entry.file_name());
                found.push(names.filter(|name| name.to_string_lossy().to_lowercase() == wanted).min()?);
            }
            _ => found.push(component),
        }
    }
    Some(found)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Source, preprocess};

    /// The words that `src/main.hlsl` preprocesses to, with `lib` as the include folder.
    fn check(main: &str, files: &[(&str, &str)], expected: &str) {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in files {
            fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
            fs::write(root.path().join(path), text).unwrap();
        }
        let (name, mut includes) = (root.path().join("src/main.hlsl"), FileIncludes::new([root.path().join("lib")]));
        let output = preprocess(Source::new(name.to_str().unwrap(), main).includes(&mut includes)).unwrap();
        let text = String::from_utf8(output.bytes).unwrap();
        assert_eq!(text.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join(" "), expected);
    }

    #[test]
    fn names_written_for_windows_are_found() {
        check(r#"#include "..\Common\noise.H""#, &[("src/x", ""), ("common/Noise.h", "noise")], "noise");
    }

    #[test]
    fn the_nearest_includer_wins_and_include_folders_come_last() {
        let files = [
            ("src/inner/a.h", "#include \"b.h\"\n#include \"c.h\"\n#include <d.h>"),
            ("src/inner/b.h", "inner_b"),
            ("src/b.h", "outer_b"),
            ("src/c.h", "outer_c"),
            ("lib/c.h", "lib_c"),
            ("lib/d.h", "lib_d"),
        ];
        check("#include \"inner/a.h\"\n#include \"b.h\"", &files, "inner_b outer_c lib_d outer_b");
    }
}
