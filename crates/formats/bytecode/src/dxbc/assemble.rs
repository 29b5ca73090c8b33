//! Puts a shader's chunks into a container, choosing and ordering them as fxc does.

use hlslc_container::signature::Form;
use hlslc_container::{Chunk, ContainerWriter, Tag, signature};
use hlslc_interface::{Placement, Signature};
use hlslc_target::{Model, Stage};

use super::{Classes, Code, Features, prototype, reflection};
use crate::CompileFlags;

/// What a container holds beside the code and the interface.
#[derive(Clone, Copy, Debug, Default)]
pub struct Metadata<'a> {
    /// The name of the compiler.
    pub creator: &'a str,
    /// Those given to `D3DCompile`.
    pub flags: u32,
    /// Further chunks, such as a root signature. They go last.
    pub chunks: &'a [Chunk<'a>],
}

/// The bytes of reflection data and signatures that most shaders stay under.
const USUAL_DESCRIPTION: usize = 2048;

/// The finished shader.
pub fn assemble(placement: &Placement<'_>, code: &Code, metadata: Metadata<'_>) -> Vec<u8> {
    let profile = placement.interface.profile;
    let features = code.features | Features::of_interface(placement);
    let signatures: &[Signature] = match profile.stage {
        Stage::Hull => &[Signature::Input, Signature::Output, Signature::PatchConstant],
        Stage::Domain => &[Signature::Input, Signature::PatchConstant, Signature::Output],
        Stage::Library => &[],
        _ => &[Signature::Input, Signature::Output],
    };
    let has_classes = !placement.pointers.is_empty();
    let prototype = placement.interface.prototype.as_deref();
    let count = 3
        + signatures.len()
        + usize::from(prototype.is_some())
        + usize::from(has_classes)
        + usize::from(!features.is_empty())
        + metadata.chunks.len();
    let mut container = ContainerWriter::new(count, 4 * code.tokens.len() + USUAL_DESCRIPTION);

    // fxc records this flag for every shader.
    let flags = metadata.flags | CompileFlags::NO_PRESHADER.bits();
    container.chunk(Tag::RESOURCES, |out| reflection::write(out, placement, flags, metadata.creator));
    for &signature in signatures {
        let form = Form::of(profile, signature, features.contains(Features::MINIMUM_PRECISION));
        container.chunk(form.tag(signature), |out| signature::write(out, placement, signature, form));
    }
    if let Some(prototype) = prototype {
        container.chunk(Tag::PROTOTYPE, |out| prototype::write(out, prototype));
    }
    if has_classes {
        container.chunk(Tag::CLASSES, |out| Classes::of(placement).write(out));
    }
    // A Direct3D 10 runtime must not find code that it cannot run.
    let is_extended = profile.model >= Model::V5_0
        || profile.stage == Stage::Compute
        || features.intersects(Features::RAW_AND_STRUCTURED_BUFFERS | Features::MINIMUM_PRECISION);
    container.chunk(if is_extended { Tag::EXTENDED_CODE } else { Tag::CODE }, |out| _ = out.words(&code.tokens));
    if !features.is_empty() {
        container.chunk(Tag::FEATURES, |out| _ = out.words(&[features.bits(), 0]));
    }
    container.chunk(Tag::STATISTICS, |out| _ = out.words(code.statistics.words(profile.model)));
    for chunk in metadata.chunks {
        container.chunk(chunk.tag, |out| _ = out.bytes(chunk.data));
    }
    container.finish()
}
