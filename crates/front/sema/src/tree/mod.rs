//! The typed tree. A [`Program`] owns every node; index it with an id or a list: `program[expression]`,
//! `program[block]`.

mod buffer;
mod declaration;
pub mod effect;
mod expression;
mod ids;
pub mod method;
mod statement;

use hlslc_base::{IdVec, Interner, List, Location, Pool, index_fields};
pub use hlslc_syntax::ast::{BinaryOperator, BufferKind, Direction, Modifiers};
use hlslc_target::{Language, Profile};

pub use self::buffer::{Buffer, Member};
pub(crate) use self::declaration::Requirement;
pub use self::declaration::{
    Annotated, Attribute, Function, Reservation, Storage, Variable, VulkanAttribute, VulkanKind,
};
pub use self::expression::{Argument, Expression, ExpressionKind, Step, Swizzle, Yields};
pub use self::ids::{BufferId, ExpressionId, FunctionId, LoopId, MethodCallId, VariableId};
use self::method::MethodCall;
pub use self::statement::{Arm, Block, BranchHint, Case, Exits, Loop, LoopHint, Statement, StatementKind, SwitchHint};
pub use crate::constant::{Bits, UnaryOperator};
pub use crate::entry::{Entry, EntryAttributes};
pub use crate::types::Semantic;
use crate::types::{StructId, TypeId, TypeKind, Types};

/// The names by which a library of Shader Model 6 is linked, in order. Any other file has none.
#[derive(Debug, Default)]
pub struct Symbols {
    /// Those that are not internal.
    pub(crate) functions: Vec<(FunctionId, String)>,
    /// The variables that are one resource or an array of them, and no buffer of uniforms.
    pub resources: Vec<(hlslc_base::Ordinal, String)>,
}

/// A whole checked file.
#[derive(Debug, Default)]
pub struct Program {
    pub types: Types,
    /// In the order of declaration.
    pub variables: IdVec<VariableId, Variable>,
    pub functions: IdVec<FunctionId, Function>,
    /// `$Globals` is the first. Any of them may have no members.
    pub buffers: IdVec<BufferId, Buffer>,
    /// Every `Static` and `StaticLocal` variable, in the order in which their initializers run. These read no locals.
    pub statics: Vec<VariableId>,
    pub vulkan_attributes: Vec<VulkanAttribute>,
    pub effect: effect::Effect,
    pub symbols: Symbols,
    pub subobjects: Vec<hlslc_interface::Subobject>,

    pub expressions: IdVec<ExpressionId, Expression>,
    pub loops: IdVec<LoopId, Loop>,
    pub method_calls: IdVec<MethodCallId, MethodCall>,
    pub constants: Pool<Bits>,
    pub(crate) operands: Pool<ExpressionId>,
    pub(crate) steps: Pool<Step>,
    pub(crate) arguments: Pool<Argument>,
    pub(crate) statements: Pool<Statement>,
    pub(crate) arms: Pool<Arm>,
    pub(crate) cases: Pool<Case>,
    pub(crate) case_values: Pool<u32>,
    pub(crate) variable_lists: Pool<VariableId>,
    pub(crate) reservations: Pool<Reservation>,
    pub(crate) attributes: Pool<Attribute>,
    pub(crate) callees: Pool<(FunctionId, Location)>,
    pub(crate) requirements: Pool<Requirement>,

    /// How many uniforms and resources there are, with the members of their structs.
    pub uniform_members: u64,
    /// What the initializers of statics call, and what those of global ones need.
    pub(crate) start_callees: Vec<(FunctionId, Location)>,
    pub(crate) start_requirements: Vec<Requirement>,
    /// Whether a global or a field is `precise`.
    pub(crate) declares_precise: bool,
}

impl Program {
    pub fn type_of(&self, expression: ExpressionId) -> TypeId {
        self[expression].ty
    }

    /// The components of a `Constant`, or of a variable that always holds one.
    #[inline]
    pub fn constant(&self, expression: ExpressionId) -> Option<&[Bits]> {
        match self[expression].kind {
            ExpressionKind::Constant(components) => Some(&self[components]),
            ExpressionKind::Variable(variable) => self.constant_value(variable),
            _ => None,
        }
    }

    /// The components of a local or static that has a constant initializer and is never written. Such a table needs
    /// no slots.
    pub fn constant_value(&self, variable: VariableId) -> Option<&[Bits]> {
        let variable = &self[variable];
        let is_private = matches!(variable.storage, Storage::Local | Storage::Static | Storage::StaticLocal);
        match self[variable.initializer?].kind {
            ExpressionKind::Constant(components) if is_private && !variable.is_written => Some(&self[components]),
            _ => None,
        }
    }

    /// The reservation of registers with a letter that applies to a profile. The most specific one wins.
    pub fn reservation(&self, all: List<Reservation>, letter: u8, profile: Profile) -> Option<Reservation> {
        if !Language::of(profile).registers_heed_profiles {
            return self[all].iter().find(|reservation| reservation.letter == letter).copied();
        }
        let applies = |reservation: &&Reservation| reservation.letter == letter && reservation.applies_to(profile);
        self[all].iter().filter(applies).max_by_key(|found| (found.model.is_some(), found.stage.is_some())).copied()
    }

    /// What a declaration's `[[vk::location]]` says.
    pub fn stated_location(&self, target: Annotated) -> Option<u32> {
        self.stated(target).find_map(|kind| if let VulkanKind::Location(number) = kind { Some(number) } else { None })
    }

    /// What a field's `[[vk::offset]]` says.
    pub fn stated_offset(&self, target: Annotated) -> Option<u32> {
        self.stated(target).find_map(|kind| if let VulkanKind::Offset(number) = kind { Some(number) } else { None })
    }

    /// An inherited field has the attributes that it has in the base.
    fn stated(&self, mut target: Annotated) -> impl Iterator<Item = VulkanKind> {
        while let Annotated::Field(owner, index) = target
            && let Some(base) = self.types.structs[owner].base
            && (index as usize) < self.types.structs[base].fields.len()
        {
            target = Annotated::Field(base, index);
        }
        self.vulkan_attributes.iter().filter(move |it| it.target == target).map(|it| it.kind)
    }

    /// What a linker knows a function by. `None` if no other library can call it.
    pub fn symbol(&self, function: FunctionId) -> Option<&str> {
        let symbols = &self.symbols.functions;
        Some(&symbols[symbols.binary_search_by_key(&function, |it| it.0).ok()?].1)
    }

    /// The function of a name that fxc takes as an entry point: the last that has a body.
    pub(crate) fn find_function(&self, names: &Interner, name: &str) -> Option<FunctionId> {
        let name = names.find(name)?;
        let defined = self.functions.enumerate().filter(|(_, function)| {
            function.name == name && function.owner.is_none() && (function.body.is_some() || function.is_unbuilt)
        });
        defined.max_by_key(|(_, function)| (!function.is_hidden, function.location)).map(|(id, _)| id)
    }

    /// The method of a class that a call to an interface's method runs.
    pub fn implementation(&self, class: StructId, method: FunctionId) -> Option<FunctionId> {
        std::iter::successors(Some(class), |&class| self.types.structs[class].base)
            .flat_map(|class| self.types.structs[class].methods.iter().copied())
            .filter(|&own| self[own].name == self[method].name && self[own].has_this)
            .find(|&own| self.have_same_parameters(&self[own], &self[method]))
    }

    /// Whether a function writes to its object, or has no body yet to tell by.
    pub(crate) fn may_write_this(&self, id: FunctionId) -> bool {
        let function = &self[id];
        function.has_this && (function.body.is_none() || self[self[function.parameters][0]].is_written)
    }

    /// Whether a function is a method of an interface.
    pub fn is_abstract(&self, function: FunctionId) -> bool {
        let owner = self[function].owner.map(|owner| self.types.kind(self.types.structs[owner].ty));
        matches!(owner, Some(TypeKind::Interface(_)))
    }

    /// What a call of a function leads to: its callees, or the implementations of an interface's method.
    pub(crate) fn successors(&self, id: FunctionId) -> impl Iterator<Item = (FunctionId, Location)> {
        let interface = self[id].owner.filter(|_| self.is_abstract(id));
        let classes = interface.into_iter().flat_map(|interface| {
            self.types.structs.enumerate().filter(move |(_, class)| class.interfaces.contains(&interface))
        });
        let implementations = classes.filter_map(move |(class, _)| self.implementation(class, id));
        self[self[id].callees].iter().copied().chain(implementations.map(|found| (found, self[found].location)))
    }

    /// Leaves the underlying type of each enum in its place.
    pub(crate) fn erase_enums(&mut self) {
        let expressions = self.expressions.iter_mut().map(|it| &mut it.ty);
        let variables = self.variables.iter_mut().map(|it| &mut it.ty);
        let results = self.functions.iter_mut().map(|it| &mut it.return_type);
        let arguments = self.arguments.iter_mut().map(|it| &mut it.ty);
        expressions.chain(variables).chain(results).chain(arguments).for_each(|ty| *ty = ty.without_enum());
        self.types.erase_enums();
    }

    /// The parameters but `this`.
    pub(crate) fn written_parameters(&self, function: &Function) -> &[VariableId] {
        &self[function.parameters][usize::from(function.has_this)..]
    }

    pub(crate) fn have_same_parameters(&self, first: &Function, second: &Function) -> bool {
        let types = |function| self.written_parameters(function).iter().map(|&parameter| self[parameter].ty);
        types(first).eq(types(second))
    }
}

index_fields!(Program {
    variables: VariableId => Variable,
    functions: FunctionId => Function,
    buffers: BufferId => Buffer,
    expressions: ExpressionId => Expression,
    loops: LoopId => Loop,
    method_calls: MethodCallId => MethodCall,
    constants: List<Bits> => [Bits],
    operands: List<ExpressionId> => [ExpressionId],
    steps: List<Step> => [Step],
    arguments: List<Argument> => [Argument],
    statements: List<Statement> => [Statement],
    arms: List<Arm> => [Arm],
    cases: List<Case> => [Case],
    case_values: List<u32> => [u32],
    variable_lists: List<VariableId> => [VariableId],
    reservations: List<Reservation> => [Reservation],
    attributes: List<Attribute> => [Attribute],
    callees: List<(FunctionId, Location)> => [(FunctionId, Location)],
});
