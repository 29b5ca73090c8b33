//! The signatures that a shader's input and output registers stand for.

use std::collections::BTreeSet;

use hlslc_bytecode::d3d9::{
    Instruction, Level9, Meaning, Opcode, Reads, Register, RegisterFile, ResultFlags, Shader, Usage,
};
use hlslc_bytecode::{Result, WriteMask, require};
use hlslc_interface::{
    ComponentType, Interface, Interpolation, Row, Signature, SystemValue, Varying, VaryingId, VaryingRegister,
};
use hlslc_target::Stage;

/// The locations of what stages pass on. Texture coordinates come first.
const FIRST_COLOR: u32 = 16;
const FIRST_RARE: u32 = 18;
const POSITION: u32 = 30;
const FACE: u32 = 31;

/// Some lanes of a register that are one row of a signature.
#[derive(Clone, Copy)]
pub(super) struct Port {
    pub register: Register,
    pub lanes: WriteMask,
    pub row: VaryingId,
}

/// What a register means.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Semantic(Usage, u32),
    PixelPosition,
    Face,
}

/// Some lanes of a register, and what they mean.
struct Use {
    role: Role,
    register: Register,
    lanes: WriteMask,
}

/// Adds the rows of one signature. The inputs of `peers` are declared too, and then numbered by their meaning alone.
pub(super) fn declare(
    interface: &mut Interface,
    signature: Signature,
    shader: &Shader,
    peers: &[&Shader],
) -> Result<Vec<Port>> {
    let (own, is_input, mut ports) = (uses(shader, signature), signature == Signature::Input, Vec::new());
    let readers = if is_input { peers } else { &[] };
    let others = readers.iter().flat_map(|peer| uses(peer, signature)).map(|it| it.role);
    let all: BTreeSet<Role> = own.iter().map(|it| it.role).chain(others).collect();
    let is_centroid =
        |register| shader.declaration(register).is_some_and(|it| it.destination.flags.contains(ResultFlags::CENTROID));
    for (order, role) in (0..).zip(all) {
        let uses = || own.iter().filter(|it| it.role == role);
        let mut row = describe(role, shader, signature);
        if is_input && !shader.version.is_pixel() {
            let index = if peers.is_empty() { uses().next().map_or(order, |it| it.register.number) } else { order };
            row.stated_register = VaryingRegister::Numbered { index, lane: 0 };
        }
        if row.system_value == SystemValue::None && uses().any(|it| is_centroid(it.register)) {
            row.interpolation = Interpolation::Centroid;
        }
        let rows = interface.varyings_mut(signature);
        let is_alone = rows.iter().all(|other| other.stated_register != row.stated_register);
        require(is_alone || !peers.is_empty(), "two semantics need one location")?;
        let row = rows.push(row);
        ports.extend(uses().map(|&Use { register, lanes, .. }| Port { register, lanes, row }));
    }
    Ok(ports)
}

pub(super) fn replaces_depth(instruction: &Instruction) -> bool {
    matches!(instruction.opcode, Opcode::TexDepth | Opcode::TexM3x2Depth)
}

fn uses(shader: &Shader, signature: Signature) -> Vec<Use> {
    let file = if signature == Signature::Input { RegisterFile::Input } else { RegisterFile::Output };
    let declared = shader.declarations.iter().filter(|it| it.destination.register.file == file).filter_map(|it| {
        let Meaning::Semantic(usage, index) = it.meaning else { return None };
        // A point's size is declared with four lanes, and the rasterizer reads one.
        let is_size = (signature, usage, index) == (Signature::Output, Usage::PointSize, 0);
        let lanes = if is_size { WriteMask::X } else { it.destination.mask };
        Some(Use { role: Role::Semantic(usage, index.into()), register: it.destination.register, lanes })
    });
    let (mut uses, mut registers): (Vec<Use>, _) = (declared.collect(), touched(shader, signature));
    registers.retain(|&register| uses.iter().all(|it| it.register != register));
    let implied = |register| Some(Use { role: implied(register, shader, signature)?, register, lanes: WriteMask::ALL });
    uses.extend(registers.into_iter().filter_map(implied));
    uses
}

/// The registers that are read, for the inputs, or else written.
fn touched(shader: &Shader, signature: Signature) -> BTreeSet<Register> {
    let (is_combiner, is_input) = (shader.version.is_combiner(), signature == Signature::Input);
    let mut registers = if is_combiner { BTreeSet::from([RegisterFile::Color.at(0)]) } else { BTreeSet::new() };
    for instruction in &shader.instructions {
        let is_read = is_combiner && instruction.opcode.info().reads == Reads::Texture;
        if is_read == is_input {
            registers.extend(instruction.destination.map(|it| it.register));
        }
        if is_input {
            registers.extend(instruction.sources.iter().map(|it| it.register));
        }
        if replaces_depth(instruction) {
            registers.insert(Register::DEPTH);
        }
    }
    registers
}

/// What a register means by its name.
fn implied(register: Register, shader: &Shader, signature: Signature) -> Option<Role> {
    let is_pixel = shader.version.is_pixel();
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
}

/// Stages link by semantic, so each semantic has a location of its own. The rare ones share the last few.
fn location(usage: Usage, index: u32) -> u32 {
    match (usage, index) {
        (Usage::TexCoord, _) => index,
        (Usage::Color, 0..2) => FIRST_COLOR + index,
        _ => FIRST_RARE + (usage as u32 + 5 * index) % (POSITION - FIRST_RARE),
    }
}

fn describe(role: Role, shader: &Shader, signature: Signature) -> Varying {
    let numbered = |index| VaryingRegister::Numbered { index, lane: 0 };
    let floats = |name: &str, index, components| Varying::new(name, index, ComponentType::Float, components);
    let (row, system_value, stated_register) = match (role, shader.version.stage, signature) {
        (Role::PixelPosition, ..) | (Role::Semantic(Usage::Position, 0), Stage::Vertex, Signature::Output) => {
            let row = Varying { interpolation: Interpolation::NoPerspective, ..floats("SV_Position", 0, 4) };
            (row, SystemValue::Position, numbered(POSITION))
        }
        (Role::Face, ..) => {
            (Varying::new("SV_IsFrontFace", 0, ComponentType::Uint, 1), SystemValue::IsFrontFace, numbered(FACE))
        }
        (Role::Semantic(Usage::Depth, _), Stage::Pixel, Signature::Output) => {
            (floats("SV_Depth", 0, 1), SystemValue::Depth, VaryingRegister::Special)
        }
        (Role::Semantic(_, index), Stage::Pixel, Signature::Output) => {
            (floats("SV_Target", index, 4), SystemValue::Target, numbered(index))
        }
        (Role::Semantic(usage, index), ..) => {
            (floats(&usage.name().to_uppercase(), index, 4), SystemValue::None, numbered(location(usage, index)))
        }
    };
    Varying { system_value, stated_register, ..row }
}

/// The ports of a level 9 shader, whose signatures are its Direct3D 10 program's.
pub(super) fn signature_ports(interface: &Interface, signature: Signature, file: RegisterFile) -> Vec<Port> {
    let rows = interface.varyings(signature);
    let port = |(id, row): (VaryingId, &Varying)| {
        let register = match row.system_value {
            SystemValue::Position => Register::POSITION,
            SystemValue::Depth => Register::DEPTH,
            _ => file.at(Level9::register_number(rows.iter().map(Row::stated), Row::stated(row))),
        };
        Port { register, lanes: WriteMask::from_bits(Row::stated(row).lanes()), row: id }
    };
    rows.enumerate().map(port).collect()
}
