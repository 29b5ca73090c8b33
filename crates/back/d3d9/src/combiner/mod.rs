//! ps_1_1 to ps_1_4. These are colour combiners with almost no swizzles, so they have a selector of their own that
//! works on whole vectors, from the output back. What it cannot map is an error.

mod patterns;
mod program;
mod registers;
mod select;
mod stages;

use hlslc_bytecode::d3d9::{
    Constant, Destination, Instruction, Opcode, Register, RegisterFile, Shader, Source, validate,
};
use hlslc_bytecode::{Lane, Swizzle};
use hlslc_diagnostics::message::d3d9 as message;
use hlslc_ir::{Op, Value};

use self::patterns::Patterns;
use self::program::{Program, refuse};
use self::select::{Selector, Vector, vector_of};
use self::stages::Addressing;
use super::select::kill_tests;
use super::uniforms::Uses;
use super::varyings::Varyings;
use super::{limits, table};
use crate::unit::{Result, Unit};

/// The temporary whose first two lanes `texdepth` divides.
const DEPTH_REGISTER: u32 = 5;
/// How many lanes a sample or a `texkill` reads of a register.
const AXES: usize = 3;

/// What a shader does.
#[derive(Default)]
struct Results {
    color: Vector,
    depth: Option<Value>,
    /// Each discard, and the numbers that make it happen if one is negative.
    kills: Vec<(Value, Vec<Value>)>,
}

impl Results {
    fn of(unit: Unit<'_>, varyings: &Varyings) -> Result<Self> {
        let (function, mut results) = (unit.function, Self::default());
        for value in unit.liveness.values() {
            match function[value].op {
                Op::Output => {
                    let (place, stored) = (function[value].varying(), Some(function.operand(value, 1)));
                    match varyings.outputs[place.varying].map(|port| port.register) {
                        Some(Register::DEPTH) => results.depth = stored,
                        _ => results.color[usize::from(place.component)] = stored,
                    }
                }
                Op::Discard => match kill_tests(function, value).into_iter().collect::<Option<Vec<_>>>() {
                    Some(tested) if tested.len() <= AXES => results.kills.push((value, tested)),
                    _ => return refuse(unit, function.location(value), message::clips_by_too_many),
                },
                _ => {}
            }
        }
        Ok(results)
    }
}

pub(super) fn generate(unit: Unit<'_>, varyings: &Varyings) -> Result<(Shader, Vec<Constant>)> {
    let patterns = Patterns { function: unit.function, varyings, version: unit.capabilities.into() };
    let tied = if patterns.has_phases() { None } else { Some(stages::tie_samplers(unit, patterns)) };
    let unit = Unit { interface: tied.as_ref().unwrap_or(unit.interface), ..unit };
    let ((uniforms, constants), results) = (table::place(unit)?, Results::of(unit, varyings)?);
    let mut selector = Selector::new(Program::new(unit, patterns, &uniforms));
    if patterns.has_phases() {
        first_phase(&mut selector, &results)?;
    } else {
        kill_and_replace_depth(&mut selector.program, &results)?;
    }
    let color = selector.computed(results.color)?;
    let (mut shader, homes) = selector.program.finish();
    if !registers::assign(&mut shader, homes, color, unit.capabilities) {
        return refuse(unit, unit.location, message::register_contested);
    }
    let reads_color = |it: &Instruction| it.sources.iter().any(|it| it.register.file == RegisterFile::Input);
    if shader.instructions.rsplit(|it| it.opcode == Opcode::Phase).skip(1).flatten().any(reads_color) {
        return refuse(unit, unit.location, message::addresses_by_color);
    }
    validate(&shader, unit.capabilities).map_err(|fault| limits::explain(unit, fault))?;
    Ok((shader, constants))
}

/// The `t#` register whose three lanes a discard tests.
fn killing_coordinates(patterns: Patterns<'_>, tested: &[Value]) -> Option<Register> {
    if tested.len() == AXES { patterns.coordinates(tested) } else { None }
}

/// Before ps_1_4 these take stages of their own.
fn kill_and_replace_depth(program: &mut Program<'_>, results: &Results) -> Result<()> {
    for (kill, tested) in &results.kills {
        let Some(register) = killing_coordinates(program.patterns, tested) else {
            return program.refuse(*kill, message::clips_by_computed);
        };
        program.address(*kill, Opcode::TexKill, Destination::whole(register), &[])?;
    }
    let Some(depth) = results.depth else { return Ok(()) };
    match Addressing::of_depth(program.patterns, depth) {
        Some(addressing @ Addressing { stage: Some(last), .. }) => {
            program.address_stages(depth, &addressing, last).map(drop)
        }
        _ => program.refuse(depth, message::depth_is_no_quotient),
    }
}

/// In ps_1_4, computes what the texture instructions of the second phase read, and starts that phase if there is any.
fn first_phase(selector: &mut Selector<'_>, results: &Results) -> Result<()> {
    let (unit, patterns) = (selector.program.unit, selector.program.patterns);
    let (mut coordinates, mut later) = (Vec::new(), Vec::new());
    for sample in Uses::of(unit).samples.into_iter().map(|sample| sample.value) {
        if selector.program.direct_source(sample).is_none() {
            coordinates.push((sample, three_lanes(selector, unit.function.access(sample).coordinates)?));
        }
    }
    for (kill, tested) in &results.kills {
        let register = killing_coordinates(patterns, tested).map_or_else(|| three_lanes(selector, tested), Ok)?;
        later.push((*kill, Opcode::TexKill, register));
    }
    if let Some(depth) = results.depth {
        later.push((depth, Opcode::TexDepth, depth_fraction(selector, depth)?));
    }
    if !coordinates.is_empty() || later.iter().any(|(.., register)| register.is_temporary()) {
        selector.end_phase();
    }
    selector.program.coordinates.extend(coordinates);
    for (value, opcode, register) in later {
        selector.program.address(value, opcode, Destination::whole(register), &[])?;
    }
    Ok(())
}

/// A temporary with these values, and the first of them again in what is left of three lanes.
fn three_lanes(selector: &mut Selector<'_>, values: &[Value]) -> Result<Register> {
    let register = selector.program.temporary(None);
    if let &[only] = values {
        return selector.fill(register, vector_of(&[only; AXES])).map(|()| register);
    }
    selector.fill(register, vector_of(values))?;
    if values.len() < AXES {
        let first = Source::from(register).swizzled(Swizzle::splat(Lane::X));
        selector.program.compute(Opcode::Mov, Destination::new(register, Lane::Z.into()), &[first]);
    }
    Ok(register)
}

fn depth_fraction(selector: &mut Selector<'_>, depth: Value) -> Result<Register> {
    let register = selector.program.temporary(Some(DEPTH_REGISTER));
    if let Some(fraction) = selector.program.patterns.quotient(depth) {
        return selector.fill(register, vector_of(&fraction)).map(|()| register);
    }
    selector.fill(register, vector_of(&[depth]))?;
    let one = selector.program.literal([Some(1.0_f32.to_bits()); 4]);
    selector.program.compute(Opcode::Mov, Destination::new(register, Lane::Y.into()), &[one]);
    Ok(register)
}
