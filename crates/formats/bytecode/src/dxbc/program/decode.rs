//! Reads the tokens of a program back into instructions and declarations.

use std::ops::Range;

use hlslc_container::{Cursor, ReadError, Result, known, require};
use hlslc_target::{Model, Profile};

use super::token::{EXTENDED, EXTENSION_KIND, STAGES, declaration as declared, opcode, operand, version};
use super::{
    Class, Control, Declaration, GlobalFlags, Index, InfoType, Instruction, LaneType, Message, Opcode, Operand,
    Operation, RegisterRange, Relative, ResourceForm, ResourceShape, Selection, SyncFlags, SystemName, ViewFlags,
};
use crate::bits::Field;
use crate::{Lane, Swizzle, WriteMask};

/// The version and the length.
const HEADER_BYTES: usize = 8;

/// A decoded `SHDR` or `SHEX` chunk. Each instruction has the operands that its opcode calls for; nothing else is
/// checked.
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub profile: Profile,
    pub statements: Vec<Statement>,
    /// The bytes of each statement in the chunk.
    pub(crate) spans: Vec<Range<usize>>,
}

#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "most statements are instructions")]
pub enum Statement {
    Declaration(Declaration),
    /// The markers that open the phases of a hull shader are here too.
    Instruction(Instruction),
}

impl Program {
    pub fn read(chunk: &[u8]) -> Result<Self> {
        let mut header = Cursor::new(chunk, "the program");
        let (version, length) = (header.word()?, header.word()?);
        let stage = version::STAGE.get(version);
        let unknown = ReadError::Unknown { what: "shader stage", number: stage };
        let (stage, _) = STAGES.into_iter().find(|row| row.1 == stage).ok_or(unknown)?;
        let model = Model::new(version::MAJOR.get(version) as u8, version::MINOR.get(version) as u8);
        if ![Model::V4_0, Model::V4_1, Model::V5_0, Model::V5_1].contains(&model) {
            return Err(ReadError::Unknown { what: "shader model", number: version });
        }
        let mut tokens = header.words(length.saturating_sub(2), "the program")?;
        let (mut statements, mut spans) = (Vec::new(), Vec::new());
        while !tokens.is_empty() {
            let start = tokens.offset();
            statements.push(statement(&mut tokens, model)?);
            spans.push(HEADER_BYTES + start..HEADER_BYTES + tokens.offset());
        }
        Ok(Self { profile: Profile::new(stage, model), statements, spans })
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

fn statement(tokens: &mut Cursor<'_>, model: Model) -> Result<Statement> {
    let token = tokens.word()?;
    let code: Opcode = known(opcode::NUMBER.get(token))?;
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

fn instruction(code: Opcode, token: u32, body: &mut Cursor<'_>) -> Result<Instruction> {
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
    let operands = (0..count).map(|_| register(body)).collect::<Result<_>>()?;
    Ok(Instruction { operation, operands })
}

fn read_extension(operation: &mut Operation, token: u32) -> Result<()> {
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

fn lane_types(first: Field, token: u32) -> Result<[LaneType; 4]> {
    let [x, y, z, w] = [0, 1, 2, 3].map(|lane| known(first.nth(lane).get(token)));
    Ok([x?, y?, z?, w?])
}

fn register(body: &mut Cursor<'_>) -> Result<Operand> {
    indexed_register(body, |body| {
        let nested = indexed_register(body, |_| Err(ReadError::Invalid("an index has a relative index of its own")))?;
        Relative::from_operand(&nested).ok_or(ReadError::Invalid("an index is no single register lane"))
    })
}

fn indexed_register(body: &mut Cursor<'_>, relative: fn(&mut Cursor<'_>) -> Result<Relative>) -> Result<Operand> {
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
    require(result.literal_words().is_empty() || !operand::INDEX_COUNT.is_set(token), "a literal has an index")?;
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

fn declaration(code: Opcode, token: u32, body: &mut Cursor<'_>, model: Model) -> Result<Declaration> {
    let setting = declared::SETTING.get(token);
    Ok(match code {
        Opcode::CustomData => custom_data(declared::CUSTOM_CLASS.get(token), body)?,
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
        Opcode::DeclareInput | Opcode::DeclareInputGenerated | Opcode::DeclareInputInterpreted => {
            Declaration::Input { register: register(body)?, name: system_name(code, body)?, interpolation: None }
        }
        Opcode::DeclarePixelInput | Opcode::DeclarePixelInputGenerated | Opcode::DeclarePixelInputInterpreted => {
            // Early versions of fxc give generated values no mode.
            let (register, name) = (register(body)?, system_name(code, body)?);
            Declaration::Input { register, name, interpolation: Some(known(setting.max(1))?) }
        }
        Opcode::DeclareOutput | Opcode::DeclareOutputGenerated | Opcode::DeclareOutputInterpreted => {
            Declaration::Output { register: register(body)?, name: system_name(code, body)? }
        }
        _ => binding(code, token, body, model)?,
    })
}

fn message(body: &mut Cursor<'_>) -> Result<Message> {
    let [kind, _style, characters, count, operand_words] = body.array()?;
    let mut tokens = body.words(operand_words, "a message")?;
    let operands = (0..count).map(|_| register(&mut tokens)).collect::<Result<_>>()?;
    Ok(Message { is_error: kind == declared::ERROR_MESSAGE, format: body.bytes(characters)?.to_vec(), operands })
}

fn custom_data(class: u32, body: &mut Cursor<'_>) -> Result<Declaration> {
    if class == declared::MESSAGE_CLASS {
        return message(body).map(Declaration::Message);
    }
    let words = body.remaining_words();
    Ok(match (class, words.as_chunks()) {
        (declared::IMMEDIATE_CONSTANT_BUFFER_CLASS, (rows, [])) => Declaration::ImmediateConstantBuffer(rows.to_vec()),
        _ => Declaration::CustomData { class, words },
    })
}

fn register_number(body: &mut Cursor<'_>) -> Result<u32> {
    offset(&register(body)?, 0)
}

fn offset(register: &Operand, position: usize) -> Result<u32> {
    Ok(register.index(position).ok_or(ReadError::Invalid("a declared register lacks an index"))?.offset)
}

fn system_name(code: Opcode, body: &mut Cursor<'_>) -> Result<Option<SystemName>> {
    let is_plain = matches!(code, Opcode::DeclareInput | Opcode::DeclarePixelInput | Opcode::DeclareOutput);
    Ok(if is_plain { None } else { Some(known(body.word()?)?) })
}

fn binding(code: Opcode, token: u32, body: &mut Cursor<'_>, model: Model) -> Result<Declaration> {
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
