//! What HLSL means for a profile: each rule that differs between models, dialects, fxc and DXC, by name.

use crate::profile::{Model, Profile, Stage};

/// `-HV`: the edition of HLSL for Shader Model 6. Later ones compare greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum LanguageVersion {
    /// The closest to fxc's.
    V2016,
    /// It adds enums.
    V2017,
    /// It adds 16-bit types.
    V2018,
    /// It adds templates, operator overloading and bit fields, and `&&`, `||` and `?:` short-circuit.
    #[default]
    V2021,
    /// The next edition, as far as DXC has it: literals have the types that they have in C.
    V202x,
}

impl LanguageVersion {
    /// What `__HLSL_VERSION` is.
    pub fn number(self) -> u16 {
        match self {
            Self::V2016 => 2016,
            Self::V2017 => 2017,
            Self::V2018 => 2018,
            Self::V2021 => 2021,
            Self::V202x => 2029,
        }
    }
}

/// The options that change the language.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Switches {
    /// `/Gec`
    pub backwards_compatible: bool,
    /// `/Ges`
    pub strict: bool,
    /// Accept valid code that fxc refuses.
    pub relaxed: bool,
    /// `-spirv`, under which declarations follow DXC's rules.
    pub vulkan: bool,
    /// `-fspv-target-env=vulkan1.0`
    pub oldest_vulkan: bool,
    /// `-HV`
    pub version: LanguageVersion,
    /// `-enable-16bit-types`
    pub native_16_bit_types: bool,
}

/// The types of numbers that have no suffix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Literals {
    /// Decimals take the type of what they meet, and have 32 bits.
    Narrow,
    /// All take the type of what they meet, and have 64 bits.
    Wide,
    /// Integers are typed as in C, and the rest are `float`s.
    Typed,
}

/// The front end reads these, and compares no model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Language {
    /// Techniques, states and annotations are kept, and not only checked.
    pub keeps_effects: bool,
    /// A state may name a numeric uniform. Otherwise its value is computed from that.
    pub states_name_numbers: bool,

    /// `ConstantBuffer` and `TextureBuffer` are keywords. Older sources use them as names.
    pub reserves_buffer_templates: bool,
    /// Subpass inputs and specialization constants.
    pub has_vulkan_extensions: bool,
    /// `register(space1)`
    pub has_bare_spaces: bool,
    /// DXC's SPIR-V lacks some declarations and checks where attributes stand.
    pub has_vulkan_limits: bool,
    /// `sampler2D` and its like.
    pub has_legacy_samplers: bool,
    /// `tex2D` and its like.
    pub has_legacy_sampling: bool,
    /// A uniform outside a buffer may be `half`.
    pub has_half_globals: bool,
    /// A uniform struct may hold textures and samplers.
    pub has_objects_in_structs: bool,
    /// `Texture2D all[]`
    pub has_unbounded_arrays: bool,
    /// `Texture2D all[0]` is unbounded too.
    pub zero_length_is_unbounded: bool,
    /// `texture.Length`
    pub objects_have_length: bool,
    /// `/Zpr` and `#pragma pack_matrix` reach the matrix of a `StructuredBuffer<float4x4>`.
    pub elements_heed_packing: bool,
    /// An array of samplers needs as many state blocks as it has elements, if it has any.
    pub counts_sampler_states: bool,
    /// A `const` uniform with a default value draws a warning.
    pub warns_of_const_defaults: bool,

    /// `int64_t`, `uint64_t` and the packed types, with the intrinsics at every width as DXC types them.
    pub has_64_bit_integers: bool,
    /// `int16_t`, `uint16_t` and `float16_t`, for which `half` and the types of minimum precision then stand.
    pub has_16_bit_types: bool,
    /// `min10float` and `min12int` draw a warning that they have 16 bits.
    pub warns_of_narrowest_types: bool,
    /// `int32_t`, `uint32_t`, `float32_t` and `float64_t`.
    pub has_sized_aliases: bool,
    /// `Load<T>` and `Store<T>`, and `Store` takes its value's own type.
    pub has_templated_loads: bool,
    /// The target has operations across the lanes of a wave.
    pub has_waves: bool,
    /// `ResourceDescriptorHeap` and `SamplerDescriptorHeap`
    pub has_descriptor_heaps: bool,
    /// A texel's offset lies between -8 and 7.
    pub checks_texel_offsets: bool,

    /// Integers are floats in the hardware: a large `uint` keeps its value as an `int`.
    pub integers_are_floats: bool,
    /// A store to a uniform changes a copy of it.
    pub uniforms_are_writable: bool,
    /// `(int)f = 1`
    pub casts_are_lvalues: bool,
    /// A store may write a part of a typed UAV's element.
    pub has_partial_typed_stores: bool,
    /// A structured buffer's `Load` takes every matrix for row-major, as its `[]` does not.
    pub loads_matrices_by_rows: bool,
    /// It does so at least with one that is in no struct.
    pub loads_bare_matrices_by_rows: bool,
    /// A global may be a `double`.
    pub has_double_globals: bool,
    /// `#pragma def`
    pub has_defined_registers: bool,
    /// `groupshared` means something, or may in one of an effect's shaders.
    pub has_shared_memory: bool,
    /// A `uint` is a float in the hardware, and so cannot be negative.
    pub uints_are_floats: bool,
    /// `[instance(n)]`
    pub has_instancing: bool,

    /// Buffers are packed, and they and their types named, as DXC does for Direct3D.
    pub has_dxil_buffers: bool,
    /// Some members of a buffer may have a `packoffset`, and others none.
    pub mixes_pack_offsets: bool,
    /// A `packoffset` may put a vector across two registers.
    pub pack_offsets_straddle: bool,
    /// A buffer is bound after the resources that are declared in it.
    pub binds_members_first: bool,
    /// The register of a `cbuffer` or a `tbuffer` must have the right letter.
    pub checks_buffer_registers: bool,
    /// A texture cannot name the register of a sampler, nor a sampler that of a texture.
    pub checks_object_registers: bool,
    /// A register without the right letter has an error number of its own.
    pub has_register_classes: bool,
    /// `register(ps, t0)` applies only to the profiles that it names. Otherwise the first register counts.
    pub registers_heed_profiles: bool,
    /// `register(t1[2])` is `t3`. DXC ignores the brackets.
    pub adds_register_offsets: bool,
    /// Uniforms lie in `b#`, `i#` and `c#` registers and not in buffers, and a texture has the `s#` of its sampler.
    pub has_constant_registers: bool,
    /// The most threads in a group.
    pub most_threads: u32,

    pub literals: Literals,
    /// What DXC has of C++ in every version: `using`, `sizeof`, declarations in conditions, structs that are declared
    /// ahead, and a `switch` that falls through. The syntax of effects is passed over, and most of its words are free.
    pub has_cxx_grammar: bool,
    pub has_enums: bool,
    pub has_templates: bool,
    /// `operator+` and its like, as methods.
    pub has_operator_methods: bool,
    pub has_bit_fields: bool,
    /// Bit fields share a word if their types are as wide. Otherwise those must be the same.
    pub bit_fields_merge_by_size: bool,
    /// `&&`, `||` and `?:` take scalars, and evaluate only what they need.
    pub short_circuits: bool,
    /// The variable of a `for` ends with its loop.
    pub scopes_loop_variables: bool,
    /// A struct converts unasked only to its base, and not to one that is merely alike.
    pub has_strict_casts: bool,
    /// Calls follow DXC: its ranking, functions from the namespaces of the arguments, any value as a default, and an
    /// intrinsic before the source's own function.
    pub has_dxc_calls: bool,
    /// Types follow DXC: objects convert only to their own type, a texel is a scalar or a vector, `?:` chooses no
    /// struct, and a `ConstantBuffer<T>` is a handle wherever it is declared.
    pub has_dxc_types: bool,
    /// Declarations follow DXC: a uniform's initializer is ignored, a `const` or a static may lack one, and a `uniform`
    /// parameter is an input.
    pub has_dxc_declarations: bool,
    /// A function with a result must return it on every path, whether or not it is called.
    pub checks_all_returns: bool,
    /// A parameter of any function that is an output stream must be `inout`.
    pub checks_stream_parameters: bool,
    /// `array.Length`
    pub arrays_have_length: bool,
    /// An entry point's attribute of another stage is an error, as is a call of its patch-constant function.
    /// `maxtessfactor` takes an integer, and `maxvertexcount` 0.
    pub has_dxil_attributes: bool,
    /// `[UNROLL]` is `[unroll]`, and any declaration may have attributes that mean nothing.
    pub has_loose_attributes: bool,
    /// Functions have symbols that a linker knows them by.
    pub has_symbols: bool,
    /// A function that is called need have no body, as another library may.
    pub has_imports: bool,
}

impl Language {
    pub fn new(profile: Profile, switches: Switches) -> Self {
        let Switches { backwards_compatible, strict, relaxed, vulkan, .. } = switches;
        let (is_direct3d9, is_effect) = (profile.is_direct3d9(), profile.stage == Stage::Effect);
        let (from_5_0, from_5_1) = (profile.model >= Model::V5_0, profile.model >= Model::V5_1);
        let is_dxc = profile.is_model_6();
        let from_2021 = is_dxc && switches.version >= LanguageVersion::V2021;
        Self {
            keeps_effects: is_effect,
            states_name_numbers: !is_direct3d9,

            reserves_buffer_templates: from_5_1,
            has_vulkan_extensions: vulkan,
            has_bare_spaces: vulkan || is_dxc,
            has_vulkan_limits: vulkan && is_dxc,
            has_legacy_samplers: is_direct3d9 || !strict,
            has_legacy_sampling: !is_dxc && (is_direct3d9 || backwards_compatible || relaxed),
            has_half_globals: is_effect || backwards_compatible || vulkan || is_dxc,
            has_objects_in_structs: from_5_0 && !is_effect,
            has_unbounded_arrays: from_5_1 || vulkan,
            zero_length_is_unbounded: from_5_1,
            objects_have_length: !is_direct3d9,
            elements_heed_packing: vulkan || is_dxc,
            counts_sampler_states: !from_5_1,
            warns_of_const_defaults: !backwards_compatible,

            has_64_bit_integers: profile.is_model_6(),
            has_16_bit_types: profile.is_model_6() && switches.native_16_bit_types,
            warns_of_narrowest_types: is_dxc && !vulkan,
            has_sized_aliases: profile.is_model_6() && switches.version >= LanguageVersion::V2018,
            has_templated_loads: profile.is_model_6() && switches.version >= LanguageVersion::V2018,

            has_waves: is_dxc && !(vulkan && switches.oldest_vulkan),
            has_descriptor_heaps: profile.model >= Model::V6_6,
            checks_texel_offsets: !(is_dxc && vulkan),
            integers_are_floats: is_direct3d9,
            uniforms_are_writable: backwards_compatible || (is_effect && is_direct3d9),
            casts_are_lvalues: is_direct3d9,
            has_partial_typed_stores: vulkan || is_dxc,
            loads_matrices_by_rows: !(vulkan || is_dxc),
            loads_bare_matrices_by_rows: !vulkan,
            has_double_globals: from_5_0 || is_effect,
            has_defined_registers: is_direct3d9 || is_effect || backwards_compatible,
            has_shared_memory: profile.has_groups() || matches!(profile.stage, Stage::Effect | Stage::Library),
            uints_are_floats: is_direct3d9 || profile.is_level9() && !vulkan,
            has_instancing: from_5_0,

            has_dxil_buffers: is_dxc && !vulkan,
            mixes_pack_offsets: vulkan || is_dxc,
            pack_offsets_straddle: is_direct3d9,
            binds_members_first: vulkan || is_dxc,
            checks_buffer_registers: !is_direct3d9 && !is_effect,
            checks_object_registers: from_5_1,
            has_register_classes: from_5_1 && !is_dxc,
            registers_heed_profiles: !from_5_1,
            adds_register_offsets: !is_dxc,
            has_constant_registers: is_direct3d9,
            most_threads: if from_5_0 { 1024 } else { 768 },

            literals: match is_dxc {
                true if switches.version > LanguageVersion::V2021 => Literals::Typed,
                true => Literals::Wide,
                false => Literals::Narrow,
            },
            has_cxx_grammar: is_dxc,
            has_enums: is_dxc && switches.version >= LanguageVersion::V2017,
            has_templates: from_2021,
            has_operator_methods: from_2021,
            has_bit_fields: from_2021,
            bit_fields_merge_by_size: !vulkan,
            short_circuits: from_2021,
            scopes_loop_variables: from_2021,
            has_strict_casts: from_2021,
            has_dxc_calls: is_dxc,
            has_dxc_types: is_dxc,
            has_dxc_declarations: is_dxc,
            checks_all_returns: is_dxc,
            checks_stream_parameters: is_dxc && !vulkan,
            arrays_have_length: !is_dxc || switches.version == LanguageVersion::V2016,
            has_dxil_attributes: is_dxc && !vulkan,
            has_loose_attributes: is_dxc,
            has_symbols: is_dxc && profile.stage == Stage::Library,
            has_imports: is_dxc && profile.stage == Stage::Library && !vulkan,
        }
    }

    /// The language of a profile under no switch.
    pub fn of(profile: Profile) -> Self {
        Self::new(profile, Switches::default())
    }
}
