//! Selects samples, discards and the writing of outputs.

use arrayvec::ArrayVec;
use hlslc_bytecode::Lane;
use hlslc_bytecode::d3d9::{self, Level9, Opcode, Operation, Register, RegisterFile};
use hlslc_ir::{Function, Op, Value};
use hlslc_machine::{Argument, Kind, Outcome, Role, ScalarId, Source, WIDTH};
use smallvec::SmallVec;

use super::context::{Context, temporary};
use super::taps::Taps;
use crate::machine::Instruction;

pub(super) fn sample(context: &mut Context<'_>, taps: &Taps, value: Value) {
    let Some(first) = context.demanded(value) else { return };
    let (function, access) = (context.function, context.function.access(value));
    let (opcode, control) = match function[value].op {
        Op::SampleBias => (Opcode::Tex, d3d9::Instruction::BIAS),
        Op::SampleLevel => (Opcode::TexLevel, 0),
        Op::SampleGradient => (Opcode::TexGradient, 0),
        _ => (Opcode::Tex, if access.level.is_some() { d3d9::Instruction::PROJECT } else { 0 }),
    };
    let mut instruction = context.instruction(Kind::Whole, Operation { control, ..opcode.into() });
    let texel = |lane: usize| Outcome { component: lane as u32, ..ScalarId::new(first.index() + lane).into() };
    instruction.results.extend((0..WIDTH).map(texel));
    // A line is sampled as a plane. What a shadow map compares with is the third coordinate.
    let axes =
        |values: &[Value]| values.iter().copied().cycle().take(values.len().max(2)).collect::<ArrayVec<_, WIDTH>>();
    let tap = taps.recompute(context, access.coordinates);
    let mut coordinates = match &tap {
        Some(tap) => tap.coordinates.clone(),
        None => context.vector(axes(access.coordinates)),
    };
    // Any second coordinate will do for a line, and an input that is read as it lies needs no swizzle.
    if let (&[x], Source::Register(input, Lane::X, modifier), Op::Sample) =
        (access.coordinates, coordinates.lanes[0], function[value].op)
        && function[x].op == Op::Input
        && context.unit.interface.inputs[function[x].varying().varying].components > 1
    {
        coordinates.lanes[1] = Source::Register(input, Lane::Y, modifier);
    }
    coordinates.lanes.extend(access.level.into_iter().chain(access.reference).map(|it| context.source(it)));
    let mut arguments = ArrayVec::<Argument, 4>::from_iter([coordinates]);
    let sampler = context.lane_of(RegisterFile::Sampler.at(context.uniforms.registers[value]), Lane::X);
    arguments.push(Argument::single(Role::Bare, sampler));
    if opcode == Opcode::TexGradient {
        arguments.extend([access.ddx, access.ddy].map(|gradient| context.vector(axes(gradient))));
    }
    context.push(instruction, arguments);
    tap.into_iter().for_each(|tap| context.push(tap.instruction, tap.arguments));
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

pub(super) fn discard(context: &mut Context<'_>, value: Value) {
    let tests = kill_tests(context.function, value).into_iter();
    let source = |number: Option<Value>| number.map_or(Source::Literal((-1.0_f32).to_bits()), |it| context.source(it));
    let tested: ArrayVec<Source, WIDTH> = tests.map(source).collect();
    let lanes = (0..WIDTH).map(|lane| tested[lane.min(tested.len() - 1)]);
    let instruction = Instruction::new(Kind::Whole, Opcode::TexKill);
    context.push(instruction, [Argument::new(Role::Positional, lanes)]);
}

/// Writes every output, at the end of the program.
pub(super) fn outputs(context: &mut Context<'_>) {
    let (function, mut registers) = (context.function, Vec::<(Register, [Option<Source>; WIDTH])>::new());
    for store in function.values().filter(|&value| function[value].op == Op::Output) {
        let place = function[store].varying();
        let port = context.varyings.outputs[place.varying].expect("what is written has a port");
        let at = registers.iter().position(|(register, _)| *register == port.register).unwrap_or_else(|| {
            registers.push((port.register, [None; WIDTH]));
            registers.len() - 1
        });
        let lane = Level9::lane(context.unit.placement.rows(place.signature)[place.varying], place.component);
        registers[at].1[lane.index()] = Some(context.source(function.operand(store, 1)));
    }
    for (register, lanes) in registers.into_iter().rev() {
        match (register, lanes, context.uniforms.position_offset) {
            (Register::POSITION, [Some(x), Some(y), z, Some(w)], Some(offset)) => {
                let moved = [0, 1].map(|_| context.code.new_scalars(1));
                write(context, register, [Some(temporary(moved[0])), Some(temporary(moved[1])), z, Some(w)]);
                for (lane, source) in [(Lane::Y, y), (Lane::X, x)] {
                    let offset = context.lane_of(RegisterFile::Constant.at(offset), lane);
                    context.lanewise(Opcode::Mad, moved[lane.index()], &[w, offset, source]);
                }
            }
            _ => write(context, register, lanes),
        }
    }
}

fn write(context: &mut Context<'_>, register: Register, mut lanes: [Option<Source>; WIDTH]) {
    let capabilities = context.unit.capabilities;
    let (mut instruction, role) = if register.is_scalar_output() {
        (context.instruction(Kind::Whole, Opcode::Mov), Role::Scalar)
    } else if capabilities.is_pixel() && capabilities.version.major < 3 {
        // A colour is written once, whole, by a `mov`.
        lanes = lanes.map(|lane| lane.or(Some(Source::Literal(0))));
        (context.instruction(Kind::Whole, Opcode::Mov), Role::Positional)
    } else {
        (Instruction::new(Kind::Copy, Opcode::Mov), Role::Lanewise)
    };
    instruction.target = Some(context.register(register, None));
    for lane in Lane::ALL.into_iter().filter(|lane| lanes[lane.index()].is_some()) {
        instruction.results.push(Outcome { lane, ..context.code.new_scalars(1).into() });
    }
    context.push(instruction, [Argument::new(role, lanes.into_iter().flatten())]);
}
