//! Runs one compilation of a build, on any thread.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, fs, io};

use hlslc::{Diagnostic, Error, FileIncludes, IncludeHandler, IncludeRequest, IncludedFile, Options, Output, Source};

use super::record::{self, Entry, Inputs, Record, hash};
use super::shader::{Job, Product};
use super::staging;
use crate::destination::real_path;
use crate::{compile, header, includes, input, output, reflect};

pub enum Outcome {
    UpToDate,
    Built(Vec<Diagnostic>),
    Refused(Vec<Diagnostic>),
    /// A file could not be read or written.
    Failed(String),
    /// The build was interrupted first.
    NotRun,
}

/// How a job's files stand before the build, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    UpToDate,
    Stale,
    /// One holds something that no build wrote, and that a shader could include.
    Foreign,
}

/// The output folder, locked for one manifest.
pub struct Folder {
    pub path: PathBuf,
    record: Mutex<Record>,
    /// As [`Entry::manifest`].
    pub manifest: u64,
    /// The hash of this program.
    compiler: u64,
    unchanged_inputs: HashSet<u64>,
}

impl Folder {
    pub fn open(path: &Path, manifest: &Path) -> io::Result<Self> {
        fs::create_dir_all(path)?;
        let record = Record::open(path)?;
        staging::clear(path)?;
        let manifest = relative_hash(&real_path(path), &real_path(manifest));
        let (compiler, unchanged_inputs) = (hash_of_file(&env::current_exe()?)?, record.unchanged_inputs(manifest));
        Ok(Self { path: path.into(), record: Mutex::new(record), manifest, compiler, unchanged_inputs })
    }

    pub fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn settings(&self, job: &Job<'_>, product: Product) -> u64 {
        let variable = if product == Product::Header { Some(job.variable()) } else { None };
        hash(format!("{:?}", (self.compiler, job.shader.settings, &job.defines, product, variable)).as_bytes())
    }

    pub fn state(&self, job: &Job<'_>) -> State {
        let state = |(product, name): (Product, String)| {
            let Ok(bytes) = fs::read(self.path.join(&name)) else { return State::Stale };
            let (manifest, settings) = (self.manifest, self.settings(job, product));
            let entry = self.record().entries.get(name.as_str()).copied();
            match entry.filter(|entry| entry.contents == hash(&bytes)) {
                Some(entry) if (entry.manifest, entry.settings) != (manifest, settings) => State::Stale,
                Some(entry) if self.unchanged_inputs.contains(&entry.inputs) => State::UpToDate,
                None if !compile::is_bytecode(&bytes) => State::Foreign,
                _ => State::Stale,
            }
        };
        job.outputs().map(state).max().unwrap_or(State::Stale)
    }

    pub fn build(&self, job: &Job<'_>) -> Result<Outcome, String> {
        let (output, inputs) = match run(job, hlslc::compile)? {
            (Ok(output), inputs) => (output, inputs),
            (Err(error), _) => return Ok(Outcome::Refused(error.diagnostics)),
        };
        let made = job.outputs().map(|(product, name)| Ok((product, name, make(job, product, &output.bytes)?)));
        let key = record::key(&inputs);
        for (product, name, bytes) in made.collect::<Result<Vec<_>, String>>()? {
            let settings = self.settings(job, product);
            let entry = Entry { manifest: self.manifest, settings, inputs: key, contents: hash(&bytes) };
            // The record comes first, so that a kill leaves no output that is not in it.
            let unwritable = |error| output::unwritable(self.path.join(&name), &error);
            self.record().add(&name, entry, &inputs).map_err(unwritable)?;
            staging::write(&self.path, &name, &bytes).map_err(unwritable)?;
        }
        Ok(Outcome::Built(output.warnings))
    }
}

/// Of the way from one path to another, which stays the same when a project moves.
fn relative_hash(from: &Path, to: &Path) -> u64 {
    let shared = from.iter().zip(to).take_while(|(first, second)| first == second).count();
    hash(format!("{:?}", (from.iter().count() - shared, PathBuf::from_iter(to.iter().skip(shared)))).as_bytes())
}

fn hash_of_file(path: &Path) -> io::Result<u64> {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    io::copy(&mut io::BufReader::with_capacity(1 << 16, fs::File::open(path)?), &mut hasher)?;
    Ok(hasher.digest())
}

type Work = fn(Source<'_>, &Options) -> Result<Output, Error>;

/// Gives a job's source to the compiler or the preprocessor, and tells which files that has looked for.
pub fn run(job: &Job<'_>, work: Work) -> Result<(Result<Output, Error>, Inputs), String> {
    let (name, command) = (&job.shader.source, &job.shader.command);
    let text = input::read(name)?;
    let inputs = vec![(name.into(), Some(hash(&text)))];
    let mut includes = Includes { files: includes::files(command), inputs };
    let source = command.define(Source::new(name, &text).includes(&mut includes));
    let source = job.defines.iter().fold(source, |source, &(name, text)| source.define(name, text));
    let result = work(source, &job.shader.options);
    includes.inputs.sort_unstable();
    includes.inputs.dedup();
    Ok((result, includes.inputs))
}

fn make(job: &Job<'_>, product: Product, compiled: &[u8]) -> Result<Vec<u8>, String> {
    let command = &job.shader.command;
    match product {
        Product::Bytecode if command.wants_spirv() => Ok(compiled.to_vec()),
        Product::Bytecode => command.parts.apply(compiled.to_vec(), &mut Vec::new()),
        Product::Header => {
            let bytecode = make(job, Product::Bytecode, compiled)?;
            let listing = if command.wants_spirv() { String::new() } else { compile::list(&bytecode, &command.style)? };
            Ok(header::text(command.syntax, &listing, &job.variable(), &bytecode).into())
        }
        Product::Reflection => Ok(reflect::json_text(compiled)?.into()),
    }
}

/// Hashes each file as the compiler sees it, so that an edit during the build is noticed by the next.
struct Includes {
    files: FileIncludes,
    inputs: Inputs,
}

impl IncludeHandler for Includes {
    fn open(&mut self, request: &IncludeRequest<'_>) -> io::Result<IncludedFile<'_>> {
        let earlier = self.files.tried().len();
        let file = self.files.open(request).map(|it| IncludedFile::new(it.path().to_owned(), it.contents().to_vec()));
        // With `__has_include`, a file that is missing decides the output too.
        self.inputs.extend(self.files.tried()[earlier..].iter().map(|path| (path.clone(), None)));
        if let (Ok(file), Some((_, found))) = (&file, self.inputs.last_mut()) {
            *found = Some(hash(file.contents()));
        }
        file
    }
}
