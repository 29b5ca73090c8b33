//! The operands of instructions: a register or a literal, with the lanes that are read or written.

use hlslc_interface::{Precision, RegisterClass, Signature, SystemValue, numbered};

use crate::{Lane, Swizzle, WriteMask};

numbered! {
    pub enum RegisterKind: "register kind" {
        Temp = 0 "r",
        Input = 1 "v",
        Output = 2 "o",
        IndexableTemp = 3 "x",
        Immediate32 = 4 "l",
        Immediate64 = 5 "d",
        Sampler = 6 "s",
        Resource = 7 "t",
        ConstantBuffer = 8 "cb",
        ImmediateConstantBuffer = 9 "icb",
        Label = 10 "label",
        PrimitiveId = 11 "vPrim",
        Depth = 12 "oDepth",
        Null = 13 "null",
        Rasterizer = 14 "rasterizer",
        OutputCoverage = 15 "oMask",
        Stream = 16 "m",
        FunctionBody = 17 "fb",
        FunctionTable = 18 "ft",
        Interface = 19 "fp",
        FunctionInput = 20 "fi",
        FunctionOutput = 21 "fo",
        OutputControlPointId = 22 "vOutputControlPointID",
        ForkInstanceId = 23 "vForkInstanceID",
        JoinInstanceId = 24 "vJoinInstanceID",
        InputControlPoint = 25 "vicp",
        OutputControlPoint = 26 "vocp",
        PatchConstant = 27 "vpc",
        DomainPoint = 28 "vDomain",
        This = 29 "this",
        View = 30 "u",
        Shared = 31 "g",
        ThreadId = 32 "vThreadID",
        ThreadGroupId = 33 "vThreadGroupID",
        ThreadIdInGroup = 34 "vThreadIDInGroup",
        InputCoverage = 35 "vCoverage",
        ThreadIdInGroupFlattened = 36 "vThreadIDInGroupFlattened",
        GsInstanceId = 37 "vGSInstanceID",
        DepthGreaterEqual = 38 "oDepthGE",
        DepthLessEqual = 39 "oDepthLE",
        CycleCounter = 40 "vCycleCounter",
        StencilRef = 41 "oStencilRef",
        InnerCoverage = 42 "vInnerCoverage",
    }
}

impl RegisterKind {
    /// The register of a row that has a special one.
    pub fn special(value: SystemValue, signature: Signature) -> Self {
        match value {
            SystemValue::PrimitiveId => Self::PrimitiveId,
            SystemValue::GsInstanceId => Self::GsInstanceId,
            SystemValue::OutputControlPointId => Self::OutputControlPointId,
            SystemValue::DomainLocation => Self::DomainPoint,
            SystemValue::InnerCoverage => Self::InnerCoverage,
            SystemValue::DispatchThreadId => Self::ThreadId,
            SystemValue::GroupId => Self::ThreadGroupId,
            SystemValue::GroupThreadId => Self::ThreadIdInGroup,
            SystemValue::GroupIndex => Self::ThreadIdInGroupFlattened,
            SystemValue::Depth => Self::Depth,
            SystemValue::DepthGreaterEqual => Self::DepthGreaterEqual,
            SystemValue::DepthLessEqual => Self::DepthLessEqual,
            SystemValue::StencilRef => Self::StencilRef,
            SystemValue::Coverage if signature == Signature::Input => Self::InputCoverage,
            SystemValue::Coverage => Self::OutputCoverage,
            _ => unreachable!("{value:?} has a numbered register"),
        }
    }
}

impl From<RegisterClass> for RegisterKind {
    fn from(class: RegisterClass) -> Self {
        match class {
            RegisterClass::Sampler => Self::Sampler,
            RegisterClass::Texture => Self::Resource,
            RegisterClass::View => Self::View,
            RegisterClass::ConstantBuffer => Self::ConstantBuffer,
        }
    }
}

/// Which lanes of its register an operand means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Selection {
    /// The register holds no value, as with a sampler or `null`.
    None,
    /// The register has a single lane, as with `oDepth` or `l(1)`.
    Scalar,
    Mask(WriteMask),
    Swizzle(Swizzle),
    Lane(Lane),
}

numbered! {
    /// The absolute value is taken before the negation.
    pub enum Modifier: "operand modifier" {
        None = 0 "",
        Negate = 1 "-",
        Absolute = 2 "|",
        NegatedAbsolute = 3 "-|",
    }
}

/// The register lane that an [`Index`] adds at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relative {
    pub kind: RegisterKind,
    /// Unused for a register that has a name in place of a number.
    pub register: u16,
    /// The element of an indexable temp.
    pub element: u16,
    pub lane: Lane,
    pub precision: Precision,
}

/// One subscript of a register: a constant, plus perhaps a lane of another register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Index {
    pub offset: u32,
    pub relative: Option<Relative>,
}

impl Index {
    /// `r{temp}.{lane} + offset`
    pub const fn relative(temp: u32, lane: Lane, offset: u32) -> Self {
        let (kind, precision) = (RegisterKind::Temp, Precision::Full);
        Self { offset, relative: Some(Relative { kind, register: temp as u16, element: 0, lane, precision }) }
    }
}

impl From<u32> for Index {
    fn from(offset: u32) -> Self {
        Self { offset, relative: None }
    }
}

/// Build one from a register, then its indexes, then its lanes: `Operand::temp(3).mask(WriteMask::ALL)`, or
/// `Operand::new(RegisterKind::ConstantBuffer).at(0).at(Index::relative(1, Lane::X, 4)).lane(Lane::W)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    pub kind: RegisterKind,
    pub selection: Selection,
    pub modifier: Modifier,
    pub precision: Precision,
    pub non_uniform: bool,
    index_count: u8,
    /// The offsets of the indexes, or the words of a literal.
    words: [u32; 4],
    relatives: [Option<Relative>; 3],
}

const _: () = assert!(size_of::<Operand>() <= 48);

impl Operand {
    pub const NULL: Self = Self::new(RegisterKind::Null);

    /// A register with no indexes and no lanes yet.
    #[inline]
    pub const fn new(kind: RegisterKind) -> Self {
        Self {
            kind,
            selection: Selection::None,
            modifier: Modifier::None,
            precision: Precision::Full,
            non_uniform: false,
            index_count: 0,
            words: [0; 4],
            relatives: [None; 3],
        }
    }

    pub fn temp(register: u32) -> Self {
        Self::new(RegisterKind::Temp).at(register)
    }

    /// `l(bits)`
    pub const fn literal(bits: u32) -> Self {
        Self { words: [bits, 0, 0, 0], selection: Selection::Scalar, ..Self::new(RegisterKind::Immediate32) }
    }

    /// `l(x, y, z, w)`
    pub const fn literals(bits: [u32; 4]) -> Self {
        Self { words: bits, selection: Selection::Mask(WriteMask::NONE), ..Self::new(RegisterKind::Immediate32) }
    }

    /// `d(xy, zw)`
    pub const fn doubles([first, second]: [u64; 2]) -> Self {
        let words = [first as u32, (first >> 32) as u32, second as u32, (second >> 32) as u32];
        Self { kind: RegisterKind::Immediate64, ..Self::literals(words) }
    }

    /// Adds the next index. There are at most three.
    #[inline]
    pub fn at(mut self, index: impl Into<Index>) -> Self {
        let Index { offset, relative } = index.into();
        self.relatives[usize::from(self.index_count)] = relative;
        self.words[usize::from(self.index_count)] = offset;
        self.index_count += 1;
        self
    }

    pub const fn select(self, selection: Selection) -> Self {
        Self { selection, ..self }
    }

    pub const fn mask(self, mask: WriteMask) -> Self {
        self.select(Selection::Mask(mask))
    }

    pub const fn swizzle(self, swizzle: Swizzle) -> Self {
        self.select(Selection::Swizzle(swizzle))
    }

    pub const fn lane(self, lane: Lane) -> Self {
        self.select(Selection::Lane(lane))
    }

    pub const fn modified(self, modifier: Modifier) -> Self {
        Self { modifier, ..self }
    }

    pub const fn with_precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    #[inline]
    pub fn indexes(&self) -> impl ExactSizeIterator<Item = Index> {
        let offsets = &self.words[..usize::from(self.index_count)];
        offsets.iter().zip(&self.relatives).map(|(&offset, &relative)| Index { offset, relative })
    }

    pub fn index(&self, position: usize) -> Option<Index> {
        self.indexes().nth(position)
    }

    /// The words of a literal, low half first for doubles. Empty for a register.
    pub fn literal_words(&self) -> &[u32] {
        &self.words[..self.literal_length()]
    }

    pub(super) fn literal_words_mut(&mut self) -> &mut [u32] {
        let length = self.literal_length();
        &mut self.words[..length]
    }

    #[inline]
    fn literal_length(&self) -> usize {
        match (self.kind, self.selection) {
            (RegisterKind::Immediate32, Selection::Scalar) => 1,
            (RegisterKind::Immediate64, Selection::Scalar) => 2,
            (RegisterKind::Immediate32 | RegisterKind::Immediate64, _) => 4,
            _ => 0,
        }
    }
}

impl Relative {
    pub fn operand(self) -> Operand {
        let register = Operand::new(self.kind).with_precision(self.precision).lane(self.lane);
        match self.kind {
            RegisterKind::IndexableTemp => register.at(u32::from(self.register)).at(u32::from(self.element)),
            RegisterKind::Temp | RegisterKind::Input => register.at(u32::from(self.register)),
            _ => register,
        }
    }

    /// `None` for an operand that cannot serve as an index.
    pub fn from_operand(operand: &Operand) -> Option<Self> {
        let lane = match operand.selection {
            Selection::Lane(lane) => lane,
            Selection::Swizzle(swizzle) => swizzle.get(Lane::X),
            Selection::Scalar | Selection::None => Lane::X,
            Selection::Mask(_) => return None,
        };
        let [register, element] = [0, 1].map(|position| u16::try_from(operand.words[position]).ok());
        let relative =
            Self { kind: operand.kind, register: register?, element: element?, lane, precision: operand.precision };
        if relative.operand() == operand.lane(lane) && operand.literal_length() == 0 { Some(relative) } else { None }
    }
}
