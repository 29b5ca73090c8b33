//! Unary, binary, assignment and conditional operators.

use hlslc_base::id::List;
use hlslc_base::source::Location;
use hlslc_diagnostics::message::sema as message;
use hlslc_syntax::ast;
use smallvec::SmallVec;

use super::place::{self, Qualifier};
use crate::check::context::Context;
use crate::check::conversion::{self, common_scalar, common_shape};
use crate::check::{Checked, expression};
use crate::constant;
use crate::tree::{BinaryOperator, Bits, ExpressionId, ExpressionKind, Step, UnaryOperator, Yields};
use crate::types::{Numeric, Scalar, TypeId};

/// Arithmetic on a `bool` is done on an `int`.
fn arithmetic(scalar: Scalar) -> Scalar {
    if scalar == Scalar::Bool { Scalar::Int } else { scalar }
}

fn require_integer(cx: &mut Context, scalar: Scalar, location: Location) -> Checked<()> {
    if scalar.is_float() { cx.fail(message::integer_expected(location)) } else { Ok(()) }
}

pub fn unary(
    cx: &mut Context,
    written: ast::UnaryOperator,
    operand: ast::ExpressionId,
    location: Location,
) -> Checked<ExpressionId> {
    use ast::UnaryOperator as Written;
    let operand = expression::check(cx, operand)?;
    let Numeric { scalar, shape } = cx.numeric(operand)?;
    let (operator, scalar) = match written {
        Written::Plus => return Ok(conversion::convert(cx, operand, TypeId::of(arithmetic(scalar), shape))),
        Written::Negate => (UnaryOperator::Negate, arithmetic(scalar)),
        Written::LogicalNot => (UnaryOperator::Not, Scalar::Bool),
        Written::BitNot => {
            require_integer(cx, scalar, location)?;
            (UnaryOperator::Complement, arithmetic(scalar))
        }
        Written::PreIncrement => return step_by_one(cx, operand, ast::BinaryOperator::Add, Yields::New),
        Written::PreDecrement => return step_by_one(cx, operand, ast::BinaryOperator::Subtract, Yields::New),
        Written::PostIncrement => return step_by_one(cx, operand, ast::BinaryOperator::Add, Yields::Old),
        Written::PostDecrement => return step_by_one(cx, operand, ast::BinaryOperator::Subtract, Yields::Old),
    };
    let is_rebuilt =
        operator == UnaryOperator::Not && shape.rebuilt() != shape && place::qualifier(cx, operand) != Qualifier::None;
    let shape = if is_rebuilt { shape.rebuilt() } else { shape };
    let operand = conversion::convert(cx, operand, TypeId::of(scalar, shape));
    if let Some(bits) = cx.value(operand) {
        let bits: SmallVec<[Bits; 4]> = bits.iter().map(|&bits| constant::unary(operator, bits, scalar)).collect();
        return Ok(cx.constant(bits, cx.ty(operand), location));
    }
    let operand = conversion::concrete(cx, operand);
    Ok(cx.node(ExpressionKind::Unary { operator, operand }, cx.ty(operand), location))
}

fn step_by_one(
    cx: &mut Context,
    target: ExpressionId,
    by: ast::BinaryOperator,
    yields: Yields,
) -> Checked<ExpressionId> {
    let location = cx.location(target);
    let one = cx.constant([1], TypeId::scalar(Scalar::LiteralInt), location);
    update(cx, target, by, one, yields, location)
}

/// How a binary operator applies to its operands.
struct Plan {
    operator: BinaryOperator,
    operands: Numeric,
    result: Scalar,
    /// The result is a `bool` that stands for an `int`.
    is_promoted: bool,
}

#[inline]
fn plan(cx: &mut Context, written: ast::BinaryOperator, left: Numeric, right: Numeric, at: Location) -> Checked<Plan> {
    use ast::BinaryOperator as Written;
    let Some(shape) = common_shape(left.shape, right.shape) else {
        return cx.fail(message::operand_mismatch(at, left, written.spelling(), right));
    };
    let common = common_scalar(left.scalar, right.scalar);
    let number = common_scalar(arithmetic(left.scalar), right.scalar);
    let bitwise = |on_bools, on_integers| match common {
        Scalar::Bool => (on_bools, Scalar::Bool, Scalar::Bool),
        _ => (on_integers, number, number),
    };
    let shifted = if right.scalar.is_literal() { arithmetic(left.scalar) } else { arithmetic(left.scalar).concrete() };
    let (operator, scalar, result) = match written {
        Written::Add => (BinaryOperator::Add, number, number),
        Written::Subtract => (BinaryOperator::Subtract, number, number),
        Written::Multiply => (BinaryOperator::Multiply, number, number),
        Written::Divide => (BinaryOperator::Divide, number, number),
        Written::Remainder => (BinaryOperator::Remainder, number, number),
        Written::ShiftLeft => (BinaryOperator::ShiftLeft, shifted, shifted),
        Written::ShiftRight => (BinaryOperator::ShiftRight, shifted, shifted),
        Written::BitAnd => bitwise(BinaryOperator::And, BinaryOperator::BitAnd),
        Written::BitOr => bitwise(BinaryOperator::Or, BinaryOperator::BitOr),
        Written::BitXor => bitwise(BinaryOperator::NotEqual, BinaryOperator::BitXor),
        Written::LogicalAnd => (BinaryOperator::And, Scalar::Bool, Scalar::Bool),
        Written::LogicalOr => (BinaryOperator::Or, Scalar::Bool, Scalar::Bool),
        Written::Less => (BinaryOperator::Less, number, Scalar::Bool),
        Written::LessEqual => (BinaryOperator::LessEqual, number, Scalar::Bool),
        Written::Greater => (BinaryOperator::Greater, number, Scalar::Bool),
        Written::GreaterEqual => (BinaryOperator::GreaterEqual, number, Scalar::Bool),
        Written::Equal => (BinaryOperator::Equal, common, Scalar::Bool),
        Written::NotEqual => (BinaryOperator::NotEqual, common, Scalar::Bool),
    };
    if matches!(written, Written::ShiftLeft | Written::ShiftRight | Written::BitAnd | Written::BitOr | Written::BitXor)
    {
        require_integer(cx, common, at)?;
    }
    conversion::warn_of_truncation(cx, left.shape, shape, at);
    let is_promoted = scalar == Scalar::Bool && matches!(written, Written::BitAnd | Written::BitOr | Written::BitXor);
    let shape = if result == Scalar::Bool || left.scalar != right.scalar || left.scalar != result {
        shape.rebuilt()
    } else {
        shape
    };
    Ok(Plan { operator, operands: Numeric { scalar, shape }, result, is_promoted })
}

pub fn chain(cx: &mut Context, mut first: ast::ExpressionId, rest: List<ast::Operation>) -> Checked<ExpressionId> {
    let (ast, mut runs) = (cx.ast, SmallVec::<[_; 4]>::from_slice(&[rest]));
    while let ast::ExpressionKind::Chain { first: inner, rest } = ast[first].kind {
        runs.push(rest);
        first = inner;
    }
    let first = expression::check(cx, first)?;
    let mut chain = Chain::new(cx, first)?;
    for operation in runs.iter().rev().flat_map(|&run| &ast[run]) {
        let operand = expression::check(cx, operation.operand)?;
        chain.apply(cx, operation.operator, operand, operation.location)?;
    }
    Ok(chain.finish(cx))
}

/// `left * right`
pub fn product(cx: &mut Context, left: ExpressionId, right: ExpressionId, location: Location) -> Checked<ExpressionId> {
    let mut chain = Chain::new(cx, left)?;
    chain.apply(cx, ast::BinaryOperator::Multiply, right, location)?;
    Ok(chain.finish(cx))
}

/// A run of binary operators. Those at its start fold into `first` while their operands are constants.
struct Chain {
    first: ExpressionId,
    steps: SmallVec<[Step; 4]>,
    so_far: Numeric,
    is_promoted: bool,
}

impl Chain {
    fn new(cx: &mut Context, first: ExpressionId) -> Checked<Self> {
        Ok(Self { first, steps: SmallVec::new(), so_far: cx.numeric(first)?, is_promoted: false })
    }

    fn apply(
        &mut self,
        cx: &mut Context,
        written: ast::BinaryOperator,
        operand: ExpressionId,
        location: Location,
    ) -> Checked<()> {
        let right = cx.numeric(operand)?;
        let Plan { operator, mut operands, result, is_promoted } = plan(cx, written, self.so_far, right, location)?;
        if operands.shape.rebuilt() != operands.shape {
            let left = if self.steps.is_empty() { place::qualifier(cx, self.first) } else { Qualifier::Const };
            if left != place::qualifier(cx, operand) {
                operands.shape = operands.shape.rebuilt();
            }
        }
        self.is_promoted = is_promoted;
        let operand = conversion::operand(cx, operand, operands);
        if self.steps.is_empty() {
            let first = conversion::convert(cx, self.first, operands.id());
            if let Some(bits) = fold(cx, operator, first, operand, operands.scalar) {
                self.so_far = Numeric { scalar: result, ..operands };
                self.first = cx.constant(bits, self.so_far.id(), cx.location(first));
                if operator == BinaryOperator::Add && result == Scalar::LiteralInt && wraps(cx, first, operand) {
                    cx.body.wrapped = Some(self.first);
                }
                return Ok(());
            }
            self.first = conversion::concrete(cx, first);
        }
        check_division(cx, operator, operands.scalar, location);
        self.so_far = Numeric { scalar: result.concrete(), ..operands };
        self.steps.push(Step { operator, operand: conversion::concrete(cx, operand), ty: self.so_far.id(), location });
        Ok(())
    }

    fn finish(self, cx: &mut Context) -> ExpressionId {
        let mut whole = self.first;
        if !self.steps.is_empty() {
            let steps = cx.program.steps.add(self.steps.iter().copied());
            whole = cx.node(ExpressionKind::Binary { first: whole, steps }, self.so_far.id(), cx.location(whole));
        }
        if self.is_promoted {
            conversion::convert(cx, whole, TypeId::of(Scalar::Int, self.so_far.shape))
        } else {
            whole
        }
    }
}

#[inline]
fn fold(
    cx: &Context,
    operator: BinaryOperator,
    left: ExpressionId,
    right: ExpressionId,
    scalar: Scalar,
) -> Option<SmallVec<[Bits; 4]>> {
    let pairs = cx.value(left)?.iter().zip(cx.value(right)?);
    pairs.map(|(&left, &right)| constant::binary(operator, left, right, scalar)).collect()
}

/// For an operator that does not fold.
#[inline]
fn check_division(cx: &mut Context, operator: BinaryOperator, scalar: Scalar, location: Location) {
    if matches!(operator, BinaryOperator::Divide | BinaryOperator::Remainder)
        && matches!(scalar, Scalar::Min16Int | Scalar::Min12Int)
    {
        cx.error_if_reached(location, message::minimum_precision_division);
    }
}

fn wraps(cx: &Context, left: ExpressionId, right: ExpressionId) -> bool {
    let [left, right] = [left, right].map(|term| cx.value(term).map_or(0, |bits| bits[0] as i32));
    left.checked_add(right).is_none()
}

pub fn assign(
    cx: &mut Context,
    operator: Option<ast::BinaryOperator>,
    target: ast::ExpressionId,
    value: ast::ExpressionId,
    location: Location,
) -> Checked<ExpressionId> {
    let target = expression::check(cx, target)?;
    let value = expression::check(cx, value)?;
    match operator {
        Some(operator) => update(cx, target, operator, value, Yields::New, location),
        None => store(cx, target, value, location),
    }
}

pub fn store(cx: &mut Context, target: ExpressionId, value: ExpressionId, location: Location) -> Checked<ExpressionId> {
    let place = place::writable(cx, target)?;
    let value = conversion::implicit(cx, value, cx.ty(target))?;
    let value = conversion::convert(cx, value, cx.ty(place));
    Ok(cx.node(ExpressionKind::Assign { place, value }, cx.ty(place), location))
}

fn update(
    cx: &mut Context,
    target: ExpressionId,
    written: ast::BinaryOperator,
    operand: ExpressionId,
    yields: Yields,
    location: Location,
) -> Checked<ExpressionId> {
    let (left, right) = (cx.numeric(target)?, cx.numeric(operand)?);
    let place = place::writable(cx, target)?;
    let Plan { operator, operands, .. } = plan(cx, written, left, right, location)?;
    if !conversion::shape_converts(operands.shape, left.shape) {
        return cx.fail(message::no_implicit_conversion(location, operands, left));
    }
    check_division(cx, operator, operands.scalar, location);
    conversion::warn_of_truncation(cx, operands.shape, left.shape, location);
    let operand = conversion::operand(cx, operand, operands);
    Ok(cx.node(ExpressionKind::Update { place, operator, operand, yields }, cx.ty(place), location))
}
