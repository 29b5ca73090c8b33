//! The settings for SPIR-V. Each names the flag of DXC's that it stands for.

/// How SPIR-V is written. Start from [`SpirvOptions::default`], and set fields.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpirvOptions {
    /// `-fspv-target-env`
    pub environment: VulkanVersion,
    /// `-fspv-entrypoint-name`. By default it is the function's name, or `main` for bytecode.
    pub entry_point_name: Option<String>,
    /// `-fvk-b-shift` and its like. Of those that apply to a resource, the last one counts.
    pub shifts: Vec<BindingShift>,
    /// `-fvk-auto-shift-bindings`: a resource with no `register` gets Direct3D's, and is shifted.
    pub auto_shift_bindings: bool,
    /// `-fvk-bind-globals`: the binding and the set of `$Globals`.
    pub globals_binding: Option<(u32, u32)>,
    /// `-fvk-stage-io-order=alpha`: inputs and outputs take locations by semantic, and not in order of declaration.
    pub alphabetical_locations: bool,
    /// `-fvk-invert-y`: negate the `y` of `SV_Position` outputs.
    pub invert_y: bool,
}

/// The oldest Vulkan that must take the output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum VulkanVersion {
    /// SPIR-V 1.3.
    #[default]
    V1_1,
    /// SPIR-V 1.5.
    V1_2,
    /// SPIR-V 1.6.
    V1_3,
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
pub struct BindingShift {
    pub(crate) registers: RegisterType,
    pub(crate) amount: u32,
    pub(crate) space: Option<u32>,
}

impl BindingShift {
    /// A shift in one space, or with `None` in all.
    pub fn new(registers: RegisterType, amount: u32, space: Option<u32>) -> Self {
        Self { registers, amount, space }
    }
}
