//! What a shader needs of the device, and the counts of its instructions.

use std::ops::{Index, IndexMut};

use bitflags::bitflags;
use hlslc_interface::numbered;

bitflags! {
    /// The validator finds most of these in the code again, and refuses a shader that states others.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u64 {
        const NOT_OPTIMISED = 1;
        const DOUBLES = 1 << 2;
        const EARLY_DEPTH_STENCIL = 1 << 3;
        const RAW_BUFFERS = 1 << 4;
        /// The code has a type of 16 bits.
        const LOW_PRECISION = 1 << 5;
        const DOUBLE_EXTENSIONS = 1 << 6;
        const MSAD = 1 << 7;
        const ALL_RESOURCES_BOUND = 1 << 8;
        const ARRAY_INDEX_FROM_ANY_STAGE = 1 << 9;
        const INNER_COVERAGE = 1 << 10;
        const STENCIL_REF = 1 << 11;
        const TILED_RESOURCES = 1 << 12;
        const MORE_TYPED_LOADS = 1 << 13;
        const MANY_VIEWS = 1 << 15;
        const VIEWS_AT_EVERY_STAGE = 1 << 16;
        const ORDERED_VIEWS = 1 << 18;
        const WAVES = 1 << 19;
        const INT64 = 1 << 20;
        const VIEW_ID = 1 << 21;
        const BARYCENTRICS = 1 << 22;
        /// Types of 16 bits have just so many, and are no hints.
        const NATIVE_16_BITS = 1 << 23;
        const SHADING_RATE = 1 << 24;
        const RAY_QUERIES = 1 << 25;
        const SAMPLER_FEEDBACK = 1 << 26;
        const TYPED_ATOMICS_64 = 1 << 27;
        const SHARED_ATOMICS_64 = 1 << 28;
        const MESH_DERIVATIVES = 1 << 29;
        const RESOURCE_HEAP = 1 << 30;
        const SAMPLER_HEAP = 1 << 31;
        const HEAP_ATOMICS_64 = 1 << 32;
        const VIEWS_DO_NOT_ALIAS = 1 << 33;
        const ADVANCED_TEXTURE_OPERATIONS = 1 << 34;
        const WRITABLE_MULTISAMPLING = 1 << 35;
        const COMPARISON_GRADIENTS = 1 << 37;
        const EXTENDED_COMMAND_INFORMATION = 1 << 38;
    }
}

/// The optional features of a device: the bit of each in `SFI0`, the flags that ask for it, and its name in a listing.
pub const FEATURES: &[(u32, Flags, &str)] = &[
    (0, Flags::DOUBLES, "Double-precision floating point"),
    (2, Flags::VIEWS_AT_EVERY_STAGE, "UAVs at every shader stage"),
    (3, Flags::MANY_VIEWS, "64 UAV slots"),
    (MINIMUM_PRECISION, Flags::LOW_PRECISION, "Minimum-precision data types"),
    (5, Flags::DOUBLE_EXTENSIONS, "Double-precision extensions for 11.1"),
    (6, Flags::MSAD, "Shader extensions for 11.1"),
    (8, Flags::TILED_RESOURCES, "Tiled resources"),
    (9, Flags::STENCIL_REF, "PS Output Stencil Ref"),
    (10, Flags::INNER_COVERAGE, "PS Inner Coverage"),
    (11, Flags::MORE_TYPED_LOADS, "Typed UAV Load Additional Formats"),
    (12, Flags::ORDERED_VIEWS, "Raster Ordered UAVs"),
    (
        13,
        Flags::ARRAY_INDEX_FROM_ANY_STAGE,
        "SV_RenderTargetArrayIndex or SV_ViewportArrayIndex from any shader feeding rasterizer",
    ),
    (14, Flags::WAVES, "Wave level operations"),
    (15, Flags::INT64, "64-Bit integer"),
    (16, Flags::VIEW_ID, "View Instancing"),
    (17, Flags::BARYCENTRICS, "Barycentrics"),
    (18, Flags::LOW_PRECISION.union(Flags::NATIVE_16_BITS), "Use native low precision"),
    (19, Flags::SHADING_RATE, "Shading Rate"),
    (20, Flags::RAY_QUERIES, "Raytracing tier 1.1 features"),
    (21, Flags::SAMPLER_FEEDBACK, "Sampler feedback"),
    (22, Flags::TYPED_ATOMICS_64, "64-bit Atomics on Typed Resources"),
    (23, Flags::SHARED_ATOMICS_64, "64-bit Atomics on Group Shared"),
    (24, Flags::MESH_DERIVATIVES, "Derivatives in mesh and amplification shaders"),
    (25, Flags::RESOURCE_HEAP, "Resource descriptor heap indexing"),
    (26, Flags::SAMPLER_HEAP, "Sampler descriptor heap indexing"),
    (28, Flags::HEAP_ATOMICS_64, "64-bit Atomics on Heap Resources"),
    (29, Flags::ADVANCED_TEXTURE_OPERATIONS, "Advanced Texture Ops"),
    (30, Flags::WRITABLE_MULTISAMPLING, "Writeable MSAA Textures"),
    (31, Flags::COMPARISON_GRADIENTS, "SampleCmp with gradient or bias"),
    (32, Flags::EXTENDED_COMMAND_INFORMATION, "Extended command info"),
];
const MINIMUM_PRECISION: u32 = 4;

impl Flags {
    /// The flags that the first shader model of each minor number brings, latest first.
    const MODELS: [(u8, Self); 6] = [
        (8, Self::COMPARISON_GRADIENTS.union(Self::EXTENDED_COMMAND_INFORMATION)),
        (7, Self::ADVANCED_TEXTURE_OPERATIONS.union(Self::WRITABLE_MULTISAMPLING)),
        (6, Self::TYPED_ATOMICS_64.union(Self::SHARED_ATOMICS_64).union(Self::RESOURCE_HEAP).union(Self::SAMPLER_HEAP)),
        (5, Self::RAY_QUERIES.union(Self::SAMPLER_FEEDBACK)),
        (4, Self::SHADING_RATE),
        (1, Self::VIEW_ID.union(Self::BARYCENTRICS)),
    ];

    /// The minor number of the first shader model that has them all.
    pub fn least_model(self) -> u8 {
        let for_halves = if self.contains(Self::LOW_PRECISION | Self::NATIVE_16_BITS) { 2 } else { 0 };
        Self::MODELS.iter().find(|row| self.intersects(row.1)).map_or(0, |row| row.0).max(for_halves)
    }

    pub fn is_native(self) -> bool {
        self.contains(Self::NATIVE_16_BITS)
    }

    /// The contents of `SFI0`.
    pub fn features(self) -> u64 {
        let asked = FEATURES.iter().filter(|row| self.contains(row.1)).fold(0, |bits, row| bits | 1 << row.0);
        if self.is_native() { asked & !(1 << MINIMUM_PRECISION) } else { asked }
    }
}

numbered! {
    /// What `dx.counters` counts, in its order.
    pub enum Counter: "counter" {
        LocalArrayBytes = 0 "array_local_bytes",
        LocalArrayAccesses = 1 "array_local_ldst",
        StaticArrayBytes = 2 "array_static_bytes",
        StaticArrayAccesses = 3 "array_static_ldst",
        SharedArrayBytes = 4 "array_tgsm_bytes",
        SharedArrayAccesses = 5 "array_tgsm_ldst",
        Atomics = 6 "atomic",
        Barriers = 7 "barrier",
        Branches = 8 "branches",
        Floats = 9 "floats",
        Cuts = 10 "gs_cut",
        Emits = 11 "gs_emit",
        Instructions = 12 "insts",
        Ints = 13 "ints",
        SignatureLoads = 14 "sig_ld",
        SignatureStores = 15 "sig_st",
        BiasedSamples = 16 "tex_bias",
        Comparisons = 17 "tex_cmp",
        GradientSamples = 18 "tex_grad",
        Loads = 19 "tex_load",
        Samples = 20 "tex_norm",
        Stores = 21 "tex_store",
        Uints = 22 "uints",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counters([u32; Counter::ALL.len()]);

impl Index<Counter> for Counters {
    type Output = u32;

    fn index(&self, counter: Counter) -> &u32 {
        &self.0[counter as usize]
    }
}

impl IndexMut<Counter> for Counters {
    fn index_mut(&mut self, counter: Counter) -> &mut u32 {
        &mut self.0[counter as usize]
    }
}
