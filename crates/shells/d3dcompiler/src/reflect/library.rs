//! `D3DReflectLibrary`, with the reflection of a library, of its functions and of their parameters.
//!
//! As with a shader, the root owns every other object, and a bad index gives an object whose methods fail.

use std::ffi::c_void;

use hlslc_base::id::IdVec;
use hlslc_bytecode::dxbc::{self, LibraryFunction, Statistic, parameter_record, version_token};
use hlslc_container::{Container, Tag};
use hlslc_interface::TypeId;
use hlslc_target::Stage;

use super::buffers::{self, Buffer, Variable};
use super::descriptions::{self, BindingDescription, Limits};
use super::strings::Storage;
use super::types::{self, Type};
use crate::arguments::{Out, Text, bytes};
use crate::com::{self, Class, Guid, Method, Object, Status, methods};

const IID_11: Guid = Guid(0x5438_4f1b, 0x5b3e, 0x4bb7, [0xae, 0x01, 0x60, 0xba, 0x30, 0x97, 0xcb, 0xb6]);
const IID_12: Guid = Guid(0x8e34_9d19, 0x54db, 0x4a56, [0x9d, 0xc9, 0x11, 0x9d, 0x87, 0xbd, 0xb8, 0x04]);

/// `D3D11_LIBRARY_DESC`
#[repr(C)]
struct LibraryDescription {
    creator: Text,
    flags: u32,
    functions: u32,
}

/// `D3D11_FUNCTION_DESC`
#[repr(C)]
struct FunctionDescription {
    version: u32,
    creator: Text,
    flags: u32,
    buffers: u32,
    bindings: u32,
    counts: [u32; COUNTS.len()],
    feature_level: u32,
    features: u64,
    name: Text,
    parameters: u32,
    has_result: u32,
    /// For vertex shaders, and for pixel shaders.
    has_level9: [u32; 2],
}

#[rustfmt::skip]
const COUNTS: [Statistic; 21] = [
    Statistic::Instructions, Statistic::Temps, Statistic::IndexableTemps, Statistic::Definitions,
    Statistic::Declarations, Statistic::Samples, Statistic::Loads, Statistic::ComparisonSamples, Statistic::BiasSamples,
    Statistic::GradientSamples, Statistic::Float, Statistic::Int, Statistic::Uint, Statistic::StaticFlow,
    Statistic::DynamicFlow, Statistic::Macros, Statistic::ArrayAccesses, Statistic::Moves, Statistic::ConditionalMoves,
    Statistic::Conversions, Statistic::Bitwise,
];

/// `D3D11_PARAMETER_DESC`
#[repr(C)]
pub struct ParameterDescription {
    pub name: Text,
    pub semantic: Text,
    /// As [`parameter_record`] gives them.
    pub numbers: [u32; 10],
}

pub struct Library {
    interface: Guid,
    description: LibraryDescription,
    functions: Vec<Function>,
    invalid: Function,
    _storage: Storage,
}

impl Class for Library {
    #[rustfmt::skip]
    const METHODS: &[Method] = methods![
        com::query_interface::<Self>, com::add_reference::<Self>, com::release::<Self>, description, function,
    ];

    fn implements(&self, interface: &Guid) -> bool {
        *interface == self.interface
    }
}

#[repr(C)]
struct Function {
    methods: *const Method,
    description: Option<FunctionDescription>,
    bindings: Vec<BindingDescription>,
    /// What the caller's description of a binding lacks at its end.
    lacking: usize,
    buffers: Vec<Buffer>,
    /// The result comes first.
    parameters: Vec<Parameter>,
    no_parameter: Parameter,
    _types: IdVec<TypeId, Type>,
}

#[repr(C)]
struct Parameter {
    methods: *const Method,
    description: Option<ParameterDescription>,
}

#[rustfmt::skip]
const FUNCTION_METHODS: &[Method] = methods![
    function_description, buffer_by_index, buffer_by_name, binding_by_index, variable_by_name, binding_by_name,
    parameter,
];
const PARAMETER_METHODS: &[Method] = methods![parameter_description];

impl Parameter {
    fn new(description: Option<ParameterDescription>) -> Self {
        Self { methods: PARAMETER_METHODS.as_ptr(), description }
    }
}

impl Function {
    fn invalid() -> Self {
        let ((description, bindings, lacking), (buffers, parameters, _types)) = Default::default();
        let (methods, no_parameter) = (FUNCTION_METHODS.as_ptr(), Parameter::new(None));
        Self { methods, description, bindings, lacking, buffers, parameters, no_parameter, _types }
    }

    fn new(function: &LibraryFunction, lacking: usize, storage: &mut Storage) -> Self {
        let reflection = function.shader.reflection.clone().unwrap_or_default();
        let types = types::all(&reflection, storage);
        let parameters = function.prototype().parameters.iter().map(|parameter| {
            let semantic = parameter.semantic.as_ref().map_or(Text::NULL, |semantic| storage.text(semantic));
            let (name, numbers) = (storage.text(&parameter.name), parameter_record(parameter));
            Parameter::new(Some(ParameterDescription { name, semantic, numbers }))
        });
        Self {
            parameters: parameters.collect(),
            description: Some(describe(function, &reflection, storage)),
            bindings: reflection.resources.iter().map(|it| descriptions::binding(it, storage)).collect(),
            lacking,
            buffers: buffers::all(&reflection, &types, storage),
            _types: types,
            ..Self::invalid()
        }
    }

    fn binding(&self, binding: Option<&BindingDescription>, result: Out<BindingDescription>) -> Status {
        result.describe(
            binding,
            self.lacking,
            if self.description.is_some() { Status::INVALID_ARGUMENT } else { Status::FAIL },
        )
    }
}

fn describe(function: &LibraryFunction, reflection: &dxbc::Reflection, storage: &mut Storage) -> FunctionDescription {
    let (shader, prototype) = (&function.shader, function.prototype());
    let level9 = Container::read(&function.bytes).ok().and_then(|container| container.chunk(Tag::LEVEL_9));
    let (limits, statistics) = (Limits::of(shader, level9), shader.statistics.clone().unwrap_or_default());
    FunctionDescription {
        version: version_token(shader.program.profile),
        creator: storage.text(&reflection.creator),
        flags: reflection.flags,
        buffers: reflection.buffers.len() as u32,
        bindings: reflection.resources.len() as u32,
        counts: COUNTS.map(|statistic| statistics[statistic]),
        feature_level: limits.feature_level,
        features: limits.features,
        name: storage.text(prototype.name()),
        parameters: prototype.parameters.len() as u32 - 1,
        has_result: prototype.has_result().into(),
        has_level9: [Stage::Vertex, Stage::Pixel].map(|stage| function.level9_for(stage).is_some().into()),
    }
}

windows_abi! {
    #[unsafe(export_name = "D3DReflectLibrary")]
    pub fn reflect(data: *const c_void, size: usize, interface: Option<&Guid>, result: Out<*mut Object<Library>>) -> Status {
        // SAFETY: the arguments are as documented.
        let bytes = unsafe { bytes(data, size) };
        result.make(|| {
            let (interface, lacking) = match interface {
                Some(&IID_11) => (IID_11, BindingDescription::SPACE_BYTES),
                Some(&IID_12) => (IID_12, 0),
                _ => return Err(Status::NO_INTERFACE),
            };
            let refusal = if Container::read(bytes).is_ok() { Status::INVALID_ARGUMENT } else { Status::INVALID_CALL };
            let (library, mut storage) = (dxbc::Library::read(bytes).or(Err(refusal))?, Storage::default());
            let functions: Vec<_> = library.functions.iter().map(|it| Function::new(it, lacking, &mut storage)).collect();
            let creator = storage.text(&library.creator);
            let description = LibraryDescription { creator, flags: library.flags, functions: functions.len() as u32 };
            Ok(Object::create(Library { interface, description, functions, invalid: Function::invalid(), _storage: storage }))
        })
    }

    fn description(this: &Object<Library>, result: Out<LibraryDescription>) -> Status {
        result.describe(Some(&this.description), 0, Status::FAIL)
    }

    fn function(this: &Object<Library>, index: u32) -> &Function {
        this.functions.get(index as usize).unwrap_or(&this.invalid)
    }

    fn function_description(this: &Function, result: Out<FunctionDescription>) -> Status {
        result.describe(this.description.as_ref(), 0, Status::FAIL)
    }

    fn buffer_by_index(this: &Function, index: u32) -> &Buffer {
        this.buffers.get(index as usize).unwrap_or(Buffer::invalid())
    }

    fn buffer_by_name(this: &Function, name: Text) -> &Buffer {
        this.buffers.iter().find(|buffer| buffer.name().is(name)).unwrap_or(Buffer::invalid())
    }

    fn variable_by_name(this: &Function, name: Text) -> &Variable {
        this.buffers.iter().find_map(|buffer| buffer.find(name)).unwrap_or(Variable::invalid())
    }

    fn binding_by_index(this: &Function, index: u32, result: Out<BindingDescription>) -> Status {
        this.binding(this.bindings.get(index as usize), result)
    }

    fn binding_by_name(this: &Function, name: Text, result: Out<BindingDescription>) -> Status {
        this.binding(this.bindings.iter().find(|binding| binding.name.is(name)), result)
    }

    /// The result is -1.
    fn parameter(this: &Function, index: i32) -> &Parameter {
        this.parameters.get(index.wrapping_add(1) as usize).unwrap_or(&this.no_parameter)
    }

    fn parameter_description(this: &Parameter, result: Out<ParameterDescription>) -> Status {
        result.describe(this.description.as_ref(), 0, Status::FAIL)
    }
}
