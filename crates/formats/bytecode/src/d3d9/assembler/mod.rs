//! The assembler, which undoes the listing. It checks that the version has each instruction, register and modifier,
//! and that blocks nest. The rules of [`validate`](super::validate()) are left to the runtime.

mod operand;
mod scanner;
#[cfg(test)]
mod tests;

use hlslc_base::source::Location;
use hlslc_diagnostics::message::assembly as message;
use hlslc_target::{Capabilities, Model, Stage};

use self::operand::{destination, source};
use self::scanner::{Result, Scanner, split_number};
use super::{
    Comparison, Declaration, Definition, Destination, Instruction, Meaning, Opcode, RegisterFile, ResultFlags, Shader,
    TextureKind, Usage, Version,
};

const USAGE_INDEXES: u32 = 16;
const SHIFTS: [(&str, i8); 6] = [("x2", 1), ("x4", 2), ("x8", 3), ("d2", -1), ("d4", -2), ("d8", -3)];

/// The text has been preprocessed. Line breaks only end comments. The location of an error is its offset in the text.
pub fn assemble(text: &str) -> Result<Shader> {
    let mut scanner = Scanner::new(text);
    let (mut shader, mut open) = (Shader::new(version(&mut scanner)?), Vec::new());
    while !scanner.is_at_end() {
        let (start, mut ahead) = (scanner, scanner);
        match ahead.word().split('_').next() {
            Some("dcl") => shader.declarations.push(declaration(&mut scanner, shader.version)?),
            Some("def" | "defi" | "defb") => shader.definitions.push(definition(&mut scanner, shader.version)?),
            _ => {
                let instruction = instruction(&mut scanner, shader.version)?;
                nest(&mut open, instruction.opcode, start)?;
                shader.instructions.push(instruction);
            }
        }
    }
    open.pop().map_or(Ok(shader), |(_, start)| Err(message::unended_block(start.at())))
}

fn version(scanner: &mut Scanner<'_>) -> Result<Version> {
    let (start, mut name) = (*scanner, scanner.word());
    while scanner.eat('.') {
        name = format!("{name}_{}", scanner.word());
    }
    let software = Capabilities::SOFTWARE_MINOR;
    let models = [(1, 0), (1, 1), (1, 2), (1, 3), (1, 4), (2, 0), (2, 1), (2, software), (3, 0), (3, software)];
    let of_stage = |stage| models.map(|(major, minor)| Version { stage, model: Model::new(major, minor) });
    let vertex = of_stage(Stage::Vertex).into_iter().filter(|it| !(12..20).contains(&it.tenths()));
    let found = vertex.chain(of_stage(Stage::Pixel)).find(|it| it.to_string() == name);
    found.map_or_else(|| Err(message::expected_version(start.at())), Ok)
}

fn nest<'a>(open: &mut Vec<(Opcode, Scanner<'a>)>, opcode: Opcode, start: Scanner<'a>) -> Result<()> {
    use Opcode::{Else, EndIf, EndLoop, EndRep, If, IfCompare, Loop, Rep};
    let fits = match opcode {
        Opcode::Break | Opcode::BreakCompare | Opcode::BreakPredicate => {
            open.iter().rev().any(|(opener, _)| matches!(opener, Loop | Rep))
        }
        _ if opcode.closes_block() => matches!(
            (open.pop().map(|it| it.0), opcode),
            (Some(If | IfCompare), Else | EndIf) | (Some(Else), EndIf) | (Some(Loop), EndLoop) | (Some(Rep), EndRep)
        ),
        _ => true,
    };
    if opcode.opens_block() {
        open.push((opcode, start));
    }
    if fits { Ok(()) } else { Err(message::no_open_block(start.at(), opcode.name())) }
}

/// The destination after an opcode, with what the opcode's suffixes say of it.
fn suffixed(scanner: &mut Scanner<'_>, version: Version, suffixes: &[&str], start: Location) -> Result<Destination> {
    let mut result = destination(scanner, version)?;
    let (is_pixel, major) = (version.is_pixel(), version.model.major);
    for &suffix in suffixes {
        match (suffix, SHIFTS.iter().find(|it| it.0 == suffix)) {
            (_, Some(&(_, shift))) if version.is_combiner() && result.shift == 0 => result.shift = shift,
            ("sat", _) if is_pixel || version.tenths() >= 29 => result.flags |= ResultFlags::SATURATE,
            ("pp", _) if is_pixel && major > 1 => result.flags |= ResultFlags::PARTIAL_PRECISION,
            ("centroid", _) if is_pixel && major > 1 => result.flags |= ResultFlags::CENTROID,
            _ => return Err(message::invalid_suffix(start, suffix, version)),
        }
    }
    Ok(result)
}

fn meaning(suffix: &str) -> Option<Meaning> {
    let (name, index) = split_number(suffix);
    match (Usage::ALL.iter().find(|it| it.name() == name), index.unwrap_or(0)) {
        (Some(&usage), index @ ..USAGE_INDEXES) => Some(Meaning::Semantic(usage, index as u8)),
        _ => TextureKind::ALL.iter().find(|it| it.name() == suffix).map(|&kind| Meaning::Sampler(kind)),
    }
}

fn declaration(scanner: &mut Scanner<'_>, version: Version) -> Result<Declaration> {
    let (start, word) = (*scanner, scanner.word());
    let suffixes: Vec<&str> = word.split('_').skip(1).collect();
    let given = suffixes.first().copied().and_then(meaning);
    let destination = suffixed(scanner, version, &suffixes[given.iter().len()..], start.at())?;
    let (has_semantics, meaning) = (!version.is_pixel() || version.model.major == 3, given.unwrap_or(Meaning::Implied));
    let fits = match (destination.register.file, meaning) {
        (RegisterFile::Sampler, Meaning::Sampler(_)) | (RegisterFile::Fragment, Meaning::Implied) => true,
        (RegisterFile::Input, Meaning::Semantic(..)) => has_semantics,
        (RegisterFile::Output, Meaning::Semantic(..)) => version.model.major == 3,
        (RegisterFile::Input | RegisterFile::Texture, Meaning::Implied) => !has_semantics,
        _ => false,
    };
    if !fits || !Opcode::Declare.is_in(version) {
        return Err(message::cannot_declare(start.at(), word, version));
    }
    Ok(Declaration { meaning, destination })
}

fn definition(scanner: &mut Scanner<'_>, version: Version) -> Result<Definition> {
    let (start, name) = (*scanner, scanner.word());
    let Destination { register, relative, .. } = destination(scanner, version)?;
    let mut definition = Definition { register, words: [0; 4] };
    let is_constant = matches!(register.file, RegisterFile::Constant | RegisterFile::Integer | RegisterFile::Boolean);
    if !is_constant || relative.is_some() || definition.opcode().name() != name {
        return Err(message::cannot_define(start.at(), name));
    }
    for word in definition.words.iter_mut().take(if register.file == RegisterFile::Boolean { 1 } else { 4 }) {
        scanner.expect(',')?;
        *word = match (register.file, *scanner) {
            (RegisterFile::Constant, _) => (scanner.number()? as f32).to_bits(),
            (RegisterFile::Integer, _) => scanner.integer()? as u32,
            (_, start) => scanner.word().parse::<bool>().map_err(|_| message::expected_bool(start.at()))?.into(),
        };
    }
    Ok(definition)
}

/// The opcode of a name, and its control.
fn operation(name: &str, comparison: Option<Comparison>, version: Version) -> Option<(Opcode, u8)> {
    let found = match (name, comparison) {
        ("if", Some(comparison)) => (Opcode::IfCompare, comparison as u8),
        ("break", Some(comparison)) => (Opcode::BreakCompare, comparison as u8),
        ("setp", _) => (Opcode::SetPredicate, comparison? as u8),
        (_, Some(_)) => return None,
        ("texldp", _) if version.model.major > 1 => (Opcode::Tex, Instruction::PROJECT),
        ("texldb", _) if version.model.major > 1 => (Opcode::Tex, Instruction::BIAS),
        _ => (*Opcode::ALL.iter().find(|it| it.name_in(version) == name)?, 0),
    };
    let is_statement = !matches!(name, "dcl" | "def" | "defi" | "defb");
    if is_statement && found.0.is_in(version) { Some(found) } else { None }
}

fn instruction(scanner: &mut Scanner<'_>, version: Version) -> Result<Instruction> {
    let (first, is_coissued) = (*scanner, scanner.eat('+'));
    if is_coissued && !version.is_combiner() {
        return Err(message::cannot_coissue(first.at(), version));
    }
    let mut predicate = None;
    if scanner.eat('(') {
        let file = predicate.insert(source(scanner, version)?).register.file;
        scanner.expect(')')?;
        if file != RegisterFile::Predicate {
            return Err(message::invalid_predicate(first.at()));
        }
    }
    let (start, word) = (*scanner, scanner.word());
    if word.is_empty() {
        return Err(message::expected_instruction(start.at()));
    }
    let parts: Vec<&str> = word.split('_').collect();
    let comparison = Comparison::ALL.iter().copied().find(|it| parts.get(1) == Some(&it.name()));
    let suffixes = &parts[1 + comparison.iter().len()..];
    let found =
        operation(parts[0], comparison, version).filter(|it| it.0.info().has_destination || suffixes.is_empty());
    let Some((opcode, control)) = found else { return Err(message::no_such_instruction(start.at(), version, word)) };
    let mut instruction = Instruction { control, is_coissued, predicate, ..Instruction::new(opcode, None, &[]) };
    if opcode.info().has_destination {
        instruction.destination = Some(suffixed(scanner, version, suffixes, start.at())?);
    }
    for index in 0..opcode.sources(version) {
        if (index > 0 || instruction.destination.is_some()) && !scanner.eat(',') {
            return Err(message::too_few_operands(start.at(), word));
        }
        instruction.sources.push(source(scanner, version)?);
    }
    if scanner.is_at(',') { Err(message::too_many_operands(start.at(), word)) } else { Ok(instruction) }
}
