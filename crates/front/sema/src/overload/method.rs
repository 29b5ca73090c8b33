//! From the rows of an object's method and the arguments' types to the parameters' types.

use hlslc_interface::Dimension;
use smallvec::SmallVec;

use super::intrinsic::{concrete_type, exchanged_type};
use crate::builtins::method::{METHODS, MethodRow, Parameter, Pattern, Role, has_levels};

use crate::options::Options;
use crate::tree::method::Method;
use crate::types::conversion::is_implicit;
use crate::types::{Object, ScalarType, TypeId, Types};

type Row = &'static MethodRow;

/// One method of one object, with a role and a type for each argument of a call.
pub struct Signature {
    pub row: Row,
    pub parameters: SmallVec<[(Role, TypeId); 8]>,
    pub result: TypeId,
}

pub enum Mismatch {
    Name,
    Arguments,
    Template,
}

pub fn signature(
    types: &mut Types,
    options: &Options,
    object: Object,
    name: &str,
    arguments: &[TypeId],
    type_argument: Option<TypeId>,
) -> Result<Signature, Mismatch> {
    let (dimension, mut mismatch) = (object.kind.dimension(), Mismatch::Name);
    for row in
        METHODS.iter().filter(|row| row.name == name && (row.is_owner)(object.kind) && row.need.is_known(options))
    {
        mismatch = Mismatch::Arguments;
        let mut all: SmallVec<[Parameter; 8]> = spread(row.required, dimension).collect();
        let least = all.len();
        all.extend(spread(row.optional, dimension));
        if (least..=all.len()).contains(&arguments.len()) {
            let is_template = all.iter().map(|it| it.1).chain([row.result]).any(|it| matches!(it, Pattern::Given));
            let chosen = match type_argument {
                Some(_) if !is_template || !options.language.has_templated_loads => return Err(Mismatch::Template),
                Some(ty) => ty,
                None if is_template && options.language.has_templated_loads && row.method == Method::StoreWords => {
                    concrete_type(arguments[1])
                }
                None => TypeId::UINT,
            };
            if let Some(signature) = fit(types, object, (row, chosen), &all, arguments) {
                return Ok(signature);
            }
        }
    }
    Err(mismatch)
}

/// The signature that a row has for these arguments, if they convert to it. `chosen` is what a template stands for.
fn fit(
    types: &mut Types,
    object: Object,
    (row, chosen): (Row, TypeId),
    all: &[Parameter],
    given: &[TypeId],
) -> Option<Signature> {
    let (Object { kind, element, .. }, dimension) = (object, object.kind.dimension());
    let all_are = |role: Role, test: fn(ScalarType) -> bool| {
        let mut own = all.iter().zip(given).filter(|(parameter, _)| parameter.0 == role);
        own.all(|(_, argument)| argument.numeric().is_some_and(|numeric| test(numeric.scalar)))
    };
    let instantiate = |types: &mut Types, pattern, argument| match pattern {
        Pattern::Is(ty) => ty,
        Pattern::Sampler(sampler) => types.plain_object(sampler),
        Pattern::Element => element,
        Pattern::Gathered => TypeId::vector(types.component_scalar(element, 0).expect("a texel holds numbers"), 4),
        Pattern::Point => TypeId::vector(ScalarType::Float, dimension.coordinates()),
        Pattern::Axes => TypeId::vector(ScalarType::Float, dimension.axes()),
        Pattern::Offset => TypeId::vector(ScalarType::Int, dimension.axes()),
        Pattern::Texel => TypeId::vector(ScalarType::Int, dimension.coordinates() + u8::from(has_levels(kind))),
        Pattern::Count | Pattern::Sizes if all_are(Role::Output, ScalarType::is_float) => TypeId::FLOAT,
        Pattern::Count | Pattern::Sizes => TypeId::UINT,
        Pattern::Ordered(scalar) if all_are(Role::Value, ScalarType::is_unsigned) => TypeId::scalar(scalar.unsigned()),
        Pattern::Ordered(ScalarType::Int) if all_are(Role::Value, |it| it == ScalarType::LiteralInt64) => TypeId::UINT,
        Pattern::Ordered(scalar) => TypeId::scalar(scalar),
        Pattern::Given => chosen,
        Pattern::Moved => exchanged_type(argument),
    };
    let mut parameters = SmallVec::new();
    for (&Parameter(role, pattern), &argument) in all.iter().zip(given) {
        let ty = instantiate(types, pattern, argument);
        if !is_implicit(types, argument, ty) {
            return None;
        }
        // A sampler keeps its own type, which says how it is declared.
        parameters.push((role, if role == Role::Sampler { argument } else { ty }));
    }
    Some(Signature { row, parameters, result: instantiate(types, row.result, TypeId::VOID) })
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
