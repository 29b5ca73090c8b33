//! Names with their qualifiers and template arguments, and the heads of templates.

use hlslc_base::List;

use super::{DeclarationId, ExpressionId, Name, TypeId};

/// `a::b<c>::d`. `::a` starts with the empty name, and `__decltype(a)::b` with one that has that type for its argument.
pub type Path = List<Segment>;

#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub name: Name,
    pub arguments: Option<List<TypeOrValue>>,
}

/// A template's argument, or the operand of `sizeof`. A name or a path alone is a `Type` whatever it names, which only
/// the checker knows.
#[derive(Clone, Copy, Debug)]
pub enum TypeOrValue {
    Type(TypeId),
    Value(ExpressionId),
}

/// `template<parameters> declaration`. That of a member template outside its class template is a `Template` again.
#[derive(Clone, Copy, Debug)]
pub struct Template {
    pub parameters: List<TemplateParameter>,
    pub declaration: DeclarationId,
    /// The arguments after the declared name, which make this a specialisation.
    pub arguments: Option<List<TypeOrValue>>,
    /// How many tokens it has: a measure of the work of one instance.
    pub tokens: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct TemplateParameter {
    /// It may be empty.
    pub name: Name,
    pub kind: TemplateParameterKind,
    pub default: Option<TypeOrValue>,
}

#[derive(Clone, Copy, Debug)]
pub enum TemplateParameterKind {
    Type,
    Value(TypeId),
    Template,
}
