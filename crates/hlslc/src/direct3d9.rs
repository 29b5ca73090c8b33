//! The end of the pipeline for shader models 1 to 3, and for the second program of a level 9 shader.

use hlslc_base::capabilities::Capabilities;
use hlslc_base::diagnostic::{Code, Diagnostics, Reported};
use hlslc_base::interface::Interface;
use hlslc_base::source::Location;
use hlslc_bytecode::d3d9::{ConstantTable, Shader};
use hlslc_bytecode::dxbc::{Chunk, Container, Tag};
use hlslc_d3d::d3d9::{self, Input};
use hlslc_fx::preshader::Hoisted;
use hlslc_ir::{Liveness, Module};

use crate::pipeline::{CREATOR, optimised};
use crate::{Options, Session, settings};

/// fxc records this flag (`D3DCOMPILE_NO_PRESHADER`) for every shader outside an effect.
const NO_PRESHADER: u32 = 1 << 8;
const PRESHADER_TOO_LARGE: Code = Code(3536);

pub fn compile(checked: hlslc_lower::Input<'_>, options: &Options, session: &mut Session) -> Result<Vec<u8>, Reported> {
    Legal::new(checked, options, session)?.generate(NO_PRESHADER, &mut session.diagnostics)
}

/// A shader of an effect. If it does not fit its profile, its arithmetic on uniforms moves to a preshader.
pub fn compile_with_preshader(
    checked: hlslc_lower::Input<'_>,
    options: &Options,
    session: &mut Session,
) -> Result<Vec<u8>, Reported> {
    let mut legal = Legal::new(checked, options, session)?;
    if let Ok(bytecode) = legal.generate(0, &mut Diagnostics::default()) {
        return Ok(bytecode);
    }
    let hoisted = legal.hoist();
    let bytecode = legal.generate(0, &mut session.diagnostics)?;
    let mut shader = Shader::read(&bytecode).expect("the shader has just been written");
    hoisted.into_iter().for_each(|hoisted| hoisted.attach(&mut shader));
    let message = "the shader's preshader is too large";
    shader.to_bytes().ok_or_else(|| session.diagnostics.error(PRESHADER_TOO_LARGE, legal.location, message))
}

/// Compiles the entry point again, for Direct3D 9, and puts that first in the container. `interface` is the container's.
pub fn add_level9(
    bytecode: &[u8],
    interface: &Interface,
    checked: hlslc_lower::Input<'_>,
    options: &Options,
    session: &mut Session,
) -> Result<Vec<u8>, Reported> {
    if let Some(&plane) = checked.entry.attributes.clip_planes.first() {
        let message = "the 'clipplanes' attribute is not built yet for level 9";
        return Err(session.diagnostics.error(Code::NOT_BUILT, checked.program[plane].location, message));
    }
    let legal = Legal::new(checked, options, session)?;
    let data = &d3d9::generate_level9(Input { interface, ..legal.input() }, &mut session.diagnostics)?;
    let mut container = Container::read(bytecode).expect("the container has just been written");
    container.chunks.insert(0, Chunk { tag: Tag::LEVEL_9, data });
    Ok(container.to_bytes())
}

/// An entry point, optimised and legalised.
struct Legal<'a> {
    module: Module,
    liveness: Liveness,
    capabilities: Capabilities,
    options: &'a Options,
    location: Location,
}

impl<'a> Legal<'a> {
    fn new(checked: hlslc_lower::Input<'_>, options: &'a Options, session: &mut Session) -> Result<Self, Reported> {
        let capabilities = Capabilities::of(options.profile.0).expect("the profile has a Direct3D 9 program");
        let (module, mut liveness) = optimised(checked, options, Some(capabilities), session)?;
        let location = checked.program[checked.entry.function].location;
        Ok(Self { module, liveness: liveness.swap_remove(0), capabilities, options, location })
    }

    fn input(&self) -> Input<'_> {
        Input {
            function: &self.module.bodies[0].function,
            liveness: &self.liveness,
            interface: &self.module.interface,
            capabilities: &self.capabilities,
            is_partial_precision: self.options.partial_precision,
            location: self.location,
        }
    }

    fn generate(&self, flags: u32, diagnostics: &mut Diagnostics) -> Result<Vec<u8>, Reported> {
        let flags = settings::recorded_flags(self.options) | flags;
        let table = ConstantTable { creator: CREATOR.to_owned(), flags, ..ConstantTable::default() };
        d3d9::generate(self.input(), table, diagnostics)
    }

    fn hoist(&mut self) -> Option<Hoisted> {
        let (interface, function) = (&mut self.module.interface, &mut self.module.bodies[0].function);
        let hoisted = Hoisted::plan(interface, function, &self.liveness)?;
        let (optimiser, results) = (settings::optimiser(self.options, &[]), hoisted.declare(interface));
        *function = hlslc_opt::read_precomputed((function, &self.liveness), &optimiser, results, &hoisted.words);
        self.liveness = Liveness::of(function);
        Some(hoisted)
    }
}
