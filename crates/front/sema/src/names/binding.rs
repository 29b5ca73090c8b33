//! What one name can mean.

use hlslc_base::{Symbol, define_id};
use hlslc_diagnostics::Reported;
use hlslc_syntax::ast::{Name, ObjectType};

use crate::tree::{ExpressionId, FunctionId, Modifiers, VariableId};
use crate::types::{Majority, TypeId};

define_id! {
    /// A namespace, the members of a struct or an enum, or the parameters of a template's instance.
    pub struct SpaceId;
    pub struct OverloadId;
    pub struct TemplateId;
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum NameKind {
    Value,
    Function,
    /// Namespaces too, and all templates but those of functions.
    Type,
}

#[derive(Clone, Copy)]
pub enum Binding {
    Variable(VariableId),
    /// The variable of a `for` loop that outlives its loop, and may be declared again.
    LoopVariable(VariableId),
    /// An index into the fields of the method's struct.
    Field(u32),
    /// The same, for a member of a field that has no name.
    InField(u32),
    /// An index into its bit fields.
    BitField(u32),
    /// An enumerator, a template's argument, or a string.
    Constant(ExpressionId),
    /// One function, as the observer is told of it.
    Function(FunctionId),
    /// The latest of the functions of a name, as a scope holds them.
    Overloads(OverloadId),
    VulkanFunction(VulkanFunction),
    Type(Specified),
    Template(Family),
    Namespace(SpaceId),
    /// A declaration that failed. Its uses give no more errors.
    Invalid(Reported),
}

/// One that DXC declares in the namespace `vk`.
#[derive(Clone, Copy)]
pub enum VulkanFunction {
    RawBufferLoad,
    RawBufferStore,
    ReadClock,
}

/// What template arguments make a type or a variable of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Family {
    Declared(TemplateId),
    Object(ObjectType),
}

/// A type with what its specifier, and any typedef in it, adds.
#[derive(Clone, Copy)]
pub struct Specified {
    pub ty: TypeId,
    pub majority: Option<Majority>,
    pub modifiers: Modifiers,
    /// The typedef that names it.
    pub alias: Option<Symbol>,
}

impl Specified {
    /// Whether it has a modifier that cannot come from a typedef.
    pub(crate) fn spells(self, modifier: Modifiers) -> bool {
        self.modifiers.contains(modifier) && self.alias.is_none()
    }

    pub(crate) fn plain(ty: TypeId) -> Self {
        Self { ty, majority: None, modifiers: Modifiers::empty(), alias: None }
    }
}

/// A name where it is declared, and what it means.
#[derive(Clone, Copy)]
pub struct Definition {
    pub name: Name,
    pub binding: Binding,
}
