//! `D3DReflect`, and the `ID3D11ShaderReflection` and `ID3D12ShaderReflection` that it makes.
//!
//! The two have the same methods in the same order, and differ in the length of two structs. The root owns every other
//! object, and nothing changes once it is made. A bad index or name gives an object whose methods fail, never null.

mod buffers;
mod descriptions;
mod strings;
mod types;

use std::ffi::{c_char, c_void};
use std::sync::atomic::{AtomicU32, Ordering};

use hlslc_bytecode::dxbc::{Shader, Statistic, Statistics};
use hlslc_container::{Container, Tag};
use hlslc_interface::Signature;

use self::buffers::{Buffer, Variable};
use self::descriptions::{BindingDescription, Limits, ParameterDescription, ShaderDescription};
use self::strings::{Storage, describe, is_named};
use self::types::Types;
use crate::com::{self, Guid, IID_UNKNOWN, Method, Status, methods};

/// The interfaces, oldest first.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Edition {
    /// Of `d3dcompiler_43.dll` and earlier, which know no minimum precision.
    Early11,
    Direct3d11,
    /// It adds register spaces.
    Direct3d12,
}

const EDITIONS: [(Guid, Edition); 4] = [
    (Guid(0x17f2_7486, 0xa342, 0x4d10, [0x88, 0x42, 0xab, 0x08, 0x74, 0xe7, 0xf6, 0x70]), Edition::Early11),
    (Guid(0x0a23_3719, 0x3960, 0x4578, [0x9d, 0x7c, 0x20, 0x3b, 0x8b, 0x1d, 0x9c, 0xc1]), Edition::Early11),
    (Guid(0x8d53_6ca1, 0x0cca, 0x4956, [0xa8, 0x37, 0x78, 0x69, 0x63, 0x75, 0x55, 0x84]), Edition::Direct3d11),
    (Guid(0x5a58_797d, 0xa72c, 0x478d, [0x8b, 0xa2, 0xef, 0xc6, 0xb0, 0xef, 0xe8, 0x8e]), Edition::Direct3d12),
];

impl Edition {
    fn of(interface: &Guid) -> Option<Self> {
        EDITIONS.iter().find(|(id, _)| id == interface).map(|&(_, edition)| edition)
    }
}

#[repr(C)]
pub struct Reflection {
    methods: *const Method,
    references: AtomicU32,
    edition: Edition,
    description: ShaderDescription,
    bindings: Vec<BindingDescription>,
    inputs: Vec<ParameterDescription>,
    outputs: Vec<ParameterDescription>,
    patch_constants: Vec<ParameterDescription>,
    buffers: Vec<Buffer>,
    statistics: Statistics,
    limits: Limits,
    _types: Types,
    _storage: Storage,
}

impl Reflection {
    fn new(bytes: &[u8], edition: Edition) -> Option<Self> {
        let (shader, level9) = (Shader::read(bytes).ok()?, Container::read(bytes).ok()?.chunk(Tag::LEVEL_9));
        let (reflection, mut storage) = (shader.reflection.clone().unwrap_or_default(), Storage::default());
        let types = Types::new(&reflection, &mut storage);
        Some(Self {
            methods: METHODS.as_ptr(),
            references: AtomicU32::new(1),
            edition,
            description: descriptions::shader(&shader, &reflection, &mut storage),
            bindings: reflection.resources.iter().map(|it| descriptions::binding(it, &mut storage)).collect(),
            inputs: descriptions::parameters(&shader, Signature::Input, &mut storage),
            outputs: descriptions::parameters(&shader, Signature::Output, &mut storage),
            patch_constants: descriptions::parameters(&shader, Signature::PatchConstant, &mut storage),
            buffers: buffers::all(&reflection, &types, &mut storage),
            limits: Limits::of(&shader, level9),
            statistics: shader.statistics.unwrap_or_default(),
            _types: types,
            _storage: storage,
        })
    }

    /// # Safety
    /// `result` is null, or the struct of this edition.
    unsafe fn binding(&self, binding: Option<&BindingDescription>, result: *mut BindingDescription) -> Status {
        let size = if self.edition == Edition::Direct3d12 {
            size_of::<BindingDescription>()
        } else {
            BindingDescription::BEFORE_SPACES
        };
        // SAFETY: the caller's promise.
        unsafe { describe(binding, size, result, Status::INVALID_ARGUMENT) }
    }

    /// # Safety
    /// `result` is null, or the struct of this edition.
    unsafe fn parameter(
        &self,
        signature: &[ParameterDescription],
        index: u32,
        result: *mut ParameterDescription,
    ) -> Status {
        let size = if self.edition == Edition::Early11 {
            ParameterDescription::BEFORE_PRECISION
        } else {
            size_of::<ParameterDescription>()
        };
        // SAFETY: the caller's promise.
        unsafe { describe(signature.get(index as usize), size, result, Status::INVALID_ARGUMENT) }
    }
}

methods!(METHODS:
    query_interface, add_reference, release, description, buffer_by_index, buffer_by_name, binding_by_index, input,
    output, patch_constant, variable_by_name, binding_by_name, moves, conditional_moves, conversions, bitwise,
    input_primitive, runs_at_sample_frequency, interface_slots, least_feature_level, thread_group, required_features,
);

/// Declares the methods that give one statistic each.
macro_rules! statistics {
    ($($name:ident $statistic:ident,)+) => {
        windows_abi! {$(
            unsafe fn $name(this: &Reflection) -> u32 {
                this.statistics[Statistic::$statistic]
            }
        )+}
    };
}

statistics! {
    moves Moves,
    conditional_moves ConditionalMoves,
    conversions Conversions,
    bitwise Bitwise,
    input_primitive InputPrimitive,
    runs_at_sample_frequency RunsAtSampleFrequency,
}

windows_abi! {
    #[unsafe(export_name = "D3DReflect")]
    pub unsafe fn reflect(data: *const c_void, size: usize, interface: *const Guid, result: *mut *mut Reflection) -> Status {
        // SAFETY: the arguments are as documented.
        unsafe {
            com::make(result, || {
                let edition = interface.as_ref().and_then(Edition::of).ok_or(Status::NO_INTERFACE)?;
                let reflection = Reflection::new(com::bytes(data, size), edition).ok_or(Status::INVALID_CALL)?;
                Ok(Box::into_raw(Box::new(reflection)))
            })
        }
    }

    unsafe fn query_interface(this: *mut Reflection, interface: *const Guid, result: *mut *mut Reflection) -> Status {
        // SAFETY: a method is called on a live object, and its other pointers are null or valid.
        unsafe {
            com::make(result, || match interface.as_ref() {
                Some(id) if *id == IID_UNKNOWN || Edition::of(id) == Some((*this).edition) => {
                    add_reference(&*this);
                    Ok(this)
                }
                _ => Err(Status::NO_INTERFACE),
            })
        }
    }

    unsafe fn add_reference(this: &Reflection) -> u32 {
        this.references.fetch_add(1, Ordering::Relaxed) + 1
    }

    unsafe fn release(this: *mut Reflection) -> u32 {
        // SAFETY: a method is called on a live object. With the last reference gone, the box is ours alone.
        unsafe {
            let left = (*this).references.fetch_sub(1, Ordering::AcqRel) - 1;
            if left == 0 {
                drop(Box::from_raw(this));
            }
            left
        }
    }

    unsafe fn description(this: &Reflection, result: *mut ShaderDescription) -> Status {
        // SAFETY: the arguments are as documented.
        unsafe { describe(Some(&this.description), size_of::<ShaderDescription>(), result, Status::FAIL) }
    }

    unsafe fn buffer_by_index(this: &Reflection, index: u32) -> &Buffer {
        this.buffers.get(index as usize).unwrap_or(Buffer::invalid())
    }

    unsafe fn buffer_by_name(this: &Reflection, name: *const c_char) -> &Buffer {
        // SAFETY: the arguments are as documented.
        this.buffers.iter().find(|buffer| unsafe { is_named(buffer.name(), name) }).unwrap_or(Buffer::invalid())
    }

    unsafe fn variable_by_name(this: &Reflection, name: *const c_char) -> &Variable {
        // SAFETY: the arguments are as documented.
        this.buffers.iter().find_map(|buffer| unsafe { buffer.find(name) }).unwrap_or(Variable::invalid())
    }

    unsafe fn binding_by_index(this: &Reflection, index: u32, result: *mut BindingDescription) -> Status {
        // SAFETY: the arguments are as documented.
        unsafe { this.binding(this.bindings.get(index as usize), result) }
    }

    unsafe fn binding_by_name(this: &Reflection, name: *const c_char, result: *mut BindingDescription) -> Status {
        // SAFETY: the arguments are as documented.
        unsafe { this.binding(this.bindings.iter().find(|binding| is_named(binding.name, name)), result) }
    }

    unsafe fn input(this: &Reflection, index: u32, result: *mut ParameterDescription) -> Status {
        // SAFETY: the arguments are as documented.
        unsafe { this.parameter(&this.inputs, index, result) }
    }

    unsafe fn output(this: &Reflection, index: u32, result: *mut ParameterDescription) -> Status {
        // SAFETY: the arguments are as documented.
        unsafe { this.parameter(&this.outputs, index, result) }
    }

    unsafe fn patch_constant(this: &Reflection, index: u32, result: *mut ParameterDescription) -> Status {
        // SAFETY: the arguments are as documented.
        unsafe { this.parameter(&this.patch_constants, index, result) }
    }

    unsafe fn interface_slots(this: &Reflection) -> u32 {
        this.limits.interface_slots
    }

    unsafe fn least_feature_level(this: &Reflection, result: *mut u32) -> Status {
        // SAFETY: the arguments are as documented.
        unsafe { describe(Some(&this.limits.feature_level), size_of::<u32>(), result, Status::INVALID_ARGUMENT) }
    }

    unsafe fn thread_group(this: &Reflection, x: *mut u32, y: *mut u32, z: *mut u32) -> u32 {
        for (result, size) in [x, y, z].into_iter().zip(this.limits.threads) {
            // SAFETY: the arguments are as documented.
            unsafe { com::store(result, || size) };
        }
        this.limits.threads.into_iter().fold(1, u32::wrapping_mul)
    }

    unsafe fn required_features(this: &Reflection) -> u64 {
        this.limits.features
    }
}
