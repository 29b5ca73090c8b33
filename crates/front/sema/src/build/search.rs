//! Calls of the methods of ray queries and of feedback maps. They become intrinsics that take the object first.

use hlslc_base::{List, Location};
use hlslc_interface::Dimension;

use super::ray::is_ray_description;
use super::{Builder, Call, conversion, invoke};
use crate::builtins::intrinsic::Intrinsic;
use crate::builtins::search::{SearchCall, of_feedback, of_query};
use crate::report::Checked;
use crate::tree::method::Method;
use crate::tree::{Direction, ExpressionId, ExpressionKind};
use crate::types::conversion::is_implicit;
use crate::types::{Object, ObjectKind, Permission, ScalarType, TypeId, TypeKind};

pub fn new_query(build: &mut Builder, ty: TypeId, at: Location) -> ExpressionId {
    build.node(
        ExpressionKind::Intrinsic { intrinsic: Intrinsic::Search(SearchCall::New), arguments: List::EMPTY },
        ty,
        at,
    )
}

#[cold]
pub fn method(build: &mut Builder, object: ExpressionId, kind: ObjectKind, call: Call) -> Checked<ExpressionId> {
    let (name, mut values) = (&build.names[call.name.symbol], call.values.to_vec());
    let (which, parameters, result) = match (kind, of_query(name), of_feedback(name)) {
        (ObjectKind::RayQuery, Some((which, result)), _) => (which, query_parameters(build, which, &values), result),
        (ObjectKind::Feedback(dimension), _, Some((sample, more))) => {
            let mut parameters = [&sample_parameters(build, dimension, &values), more].concat();
            if sample != Method::SampleLevel {
                parameters.push(TypeId::FLOAT);
                if values.len() + 1 == parameters.len() {
                    values.push(build.constant([0], TypeId::FLOAT, call.name.location));
                }
            }
            (SearchCall::Feedback(sample), parameters, TypeId::VOID)
        }
        _ => return invoke::unknown_method(build, object, call.name),
    };
    let fits = |(&value, &ty): (&ExpressionId, &TypeId)| is_implicit(&build.program.types, build.ty(value), ty);
    if values.len() != parameters.len() || !values.iter().zip(&parameters).all(fits) {
        return call.no_match(build, "intrinsic method");
    }
    let all = [(object, build.ty(object))].into_iter().chain(values.into_iter().zip(parameters));
    let all = all.map(|(value, ty)| conversion::argument(build, value, ty, Direction::In));
    let all = all.collect::<Checked<Vec<_>>>()?;
    let arguments = build.program.arguments.add(all);
    Ok(build.node(
        ExpressionKind::Intrinsic { intrinsic: Intrinsic::Search(which), arguments },
        result,
        call.name.location,
    ))
}

fn query_parameters(build: &mut Builder, which: SearchCall, values: &[ExpressionId]) -> Vec<TypeId> {
    match which {
        SearchCall::Start => {
            let ray = values
                .get(3)
                .map(|&ray| build.ty(ray))
                .filter(|&ty| is_ray_description(build, ty))
                .unwrap_or(TypeId::VOID);
            vec![build.program.types.plain_object(ObjectKind::AccelerationStructure), TypeId::UINT, TypeId::UINT, ray]
        }
        SearchCall::CommitAt => vec![TypeId::FLOAT],
        _ => Vec::new(),
    }
}

/// The texture, whose texels may be of any type, the sampler and the coordinates.
fn sample_parameters(build: &mut Builder, dimension: Dimension, values: &[ExpressionId]) -> [TypeId; 3] {
    let (kind, given) = (ObjectKind::Texture(dimension, Permission::Read), values.first().map(|&it| build.ty(it)));
    let types = &mut build.program.types;
    let texture = given.and_then(|ty| types.object(ty)).filter(|it| it.kind == kind);
    [
        types.intern(TypeKind::Object(texture.unwrap_or(Object { element: TypeId::FLOAT4, ..Object::plain(kind) }))),
        types.plain_object(ObjectKind::Sampler(Dimension::None)),
        TypeId::vector(ScalarType::Float, dimension.coordinates()),
    ]
}
