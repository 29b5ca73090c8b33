//! Root signatures: from the attribute of an entry point, and from a macro for the `rootsig` profiles.

use hlslc_base::source::Location;
use hlslc_container::root_signature::{RootSignature, Version};
use hlslc_container::{Chunk, Container, Tag};
use hlslc_diagnostics::message::root_signature as message;
use hlslc_diagnostics::{Diagnostics, Reported};
use hlslc_syntax::TranslationUnit;
use hlslc_target::Stage;

use crate::options::{Options, RootSignatureVersion};
use crate::session::Session;

/// A root signature, and where the source gives it.
#[cfg_attr(not(any(feature = "dxbc", feature = "dxil")), expect(dead_code, reason = "no other is held to it"))]
pub struct Declared {
    pub signature: RootSignature,
    pub location: Location,
    data: Vec<u8>,
}

impl Declared {
    pub fn parse(
        text: &str,
        location: Location,
        options: &Options,
        diagnostics: &mut Diagnostics,
    ) -> Result<Self, Reported> {
        let profile = options.profile.0;
        let is_first = match profile.stage {
            Stage::RootSignature => profile.model.minor == 0,
            _ => options.root_signature_version == Some(RootSignatureVersion::V1_0),
        };
        let version = if is_first { Version::V1_0 } else { Version::V1_1 };
        let signature = RootSignature::parse(text, version, diagnostics.leniency, location);
        let signature = signature.map_err(|error| diagnostics.fail(error))?;
        Ok(Self { data: signature.to_chunk(), signature, location })
    }

    pub fn chunk(&self) -> Chunk<'_> {
        Chunk { tag: Tag::ROOT_SIGNATURE, data: &self.data }
    }

    #[cfg(feature = "dxbc")]
    pub fn cover(
        &self,
        placement: &hlslc_interface::Placement<'_>,
        diagnostics: &mut Diagnostics,
    ) -> Result<(), Reported> {
        let profile = placement.interface.profile;
        let bound = placement.all_bound().map(|it| hlslc_container::root_signature::Registers::of(it, profile.model));
        self.signature.cover(profile.stage, bound, self.location).map_err(|error| diagnostics.fail(error))
    }
}

/// Compiles the macro that the entry point names to a container of its own.
pub fn compile(input: TranslationUnit<'_>, options: &Options, session: &mut Session) -> Result<Vec<u8>, Reported> {
    let name = &options.entry_point;
    let Some((text, location)) =
        hlslc_syntax::string_macro(input, name, &mut session.sources, &mut session.diagnostics)?
    else {
        return Err(session.diagnostics.fail(message::no_macro(Location::NONE, name)));
    };
    let declared = Declared::parse(&text, location, options, &mut session.diagnostics)?;
    Ok(Container { chunks: vec![declared.chunk()] }.to_bytes())
}
