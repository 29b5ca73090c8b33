//! What a DXIL shader declares, as plain data. `declare` makes it from an interface, `metadata` moves it to and from a
//! module, and the parts of the container, the listing and reflection are all written from it.

mod element;
mod flags;
mod interface;
mod layout;
mod library;
mod range;

use hlslc_base::IdVec;
use hlslc_interface::{ComponentType, Properties, RegisterClass, Signature, SystemValue};
use hlslc_target::{Profile, Stage};

pub use self::element::{Component, Element, LANES, Semantic, Start};
pub use self::flags::{Counter, Counters, FEATURES, Flags};
pub use self::layout::{BitField, Field, Leaf, Shape, Struct, StructId};
pub use self::library::{Library, Member, Parameter};
pub use self::range::{CLASSES, HandleType, Kind, Range, class_number};

/// The most streams of a geometry shader.
pub const STREAMS: usize = 4;
/// The most rows of a signature, in each stream.
pub const ROWS: u32 = 32;

/// The address space of `groupshared` variables.
pub const SHARED: u32 = 3;

/// The stages, by their numbers.
#[rustfmt::skip]
pub const STAGES: [Stage; 15] = [
    Stage::Pixel, Stage::Vertex, Stage::Geometry, Stage::Hull, Stage::Domain, Stage::Compute, Stage::Library,
    Stage::RayGeneration, Stage::Intersection, Stage::AnyHit, Stage::ClosestHit, Stage::Miss, Stage::Callable,
    Stage::Mesh, Stage::Amplification,
];

pub fn stage_number(stage: Stage) -> u32 {
    STAGES.iter().position(|&it| it == stage).expect("DXIL has the stage") as u32
}

/// The version 1.`n` of the validator whose rules a shader follows. Each adds to the formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Validator(pub u32);

impl Validator {
    pub const LATEST: Self = Self(9);
    /// From here on a shader states which outputs depend on which inputs.
    pub const DEPENDENCIES: Self = Self(1);
    /// From here on signatures have masks of use, there is a `HASH` part, and only `STAT` has names and layouts.
    pub const SPLIT_REFLECTION: Self = Self(5);
    /// From here on `PSV0` has the thread group and the kinds of resources, and each element of an array of UAVs counts.
    pub const RESOURCE_KINDS: Self = Self(6);
    /// From here on a signature has each name once, and whole words. Fields can have bit fields.
    pub const ALIGNED_PARTS: Self = Self(7);
    /// From here on `PSV0` names the entry point, vectors state their size, and a clamped sample needs tiled resources.
    pub const ENTRY_NAMES: Self = Self(8);
    /// From here on `RDAT` has the signatures and the state of each shader.
    pub const SHADER_RECORDS: Self = Self(9);
}

#[derive(Clone, Debug, PartialEq)]
pub struct Description {
    pub profile: Profile,
    pub validator: Validator,
    /// The compiler's name and version.
    pub creator: String,
    pub entry_name: String,
    pub flags: Flags,
    pub properties: Properties,
    /// In the order of [`Signature::ALL`]. Code names an element by its position.
    pub signatures: [Vec<Element>; 3],
    /// In the order of [`CLASSES`], and then of their ids.
    pub ranges: Vec<Range>,
    /// The layouts of the buffers. A shader that is stripped of reflection has none.
    pub structs: IdVec<StructId, Struct>,
    /// One for each of [`Self::routes`], or none.
    pub dependencies: Vec<Dependencies>,
    pub counters: Counters,
}

/// A way from one signature to one stream of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Route {
    pub from: Signature,
    pub to: Signature,
    pub stream: u8,
}

/// What the outputs of a [`Route`] are computed from. Bit `4 * row + lane` of a set stands for one output.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dependencies {
    /// One more than the highest bit that an output has.
    pub outputs: u32,
    /// Those that depend on `SV_ViewID`.
    pub on_view: u128,
    /// Those that depend on each input, numbered likewise.
    pub on_inputs: Vec<u128>,
}

impl Description {
    /// It declares nothing yet.
    pub fn new(profile: Profile, validator: Validator) -> Self {
        let (creator, entry_name, flags, properties, signatures, ranges, structs, dependencies, counters) =
            Default::default();
        Self {
            profile,
            validator,
            creator,
            entry_name,
            flags,
            properties,
            signatures,
            ranges,
            structs,
            dependencies,
            counters,
        }
    }

    pub fn signature(&self, signature: Signature) -> &[Element] {
        &self.signatures[signature as usize]
    }

    pub fn has_system_value(&self, signature: Signature, value: SystemValue) -> bool {
        self.signature(signature).iter().any(|element| element.system_value == value)
    }

    /// Whether the code writes the signature, and does not read it.
    pub fn writes(&self, signature: Signature) -> bool {
        signature == Signature::Output
            || signature == Signature::PatchConstant && matches!(self.profile.stage, Stage::Hull | Stage::Mesh)
    }

    /// The type that the parts of the container give an element. They have none for a normalised float, nor at first for
    /// a bool.
    pub fn listed_type(&self, element: &Element) -> Option<ComponentType> {
        match element.component {
            Component::SnormF16 | Component::UnormF16 | Component::SnormF32 | Component::UnormF32 => None,
            Component::Bool if self.validator < Validator::SPLIT_REFLECTION => None,
            component => Some(component.plain()),
        }
    }

    /// Whether a pixel shader runs for each sample.
    pub fn runs_per_sample(&self) -> bool {
        self.signature(Signature::Input).iter().any(Element::is_per_sample)
    }

    /// One more than the number `4 * row + lane` of the last component in a stream.
    pub fn scalars(&self, signature: Signature, stream: u8) -> u32 {
        let elements = self.signature(signature).iter().filter(|element| element.stream == stream);
        let end = |it: &Element| Some(it.start?.scalar(it.rows() - 1, it.columns.into()));
        elements.filter_map(end).max().unwrap_or(0)
    }

    /// The rows that a stream of a signature takes.
    pub fn vectors(&self, signature: Signature, stream: u8) -> u8 {
        self.scalars(signature, stream).div_ceil(LANES) as u8
    }

    pub fn routes(&self) -> impl Iterator<Item = Route> + use<> {
        use Signature::{Input, Output, PatchConstant};
        let (streams, patch) = match self.profile.stage {
            Stage::Compute | Stage::Amplification => (0, None),
            Stage::Geometry => (STREAMS as u8, None),
            Stage::Hull | Stage::Mesh => (1, Some(Route { from: Input, to: PatchConstant, stream: 0 })),
            Stage::Domain => (1, Some(Route { from: PatchConstant, to: Output, stream: 0 })),
            _ => (1, None),
        };
        (0..streams).map(|stream| Route { from: Input, to: Output, stream }).chain(patch)
    }

    /// Whether a route states what depends on `SV_ViewID`.
    pub fn has_view_mask(&self, route: Route) -> bool {
        self.flags.contains(Flags::VIEW_ID) && route.from == Signature::Input
    }

    pub fn ranges_of(&self, class: RegisterClass) -> impl Iterator<Item = &Range> {
        self.ranges.iter().filter(move |range| range.ty.class == class)
    }

    /// The position of the range that `createHandle` names.
    pub fn find_range(&self, class: RegisterClass, id: u32) -> Option<usize> {
        let key = |range: &Range| (class_number(range.ty.class), range.id);
        self.ranges.binary_search_by_key(&(class_number(class), id), key).ok()
    }

    /// The position of the range that `createHandleFromBinding` names.
    pub fn range_at(&self, class: RegisterClass, space: u32, first: u32) -> Option<usize> {
        self.ranges.iter().position(|range| (range.ty.class, range.space, range.first) == (class, space, first))
    }
}
