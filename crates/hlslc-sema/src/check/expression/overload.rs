//! The choice among functions of one name.

use super::place;
use crate::check::context::Context;
use crate::check::conversion;
use crate::tree::{Direction, ExpressionId, FunctionId};
use crate::types::{Numeric, Scalar, TypeId, TypeKind};

/// How many arguments need each kind of conversion, the worst kind first. fxc counts arguments, and does not mind
/// how far each is converted.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost {
    pub truncations: u32,
    /// Between `bool`s, integers and floats.
    class_changes: u32,
    narrowings: u32,
    sign_changes: u32,
    widenings: u32,
    splats: u32,
    /// To another struct, array or object.
    aggregate_steps: usize,
}

pub enum Choice {
    None,
    One(FunctionId, Cost),
    Ambiguous(Cost),
}

pub fn choose(cx: &Context, latest: FunctionId, arguments: &[ExpressionId]) -> Choice {
    let viable = cx.scopes.overloads(latest).filter_map(|function| Some((function, cost(cx, function, arguments)?)));
    viable.fold(Choice::None, |best, (function, cost)| match best {
        Choice::One(_, least) | Choice::Ambiguous(least) if least < cost => best,
        Choice::One(_, least) | Choice::Ambiguous(least) if least == cost => Choice::Ambiguous(cost),
        _ => Choice::One(function, cost),
    })
}

fn cost(cx: &Context, function: FunctionId, arguments: &[ExpressionId]) -> Option<Cost> {
    let (program, types) = (&cx.program, &cx.program.types);
    let (given, defaulted) = program.written_parameters(&program[function]).split_at_checked(arguments.len())?;
    if defaulted.first().is_some_and(|&parameter| program[parameter].initializer.is_none()) {
        return None;
    }
    let mut cost = Cost::default();
    for (&parameter, &argument) in given.iter().zip(arguments) {
        let (from, to) = (cx.ty(argument), program[parameter].ty);
        if from == to {
            continue;
        }
        let converts = match program[parameter].modifiers.direction() {
            Direction::In => conversion::is_implicit(types, from, to),
            Direction::Out | Direction::InOut => place::converts_back(cx, from, to),
        };
        match (types.kind(from), types.kind(to)) {
            _ if !converts => return None,
            (TypeKind::Numeric(from), TypeKind::Numeric(to)) => cost.add(from, to),
            _ => cost.aggregate_steps += aggregate_steps(cx, from, to),
        }
    }
    Some(cost)
}

/// A nearer base is better than a farther one, and any base is better than a type that is merely alike.
fn aggregate_steps(cx: &Context, from: TypeId, to: TypeId) -> usize {
    let types = &cx.program.types;
    let distance = match (types.kind(from), types.kind(to)) {
        (TypeKind::Struct(derived), TypeKind::Struct(base)) => conversion::distance(types, derived, base),
        _ => None,
    };
    distance.unwrap_or(hlslc_base::limits::NESTING + 1)
}

impl Cost {
    fn add(&mut self, from: Numeric, to: Numeric) {
        self.truncations += u32::from(from.shape.components() > to.shape.components());
        self.splats += u32::from(from.shape.components() < to.shape.components());
        let (from, to) = (from.scalar, to.scalar);
        self.class_changes += u32::from((from.is_float(), from.is_integer()) != (to.is_float(), to.is_integer()));
        self.narrowings += u32::from(width(from) > width(to));
        self.widenings += u32::from(width(from) < width(to));
        let are_integers = from.is_integer() && to.is_integer() && !from.is_literal();
        self.sign_changes += u32::from(are_integers && from.is_unsigned() != to.is_unsigned());
    }
}

/// The order of scalars by precision, whatever their class.
fn width(scalar: Scalar) -> u8 {
    match scalar {
        Scalar::Min10Float | Scalar::Min12Int => 0,
        Scalar::Min16Float | Scalar::Min16Int | Scalar::Min16Uint => 1,
        Scalar::Half => 2,
        Scalar::Bool | Scalar::LiteralInt | Scalar::Int | Scalar::Uint | Scalar::LiteralFloat | Scalar::Float => 3,
        Scalar::Double => 4,
    }
}
