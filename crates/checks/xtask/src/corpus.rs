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
    let [name, profile, entry] = [name, profile, entry].map(String::from);
    Some(Case { name, source: folder.join(source), profile, entry, flags, reference })
}

/// A file is compiled as its first line says, or else for the first of some profiles that takes it.
fn loose(source: PathBuf) -> Result<Option<Case>> {
    const PROFILES: [&str; 10] =
        ["ps_5_0", "vs_5_0", "cs_5_0", "gs_5_0", "hs_5_0", "ds_5_0", "ps_3_0", "vs_3_0", "fx_2_0", "fx_5_0"];
    let (text, beside) = (String::from_utf8_lossy(&fs::read(&source)?).into_owned(), source.with_extension("cso"));
    let (name, reference) = (source.display().to_string(), if beside.exists() { Some(beside) } else { None });
    let mut case = Case { name, source, profile: String::new(), entry: "main".into(), flags: Vec::new(), reference };
    if let Some(command) =
        ["// fxc ", "// dxc "].iter().find_map(|start| text.trim_start_matches('\u{feff}').strip_prefix(start))
    {
        let mut words = command.lines().take(1).flat_map(str::split_whitespace);
        while let Some(word) = words.next() {
            let mut value = || if word.len() > 2 { &word[2..] } else { words.next().unwrap_or_default() }.into();
            match word.get(..2) {
                Some("/T" | "-T") => case.profile = value(),
                Some("/E" | "-E") => case.entry = value(),
                _ => case.flags.push(word.into()),
            }
        }
        return Ok(Some(case));
    }
    // Any header compiles as an effect.
    for profile in PROFILES.into_iter().filter(|profile| !profile.starts_with("fx_") || text.contains("technique")) {
        case.profile = profile.into();
        if case.bytes()?.is_ok() {
            return Ok(Some(case));
        }
    }
    Ok(None)
}

/// Each case that has fxc's output, with the path of that.
pub fn with_references(cases: &[Case]) -> impl Iterator<Item = (&Case, &Path)> {
    cases.iter().filter_map(|case| Some((case, case.reference.as_deref()?)))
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

    /// What we compile it to.
    pub fn bytes(&self) -> Result<Printed> {
        run(&mut self.compile("-".as_ref())?)
    }
}

/// The output of a command, or the first error that it prints if it fails.
pub type Printed = std::result::Result<Vec<u8>, String>;

pub fn run(command: &mut Command) -> Result<Printed> {
    let output =
        command.output().map_err(|error| format!("cannot run {}: {error}", command.get_program().display()))?;
    let text = String::from_utf8_lossy(&output.stderr);
    let error = text.lines().find(|line| line.contains("error")).unwrap_or_default();
    Ok(if output.status.success() { Ok(output.stdout) } else { Err(error.into()) })
}
