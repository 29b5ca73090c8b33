//! Sums and products, and bools made of them. A pixel shader chooses by the sign of a number, and a vertex shader
//! blends by a 0 or a 1.

use hlslc_ir::{Builder, Op, Value};
use hlslc_target::Capabilities;

/// Emits arithmetic for one profile.
pub(super) struct Floats<'a> {
    pub builder: &'a mut Builder,
    pub capabilities: &'a Capabilities,
}

impl Floats<'_> {
    /// `op` with a constant on its right.
    pub fn with(&mut self, op: Op, left: Value, right: f32) -> Value {
        let right = self.builder.float(right);
        self.builder.binary(op, left, right)
    }

    pub fn negate(&mut self, value: Value) -> Value {
        self.builder.unary(Op::FNeg, value)
    }

    pub fn subtract(&mut self, left: Value, right: Value) -> Value {
        let negated = self.negate(right);
        self.builder.binary(Op::FAdd, left, negated)
    }

    pub fn multiply(&mut self, left: Value, right: Value) -> Value {
        self.builder.binary(Op::FMul, left, right)
    }

    pub fn multiply_add(&mut self, left: Value, right: Value, sum: Value) -> Value {
        let product = self.multiply(left, right);
        self.builder.binary(Op::FAdd, product, sum)
    }

    pub fn affine(&mut self, value: Value, factor: f32, sum: f32) -> Value {
        let product = self.with(Op::FMul, value, factor);
        self.with(Op::FAdd, product, sum)
    }
}

/// One bool in each form that something may want. The forms that nothing reads are dead code.
#[derive(Clone, Copy)]
pub(super) struct Truth {
    /// 1 if it holds, and else 0.
    pub one: Value,
    /// 0 if it holds, and else 1.
    zero: Value,
    /// In a pixel shader: it holds if this is at least 0, or with `is_negative` if this is less than 0.
    sign: Value,
    is_negative: bool,
}

impl Truth {
    pub fn not(self) -> Self {
        Self { one: self.zero, zero: self.one, sign: self.sign, is_negative: !self.is_negative }
    }

    /// From a 0 or a 1.
    pub fn of(floats: &mut Floats<'_>, one: Value) -> Self {
        let sign = floats.negate(one);
        Self { one, zero: floats.with(Op::FAdd, sign, 1.0), sign, is_negative: true }
    }

    fn of_sign(floats: &mut Floats<'_>, sign: Value, is_negative: bool) -> Self {
        let (yes, no) = (floats.builder.float(1.0), floats.builder.float(0.0));
        let [one, zero] = [[sign, yes, no], [sign, no, yes]].map(|it| floats.builder.apply(Op::SelectBySign, &it));
        let at_least_zero = Self { one, zero, sign, is_negative: false };
        if is_negative { at_least_zero.not() } else { at_least_zero }
    }

    pub fn less(floats: &mut Floats<'_>, left: Value, right: Value) -> Self {
        if floats.capabilities.is_pixel() {
            let difference = floats.subtract(left, right);
            return Self::of_sign(floats, difference, true);
        }
        let [one, zero] = [Op::SetLess, Op::SetAtLeast].map(|op| floats.builder.binary(op, left, right));
        Self { one, zero, sign: one, is_negative: false }
    }

    pub fn unequal(floats: &mut Floats<'_>, left: Value, right: Value) -> Self {
        let difference = floats.subtract(left, right);
        // Where the size would cost an instruction too, fxc squares. Tiny differences then count as none.
        let distance = match floats.capabilities.has_absolute_modifier() {
            true => floats.builder.unary(Op::FAbs, difference),
            false => floats.multiply(difference, difference),
        };
        Self::positive(floats, distance)
    }

    /// Whether any of up to four differences is not 0. As in fxc, tiny ones count as none.
    pub fn any_unequal(floats: &mut Floats<'_>, differences: &[Value]) -> Self {
        let distance = floats.builder.dot(differences, differences);
        Self::positive(floats, distance)
    }

    /// Of a number that is not negative.
    fn positive(floats: &mut Floats<'_>, distance: Value) -> Self {
        let negated = floats.negate(distance);
        if floats.capabilities.is_pixel() {
            Self::of_sign(floats, negated, true)
        } else {
            Self::less(floats, negated, distance)
        }
    }

    pub fn and(self, floats: &mut Floats<'_>, other: Self) -> Self {
        if !floats.capabilities.is_pixel() {
            let both = floats.multiply(self.one, other.one);
            return Self::of(floats, both);
        }
        let fails = floats.builder.float(if other.is_negative { 0.0 } else { -1.0 });
        let sign = self.select(floats, other.sign, fails);
        Self::of_sign(floats, sign, other.is_negative)
    }

    pub fn or(self, floats: &mut Floats<'_>, other: Self) -> Self {
        if !floats.capabilities.is_pixel() {
            let either = floats.builder.binary(Op::FMax, self.one, other.one);
            return Self::of(floats, either);
        }
        self.not().and(floats, other.not()).not()
    }

    pub fn choose(self, floats: &mut Floats<'_>, if_true: Self, if_false: Self) -> Self {
        let one = self.select_whole(floats, if_true.one, if_false.one);
        Self::of(floats, one)
    }

    /// A number that is negative if it holds.
    pub fn negative(self, floats: &mut Floats<'_>) -> Value {
        let (yes, no) = (floats.builder.float(-1.0), floats.builder.float(0.0));
        if self.is_negative && floats.builder[self.sign].op != Op::FNeg {
            self.sign
        } else {
            self.select(floats, yes, no)
        }
    }

    pub fn select(self, floats: &mut Floats<'_>, if_true: Value, if_false: Value) -> Value {
        self.select_briefly(floats, if_true, if_false).unwrap_or_else(|| {
            // The difference of the arms would lose the smaller in the larger, so one is cancelled and the other added.
            let minus_one = floats.negate(self.one);
            let otherwise = floats.multiply_add(minus_one, if_false, if_false);
            floats.multiply_add(self.one, if_true, otherwise)
        })
    }

    /// As [`select`](Self::select) for whole numbers, whose difference is exact.
    pub fn select_whole(self, floats: &mut Floats<'_>, if_true: Value, if_false: Value) -> Value {
        self.select_briefly(floats, if_true, if_false).unwrap_or_else(|| {
            let step = floats.subtract(if_true, if_false);
            floats.multiply_add(self.one, step, if_false)
        })
    }

    /// The choices that take at most one instruction.
    fn select_briefly(self, floats: &mut Floats<'_>, if_true: Value, if_false: Value) -> Option<Value> {
        let builder = &mut *floats.builder;
        let added = |sum: Value, to: Value| match builder.matches(sum, Op::FAdd)? {
            [term, other] | [other, term] if term == to => Some(other),
            _ => None,
        };
        let steps = (added(if_true, if_false), added(if_false, if_true));
        let [first, second] = [if_true, if_false].map(|arm| builder.float_constant(arm).map(|it| it as f32));
        Some(match (first, second, steps) {
            _ if if_true == if_false => if_true,
            (Some(1.0), Some(0.0), _) => self.one,
            (Some(0.0), Some(1.0), _) => self.zero,
            _ if floats.capabilities.is_pixel() => {
                let arms = if self.is_negative { [if_false, if_true] } else { [if_true, if_false] };
                builder.apply(Op::SelectBySign, &[self.sign, arms[0], arms[1]])
            }
            (_, Some(0.0), _) => floats.multiply(self.one, if_true),
            (Some(0.0), ..) => floats.multiply(self.zero, if_false),
            (Some(first), Some(second), _) if first - second + second == first => {
                floats.affine(self.one, first - second, second)
            }
            (.., (Some(step), _)) => floats.multiply_add(self.one, step, if_false),
            (.., (_, Some(step))) => floats.multiply_add(self.zero, step, if_true),
            _ => return None,
        })
    }
}
