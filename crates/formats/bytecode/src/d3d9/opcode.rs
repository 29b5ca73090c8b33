//! The table of opcodes, which the reader, the listing, the validator and the back end share.

use hlslc_target::Stage;

use super::Version;

/// Which lanes of its sources an instruction reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reads {
    /// Those that it writes.
    Lanewise,
    /// One, which the swizzle must repeat.
    Scalar,
    /// The first few, whatever it writes.
    First(u8),
    /// Coordinates, and then a sampler.
    Texture,
    /// It is flow control or a declaration.
    Control,
}

#[derive(Clone, Copy, Debug)]
pub struct OpcodeInfo {
    pub has_destination: bool,
    /// In the latest version that has it. [`Opcode::sources`] knows the others.
    pub sources: u8,
    pub reads: Reads,
    /// [`Opcode::slots`] knows the exceptions.
    pub slots: u8,
    /// The first and last versions that have it, with 14 for 1.4.
    vertex: (u8, u8),
    pixel: (u8, u8),
}

macro_rules! opcodes {
    ($($opcode:ident = $number:literal $name:literal $destinations:literal $sources:literal $reads:expr, $slots:literal $vertex:tt $pixel:tt;)*) => {
        hlslc_interface::numbered! { pub enum Opcode: "opcode" { $($opcode = $number $name,)* } }

        impl Opcode {
            pub const fn info(self) -> &'static OpcodeInfo {
                use Reads::{Control, First, Lanewise, Scalar, Texture};
                match self {
                    $(Self::$opcode => &OpcodeInfo {
                        has_destination: $destinations == 1,
                        sources: $sources,
                        reads: $reads,
                        slots: $slots,
                        vertex: $vertex,
                        pixel: $pixel,
                    },)*
                }
            }
        }
    };
}

const NEVER: (u8, u8) = (1, 0);

// Number, name, destinations, sources, reads, slots, vertex shader versions, pixel shader versions.
opcodes! {
    Nop = 0 "nop" 0 0 Control, 1 (10, 39) (10, 39);
    Mov = 1 "mov" 1 1 Lanewise, 1 (10, 39) (10, 39);
    Add = 2 "add" 1 2 Lanewise, 1 (10, 39) (10, 39);
    Sub = 3 "sub" 1 2 Lanewise, 1 (10, 39) (10, 39);
    Mad = 4 "mad" 1 3 Lanewise, 1 (10, 39) (10, 39);
    Mul = 5 "mul" 1 2 Lanewise, 1 (10, 39) (10, 39);
    Rcp = 6 "rcp" 1 1 Scalar, 1 (10, 39) (20, 39);
    Rsq = 7 "rsq" 1 1 Scalar, 1 (10, 39) (20, 39);
    Dp3 = 8 "dp3" 1 2 First(3), 1 (10, 39) (10, 39);
    Dp4 = 9 "dp4" 1 2 First(4), 1 (10, 39) (12, 39);
    Min = 10 "min" 1 2 Lanewise, 1 (10, 39) (20, 39);
    Max = 11 "max" 1 2 Lanewise, 1 (10, 39) (20, 39);
    Slt = 12 "slt" 1 2 Lanewise, 1 (10, 39) NEVER;
    Sge = 13 "sge" 1 2 Lanewise, 1 (10, 39) NEVER;
    Exp = 14 "exp" 1 1 Scalar, 1 (10, 39) (20, 39);
    Log = 15 "log" 1 1 Scalar, 1 (10, 39) (20, 39);
    Lit = 16 "lit" 1 1 First(4), 3 (10, 39) NEVER;
    Dst = 17 "dst" 1 2 First(4), 1 (10, 39) NEVER;
    Lrp = 18 "lrp" 1 3 Lanewise, 2 (20, 39) (10, 39);
    Frc = 19 "frc" 1 1 Lanewise, 1 (10, 39) (20, 39);
    M4x4 = 20 "m4x4" 1 2 First(4), 4 (10, 39) (20, 39);
    M4x3 = 21 "m4x3" 1 2 First(4), 3 (10, 39) (20, 39);
    M3x4 = 22 "m3x4" 1 2 First(3), 4 (10, 39) (20, 39);
    M3x3 = 23 "m3x3" 1 2 First(3), 3 (10, 39) (20, 39);
    M3x2 = 24 "m3x2" 1 2 First(3), 2 (10, 39) (20, 39);
    Call = 25 "call" 0 1 Control, 2 (20, 39) (21, 39);
    CallIf = 26 "callnz" 0 2 Control, 3 (20, 39) (21, 39);
    Loop = 27 "loop" 0 2 Control, 3 (20, 39) (30, 39);
    Return = 28 "ret" 0 0 Control, 1 (20, 39) (21, 39);
    EndLoop = 29 "endloop" 0 0 Control, 2 (20, 39) (30, 39);
    Label = 30 "label" 0 1 Control, 0 (20, 39) (21, 39);
    Declare = 31 "dcl" 1 0 Control, 0 (10, 39) (20, 39);
    Pow = 32 "pow" 1 2 Scalar, 3 (20, 39) (20, 39);
    Crs = 33 "crs" 1 2 First(3), 2 (20, 39) (20, 39);
    Sgn = 34 "sgn" 1 3 Lanewise, 3 (20, 39) NEVER;
    Abs = 35 "abs" 1 1 Lanewise, 1 (20, 39) (20, 39);
    Nrm = 36 "nrm" 1 1 First(3), 3 (20, 39) (20, 39);
    SinCos = 37 "sincos" 1 1 Scalar, 8 (20, 39) (20, 39);
    Rep = 38 "rep" 0 1 Control, 3 (20, 39) (21, 39);
    EndRep = 39 "endrep" 0 0 Control, 2 (20, 39) (21, 39);
    If = 40 "if" 0 1 Control, 3 (20, 39) (21, 39);
    IfCompare = 41 "if" 0 2 Scalar, 3 (21, 39) (21, 39);
    Else = 42 "else" 0 0 Control, 1 (20, 39) (21, 39);
    EndIf = 43 "endif" 0 0 Control, 1 (20, 39) (21, 39);
    Break = 44 "break" 0 0 Control, 1 (21, 39) (21, 39);
    BreakCompare = 45 "break" 0 2 Scalar, 3 (21, 39) (21, 39);
    Mova = 46 "mova" 1 1 Lanewise, 1 (20, 39) NEVER;
    DefineBoolean = 47 "defb" 1 0 Control, 0 (20, 39) (21, 39);
    DefineInteger = 48 "defi" 1 0 Control, 0 (20, 39) (21, 39);
    TexCoord = 64 "texcoord" 1 1 Texture, 1 NEVER (10, 14);
    TexKill = 65 "texkill" 1 0 Texture, 1 NEVER (10, 39);
    Tex = 66 "texld" 1 2 Texture, 1 NEVER (10, 39);
    TexBem = 67 "texbem" 1 1 Texture, 1 NEVER (10, 13);
    TexBemL = 68 "texbeml" 1 1 Texture, 1 NEVER (10, 13);
    TexReg2Ar = 69 "texreg2ar" 1 1 Texture, 1 NEVER (10, 13);
    TexReg2Gb = 70 "texreg2gb" 1 1 Texture, 1 NEVER (10, 13);
    TexM3x2Pad = 71 "texm3x2pad" 1 1 Texture, 1 NEVER (10, 13);
    TexM3x2Tex = 72 "texm3x2tex" 1 1 Texture, 1 NEVER (10, 13);
    TexM3x3Pad = 73 "texm3x3pad" 1 1 Texture, 1 NEVER (10, 13);
    TexM3x3Tex = 74 "texm3x3tex" 1 1 Texture, 1 NEVER (10, 13);
    TexM3x3Spec = 76 "texm3x3spec" 1 2 Texture, 1 NEVER (10, 13);
    TexM3x3VSpec = 77 "texm3x3vspec" 1 1 Texture, 1 NEVER (10, 13);
    ExpPartial = 78 "expp" 1 1 Scalar, 1 (10, 39) NEVER;
    LogPartial = 79 "logp" 1 1 Scalar, 1 (10, 39) NEVER;
    Cnd = 80 "cnd" 1 3 Lanewise, 1 NEVER (10, 14);
    Define = 81 "def" 1 0 Control, 0 (10, 39) (10, 39);
    TexReg2Rgb = 82 "texreg2rgb" 1 1 Texture, 1 NEVER (12, 13);
    TexDp3Tex = 83 "texdp3tex" 1 1 Texture, 1 NEVER (12, 13);
    TexM3x2Depth = 84 "texm3x2depth" 1 1 Texture, 1 NEVER (13, 13);
    TexDp3 = 85 "texdp3" 1 1 Texture, 1 NEVER (12, 13);
    TexM3x3 = 86 "texm3x3" 1 1 Texture, 1 NEVER (12, 13);
    TexDepth = 87 "texdepth" 1 0 Texture, 1 NEVER (14, 14);
    Cmp = 88 "cmp" 1 3 Lanewise, 1 NEVER (12, 39);
    Bem = 89 "bem" 1 2 First(2), 2 NEVER (14, 14);
    Dp2Add = 90 "dp2add" 1 3 First(2), 2 NEVER (20, 39);
    Dsx = 91 "dsx" 1 1 Lanewise, 2 NEVER (21, 39);
    Dsy = 92 "dsy" 1 1 Lanewise, 2 NEVER (21, 39);
    TexGradient = 93 "texldd" 1 4 Texture, 3 NEVER (21, 39);
    SetPredicate = 94 "setp" 1 2 Lanewise, 1 (21, 39) (21, 39);
    TexLevel = 95 "texldl" 1 2 Texture, 2 (30, 39) (30, 39);
    BreakPredicate = 96 "breakp" 0 1 Control, 3 (21, 39) (21, 39);
    Phase = 0xfffd "phase" 0 0 Control, 0 NEVER (14, 14);
}

impl Opcode {
    pub fn is_in(self, version: Version) -> bool {
        let (first, last) = if version.stage == Stage::Vertex { self.info().vertex } else { self.info().pixel };
        (first..=last).contains(&version.tenths())
    }

    pub fn name_in(self, version: Version) -> &'static str {
        match (self, version.tenths()) {
            (Self::Tex, ..14) => "tex",
            (Self::TexCoord, 14) => "texcrd",
            _ => self.name(),
        }
    }

    pub fn sources(self, version: Version) -> usize {
        match (self, version.tenths()) {
            (Self::Tex | Self::TexCoord, ..14) => 0,
            (Self::Tex, 14) => 1,
            (Self::SinCos, ..30) => 3,
            _ => self.info().sources.into(),
        }
    }

    pub fn slots(self, version: Version) -> u32 {
        match (self, version.tenths()) {
            (Self::Exp | Self::Log, ..20) => 10,
            (Self::Frc, ..20) => 3,
            (Self::Lit | Self::Lrp, ..20) => 1,
            (Self::Cmp | Self::Dp4, 12 | 13) if version.stage == Stage::Pixel => 2,
            _ => self.info().slots.into(),
        }
    }

    /// The sources that must not be the register that is written. That must then be a temporary, too.
    pub fn sources_apart(self, version: Version) -> &'static [usize] {
        match (self, version.tenths()) {
            (Self::Lrp, 20..) => &[0, 2],
            (Self::Pow, _) => &[1],
            (Self::Nrm | Self::SinCos, _) => &[0],
            (Self::Crs, _) => &[0, 1],
            (Self::Cmp, 12 | 13) => &[0, 1, 2],
            (Self::Dp4, 12 | 13) if version.stage == Stage::Pixel => &[0, 1],
            _ => &[],
        }
    }

    /// Whether it reads a texture.
    pub fn samples(self) -> bool {
        use Opcode::{TexCoord, TexDepth, TexDp3, TexKill, TexM3x2Depth, TexM3x2Pad, TexM3x3, TexM3x3Pad};
        let others = [TexCoord, TexKill, TexM3x2Pad, TexM3x3Pad, TexM3x2Depth, TexDp3, TexM3x3, TexDepth];
        self.info().reads == Reads::Texture && !others.contains(&self)
    }

    pub fn opens_block(self) -> bool {
        matches!(self, Self::If | Self::IfCompare | Self::Else | Self::Loop | Self::Rep)
    }

    pub fn closes_block(self) -> bool {
        matches!(self, Self::Else | Self::EndIf | Self::EndLoop | Self::EndRep)
    }
}
