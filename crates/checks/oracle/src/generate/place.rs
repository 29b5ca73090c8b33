//! Picks parts of the variables in scope, to read or to write.

use super::expression;
use super::generator::{Generator, Permission};
use crate::program::{Expression, ExpressionKind, Home, Type};

/// A part of some variable. `depth` bounds its indexes.
pub fn any(generator: &mut Generator, access: Permission, depth: usize) -> Option<Expression> {
    // The later variables are the likelier, so that results feed one another.
    let count = generator.scope.len();
    let chosen = generator.random.usize(..count).max(generator.random.usize(..count) * generator.random.usize(..2));
    let visible = &generator.scope[chosen];
    if access == Permission::Write && visible.access == Permission::Read {
        return None;
    }
    let mut place = Expression::variable(&visible.variable);
    while !generator.one_in(if place.ty.scalar().is_some() { 2 } else { 5 }) {
        match narrow(generator, place.clone(), access, depth) {
            Some(part) => place = part,
            None => break,
        }
    }
    // Which texture a variable holds must not depend on a branch.
    let is_conditional = chosen < generator.block_start;
    if access == Permission::Write && is_conditional && place.ty.has_texture() { None } else { Some(place) }
}

/// A part that has the type `ty`, if one turns up.
pub fn of_type(generator: &mut Generator, ty: &Type, access: Permission, depth: usize) -> Option<Expression> {
    const TRIES: usize = 12;
    (0..TRIES).find_map(|_| {
        let place = any(generator, access, depth)?;
        match (&place.ty, ty) {
            _ if place.ty == *ty => Some(place),
            (&Type::Vector(scalar, has), &Type::Vector(wanted, lanes)) if scalar == wanted => {
                let has_room = access == Permission::Read || lanes <= has;
                if has_room { Some(swizzle(generator, place, lanes, access)) } else { None }
            }
            _ => None,
        }
    })
}

/// An integer in shared memory or in a buffer, if one turns up.
pub fn atomic(generator: &mut Generator) -> Option<Expression> {
    let in_memory =
        generator.scope.iter().filter(|it| it.access == Permission::Write && it.variable.home != Home::Private);
    let all = in_memory.flat_map(|visible| vectors(Expression::variable(&visible.variable)));
    let integers: Vec<_> =
        all.filter(|it| it.ty.scalar().is_some_and(|it| it.is_integer() && it.bits() > 16)).collect();
    let vector = generator.random.choice(integers)?;
    Some(if vector.ty.size() == 1 { vector } else { swizzle(generator, vector, 1, Permission::Write) })
}

pub fn swizzle(generator: &mut Generator, vector: Expression, lanes: usize, access: Permission) -> Expression {
    let mut all: Vec<usize> = (0..vector.ty.size()).collect();
    generator.random.shuffle(&mut all);
    let is_distinct = lanes <= all.len() && (access == Permission::Write || generator.random.bool());
    vector.swizzle((0..lanes).map(|lane| if is_distinct { all[lane] } else { generator.pick(&all) }).collect())
}

fn narrow(generator: &mut Generator, whole: Expression, access: Permission, depth: usize) -> Option<Expression> {
    match &whole.ty {
        Type::Struct(record) => {
            let field = generator.random.usize(..record.fields.len());
            Some(Expression::new(record.fields[field].clone(), ExpressionKind::Field(field), [whole]))
        }
        // Under an index, fxc takes a swizzle for no l-value.
        &Type::Vector(_, lanes @ 2..) if !generator.one_in(5) || matches!(whole.kind, ExpressionKind::Swizzle(_)) => {
            let lanes = generator.random.usize(1..=lanes);
            Some(swizzle(generator, whole, lanes, access))
        }
        Type::Matrix(..) if generator.one_in(3) => {
            let lanes = generator.random.usize(1..=4);
            Some(swizzle(generator, whole, lanes, access))
        }
        ty => {
            let (element, length) = ty.elements()?;
            let features = generator.features;
            let can_store = features.integers && (features.relaxed || matches!(ty, Type::Array(..)));
            let can_vary = depth > 0 && !element.has_texture() && (access == Permission::Read || can_store);
            let index = match can_vary && generator.random.bool() {
                true => expression::below(generator, length, depth - 1),
                false => Expression::int(generator.random.usize(..length)),
            };
            Some(Expression::new(element, ExpressionKind::Index, [whole, index]))
        }
    }
}

/// Each vector in a value, by constant indexes.
pub fn vectors(whole: Expression) -> Vec<Expression> {
    let field = |(at, ty): (usize, &Type)| Expression::new(ty.clone(), ExpressionKind::Field(at), [whole.clone()]);
    match (&whole.ty, whole.ty.elements()) {
        (Type::Vector(..), _) => vec![whole],
        (Type::Texture, _) => vec![Expression::new(Type::FLOAT4, ExpressionKind::Load, [whole, Expression::int(0)])],
        (Type::Struct(record), _) => record.fields.iter().enumerate().map(field).flat_map(vectors).collect(),
        (_, Some((ty, length))) => {
            let row = |at| Expression::new(ty.clone(), ExpressionKind::Index, [whole.clone(), Expression::int(at)]);
            (0..length).map(row).flat_map(vectors).collect()
        }
        _ => Vec::new(),
    }
}
