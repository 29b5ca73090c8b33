//! What to compile for, and how. Each option names the flag of fxc's that it stands for.

use std::fmt;
use std::str::FromStr;

use hlslc_target::LanguageVersion;
use hlslc_target::vulkan::{Denormals, SpirvOptions};

use crate::diagnostic::MessageFormat;

/// A target, such as `ps_5_0`. Make one with [`str::parse`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Profile(pub(crate) hlslc_target::Profile);

impl Profile {
    /// Every profile that fxc or DXC has.
    pub fn all() -> impl Iterator<Item = Self> {
        hlslc_target::Profile::all().map(Self)
    }
}

#[doc(hidden)]
impl From<hlslc_target::Profile> for Profile {
    fn from(profile: hlslc_target::Profile) -> Self {
        Self(profile)
    }
}

impl FromStr for Profile {
    type Err = UnknownProfile;

    fn from_str(name: &str) -> Result<Self, UnknownProfile> {
        hlslc_target::Profile::parse(name).map(Self).ok_or_else(|| UnknownProfile(name.into()))
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A name that is no [`Profile`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unrecognized compiler target '{0}'")]
pub struct UnknownProfile(String);

/// The settings of one compilation. Start from [`Options::new`], and set fields.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// `/T`
    pub profile: Profile,
    /// `-spirv`
    pub target: Target,
    /// The settings for [`Target::SpirV`].
    pub spirv: SpirvOptions,
    /// The settings for DXIL, which is what [`Target::Direct3D`] means from Shader Model 6 on.
    pub dxil: DxilOptions,
    /// `/E`: the function to compile, `main` by default. For a root signature it is a macro, and effects have none.
    pub entry_point: String,
    /// `/Od`, `/O0` to `/O3`
    pub optimization: Optimization,
    /// `/Zpc`, `/Zpr`
    pub matrix_packing: MatrixPacking,
    /// `/Gfa`, `/Gfp`
    pub flow_control: FlowControl,
    /// `/Ges`, `/Gec`
    pub dialect: Dialect,
    /// `-HV`, for Shader Model 6.
    pub language_version: LanguageVersion,
    /// `-enable-16bit-types`, from Shader Model 6.2: `half` and the types of minimum precision have 16 bits.
    pub native_16_bit_types: bool,
    /// `-flegacy-macro-expansion`, for Shader Model 6: the operands of `##` are expanded first, as with fxc.
    pub legacy_macro_expansion: bool,
    /// `-default-linkage`, for a library of Shader Model 6.
    pub default_linkage: Linkage,
    /// `-exports`: if there are any, a library has only these. Each is a new name, and a function's own name or symbol.
    pub exports: Vec<(String, String)>,
    /// `-export-shaders-only`
    pub exports_shaders_only: bool,
    /// `/Gis`: make no change to float arithmetic that could change a result.
    pub ieee_strict: bool,
    /// `/Gpp`: compute in partial precision where Direct3D 9 has it.
    pub partial_precision: bool,
    /// `/WX`
    pub warnings_are_errors: bool,
    /// DXC's `-W` flags without the `-W`, in order: `no-conversion`, `error=conversion`, `no-error=conversion`, `error`.
    pub warning_flags: Vec<String>,
    /// `-no-warnings`: give none, not even as errors.
    pub no_warnings: bool,
    /// `-fdiagnostics-format`. By default it is fxc's up to Shader Model 5.1, and clang's from there on.
    pub message_format: Option<MessageFormat>,
    /// `/Zi`
    pub debug_information: bool,
    /// `/Vd`
    pub skip_validation: bool,
    /// `/Op`: keep uniform arithmetic in an effect's shaders.
    pub no_preshaders: bool,
    /// `/Gch`: compile an effect that takes its shared variables from a pool.
    pub child_effect: bool,
    /// `/Gdp`: let an effect's state objects depend on variables.
    pub allow_slow_effect_operations: bool,
    /// `/res_may_alias`
    pub resources_may_alias: bool,
    /// `/enable_unbounded_descriptor_tables`
    pub unbounded_descriptor_tables: bool,
    /// `/all_resources_bound`
    pub all_resources_bound: bool,
    /// `/force_rootsig_ver`
    pub root_signature_version: Option<RootSignatureVersion>,
    /// `/shtemplate`: a shader whose UAVs this one is to have too. Only shader models 4 and 5 heed it.
    pub template: Option<Template>,
    /// `D3DCOMPILE_*` flags for reflection to report beside those that these options stand for. They change nothing else.
    pub recorded_flags: u32,
    /// `--relaxed`: compile valid code that fxc refuses, such as a store to a vector's lane by a variable index.
    pub relaxed: bool,
    /// `--dump-ir`. The text is for people, and may change with any release.
    pub dump_ir: DumpIr,
    /// `--time-passes`
    pub time_passes: bool,
    /// `--skip-pass`: optimisation passes to leave out, to find the one at fault. Names may change with any release.
    pub skip_passes: Vec<String>,
}

impl Options {
    /// fxc's defaults.
    pub fn new(profile: Profile) -> Self {
        Self {
            profile,
            target: Target::Direct3D,
            spirv: SpirvOptions::default(),
            dxil: DxilOptions::default(),
            entry_point: "main".into(),
            optimization: Optimization::Level1,
            matrix_packing: MatrixPacking::Unspecified,
            flow_control: FlowControl::Automatic,
            dialect: Dialect::Standard,
            language_version: LanguageVersion::default(),
            native_16_bit_types: false,
            legacy_macro_expansion: false,
            default_linkage: Linkage::Internal,
            exports: Vec::new(),
            exports_shaders_only: false,
            ieee_strict: false,
            partial_precision: false,
            warnings_are_errors: false,
            warning_flags: Vec::new(),
            no_warnings: false,
            message_format: None,
            debug_information: false,
            skip_validation: false,
            no_preshaders: false,
            child_effect: false,
            allow_slow_effect_operations: false,
            resources_may_alias: false,
            unbounded_descriptor_tables: false,
            all_resources_bound: false,
            root_signature_version: None,
            template: None,
            recorded_flags: 0,
            relaxed: false,
            dump_ir: DumpIr::Nothing,
            time_passes: false,
            skip_passes: Vec::new(),
        }
    }
}

/// Whether a library exports the functions that are no shaders and do not say `export`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Linkage {
    /// It does not.
    Internal,
    /// It does, unless they are `static` or `inline`.
    External,
}

/// The settings for DXIL. Each names the flag of DXC's that it stands for, and the defaults are DXC's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DxilOptions {
    /// `-validator-version`, major and minor: write the formats that an older Direct3D 12 expects. The default is 1.9.
    pub validator_version: Option<(u32, u32)>,
    /// `-denorm`, from Shader Model 6.2.
    pub denormals: Option<Denormals>,
    /// `-pack-optimized`: signatures take the fewest rows, so each stage must declare just what the next one does.
    pub pack_optimized: bool,
    /// `-auto-binding-space`: the space of the resources that name no register and no space. Without it, a library
    /// leaves those for the linker to bind.
    pub binding_space: Option<u32>,
    /// `-flegacy-resource-reservation`: an unused resource keeps others off the registers that it names.
    pub legacy_resource_reservation: bool,
    /// `-rootsig-define`: a macro that gives the root signature, in place of the attribute, if the source defines it.
    pub root_signature_macro: Option<String>,
    /// Compile the `rootsig` profiles as DXC does, with its preprocessor, names and checks, and not as fxc does.
    pub root_signature_profiles: bool,
    /// `-Qkeep_reflect_in_dxil`, `-Qstrip_reflect_from_dxil`: whether the code itself has names and layouts. By default
    /// it does only for validators before 1.5.
    pub reflection_in_code: Option<bool>,
    /// `-enable-payload-qualifiers`, `-disable-payload-qualifiers`. By default they count from Shader Model 6.7.
    pub payload_qualifiers: Option<bool>,
    /// `-Qstrip_reflect`: write no part for reflection.
    pub strip_reflection: bool,
}

/// A compiled shader whose UAVs are merged into another: all are declared there, used or not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Template {
    /// With its reflection data.
    pub bytecode: Vec<u8>,
    /// Each of its UAVs keeps its register.
    pub preserve_slots: bool,
    /// A UAV is an error unless the template has the same one in the same register.
    pub require_match: bool,
}

impl Template {
    /// One whose UAVs may get other registers.
    pub fn new(bytecode: impl Into<Vec<u8>>) -> Self {
        Self { bytecode: bytecode.into(), preserve_slots: false, require_match: false }
    }
}

/// The kind of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// What fxc writes for the profile, or from Shader Model 6 on DXC.
    Direct3D,
    /// SPIR-V for Vulkan.
    SpirV,
}

/// How hard to optimise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Optimization {
    /// `/Od`
    Disabled,
    /// `/O0`
    Level0,
    /// `/O1`
    Level1,
    /// `/O2`
    Level2,
    /// `/O3`
    Level3,
}

/// How matrices lie in buffers, where the source does not say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MatrixPacking {
    /// By columns, but the bytecode records no flag.
    Unspecified,
    /// `/Zpc`
    ColumnMajor,
    /// `/Zpr`
    RowMajor,
}

/// What to make of branches and loops that have no attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FlowControl {
    /// Whichever gives the better code.
    Automatic,
    /// `/Gfa`: flatten and unroll.
    Avoid,
    /// `/Gfp`: branch and loop.
    Prefer,
}

/// How much of Direct3D 9's HLSL to accept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// fxc's default.
    Standard,
    /// `/Ges`: refuse the old syntax.
    Strict,
    /// `/Gec`: accept old shaders for the later models.
    BackwardsCompatible,
}

/// The format of a root signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RootSignatureVersion {
    /// `rootsig_1_0`
    V1_0,
    /// `rootsig_1_1`
    V1_1,
}

/// Which forms of the compiler's intermediate representation to print.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DumpIr {
    /// None.
    Nothing,
    /// The one that code is generated from.
    Final,
    /// The first, and the one after each pass.
    EveryPass,
}
