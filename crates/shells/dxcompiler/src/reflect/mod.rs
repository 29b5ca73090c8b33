//! `ID3D12ShaderReflection` for DXIL, and in `library` that of libraries.
//!
//! The root owns every other object, and nothing changes once it is made. The methods are in the order of those that
//! `d3dcompiler` has, but their calling convention, their failures and many of their answers are DXC's.

mod buffers;
mod descriptions;
mod library;
mod names;
mod types;

use hlslc_container::Container;
use hlslc_dxil::description::Description;
use hlslc_dxil::parts::Program;
use hlslc_interface::Signature;
use hlslc_target::Stage;

use self::buffers::{Buffer, Variable};
use self::descriptions::{BindingDescription, ParameterDescription, ShaderDescription};
use self::library::Library;
use self::names::{Names, Text};
use crate::com::{Class, Face, Guid, Method, Out, Status, Unknown, methods};

/// `D3D_FEATURE_LEVEL_12_0`
const FEATURE_LEVEL: u32 = 0xc000;

struct Shader {
    read: Description,
    description: ShaderDescription,
    bindings: Vec<BindingDescription>,
    /// By [`Signature`].
    signatures: [Vec<ParameterDescription>; 3],
    buffers: Vec<Buffer>,
    _names: Names,
}

impl Class for Shader {
    #[rustfmt::skip]
    const FACES: &[(&[Method], &[Guid])] = &[(
        methods![
            description, buffer_by_index, buffer_by_name, binding_by_index, input, output, patch_constant,
            variable_by_name, binding_by_name, none, none, none, none, input_primitive, runs_per_sample, none,
            feature_level, thread_group, features,
        ],
        &[Guid::new(0x5a58797d_a72c_478d_8ba2_efc6b0efe88e)],
    )];
}

/// The bytes are a container, or the reflection that a compilation gives apart.
pub fn create(bytes: &[u8], interface: &Guid) -> Result<Unknown, Status> {
    Container::read(bytes).or(Err(Status::INVALID_ARGUMENT))?.dxil().ok_or(Status::MISSING_PART)?;
    let program = Program::read(bytes).or(Err(Status::INVALID_ARGUMENT))?;
    if program.entries.is_none() {
        return Unknown::new(Library::new(&program)).query(interface);
    }
    let (read, mut names) = (program.description, Names::default());
    let buffers = buffers::all(&read, &mut names);
    let shader = Shader {
        description: descriptions::shader(&read, buffers.len(), &mut names),
        bindings: descriptions::bindings(&read, &mut names),
        signatures: Signature::ALL.map(|signature| descriptions::parameters(&read, signature, &mut names)),
        read,
        buffers,
        _names: names,
    };
    Unknown::new(shader).query(interface)
}

fn describe<T: Copy>(all: &[T], index: u32, result: Out<T>) -> Status {
    let found = all.get(index as usize).copied().ok_or(Status::INVALID_ARGUMENT);
    if result.is_null() { Status::INVALID_ARGUMENT } else { result.give(found) }
}

unsafe extern "system" fn description(this: &Face<Shader>, result: Out<ShaderDescription>) -> Status {
    result.give(Ok(this.description))
}

unsafe extern "system" fn buffer_by_index(this: &Face<Shader>, index: u32) -> &Buffer {
    this.buffers.get(index as usize).unwrap_or(Buffer::invalid())
}

unsafe extern "system" fn buffer_by_name(this: &Face<Shader>, name: Text) -> &Buffer {
    this.buffers.iter().find(|buffer| buffer.is_named(name)).unwrap_or(Buffer::invalid())
}

unsafe extern "system" fn variable_by_name(this: &Face<Shader>, name: Text) -> &Variable {
    this.buffers.iter().find_map(|buffer| buffer.find(name)).unwrap_or(Variable::invalid())
}

unsafe extern "system" fn binding_by_index(this: &Face<Shader>, index: u32, result: Out<BindingDescription>) -> Status {
    describe(&this.bindings, index, result)
}

unsafe extern "system" fn binding_by_name(this: &Face<Shader>, name: Text, result: Out<BindingDescription>) -> Status {
    result.give(this.bindings.iter().find(|binding| binding.name.is(name)).copied().ok_or(Status::NOT_FOUND))
}

unsafe extern "system" fn input(this: &Face<Shader>, index: u32, result: Out<ParameterDescription>) -> Status {
    describe(&this.signatures[Signature::Input as usize], index, result)
}

unsafe extern "system" fn output(this: &Face<Shader>, index: u32, result: Out<ParameterDescription>) -> Status {
    describe(&this.signatures[Signature::Output as usize], index, result)
}

unsafe extern "system" fn patch_constant(this: &Face<Shader>, index: u32, result: Out<ParameterDescription>) -> Status {
    describe(&this.signatures[Signature::PatchConstant as usize], index, result)
}

/// DXIL counts no moves, conversions or bitwise operations, and has no interface slots.
unsafe extern "system" fn none(_: &Face<Shader>) -> u32 {
    0
}

unsafe extern "system" fn input_primitive(this: &Face<Shader>) -> u32 {
    if this.read.profile.stage == Stage::Geometry { this.read.properties.geometry.input.number() } else { 0 }
}

/// DXC always answers no.
unsafe extern "system" fn runs_per_sample(this: &Face<Shader>) -> i32 {
    (this.read.profile.stage == Stage::Pixel && this.read.runs_per_sample()).into()
}

unsafe extern "system" fn feature_level(_: &Face<Shader>, result: Out<u32>) -> Status {
    result.give(Ok(FEATURE_LEVEL))
}

unsafe extern "system" fn thread_group(this: &Face<Shader>, x: Out<u32>, y: Out<u32>, z: Out<u32>) -> u32 {
    let threads = this.read.properties.threads;
    [x, y, z].into_iter().zip(threads).for_each(|(result, size)| result.store(size));
    threads.into_iter().fold(1, u32::wrapping_mul)
}

unsafe extern "system" fn features(this: &Face<Shader>) -> u64 {
    descriptions::features(this.read.flags)
}
