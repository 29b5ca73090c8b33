//! Reads the text of a root signature. Letter case does not matter, and settings come in any order.

use std::fmt::Display;

use hlslc_base::source::Location;
use hlslc_diagnostics::message::root_signature as message;
use hlslc_diagnostics::{Diagnostic, Leniency};
use hlslc_interface::RegisterClass;

use super::model::{Parameter, ParameterKind, Range, RootSignature, StaticSampler, UNSPECIFIED, Version};
use super::names::{self, Form, Names, SAMPLER_STATES, SPACE, Series, Setting, VISIBILITY};

type Result<T> = std::result::Result<T, Diagnostic>;

const CLASSES: [(&str, RegisterClass); 4] = [
    ("CBV", RegisterClass::ConstantBuffer),
    ("SRV", RegisterClass::Texture),
    ("UAV", RegisterClass::View),
    ("Sampler", RegisterClass::Sampler),
];

impl RootSignature {
    /// Also validates it. Any leniency allows DXC's newer names, and DXC's own brings its checks too.
    pub fn parse(text: &str, version: Version, leniency: Leniency, at: Location) -> Result<Self> {
        let mut parser = Parser { word: "", rest: text, version, leniency, at };
        parser.next();
        let mut signature = Self { version, flags: 0, parameters: Vec::new(), samplers: Vec::new() };
        let mut has_flags = false;
        while !parser.word.is_empty() {
            let name = parser.next();
            parser.expect("(")?;
            if name.eq_ignore_ascii_case("RootFlags") {
                if std::mem::replace(&mut has_flags, true) {
                    return Err(message::repeated(at, "RootFlags"));
                }
                signature.flags = parser.value(Form::Flags(names::ROOT_FLAGS))?;
                parser.expect(")")?;
            } else if name.eq_ignore_ascii_case("StaticSampler") {
                signature.samplers.push(parser.sampler()?);
            } else {
                signature.parameters.push(parser.parameter(name)?);
            }
            if !parser.word.is_empty() {
                parser.expect(",")?;
            }
        }
        signature.validate(leniency == Leniency::Dxc, at).map(|()| signature)
    }
}

struct Parser<'a> {
    /// The next word or sign. It is empty at the end.
    word: &'a str,
    rest: &'a str,
    version: Version,
    leniency: Leniency,
    at: Location,
}

fn find<T: Copy>(names: &[(&str, T)], word: &str) -> Option<T> {
    names.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|&(_, value)| value)
}

/// What follows a prefix.
fn after<'a>(prefix: &str, word: &'a str) -> Option<&'a str> {
    let (start, rest) = word.split_at_checked(prefix.len())?;
    if start.eq_ignore_ascii_case(prefix) { Some(rest) } else { None }
}

impl<'a> Parser<'a> {
    /// What `word` was `found` to be, or else the error that names what was expected.
    fn expected<T>(&self, found: Option<T>, word: &str, expected: impl Display) -> Result<T> {
        match found {
            Some(found) => Ok(found),
            None if word.is_empty() => Err(message::ends_early(self.at, expected)),
            None => Err(message::unexpected(self.at, word, expected)),
        }
    }

    fn next(&mut self) -> &'a str {
        let rest = self.rest.trim_ascii_start();
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'+' | b'-');
        let length = rest.bytes().take_while(is_part).count().max(rest.chars().next().map_or(0, char::len_utf8));
        self.rest = &rest[length..];
        std::mem::replace(&mut self.word, &rest[..length])
    }

    fn accept(&mut self, sign: &str) -> bool {
        self.word == sign && self.next() == sign
    }

    fn expect(&mut self, sign: &str) -> Result<()> {
        if self.accept(sign) { Ok(()) } else { self.expected(None, self.word, format_args!("'{sign}'")) }
    }

    /// The number that `word` was `found` to name.
    fn named(&self, found: Option<u32>, word: &str, example: impl Display) -> Result<u32> {
        let number = self.expected(found, word, format_args!("a name such as {example}"))?;
        let is_newer = || names::NEWER.iter().any(|part| word.to_ascii_uppercase().contains(part));
        if self.leniency == Leniency::None && is_newer() { Err(message::newer_name(self.at, word)) } else { Ok(number) }
    }

    fn one_of(&mut self, names: Names) -> Result<u32> {
        let word = self.next();
        self.named(find(names, word), word, names[0].0)
    }

    fn value(&mut self, form: Form) -> Result<u32> {
        match form {
            Form::OneOf(Series(prefix, first, ends)) => {
                let word = self.next();
                let rest = after(prefix, word).unwrap_or_default();
                let found = (first..).zip(ends).find(|(_, end)| rest.eq_ignore_ascii_case(end));
                self.named(found.map(|(number, _)| number), word, format_args!("{prefix}{}", ends[0]))
            }
            Form::Flags(_) if self.accept("0") => Ok(0),
            Form::Flags(names) => {
                let mut flags = self.one_of(names)?;
                while self.accept("|") {
                    flags |= self.one_of(names)?;
                }
                Ok(flags)
            }
            Form::Integer(most, names) => {
                let word = self.next();
                let number = find(names, word).or(word.parse().ok().filter(|&number| number <= most));
                self.expected(number, word, format_args!("a number up to {most}"))
            }
            Form::Float => {
                let word = self.next();
                let number = word.trim_end_matches(['f', 'F']).parse::<f32>().ok().filter(|number| number.is_finite());
                self.expected(number.map(f32::to_bits), word, "a number")
            }
            Form::Filter => {
                let word = self.next();
                let filter = names::FILTER_REDUCTIONS.iter().find_map(|(reduction, number)| {
                    Some(number + find(names::FILTER_MODES, after(reduction, after("FILTER_", word)?)?)?)
                });
                self.expected(filter, word, "a name such as FILTER_ANISOTROPIC")
            }
        }
    }

    /// One register and some settings, up to the closing bracket.
    fn arguments<const N: usize>(&mut self, class: RegisterClass, settings: [Setting; N]) -> Result<(u32, [u32; N])> {
        let (mut register, mut values, letter) = (None, [None; N], class.letter());
        loop {
            let word = self.next();
            let given = match settings.iter().position(|(name, ..)| name.eq_ignore_ascii_case(word)) {
                Some(at) if settings[at].0 == "flags" && self.version == Version::V1_0 => {
                    return Err(message::flags_need_1_1(self.at));
                }
                Some(at) => {
                    self.expect("=")?;
                    values[at].replace(self.value(settings[at].1)?)
                }
                None => {
                    let number =
                        word.strip_prefix([letter, letter.to_ascii_uppercase()]).and_then(|it| it.parse().ok());
                    register.replace(self.expected(number, word, format_args!("a setting or a '{letter}' register"))?)
                }
            };
            if given.is_some() {
                return Err(message::repeated(self.at, format_args!("'{word}'")));
            }
            if !self.accept(",") {
                self.expect(")")?;
                let register = register.ok_or_else(|| message::no_register(self.at, letter))?;
                return Ok((register, std::array::from_fn(|at| values[at].unwrap_or(settings[at].2))));
            }
        }
    }

    fn parameter(&mut self, name: &str) -> Result<Parameter> {
        if name.eq_ignore_ascii_case("DescriptorTable") {
            return self.table();
        }
        if name.eq_ignore_ascii_case("RootConstants") {
            let count = ("num32BitConstants", Form::Integer(UNSPECIFIED - 1, &[]), UNSPECIFIED);
            let (register, [count, space, visibility]) =
                self.arguments(RegisterClass::ConstantBuffer, [count, SPACE, VISIBILITY])?;
            let parameter = Parameter { visibility, kind: ParameterKind::Constants { register, space, count } };
            return if count == UNSPECIFIED { Err(message::no_constant_count(self.at)) } else { Ok(parameter) };
        }
        let class = self.expected(find(&CLASSES[..3], name), name, "a root parameter")?;
        let flags = ("flags", Form::Flags(names::DESCRIPTOR_FLAGS), 0);
        let (register, [flags, space, visibility]) = self.arguments(class, [flags, SPACE, VISIBILITY])?;
        let range = Range { flags, ..Range::single(class, register, space) };
        Ok(Parameter { visibility, kind: ParameterKind::Descriptor(range) })
    }

    fn table(&mut self) -> Result<Parameter> {
        const SETTINGS: [Setting; 4] = [
            ("numDescriptors", Form::Integer(u32::MAX, &[("unbounded", UNSPECIFIED)]), 1),
            SPACE,
            ("flags", Form::Flags(names::RANGE_FLAGS), 0),
            ("offset", Form::Integer(u32::MAX, &[("DESCRIPTOR_RANGE_OFFSET_APPEND", UNSPECIFIED)]), UNSPECIFIED),
        ];
        let (mut ranges, mut visibility) = (Vec::new(), None);
        while self.word != ")" {
            let word = self.next();
            if word.eq_ignore_ascii_case(VISIBILITY.0) {
                self.expect("=")?;
                if visibility.replace(self.value(VISIBILITY.1)?).is_some() && self.leniency == Leniency::Dxc {
                    return Err(message::repeated(self.at, format_args!("'{word}'")));
                }
            } else {
                let class = self.expected(find(&CLASSES, word), word, "CBV, SRV, UAV or Sampler")?;
                self.expect("(")?;
                let (register, [count, space, flags, offset]) = self.arguments(class, SETTINGS)?;
                ranges.push(Range { class, register, count, space, flags, offset });
            }
            if !self.accept(",") {
                break;
            }
        }
        let visibility = visibility.unwrap_or(VISIBILITY.2);
        self.expect(")").map(|()| Parameter { visibility, kind: ParameterKind::Table(ranges) })
    }

    fn sampler(&mut self) -> Result<StaticSampler> {
        let mut settings = [SPACE; SAMPLER_STATES.len() + 2];
        settings[1] = VISIBILITY;
        settings[2..].copy_from_slice(&SAMPLER_STATES);
        let (register, [space, visibility, states @ ..]) = self.arguments(RegisterClass::Sampler, settings)?;
        Ok(StaticSampler { states, register, space, visibility })
    }
}
