//! Registers, with their indexes, modifiers, masks and swizzles.

use hlslc_diagnostics::message::assembly as message;
use hlslc_target::Capabilities;

use super::scanner::{Result, Scanner, split_number};
use crate::d3d9::validate::registers;
use crate::d3d9::{Destination, Register, RegisterFile, Relative, Shader, Source, SourceModifier, Version};
use crate::{Lane, Swizzle, WriteMask};

/// What the format can hold. Only a device knows how many it has.
const MOST_VERTEX_CONSTANTS: u32 = 8192;
/// The extended profiles leave this to the device too.
const MOST_TEMPORARIES: u32 = 32;

/// `None` if the version lacks the file.
fn file_name(file: RegisterFile, version: Version) -> Option<&'static str> {
    use RegisterFile as File;
    match (file, version.is_pixel(), version.tenths()) {
        (File::Texture, false, _) => Some("a"),
        (File::Output, false, ..30) => Some("oT"),
        (File::Temporary | File::Input | File::Constant, ..)
        | (File::Texture, true, ..30)
        | (File::Rasterizer | File::Attribute, false, ..30)
        | (File::Output | File::Sampler, false, 30..)
        | (File::Integer | File::Boolean | File::Label | File::LoopCounter, false, 20..)
        | (File::Integer | File::Boolean | File::Label | File::Predicate, _, 21..)
        | (File::Color | File::Depth | File::Sampler, true, 20..)
        | (File::Fragment | File::LoopCounter, true, 30..) => Some(file.name()),
        _ => None,
    }
}

fn count(file: RegisterFile, version: Version) -> u32 {
    match file {
        RegisterFile::Constant if !version.is_pixel() => MOST_VERTEX_CONSTANTS,
        RegisterFile::Temporary if version.tenths() > 20 => MOST_TEMPORARIES,
        _ => Capabilities::of(Shader::new(version).profile()).map_or(0, |it| registers(file, &it)),
    }
}

/// A register, its index, and the suffix of a modifier.
fn register(scanner: &mut Scanner<'_>, version: Version) -> Result<(Register, Option<Relative>, String)> {
    let (start, word) = (*scanner, scanner.word());
    let (name, suffix) = word.split_at(word.find('_').unwrap_or(word.len()));
    if name.is_empty() {
        return Err(message::expected_register(start.at()));
    }
    let (letters, number) = split_number(name);
    let is_named = |file: &&RegisterFile| file_name(**file, version).is_some_and(|it| it.eq_ignore_ascii_case(letters));
    let found = match Register::NAMED.iter().find(|it| it.1.eq_ignore_ascii_case(name)) {
        Some(&(register, _)) => file_name(register.file, version).map(|_| register),
        None if number.is_none() && !scanner.is_at('[') => None,
        None => RegisterFile::ALL.iter().find(is_named).map(|file| file.at(number.unwrap_or(0))),
    };
    let Some(Register { file, number }) = found else {
        return Err(message::no_such_register(start.at(), version, name));
    };
    let (offset, relative) = if scanner.eat('[') { index(scanner, version)? } else { (0, None) };
    let (number, count) = (i64::from(number) + offset, count(file, version));
    if !(0..count.into()).contains(&number) {
        return Err(message::register_out_of_range(start.at(), number, version, count, letters));
    }
    let is_indexable = match file {
        RegisterFile::Constant => !version.is_pixel(),
        RegisterFile::Input | RegisterFile::Output => version.model.major == 3,
        _ => false,
    };
    if relative.is_some() && !is_indexable {
        return Err(message::cannot_index(start.at(), version, letters));
    }
    Ok((file.at(number as u32), relative, suffix.into()))
}

/// A sum of numbers and of one register at most, up to the `]`.
fn index(scanner: &mut Scanner<'_>, version: Version) -> Result<(i64, Option<Relative>)> {
    let (mut offset, mut relative) = (0, None);
    loop {
        let start = *scanner;
        if scanner.is_at('a') || scanner.is_at('A') {
            let (name, lanes) = (scanner.word(), lanes(scanner)?);
            let has_counter = file_name(RegisterFile::LoopCounter, version).is_some();
            let (register, lane) = match (name.as_str(), &lanes[..]) {
                ("al", []) if has_counter => (RegisterFile::LoopCounter.at(0), Lane::X),
                ("a0", &[lane]) if !version.is_pixel() && (lane == Lane::X || has_counter) => (Register::ADDRESS, lane),
                _ => return Err(message::invalid_index(start.at(), version)),
            };
            if relative.replace(Relative { register, lane }).is_some() {
                return Err(message::several_indexes(start.at()));
            }
        } else {
            offset += i64::from(scanner.integer()?);
        }
        if !scanner.eat('+') && !scanner.is_at('-') {
            return scanner.expect(']').map(|()| (offset, relative));
        }
    }
}

/// Those after a dot, if one comes next.
fn lanes(scanner: &mut Scanner<'_>) -> Result<Vec<Lane>> {
    if !scanner.eat('.') {
        return Ok(Vec::new());
    }
    let (start, letters) = (*scanner, scanner.letters());
    let spelled = |set: &str| letters.chars().map(|it| set.find(it).map(Lane::new)).collect::<Option<Vec<_>>>();
    let lanes = spelled("xyzw").or_else(|| spelled("rgba")).filter(|lanes| (1..=4).contains(&lanes.len()));
    lanes.map_or_else(|| Err(message::invalid_swizzle(start.at(), letters)), Ok)
}

pub(super) fn destination(scanner: &mut Scanner<'_>, version: Version) -> Result<Destination> {
    let start = *scanner;
    let ((register, relative, suffix), lanes) = (register(scanner, version)?, lanes(scanner)?);
    if !suffix.is_empty() {
        return Err(message::modified_destination(start.at()));
    }
    if !lanes.is_sorted_by(|a, b| a.index() < b.index()) {
        return Err(message::mask_out_of_order(start.at()));
    }
    let mask = lanes.into_iter().map(WriteMask::from).reduce(|a, b| a | b).unwrap_or(WriteMask::ALL);
    Ok(Destination { relative, ..Destination::new(register, mask) })
}

pub(super) fn source(scanner: &mut Scanner<'_>, version: Version) -> Result<Source> {
    let start = *scanner;
    let prefix = match () {
        () if scanner.eat('-') => "-",
        () if scanner.eat('!') => "!",
        () if scanner.eat('1') => scanner.expect('-').map(|()| "1-")?,
        () => "",
    };
    let (register, relative, mut suffix) = register(scanner, version)?;
    let more = |scanner: &mut Scanner<'_>| if scanner.is_at('_') { scanner.word() } else { String::new() };
    suffix += &more(scanner);
    let lanes = lanes(scanner)?;
    suffix += &more(scanner);
    let spelling = format!("{prefix}%{}", suffix.replace("_db", "_dz").replace("_da", "_dw"));
    let mut modifiers = SourceModifier::ALL.iter().filter(|it| has_modifier(version, **it));
    let Some(&modifier) = modifiers.find(|it| it.name() == spelling) else {
        return Err(message::no_such_modifier(start.at(), version, spelling.replace('%', "x")));
    };
    // The last lane fills the rest.
    let swizzle = Lane::ALL.map(|position| *lanes.get(position.index()).or(lanes.last()).unwrap_or(&position));
    Ok(Source { register, relative, swizzle: Swizzle::new(swizzle), modifier })
}

fn has_modifier(version: Version, modifier: SourceModifier) -> bool {
    use SourceModifier as Modifier;
    match modifier {
        Modifier::None | Modifier::Negate => true,
        Modifier::Not => version.tenths() >= 20,
        Modifier::Absolute | Modifier::NegatedAbsolute => version.tenths() >= 29,
        Modifier::Double | Modifier::NegatedDouble | Modifier::DivideByZ | Modifier::DivideByW => {
            version.tenths() == 14
        }
        _ => version.is_pixel() && version.tenths() < 20,
    }
}
