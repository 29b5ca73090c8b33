//! The one loop of attempts, and the bodies of each.

use hlslc_base::limits::{COMPILATION_FUEL, MOST_ATTEMPTS};
use hlslc_diagnostics::message::lower as message;
use hlslc_diagnostics::{Diagnostics, Reported};
use hlslc_ir::{Body, LoopSite, Module, Phase};
use hlslc_sema::tree::FunctionId;

use crate::emit::{Attempt, Emitter};
use crate::entry::{Ports, tessellation};
use crate::error::Result;
use crate::lvalue::{Linkage, Store};
use crate::options::{Checked, Options};
use crate::plan::{Budget, Needs, Unrolling};
use crate::walk::{Walker, body};

/// The module's interface describes every resource and signature row, with nothing marked as used or placed.
///
/// `review` gets each module that is complete, to optimise it, and names the loops that it wants unrolled. The result
/// is the first module for which it asks nothing new.
pub fn elaborate(
    checked: Checked<'_>,
    options: &Options<'_>,
    budget: &mut Budget,
    diagnostics: &mut Diagnostics,
    mut review: impl FnMut(&mut Module) -> Vec<(LoopSite, Unrolling)>,
) -> std::result::Result<Module, Reported> {
    let (mut needs, location, target) =
        (Needs::default(), checked.program[checked.entry.function].location, options.target);
    for _ in 0..MOST_ATTEMPTS {
        if !budget.begin_walk(checked.program) {
            return Err(diagnostics.fail(message::source_too_large(location, COMPILATION_FUEL)));
        }
        let mut attempt = Attempt::new(checked, target);
        let bodies = bodies(checked, options, &mut attempt, &mut needs, budget);
        budget.end_walk();
        if needs.end_attempt() {
            continue;
        }
        let Attempt { mut interface, resources, warnings } = attempt;
        // A target that cannot index variables unrolls so many loops that fxc does not mention it.
        let notices = needs.notices.drain(..).filter(|_| target.warns_of_unrolling && target.indexes_variables);
        notices.chain(warnings).for_each(|warning| diagnostics.push(warning));
        let bodies = bodies.map_err(|error| diagnostics.fail(*error))?;
        resources.describe_layouts(checked, options, &mut interface, diagnostics)?;
        let mut module = Module { interface, bodies };
        budget.charge_for(&module);
        for (site, unrolling) in review(&mut module) {
            needs.request(site, unrolling);
        }
        if !needs.end_attempt() {
            return Ok(module);
        }
    }
    Err(diagnostics.fail(message::too_many_attempts(location, MOST_ATTEMPTS)))
}

fn bodies(
    checked: Checked<'_>,
    options: &Options<'_>,
    attempt: &mut Attempt,
    needs: &mut Needs,
    budget: &mut Budget,
) -> Result<Vec<Body>> {
    let mut linkage = Linkage::default();
    let mut walk = |phase, id: FunctionId| {
        let code = Emitter::new(checked, options, attempt, needs, budget);
        let store = Store::new(checked.program, Ports::new(id, phase), std::mem::take(&mut linkage));
        let mut walker = Walker::new(code, store, id);
        body(&mut walker, id)?;
        linkage = walker.store.linkage;
        Result::Ok(Body { phase, function: walker.code.finish(checked.program[id].location)? })
    };
    let mut bodies = vec![walk(Phase::Main, checked.entry.function)?];
    if let Some(function) = checked.entry.attributes.patch_constant_function {
        bodies.push(walk(Phase::PatchConstant, function)?);
        let interface = &mut attempt.interface;
        tessellation::check_factors(interface, checked.program[function].location)?;
        let settings = &mut interface.properties.tessellation;
        settings.input_control_points = settings.input_control_points.max(1);
        if settings.output_control_points == 0 && interface.outputs.is_empty() {
            // fxc declares as many empty control points as come in.
            settings.output_control_points = settings.input_control_points;
        }
        if tessellation::passes_through(interface, &bodies[0].function) {
            bodies.remove(0);
        }
    }
    Ok(bodies)
}
