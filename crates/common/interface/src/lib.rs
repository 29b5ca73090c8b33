//! What a shader shows to the application and to its neighbouring stages. Reflection data, signatures, declarations
//! and decorations are all written from it, so no back end needs HLSL.
//!
//! An [`Interface`] is filled in three steps:
//!
//! 1. The elaborator describes every declared resource and every signature row, used or not.
//! 2. After dead code is gone, a back end marks what the code touches: [`Resource::mark_used`],
//!    [`Buffer::mark_used`], [`Varying::used`] and the flags of [`ResourceFlags`] that come from use.
//! 3. [`pack_varyings`] and [`allocate_bindings`] assign the registers.

mod binding;
mod binding_order;
mod buffer;
mod linkage;
mod packing;
mod properties;
mod resource;
mod semantics;
mod varying;

pub use binding::allocate_bindings;
pub use buffer::{Buffer, BufferId, Member, Relatives, Scalar, Type, TypeClass, TypeId, Variable};
pub use linkage::{Class, ClassId, Instance, Linkage, Pointer, PointerId};
pub use packing::pack_varyings;
pub use properties::{
    Domain, Geometry, InputPrimitive, OutputTopology, Partitioning, Properties, Tessellation, TessellatorOutput,
};
pub use resource::{
    Binding, Dimension, Extent, RegisterClass, Resource, ResourceFlags, ResourceId, ResourceKind, ReturnType,
    StaticRegisters, Usage,
};
pub use semantics::{Site, interpret_semantic, split_semantic};
pub use varying::{
    ComponentType, Interpolation, Precision, Signature, SpecialRegister, SystemValue, Varying, VaryingArray, VaryingId,
    VaryingRegister,
};

use smallvec::SmallVec;

use hlslc_base::id::IdVec;
use hlslc_target::{Model, Profile};

#[derive(Clone, Debug, PartialEq)]
pub struct Interface {
    pub profile: Profile,
    /// Buffers first, starting with `$Globals` and `$Params`, and then objects in order of declaration.
    pub resources: IdVec<ResourceId, Resource>,
    pub buffers: IdVec<BufferId, Buffer>,
    pub types: IdVec<TypeId, Type>,
    /// For a geometry, hull or domain shader these describe one vertex, and the code gives the vertex's index.
    pub inputs: IdVec<VaryingId, Varying>,
    pub outputs: IdVec<VaryingId, Varying>,
    /// Written by a hull shader and read by a domain shader.
    pub patch_constants: IdVec<VaryingId, Varying>,
    pub properties: Properties,
    pub linkage: Linkage,
}

impl Interface {
    pub fn new(profile: Profile) -> Self {
        Self {
            profile,
            resources: IdVec::new(),
            buffers: IdVec::new(),
            types: IdVec::new(),
            inputs: IdVec::new(),
            outputs: IdVec::new(),
            patch_constants: IdVec::new(),
            properties: Properties::default(),
            linkage: Linkage::default(),
        }
    }

    pub fn varyings(&self, signature: Signature) -> &IdVec<VaryingId, Varying> {
        match signature {
            Signature::Input => &self.inputs,
            Signature::Output => &self.outputs,
            Signature::PatchConstant => &self.patch_constants,
        }
    }

    pub fn varyings_mut(&mut self, signature: Signature) -> &mut IdVec<VaryingId, Varying> {
        match signature {
            Signature::Input => &mut self.inputs,
            Signature::Output => &mut self.outputs,
            Signature::PatchConstant => &mut self.patch_constants,
        }
    }

    /// The resources that have a binding, in the order that reflection lists them.
    pub fn bound_resources(&self) -> SmallVec<[(&Resource, Binding); 16]> {
        let bound = self.resources.iter().filter_map(|resource| Some((resource, resource.binding?)));
        let mut bound: SmallVec<[_; 16]> = bound.collect();
        bound.sort_by_key(|(resource, binding)| {
            // Before 5.1, another resource may have the register of an unused element.
            let first = if self.profile.model < Model::V5_1 { resource.first_used() } else { 0 };
            (resource.kind.class(), resource.space, binding.register + first)
        });
        bound
    }

    /// Each used element with its own register, in the order that models before 5.1 declare them.
    pub fn bound_elements(&self) -> SmallVec<[(&Resource, Binding); 16]> {
        let mut bound = SmallVec::<[_; 16]>::new();
        for resource in self.resources.iter() {
            let Some(first) = resource.binding else { continue };
            let registers = resource.usage.elements.iter().map(|element| first.register + element);
            bound.extend(registers.map(|register| (resource, Binding { register, range: register })));
        }
        bound.sort_by_key(|(resource, binding)| (resource.kind.class(), resource.space, binding.register));
        bound
    }
}
