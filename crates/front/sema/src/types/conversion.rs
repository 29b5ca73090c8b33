//! Which types convert to which, and the types in which operators work.

use hlslc_interface::Dimension;

use super::{EffectObject, ObjectKind, ScalarType, Shape, Strictness, StructId, TypeId, TypeKind, Types};

pub fn shape_converts(from: Shape, to: Shape) -> bool {
    let (have, want) = (from.components(), to.components());
    match (from.is_matrix(), to.is_matrix()) {
        _ if have == 1 || want == 1 => true,
        (true, false) => have == want || (have > want && (from.rows() == 1 || from.columns() == 1)),
        (false, true) => have == want || (have > want && to.rows() == 1),
        _ => from.rows() >= to.rows() && from.columns() >= to.columns(),
    }
}

pub fn is_implicit(types: &Types, from: TypeId, to: TypeId) -> bool {
    match (types.kind(from), types.kind(to)) {
        _ if from == to || from == TypeId::ERROR => true,
        (TypeKind::Numeric(source), TypeKind::Numeric(target)) => {
            shape_converts(source.shape, target.shape) && !to.is_enum() && !from.is_scoped_enum()
        }
        (TypeKind::Numeric(_) | TypeKind::Void, _) | (_, TypeKind::Numeric(_) | TypeKind::Void) => false,
        (TypeKind::Struct(class), TypeKind::Interface(interface)) => {
            types.structs[class].interfaces.contains(&interface)
        }
        (TypeKind::Struct(derived), TypeKind::Struct(base)) if distance(types, derived, base).is_some() => true,
        _ if types.strictness > Strictness::None && (types.is_unbounded(from) || types.is_unbounded(to)) => {
            !types.is_unbounded(to) && have_one_element(types, from, to)
        }
        _ => match buffer_contents(types, from) {
            Some(contents) => is_implicit(types, contents, to),
            None if types.strictness == Strictness::Structs && are_other_structs(types, from, to) => false,
            None => {
                types.components(from) == types.components(to) && components_match(types, from, to, component_is_same)
            }
        },
    }
}

/// Whether both are arrays, and of the same.
fn have_one_element(types: &Types, from: TypeId, to: TypeId) -> bool {
    types.array(from).zip(types.array(to)).is_some_and(|(from, to)| (from.element, from.role) == (to.element, to.role))
}

/// Whether the parameter is an array of no length, which takes the argument as it is.
pub fn takes_any_length(types: &Types, argument: TypeId, parameter: TypeId) -> bool {
    types.is_unbounded(parameter) && have_one_element(types, argument, parameter)
}

/// Whether either is made of structs, and the other not of the same. Between two arrays that does not matter.
fn are_other_structs(types: &Types, from: TypeId, to: TypeId) -> bool {
    let leaves = [from, to].map(|ty| types.innermost(ty).0);
    types.array(from).and(types.array(to)).is_none()
        && leaves[0] != leaves[1]
        && leaves.iter().any(|&leaf| matches!(types.kind(leaf), TypeKind::Struct(_)))
}

pub fn is_explicit(types: &Types, from: TypeId, to: TypeId) -> bool {
    let (have, want) = (types.components(from), types.components(to));
    let shape = |ty: TypeId| ty.numeric().map(|numeric| numeric.shape);
    if is_implicit(types, from.without_enum(), to.without_enum()) {
        true
    } else if from == TypeId::VOID || to == TypeId::VOID || shape(from).and(shape(to)).is_some() {
        false
    } else if have == 1 && shape(from).is_some() {
        !types.has_objects(to)
    } else if types.strictness == Strictness::None
        && (shape(from).is_some_and(|shape| shape.rows() > 1 && shape.columns() > 1)
            || shape(to).is_some_and(|shape| shape.rows() > 1))
    {
        have == want && components_match(types, from, to, component_converts)
    } else {
        have >= want
            && (!(types.has_objects(from) || types.has_objects(to))
                || components_match(types, from, to, component_converts))
    }
}

/// How many steps of inheritance lead from one struct to another.
pub fn distance(types: &Types, derived: StructId, base: StructId) -> Option<usize> {
    std::iter::successors(Some(derived), |&id| types.structs[id].base).position(|id| id == base)
}

/// The `T` of a `ConstantBuffer<T>` or `TextureBuffer<T>`, which stands for its contents.
pub fn buffer_contents(types: &Types, ty: TypeId) -> Option<TypeId> {
    let object = types.object(ty)?;
    if let ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer = object.kind { Some(object.element) } else { None }
}

/// Whether each component of `to` passes a test with that of `from`, which has at least as many.
pub fn components_match(types: &Types, from: TypeId, to: TypeId, test: fn(&Types, TypeId, TypeId) -> bool) -> bool {
    let (from_leaf, to_leaf) = (types.innermost(from).0, types.innermost(to).0);
    let is_uniform = |leaf: TypeId| !matches!(types.kind(leaf), TypeKind::Struct(_));
    let count = if is_uniform(from_leaf) && is_uniform(to_leaf) { 1 } else { types.components(to) };
    from_leaf == to_leaf
        || (0..count).all(|at| test(types, types.component_type(from, at), types.component_type(to, at)))
}

/// Whether one component can stand for another unchanged.
pub fn component_is_same(types: &Types, from: TypeId, to: TypeId) -> bool {
    use ObjectKind::{ComparisonSampler, Effect, Sampler, Texture, UntypedTexture};
    let (Some(source), Some(target)) = (types.object(from), types.object(to)) else { return from == to };
    match (source.kind, target.kind) {
        (Effect(EffectObject::Null), _) => true,
        (ObjectKind::Descriptor, kind) => kind == ObjectKind::Descriptor || kind.register_letter().is_some(),
        (Effect(EffectObject::StateBlock), Sampler(_) | ComparisonSampler | Effect(_)) => true,
        (Effect(EffectObject::CompiledShader), Effect(_)) => true,
        (Sampler(from), Sampler(to)) => from == to || from == Dimension::None || to == Dimension::None,
        (Texture(..), UntypedTexture) | (UntypedTexture, Texture(..)) => true,
        (Texture(..), Texture(..)) => {
            // `half4` and `float4` texels are the same, and so are normalized and plain ones.
            let texel = |ty: TypeId| ty.numeric().map(|texel| (texel.scalar.is_float(), texel.shape.components()));
            let are_alike = texel(source.element).is_some_and(|found| found.0 && Some(found) == texel(target.element));
            source.kind == target.kind
                && (source.element == target.element || are_alike && types.strictness == Strictness::None)
        }
        _ => from == to,
    }
}

pub fn component_converts(types: &Types, from: TypeId, to: TypeId) -> bool {
    from.numeric().and(to.numeric()).is_some() || component_is_same(types, from, to)
}

/// Whether a value of one type can be passed where the other is written back.
pub fn converts_back(types: &Types, argument: TypeId, parameter: TypeId) -> bool {
    // DXC lets a scalar stand for a vector, and takes the first component back.
    let spreads =
        types.strictness > Strictness::None && types.components(argument) == 1 && parameter.numeric().is_some();
    (spreads || types.components(argument) == types.components(parameter))
        && is_implicit(types, parameter, argument)
        && is_implicit(types, argument, parameter)
}

/// The scalar in which arithmetic on two others is done.
#[inline]
pub fn common_scalar(a: ScalarType, b: ScalarType) -> ScalarType {
    let (low, high) = if (a as u8) < (b as u8) { (a, b) } else { (b, a) };
    match (low, high) {
        _ if low == high || low.is_literal() && !high.is_packed() => high,
        (_, ScalarType::Half) => ScalarType::Float,
        _ if (low.is_unsigned() || high.is_packed()) && !high.is_float() => high.unsigned(),
        _ => high.concrete(),
    }
}

/// The shape in which an operator works on two others.
#[inline]
pub fn common_shape(a: Shape, b: Shape) -> Option<Shape> {
    let (small, large) = if a.components() <= b.components() { (a, b) } else { (b, a) };
    let is_line = |shape: Shape| shape.rows() == 1 || shape.columns() == 1;
    let fits = match (a.is_matrix(), b.is_matrix()) {
        _ if b.components() == 1 => return Some(a),
        _ if a.components() == 1 => return Some(b),
        (true, true) => shape_converts(large, small),
        _ => a.components() == b.components() || (is_line(a) && is_line(b)),
    };
    if fits { Some(small) } else { None }
}

/// What fxc counts as part of an operand's type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Qualifier {
    None,
    /// What an operator or a call gives has this too.
    Const,
    Uniform,
}

/// The shape of an operator's result. fxc reuses the type of the operands only if the operator keeps their scalar and
/// they agree in their qualifiers. Otherwise the shape is [rebuilt](Shape::rebuilt), which seldom changes it.
#[inline]
pub fn result_shape(shape: Shape, keeps_scalar: bool, qualifiers: impl FnOnce() -> [Qualifier; 2]) -> Shape {
    let agree = |[a, b]: [Qualifier; 2]| a == b;
    if shape.rebuilt() == shape || (keeps_scalar && agree(qualifiers())) { shape } else { shape.rebuilt() }
}
