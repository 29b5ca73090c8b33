//! Functions of whole vectors and matrices.

use hlslc_ir::{Op, Type, Value};
use hlslc_sema::types::{Shape, TypeId};

use crate::emit::{Lanes, Values, transposed};

/// The opcodes that multiply and add values like this one.
fn arithmetic(lanes: &Lanes<'_>, like: Value) -> (Op, Op) {
    if lanes.0[like].ty == Type::Int { (Op::IMul, Op::IAdd) } else { (Op::FMul, Op::FAdd) }
}

pub fn dot(lanes: &mut Lanes<'_>, left: &[Value], right: &[Value]) -> Value {
    if lanes.0[left[0]].ty == Type::Float {
        return lanes.0.dot(left, right);
    }
    let (multiply, add) = arithmetic(lanes, left[0]);
    let products = lanes.binary(multiply, left, right);
    lanes.reduce(add, &products)
}

pub fn cross(lanes: &mut Lanes<'_>, a: &[Value], b: &[Value]) -> Values {
    let backward = lanes.multiply(&[a[2], a[0], a[1]], &[b[1], b[2], b[0]]);
    let negated = lanes.negate(&backward);
    lanes.multiply_add(&[a[1], a[2], a[0]], &[b[2], b[0], b[1]], &negated)
}

pub fn length(lanes: &mut Lanes<'_>, vector: &[Value]) -> Values {
    if vector.len() == 1 {
        return lanes.unary(Op::FAbs, vector);
    }
    let square = dot(lanes, vector, vector);
    lanes.unary(Op::Sqrt, &[square])
}

pub fn normalize(lanes: &mut Lanes<'_>, vector: &[Value]) -> Values {
    let square = dot(lanes, vector, vector);
    let factor = lanes.unary(Op::Rsq, &[square]);
    lanes.multiply(&factor, vector)
}

pub fn dst(lanes: &mut Lanes<'_>, a: &[Value], b: &[Value]) -> Values {
    let (multiply, _) = arithmetic(lanes, a[0]);
    let one = if multiply == Op::IMul { lanes.0.int(1) } else { lanes.real(a, 1.0)[0] };
    Values::from_slice(&[one, lanes.0.binary(multiply, a[1], b[1]), a[2], b[3]])
}

pub fn face_forward(lanes: &mut Lanes<'_>, normal: &[Value], incident: &[Value], surface: &[Value]) -> Values {
    let cosine = dot(lanes, incident, surface);
    let (faces, flipped) = (lanes.with_real(Op::FLt, &[cosine], 0.0), lanes.negate(normal));
    lanes.select(&faces, normal, &flipped)
}

pub fn reflect(lanes: &mut Lanes<'_>, incident: &[Value], normal: &[Value]) -> Values {
    let cosine = [dot(lanes, incident, normal)];
    let twice = lanes.add(&cosine, &cosine);
    let factor = lanes.negate(&twice);
    lanes.multiply_add(normal, &factor, incident)
}

pub fn refract(lanes: &mut Lanes<'_>, incident: &[Value], normal: &[Value], ratio: &[Value]) -> Values {
    let (cosine, one) = ([dot(lanes, incident, normal)], lanes.real(ratio, 1.0));
    let cosine_squared = lanes.multiply(&cosine, &cosine);
    let (sine_squared, ratio_squared) = (lanes.subtract(&one, &cosine_squared), lanes.multiply(ratio, ratio));
    let bent_sine_squared = lanes.multiply(&ratio_squared, &sine_squared);
    let bent_cosine_squared = lanes.subtract(&one, &bent_sine_squared);
    let passes = lanes.with_real(Op::FGe, &bent_cosine_squared, 0.0);
    let bent_cosine = lanes.unary(Op::Sqrt, &bent_cosine_squared);
    let factor = lanes.multiply_add(ratio, &cosine, &bent_cosine);
    let along_normal = lanes.multiply(&factor, normal);
    let against_normal = lanes.negate(&along_normal);
    let refracted = lanes.multiply_add(ratio, incident, &against_normal);
    lanes.masked(&passes, &refracted)
}

pub fn determinant(lanes: &mut Lanes<'_>, matrix: &[Value]) -> Values {
    match *matrix {
        [a, b, c, d] => {
            let products = lanes.multiply(&[a, b], &[d, c]);
            lanes.subtract(&products[..1], &products[1..])
        }
        [_, _, _, _, _, _, _, _, _] => {
            let cofactors = cross(lanes, &matrix[3..6], &matrix[6..]);
            Values::from_slice(&[dot(lanes, &matrix[..3], &cofactors)])
        }
        [_] => matrix.into(),
        _ => {
            // Lane `i` of the three picks of a row is that row without its column `i`.
            let picks = |row: usize| {
                [[1, 0, 0, 0], [2, 2, 1, 1], [3, 3, 3, 2]].map(|pick| pick.map(|column| matrix[4 * row + column]))
            };
            let ([b0, b1, b2], c, d) = (picks(1), picks(2), picks(3));
            let [m0, m1, m2] = [(1, 2), (2, 0), (0, 1)].map(|(first, second)| {
                let (forward, backward) =
                    (lanes.multiply(&c[first], &d[second]), lanes.multiply(&c[second], &d[first]));
                lanes.subtract(&forward, &backward)
            });
            let minors = lanes.multiply(&b0, &m0);
            let minors = lanes.multiply_add(&b1, &m1, &minors);
            let minors = lanes.multiply_add(&b2, &m2, &minors);
            let signs = [1.0, -1.0, 1.0, -1.0].map(|sign| lanes.real(matrix, sign)[0]);
            let cofactors = lanes.multiply(&minors, &signs);
            Values::from_slice(&[dot(lanes, &matrix[..4], &cofactors)])
        }
    }
}

fn shape(ty: TypeId) -> Shape {
    ty.numeric().map_or(Shape::Scalar, |numeric| numeric.shape)
}

pub fn transpose(ty: TypeId, matrix: &[Value]) -> Values {
    transposed(matrix, shape(ty).columns().into())
}

/// A vector on the left is a row, and on the right a column.
pub fn multiply(lanes: &mut Lanes<'_>, left_type: TypeId, left: &[Value], right: &[Value]) -> Values {
    let inner = usize::from(shape(left_type).columns());
    let (rows, columns) = (left.len() / inner, right.len() / inner);
    let right_columns = transposed(right, columns);
    let is_packed = |lanes: &Lanes<'_>, vectors: &[Value]| {
        let vector = &vectors[..inner];
        lanes.0[vector[0]].ty == Type::Float && vector.windows(2).all(|pair| lanes.0.side_by_side(pair[0], pair[1]))
    };
    // Of a vector and a matrix, only the matrix decides: the vector can be gathered once for all the dots.
    let (left_is_packed, right_is_packed) =
        (rows == 1 || is_packed(lanes, left), columns == 1 || is_packed(lanes, &right_columns));
    if left_is_packed && right_is_packed {
        let pairs = left.chunks(inner).flat_map(|row| right_columns.chunks(inner).map(move |column| (row, column)));
        return pairs.map(|(row, column)| dot(lanes, row, column)).collect();
    }
    if !right_is_packed {
        return left.chunks(inner).flat_map(|weights| weighted_sum(lanes, right, weights)).collect();
    }
    let left_columns = transposed(left, inner);
    let result: Values =
        right_columns.chunks(inner).flat_map(|weights| weighted_sum(lanes, &left_columns, weights)).collect();
    transposed(&result, rows)
}

/// The sum of each vector times its weight.
fn weighted_sum(lanes: &mut Lanes<'_>, vectors: &[Value], weights: &[Value]) -> Values {
    let (multiply, add) = arithmetic(lanes, weights[0]);
    let mut sum: Option<Values> = None;
    for (vector, &weight) in vectors.chunks(vectors.len() / weights.len()).zip(weights) {
        let product = lanes.binary(multiply, vector, &[weight]);
        sum = Some(sum.map_or_else(|| product.clone(), |sum| lanes.binary(add, &product, &sum)));
    }
    sum.unwrap_or_default()
}
