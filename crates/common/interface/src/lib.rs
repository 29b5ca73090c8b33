//! What a shader shows to the application and to its neighbouring stages. Reflection data, signatures, declarations
//! and decorations are all written from it, so no back end needs HLSL.
//!
//! An [`Interface`] is what the source declares: every resource and every signature row, used or not. The elaborator or
//! a lifter makes it, and a back end only reads it. What the back end finds and decides goes in a [`Placement`].

mod buffer;
mod interface;
mod linkage;
mod numbered;
mod placement;
mod properties;
mod prototype;
mod query;
mod resource;
mod routine;
mod semantics;
mod varying;

pub use buffer::{
    BitField, Buffer, BufferId, Encoding, Member, PayloadAccess, REGISTER_BYTES, Relatives, Scalar, Type, TypeClass,
    TypeId, Variable, WORD_BYTES,
};
pub use interface::Interface;
pub use linkage::{Class, ClassId, Instance, Linkage, Pointer, PointerId};
pub use numbered::Numbered;
pub use placement::{Binding, Bound, Placement, Row, Usage};
pub use properties::{
    Domain, Geometry, InputPrimitive, Mesh, OutputTopology, Partitioning, Properties, Quads, Tessellation,
    TessellatorOutput, WaveSize,
};
pub use prototype::{Parameter, Prototype};
pub use query::QueryValue;
pub use resource::{
    Dimension, Extent, Heap, RegisterClass, Resource, ResourceFlags, ResourceId, ResourceKind, ReturnType,
    StaticRegisters,
};
pub use routine::{Formal, ImportId, RayValue, Routine, Subobject, SubobjectKind, plain_name, renamed};
pub use semantics::{Site, interpret_semantic, is_system_semantic, split_semantic};
pub use varying::{
    ComponentType, Interpolation, Precision, Signature, SystemValue, Varying, VaryingArray, VaryingId, VaryingRegister,
};
