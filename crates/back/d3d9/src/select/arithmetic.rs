//! Selects arithmetic, and finds the instructions that do several operations: `mad`, `lrp`, `dp2add`, `pow`, `nrm`,
//! `lit` and `sincos`.

use arrayvec::ArrayVec;
use hlslc_bytecode::d3d9::{Opcode, Reads, ResultFlags};
use hlslc_ir::{Function, Liveness, Op, Value};
use hlslc_machine::{Argument, Kind, Outcome, Role, ScalarId, Source};
use rustc_hash::FxHashMap;

use super::context::Context;
use crate::machine::opcode_of;
use crate::strategy::Strategy;
use crate::unit::Unit;

/// The lane in which vs_1_1's `expp` gives the fraction.
const FRACTION: u32 = 1;
/// The lane in which `lit` gives the highlight.
const HIGHLIGHT: u32 = 2;

pub(super) struct Macros {
    /// For each `rsq` that only normalises: the scalars of the lanes that are demanded.
    normals: FxHashMap<Value, [Option<ScalarId>; 3]>,
    /// For each angle: the scalars of its cosine and its sine.
    angles: FxHashMap<Value, [Option<ScalarId>; 2]>,
    /// For each product and its negation, how many of its uses are sums that can take it in.
    summed: FxHashMap<Value, u32>,
    favours_pow: bool,
    /// In vs_1_1, where one fraction is cheaper by `expp` and several by `frc`.
    favours_expp: bool,
}

/// The `rsq` and the lane, if a product is one lane of a normalised vector of three.
fn normalised(function: &Function, product: Value) -> Option<(Value, usize)> {
    let [a, b] = function.matches(product, Op::FMul)?;
    let (factor, component) = if function[a].op == Op::Rsq { (a, b) } else { (b, a) };
    let [square] = function.matches(factor, Op::Rsq)?;
    let lanes: [Value; 6] = function.matches(square, Op::Dot)?;
    let lane = lanes[..3].iter().position(|&lane| lane == component)?;
    if lanes[..3] == lanes[3..] { Some((factor, lane)) } else { None }
}

/// The two cosines and the exponent, if a product is the highlight of `lit`: a power that counts only where
/// `0 < diffuse` and `-half < half`.
fn highlight(Unit { function, capabilities, .. }: Unit<'_>, product: Value) -> Option<[Value; 3]> {
    if !capabilities.has_lit() {
        return None;
    }
    // The factors, with one that `op` computes first.
    let factors = |product: Value, op: Op| {
        let [a, b] = function.matches(product, Op::FMul)?;
        [[a, b], [b, a]].into_iter().find_map(|[own, other]| Some((function.matches::<1>(own, op)?[0], other)))
    };
    let (scaled, is_lit) = factors(product, Op::Exp2)?;
    let (half, exponent) = factors(scaled, Op::Log2)?;
    let [first, second] = function.matches::<2>(is_lit, Op::FMul)?.map(|test| function.matches(test, Op::SetLess));
    let is_negation = |a: Value, b: Value| function.matches(a, Op::FNeg) == Some([b]);
    [[first?, second?], [second?, first?]].into_iter().find_map(|[[zero, diffuse], [bound, cosine]]| {
        let is_marked = cosine == half && (is_negation(bound, half) || is_negation(half, bound));
        if is_marked && function.float_constant(zero) == Some(0.0) { Some([diffuse, half, exponent]) } else { None }
    })
}

/// A `mad` costs no more than a sum, so a product that only sums read need not be computed by itself.
fn summed_products(function: &Function, liveness: &Liveness, strategy: Strategy) -> FxHashMap<Value, u32> {
    let is_product = |value: Value| function[value].op == Op::FMul;
    let unsigned = |value: Value| function.matches(value, Op::FNeg).map_or(value, |[inner]| inner);
    let mut counts = FxHashMap::<Value, u32>::default();
    for sum in liveness.values() {
        let Some([left, right]) = function.matches(sum, Op::FAdd) else { continue };
        for (term, other) in [(left, right), (right, left)] {
            let product = unsigned(term);
            if is_product(product)
                && !is_product(unsigned(other))
                && (strategy.repeats_products || shares_port(function, product, other))
            {
                let count = counts.entry(term).or_default();
                *count += 1;
                if term != product && *count == liveness.uses(term) {
                    *counts.entry(product).or_default() += 1;
                }
            }
        }
    }
    counts
}

/// Whether a `mad` of a product and an addend needs no `mov` for a second constant register.
fn shares_port(function: &Function, product: Value, addend: Value) -> bool {
    let factors = || function.operands(product).iter().map(|&factor| function[factor].op);
    match function[addend].op {
        Op::Constant => factors().all(|op| op != Op::Uniform),
        Op::Uniform => factors().all(|op| !matches!(op, Op::Uniform | Op::Constant)),
        _ => true,
    }
}

impl Macros {
    pub fn new(Unit { function, liveness, capabilities, .. }: Unit<'_>, strategy: Strategy) -> Self {
        let mut products = FxHashMap::<Value, u32>::default();
        if capabilities.version.major > 1 {
            let factors = liveness.values().filter_map(|value| normalised(function, value));
            factors.for_each(|(factor, _)| *products.entry(factor).or_default() += 1);
        }
        let is_whole = |&(factor, count): &(Value, u32)| {
            count == liveness.uses(factor) && liveness.uses(function.operand(factor, 0)) == 1
        };
        let normals = products.into_iter().filter(is_whole).map(|(factor, _)| (factor, [None; 3])).collect();
        Self {
            normals,
            angles: FxHashMap::default(),
            summed: summed_products(function, liveness, strategy),
            favours_pow: strategy.favours_macros && capabilities.version.major > 1,
            favours_expp: strategy.favours_macros && capabilities.version.major == 1,
        }
    }

    pub fn select(&mut self, cx: &mut Context<'_>, value: Value) {
        let function = cx.function;
        if let Some(lanes) = self.normals.get(&value).filter(|lanes| lanes.iter().any(Option::is_some)) {
            let vector = cx.vector(function.operands(function.operand(value, 0))[..3].iter().copied());
            fixed(cx, Opcode::Nrm, lanes, vector);
        }
        // A sine and a cosine come straight after their angle, so that one instruction serves wherever each is needed.
        if let Some([cosine, sine]) = self.angles.remove(&value) {
            // Before shader model 3 it spoils a third lane.
            let lanes = if cx.unit.capabilities.version.major < 3 { 3 } else { 2 };
            let angle = Argument::scalar(cx.source(value));
            fixed(cx, Opcode::SinCos, &[cosine, sine, None][..lanes], angle);
        }
        if !function[value].is_free()
            && let Some(result) = cx.out.demanded(value)
        {
            self.compute(cx, value, result);
        }
    }

    fn compute(&mut self, cx: &mut Context<'_>, value: Value, result: ScalarId) {
        let (function, capabilities) = (cx.function, cx.unit.capabilities);
        if let Some((lanes, lane)) = self.normal(function, value) {
            return lanes[lane] = Some(result);
        }
        if let Some(operands) = highlight(cx.unit, value) {
            let (instruction, source) = (cx.instruction(Kind::Whole, Opcode::Lit), cx.vector(operands));
            return cx.out.push(instruction.giving(Outcome { component: HIGHLIGHT, ..result.into() }), [source]);
        }
        match (function[value].op, function.operands(value)) {
            (Op::Saturate, &[inner]) if !capabilities.has_saturate_modifier() => {
                let (raised, source) = (cx.out.code.new_scalars(1), cx.source(inner));
                cx.lanewise(Opcode::Min, result, &[raised.into(), Source::Literal(1.0_f32.to_bits())]);
                cx.lanewise(Opcode::Max, raised, &[source, Source::Literal(0)]);
            }
            (Op::Saturate, &[inner]) => {
                let is_fusable = is_single(cx, inner) && self.normal(function, inner).is_none();
                if !(is_fusable && self.operate(cx, inner, result, ResultFlags::SATURATE)) {
                    let source = cx.source(inner);
                    cx.lanewise(Opcode::Mov.with(ResultFlags::SATURATE), result, &[source]);
                }
            }
            (Op::Frac, &[inner]) if self.favours_expp => {
                let instruction = cx.instruction(Kind::Whole, Opcode::ExpPartial);
                let source = Argument::scalar(cx.source(inner));
                cx.out.push(instruction.giving(Outcome { component: FRACTION, ..result.into() }), [source]);
            }
            (op @ (Op::Sin | Op::Cos), &[angle]) => {
                self.angles.entry(angle).or_default()[usize::from(op == Op::Sin)] = Some(result)
            }
            _ if self.operate(cx, value, result, ResultFlags::empty()) => {}
            _ => cx.move_to_temporary(value),
        }
    }

    fn normal(&mut self, function: &Function, product: Value) -> Option<(&mut [Option<ScalarId>; 3], usize)> {
        let (factor, lane) = normalised(function, product)?;
        let lanes = self.normals.get_mut(&factor)?;
        if lanes[lane].is_none() { Some((lanes, lane)) } else { None }
    }

    /// False if no instruction computes `value`.
    fn operate(&self, cx: &mut Context<'_>, value: Value, result: ScalarId, flags: ResultFlags) -> bool {
        let (function, operands) = (cx.function, cx.function.operands(value));
        let power = function.matches(value, Op::Exp2).and_then(|[product]| self.power(cx, product));
        let (opcode, operands) = match (function[value].op, operands) {
            (Op::FAdd, &[left, right]) => return self.add(cx, [left, right], result, flags),
            (Op::Dot, _) => return dot(cx, value, None, result, flags),
            (Op::FAbs, &[inner]) if cx.unit.capabilities.version.major < 2 => {
                let source = cx.source(inner);
                cx.lanewise(Opcode::Max.with(flags), result, &[source, source.negated_float()]);
                return true;
            }
            _ if power.is_some() => (Opcode::Pow, power.as_slice().as_flattened()),
            (op, _) => match opcode_of(op) {
                Some(opcode) => (opcode, operands),
                None => return false,
            },
        };
        let is_scalar = opcode.info().reads == Reads::Scalar;
        let (kind, role) = if is_scalar { (Kind::Whole, Role::Scalar) } else { (Kind::Packable, Role::Lanewise) };
        let arguments: ArrayVec<_, 3> = operands.iter().map(|&it| Argument::single(role, cx.source(it))).collect();
        cx.out.push(cx.instruction(kind, opcode.with(flags)).giving(result), arguments);
        true
    }

    /// The base and the exponent, if `product` is a logarithm times something.
    fn power(&self, cx: &Context<'_>, product: Value) -> Option<[Value; 2]> {
        if !self.favours_pow {
            return None;
        }
        let [a, b] = single(cx, product, Op::FMul)?;
        let base = |logarithm| single(cx, logarithm, Op::Log2);
        base(a).map(|[base]| [base, b]).or_else(|| base(b).map(|[base]| [base, a]))
    }

    /// The factors of a product that need not be computed by itself, and whether it is negated.
    fn product(&self, cx: &Context<'_>, value: Value) -> Option<([Value; 2], bool)> {
        let function = cx.function;
        let is_absorbed = |it: Value| is_single(cx, it) || self.summed.get(&it) == Some(&cx.unit.liveness.uses(it));
        let product = match function.matches(value, Op::FNeg) {
            Some([inner]) if is_absorbed(value) => inner,
            _ => value,
        };
        let is_normal = normalised(function, product).is_some_and(|(factor, _)| self.normals.contains_key(&factor));
        let is_macro = is_normal || highlight(cx.unit, product).is_some();
        let factors = function.matches(product, Op::FMul)?;
        let is_kept = is_macro || function[product].is_precise() || !is_absorbed(product);
        if is_kept { None } else { Some((factors, product != value)) }
    }

    fn add(&self, cx: &mut Context<'_>, [left, right]: [Value; 2], result: ScalarId, flags: ResultFlags) -> bool {
        let function = cx.function;
        // The later of two products is fused, so that a long sum is a chain.
        let orders = if left > right { [[left, right], [right, left]] } else { [[right, left], [left, right]] };
        for [term, sum] in orders {
            if let Some(([a, b], is_negated)) = self.product(cx, term) {
                let has_lrp = !is_negated && cx.unit.capabilities.version.major > 1;
                let mut orders = [[a, b], [b, a]].into_iter().filter(|&[_, step]| has_lrp && is_single(cx, step));
                let blend = orders.find_map(|[share, step]| Some([share, end_of(function, step, sum)?, sum]));
                let [a, b, sum] = blend.unwrap_or([a, b, sum]).map(|it| cx.source(it));
                let opcode = if blend.is_some() { Opcode::Lrp } else { Opcode::Mad };
                cx.lanewise(opcode.with(flags), result, &[a, if is_negated { b.negated_float() } else { b }, sum]);
                return true;
            }
            if function.matches::<4>(term, Op::Dot).is_some() && is_single(cx, term) {
                return dot(cx, term, Some(sum), result, flags);
            }
        }
        let sources = [left, right].map(|it| cx.source(it));
        cx.lanewise(Opcode::Add.with(flags), result, &sources);
        true
    }
}

/// The operands of a value that `op` computes and that has one use.
fn single<const N: usize>(cx: &Context<'_>, value: Value, op: Op) -> Option<[Value; N]> {
    if is_single(cx, value) { cx.function.matches(value, op) } else { None }
}

fn is_single(cx: &Context<'_>, value: Value) -> bool {
    cx.unit.liveness.uses(value) == 1
}

/// `end`, if `step` is `end - start`.
pub(crate) fn end_of(function: &Function, step: Value, start: Value) -> Option<Value> {
    let [a, b] = function.matches(step, Op::FAdd)?;
    [(a, b), (b, a)].into_iter().find(|it| function.matches(it.1, Op::FNeg) == Some([start])).map(|(end, _)| end)
}

/// A dot product of two may have something added.
fn dot(cx: &mut Context<'_>, value: Value, sum: Option<Value>, result: ScalarId, flags: ResultFlags) -> bool {
    let (operands, capabilities) = (cx.function.operands(value), cx.unit.capabilities);
    let (left, right) = operands.split_at(operands.len() / 2);
    let sum = sum.map(|sum| cx.source(sum));
    let [left, right] = [left, right].map(|side| cx.vector(side.iter().copied()));
    if left.lanes.len() == 2 && !capabilities.is_pixel() {
        let first = cx.out.code.new_scalars(1);
        cx.lanewise(Opcode::Mad.with(flags), result, &[left.lanes[1], right.lanes[1], first.into()]);
        match sum {
            Some(sum) => cx.lanewise(Opcode::Mad, first, &[left.lanes[0], right.lanes[0], sum]),
            None => cx.lanewise(Opcode::Mul, first, &[left.lanes[0], right.lanes[0]]),
        }
        return true;
    }
    let opcode = [Opcode::Dp2Add, Opcode::Dp3, Opcode::Dp4][left.lanes.len() - 2];
    let arguments = [left, right, Argument::scalar(sum.unwrap_or(Source::Literal(0)))];
    let instruction = cx.instruction(Kind::Whole, opcode.with(flags)).giving(result);
    cx.out.push(instruction, arguments.into_iter().take(opcode.info().sources.into()));
    true
}

/// An instruction that writes each of its results to a lane of its own.
fn fixed(cx: &mut Context<'_>, opcode: Opcode, lanes: &[Option<ScalarId>], argument: Argument) {
    let mut instruction = cx.instruction(Kind::Whole, opcode);
    for (component, &scalar) in (0..).zip(lanes) {
        let scalar = scalar.unwrap_or_else(|| cx.out.code.new_scalars(1));
        instruction.results.push(Outcome { component, ..scalar.into() });
    }
    cx.out.push(instruction, [argument]);
}
