//! Reads the tokens of a program back into instructions and declarations.

use std::ops::Range;

use arrayvec::ArrayVec;
use hlslc_container::{Cursor, ReadError, STAGES, known};
use hlslc_target::{Model, Profile};

use super::token::{EXTENDED, EXTENSION_KIND, Field, declaration as declared, opcode, operand, version};
use super::{
    Class, Control, Declaration, GlobalFlags, Index, InfoType, Instruction, LaneType, Message, Opcode, Operand,
    Operation, RegisterRange, Relative, ResourceForm, ResourceShape, Selection, SyncFlags, ViewFlags,
};
use crate::{Lane, Swizzle, WriteMask};

/// A decoded `SHDR` or `SHEX` chunk. Each instruction has the operands that its opcode calls for; nothing else is
/// checked.
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub profile: Profile,
    pub statements: Vec<Statement>,
}

#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "most statements are instructions")]
pub enum Statement {
    Declaration(Declaration),
    /// The markers that open the phases of a hull shader are here too.
    Instruction(Instruction),
}

impl Program {
    pub fn read(chunk: &[u8]) -> Result<Self, ReadError> {
        let mut header = Cursor::new(chunk, "the program");
        let (version, length) = (header.word()?, header.word()?);
        let stage = version::STAGE.get(version);
        let stage = *STAGES.get(stage as usize).ok_or(ReadError::Unknown { what: "shader stage", number: stage })?;
        let model = Model::new(version::MAJOR.get(version) as u8, version::MINOR.get(version) as u8);
        if ![Model::V4_0, Model::V4_1, Model::V5_0, Model::V5_1].contains(&model) {
            return Err(ReadError::Unknown { what: "shader model", number: version });
        }
        let mut tokens = header.words(length.saturating_sub(2), "the program")?;
        let mut statements = Vec::new();
        while !tokens.is_empty() {
            statements.push(statement(&mut tokens, model)?);
        }
        Ok(Self { profile: Profile::new(stage, model), statements })
    }

    /// The bytes of each statement in a chunk that [`read`](Self::read) accepts.
    pub(crate) fn spans(chunk: &[u8]) -> Result<Vec<Range<usize>>, ReadError> {
        let mut header = Cursor::new(chunk, "the program");
        let [_version, length] = header.array()?;
        let mut tokens = header.words(length.saturating_sub(2), "the program")?;
        let (mut spans, mut start) = (Vec::new(), size_of::<[u32; 2]>());
        while !tokens.is_empty() {
            let mut ahead = tokens;
            let length = match ahead.word()? {
                token if Opcode::from_number(opcode::NUMBER.get(token)) == Some(Opcode::CustomData) => ahead.word()?,
                token if opcode::LENGTH.get(token) == 0 => ahead.word()?,
                token => opcode::LENGTH.get(token),
            };
            tokens.words(length, "an instruction")?;
            spans.push(start..start + length as usize * size_of::<u32>());
            start += length as usize * size_of::<u32>();
        }
        Ok(spans)
    }

    pub fn declarations(&self) -> impl Iterator<Item = &Declaration> {
        self.statements.iter().filter_map(|statement| match statement {
            Statement::Declaration(declaration) => Some(declaration),
            Statement::Instruction(_) => None,
        })
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.statements.iter().filter_map(|statement| match statement {
            Statement::Instruction(instruction) => Some(instruction),
            Statement::Declaration(_) => None,
        })
    }
}

fn statement(tokens: &mut Cursor<'_>, model: Model) -> Result<Statement, ReadError> {
    let token = tokens.word()?;
    let number = opcode::NUMBER.get(token);
    let code = Opcode::from_number(number).ok_or(ReadError::Unknown { what: "opcode", number })?;
    let body_length = match opcode::LENGTH.get(token) {
        length if length > 0 && code != Opcode::CustomData => length - 1,
        _ => tokens.word()?.checked_sub(2).ok_or(ReadError::Invalid("an instruction has no length"))?,
    };
    let body = &mut tokens.words(body_length, "an instruction")?;
    Ok(match code.info().class {
        Class::Declaration => Statement::Declaration(declaration(code, token, body, model)?),
        _ => Statement::Instruction(instruction(code, token, body)?),
    })
}

fn instruction(code: Opcode, token: u32, body: &mut Cursor<'_>) -> Result<Instruction, ReadError> {
    let mut operation = Operation::new(code);
    let mut last = token;
    while EXTENDED.is_set(last) {
        last = body.word()?;
        read_extension(&mut operation, last)?;
    }
    operation.saturate = code != Opcode::Sync && opcode::SATURATE.is_set(token);
    operation.precise = WriteMask::from_bits(opcode::PRECISE.get(token) as u8);
    operation.control = match code {
        Opcode::ResourceInfo => Control::Info(known(opcode::INFO_TYPE.get(token))?),
        Opcode::SampleInfo if opcode::SAMPLE_INFO_IS_UINT.is_set(token) => Control::Info(InfoType::Uint),
        Opcode::SampleInfo => Control::Info(InfoType::Float),
        Opcode::Sync => Control::Sync(SyncFlags::from_bits_truncate(opcode::SYNC.get(token) as u8)),
        Opcode::InterfaceCall => Control::CallSite(body.word()?),
        _ if code.has_test() => Control::Test(known(opcode::TEST.get(token))?),
        _ => Control::None,
    };
    // Tokens may be left over: fxc pads `samplepos` with one.
    let count = code.info().destinations.len() + code.info().sources.len();
    let operands = (0..count).map(|_| register(body)).collect::<Result<ArrayVec<_, 8>, _>>()?;
    Ok(Instruction { operation, operands })
}

fn read_extension(operation: &mut Operation, token: u32) -> Result<(), ReadError> {
    match EXTENSION_KIND.get(token) {
        opcode::TEXEL_OFFSET_EXTENSION => {
            operation.texel_offset = [0, 1, 2].map(|axis| (opcode::TEXEL_OFFSET.nth(axis).get(token) as i8) << 4 >> 4);
        }
        opcode::SHAPE_EXTENSION => {
            let form = operation.resource.get_or_insert(ResourceForm::RAW);
            (form.shape, form.stride) = (known(opcode::SHAPE.get(token))?, opcode::STRIDE.get(token));
        }
        opcode::LANE_TYPE_EXTENSION => {
            operation.resource.get_or_insert(ResourceForm::RAW).lanes = lane_types(opcode::LANE_TYPE, token)?;
        }
        number => return Err(ReadError::Unknown { what: "opcode extension", number }),
    }
    Ok(())
}

fn lane_types(first: Field, token: u32) -> Result<[LaneType; 4], ReadError> {
    let [x, y, z, w] = [0, 1, 2, 3].map(|lane| known(first.nth(lane).get(token)));
    Ok([x?, y?, z?, w?])
}

fn register(body: &mut Cursor<'_>) -> Result<Operand, ReadError> {
    indexed_register(body, |body| {
        let nested = indexed_register(body, |_| Err(ReadError::Invalid("an index has a relative index of its own")))?;
        Relative::from_operand(&nested).ok_or(ReadError::Invalid("an index is no single register lane"))
    })
}

fn indexed_register(
    body: &mut Cursor<'_>,
    relative: fn(&mut Cursor<'_>) -> Result<Relative, ReadError>,
) -> Result<Operand, ReadError> {
    let token = body.word()?;
    let lanes = operand::LANES.get(token) as u8;
    let selection = match (operand::WIDTH.get(token), operand::MODE.get(token)) {
        (operand::NO_LANES, _) => Selection::None,
        (operand::ONE_LANE, _) => Selection::Scalar,
        (operand::FOUR_LANES, operand::MASK_MODE) => Selection::Mask(WriteMask::from_bits(lanes)),
        (operand::FOUR_LANES, operand::SWIZZLE_MODE) => Selection::Swizzle(Swizzle::from_bits(lanes)),
        (operand::FOUR_LANES, operand::LANE_MODE) => Selection::Lane(Lane::new(lanes.into())),
        _ => return Err(ReadError::Invalid("an operand selects its lanes in no known way")),
    };
    let mut result = Operand::new(known(operand::KIND.get(token))?).select(selection);
    let mut last = token;
    while EXTENDED.is_set(last) {
        last = body.word()?;
        if EXTENSION_KIND.get(last) == operand::MODIFIER_EXTENSION {
            result.modifier = known(operand::MODIFIER.get(last))?;
            result.precision = known(operand::PRECISION.get(last))?;
            result.non_uniform = operand::NON_UNIFORM.is_set(last);
        }
    }
    if !result.literal_words().is_empty() && operand::INDEX_COUNT.is_set(token) {
        return Err(ReadError::Invalid("a literal has an index"));
    }
    for position in 0..operand::INDEX_COUNT.get(token) as usize {
        result = result.at(match operand::INDEX_FORM.nth(position).get(token) {
            operand::CONSTANT_INDEX => body.word()?.into(),
            operand::RELATIVE_INDEX => Index { offset: 0, relative: Some(relative(body)?) },
            operand::SUMMED_INDEX => Index { offset: body.word()?, relative: Some(relative(body)?) },
            number => return Err(ReadError::Unknown { what: "index form", number }),
        });
    }
    for word in result.literal_words_mut() {
        *word = body.word()?;
    }
    Ok(result)
}

fn declaration(code: Opcode, token: u32, body: &mut Cursor<'_>, model: Model) -> Result<Declaration, ReadError> {
    let setting = declared::SETTING.get(token);
    Ok(match code {
        Opcode::CustomData if declared::CUSTOM_CLASS.get(token) == declared::MESSAGE_CLASS => {
            Declaration::Message(message(body)?)
        }
        Opcode::CustomData => custom_data(declared::CUSTOM_CLASS.get(token), body.remaining_words()),
        Opcode::DeclareGlobalFlags => Declaration::GlobalFlags(GlobalFlags::from_bits_retain(setting)),
        Opcode::DeclareIndexRange => Declaration::IndexRange { first: register(body)?, count: body.word()? },
        Opcode::DeclareTemps => Declaration::Temps(body.word()?),
        Opcode::DeclareIndexableTemp => {
            Declaration::IndexableTemp { register: body.word()?, length: body.word()?, lanes: body.word()? }
        }
        Opcode::DeclareSharedRaw => Declaration::SharedRaw { register: register_number(body)?, bytes: body.word()? },
        Opcode::DeclareSharedStructured => {
            let register = register_number(body)?;
            Declaration::SharedStructured { register, stride: body.word()?, count: body.word()? }
        }
        Opcode::DeclareThreadGroup => Declaration::ThreadGroup(body.array()?),
        Opcode::DeclareInputPrimitive => Declaration::InputPrimitive(known(setting)?),
        Opcode::DeclareStream => Declaration::Stream(register_number(body)?),
        Opcode::DeclareOutputTopology => Declaration::OutputTopology(known(setting)?),
        Opcode::DeclareMaxOutputVertices => Declaration::MaxOutputVertices(body.word()?),
        Opcode::DeclareGsInstances => Declaration::GsInstances(body.word()?),
        Opcode::DeclareInputControlPoints => Declaration::InputControlPoints(setting),
        Opcode::DeclareOutputControlPoints => Declaration::OutputControlPoints(setting),
        Opcode::DeclareDomain => Declaration::Domain(known(setting)?),
        Opcode::DeclarePartitioning => Declaration::Partitioning(known(setting)?),
        Opcode::DeclareTessellatorOutput => Declaration::TessellatorOutput(known(setting)?),
        Opcode::DeclareMaxTessFactor => Declaration::MaxTessFactor(f32::from_bits(body.word()?)),
        Opcode::DeclareForkInstances => Declaration::ForkInstances(body.word()?),
        Opcode::DeclareJoinInstances => Declaration::JoinInstances(body.word()?),
        Opcode::DeclareFunctionBody => Declaration::FunctionBody(body.word()?),
        Opcode::DeclareFunctionTable => {
            let [table, count] = body.array()?;
            Declaration::FunctionTable { table, bodies: body.words(count, "a function table")?.remaining_words() }
        }
        Opcode::DeclareInterface => {
            let [interface, call_sites, counts] = body.array()?;
            let tables = body.words(declared::TABLE_COUNT.get(counts), "an interface")?.remaining_words();
            let length = declared::INTERFACE_LENGTH.get(counts);
            Declaration::Interface { interface, length, call_sites, tables, is_dynamic: setting != 0 }
        }
        _ => match varying(code, setting, body)? {
            Some(varying) => varying,
            None => binding(code, token, body, model)?,
        },
    })
}

fn message(body: &mut Cursor<'_>) -> Result<Message, ReadError> {
    let [kind, _style, characters, count, operand_words] = body.array()?;
    let mut tokens = body.words(operand_words, "a message")?;
    let operands = (0..count).map(|_| register(&mut tokens)).collect::<Result<_, _>>()?;
    Ok(Message { is_error: kind == declared::ERROR_MESSAGE, format: body.bytes(characters)?.to_vec(), operands })
}

fn custom_data(class: u32, words: Vec<u32>) -> Declaration {
    match words.as_chunks() {
        (rows, []) if class == declared::IMMEDIATE_CONSTANT_BUFFER_CLASS => {
            Declaration::ImmediateConstantBuffer(rows.to_vec())
        }
        _ => Declaration::CustomData { class, words },
    }
}

fn register_number(body: &mut Cursor<'_>) -> Result<u32, ReadError> {
    offset(&register(body)?, 0)
}

fn offset(register: &Operand, position: usize) -> Result<u32, ReadError> {
    Ok(register.index(position).ok_or(ReadError::Invalid("a declared register lacks an index"))?.offset)
}

/// `None` if `code` declares no input or output.
fn varying(code: Opcode, setting: u32, body: &mut Cursor<'_>) -> Result<Option<Declaration>, ReadError> {
    let (is_input, is_interpolated, is_named) = match code {
        Opcode::DeclareInput => (true, false, false),
        Opcode::DeclareInputGenerated | Opcode::DeclareInputInterpreted => (true, false, true),
        Opcode::DeclarePixelInput => (true, true, false),
        Opcode::DeclarePixelInputGenerated | Opcode::DeclarePixelInputInterpreted => (true, true, true),
        Opcode::DeclareOutput => (false, false, false),
        Opcode::DeclareOutputGenerated | Opcode::DeclareOutputInterpreted => (false, false, true),
        _ => return Ok(None),
    };
    let register = register(body)?;
    let name = if is_named { Some(known(body.word()?)?) } else { None };
    // Early versions of fxc give generated values no mode.
    let interpolation = if is_interpolated { Some(known(setting.max(1))?) } else { None };
    Ok(Some(if is_input {
        Declaration::Input { register, name, interpolation }
    } else {
        Declaration::Output { register, name }
    }))
}

fn binding(code: Opcode, token: u32, body: &mut Cursor<'_>, model: Model) -> Result<Declaration, ReadError> {
    let registers = register(body)?;
    let detail = match code {
        Opcode::DeclareSampler | Opcode::DeclareRawResource | Opcode::DeclareRawView => 0,
        Opcode::DeclareConstantBuffer if model < Model::V5_1 => offset(&registers, 1)?,
        _ => body.word()?,
    };
    let id = offset(&registers, 0)?;
    let range = if model >= Model::V5_1 {
        RegisterRange { id, first: offset(&registers, 1)?, last: offset(&registers, 2)?, space: body.word()? }
    } else {
        RegisterRange::single(id)
    };
    let setting = declared::SETTING.get(token);
    let form = match code {
        Opcode::DeclareConstantBuffer => {
            return Ok(Declaration::ConstantBuffer { range, registers: detail, is_dynamic: setting != 0 });
        }
        Opcode::DeclareSampler => return Ok(Declaration::Sampler { range, mode: known(setting)? }),
        Opcode::DeclareRawResource | Opcode::DeclareRawView => ResourceForm::RAW,
        Opcode::DeclareStructuredResource | Opcode::DeclareStructuredView => ResourceForm::structured(detail),
        _ => {
            let shape = known::<ResourceShape>(declared::SHAPE.get(token))?;
            ResourceForm { shape, stride: 0, lanes: lane_types(declared::LANE_TYPE, detail)? }
        }
    };
    Ok(match code {
        Opcode::DeclareTypedView | Opcode::DeclareRawView | Opcode::DeclareStructuredView => {
            Declaration::View { range, form, flags: ViewFlags::from_bits_truncate(declared::VIEW_FLAGS.get(token)) }
        }
        _ => Declaration::Resource { range, form, samples: declared::SAMPLES.get(token) },
    })
}
