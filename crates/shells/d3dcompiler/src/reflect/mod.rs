//! `D3DReflect`, and the `ID3D11ShaderReflection` and `ID3D12ShaderReflection` that it makes.
//!
//! The two have the same methods in the same order, and differ in the length of two structs. The root owns every other
//! object, and nothing changes once it is made. A bad index or name gives an object whose methods fail, never null.

mod buffers;
mod descriptions;
pub mod library;
mod strings;
mod types;

use std::ffi::c_void;

use hlslc_base::id::IdVec;
use hlslc_bytecode::dxbc::{self, Statistic, Statistics};
use hlslc_container::{Container, Tag};
use hlslc_interface::{Signature, TypeId};

use self::buffers::{Buffer, Variable};
use self::descriptions::{BindingDescription, Limits, ParameterDescription, ShaderDescription};
use self::strings::Storage;
use self::types::Type;
use crate::arguments::{Out, Text, bytes};
use crate::com::{self, Class, Guid, Method, Object, Status, methods};
use crate::inspect::require_container;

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

type Reflection = Object<Shader>;

pub struct Shader {
    edition: Edition,
    description: ShaderDescription,
    bindings: Vec<BindingDescription>,
    /// By [`Signature`].
    signatures: [Vec<ParameterDescription>; 3],
    buffers: Vec<Buffer>,
    statistics: Statistics,
    limits: Limits,
    _types: IdVec<TypeId, Type>,
    _storage: Storage,
}

impl Class for Shader {
    #[rustfmt::skip]
    const METHODS: &[Method] = methods![
        com::query_interface::<Self>, com::add_reference::<Self>, com::release::<Self>, description, buffer_by_index,
        buffer_by_name, binding_by_index, input, output, patch_constant, variable_by_name, binding_by_name, moves,
        conditional_moves, conversions, bitwise, input_primitive, runs_at_sample_frequency, interface_slots,
        least_feature_level, thread_group, required_features,
    ];

    /// As in Microsoft's, the structs keep the length of the edition that the object was made for.
    fn implements(&self, interface: &Guid) -> bool {
        Edition::of(interface).is_some_and(|it| (it == Edition::Early11) == (self.edition == Edition::Early11))
    }
}

impl Shader {
    fn new(bytes: &[u8], edition: Edition) -> Option<Self> {
        let (shader, level9) = (dxbc::Shader::read(bytes).ok()?, Container::read(bytes).ok()?.chunk(Tag::LEVEL_9));
        let (reflection, mut storage) = (shader.reflection.clone().unwrap_or_default(), Storage::default());
        let types = types::all(&reflection, &mut storage);
        let signatures = [Signature::Input, Signature::Output, Signature::PatchConstant];
        Some(Self {
            edition,
            description: descriptions::shader(&shader, &reflection, &mut storage),
            bindings: reflection.resources.iter().map(|it| descriptions::binding(it, &mut storage)).collect(),
            signatures: signatures.map(|signature| descriptions::parameters(&shader, signature, &mut storage)),
            buffers: buffers::all(&reflection, &types, &mut storage),
            limits: Limits::of(&shader, level9),
            statistics: shader.statistics.unwrap_or_default(),
            _types: types,
            _storage: storage,
        })
    }

    fn binding(&self, binding: Option<&BindingDescription>, result: Out<BindingDescription>) -> Status {
        let lacking = if self.edition == Edition::Direct3d12 { 0 } else { BindingDescription::SPACE_BYTES };
        result.describe(binding, lacking, Status::INVALID_ARGUMENT)
    }

    fn parameter(&self, signature: Signature, index: u32, result: Out<ParameterDescription>) -> Status {
        let lacking = if self.edition == Edition::Early11 { ParameterDescription::PRECISION_BYTES } else { 0 };
        result.describe(self.signatures[signature as usize].get(index as usize), lacking, Status::INVALID_ARGUMENT)
    }
}

/// Declares the methods that give one statistic each.
macro_rules! statistics {
    ($($name:ident $statistic:ident,)+) => {
        windows_abi! {$(
            fn $name(this: &Reflection) -> u32 {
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
    pub fn reflect(data: *const c_void, size: usize, interface: Option<&Guid>, result: Out<*mut Reflection>) -> Status {
        // SAFETY: the arguments are as documented.
        let bytes = unsafe { bytes(data, size) };
        if result.is_null() {
            return Status::FAIL;
        }
        result.make(|| {
            require_container(bytes)?;
            Container::read(bytes).or(Err(Status::FAIL))?.code().or(Err(Status::INVALID_ARGUMENT))?;
            let edition = interface.and_then(Edition::of).ok_or(Status::INVALID_ARGUMENT)?;
            Shader::new(bytes, edition).map(Object::create).ok_or(Status::FAIL)
        })
    }

    fn description(this: &Reflection, result: Out<ShaderDescription>) -> Status {
        result.describe(Some(&this.description), 0, Status::FAIL)
    }

    fn buffer_by_index(this: &Reflection, index: u32) -> &Buffer {
        this.buffers.get(index as usize).unwrap_or(Buffer::invalid())
    }

    fn buffer_by_name(this: &Reflection, name: Text) -> &Buffer {
        this.buffers.iter().find(|buffer| buffer.name().is(name)).unwrap_or(Buffer::invalid())
    }

    fn variable_by_name(this: &Reflection, name: Text) -> &Variable {
        this.buffers.iter().find_map(|buffer| buffer.find(name)).unwrap_or(Variable::invalid())
    }

    fn binding_by_index(this: &Reflection, index: u32, result: Out<BindingDescription>) -> Status {
        this.binding(this.bindings.get(index as usize), result)
    }

    fn binding_by_name(this: &Reflection, name: Text, result: Out<BindingDescription>) -> Status {
        this.binding(this.bindings.iter().find(|binding| binding.name.is(name)), result)
    }

    fn input(this: &Reflection, index: u32, result: Out<ParameterDescription>) -> Status {
        this.parameter(Signature::Input, index, result)
    }

    fn output(this: &Reflection, index: u32, result: Out<ParameterDescription>) -> Status {
        this.parameter(Signature::Output, index, result)
    }

    fn patch_constant(this: &Reflection, index: u32, result: Out<ParameterDescription>) -> Status {
        this.parameter(Signature::PatchConstant, index, result)
    }

    fn interface_slots(this: &Reflection) -> u32 {
        this.limits.interface_slots
    }

    fn least_feature_level(this: &Reflection, result: Out<u32>) -> Status {
        result.describe(Some(&this.limits.feature_level), 0, Status::INVALID_ARGUMENT)
    }

    fn thread_group(this: &Reflection, x: Out<u32>, y: Out<u32>, z: Out<u32>) -> u32 {
        for (result, size) in [x, y, z].into_iter().zip(this.limits.threads) {
            result.store(|| size);
        }
        this.limits.threads.into_iter().fold(1, u32::wrapping_mul)
    }

    fn required_features(this: &Reflection) -> u64 {
        this.limits.features
    }
}
