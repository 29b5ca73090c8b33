//! The registers of inputs and outputs.

use hlslc_base::id::IdVec;
use hlslc_bytecode::WriteMask;
use hlslc_bytecode::d3d9::{
    Declaration, Destination, Instruction, Level9, Meaning, Register, RegisterFile, ResultFlags, Usage,
};
use hlslc_diagnostics::message::d3d9 as message;
use hlslc_interface::{Interpolation, Signature, SystemValue, Varying, VaryingId};
use hlslc_ir::Op;

use crate::unit::{Result, Unit};

const MOST_INDEXES: u32 = 16;
const GENERAL_OUTPUTS: usize = 11;

/// The semantics that are not the name of their usage.
const ALIASES: [(&str, Usage); 5] = [
    ("SV_Position", Usage::Position),
    ("SV_Target", Usage::Color),
    ("SV_Depth", Usage::Depth),
    ("DIFFUSE", Usage::Color),
    ("SPECULAR", Usage::Color),
];

#[derive(Clone, Copy)]
pub(super) struct Port {
    pub register: Register,
    meaning: Meaning,
    flags: ResultFlags,
}

/// A row that the code does not touch may have no port.
#[derive(Default)]
pub(super) struct Varyings {
    pub inputs: IdVec<VaryingId, Option<Port>>,
    pub outputs: IdVec<VaryingId, Option<Port>>,
}

fn spelling(row: &Varying) -> String {
    format!("{}{}", row.semantic, row.semantic_index)
}

fn is_named(row: &Varying, name: &str) -> bool {
    row.semantic.eq_ignore_ascii_case(name)
}

fn usage(row: &Varying) -> Option<(Usage, u32)> {
    let mut names = Usage::ALL.iter().map(|&usage| (usage.name(), usage)).chain(ALIASES);
    let index = row.semantic_index.saturating_add(is_named(row, "SPECULAR").into());
    let (_, usage) = names.find(|(name, _)| is_named(row, name))?;
    if index < MOST_INDEXES { Some((usage, index)) } else { None }
}

/// For each row of a signature, the components that live code touches.
fn touched(unit: Unit<'_>, signature: Signature) -> IdVec<VaryingId, u8> {
    let (function, mut components) = (unit.function, IdVec::filled(unit.interface.varyings(signature).len(), 0));
    let op = if signature == Signature::Input { Op::Input } else { Op::Output };
    for value in unit.liveness.values().filter(|&value| function[value].op == op) {
        components[function[value].varying().varying] |= 1 << function[value].varying().component;
    }
    components
}

impl Port {
    fn new(register: Register, meaning: Meaning, row: &Varying) -> Self {
        let is_centroid = matches!(row.interpolation, Interpolation::Centroid | Interpolation::NoPerspectiveCentroid);
        let flags = if is_centroid { ResultFlags::CENTROID } else { ResultFlags::empty() };
        Self { register, meaning, flags }
    }
}

impl Varyings {
    pub fn by_semantic(unit: Unit<'_>) -> Result<Self> {
        let mut this = Self::default();
        for (signature, ports) in [(Signature::Input, &mut this.inputs), (Signature::Output, &mut this.outputs)] {
            let (touched, mut numbered) = (touched(unit, signature), 0);
            for (id, row) in unit.interface.varyings(signature).enumerate() {
                if signature == Signature::Input && touched[id] == 0 {
                    ports.push(None);
                    continue;
                }
                let Some(mut port) = semantic_port(unit, signature, row, numbered) else {
                    let side = if signature == Signature::Input { "input" } else { "output" };
                    return Err(message::invalid_semantic(row.location, spelling(row), unit.interface.profile, side));
                };
                let is_same = |other: &&Port| {
                    other.meaning == port.meaning
                        && (other.register == port.register || port.meaning != Meaning::Implied)
                };
                match ports.iter().flatten().find(is_same) {
                    Some(_) if signature == Signature::Output => {
                        return Err(message::written_twice(row.location, spelling(row)));
                    }
                    Some(other) => port = *other,
                    None => numbered += u32::from(port.meaning != Meaning::Implied && touched[id] != 0),
                }
                ports.push(if touched[id] == 0 { None } else { Some(port) });
                check_width(row, signature, port, WriteMask::from_bits(touched[id]))?;
            }
        }
        this.check_outputs(unit)?;
        this.check_output_count(unit)?;
        this.check_colors(unit).map(|()| this)
    }

    /// At level 9 everything but the position is a texture coordinate, numbered by its Direct3D 10 register.
    pub fn by_signature(unit: Unit<'_>) -> Result<Self> {
        let (mut this, is_pixel, profile) = (Self::default(), unit.capabilities.is_pixel(), unit.interface.profile);
        for (signature, ports) in [(Signature::Input, &mut this.inputs), (Signature::Output, &mut this.outputs)] {
            let (rows, touched) = (unit.placement.rows(signature), touched(unit, signature));
            for (id, row) in rows.enumerate() {
                let index = Level9::register_number(rows.iter().copied(), *row);
                let (register, meaning) = match (is_pixel, signature, row.system_value) {
                    _ if touched[id] == 0 => {
                        ports.push(None);
                        continue;
                    }
                    (false, Signature::Input, SystemValue::None) => {
                        (RegisterFile::Input.at(index), Meaning::Semantic(Usage::TexCoord, index as u8))
                    }
                    (false, Signature::Output, SystemValue::Position) => (Register::POSITION, Meaning::Implied),
                    (false, _, SystemValue::None) => (RegisterFile::Output.at(index), Meaning::Implied),
                    (true, Signature::Input, SystemValue::None) => (RegisterFile::Texture.at(index), Meaning::Implied),
                    (true, ..) if unit.capabilities.is_function => (RegisterFile::Output.at(index), Meaning::Implied),
                    (true, _, SystemValue::Target) if row.components < 4 => {
                        return Err(message::needs_vector(row.location, spelling(row)));
                    }
                    (true, _, SystemValue::Target) => (RegisterFile::Color.at(index), Meaning::Implied),
                    (true, _, SystemValue::Depth) => (Register::DEPTH, Meaning::Implied),
                    _ => return Err(message::semantic_not_at_level9(row.location, spelling(row), profile)),
                };
                ports.push(Some(Port::new(register, meaning, row)));
            }
        }
        this.check_outputs(unit).map(|()| this)
    }

    fn check_outputs(&self, unit: Unit<'_>) -> Result<()> {
        let (touched, is_level9) = (touched(unit, Signature::Output), unit.interface.profile.is_level9());
        let is_main = |port: Port| {
            port.register == RegisterFile::Color.at(0)
                || port.register == Register::POSITION
                || port.meaning == Meaning::Semantic(Usage::Position, 0)
        };
        let main = self.outputs.enumerate().find(|(_, port)| port.is_some_and(is_main));
        match (main.map(|(id, _)| WriteMask::from_bits(touched[id])), unit.capabilities.is_pixel()) {
            _ if unit.capabilities.is_function => Ok(()),
            (Some(WriteMask::ALL), _) => Ok(()),
            (Some(_), true) if is_level9 => Ok(()),
            (_, true) => Err(message::no_color(unit.location)),
            (_, false) => Err(message::no_position(unit.location)),
        }
    }

    /// The last output register of `vs_3_0` can hold only the point size. The validator refuses any after it.
    fn check_output_count(&self, unit: Unit<'_>) -> Result<()> {
        let is_general =
            |port: &&Port| matches!(port.meaning, Meaning::Semantic(usage, _) if usage != Usage::PointSize);
        match self.outputs.iter().flatten().filter(is_general).count() {
            count if count == GENERAL_OUTPUTS + 1 => {
                Err(message::too_many_general_outputs(unit.location, count, GENERAL_OUTPUTS))
            }
            _ => Ok(()),
        }
    }

    fn check_colors(&self, unit: Unit<'_>) -> Result<()> {
        let ports = self.outputs.iter().zip(unit.interface.outputs.iter());
        let colors = ports
            .filter_map(|(port, row)| Some((port.as_ref()?.register, row)))
            .filter(|it| it.0.file == RegisterFile::Color);
        let apart = colors.clone().find(|(register, _)| register.number as usize >= colors.clone().count());
        apart.map_or(Ok(()), |(_, row)| Err(message::colors_apart(row.location, spelling(row))))
    }

    pub fn declarations(&self, unit: Unit<'_>, instructions: &[Instruction]) -> Vec<Declaration> {
        let (is_pixel, mut declarations) = (unit.capabilities.is_pixel(), Vec::<Declaration>::new());
        for (signature, ports) in [(Signature::Input, &self.inputs), (Signature::Output, &self.outputs)] {
            let (rows, is_input) = (unit.placement.rows(signature), signature == Signature::Input);
            for (id, port) in ports.enumerate().filter_map(|(id, port)| Some((id, (*port)?))) {
                let mask = match (port.register, port.meaning) {
                    (_, Meaning::Implied) if !is_input => continue,
                    _ if is_input && !is_pixel => WriteMask::ALL,
                    (Register::FACE, _) | (_, Meaning::Semantic(Usage::PointSize, _)) => WriteMask::ALL,
                    (Register::PIXEL_POSITION, _) => WriteMask::first(2),
                    _ if is_input => WriteMask::first((rows[id].first_lane() + rows[id].components).into()),
                    _ => written(instructions, port.register),
                };
                let flags = if is_pixel { port.flags } else { ResultFlags::empty() };
                match declarations.iter_mut().find(|it| it.destination.register == port.register) {
                    Some(shared) => shared.destination.mask = shared.destination.mask | mask,
                    None => {
                        let destination = Destination { flags, ..Destination::new(port.register, mask) };
                        declarations.push(Declaration { meaning: port.meaning, destination });
                    }
                }
            }
        }
        declarations
    }
}

fn check_width(row: &Varying, signature: Signature, port: Port, touched: WriteMask) -> Result<()> {
    let is_point_size = port.meaning == Meaning::Semantic(Usage::PointSize, 0) && signature == Signature::Output;
    if (port.register.is_scalar_output() || port.register == Register::FACE || is_point_size) && row.components > 1 {
        Err(if port.register == Register::DEPTH { message::depth_needs_scalar } else { message::needs_scalar }(
            row.location,
            spelling(row),
        ))
    } else if port.register == Register::PIXEL_POSITION && touched.bits() > WriteMask::first(2).bits() {
        Err(message::only_x_and_y(row.location, spelling(row)))
    } else if port.register.file == RegisterFile::Color && row.components < 4 {
        Err(message::needs_vector(row.location, spelling(row)))
    } else {
        Ok(())
    }
}

fn written(instructions: &[Instruction], register: Register) -> WriteMask {
    let destinations = instructions.iter().filter_map(Instruction::written).filter(|it| it.register == register);
    destinations.fold(WriteMask::NONE, |mask, it| mask | it.mask)
}

/// `number` is for a register that a declaration gives its meaning.
fn semantic_port(unit: Unit<'_>, signature: Signature, row: &Varying, number: u32) -> Option<Port> {
    use RegisterFile::{Attribute, Color, Output, Texture};
    let (is_pixel, is_input) = (unit.capabilities.is_pixel(), signature == Signature::Input);
    let (model, named) = (unit.capabilities.version.major, |register| Some(Port::new(register, Meaning::Implied, row)));
    if is_pixel && is_input && model == 3 && row.semantic_index == 0 {
        if is_named(row, "VPOS") || is_named(row, "SV_Position") {
            return named(Register::PIXEL_POSITION);
        } else if is_named(row, "VFACE") || is_named(row, "SV_IsFrontFace") {
            return named(Register::FACE);
        }
    }
    let (usage, index) = usage(row)?;
    let declared = |file: RegisterFile| Some(Port::new(file.at(number), Meaning::Semantic(usage, index as u8), row));
    match (is_pixel, is_input, usage, index) {
        (false, ..) | (_, true, ..) if is_named(row, "SV_Target") => None,
        (false, true, ..) if is_named(row, "SV_Depth") => None,
        (_, true, _, 0) if is_named(row, "POSITIONT") => None,
        (true, false, Usage::Color, 0) => named(Color.at(0)),
        (true, false, Usage::Color, 1..4) if model > 1 => named(Color.at(index)),
        (true, false, Usage::Depth, 0) => named(Register::DEPTH),
        (true, false, ..) | (true, true, Usage::Position, 0) => None,
        (_, true, ..) if !is_pixel || model == 3 => declared(RegisterFile::Input),
        (true, true, Usage::Color, 0..2) => named(RegisterFile::Input.at(index)),
        (true, true, Usage::TexCoord, 0..8) => named(Texture.at(index)),
        (false, false, ..) if model == 3 => declared(Output),
        (false, false, Usage::Position, 0) => named(Register::POSITION),
        (false, false, Usage::Fog, 0) => named(Register::FOG),
        (false, false, Usage::PointSize, 0) => named(Register::POINT_SIZE),
        (false, false, Usage::Color, 0..2) => named(Attribute.at(index)),
        (false, false, Usage::TexCoord, 0..8) => named(Output.at(index)),
        _ => None,
    }
}
