//! What a command line asks for.

use hlslc::{DumpIr, Options, Source, Target, Template};
use hlslc_bytecode::Style;
use hlslc_dxc::{macro_parts, suggestion};
use hlslc_target::{Model, Profile, Stage};

use crate::depfile::Depfile;
use crate::input;
use crate::parts::Parts;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Compile,
    /// `/dumpbin`
    Load,
    /// `-M`
    ListIncludes,
    Help,
    Version,
}

/// Whose command line it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Fxc,
    Dxc,
}

/// All that a command line asks for.
#[derive(Debug)]
pub struct Command {
    pub syntax: Syntax,
    pub action: Action,
    pub inputs: Vec<String>,
    /// The last option that looks like a Unix path, as `/Data/a.hlsl` does, but names no file.
    pub lost_path: Option<String>,
    pub has_profile: bool,
    /// All but the template, which is still in its file.
    pub options: Options,
    pub template: Option<String>,
    pub merges_views: bool,
    pub matches_views: bool,
    pub defines: Vec<String>,
    pub include_folders: Vec<String>,
    pub shows_includes: bool,
    pub object: Option<String>,
    pub listing: Option<String>,
    pub hexadecimal_listing: Option<String>,
    pub style: Style,
    pub debug_file: Option<String>,
    pub parts: Parts,
    pub header: Option<String>,
    pub variable: Option<String>,
    pub messages: Option<String>,
    pub preprocessed: Option<String>,
    pub depfile: Depfile,
    pub response_files: Vec<String>,
}

impl Command {
    /// One that has no words yet.
    pub fn new(syntax: Syntax) -> Self {
        Self {
            syntax,
            action: Action::Compile,
            inputs: Vec::new(),
            lost_path: None,
            has_profile: false,
            options: Options::new(Profile::new(Stage::Pixel, Model::V5_0).into()),
            template: None,
            merges_views: false,
            matches_views: false,
            defines: Vec::new(),
            include_folders: Vec::new(),
            shows_includes: false,
            object: None,
            listing: None,
            hexadecimal_listing: None,
            style: Style::default(),
            debug_file: None,
            parts: Parts::default(),
            header: None,
            variable: None,
            messages: None,
            preprocessed: None,
            depfile: Depfile::default(),
            response_files: Vec::new(),
        }
    }

    pub fn set_profile(&mut self, name: String) -> Result<(), String> {
        let advice = || suggestion(&name, Profile::all().map(|profile| profile.to_string()));
        self.options.profile = name.parse().map_err(|error| format!("{error}{}", advice()))?;
        self.has_profile = true;
        Ok(())
    }

    pub fn set_entry_point(&mut self, name: String) -> Result<(), String> {
        self.options.entry_point = name;
        Ok(())
    }

    pub fn wants_spirv(&self) -> bool {
        self.options.target == Target::SpirV
    }

    pub fn input(&self) -> Result<&str, String> {
        match (&self.inputs[..], &self.lost_path) {
            ([path], _) => Ok(path),
            ([], None) => Err("no input file".into()),
            ([], Some(word)) => Err(format!("no input file: '{word}' does not exist, so it is taken for an option")),
            ([first, second, ..], _) => Err(format!("more than one input file: '{first}' and '{second}'")),
        }
    }

    /// The files that it reads, but for the input and what that includes.
    pub fn other_inputs(&self) -> impl Iterator<Item = &String> {
        let Parts { new_private_data, new_root_signature, tested_root_signature, .. } = &self.parts;
        let parts = [new_private_data, new_root_signature, tested_root_signature, &self.template];
        self.response_files.iter().chain(parts.into_iter().flatten())
    }

    /// What it writes from the bytecode, that first.
    pub fn bytecode_outputs(&self) -> Vec<&str> {
        let Self { object, header, listing, hexadecimal_listing, .. } = self;
        let paths = object.iter().chain(self.parts.outputs()).chain(header).chain(listing).chain(hexadecimal_listing);
        paths.chain(self.parts.extracts.iter().flatten()).map(String::as_str).chain(self.debug_file()).collect()
    }

    /// Given a folder, fxc invents a name, which no build can be waiting for.
    pub fn debug_file(&self) -> Option<&str> {
        self.debug_file.as_deref().filter(|path| !path.ends_with(['/', '\\']))
    }

    /// Whether it has an input or an output, or takes a part of the bytecode from a file.
    pub fn names_files(&self) -> bool {
        !self.inputs.is_empty()
            || !self.bytecode_outputs().is_empty()
            || self.other_inputs().count() > self.response_files.len()
            || [&self.debug_file, &self.messages, &self.preprocessed].into_iter().any(Option::is_some)
            || self.depfile != Depfile::default()
    }

    /// Whether it asks for something of the bytecode other than a plain listing.
    pub fn has_result(&self) -> bool {
        [&self.object, &self.header, &self.hexadecimal_listing].into_iter().any(Option::is_some)
            || self.parts.has_result()
            || self.options.dump_ir != DumpIr::Nothing
    }

    pub fn define<'a>(&self, source: Source<'a>) -> Source<'a> {
        self.defines.iter().map(|it| macro_parts(it)).fold(source, |source, (name, text)| source.define(name, text))
    }

    /// The options, with their template.
    pub fn options(&self) -> Result<Options, String> {
        if !self.has_profile {
            return Err("no target: name one with /T, such as /T ps_5_0".into());
        }
        let mut options = self.options.clone();
        options.template = self.template()?;
        Ok(options)
    }

    /// Without a template, the first shader of a chain has nothing to merge.
    fn template(&self) -> Result<Option<Template>, String> {
        let Some(path) = &self.template else { return Ok(None) };
        if self.wants_spirv() || !(self.merges_views || self.matches_views) {
            return Err("/shtemplate needs /mergeUAVs or /matchUAVs, and does not go with -spirv".into());
        }
        let mut template = Template::new(input::read(path)?);
        (template.preserve_slots, template.require_match) = (true, self.matches_views);
        Ok(Some(template))
    }
}
