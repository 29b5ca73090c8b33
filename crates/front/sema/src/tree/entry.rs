//! A function seen as the entry point of a shader.

use hlslc_base::intern::Symbol;
use hlslc_base::source::Location;
use hlslc_interface::{Domain, Partitioning, TessellatorOutput};

use super::{Buffer, ExpressionId, FunctionId, VariableId};

/// No function that it reaches is recursive or lacks a body. Its semantics are not checked.
#[derive(Clone, Debug)]
pub struct Entry {
    pub function: FunctionId,
    pub attributes: EntryAttributes,
    /// `$Params`: the parameters with numbers in them that are `uniform`. It may have no members.
    pub parameters: Buffer,
    /// In an effect: the uniform parameters that `compile` gives values. They are not in `$Params`.
    pub arguments: Vec<(VariableId, ExpressionId)>,
    /// Whether any global, field or reachable function is or mentions `precise`.
    pub mentions_precise: bool,
}

/// The attributes that apply to the profile's stage. Those that the stage requires are present and in range.
#[derive(Clone, Debug, Default)]
pub struct EntryAttributes {
    pub thread_group_size: Option<[u32; 3]>,
    pub max_vertex_count: Option<u32>,
    pub instance_count: Option<u32>,
    pub domain: Option<Domain>,
    pub partitioning: Option<Partitioning>,
    pub output_topology: Option<TessellatorOutput>,
    pub output_control_points: Option<u32>,
    pub patch_constant_function: Option<FunctionId>,
    pub max_tessellation_factor: Option<f32>,
    pub early_depth_stencil: bool,
    pub root_signature: Option<(Symbol, Location)>,
    /// Each is a `float4`.
    pub clip_planes: Vec<ExpressionId>,
}
