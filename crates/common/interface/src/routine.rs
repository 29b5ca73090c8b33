//! The functions of Shader Model 6 that take values and no signatures: the stages of ray tracing, and what libraries
//! export and import.

use hlslc_base::{Location, define_id};

use crate::buffer::TypeId;

define_id! {
    pub struct ImportId;
}

/// Code names a scalar that passes by its *place*: its number among those of all the parameters and then of the
/// result, each in the order of the source, with matrices row by row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Routine {
    /// With its namespaces.
    pub name: String,
    /// The name that tells it from its overloads, as DXC spells that.
    pub symbol: String,
    pub parameters: Vec<Formal>,
    pub result: Option<TypeId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formal {
    pub name: String,
    pub ty: TypeId,
    /// `in` or `inout`
    pub passes_in: bool,
    /// `out` or `inout`
    pub passes_out: bool,
}

/// What a stage of ray tracing can ask about its dispatch, its ray and its hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RayValue {
    DispatchIndex,
    DispatchDimensions,
    WorldOrigin,
    WorldDirection,
    TMin,
    TCurrent,
    Flags,
    ObjectOrigin,
    ObjectDirection,
    /// This and the next have three rows of four components.
    ObjectToWorld,
    WorldToObject,
    InstanceIndex,
    InstanceId,
    GeometryIndex,
    PrimitiveIndex,
    HitKind,
}

impl RayValue {
    #[rustfmt::skip]
    pub const ALL: [Self; 16] = [
        Self::DispatchIndex, Self::DispatchDimensions, Self::WorldOrigin, Self::WorldDirection, Self::TMin, Self::TCurrent,
        Self::Flags, Self::ObjectOrigin, Self::ObjectDirection, Self::ObjectToWorld, Self::WorldToObject,
        Self::InstanceIndex, Self::InstanceId, Self::GeometryIndex, Self::PrimitiveIndex, Self::HitKind,
    ];

    /// Otherwise it is made of `uint`s.
    pub const fn is_float(self) -> bool {
        use RayValue::{
            ObjectDirection, ObjectOrigin, ObjectToWorld, TCurrent, TMin, WorldDirection, WorldOrigin, WorldToObject,
        };
        matches!(
            self,
            WorldOrigin
                | WorldDirection
                | TMin
                | TCurrent
                | ObjectOrigin
                | ObjectDirection
                | ObjectToWorld
                | WorldToObject
        )
    }
}

/// A part of a ray tracing pipeline's state that a library declares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subobject {
    pub name: String,
    pub kind: SubobjectKind,
    pub numbers: Vec<u32>,
    /// Of a hit group: its any-hit, closest-hit and intersection shaders. Of an association: the subobject, and then the
    /// exports. Of a root signature: its source.
    pub texts: Vec<String>,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubobjectKind {
    StateObjectConfig,
    GlobalRootSignature,
    LocalRootSignature,
    Association,
    ShaderConfig,
    PipelineConfig,
    PipelineConfigWithFlags,
    TriangleHitGroup,
    ProceduralHitGroup,
}

impl SubobjectKind {
    /// Each with the name of its type, and how many numbers and texts initialize it.
    pub const ALL: [(Self, &str, usize, usize); 9] = [
        (Self::StateObjectConfig, "StateObjectConfig", 1, 0),
        (Self::GlobalRootSignature, "GlobalRootSignature", 0, 1),
        (Self::LocalRootSignature, "LocalRootSignature", 0, 1),
        (Self::Association, "SubobjectToExportsAssociation", 0, 2),
        (Self::ShaderConfig, "RaytracingShaderConfig", 2, 0),
        (Self::PipelineConfig, "RaytracingPipelineConfig", 1, 0),
        (Self::PipelineConfigWithFlags, "RaytracingPipelineConfig1", 2, 0),
        (Self::TriangleHitGroup, "TriangleHitGroup", 0, 2),
        (Self::ProceduralHitGroup, "ProceduralPrimitiveHitGroup", 0, 3),
    ];
}

/// What comes before the name in a symbol.
const SYMBOL_START: &str = "\u{1}?";

/// A function's name without its namespaces. A shader that has signatures has only that for a symbol.
pub fn plain_name(symbol: &str) -> &str {
    symbol.strip_prefix(SYMBOL_START).and_then(|rest| rest.split('@').next()).unwrap_or(symbol)
}

/// The symbol that a function would have under another plain name.
pub fn renamed(symbol: &str, name: &str) -> String {
    [SYMBOL_START, name, &symbol[SYMBOL_START.len() + plain_name(symbol).len()..]].concat()
}
