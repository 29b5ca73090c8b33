//! Unary, binary and assignment operators.

use ScalarType::Bool;
use hlslc_base::source::Location;
use hlslc_diagnostics::message::sema as message;
use hlslc_syntax::ast;
use smallvec::SmallVec;

use super::{Builder, conversion, lvalue};
use crate::constant;
use crate::report::Checked;
use crate::tree::{BinaryOperator, Bits, ExpressionId, ExpressionKind, Step, UnaryOperator, Yields};
use crate::types::conversion::{Qualifier, common_scalar, common_shape, result_shape, shape_converts};
use crate::types::{Numeric, ScalarType, TypeId};

/// Arithmetic on a `bool` is done on an `int`.
fn arithmetic(scalar: ScalarType) -> ScalarType {
    if scalar == ScalarType::Bool { ScalarType::Int } else { scalar }
}

fn require_integer(build: &mut Builder, scalar: ScalarType, at: Location) -> Checked<()> {
    if scalar.is_float() { build.fail(message::integer_expected(at)) } else { Ok(()) }
}

pub fn unary(
    build: &mut Builder,
    written: ast::UnaryOperator,
    operand: ExpressionId,
    location: Location,
) -> Checked<ExpressionId> {
    use ast::UnaryOperator as Written;

    let Numeric { scalar, shape } = build.numeric(operand)?;
    let (operator, scalar) = match written {
        Written::Plus => return Ok(conversion::convert(build, operand, TypeId::of(arithmetic(scalar), shape))),
        Written::Negate => (UnaryOperator::Negate, arithmetic(scalar)),
        Written::LogicalNot => (UnaryOperator::Not, ScalarType::Bool),
        Written::BitNot => {
            require_integer(build, scalar, location)?;
            (UnaryOperator::Complement, arithmetic(scalar))
        }
        Written::PreIncrement => return step_by_one(build, operand, BinaryOperator::Add, Yields::New),
        Written::PreDecrement => return step_by_one(build, operand, BinaryOperator::Subtract, Yields::New),
        Written::PostIncrement => return step_by_one(build, operand, BinaryOperator::Add, Yields::Old),
        Written::PostDecrement => return step_by_one(build, operand, BinaryOperator::Subtract, Yields::Old),
    };
    let shape = match operator {
        UnaryOperator::Not => result_shape(shape, true, || [lvalue::qualifier(build, operand), Qualifier::None]),
        _ => shape,
    };
    let operand = conversion::convert(build, operand, TypeId::of(scalar, shape));
    if let Some(bits) = build.value(operand) {
        let bits: SmallVec<[Bits; 4]> = bits.iter().map(|&bits| constant::unary(operator, bits, scalar)).collect();
        return Ok(build.constant(bits, build.ty(operand), location));
    }
    let operand = conversion::concrete(build, operand);
    Ok(build.node(ExpressionKind::Unary { operator, operand }, build.ty(operand), location))
}

fn step_by_one(build: &mut Builder, target: ExpressionId, by: BinaryOperator, yields: Yields) -> Checked<ExpressionId> {
    let location = build.location(target);
    let one = build.constant([1], TypeId::scalar(ScalarType::LiteralInt), location);
    update(build, target, by, one, yields, location)
}

/// How a binary operator applies to its operands.
struct Plan {
    operator: BinaryOperator,
    operands: Numeric,
    result: ScalarType,
    /// The result is a `bool` that stands for an `int`.
    is_promoted: bool,
}

#[inline]
fn plan(
    build: &mut Builder,
    written: BinaryOperator,
    [left, right]: [Numeric; 2],
    qualifiers: impl FnOnce(&Builder) -> [Qualifier; 2],
    at: Location,
) -> Checked<Plan> {
    use BinaryOperator::*;
    let Some(shape) = common_shape(left.shape, right.shape) else {
        return build.fail(message::operand_mismatch(at, left, written.spelling(), right));
    };
    let common = common_scalar(left.scalar, right.scalar);
    let number = common_scalar(arithmetic(left.scalar), right.scalar);
    let shifted = if right.scalar.is_literal() { arithmetic(left.scalar) } else { arithmetic(left.scalar).concrete() };
    let (operator, scalar, result) = match (written, common) {
        (BitAnd, Bool) | (And, _) => (And, Bool, Bool),
        (BitOr, Bool) | (Or, _) => (Or, Bool, Bool),
        (BitXor, Bool) => (NotEqual, Bool, Bool),
        (Add | Subtract | Multiply | Divide | Remainder | BitAnd | BitOr | BitXor, _) => (written, number, number),
        (ShiftLeft | ShiftRight, _) => (written, shifted, shifted),
        (Less | LessEqual | Greater | GreaterEqual, _) => (written, number, Bool),
        (Equal | NotEqual, _) => (written, common, Bool),
    };
    if matches!(written, ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor) {
        require_integer(build, common, at)?;
    }
    conversion::warn_of_truncation(build, left.shape, shape, at);
    let is_promoted = scalar == Bool && matches!(written, BitAnd | BitOr | BitXor);
    let keeps_scalar = result != ScalarType::Bool && left.scalar == right.scalar && left.scalar == result;
    let shape = result_shape(shape, keeps_scalar, || qualifiers(build));
    Ok(Plan { operator, operands: Numeric { scalar, shape }, result, is_promoted })
}

/// `left * right`
pub fn product(
    build: &mut Builder,
    left: ExpressionId,
    right: ExpressionId,
    location: Location,
) -> Checked<ExpressionId> {
    let mut chain = Chain::new(build, left)?;
    chain.apply(build, BinaryOperator::Multiply, right, location)?;
    Ok(chain.finish(build))
}

/// A run of binary operators. Those at its start fold into `first` while their operands are constants.
pub struct Chain {
    first: ExpressionId,
    steps: SmallVec<[Step; 4]>,
    so_far: Numeric,
    is_promoted: bool,
}

impl Chain {
    pub fn new(build: &mut Builder, first: ExpressionId) -> Checked<Self> {
        Ok(Self { first, steps: SmallVec::new(), so_far: build.numeric(first)?, is_promoted: false })
    }

    pub fn apply(
        &mut self,
        build: &mut Builder,
        written: BinaryOperator,
        operand: ExpressionId,
        location: Location,
    ) -> Checked<()> {
        let right = build.numeric(operand)?;
        let qualifiers = |build: &Builder| {
            let left = if self.steps.is_empty() { lvalue::qualifier(build, self.first) } else { Qualifier::Const };
            [left, lvalue::qualifier(build, operand)]
        };
        let Plan { operator, operands, result, is_promoted } =
            plan(build, written, [self.so_far, right], qualifiers, location)?;
        self.is_promoted = is_promoted;
        let operand = conversion::operand(build, operand, operands);
        if self.steps.is_empty() {
            let first = conversion::convert(build, self.first, operands.id());
            if let Some(bits) = fold(build, operator, first, operand, operands.scalar) {
                self.so_far = Numeric { scalar: result, ..operands };
                self.first = build.constant(bits, self.so_far.id(), build.location(first));

                return Ok(());
            }
            self.first = conversion::concrete(build, first);
        }
        check_division(build, operator, operands.scalar, location);
        self.so_far = Numeric { scalar: result.concrete(), ..operands };
        self.steps.push(Step {
            operator,
            operand: conversion::concrete(build, operand),
            ty: self.so_far.id(),
            location,
        });
        Ok(())
    }

    pub fn finish(self, build: &mut Builder) -> ExpressionId {
        let mut whole = self.first;
        if !self.steps.is_empty() {
            let steps = build.program.steps.add(self.steps.iter().copied());
            whole = build.node(ExpressionKind::Binary { first: whole, steps }, self.so_far.id(), build.location(whole));
        }
        if self.is_promoted {
            conversion::convert(build, whole, TypeId::of(ScalarType::Int, self.so_far.shape))
        } else {
            whole
        }
    }
}

#[inline]
fn fold(
    build: &Builder,
    operator: BinaryOperator,
    left: ExpressionId,
    right: ExpressionId,
    scalar: ScalarType,
) -> Option<SmallVec<[Bits; 4]>> {
    let pairs = build.value(left)?.iter().zip(build.value(right)?);
    // Where integers are floats, a sum of negative literals does not wrap around to pass for a `uint`: it keeps its
    // carry.
    let has_carry =
        (operator, scalar) == (BinaryOperator::Add, ScalarType::LiteralInt) && conversion::has_float_integers(build);
    let apply = |(&left, &right): (&Bits, &Bits)| {
        if has_carry && (left as i32).checked_add(right as i32).is_none() {
            Some(Bits::from(left as u32) + Bits::from(right as u32))
        } else {
            constant::binary(operator, left, right, scalar)
        }
    };
    pairs.map(apply).collect()
}

/// For an operator that does not fold.
#[inline]
fn check_division(build: &mut Builder, operator: BinaryOperator, scalar: ScalarType, location: Location) {
    if matches!(operator, BinaryOperator::Divide | BinaryOperator::Remainder)
        && matches!(scalar, ScalarType::Min16Int | ScalarType::Min12Int)
    {
        build.body.error_if_reached(location, message::minimum_precision_division);
    }
}

pub fn store(
    build: &mut Builder,
    target: ExpressionId,
    value: ExpressionId,
    location: Location,
) -> Checked<ExpressionId> {
    let place = lvalue::writable(build, target)?;
    let value = conversion::implicit(build, value, build.ty(target))?;
    let value = conversion::convert(build, value, build.ty(place));
    Ok(build.node(ExpressionKind::Assign { place, value }, build.ty(place), location))
}

pub fn update(
    build: &mut Builder,
    target: ExpressionId,
    written: BinaryOperator,
    operand: ExpressionId,
    yields: Yields,
    location: Location,
) -> Checked<ExpressionId> {
    let (left, right) = (build.numeric(target)?, build.numeric(operand)?);
    let place = lvalue::writable(build, target)?;
    let Plan { operator, operands, .. } = plan(build, written, [left, right], |_| [Qualifier::None; 2], location)?;
    if !shape_converts(operands.shape, left.shape) {
        return build.fail(message::no_implicit_conversion(location, operands, left));
    }
    check_division(build, operator, operands.scalar, location);
    conversion::warn_of_truncation(build, operands.shape, left.shape, location);
    let operand = conversion::operand(build, operand, operands);
    Ok(build.node(ExpressionKind::Update { place, operator, operand, yields }, build.ty(place), location))
}
