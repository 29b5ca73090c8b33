//! Unary, binary, conditional and assignment operators.

use ScalarType::Bool;
use hlslc_base::Location;
use hlslc_syntax::ast::UnaryOperator as Written;
use smallvec::SmallVec;

use super::laziness::is_harmless;
use super::{Builder, conversion, doubts, lvalue};
use crate::constant;
use crate::report::{Checked, message};
use crate::tree::{BinaryOperator, Bits, ExpressionId, ExpressionKind, Program, Step, UnaryOperator, Yields};
use crate::types::conversion::{Qualifier, common_scalar, common_shape, is_implicit, result_shape, shape_converts};
use crate::types::{Numeric, ScalarType, Shape, TypeId, TypeKind};

type Folded = SmallVec<[Bits; 4]>;

/// Arithmetic on a `bool` is done on an `int`.
fn arithmetic(scalar: ScalarType) -> ScalarType {
    if scalar == ScalarType::Bool { ScalarType::Int } else { scalar }
}

pub fn unary(build: &mut Builder, written: Written, operand: ExpressionId, at: Location) -> Checked<ExpressionId> {
    let (Numeric { scalar, shape }, is_untyped) = (build.numeric(operand)?, build.is_untyped(operand));
    if build.ty(operand).is_enum() {
        return unary_of_enum(build, written, operand, at);
    }
    if written == Written::Negate && scalar.is_unsigned() {
        build.report.object(message::negated_unsigned(at));
    }
    let (operator, scalar) = match written {
        Written::Plus => return Ok(plus(build, operand, TypeId::of(arithmetic(scalar), shape), at)),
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
    let result = build.node(ExpressionKind::Unary { operator, operand }, build.ty(operand), at);
    Ok(build.untyped_if(is_untyped && operator != UnaryOperator::Not, result))
}

/// To fxc the result is no l-value.
fn plus(build: &mut Builder, operand: ExpressionId, ty: TypeId, at: Location) -> ExpressionId {
    let value = conversion::convert(build, operand, ty);
    if build.options.language.has_dxc_types || !lvalue::is_writable(build, value) {
        return value;
    }
    let only = build.program.operands.add([value]);
    build.node(ExpressionKind::Sequence(only), ty, at)
}

/// As in DXC, the result is of the enum again.
fn unary_of_enum(build: &mut Builder, written: Written, operand: ExpressionId, at: Location) -> Checked<ExpressionId> {
    let ty = build.ty(operand);
    if ty.is_scoped_enum()
        || !matches!(written, Written::Plus | Written::Negate | Written::BitNot | Written::LogicalNot)
    {
        return build.fail(message::no_operator(at, build.spell(ty), written.spelling()));
    }
    let number = conversion::convert(build, operand, ty.without_enum());
    let result = unary(build, written, number, at)?;
    Ok(if written == Written::LogicalNot { result } else { conversion::convert(build, result, ty) })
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
    // To fxc a `bool` on the left is an `int`, whatever it meets.
    let number = match left.scalar {
        Bool if common == Bool || !build.options.language.has_dxc_types => common_scalar(ScalarType::Int, right.scalar),
        _ => common,
    };
    let shifted = match left.scalar {
        scalar if right.scalar.is_literal() => arithmetic(scalar),
        // DXC makes a literal unsigned if a `uint` shifts it.
        ScalarType::LiteralInt64 if right.scalar == ScalarType::Uint => ScalarType::Uint,
        scalar => arithmetic(scalar).concrete(),
    };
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
    /// See [`Builder::is_untyped`].
    is_untyped: bool,
    /// The enum that all the operands so far are of. As in DXC, the result then is too.
    of_enum: Option<TypeId>,
}

impl Chain {
    pub fn new(build: &mut Builder, first: ExpressionId) -> Checked<Self> {
        let (so_far, is_untyped) = (build.numeric(first)?, build.is_untyped(first));
        let of_enum = if build.ty(first).is_enum() { Some(build.ty(first)) } else { None };
        Ok(Self { first, steps: SmallVec::new(), so_far, is_promoted: false, is_untyped, of_enum })
    }

    pub fn apply(&mut self, build: &mut Builder, Operation { written, operand, location }: Operation) -> Checked<()> {
        let right = build.numeric(operand)?;
        if self.of_enum.is_some() || build.ty(operand).is_enum() {
            self.follow_enums(build, Operation { written, operand, location })?;
        }
        let short_circuits =
            build.options.language.short_circuits && matches!(written, BinaryOperator::And | BinaryOperator::Or);
        if short_circuits && (self.so_far.shape, right.shape) != (Shape::Scalar, Shape::Scalar) {
            let function = if written == BinaryOperator::And { "and" } else { "or" };
            return build.fail(message::short_circuit_not_scalar(location, written.spelling(), function));
        }
        let qualifiers = |build: &Builder| {
            let left =
                if self.steps.is_empty() { lvalue::qualifier(&build.program, self.first) } else { Qualifier::Const };
            [left, lvalue::qualifier(&build.program, operand)]
        };
        let Plan { operator, operands, result, is_promoted } =
            plan(build, written, [self.so_far, right], qualifiers, location)?;
        self.is_promoted = is_promoted;
        if self.so_far.scalar != right.scalar {
            self.check_mixed(build, Operation { written, operand, location }, [right.scalar, operands.scalar]);
        }
        let is_shift = matches!(written, BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight);
        self.is_untyped = self.is_untyped && result != Bool && (is_shift || build.is_untyped(operand));
        let operand = conversion::operand(build, operand, operands);
        if self.steps.is_empty() {
            let first = conversion::convert(build, self.first, operands.id());
            if let Some(bits) = fold(build, operator, [first, operand], operands.scalar) {
                if divides(operator) && operands.scalar.is_float() {
                    doubts::folded_float_division(build, operand, location);
                }
                self.so_far = Numeric { scalar: result, ..operands };
                self.first = build.constant(bits, self.so_far.id(), build.location(first));
                return Ok(());
            }
            self.first = conversion::concrete(build, first);
        }
        check_division(build, operator, operands.scalar, location);
        self.so_far = Numeric { scalar: result.concrete(), ..operands };
        let operand = conversion::concrete(build, operand);
        let is_lazy = short_circuits && !is_harmless(&build.program, operand);
        self.steps.push(Step { operator, is_lazy, operand, ty: self.so_far.id(), location });
        Ok(())
    }

    /// Scoped enums can only be compared, each with its own kind.
    fn follow_enums(
        &mut self,
        build: &mut Builder,
        Operation { written, operand, location }: Operation,
    ) -> Checked<()> {
        let (left, right) = (self.of_enum.unwrap_or(self.so_far.id()), build.ty(operand));
        let compares = written.compare(0, 0).is_some();
        if (left.is_scoped_enum() || right.is_scoped_enum()) && !(compares && left == right) {
            return build.fail(message::operand_mismatch(
                location,
                build.spell(left),
                written.spelling(),
                build.spell(right),
            ));
        }
        self.of_enum
            .take_if(|_| left != right || compares || matches!(written, BinaryOperator::And | BinaryOperator::Or));
        Ok(())
    }

    /// Checks an operator whose sides differ in their scalars. The operator works in `common`.
    fn check_mixed(&self, build: &mut Builder, operation: Operation, [right, common]: [ScalarType; 2]) {
        use BinaryOperator::*;
        let (Operation { written, operand, location }, left) = (operation, self.so_far.scalar);
        let compares = matches!(written, Less | LessEqual | Greater | GreaterEqual | Equal | NotEqual);
        if compares && left.is_unsigned() != right.is_unsigned() && !self.is_untyped && !build.is_untyped(operand) {
            build.report.object(message::sign_mismatch(location));
        }
        if self.steps.is_empty() && left != Bool {
            doubts::implicit_scalars(build, self.first, left, common);
        } else if !self.is_untyped {
            doubts::narrowing(build, if compares { left } else { arithmetic(left) }, common, location);
        }
    }

    pub fn finish(self, build: &mut Builder) -> ExpressionId {
        let mut whole = self.first;
        if !self.steps.is_empty() {
            let steps = build.program.steps.add(self.steps.iter().copied());
            whole = build.node(ExpressionKind::Binary { first: whole, steps }, self.so_far.id(), build.location(whole));
        }
        if let Some(ty) = self.of_enum {
            conversion::convert(build, whole, ty)
        } else if self.is_promoted {
            conversion::convert(build, whole, TypeId::of(ScalarType::Int, self.so_far.shape))
        } else {
            build.untyped_if(self.is_untyped, whole)
        }
    }
}

/// Whether floats of 32 bits take or give a denormal. That is left to the elaborator, which knows `-denorm`.
#[inline(never)]
fn meets_denormal(operator: BinaryOperator, operands: [Bits; 2], scalar: ScalarType) -> bool {
    if !scalar.is_float() || scalar.is_literal() || scalar.size() != 4 {
        return false;
    }
    let [left, right] = operands.map(|bits| constant::convert(bits, scalar, ScalarType::Double));
    let result = constant::binary(operator, left, right, ScalarType::Double);
    [left, right].into_iter().chain(result).any(|bits| (f64::from_bits(bits) as f32).is_subnormal())
}

#[inline]
fn fold(build: &Builder, operator: BinaryOperator, operands: [ExpressionId; 2], scalar: ScalarType) -> Option<Folded> {
    let pairs = build.value(operands[0])?.iter().zip(build.value(operands[1])?);
    // Where integers are floats, a sum of negative literals does not wrap around to pass for a `uint`: it keeps its
    // carry.
    let has_carries = scalar == ScalarType::LiteralInt && conversion::has_float_integers(build);
    let apply = |(&left, &right): (&Bits, &Bits)| {
        if build.options.language.has_dxc_types && meets_denormal(operator, [left, right], scalar) {
            return None;
        }
        let result = constant::binary(operator, left, right, scalar)?;
        Some(match operator {
            _ if !has_carries => result,
            BinaryOperator::Add if (left as i32).checked_add(right as i32).is_none() => {
                Bits::from(left as u32) + Bits::from(right as u32)
            }
            BinaryOperator::Add | BinaryOperator::Multiply if result != 0 => result | (left | right) & constant::CARRY,
            _ => result,
        })
    };
    pairs.map(apply).collect()
}

fn divides(operator: BinaryOperator) -> bool {
    matches!(operator, BinaryOperator::Divide | BinaryOperator::Remainder)
}

/// For an operator that does not fold.
#[inline]
fn check_division(build: &mut Builder, operator: BinaryOperator, scalar: ScalarType, location: Location) {
    if divides(operator) && matches!(scalar, ScalarType::Min16Int | ScalarType::Min12Int) {
        build.body.if_reached(location, message::minimum_precision_division);
    }
}

pub fn store(build: &mut Builder, target: ExpressionId, value: ExpressionId, at: Location) -> Checked<ExpressionId> {
    let place = lvalue::assignable(build, target)?;
    let value = conversion::implicit(build, value, build.ty(target))?;
    let value = conversion::convert(build, value, build.ty(place));
    Ok(build.node(ExpressionKind::Assign { place, value }, build.ty(place), at))
}

pub fn update(build: &mut Builder, target: ExpressionId, by: Operation, yields: Yields) -> Checked<ExpressionId> {
    let Operation { written, operand, location } = by;
    let (left, right) = (build.numeric(target)?, build.numeric(operand)?);
    if left.scalar == Bool {
        let is_logic = matches!(written, BinaryOperator::BitAnd | BinaryOperator::BitOr | BinaryOperator::BitXor);
        build.forbid(build.options.language.has_dxc_types && !is_logic, location, message::bool_update)?;
        build.report.object(message::arithmetic_on_bool_lvalue(location));
    }
    let place = lvalue::assignable(build, target)?;
    let Plan { operator, operands, .. } = plan(build, written, [left, right], |_| [Qualifier::None; 2], location)?;
    if !shape_converts(operands.shape, left.shape) {
        return build.fail(message::no_implicit_conversion(location, operands, left));
    }
    check_division(build, operator, operands.scalar, location);
    conversion::warn_of_truncation(build, operands.shape, left.shape, location);
    doubts::narrowing(build, left.scalar, operands.scalar, location);
    doubts::narrowing(build, operands.scalar, left.scalar, location);
    let operand = conversion::operand(build, operand, operands);
    Ok(build.node(ExpressionKind::Update { place, operator, operand, yields }, build.ty(place), location))
}

/// `test ? then : otherwise`
pub fn select(build: &mut Builder, test: ExpressionId, arms: [ExpressionId; 2], at: Location) -> Checked<ExpressionId> {
    let Some(tested) = build.ty(test).numeric() else {
        return build.fail(message::condition_not_numeric(at, build.spell(build.ty(test))));
    };
    let short_circuits = build.options.language.short_circuits;
    if short_circuits && tested.shape != Shape::Scalar {
        return build.fail(message::short_circuit_not_scalar(at, "?:", "select"));
    }
    let Some(ty) = select_type(&build.program, tested, arms) else {
        return mismatch(build, tested, arms, at);
    };
    if matches!(build.program.types.kind(ty), TypeKind::Struct(_) | TypeKind::Array(_)) {
        if build.options.language.has_dxc_types {
            return build.fail(message::choice_not_numeric(at, build.spell(ty)));
        }
        build.report.object(message::choice_of_aggregates(at, build.spell(ty)));
    }
    let shape = match ty.numeric() {
        Some(numeric) if tested.shape.components() > 1 => numeric.shape,
        _ => Shape::Scalar,
    };
    let condition = conversion::convert(build, test, TypeId::of(ScalarType::Bool, shape));
    Ok(choice(build, condition, arms, ty, short_circuits, at))
}

/// fxc first tries to give a smaller arm the shape of the test.
#[cold]
fn mismatch<T>(build: &mut Builder, test: Numeric, arms: [ExpressionId; 2], at: Location) -> Checked<T> {
    let mut numerics = arms.into_iter().filter_map(|arm| build.ty(arm).numeric());
    let is_smaller = |arm: Shape| arm.rows() <= test.shape.rows() && arm.columns() <= test.shape.columns();
    match numerics.find(|arm| is_smaller(arm.shape) && !shape_converts(arm.shape, test.shape)) {
        Some(arm) if !build.options.language.has_dxc_types => {
            build.fail(message::no_implicit_conversion(at, arm, Numeric { shape: test.shape, ..arm }))
        }
        _ => {
            let [then, otherwise] = arms.map(|arm| build.spell(build.ty(arm)));
            build.fail(message::conditional_mismatch(at, test, then, otherwise))
        }
    }
}

/// One of `arms` as a `ty`, by a condition that is a `bool` or has as many as `ty` has components.
pub fn choice(
    build: &mut Builder,
    condition: ExpressionId,
    arms: [ExpressionId; 2],
    ty: TypeId,
    short_circuits: bool,
    at: Location,
) -> ExpressionId {
    let is_untyped = arms.iter().all(|&arm| build.is_untyped(arm));
    let [then, otherwise] = arms.map(|arm| match ty.numeric() {
        Some(numeric) => conversion::operand(build, arm, numeric),
        None => conversion::convert(build, arm, ty),
    });
    if let (Some(tests), Some(then), Some(otherwise)) =
        (build.value(condition), build.value(then), build.value(otherwise))
    {
        let choices = tests.iter().cycle().zip(then.iter().zip(otherwise));
        let bits: Folded = choices.map(|(&test, (&a, &b))| if test != 0 { a } else { b }).collect();
        build.folded_choices += 1;
        return build.constant(bits, ty, at);
    }
    let is_lazy = short_circuits && ![then, otherwise].iter().all(|&arm| is_harmless(&build.program, arm));
    let result = build.node(ExpressionKind::Select { condition, then, otherwise, is_lazy }, ty, at);
    build.untyped_if(is_untyped, result)
}

fn select_type(program: &Program, test: Numeric, arms: [ExpressionId; 2]) -> Option<TypeId> {
    let ([then, otherwise], is_single) = (arms.map(|arm| program[arm].ty), test.shape.components() == 1);
    if then.is_enum() && then == otherwise && is_single {
        return Some(then);
    }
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
