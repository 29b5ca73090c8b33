//! Variables, functions and their attributes.

use hlslc_base::{List, Location, Ordinal, Symbol};
use hlslc_diagnostics::Diagnostic;
use hlslc_syntax::ast::{Modifiers, Name};
use hlslc_target::{Model, Profile, Stage};

use super::{Block, BufferId, ExpressionId, FunctionId, Semantic, VariableId};
use crate::builtins::need::Need;
use crate::layout::{Layout, Packing};
use crate::types::{Majority, StructId, TypeId};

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
    pub space: Option<u32>,
    pub location: Location,
}

impl Reservation {
    /// The letter of DXC's `register(space1)`.
    pub const SPACE_ONLY: u8 = 0;

    pub(crate) fn applies_to(&self, profile: Profile) -> bool {
        self.stage.is_none_or(|stage| stage == profile.stage) && self.model.is_none_or(|model| model == profile.model)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub name: Symbol,
    /// Of its definition, if it has one.
    pub location: Location,
    /// The struct, class or interface of a method.
    pub owner: Option<StructId>,
    /// Whether the first parameter is `inout this`, as for every method that is not static.
    pub has_this: bool,
    /// Whether it is declared `export`, which counts only in a library.
    pub is_exported: bool,
    /// No other library can call it: it is `static` or `inline`, is defined inside its struct, or comes from a template.
    pub(crate) is_internal: bool,
    /// It is `static`, so fxc passes it over as it looks for the entry point.
    pub(crate) is_hidden: bool,
    /// Its signature needs what hlslc does not have yet, so it has no body and cannot be called.
    pub(crate) is_unbuilt: bool,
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

impl Function {
    pub(crate) fn new(name: Symbol, return_type: TypeId, location: Location) -> Self {
        Self {
            name,
            location,
            owner: None,
            has_this: false,
            is_exported: false,
            is_internal: true,
            is_hidden: false,
            is_unbuilt: false,
            parameters: List::EMPTY,
            return_type,
            return_majority: Majority::Column,
            return_modifiers: Modifiers::empty(),
            return_semantic: None,
            body: None,
            returns_early: false,
            mentions_precise: false,
            callees: List::EMPTY,
            attributes: List::EMPTY,
            requirements: List::EMPTY,
        }
    }
}

/// What fxc minds only in code that an entry point reaches.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Requirement {
    /// A use of an intrinsic or a method that not every profile has.
    Feature { need: Need, name: Name },
    /// A fault on every profile.
    Unreached { row: fn(Location) -> Diagnostic, location: Location },
}

#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    pub name: Symbol,
    pub arguments: List<ExpressionId>,
    pub location: Location,
}

/// One `[[vk::...]]` attribute.
#[derive(Clone, Copy, Debug)]
pub struct VulkanAttribute {
    pub target: Annotated,
    pub kind: VulkanKind,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Annotated {
    Variable(VariableId),
    Buffer(BufferId),
    Field(StructId, u32),
    Return(FunctionId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VulkanKind {
    Binding {
        binding: u32,
        set: Option<u32>,
    },
    CounterBinding(u32),
    Location(u32),
    Index(u32),
    Offset(u32),
    PushConstant,
    ShaderRecord,
    ConstantId(u32),
    InputAttachmentIndex(u32),
    Builtin(Symbol),
    ImageFormat(Symbol),
    CombinedImageSampler,
    /// The number of a pixel shader's execution mode.
    Mode(u32),
}
