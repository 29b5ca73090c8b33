//! The state that every part of the walk shares.

use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_ir::{Builder, Group, Marks, Origin, Slots, Type, Value};
use hlslc_sema::tree::Program;
use hlslc_sema::types::{ScalarType, TypeId, Types};
use hlslc_target::{Model, Stage};
use smallvec::SmallVec;

use crate::budget::Budget;
use crate::entry::{Description, Ports};
use crate::error::{NOT_IN_PROFILE, Result};
use crate::instances::Instance;
use crate::needs::Needs;
use crate::overrun::Watch;
use crate::place::Place;
use crate::sites::Path;
use crate::statement::Jumps;
use crate::variables::Variables;
use crate::{Input, Options};

/// The components of an HLSL value.
pub type Values = SmallVec<[Value; 16]>;

/// One body in the making.
pub struct Context<'a> {
    pub input: Input<'a>,
    pub program: &'a Program,
    pub types: &'a Types,
    pub options: &'a Options,
    pub description: &'a mut Description,
    pub needs: &'a mut Needs,
    pub builder: Builder,
    pub slots: Slots,
    pub variables: Variables,
    pub jumps: Jumps,
    pub path: Path,
    /// The innermost trip that is being unrolled with nothing yet to say how many there can be.
    pub watch: Option<Watch>,
    pub ports: Ports,
    pub instances: Vec<Instance>,
    /// The parts of each constructor that is stored to.
    pub constructed: Vec<Vec<Place>>,
    pub budget: &'a mut Budget,
}

impl Context<'_> {
    /// What is emitted from now on is one operation of the source, and lies at `location`.
    #[inline]
    pub fn begin_operation(&mut self, location: Location) {
        self.builder.origin = Origin { location, group: Group(location.0) };
    }

    /// Of the operation at hand.
    pub fn location(&self) -> Location {
        self.builder.origin.location
    }

    /// Emits arithmetic with the precision of `ty`.
    #[inline]
    pub fn with_precision<T>(&mut self, ty: TypeId, emit: impl FnOnce(&mut Self) -> T) -> T {
        self.builder.marks = match scalar_of(ty) {
            scalar if scalar.is_minimum_precision() => Marks::MINIMUM_PRECISION,
            ScalarType::Half if self.options.profile.is_direct3d9() => Marks::PARTIAL_PRECISION,
            _ => Marks::empty(),
        };
        let result = emit(self);
        self.builder.marks = Marks::empty();
        result
    }

    pub fn is_for_direct3d9(&self) -> bool {
        self.options.direct3d9.is_some()
    }

    /// Whether constants can be indexed at run time.
    pub fn can_index_constants(&self) -> bool {
        self.options.direct3d9.is_none_or(|capabilities| capabilities.has_address_register())
    }

    /// Refuses `value`, if it survives, in a shader model before `since`.
    pub fn require_model(&mut self, value: Value, since: Model, what: &str) {
        if self.options.profile.model < since {
            self.refuse(value, what);
        }
    }

    /// Refuses `value`, if it survives, outside a pixel shader.
    pub fn require_pixel_shader(&mut self, value: Value, what: &str) {
        if self.options.profile.stage != Stage::Pixel {
            self.refuse(value, what);
        }
    }

    #[cold]
    pub fn refuse(&mut self, value: Value, what: &str) {
        if self.builder.wide_constant(value).is_none() {
            let message =
                format!("cannot map expression to {} instruction set: it has no {what}", self.options.profile);
            self.builder.defer(value, Diagnostic::error(NOT_IN_PROFILE, self.location(), message));
        }
    }

    /// A value of `ty` whose components each come from `make`.
    pub fn filled(&mut self, ty: TypeId, mut make: impl FnMut(&mut Builder, Type) -> Value) -> Result<Values> {
        self.spend(self.types.components(ty))?;
        let mut values = Values::new();
        self.types.for_each_component(ty, &mut |component| values.push(make(&mut self.builder, ir_type(component))));
        Ok(values)
    }
}

/// The element of a numeric type. Nothing is computed with the others, which count as `Int`.
#[inline]
pub fn scalar_of(ty: TypeId) -> ScalarType {
    ty.numeric().map_or(ScalarType::Int, |numeric| numeric.scalar)
}

#[inline]
pub fn scalar_type(scalar: ScalarType) -> Type {
    match scalar {
        ScalarType::Bool => Type::Bool,
        ScalarType::Double => Type::Double,
        _ if scalar.is_float() => Type::Float,
        _ => Type::Int,
    }
}

/// The type of each component of a numeric type or an object.
#[inline]
pub fn ir_type(ty: TypeId) -> Type {
    ty.numeric().map_or(Type::Object, |numeric| scalar_type(numeric.scalar))
}

/// Whether nothing was assigned, and no diagnostic hangs on that yet.
#[inline]
pub fn is_unset(builder: &Builder, value: Value) -> bool {
    builder.is_arbitrary(value) && !builder.is_poison(value)
}
