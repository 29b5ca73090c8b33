//! Runs one compilation of a build, on any thread.

use std::path::Path;
use std::{fs, io};

use hlslc::{Diagnostic, FileIncludes, IncludeHandler, IncludeRequest, IncludedFile, Source};

use super::manifest::Job;
use super::record::{Entry, Inputs, Record, hash};
use crate::input;
use crate::output::{self, Outputs};

pub enum Outcome {
    UpToDate,
    Built {
        inputs: Inputs,
        output: u64,
        warnings: Vec<Diagnostic>,
    },
    Refused(Vec<Diagnostic>),
    /// A file could not be read or written.
    Failed(String),
    /// The build was interrupted first.
    NotRun,
}

impl Job<'_> {
    pub fn name(&self) -> u64 {
        hash(self.output.as_bytes())
    }

    pub fn settings(&self) -> u64 {
        hash(format!("{:?}", (self.shader.settings, &self.defines)).as_bytes())
    }
}

/// The output is written to `staging`, which no other thread uses, and then moved into `folder`.
pub fn run(job: &Job<'_>, record: &Record, folder: &Path, staging: &Path) -> Outcome {
    let path = folder.join(&job.output);
    if let Some(&Entry { settings, output, .. }) = record.entries.get(&job.name())
        && settings == job.settings()
        && fs::read(&path).is_ok_and(|bytes| hash(&bytes) == output)
    {
        return Outcome::UpToDate;
    }
    build(job, &path, staging).unwrap_or_else(Outcome::Failed)
}

fn build(job: &Job<'_>, path: &Path, staging: &Path) -> Result<Outcome, String> {
    let (name, command) = (&job.shader.source, &job.shader.command);
    let text = input::read(name)?;
    let inputs = vec![(name.clone(), hash(&text))];
    let mut includes = Includes { files: FileIncludes::new(&command.include_folders), inputs };
    let source = command.define(Source::new(name, &text).includes(&mut includes));
    let source = job.defines.iter().fold(source, |source, &(name, text)| source.define(name, text));
    let output = match hlslc::compile(source, &job.shader.options) {
        Ok(output) => output,
        Err(error) => return Ok(Outcome::Refused(error.diagnostics)),
    };
    let bytes =
        if command.wants_spirv { output.bytes } else { command.parts.apply(output.bytes, &mut Outputs::default())? };
    write(path, staging, &bytes).map_err(|error| output::unwritable(path, &error))?;
    Ok(Outcome::Built { inputs: includes.inputs, output: hash(&bytes), warnings: output.warnings })
}

fn write(path: &Path, staging: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::write(staging, bytes)?;
    output::replace(staging, path).or_else(|_| {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        output::replace(staging, path)
    })
}

/// Hashes each file as the compiler sees it, so that an edit during the build is noticed by the next.
struct Includes {
    files: FileIncludes,
    inputs: Inputs,
}

impl IncludeHandler for Includes {
    fn open(&mut self, request: &IncludeRequest<'_>) -> io::Result<IncludedFile<'_>> {
        let file = self.files.open(request)?;
        self.inputs.push((file.path().into(), hash(file.contents())));
        Ok(file)
    }
}
