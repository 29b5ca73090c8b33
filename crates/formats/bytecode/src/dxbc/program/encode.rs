//! Turns instructions and declarations into tokens.

use hlslc_interface::{Interpolation, Precision};
use hlslc_target::Model;

use super::token::{EXTENDED, declaration as declared, opcode, operand};
use super::{
    Control, Declaration, InfoType, LaneType, Message, Modifier, Opcode, Operand, Operation, RegisterKind,
    RegisterRange, ResourceForm, ResourceShape, Selection, SystemName,
};
use crate::Swizzle;
use crate::bits::Field;

#[inline]
pub fn instruction(out: &mut Vec<u32>, operation: &Operation, operands: &[Operand]) {
    let start = out.len();
    let control = match operation.control {
        Control::None | Control::CallSite(_) => 0,
        Control::Test(test) => opcode::TEST.put(test.number()),
        Control::Info(kind) if operation.opcode == Opcode::SampleInfo => {
            opcode::SAMPLE_INFO_IS_UINT.put((kind == InfoType::Uint).into())
        }
        Control::Info(kind) => opcode::INFO_TYPE.put(kind.number()),
        Control::Sync(flags) => opcode::SYNC.put(flags.bits().into()),
    };
    let saturate = opcode::SATURATE.put(operation.saturate.into());
    out.push(operation.opcode as u32 | control | saturate | opcode::PRECISE.put(operation.precise.bits().into()));
    if operation.texel_offset != [0; 3] {
        let offsets = row(opcode::TEXEL_OFFSET, operation.texel_offset.map(|offset| offset as u32));
        extend(out, opcode::TEXEL_OFFSET_EXTENSION | offsets);
    }
    if let Some(form) = operation.resource {
        extend(out, opcode::SHAPE_EXTENSION | opcode::SHAPE.put(form.shape.number()) | opcode::STRIDE.put(form.stride));
        extend(out, opcode::LANE_TYPE_EXTENSION | row(opcode::LANE_TYPE, form.lanes.map(LaneType::number)));
    }
    if let Control::CallSite(site) = operation.control {
        out.push(site);
    }
    operands.iter().for_each(|each| register(out, each));
    out[start] |= opcode::LENGTH.put((out.len() - start) as u32);
}

/// Appends an extension to the last token.
fn extend(out: &mut Vec<u32>, extension: u32) {
    let last = out.len() - 1;
    out[last] |= EXTENDED.put(1);
    out.push(extension);
}

fn row<const N: usize>(first: Field, values: [u32; N]) -> u32 {
    values.into_iter().enumerate().fold(0, |token, (position, value)| token | first.nth(position).put(value))
}

fn register(out: &mut Vec<u32>, register: &Operand) {
    let four = |mode, lanes: u8| operand::FOUR_LANES | operand::MODE.put(mode) | operand::LANES.put(lanes.into());
    let selection = match register.selection {
        Selection::None => operand::NO_LANES,
        Selection::Scalar => operand::ONE_LANE,
        Selection::Mask(mask) => four(operand::MASK_MODE, mask.bits()),
        Selection::Swizzle(swizzle) => four(operand::SWIZZLE_MODE, swizzle.bits()),
        Selection::Lane(lane) => four(operand::LANE_MODE, lane as u8),
    };
    let start = out.len();
    let index_count = operand::INDEX_COUNT.put(register.indexes().len() as u32);
    out.push(selection | operand::KIND.put(register.kind.number()) | index_count);
    if register.modifier != Modifier::None || register.precision != Precision::Full || register.non_uniform {
        let marks = operand::MODIFIER.put(register.modifier.number())
            | operand::PRECISION.put(register.precision.number())
            | operand::NON_UNIFORM.put(register.non_uniform.into());
        extend(out, operand::MODIFIER_EXTENSION | marks);
    }
    for (position, index) in register.indexes().enumerate() {
        if index.relative.is_none() || index.offset != 0 {
            out.push(index.offset);
        }
        if let Some(relative) = index.relative {
            let form = if index.offset == 0 { operand::RELATIVE_INDEX } else { operand::SUMMED_INDEX };
            out[start] |= operand::INDEX_FORM.nth(position).put(form);
            self::register(out, &relative.operand());
        }
    }
    out.extend_from_slice(register.literal_words());
}

pub fn declaration(out: &mut Vec<u32>, declaration: &Declaration, model: Model) {
    match declaration {
        Declaration::ImmediateConstantBuffer(rows) => {
            return custom_data(out, declared::IMMEDIATE_CONSTANT_BUFFER_CLASS, rows.as_flattened());
        }
        Declaration::Message(each) => return message(out, each),
        Declaration::CustomData { class, words } => return custom_data(out, *class, words),
        _ => {}
    }
    let start = out.len();
    out.push(0);
    let settings = declaration_body(out, declaration, model);
    let length = (out.len() - start) as u32;
    out[start] = declaration.opcode() as u32 | settings;
    if length <= opcode::LENGTH.most() {
        out[start] |= opcode::LENGTH.put(length);
    } else {
        out[start] |= EXTENDED.put(1);
        out.insert(start + 1, length + 1);
    }
}

pub fn message(out: &mut Vec<u32>, Message { is_error, format, operands }: &Message) {
    let mut tokens = Vec::new();
    operands.iter().for_each(|operand| register(&mut tokens, operand));
    let kind = if *is_error { declared::ERROR_MESSAGE } else { declared::PLAIN_MESSAGE };
    let header = [kind, declared::FORMATTED, format.len() as u32, operands.len() as u32, tokens.len() as u32];
    // At least one zero ends the text.
    let padded = [format.as_slice(), &[0; 4]].concat();
    let text = padded.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    custom_data(out, declared::MESSAGE_CLASS, &header.into_iter().chain(tokens).chain(text).collect::<Vec<_>>());
}

fn custom_data(out: &mut Vec<u32>, class: u32, words: &[u32]) {
    out.extend([Opcode::CustomData as u32 | declared::CUSTOM_CLASS.put(class), words.len() as u32 + 2]);
    out.extend_from_slice(words);
}

/// Writes all but the opcode token, and returns the settings that go into that.
fn declaration_body(out: &mut Vec<u32>, declaration: &Declaration, model: Model) -> u32 {
    let shared = |register| Operand::new(RegisterKind::Shared).at(register);
    let mut setting = 0;
    match *declaration {
        Declaration::ImmediateConstantBuffer(_) | Declaration::Message(_) | Declaration::CustomData { .. } => {}
        Declaration::GlobalFlags(flags) => setting = flags.bits(),
        Declaration::ConstantBuffer { range, registers, is_dynamic } => {
            if model >= Model::V5_1 {
                binding(out, RegisterKind::ConstantBuffer, range, Some(registers), model);
            } else {
                let buffer = Operand::new(RegisterKind::ConstantBuffer).at(range.first).at(registers);
                register(out, &buffer.swizzle(Swizzle::IDENTITY));
            }
            setting = is_dynamic.into();
        }
        Declaration::Sampler { range, mode } => {
            binding(out, RegisterKind::Sampler, range, None, model);
            setting = mode.number();
        }
        Declaration::Resource { range, form, samples } => {
            return resource(out, RegisterKind::Resource, range, form, model) | declared::SAMPLES.put(samples);
        }
        Declaration::View { range, form, flags } => {
            return resource(out, RegisterKind::View, range, form, model) | declared::VIEW_FLAGS.put(flags.bits());
        }
        Declaration::Input { ref register, name, interpolation } => {
            with_words(out, register, name.map(SystemName::number));
            setting = interpolation.map_or(0, Interpolation::number);
        }
        Declaration::Output { ref register, name } => with_words(out, register, name.map(SystemName::number)),
        Declaration::IndexRange { ref first, count } => with_words(out, first, [count]),
        Declaration::Temps(word)
        | Declaration::MaxOutputVertices(word)
        | Declaration::GsInstances(word)
        | Declaration::ForkInstances(word)
        | Declaration::JoinInstances(word)
        | Declaration::FunctionBody(word) => out.push(word),
        Declaration::IndexableTemp { register, length, lanes } => out.extend([register, length, lanes]),
        Declaration::SharedRaw { register, bytes } => with_words(out, &shared(register), [bytes]),
        Declaration::SharedStructured { register, stride, count } => {
            with_words(out, &shared(register), [stride, count])
        }
        Declaration::ThreadGroup(size) => out.extend(size),
        Declaration::InputPrimitive(primitive) => setting = primitive.number(),
        Declaration::Stream(stream) => register(out, &Operand::new(RegisterKind::Stream).at(stream)),
        Declaration::OutputTopology(topology) => setting = topology.number(),
        Declaration::InputControlPoints(count) | Declaration::OutputControlPoints(count) => setting = count,
        Declaration::Domain(domain) => setting = domain.number(),
        Declaration::Partitioning(partitioning) => setting = partitioning.number(),
        Declaration::TessellatorOutput(output) => setting = output.number(),
        Declaration::MaxTessFactor(factor) => out.push(factor.to_bits()),
        Declaration::FunctionTable { table, ref bodies } => {
            out.extend([table, bodies.len() as u32]);
            out.extend(bodies);
        }
        Declaration::Interface { interface, length, call_sites, ref tables, is_dynamic } => {
            let counts = declared::TABLE_COUNT.put(tables.len() as u32) | declared::INTERFACE_LENGTH.put(length);
            out.extend([interface, call_sites, counts]);
            out.extend(tables);
            setting = is_dynamic.into();
        }
    }
    declared::SETTING.put(setting)
}

fn with_words(out: &mut Vec<u32>, operand: &Operand, words: impl IntoIterator<Item = u32>) {
    register(out, operand);
    out.extend(words);
}

/// Writes the registers of a binding, then `detail`, then on 5.1 the space.
fn binding(out: &mut Vec<u32>, kind: RegisterKind, range: RegisterRange, detail: Option<u32>, model: Model) {
    if model >= Model::V5_1 {
        let registers = Operand::new(kind).at(range.id).at(range.first).at(range.last).swizzle(Swizzle::IDENTITY);
        with_words(out, &registers, detail.into_iter().chain([range.space]));
    } else {
        with_words(out, &Operand::new(kind).at(range.first), detail);
    }
}

fn resource(out: &mut Vec<u32>, kind: RegisterKind, range: RegisterRange, form: ResourceForm, model: Model) -> u32 {
    let (detail, shape) = match form.shape {
        ResourceShape::RawBuffer => (None, 0),
        ResourceShape::StructuredBuffer => (Some(form.stride), 0),
        shape => (Some(row(declared::LANE_TYPE, form.lanes.map(LaneType::number))), shape.number()),
    };
    binding(out, kind, range, detail, model);
    declared::SHAPE.put(shape)
}
