//! The steps of linking, in order.

use hlslc_base::source::Location;
use hlslc_bytecode::dxbc::{GlobalFlags, Metadata};
use hlslc_container::{Chunk, Container, Tag};
use hlslc_d3d9::{STEPS, Unit};
use hlslc_diagnostics::message::library as message;
use hlslc_diagnostics::{Diagnostic, Leniency, Severity};
use hlslc_interface::{Interface, Placement};
use hlslc_ir::{Body, Function, Hint, Liveness, Module, Op, Phase, Rules, Value};
use hlslc_opt::{Options, Step};
use hlslc_target::{Capabilities, Gradients, Model, Profile, Stage, Target, Variant};

use crate::callee::Callee;
use crate::compose::compose;
use crate::graph::{Graph, Role};
use crate::instance::Instance;
use crate::macros;
use crate::resources::{Relocations, Resources};
use crate::signature::{self, ClipPlanes};

const CREATOR: &str = concat!("hlslc linker ", env!("CARGO_PKG_VERSION"));

type Callees<'a> = Vec<(Callee<'a>, Relocations)>;

/// The profile of this name, if a graph can be linked for it.
pub fn target(name: &str) -> Result<Profile, Diagnostic> {
    match Profile::parse(name) {
        Some(profile @ Profile { stage: Stage::Vertex | Stage::Pixel, model, variant })
            if (Model::V4_0..=Model::V5_0).contains(&model) && variant != Variant::Level9_0 =>
        {
            Ok(profile)
        }
        _ => Err(message::invalid_target(Location::NONE, name)),
    }
}

/// The bytecode of a shader for a [`target`].
pub fn link(
    graph: &Graph,
    instances: &[Instance],
    planes: &ClipPlanes,
    profile: Profile,
) -> Result<Vec<u8>, Diagnostic> {
    let (interface, callees) = resolve(graph, instances, planes, profile)?;
    // The functions have been checked for gradients already.
    let target = Target { gradients: Gradients::Unchecked, ..Target::dxbc(profile) };
    let (function, liveness) = optimised(graph, &callees, &interface, &target, &[])?;
    if profile.stage != Stage::Pixel && liveness.values().any(|value| needs_pixels(&function, value)) {
        return Err(message::needs_pixel_shader(Location::NONE, profile));
    }

    let may_refactor = callees.iter().all(|(callee, _)| callee.function.shader.allows_refactoring());
    let (rules, flags) = if may_refactor {
        (Rules::Relaxed, GlobalFlags::REFACTORING_ALLOWED)
    } else {
        (Rules::Ieee, GlobalFlags::empty())
    };
    let back_end = hlslc_dxbc::Options { rules, flags, metadata: Metadata { creator: CREATOR, ..Metadata::default() } };
    let module = Module { interface, bodies: vec![Body { phase: Phase::Main, function }] };
    let (bytecode, placement) = hlslc_dxbc::generate(&module, &[liveness], &back_end)?;
    let Some(capabilities) = Capabilities::of(profile) else { return Ok(bytecode) };

    let data = &level9(graph, callees, &placement, &capabilities)?;
    let mut container = Container::read(&bytecode).expect("the container has just been written");
    container.chunks.push(Chunk { tag: Tag::LEVEL_9, data });
    Ok(container.to_bytes())
}

fn needs_pixels(function: &Function, value: Value) -> bool {
    match function[value].op {
        Op::SampleCount | Op::SamplePosition => function.access(value).resource.is_none(),
        op => op.is_gradient() || op == Op::Discard,
    }
}

/// Finds the function of each call, and the interface of the whole.
fn resolve<'a>(
    graph: &Graph,
    instances: &'a [Instance],
    planes: &ClipPlanes,
    profile: Profile,
) -> Result<(Interface, Callees<'a>), Diagnostic> {
    let (mut interface, mut resources, mut callees) = (Interface::new(profile), Resources::default(), Vec::new());
    signature::declare(&mut interface, graph, planes)?;
    let mut size = 0;
    for node in graph.nodes.iter() {
        let Role::Call { namespace } = &node.role else { continue };
        let callee = Callee::find(instances, namespace, &node.prototype, profile)?;
        callee.count(&mut size)?;
        let relocations = resources.add_all(&mut interface, &callee)?;
        callees.push((callee, relocations));
    }
    for (index, &(register, row)) in planes.0.iter().enumerate() {
        let buffer = resources.plane_buffer(&mut interface, index, register)?;
        interface.properties.clip_planes.push((buffer, row));
    }
    Ok((interface, callees))
}

fn optimised(
    graph: &Graph,
    callees: &Callees<'_>,
    interface: &Interface,
    target: &Target,
    steps: &[Step],
) -> Result<(Function, Liveness), Diagnostic> {
    // The libraries' compilers have chosen how floats round, and what is `precise` is not always marked.
    let options = &Options { target, interface, rules: Rules::Ieee, default_hint: Hint::None, skipped: &[] };
    let (mut function, mut findings) = (compose(graph, callees, options)?, Vec::new());
    let liveness = hlslc_opt::optimise_and_legalise(&mut function, options, steps, &mut findings, |_, _| {});
    // What a library's compiler has let pass is not refused here.
    let is_fatal = |it: &Diagnostic| it.severity == Severity::Error && it.given_up_to >= Leniency::Relaxed;
    match findings.into_iter().find(|finding| is_fatal(&finding.diagnostic)) {
        Some(finding) => Err(finding.diagnostic),
        None => Ok((function, liveness)),
    }
}

/// The chunk with the Direct3D 9 program. `placement` is that of the other.
fn level9(
    graph: &Graph,
    mut callees: Callees<'_>,
    placement: &Placement<'_>,
    capabilities: &Capabilities,
) -> Result<Vec<u8>, Diagnostic> {
    let (interface, profile) = (placement.interface, placement.interface.profile);
    let mut size = 0;
    for (callee, _) in &mut callees {
        callee.turn_to_level9(profile, capabilities)?;
        callee.count(&mut size)?;
    }
    hlslc_d3d9::check_level9(placement)?;
    let own = [Step { name: "macros", run: macros::restore }];
    let steps: Vec<Step> = own.into_iter().chain(STEPS.iter().copied()).collect();
    let (function, liveness) =
        &optimised(graph, &callees, interface, &Target::direct3d9(profile, capabilities), &steps)?;
    let (is_partial_precision, location) = (false, Location::NONE);
    hlslc_d3d9::generate_level9(Unit {
        function,
        liveness,
        interface,
        placement,
        capabilities,
        is_partial_precision,
        location,
    })
}
