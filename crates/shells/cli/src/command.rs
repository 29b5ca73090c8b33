//! What an fxc command line asks for.

use hlslc::{DumpIr, Options, Profile, Source, SpirvOptions, Target, Template};
use hlslc_bytecode::Style;

use crate::depfile::Depfile;
use crate::input;
use crate::parts::Parts;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Action {
    #[default]
    Compile,
    /// `/dumpbin`
    Load,
    Help,
    Version,
}

/// All that a command line asks for.
#[derive(Debug, Default)]
pub struct Command {
    pub action: Action,
    pub inputs: Vec<String>,
    /// The last option that looks like a Unix path, as `/Data/a.hlsl` does, but names no file.
    pub lost_path: Option<String>,
    pub profile: Option<Profile>,
    pub entry_point: Option<String>,
    /// Changes to the default options, in order.
    pub settings: Vec<fn(&mut Options)>,
    pub skip_passes: Vec<String>,
    pub template: Option<String>,
    pub merges_views: bool,
    pub matches_views: bool,
    pub wants_spirv: bool,
    pub spirv: SpirvOptions,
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
    pub fn set_profile(&mut self, name: String) -> Result<(), String> {
        let advice = || match name.contains("_6_") {
            true => "; shader model 6 needs DXC".into(),
            false => suggestion(&name, Profile::all().map(|profile| profile.to_string())),
        };
        self.profile = Some(name.parse().map_err(|error| format!("{error}{}", advice()))?);
        Ok(())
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
        paths.map(String::as_str).chain(self.debug_file()).collect()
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
            || self.options().is_ok_and(|options| options.dump_ir != DumpIr::Nothing)
    }

    /// A macro with no `=` is 1.
    pub fn define<'a>(&self, source: Source<'a>) -> Source<'a> {
        self.defines.iter().fold(source, |source, define| {
            let (name, text) = define.split_once('=').unwrap_or((define, "1"));
            source.define(name, text)
        })
    }

    pub fn options(&self) -> Result<Options, String> {
        let mut options = Options::new(self.profile.ok_or("no target: name one with /T, such as /T ps_5_0")?);
        options.entry_point = self.entry_point.clone().unwrap_or(options.entry_point);
        options.target = if self.wants_spirv { Target::SpirV } else { Target::Direct3D };
        options.spirv = self.spirv.clone();
        options.skip_passes = self.skip_passes.clone();
        options.template = self.template()?;
        self.settings.iter().for_each(|set| set(&mut options));
        Ok(options)
    }

    /// Without a template, the first shader of a chain has nothing to merge.
    fn template(&self) -> Result<Option<Template>, String> {
        let Some(path) = &self.template else { return Ok(None) };
        if self.wants_spirv || !(self.merges_views || self.matches_views) {
            return Err("/shtemplate needs /mergeUAVs or /matchUAVs, and does not go with -spirv".into());
        }
        let mut template = Template::new(input::read(path)?);
        (template.preserve_slots, template.require_match) = (true, self.matches_views);
        Ok(Some(template))
    }
}

pub fn suggestion(wrong: &str, names: impl Iterator<Item = String>) -> String {
    const MOST_EDITS: usize = 2;
    let wrong = wrong.to_lowercase();
    let edits = |name: &String| strsim::osa_distance(&wrong, &name.to_lowercase());
    match names.min_by_key(edits) {
        Some(name) if edits(&name) <= MOST_EDITS => format!("; did you mean '{name}'?"),
        _ => String::new(),
    }
}
