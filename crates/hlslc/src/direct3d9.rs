//! The end of the pipeline for shader models 1 to 3, and for the second program of a level 9 shader.

use hlslc_base::source::Location;
use hlslc_bytecode::d3d9::{ConstantTable, Shader};
use hlslc_container::{Chunk, Container, Tag};
use hlslc_d3d9::{self as d3d9, Unit};
use hlslc_diagnostics::message::d3d9 as message;
use hlslc_diagnostics::{Code, Diagnostic, Reported};
use hlslc_fx::preshader::Hoisted;
use hlslc_interface::Placement;
use hlslc_ir::{Liveness, Module, Op};
use hlslc_opt::Subject;
use hlslc_target::{Capabilities, Model, Profile, Stage, Target};

use crate::pipeline::{CREATOR, optimised};
use crate::{Dialect, Options, Session, settings};

/// fxc records this flag (`D3DCOMPILE_NO_PRESHADER`) for every shader outside an effect.
const NO_PRESHADER: u32 = 1 << 8;
const PROMOTED: Code = Code(3561);

/// With `/Gec` fxc compiles a version 1 pixel shader as `ps_2_0`. Gives the options for that.
pub fn promoted(options: &Options, session: &mut Session) -> Option<Options> {
    let profile = without_version_1(options.profile.0);
    if profile == options.profile.0 || options.dialect != Dialect::BackwardsCompatible {
        return None;
    }
    session.diagnostics.warning(PROMOTED, Location::NONE, "with /Gec, ps_1_x is compiled as ps_2_0");
    Some(Options { profile: crate::Profile(profile), ..options.clone() })
}

/// `ps_2_0` for `ps_1_x`.
pub fn without_version_1(profile: Profile) -> Profile {
    let is_retired = profile.stage == Stage::Pixel && profile.model < Model::V2_0;
    if is_retired { Profile::new(Stage::Pixel, Model::V2_0) } else { profile }
}

pub fn compile(
    checked: hlslc_lower::Checked<'_>,
    options: &Options,
    session: &mut Session,
) -> Result<Vec<u8>, Reported> {
    fit(checked, options, session, |legal| legal.generate(NO_PRESHADER))
}

/// A shader of an effect. If it does not fit its profile, its arithmetic on uniforms moves to a preshader.
pub fn compile_with_preshader(
    checked: hlslc_lower::Checked<'_>,
    options: &Options,
    session: &mut Session,
) -> Result<Vec<u8>, Reported> {
    fit(checked, options, session, |legal| {
        let refusal = match legal.generate(0) {
            Ok(bytecode) => return Ok(bytecode),
            Err(refusal) => refusal,
        };
        let hoisted = legal.hoist().ok_or(refusal)?;
        let mut shader = Shader::read(&legal.generate(0)?).expect("the shader has just been written");
        hoisted.attach(&mut shader);
        shader.to_bytes().ok_or_else(|| message::preshader_too_large(legal.location))
    })
}

/// Compiles the entry point again, for Direct3D 9, and puts that first in the container. `placement` is the container's.
pub fn add_level9(
    bytecode: &[u8],
    placement: &Placement<'_>,
    checked: hlslc_lower::Checked<'_>,
    options: &Options,
    session: &mut Session,
) -> Result<Vec<u8>, Reported> {
    if options.profile.0.stage == Stage::Pixel && !options.relaxed {
        d3d9::check_level9(placement).map_err(|error| session.diagnostics.fail(error))?;
    }
    let data = &fit(checked, options, session, |legal| d3d9::generate_level9(legal.unit(placement)))?;
    let mut container = Container::read(bytecode).expect("the container has just been written");
    container.chunks.insert(0, Chunk { tag: Tag::LEVEL_9, data });
    Ok(container.to_bytes())
}

/// Gives what `generate` makes of the entry point. If that is too large, it tries again with a series for each sine.
fn fit(
    checked: hlslc_lower::Checked<'_>,
    options: &Options,
    session: &mut Session,
    generate: impl Fn(&mut Legal<'_>) -> Result<Vec<u8>, Diagnostic>,
) -> Result<Vec<u8>, Reported> {
    let capabilities = Capabilities::of(options.profile.0).expect("the profile has a Direct3D 9 program");
    let mut legal = Legal::new(checked, options, capabilities, session)?;
    let mut bytes = generate(&mut legal);
    if bytes.is_err() && legal.has_sincos() {
        let capabilities = Capabilities { has_sincos: false, ..capabilities };
        bytes = generate(&mut Legal::new(checked, options, capabilities, session)?);
    }
    bytes.map_err(|refusal| session.diagnostics.fail(refusal))
}

/// An entry point, optimised and legalised.
struct Legal<'a> {
    module: Module,
    liveness: Liveness,
    capabilities: Capabilities,
    target: Target,
    options: &'a Options,
    location: Location,
}

impl<'a> Legal<'a> {
    fn new(
        checked: hlslc_lower::Checked<'_>,
        options: &'a Options,
        capabilities: Capabilities,
        session: &mut Session,
    ) -> Result<Self, Reported> {
        let target = Target::direct3d9(options.profile.0, &capabilities);
        let (module, mut liveness) = optimised(checked, options, &target, d3d9::STEPS, session)?;
        let location = checked.program[checked.entry.function].location;
        Ok(Self { module, liveness: liveness.swap_remove(0), capabilities, target, options, location })
    }

    fn unit<'b>(&'b self, placement: &'b Placement<'b>) -> Unit<'b> {
        Unit {
            function: &self.module.bodies[0].function,
            liveness: &self.liveness,
            interface: placement.interface,
            placement,
            capabilities: &self.capabilities,
            is_partial_precision: self.options.partial_precision,
            location: self.location,
        }
    }

    fn has_sincos(&self) -> bool {
        let function = &self.module.bodies[0].function;
        function.values().any(|value| matches!(function[value].op, Op::Sin | Op::Cos))
    }

    fn generate(&self, flags: u32) -> Result<Vec<u8>, Diagnostic> {
        let flags = settings::recorded_flags(self.options) | flags;
        let table = ConstantTable { creator: CREATOR.to_owned(), flags, ..ConstantTable::default() };
        d3d9::generate(self.unit(&Placement::new(&self.module.interface)), table)
    }

    fn hoist(&mut self) -> Option<Hoisted> {
        let (interface, function) = (&mut self.module.interface, &mut self.module.bodies[0].function);
        let hoisted = Hoisted::plan(interface, function, &self.liveness)?;
        let results = hoisted.declare(interface);
        let options = &settings::optimiser(self.options, &self.target, interface);
        *function =
            d3d9::read_precomputed(Subject { function, liveness: &self.liveness, options }, results, &hoisted.words);
        self.liveness = Liveness::of(function);
        Some(hoisted)
    }
}
