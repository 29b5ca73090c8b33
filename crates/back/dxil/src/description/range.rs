//! Resources: the type that a handle has, and the ranges of registers that a shader binds.

use hlslc_container::root_signature::Registers;
use hlslc_interface::{Dimension, Extent, Numbered, RegisterClass, numbered};

use super::element::Component;
use super::layout::StructId;

/// The classes, by their numbers.
pub const CLASSES: [RegisterClass; 4] =
    [RegisterClass::Texture, RegisterClass::View, RegisterClass::ConstantBuffer, RegisterClass::Sampler];

pub const fn class_number(class: RegisterClass) -> u32 {
    match class {
        RegisterClass::Texture => 0,
        RegisterClass::View => 1,
        RegisterClass::ConstantBuffer => 2,
        RegisterClass::Sampler => 3,
    }
}

numbered! {
    /// The shape of a resource, with its name in the comments of a listing.
    pub enum Kind: "kind of resource" {
        Texture1D = 1 "Texture1D",
        Texture2D = 2 "Texture2D",
        Texture2DMs = 3 "Texture2DMS",
        Texture3D = 4 "Texture3D",
        TextureCube = 5 "TextureCube",
        Texture1DArray = 6 "Texture1DArray",
        Texture2DArray = 7 "Texture2DArray",
        Texture2DMsArray = 8 "Texture2DMSArray",
        TextureCubeArray = 9 "TextureCubeArray",
        TypedBuffer = 10 "TypedBuffer",
        RawBuffer = 11 "ByteAddressBuffer",
        StructuredBuffer = 12 "StructuredBuffer",
        ConstantBuffer = 13 "CBuffer",
        Sampler = 14 "SamplerState",
        TextureBuffer = 15 "TBuffer",
        AccelerationStructure = 16 "RTAccelerationStructure",
        Feedback2D = 17 "FeedbackTexture2D",
        Feedback2DArray = 18 "FeedbackTexture2DArray",
    }
}

const TYPED: [(Kind, Dimension); 10] = [
    (Kind::Texture2D, Dimension::Texture2D),
    (Kind::TypedBuffer, Dimension::Buffer),
    (Kind::Texture1D, Dimension::Texture1D),
    (Kind::Texture2DMs, Dimension::Texture2DMs),
    (Kind::Texture3D, Dimension::Texture3D),
    (Kind::TextureCube, Dimension::TextureCube),
    (Kind::Texture1DArray, Dimension::Texture1DArray),
    (Kind::Texture2DArray, Dimension::Texture2DArray),
    (Kind::Texture2DMsArray, Dimension::Texture2DMsArray),
    (Kind::TextureCubeArray, Dimension::TextureCubeArray),
];

impl Kind {
    /// That of a texture or a typed buffer, and else none.
    pub fn dimension(self) -> Option<Dimension> {
        TYPED.iter().find(|row| row.0 == self).map(|row| row.1)
    }

    pub fn of_dimension(dimension: Dimension) -> Option<Self> {
        TYPED.iter().find(|row| row.1 == dimension).map(|row| row.0)
    }

    pub fn is_feedback(self) -> bool {
        matches!(self, Self::Feedback2D | Self::Feedback2DArray)
    }

    pub fn is_typed(self) -> bool {
        self.dimension().is_some()
    }
}

/// All that code knows of a resource. `annotateHandle` states it in two words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HandleType {
    pub class: RegisterClass,
    pub kind: Kind,
    /// Of a texel. One of 64 bits is a `U32` here.
    pub component: Component,
    /// How many a texel has.
    pub components: u8,
    /// As a multisampled texture declares them, or 0.
    pub samples: u8,
    /// The bytes of a constant or texture buffer, or of a structured buffer's element. Or the kind of a feedback map.
    pub size: u32,
    /// The logarithm of the alignment of an element that is a struct, or 0.
    pub alignment: u8,
    pub is_coherent: bool,
    pub is_ordered: bool,
    pub has_counter: bool,
    /// Of a sampler.
    pub compares: bool,
}

/// The second byte of the first word has the alignment below these.
const VIEW: u8 = 1 << 4;
const ORDERED: u8 = 1 << 5;
const COHERENT: u8 = 1 << 6;
const COMPARES_OR_COUNTS: u8 = 1 << 7;

impl HandleType {
    pub fn new(class: RegisterClass, kind: Kind) -> Self {
        let (component, components, samples, size, alignment, is_coherent, is_ordered, has_counter, compares) =
            Default::default();
        Self {
            class,
            kind,
            component,
            components,
            samples,
            size,
            alignment,
            is_coherent,
            is_ordered,
            has_counter,
            compares,
        }
    }

    pub fn is_view(self) -> bool {
        self.class == RegisterClass::View
    }

    pub fn words(self) -> [u32; 2] {
        let marks = [
            (VIEW, self.is_view()),
            (ORDERED, self.is_ordered),
            (COHERENT, self.is_coherent),
            (COMPARES_OR_COUNTS, self.compares || self.has_counter),
        ];
        let marks = marks.iter().filter(|mark| mark.1).fold(self.alignment, |bits, mark| bits | mark.0);
        let texel = u32::from_le_bytes([self.component as u8, self.components, self.samples, 0]);
        [u32::from_le_bytes([self.kind as u8, marks, 0, 0]), if self.kind.is_typed() { texel } else { self.size }]
    }

    /// `None` if they name an unknown kind or type.
    pub fn from_words([first, second]: [u32; 2]) -> Option<Self> {
        let [kind, marks, ..] = first.to_le_bytes();
        let (kind, has) = (Kind::from_number(kind.into())?, |mark: u8| marks & mark != 0);
        let class = match kind {
            Kind::ConstantBuffer => RegisterClass::ConstantBuffer,
            Kind::Sampler => RegisterClass::Sampler,
            _ if has(VIEW) => RegisterClass::View,
            _ => RegisterClass::Texture,
        };
        let mut ty = Self {
            alignment: marks % VIEW,
            is_ordered: has(ORDERED),
            is_coherent: has(COHERENT),
            ..Self::new(class, kind)
        };
        *if kind == Kind::Sampler { &mut ty.compares } else { &mut ty.has_counter } = has(COMPARES_OR_COUNTS);
        if kind.is_typed() {
            let [component, components, samples, _] = second.to_le_bytes();
            (ty.component, ty.components, ty.samples) =
                (Component::from_number(component.into())?, components.clamp(1, 4), samples);
        } else {
            ty.size = second;
        }
        Some(ty)
    }
}

/// A resource, or an array of them in consecutive registers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Range {
    /// Empty in a shader that is stripped of reflection.
    pub name: String,
    /// Its position among those of its class.
    pub id: u32,
    pub space: u32,
    /// The first register.
    pub first: u32,
    pub extent: Extent,
    pub ty: HandleType,
    /// The type of 64 bits that a texel's components have, if they do.
    pub wide: Option<Component>,
    /// The variables of a constant or texture buffer. For a structured buffer, a struct whose one field is an element.
    pub layout: Option<StructId>,
    /// The code has an atomic operation of 64 bits on it.
    pub has_wide_atomics: bool,
}

impl Range {
    /// In a library, the space or the first register of a resource that is left for the linker to bind.
    pub const UNBOUND: u32 = u32::MAX;

    /// What a root signature must cover.
    pub fn registers(&self) -> Registers<'_> {
        let HandleType { class, kind, has_counter, .. } = self.ty;
        let needs_table = has_counter || kind.is_typed() || kind.is_feedback() || kind == Kind::TextureBuffer;
        Registers {
            name: &self.name,
            class,
            space: self.space,
            first: self.first,
            count: self.extent.count(),
            needs_table,
        }
    }

    /// The last register, which for an unbounded array is the last of all.
    pub fn last(&self) -> u32 {
        self.extent.count().map_or(u32::MAX, |count| self.first.saturating_add(count.max(1) - 1))
    }
}
