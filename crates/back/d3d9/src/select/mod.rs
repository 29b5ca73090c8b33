//! Instruction selection for Direct3D 9: legalised IR to scalar machine instructions.

mod arithmetic;
mod context;
mod flow;
mod taps;
mod transfer;

use hlslc_base::id::IdVec;
use hlslc_bytecode::d3d9::{Opcode, Register, RegisterFile};
use hlslc_ir::Op;
use hlslc_machine::{Argument, InstructionId, Kind, RegisterId, Role, ScalarId, Source};

use self::arithmetic::Macros;
pub(super) use self::arithmetic::end_of;
use self::context::Context;
use self::taps::Taps;
pub(super) use self::transfer::kill_tests;
use super::lanes;
use super::uniforms::Uniforms;
use super::varyings::Varyings;
use crate::machine::{Code, Instruction};
use crate::strategy::Strategy;
use crate::unit::Unit;

/// One `mov` serves about so many reads of literals.
const MOST_RIVALS: u32 = 4;

/// The constant registers that often meet another constant in an instruction, which can read only one.
pub(super) fn contested_constants(code: &Code) -> Vec<Register> {
    let mut rivals = IdVec::<RegisterId, u32>::filled(code.registers.len(), 0);
    for &id in &code.order {
        let sources = || code.arguments_of(id).iter().filter_map(|argument| argument.lanes.first().copied());
        let uniform = |source| match source {
            Source::Register(id, ..) if code.registers[id].register.file == RegisterFile::Constant => Some(id),
            _ => None,
        };
        for own in sources().filter_map(uniform) {
            let is_rival = |it| matches!(it, Source::Literal(_)) || uniform(it).is_some_and(|other| other != own);
            rivals[own] += u32::from(sources().any(is_rival));
        }
    }
    rivals.enumerate().filter(|&(_, &count)| count > MOST_RIVALS).map(|(id, _)| code.registers[id].register).collect()
}

pub(super) fn select(unit: Unit<'_>, varyings: &Varyings, uniforms: &Uniforms, strategy: Strategy) -> Code {
    let (function, mut cx) = (unit.function, Context::new(unit, varyings, uniforms));
    let mut macros = Macros::new(unit, strategy);
    let taps = if strategy.recomputes_taps { Taps::of(unit) } else { Taps::default() };
    while let Some(value) = cx.out.previous() {
        cx.enter(value);
        match function[value].op {
            op if op.is_control() => flow::select(&mut cx, value),
            Op::Discard => transfer::discard(&mut cx, value),
            op if op.is_access() => transfer::sample(&mut cx, &taps, value),
            _ => macros.select(&mut cx, value),
        }
    }
    while let Some(value) = cx.out.preloaded.pop() {
        cx.move_to_temporary(value);
    }
    let mut code = cx.out.finish();
    repeat_results(&mut code, unit);
    code
}

/// Where an argument that takes no swizzle has one scalar in several lanes, computes it into each of them.
fn repeat_results(code: &mut Code, unit: Unit<'_>) {
    let mut definers: IdVec<ScalarId, Option<InstructionId>> = IdVec::filled(code.scalar_count, None);
    for id in std::mem::take(&mut code.order) {
        code.order.push(id);
        let instruction = &code.instructions[id];
        if let (&[result], Kind::Packable | Kind::Whole) = (&instruction.results[..], instruction.kind) {
            definers[result.scalar] = if lanes::has_fixed_results(instruction) { None } else { Some(id) };
        }
        if !lanes::takes_no_swizzle(instruction, unit.capabilities) {
            continue;
        }
        move_repeats(code, id, |scalar| definers.get(scalar).is_some_and(Option::is_some));
        let sources = code.arguments_of(id)[0].lanes.clone();
        for (lane, &source) in sources.iter().enumerate().filter(|&(lane, it)| sources[..lane].contains(it)) {
            let definer = source.scalar().and_then(|scalar| *definers.get(scalar)?);
            let Some(definer) = definer.filter(|&it| !code.instructions[it].results.is_full()) else { continue };
            let twin = code.new_scalars(1);
            code.instructions[definer].results.push(twin.into());
            for argument in code.arguments_mut(definer).iter_mut().filter(|argument| argument.role == Role::Lanewise) {
                argument.lanes.push(argument.lanes[0]);
            }
            code.arguments_mut(id)[0].lanes[lane] = Source::Temporary(twin, source.modifier());
        }
    }
}

/// The same by a `mov`, for a source that cannot be computed twice, unless the argument is one operand anyway. `user`
/// is last in the order.
fn move_repeats(code: &mut Code, user: InstructionId, can_repeat: impl Fn(ScalarId) -> bool) {
    let sources = code.arguments_of(user)[0].lanes.clone();
    let is_repeated =
        |lane: usize| !sources[lane].scalar().is_some_and(&can_repeat) && sources[..lane].contains(&sources[lane]);
    let Some(repeated) = (0..sources.len()).find(|&lane| is_repeated(lane)).map(|lane| sources[lane]) else { return };
    let lanes = (0..sources.len()).filter(|&lane| sources[lane].goes_with(repeated, |a, b| a == b));
    if lanes.clone().count() == sources.len() {
        return;
    }
    let mut copy =
        Instruction { block: code.instructions[user].block, ..Instruction::new(Kind::Packable, Opcode::Mov) };
    for lane in lanes.clone() {
        let scalar = code.new_scalars(1);
        copy.results.push(scalar.into());
        code.arguments_mut(user)[0].lanes[lane] = scalar.into();
    }
    let copy = code.add(copy, [Argument::new(Role::Lanewise, lanes.map(|lane| sources[lane]))]);
    code.order.insert(code.order.len() - 1, copy);
}
