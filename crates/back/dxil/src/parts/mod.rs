//! The container of a DXIL shader, and its parts. The validator makes most of them again from the module, and refuses a
//! shader whose own differ by a byte.

mod order;
mod pipeline;
mod program;
mod read;
pub mod runtime;
pub mod signature;

use hlslc_bitcode::Module;
use hlslc_container::{Container, ContainerWriter, Tag, md5};
use hlslc_interface::Signature;
use hlslc_target::vulkan::Denormals;

pub use self::read::Program;
use crate::declare::{Declared, survey, survey_library};
use crate::description::{Description, Library, Validator};
pub use crate::metadata::{Contents, Defined, Entries};
use crate::metadata::{Detail, Globals, Writer};
use crate::options::Options;

/// Gives the container of a module that has all its code, and none of its named metadata yet.
pub fn finish(module: Module, declared: Declared, entries: Entries, options: &Options<'_>) -> Vec<u8> {
    let mut description = declared.description;
    survey(&module, &mut description);
    let is_split = description.validator >= Validator::SPLIT_REFLECTION;
    let mut writer = Writer::new(module, &description, entries, denormals(options));
    let (bitcode, code_size) = encode(&mut writer, &[entries], options);
    let (code, reflection) = bitcode.split_at(code_size);

    let signatures = &Signature::ALL[..2 + usize::from(!description.signature(Signature::PatchConstant).is_empty())];
    let optional = [options.root_signature.is_some(), !reflection.is_empty(), is_split];
    let mut container =
        ContainerWriter::new(3 + signatures.len() + optional.iter().filter(|&&it| it).count(), bitcode.len() + 1024);
    container.chunk(Tag::FEATURES, |out| _ = out.bytes(&description.flags.features().to_le_bytes()));
    for &signature in signatures {
        container.chunk(signature::tag(signature), |out| signature::write(out, &description, signature));
    }
    container.chunk(Tag::PIPELINE_STATE, |out| pipeline::write(out, &description));
    if let Some((root_signature, _)) = options.root_signature {
        container.chunk(Tag::ROOT_SIGNATURE, |out| _ = out.bytes(&root_signature.to_chunk()));
    }
    close(container, &description, code, reflection)
}

/// The same for a library.
pub fn finish_library(module: Module, mut library: Library, globals: &Globals, options: &Options<'_>) -> Vec<u8> {
    let entries = &globals.entries;
    let needs = survey_library(&module, &mut library, entries);
    let runtime = runtime::write(&module, &library, &needs);
    let mut writer = Writer::of_library(module, &library, globals, denormals(options));
    let (bitcode, code_size) = encode(&mut writer, entries, options);
    let (code, reflection) = bitcode.split_at(code_size);
    let optional =
        usize::from(!reflection.is_empty()) + usize::from(library.whole.validator >= Validator::SPLIT_REFLECTION);
    let mut container = ContainerWriter::new(3 + optional, bitcode.len() + runtime.len() + 256);
    container.chunk(Tag::FEATURES, |out| _ = out.bytes(&library.whole.flags.features().to_le_bytes()));
    container.chunk(Tag::RUNTIME_DATA, |out| _ = out.bytes(&runtime));
    close(container, &library.whole, code, reflection)
}

fn denormals(options: &Options<'_>) -> Option<&'static str> {
    options.denormals.map(|mode| match mode {
        Denormals::Preserve => "preserve",
        Denormals::FlushToZero => "ftz",
        _ => "any",
    })
}

/// The bitcode of the code and then that of the reflection, and where the first ends.
fn encode(writer: &mut Writer<'_>, entries: &[Entries], options: &Options<'_>) -> (Vec<u8>, usize) {
    let mut bitcode = Vec::new();
    writer.write(if options.shows_layouts_to_validator() { Detail::Annotated } else { Detail::Bare });
    hlslc_bitcode::write(writer.module(), &mut bitcode);
    let code_size = bitcode.len();
    if !options.strips_reflection {
        keep_only_entries(writer.module(), entries);
        writer.write(Detail::Reflection);
        hlslc_bitcode::write(writer.module(), &mut bitcode);
    }
    (bitcode, code_size)
}

/// Adds the parts that come last.
fn close(mut container: ContainerWriter, description: &Description, code: &[u8], reflection: &[u8]) -> Vec<u8> {
    if !reflection.is_empty() {
        container.chunk(Tag::STATISTICS, |out| program::write(out, description.profile, reflection));
    }
    if description.validator >= Validator::SPLIT_REFLECTION {
        container.chunk(Tag::HASH, |out| _ = out.bytes(&hash_of(code)));
    }
    container.chunk(Tag::DXIL, |out| program::write(out, description.profile, code));
    container.finish()
}

/// The first word says that the hash is not of the source.
fn hash_of(bitcode: &[u8]) -> Vec<u8> {
    [0].into_iter().chain(md5(bitcode)).flat_map(u32::to_le_bytes).collect()
}

/// The `HASH` part, or what it would be in a shader for an early validator.
pub fn hash(container: &Container<'_>) -> Option<Vec<u8>> {
    match container.chunk(Tag::HASH) {
        Some(part) => Some(part.into()),
        None => program::bitcode(container.chunk(Tag::DXIL)?).ok().map(hash_of),
    }
}

/// Reflection needs no code, and none of the functions that the code calls.
fn keep_only_entries(module: &mut Module, entries: &[Entries]) {
    module.drop_bodies();
    let count = entries.last().map_or(0, |last| last.patch_constants.unwrap_or(last.main).index() + 1);
    module.functions.raw_mut().truncate(count);
}
