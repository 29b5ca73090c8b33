//! Where an `#include` looks, and the include handler that reads files.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use hlslc_syntax::{IncludeHandler, IncludeKind, IncludeRequest, IncludedFile};

/// The paths that an `#include` may mean, for a handler that tries them in turn.
#[derive(Clone, Debug, Default)]
pub struct IncludeSearch {
    folders: Vec<PathBuf>,
    is_dxcs: bool,
    /// The folder of each open file, the source's first.
    includers: Vec<PathBuf>,
}

impl IncludeSearch {
    /// Looks beside the file that holds the `#include`, then beside each file that led to it, then in these folders,
    /// then in the working folder.
    pub fn like_fxc(folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { folders: folders.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// As [`Self::like_fxc`], but not in the working folder, and for a name in angle brackets only in these folders.
    pub fn like_dxc(folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { is_dxcs: true, ..Self::like_fxc(folders) }
    }

    /// The paths for one request, in order. It must see every request of a compilation. A name may have backslashes.
    pub fn paths(&mut self, request: &IncludeRequest<'_>) -> impl Iterator<Item = PathBuf> {
        self.includers.truncate(request.depth);
        self.includers.push(Path::new(request.includer).parent().unwrap_or(Path::new("")).into());
        let name = PathBuf::from(request.name.replace('\\', "/"));
        let includers = if self.is_dxcs && request.kind == IncludeKind::System { &[] } else { &self.includers[..] };
        let last = if self.is_dxcs && !name.has_root() { None } else { Some(Path::new("")) };
        let folders = includers.iter().rev().chain(&self.folders).map(PathBuf::as_path).chain(last);
        folders.map(move |folder| folder.join(&name))
    }
}

/// Reads included files from disk, and finds them as on Windows: a name may have letters in the wrong case.
#[derive(Clone, Debug, Default)]
pub struct FileIncludes {
    search: IncludeSearch,
    opened: Vec<PathBuf>,
    tried: Vec<PathBuf>,
    listings: Listings,
}

impl FileIncludes {
    /// A handler that searches [as fxc does](IncludeSearch::like_fxc), with these folders in order (`/I`).
    pub fn new(folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { search: IncludeSearch::like_fxc(folders), ..Self::default() }
    }

    /// A handler that searches [as DXC does](IncludeSearch::like_dxc).
    pub fn like_dxc(folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { search: IncludeSearch::like_dxc(folders), ..Self::default() }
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
    pub fn locate(&mut self, path: &Path) -> Option<PathBuf> {
        self.listings.locate(path)
    }

    fn find(&mut self, request: &IncludeRequest<'_>) -> Option<PathBuf> {
        // To DXC on Unix letter case counts, so only a name that it would not find needs the listings of folders.
        if self.search.is_dxcs {
            let earlier = self.tried.len();
            if let Some(path) =
                self.search.paths(request).inspect(|it| self.tried.push(it.clone())).find(|it| it.is_file())
            {
                return Some(path);
            }
            self.tried.truncate(earlier);
        }
        self.search.paths(request).find_map(|path| {
            let found = self.listings.locate(&path);
            self.tried.push(path);
            found
        })
    }
}

impl IncludeHandler for FileIncludes {
    fn open(&mut self, request: &IncludeRequest<'_>) -> io::Result<IncludedFile<'_>> {
        let earlier = self.tried.len();
        let Some(path) = self.find(request) else {
            if self.tried.len() == earlier {
                return Err(io::Error::new(io::ErrorKind::NotFound, "a name in angle brackets needs a folder of -I"));
            }
            let mut told = HashSet::new();
            let tried = self.tried[earlier..].iter().filter(|path| told.insert(path.strip_prefix(".").unwrap_or(path)));
            let tried: Vec<_> = tried.map(|path| format!("'{}'", path.display())).collect();
            return Err(io::Error::new(io::ErrorKind::NotFound, format!("there is no file at {}", tried.join(" or "))));
        };
        let file = IncludedFile::new(path.to_string_lossy(), fs::read(&path)?);
        self.opened.push(path);
        Ok(file)
    }
}

/// The names in each folder where one was not found as it is spelled.
#[derive(Clone, Debug, Default)]
struct Listings {
    folders: HashMap<PathBuf, Listing>,
    #[cfg(test)]
    reads: usize,
}

#[derive(Clone, Debug, Default)]
struct Listing {
    /// Of the folder. A handler may outlive a compilation.
    modified: Option<SystemTime>,
    /// By their lower case. Of several, the first by name.
    names: HashMap<String, OsString>,
}

impl Listings {
    /// The file at this path, or at one that differs from it in letter case alone.
    fn locate(&mut self, path: &Path) -> Option<PathBuf> {
        if path.is_file() {
            return Some(path.into());
        }
        let mut found = PathBuf::new();
        for component in path.components() {
            match component {
                Component::Normal(name) if !found.join(name).exists() => {
                    let listing = self.of(found.join("."))?;
                    found.push(listing.names.get(&name.to_string_lossy().to_lowercase())?);
                }
                _ => found.push(component),
            }
        }
        if found.is_file() { Some(found) } else { None }
    }

    fn of(&mut self, folder: PathBuf) -> Option<&Listing> {
        let modified = fs::metadata(&folder).ok()?.modified().ok();
        let listing = self.folders.entry(folder.clone()).or_default();
        if modified.is_none() || listing.modified != modified {
            #[cfg(test)]
            (self.reads += 1);
            let mut names: Vec<_> = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.file_name()).collect();
            names.sort_unstable();
            let names = names.into_iter().rev().map(|name| (name.to_string_lossy().to_lowercase(), name)).collect();
            *listing = Listing { modified, names };
        }
        Some(listing)
    }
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
    fn a_folder_is_listed_once_however_many_names_are_in_the_wrong_case() {
        let root = tempfile::tempdir().unwrap();
        (0..20).for_each(|number| fs::write(root.path().join(format!("a{number}.h")), "").unwrap());
        let main: String = (0..20).map(|number| format!("#include \"A{number}.H\"\n")).collect();
        let (name, mut includes) = (root.path().join("main.hlsl"), FileIncludes::default());
        preprocess(Source::new(name.to_str().unwrap(), &main).includes(&mut includes)).unwrap();
        assert!(includes.opened().len() == 20 && includes.listings.reads <= 1);
    }

    #[test]
    fn dxc_looks_for_a_name_in_angle_brackets_in_the_include_folders_alone() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join("lib")).unwrap();
        ["a.h", "lib/a.h"].iter().for_each(|name| fs::write(root.path().join(name), "").unwrap());
        let (name, mut includes) = (root.path().join("main"), FileIncludes::like_dxc([root.path().join("lib")]));
        let source = Source::new(name.to_str().unwrap(), "#include <a.h>\n#include \"a.h\"");
        preprocess(source.includes(&mut includes)).unwrap();
        assert_eq!(includes.opened(), ["lib/a.h", "a.h"].map(|name| root.path().join(name)));
    }

    #[test]
    fn each_place_that_was_searched_is_named_once() {
        let mut includes = FileIncludes::new([".", "lib", "lib"]);
        let error = preprocess(Source::new("a", "#include <no.h>").includes(&mut includes)).unwrap_err().to_string();
        assert!(error.replace('\\', "/").ends_with("there is no file at 'no.h' or 'lib/no.h'"), "{error}");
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
