//! What an output can do, and at what cost. The elaborator and the optimiser read this, and never a shader model.

use bitflags::bitflags;

use crate::capabilities::{Capabilities, FlowControl};
use crate::profile::{Model, Profile, Stage};

bitflags! {
    /// The groups of operations that a target may lack. Each opcode of the IR says which it needs.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Features: u16 {
        /// Integer arithmetic, beyond the sum that makes an index.
        const INTEGERS = 1;
        const DOUBLES = 1 << 1;
        /// Division, square roots, rounding and `select`, each as one operation.
        const FULL_MATH = 1 << 2;
        /// Buffers, views, writable arrays, and textures that are read or measured without a sampler.
        const MEMORY = 1 << 3;
        /// Streams, barriers, messages, and control of interpolation and derivatives.
        const SYSTEM = 1 << 4;
        /// What stands in for bools and integers where every register holds floats.
        const FLOAT_LOGIC = 1 << 5;
        /// What only the optimiser reads. No target has it.
        const UNOPTIMISED = 1 << 6;
        /// Integers of 16 and 64 bits and floats of 16. A load or a store moves a scalar of any width whole.
        const WIDTHS = 1 << 7;
        /// Signed division, the remainder of floats, and all the circular and hyperbolic functions.
        const LIBRARY = 1 << 8;
        /// Operations across the lanes of a wave or a quad.
        const WAVES = 1 << 9;
        /// Rays, and calls between the functions of libraries.
        const RAYS = 1 << 10;
    }
}

/// What a gradient may do in flow that varies between pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gradients {
    Unchecked,
    /// A loop that keeps a pixel from its neighbours is unrolled, or reported.
    Unrolled,
    /// Such a loop is always an error, and only an input, as it stands, can be measured in a branch.
    OfInputs,
}

#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// For its stage, and for messages.
    pub profile: Profile,
    /// The opcodes that may remain after legalising.
    pub features: Features,

    pub flow: FlowControl,
    /// Uniform bools and loop counts can lie in registers of their own. Any other flow counts as varying.
    pub has_flow_registers: bool,
    /// It has `switch`, `continue` and an early `return`.
    pub has_jumps: bool,
    /// The lanes of a wave meet again before a loop's step. Otherwise each `continue` has a copy of that.
    pub has_continuing: bool,

    /// A choice between two numbers is arithmetic on both, so an infinity in either spreads.
    pub blends: bool,
    /// A branch inside so many constructs is flattened.
    pub most_nested_branches: usize,
    /// The guards that stand for early exits nest until the code is this deep, and then follow one another.
    pub most_nested_guards: usize,
    /// `[unroll]` caps no trips, and a loop whose trips are not known only carries it on as a hint.
    pub unroll_is_a_hint: bool,
    /// A bare `[unroll]` goes far past fxc's limit if every test of the loop is known.
    pub unrolls_long_loops: bool,
    pub warns_of_unrolling: bool,
    /// An integer division by what is known to be zero gives zero, as DXC folds it.
    pub folds_zero_divisors: bool,
    /// Arithmetic on floats reads and gives denormals, so folding must too.
    pub keeps_denormals: bool,
    pub gradients: Gradients,
    /// The threads of a compute shader form quads, and so have gradients.
    pub has_compute_gradients: bool,
    /// A descriptor may be invalid where the source does not use it. So a gradient stays in its branch, and nothing is
    /// speculated on a resource that is picked at run time, or at an address that is.
    pub guards_descriptors: bool,
    /// A barrier in varying flow is an error.
    pub checks_barriers: bool,

    /// Uniforms and tables can be indexed at run time.
    pub indexes_constants: bool,
    /// So can inputs and local arrays. Otherwise an index past the end reads 0, and indexing decides which loops
    /// unroll.
    pub indexes_variables: bool,
    /// An index past the end of one of those may fault, so nothing is speculated on it.
    pub guards_arrays: bool,
    /// A known index past the end of a uniform vector or of a local array of resources is an error, though no literal.
    pub checks_known_indexes: bool,
    /// An element of an array of resources can be picked at run time.
    pub indexes_resources: bool,
    /// So can it by a branch or a loop, and not only by an index.
    pub chooses_resources: bool,
    pub has_class_linkage: bool,
    /// The offsets of a gather need not be constants.
    pub has_gather_offsets: bool,
    /// Nor need those of a load.
    pub has_load_offsets: bool,
    /// Nor those of a sample.
    pub has_sample_offsets: bool,
    /// Other offsets lie between -8 and 7. Otherwise the device has the limit.
    pub checks_texel_offsets: bool,
    pub samples_integers: bool,
    /// A raw or structured buffer is always wholly resident.
    pub buffers_are_resident: bool,
    /// A sample's index need not be a constant, and an instruction counts the samples.
    pub indexes_samples: bool,

    pub has_double_type: bool,
    /// A shader that has integers of 16 or 64 bits says so, and runs on fewer devices.
    pub widths_are_optional: bool,
    pub has_double_arithmetic: bool,
    /// `half` is a hint of low precision.
    pub has_partial_precision: bool,
    /// A cast from `uint` to `int` wraps.
    pub wraps_casts: bool,
    /// `countbits` and its like are written out in simpler operations.
    pub emulates_bit_functions: bool,
    /// `frexp`, `lit` and `normalize` have the meaning that they have on hardware without integers.
    pub has_legacy_intrinsics: bool,
    /// Under relaxed rules, `isnan` and `isfinite` take every number for finite.
    pub assumes_finite: bool,
    /// A product with a matrix is best made of dots, however its rows lie.
    pub has_matrix_products: bool,
    pub has_lit: bool,
    /// `atan2`, `fmod` and `frexp` are those of C. Otherwise they are formulas, and a mantissa has no sign.
    pub has_c_functions: bool,
    /// Without it, a sine is a series.
    pub has_sincos: bool,

    /// Otherwise each uniform is a resource of its own, in registers.
    pub has_constant_buffers: bool,
    /// It declares the members of buffers and may move them, so an address only names a member.
    pub has_typed_buffers: bool,
    /// A structured buffer's scalars of 64 bits move whole, and not as two words.
    pub has_wide_buffers: bool,
    /// `Load<T>` and `Store<T>` move a matrix row by row, and otherwise column by column, however it is declared.
    pub raw_matrices_by_rows: bool,
    /// Or else they move it as it is declared, but for a bare matrix that is loaded, which DXC takes row by row.
    pub raw_matrices_as_declared: bool,
    /// The status of a load that is wholly mapped is 1, and not all ones.
    pub mapped_is_one: bool,
    /// `dot2add` makes its products as floats, and not as halves.
    pub widens_half_products: bool,
    /// Otherwise the back end refuses every sample.
    pub has_samplers: bool,
    /// Otherwise a sampler is its texture, and a line is sampled as a plane.
    pub has_texture_objects: bool,
    /// Otherwise the back end interprets semantics, and the face is a sign.
    pub has_system_values: bool,
    /// An input that is not interpolated is the same in a whole quad.
    pub has_flat_inputs: bool,
    /// An input or an output is one variable, and not a run of registers. So an array or a matrix uses up one semantic,
    /// a matrix goes by rows whatever its majority, and inputs that share a semantic must share a location.
    pub varyings_are_variables: bool,
    /// A struct takes no `[[vk::location]]`, an input cannot be repeated, and an integer one has no interpolation.
    pub varyings_are_strict: bool,
    /// Signatures are DXIL's. Each declaration has rows of its own, every stream counts, a system value keeps its width,
    /// and `_centroid`, `VFACE` and an input `POSITION` mean nothing.
    pub varyings_are_elements: bool,
    /// The interpolation of a field replaces that of its struct, and does not add to it.
    pub inner_interpolation_wins: bool,
    /// A true `bool` in a buffer or an output is 1, and not all ones.
    pub stores_true_as_one: bool,
    /// A declared position or depth must be written on every path, and a texel all at once.
    pub needs_whole_writes: bool,
    /// Computing with a value that is not set is an error, also by `+=` and its like.
    pub refuses_unset_values: bool,
    /// A value that is not set is stored to a buffer all the same, which then counts as used.
    pub stores_unset_values: bool,
    /// The device reads the planes of `clipplanes` from uniforms.
    pub clips_by_uniforms: bool,
    /// The code holds the factors of a patch to `maxtessfactor`.
    pub clamps_factors: bool,
    /// A hull shader that only copies its control points needs no code for that.
    pub passes_patches: bool,
    /// Only a geometry shader that has several can take a patch, or a stream in a struct.
    pub streams: usize,
    pub most_shared_bytes: u32,
    /// Of an array that is indexed at run time.
    pub most_array_rows: u32,

    /// The most that both arms of a branch may cost together for it to be flattened unasked.
    pub cheap_branch: u32,
    /// Costs are in instruction slots, of which a root or a sine takes some for each lane.
    pub counts_slots: bool,
    /// How many products a logarithm and an exponential are worth.
    pub products_in_a_power: u32,
}

impl Target {
    /// DXBC. With a profile from before 4_0 it is for the expressions of an `fx_2_0` effect, which have the conventions
    /// of that profile and none of the hardware's limits.
    pub fn dxbc(profile: Profile) -> Self {
        let (model, is_legacy) = (profile.model, profile.is_direct3d9());
        let lacks = if is_legacy { Features::empty() } else { Features::FLOAT_LOGIC };
        let of_dxc = if profile.is_model_6() {
            Features::empty()
        } else {
            Features::WIDTHS | Features::LIBRARY | Features::WAVES | Features::RAYS
        };
        Self {
            profile,
            features: Features::all() - Features::UNOPTIMISED - lacks - of_dxc,
            flow: FlowControl::Dynamic,
            has_flow_registers: false,
            has_jumps: true,
            has_continuing: profile.is_model_6(),

            blends: false,
            most_nested_branches: usize::MAX,
            // Direct3D allows 64 levels.
            most_nested_guards: 24,
            unroll_is_a_hint: false,
            unrolls_long_loops: false,
            warns_of_unrolling: true,
            folds_zero_divisors: profile.is_model_6(),
            keeps_denormals: false,
            gradients: Gradients::Unrolled,
            has_compute_gradients: profile.is_model_6(),
            guards_descriptors: profile.is_model_6(),
            checks_barriers: true,
            indexes_constants: true,
            indexes_variables: true,
            guards_arrays: false,
            checks_known_indexes: false,
            indexes_resources: model >= Model::V5_1,
            chooses_resources: profile.is_model_6(),
            has_class_linkage: model == Model::V5_0,
            has_gather_offsets: model >= Model::V5_0,
            has_load_offsets: model >= Model::V6_7,
            has_sample_offsets: false,
            checks_texel_offsets: true,
            samples_integers: model >= Model::V6_7,
            buffers_are_resident: false,
            indexes_samples: model >= Model::V4_1,
            has_double_type: true,
            widths_are_optional: false,
            has_double_arithmetic: model >= Model::V5_0,
            has_partial_precision: is_legacy,
            wraps_casts: !is_legacy,
            emulates_bit_functions: model.major == 4,
            has_legacy_intrinsics: is_legacy,
            assumes_finite: is_legacy || profile.is_level9(),
            has_matrix_products: false,
            has_lit: false,
            has_c_functions: profile.is_model_6(),
            has_sincos: true,
            has_constant_buffers: !is_legacy,
            has_typed_buffers: false,
            has_wide_buffers: profile.is_model_6(),
            raw_matrices_by_rows: false,
            raw_matrices_as_declared: false,
            mapped_is_one: false,
            widens_half_products: false,
            has_samplers: true,
            has_texture_objects: !is_legacy,
            has_system_values: !is_legacy,
            has_flat_inputs: !is_legacy,
            varyings_are_variables: false,
            varyings_are_strict: false,
            varyings_are_elements: false,
            inner_interpolation_wins: profile.is_model_6(),
            stores_true_as_one: profile.is_model_6(),
            needs_whole_writes: true,
            refuses_unset_values: true,
            stores_unset_values: profile.is_model_6(),
            clips_by_uniforms: profile.is_level9(),
            clamps_factors: true,
            passes_patches: true,
            streams: if model >= Model::V5_0 { 4 } else { 1 },
            most_shared_bytes: match profile.stage {
                Stage::Mesh => 28 * 1024,
                _ if model >= Model::V5_0 => 32 * 1024,
                _ => 16 * 1024,
            },
            most_array_rows: 4096,
            cheap_branch: 12,
            counts_slots: false,
            products_in_a_power: 4,
        }
    }

    /// Shader models 1 to 3, and the second program of a level 9 shader.
    pub fn direct3d9(profile: Profile, capabilities: &Capabilities) -> Self {
        let (flow, version) = (capabilities.flow, capabilities.version);
        Self {
            features: Features::FLOAT_LOGIC,
            flow,
            has_flow_registers: true,
            has_jumps: false,

            blends: !capabilities.is_pixel(),
            // Branches nest 24 deep, and one level is left for a test that leaves a loop.
            most_nested_branches: 23,
            // Once it is flattened, each level holds its result in a register until the innermost has its own.
            most_nested_guards: capabilities.temporaries as usize / 5,
            gradients: Gradients::OfInputs,
            indexes_constants: capabilities.has_address_register(),
            indexes_variables: false,
            has_double_type: false,
            has_legacy_intrinsics: true,
            has_lit: capabilities.has_lit(),
            has_sincos: capabilities.has_sincos,
            has_samplers: capabilities.samplers > 0,
            stores_true_as_one: true,
            // A branch takes seven slots, and the first hardware ran both arms anyway.
            cheap_branch: 26,
            counts_slots: true,
            // In `vs_1_1` a logarithm and an exponential take ten slots each.
            products_in_a_power: if version.major == 1 { 20 } else { 4 },
            ..Self::dxbc(profile)
        }
    }

    /// Shader Model 6 for Direct3D 12.
    pub fn dxil(profile: Profile) -> Self {
        Self {
            warns_of_unrolling: false,
            gradients: Gradients::Unchecked,
            has_compute_gradients: profile.model >= Model::V6_6,
            checks_barriers: false,
            guards_arrays: true,
            checks_known_indexes: true,
            widths_are_optional: true,
            has_sample_offsets: profile.model >= Model::V6_7,
            has_matrix_products: true,
            has_c_functions: false,
            raw_matrices_as_declared: true,
            mapped_is_one: true,
            widens_half_products: true,
            unrolls_long_loops: true,
            has_wide_buffers: profile.model >= Model::new(6, 3),
            needs_whole_writes: false,
            refuses_unset_values: false,
            clamps_factors: false,
            passes_patches: false,
            varyings_are_elements: true,
            most_array_rows: u32::MAX,
            ..Self::dxbc(profile)
        }
    }

    /// SPIR-V with Direct3D's conventions.
    pub fn vulkan(profile: Profile) -> Self {
        let direct3d = Self::dxbc(profile);
        Self {
            gradients: if profile.is_model_6() { Gradients::Unchecked } else { direct3d.gradients },
            warns_of_unrolling: false,
            checks_barriers: false,
            indexes_resources: true,
            checks_texel_offsets: !profile.is_model_6(),
            buffers_are_resident: profile.is_model_6(),
            has_matrix_products: true,
            has_typed_buffers: true,
            needs_whole_writes: false,
            refuses_unset_values: false,
            most_shared_bytes: u32::MAX,
            most_array_rows: u32::MAX,
            ..direct3d
        }
    }

    /// SPIR-V whose loops and varyings are as DXC has them.
    pub fn vulkan_as_dxc(profile: Profile) -> Self {
        Self {
            unroll_is_a_hint: true,
            gradients: Gradients::Unchecked,
            varyings_are_variables: true,
            varyings_are_strict: profile.is_model_6(),
            stores_true_as_one: true,
            ..Self::vulkan(profile)
        }
    }

    /// See [`Features::WIDTHS`].
    pub fn has_widths(&self) -> bool {
        self.features.contains(Features::WIDTHS)
    }

    /// See [`Features::LIBRARY`].
    pub fn has_library(&self) -> bool {
        self.features.contains(Features::LIBRARY)
    }

    /// Otherwise every number is a float.
    pub fn has_integers(&self) -> bool {
        self.features.contains(Features::INTEGERS)
    }
}
