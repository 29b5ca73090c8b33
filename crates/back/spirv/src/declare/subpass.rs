//! Finds the input attachments. To the front end a `SubpassInput` is a texture, and `SubpassLoad` a load with no
//! coordinates.

use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::spirv as message;
use hlslc_interface::{Interface, ResourceFlags, ResourceId};
use hlslc_ir::{Function, Liveness, Module, Op, Value};

use crate::options::{AttributeKind, Options};

/// The image that an instruction reaches, and whether by `SubpassLoad`.
fn access(function: &Function, value: Value) -> Option<(ResourceId, bool)> {
    let access = if function[value].op.is_access() { function.access(value) } else { return None };
    let object = access.resource.filter(|&object| function[object].op == Op::Object)?;
    Some((function[object].resource(), function[value].op == Op::Load && access.coordinates.is_empty()))
}

/// Flags each. From Model 6 on it needs no index, as that of depth and stencil has none in dynamic rendering.
pub fn mark(module: &mut Module, liveness: &[Liveness], options: &Options<'_>) {
    let resources = &mut module.interface.resources;
    for attribute in options.attributes.iter().filter(|it| matches!(it.kind, AttributeKind::InputAttachmentIndex(_))) {
        let stated = resources.iter_mut().filter(|it| Some(it.ordinal) == attribute.subject);
        stated.for_each(|it| it.flags |= ResourceFlags::SUBPASS);
    }
    if module.interface.profile.is_model_6() {
        for (body, liveness) in module.bodies.iter().zip(liveness) {
            for (id, _) in liveness.values().filter_map(|value| access(&body.function, value)).filter(|it| it.1) {
                resources[id].flags |= ResourceFlags::SUBPASS;
            }
        }
    }
}

/// `SubpassLoad` is all that an input attachment allows.
pub fn fault(interface: &Interface, function: &Function, value: Value) -> Option<Diagnostic> {
    let (id, is_subpass_load) = access(function, value)?;
    match (interface.resources[id].flags.contains(ResourceFlags::SUBPASS), is_subpass_load) {
        (true, false) => Some(message::needs_subpass_load(function.location(value))),
        (false, true) => Some(message::needs_attachment(function.location(value))),
        _ => None,
    }
}
