//! The stages of a compilation, in order.

use hlslc_base::diagnostic::{Code, Reported};
use hlslc_base::source::Location;
use hlslc_bytecode::dxbc::Shader;
use hlslc_syntax::Input;

use crate::{Options, Session};

pub fn compile(input: Input<'_>, options: &Options, session: &mut Session) -> Result<Vec<u8>, Reported> {
    let _ast = hlslc_syntax::parse(input, options.profile.0.model, &mut session.sources, &mut session.diagnostics)?;
    let message = format!("compiling for {} is not built yet", options.profile.0);
    Err(session.diagnostics.error(Code::NOT_BUILT, Location::NONE, message))
}

pub fn disassemble(bytecode: &[u8], session: &mut Session) -> Result<String, Reported> {
    const INVALID_BYTECODE: Code = Code(8000);
    let shader = Shader::read(bytecode).map_err(|error| format!("cannot read the bytecode: {error}"));
    Ok(shader.map_err(|message| session.diagnostics.error(INVALID_BYTECODE, Location::NONE, message))?.to_string())
}
