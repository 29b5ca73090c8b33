//! The items of initializers and constructors. They are flattened to components, whatever their braces and types.

use hlslc_base::Location;
use smallvec::SmallVec;

use super::{Builder, composite, conversion, doubts};
use crate::constant;
use crate::report::{Checked, message};
use crate::tree::{Bits, ExpressionId, ExpressionKind};
use crate::types::conversion::component_converts;
use crate::types::{Array, ArrayRole, Numeric, TypeId, TypeKind};

/// The expressions inside braces or a constructor's parentheses.
#[derive(Default)]
pub struct Items {
    pub values: SmallVec<[ExpressionId; 16]>,
    pub components: u64,
}

impl Items {
    pub fn push(&mut self, build: &mut Builder, value: ExpressionId) -> Checked<()> {
        build.forbid(build.ty(value) == TypeId::VOID, build.location(value), message::void_item)?;
        self.components += u64::from(build.components(build.ty(value)));
        self.values.push(value);
        Ok(())
    }

    /// An instance of a class fills one interface, however many components it has.
    pub fn fit_interfaces(&mut self, build: &mut Builder, ty: TypeId) -> Checked<()> {
        let leaf = build.program.types.innermost(ty).0;
        if matches!(build.program.types.kind(leaf), TypeKind::Interface(_)) {
            for value in &mut self.values {
                if matches!(build.program.types.kind(build.ty(*value)), TypeKind::Struct(_)) {
                    self.components = self.components + 1 - u64::from(build.components(build.ty(*value)));
                    *value = conversion::implicit(build, *value, leaf)?;
                }
            }
        }
        Ok(())
    }

    /// The type of `element name[] = { these }`.
    pub fn implicit_array(&self, build: &mut Builder, element: TypeId, location: Location) -> Checked<TypeId> {
        let each = u64::from(build.components(element));
        if each == 0 || self.components == 0 || !self.components.is_multiple_of(each) {
            return build.fail(message::partial_element(location, self.components, each));
        }
        let length = u32::try_from(self.components / each).unwrap_or(u32::MAX);
        composite::array(build, Array { element, length, role: ArrayRole::Plain }, location)
    }

    pub fn check_count(&self, build: &mut Builder, ty: TypeId, location: Location) -> Checked<()> {
        let (given, wanted) = (self.components, u64::from(build.components(ty)));
        if given == wanted {
            return Ok(());
        }
        build.fail(message::initializer_count(location, given, build.spell(ty), wanted))
    }

    /// A value of a type with as many components.
    pub fn finish(mut self, build: &mut Builder, ty: TypeId, location: Location) -> Checked<ExpressionId> {
        self.check_count(build, ty, location)?;
        self.check_objects(build, ty)?;
        if let Some(bits) = self.fold(build, ty) {
            if let Some(Numeric { scalar, .. }) = ty.numeric()
                && scalar.is_integer()
            {
                self.values.iter().for_each(|&value| doubts::out_of_range(build, value, scalar));
            }
            return Ok(build.constant(bits, ty, location));
        }
        let mut first = 0;
        for value in &mut self.values {
            // A literal takes the type of what it fills, so that one for a double keeps its digits.
            if let Some(literal) = build.ty(*value).numeric()
                && literal.scalar.is_literal()
            {
                let scalar = match build.program.types.component_scalar(ty, first) {
                    Some(filled) if literal.shape.components() == 1 => filled,
                    _ => literal.scalar.concrete(),
                };
                *value = conversion::convert(build, *value, TypeId::of(scalar, literal.shape));
            } else if conversion::is_descriptor(build, build.ty(*value)) {
                *value = conversion::convert(build, *value, build.program.types.component_type(ty, first));
            }
            first += build.components(build.ty(*value));
        }
        let operands = build.program.operands.add(self.values);
        Ok(build.node(ExpressionKind::Construct(operands), ty, location))
    }

    /// Checks that objects fill objects, and numbers numbers.
    fn check_objects(&self, build: &mut Builder, ty: TypeId) -> Checked<()> {
        let types = &build.program.types;
        if !types.has_objects(ty) && !self.values.iter().any(|&value| types.has_objects(build.ty(value))) {
            return Ok(());
        }
        let mut filled = 0;
        for &value in &self.values {
            for component in 0..types.components(build.ty(value)) {
                let (from, to) = (types.component_type(build.ty(value), component), types.component_type(ty, filled));
                if !component_converts(types, from, to) {
                    let (from, to) = (build.spell(from), build.spell(to));
                    return build.fail(message::no_conversion(build.location(value), from, to));
                }
                filled += 1;
            }
        }
        Ok(())
    }

    fn fold(&self, build: &Builder, ty: TypeId) -> Option<SmallVec<[Bits; 16]>> {
        if self.components > self.values.len() as u64 * u64::from(conversion::MOST_FOLDED_COMPONENTS)
            || ty.numeric().is_none() && !build.has_room_to_fold()
        {
            return None;
        }
        let types = &build.program.types;
        let only_scalar = types.innermost(ty).0.numeric().map(|numeric| numeric.scalar);
        let mut folded = SmallVec::new();
        for &value in &self.values {
            for (component, &bits) in (0..).zip(build.value(value)?) {
                let to = only_scalar.or_else(|| types.component_scalar(ty, folded.len() as u32))?;
                folded.push(constant::convert(bits, types.component_scalar(build.ty(value), component)?, to));
            }
        }
        Some(folded)
    }
}
