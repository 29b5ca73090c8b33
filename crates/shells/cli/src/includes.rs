//! The include handlers of the command line.

use std::collections::HashSet;
use std::{env, io};

use hlslc::{FileIncludes, IncludeHandler, IncludeRequest, IncludedFile, Source};
use hlslc_base::source::from_utf16;

use crate::output;

/// Reads included files, and for `/Vi` prints them in fxc's words, which builds parse.
pub struct Includes {
    pub files: FileIncludes,
    pub is_shown: bool,
}

impl IncludeHandler for Includes {
    fn open(&mut self, request: &IncludeRequest<'_>) -> io::Result<IncludedFile<'_>> {
        let file = self.files.open(request)?;
        if self.is_shown {
            let (folder, path) = (env::current_dir()?, std::path::absolute(file.path())?);
            let text = format!(
                "Opening file [{}], stack top [{}]\nCurrent working dir [{}]\nResolved to [{}]\n",
                request.name,
                request.includer,
                folder.display(),
                path.display(),
            );
            output::print(text.as_bytes()).map_err(io::Error::other)?;
        }
        Ok(file)
    }
}

/// Opens each file that an `#include` names, whatever stands around it. A run that fails may not get so far.
pub fn open_all(files: &mut FileIncludes, path: &str, contents: &[u8]) {
    _ = hlslc::preprocess(Source::new(path, &outline(contents)).includes(&mut Outlines(files, HashSet::new())));
}

/// Gives the outline of each file once, and nothing for a file that is missing.
struct Outlines<'a>(&'a mut FileIncludes, HashSet<String>);

impl IncludeHandler for Outlines<'_> {
    fn open(&mut self, request: &IncludeRequest<'_>) -> io::Result<IncludedFile<'_>> {
        Ok(match self.0.open(request) {
            Ok(file) if self.1.insert(file.path().into()) => {
                IncludedFile::new(file.path(), outline(file.contents()).into_bytes())
            }
            _ => IncludedFile::new(request.name, Vec::new()),
        })
    }
}

/// The `#include` lines of a file alone.
fn outline(contents: &[u8]) -> String {
    let text = from_utf16(contents).unwrap_or_else(|| String::from_utf8_lossy(contents).into());
    let directive = |line: &str| {
        let name = line.split_once('#')?.1.trim_start().strip_prefix("include")?.split(['"', '<', '>']).nth(1)?;
        Some(format!("#include \"{name}\"\n"))
    };
    text.split(['\n', '\r']).filter_map(directive).collect()
}
