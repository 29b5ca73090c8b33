//! The numbers of the bitstream, and of LLVM 3.7's blocks and records.

use crate::value::Linkage;

pub const MAGIC: [u8; 4] = *b"BC\xc0\xde";

/// The characters that six bits stand for.
pub const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

pub const LINKAGES: [(Linkage, u64, &str); 6] = [
    (Linkage::External, 0, "external"),
    (Linkage::Appending, 2, "appending"),
    (Linkage::Internal, 3, "internal"),
    (Linkage::Private, 9, "private"),
    (Linkage::WeakOdr, 17, "weak_odr"),
    (Linkage::LinkOnceOdr, 19, "linkonce_odr"),
];

/// The kinds of attachments that every module has, by their numbers.
pub const FIXED_KINDS: [&str; 14] = [
    "dbg",
    "tbaa",
    "prof",
    "fpmath",
    "range",
    "tbaa.struct",
    "invariant.load",
    "alias.scope",
    "noalias",
    "nontemporal",
    "llvm.mem.parallel_loop_access",
    "nonnull",
    "dereferenceable",
    "dereferenceable_or_null",
];

/// One field of an abbreviation, which says how the fields of a record are packed.
#[derive(Clone, Copy, Debug)]
pub enum Field {
    Literal(u64),
    Fixed(u32),
    Vbr(u32),
    /// All that is left of the record, packed as the next field says.
    Array,
    Char6,
}

macro_rules! codes {
    ($($(#[$attribute:meta])* $group:ident { $($name:ident $code:expr,)* })*) => {$(
        $(#[$attribute])*
        pub mod $group {
            $(pub const $name: u64 = $code;)*
        }
    )*};
}

codes! {
    /// What comes next in a block.
    entry { END_BLOCK 0, ENTER_BLOCK 1, DEFINE_ABBREVIATION 2, RECORD 3, FIRST_ABBREVIATION 4, }
    encoding { FIXED 1, VBR 2, ARRAY 3, CHAR6 4, }
    block {
        INFO 0, MODULE 8, ATTRIBUTES 9, ATTRIBUTE_GROUPS 10, CONSTANTS 11, FUNCTION 12, SYMBOLS 14, METADATA 15,
        ATTACHMENTS 16, TYPES 17,
    }
    info { SET_BLOCK 1, }
    module { VERSION 1, TRIPLE 2, DATA_LAYOUT 3, GLOBAL 7, FUNCTION 8, ALIAS 14, }
    /// The bits of a global's second field, and where its address space starts.
    global { CONSTANT 1, EXPLICIT_TYPE 2, SPACE_SHIFT 2, }
    attribute { LIST 2, GROUP 3, FLAG 0, NUMBER 1, KEY 3, KEY_AND_VALUE 4, }
    ty {
        COUNT 1, VOID 2, FLOAT 3, DOUBLE 4, LABEL 5, OPAQUE 6, INTEGER 7, POINTER 8, HALF 10, ARRAY 11, VECTOR 12,
        METADATA 16, STRUCT 18, NAME 19, NAMED_STRUCT 20, FUNCTION 21,
    }
    constant {
        SET_TYPE 1, NULL 2, UNDEF 3, INTEGER 4, FLOAT 6, AGGREGATE 7, STRING 8, ZERO_ENDED_STRING 9, CAST 11,
        GEP 12, INBOUNDS_GEP 20, DATA 22,
    }
    metadata { STRING 1, VALUE 2, NODE 3, NAME 4, DISTINCT 5, KIND 6, NAMED 10, ATTACHMENT 11, }
    symbol { VALUE 1, BLOCK 2, }
    function {
        BLOCK_COUNT 1, BINARY 2, CAST 3, EXTRACT_ELEMENT 6, INSERT_ELEMENT 7, SHUFFLE 8, RETURN 10, BRANCH 11,
        SWITCH 12, UNREACHABLE 15, PHI 16, ALLOCA 19, LOAD 20, EXTRACT_VALUE 26, INSERT_VALUE 27, COMPARE 28,
        SELECT 29, SAME_LOCATION 33, CALL 34, LOCATION 35, ATOMIC 38, GEP 43, STORE 44, COMPARE_EXCHANGE 46,
    }
    /// Fields and bits of instructions.
    operand {
        SEQUENTIALLY_CONSISTENT 6, ACROSS_THREADS 1, TAIL_CALL 1, EXPLICIT_CALL_TYPE 1 << 15,
        EXPLICIT_ALLOCA_TYPE 1 << 6, ALLOCA_ALIGNMENT 31,
    }
}
