//! From the rows of an object's method and the arguments' types to the parameters' types.

use hlslc_interface::Dimension;
use smallvec::SmallVec;

use super::intrinsic::exchanged_type;
use crate::builtins::method::{METHODS, MethodRow, Parameter, Pattern, Role, has_levels};
use crate::builtins::need::Need;
use crate::options::Options;
use crate::types::conversion::is_implicit;
use crate::types::{Object, ScalarType, TypeId, Types};

/// One method of one object, with a role and a type for each argument of a call.
pub struct Signature {
    pub row: &'static MethodRow,
    pub parameters: SmallVec<[(Role, TypeId); 8]>,
    pub result: TypeId,
}

pub enum Mismatch {
    Name,
    Arguments,
}

pub fn signature(
    types: &mut Types,
    options: &Options,
    object: Object,
    name: &str,
    arguments: &[TypeId],
) -> Result<Signature, Mismatch> {
    let exists = |row: &MethodRow| row.need != Need::Vulkan || row.need.is_met(options);
    let (dimension, mut mismatch) = (object.kind.dimension(), Mismatch::Name);
    for row in METHODS.iter().filter(|row| row.name == name && (row.is_owner)(object.kind) && exists(row)) {
        mismatch = Mismatch::Arguments;
        let mut all: SmallVec<[Parameter; 8]> = spread(row.required, dimension).collect();
        let least = all.len();
        all.extend(spread(row.optional, dimension));
        if !(least..=all.len()).contains(&arguments.len()) {
            continue;
        }
        let mut call = Call { types, object, parameters: &all, arguments };
        let mut parameters = SmallVec::new();
        for (&Parameter(role, pattern), &argument) in all.iter().zip(arguments) {
            let ty = call.instantiate(pattern, argument);
            if !is_implicit(call.types, argument, ty) {
                return Err(mismatch);
            }
            // A sampler keeps its own type, which says how it is declared.
            parameters.push((role, if role == Role::Sampler { argument } else { ty }));
        }
        return Ok(Signature { row, parameters, result: call.instantiate(row.result, TypeId::VOID) });
    }
    Err(mismatch)
}

/// Each parameter as many times as a texture has it.
fn spread(parameters: &[Parameter], dimension: Dimension) -> impl Iterator<Item = Parameter> {
    parameters.iter().flat_map(move |&parameter| {
        let count = match parameter.1 {
            Pattern::Offset if dimension.is_cube() || dimension == Dimension::Buffer => 0,
            Pattern::Sizes => dimension.sizes(),
            _ => 1,
        };
        std::iter::repeat_n(parameter, count.into())
    })
}

struct Call<'a> {
    types: &'a mut Types,
    object: Object,
    parameters: &'a [Parameter],
    arguments: &'a [TypeId],
}

impl Call<'_> {
    fn instantiate(&mut self, pattern: Pattern, argument: TypeId) -> TypeId {
        let (Object { kind, element, .. }, dimension) = (self.object, self.object.kind.dimension());
        match pattern {
            Pattern::Is(ty) => ty,
            Pattern::Sampler(sampler) => self.types.plain_object(sampler),
            Pattern::Element => element,
            Pattern::Gathered => {
                TypeId::vector(self.types.component_scalar(element, 0).expect("a texel holds numbers"), 4)
            }
            Pattern::Point => TypeId::vector(ScalarType::Float, dimension.coordinates()),
            Pattern::Axes => TypeId::vector(ScalarType::Float, dimension.axes()),
            Pattern::Offset => TypeId::vector(ScalarType::Int, dimension.axes()),
            Pattern::Texel => TypeId::vector(ScalarType::Int, dimension.coordinates() + u8::from(has_levels(kind))),
            Pattern::Count | Pattern::Sizes if self.all_are(Role::Output, ScalarType::is_float) => TypeId::FLOAT,
            Pattern::Count | Pattern::Sizes => TypeId::UINT,
            Pattern::Ordered if self.all_are(Role::Value, ScalarType::is_unsigned) => TypeId::UINT,
            Pattern::Ordered => TypeId::INT,
            Pattern::Moved => exchanged_type(argument),
        }
    }

    /// Whether the arguments of a role are numbers that pass a test.
    fn all_are(&self, role: Role, test: fn(ScalarType) -> bool) -> bool {
        let mut given = self.parameters.iter().zip(self.arguments).filter(|(parameter, _)| parameter.0 == role);
        given.all(|(_, argument)| argument.numeric().is_some_and(|numeric| test(numeric.scalar)))
    }
}
