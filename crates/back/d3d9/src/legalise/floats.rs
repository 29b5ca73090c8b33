//! The walk that rebuilds a function in floats.

use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::d3d9 as message;
use hlslc_ir::{
    Access, ConvertOp as C, DeviceOp as D, Family, Function, Hint, Instruction, LoadOp as L, Marks, MoveOp as M,
    NameOp as N, Op, Range, Rules, Type, Value, WriteOp as W,
};
use hlslc_opt::{Counted, Finding, Rebuilder, Rewrite, Subject, Trips, bool_register, bool_uniform, unrollable};
use hlslc_target::{Capabilities, FlowControl, Profile};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::factors::SharedFactors;
use super::truth::{Floats, Truth};

/// A larger constant in a row stays in the float arithmetic.
const MOST_ROWS: u32 = 256;

/// `texkill` tests four numbers, which are so many levels of `or`.
const KILL_DEPTH: u32 = 2;
/// `any` of four numbers is at most so many levels of `or`.
const ANY_DEPTH: u32 = 3;

type Values = SmallVec<[Value; 8]>;

pub fn run(subject: Subject<'_>) -> Result<Function, Vec<Finding>> {
    let (Subject { function, liveness, options }, mut rebuilder) = (subject, Rebuilder::new(subject));
    let (profile, has_sincos) = (options.target.profile, options.target.has_sincos);
    let capabilities = &Capabilities { has_sincos, ..Capabilities::of(profile).expect("it is a Direct3D 9 target") };
    let (truths, factors) = (FxHashMap::default(), SharedFactors::of(function, liveness));
    let (loops, outermost, counters, findings) = Default::default();
    let mut pass = Legalise { profile, capabilities, truths, factors, loops, outermost, counters, findings };
    for value in liveness.values().filter(|&value| function[value].is_free()) {
        pass.instruction(&mut rebuilder, value);
    }
    let function = rebuilder.run(&mut pass);
    if pass.findings.is_empty() { Ok(function) } else { Err(pass.findings) }
}

struct Legalise<'a> {
    profile: Profile,
    capabilities: &'a Capabilities,
    /// For the old bools that an instruction computes.
    truths: FxHashMap<Value, Truth>,
    factors: SharedFactors,
    /// The open loops. Those that a register counts have their count.
    loops: Vec<Option<Counted>>,
    /// The first of them.
    outermost: Option<Value>,
    /// The ranges of their counters.
    counters: Vec<(Value, Range)>,
    findings: Vec<Finding>,
}

impl Rewrite for Legalise<'_> {
    fn construct(&mut self, rebuilder: &mut Rebuilder<'_>, opener: Value) {
        if rebuilder.old[opener].op == Op::If {
            return self.branch(rebuilder, opener);
        }
        let counted = Counted::of(rebuilder.subject, opener);
        // A loop that is not counted needs one trip more, to leave by its own test.
        let is_long = |it: Counted| match it.trips {
            Trips::Constant(trips) => trips + u32::from(!it.is_whole) > Capabilities::TRIPS,
            Trips::Uniform(_) => false,
        };
        let is_static = counted.is_some_and(Counted::is_static) && self.loops.is_empty();
        if counted.is_some_and(is_long) || self.capabilities.flow < FlowControl::Dynamic && !is_static {
            let error = message::cannot_loop(rebuilder.old.location(opener), self.profile);
            let culprit =
                self.outermost.filter(|&outer| counted.is_some_and(|it| gives_way(rebuilder.subject, outer, it)));
            let loops = unrollable(rebuilder.old, culprit.unwrap_or(opener)).into_iter().collect();
            self.findings.push(Finding { loops, ..error.into() });
        }
        self.loops.push(counted.filter(|it| it.is_whole));
        let (outer, outermost) = (self.counters.len(), self.outermost);
        self.outermost = outermost.or(Some(opener));
        self.counters.extend(counted.and_then(|it| it.counter));
        rebuilder.copy_construct(self, opener);
        self.counters.truncate(outer);
        self.outermost = outermost;
        self.loops.pop();
    }

    fn instruction(&mut self, rebuilder: &mut Rebuilder<'_>, value: Value) {
        let old = rebuilder.old;
        rebuilder.builder.origin = old.origin(value);
        rebuilder.builder.marks = old[value].marks & (Marks::PRECISE | Marks::PARTIAL_PRECISION);
        if old.rules == Rules::Relaxed && self.capabilities.version.major > 1 && needs_infinity(old, value) {
            self.findings.push(message::not_finite(old.location(value)).into());
        }
        let new = match old[value].ty {
            Type::Bool if old[value].op.is_arithmetic() => self.logic(rebuilder, value).map(|truth| {
                self.truths.insert(value, truth);
                truth.one
            }),
            Type::Double => None,
            _ if old[value].op.is_arithmetic() => self.arithmetic(rebuilder, value),
            _ if old[value].op.is_access() => self.sample(rebuilder, value),
            _ => self.transfer(rebuilder, value),
        };
        let new = new.unwrap_or_else(|| {
            self.findings.push(self.refusal(old, value).into());
            rebuilder.builder.undefined(if old[value].ty == Type::Tuple { Type::Tuple } else { Type::Float })
        });
        rebuilder.builder.marks = Marks::empty();
        rebuilder.set(value, new);
    }
}

impl Legalise<'_> {
    /// Why an instruction has no form here.
    fn refusal(&self, old: &Function, value: Value) -> Diagnostic {
        let (op, at, profile) = (old[value].op, old.location(value), self.profile);
        match op {
            _ if op.is_access() && self.capabilities.samplers == 0 => message::no_textures(at, profile),
            _ if op.is_access() && !old.access(value).offsets.is_empty() => message::no_offset(at, profile, op.name()),
            Op::SampleGradient if !self.capabilities.is_pixel() => message::no_vertex_gradients(at, profile),
            Op::SampleGradient if !self.capabilities.has_gradient_samples() => message::no_pixel_gradients(at, profile),
            _ => message::no_instruction(at, profile, op.name()),
        }
    }

    fn floats<'b>(&'b self, rebuilder: &'b mut Rebuilder<'_>) -> Floats<'b> {
        Floats { builder: &mut rebuilder.builder, capabilities: self.capabilities }
    }

    fn truth(&self, rebuilder: &mut Rebuilder<'_>, value: Value) -> Truth {
        self.truths.get(&value).copied().unwrap_or_else(|| {
            let one = rebuilder.get(value);
            Truth::of(&mut self.floats(rebuilder), one)
        })
    }

    fn branch(&mut self, rebuilder: &mut Rebuilder<'_>, opener: Value) {
        let (old, mark) = (rebuilder.old, rebuilder.slots.top());
        rebuilder.open(opener);
        let (condition, is_negated) = self.condition(rebuilder, opener);
        let [first, second] = old.arms(opener);
        let arms = if is_negated { [second, first] } else { [first, second] };
        if let Some(bits) = rebuilder.builder.constant(condition) {
            self.region(rebuilder, arms[usize::from(bits == 0)]);
        } else {
            let mut branch = rebuilder.slots.begin_if(&mut rebuilder.builder, condition, Hint::None);
            self.region(rebuilder, arms[0]);
            rebuilder.slots.begin_else(&mut rebuilder.builder, &mut branch);
            self.region(rebuilder, arms[1]);
            rebuilder.slots.end_if(&mut rebuilder.builder, branch);
        }
        rebuilder.close();
        rebuilder.slots.release(mark);
    }

    /// What an `if` tests, and whether its arms change places.
    fn condition(&mut self, rebuilder: &mut Rebuilder<'_>, branch: Value) -> (Value, bool) {
        let (old, condition) = (rebuilder.old, rebuilder.old.operand(branch, 0));
        let register = |rebuilder: &mut Rebuilder<'_>, uniform: Value| {
            let (object, zero) = (rebuilder.get(old.operand(uniform, 0)), rebuilder.builder.zero());
            rebuilder.builder.uniform(Type::Int, object, old[uniform].offset(), zero)
        };
        if let Some(Counted { trips, .. }) = self.loops.last().copied().flatten().filter(|it| it.test == branch) {
            let count = match trips {
                Trips::Constant(trips) => rebuilder.builder.int(trips),
                Trips::Uniform(uniform) => register(rebuilder, uniform),
            };
            return (rebuilder.builder.unary(Op::Counted, count), false);
        }
        if let Some((uniform, is_negated)) = bool_register(rebuilder.subject, condition) {
            let register = register(rebuilder, uniform);
            return (rebuilder.builder.binary_with(Op::INe, register, 0), is_negated);
        }
        if self.capabilities.flow < FlowControl::Dynamic {
            self.findings.push(message::no_dynamic_flow(old.location(branch), self.profile).into());
        }
        let compared = old.matches(condition, Op::Not).map_or(condition, |[inner]| inner);
        let (test, is_negated) = match float_comparison(old[compared].op) {
            Some(op) => {
                let operands = operands(rebuilder, compared);
                (rebuilder.builder.apply(op, &operands), compared != condition)
            }
            None => {
                let one = rebuilder.get(condition);
                (self.floats(rebuilder).with(Op::FNe, one, 0.0), false)
            }
        };
        (if is_negated { rebuilder.builder.unary(Op::Not, test) } else { test }, false)
    }

    fn logic(&self, rebuilder: &mut Rebuilder<'_>, value: Value) -> Option<Truth> {
        let old = rebuilder.old;
        if let Some((uniform, is_negated)) = bool_uniform(rebuilder.subject, value) {
            let truth = self.truth(rebuilder, uniform);
            return Some(if is_negated { truth.not() } else { truth });
        }
        if let Some(op) = float_comparison(old[value].op) {
            let (operands, floats) = (operands(rebuilder, value), &mut self.floats(rebuilder));
            // Only infinity has the reciprocal 0.
            if floats.builder.float_constant(operands[1]) == Some(f64::INFINITY)
                && floats.builder[operands[0]].op == Op::FAbs
            {
                let (reciprocal, zero) = (floats.reciprocal(operands[0]), floats.builder.float(0.0));
                let is_finite = Truth::less(floats, zero, reciprocal);
                return Some(if matches!(op, Op::FGe | Op::FEq) { is_finite.not() } else { is_finite });
            }
            let compare = if matches!(op, Op::FLt | Op::FGe) { Truth::less } else { Truth::unequal };
            let truth = compare(floats, operands[0], operands[1]);
            return Some(if matches!(op, Op::FGe | Op::FEq) { truth.not() } else { truth });
        }
        if let Some(truth) = self.any_or_all(rebuilder, value) {
            return Some(truth);
        }
        let truths: SmallVec<[Truth; 3]> = old.operands(value).iter().map(|&it| self.truth(rebuilder, it)).collect();
        let floats = &mut self.floats(rebuilder);
        Some(match (old[value].op, &truths[..]) {
            (Op::Precise, &[a]) => a,
            (Op::Not, &[a]) => a.not(),
            (Op::And, &[a, b]) => a.and(floats, b),
            (Op::Or, &[a, b]) => a.or(floats, b),
            (Op::Xor, &[a, b]) => a.choose(floats, b.not(), b),
            (Op::Select, &[condition, a, b]) => condition.choose(floats, a, b),
            _ => return None,
        })
    }

    /// `any(a != b)` and `all(a == b)`, by one dot product.
    fn any_or_all(&self, rebuilder: &mut Rebuilder<'_>, value: Value) -> Option<Truth> {
        let (old, op) = (rebuilder.old, rebuilder.old[value].op);
        let wanted = match op {
            Op::Or => Op::FNe,
            Op::And => Op::FEq,
            _ => return None,
        };
        let mut tests = Values::from_slice(&[value]);
        for _ in 0..ANY_DEPTH {
            let mut parts = Values::new();
            for &test in &tests {
                if old[test].op == op { parts.extend_from_slice(old.operands(test)) } else { parts.push(test) }
            }
            tests = parts;
        }
        let is_lane =
            |&test: &Value| old[test].op == wanted && old.group(test) == old.group(tests[0]) && !old[test].is_precise();
        if tests.len() > 4 || !tests.iter().all(is_lane) || self.capabilities.is_combiner() {
            return None;
        }
        tests.sort_unstable();
        let mut differences = Values::new();
        for test in tests {
            let sides = operands(rebuilder, test);
            differences.push(self.floats(rebuilder).subtract(sides[0], sides[1]));
        }
        let any = Truth::any_unequal(&mut self.floats(rebuilder), &differences);
        Some(if op == Op::Or { any } else { any.not() })
    }

    fn arithmetic(&self, rebuilder: &mut Rebuilder<'_>, value: Value) -> Option<Value> {
        let (old, operands) = (rebuilder.old, operands(rebuilder, value));
        let (op, first, a, b) = (old[value].op, old.operand(value, 0), operands[0], operands[operands.len() - 1]);
        if op == Op::Select && self.never_holds(old, first) {
            return Some(b);
        }
        if op == Op::Select {
            let select = if old[value].ty == Type::Int { Truth::select_whole } else { Truth::select };
            return Some(select(self.truth(rebuilder, first), &mut self.floats(rebuilder), operands[1], b));
        }
        if let Some(([left, right], scale)) = self.factors.regrouped(old, value) {
            let ([left, right], floats) = ([left, right].map(|it| rebuilder.get(it)), &mut self.floats(rebuilder));
            let shared = if op == Op::FDiv { floats.divide(left, right) } else { floats.multiply(left, right) };
            return Some(floats.with(Op::FMul, shared, scale));
        }
        let constant = old.operands(value).get(1).and_then(|&right| old.constant(right));
        let floats = &mut self.floats(rebuilder);
        let may_be_negative = || old.float_bounds(first).0 < 0.0;
        Some(match op.family() {
            _ if op == Op::URem && a == b && old.rules == Rules::Relaxed => floats.builder.float(0.0),
            _ if op == Op::Trunc && !may_be_negative() => floats.floor(a),
            Family::Integer(op) => floats.integer(op, a, b, constant)?,
            Family::Float(own) => floats.float(own, op, &operands),
            Family::Move(M::Precise | M::NonUniform) | Family::Convert(C::IToF | C::UToF) => a,
            Family::Move(M::Bitcast) if old[first].ty == Type::Bool => floats.negate(a),
            // The Direct3D 10 program makes 0 of a negative number.
            Family::Convert(C::FToU) if self.profile.is_level9() && may_be_negative() => {
                let natural = floats.with(Op::FMax, a, 0.0);
                if is_whole(old, first) { natural } else { floats.floor(natural) }
            }
            Family::Convert(C::FToI | C::FToU) if is_whole(old, first) => a,
            Family::Convert(C::FToI) if may_be_negative() => floats.truncate(a),
            Family::Convert(C::FToI | C::FToU) => floats.floor(a),
            Family::Convert(C::FConvert | C::UConvert | C::IConvert | C::F32ToF16 | C::F16ToF32) => return None,
            Family::Move(M::Bitcast | M::Select | M::Join | M::LowWord | M::HighWord) => return None,
            Family::Name(_) | Family::Device(_) | Family::Load(_) | Family::Fetch(_) => return None,
            Family::Query(_) | Family::Write(_) | Family::Control(_) => return None,
            Family::Wave(_) | Family::Link(_) | Family::Mesh(_) | Family::Search(_) => return None,
        })
    }

    /// Whether a condition compares a counter with a number that it never reaches.
    fn never_holds(&self, old: &Function, condition: Value) -> bool {
        old.matches(condition, Op::IEq).is_some_and(|sides| {
            let [left, right] = sides.map(|side| Range::given(old, side, &self.counters));
            left.most < right.least || right.most < left.least
        })
    }

    /// What moves a value without computing it, and derivatives.
    fn transfer(&self, rebuilder: &mut Rebuilder<'_>, value: Value) -> Option<Value> {
        let (old, zero) = (rebuilder.old, rebuilder.builder.zero());
        let (instruction, ty, operand) = (old[value], old[value].ty, |index| old.operand(value, index));
        let as_float = instruction.with_type(Type::Float).with_marks(Marks::empty());
        let (instruction, operands): (_, &[Value]) = match instruction.op.family() {
            Family::Name(N::Constant) => return Some(rebuilder.builder.float(number(ty, instruction.bits()))),
            Family::Name(N::LargeInteger) => return Some(rebuilder.builder.float(instruction.bits() as f32)),
            Family::Name(N::Undefined) if ty == Type::Object => (instruction, &[]),
            Family::Name(N::Undefined) => return Some(rebuilder.builder.undefined(Type::Float)),
            Family::Name(N::Object) => (instruction, &[rebuilder.builder.int(old.constant(operand(0))?)]),
            Family::Name(N::Extract) if instruction.component() < Access::STATUS => {
                (as_float, &[rebuilder.get(operand(0))])
            }
            Family::Load(L::Input) => (as_float, &[zero, zero]),
            Family::Load(L::Uniform) => (as_float, &[rebuilder.get(operand(0)), self.row(rebuilder, operand(1))]),
            Family::Load(L::LoadTable) => {
                convert_column(rebuilder, instruction, ty)?;
                (as_float, &[self.row(rebuilder, operand(0))])
            }
            Family::Write(W::Output) => (instruction, &[zero, rebuilder.get(operand(1))]),
            Family::Write(W::Discard) => (instruction, &[self.kill(rebuilder, operand(0), KILL_DEPTH)]),
            Family::Device(D::DdxCoarse | D::DdyCoarse) if self.capabilities.has_derivatives => {
                (instruction, &[rebuilder.get(operand(0))])
            }
            Family::Name(N::Shared | N::DeviceMemory | N::Extract) => return None,
            Family::Load(_) | Family::Write(_) | Family::Device(_) => return None,
            Family::Move(_) | Family::Integer(_) | Family::Float(_) | Family::Convert(_) => return None,
            Family::Fetch(_) | Family::Query(_) | Family::Control(_) => return None,
            Family::Wave(_) | Family::Link(_) | Family::Mesh(_) | Family::Search(_) => return None,
        };
        Some(rebuilder.builder.emit(instruction, operands))
    }

    fn row(&self, rebuilder: &mut Rebuilder<'_>, row: Value) -> Value {
        let old = rebuilder.old;
        if let Some(row) = old.constant(row) {
            return rebuilder.builder.int(row);
        }
        let (base, offset) = if let split @ (_, ..MOST_ROWS) = old.split_offset(row) { split } else { (row, 0) };
        let rows = rebuilder.get(base);
        let address = rebuilder.builder.unary(Op::FToI, rows);
        let most = Range::given(old, base, &self.counters).most;
        let address = match most < MOST_ROWS.into() {
            true => rebuilder.builder.binary_with(Op::IMin, address, most as u32),
            false => address,
        };
        rebuilder.builder.binary_with(Op::IAdd, address, offset)
    }

    /// The condition of a `discard`, as up to four tests that a number is negative.
    fn kill(&self, rebuilder: &mut Rebuilder<'_>, condition: Value, reach: u32) -> Value {
        if let (Some(either), 1..) = (rebuilder.old.matches::<2>(condition, Op::Or), reach) {
            let either = either.map(|it| self.kill(rebuilder, it, reach - 1));
            return rebuilder.builder.apply(Op::Or, &either);
        }
        let (truth, floats) = (self.truth(rebuilder, condition), &mut self.floats(rebuilder));
        let negative = truth.negative(floats);
        floats.with(Op::FLt, negative, 0.0)
    }

    fn sample(&self, rebuilder: &mut Rebuilder<'_>, value: Value) -> Option<Value> {
        let (old, capabilities) = (rebuilder.old, self.capabilities);
        let (instruction, access) = (old[value], old.access(value));
        let is_possible = match instruction.op {
            Op::Sample | Op::SampleBias => capabilities.is_pixel(),
            Op::SampleLevel => capabilities.version.major >= 3,
            Op::SampleGradient => capabilities.has_gradient_samples(),
            Op::SampleCompare | Op::SampleCompareLevelZero => {
                capabilities.is_pixel() && self.profile.is_level9() && access.coordinates.len() == 2
            }
            _ => false,
        };
        let dimension = rebuilder.subject.options.interface.resources[old[access.resource?].resource()].dimension;
        if !is_possible || !access.offsets.is_empty() || access.clamp.is_some() || dimension.is_array() {
            return None;
        }
        let quotients: Option<SmallVec<[[Value; 2]; 4]>> =
            access.coordinates.iter().map(|&it| old.matches(it, Op::FDiv)).collect();
        let quotients = quotients.filter(|all| instruction.op == Op::Sample && all.iter().all(|it| it[1] == all[0][1]));
        let dividends: Values = quotients.iter().flatten().map(|it| it[0]).collect();
        let access =
            quotients.map_or(access, |all| Access { coordinates: &dividends, level: Some(all[0][1]), ..access });
        let parts = access.parts().map(|part| part.iter().map(|&it| rebuilder.get(it)).collect::<Values>());
        Some(rebuilder.builder.access(instruction, &Access::from_parts(parts.each_ref().map(|part| &part[..]))))
    }
}

/// Makes floats of the column of a constant table that `load` reads.
fn convert_column(rebuilder: &mut Rebuilder<'_>, load: Instruction, ty: Type) -> Option<()> {
    let old = rebuilder.old.storage.arrays[load.array()].table.as_deref()?;
    let array = &mut rebuilder.builder.storage_mut().arrays[load.array()];
    let mut cells = array.table.as_deref()?.to_vec();
    for at in (load.column().into()..cells.len()).step_by(array.columns.into()) {
        cells[at] = number(ty, old[at]).to_bits();
    }
    array.table = Some(cells.into());
    Some(())
}

/// The new operands of an old instruction. One that is unsigned reads its constants so.
fn operands(rebuilder: &mut Rebuilder<'_>, value: Value) -> Values {
    let old = rebuilder.old;
    let is_unsigned = matches!(old[value].op, Op::UDiv | Op::URem | Op::UMin | Op::UMax | Op::ULt | Op::UGe);
    let operand = |&operand: &Value| match old.constant(operand) {
        Some(bits) if is_unsigned => rebuilder.builder.float(bits as f32),
        _ => rebuilder.get(operand),
    };
    old.operands(value).iter().map(operand).collect()
}

fn number(ty: Type, bits: u32) -> f32 {
    match ty {
        Type::Bool => u8::from(bits != 0).into(),
        Type::Int => bits as i32 as f32,
        _ => f32::from_bits(bits),
    }
}

/// Whether an instruction would read a literal that is not finite. A division multiplies by a reciprocal.
fn needs_infinity(function: &Function, value: Value) -> bool {
    let number = |it: Value| if function[it].ty == Type::Float { function.float_constant(it) } else { None };
    let reads_one = function.operands(value).iter().any(|&it| number(it).is_some_and(|it| !it.is_finite()));
    let divides_by_zero = function.matches(value, Op::FDiv).is_some_and(|[_, divisor]| number(divisor) == Some(0.0));
    reads_one && !function[value].op.is_comparison() || divides_by_zero
}

fn is_whole(function: &Function, value: Value) -> bool {
    matches!(function[value].op, Op::Floor | Op::Ceil | Op::Round | Op::Trunc | Op::IToF | Op::UToF)
}

fn float_comparison(op: Op) -> Option<Op> {
    Some(match op {
        Op::IEq | Op::FEq => Op::FEq,
        Op::INe | Op::FNe => Op::FNe,
        Op::ILt | Op::ULt | Op::FLt => Op::FLt,
        Op::IGe | Op::UGe | Op::FGe => Op::FGe,
        _ => return None,
    })
}

/// Where loops cannot nest, whether the outer one is to be unrolled, so that the inner one can stay. Of two that count
/// up to uniforms, only one that indexes an array has a bound to unroll to.
fn gives_way(subject: Subject<'_>, outer: Value, inner: Counted) -> bool {
    let function = subject.function;
    let is_indexed_by_outer = |value: Value| {
        let Some([_, row]) = function.matches(value, Op::Uniform) else { return false };
        let scaled = function.split_offset(row).0;
        let counter = function.matches(scaled, Op::IMul).map_or(scaled, |[counter, _]| counter);
        function.parameter_behind(counter).is_some_and(|counter| function.loop_of(counter).0 == outer)
    };
    matches!(inner.trips, Trips::Uniform(_))
        && inner.is_static()
        && (Counted::of(subject, outer).is_none_or(|it| matches!(it.trips, Trips::Constant(_)))
            || function.region_after(outer).values().any(is_indexed_by_outer))
}
