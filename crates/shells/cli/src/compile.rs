//! Does what an fxc command line asks.

use std::env;
use std::path::{Path, PathBuf};

use hlslc::{Error, FileIncludes, Output, Source};
use hlslc_bytecode::{Style, d3d9};
use hlslc_container::Container;

use crate::command::{Action, Command};
use crate::destination::{self, Destination};
use crate::failure::Failure;
use crate::includes::{self, Includes};
use crate::input::{self, STANDARD_STREAM};
use crate::output::{self, Outputs};
use crate::parts::Extraction;
use crate::{flags, header, report};

pub fn run(command: &Command) -> Result<(), Failure> {
    match command.action {
        Action::Help => Ok(output::print(flags::help().as_bytes())?),
        Action::Version => Ok(output::print(concat!("hlslc ", env!("CARGO_PKG_VERSION"), "\n").as_bytes())?),
        Action::Compile | Action::Load => convert(command, command.input()?),
    }
}

/// Makes the outputs from one input.
fn convert(command: &Command, path: &str) -> Result<(), Failure> {
    let contents = input::read_file_or_standard_input(path)?;
    let mut includes =
        Includes { files: FileIncludes::new(&command.include_folders), is_shown: command.shows_includes };
    let is_compiled = is_bytecode(&contents);
    let preprocessed = if is_compiled { None } else { command.preprocessed.as_deref() };
    let result = match (command.action, is_compiled) {
        (_, true) if command.wants_spirv => Some(hlslc::translate(&contents, &command.spirv)),
        (Action::Load, true) => None,
        (Action::Load, false) => return Err(format!("'{path}' is not compiled bytecode").into()),
        (_, true) => return Err(format!("'{path}' is compiled already: read it with /dumpbin").into()),
        (_, false) if preprocessed.is_some() => {
            let source = source(command, path, &contents, &mut includes);
            Some(hlslc::preprocess(command.options().iter().fold(source, Source::predefine)))
        }
        (_, false) => Some(hlslc::compile(source(command, path, &contents, &mut includes), &command.options()?)),
    };

    if matches!(result, Some(Err(_))) && command.messages.is_some() {
        includes::open_all(&mut includes.files, path, &contents);
    }
    let mut others: Vec<&Path> = includes.files.opened().iter().map(PathBuf::as_path).collect();
    others.extend(command.other_inputs().map(Path::new));
    others.sort_unstable();
    others.dedup();
    let mut targets = preprocessed.map_or_else(|| command.bytecode_outputs(), |target| vec![target]);
    let first = command.depfile.subject(&targets);
    let depfile = command.depfile.path(first)?;
    targets.extend(depfile.iter().chain(&command.messages).map(String::as_str));
    destination::check_apart(&targets, &others)?;
    // Bytecode may be edited in place, by stripping or adding parts.
    let is_edit = result.is_none() && command.object.is_some() && command.parts.extraction == Extraction::None;
    let input = Path::new(if path == STANDARD_STREAM { "/dev/stdin" } else { path });
    destination::check_apart(&targets[usize::from(is_edit)..], &[input])?;

    let bytes = result.map_or(Ok(contents), |result| conclude(command, result))?;
    let mut outputs = Outputs::default();
    match preprocessed {
        Some(target) => outputs.add(target, bytes),
        None => add_bytecode(command, bytes, &mut outputs)?,
    }
    if let Some(depfile) = &depfile {
        outputs.add(depfile, command.depfile.text(first, (path != STANDARD_STREAM).then_some(path), &others));
    }
    Ok(outputs.commit()?)
}

pub fn is_bytecode(contents: &[u8]) -> bool {
    // Source too may start with the letters of a container's magic, but it does not go on with control characters.
    let is_container = Container::has_magic(contents) && contents.contains(&1);
    is_container || d3d9::Shader::has_magic(contents) || hlslc_fx::Effect::read(contents).is_some()
}

fn source<'a>(command: &Command, path: &'a str, contents: &'a [u8], includes: &'a mut Includes) -> Source<'a> {
    command.define(Source::new(if path == STANDARD_STREAM { "<stdin>" } else { path }, contents).includes(includes))
}

/// Shows what the compiler had to say, and returns what it made.
fn conclude(command: &Command, result: Result<Output, Error>) -> Result<Vec<u8>, Failure> {
    let (bytes, diagnostics, ir) = match result {
        Ok(Output { bytes, warnings, ir, timings, .. }) => {
            for (phase, time) in timings {
                report::to_standard_error(&format!("{:>9} µs  {phase}\n", time.as_micros()));
            }
            (Ok(bytes), warnings, ir)
        }
        Err(Error { diagnostics, ir, .. }) => (Err(Failure::Shown), diagnostics, ir),
    };
    output::print(ir.as_bytes())?;
    report::show(&diagnostics);
    if let Some(path) = &command.messages
        && Destination::of(path) != Destination::StandardError
    {
        let mut outputs = Outputs::default();
        outputs.add(path, report::plain(&diagnostics));
        outputs.commit()?;
    }
    bytes
}

/// Adds each form of the bytecode that was asked for. With none asked for, fxc prints the listing.
fn add_bytecode(command: &Command, bytecode: Vec<u8>, outputs: &mut Outputs) -> Result<(), String> {
    let bytecode = if command.wants_spirv { bytecode } else { command.parts.apply(bytecode, outputs)? };
    let listing_path = if command.has_result() {
        command.listing.as_deref()
    } else {
        Some(command.listing.as_deref().unwrap_or(STANDARD_STREAM))
    };
    let needs_listing = listing_path.is_some() || command.header.is_some() && !command.wants_spirv;
    let listing = if needs_listing { list(command, &bytecode, &command.style)? } else { String::new() };
    if let Some(path) = &command.header {
        let variable = command.variable.clone();
        let variable = variable.unwrap_or_else(|| header::default_variable(command.options().ok().as_ref()));
        outputs.add(path, header::text(&listing, &variable, &bytecode));
    }
    if let Some(path) = listing_path {
        outputs.add(path, listing);
    }
    if let Some(path) = &command.hexadecimal_listing {
        outputs.add(path, list(command, &bytecode, &Style { tokens: true, ..command.style.clone() })?);
    }
    if let Some(path) = command.debug_file() {
        outputs.add(path, "hlslc writes no debug information.\n");
    }
    if let Some(path) = &command.object {
        outputs.add(path, bytecode);
    }
    Ok(())
}

pub fn list(command: &Command, bytecode: &[u8], style: &Style) -> Result<String, String> {
    if command.wants_spirv {
        return Err("SPIR-V has no listing: write it with /Fo or /Fh".into());
    }
    Ok(hlslc_fx::list(bytecode, style).map_err(|error| format!("cannot read the bytecode: {error}"))?.text)
}
