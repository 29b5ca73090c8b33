//! The profiles, macros and settings for SPIR-V. Each setting names the flag of DXC's that it stands for.

use crate::profile::{Model, Profile, Stage};

/// How SPIR-V is written. Start from [`SpirvOptions::default`], which has DXC's conventions, and set fields.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpirvOptions {
    /// `-fspv-target-env`
    pub environment: VulkanVersion,
    /// `-fspv-entrypoint-name`. By default it is the function's name, or `main` for bytecode.
    pub entry_point_name: Option<String>,
    /// `-fvk-b-shift` and its like. Of those that apply to a resource, the last one counts.
    pub shifts: Vec<BindingShift>,
    /// `-fvk-auto-shift-bindings`: a resource with no `register` takes a free binding from its shift on.
    pub auto_shift_bindings: bool,
    /// `-fvk-bind-register`. If there is one, every resource that the code uses needs one.
    pub register_bindings: Vec<RegisterBinding>,
    /// `-fvk-bind-globals`: the binding and the set of `$Globals`.
    pub globals_binding: Option<(u32, u32)>,
    /// `-fvk-bind-resource-heap`: the binding and the set of `ResourceDescriptorHeap`.
    pub resource_heap_binding: Option<(u32, u32)>,
    /// `-fvk-bind-sampler-heap`: the binding and the set of `SamplerDescriptorHeap`.
    pub sampler_heap_binding: Option<(u32, u32)>,
    /// `-fvk-bind-counter-heap`: the binding and the set of the counters of `ResourceDescriptorHeap`.
    pub counter_heap_binding: Option<(u32, u32)>,
    /// `-auto-binding-space`: the set of the resources that name no space and no set.
    pub default_set: u32,
    /// `-fspv-flatten-resource-arrays`: each element of an array of resources takes a binding of its own.
    pub flatten_resource_arrays: bool,
    /// `-fvk-stage-io-order=alpha`: inputs and outputs take locations by semantic, and not in order of declaration.
    pub alphabetical_locations: bool,
    /// `-fvk-invert-y`: negate the `y` of `SV_Position` outputs.
    pub invert_y: bool,
    /// `-fvk-use-dx-layout` and its like.
    pub layout: BufferLayout,
    /// `-fvk-use-dx-position-w`: a pixel's `SV_Position.w` is the clip-space `w`, and not its reciprocal.
    pub direct3d_position_w: bool,
    /// `-fvk-support-nonzero-base-vertex`: `SV_VertexID` leaves out the draw's first vertex.
    pub subtract_base_vertex: bool,
    /// `-fvk-support-nonzero-base-instance`: `SV_InstanceID` leaves out the draw's first instance.
    pub subtract_base_instance: bool,
    /// `-fspv-use-unknown-image-format`: the view decides the format of a storage image or a texel buffer.
    pub unknown_image_formats: bool,
    /// `-fspv-extension`: the extensions that the module may use, where `KHR` is all of Khronos's. With none, it may
    /// use any.
    pub extensions: Vec<String>,
    /// `-fspv-reflect`: record semantics, HLSL's types and the buffers of counters as decorations.
    pub reflect: bool,
    /// `-fspv-preserve-bindings`: declare the resources that the code does not use.
    pub preserve_bindings: bool,
    /// `-fspv-preserve-interface`: declare the inputs that the code does not use.
    pub preserve_interface: bool,
    /// `-fspv-enable-maximal-reconvergence`: ask that the lanes of a wave meet again as early as they can.
    pub maximal_reconvergence: bool,
    /// `-fspv-use-legacy-buffer-matrix-order`: `Load<T>` and `Store<T>` take matrices by rows, and not by columns.
    pub legacy_buffer_matrix_order: bool,
    /// `-denorm`
    pub denormals: Denormals,
}

/// What arithmetic makes of 32-bit floats that are too small to be normal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Denormals {
    /// The device decides.
    #[default]
    Any,
    /// They keep their values.
    Preserve,
    /// They count as zero.
    FlushToZero,
}

impl SpirvOptions {
    /// Sets the layout, `SV_Position.w` and the two bases to Direct3D's. Those four together also select the conventions
    /// that DXC has no option for, so that the data and the pipeline of a Direct3D application serve as they are.
    /// They do so up to shader model 5.1.
    pub fn use_direct3d_conventions(&mut self) {
        self.layout = BufferLayout::Direct3D;
        (self.direct3d_position_w, self.subtract_base_vertex, self.subtract_base_instance) = (true, true, true);
    }

    /// Whether all is set that [`Self::use_direct3d_conventions`] sets.
    pub fn has_direct3d_conventions(&self) -> bool {
        self.layout == BufferLayout::Direct3D
            && self.direct3d_position_w
            && self.subtract_base_vertex
            && self.subtract_base_instance
    }
}

/// Where the members of buffers and push constants lie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BufferLayout {
    /// As [`Self::Gl`], but a vector is aligned as its scalars are unless it would then cross 16 bytes.
    #[default]
    Relaxed,
    /// `-fvk-use-gl-layout`: std140 in constant buffers, and std430 elsewhere.
    Gl,
    /// `-fvk-use-scalar-layout`: everything is aligned as its scalars are.
    Scalar,
    /// `-fvk-use-dx-layout`: Direct3D's registers in constant and texture buffers, and scalar layout elsewhere.
    Direct3D,
}

/// The oldest Vulkan that must take the output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum VulkanVersion {
    /// SPIR-V 1.0.
    #[default]
    V1_0,
    /// SPIR-V 1.3.
    V1_1,
    /// SPIR-V 1.4, for Vulkan 1.1 with `VK_KHR_spirv_1_4`.
    V1_1Spirv1_4,
    /// SPIR-V 1.5.
    V1_2,
    /// SPIR-V 1.6.
    V1_3,
}

impl VulkanVersion {
    /// The major and the minor version of its SPIR-V.
    pub const fn spirv_version(self) -> (u8, u8) {
        match self {
            Self::V1_0 => (1, 0),
            Self::V1_1 => (1, 3),
            Self::V1_1Spirv1_4 => (1, 4),
            Self::V1_2 => (1, 5),
            Self::V1_3 => (1, 6),
        }
    }
}

/// The letter in `register(t0)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RegisterType {
    /// Constant buffers.
    B,
    /// Textures and read-only buffers.
    T,
    /// Samplers.
    S,
    /// Unordered-access views.
    U,
}

/// What is added to registers to make bindings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BindingShift {
    /// The registers that it applies to.
    pub registers: RegisterType,
    /// What is added to their numbers.
    pub amount: u32,
    /// The one space that it applies to, or `None` for all.
    pub space: Option<u32>,
}

impl BindingShift {
    /// A shift in one space, or with `None` in all.
    pub fn new(registers: RegisterType, amount: u32, space: Option<u32>) -> Self {
        Self { registers, amount, space }
    }
}

/// The binding of the resource that names one register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RegisterBinding {
    /// The letter of the register.
    pub registers: RegisterType,
    /// Its number.
    pub register: u32,
    /// Its space.
    pub space: u32,
    /// The binding that the resource gets.
    pub binding: u32,
    /// The descriptor set that the resource gets.
    pub set: u32,
}

impl RegisterBinding {
    /// `register(t1, space2)` at binding 3 of set 4 is `new(RegisterType::T, 1, 2, 3, 4)`.
    pub fn new(registers: RegisterType, register: u32, space: u32, binding: u32, set: u32) -> Self {
        Self { registers, register, space, binding, set }
    }
}

/// SPIR-V has the shaders from model 4 on, and the libraries of model 6.
pub fn has_profile(Profile { stage, model, .. }: Profile) -> bool {
    let first = if stage == Stage::Library { Model::V6_0 } else { Model::V4_0 };
    model >= first && !matches!(stage, Stage::Effect | Stage::RootSignature | Stage::Texture)
}
