//! The options that add, check, extract and strip parts of the bytecode.

use hlslc_base::source::Location;
use hlslc_bytecode::dxbc::Shader;
use hlslc_bytecode::{ReadError, d3d9, strip};
use hlslc_container::parts::{Part, Strip};
use hlslc_container::root_signature::Registers;
use hlslc_container::{Container, is_dxil, parts};
use hlslc_dxc::parts::{Extract, fit, root_signature};

use crate::input::read;
use crate::output::Outputs;

/// The fields that hold text name files.
#[derive(Debug, Default)]
pub struct Parts {
    pub strip: Strip,
    pub new_private_data: Option<String>,
    pub private_data: Option<String>,
    pub new_root_signature: Option<String>,
    pub tested_root_signature: Option<String>,
    pub extraction: Extraction,
    /// By [`Extract`].
    pub extracts: [Option<String>; 3],
}

/// Where `/extractrootsignature` writes.
#[derive(Debug, Default, PartialEq, Eq)]
pub enum Extraction {
    #[default]
    None,
    /// In place of the shader.
    InPlace,
    /// The same, unless the file after it turns out to be its output. The option stands before the file with this index.
    Before(usize),
    File(String),
}

impl Parts {
    /// The file after `/extractrootsignature` is its output only if another is the input.
    pub fn take_file(&mut self, inputs: &mut Vec<String>) {
        if let (&Extraction::Before(index @ 0..2), 2) = (&self.extraction, inputs.len()) {
            self.extraction = Extraction::File(inputs.remove(index));
        }
    }

    pub fn outputs(&self) -> impl Iterator<Item = &String> {
        self.private_data.iter().chain(if let Extraction::File(path) = &self.extraction { Some(path) } else { None })
    }

    /// Whether the run is for something other than the shader.
    pub fn has_result(&self) -> bool {
        self.outputs().next().is_some() || self.tested_root_signature.is_some()
    }

    pub fn apply<'a>(&'a self, mut shader: Vec<u8>, outputs: &mut Outputs<'a>) -> Result<Vec<u8>, String> {
        for path in self.tested_root_signature.iter().chain(&self.new_root_signature) {
            verify(&shader, &read(path)?).map_err(|fault| format!("the root signature in '{path}' {fault}"))?;
        }
        for (extract, path) in Extract::ALL.into_iter().zip(&self.extracts) {
            outputs.extend(path.as_deref().and_then(|path| Some((path, extract.take(&shader)?))));
        }
        let get = |shader: &[u8], part, what| parts::get(shader, part).map_err(|error| explain(what, error));
        if let Some(path) = &self.private_data {
            outputs.push((path, get(&shader, Part::PrivateData, "get the private data")?));
        }
        if self.extraction != Extraction::None {
            let signature = get(&shader, Part::RootSignature, "extract the root signature")?;
            let Extraction::File(path) = &self.extraction else { return Ok(signature) };
            outputs.push((path, signature));
        }
        // A Direct3D 9 effect is neither of these, and has nothing to strip.
        if !self.strip.is_empty() && (Container::has_magic(&shader) || d3d9::Shader::has_magic(&shader)) {
            shader = strip(&shader, self.strip).map_err(|error| explain("strip the bytecode", error))?;
        }
        let additions = [(Part::RootSignature, &self.new_root_signature), (Part::PrivateData, &self.new_private_data)];
        for (part, path) in additions {
            let Some(path) = path else { continue };
            shader = parts::set(&shader, part, &read(path)?).map_err(|it| explain(&format!("add '{path}'"), it))?;
        }
        Ok(shader)
    }
}

fn explain(what: &str, error: ReadError) -> String {
    format!("cannot {what}: {error}")
}

fn verify(shader: &[u8], signature: &[u8]) -> Result<(), String> {
    let signature = root_signature(signature)?;
    if is_dxil(shader) {
        return fit(&signature, shader);
    }
    let shader = Shader::read(shader).map_err(|error| format!("has no shader to fit: {error}"))?;
    let (profile, resources) = (shader.program.profile, shader.reflection.iter().flat_map(|it| &it.resources));
    let covered =
        signature.cover(profile.stage, resources.map(|it| Registers::of(it.bound(), profile.model)), Location::NONE);
    covered.map_err(|error| error.message.replacen("the root signature ", "", 1))
}
