//! What DXC's command line means to the program.

use std::path::Path;

use hlslc_dxc::{Action as Asked, Caller, Files, Refusal, Request};

use crate::command::{Action, Command, Syntax};
use crate::depfile::Depfile;
use crate::input::STANDARD_STREAM;
use crate::parts::{Extraction, Parts};

pub fn parse(words: Vec<String>) -> Result<Command, Refusal> {
    let Request { action, inputs, options, defines, include_folders, shows_includes, strip, files } =
        hlslc_dxc::parse(words, Caller::Program)?;
    let Files { object, listing, header, variable, messages, preprocessed, .. } = files;
    let beside_input = || match inputs.first().map(String::as_str) {
        None | Some(STANDARD_STREAM) => STANDARD_STREAM.into(),
        Some(input) => Path::new(input).with_extension("i").to_string_lossy().into_owned(),
    };
    Ok(Command {
        action: match action {
            Asked::Compile | Asked::Preprocess => Action::Compile,
            Asked::ListIncludes => Action::ListIncludes,
            Asked::Load => Action::Load,
            Asked::Help => Action::Help,
            Asked::Version => Action::Version,
        },
        preprocessed: if action == Asked::Preprocess { Some(preprocessed.unwrap_or_else(beside_input)) } else { None },
        depfile: Depfile {
            is_wanted: files.wants_depfile,
            path: files.depfile,
            targets: files.depfile_targets,
            has_empty_rules: files.wants_empty_rules,
        },
        parts: Parts {
            strip,
            new_private_data: files.new_private_data,
            private_data: files.private_data,
            new_root_signature: files.new_root_signature,
            tested_root_signature: files.tested_root_signature,
            extraction: if files.extracts_root_signature { Extraction::InPlace } else { Extraction::None },
            extracts: files.extracts,
        },
        debug_file: files.debug,
        has_profile: true,
        inputs,
        options,
        defines,
        include_folders,
        shows_includes,
        object,
        listing,
        header,
        variable,
        messages,
        ..Command::new(Syntax::Dxc)
    })
}

pub fn help() -> String {
    let usage = "With a profile of Shader Model 6, or when it is named dxc, hlslc takes DXC's options.\n\n\
         Usage: hlslc -T profile [options] file\n\n\
         The file - is standard input or output, and @file holds more options.\n\
         DXC's other options are accepted if they cannot change what the shader means.\n\n";
    usage.to_owned() + &hlslc_dxc::help()
}
