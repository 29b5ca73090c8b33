//! The exports that list bytecode, and take it apart.

use std::ffi::{c_char, c_void};

use hlslc_bytecode::{Listing, ReadError, Style};
use hlslc_container::parts;
use hlslc_container::parts::{Part, Strip};

use crate::blob::Blob;
use crate::com::{self, Status};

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
///
/// # Safety
/// `data` is null or has `size` bytes, and `result` is null or may be written.
unsafe fn derive(
    data: *const c_void,
    size: usize,
    result: *mut *mut Blob,
    work: impl FnOnce(&[u8]) -> Result<Vec<u8>, ReadError>,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe {
        com::make(result, || match com::bytes(data, size) {
            [] => Err(Status::INVALID_CALL),
            shader => work(shader).map(Blob::create).or(Err(Status::FAIL)),
        })
    }
}

fn part(number: u32) -> Result<Part, ReadError> {
    Part::ALL.get(number as usize).copied().ok_or(ReadError::Unknown { what: "part", number })
}

/// Declares the exports that get one part each.
macro_rules! getters {
    ($($export:literal $name:ident $part:ident;)+) => {$(
        windows_abi! {
            #[unsafe(export_name = $export)]
            pub unsafe fn $name(data: *const c_void, size: usize, result: *mut *mut Blob) -> Status {
                // SAFETY: the arguments are as documented.
                unsafe { derive(data, size, result, |shader| parts::get(shader, Part::$part)) }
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
    pub unsafe fn get_part(data: *const c_void, size: usize, number: u32, _flags: u32, result: *mut *mut Blob) -> Status {
        // SAFETY: the arguments are as documented.
        unsafe { derive(data, size, result, |shader| parts::get(shader, part(number)?)) }
    }

    #[unsafe(export_name = "D3DSetBlobPart")]
    pub unsafe fn set_part(
        data: *const c_void,
        size: usize,
        number: u32,
        _flags: u32,
        contents: *const c_void,
        contents_size: usize,
        result: *mut *mut Blob,
    ) -> Status {
        // SAFETY: the arguments are as documented.
        unsafe {
            derive(data, size, result, |shader| parts::set(shader, part(number)?, com::bytes(contents, contents_size)))
        }
    }

    #[unsafe(export_name = "D3DStripShader")]
    pub unsafe fn strip(data: *const c_void, size: usize, flags: u32, result: *mut *mut Blob) -> Status {
        // SAFETY: the arguments are as documented.
        unsafe { derive(data, size, result, |shader| hlslc_bytecode::strip(shader, Strip::from_bits_truncate(flags))) }
    }

    #[unsafe(export_name = "D3DDisassemble")]
    pub unsafe fn disassemble(
        data: *const c_void,
        size: usize,
        flags: u32,
        comment: *const c_char,
        result: *mut *mut Blob,
    ) -> Status {
        // SAFETY: the arguments are as documented.
        unsafe { disassemble_region(data, size, flags, comment, 0, 0, std::ptr::null_mut(), result) }
    }

    #[unsafe(export_name = "D3DDisassembleRegion")]
    pub unsafe fn disassemble_region(
        data: *const c_void,
        size: usize,
        flags: u32,
        comment: *const c_char,
        first_offset: usize,
        instructions: usize,
        end_offset: *mut usize,
        result: *mut *mut Blob,
    ) -> Status {
        let style = Style { first_offset, most_instructions: (instructions != 0).then_some(instructions), ..style(flags) };
        // SAFETY: the arguments are as documented.
        unsafe {
            derive(data, size, result, |shader| {
                let Listing { text, end_offset: end } = hlslc_fx::list(shader, &style)?;
                com::store(end_offset, || end);
                let comment = com::string(comment).unwrap_or_default();
                let separator = if comment.is_empty() || comment.ends_with('\n') { "" } else { "\n" };
                Ok(format!("{comment}{separator}{text}\0").into())
            })
        }
    }
}
