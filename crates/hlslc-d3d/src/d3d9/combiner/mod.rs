//! ps_1_1 to ps_1_4. These are colour combiners with almost no swizzles, so they have a selector of their own that
//! works on whole vectors, from the output back. What it cannot map is an error.

mod registers;
mod select;

use hlslc_base::diagnostic::{Code, Diagnostic};
use hlslc_base::interface::Interface;
use hlslc_base::source::Location;
use hlslc_bytecode::d3d9::{Instruction, Opcode, Register, RegisterFile, Shader, validate};
use hlslc_ir::Op;

use self::select::Selector;
use super::uniforms::{Uniforms, uses};
use super::varyings::Varyings;
use super::{Input, Result, limits};

const NOT_IN_PROFILE: Code = Code(4532);

fn refuse<T>(input: Input<'_>, location: Location, why: &str) -> Result<T> {
    let location = if location == Location::NONE { input.location } else { location };
    let message = format!("cannot map expression to {} instruction set: {why}", input.interface.profile);
    Err(Box::new(Diagnostic::error(NOT_IN_PROFILE, location, message)))
}

/// Before ps_1_4 a sampler must have the number of its coordinates. This asks for that, where the source leaves it open.
pub(super) fn tie_samplers(input: Input<'_>) -> Interface {
    let (function, mut interface) = (input.function, input.interface.clone());
    for sample in uses(input).1.into_iter().filter(|_| input.capabilities.version.minor < 4) {
        let first = &function[function.access(sample.value).coordinates[0]];
        let number = (first.op == Op::Input).then(|| interface.inputs[first.varying().varying].semantic_index);
        let requested = &mut interface.resources[sample.sampler.0].requested_register;
        *requested = requested.or(number.and_then(|number| number.checked_sub(sample.sampler.1)));
    }
    interface
}

pub(super) fn program(input: Input<'_>, varyings: &Varyings, uniforms: &Uniforms) -> Result<Shader> {
    let (function, mut color) = (input.function, [None; 4]);
    for value in function.values().filter(|&value| input.liveness.is_live(value)) {
        match function[value].op {
            Op::Output => {
                let place = function[value].varying();
                if varyings.outputs[place.varying].is_some_and(|port| port.register == Register::DEPTH) {
                    return refuse(input, function.location(value), "it cannot write the depth");
                }
                color[usize::from(place.component)] = Some(function.operand(value, 1));
            }
            Op::Discard => return refuse(input, function.location(value), "it cannot discard by a computed value"),
            _ => {}
        }
    }
    let mut selector = Selector::new(input, varyings, uniforms);
    selector.first_phase()?;
    let result = selector.computed(color)?;
    let (mut shader, homes) = selector.finish();
    registers::assign(&mut shader, homes, result, input.capabilities);
    let reads_color = |it: &Instruction| it.sources.iter().any(|it| it.register.file == RegisterFile::Input);
    if shader.instructions.rsplit(|it| it.opcode == Opcode::Phase).skip(1).flatten().any(reads_color) {
        return refuse(input, input.location, "texture coordinates cannot depend on an input colour");
    }
    validate(&shader, input.capabilities).map_err(|fault| limits::explain(input, fault))?;
    Ok(shader)
}
