//! Unary, binary, conditional and assignment operators.

use ScalarType::Bool;
use hlslc_base::Location;
use hlslc_syntax::ast::UnaryOperator as Written;
use smallvec::SmallVec;

use super::{Builder, conversion, lvalue};
use crate::constant;
use crate::report::{Checked, message};
use crate::tree::{BinaryOperator, Bits, ExpressionId, ExpressionKind, Program, Step, UnaryOperator, Yields};
use crate::types::conversion::{Qualifier, common_scalar, common_shape, is_implicit, result_shape, shape_converts};
use crate::types::{Numeric, ScalarType, Shape, TypeId};

type Folded = SmallVec<[Bits; 4]>;

/// Arithmetic on a `bool` is done on an `int`.
fn arithmetic(scalar: ScalarType) -> ScalarType {
    if scalar == ScalarType::Bool { ScalarType::Int } else { scalar }
}

pub fn unary(build: &mut Builder, written: Written, operand: ExpressionId, at: Location) -> Checked<ExpressionId> {
    let Numeric { scalar, shape } = build.numeric(operand)?;
    let (operator, scalar) = match written {
        Written::Plus => return Ok(conversion::convert(build, operand, TypeId::of(arithmetic(scalar), shape))),
        Written::Negate => (UnaryOperator::Negate, arithmetic(scalar)),
        Written::LogicalNot => (UnaryOperator::Not, ScalarType::Bool),
        Written::BitNot => {
            build.forbid(scalar.is_float(), at, message::integer_expected)?;
            (UnaryOperator::Complement, arithmetic(scalar))
        }
        Written::PreIncrement => return step_by_one(build, operand, BinaryOperator::Add, Yields::New),
        Written::PreDecrement => return step_by_one(build, operand, BinaryOperator::Subtract, Yields::New),
        Written::PostIncrement => return step_by_one(build, operand, BinaryOperator::Add, Yields::Old),
        Written::PostDecrement => return step_by_one(build, operand, BinaryOperator::Subtract, Yields::Old),
    };
    let shape = match operator {
        UnaryOperator::Not => {
            result_shape(shape, true, || [lvalue::qualifier(&build.program, operand), Qualifier::None])
        }
        _ => shape,
    };
    let operand = conversion::convert(build, operand, TypeId::of(scalar, shape));
    if let Some(bits) = build.value(operand) {
        let bits: Folded = bits.iter().map(|&bits| constant::unary(operator, bits, scalar)).collect();
        return Ok(build.constant(bits, build.ty(operand), at));
    }
    let operand = conversion::concrete(build, operand);
    Ok(build.node(ExpressionKind::Unary { operator, operand }, build.ty(operand), at))
}

fn step_by_one(build: &mut Builder, target: ExpressionId, by: BinaryOperator, yields: Yields) -> Checked<ExpressionId> {
    let location = build.location(target);
    let one = build.constant([1], TypeId::scalar(ScalarType::LiteralInt), location);
    update(build, target, Operation { written: by, operand: one, location }, yields)
}

/// A binary operator as it is written, with its right operand.
#[derive(Clone, Copy)]
pub struct Operation {
    pub written: BinaryOperator,
    pub operand: ExpressionId,
    pub location: Location,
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
        build.forbid(common.is_float(), at, message::integer_expected)?;
    }
    conversion::warn_of_truncation(build, left.shape, shape, at);
    let is_promoted = scalar == Bool && matches!(written, BitAnd | BitOr | BitXor);
    let keeps_scalar = result != ScalarType::Bool && left.scalar == right.scalar && left.scalar == result;
    let shape = result_shape(shape, keeps_scalar, || qualifiers(build));
    Ok(Plan { operator, operands: Numeric { scalar, shape }, result, is_promoted })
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

    pub fn apply(&mut self, build: &mut Builder, Operation { written, operand, location }: Operation) -> Checked<()> {
        let right = build.numeric(operand)?;
        let qualifiers = |build: &Builder| {
            let left =
                if self.steps.is_empty() { lvalue::qualifier(&build.program, self.first) } else { Qualifier::Const };
            [left, lvalue::qualifier(&build.program, operand)]
        };
        let Plan { operator, operands, result, is_promoted } =
            plan(build, written, [self.so_far, right], qualifiers, location)?;
        self.is_promoted = is_promoted;
        let operand = conversion::operand(build, operand, operands);
        if self.steps.is_empty() {
            let first = conversion::convert(build, self.first, operands.id());
            if let Some(bits) = fold(build, operator, [first, operand], operands.scalar) {
                self.so_far = Numeric { scalar: result, ..operands };
                self.first = build.constant(bits, self.so_far.id(), build.location(first));
                return Ok(());
            }
            self.first = conversion::concrete(build, first);
        }
        check_division(build, operator, operands.scalar, location);
        self.so_far = Numeric { scalar: result.concrete(), ..operands };
        let operand = conversion::concrete(build, operand);
        self.steps.push(Step { operator, operand, ty: self.so_far.id(), location });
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
fn fold(build: &Builder, operator: BinaryOperator, operands: [ExpressionId; 2], scalar: ScalarType) -> Option<Folded> {
    let pairs = build.value(operands[0])?.iter().zip(build.value(operands[1])?);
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

pub fn store(build: &mut Builder, target: ExpressionId, value: ExpressionId, at: Location) -> Checked<ExpressionId> {
    let place = lvalue::writable(build, target)?;
    let value = conversion::implicit(build, value, build.ty(target))?;
    let value = conversion::convert(build, value, build.ty(place));
    Ok(build.node(ExpressionKind::Assign { place, value }, build.ty(place), at))
}

pub fn update(build: &mut Builder, target: ExpressionId, by: Operation, yields: Yields) -> Checked<ExpressionId> {
    let Operation { written, operand, location } = by;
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

/// `test ? then : otherwise`
pub fn select(build: &mut Builder, test: ExpressionId, arms: [ExpressionId; 2], at: Location) -> Checked<ExpressionId> {
    let tested = build.numeric(test)?;
    let Some(ty) = select_type(&build.program, tested, arms) else {
        let [then, otherwise] = arms.map(|arm| build.spell(build.ty(arm)));
        return build.fail(message::conditional_mismatch(at, tested, then, otherwise));
    };
    let shape = match ty.numeric() {
        Some(numeric) if tested.shape.components() > 1 => numeric.shape,
        _ => Shape::Scalar,
    };
    let condition = conversion::convert(build, test, TypeId::of(ScalarType::Bool, shape));
    let [then, otherwise] = arms.map(|arm| match ty.numeric() {
        Some(numeric) => conversion::operand(build, arm, numeric),
        None => conversion::convert(build, arm, ty),
    });
    if let (Some(tests), Some(then), Some(otherwise)) =
        (build.value(condition), build.value(then), build.value(otherwise))
    {
        let choices = tests.iter().cycle().zip(then.iter().zip(otherwise));
        let bits: Folded = choices.map(|(&test, (&a, &b))| if test != 0 { a } else { b }).collect();
        return Ok(build.constant(bits, ty, at));
    }
    Ok(build.node(ExpressionKind::Select { condition, then, otherwise }, ty, at))
}

fn select_type(program: &Program, test: Numeric, arms: [ExpressionId; 2]) -> Option<TypeId> {
    let ([then, otherwise], is_single) = (arms.map(|arm| program[arm].ty), test.shape.components() == 1);
    let Some((then, otherwise)) = then.numeric().zip(otherwise.numeric()) else {
        let converts = |&(from, to): &(TypeId, TypeId)| is_implicit(&program.types, from, to);
        let (_, to) = [(otherwise, then), (then, otherwise)].into_iter().find(converts)?;
        return if is_single && to != TypeId::VOID { Some(to) } else { None };
    };
    let (shape, keeps_scalar) = match common_shape(then.shape, otherwise.shape)? {
        shape if is_single => (shape, then.scalar == otherwise.scalar),
        shape if (shape.rows(), shape.columns()) == (test.shape.rows(), test.shape.columns()) => (shape, true),
        shape if shape.components() == 1 => (test.shape, false),
        _ => return None,
    };
    let shape = result_shape(shape, keeps_scalar, || arms.map(|arm| lvalue::qualifier(program, arm)));
    Some(TypeId::of(common_scalar(then.scalar, otherwise.scalar), shape))
}
