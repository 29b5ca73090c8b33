//! Gives our output and fxc's to other projects' loaders. Where one takes fxc's, it must take ours and find the same.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use hlslc_container::{Container, Tag};
use xshell::Cmd;

use crate::corpus::{self, Case, with_references};
use crate::delivery::cross::X64;
use crate::report::{Result, Share};
use crate::shell::{HEADERS, c_client, within};
use crate::wine::{self, Wine};

/// How a loader's line starts if it takes the effect.
const ACCEPTED: &str = "ok";
const EFFECT_CHUNK: Tag = Tag(*b"FX10");
/// vkd3d's reader never ends on some of fxc's effects.
const VKD3D_SECONDS: &str = "2";

/// The names of two files in the working folder.
struct Pair<'a> {
    case: &'a Case,
    theirs: String,
    ours: String,
}

/// Gives a line for each file.
type Loader<'a> = &'a dyn Fn(&[&str]) -> Result<Vec<String>>;

pub fn run(cases: &[Case]) -> Result<bool> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    let pairs = compile(cases, folder)?;

    wine::build_client(X64.compiler, "load_d3dx9", folder)?;
    wine::build_client(X64.compiler, "load_d3d10", folder)?;
    let wine = Wine::start(folder)?;

    let loaders: [(&str, &str, Loader<'_>); 4] = [
        ("MojoShader", "fx_2", &|files| ask_mojoshader(folder, files)),
        ("Wine's d3dx9", "fx_2", &|files| ask_client(files, || wine.program("load_d3dx9.exe"))),
        ("Wine's d3d10", "fx_4", &|files| ask_client(files, || wine.program("load_d3d10.exe"))),
        ("vkd3d", "fx", &|files| files.iter().map(|file| ask_vkd3d(&folder.join(file))).collect()),
    ];
    let mut all_hold = true;
    for (name, profiles, loader) in loaders {
        let pairs: Vec<_> = pairs.iter().filter(|pair| pair.case.profile.starts_with(profiles)).collect();
        all_hold &= compare(name, &pairs, loader)?;
    }
    Ok(all_hold)
}

pub fn mojoshader(cases: &[Case]) -> Result<bool> {
    let folder = tempfile::tempdir()?;
    let pairs = compile(cases, folder.path())?;
    compare("MojoShader", &Vec::from_iter(&pairs), &|files| ask_mojoshader(folder.path(), files))
}

fn ask_mojoshader(folder: &Path, files: &[&str]) -> Result<Vec<String>> {
    let (sh, client) = (within(folder)?, folder.join("load_mojoshader"));
    c_client("cc", "load_mojoshader", HEADERS.as_ref(), &["-lmojoshader"], &client)?;
    ask_client(files, || sh.cmd(&client))
}

/// A case that we do not compile is left out: the scorecard counts those.
fn compile<'a>(cases: &'a [Case], folder: &Path) -> Result<Vec<Pair<'a>>> {
    let mut pairs = Vec::new();
    for (number, (case, reference)) in with_references(cases).enumerate() {
        let pair = Pair { case, theirs: format!("{number}.theirs"), ours: format!("{number}.ours") };
        fs::write(folder.join(&pair.theirs), fs::read(reference)?)?;
        match corpus::run(&mut case.compile(&folder.join(&pair.ours))?)? {
            Err(error) => println!("{} is left out: {error}", case.name),
            Ok(_) => pairs.push(pair),
        }
    }
    Ok(pairs)
}

fn compare(name: &str, pairs: &[&Pair<'_>], loader: Loader<'_>) -> Result<bool> {
    let theirs = loader(&pairs.iter().map(|pair| pair.theirs.as_str()).collect::<Vec<_>>())?;
    let loaded: Vec<_> = pairs.iter().zip(theirs).filter(|(_, answer)| answer.starts_with(ACCEPTED)).collect();
    let ours = loader(&loaded.iter().map(|(pair, _)| pair.ours.as_str()).collect::<Vec<_>>())?;
    let mut share = Share::default();
    for ((pair, theirs), ours) in loaded.iter().zip(ours) {
        let fault = format!("{name} says '{theirs}' of fxc's, and '{ours}' of ours");
        share.add(&pair.case.name, if *theirs == ours { None } else { Some(fault) });
    }
    Ok(share.holds(&format!("{name} takes {} of fxc's {} files, and of ours", loaded.len(), pairs.len()), 100))
}

/// Runs a program that `loader.h` frames, and again after each file that crashes it.
fn ask_client<'a>(files: &[&str], client: impl Fn() -> Cmd<'a>) -> Result<Vec<String>> {
    let mut answers = Vec::new();
    while answers.len() < files.len() {
        let output = client().args(&files[answers.len()..]).ignore_status().output()?;
        answers.extend(String::from_utf8_lossy(&output.stdout).lines().map(String::from));
        if answers.len() < files.len() {
            answers.push(format!("it ends with {}", output.status));
        }
    }
    Ok(answers)
}

/// `VKD3D_COMPILER` is the command, if it is not `vkd3d-compiler`.
fn ask_vkd3d(file: &Path) -> Result<String> {
    // It wants an fx_4 effect without its container.
    let (bytes, bare) = (fs::read(file)?, file.with_extension("bare"));
    let chunk = Container::read(&bytes).ok().and_then(|container| container.chunk(EFFECT_CHUNK));
    fs::write(&bare, chunk.unwrap_or(&bytes))?;
    let program = env::var("VKD3D_COMPILER").unwrap_or("vkd3d-compiler".into());
    let mut reader = Command::new("timeout");
    reader.arg(VKD3D_SECONDS).args(program.split(' ')).args(["-x", "fx", "-b", "d3d-asm", "-o", "/dev/null"]);
    Ok(corpus::run(reader.arg(bare).stdin(Stdio::null()))?.err().unwrap_or(ACCEPTED.into()))
}
