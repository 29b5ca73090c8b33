//! A library: each exported function goes through the stages of a shader, into a container of its own.

use hlslc_base::intern::Interner;
use hlslc_bytecode::dxbc::assemble_library;
use hlslc_container::{Chunk, Container, Tag};
use hlslc_diagnostics::Reported;
use hlslc_dxbc::Taken;
use hlslc_interface::Placement;
use hlslc_lower::Checked;
use hlslc_sema::tree::{Entry, Program};
use hlslc_target::Stage;

use crate::back_end::{self, dxbc};
use crate::job::{Job, optimised};
use crate::options::Options;
use crate::session::Session;
use crate::settings::CREATOR;

pub fn compile(
    program: &Program,
    names: &Interner,
    exports: &[Entry],
    options: &Options,
    session: &mut Session,
) -> Result<Vec<u8>, Reported> {
    let target = &(back_end::find(options, &mut session.diagnostics)?.target)(options);
    let (mut functions, mut taken, mut ir) = (Vec::new(), Taken::default(), String::new());
    for entry in exports {
        let job = Job { checked: Checked { program, names, entry }, options };
        let code = optimised(job, target, &[], session)?;
        ir += &session.ir;
        let generator = dxbc::generator(options, &[]);
        let (bytes, placement) = hlslc_dxbc::generate_function(&code.module, &code.liveness, &generator, &mut taken)
            .map_err(|error| session.diagnostics.fail(error))?;
        let (stages, programs): (_, Vec<_>) = level9_programs(job, &placement, session)?.into_iter().unzip();
        let mut container = Container::read(&bytes).expect("the container has just been written");
        container.chunks.splice(..0, programs.iter().map(|data| Chunk { tag: Tag::LEVEL_9, data }));
        functions.push((&names[program[entry.function].name], container.to_bytes(), stages));
    }
    session.ir = ir;
    Ok(assemble_library(CREATOR, &functions))
}

type Programs = Result<Vec<(Stage, Vec<u8>)>, Reported>;

/// The Direct3D 9 programs that the profile calls for. As in fxc, a function need suit only one kind of shader.
#[cfg(feature = "d3d9")]
fn level9_programs(job: Job<'_>, placement: &Placement<'_>, session: &mut Session) -> Programs {
    use hlslc_diagnostics::Severity;
    use hlslc_diagnostics::message::library::{no_pixel_program, no_vertex_program};

    let (mut programs, mut failures) = (Vec::new(), Vec::new());
    for profile in job.options.profile.0.level9_programs() {
        let options = &Options { profile: crate::options::Profile(profile), ..job.options.clone() };
        let outer = std::mem::take(&mut session.diagnostics);
        let program = back_end::level9::second_program(Job { options, ..job }, placement, session);
        let own = std::mem::replace(&mut session.diagnostics, outer);
        match program {
            Ok(program) => {
                own.iter().for_each(|warning| session.diagnostics.push(warning.clone()));
                programs.push((profile.stage, program));
            }
            Err(_) => {
                failures.extend(own.iter().find(|it| it.severity == Severity::Error).map(|it| (profile, it.clone())))
            }
        }
    }
    let name = &job.checked.names[job.checked.program[job.checked.entry.function].name];
    for (profile, error) in failures {
        let warning = if profile.stage == Stage::Vertex { no_vertex_program } else { no_pixel_program };
        session.diagnostics.push(if programs.is_empty() {
            error
        } else {
            warning(error.location, name, error.message)
        });
    }
    session.diagnostics.check().and(Ok(programs))
}

/// Without the feature, no level 9 profile has a back end.
#[cfg(not(feature = "d3d9"))]
fn level9_programs(_: Job<'_>, _: &Placement<'_>, _: &mut Session) -> Programs {
    Ok(Vec::new())
}
