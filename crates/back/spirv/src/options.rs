//! What a module is written under: the settings, and the `[[vk::...]]` attributes of its declarations.

use hlslc_base::source::{Location, Ordinal};
use hlslc_interface::{Extent, Resource, Variable};
use hlslc_ir::{Function, Liveness, Module, Rules, Value};
use hlslc_target::vulkan::SpirvOptions;
use spirv::StorageClass;

/// The `SpecId` of the constant that stands for the render target's sample count.
pub const SAMPLE_COUNT_ID: u32 = 65535;
/// The constant buffer of the uniforms that are declared in none.
pub const GLOBALS: &str = "$Globals";

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub settings: &'a SpirvOptions,
    pub entry_point: &'a str,
    pub rules: Rules,
    /// It keeps Direct3D's conventions, and not DXC's.
    pub is_direct3d: bool,
    /// The module comes from bytecode, which says nothing of its author's hints.
    pub is_translation: bool,
    /// Some field has a `[[vk::offset]]`.
    pub states_offsets: bool,
    pub attributes: &'a [Attribute<'a>],
}

/// A module, with the liveness of each body and the options for it.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub module: &'a Module,
    pub liveness: &'a [Liveness],
    pub options: &'a Options<'a>,
}

impl<'a> Unit<'a> {
    /// How many resources come before the heaps.
    pub fn declared_resources(self) -> usize {
        self.module.interface.resources.iter().take_while(|resource| resource.heap.is_none()).count()
    }

    pub fn live_values(self) -> impl Iterator<Item = (&'a Function, Value)> {
        let bodies = self.module.bodies.iter().zip(self.liveness);
        bodies.flat_map(|(body, liveness)| liveness.values().map(move |value| (&body.function, value)))
    }
}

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
    Binding {
        binding: u32,
        set: u32,
    },
    CounterBinding(u32),
    CombinedImageSampler,
    InputAttachmentIndex(u32),
    ImageFormat(&'a str),
    PushConstant,
    ShaderRecord,
    ConstantId(u32),
    Index(u32),
    BuiltIn(&'a str),
    /// The number of a pixel shader's execution mode.
    Mode(u32),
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
    /// Of a constant buffer that needs no descriptor.
    pub home: Option<StorageClass>,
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
                AttributeKind::PushConstant => stated.home = Some(StorageClass::PushConstant),
                AttributeKind::ShaderRecord => stated.home = Some(StorageClass::ShaderRecordBufferKHR),
                AttributeKind::Index(index) => stated.index = Some(index),
                AttributeKind::BuiltIn(name) => stated.built_in = Some(name),
                AttributeKind::ConstantId(_) | AttributeKind::Mode(_) => {}
            }
        }
        stated
    }

    /// The length of an array of resources whose elements are variables of their own.
    pub(crate) fn flattened(&self, resource: &Resource) -> Option<u32> {
        if self.settings.flatten_resource_arrays && resource.extent != Extent::Single {
            resource.extent.count()
        } else {
            None
        }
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
