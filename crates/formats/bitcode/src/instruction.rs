//! Instructions, and the tables of their operators.

use hlslc_base::{List, define_id};

use crate::attribute::AttributesId;
use crate::types::TypeId;

define_id! {
    /// A value, or an instruction that gives none.
    pub struct ValueId;
    pub struct FunctionId;
    pub struct BlockId;
}

/// Declares an enum from rows of a variant, its number in the bitcode and its name in a listing.
macro_rules! operators {
    ($($(#[$attribute:meta])* $name:ident { $($variant:ident $code:literal $text:literal,)* })*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn code(self) -> u64 {
                match self {
                    $(Self::$variant => $code,)*
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    )*};
}

operators! {
    /// An operator on floats shares its number with one on integers.
    BinaryOp {
        Add 0 "add", Sub 1 "sub", Mul 2 "mul", UDiv 3 "udiv", SDiv 4 "sdiv", URem 5 "urem", SRem 6 "srem",
        Shl 7 "shl", LShr 8 "lshr", AShr 9 "ashr", And 10 "and", Or 11 "or", Xor 12 "xor",
        FAdd 0 "fadd", FSub 1 "fsub", FMul 2 "fmul", FDiv 4 "fdiv", FRem 6 "frem",
    }
    CastOp {
        Trunc 0 "trunc", ZExt 1 "zext", SExt 2 "sext", FpToUi 3 "fptoui", FpToSi 4 "fptosi", UiToFp 5 "uitofp",
        SiToFp 6 "sitofp", FpTrunc 7 "fptrunc", FpExt 8 "fpext", PtrToInt 9 "ptrtoint", IntToPtr 10 "inttoptr",
        Bitcast 11 "bitcast", AddrSpaceCast 12 "addrspacecast",
    }
    /// Of floats, `O` is ordered and `U` unordered.
    Predicate {
        FFalse 0 "false", FOeq 1 "oeq", FOgt 2 "ogt", FOge 3 "oge", FOlt 4 "olt", FOle 5 "ole", FOne 6 "one",
        FOrd 7 "ord", FUno 8 "uno", FUeq 9 "ueq", FUgt 10 "ugt", FUge 11 "uge", FUlt 12 "ult", FUle 13 "ule",
        FUne 14 "une", FTrue 15 "true",
        Eq 32 "eq", Ne 33 "ne", Ugt 34 "ugt", Uge 35 "uge", Ult 36 "ult", Ule 37 "ule",
        Sgt 38 "sgt", Sge 39 "sge", Slt 40 "slt", Sle 41 "sle",
    }
    AtomicOp {
        Exchange 0 "xchg", Add 1 "add", Sub 2 "sub", And 3 "and", Nand 4 "nand", Or 5 "or", Xor 6 "xor",
        Max 7 "max", Min 8 "min", UMax 9 "umax", UMin 10 "umin",
    }
}

impl BinaryOp {
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem)
    }
}

impl Predicate {
    pub fn is_float(self) -> bool {
        self.code() < Self::Eq.code()
    }
}

/// What an operator may assume. The meaning of a bit depends on the operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flags(pub u8);

impl Flags {
    pub const NONE: Self = Self(0);
    /// Of floats: all the liberties.
    pub const FAST: Self = Self(31);
    /// Of `add`, `sub`, `mul` and `shl`.
    pub const NO_UNSIGNED_WRAP: Self = Self(1);
    pub const NO_SIGNED_WRAP: Self = Self(2);
    /// Of divisions and right shifts.
    pub const EXACT: Self = Self(1);
}

/// An alignment as the bitcode has it: zero for none, or else one more than its logarithm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alignment(pub(crate) u8);

impl Alignment {
    pub const NONE: Self = Self(0);

    pub const fn of_bytes(bytes: u32) -> Self {
        Self(bytes.ilog2() as u8 + 1)
    }

    pub fn bytes(self) -> Option<u32> {
        Some(1 << self.0.checked_sub(1)?)
    }
}

/// Atomic operations are sequentially consistent across threads, as all of DXIL's are.
#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    Binary {
        op: BinaryOp,
        flags: Flags,
        left: ValueId,
        right: ValueId,
    },
    Compare {
        predicate: Predicate,
        flags: Flags,
        left: ValueId,
        right: ValueId,
    },
    Cast {
        op: CastOp,
        value: ValueId,
        to: TypeId,
    },
    Select {
        condition: ValueId,
        if_true: ValueId,
        if_false: ValueId,
    },
    Call {
        callee: FunctionId,
        arguments: List<ValueId>,
        attributes: Option<AttributesId>,
        tail: bool,
    },
    Phi {
        ty: TypeId,
        incoming: List<(ValueId, BlockId)>,
    },
    ExtractValue {
        aggregate: ValueId,
        index: u32,
    },
    InsertValue {
        aggregate: ValueId,
        value: ValueId,
        index: u32,
    },
    ExtractElement {
        vector: ValueId,
        index: ValueId,
    },
    InsertElement {
        vector: ValueId,
        value: ValueId,
        index: ValueId,
    },
    Shuffle {
        left: ValueId,
        right: ValueId,
        mask: ValueId,
    },
    /// `count` is the constant 1.
    Alloca {
        ty: TypeId,
        count: ValueId,
        alignment: Alignment,
    },
    /// The pointer, and then the indexes.
    Gep {
        inbounds: bool,
        operands: List<ValueId>,
    },
    Load {
        pointer: ValueId,
        alignment: Alignment,
        volatile: bool,
    },
    Store {
        pointer: ValueId,
        value: ValueId,
        alignment: Alignment,
        volatile: bool,
    },
    Atomic {
        op: AtomicOp,
        pointer: ValueId,
        value: ValueId,
    },
    /// Gives a struct of the old value and whether it was the expected one.
    CompareExchange {
        pointer: ValueId,
        expected: ValueId,
        value: ValueId,
    },
    Jump(BlockId),
    Branch {
        condition: ValueId,
        if_true: BlockId,
        if_false: BlockId,
    },
    Switch {
        value: ValueId,
        default: BlockId,
        cases: List<(ValueId, BlockId)>,
    },
    Return(Option<ValueId>),
    Unreachable,
}

impl Instruction {
    pub fn ends_block(&self) -> bool {
        matches!(self, Self::Jump(_) | Self::Branch { .. } | Self::Switch { .. } | Self::Return(_) | Self::Unreachable)
    }
}
