//! Spells operands.

use std::fmt::{self, Display, Formatter};

use hlslc_interface::Precision;
use hlslc_target::Model;

use crate::dxbc::{Index, Modifier, Operand, OperandType, RegisterKind, Selection};

pub struct Spelled<'a> {
    pub operand: &'a Operand,
    pub ty: OperandType,
    pub model: Model,
    /// What the instruction converts it to.
    pub computed_in: Precision,
}

impl<'a> Spelled<'a> {
    pub fn new(operand: &'a Operand, ty: OperandType, model: Model) -> Self {
        Self { operand, ty, model, computed_in: operand.precision }
    }
}

impl Display for Spelled<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let operand = self.operand;
        f.write_str(operand.modifier.name())?;
        match operand.kind {
            RegisterKind::Immediate32 => literal(f, operand.literal_words(), self.ty)?,
            RegisterKind::Immediate64 => doubles(f, operand.literal_words())?,
            _ => register(f, operand, self.model)?,
        }
        if matches!(operand.modifier, Modifier::Absolute | Modifier::NegatedAbsolute) {
            f.write_str("|")?;
        }
        let name = |precision: Precision| if precision == Precision::Full { "def32" } else { precision.name() };
        if operand.precision != self.computed_in {
            write!(f, " {{{} as {}}}", name(operand.precision), name(self.computed_in))?;
        } else if operand.precision != Precision::Full {
            write!(f, " {{{}}}", operand.precision.name())?;
        }
        if operand.non_uniform { f.write_str(" { nonuniform }") } else { Ok(()) }
    }
}

/// Shader model 5.1 names a range of bindings in capitals.
pub fn file_name(kind: RegisterKind, model: Model) -> &'static str {
    match kind {
        RegisterKind::Sampler if model >= Model::V5_1 => "S",
        RegisterKind::Resource if model >= Model::V5_1 => "T",
        RegisterKind::View if model >= Model::V5_1 => "U",
        RegisterKind::ConstantBuffer if model >= Model::V5_1 => "CB",
        _ => kind.name(),
    }
}

fn register(f: &mut Formatter<'_>, operand: &Operand, model: Model) -> fmt::Result {
    f.write_str(file_name(operand.kind, model))?;
    let has_number = match operand.kind {
        RegisterKind::Input => operand.indexes().len() == 1,
        RegisterKind::InputControlPoint
        | RegisterKind::OutputControlPoint
        | RegisterKind::ImmediateConstantBuffer
        | RegisterKind::This => false,
        _ => true,
    };
    for (position, Index { offset, relative }) in operand.indexes().enumerate() {
        match relative {
            None if position == 0 && has_number => write!(f, "{offset}")?,
            None => write!(f, "[{offset}]")?,
            Some(relative) => {
                write!(f, "[{} + {offset}]", Spelled::new(&relative.operand(), OperandType::Uint, model))?;
            }
        }
    }
    match operand.selection {
        Selection::Mask(mask) if mask.count() > 0 => write!(f, ".{mask}"),
        Selection::Swizzle(swizzle) => write!(f, ".{swizzle}"),
        Selection::Lane(lane) => write!(f, ".{}", lane.letter()),
        Selection::None | Selection::Scalar | Selection::Mask(_) => Ok(()),
    }
}

fn literal(f: &mut Formatter<'_>, words: &[u32], ty: OperandType) -> fmt::Result {
    let separator = if ty == OperandType::Untyped { "," } else { ", " };
    let spell = |&word: &u32| if f.alternate() { format!("{word:#010x}") } else { number(word, ty) };
    let words: Vec<_> = words.iter().map(spell).collect();
    write!(f, "l({})", words.join(separator))
}

fn doubles(f: &mut Formatter<'_>, words: &[u32]) -> fmt::Result {
    let value = |&[low, high]: &[u32; 2]| format!("{:.6}l", f64::from_bits(u64::from(high) << 32 | u64::from(low)));
    write!(f, "d({})", words.as_chunks().0.iter().map(value).collect::<Vec<_>>().join(", "))
}

/// Untyped bits are shown as a float if they make an ordinary one.
pub fn number(bits: u32, ty: OperandType) -> String {
    /// fxc shows larger integers in hexadecimal.
    const LARGEST_DECIMAL: u32 = 10_000;
    let float = f32::from_bits(bits);
    let is_float = match ty {
        OperandType::Float => float.is_finite(),
        OperandType::Untyped => float.is_normal(),
        OperandType::Int | OperandType::Uint | OperandType::Double => false,
    };
    if is_float {
        format!("{float:.6}")
    } else if (bits as i32).unsigned_abs() <= LARGEST_DECIMAL {
        (bits as i32).to_string()
    } else {
        format!("{bits:#010x}")
    }
}
