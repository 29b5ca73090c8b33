//! The listing, in the layout of fxc's `/Fc`.

use std::fmt::{Display, Formatter, Result, Write};

use hlslc_target::Capabilities;

use super::{
    Constant, ConstantClass, ConstantMapping, ConstantTable, ConstantType, Declaration, Definition, Destination,
    Instruction, Level9, Meaning, Opcode, Register, RegisterFile, RegisterSet, Relative, Shader, Source, Version,
};
use crate::style::Style;
use crate::{Lane, ReadError, Swizzle, WriteMask};

const DEEPEST_INDENT: usize = 64;

impl Display for Version {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{}_{}_", self.stage.prefix(), self.model.major)?;
        match (self.model.major, self.model.minor) {
            (_, Capabilities::SOFTWARE_MINOR) => f.write_str("sw"),
            (2, 1) => f.write_str("x"),
            (_, minor) => write!(f, "{minor}"),
        }
    }
}

impl Display for Shader {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        Styled { shader: self, style: &Style::default(), offsets: Offsets::default() }.fmt(f)
    }
}

pub(crate) fn list(bytes: &[u8], style: &Style) -> std::result::Result<String, ReadError> {
    let mut offsets = Offsets::default();
    let shader = &Shader::read_observing(bytes, |opcode, offset| match opcode {
        Opcode::Define | Opcode::DefineInteger | Opcode::DefineBoolean => offsets.definitions.push(offset),
        Opcode::Declare => offsets.declarations.push(offset),
        _ => offsets.instructions.push(offset),
    })?;
    Ok(Styled { shader, style, offsets }.to_string())
}

/// Of each statement, if the style shows them.
#[derive(Default)]
struct Offsets {
    definitions: Vec<usize>,
    declarations: Vec<usize>,
    instructions: Vec<usize>,
}

struct Styled<'a> {
    shader: &'a Shader,
    style: &'a Style,
    offsets: Offsets,
}

impl Display for Styled<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let (Self { shader, style, offsets }, code) = (self, Code(self.shader.version));
        if let (Some(constants), false) = (&shader.constants, style.only_code) {
            constants.list(f, style)?;
        }
        writeln!(f, "    {}", shader.version)?;
        let margin = |number, offsets: &[usize], index| style.margin(number, *offsets.get(index).unwrap_or(&0));
        for (index, each) in shader.definitions.iter().enumerate() {
            f.write_str(&margin(None, &offsets.definitions, index))?;
            definition(f, each, style)?;
        }
        for (index, each) in shader.declarations.iter().enumerate() {
            f.write_str(&margin(None, &offsets.declarations, index))?;
            code.declaration(f, each)?;
        }
        // The number of an instruction is that of the arithmetic slots before it.
        let (mut depth, mut texture, mut arithmetic) = (0_usize, 0, 0);
        for (index, instruction) in shader.instructions.iter().enumerate() {
            depth = depth.saturating_sub(instruction.opcode.closes_block().into());
            let (sign, number) = if instruction.is_coissued { ('+', None) } else { (' ', Some(arithmetic as usize)) };
            f.write_str(&margin(number, &offsets.instructions, index))?;
            write!(f, "  {sign} {:1$}", "", 2 * depth.min(DEEPEST_INDENT))?;
            code.instruction(f, instruction)?;
            depth += usize::from(instruction.opcode.opens_block());
            let slots = if instruction.is_coissued { 0 } else { instruction.opcode.slots(shader.version) };
            let sampling = sampling_slots(instruction.opcode, slots);
            (texture, arithmetic) = (texture + sampling, arithmetic + slots - sampling);
        }
        let total = texture + arithmetic;
        write!(f, "\n// approximately {total} instruction slot{} used", if total == 1 { "" } else { "s" })?;
        if texture > 0 { writeln!(f, " ({texture} texture, {arithmetic} arithmetic)") } else { writeln!(f) }
    }
}

/// How many of an instruction's slots fxc's listing calls texture slots. The limits of a profile count otherwise.
fn sampling_slots(opcode: Opcode, slots: u32) -> u32 {
    match opcode {
        Opcode::TexGradient => slots.min(1),
        _ if opcode.samples() => slots,
        _ => 0,
    }
}

fn definition(f: &mut Formatter<'_>, definition: &Definition, style: &Style) -> Result {
    let Definition { register, words } = definition;
    write!(f, "    {} {}{}", definition.opcode().name(), register.file.name(), register.number)?;
    match register.file {
        RegisterFile::Boolean => write!(f, ", {}", words[0] != 0)?,
        RegisterFile::Integer => words.iter().try_for_each(|&word| write!(f, ", {}", word as i32))?,
        _ if style.hexadecimal_literals => words.iter().try_for_each(|word| write!(f, ", {word:#010x}"))?,
        _ => words.iter().try_for_each(|&word| write!(f, ", {}", float(word)))?,
    }
    writeln!(f)
}

/// Nine significant digits, as C's `%.9g` gives them on Windows.
fn float(bits: u32) -> String {
    let number = f64::from(f32::from_bits(bits));
    let scientific = format!("{number:.8e}");
    let Some((mantissa, exponent)) = scientific.split_once('e') else {
        let name = if number.is_nan() { "1.#QNAN" } else { "1.#INF" };
        return format!("{}{name}", if number.is_sign_negative() { "-" } else { "" });
    };
    let trim = |text: &str| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }.to_owned()
    };
    match exponent.parse::<i32>().unwrap_or(0) {
        exponent @ -4..9 => trim(&format!("{number:.*}", (8 - exponent) as usize)),
        exponent => format!("{}e{exponent:+04}", trim(mantissa)),
    }
}

/// Names differ between versions.
struct Code(Version);

impl Code {
    fn declaration(&self, f: &mut Formatter<'_>, declaration: &Declaration) -> Result {
        f.write_str("    dcl")?;
        match declaration.meaning {
            Meaning::Implied => {}
            Meaning::Semantic(usage, 0) => write!(f, "_{}", usage.name())?,
            Meaning::Semantic(usage, index) => write!(f, "_{}{index}", usage.name())?,
            Meaning::Sampler(kind) => write!(f, "_{}", kind.name())?,
        }
        self.destination(f, &declaration.destination)?;
        writeln!(f)
    }

    fn instruction(&self, f: &mut Formatter<'_>, instruction: &Instruction) -> Result {
        if let Some(predicate) = &instruction.predicate {
            write!(f, "({}) ", self.source(predicate))?;
        }
        f.write_str(instruction.opcode.name_in(self.0))?;
        match (instruction.comparison(), instruction.opcode, instruction.control) {
            (Some(comparison), ..) => write!(f, "_{}", comparison.name())?,
            (_, Opcode::Tex, Instruction::PROJECT) => f.write_char('p')?,
            (_, Opcode::Tex, Instruction::BIAS) => f.write_char('b')?,
            _ => {}
        }
        instruction.destination.iter().try_for_each(|destination| self.destination(f, destination))?;
        for (index, source) in instruction.sources.iter().enumerate() {
            let comma = if index > 0 || instruction.destination.is_some() { "," } else { "" };
            write!(f, "{comma} {}", self.source(source))?;
        }
        writeln!(f)
    }

    /// With the suffixes that it gives the opcode.
    fn destination(&self, f: &mut Formatter<'_>, destination: &Destination) -> Result {
        match destination.shift {
            0 => {}
            shift => write!(f, "_{}{}", if shift > 0 { 'x' } else { 'd' }, 1 << shift.unsigned_abs())?,
        }
        f.write_str(&destination.flags.names().concat())?;
        write!(f, " {}", self.register(destination.register, destination.relative))?;
        if destination.mask == WriteMask::ALL { Ok(()) } else { write!(f, ".{}", destination.mask) }
    }

    fn source(&self, source: &Source) -> String {
        let name = source.modifier.name().replace('%', &self.register(source.register, source.relative));
        match source.swizzle {
            Swizzle::IDENTITY => name,
            swizzle if source.is_replicated() => format!("{name}.{}", swizzle.get(Lane::X).letter()),
            swizzle => format!("{name}.{swizzle}"),
        }
    }

    fn register(&self, register: Register, relative: Option<Relative>) -> String {
        let named = Register::NAMED.into_iter().find(|it| it.0 == register);
        let name = named.map(|(_, name)| name.to_owned()).unwrap_or_else(|| match register {
            Register::ADDRESS if !self.0.is_pixel() => "a0".to_owned(),
            Register { file: file @ (RegisterFile::Depth | RegisterFile::LoopCounter), .. } => file.name().to_owned(),
            Register { file: RegisterFile::Output, number } if self.0.model.major < 3 => format!("oT{number}"),
            Register { file, number } => format!("{}{number}", file.name()),
        });
        match relative {
            None => name,
            Some(index) if index.register.file == RegisterFile::LoopCounter => format!("{name}[aL]"),
            Some(index) => format!("{name}[{}.{}]", self.register(index.register, None), index.lane.letter()),
        }
    }
}

impl ConstantTable {
    fn list(&self, f: &mut Formatter<'_>, style: &Style) -> Result {
        writeln!(f, "//\n// Generated by {}", self.creator)?;
        f.write_str(&style.comment)?;
        if self.constants.is_empty() {
            return Ok(());
        }
        writeln!(f, "//\n// Parameters:\n//")?;
        for namesakes in self.constants.chunk_by(|a, b| a.name == b.name) {
            variable(f, &namesakes[0].name, &namesakes[0].ty, 3)?;
        }
        let mut by_register: Vec<&Constant> = self.constants.iter().collect();
        by_register.sort_by_key(|constant| (constant.set, constant.register));
        let width = self.constants.iter().map(|constant| constant.name.len()).fold(12, usize::max);
        writeln!(f, "//\n//\n// Registers:\n//\n//   {:width$} Reg   Size\n//   {:-<width$} ----- ----", "Name", "")?;
        for Constant { name, set, register, count, .. } in &by_register {
            writeln!(f, "//   {name:width$} {}{register:<4} {count:4}", set.name())?;
        }
        writeln!(f, "//")?;
        if !style.hides_defaults && self.constants.iter().any(|constant| constant.default.is_some()) {
            writeln!(f, "//\n// Default values:\n//")?;
            by_register.iter().try_for_each(|constant| default_value(f, constant))?;
        }
        writeln!(f)
    }
}

fn variable(f: &mut Formatter<'_>, name: &str, ty: &ConstantType, indent: usize) -> Result {
    let (kind, margin) = (ty.kind.name(), format!("//{:indent$}", ""));
    match ty.class {
        ConstantClass::Scalar | ConstantClass::Object => write!(f, "{margin}{kind}")?,
        ConstantClass::Vector => write!(f, "{margin}{kind}{}", ty.columns)?,
        ConstantClass::RowMajorMatrix => write!(f, "{margin}row_major {kind}{}x{}", ty.rows, ty.columns)?,
        ConstantClass::ColumnMajorMatrix => write!(f, "{margin}{kind}{}x{}", ty.rows, ty.columns)?,
        ConstantClass::Struct => {
            writeln!(f, "{margin}struct\n{margin}{{")?;
            ty.members.iter().try_for_each(|(name, ty)| variable(f, name, ty, indent + 4))?;
            write!(f, "{margin}\n{margin}}}")?;
        }
    }
    if ty.elements > 1 { writeln!(f, " {name}[{}];", ty.elements) } else { writeln!(f, " {name};") }
}

fn default_value(f: &mut Formatter<'_>, constant: &Constant) -> Result {
    let Some(words) = &constant.default else { return Ok(()) };
    writeln!(f, "//   {}", constant.name)?;
    let registers = words.chunks(constant.set.words() as usize).take(constant.count as usize);
    for (register, words) in (constant.register..).zip(registers) {
        let show =
            |&word: &u32| if constant.set == RegisterSet::Float { float(word) } else { (word as i32).to_string() };
        let values = words.iter().map(show).collect::<Vec<_>>().join(", ");
        writeln!(f, "//     {}{register:<3} = {{ {values} }};", constant.set.name())?;
    }
    writeln!(f, "//")
}

impl Level9 {
    pub(crate) fn list(&self, f: &mut Formatter<'_>, style: &Style) -> Result {
        if self.constants.len() + self.loops.len() + self.conditions.len() > 0 {
            writeln!(f, "//\n// Constant buffer to DX9 shader constant mappings:")?;
        }
        for (letter, all) in [('b', &self.conditions), ('i', &self.loops)] {
            if !all.is_empty() {
                writeln!(f, "//\n// Target Reg Buffer  Source Reg Component")?;
                writeln!(f, "// ---------- ------- ---------- ---------")?;
            }
            for it in all {
                writeln!(f, "// {letter}{:<9} cb{:<5} {:10} {:9}", it.target, it.buffer, it.row, it.lane)?;
            }
        }
        if !self.constants.is_empty() {
            writeln!(f, "//\n// Target Reg Buffer  Start Reg # of Regs        Data Conversion")?;
            writeln!(f, "// ---------- ------- --------- --------- ----------------------")?;
        }
        for it in &self.constants {
            let conversions = it.conversions.map(|conversion| format!("{:>4}", conversion.name())).join(",");
            let target = match it.target.checked_sub(ConstantMapping::FIRST_CLIP_PLANE) {
                Some(plane) => format!("clip{plane}"),
                None => format!("c{}", it.target),
            };
            writeln!(f, "// {target:<10} cb{:<5} {:9} {:9}  ({conversions})", it.buffer, it.row, it.count)?;
        }
        if self.constants.len() + self.loops.len() + self.conditions.len() > 0 {
            writeln!(f, "//")?;
        }
        if !self.samplers.is_empty() {
            writeln!(f, "//\n// Sampler/Resource to DX9 shader sampler mappings:\n//")?;
            writeln!(f, "// Target Sampler Source Sampler  Source Resource")?;
            writeln!(f, "// -------------- --------------- ----------------")?;
        }
        for it in &self.samplers {
            writeln!(f, "// s{:<13} s{:<14} t{:<16}", it.target, it.sampler, it.texture)?;
        }
        if !self.samplers.is_empty() {
            writeln!(f, "//")?;
        }
        if let Some(target) = self.position_offset {
            writeln!(f, "//\n// Runtime generated constant mappings:\n//")?;
            writeln!(f, "// Target Reg {:>50}\n// ---------- {:-<50}", "Constant Description", "")?;
            writeln!(f, "// c{target:<9} {:>50}\n//", "Vertex Shader position offset")?;
        }
        let program = self.shader.to_bytes().and_then(|bytes| list(&bytes, style).ok()).unwrap_or_default();
        let prefix = if self.is_function { "    lib_4_0_" } else { "    " };
        write!(f, "//\n// Level9 shader bytecode:\n//\n{}", program.replacen("    ", prefix, 1))
    }
}
