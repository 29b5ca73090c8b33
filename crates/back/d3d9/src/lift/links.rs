//! Where the registers that a shader does not write get their values, and where its outputs go.

use std::collections::BTreeSet;

use hlslc_base::source::Location;
use hlslc_bytecode::d3d9::{
    Constant, ConstantKind, ConstantMapping, Conversion, Instruction, Level9, Opcode, Register, RegisterFile,
    RegisterSet, Shader, TextureKind,
};
use hlslc_bytecode::{Result, present};
use hlslc_interface::{Dimension, Interface, RegisterClass, Resource, ResourceId, ResourceKind, ReturnType, Signature};
use hlslc_ir::{Module, Op};
use hlslc_target::{Model, Profile};

use super::varyings::{self, Port, signature_ports};

/// The rows that each of the constant buffers has when a whole register file lies in it.
const FLOAT_ROWS: u32 = 256;
const STATIC_ROWS: u32 = 16;
pub(super) const ROW_WORDS: u32 = 4;
/// What each stage has in the buffer of bump mapping: its matrix by rows, then the scale and offset of its luminance.
pub(super) const BUMP_WORDS: u32 = 2 * ROW_WORDS;
const STAGES: u32 = 6;
const CONSTANT_FILES: [RegisterFile; 3] = [RegisterFile::Constant, RegisterFile::Integer, RegisterFile::Boolean];

/// Registers that lie in a constant buffer.
pub(super) struct Span {
    pub first: Register,
    pub count: u32,
    pub buffer: ResourceId,
    pub word: u32,
    pub conversions: [Conversion; 4],
    /// For an `i#` register: the buffer has just the count, and the loop goes from 0 in steps of 1.
    pub is_count: bool,
}

/// What an `s#` register stands for.
pub(super) struct Sampler {
    pub number: u32,
    pub texture: ResourceId,
    pub sampler: ResourceId,
}

pub(super) struct Links {
    pub interface: Interface,
    pub spans: Vec<Span>,
    pub samplers: Vec<Sampler>,
    /// What a sample with a comparison sampler is. Level 9 has one instruction for both kinds, as it has no mipmaps
    /// of shadows.
    pub comparison: Op,
    pub bump: Option<ResourceId>,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
}

impl Links {
    fn new(interface: Interface) -> Self {
        let (spans, samplers, inputs, outputs) = Default::default();
        Self { interface, spans, samplers, comparison: Op::SampleCompare, bump: None, inputs, outputs }
    }

    fn with_varyings(shader: &Shader, peers: &[&Shader]) -> Result<Self> {
        let mut interface = Interface::new(Profile::new(shader.version.stage, Model::V4_0));
        let [inputs, outputs] =
            [Signature::Input, Signature::Output].map(|it| varyings::declare(&mut interface, it, shader, peers));
        Ok(Self { inputs: inputs?, outputs: outputs?, ..Self::new(interface) })
    }

    pub fn by_register(shader: &Shader) -> Result<Self> {
        let mut this = Self::with_varyings(shader, &[])?;
        let read = || shader.instructions.iter().flat_map(|it| &it.sources).map(|source| source.register);
        for (slot, file) in (0..).zip(CONSTANT_FILES) {
            let Some(last) = read().filter(|it| it.file == file).max() else { continue };
            let is_float = file == RegisterFile::Constant;
            let count = if is_float { FLOAT_ROWS } else { STATIC_ROWS }.max(last.number + 1);
            let buffer =
                this.buffer(file.name(), slot, count, if is_float { ReturnType::Float } else { ReturnType::Int });
            let conversions = [if is_float { Conversion::Float } else { Conversion::Int }; 4];
            this.spans.push(Span { first: file.at(0), count, buffer, word: 0, conversions, is_count: false });
        }
        for number in sampled(shader) {
            this.sampler(number, number, dimension(shader, number));
        }
        this.bind_bump(shader, CONSTANT_FILES.len() as u32);
        Ok(this)
    }

    pub fn by_name(shader: &Shader, all: &[&Shader]) -> Result<Self> {
        let mut this = Self::with_varyings(shader, all)?;
        let names: BTreeSet<&str> =
            all.iter().flat_map(|shader| constants(shader)).map(|it| it.name.as_str()).collect();
        let slot = |constant: &Constant| names.range(..constant.name.as_str()).count() as u32;
        for constant in constants(shader).filter(|constant| constant.set != RegisterSet::Sampler) {
            let (conversion, holds) = match constant.ty.kind {
                ConstantKind::Bool => (Conversion::Bool, ReturnType::Int),
                ConstantKind::Int => (Conversion::Int, ReturnType::Int),
                _ => (Conversion::Float, ReturnType::Float),
            };
            let buffer = this.buffer(&constant.name, slot(constant), constant.ty.registers(RegisterSet::Float), holds);
            let (file, conversions) = (constant.set.file(), [conversion; 4]);
            let first = |at: u32| file.at(constant.register + at);
            let span = |at, count, word| Span { first: first(at), count, buffer, word, conversions, is_count: true };
            match constant.set {
                RegisterSet::Bool => this.spans.extend((0..constant.count.min(STATIC_ROWS)).map(|at| {
                    let (register, lane) = constant.ty.place_of_bool(at);
                    span(at, 1, register.wrapping_mul(ROW_WORDS).wrapping_add(lane))
                })),
                _ => this.spans.push(span(0, constant.count, 0)),
            }
        }
        for number in sampled(shader) {
            let constant = present(sampler_constant(shader, number), "a sampler is not in the constant table")?;
            // Compilers are free to put anything in the second coordinate of a line, so that is not compared.
            let is_line = matches!(constant.ty.kind, ConstantKind::Sampler1D | ConstantKind::Texture1D);
            let dimension = if is_line { Dimension::Texture1D } else { dimension(shader, number) };
            this.sampler(number, slot(constant) * STATIC_ROWS + number - constant.register, dimension);
        }
        this.bind_bump(shader, names.len() as u32);
        Ok(this)
    }

    pub fn by_mapping(chunk: &Level9, Module { interface, bodies }: Module) -> Result<Self> {
        let mut this = Self::new(interface);
        let mut ops = bodies.iter().flat_map(|it| it.function.values().map(|value| it.function[value].op));
        if ops.any(|op| op == Op::SampleCompareLevelZero) {
            this.comparison = Op::SampleCompareLevelZero;
        }
        let find = |class: RegisterClass, register: u32| {
            let mut resources = this.interface.resources.enumerate();
            let found = resources.find(|(_, it)| it.kind.class() == class && it.requested_register == Some(register));
            present(found.map(|(id, _)| id), "a level 9 mapping names a resource that is not declared")
        };
        for &ConstantMapping { buffer, row, count, target, conversions } in &chunk.constants {
            let (first, buffer) = (RegisterFile::Constant.at(target), find(RegisterClass::ConstantBuffer, buffer)?);
            this.spans.push(Span { first, count, buffer, word: ROW_WORDS * row, conversions, is_count: false });
        }
        let counts = chunk.loops.iter().map(|it| (it, RegisterFile::Integer, Conversion::Int));
        let conditions = chunk.conditions.iter().map(|it| (it, RegisterFile::Boolean, Conversion::Bool));
        for (it, file, conversion) in counts.chain(conditions) {
            let (first, buffer) = (file.at(it.target), find(RegisterClass::ConstantBuffer, it.buffer)?);
            let (word, conversions) = (ROW_WORDS * it.row + it.lane, [conversion; 4]);
            this.spans.push(Span { first, count: 1, buffer, word, conversions, is_count: true });
        }
        for it in &chunk.samplers {
            let (texture, sampler) =
                (find(RegisterClass::Texture, it.texture.into())?, find(RegisterClass::Sampler, it.sampler.into())?);
            this.samplers.push(Sampler { number: it.target.into(), texture, sampler });
        }
        let [read, written] = match chunk.shader.version.is_pixel() {
            true if chunk.is_function => [RegisterFile::Texture, RegisterFile::Output],
            true => [RegisterFile::Texture, RegisterFile::Color],
            false => [RegisterFile::Input, RegisterFile::Output],
        };
        this.inputs = signature_ports(&this.interface, Signature::Input, read);
        this.outputs = signature_ports(&this.interface, Signature::Output, written);
        Ok(this)
    }

    fn buffer(&mut self, name: &str, slot: u32, stated_registers: u32, return_type: ReturnType) -> ResourceId {
        let buffer = resource(name, ResourceKind::ConstantBuffer, slot);
        self.interface.resources.push(Resource { stated_registers, return_type, ..buffer })
    }

    fn sampler(&mut self, number: u32, slot: u32, dimension: Dimension) {
        let texture = resource(&format!("t{slot}"), ResourceKind::Texture, slot);
        let texture = Resource { return_type: ReturnType::Float, components: 4, dimension, ..texture };
        let sampler = resource(&format!("s{slot}"), ResourceKind::Sampler, slot);
        let [texture, sampler] = [texture, sampler].map(|it| self.interface.resources.push(it));
        self.samplers.push(Sampler { number, texture, sampler });
    }

    fn bind_bump(&mut self, shader: &Shader, slot: u32) {
        if shader.instructions.iter().any(|it| matches!(it.opcode, Opcode::TexBem | Opcode::TexBemL | Opcode::Bem)) {
            self.bump = Some(self.buffer("bump", slot, STAGES * BUMP_WORDS / ROW_WORDS, ReturnType::Float));
        }
    }
}

fn resource(name: &str, kind: ResourceKind, register: u32) -> Resource {
    Resource { requested_register: Some(register), ..Resource::new(name, kind, Location::NONE) }
}

fn constants(shader: &Shader) -> impl Iterator<Item = &Constant> {
    shader.constants.iter().flat_map(|table| &table.constants)
}

fn sampler_constant(shader: &Shader, number: u32) -> Option<&Constant> {
    constants(shader)
        .find(|it| it.set == RegisterSet::Sampler && (it.register..it.register + it.count).contains(&number))
}

/// Version 1 declares no samplers, so the constant table counts too. A line is a texture with one row.
fn dimension(shader: &Shader, number: u32) -> Dimension {
    match (shader.texture_kind(RegisterFile::Sampler.at(number)), sampler_constant(shader, number).map(|it| it.ty.kind))
    {
        (TextureKind::Cube, _) | (TextureKind::Unknown, Some(ConstantKind::SamplerCube)) => Dimension::TextureCube,
        (TextureKind::Volume, _) | (TextureKind::Unknown, Some(ConstantKind::Sampler3D)) => Dimension::Texture3D,
        _ => Dimension::Texture2D,
    }
}

/// The numbers of the samplers that a shader uses.
fn sampled(shader: &Shader) -> BTreeSet<u32> {
    shader.instructions.iter().filter(|it| it.opcode.samples()).filter_map(sampler_number).collect()
}

/// Version 1 uses the sampler that has the number of the destination.
pub(super) fn sampler_number(sample: &Instruction) -> Option<u32> {
    let named = sample.sources.iter().map(|it| it.register).find(|it| it.file == RegisterFile::Sampler);
    named.or(sample.destination.map(|it| it.register)).map(|it| it.number)
}
