//! The templates of a file, their instances so far, and the bodies that are yet to be checked.
//!
//! A template keeps its syntax tree, which the checker reads again for each list of arguments. So one that is not used
//! costs only its parsing, and the typed tree has no templates.

use std::collections::VecDeque;

use hlslc_base::{IdVec, Location, Symbol};
use hlslc_syntax::ast::{self, Name};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::names::{Binding, Context, Family, SpaceId, TemplateId};
use crate::tree::{FunctionId, Modifiers, VariableId};
use crate::types::{Shape, StructId, TypeId, TypeKind, Types};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Argument {
    Type { ty: TypeId, qualifiers: Modifiers },
    Value(i64, TypeId),
    Template(Family),
}

impl Argument {
    /// The modifiers that are a part of a type as an argument.
    pub const QUALIFIERS: Modifiers = Modifiers::CONST.union(Modifiers::VOLATILE);

    pub fn of_type(ty: TypeId) -> Self {
        Self::Type { ty, qualifiers: Modifiers::empty() }
    }
}

pub type Arguments = SmallVec<[Argument; 4]>;

/// One declaration under a template's head.
#[derive(Clone, Copy)]
pub struct Pattern {
    pub head: ast::Template,
    pub context: Context,
}

pub struct Template {
    pub name: Name,
    /// The struct that it is a member of.
    pub owner: Option<StructId>,
    /// Any of them may give a parameter its default. Each declaration of a function is a template of its own.
    pub declarations: SmallVec<[Pattern; 1]>,
    pub partial_specializations: Vec<Pattern>,
}

/// What a struct is an instance of.
pub struct Origin {
    pub template: TemplateId,
    pub arguments: Arguments,
    /// See [`Templates::size`].
    pub size: u32,
    /// Its members are checked when they are first needed.
    pub is_begun: bool,
}

/// A function of an instance. Its body is checked at the end of the file, if it is called.
#[derive(Clone)]
pub struct Deferred {
    pub declared: ast::FunctionId,
    /// In which its template's parameters have their arguments.
    pub context: Context,
    /// The namespace or struct that has the function.
    pub home: Option<SpaceId>,
    /// Those of a function template. A plain method has none.
    pub arguments: Arguments,
}

/// Why a body is needed.
#[derive(Clone, Copy)]
pub struct Request {
    pub at: Location,
    /// The use outside all templates that has led here, and through how many bodies.
    pub root: Location,
    pub depth: u32,
    /// The latest static at that use. The body's own statics start after it.
    pub last_static: Option<VariableId>,
}

#[derive(Default)]
pub struct Templates {
    pub all: IdVec<TemplateId, Template>,
    pub instances: FxHashMap<(TemplateId, Arguments), Binding>,
    pub full_specializations: FxHashMap<(TemplateId, Arguments), Pattern>,
    pub origins: FxHashMap<StructId, Origin>,
    /// By name, the definitions that may belong to a function or a static member which is declared elsewhere.
    pub definitions: FxHashMap<Symbol, Vec<Pattern>>,
    pub deferred: FxHashMap<FunctionId, Deferred>,
    pub requested: VecDeque<(FunctionId, Deferred, Request)>,
    /// Of the body that is being checked.
    pub current: Option<Request>,
    /// The static members of instances that have no value in their struct.
    pub static_members: Vec<(StructId, Name)>,
}

impl Templates {
    /// Notes a call, which may be the first of a deferred function.
    pub fn request(&mut self, function: FunctionId, at: Location, last_static: Option<VariableId>) {
        if let Some(deferred) = self.deferred.remove(&function) {
            let request = match self.current {
                Some(outer) => Request { at, depth: outer.depth + 1, ..outer },
                None => Request { at, root: at, depth: 1, last_static },
            };
            self.requested.push_back((function, deferred, request));
        }
    }

    /// How many parts arguments have. Of two patterns that match, the more specialised leaves fewer to its parameters.
    pub fn size(&self, types: &Types, arguments: &[Argument]) -> u32 {
        let size = |argument: &Argument| match *argument {
            Argument::Type { ty, qualifiers } => {
                self.size_of_type(types, ty).saturating_add(qualifiers.bits().count_ones())
            }
            Argument::Value(..) | Argument::Template(_) => 1,
        };
        arguments.iter().map(size).fold(0, u32::saturating_add)
    }

    fn size_of_type(&self, types: &Types, ty: TypeId) -> u32 {
        match types.kind(ty) {
            TypeKind::Numeric(numeric) => match numeric.shape {
                Shape::Scalar => 1,
                Shape::Vector(_) => 3,
                Shape::Matrix { .. } => 4,
            },
            TypeKind::Array(array) => self.size_of_type(types, array.element).saturating_add(2),
            TypeKind::Object(object) => self.size_of_type(types, object.element).saturating_add(3),
            TypeKind::Struct(id) => self.origins.get(&id).map_or(1, |origin| origin.size.saturating_add(2)),
            TypeKind::Void | TypeKind::Interface(_) => 1,
        }
    }
}
