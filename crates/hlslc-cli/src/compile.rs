//! Does what an fxc command line asks.

use std::io::{self, Read};
use std::{env, fs};

use hlslc::{Error, FileIncludes, IncludeHandler, IncludeRequest, IncludedFile, Output, Source};
use hlslc_bytecode::Style;
use hlslc_bytecode::d3d9;
use hlslc_bytecode::dxbc::Container;

use crate::arguments::{Action, Command};
use crate::output::{self, Outputs, STANDARD_STREAM};
use crate::{Failure, flags, formats, report};

pub fn run(command: &Command) -> Result<(), Failure> {
    let path = match (command.action, &command.inputs[..]) {
        (Action::Help, _) => return Ok(output::print(flags::help().as_bytes())?),
        (Action::Version, _) => {
            return Ok(output::print(concat!("hlslc ", env!("CARGO_PKG_VERSION"), "\n").as_bytes())?);
        }
        (_, [path]) => path,
        (_, []) => return Err(Failure::Message("no input file".into())),
        (_, [first, second, ..]) => return Err(format!("more than one input file: '{first}' and '{second}'").into()),
    };
    let contents = read(path).map_err(|error| format!("cannot read '{path}': {error}"))?;
    let mut includes =
        Includes { files: FileIncludes::new(&command.include_folders), is_shown: command.shows_includes };
    let mut outputs = Outputs::default();
    if command.action == Action::Load {
        add_bytecode(command, contents, &mut outputs)?;
    } else if command.wants_spirv && (Container::has_magic(&contents) || d3d9::Shader::has_magic(&contents)) {
        add_bytecode(command, conclude(command, hlslc::translate(&contents, &command.spirv))?, &mut outputs)?;
    } else if let Some(target) = &command.preprocessed {
        outputs.add(target, conclude(command, hlslc::preprocess(source(command, path, &contents, &mut includes)))?);
    } else {
        let result = hlslc::compile(source(command, path, &contents, &mut includes), &command.options()?);
        add_bytecode(command, conclude(command, result)?, &mut outputs)?;
    }
    if command.wants_depfile || command.depfile.is_some() {
        let target = outputs.first_file().ok_or_else(|| String::from("a depfile needs an output file to speak of"))?;
        let text = formats::depfile(target, (path != STANDARD_STREAM).then_some(path), includes.files.opened());
        outputs.add(&command.depfile.clone().unwrap_or_else(|| format!("{target}.d")), text);
    }
    Ok(outputs.commit()?)
}

pub fn read(path: &str) -> io::Result<Vec<u8>> {
    if path != STANDARD_STREAM {
        return fs::read(path);
    }
    let mut contents = Vec::new();
    io::stdin().read_to_end(&mut contents).map(|_| contents)
}

fn source<'a>(command: &Command, path: &'a str, contents: &'a [u8], includes: &'a mut Includes) -> Source<'a> {
    command.define(Source::new(if path == STANDARD_STREAM { "<stdin>" } else { path }, contents).includes(includes))
}

/// Shows what the compiler had to say, and returns what it made.
fn conclude(command: &Command, result: Result<Output, Error>) -> Result<Vec<u8>, Failure> {
    let (bytes, diagnostics, ir) = match result {
        Ok(Output { bytes, warnings, ir, timings, .. }) => {
            timings.iter().for_each(|(phase, time)| eprintln!("{:>9} µs  {phase}", time.as_micros()));
            (Ok(bytes), warnings, ir)
        }
        Err(Error { diagnostics, ir, .. }) => (Err(Failure::Shown), diagnostics, ir),
    };
    output::print(ir.as_bytes())?;
    report::show(&diagnostics);
    if let Some(path) = &command.messages {
        let mut outputs = Outputs::default();
        outputs.add(path, report::plain(&diagnostics));
        outputs.commit()?;
    }
    bytes
}

/// Adds each form of the bytecode that was asked for. With none asked for, fxc prints the listing.
fn add_bytecode(command: &Command, bytecode: Vec<u8>, outputs: &mut Outputs) -> Result<(), String> {
    let options = command.options().ok();
    let bytecode = if command.wants_spirv { bytecode } else { command.parts.apply(bytecode, outputs)? };
    let dumps_ir = options.as_ref().is_some_and(|options| options.dump_ir != hlslc::DumpIr::Nothing);
    let files = [&command.object, &command.header, &command.hexadecimal_listing];
    let has_result = files.into_iter().any(Option::is_some) || dumps_ir || command.parts.has_result();
    let list = |tokens| match command.wants_spirv {
        true => Err("SPIR-V has no listing: write it with /Fo or /Fh".to_owned()),
        false if hlslc_fx::Effect::read(&bytecode).is_some() => {
            hlslc::disassemble(&bytecode).map_err(|error| error.to_string())
        }
        false => hlslc_bytecode::list(&bytecode, &Style { tokens, ..command.style.clone() })
            .map(|listing| listing.text)
            .map_err(|error| format!("cannot read the bytecode: {error}")),
    };
    if let Some(path) = &command.header {
        let variable = command.variable.clone().unwrap_or_else(|| formats::default_variable(options.as_ref()));
        let listing = if command.wants_spirv { String::new() } else { list(false)? };
        outputs.add(path, formats::header(&listing, &variable, &bytecode));
    }
    if let Some(path) = command.listing.as_deref().or((!has_result).then_some(STANDARD_STREAM)) {
        outputs.add(path, list(false)?);
    }
    if let Some(path) = &command.hexadecimal_listing {
        outputs.add(path, list(true)?);
    }
    // Given a folder, fxc invents a name, which no build can be waiting for.
    if let Some(path) = command.debug_file.as_ref().filter(|path| !path.ends_with(['/', '\\'])) {
        outputs.add(path, "hlslc writes no debug information.\n");
    }
    if let Some(path) = &command.object {
        outputs.add_first(path, bytecode);
    }
    Ok(())
}

/// Reads included files, and for `/Vi` prints them in fxc's words, which builds parse.
struct Includes {
    files: FileIncludes,
    is_shown: bool,
}

impl IncludeHandler for Includes {
    fn open(&mut self, request: &IncludeRequest<'_>) -> io::Result<IncludedFile<'_>> {
        let file = self.files.open(request)?;
        if self.is_shown {
            let (folder, path) = (env::current_dir()?, std::path::absolute(file.path())?);
            let text = format!(
                "Opening file [{}], stack top [{}]\nCurrent working dir [{}]\nResolved to [{}]\n",
                request.name,
                request.includer,
                folder.display(),
                path.display(),
            );
            output::print(text.as_bytes()).map_err(io::Error::other)?;
        }
        Ok(file)
    }
}
