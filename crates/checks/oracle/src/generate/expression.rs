//! Makes expressions without side effects.

use super::generator::{Features, Generator, Permission};
use super::place;
use crate::operation::{self, ABS, ADD, AND, CLAMP, FLOOR, MULTIPLY, Need, Operation, REMAINDER, Role};
use crate::program::{Direction, Element, Expression, ExpressionKind, Purity, TEXTURE_WIDTH, Type};

/// `ty` holds no texture, or is one.
pub fn of_type(generator: &mut Generator, ty: &Type, depth: usize) -> Expression {
    let made = if depth == 0 || generator.one_in(5) { None } else { compound(generator, ty, depth - 1) };
    made.unwrap_or_else(|| leaf(generator, ty, depth))
}

fn leaf(generator: &mut Generator, ty: &Type, depth: usize) -> Expression {
    if *ty == Type::Texture {
        return std::iter::repeat_with(|| place::of_type(generator, ty, Permission::Read, 0))
            .find_map(|found| found)
            .expect("the search goes on until it finds one");
    }
    if !generator.one_in(4)
        && let Some(place) = place::of_type(generator, ty, Permission::Read, depth)
    {
        return place;
    }
    let literal = |generator: &mut Generator, scalar| Expression::literal(scalar, generator.number(scalar));
    match *ty {
        Type::Vector(scalar, lanes) if !generator.one_in(3) => unknown(generator, scalar, lanes),
        Type::Matrix(rows, columns) if !generator.one_in(3) => {
            let rows: Vec<_> = (0..rows).map(|_| unknown(generator, Element::Float, columns)).collect();
            Expression::new(ty.clone(), ExpressionKind::Construct, rows)
        }
        Type::Vector(scalar, 1) => literal(generator, scalar),
        Type::Vector(scalar, lanes) if generator.random.bool() => {
            let lanes: Vec<_> = (0..lanes).map(|_| literal(generator, scalar)).collect();
            Expression::new(ty.clone(), ExpressionKind::Construct, lanes)
        }
        _ => Expression::int(generator.random.usize(..4)).cast(ty.clone()),
    }
}

/// A value that cannot be folded: lanes of a uniform, or the index in a wave. The uniforms are the first in scope, the floats first.
fn unknown(generator: &mut Generator, scalar: Element, lanes: usize) -> Expression {
    if generator.features.waves && generator.one_in(2) {
        return Expression::new(Type::INT, ExpressionKind::Lane, []).cast(Type::Vector(scalar, lanes));
    }
    let rows = &generator.scope[usize::from(!scalar.is_real() && generator.features.integers)].variable;
    let (row, count) = rows.ty.elements().expect("a uniform is an array");
    let operands = [Expression::variable(rows), Expression::int(generator.random.usize(..count))];
    let row = Expression::new(row, ExpressionKind::Index, operands);
    place::swizzle(generator, row, lanes, Permission::Read).cast(Type::Vector(scalar, lanes))
}

fn compound(generator: &mut Generator, ty: &Type, depth: usize) -> Option<Expression> {
    let node = |kind, operands: Vec<Expression>| Some(Expression::new(ty.clone(), kind, operands));
    let (choice, width) = (generator.random.usize(..20), generator.random.usize(2..=4));
    match (choice, ty) {
        (0..3, _) => {
            let pure = generator.functions.iter().enumerate().filter(|(_, it)| it.purity == Purity::Pure);
            let candidates: Vec<usize> = pure.filter(|(_, it)| it.result == *ty).map(|(index, _)| index).collect();
            generator.random.choice(candidates).and_then(|function| call(generator, function, depth))
        }
        (3..5, Type::Vector(..) | Type::Matrix(..)) => node(ExpressionKind::Construct, parts(generator, ty, depth)),
        (5..7, &Type::Vector(scalar, lanes)) => {
            let from = Type::Vector(generator.scalar(), generator.pick(&[1, lanes, lanes, 4]));
            Some(convertible(generator, &from, scalar, depth).cast(ty.clone()))
        }
        (7, &Type::Vector(scalar, lanes)) => {
            let vector = of_type(generator, &Type::Vector(scalar, width), depth);
            Some(place::swizzle(generator, vector, lanes, Permission::Read))
        }
        (8..10, &Type::Vector(Element::Float, lanes)) => {
            let vector = Type::Vector(Element::Float, width);
            let (kind, types) = match lanes {
                1 => (ExpressionKind::Dot, [vector.clone(), vector]),
                _ if choice == 8 => (ExpressionKind::Mul, [Type::Matrix(lanes, width), vector]),
                _ => (ExpressionKind::Mul, [vector, Type::Matrix(width, lanes)]),
            };
            node(kind, types.iter().map(|ty| of_type(generator, ty, depth)).collect())
        }
        (8, &Type::Matrix(rows, columns)) => {
            let types = [Type::Matrix(rows, width), Type::Matrix(width, columns)];
            node(ExpressionKind::Mul, types.iter().map(|ty| of_type(generator, ty, depth)).collect())
        }
        (9..11, &Type::Matrix(rows, columns)) => {
            node(ExpressionKind::Transpose, vec![of_type(generator, &Type::Matrix(columns, rows), depth)])
        }
        (11, &Type::Vector(Element::Float, 3)) => {
            node(ExpressionKind::Cross, vec![of_type(generator, ty, depth), of_type(generator, ty, depth)])
        }
        (8, &Type::BOOL) => {
            let kind = generator.pick(&[ExpressionKind::Any, ExpressionKind::All]);
            node(kind, vec![of_type(generator, &Type::Vector(Element::Bool, width), depth)])
        }
        (10, &Type::Vector(Element::Float, lanes)) if generator.features.integers => {
            let operands = [of_type(generator, &Type::Texture, 0), below(generator, TEXTURE_WIDTH, depth)];
            let texel = Expression::new(Type::FLOAT4, ExpressionKind::Load, operands);
            Some(place::swizzle(generator, texel, lanes, Permission::Read))
        }
        (_, Type::Vector(..) | Type::Matrix(..)) => Some(operate(generator, ty, depth)),
        _ => None,
    }
}

/// Picks among the operations that the profile has for a result of type `ty`.
pub fn pick_operation(
    generator: &mut Generator,
    ty: &Type,
    fits: impl Fn(&Operation) -> bool,
) -> Option<&'static Operation> {
    let Features { integers, model_6, .. } = generator.features;
    let is_met = |need| match need {
        Need::Nothing => true,
        Need::Integers => integers,
        Need::ScalarsIn6 => !model_6 || ty.size() == 1,
        Need::Model6 => model_6,
    };
    let is_shaped = |it: &Operation| it.role != Role::Scalars || ty.size() == 1;
    let all: Vec<_> = operation::all().filter(|it| fits(it) && is_met(it.need) && is_shaped(it)).collect();
    generator.random.choice(all)
}

fn operate(generator: &mut Generator, ty: &Type, depth: usize) -> Expression {
    let scalar = ty.scalar().expect("the type is numeric");
    let other = generator.scalar();
    let compared = if scalar == Element::Bool && !generator.one_in(3) { Some(other) } else { None };
    let fits = |it: &Operation| {
        (it.role == Role::Comparison) == compared.is_some()
            && it.scalars.contains(&compared.unwrap_or(scalar))
            && (it.role != Role::Count || scalar == Element::Uint)
            && (it.role != Role::Selection || matches!(ty, Type::Vector(..)))
    };
    let operation = pick_operation(generator, ty, fits).expect("each kind of scalar has operations");
    let operand = |generator: &mut Generator, index: usize| match (operation.role, index) {
        (Role::Selection, 0) => {
            let lanes = generator.pick(&[1, ty.size()]);
            of_type(generator, &Type::Vector(Element::Bool, lanes), depth)
        }
        (Role::Count, _) if other.is_integer() && generator.features.model_6 => {
            of_type(generator, &Type::Vector(other, ty.size()), depth)
        }
        (Role::Division, 1) => divisor(generator, ty, depth),
        (Role::Comparison, _) => of_type(generator, &Type::Vector(compared.unwrap_or(scalar), ty.size()), depth),
        (_, 1) if generator.one_in(3) && operation.arity() == 2 => of_type(generator, &Type::Vector(scalar, 1), 0),
        _ => of_type(generator, ty, depth),
    };
    let operands: Vec<_> = (0..operation.arity()).map(|index| operand(generator, index)).collect();
    let result = Expression::new(ty.clone(), ExpressionKind::Operation(operation), operands);
    let can_grow = std::ptr::eq(operation, &MULTIPLY) && scalar == Element::Float;
    if can_grow && generator.one_in(3) { tame(result) } else { result }
}

/// Keeps a float that is multiplied again and again exact.
pub fn tame(number: Expression) -> Expression {
    let bound = |bound| Expression::literal(Element::Float, bound);
    Expression::apply(&FLOOR, [Expression::apply(&CLAMP, [number, bound(-20.0), bound(20.0)])])
}

fn divisor(generator: &mut Generator, ty: &Type, depth: usize) -> Expression {
    let literal = |number: f64| Expression::literal(ty.scalar().expect("the type is numeric"), number);
    if generator.random.bool() {
        return literal(generator.random.u8(1..=16).into());
    }
    Expression::apply(&ADD, [Expression::apply(&AND, [of_type(generator, ty, depth), literal(7.0)]), literal(1.0)])
}

/// A value of `ty` that converts to `to` exactly.
fn convertible(generator: &mut Generator, ty: &Type, to: Element, depth: usize) -> Expression {
    let value = of_type(generator, ty, depth);
    match ty.scalar() {
        Some(from) if from.is_integer() && to.is_real() && generator.features.integers => {
            Expression::apply(&REMAINDER, [value, Expression::literal(from, 16.0)])
        }
        Some(from) if from.is_real() && to.is_unsigned() => Expression::apply(&ABS, [value]),
        _ => value,
    }
}

/// An `int` from 0 up to, but without, `end`.
pub fn below(generator: &mut Generator, end: usize, depth: usize) -> Expression {
    let value = of_type(generator, &Type::INT, depth);
    match generator.features.integers && generator.random.bool() {
        true if end.is_power_of_two() => Expression::apply(&AND, [value, Expression::int(end - 1)]),
        true => {
            let operands = [value.cast(Type::Vector(Element::Uint, 1)), Expression::literal(Element::Uint, end as f64)];
            Expression::apply(&REMAINDER, operands).cast(Type::INT)
        }
        false => Expression::apply(&CLAMP, [value, Expression::int(0), Expression::int(end - 1)]),
    }
}

/// Values whose components together are as many as `ty` has. Their borders need not be those of its members.
pub fn parts(generator: &mut Generator, ty: &Type, depth: usize) -> Vec<Expression> {
    let (components, mut parts) = (ty.components(), Vec::new());
    let mut rest = components.as_slice();
    while let Some(&first) = rest.first() {
        let whole = place::any(generator, Permission::Read, depth).filter(|place| {
            (place.ty.scalar().is_some() || ty.scalar().is_none()) && rest.starts_with(&place.ty.components())
        });
        let part = whole.unwrap_or_else(|| {
            let Some(scalar) = first else { return of_type(generator, &Type::Texture, 0) };
            let lanes = generator.random.usize(1..=rest.iter().take(4).take_while(|it| it.is_some()).count());
            let to = if rest[..lanes].iter().flatten().any(|it| it.is_real()) { Element::Float } else { scalar };
            let from = if generator.one_in(4) { generator.scalar() } else { scalar };
            convertible(generator, &Type::Vector(from, lanes), to, depth)
        });
        rest = &rest[part.ty.size()..];
        parts.push(part);
    }
    parts
}

/// `None` if no variable in scope fits a parameter. Arguments may alias one another, and the globals.
pub fn call(generator: &mut Generator, function: usize, depth: usize) -> Option<Expression> {
    let (parameters, result) =
        (generator.functions[function].parameters.clone(), generator.functions[function].result.clone());
    let arguments = parameters.iter().map(|(direction, parameter)| match direction {
        Direction::In if parameter.ty.has_texture() => place::of_type(generator, &parameter.ty, Permission::Read, 0),
        Direction::In => Some(of_type(generator, &parameter.ty, depth)),
        _ => place::of_type(generator, &parameter.ty, Permission::Write, depth),
    });
    Some(Expression::new(result, ExpressionKind::Call(function), arguments.collect::<Option<Vec<_>>>()?))
}
