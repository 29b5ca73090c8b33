//! The shaders of a corpus, from its `cases.tsv` or else from its files.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use hlslc_target::Profile;

use crate::report::{Result, require};
use crate::shell::files;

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
    let table = folder.join("cases.tsv");
    if table.exists() {
        return Ok(fs::read_to_string(table)?.lines().skip(1).filter_map(|line| listed(folder, line)).collect());
    }
    let mut cases = Vec::new();
    for source in files(folder, &["hlsl", "fx"]) {
        cases.extend(loose(source)?);
    }
    require(!cases.is_empty(), &format!("'{}' holds no shaders", folder.display()))?;
    Ok(cases)
}

fn listed(folder: &Path, line: &str) -> Option<Case> {
    let mut cells = line.split('\t');
    let [name, source, profile, entry, flags, reference] = std::array::from_fn(|_| cells.next().unwrap_or_default());
    if profile.get(1..3) != Some("s_") && !profile.starts_with("fx_") {
        return None;
    }
    let flags = flags.split_whitespace().map(String::from).collect();
    let reference = if reference.is_empty() { None } else { Some(folder.join(reference)) };
    Some(Case {
        name: name.into(),
        source: folder.join(source),
        profile: profile.into(),
        entry: entry.into(),
        flags,
        reference,
    })
}

/// A file is compiled as its first line says, or else for the first of some profiles that takes it.
fn loose(source: PathBuf) -> Result<Option<Case>> {
    const PROFILES: [&str; 10] =
        ["ps_5_0", "vs_5_0", "cs_5_0", "gs_5_0", "hs_5_0", "ds_5_0", "ps_3_0", "vs_3_0", "fx_2_0", "fx_5_0"];
    let (text, beside) = (String::from_utf8_lossy(&fs::read(&source)?).into_owned(), source.with_extension("cso"));
    let (name, reference) = (source.display().to_string(), if beside.exists() { Some(beside) } else { None });
    let mut case = Case { name, source, profile: String::new(), entry: "main".into(), flags: Vec::new(), reference };
    if let Some(command) = text.lines().next().and_then(|line| line.strip_prefix("// fxc ")) {
        let mut words = command.split_whitespace().map(String::from);
        while let Some(word) = words.next() {
            match word.as_str() {
                "/T" => case.profile = words.next().unwrap_or_default(),
                "/E" => case.entry = words.next().unwrap_or_default(),
                _ => case.flags.push(word),
            }
        }
        return Ok(Some(case));
    }
    for profile in PROFILES {
        case.profile = profile.into();
        if failure(&mut case.compile("-".as_ref())?)?.is_none() {
            return Ok(Some(case));
        }
    }
    Ok(None)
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
    Ok(if output.status.success() { None } else { Some(error.into()) })
}
