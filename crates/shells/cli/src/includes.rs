//! The include handlers of the command line.

use std::{env, io};

use hlslc::{FileIncludes, IncludeHandler, IncludeRequest, IncludedFile};

use crate::command::{Command, Syntax};
use crate::output;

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
