//! Where the registers that a shader does not write get their values, and where its outputs go.

use std::collections::BTreeSet;

use hlslc_base::interface::{
    Binding, ComponentType, Dimension, Interface, Interpolation, RegisterClass, Resource, ResourceId, ResourceKind,
    ReturnType, Signature, SpecialRegister, SystemValue, Varying, VaryingId, VaryingRegister,
};
use hlslc_base::profile::{Model, Profile};
use hlslc_base::source::Location;
use hlslc_bytecode::WriteMask;
use hlslc_bytecode::d3d9::{
    Constant, ConstantClass, ConstantKind, Conversion, Instruction, Level9, Meaning, Opcode, Reads, Register,
    RegisterFile, RegisterSet, ResultFlags, Shader, TextureKind, Usage,
};

use crate::{Result, present, require};

/// The rows that each of the constant buffers has when a whole register file lies in it.
const FLOAT_ROWS: u32 = 256;
const STATIC_ROWS: u32 = 16;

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

/// Some lanes of a register that are one row of a signature.
#[derive(Clone, Copy)]
pub(super) struct Port {
    pub register: Register,
    pub lanes: WriteMask,
    pub row: VaryingId,
}

pub(super) struct Links {
    pub interface: Interface,
    pub spans: Vec<Span>,
    /// Each sampler's number, its texture and its sampler.
    pub samplers: Vec<(u32, ResourceId, ResourceId)>,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
}

/// What a register means.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Semantic(Usage, u32),
    PixelPosition,
    Face,
}

impl Links {
    fn new(interface: Interface) -> Self {
        Self { interface, spans: Vec::new(), samplers: Vec::new(), inputs: Vec::new(), outputs: Vec::new() }
    }

    pub fn by_register(shader: &Shader) -> Result<Self> {
        let mut this = Self::with_varyings(shader, &[])?;
        let read = || shader.instructions.iter().flat_map(|it| &it.sources).map(|source| source.register);
        for (slot, file) in (0..).zip([RegisterFile::Constant, RegisterFile::Integer, RegisterFile::Boolean]) {
            let Some(last) = read().filter(|it| it.file == file).max() else { continue };
            let is_float = file == RegisterFile::Constant;
            let count = if is_float { FLOAT_ROWS } else { STATIC_ROWS }.max(last.number + 1);
            let buffer =
                this.buffer(file.name(), slot, count, if is_float { ReturnType::Float } else { ReturnType::Int });
            let conversions = [if is_float { Conversion::Float } else { Conversion::Int }; 4];
            this.spans.push(Span { first: file.at(0), count, buffer, word: 0, conversions, is_count: false });
        }
        sampled(shader).into_iter().for_each(|number| this.sampler(shader, number, number));
        Ok(this)
    }

    pub fn by_name(shader: &Shader, all: &[&Shader]) -> Result<Self> {
        fn constants(shader: &Shader) -> impl Iterator<Item = &Constant> {
            shader.constants.iter().flat_map(|table| &table.constants)
        }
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
            let span = |at: u32, count, word| Span {
                first: file.at(constant.register + at),
                count,
                buffer,
                word,
                conversions,
                is_count: true,
            };
            let width =
                u32::from(if constant.ty.class == ConstantClass::Struct { 1 } else { constant.ty.columns.max(1) });
            match constant.set {
                RegisterSet::Bool => this
                    .spans
                    .extend((0..constant.count.min(STATIC_ROWS)).map(|at| span(at, 1, at / width * 4 + at % width))),
                _ => this.spans.push(span(0, constant.count, 0)),
            }
        }
        for number in sampled(shader) {
            let holds = |it: &&Constant| {
                it.set == RegisterSet::Sampler && (it.register..it.register + it.count).contains(&number)
            };
            let constant = present(constants(shader).find(holds), "a sampler is not in the constant table")?;
            this.sampler(shader, number, slot(constant) * STATIC_ROWS + number - constant.register);
            // The second coordinate of a line is left to the compiler.
            if let (ConstantKind::Sampler1D, Some(&(_, texture, _))) = (constant.ty.kind, this.samplers.last()) {
                this.interface.resources[texture].dimension = Dimension::Texture1D;
            }
        }
        Ok(this)
    }

    pub fn by_mapping(chunk: &Level9, interface: Interface) -> Result<Self> {
        let mut this = Self::new(interface);
        let find = |class: RegisterClass, register: u32| {
            let mut resources = this.interface.resources.enumerate();
            let found = resources.find(|(_, it)| it.kind.class() == class && it.requested_register == Some(register));
            present(found.map(|(id, _)| id), "a level 9 mapping names a resource that is not declared")
        };
        for it in &chunk.constants {
            let (first, buffer) =
                (RegisterFile::Constant.at(it.target), find(RegisterClass::ConstantBuffer, it.buffer)?);
            this.spans.push(Span {
                first,
                count: it.count,
                buffer,
                word: 4 * it.row,
                conversions: it.conversions,
                is_count: false,
            });
        }
        for it in &chunk.loops {
            let (first, buffer) =
                (RegisterFile::Integer.at(it.target), find(RegisterClass::ConstantBuffer, it.buffer)?);
            this.spans.push(Span {
                first,
                count: 1,
                buffer,
                word: 4 * it.row + it.lane,
                conversions: [Conversion::Int; 4],
                is_count: true,
            });
        }
        for it in &chunk.samplers {
            let (texture, sampler) =
                (find(RegisterClass::Texture, it.texture.into())?, find(RegisterClass::Sampler, it.sampler.into())?);
            this.samplers.push((it.target.into(), texture, sampler));
        }
        let is_pixel = chunk.shader.version.is_pixel();
        let files = if is_pixel {
            [RegisterFile::Texture, RegisterFile::Color]
        } else {
            [RegisterFile::Input, RegisterFile::Output]
        };
        this.inputs = signature_ports(&this.interface, Signature::Input, files[0]);
        this.outputs = signature_ports(&this.interface, Signature::Output, files[1]);
        Ok(this)
    }

    fn resource(&mut self, name: &str, kind: ResourceKind, register: u32) -> ResourceId {
        let mut resource = Resource::new(name, kind, Location::NONE);
        (resource.requested_register, resource.binding) = (Some(register), Some(Binding { register, range: register }));
        self.interface.resources.push(resource)
    }

    fn buffer(&mut self, name: &str, slot: u32, rows: u32, holds: ReturnType) -> ResourceId {
        let id = self.resource(name, ResourceKind::ConstantBuffer, slot);
        (self.interface.resources[id].usage.registers, self.interface.resources[id].return_type) = (rows, holds);
        id
    }

    fn sampler(&mut self, shader: &Shader, number: u32, slot: u32) {
        let texture = self.resource(&format!("t{slot}"), ResourceKind::Texture, slot);
        let described = &mut self.interface.resources[texture];
        (described.return_type, described.components) = (ReturnType::Float, 4);
        described.dimension = match shader.texture_kind(RegisterFile::Sampler.at(number)) {
            TextureKind::Cube => Dimension::TextureCube,
            TextureKind::Volume => Dimension::Texture3D,
            TextureKind::Plane | TextureKind::Unknown => Dimension::Texture2D,
        };
        let sampler = self.resource(&format!("s{slot}"), ResourceKind::Sampler, slot);
        self.samplers.push((number, texture, sampler));
    }

    /// The inputs of `peers` are declared too, and then numbered by their meaning alone.
    fn with_varyings(shader: &Shader, peers: &[&Shader]) -> Result<Self> {
        let mut this = Self::new(Interface::new(Profile::new(shader.version.stage, Model::V4_0)));
        let is_pixel = shader.version.is_pixel();
        for (signature, ports) in [(Signature::Input, &mut this.inputs), (Signature::Output, &mut this.outputs)] {
            let (own, is_input) = (roles(shader, signature), signature == Signature::Input);
            let others = peers.iter().filter(|_| is_input).flat_map(|peer| roles(peer, signature));
            let all: BTreeSet<Role> = own.iter().copied().chain(others).map(|(role, ..)| role).collect();
            for (order, role) in (0..).zip(all) {
                let uses = || own.iter().filter(|it| it.0 == role);
                let mut row = describe(role, is_pixel, is_input);
                if is_input && !is_pixel {
                    let index = uses().next().filter(|_| peers.is_empty()).map_or(order, |it| it.1.number);
                    row.register = VaryingRegister::Numbered { index, lane: 0 };
                }
                let is_centroid = |register| {
                    shader.declaration(register).is_some_and(|it| it.destination.flags.contains(ResultFlags::CENTROID))
                };
                if row.system_value == SystemValue::None && uses().any(|it| is_centroid(it.1)) {
                    row.interpolation = Interpolation::Centroid;
                }
                let rows = this.interface.varyings_mut(signature);
                require(
                    !peers.is_empty() || rows.iter().all(|other| other.register != row.register),
                    "two semantics need one location",
                )?;
                let row = rows.push(row);
                ports.extend(uses().map(|&(_, register, lanes)| Port { register, lanes, row }));
            }
        }
        Ok(this)
    }
}

/// The numbers of the samplers that a shader uses.
fn sampled(shader: &Shader) -> BTreeSet<u32> {
    let samples = shader
        .instructions
        .iter()
        .filter(|it| matches!(it.opcode, Opcode::Tex | Opcode::TexLevel | Opcode::TexGradient));
    samples.filter_map(sampler_number).collect()
}

/// Version 1 uses the sampler that has the number of the destination.
pub(super) fn sampler_number(sample: &Instruction) -> Option<u32> {
    sample.sources.get(1).map(|it| it.register).or(sample.destination.map(|it| it.register)).map(|it| it.number)
}

fn roles(shader: &Shader, signature: Signature) -> Vec<(Role, Register, WriteMask)> {
    let (is_pixel, is_first) = (shader.version.is_pixel(), shader.version.model.major == 1);
    let mut registers = BTreeSet::new();
    for instruction in &shader.instructions {
        let destination = instruction.destination.map(|it| it.register);
        let is_read = is_pixel && is_first && instruction.opcode.info().reads == Reads::Texture;
        registers.extend(destination.filter(|_| is_read == (signature == Signature::Input)));
        registers.extend(instruction.sources.iter().map(|it| it.register).filter(|_| signature == Signature::Input));
    }
    registers.extend((is_pixel && is_first).then_some(RegisterFile::Color.at(0)));
    let implied = |register: Register| {
        let (usage, index) = match (register.file, signature, register) {
            (_, Signature::Input, Register::PIXEL_POSITION) => return Some(Role::PixelPosition),
            (_, Signature::Input, Register::FACE) => return Some(Role::Face),
            (RegisterFile::Input, Signature::Input, _) if is_pixel => (Usage::Color, register.number),
            (RegisterFile::Texture, Signature::Input, _) if is_pixel => (Usage::TexCoord, register.number),
            (_, Signature::Input, _) => return None,
            (RegisterFile::Color | RegisterFile::Attribute, ..) => (Usage::Color, register.number),
            (RegisterFile::Output, ..) => (Usage::TexCoord, register.number),
            (.., Register::POSITION) => (Usage::Position, 0),
            (.., Register::FOG) => (Usage::Fog, 0),
            (.., Register::POINT_SIZE) => (Usage::PointSize, 0),
            (.., Register::DEPTH) => (Usage::Depth, 0),
            _ => return None,
        };
        Some(Role::Semantic(usage, index))
    };
    let file = if signature == Signature::Input { RegisterFile::Input } else { RegisterFile::Output };
    let declared =
        shader.declarations.iter().filter(|it| it.destination.register.file == file).filter_map(|it| {
            match it.meaning {
                Meaning::Semantic(usage, index) => {
                    Some((Role::Semantic(usage, index.into()), it.destination.register, it.destination.mask))
                }
                _ => None,
            }
        });
    let mut roles: Vec<_> = declared.collect();
    registers.retain(|register| roles.iter().all(|it| it.1 != *register));
    roles.extend(registers.into_iter().filter_map(|register| Some((implied(register)?, register, WriteMask::ALL))));
    roles
}

/// Stages link by semantic, so each semantic has a location of its own. The rare ones share the last few.
fn location(usage: Usage, index: u32) -> u32 {
    match (usage, index) {
        (Usage::TexCoord, _) => index,
        (Usage::Color, 0..2) => 16 + index,
        _ => 18 + (usage as u32 + 5 * index) % 12,
    }
}

fn describe(role: Role, is_pixel: bool, is_input: bool) -> Varying {
    let system = |name: &str, system_value, components, register| Varying {
        system_value,
        register,
        ..Varying::new(name, 0, ComponentType::Float, components)
    };
    let numbered = |index| VaryingRegister::Numbered { index, lane: 0 };
    match (role, is_pixel, is_input) {
        (Role::PixelPosition, ..) | (Role::Semantic(Usage::Position, 0), false, false) => Varying {
            interpolation: Interpolation::NoPerspective,
            ..system("SV_Position", SystemValue::Position, 4, numbered(30))
        },
        (Role::Face, ..) => Varying {
            system_value: SystemValue::IsFrontFace,
            register: numbered(31),
            ..Varying::new("SV_IsFrontFace", 0, ComponentType::Uint, 1)
        },
        (Role::Semantic(Usage::Depth, _), true, false) => {
            system("SV_Depth", SystemValue::Depth, 1, VaryingRegister::Special(SpecialRegister::Depth))
        }
        (Role::Semantic(_, index), true, false) => {
            Varying { semantic_index: index, ..system("SV_Target", SystemValue::Target, 4, numbered(index)) }
        }
        (Role::Semantic(usage, index), ..) => Varying {
            semantic_index: index,
            ..system(&usage.name().to_uppercase(), SystemValue::None, 4, numbered(location(usage, index)))
        },
    }
}

/// At level 9 the registers follow those of the signature, without the position's.
fn signature_ports(interface: &Interface, signature: Signature, file: RegisterFile) -> Vec<Port> {
    let number = |row: &Varying| if let VaryingRegister::Numbered { index, .. } = row.register { index } else { 0 };
    let rows = interface.varyings(signature);
    let position = rows.iter().find(|row| row.system_value == SystemValue::Position).map(number);
    let port = |(id, row): (VaryingId, &Varying)| {
        let register = match row.system_value {
            SystemValue::Position => Register::POSITION,
            SystemValue::Depth => Register::DEPTH,
            _ => file.at(number(row) - u32::from(position.is_some_and(|position| position < number(row)))),
        };
        Port { register, lanes: WriteMask::from_bits(row.lanes()), row: id }
    };
    rows.enumerate().map(port).collect()
}
