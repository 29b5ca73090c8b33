//! `hlslc build`: compiles the shaders of a manifest, and their permutations, on all cores.

mod guard;
mod job;
mod manifest;
mod record;
mod schema;
mod shader;
mod staging;

use std::collections::HashSet;
use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::{Arg, Command, value_parser};
use hlslc::Diagnostic;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};

use self::job::{Folder, Outcome, State};
use self::manifest::Manifest;
use self::record::hash;
use self::shader::Job;
use crate::{input, output, report};

/// How many jobs each thread gets at a time. Only their results are held in memory.
const JOBS_FOR_A_THREAD: usize = 256;
/// As a shell reports a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

fn command() -> Command {
    let manifest = Arg::new("manifest").default_value("shaders.toml").value_parser(value_parser!(PathBuf));
    let jobs = Arg::new("jobs").short('j').long("jobs").value_parser(value_parser!(u16).range(1..=1024));
    Command::new("hlslc build")
        .bin_name("hlslc build")
        .about("Compiles what has changed of a project's shaders and their permutations")
        .arg(manifest.help("The list of shaders"))
        .arg(jobs.help("How many threads to use [default: one for each core]"))
}

pub fn run(words: Vec<String>) -> Result<ExitCode, String> {
    let matches = command().get_matches_from(words);
    let path: &PathBuf = matches.get_one("manifest").expect("it has a default");
    let threads = matches.get_one::<u16>("jobs").map_or(0, |&jobs| jobs.into());
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().map_err(|error| error.to_string())?;
    let (manifest, folder) = open(path)?;
    let states: Vec<State> = batches(manifest.jobs())
        .flat_map(|batch| batch.par_iter().map(|job| folder.state(job)).collect::<Vec<_>>())
        .collect();
    guard::check_includes(&manifest, &states).map_err(|fault| format!("{}: {fault}", path.display()))?;

    ctrlc::set_handler(|| IS_INTERRUPTED.store(true, Ordering::Relaxed)).map_err(|error| error.to_string())?;
    let Tally { built, up_to_date, failed, .. } = build(&manifest, &folder, &states);
    let is_interrupted = IS_INTERRUPTED.load(Ordering::Relaxed);
    let removed = if is_interrupted || failed > 0 { 0 } else { guard::remove_leftovers(&manifest, &folder)? };
    folder.record().compact().map_err(|error| output::unwritable(folder.path.join(record::NAME), &error))?;

    let removed = if removed > 0 { format!(", {removed} removed") } else { String::new() };
    output::print(format!("{built} built, {up_to_date} up to date, {failed} failed{removed}\n"))?;
    match (is_interrupted, failed) {
        (true, _) => Ok(INTERRUPTED.into()),
        (false, 0) => Ok(ExitCode::SUCCESS),
        (false, _) => Ok(ExitCode::FAILURE),
    }
}

/// Reads the manifest, makes its folder the working one, and locks its output folder.
fn open(path: &Path) -> Result<(Manifest, Folder), String> {
    let mut text = input::read_text(path)?;
    let whole_path = std::path::absolute(path).map_err(|error| input::unreadable(path, &error))?;
    env::set_current_dir(path.with_file_name(".")).map_err(|error| input::unreadable(path, &error))?;
    let name = path.file_name().map_or(path, Path::new);
    loop {
        let manifest = Manifest::parse(&text).and_then(|it| guard::check_names(&it, name).map(|()| it));
        let manifest = manifest.map_err(|fault| format!("{}: {fault}", path.display()))?;
        let folder = Folder::open(&manifest.output, name)
            .map_err(|error| format!("cannot build in '{}': {error}", manifest.output.display()))?;
        // The manifest or a response file may have changed while another build had the folder.
        let latest = if whole_path.is_file() { input::read_text(&whole_path)? } else { text.clone() };
        let settings = |manifest: &Manifest| Vec::from_iter(manifest.shaders.iter().map(|shader| shader.settings));
        if latest == text && Manifest::parse(&text).is_ok_and(|again| settings(&again) == settings(&manifest)) {
            return Ok((manifest, folder));
        }
        text = latest;
    }
}

fn batches<T>(mut items: impl Iterator<Item = T>) -> impl Iterator<Item = Vec<T>> {
    let size = JOBS_FOR_A_THREAD * rayon::current_num_threads();
    std::iter::repeat_with(move || Vec::from_iter(items.by_ref().take(size))).take_while(|batch| !batch.is_empty())
}

fn build(manifest: &Manifest, folder: &Folder, states: &[State]) -> Tally {
    // It hides itself where standard error is no terminal.
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {eta}").expect("the template is valid");
    let bar = ProgressBar::new(states.len() as u64).with_style(style);
    let run = |(job, state): &(Job<'_>, &State)| {
        let outcome = match state {
            _ if IS_INTERRUPTED.load(Ordering::Relaxed) => Outcome::NotRun,
            State::UpToDate => Outcome::UpToDate,
            _ => folder.build(job).unwrap_or_else(Outcome::Failed),
        };
        bar.inc(1);
        outcome
    };
    let mut tally = Tally::default();
    for batch in batches(manifest.jobs().zip(states)).take_while(|_| !IS_INTERRUPTED.load(Ordering::Relaxed)) {
        let outcomes: Vec<Outcome> = batch.par_iter().map(run).collect();
        bar.suspend(|| batch.iter().zip(outcomes).for_each(|((job, _), outcome)| tally.add(job, outcome)));
    }
    bar.finish_and_clear();
    tally
}

#[derive(Default)]
struct Tally {
    built: usize,
    up_to_date: usize,
    failed: usize,
    /// The hashes of the diagnostics so far. Permutations repeat them.
    shown: HashSet<u64>,
}

impl Tally {
    fn add(&mut self, job: &Job<'_>, outcome: Outcome) {
        match outcome {
            Outcome::NotRun => {}
            Outcome::UpToDate => self.up_to_date += 1,
            Outcome::Built(warnings) => {
                self.built += 1;
                self.show(warnings);
            }
            Outcome::Refused(diagnostics) => {
                self.show(diagnostics);
                let defines: String = job.defines.iter().map(|(name, text)| format!(" {name}={text}")).collect();
                self.fail(job, &format!("{}{defines} does not compile", job.shader.source));
            }
            Outcome::Failed(message) => self.fail(job, &message),
        }
    }

    fn show(&mut self, mut diagnostics: Vec<Diagnostic>) {
        diagnostics.retain(|diagnostic| self.shown.insert(hash(diagnostic.to_string().as_bytes())));
        report::show(&diagnostics);
    }

    fn fail(&mut self, job: &Job<'_>, message: &str) {
        self.failed += 1;
        let name: String = job.outputs().take(1).map(|(_, name)| name).collect();
        report::to_standard_error(&format!("hlslc: error: {name}: {message}\n"));
    }
}
