//! `ID3D12ShaderReflectionConstantBuffer` and `ID3D12ShaderReflectionVariable`.

use std::ffi::c_void;
use std::ptr;

use hlslc_dxil::description::{Description, Field, Kind, Range};
use hlslc_interface::RegisterClass::{ConstantBuffer, Texture, View};
use hlslc_interface::{Extent, REGISTER_BYTES};

use super::names::{Names, Text};
use super::types::{Type, Types};
use crate::com::{Method, Out, Status, table};

/// `D3D_SVF_USED`
const USED: u32 = 2;

/// What has a layout, with its `D3D_CBUFFER_TYPE`.
const KINDS: [(Kind, u32); 3] = [(Kind::ConstantBuffer, 0), (Kind::TextureBuffer, 1), (Kind::StructuredBuffer, 3)];

/// `D3D12_SHADER_BUFFER_DESC`
#[derive(Clone, Copy)]
#[repr(C)]
struct BufferDescription {
    name: Text,
    kind: u32,
    variables: u32,
    size: u32,
    flags: u32,
}

/// `D3D12_SHADER_VARIABLE_DESC`
#[derive(Clone, Copy)]
#[repr(C)]
struct VariableDescription {
    name: Text,
    offset: u32,
    size: u32,
    flags: u32,
    default: *const c_void,
    /// The first texture and the count of them, and the same for samplers.
    objects: [u32; 4],
}

/// A bad index or name gives an object with no description, whose methods fail.
#[repr(C)]
pub struct Buffer {
    methods: *const Method,
    description: Option<BufferDescription>,
    variables: Vec<Variable>,
}

#[repr(C)]
pub struct Variable {
    methods: *const Method,
    description: Option<VariableDescription>,
    ty: Type,
    buffer: *const Buffer,
}

// SAFETY: nothing that it points to changes.
unsafe impl Sync for Buffer {}
// SAFETY: nothing that it points to changes.
unsafe impl Sync for Variable {}

impl Buffer {
    const METHODS: &[Method] = table![buffer_description, variable_by_index, variable_by_name];

    pub fn invalid() -> &'static Self {
        static INVALID: Buffer = Buffer { methods: Buffer::METHODS.as_ptr(), description: None, variables: Vec::new() };
        &INVALID
    }

    pub fn is_named(&self, name: Text) -> bool {
        self.description.is_some_and(|it| it.name.is(name))
    }

    pub fn find(&self, name: Text) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.description.is_some_and(|it| it.name.is(name)))
    }
}

impl Variable {
    const METHODS: &[Method] = table![variable_description, variable_type, variable_buffer, interface_slot];

    pub fn invalid() -> &'static Self {
        static INVALID: Variable =
            Variable { methods: Variable::METHODS.as_ptr(), description: None, ty: Type::INVALID, buffer: ptr::null() };
        &INVALID
    }
}

pub fn all(read: &Description, names: &mut Names) -> Vec<Buffer> {
    let ranges = [ConstantBuffer, View, Texture].into_iter().flat_map(|class| read.ranges_of(class));
    of(read, &ranges.collect::<Vec<_>>(), names)
}

/// The buffers must stay where they are, as their variables point back to them.
pub fn of(read: &Description, ranges: &[&Range], names: &mut Names) -> Vec<Buffer> {
    let mut buffers = Vec::<Buffer>::with_capacity(ranges.len());
    for range in ranges {
        let Some(&(_, kind)) = KINDS.iter().find(|row| row.0 == range.ty.kind) else { continue };
        let (fields, layout_size) =
            range.layout.map_or((&[][..], 0), |id| (&read.structs[id].fields, read.structs[id].size));
        let buffer = buffers.as_ptr().wrapping_add(buffers.len());
        let variables: Vec<_> = fields.iter().map(|field| variable(read, range, field, buffer, names)).collect();
        let (dimensions, size) = match range.ty.kind {
            Kind::StructuredBuffer => (range.extent.lengths().len(), range.ty.size),
            _ => (0, range.ty.size.max(layout_size).checked_next_multiple_of(REGISTER_BYTES).unwrap_or(u32::MAX)),
        };
        let name = names.add(&(range.name.clone() + &"[0]".repeat(dimensions)));
        let description = BufferDescription { name, kind, variables: variables.len() as u32, size, flags: 0 };
        buffers.push(Buffer { methods: Buffer::METHODS.as_ptr(), description: Some(description), variables });
    }
    buffers
}

fn variable(read: &Description, range: &Range, field: &Field, buffer: *const Buffer, names: &mut Names) -> Variable {
    let is_element = range.ty.kind == Kind::StructuredBuffer;
    let is_alone = range.layout.is_some_and(|id| read.structs[id].fields.len() == 1);
    let (name, offset, size) = match is_element {
        true => ("$Element", 0, range.ty.size),
        false => (&field.name[..], field.offset, field.shape.size(&read.structs, read.flags.is_native())),
    };
    let description = VariableDescription {
        name: names.add(name),
        offset,
        size,
        flags: if field.is_used || is_alone { USED } else { 0 },
        default: ptr::null(),
        objects: if range.ty.kind == Kind::ConstantBuffer { [0; 4] } else { [u32::MAX, 0, u32::MAX, 0] },
    };
    let mut ty = Types { read, is_tight: is_element, names }.of(field, 0);
    if !is_element && range.extent != Extent::Single {
        ty.make_array();
    }
    Variable { methods: Variable::METHODS.as_ptr(), description: Some(description), ty, buffer }
}

unsafe extern "system" fn buffer_description(this: &Buffer, result: Out<BufferDescription>) -> Status {
    result.give(this.description.ok_or(Status::FAIL))
}

unsafe extern "system" fn variable_by_index(this: &Buffer, index: u32) -> &Variable {
    this.variables.get(index as usize).unwrap_or(Variable::invalid())
}

unsafe extern "system" fn variable_by_name(this: &Buffer, name: Text) -> &Variable {
    this.find(name).unwrap_or(Variable::invalid())
}

unsafe extern "system" fn variable_description(this: &Variable, result: Out<VariableDescription>) -> Status {
    result.give(this.description.ok_or(Status::FAIL))
}

unsafe extern "system" fn variable_type(this: &Variable) -> &Type {
    &this.ty
}

unsafe extern "system" fn variable_buffer(this: &Variable) -> *const Buffer {
    if this.buffer.is_null() { Buffer::invalid() } else { this.buffer }
}

unsafe extern "system" fn interface_slot(_: &Variable, _element: u32) -> u32 {
    u32::MAX
}
