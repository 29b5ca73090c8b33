//! The shaders of a corpus, from its `cases.tsv`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use hlslc_target::Profile;

use crate::report::Result;

#[derive(Clone)]
pub struct Case {
    pub name: String,
    pub source: PathBuf,
    pub profile: String,
    pub entry: String,
    pub flags: Vec<String>,
    /// fxc's output.
    pub reference: Option<PathBuf>,
}

pub fn read(folder: &Path) -> Result<Vec<Case>> {
    let path = folder.join("cases.tsv");
    let table = fs::read_to_string(&path).map_err(|error| format!("cannot read '{}': {error}", path.display()))?;
    let case = |line: &str| {
        let [name, source, profile, entry, flags, reference, ..] = line.split('\t').collect::<Vec<_>>()[..] else {
            return None;
        };
        (profile.get(1..3) == Some("s_") || profile.starts_with("fx_")).then(|| Case {
            name: name.into(),
            source: folder.join(source),
            profile: profile.into(),
            entry: entry.into(),
            flags: flags.split_whitespace().map(String::from).collect(),
            reference: (!reference.is_empty()).then(|| folder.join(reference)),
        })
    };
    Ok(table.lines().skip(1).filter_map(case).collect())
}

/// The program that lies beside this one.
pub fn hlslc() -> Result<Command> {
    Ok(Command::new(env::current_exe()?.with_file_name("hlslc")))
}

impl Case {
    pub fn is_effect(&self) -> bool {
        self.profile.starts_with("fx_")
    }

    pub fn is_direct3d9(&self) -> bool {
        Profile::parse(&self.profile).is_some_and(Profile::is_direct3d9)
    }

    pub fn compile(&self, output: &Path) -> Result<Command> {
        let mut command = hlslc()?;
        if !self.is_effect() {
            command.args(["/E", &self.entry]);
        }
        command.args(["/T", &self.profile]).args(&self.flags).arg(&self.source).arg("/Fo").arg(output);
        Ok(command)
    }
}

/// Runs a command, and gives the first error that it prints if it fails.
pub fn failure(command: &mut Command) -> Result<Option<String>> {
    let output =
        command.output().map_err(|error| format!("cannot run {}: {error}", command.get_program().display()))?;
    let text = String::from_utf8_lossy(&output.stderr);
    let error = text.lines().find(|line| line.contains("error")).unwrap_or_default();
    Ok((!output.status.success()).then(|| error.to_owned()))
}
