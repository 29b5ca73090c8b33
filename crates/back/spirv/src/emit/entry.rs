//! The entry point: its variables, and the functions that it calls.

use hlslc_diagnostics::Diagnostics;
use hlslc_interface::{Placement, ResourceFlags, Signature, SystemValue};
use hlslc_ir::{Function, Op, Phase, VaryingComponent};
use hlslc_target::Stage;
use spirv::{BuiltIn, Capability, ExecutionMode as Mode, MemorySemantics, Op as Spv, Scope};

use super::context::{Context, Globals};
use super::{flow, mesh, ray, values, varyings};
use crate::declare::bindings::Bindings;
use crate::declare::locations::Locations;
use crate::declare::modes;
use crate::declare::ports::Ports;
use crate::declare::resources::{Common, Resources};
use crate::extensions::{DEMOTE, INTERLOCK, RAY_TRACING};
use crate::lanes::Lanes;
use crate::options::Unit;
use crate::writer::{Id, Writer};

/// Adds an entry point to the module.
pub fn write(
    (mut writer, common): (Writer, &mut Common),
    unit: Unit<'_>,
    placement: &Placement<'_>,
    bindings: &Bindings,
    locations: Locations,
    diagnostics: &mut Diagnostics,
) -> Writer {
    let Unit { module, liveness, options } = unit;
    let (interface, stage) = (&module.interface, module.interface.profile.stage);
    // DXC keeps the execution modes of code that it drops.
    let is_ordered = stage == Stage::Pixel
        && interface.resources.enumerate().any(|(id, it)| {
            it.flags.contains(ResourceFlags::RASTERIZER_ORDERED) && placement.usage[id].is_used()
                || it.flags.contains(ResourceFlags::ORDERS_PIXELS) && interface.profile.is_model_6()
        });
    writer.begin_entry_point(options.entry_point);
    let mut globals = Globals {
        interface,
        options,
        writer,
        ports: Ports::new(interface, options, locations),
        resources: Resources::new(unit, placement, bindings, common),
        demotes: is_ordered || demotes(unit),
        sample_count: None,
        sample_positions: None,
    };
    if stage.traces_rays() {
        globals.writer.require_extension(RAY_TRACING, Capability::RayTracingKHR);
    }
    if options.settings.preserve_bindings {
        globals.resources.declare_all(&mut globals.writer);
    }
    declare_unused_rows(&mut globals);
    if stage == Stage::Mesh {
        mesh::indices(&mut globals, 0);
    }
    // DXC leaves the size of a point to the source.
    let sizes_points = !interface.profile.is_model_6();
    let mut called = Vec::new();
    for (body, liveness) in module.bodies.iter().zip(liveness) {
        let id = if is_ordered || stage == Stage::Hull { globals.writer.id() } else { globals.writer.entry_point };
        begin_function(&mut globals.writer, id);
        if stage == Stage::Vertex && sizes_points {
            varyings::write_point_size(&mut globals);
        }
        let mut cx = Context::new(&mut globals, &body.function, liveness);
        ray::read_arguments(&mut cx);
        flow::region(&mut cx, &mut Vec::new(), body.function.body());
        globals.writer.statement(Spv::FunctionEnd, &[]);
        if id != globals.writer.entry_point {
            called.push((body.phase, id));
        }
    }
    if !called.is_empty() {
        write_caller(&mut globals, &called);
    }
    if stage.has_threads() && interface.properties.asks_for_quads {
        modes::declare_quads(&mut globals.writer, unit);
    }
    let model = modes::declare(&mut globals.writer, placement, options);
    globals.resources.blocks.faults.into_iter().for_each(|fault| diagnostics.push(fault));
    globals.writer.end_entry_point(model, options.entry_point);
    globals.writer
}

/// DXC demotes only where the device is known to be able. Direct3D's derivatives need it wherever they follow a discard,
/// and so does a shader that asks for helper lanes.
fn demotes(unit: Unit<'_>) -> bool {
    let (settings, interface) = (unit.options.settings, &unit.module.interface);
    let has_helpers = || {
        let asks = || unit.live_values().any(|(function, value)| function[value].op == Op::IsHelperLane);
        interface.profile.is_model_6() && (interface.properties.waves_include_helpers || asks())
            || unit.options.is_direct3d && has_gradient_after_discard(&unit.module.bodies[0].function)
    };
    DEMOTE.is_core_in(settings.environment.spirv_version())
        || DEMOTE.is_listed(settings)
        || DEMOTE.is_allowed(settings) && has_helpers()
}

fn has_gradient_after_discard(function: &Function) -> bool {
    let mut rest = function.values().skip_while(|&value| !matches!(function[value].op, Op::Discard | Op::Loop));
    rest.any(|value| function[value].op.reads_quad())
}

/// The next stage may read an output that is never written, and some inputs make Direct3D's pixel shader run for each
/// sample.
fn declare_unused_rows(globals: &mut Globals<'_>) {
    let (interface, stage) = (globals.interface, globals.interface.profile.stage);
    let (settings, is_direct3d) = (globals.options.settings, globals.options.is_direct3d);
    let streams = interface.properties.geometry.streams;
    for signature in Signature::ALL {
        for (varying, row) in interface.varyings(signature).enumerate() {
            let is_needed = match (stage, signature) {
                _ if row.system_value == SystemValue::CullPrimitive => false,
                _ if settings.preserve_interface => true,
                // It would need a device with several streams, and no stage reads it.
                _ if row.stream > 0 && streams[usize::from(row.stream)].is_none() => false,
                (Stage::Pixel, Signature::Input) => is_direct3d && values::is_per_sample(row),
                (Stage::Pixel, _) if !is_direct3d => row.system_value == SystemValue::Target,
                (Stage::Pixel, _) | (_, Signature::Input) | (Stage::Domain, Signature::PatchConstant) => false,
                _ => matches!(row.system_value, SystemValue::None | SystemValue::Position),
            };
            if is_needed {
                globals.ports.path(&mut globals.writer, VaryingComponent { signature, varying, component: 0 }, 0);
            }
        }
    }
}

fn begin_function(writer: &mut Writer, id: Id) {
    let void = writer.ty(Spv::TypeVoid, &[]);
    let (ty, label) = (writer.ty(Spv::TypeFunction, &[void]), writer.id());
    writer.define(id, Spv::Function, void, &[0, ty]);
    writer.label(label);
}

/// The entry point of a hull shader, or of a pixel shader that has rasterizer-ordered views.
fn write_caller(globals: &mut Globals<'_>, called: &[(Phase, Id)]) {
    let id = globals.writer.entry_point;
    begin_function(&mut globals.writer, id);
    for &(phase, function) in called {
        match (phase, globals.interface.profile.stage) {
            (Phase::PatchConstant, _) => call_once_for_the_patch(globals, function),
            (_, Stage::Pixel) => call_in_order(globals, function),
            _ => call(&mut globals.writer, function),
        }
    }
    globals.writer.statement(Spv::Return, &[]);
    globals.writer.statement(Spv::FunctionEnd, &[]);
}

fn call(writer: &mut Writer, function: Id) {
    let void = writer.ty(Spv::TypeVoid, &[]);
    writer.value(Spv::FunctionCall, void, &[function]);
}

/// The first control point makes the call, when all have been written.
fn call_once_for_the_patch(globals: &mut Globals<'_>, function: Id) {
    let (point, writer) = (values::read_built_in(globals, BuiltIn::InvocationId), &mut globals.writer);
    let barrier = [Scope::Workgroup as u32, Scope::Invocation as u32, MemorySemantics::RELAXED.bits()];
    let barrier = barrier.map(|number| writer.uint(number));
    writer.statement(Spv::ControlBarrier, &barrier);
    let is_first = Lanes::single(writer).test_with(Spv::IEqual, point, 0);
    let merge = writer.begin_if(is_first);
    call(writer, function);
    writer.statement(Spv::Branch, &[merge]);
    writer.label(merge);
}

/// Pixels that overlap make the call in the order of their primitives. DXC orders only the same samples, if the shader
/// runs for each.
fn call_in_order(globals: &mut Globals<'_>, function: Id) {
    let is_per_sample = globals.interface.inputs.iter().any(values::is_per_sample);
    let has_rate = globals.interface.inputs.iter().any(|row| row.system_value == SystemValue::ShadingRate);
    let (capability, mode) = if is_per_sample && !globals.options.is_direct3d {
        (Capability::FragmentShaderSampleInterlockEXT, Mode::SampleInterlockOrderedEXT)
    } else if has_rate {
        (Capability::FragmentShaderShadingRateInterlockEXT, Mode::ShadingRateInterlockOrderedEXT)
    } else {
        (Capability::FragmentShaderPixelInterlockEXT, Mode::PixelInterlockOrderedEXT)
    };
    let writer = &mut globals.writer;
    writer.require_extension(INTERLOCK, capability);
    writer.mode(mode, &[]);
    writer.statement(Spv::BeginInvocationInterlockEXT, &[]);
    call(writer, function);
    writer.statement(Spv::EndInvocationInterlockEXT, &[]);
}
