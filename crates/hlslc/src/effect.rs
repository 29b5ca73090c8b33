//! Effects: one checked file, and the rest of the pipeline for each shader in it.

use hlslc_base::intern::Interner;
use hlslc_base::source::Location;
use hlslc_bytecode::CompileFlags;
use hlslc_bytecode::d3d9::Shader;
use hlslc_diagnostics::message::api::promoted;

use hlslc_diagnostics::message::d3d9::preshader_too_large;
use hlslc_diagnostics::{Diagnostic, Diagnostics, Reported};
use hlslc_fx::preshader::Hoisted;
use hlslc_ir::{Liveness, Module};
use hlslc_opt::Subject;
use hlslc_sema::tree::effect::Compile;
use hlslc_sema::tree::{Entry, ExpressionId, FunctionId, Program, VariableId};
use hlslc_target::{Model, Stage, Target};

use crate::back_end::{self, d3d9};
use crate::job::{BackEnd, Job, Optimised, optimised};
use crate::options::{Dialect, FlowControl, Optimization, Options, Profile};
use crate::session::Session;
use crate::{assembly, settings};

pub fn compile(
    program: &Program,
    names: &Interner,
    options: &Options,
    session: &mut Session,
) -> Result<Vec<u8>, Reported> {
    let input = hlslc_fx::Checked {
        program,
        names,
        model: options.profile.0.model,
        is_child: options.child_effect,
        allows_slow_operations: options.allow_slow_effect_operations || options.relaxed,
    };
    Ok(hlslc_fx::build(input, &mut Pipeline { program, names, options, session })?.to_bytes())
}

struct Pipeline<'a> {
    program: &'a Program,
    names: &'a Interner,
    options: &'a Options,
    session: &'a mut Session,
}

impl Pipeline<'_> {
    fn entry(
        &mut self,
        call: (FunctionId, &[(VariableId, ExpressionId)]),
        options: &Options,
    ) -> Result<Entry, Reported> {
        let diagnostics = &mut self.session.diagnostics;
        hlslc_sema::entry_with_arguments(self.program, self.names, call, &settings::checker(options), diagnostics)
    }
}

impl hlslc_fx::Compiler for Pipeline<'_> {
    fn diagnostics(&mut self) -> &mut Diagnostics {
        &mut self.session.diagnostics
    }

    fn shader(&mut self, &Compile { profile, function, ref arguments, .. }: &Compile) -> Result<Vec<u8>, Reported> {
        let (written, profile) = (profile, profile.without_version_1());
        if profile != written && self.options.dialect == Dialect::BackwardsCompatible {
            self.session.diagnostics.push(promoted(Location::NONE));
        }
        let options = Options { profile: Profile(profile), ..self.options.clone() };
        self.session.clock.lap("generate");
        let entry = self.entry((function, arguments), &options)?;
        let checked = hlslc_lower::Checked { program: self.program, names: self.names, entry: &entry };
        let back_end = if profile.is_direct3d9() && !options.no_preshaders {
            &WITH_PRESHADER
        } else {
            back_end::find(&options, &mut self.session.diagnostics)?
        };
        let bytecode = Job { checked, options: &options }.run(back_end, self.session)?;
        self.session.budget.charge(bytecode.len());
        Ok(bytecode)
    }

    fn assemble(&mut self, lines: &[(&str, Location)], location: Location) -> Result<Vec<u8>, Reported> {
        assembly::block(lines, location, &mut self.session.diagnostics)
    }

    fn expression(&mut self, function: FunctionId) -> Result<(Module, Liveness), Reported> {
        // The model decides how uniforms lie in registers.
        let model = if self.options.profile.0.is_direct3d9() { Model::V3_0 } else { Model::V5_0 };
        let options = Options {
            profile: Profile(hlslc_target::Profile::new(Stage::Vertex, model)),
            flow_control: FlowControl::Avoid,
            optimization: Optimization::Level1,
            ..self.options.clone()
        };
        let entry = self.entry((function, &[]), &options)?;
        let checked = hlslc_lower::Checked { program: self.program, names: self.names, entry: &entry };
        let (job, target) = (Job { checked, options: &options }, &Target::dxbc(options.profile.0));
        let Optimised { module, mut liveness } = optimised(job, target, &[], self.session)?;
        Ok((module, liveness.swap_remove(0)))
    }
}

const WITH_PRESHADER: BackEnd =
    BackEnd { write: |job, code, session| d3d9::fit(job, code, session, with_preshader), ..d3d9::BACK_END };

/// If the shader does not fit its profile, its arithmetic on uniforms moves to a preshader.
fn with_preshader(legal: &mut d3d9::Legal<'_>) -> Result<Vec<u8>, Diagnostic> {
    let refusal = match legal.generate(CompileFlags::empty()) {
        Ok(bytecode) => return Ok(bytecode),
        Err(refusal) => refusal,
    };
    let (target, Optimised { module, liveness }) = (&legal.target(), &mut legal.code);
    let (interface, function, liveness) = (&mut module.interface, &mut module.bodies[0].function, &mut liveness[0]);
    let hoisted = Hoisted::plan(interface, function, liveness).ok_or(refusal)?;
    let results = hoisted.declare(interface);
    let options = &settings::optimiser(legal.job.options, target, interface);
    *function = hlslc_d3d9::read_precomputed(Subject { function, liveness, options }, results, &hoisted.words);
    *liveness = Liveness::of(function);

    let mut shader = Shader::read(&legal.generate(CompileFlags::empty())?).expect("the shader has just been written");
    hoisted.attach(&mut shader);
    shader.to_bytes().ok_or_else(|| preshader_too_large(legal.job.location()))
}
