//! `ID3D11ShaderReflectionConstantBuffer` and `ID3D11ShaderReflectionVariable`.

use std::ffi::c_void;
use std::ptr;

use hlslc_base::id::IdVec;
use hlslc_bytecode::dxbc::Reflection;
use hlslc_interface::{self as interface, TypeClass, TypeId};

use super::strings::Storage;
use super::types::Type;
use crate::arguments::{Out, Text};
use crate::com::{Method, Status, methods};

// The `D3D_SVF_*` flags.
const PLACED: u32 = 1;
const USED: u32 = 2;
const INTERFACE_POINTER: u32 = 4;

/// `D3D11_SHADER_BUFFER_DESC`
#[repr(C)]
struct BufferDescription {
    name: Text,
    kind: u32,
    variables: u32,
    size: u32,
    flags: u32,
}

/// `D3D11_SHADER_VARIABLE_DESC`
#[repr(C)]
struct VariableDescription {
    name: Text,
    offset: u32,
    size: u32,
    flags: u32,
    default: *const c_void,
    objects: [u32; 4],
}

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
    ty: *const Type,
    buffer: *const Buffer,
}

// SAFETY: nothing that it points to changes.
unsafe impl Sync for Buffer {}
// SAFETY: nothing that it points to changes.
unsafe impl Sync for Variable {}

impl Buffer {
    pub fn invalid() -> &'static Self {
        static INVALID: Buffer = Buffer { methods: BUFFER_METHODS.as_ptr(), description: None, variables: Vec::new() };
        &INVALID
    }

    pub fn name(&self) -> Text {
        self.description.as_ref().map_or(Text::NULL, |description| description.name)
    }

    pub fn find(&self, name: Text) -> Option<&Variable> {
        self.variables.iter().find(|it| it.description.as_ref().is_some_and(|it| it.name.is(name)))
    }
}

impl Variable {
    pub fn invalid() -> &'static Self {
        static INVALID: Variable =
            Variable { methods: VARIABLE_METHODS.as_ptr(), description: None, ty: ptr::null(), buffer: ptr::null() };
        &INVALID
    }
}

/// The buffers must stay where they are, as their variables point back to them.
pub fn all(reflection: &Reflection, types: &IdVec<TypeId, Type>, storage: &mut Storage) -> Vec<Buffer> {
    let mut buffers = Vec::<Buffer>::with_capacity(reflection.buffers.len());
    for (index, definition) in reflection.buffers.iter().enumerate() {
        let (layout, buffer) = (&definition.layout, buffers.as_ptr().wrapping_add(index));
        let mut variables = Vec::new();
        for ((variable, &is_used), &objects) in layout.variables.iter().zip(&definition.used).zip(&definition.objects) {
            let &interface::Variable { ty, offset, size, is_placed, .. } = variable;
            let is_pointer = reflection.types[ty].class == TypeClass::InterfacePointer;
            let flags = [(PLACED, is_placed), (USED, is_used), (INTERFACE_POINTER, is_pointer)];
            let flags = flags.into_iter().filter(|&(_, is_set)| is_set).map(|(flag, _)| flag).sum();
            let name = storage.text(&variable.name);
            let default = variable.default.clone().map_or(ptr::null(), |default| storage.bytes(default));
            let description = Some(VariableDescription { name, offset, size, flags, default, objects });
            variables.push(Variable { methods: VARIABLE_METHODS.as_ptr(), description, ty: &types[ty], buffer });
        }
        let (name, kind) = (storage.text(&definition.name), definition.kind.number());
        let description =
            BufferDescription { name, kind, variables: variables.len() as u32, size: layout.size, flags: 0 };
        buffers.push(Buffer { methods: BUFFER_METHODS.as_ptr(), description: Some(description), variables });
    }
    buffers
}

const BUFFER_METHODS: &[Method] = methods![buffer_description, variable_by_index, variable_by_name];
const VARIABLE_METHODS: &[Method] = methods![variable_description, variable_type, variable_buffer, interface_slot];

windows_abi! {
    fn buffer_description(this: &Buffer, result: Out<BufferDescription>) -> Status {
        result.describe(this.description.as_ref(), 0, Status::FAIL)
    }

    fn variable_by_index(this: &Buffer, index: u32) -> &Variable {
        this.variables.get(index as usize).unwrap_or(Variable::invalid())
    }

    fn variable_by_name(this: &Buffer, name: Text) -> &Variable {
        this.find(name).unwrap_or(Variable::invalid())
    }

    fn variable_description(this: &Variable, result: Out<VariableDescription>) -> Status {
        result.describe(this.description.as_ref(), 0, Status::FAIL)
    }

    fn variable_type(this: &Variable) -> *const Type {
        if this.ty.is_null() { Type::invalid() } else { this.ty }
    }

    fn variable_buffer(this: &Variable) -> *const Buffer {
        if this.buffer.is_null() { Buffer::invalid() } else { this.buffer }
    }

    /// The offset and the size of an interface pointer count slots.
    fn interface_slot(this: &Variable, element: u32) -> u32 {
        let pointer = this.description.as_ref().filter(|it| it.flags & INTERFACE_POINTER != 0 && element < it.size);
        pointer.map_or(u32::MAX, |pointer| pointer.offset.wrapping_add(element))
    }
}
