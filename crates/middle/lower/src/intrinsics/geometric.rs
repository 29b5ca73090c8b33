//! Functions of whole vectors and matrices.

use hlslc_ir::{Op, Type, Value};
use hlslc_target::Target;

use crate::emit::{Values, Vector, transposed};

pub fn dot<'a>(left: Vector<'a>, right: Vector<'a>) -> Vector<'a> {
    match left.ty() {
        Type::Half | Type::Float => left.of(&[left.build(|builder| builder.dot(&left, &right))]),
        Type::Double => (left * right).reduce(Op::FAdd),
        _ => (left * right).reduce(Op::IAdd),
    }
}

pub fn cross<'a>(a: Vector<'a>, b: Vector<'a>) -> Vector<'a> {
    let backward = -(a.swizzle([2, 0, 1]) * b.swizzle([1, 2, 0]));
    a.swizzle([1, 2, 0]) * b.swizzle([2, 0, 1]) + backward
}

pub fn length(vector: Vector<'_>) -> Vector<'_> {
    if vector.len() == 1 { vector.unary(Op::FAbs) } else { dot(vector, vector).unary(Op::Sqrt) }
}

pub fn reflect<'a>(incident: Vector<'a>, normal: Vector<'a>) -> Vector<'a> {
    let cosine = dot(incident, normal);
    normal * -(cosine + cosine) + incident
}

pub fn refract<'a>(incident: Vector<'a>, normal: Vector<'a>, ratio: Vector<'a>) -> Vector<'a> {
    let (cosine, one) = (dot(incident, normal), ratio.constant(1.0));
    let sine_squared = one - cosine * cosine;
    let bent_cosine_squared = one - ratio * ratio * sine_squared;
    let (passes, bent_cosine) = (bent_cosine_squared.binary(Op::FGe, 0.0), bent_cosine_squared.unary(Op::Sqrt));
    let against_normal = -((ratio * cosine + bent_cosine) * normal);
    passes.mask(ratio * incident + against_normal)
}

pub fn determinant(matrix: Vector<'_>) -> Vector<'_> {
    match matrix.len() {
        1 => matrix,
        4 => {
            let products = matrix.swizzle([0, 1]) * matrix.swizzle([3, 2]);
            products.swizzle([0]) - products.swizzle([1])
        }
        9 => dot(matrix.of(&matrix[..3]), cross(matrix.of(&matrix[3..6]), matrix.of(&matrix[6..]))),
        _ => {
            // Lane `i` of the three picks of a row is that row without its column `i`.
            let picks = |row| [[1, 0, 0, 0], [2, 2, 1, 1], [3, 3, 3, 2]].map(|pick| Vector::swizzle(row, pick));
            let [b, c, d] = [4, 8, 12].map(|start| picks(matrix.of(&matrix[start..start + 4])));
            let m = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| c[i] * d[j] - c[j] * d[i]);
            let minors = (1..3).fold(b[0] * m[0], |sum, i| b[i] * m[i] + sum);
            dot(matrix.of(&matrix[..4]), minors * matrix.constants([1, -1, 1, -1]))
        }
    }
}

/// `left` has `inner` columns. A vector on the left is a row, and on the right a column.
pub fn multiply<'a>(left: Vector<'a>, right: Vector<'a>, inner: usize, target: &Target) -> Values {
    let (rows, columns) = (left.len() / inner, right.len() / inner);
    let right_columns = transposed(&right, columns);
    let is_packed = |vectors: &[Value]| {
        let mut pairs = vectors[..inner].windows(2);
        matches!(left.ty(), Type::Half | Type::Float)
            && (target.has_matrix_products
                || left.build(|builder| pairs.all(|pair| builder.side_by_side(pair[0], pair[1]))))
    };
    // Of a vector and a matrix, only the matrix decides: the vector can be gathered once for all the dots.
    if columns > 1 && !is_packed(&right_columns) {
        return left.chunks(inner).flat_map(|weights| weighted_sum(right, weights)).collect();
    }
    if rows > 1 && !is_packed(&left) {
        let left_columns = left.of(&transposed(&left, inner));
        let sums: Values = right_columns.chunks(inner).flat_map(|it| weighted_sum(left_columns, it)).collect();
        return transposed(&sums, rows);
    }
    let pairs = left.chunks(inner).flat_map(|row| right_columns.chunks(inner).map(move |column| (row, column)));
    pairs.map(|(row, column)| dot(left.of(row), left.of(column))[0]).collect()
}

/// The sum of each of the vectors in `all` times its weight.
fn weighted_sum(all: Vector<'_>, weights: &[Value]) -> Values {
    let terms = all.chunks(all.len() / weights.len()).zip(weights).map(|(it, &weight)| all.of(it) * all.of(&[weight]));
    terms.reduce(|sum, term| term + sum).map(Vector::values).unwrap_or_default()
}
