//! The exports that list bytecode, and take it apart.

use std::ffi::c_void;

use hlslc_bytecode::{Listing, ReadError, Style};
use hlslc_container::parts::{self, Part, Strip};

use crate::arguments::{Out, Text, bytes};
use crate::blob::Blob;
use crate::com::Status;

// The `D3D_DISASM_*` flags. Those that are left out are hints.
const NUMBERS: u32 = 0x4;
const OFFSETS: u32 = 0x20;
const ONLY_CODE: u32 = 0x40;
const HEXADECIMAL_LITERALS: u32 = 0x80;

fn style(flags: u32) -> Style {
    let [numbers, offsets, only_code, hexadecimal_literals] =
        [NUMBERS, OFFSETS, ONLY_CODE, HEXADECIMAL_LITERALS].map(|bit| flags & bit != 0);
    Style { numbers, offsets, only_code, hexadecimal_literals, ..Style::default() }
}

/// Makes a blob from a shader.
fn derive(shader: &[u8], result: Out<*mut Blob>, work: impl FnOnce(&[u8]) -> Result<Vec<u8>, ReadError>) -> Status {
    result.make(|| match shader {
        [] => Err(Status::INVALID_CALL),
        shader => work(shader).map(Blob::of_bytes).or(Err(Status::FAIL)),
    })
}

fn part(number: u32) -> Result<Part, ReadError> {
    hlslc_container::known(number)
}

/// Declares the exports that get one part each.
macro_rules! getters {
    ($($export:literal $name:ident $part:ident;)+) => {$(
        windows_abi! {
            #[unsafe(export_name = $export)]
            pub fn $name(data: *const c_void, size: usize, result: Out<*mut Blob>) -> Status {
                // SAFETY: the arguments are as documented.
                derive(unsafe { bytes(data, size) }, result, |shader| parts::get(shader, Part::$part))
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
    pub fn get_part(data: *const c_void, size: usize, number: u32, _flags: u32, result: Out<*mut Blob>) -> Status {
        // SAFETY: the arguments are as documented.
        derive(unsafe { bytes(data, size) }, result, |shader| parts::get(shader, part(number)?))
    }

    #[unsafe(export_name = "D3DSetBlobPart")]
    pub fn set_part(
        data: *const c_void, size: usize, number: u32, _flags: u32,
        contents: *const c_void, contents_size: usize,
        result: Out<*mut Blob>,
    ) -> Status {
        // SAFETY: the arguments are as documented.
        let (shader, contents) = unsafe { (bytes(data, size), bytes(contents, contents_size)) };
        derive(shader, result, |shader| parts::set(shader, part(number)?, contents))
    }

    #[unsafe(export_name = "D3DStripShader")]
    pub fn strip(data: *const c_void, size: usize, flags: u32, result: Out<*mut Blob>) -> Status {
        // SAFETY: the arguments are as documented.
        derive(unsafe { bytes(data, size) }, result, |shader| hlslc_bytecode::strip(shader, Strip::from_bits_truncate(flags)))
    }

    #[unsafe(export_name = "D3DDisassemble")]
    pub fn disassemble(data: *const c_void, size: usize, flags: u32, comment: Text, result: Out<*mut Blob>) -> Status {
        // SAFETY: the arguments are as documented.
        unsafe { disassemble_region(data, size, flags, comment, 0, 0, Out::NULL, result) }
    }

    #[unsafe(export_name = "D3DDisassembleRegion")]
    pub fn disassemble_region(
        data: *const c_void, size: usize, flags: u32, comment: Text,
        first_offset: usize, instructions: usize, end_offset: Out<usize>,
        result: Out<*mut Blob>,
    ) -> Status {
        let style = Style { first_offset, most_instructions: (instructions != 0).then_some(instructions), ..style(flags) };
        // SAFETY: the arguments are as documented.
        derive(unsafe { bytes(data, size) }, result, |shader| {
            let Listing { text, end_offset: end } = hlslc_fx::list(shader, &style)?;
            end_offset.store(|| end);
            let comment = comment.get().unwrap_or_default();
            let separator = if comment.is_empty() || comment.ends_with('\n') { "" } else { "\n" };
            Ok(format!("{comment}{separator}{text}\0").into())
        })
    }
}
