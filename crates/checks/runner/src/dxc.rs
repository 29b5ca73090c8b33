//! The compiler that takes DXC's command line: hlslc itself, or another program.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use hlslc::{FileIncludes, Source};
use hlslc_dxc::{Action, Caller};

#[derive(Clone, Debug)]
pub enum Dxc {
    Own,
    /// It is run as `PROGRAM FILE OPTIONS -Fo OUTPUT`.
    Program(PathBuf),
}

impl Dxc {
    /// Compiles the first of these files, each a name and a text. An error is what the compiler said.
    pub(crate) fn compile(&self, files: &[(&str, &str)], words: &[String]) -> Result<Vec<u8>, String> {
        let name = files[0].0;
        match self {
            Self::Own if files.len() == 1 => compile(Path::new(name), files[0].1, words),
            Self::Own => in_folder(files, |folder| Ok(compile(&folder.join(name), files[0].1, words))),
            Self::Program(program) => in_folder(files, |folder| {
                let output = folder.join("output");
                let ended = Command::new(program).arg(folder.join(name)).args(words).arg("-Fo").arg(&output).output();
                let ended =
                    ended.map_err(|it| io::Error::other(format!("cannot run '{}': {it}", program.display())))?;
                let messages = String::from_utf8_lossy(&ended.stderr).into_owned();
                Ok(if ended.status.success() { Ok(fs::read(output)?) } else { Err(messages) })
            }),
        }
    }
}

fn compile(path: &Path, text: &str, words: &[String]) -> Result<Vec<u8>, String> {
    let request = hlslc_dxc::parse(words.to_vec(), Caller::Library).map_err(|refusal| refusal.to_string())?;
    let (name, mut includes) = (path.to_string_lossy(), FileIncludes::like_dxc(&request.include_folders));
    let source = request.define(Source::new(&name, text).includes(&mut includes));
    let result = match request.action {
        Action::Preprocess => hlslc::preprocess(source.predefine(&request.options)),
        _ => hlslc::compile(source, &request.options),
    };
    result.map(|output| output.bytes).map_err(|error| error.to_string())
}

/// Does `work` in a new folder that holds the files.
fn in_folder(
    files: &[(&str, &str)],
    work: impl FnOnce(&Path) -> io::Result<Result<Vec<u8>, String>>,
) -> Result<Vec<u8>, String> {
    let done = tempfile::tempdir().and_then(|folder| {
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder.path()))?;
            fs::write(path, text)?;
        }
        work(folder.path())
    });
    done.unwrap_or_else(|error| Err(error.to_string()))
}
