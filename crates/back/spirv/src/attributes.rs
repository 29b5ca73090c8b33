//! The `[[vk::...]]` attributes: finding those of a declaration, and refusing those that cannot be obeyed.

use hlslc_base::source::{Location, Ordinal};
use hlslc_diagnostics::{Code, Diagnostics};
use hlslc_interface::{Dimension, Interface, Resource, ResourceKind, Scalar, Signature, TypeClass, Variable};
use hlslc_target::Stage;

use crate::{GLOBALS, Options, built_ins, formats};

pub const BAD_ATTRIBUTE: Code = Code(8102);

#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    /// The resource, or the signature row's semantic. A field or a result that has no semantic is neither.
    pub subject: Option<Ordinal>,
    pub location: Location,
    /// The name of the variable, if it lies in `$Globals`.
    pub global: Option<&'a str>,
    pub kind: AttributeKind<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttributeKind<'a> {
    Binding { binding: u32, set: u32 },
    CounterBinding(u32),
    CombinedImageSampler,
    InputAttachmentIndex(u32),
    ImageFormat(&'a str),
    PushConstant,
    ConstantId(u32),
    Index(u32),
    BuiltIn(&'a str),
}

/// What the attributes of one resource or signature row say.
#[derive(Default)]
pub struct Stated<'a> {
    /// The set, then the binding.
    pub place: Option<(u32, u32)>,
    pub counter_binding: Option<u32>,
    pub is_combined: bool,
    pub attachment: Option<u32>,
    pub image_format: Option<&'a str>,
    pub is_pushed: bool,
    pub index: Option<u32>,
    pub built_in: Option<&'a str>,
}

impl<'a> Options<'a> {
    pub(crate) fn stated_at(&self, subject: Ordinal) -> Stated<'a> {
        let mut stated = Stated::default();
        for attribute in self.attributes.iter().filter(|it| it.subject == Some(subject) && it.global.is_none()) {
            match attribute.kind {
                AttributeKind::Binding { binding, set } => stated.place = Some((set, binding)),
                AttributeKind::CounterBinding(binding) => stated.counter_binding = Some(binding),
                AttributeKind::CombinedImageSampler => stated.is_combined = true,
                AttributeKind::InputAttachmentIndex(index) => stated.attachment = Some(index),
                AttributeKind::ImageFormat(name) => stated.image_format = Some(name),
                AttributeKind::PushConstant => stated.is_pushed = true,
                AttributeKind::Index(index) => stated.index = Some(index),
                AttributeKind::BuiltIn(name) => stated.built_in = Some(name),
                AttributeKind::ConstantId(_) => {}
            }
        }
        stated
    }

    /// What takes a variable out of `$Globals`: it is pushed, or it is a specialization constant.
    pub fn global_attribute(&self, name: &str) -> Option<&'a Attribute<'a>> {
        self.attributes.iter().find(|it| it.global == Some(name))
    }

    /// Whether a variable of a buffer has a [`Self::global_attribute`]. One of `$Params` may have a global's name.
    pub(crate) fn sets_apart(&self, buffer: &Resource, variable: &Variable) -> bool {
        buffer.name == GLOBALS && self.global_attribute(&variable.name).is_some()
    }
}

pub fn check(interface: &Interface, options: &Options<'_>, diagnostics: &mut Diagnostics) {
    for attribute in options.attributes {
        if let Some(fault) = fault(interface, attribute) {
            diagnostics.error(BAD_ATTRIBUTE, attribute.location, fault);
        }
    }
    for extra in options.attributes.iter().filter(|it| it.kind == AttributeKind::PushConstant).skip(1) {
        diagnostics.error(BAD_ATTRIBUTE, extra.location, "there can be only one [[vk::push_constant]]");
    }
}

fn fault(interface: &Interface, attribute: &Attribute<'_>) -> Option<&'static str> {
    use ResourceKind::{ConstantBuffer, Sampler, Texture};
    let globals = interface.resources.iter().find(|it| it.name == GLOBALS).and_then(|it| it.buffer);
    let mut variables = globals.into_iter().flat_map(|buffer| &interface.buffers[buffer].variables);
    let ty = variables.find(|it| Some(&*it.name) == attribute.global).map(|variable| &interface.types[variable.ty]);
    let is_not = |class| ty.is_some_and(|ty| ty.class != class || ty.elements > 0 || ty.scalar == Scalar::Double);
    let resource =
        interface.resources.iter().find(|it| Some(it.ordinal) == attribute.subject && attribute.global.is_none());
    let lacks = |holds: fn(&Resource) -> bool| resource.is_some_and(|resource| !holds(resource));
    Some(match attribute.kind {
        AttributeKind::ConstantId(_) if attribute.global.is_none() || is_not(TypeClass::Scalar) => {
            "[[vk::constant_id]] needs a global 32-bit scalar that is not static"
        }
        AttributeKind::PushConstant if is_not(TypeClass::Struct) || lacks(|it| it.kind == ConstantBuffer) => {
            "[[vk::push_constant]] needs a struct or a constant buffer"
        }
        AttributeKind::PushConstant | AttributeKind::ConstantId(_) => return None,
        _ if attribute.global.is_some() => "this attribute does not apply to a member of $Globals",
        AttributeKind::ImageFormat(name) => match (formats::find(name), resource) {
            (None, _) => "no image format has this name",
            (Some(format), Some(resource)) if !formats::suits(format, resource) => {
                "this format does not hold the type of the image's texels"
            }
            _ => return None,
        },
        AttributeKind::CombinedImageSampler
            if lacks(|it| it.kind == Sampler || it.kind == Texture && it.dimension != Dimension::Buffer) =>
        {
            "[[vk::combinedImageSampler]] needs a texture or a sampler"
        }
        AttributeKind::InputAttachmentIndex(_) if lacks(|it| it.kind == Texture) => {
            "[[vk::input_attachment_index]] needs a SubpassInput"
        }
        AttributeKind::InputAttachmentIndex(_)
            if interface.profile.stage != Stage::Pixel && lacks(|it| !it.is_used()) =>
        {
            "only a pixel shader can read a subpass input"
        }
        AttributeKind::BuiltIn(name) => return built_in_fault(interface, name, attribute.subject),
        _ => return None,
    })
}

/// A struct may serve two stages, so a row that is not used may be one that its stage lacks.
fn built_in_fault(interface: &Interface, name: &str, subject: Option<Ordinal>) -> Option<&'static str> {
    let Some(named) = built_ins::named(name) else { return Some("no built-in that hlslc knows has this name") };
    [Signature::Input, Signature::Output, Signature::PatchConstant].into_iter().find_map(|signature| {
        let mut rows = interface.varyings(signature).iter().filter(|row| Some(row.ordinal) == subject && row.used != 0);
        match rows.next()? {
            _ if !named.places.contains(&(interface.profile.stage, signature)) => {
                Some("this stage has no such built-in on this side")
            }
            row if rows.next().is_some() || !named.suits(row) => Some("this built-in has another type"),
            _ => None,
        }
    })
}
