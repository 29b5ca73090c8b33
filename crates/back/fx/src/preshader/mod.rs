//! Preshaders: the small programs that an effect runs on the processor, to compute states and shader constants from
//! its parameters.

mod format;
mod generate;
mod hoist;
mod listing;
mod run;

use hlslc_bytecode::d3d9::ConstantTable;

pub use self::generate::{Generator, Unsupported};
pub use self::hoist::Hoisted;

/// The scalars in a register.
const LANES: u32 = 4;
const WORD_BYTES: u32 = 4;

/// What a preshader's cells hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// `fx_2_0`: integers are whole floats, and true is 1.
    #[default]
    Floats,
    /// Bits, as in a shader.
    Typed,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Preshader {
    pub dialect: Dialect,
    /// Where the parameters lie in the table of inputs.
    pub inputs: ConstantTable,
    /// The bits of doubles in `fx_2_0`, and 32 bits of any type later.
    pub literals: Vec<u64>,
    pub instructions: Vec<Instruction>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub opcode: Opcode,
    pub lanes: u32,
    /// The first source is one scalar for all lanes.
    pub spreads_first: bool,
    pub sources: Vec<Operand>,
    pub destination: Operand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub table: Table,
    /// In scalars.
    pub offset: u32,
    /// A scalar that counts registers of four on from the offset.
    pub index: Option<(Table, u32)>,
}

impl Operand {
    pub const fn new(table: Table, offset: u32) -> Self {
        Self { table, offset, index: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Table {
    Literal = 1,
    Input = 2,
    Output = 4,
    BoolOutput = 5,
    IntOutput = 6,
    Temporary = 7,
}

impl Table {
    const ALL: [Self; 6] =
        [Self::Literal, Self::Input, Self::Output, Self::BoolOutput, Self::IntOutput, Self::Temporary];
}

macro_rules! opcodes {
    ($($variant:ident $number:literal,)*) => {
        /// `fx_2_0` has those up to `Div`, and `Cmp`, `Dot` and `DotSwizzled`. The first hexadecimal digit of a number
        /// is mostly its count of sources.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Opcode { $($variant = $number,)* }

        impl Opcode {
            const ALL: &[Self] = &[$(Self::$variant,)*];
        }
    };
}

opcodes! {
    Mov 0x100, Neg 0x101, Rcp 0x103, Frc 0x104, Exp 0x105, Log 0x106, Rsq 0x107, Sin 0x108, Cos 0x109, Asin 0x10a,
    Acos 0x10b, Atan 0x10c, Min 0x200, Max 0x201, Lt 0x202, Ge 0x203, Add 0x204, Mul 0x205, Atan2 0x206, Div 0x208,
    Sqrt 0x112, INeg 0x120, Not 0x121, IToF 0x130, UToF 0x131, FToI 0x132, FToU 0x133, BToF 0x134, BToI 0x135,
    IToB 0x136, FToB 0x137, Round 0x138, Floor 0x139, Ceil 0x13a, BLt 0x20c, BGe 0x20d, BEq 0x20e, BNe 0x20f, ILt 0x210,
    IGe 0x211, IEq 0x212, INe 0x213, UGe 0x214, ULt 0x215, IAdd 0x216, IMul 0x219, UDiv 0x21a, IMin 0x21d, IMax 0x21e,
    UMin 0x21f, UMax 0x220, And 0x230, Or 0x231, Xor 0x233, IShl 0x234, IShr 0x235, UShr 0x236, Cmp 0x300, Movc 0x301,
    Dot 0x500, DotSwizzled 0x70e,
}
