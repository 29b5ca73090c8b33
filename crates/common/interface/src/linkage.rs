//! Dynamic linkage: the interface pointers that the application sets, and the classes that they can point to.

use hlslc_base::define_id;
use hlslc_base::id::IdVec;
use hlslc_base::source::Location;

use crate::{RegisterClass, ResourceId, TypeId};

define_id! {
    pub struct PointerId;
}

define_id! {
    pub struct ClassId;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linkage {
    pub pointers: IdVec<PointerId, Pointer>,
    pub classes: IdVec<ClassId, Class>,
    /// In order of declaration.
    pub instances: Vec<Instance>,
}

/// A variable of an interface type, or an array of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pointer {
    pub name: String,
    pub interface: TypeId,
    /// 0 if it is no array.
    pub elements: u32,
    /// Those that implement the interface. A call has one case for each, in this order.
    pub classes: Vec<ClassId>,
    pub location: Location,
}

impl Pointer {
    pub fn slots(&self) -> u32 {
        self.elements.max(1)
    }
}

/// What one instance of a class takes up. As in fxc, each count is 0 unless a method reads something of its kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Class {
    pub name: String,
    /// Of a constant buffer.
    pub registers: u32,
    pub textures: u32,
    pub samplers: u32,
}

impl Class {
    /// Whether the methods need an instance's registers of one kind.
    pub fn reads(&self, class: RegisterClass) -> bool {
        match class {
            RegisterClass::ConstantBuffer => self.registers > 0,
            RegisterClass::Texture => self.textures > 0,
            RegisterClass::Sampler => self.samplers > 0,
            RegisterClass::View => false,
        }
    }
}

/// A uniform variable of a class, which the application can bind to a pointer by name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instance {
    pub name: String,
    pub class: ClassId,
    pub elements: u32,
    /// Its constant buffer, and its bytes there.
    pub data: Option<(ResourceId, std::ops::Range<u32>)>,
    /// Its textures and samplers.
    pub objects: Vec<ResourceId>,
    pub location: Location,
}
