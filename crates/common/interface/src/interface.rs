//! All that one entry point declares.

use hlslc_base::id::IdVec;
use hlslc_base::source::Location;
use hlslc_target::Profile;

use crate::buffer::{Buffer, BufferId, REGISTER_BYTES, Scalar, Type, TypeClass, TypeId, Variable, WORD_BYTES};
use crate::linkage::Linkage;
use crate::properties::Properties;
use crate::prototype::Prototype;
use crate::resource::{Resource, ResourceId, ResourceKind};
use crate::routine::{ImportId, Routine};
use crate::varying::{Signature, Varying, VaryingId, VaryingRegister};

/// One 32-bit number of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Component {
    /// Among the variable's numbers, in the order of the source.
    pub index: u32,
    pub scalar: Scalar,
}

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
    /// Written by a hull shader and read by a domain shader. For a mesh shader they describe one primitive.
    pub patch_constants: IdVec<VaryingId, Varying>,
    pub properties: Properties,
    pub linkage: Linkage,
    /// Of a library's function. The inputs and outputs are then its registers, in order.
    pub prototype: Option<Box<Prototype>>,
    /// Of a stage of ray tracing, or of a function that a library of Shader Model 6 exports.
    pub routine: Option<Box<Routine>>,
    /// The functions of other libraries that the source calls.
    pub imports: IdVec<ImportId, Routine>,
}

impl Interface {
    pub fn new(profile: Profile) -> Self {
        let (resources, buffers, types, inputs, outputs, patch_constants, properties, linkage) = Default::default();
        Self {
            profile,
            resources,
            buffers,
            types,
            inputs,
            outputs,
            patch_constants,
            properties,
            linkage,
            prototype: None,
            routine: None,
            imports: IdVec::new(),
        }
    }

    /// Makes this the interface of a library's function.
    pub fn declare_function(&mut self, prototype: Prototype) {
        for signature in [Signature::Input, Signature::Output] {
            for (parameter, first) in prototype.passing(signature) {
                for row in 0..parameter.registers() {
                    let stated_register = VaryingRegister::Numbered { index: first + row, lane: 0 };
                    self.varyings_mut(signature)
                        .push(Varying { stated_register, ..parameter.row(&parameter.name, row) });
                }
            }
        }
        self.prototype = Some(Box::new(prototype));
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

    /// Adds a constant buffer whose one variable is an array of `float4`.
    pub fn add_registers(&mut self, name: &str, elements: u32) -> ResourceId {
        let (class, scalar, lengths) = (TypeClass::Vector, Scalar::Float, vec![elements]);
        let float4 = Type { name: "float4".into(), class, scalar, rows: 1, columns: 4, ..Type::default() };
        let ty = self.types.push(Type { elements, lengths, stride: REGISTER_BYTES, ..float4 });
        let size = elements * REGISTER_BYTES;
        let variables = vec![Variable { name: name.into(), ty, offset: 0, size, is_placed: false, default: None }];
        let buffer = Some(self.buffers.push(Buffer { size, variables }));
        let resource = Resource::new(name, ResourceKind::ConstantBuffer, Location::NONE);
        self.resources.push(Resource { buffer, stride: size, ..resource })
    }

    /// The variable that holds a byte of a constant buffer.
    pub fn variable_at(&self, buffer: ResourceId, offset: u32) -> Option<&Variable> {
        let resource = self.resources.get(buffer).filter(|it| it.kind == ResourceKind::ConstantBuffer)?;
        // A variable may lie in the gaps of a larger one.
        let variables = self.buffers[resource.buffer?].variables.iter();
        variables.filter(|it| (it.offset..it.offset.saturating_add(it.size)).contains(&offset)).min_by_key(|it| it.size)
    }

    /// What a word of a constant buffer holds, unless it is padding.
    pub fn component_at(&self, buffer: ResourceId, word: u32) -> Option<Component> {
        let offset = word.checked_mul(WORD_BYTES)?;
        let variable = self.variable_at(buffer, offset)?;
        self.component_of(&self.types[variable.ty], offset - variable.offset)
    }

    fn component_of(&self, ty: &Type, offset: u32) -> Option<Component> {
        let stride = if ty.elements > 0 { ty.stride.max(1) } else { u32::MAX };
        let (mut index, offset) = (offset / stride * ty.rows * ty.columns, offset % stride);
        let started = ty.members.partition_point(|it| it.offset <= offset);
        if let Some((member, earlier)) = ty.members[..started].split_last() {
            index += earlier.iter().map(|it| self.types[it.ty].components()).sum::<u32>();
            let inner = self.component_of(&self.types[member.ty], offset - member.offset)?;
            return Some(Component { index: index + inner.index, ..inner });
        }
        let (register, lane) = (offset / REGISTER_BYTES, offset % REGISTER_BYTES / WORD_BYTES);
        let (row, column) = if ty.class == TypeClass::ColumnMajorMatrix { (lane, register) } else { (register, lane) };
        index += row * ty.columns + column;
        if row < ty.rows && column < ty.columns { Some(Component { index, scalar: ty.scalar }) } else { None }
    }
}
