//! The text of types, constants, names and attributes.

use std::fmt::{self, Display, Formatter, from_fn};

use crate::attribute::{Attribute, AttributeKind};
use crate::instruction::ValueId;
use crate::module::Module;
use crate::types::{Type, TypeId};
use crate::value::{Constant, ValueKind};

/// By their numbers in the bitcode, from 1.
const ATTRIBUTE_NAMES: &str = "align alwaysinline byval inlinehint inreg minsize naked nest noalias nobuiltin nocapture \
    noduplicate noimplicitfloat noinline nonlazybind noredzone noreturn nounwind optsize readnone readonly returned \
    returns_twice signext alignstack ssp sspreq sspstrong sret sanitize_address sanitize_thread sanitize_memory uwtable \
    zeroext builtin cold optnone inalloca nonnull jumptable dereferenceable dereferenceable_or_null convergent \
    safestack argmemonly";

pub fn joined<T: Display>(items: impl IntoIterator<Item = T> + Clone, separator: &str) -> impl Display {
    from_fn(move |f| {
        let mut items = items.clone().into_iter().enumerate();
        items.try_for_each(|(index, item)| write!(f, "{}{item}", if index == 0 { "" } else { separator }))
    })
}

pub fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

pub fn quoted(bytes: impl IntoIterator<Item = u8> + Clone) -> impl Display {
    let character = |byte: u8| {
        from_fn(move |f| match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => write!(f, "{}", byte as char),
            _ => write!(f, "\\{byte:02X}"),
        })
    };
    from_fn(move |f| {
        f.write_str("\"")?;
        bytes.clone().into_iter().try_for_each(|byte| character(byte).fmt(f))?;
        f.write_str("\"")
    })
}

/// A name, in quotes if it needs them.
pub fn name(text: &str) -> impl Display {
    let plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte))
        && text.starts_with(|first: char| !first.is_ascii_digit());
    from_fn(move |f| if plain { f.write_str(text) } else { quoted(text.bytes()).fmt(f) })
}

/// Spells the things of a module that need no numbering.
#[derive(Clone, Copy)]
pub struct Text<'a>(pub &'a Module);

impl Text<'_> {
    pub fn ty(self, ty: TypeId) -> impl Display {
        from_fn(move |f| self.write_type(ty, f))
    }

    /// What a named struct stands for.
    pub fn definition(self, ty: TypeId) -> impl Display {
        from_fn(move |f| match self.0[ty] {
            Type::Struct { fields, .. } => {
                self.write_fields(ty, self.0.types[fields].iter().map(|&field| self.ty(field)), f)
            }
            _ => f.write_str("opaque"),
        })
    }

    /// A constant, a global or a function, after its type.
    pub fn typed(self, value: ValueId) -> impl Display {
        from_fn(move |f| write!(f, "{} {}", self.ty(self.0[value].ty), self.value(value)))
    }

    pub fn value(self, value: ValueId) -> impl Display {
        from_fn(move |f| match self.0[value].kind {
            ValueKind::Constant(constant) => self.write_constant(self.0[value].ty, constant, f),
            ValueKind::Global(id) if self.0[self.0[id].name].is_empty() => write!(f, "@{}", id.index()),
            ValueKind::Global(id) => write!(f, "@{}", name(&self.0[self.0[id].name])),
            ValueKind::Function(id) => write!(f, "@{}", name(&self.0[self.0[id].name])),
            ValueKind::Argument(_) | ValueKind::Instruction(_) => f.write_str("<badref>"),
        })
    }

    /// The type that a pointer points to.
    pub fn pointee(self, pointer: ValueId) -> impl Display {
        self.ty(self.0.types.pointee(self.0[pointer].ty).map_or(TypeId::VOID, |(to, _)| to))
    }

    pub fn attribute(self, attribute: Attribute) -> impl Display {
        let name = |kind: u8| ATTRIBUTE_NAMES.split(' ').nth(usize::from(kind).wrapping_sub(1)).unwrap_or("unknown");
        from_fn(move |f| match attribute.kind {
            AttributeKind::Flag(kind) => f.write_str(name(kind)),
            AttributeKind::Number(kind, value) if name(kind) == "align" => write!(f, "align {value}"),
            AttributeKind::Number(kind, value) => write!(f, "{}({value})", name(kind)),
            AttributeKind::Text { key, value: None } => write!(f, "\"{}\"", &self.0[key]),
            AttributeKind::Text { key, value: Some(value) } => write!(f, "\"{}\"=\"{}\"", &self.0[key], &self.0[value]),
        })
    }

    fn write_type(self, ty: TypeId, f: &mut Formatter) -> fmt::Result {
        match self.0[ty] {
            Type::Void => f.write_str("void"),
            Type::Label => f.write_str("label"),
            Type::Metadata => f.write_str("metadata"),
            Type::Half => f.write_str("half"),
            Type::Float => f.write_str("float"),
            Type::Double => f.write_str("double"),
            Type::Int { bits } => write!(f, "i{bits}"),
            Type::Pointer { to, space: 0 } => write!(f, "{}*", self.ty(to)),
            Type::Pointer { to, space } => write!(f, "{} addrspace({space})*", self.ty(to)),
            Type::Array { element, length } => write!(f, "[{length} x {}]", self.ty(element)),
            Type::Vector { element, length } => write!(f, "<{length} x {}>", self.ty(element)),
            Type::Struct { name: Some(own), .. } | Type::Opaque { name: own } => write!(f, "%{}", name(&self.0[own])),
            Type::Struct { name: None, .. } => self.definition(ty).fmt(f),
            Type::Function { result, parameters } => {
                write!(
                    f,
                    "{} ({})",
                    self.ty(result),
                    joined(self.0.types[parameters].iter().map(|&ty| self.ty(ty)), ", ")
                )
            }
        }
    }

    fn write_fields(
        self,
        ty: TypeId,
        fields: impl ExactSizeIterator<Item: Display> + Clone,
        f: &mut Formatter,
    ) -> fmt::Result {
        let (packed, space) = (matches!(self.0[ty], Type::Struct { packed: true, .. }), when(fields.len() > 0, " "));
        write!(f, "{}{{{space}{}{space}}}{}", when(packed, "<"), joined(fields, ", "), when(packed, ">"))
    }

    fn write_members(
        self,
        ty: TypeId,
        members: impl ExactSizeIterator<Item: Display> + Clone,
        f: &mut Formatter,
    ) -> fmt::Result {
        match self.0[ty] {
            Type::Array { .. } => write!(f, "[{}]", joined(members, ", ")),
            Type::Vector { .. } => write!(f, "<{}>", joined(members, ", ")),
            _ => self.write_fields(ty, members, f),
        }
    }

    fn write_constant(self, ty: TypeId, constant: Constant, f: &mut Formatter) -> fmt::Result {
        let module = self.0;
        let typed = |list| module.constant_operands(list).iter().map(|&operand| self.typed(operand));
        match constant {
            Constant::Undef => f.write_str("undef"),
            Constant::Null if module.types.pointee(ty).is_some() => f.write_str("null"),
            Constant::Null => f.write_str("zeroinitializer"),
            Constant::Scalar(bits) => self.write_scalar(ty, bits, f),
            Constant::Aggregate(_) => self.write_members(ty, typed(&constant), f),
            Constant::Data(elements) if matches!(module[ty], Type::Array { element: TypeId::I8, .. }) => {
                write!(f, "c{}", quoted(module[elements].iter().map(|&byte| byte as u8)))
            }
            Constant::Data(elements) => {
                let element = module.types.member(ty, 0).expect("data has elements");
                let member = |&bits: &u64| {
                    from_fn(move |f| write!(f, "{} ", self.ty(element)).and(self.write_scalar(element, bits, f)))
                };
                let members: Vec<_> = module[elements].iter().map(member).collect();
                self.write_members(ty, members.iter(), f)
            }
            Constant::Cast { op, value } => write!(f, "{} ({} to {})", op.name(), self.typed(value), self.ty(ty)),
            Constant::Gep { inbounds, operands } => {
                let (inbounds, pointee) = (when(inbounds, " inbounds"), self.pointee(module[operands][0]));
                write!(f, "getelementptr{inbounds} ({pointee}, {})", joined(typed(&constant), ", "))
            }
        }
    }

    fn write_scalar(self, ty: TypeId, bits: u64, f: &mut Formatter) -> fmt::Result {
        let number = match ty {
            TypeId::I1 => return write!(f, "{}", bits != 0),
            TypeId::HALF => return write!(f, "0xH{bits:04X}"),
            TypeId::FLOAT => f32::from_bits(bits as u32).into(),
            TypeId::DOUBLE => f64::from_bits(bits),
            _ => return write!(f, "{}", self.0.types.signed(ty, bits)),
        };
        // Six decimals if they give the number back, and else the bits of a double.
        let decimal = format!("{number:.6e}");
        match decimal.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
            Some((digits, exponent)) if decimal.parse() == Ok(number) => write!(f, "{digits}e{exponent:+03}"),
            _ => write!(f, "0x{:X}", number.to_bits()),
        }
    }
}
