//! `ID3D12LibraryReflection` and `ID3D12FunctionReflection`.

use std::collections::HashMap;

use hlslc_dxil::description::{Description, Flags};
use hlslc_dxil::parts::{Program, runtime};

use super::buffers::{self, Buffer, Variable};
use super::descriptions::{self, BindingDescription};
use super::names::{Names, Text};
use crate::com::{Class, Face, Guid, Method, Out, Status, methods, table};

/// `D3D12_LIBRARY_DESC`
#[derive(Clone, Copy)]
#[repr(C)]
struct LibraryDescription {
    creator: Text,
    flags: u32,
    functions: u32,
}

/// `D3D12_FUNCTION_DESC`
#[derive(Clone, Copy)]
#[repr(C)]
struct FunctionDescription {
    version: u32,
    creator: Text,
    flags: u32,
    buffers: u32,
    bindings: u32,
    /// DXC counts no instructions here, and names no feature level.
    counts: [u32; 22],
    features: u64,
    name: Text,
    /// The count of parameters, and what only fxc's libraries have.
    rest: [u32; 4],
}

pub struct Library {
    functions: Vec<Function>,
    _names: Names,
}

/// A bad index gives one with no description.
#[repr(C)]
struct Function {
    methods: *const Method,
    description: Option<FunctionDescription>,
    bindings: Vec<BindingDescription>,
    buffers: Vec<Buffer>,
}

// SAFETY: nothing that it points to changes.
unsafe impl Sync for Function {}

impl Class for Library {
    const FACES: &[(&[Method], &[Guid])] =
        &[(methods![library_description, function_by_index], &[Guid::new(0x8e349d19_54db_4a56_9dc9_119d87bdb804)])];
}

impl Library {
    /// The functions are in the order of their symbols.
    pub fn new(Program { description, runtime, library, .. }: &Program) -> Self {
        let (mut names, mut functions) = (Names::default(), Vec::from_iter(&runtime.functions));
        functions.sort_by_key(|function| &function.symbol);
        let flags: HashMap<_, _> =
            library.members.iter().map(|it| (&it.description.entry_name, it.description.flags)).collect();
        let function = |read: &runtime::Function| {
            Function::new(description, read, flags.get(&read.symbol).copied().unwrap_or_default(), &mut names)
        };
        let functions = functions.into_iter().map(function).collect();
        Self { functions, _names: names }
    }
}

impl Function {
    const METHODS: &[Method] = table![
        function_description,
        buffer_by_index,
        buffer_by_name,
        binding_by_index,
        variable_by_name,
        binding_by_name,
        parameter
    ];

    fn new(whole: &Description, read: &runtime::Function, own: Flags, names: &mut Names) -> Self {
        let used: Vec<_> = read.ranges.iter().map(|&position| &whole.ranges[position]).collect();
        let bindings: Vec<_> = used.iter().map(|range| descriptions::binding(range, names)).collect();
        let (buffers, model) = (buffers::of(whole, &used, names), whole.profile.model);
        let description = FunctionDescription {
            version: read.stage << 16 | u32::from(model.major) << 4 | u32::from(model.minor),
            creator: Text::NULL,
            flags: 0,
            buffers: buffers.len() as u32,
            bindings: bindings.len() as u32,
            counts: [0; _],
            features: read.features | descriptions::features(own),
            name: names.add(&read.symbol),
            rest: [0; _],
        };
        Self { methods: Self::METHODS.as_ptr(), description: Some(description), bindings, buffers }
    }
}

unsafe extern "system" fn library_description(this: &Face<Library>, result: Out<LibraryDescription>) -> Status {
    result.give(Ok(LibraryDescription { creator: Text::NULL, flags: 0, functions: this.functions.len() as u32 }))
}

unsafe extern "system" fn function_by_index(this: &Face<Library>, index: u32) -> &Function {
    static INVALID: Function =
        Function { methods: Function::METHODS.as_ptr(), description: None, bindings: Vec::new(), buffers: Vec::new() };
    this.functions.get(index as usize).unwrap_or(&INVALID)
}

unsafe extern "system" fn function_description(this: &Function, result: Out<FunctionDescription>) -> Status {
    result.give(this.description.ok_or(Status::FAIL))
}

unsafe extern "system" fn buffer_by_index(this: &Function, index: u32) -> &Buffer {
    this.buffers.get(index as usize).unwrap_or(Buffer::invalid())
}

unsafe extern "system" fn buffer_by_name(this: &Function, name: Text) -> &Buffer {
    this.buffers.iter().find(|buffer| buffer.is_named(name)).unwrap_or(Buffer::invalid())
}

unsafe extern "system" fn variable_by_name(this: &Function, name: Text) -> &Variable {
    this.buffers.iter().rev().find_map(|buffer| buffer.find(name)).unwrap_or(Variable::invalid())
}

unsafe extern "system" fn binding_by_index(this: &Function, index: u32, result: Out<BindingDescription>) -> Status {
    result.give(this.bindings.get(index as usize).copied().ok_or(Status::INVALID_ARGUMENT))
}

unsafe extern "system" fn binding_by_name(this: &Function, name: Text, result: Out<BindingDescription>) -> Status {
    result.give(this.bindings.iter().find(|binding| binding.name.is(name)).copied().ok_or(Status::NOT_FOUND))
}

/// DXC describes no parameter. The one method of its object fails, as the first of an invalid buffer does.
unsafe extern "system" fn parameter(_: &Function, _: i32) -> &Buffer {
    Buffer::invalid()
}
