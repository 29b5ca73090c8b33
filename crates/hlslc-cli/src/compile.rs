//! Does what an fxc command line asks.

use std::io::{self, Read};
use std::{env, fs};

use hlslc::{Error, FileIncludes, IncludeHandler, IncludeRequest, IncludedFile, Output, Source};

use crate::arguments::{Action, Command};
use crate::output::{self, Outputs, STANDARD_STREAM};
use crate::{Failure, flags, formats, report};

const DXBC_MAGIC: &[u8] = b"DXBC";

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
    } else if command.wants_spirv && contents.starts_with(DXBC_MAGIC) {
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

fn read(path: &str) -> io::Result<Vec<u8>> {
    if path != STANDARD_STREAM {
        return fs::read(path);
    }
    let mut contents = Vec::new();
    io::stdin().read_to_end(&mut contents).map(|_| contents)
}

fn source<'a>(command: &Command, path: &'a str, contents: &'a [u8], includes: &'a mut Includes) -> Source<'a> {
    let source = Source::new(if path == STANDARD_STREAM { "<stdin>" } else { path }, contents).includes(includes);
    command.defines.iter().fold(source, |source, define| {
        let (name, text) = define.split_once('=').unwrap_or((define, "1"));
        source.define(name, text)
    })
}

/// Shows what the compiler had to say, and returns what it made.
fn conclude(command: &Command, result: Result<Output, Error>) -> Result<Vec<u8>, Failure> {
    let (bytes, diagnostics, ir) = match result {
        Ok(Output { bytes, warnings, ir, .. }) => (Ok(bytes), warnings, ir),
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
fn add_bytecode(command: &Command, bytecode: Vec<u8>, outputs: &mut Outputs) -> Result<(), Failure> {
    let options = command.options().ok();
    let dumps_ir = options.as_ref().is_some_and(|options| options.dump_ir != hlslc::DumpIr::Nothing);
    let has_result = command.object.is_some() || command.header.is_some() || dumps_ir;
    let listing_path = command.listing.as_deref().or((!has_result).then_some(STANDARD_STREAM));
    if listing_path.is_some() || command.header.is_some() {
        let listing = match (command.wants_spirv, listing_path) {
            (true, Some(_)) => return Err(Failure::Message("SPIR-V has no listing: write it with /Fo or /Fh".into())),
            (true, None) => String::new(),
            (false, _) => hlslc::disassemble(&bytecode).map_err(|error| {
                report::show(&error.diagnostics);
                Failure::Shown
            })?,
        };
        if let Some(path) = &command.header {
            let variable = command.variable.clone().unwrap_or_else(|| formats::default_variable(options.as_ref()));
            outputs.add(path, formats::header(&listing, &variable, &bytecode));
        }
        if let Some(path) = listing_path {
            outputs.add(path, listing);
        }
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
