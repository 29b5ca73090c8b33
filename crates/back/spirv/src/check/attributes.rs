//! Refuses the `[[vk::...]]` attributes that cannot be obeyed.

use hlslc_base::source::{Location, Ordinal};
use hlslc_diagnostics::message::spirv as message;
use hlslc_diagnostics::{Diagnostic, Diagnostics};
use hlslc_interface::{Dimension, Placement, Resource, ResourceKind, Scalar, Signature, TypeClass};
use hlslc_target::Stage;

use crate::declare::{built_ins, formats};
use crate::options::{Attribute, AttributeKind, GLOBALS, Options};

/// A row of the table of messages.
type Fault = fn(Location) -> Diagnostic;

pub fn check(placement: &Placement<'_>, options: &Options<'_>, diagnostics: &mut Diagnostics) {
    for attribute in options.attributes {
        if let Some(fault) = fault(placement, attribute) {
            diagnostics.push(fault(attribute.location));
        }
    }
    for extra in options.attributes.iter().filter(|it| it.kind == AttributeKind::PushConstant).skip(1) {
        diagnostics.push(message::several_push_constants(extra.location));
    }
}

fn fault(placement: &Placement<'_>, attribute: &Attribute<'_>) -> Option<Fault> {
    use ResourceKind::{ConstantBuffer, Sampler, Texture};
    let interface = placement.interface;
    let globals = interface.resources.iter().find(|it| it.name == GLOBALS).and_then(|it| it.buffer);
    let mut variables = globals.into_iter().flat_map(|buffer| &interface.buffers[buffer].variables);
    let ty = variables.find(|it| Some(&*it.name) == attribute.global).map(|variable| &interface.types[variable.ty]);
    let is_not = |class| ty.is_some_and(|ty| ty.class != class || ty.elements > 0 || ty.scalar == Scalar::Double);
    let found = interface
        .resources
        .enumerate()
        .find(|(_, it)| Some(it.ordinal) == attribute.subject && attribute.global.is_none());
    let (id, resource) = found.unzip();
    let lacks = |holds: fn(&Resource) -> bool| resource.is_some_and(|resource| !holds(resource));
    Some(match attribute.kind {
        AttributeKind::ConstantId(_) if attribute.global.is_none() || is_not(TypeClass::Scalar) => {
            message::misplaced_constant_id
        }
        AttributeKind::PushConstant if is_not(TypeClass::Struct) || lacks(|it| it.kind == ConstantBuffer) => {
            message::misplaced_push_constant
        }
        AttributeKind::PushConstant | AttributeKind::ConstantId(_) => return None,
        _ if attribute.global.is_some() => message::attribute_of_global,
        AttributeKind::ImageFormat(name) => match (formats::find(name), resource) {
            (None, _) => message::unknown_format,
            (Some(format), Some(resource)) if !formats::suits(format, resource) => message::unsuited_format,
            _ => return None,
        },
        AttributeKind::CombinedImageSampler
            if lacks(|it| it.kind == Sampler || it.kind == Texture && it.dimension != Dimension::Buffer) =>
        {
            message::misplaced_combination
        }
        AttributeKind::InputAttachmentIndex(_) if lacks(|it| it.kind == Texture) => message::misplaced_attachment,
        AttributeKind::InputAttachmentIndex(_)
            if interface.profile.stage != Stage::Pixel && id.is_some_and(|id| placement.usage[id].is_used()) =>
        {
            message::attachment_outside_pixels
        }
        AttributeKind::BuiltIn(name) => return built_in_fault(placement, name, attribute.subject),
        _ => return None,
    })
}

/// A struct may serve two stages, so a row that is not used may be one that its stage lacks.
fn built_in_fault(placement: &Placement<'_>, name: &str, subject: Option<Ordinal>) -> Option<Fault> {
    let Some(named) = built_ins::named(name) else { return Some(message::unknown_built_in) };
    Signature::ALL.into_iter().find_map(|signature| -> Option<Fault> {
        let mut rows = placement.rows(signature).iter().filter(|row| Some(row.ordinal) == subject && row.used != 0);
        match rows.next()? {
            _ if !named.places.contains(&(placement.interface.profile.stage, signature)) => {
                Some(message::misplaced_built_in)
            }
            row if rows.next().is_some() || !named.suits(row) => Some(message::mistyped_built_in),
            _ => None,
        }
    })
}
