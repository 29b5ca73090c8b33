//! `hlslc build`: compiles the shaders of a manifest, and their permutations, on all cores.

mod job;
mod manifest;
mod record;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, fs, io};

use clap::{Arg, Command, value_parser};
use hlslc::Diagnostic;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};

use self::job::Outcome;
use self::manifest::{Job, Manifest};
use self::record::{Record, hash};
use crate::{Failure, input, output, report};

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

pub fn run(words: Vec<String>) -> Result<(), Failure> {
    let matches = command().get_matches_from(words);
    let path: &PathBuf = matches.get_one("manifest").expect("it has a default");
    let text = input::read_text(path)?;
    env::set_current_dir(path.with_file_name(".")).map_err(|error| input::unreadable(path, &error))?;
    let manifest = Manifest::parse(&text).map_err(|fault| format!("{}: {fault}", path.display()))?;

    let threads = matches.get_one::<u16>("jobs").map_or(0, |&jobs| jobs.into());
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().map_err(|error| error.to_string())?;
    ctrlc::set_handler(|| IS_INTERRUPTED.store(true, Ordering::Relaxed)).map_err(|error| error.to_string())?;

    let unwritable = |error| format!("cannot write in '{}': {error}", manifest.output.display());
    fs::create_dir_all(&manifest.output).map_err(unwritable)?;
    let staging = tempfile::Builder::new().prefix(".hlslc-staging").tempdir_in(&manifest.output).map_err(unwritable)?;
    let mut record = Record::load(&manifest.output);
    let tally = build(&manifest, &mut record, &staged_files(staging.path()).map_err(unwritable)?);
    record.save(&manifest.output, staging.path()).map_err(unwritable)?;

    let Tally { built, up_to_date, failed, .. } = tally;
    output::print(format!("{built} built, {up_to_date} up to date, {failed} failed\n").as_bytes())?;
    match (IS_INTERRUPTED.load(Ordering::Relaxed), failed) {
        (true, _) => Err(Failure::Status(INTERRUPTED)),
        (false, 0) => Ok(()),
        (false, _) => Err(Failure::Shown),
    }
}

/// Where each thread writes an output before it moves it into place. Making a file locks its folder, so each has its own.
fn staged_files(staging: &Path) -> io::Result<Vec<PathBuf>> {
    let folders = (0..rayon::current_num_threads()).map(|thread| staging.join(thread.to_string()));
    folders.map(|folder| fs::create_dir(&folder).map(|()| folder.join("output"))).collect()
}

fn build(manifest: &Manifest, record: &mut Record, staged: &[PathBuf]) -> Tally {
    // It hides itself where standard error is no terminal.
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {eta}").expect("the template is valid");
    let bar = ProgressBar::new(manifest.count() as u64).with_style(style);
    let (mut jobs, mut tally) = (manifest.jobs(), Tally::default());
    loop {
        let batch: Vec<Job<'_>> = jobs.by_ref().take(JOBS_FOR_A_THREAD * rayon::current_num_threads()).collect();
        if batch.is_empty() || IS_INTERRUPTED.load(Ordering::Relaxed) {
            bar.finish_and_clear();
            return tally;
        }
        let run = |job| {
            if IS_INTERRUPTED.load(Ordering::Relaxed) {
                return Outcome::NotRun;
            }
            let outcome = job::run(job, record, &manifest.output, &staged[rayon::current_thread_index().unwrap_or(0)]);
            bar.inc(1);
            outcome
        };
        let outcomes: Vec<Outcome> = batch.par_iter().map(run).collect();
        bar.suspend(|| batch.iter().zip(outcomes).for_each(|(job, outcome)| tally.add(job, outcome, record)));
    }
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
    fn add(&mut self, job: &Job<'_>, outcome: Outcome, record: &mut Record) {
        match outcome {
            Outcome::NotRun => {}
            Outcome::UpToDate => self.up_to_date += 1,
            Outcome::Built { inputs, output, warnings } => {
                self.built += 1;
                self.show(warnings);
                record.add(job.name(), job.settings(), inputs, output);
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
        report::to_standard_error(&format!("hlslc: error: {}: {message}\n", job.output));
    }
}
