//! The exports that answer `E_NOTIMPL`. Each has the right number of arguments, as on 32-bit Windows it pops them.

use std::ffi::c_void;

use crate::arguments::Out;
use crate::com::Status;

/// Any argument that is not looked at.
type Word = usize;

/// After the `;` come the results, which are set to null.
macro_rules! unsupported {
    ($($export:literal $name:ident($($ignored:ident),* ; $($result:ident),*);)+) => {$(
        windows_abi! {
            #[unsafe(export_name = $export)]
            pub fn $name($($ignored: Word,)* $($result: Out<*mut c_void>),*) -> Status {
                $($result.store(std::ptr::null_mut);)*
                Status::NOT_IMPLEMENTED
            }
        }
    )+};
}

unsupported! {
    "D3DCompressShaders" compress(_count, _shaders, _flags; compressed);
    "D3DDecompressShaders" decompress(_data, _size, _count, _first, _indexes, _flags, _shaders, _total;);
    "D3DDisassemble10Effect" disassemble_effect(_effect, _flags; listing);
    "D3DDisassemble11Trace" disassemble_trace(_data, _size, _trace, _first, _count, _flags; listing);
    "D3DGetTraceInstructionOffsets" trace_offsets(_data, _size, _flags, _first, _count, _offsets, _total;);
    "D3DReturnFailure1" return_failure(_first, _second, _third;);
}

/// There is no debug output to silence. Callers disagree on its arguments, and under C's convention they pop their own.
#[unsafe(export_name = "DebugSetMute")]
pub extern "C" fn set_mute() {}
