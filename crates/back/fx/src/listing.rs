//! The text form of an effect, which reads like its source.

use std::fmt::{self, Display, Formatter};

use hlslc_bytecode::{d3d9, dxbc};

use crate::model::{Assignment, Effect, Index, NO_ELEMENT, Parameter, Position, Shader, Source, Value};
use crate::pool::readable;
use crate::preshader::Preshader;
use crate::types::{Kind, Member, NumberType, Numeric, Shape, Type};

fn escaped(character: char) -> String {
    match character {
        '"' | '\\' | '\0'..='\x1f' | '\x7f'..='\u{9f}' => character.escape_debug().to_string(),
        _ => character.into(),
    }
}

fn indented(f: &mut Formatter<'_>, text: impl Display) -> fmt::Result {
    text.to_string().lines().try_for_each(|line| writeln!(f, "    {line}"))
}

/// `{`, each item on lines of its own, and `}`.
fn block<T: Display>(f: &mut Formatter<'_>, items: impl IntoIterator<Item = T>) -> fmt::Result {
    writeln!(f, "{{")?;
    items.into_iter().try_for_each(|item| indented(f, item))?;
    f.write_str("}")
}

fn annotations(f: &mut Formatter<'_>, all: &[Parameter]) -> fmt::Result {
    if all.is_empty() {
        return Ok(());
    }
    writeln!(f, " <")?;
    all.iter().try_for_each(|annotation| indented(f, annotation))?;
    f.write_str(">")
}

/// A keyword, a name, annotations and a block.
struct Headed<'a, T>(&'a str, &'a str, &'a [Parameter], Vec<T>);

impl<T: Display> Display for Headed<'_, T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.0, self.1)?;
        annotations(f, self.2)?;
        f.write_str(" ")?;
        block(f, &self.3)
    }
}

impl Display for Effect {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "// fx_{}_{}", self.model.major, self.model.minor)?;
        let buffer_of = |parameter: &Parameter| {
            if let Position::InBuffer { buffer, .. } = parameter.place { Some(buffer) } else { None }
        };
        for (index, buffer) in self.buffers.iter().enumerate() {
            let shared = if buffer.is_shared { "shared " } else { "" };
            let keyword = format!("{shared}{}buffer", if buffer.is_texture { 't' } else { 'c' });
            let register = buffer.register.map(|register| format!(" : register({register})")).unwrap_or_default();
            let members = self.parameters.iter().filter(|it| buffer_of(it) == Some(index)).collect();
            let name = buffer.name.clone() + &register;
            writeln!(f, "{} // {} bytes", Headed(&keyword, &name, &buffer.annotations, members), buffer.size)?;
        }
        self.parameters.iter().filter(|it| buffer_of(it).is_none()).try_for_each(|it| writeln!(f, "{it}"))?;
        for group in &self.groups {
            let techniques = group.techniques.iter().map(|technique| {
                let passes = technique.passes.iter();
                let passes = passes.map(|it| Headed("pass", &it.name, &it.annotations, it.states.iter().collect()));
                Headed("technique", &technique.name, &technique.annotations, passes.collect())
            });
            if group.name.is_empty() {
                techniques.into_iter().try_for_each(|technique| writeln!(f, "{technique}"))?;
            } else {
                writeln!(f, "{}", Headed("fxgroup", &group.name, &group.annotations, techniques.collect()))?;
            }
        }
        Ok(())
    }
}

/// Without the length of an array.
impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.kind {
            &Kind::Numeric(Numeric { scalar, shape, rows, columns }) => {
                let scalar = format!("{scalar:?}").to_lowercase();
                match shape {
                    Shape::Scalar => f.write_str(&scalar),
                    Shape::Vector => write!(f, "{scalar}{columns}"),
                    Shape::RowMajor => write!(f, "row_major {scalar}{rows}x{columns}"),
                    Shape::ColumnMajor => write!(f, "{scalar}{rows}x{columns}"),
                }
            }
            Kind::Struct { members, base, interfaces } => {
                write!(f, "struct {}", self.name)?;
                base.as_deref().into_iter().chain(interfaces).try_for_each(|base| write!(f, " : {}", base.name))?;
                f.write_str(" ")?;
                let member =
                    |it: &Member| format!("{}; // at {}", declarator(&it.ty, &it.name, &it.semantic), it.offset);
                block(f, members.iter().map(member))
            }
            Kind::Object(object) => write!(f, "{object:?}"),
            Kind::Interface => f.write_str(&self.name),
        }
    }
}

fn declarator(ty: &Type, name: &str, semantic: &str) -> String {
    let length = if ty.elements > 0 { format!("[{}]", ty.elements) } else { String::new() };
    format!("{ty} {name}{length}{}{semantic}", if semantic.is_empty() { "" } else { " : " })
}

fn number(scalar: NumberType, bits: u32) -> String {
    match scalar {
        NumberType::Float => format!("{:?}", f32::from_bits(bits)),
        NumberType::Int => (bits as i32).to_string(),
        NumberType::Uint => bits.to_string(),
        NumberType::Bool => (bits != 0).to_string(),
    }
}

impl Display for Parameter {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let shared = if self.is_shared { "shared " } else { "" };
        write!(f, "{shared}{}", declarator(&self.ty, &self.name, &self.semantic))?;
        annotations(f, &self.annotations)?;
        match &self.value {
            Value::Numbers(words) if words.iter().any(|&bits| bits != 0) => {
                let word = |&bits: &u32| {
                    if let Kind::Numeric(it) = self.ty.kind { number(it.scalar, bits) } else { format!("{bits:#x}") }
                };
                write!(f, " = {{ {} }}", words.iter().map(word).collect::<Vec<_>>().join(", "))?;
            }
            Value::Objects(sources) if self.ty.elements == 0 => {
                sources.iter().try_for_each(|only| write!(f, " = {only}"))?
            }
            Value::Objects(sources) => f.write_str(" = ").and_then(|()| block(f, sources))?,
            _ => {}
        }
        match self.place {
            Position::Anywhere => f.write_str(";"),
            Position::Register(register) => write!(f, "; // register {register}"),
            Position::InBuffer { offset, .. } => write!(f, "; // at {offset}, {} bytes", self.ty.size),
        }
    }
}

impl Display for Assignment {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let index = if self.index == 0 { String::new() } else { format!("[{}]", self.index) };
        write!(f, "{}{index} = {};", self.state.name, self.source)
    }
}

impl Display for Source {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("NULL"),
            Self::Constant(scalars) => {
                f.write_str(&scalars.iter().map(|&(scalar, bits)| number(scalar, bits)).collect::<Vec<_>>().join(", "))
            }
            Self::String(text) => write!(f, "\"{}\"", readable(text).chars().map(escaped).collect::<String>()),
            Self::Variable(name) => f.write_str(name),
            Self::Element(name, _) if name.is_empty() => f.write_str("NULL"),
            Self::Element(name, Index::Constant(NO_ELEMENT)) => f.write_str(name),
            Self::Element(name, Index::Constant(index)) => write!(f, "{name}[{index}]"),
            Self::Element(name, Index::Variable(index)) => write!(f, "{name}[{index}]"),
            Self::Element(name, Index::Expression(index)) => write!(f, "{name}[{}]", Self::Expression(index.clone())),
            Self::Expression(preshader) => f.write_str("preshader ").and_then(|()| block(f, [preshader])),
            Self::Shader(shader) => write!(f, "{shader}"),
            Self::States(states) => block(f, states),
        }
    }
}

impl Display for Shader {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let listing = match hlslc_container::Container::has_magic(&self.bytecode) {
            true => dxbc::Shader::read(&self.bytecode).map(|shader| shader.to_string()),
            false => d3d9::Shader::read(&self.bytecode).and_then(|shader| {
                let preshader = Preshader::of_shader(&shader)?.map(|it| format!("{}\n", Source::Expression(it)));
                Ok(format!("{}{shader}", preshader.unwrap_or_default()))
            }),
        };
        f.write_str("asm ")?;
        block(f, [listing.unwrap_or_else(|error| format!("// {error}"))])?;
        self.streams.iter().try_for_each(|stream| write!(f, " stream {stream:?}"))?;
        if self.streams.len() > 1 {
            write!(f, " rasterizing {}", self.rasterized_stream)?;
        }
        self.instances.iter().try_for_each(|(name, element)| write!(f, " with {name}[{element}]"))
    }
}
