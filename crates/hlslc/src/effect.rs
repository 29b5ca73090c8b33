//! Effects: one checked file, and the rest of the pipeline for each shader in it.

use hlslc_base::intern::Interner;
use hlslc_base::source::Location;
use hlslc_diagnostics::{Diagnostics, Reported};
use hlslc_ir::{Liveness, Module};
use hlslc_sema::tree::effect::Compile;
use hlslc_sema::tree::{Entry, ExpressionId, FunctionId, Program, VariableId};
use hlslc_target::{Model, Stage};

use crate::{FlowControl, Optimization, Options, Profile, Session, assembly, direct3d9, pipeline, settings};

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
        // As fxc does, for it has no shader model 1 pixel shaders.
        let profile = direct3d9::without_version_1(profile);
        let options = Options { profile: Profile(profile), ..self.options.clone() };
        self.session.clock.lap("generate");
        let entry = self.entry((function, arguments), &options)?;
        let checked = hlslc_lower::Checked { program: self.program, names: self.names, entry: &entry };
        let bytecode = if profile.is_direct3d9() && !options.no_preshaders {
            direct3d9::compile_with_preshader(checked, &options, self.session)?
        } else {
            pipeline::shader(checked, &options, self.session)?
        };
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
        let (module, mut liveness) =
            pipeline::optimised(checked, &options, &settings::target(&options), &[], self.session)?;
        Ok((module, liveness.swap_remove(0)))
    }
}
