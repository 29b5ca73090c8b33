//! Variables, functions and buffers.

use hlslc_base::define_id;
use hlslc_base::id::{IdVec, List};
use hlslc_base::intern::Symbol;
use hlslc_base::source::{Location, Ordinal};
use hlslc_diagnostics::Diagnostic;
use hlslc_target::{Model, Stage};

use super::{Block, Direction, ExpressionId};
use crate::layout::{End, Layout, Packing, REGISTER, round_up};
use crate::types::{Contents, Majority, ObjectKind, StructId, TypeId, Types};

define_id! {
    pub struct VariableId;
}

define_id! {
    pub struct FunctionId;
}

define_id! {
    pub struct BufferId;
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// With its namespaces, as reflection shows it.
    pub name: Symbol,
    pub location: Location,
    pub ordinal: Ordinal,
    pub ty: TypeId,
    /// The typedef that its declaration uses.
    pub type_alias: Option<Symbol>,
    pub storage: Storage,
    pub majority: Majority,
    pub modifiers: Modifiers,
    pub semantic: Option<Semantic>,
    pub reservations: List<Reservation>,
    /// Of the variable's type. For a uniform it is the default value, a `Constant`, which shaders never read.
    pub initializer: Option<ExpressionId>,
    /// Whether anything stores to it after its initializer. A global uniform can be written under `/Gec`: it is then a
    /// static that starts with the buffer's value.
    pub is_written: bool,
}

impl Variable {
    pub(crate) fn local(name: Symbol, ty: TypeId, location: Location) -> Self {
        Self {
            name,
            location,
            ordinal: Ordinal::NONE,
            ty,
            type_alias: None,
            storage: Storage::Local,
            majority: Majority::Column,
            modifiers: Modifiers::empty(),
            semantic: None,
            reservations: List::EMPTY,
            initializer: None,
            is_written: false,
        }
    }

    /// How it lies in a constant buffer.
    pub fn layout(&self) -> Layout {
        Layout { ty: self.ty, majority: self.majority, packing: Packing::Registers }
    }

    /// Whether it is a global that the application sets.
    pub fn is_global_uniform(&self) -> bool {
        matches!(self.storage, Storage::Uniform { .. } | Storage::Resource)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Local,
    Parameter,
    /// Zero, or its initializer, when the shader starts.
    Static,
    /// As `Static`.
    StaticLocal,
    GroupShared,
    /// A global with numbers in it, `offset` bytes into a buffer. It may hold objects too.
    Uniform {
        buffer: BufferId,
        offset: u32,
    },
    /// A global of objects or interfaces alone.
    Resource,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Modifiers: u32 {
        const CONST = 1;
        const PRECISE = 1 << 1;
        const UNIFORM = 1 << 2;
        const IN = 1 << 3;
        const OUT = 1 << 4;
        const GLOBALLY_COHERENT = 1 << 5;
        const SHARED = 1 << 6;
        const VOLATILE = 1 << 7;
        const UNORM = 1 << 8;
        const SNORM = 1 << 9;

        const LINEAR = 1 << 10;
        const CENTROID = 1 << 11;
        const NO_INTERPOLATION = 1 << 12;
        const NO_PERSPECTIVE = 1 << 13;
        const SAMPLE = 1 << 14;
        const INTERPOLATION = 0b11111 << 10;

        const POINT = 1 << 15;
        const LINE = 1 << 16;
        const TRIANGLE = 1 << 17;
        const LINE_ADJACENCY = 1 << 18;
        const TRIANGLE_ADJACENCY = 1 << 19;
        const PRIMITIVE = 0b11111 << 15;

        /// It has a `packoffset`.
        const PACK_OFFSET = 1 << 20;
    }
}

impl Modifiers {
    /// The direction of a parameter.
    pub fn direction(self) -> Direction {
        match (self.contains(Self::IN), self.contains(Self::OUT)) {
            (_, false) => Direction::In,
            (false, true) => Direction::Out,
            (true, true) => Direction::InOut,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Semantic {
    /// As written, with its index.
    pub text: Symbol,
    pub location: Location,
    pub ordinal: Ordinal,
}

/// One `register(...)`. Choose among them with [`Program::reservation`](super::Program::reservation).
#[derive(Clone, Copy, Debug)]
pub struct Reservation {
    /// The stage of `register(ps, c0)`.
    pub stage: Option<Stage>,
    /// The model of `register(ps_2_0, c0)`.
    pub model: Option<Model>,
    /// In lower case.
    pub letter: u8,
    pub index: u32,
    pub space: u32,
    pub location: Location,
}

impl Reservation {
    /// The letter of DXC's `register(space1)`.
    pub const SPACE_ONLY: u8 = 0;
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Symbol,
    /// Of its definition, if it has one.
    pub location: Location,
    /// The struct, class or interface of a method.
    pub owner: Option<StructId>,
    /// Whether the first parameter is `inout this`, as for every method that is not static.
    pub has_this: bool,
    pub parameters: List<VariableId>,
    pub return_type: TypeId,
    pub return_majority: Majority,
    pub return_modifiers: Modifiers,
    pub return_semantic: Option<Semantic>,
    /// Every function that an entry point can reach has one, but for the methods of interfaces.
    pub body: Option<Block>,
    /// Whether it has a `return` other than as the last statement of `body`.
    pub returns_early: bool,
    /// Whether its signature or body declares anything `precise`.
    pub mentions_precise: bool,
    /// The functions that its body calls, each with the place of a call.
    pub callees: List<(FunctionId, Location)>,
    /// These have a meaning only on an entry point: see [`EntryAttributes`](super::EntryAttributes).
    pub attributes: List<Attribute>,
    pub(crate) requirements: List<Requirement>,
}

/// What fxc minds only in code that an entry point reaches.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Requirement {
    /// A use of an intrinsic or a method that not every profile has.
    Feature { need: Need, name: Symbol, location: Location },
    /// An error for every profile.
    Unreached { row: fn(Location) -> Diagnostic, location: Location },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Need {
    Model(Model),
    ComputeShader,
    TextureShader,
    /// A Direct3D 9 profile, or `/Gec`.
    Direct3d9Sampling,
}

#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    pub name: Symbol,
    pub arguments: List<ExpressionId>,
    pub location: Location,
}

/// A `cbuffer`, a `tbuffer`, `$Globals` or `$Params`.
#[derive(Clone, Debug)]
pub struct Buffer {
    pub name: Symbol,
    pub location: Location,
    pub ordinal: Ordinal,
    pub kind: BufferKind,
    pub reservations: List<Reservation>,
    /// In the order of declaration.
    pub members: Vec<Member>,
    /// In bytes, a whole number of registers.
    pub size: u32,
}

impl Buffer {
    pub(crate) fn new(name: Symbol, kind: BufferKind, location: Location) -> Self {
        Self { name, location, ordinal: Ordinal::NONE, kind, reservations: List::EMPTY, members: Vec::new(), size: 0 }
    }

    /// Packs the members that the source does not place, the early ones first. fxc goes on from the last one that it does
    /// place, which need not be the highest. Members that hold only objects have their effect here and are then dropped.
    pub(crate) fn lay_out(&mut self, types: &Types, variables: &IdVec<VariableId, Variable>) {
        let is_objects = |member: &Member| {
            types.contents(variables[member.variable].ty) & (Contents::OBJECTS | Contents::NUMBERS) == Contents::OBJECTS
        };
        let last_placed = self.members.iter().rposition(|member| member.is_placed).unwrap_or(0);
        let mut order: Vec<usize> = (0..self.members.len()).collect();
        order.retain(|&at| {
            let member = &self.members[at];
            !(member.is_placed || (member.is_early && at < last_placed && is_objects(member)))
        });
        order.sort_by_key(|&at| !self.members[at].is_early);

        let end_of = |member: &Member, before| variables[member.variable].layout().end(types, member.offset, before);
        let placed = self.members.iter().filter(|member| member.is_placed);
        let mut placed: Vec<_> = placed.map(|member| (member.offset, end_of(member, End::default()))).collect();
        let mut end = placed.last().map_or(End::default(), |&(_, end)| end);
        placed.sort_unstable_by_key(|&(start, _)| start);
        let mut obstacles = placed.iter().peekable();
        for at in order {
            let member = &mut self.members[at];
            let layout = variables[member.variable].layout();
            member.offset = layout.place_after(types, end);
            while let Some(&(_, obstacle)) = obstacles.next_if(|&&(start, _)| start < end_of(member, end).offset) {
                member.offset = layout.place_after(types, obstacle).max(member.offset);
            }
            end = end_of(member, end);
        }
        self.size = round_up(placed.iter().map(|(_, end)| end.offset).fold(end.offset, u32::max), REGISTER);
        self.members.retain(|member| !is_objects(member));
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferKind {
    Globals,
    Parameters,
    Constant,
    Texture,
}

impl BufferKind {
    pub(crate) const PARAMETERS_NAME: &str = "$Params";
}

#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub variable: VariableId,
    /// In bytes.
    pub offset: u32,
    /// Whether the offset comes from `packoffset` or `register(c#)`.
    pub is_placed: bool,
    /// Whether it names any register that counts. fxc packs and lists these before the others.
    pub is_early: bool,
}

impl Member {
    /// Whether a uniform has a part in the layout of its buffer. An array or a struct of objects takes no room, but fxc
    /// starts a new register after it.
    pub(crate) fn is_needed_for(types: &Types, ty: TypeId) -> bool {
        let leaf = types.innermost(ty).0;
        match types.object(leaf).map(|object| object.kind) {
            Some(ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer) => false,
            Some(_) => leaf != ty,
            None => !types.contents(ty).contains(Contents::INTERFACES),
        }
    }
}

/// One `[[vk::...]]` attribute.
#[derive(Clone, Copy, Debug)]
pub struct VulkanAttribute {
    pub target: VulkanTarget,
    pub kind: VulkanKind,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VulkanTarget {
    Variable(VariableId),
    Buffer(BufferId),
    Field(StructId, u32),
    Return(FunctionId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VulkanKind {
    Binding { binding: u32, set: u32 },
    CounterBinding(u32),
    Location(u32),
    Index(u32),
    Offset(u32),
    PushConstant,
    ConstantId(u32),
    InputAttachmentIndex(u32),
    Builtin(Symbol),
    ImageFormat(Symbol),
    CombinedImageSampler,
}
