//! What the caller chooses.

use hlslc_base::{Location, Ordinal};
use hlslc_container::root_signature::RootSignature;
use hlslc_interface::Subobject;
use hlslc_ir::{Liveness, Module};
use hlslc_target::Profile;
use hlslc_target::vulkan::Denormals;

use crate::description::Validator;

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    /// The compiler's name and version.
    pub creator: &'a str,
    pub entry_name: &'a str,
    /// `-validator-version`. It is no less than the minor number of the shader model.
    pub validator: Validator,
    /// `-enable-16bit-types`
    pub has_16_bit_types: bool,
    /// `-Gis`: all arithmetic is `precise`.
    pub is_exact: bool,
    /// `-Od`
    pub is_not_optimised: bool,
    /// `-all-resources-bound`
    pub all_resources_bound: bool,
    /// `-denorm`, if it is given.
    pub denormals: Option<Denormals>,
    /// `-pack-optimized`: signatures take the fewest rows, and so one stage must declare just what the next does.
    pub packs_tightly: bool,
    /// `-auto-binding-space`: that of a resource which names neither a register nor a space.
    pub binding_space: Option<u32>,
    /// `-flegacy-resource-reservation`: a resource that is not used keeps others off the registers that it names.
    pub reserves_unused_registers: bool,
    /// With where the source gives it. The shader must fit it.
    pub root_signature: Option<(&'a RootSignature, Location)>,
    /// Whether the code's own module has names and layouts, as the `STAT` part does. By default the validator decides.
    pub reflection_in_code: Option<bool>,
    /// `-Qstrip_reflect`: there is no `STAT` part.
    pub strips_reflection: bool,
}

impl Options<'_> {
    /// Whether the code's own module has names and layouts.
    pub(crate) fn shows_layouts_to_validator(&self) -> bool {
        self.reflection_in_code.unwrap_or(self.validator < Validator::SPLIT_REFLECTION)
    }
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            creator: "hlslc",
            entry_name: "main",
            validator: Validator::LATEST,
            has_16_bit_types: false,
            is_exact: false,
            is_not_optimised: false,
            all_resources_bound: false,
            denormals: None,
            packs_tightly: false,
            binding_space: None,
            reserves_unused_registers: false,
            root_signature: None,
            reflection_in_code: None,
            strips_reflection: false,
        }
    }
}

/// What a library is made from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub profile: Profile,
    pub members: &'a [Export<'a>],
    /// The symbols of the variables that are resources, in order. Any other resource has its name for one.
    pub resources: &'a [(Ordinal, String)],
    /// A root signature has its bytes beside it.
    pub subobjects: &'a [(&'a Subobject, Vec<u8>)],
}

/// A shader or a function of a library. Each declared resource has the same id in all of them.
#[derive(Clone, Copy)]
pub struct Export<'a> {
    pub symbol: &'a str,
    pub module: &'a Module,
    /// Of each body.
    pub liveness: &'a [Liveness],
}
