//! Selects samples, discards and the writing of outputs.

use arrayvec::ArrayVec;
use hlslc_bytecode::Lane;
use hlslc_bytecode::d3d9::{self, Level9, Opcode, Operation, Register, RegisterFile};
use hlslc_ir::{Function, Op, Value};
use hlslc_machine::{Argument, Kind, Outcome, Role, Source, WIDTH};
use smallvec::SmallVec;

use super::context::Context;
use super::taps::Taps;
use crate::machine::{Indexed, Instruction};

pub(super) fn sample(cx: &mut Context<'_>, taps: &Taps, value: Value) {
    let Some(first) = cx.out.demanded(value) else { return };
    let (function, access) = (cx.function, cx.function.access(value));
    let (opcode, control) = match function[value].op {
        Op::SampleBias => (Opcode::Tex, d3d9::Instruction::BIAS),
        Op::SampleLevel => (Opcode::TexLevel, 0),
        Op::SampleGradient => (Opcode::TexGradient, 0),
        _ => (Opcode::Tex, if access.level.is_some() { d3d9::Instruction::PROJECT } else { 0 }),
    };
    let mut instruction = cx.instruction(Kind::Whole, Operation { control, ..opcode.into() });
    instruction.results.extend((0..WIDTH as u32).map(|at| Outcome { component: at, ..first.plus(at).into() }));
    // A line is sampled as a plane. What a shadow map compares with is the third coordinate.
    let axes =
        |values: &[Value]| values.iter().copied().cycle().take(values.len().max(2)).collect::<ArrayVec<_, WIDTH>>();
    let tap = taps.recompute(cx, access.coordinates);
    let mut coordinates = tap.as_ref().map_or_else(|| cx.vector(axes(access.coordinates)), |it| it.coordinates.clone());
    // Any second coordinate will do for a line, and an input that is read as it lies needs no swizzle.
    if let (&[x], Source::Register(input, Lane::X, modifier), Op::Sample) =
        (access.coordinates, coordinates.lanes[0], function[value].op)
        && function[x].op == Op::Input
        && cx.unit.interface.inputs[function[x].varying().varying].components > 1
    {
        coordinates.lanes[1] = Source::Register(input, Lane::Y, modifier);
    }
    coordinates.lanes.extend(access.level.into_iter().chain(access.reference).map(|it| cx.source(it)));
    let mut arguments = ArrayVec::<Argument, 4>::from_iter([coordinates]);
    let sampler = cx.lane_of(RegisterFile::Sampler.at(cx.uniforms.registers[value]), Lane::X);
    arguments.push(Argument::single(Role::Bare, sampler));
    if opcode == Opcode::TexGradient {
        arguments.extend([access.ddx, access.ddy].map(|gradient| cx.vector(axes(gradient))));
    }
    cx.out.push(instruction, arguments);
    tap.into_iter().for_each(|tap| cx.out.push(tap.instruction, tap.arguments));
}

/// The numbers that make a discard happen if one is negative. `None` stands for one that always is.
pub(crate) fn kill_tests(function: &Function, discard: Value) -> ArrayVec<Option<Value>, WIDTH> {
    let (mut pending, mut tested) =
        (SmallVec::<[Value; WIDTH]>::from_slice(function.operands(discard)), ArrayVec::new());
    while let Some(condition) = pending.pop() {
        match function.matches(condition, Op::Or) {
            Some([first, second]) => pending.extend([second, first]),
            None => tested.push(function.matches(condition, Op::FLt).map(|[number, _]| number)),
        }
    }
    // The builder puts the operands of an `or` in an order of its own.
    tested.sort_unstable();
    tested
}

pub(super) fn discard(cx: &mut Context<'_>, value: Value) {
    let tests = kill_tests(cx.function, value).into_iter();
    let source = |number: Option<Value>| number.map_or(Source::Literal((-1.0_f32).to_bits()), |it| cx.source(it));
    let tested: ArrayVec<Source, WIDTH> = tests.map(source).collect();
    let lanes = (0..WIDTH).map(|lane| tested[lane.min(tested.len() - 1)]);
    let instruction = Instruction::new(Kind::Whole, Opcode::TexKill);
    cx.out.push(instruction, [Argument::new(Role::Positional, lanes)]);
}

/// Writes every output, at the end of the program.
pub(super) fn outputs(cx: &mut Context<'_>) {
    let (function, mut registers) = (cx.function, Vec::<(Register, [Option<Source>; WIDTH])>::new());
    for store in function.values().filter(|&value| function[value].op == Op::Output) {
        let place = function[store].varying();
        let port = cx.varyings.outputs[place.varying].expect("what is written has a port");
        let at = registers.iter().position(|(register, _)| *register == port.register).unwrap_or_else(|| {
            registers.push((port.register, [None; WIDTH]));
            registers.len() - 1
        });
        let lane = Level9::lane(cx.unit.placement.rows(place.signature)[place.varying], place.component);
        registers[at].1[lane.index()] = Some(cx.source(function.operand(store, 1)));
    }
    for (register, lanes) in registers.into_iter().rev() {
        match (register, lanes, cx.uniforms.position_offset) {
            (Register::POSITION, [Some(x), Some(y), z, Some(w)], Some(offset)) => {
                let moved = [0, 1].map(|_| cx.out.code.new_scalars(1));
                write(cx, register, [Some(moved[0].into()), Some(moved[1].into()), z, Some(w)]);
                for (lane, source) in [(Lane::Y, y), (Lane::X, x)] {
                    let offset = cx.lane_of(RegisterFile::Constant.at(offset), lane);
                    cx.lanewise(Opcode::Mad, moved[lane.index()], &[w, offset, source]);
                }
            }
            _ => write(cx, register, lanes),
        }
    }
}

fn write(cx: &mut Context<'_>, register: Register, mut lanes: [Option<Source>; WIDTH]) {
    let capabilities = cx.unit.capabilities;
    let (mut instruction, role) = if register.is_scalar_output() {
        (cx.instruction(Kind::Whole, Opcode::Mov), Role::Scalar)
    } else if capabilities.is_pixel() && capabilities.version.major < 3 {
        // A colour is written once, whole, by a `mov`. Microsoft's linker may make one of a function's output.
        let last = if capabilities.is_function { lanes.iter().rposition(Option::is_some) } else { None };
        lanes[..=last.unwrap_or(WIDTH - 1)].iter_mut().for_each(|lane| _ = lane.get_or_insert(Source::Literal(0)));
        (cx.instruction(Kind::Whole, Opcode::Mov), Role::Positional)
    } else {
        (Instruction::new(Kind::Copy, Opcode::Mov), Role::Lanewise)
    };
    instruction.target = Some(cx.out.intern(Indexed { register, index: None }));
    for lane in Lane::ALL.into_iter().filter(|lane| lanes[lane.index()].is_some()) {
        instruction.results.push(Outcome { lane, ..cx.out.code.new_scalars(1).into() });
    }
    cx.out.push(instruction, [Argument::new(role, lanes.into_iter().flatten())]);
}
