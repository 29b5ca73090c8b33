//! Initializers and constructors. Their items are flattened to components, whatever their braces and types.

use hlslc_base::id::List;
use hlslc_base::source::Location;
use hlslc_diagnostics::message::sema as message;
use hlslc_syntax::ast;
use smallvec::SmallVec;

use super::context::Context;
use super::{Checked, conversion, expression, specifier};
use crate::constant;
use crate::tree::{Bits, ExpressionId, ExpressionKind};
use crate::types::{Array, ArrayRole, Contents, TypeId, TypeKind};

/// The expressions inside braces or a constructor's parentheses.
#[derive(Default)]
pub struct Items {
    pub values: SmallVec<[ExpressionId; 16]>,
    pub components: u64,
}

impl Items {
    /// The items of an initializer, which is one item unless it has braces.
    pub fn of(cx: &mut Context, initializer: ast::ExpressionId) -> Checked<Self> {
        let mut items = Self::default();
        items.add(cx, initializer)?;
        Ok(items)
    }

    fn add(&mut self, cx: &mut Context, item: ast::ExpressionId) -> Checked<()> {
        if let ast::ExpressionKind::Braces(inner) = cx.ast[item].kind {
            return cx.ast[inner].iter().try_for_each(|&item| self.add(cx, item));
        }
        let value = expression::check(cx, item)?;
        if cx.ty(value) == TypeId::VOID {
            return cx.fail(message::void_item(cx.location(value)));
        }
        self.components += u64::from(cx.components(cx.ty(value)));
        self.values.push(value);
        Ok(())
    }

    /// An instance of a class fills one interface, however many components it has.
    pub fn fit_interfaces(&mut self, cx: &mut Context, ty: TypeId) -> Checked<()> {
        let leaf = cx.program.types.innermost(ty).0;
        if matches!(cx.program.types.kind(leaf), TypeKind::Interface(_)) {
            for value in &mut self.values {
                if matches!(cx.program.types.kind(cx.ty(*value)), TypeKind::Struct(_)) {
                    self.components = self.components + 1 - u64::from(cx.components(cx.ty(*value)));
                    *value = conversion::implicit(cx, *value, leaf)?;
                }
            }
        }
        Ok(())
    }

    /// The type of `element name[] = { these }`.
    pub fn implicit_array(&self, cx: &mut Context, element: TypeId, location: Location) -> Checked<TypeId> {
        let each = u64::from(cx.components(element));
        if each == 0 || self.components == 0 || !self.components.is_multiple_of(each) {
            return cx.fail(message::partial_element(location, self.components, each));
        }
        let length = u32::try_from(self.components / each).unwrap_or(u32::MAX);
        specifier::array(cx, Array { element, length, role: ArrayRole::Plain }, location)
    }

    pub fn check_count(&self, cx: &mut Context, ty: TypeId, location: Location) -> Checked<()> {
        let (given, wanted) = (self.components, u64::from(cx.components(ty)));
        if given == wanted {
            return Ok(());
        }
        cx.fail(message::initializer_count(location, given, cx.spell(ty), wanted))
    }

    /// A value of a type with as many components.
    pub fn build(mut self, cx: &mut Context, ty: TypeId, location: Location) -> Checked<ExpressionId> {
        self.check_count(cx, ty, location)?;
        self.check_objects(cx, ty)?;
        if let Some(bits) = self.fold(cx, ty) {
            return Ok(cx.constant(bits, ty, location));
        }
        let mut first = 0;
        for value in &mut self.values {
            // A literal takes the type of what it fills, so that one for a double keeps its digits.
            if let Some(literal) = cx.ty(*value).numeric().filter(|numeric| numeric.scalar.is_literal()) {
                let scalar = cx.program.types.component_scalar(ty, first).filter(|_| literal.shape.components() == 1);
                let scalar = scalar.unwrap_or(literal.scalar.concrete());
                *value = conversion::convert(cx, *value, TypeId::of(scalar, literal.shape));
            }
            first += cx.components(cx.ty(*value));
        }
        let operands = cx.program.operands.add(self.values);
        Ok(cx.node(ExpressionKind::Construct(operands), ty, location))
    }

    /// Checks that objects fill objects, and numbers numbers.
    fn check_objects(&self, cx: &mut Context, ty: TypeId) -> Checked<()> {
        let types = &cx.program.types;
        let has_objects = |ty: TypeId| types.contents(ty).contains(Contents::OBJECTS);
        if !has_objects(ty) && !self.values.iter().any(|&value| has_objects(cx.ty(value))) {
            return Ok(());
        }
        let mut filled = 0;
        for &value in &self.values {
            for component in 0..types.components(cx.ty(value)) {
                let (from, to) = (types.component_type(cx.ty(value), component), types.component_type(ty, filled));
                if !conversion::component_converts(types, from, to) {
                    return cx.fail(message::no_conversion(cx.location(value), cx.spell(from), cx.spell(to)));
                }
                filled += 1;
            }
        }
        Ok(())
    }

    fn fold(&self, cx: &Context, ty: TypeId) -> Option<SmallVec<[Bits; 16]>> {
        if self.components > self.values.len() as u64 * u64::from(conversion::MOST_FOLDED_COMPONENTS)
            || ty.numeric().is_none() && !cx.has_room_to_fold()
        {
            return None;
        }
        let types = &cx.program.types;
        let only_scalar = types.innermost(ty).0.numeric().map(|numeric| numeric.scalar);
        let mut folded = SmallVec::new();
        for &value in &self.values {
            for (component, &bits) in (0..).zip(cx.value(value)?) {
                let to = only_scalar.or_else(|| types.component_scalar(ty, folded.len() as u32))?;
                folded.push(constant::convert(bits, types.component_scalar(cx.ty(value), component)?, to));
            }
        }
        Some(folded)
    }
}

/// The value that an initializer gives to a variable of a known type.
pub fn check(cx: &mut Context, initializer: ast::ExpressionId, ty: TypeId) -> Checked<ExpressionId> {
    let ast::Expression { kind, location } = cx.ast[initializer];
    if let ast::ExpressionKind::Braces(_) = kind {
        let mut items = Items::of(cx, initializer)?;
        items.fit_interfaces(cx, ty)?;
        return items.build(cx, ty, location);
    }
    let value = expression::check(cx, initializer)?;
    if matches!(kind, ast::ExpressionKind::Comma(_)) && cx.components(ty) > 1 {
        cx.diagnostics.push(message::comma_initializer(location));
    }
    conversion::implicit(cx, value, ty)
}

/// `float4(a, b)`
pub fn construct(
    cx: &mut Context,
    target: ast::TypeId,
    arguments: List<ast::ExpressionId>,
    location: Location,
) -> Checked<ExpressionId> {
    let ty = specifier::resolve(cx, target)?.ty;
    if ty.numeric().is_none() {
        return cx.fail(message::constructor_type(location));
    }
    let mut items = Items::default();
    cx.ast[arguments].iter().try_for_each(|&argument| items.add(cx, argument))?;
    let (given, wanted) = (items.components, cx.components(ty));
    if given != u64::from(wanted) {
        return cx.fail(message::constructor_count(location, given, wanted));
    }
    items.build(cx, ty, location)
}
