//! Finds the arguments of a template by laying types as they are written over the types that they should become.
//!
//! It only collects: where the shapes differ it learns nothing. The caller then checks what the arguments give.

use hlslc_base::{List, Symbol};
use hlslc_syntax::ast::{self, Name, TypeOrValue};

use super::arguments::{self, Given};
use super::{Subject, subject};
use crate::check::{Checker, lookup};
use crate::names::{Family, NameKind, TemplateId, Within};
use crate::report::{Checked, message};
use crate::templates::{Argument, Arguments};
use crate::types::{Array, ArrayRole, Numeric, Shape, TypeId, TypeKind};

pub struct Deduction<'a> {
    parameters: &'a [ast::TemplateParameter],
    pub found: Given,
    /// How many of the first arguments are written, and so not deduced.
    written: usize,
    /// Counts the parameters that have been met where they could be deduced.
    pub met: u32,
    /// Whether a struct may stand for its base, as the argument of a call does.
    pub takes_derived: bool,
    used: Name,
}

impl<'a> Deduction<'a> {
    pub fn new(cx: &Checker<'a>, head: ast::Template, mut found: Given, used: Name) -> Self {
        let written = found.iter().flatten().count();
        found.resize(head.parameters.len(), None);
        Self { parameters: &cx.ast[head.parameters], found, written, met: 0, takes_derived: false, used }
    }

    fn position(&self, name: Symbol) -> Option<usize> {
        self.parameters.iter().position(|parameter| parameter.name.symbol == name)
    }

    fn name(&mut self, cx: &mut Checker, name: Symbol, actual: Option<Argument>) -> Checked<()> {
        let Some(at) = self.position(name).filter(|&at| at >= self.written) else { return Ok(()) };
        self.met += 1;
        match (self.found[at], actual) {
            (None, _) => self.found[at] = actual,
            (Some(Argument::Value(earlier, _)), Some(Argument::Value(number, _))) if earlier == number => {}
            (earlier, Some(_)) if earlier != actual => {
                return cx.fail(message::conflicting_deductions(self.used.location, &cx.ast[name]));
            }
            _ => {}
        }
        Ok(())
    }

    pub fn list(&mut self, cx: &mut Checker<'a>, written: &[TypeOrValue], actual: &[Option<Argument>]) -> Checked<()> {
        for (at, &argument) in written.iter().enumerate() {
            let actual = actual.get(at).copied().flatten();
            match argument {
                TypeOrValue::Type(id) => self.argument(cx, id, actual)?,
                TypeOrValue::Value(id) => self.value(cx, id, actual)?,
            }
        }
        Ok(())
    }

    fn value(&mut self, cx: &mut Checker, id: ast::ExpressionId, actual: Option<Argument>) -> Checked<()> {
        if let ast::ExpressionKind::Name(name) = cx.ast[id].kind { self.name(cx, name, actual) } else { Ok(()) }
    }

    fn count(&mut self, cx: &mut Checker, id: ast::ExpressionId, actual: Option<impl Into<i64>>) -> Checked<()> {
        self.value(cx, id, actual.map(|count| Argument::Value(count.into(), TypeId::INT)))
    }

    /// A type with the dimensions that follow a name.
    pub fn array(
        &mut self,
        cx: &mut Checker<'a>,
        element: ast::TypeId,
        dimensions: List<ast::Dimension>,
        mut actual: Option<TypeId>,
    ) -> Checked<()> {
        for dimension in &cx.ast[dimensions] {
            let array = actual.and_then(|ty| cx.types().array(ty)).filter(|array| array.role == ArrayRole::Plain);
            dimension.size.map_or(Ok(()), |size| self.count(cx, size, array.map(|array| array.length)))?;
            actual = array.map(|array| array.element);
        }
        self.of_type(cx, element, actual)
    }

    fn of_type(&mut self, cx: &mut Checker<'a>, id: ast::TypeId, actual: Option<TypeId>) -> Checked<()> {
        self.argument(cx, id, actual.map(Argument::of_type))
    }

    fn argument(&mut self, cx: &mut Checker<'a>, id: ast::TypeId, mut actual: Option<Argument>) -> Checked<()> {
        let (written, mut ty) = (&cx.ast[id], None);
        if let Some(Argument::Type { ty: given, qualifiers }) = &mut actual {
            *qualifiers -= written.modifiers;
            ty = Some(*given);
        }
        let kind = ty.map_or(TypeKind::Void, |ty| cx.types().kind(ty));
        match written.kind {
            ast::TypeKind::Named(name) => self.name(cx, name.symbol, actual),
            ast::TypeKind::Vector { element, size } => {
                let TypeKind::Numeric(Numeric { scalar, shape: Shape::Vector(length) }) = kind else {
                    return self.parts(cx, element, &[size], None);
                };
                self.parts(cx, element, &[size], Some((TypeId::scalar(scalar), &[length.into()])))
            }
            ast::TypeKind::Matrix { element, rows, columns } => {
                let TypeKind::Numeric(Numeric { scalar, shape: shape @ Shape::Matrix { .. } }) = kind else {
                    return self.parts(cx, element, &[rows, columns], None);
                };
                let sizes = [shape.rows().into(), shape.columns().into()];
                self.parts(cx, element, &[rows, columns], Some((TypeId::scalar(scalar), &sizes)))
            }
            ast::TypeKind::Object { object, element: Some(element), samples } => match kind {
                TypeKind::Object(given) if given.kind == object.kind => {
                    self.parts(cx, element, samples.as_slice(), Some((given.element, &[given.number.into()])))
                }
                _ => self.parts(cx, element, samples.as_slice(), None),
            },
            ast::TypeKind::Patch { role, element, length: size } => match kind {
                TypeKind::Array(Array { element: given, length, role: has }) if has == role => {
                    self.parts(cx, element, &[size], Some((given, &[length])))
                }
                _ => self.parts(cx, element, &[size], None),
            },
            ast::TypeKind::Array { element, dimensions } => self.array(cx, element, dimensions, ty),
            ast::TypeKind::Path(path) => self.instance(cx, &cx.ast[path], ty),
            _ => Ok(()),
        }
    }

    /// The element and the sizes of a built-in template.
    fn parts(
        &mut self,
        cx: &mut Checker<'a>,
        element: ast::TypeId,
        sizes: &[ast::ExpressionId],
        actual: Option<(TypeId, &[u32])>,
    ) -> Checked<()> {
        for (at, &size) in sizes.iter().enumerate() {
            self.count(cx, size, actual.map(|(_, counts)| counts[at]))?;
        }
        self.of_type(cx, element, actual.map(|(ty, _)| ty))
    }

    /// `a::b<c>`. Nothing is deduced from a member of what depends on a parameter.
    fn instance(&mut self, cx: &mut Checker<'a>, path: &[ast::Segment], actual: Option<TypeId>) -> Checked<()> {
        let Some((&ast::Segment { name, arguments: Some(written) }, qualifier)) = path.split_last() else {
            return Ok(());
        };
        if qualifier.iter().any(|it| it.arguments.is_some() || self.position(it.name.symbol).is_some()) {
            return Ok(());
        }
        let (within, mut given) = (lookup::qualifier(cx, qualifier)?, Given::new());
        if within == Within::Sight && self.position(name.symbol).is_some() {
            let (family, arguments) = actual.and_then(|ty| origin(cx, ty)).unzip();
            self.name(cx, name.symbol, family.map(Argument::Template))?;
            given.extend(arguments.into_iter().flatten().map(Some));
        } else if let Some(found) = cx.scopes.find_all(within, name.symbol, NameKind::Type).first()
            && let Some(family) = arguments::family_of(cx, found.binding)
        {
            if let Family::Declared(id) = family
                && let Some(through) = self.through_alias(cx, id, actual)?
            {
                // The alias may give a member of what depends on its arguments.
                return if through.met > 0 { self.list(cx, &cx.ast[written], &through.found) } else { Ok(()) };
            }
            let base = |&ty: &TypeId| match cx.types().kind(ty) {
                TypeKind::Struct(id) if self.takes_derived => Some(cx.types().structs[cx.types().structs[id].base?].ty),
                _ => None,
            };
            let mut origins = std::iter::successors(actual, base).filter_map(|ty| origin(cx, ty));
            given.extend(origins.find(|origin| origin.0 == family).into_iter().flat_map(|origin| origin.1).map(Some));
        }
        self.list(cx, &cx.ast[written], &given)
    }

    /// What makes an alias template give a type, if the template is one.
    fn through_alias(&self, cx: &mut Checker<'a>, id: TemplateId, actual: Option<TypeId>) -> Checked<Option<Self>> {
        let pattern = cx.templates.all[id].declarations[0];
        let Some((Subject::Alias(specifier, alias), ..)) = subject(cx.ast, pattern.head) else { return Ok(None) };
        let mut inner =
            Self { takes_derived: self.takes_derived, ..Self::new(cx, pattern.head, Given::new(), self.used) };
        arguments::under(cx, pattern, &[], self.used, |cx| inner.array(cx, specifier, alias.dimensions, actual))?;
        Ok(Some(inner))
    }
}

/// The template that a type is an instance of, with its arguments.
fn origin(cx: &Checker, ty: TypeId) -> Option<(Family, Arguments)> {
    match cx.types().kind(ty) {
        TypeKind::Struct(id) => {
            cx.templates.origins.get(&id).map(|it| (Family::Declared(it.template), it.arguments.clone()))
        }
        TypeKind::Object(object) if object.kind.takes_number() => {
            let arguments = [object.number.into(), 0].map(|number| Argument::Value(number, TypeId::UINT));
            Some((Family::Object(object.kind.as_written()?), Arguments::from_slice(&arguments)))
        }
        TypeKind::Object(object) if object.element != TypeId::VOID => {
            let arguments = [Argument::of_type(object.element), Argument::Value(object.number.into(), TypeId::INT)];
            Some((Family::Object(object.kind.as_written()?), Arguments::from_slice(&arguments)))
        }
        _ => None,
    }
}

/// The arguments for a head, if they can be deduced by laying written ones over actual ones.
pub fn from_list<'a>(
    cx: &mut Checker<'a>,
    head: ast::Template,
    written: &[TypeOrValue],
    actual: &[Argument],
    used: Name,
) -> Checked<Given> {
    let mut deduction = Deduction::new(cx, head, Given::new(), used);
    deduction.list(cx, written, &actual.iter().copied().map(Some).collect::<Given>())?;
    Ok(deduction.found)
}
