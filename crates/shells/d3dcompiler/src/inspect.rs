//! The exports that list bytecode, and take it apart.

use std::ffi::c_void;

use hlslc_bytecode::{Listing, ReadError, Style};
use hlslc_container::Container;
use hlslc_container::parts::{self, Part, Strip};

use crate::arguments::{Out, Text, bytes};
use crate::blob::Blob;
use crate::colour;
use crate::com::Status;

// The `D3D_DISASM_*` flags.
const COLOUR: u32 = 0x1;
const DEFAULT_VALUES: u32 = 0x2;
const NUMBERS: u32 = 0x4;
const NO_DEBUG_INFORMATION: u32 = 0x10;
const OFFSETS: u32 = 0x20;
const ONLY_CODE: u32 = 0x40;
const HEXADECIMAL_LITERALS: u32 = 0x80;

/// The `D3D_BLOB_TEST_*` parts, which only Microsoft's own builds write.
const TEST_PARTS: std::ops::RangeInclusive<u32> = 0x8000..=0x8003;

fn style(flags: u32, comment: Text) -> Result<Style, Status> {
    let known = [DEFAULT_VALUES, NUMBERS, OFFSETS, ONLY_CODE, HEXADECIMAL_LITERALS];
    if flags & !(COLOUR | NO_DEBUG_INFORMATION | known.iter().sum::<u32>()) != 0 {
        return Err(Status::INVALID_CALL);
    }
    let [default_values, numbers, offsets, only_code, hexadecimal_literals] = known.map(|bit| flags & bit != 0);
    let (comment, hides_defaults) = (comment.get().unwrap_or_default().into(), !default_values);
    Ok(Style { numbers, offsets, only_code, hexadecimal_literals, comment, hides_defaults, ..Style::default() })
}

/// Fails unless the bytes are as many as the header of a container says.
pub fn require_container(bytes: &[u8]) -> Result<(), Status> {
    if Container::stated_size(bytes) == Some(bytes.len()) { Ok(()) } else { Err(Status::INVALID_CALL) }
}

/// Makes a blob from a container.
fn derive(shader: &[u8], work: impl FnOnce(&[u8]) -> Result<Vec<u8>, ReadError>) -> Result<*mut Blob, Status> {
    require_container(shader)?;
    work(shader).map(Blob::of_bytes).or(Err(Status::FAIL))
}

fn part(number: u32, flags: u32) -> Result<Part, Status> {
    match hlslc_container::known(number) {
        _ if flags != 0 => Err(Status::INVALID_CALL),
        Ok(part) => Ok(part),
        Err(_) if TEST_PARTS.contains(&number) => Err(Status::FAIL),
        Err(_) => Err(Status::INVALID_CALL),
    }
}

fn list(shader: &[u8], style: &Style) -> Result<Listing, Status> {
    let is_container = Container::has_magic(shader);
    let is_region = style.first_offset != 0 || style.most_statements.is_some();
    if shader.is_empty() || is_region && !is_container {
        return Err(Status::INVALID_ARGUMENT);
    } else if is_container && require_container(shader).is_err() {
        return Err(Status::FAIL);
    }
    let listing = hlslc_fx::list(shader, style).or(Err(Status::FAIL))?;
    if listing.end_offset < style.first_offset { Err(Status::INVALID_ARGUMENT) } else { Ok(listing) }
}

/// Declares the exports that get one part each.
macro_rules! getters {
    ($($export:literal $name:ident $part:ident;)+) => {$(
        windows_abi! {
            #[unsafe(export_name = $export)]
            pub fn $name(data: *const c_void, size: usize, result: Out<*mut Blob>) -> Status {
                // SAFETY: the arguments are as documented.
                result.make(|| derive(unsafe { bytes(data, size) }, |shader| parts::get(shader, Part::$part)))
            }
        }
    )+};
}

getters! {
    "D3DGetInputSignatureBlob" get_inputs Inputs;
    "D3DGetOutputSignatureBlob" get_outputs Outputs;
    "D3DGetInputAndOutputSignatureBlob" get_inputs_and_outputs InputsAndOutputs;
    "D3DGetDebugInfo" get_debug_information DebugInformation;
}

windows_abi! {
    #[unsafe(export_name = "D3DGetBlobPart")]
    pub fn get_part(data: *const c_void, size: usize, number: u32, flags: u32, result: Out<*mut Blob>) -> Status {
        // SAFETY: the arguments are as documented.
        let shader = unsafe { bytes(data, size) };
        result.make(|| {
            let part = part(number, flags)?;
            derive(shader, |shader| parts::get(shader, part))
        })
    }

    #[unsafe(export_name = "D3DSetBlobPart")]
    pub fn set_part(
        data: *const c_void, size: usize, number: u32, flags: u32,
        contents: *const c_void, contents_size: usize,
        result: Out<*mut Blob>,
    ) -> Status {
        // SAFETY: the arguments are as documented.
        let (shader, contents) = unsafe { (bytes(data, size), bytes(contents, contents_size)) };
        result.make(|| match part(number, flags)? {
            Part::RootSignature if require_container(contents).is_err() => Err(Status::INVALID_CALL),
            part @ (Part::PrivateData | Part::RootSignature | Part::DebugName) if !contents.is_empty() => {
                derive(shader, |shader| parts::set(shader, part, contents))
            }
            _ => Err(Status::INVALID_CALL),
        })
    }

    #[unsafe(export_name = "D3DStripShader")]
    pub fn strip(data: *const c_void, size: usize, flags: u32, result: Out<*mut Blob>) -> Status {
        // SAFETY: the arguments are as documented.
        let shader = unsafe { bytes(data, size) };
        if result.is_null() {
            return Status::FAIL;
        }
        result.make(|| derive(shader, |shader| parts::strip(shader, Strip::from_bits_truncate(flags))))
    }

    #[unsafe(export_name = "D3DDisassemble")]
    pub fn disassemble(data: *const c_void, size: usize, flags: u32, comment: Text, result: Out<*mut Blob>) -> Status {
        // SAFETY: the arguments are as documented.
        unsafe { disassemble_region(data, size, flags, comment, 0, 0, Out::NULL, result) }
    }

    #[unsafe(export_name = "D3DDisassembleRegion")]
    pub fn disassemble_region(
        data: *const c_void, size: usize, flags: u32, comment: Text,
        first_offset: usize, statements: usize, end_offset: Out<usize>,
        result: Out<*mut Blob>,
    ) -> Status {
        // SAFETY: the arguments are as documented.
        let shader = unsafe { bytes(data, size) };
        result.make(|| {
            if data.is_null() {
                return Err(Status::INVALID_CALL);
            }
            let most_statements = if statements == 0 { None } else { Some(statements) };
            let Listing { text, end_offset: end } = list(shader, &Style { first_offset, most_statements, ..style(flags, comment)? })?;
            end_offset.store(|| end);
            Ok(Blob::of_text(if flags & COLOUR == 0 { text } else { colour::html(&text) }))
        })
    }
}
