//! The include handlers of the command line.

use std::collections::HashSet;
use std::{env, io};

use hlslc::{FileIncludes, IncludeHandler, IncludeRequest, IncludedFile, Source};

use crate::command::{Command, Syntax};
use crate::{input, output};

/// Reads included files, and for `/Vi` prints them in fxc's words, which builds parse.
pub struct Includes {
    pub files: FileIncludes,
    is_shown: bool,
}

impl Includes {
    pub fn of(command: &Command) -> Self {
        Self { files: files(command), is_shown: command.shows_includes }
    }
}

/// The handler that searches as the command line's own compiler does.
pub fn files(command: &Command) -> FileIncludes {
    match command.syntax {
        Syntax::Fxc => FileIncludes::new(&command.include_folders),
        Syntax::Dxc => FileIncludes::like_dxc(&command.include_folders),
    }
}

impl IncludeHandler for Includes {
    fn open(&mut self, request: &IncludeRequest<'_>) -> io::Result<IncludedFile<'_>> {
        let file = self.files.open(request)?;
        if self.is_shown {
            let IncludeRequest { name, includer, .. } = request;
            let (folder, path) = (env::current_dir()?, std::path::absolute(file.path())?);
            let (folder, path) = (folder.display(), path.display());
            let text = format!("Opening file [{name}], stack top [{includer}]\nCurrent working dir [{folder}]\n");
            output::print(format!("{text}Resolved to [{path}]\n")).map_err(io::Error::other)?;
        }
        Ok(file)
    }
}

/// Opens each file that an `#include` may name, whatever stands around it. A run that fails may not get so far.
pub fn open_all(files: &mut FileIncludes, path: &str, contents: &[u8], defines: &[String]) {
    let text = outline(contents) + &defines.iter().map(|define| inclusions(define)).collect::<String>();
    _ = hlslc::preprocess(Source::new(path, &text).includes(&mut Outlines(files, HashSet::new())));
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

/// An `#include` for each name in a file's own, and in its macros, which may stand for such a name.
fn outline(contents: &[u8]) -> String {
    let text = input::decode(contents).replace("\\\r\n", "").replace("\\\n", "");
    let directives = text.split(['\n', '\r']).filter_map(|line| Some(line.split_once('#')?.1));
    directives.filter(|it| it.contains("include") || it.contains("define")).map(inclusions).collect()
}

fn inclusions(line: &str) -> String {
    let names = line.split(['"', '<', '>']).skip(1).filter(|name| !name.trim().is_empty());
    names.map(|name| format!("#include \"{}\"\n", name.replace('\\', "/"))).collect()
}
