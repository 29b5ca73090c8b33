//! Gives each tap of a filter one instruction for its coordinates. Folding and numbering have taken
//! `uv + float2(x, y) * texel` apart: a lane with a 0 or a 1 has lost its product, and the taps of a row share a lane
//! that `mov`s would have to bring to each.

use arrayvec::ArrayVec;
use hlslc_bytecode::d3d9::Opcode;
use hlslc_ir::{Function, Op, Rules, Value};
use hlslc_machine::{Argument, Kind, Role, Source};
use rustc_hash::FxHashMap;

use super::context::Context;
use crate::machine::Instruction;
use crate::unit::Unit;

/// `base + step * scale`, or with no step `base + scale`.
#[derive(Clone, Copy)]
struct Affine {
    base: Value,
    step: Option<Value>,
    scale: f32,
}

/// For each coordinate, the other one of its samples. `None` if they do not agree.
#[derive(Default)]
pub(super) struct Taps(FxHashMap<Value, Option<Value>>);

/// An instruction that has to come before the sample.
pub(super) struct Tap {
    pub instruction: Instruction,
    pub arguments: ArrayVec<Argument, 3>,
    pub coordinates: Argument,
}

impl Taps {
    pub fn of(Unit { function, liveness, .. }: Unit<'_>) -> Self {
        let mut partners = FxHashMap::default();
        for sample in liveness.values().filter(|&it| function[it].op.is_access()) {
            let &[x, y] = function.access(sample).coordinates else { continue };
            for (own, other) in [(x, y), (y, x)] {
                partners.entry(own).or_insert(Some(other)).take_if(|earlier| *earlier != other);
            }
        }
        Self(partners)
    }

    /// `None` where the coordinates are better left as they are.
    pub fn recompute(&self, cx: &mut Context<'_>, coordinates: &[Value]) -> Option<Tap> {
        let (function, &[x, y]) = (cx.function, coordinates) else { return None };
        let is_own = self.0.get(&x)?.is_some() && self.0.get(&y)?.is_some();
        let [first, second] = alike(function, x, y)?;
        let is_whole = |it: Affine| it.scale != 0.0 && (it.step.is_none() || it.scale.abs() != 1.0);
        let is_one_instruction = first.scale == second.scale || is_whole(first) && is_whole(second);
        if is_own && is_one_instruction || [first.scale, second.scale] == [0.0; 2] {
            return None;
        }
        let lanewise = |sources: [Source; 2]| Argument::new(Role::Lanewise, sources);
        let bases = lanewise([first, second].map(|it| cx.source(it.base)));
        let scales = lanewise([first, second].map(|it| Source::Literal(it.scale.to_bits())));
        let (opcode, arguments) = match first.step.or(second.step) {
            Some(any) => {
                let steps = lanewise([first, second].map(|it| cx.source(it.step.unwrap_or(any))));
                (Opcode::Mad, ArrayVec::from([steps, scales, bases]))
            }
            None => (Opcode::Add, ArrayVec::from_iter([bases, scales])),
        };
        cx.enter(if first.scale == 0.0 { y } else { x });
        let results = [(); 2].map(|()| cx.out.code.new_scalars(1));
        let instruction = cx.instruction(Kind::Packable, opcode).giving(results[0]).giving(results[1]);
        Some(Tap { instruction, arguments, coordinates: Argument::new(Role::Positional, results.map(Source::from)) })
    }
}

/// Forms of two values that one instruction can compute.
fn alike(function: &Function, x: Value, y: Value) -> Option<[Affine; 2]> {
    let is_vector = |a: Value, b: Value| a == b || function.side_by_side(a, b);
    let agree = |[first, second]: &[Affine; 2]| {
        is_vector(first.base, second.base)
            && match (first.step, second.step) {
                (Some(a), Some(b)) => is_vector(a, b),
                (Some(_), None) => second.scale == 0.0,
                (None, Some(_)) => first.scale == 0.0,
                (None, None) => true,
            }
    };
    let seconds = forms(function, y);
    forms(function, x).into_iter().flat_map(|first| seconds.iter().map(move |&second| [first, second])).find(agree)
}

fn forms(function: &Function, value: Value) -> ArrayVec<Affine, 3> {
    let is_loose = |it: Value| function.rules == Rules::Relaxed && !function[it].is_precise();
    let mut forms = ArrayVec::new();
    if is_loose(value)
        && let Some([left, right]) = function.matches(value, Op::FAdd)
    {
        for (base, term) in [(left, right), (right, left)] {
            let (term, sign) = function.matches(term, Op::FNeg).map_or((term, 1.0), |[inner]| (inner, -1.0));
            let scaled = function.matches(term, Op::FMul).filter(|&[_, scale]| function.constant(scale).is_some());
            let (step, scale) = match scaled {
                Some([step, scale]) => (Some(step), function.float_constant(scale)),
                None if function.constant(term).is_none() => (Some(term), function.float_constant(term)),
                None => (None, function.float_constant(term)),
            };
            forms.push(Affine { base, step, scale: sign * scale.unwrap_or(1.0) as f32 });
        }
        // A product is a step, and no base.
        forms.sort_by_key(|form: &Affine| form.scale.abs() == 1.0);
    }
    forms.push(Affine { base: value, step: None, scale: 0.0 });
    forms
}
