//! The errors for a shader that does not fit its profile, under fxc's numbers.

use hlslc_base::limits::DIRECT3D9_SIZE;
use hlslc_bytecode::d3d9::{Fault, GRADIENT_IN_DYNAMIC_FLOW, Limit, RegisterFile, Shader};
use hlslc_diagnostics::{Code, Diagnostic};

use super::Input;

/// Of two attempts, the one that came nearer to fitting.
pub(super) fn lesser(earlier: Option<Fault>, new: Fault) -> Fault {
    let excess = |fault: &Fault| match *fault {
        Fault::Over { count, most, .. } => 1000 * u64::from(count) / u64::from(most.max(1)),
        Fault::Illegal { .. } => 0,
    };
    earlier.filter(|earlier| excess(earlier) <= excess(&new)).unwrap_or(new)
}

pub(super) fn explain(input: Input<'_>, fault: Fault) -> Box<Diagnostic> {
    let profile = input.interface.profile;
    let (code, message) = match fault {
        Fault::Over { limit, count, most } => {
            let (code, what) = match limit {
                Limit::ArithmeticSlots => (5608, "arithmetic instruction slots"),
                Limit::Slots => (5609, "instruction slots"),
                Limit::TextureSlots => (5607, "texture instruction slots"),
                Limit::DependentReads => (5426, "levels of dependent texture reads"),
                Limit::NestedLoops => (4511, "levels of nested loops"),
                Limit::NestedBranches => (4511, "levels of nested branches"),
                Limit::Registers(RegisterFile::Temporary) => (4505, "temp registers"),
                Limit::Registers(RegisterFile::Constant) => (4507, "constant registers"),
                Limit::Registers(RegisterFile::Sampler) => (4510, "samplers"),
                Limit::Registers(RegisterFile::Integer) => (4508, "loop registers"),
                Limit::Registers(RegisterFile::Boolean) => (4550, "bool registers"),
                Limit::Registers(RegisterFile::Input | RegisterFile::Texture) => (4506, "input registers"),
                Limit::Registers(_) => (4571, "output registers"),
            };
            let message = format!(
                "Compiled shader code uses too many {what} ({count}). Max. allowed by the target ({profile}) is {most}."
            );
            (Code(code), message)
        }
        Fault::Illegal { rule: GRADIENT_IN_DYNAMIC_FLOW, .. } => {
            (Code(6077), format!("{profile} cannot take a gradient of a computed value inside dynamic flow control"))
        }
        Fault::Illegal { instruction, rule } => {
            (Code::INTERNAL, format!("internal error: instruction {instruction} is not valid in {profile}: {rule}"))
        }
    };
    Box::new(Diagnostic::error(code, input.location, message))
}

pub(super) fn table_too_large(input: Input<'_>) -> Box<Diagnostic> {
    let message = format!("the constant table is over the {} bytes that it can have", Shader::LARGEST_TABLE);
    Box::new(Diagnostic::error(Code(4507), input.location, message))
}

pub(super) fn too_large(input: Input<'_>) -> Box<Diagnostic> {
    let message = format!("the shader is too large: for Direct3D 9, it has over {DIRECT3D9_SIZE} scalar operations");
    Box::new(Diagnostic::error(Code::TOO_COMPLEX, input.location, message))
}

pub(super) fn is_far_too_long(fault: &Fault) -> bool {
    matches!(*fault, Fault::Over { limit: Limit::Slots | Limit::ArithmeticSlots, count, most } if count - most > most / 2)
}
