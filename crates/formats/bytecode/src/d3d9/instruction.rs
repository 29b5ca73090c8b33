//! Instructions, declarations and their operands.

use arrayvec::ArrayVec;
use hlslc_container::known;
use hlslc_interface::numbered;

use super::{Opcode, Reads};
use crate::bits::named_flags;
use crate::{Lane, Swizzle, WriteMask};

numbered! {
    pub enum RegisterFile: "RegisterFile" {
        Temporary = 0 "r",
        Input = 1 "v",
        Constant = 2 "c",
        /// In a vertex shader this is the address register.
        Texture = 3 "t",
        /// The position, the fog and the point size, before shader model 3.
        Rasterizer = 4 "oR",
        /// The colours of a vertex, before shader model 3.
        Attribute = 5 "oD",
        /// Before shader model 3, texture coordinates.
        Output = 6 "o",
        Integer = 7 "i",
        Color = 8 "oC",
        Depth = 9 "oDepth",
        Sampler = 10 "s",
        Boolean = 14 "b",
        LoopCounter = 15 "aL",
        /// `vPos` and `vFace`.
        Fragment = 17 "vF",
        Label = 18 "l",
        Predicate = 19 "p",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register {
    pub file: RegisterFile,
    pub number: u32,
}

impl RegisterFile {
    pub const fn at(self, number: u32) -> Register {
        Register { file: self, number }
    }
}

impl Register {
    pub const ADDRESS: Self = RegisterFile::Texture.at(0);
    pub const POSITION: Self = RegisterFile::Rasterizer.at(0);
    pub const FOG: Self = RegisterFile::Rasterizer.at(1);
    pub const POINT_SIZE: Self = RegisterFile::Rasterizer.at(2);
    pub const DEPTH: Self = RegisterFile::Depth.at(0);
    pub const PIXEL_POSITION: Self = RegisterFile::Fragment.at(0);
    pub const FACE: Self = RegisterFile::Fragment.at(1);

    /// Those that have a name in place of a number.
    pub(super) const NAMED: [(Self, &str); 7] = [
        (Self::POSITION, "oPos"),
        (Self::FOG, "oFog"),
        (Self::POINT_SIZE, "oPts"),
        (Self::DEPTH, "oDepth"),
        (Self::PIXEL_POSITION, "vPos"),
        (Self::FACE, "vFace"),
        (RegisterFile::LoopCounter.at(0), "aL"),
    ];

    pub fn is_temporary(self) -> bool {
        self.file == RegisterFile::Temporary
    }

    /// Whether it is an output of one lane, which is always written whole.
    pub fn is_scalar_output(self) -> bool {
        matches!(self, Self::FOG | Self::POINT_SIZE | Self::DEPTH)
    }
}

/// What is added to a register's number: a lane of `a0`, or `aL`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relative {
    pub register: Register,
    pub lane: Lane,
}

numbered! {
    /// The name is how the listing shows it, with `%` for the register.
    pub enum SourceModifier: "SourceModifier" {
        None = 0 "%",
        Negate = 1 "-%",
        Bias = 2 "%_bias",
        NegatedBias = 3 "-%_bias",
        Signed = 4 "%_bx2",
        NegatedSigned = 5 "-%_bx2",
        Complement = 6 "1-%",
        Double = 7 "%_x2",
        NegatedDouble = 8 "-%_x2",
        DivideByZ = 9 "%_dz",
        DivideByW = 10 "%_dw",
        Absolute = 11 "%_abs",
        NegatedAbsolute = 12 "-%_abs",
        Not = 13 "!%",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    pub register: Register,
    pub relative: Option<Relative>,
    pub swizzle: Swizzle,
    pub modifier: SourceModifier,
}

impl From<Register> for Source {
    fn from(register: Register) -> Self {
        Self { register, relative: None, swizzle: Swizzle::IDENTITY, modifier: SourceModifier::None }
    }
}

impl Source {
    pub fn swizzled(self, swizzle: Swizzle) -> Self {
        Self { swizzle, ..self }
    }

    pub fn modified(self, modifier: SourceModifier) -> Self {
        Self { modifier, ..self }
    }

    /// The lanes of the register that these positions read.
    pub fn lanes(self, positions: WriteMask) -> WriteMask {
        positions.lanes().map(|position| self.swizzle.get(position)).collect()
    }

    pub fn is_replicated(self) -> bool {
        self.swizzle == Swizzle::splat(self.swizzle.get(Lane::X))
    }
}

named_flags! {
    pub struct ResultFlags: u8 {
        SATURATE = 0x1 "_sat",
        PARTIAL_PRECISION = 0x2 "_pp",
        CENTROID = 0x4 "_centroid",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Destination {
    pub register: Register,
    pub relative: Option<Relative>,
    pub mask: WriteMask,
    pub flags: ResultFlags,
    /// In a version 1 pixel shader, the power of two that scales the result.
    pub shift: i8,
}

impl Destination {
    pub fn new(register: Register, mask: WriteMask) -> Self {
        Self { register, relative: None, mask, flags: ResultFlags::empty(), shift: 0 }
    }

    pub fn whole(register: Register) -> Self {
        Self::new(register, WriteMask::ALL)
    }
}

numbered! {
    pub enum Comparison: "Comparison" {
        Greater = 1 "gt",
        Equal = 2 "eq",
        AtLeast = 3 "ge",
        Less = 4 "lt",
        Unequal = 5 "ne",
        AtMost = 6 "le",
    }
}

impl Comparison {
    pub fn opposite(self) -> Self {
        Self::ALL[Self::ALL.len() - self as usize]
    }
}

/// An opcode with all that qualifies it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    pub opcode: Opcode,
    /// A [`Comparison`], or how `texld` samples.
    pub control: u8,
    pub flags: ResultFlags,
}

impl Opcode {
    pub fn with(self, flags: ResultFlags) -> Operation {
        Operation { opcode: self, control: 0, flags }
    }
}

impl From<Opcode> for Operation {
    fn from(opcode: Opcode) -> Self {
        opcode.with(ResultFlags::empty())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub opcode: Opcode,
    /// A [`Comparison`], or how `texld` samples.
    pub control: u8,
    /// In a version 1 pixel shader, it runs together with the instruction before it.
    pub is_coissued: bool,
    pub predicate: Option<Source>,
    /// `texkill` reads its destination.
    pub destination: Option<Destination>,
    pub sources: ArrayVec<Source, 4>,
}

impl Instruction {
    /// The control of `texldp`.
    pub const PROJECT: u8 = 1;
    /// The control of `texldb`.
    pub const BIAS: u8 = 2;

    pub fn new(operation: impl Into<Operation>, destination: Option<Destination>, sources: &[Source]) -> Self {
        let Operation { opcode, control, flags } = operation.into();
        let destination = destination.map(|it| Destination { flags: it.flags | flags, ..it });
        let sources = sources.iter().copied().collect();
        Self { opcode, control, is_coissued: false, predicate: None, destination, sources }
    }

    pub fn comparison(&self) -> Option<Comparison> {
        let compares = matches!(self.opcode, Opcode::IfCompare | Opcode::BreakCompare | Opcode::SetPredicate);
        if compares { known(self.control.into()).ok() } else { None }
    }

    /// Those of the sources, then that of the destination.
    pub fn registers(&self) -> impl Iterator<Item = Register> {
        self.sources.iter().map(|it| it.register).chain(self.destination.map(|it| it.register))
    }

    /// The destination, unless it is only read.
    pub fn written(&self) -> Option<Destination> {
        if self.opcode == Opcode::TexKill { None } else { self.destination }
    }

    /// Whether it only copies lanes onto themselves.
    pub fn is_idle(&self) -> bool {
        let (Opcode::Mov, Some(to), &[source]) = (self.opcode, self.destination, &self.sources[..]) else {
            return false;
        };
        to == Destination::new(source.register, to.mask)
            && source.modifier == SourceModifier::None
            && to.mask.lanes().all(|lane| source.swizzle.get(lane) == lane)
    }

    /// The positions of a source that are read. `axes` is the number of coordinates that a sampler takes.
    pub fn positions(&self, source: usize, axes: impl FnOnce(Register) -> usize) -> WriteMask {
        let mask = self.destination.map_or(WriteMask::X, |destination| destination.mask);
        match (self.opcode, self.opcode.info().reads) {
            (Opcode::Dp2Add, _) if source == 2 => Lane::W.into(),
            (Opcode::Sgn, _) if source > 0 => WriteMask::NONE,
            (Opcode::Nrm, _) => WriteMask::first(3) | mask,
            (Opcode::Lit, _) => WriteMask::first(2) | Lane::W.into(),
            (_, Reads::Lanewise) => mask,
            (_, Reads::Scalar) => Lane::W.into(),
            (_, Reads::First(count)) => WriteMask::first(count.into()),
            (_, Reads::Control) => WriteMask::X,
            (_, Reads::Texture) => {
                let axes = WriteMask::first(self.sources.get(1).map_or(2, |sampler| axes(sampler.register)));
                let has_fourth = source == 0 && (self.control != 0 || self.opcode == Opcode::TexLevel);
                if has_fourth { axes | Lane::W.into() } else { axes }
            }
        }
    }
}

numbered! {
    pub enum Usage: "Usage" {
        Position = 0 "position",
        BlendWeight = 1 "blendweight",
        BlendIndices = 2 "blendindices",
        Normal = 3 "normal",
        PointSize = 4 "psize",
        TexCoord = 5 "texcoord",
        Tangent = 6 "tangent",
        Binormal = 7 "binormal",
        TessFactor = 8 "tessfactor",
        TransformedPosition = 9 "positiont",
        Color = 10 "color",
        Fog = 11 "fog",
        Depth = 12 "depth",
        Sample = 13 "sample",
    }

    pub enum TextureKind: "TextureKind" {
        Unknown = 0 "unknown",
        Plane = 2 "2d",
        Cube = 3 "cube",
        Volume = 4 "volume",
    }
}

impl TextureKind {
    pub fn axes(self) -> usize {
        if matches!(self, Self::Cube | Self::Volume) { 3 } else { 2 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// The register's name says it.
    Implied,
    Semantic(Usage, u8),
    Sampler(TextureKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Declaration {
    pub meaning: Meaning,
    pub destination: Destination,
}

/// A `def`, `defi` or `defb`. A `defb` has its first word alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Definition {
    pub register: Register,
    pub words: [u32; 4],
}
