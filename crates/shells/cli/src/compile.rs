//! Does what a command line asks.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use hlslc::{Error, IncludeHandler, Output, Source};
use hlslc_bytecode::{Style, d3d9};
use hlslc_container::{Container, is_dxil};
use rspirv::binary::Disassemble;

use crate::command::{Action, Command, Syntax};
use crate::destination::{self, Destination};
use crate::includes::Includes;
use crate::input::{self, STANDARD_STREAM};
use crate::output::{self, Outputs};
use crate::parts::Extraction;
use crate::{dxc, flags, header, report};

pub fn run(command: &Command) -> Result<ExitCode, String> {
    match command.action {
        Action::Help if command.syntax == Syntax::Dxc => output::print(dxc::help())?,
        Action::Help => output::print(flags::help())?,
        Action::Version => output::print(concat!("hlslc ", env!("CARGO_PKG_VERSION"), "\n"))?,
        Action::ListIncludes => return list_includes(command, command.input()?),
        Action::Compile | Action::Load => return convert(command, command.input()?),
    }
    Ok(ExitCode::SUCCESS)
}

fn list_includes(command: &Command, path: &str) -> Result<ExitCode, String> {
    let (contents, mut includes) = (input::read_file_or_standard_input(path)?, Includes::of(command));
    let result = preprocess(command, path, &contents, &mut includes);
    protect_unread_includes(command, path, &contents, &mut includes, &result)?;
    let inputs = [other_inputs(command, &includes), vec![Path::new(path)]].concat();
    destination::check_apart(command.messages.as_deref().as_slice(), &inputs)?;
    if conclude(command, result)?.is_none() {
        return Ok(ExitCode::FAILURE);
    }
    let target = command.object.as_deref().unwrap_or(path);
    output::print(command.depfile.text(Some(target), Some(path), &other_inputs(command, &includes)))?;
    Ok(ExitCode::SUCCESS)
}

/// The files that a run has read, but for its input.
fn other_inputs<'a>(command: &'a Command, includes: &'a Includes) -> Vec<&'a Path> {
    let mut others: Vec<&Path> = includes.files.opened().iter().map(PathBuf::as_path).collect();
    others.extend(command.other_inputs().map(Path::new));
    others.sort_unstable();
    others.dedup();
    others
}

/// Makes the outputs from one input.
fn convert(command: &Command, path: &str) -> Result<ExitCode, String> {
    let contents = input::read_file_or_standard_input(path)?;
    let mut includes = Includes::of(command);
    let is_compiled = is_bytecode(&contents) || is_spirv(&contents);
    let preprocessed = if is_compiled { None } else { command.preprocessed.as_deref() };
    let result = match (command.action, is_compiled) {
        (_, true) if command.wants_spirv() && !is_spirv(&contents) => {
            Some(hlslc::translate(&contents, &command.options.spirv))
        }
        (Action::Load, true) => None,
        (Action::Load, false) => return Err(format!("'{path}' is not compiled bytecode")),
        (_, true) => return Err(format!("'{path}' is compiled already: read it with /dumpbin")),
        (_, false) if preprocessed.is_some() => Some(preprocess(command, path, &contents, &mut includes)),
        (_, false) => Some(hlslc::compile(source(command, path, &contents, &mut includes), &command.options()?)),
    };

    if let (Some(result), false) = (&result, is_compiled) {
        protect_unread_includes(command, path, &contents, &mut includes, result)?;
    }
    let others = other_inputs(command, &includes);
    let mut targets = preprocessed.map_or_else(|| command.bytecode_outputs(), |target| vec![target]);
    let first = command.depfile.subject(&targets);
    let depfile = command.depfile.path(first)?;
    targets.extend(depfile.iter().chain(&command.messages).map(String::as_str));
    destination::check_apart(&targets, &others)?;
    // Bytecode may be edited in place, by stripping or adding parts.
    let is_edit = result.is_none() && command.object.is_some() && command.parts.extraction == Extraction::None;
    let input = Path::new(if path == STANDARD_STREAM { "/dev/stdin" } else { path });
    destination::check_apart(&targets[usize::from(is_edit)..], &[input])?;

    let made = result.map_or(Ok(Some(contents)), |result| conclude(command, result))?;
    let Some(bytes) = made else { return Ok(ExitCode::FAILURE) };
    let mut outputs = match preprocessed {
        Some(target) => vec![(target, bytes)],
        None => forms(command, bytes)?,
    };
    if let Some(depfile) = &depfile {
        let source = if path == STANDARD_STREAM { None } else { Some(path) };
        outputs.push((depfile, command.depfile.text(first, source, &others).into()));
    }
    output::commit(&outputs).map(|()| ExitCode::SUCCESS)
}

/// Only a preprocessor that comes to the end knows all the includes. Any file may be one if it does not, so then the
/// messages replace nothing but messages.
fn protect_unread_includes(
    command: &Command,
    path: &str,
    contents: &[u8],
    includes: &mut Includes,
    result: &Result<Output, Error>,
) -> Result<(), String> {
    if let (Err(error), Some(log)) = (result, &command.messages)
        && let Some(file) = Destination::of(log).file().filter(|file| file.exists())
        && !input::read_text(file).is_ok_and(|text| report::is_log(&text))
        && preprocess(command, path, contents, &mut includes.files).is_err()
    {
        report::show(&error.diagnostics);
        return Err(format!("'{log}' is not replaced: it holds no messages, and the source may include it"));
    }
    Ok(())
}

pub fn is_bytecode(contents: &[u8]) -> bool {
    // Source too may start with the letters of a container's magic, but it does not go on with control characters.
    let is_container = Container::has_magic(contents) && contents.contains(&1) || is_dxil(contents);
    is_container || d3d9::Shader::has_magic(contents) || hlslc_fx::Effect::read(contents).is_some()
}

fn is_spirv(contents: &[u8]) -> bool {
    contents.starts_with(&rspirv::spirv::MAGIC_NUMBER.to_le_bytes())
}

fn source<'a>(
    command: &Command,
    path: &'a str,
    contents: &'a [u8],
    includes: &'a mut dyn IncludeHandler,
) -> Source<'a> {
    command.define(Source::new(if path == STANDARD_STREAM { "<stdin>" } else { path }, contents).includes(includes))
}

fn preprocess(command: &Command, path: &str, text: &[u8], includes: &mut dyn IncludeHandler) -> Result<Output, Error> {
    hlslc::preprocess(command.options().iter().fold(source(command, path, text, includes), Source::predefine))
}

/// Shows what the compiler had to say, and returns what it made, if it made anything.
fn conclude(command: &Command, result: Result<Output, Error>) -> Result<Option<Vec<u8>>, String> {
    let (bytes, diagnostics, ir) = match result {
        Ok(Output { bytes, warnings, ir, timings, .. }) => {
            for (phase, time) in timings {
                report::to_standard_error(&format!("{:>9} µs  {phase}\n", time.as_micros()));
            }
            (Some(bytes), warnings, ir)
        }
        Err(Error { diagnostics, ir, .. }) => (None, diagnostics, ir),
    };
    output::print(ir)?;
    report::show(&diagnostics);
    if let Some(path) = &command.messages
        && Destination::of(path) != Destination::StandardError
    {
        output::commit(&[(path, report::plain(&diagnostics).into())])?;
    }
    Ok(bytes)
}

/// Each form of the bytecode that was asked for. With none asked for, fxc prints the listing.
fn forms(command: &Command, bytecode: Vec<u8>) -> Result<Outputs<'_>, String> {
    let mut outputs = Outputs::new();
    let bytecode = if is_spirv(&bytecode) { bytecode } else { command.parts.apply(bytecode, &mut outputs)? };
    let listing_path = match command.listing.as_deref() {
        None if !command.has_result() => Some(STANDARD_STREAM),
        path => path,
    };
    let needs_listing = listing_path.is_some() || command.header.is_some() && !command.wants_spirv();
    let listing = if needs_listing { list(&bytecode, &command.style)? } else { String::new() };
    if let Some(path) = &command.header {
        let variable = command.variable.clone();
        let variable = variable.unwrap_or_else(|| header::default_variable(command.options().ok().as_ref()));
        outputs.push((path, header::text(command.syntax, &listing, &variable, &bytecode).into()));
    }
    outputs.extend(listing_path.map(|path| (path, listing.into())));
    if let Some(path) = &command.hexadecimal_listing {
        outputs.push((path, list(&bytecode, &Style { tokens: true, ..command.style.clone() })?.into()));
    }
    outputs.extend(command.debug_file().map(|path| (path, "hlslc writes no debug information.\n".into())));
    outputs.extend(command.object.as_deref().map(|path| (path, bytecode)));
    Ok(outputs)
}

pub fn list(bytecode: &[u8], style: &Style) -> Result<String, String> {
    if is_spirv(bytecode) {
        let module = rspirv::dr::load_bytes(bytecode).map_err(|error| format!("cannot read the SPIR-V: {error}"))?;
        return Ok(module.disassemble() + "\n");
    }
    if is_dxil(bytecode) {
        return hlslc::disassemble(bytecode).map_err(|error| error.diagnostics[0].message.clone());
    }
    Ok(hlslc_fx::list(bytecode, style).map_err(|error| format!("cannot read the bytecode: {error}"))?.text)
}
