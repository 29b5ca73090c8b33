//! Lists the variables of buffers, as declarations in a comment.

use std::fmt::{self, Formatter};

use hlslc_interface::{Type, TypeClass, TypeId, Variable};

use crate::dxbc::Reflection;
use crate::dxbc::reflection::SCALARS;

/// The column at which offsets are shown.
const NOTE_COLUMN: usize = 40;
/// Structs that share members can describe exponentially many. The listing stops naming them here.
const MOST_MEMBERS: usize = 1 << 16;

pub fn definitions(f: &mut Formatter<'_>, reflection: &Reflection) -> fmt::Result {
    if reflection.buffers.is_empty() {
        return Ok(());
    }
    writeln!(f, "// Buffer Definitions: \n//")?;
    let mut lister = Lister { f, reflection, members_left: MOST_MEMBERS };
    for buffer in &reflection.buffers {
        writeln!(lister.f, "// {} {}\n// {{\n//", buffer.kind.name(), buffer.name)?;
        for (position, (variable, &is_used)) in buffer.layout.variables.iter().zip(&buffer.used).enumerate() {
            lister.separate(position, variable.ty, 0)?;
            lister.variable(variable, is_used)?;
        }
        writeln!(lister.f, "//\n// }}\n//")?;
    }
    writeln!(f, "//")
}

struct Lister<'a, 'f> {
    f: &'a mut Formatter<'f>,
    reflection: &'a Reflection,
    members_left: usize,
}

impl Lister<'_, '_> {
    /// An empty line stands before a struct, unless that comes first.
    fn separate(&mut self, position: usize, id: TypeId, depth: usize) -> fmt::Result {
        if position > 0 && has_members(&self.reflection.types[id]) {
            writeln!(self.f, "//   {:1$}", "", 4 * depth)?;
        }
        Ok(())
    }

    fn variable(&mut self, variable: &Variable, is_used: bool) -> fmt::Result {
        self.declaration(variable.ty, &variable.name, variable.offset, 0)?;
        writeln!(self.f, " Size: {:5}{}", variable.size, if is_used { "" } else { " [unused]" })?;
        for (line, bytes) in variable.default.iter().flat_map(|default| default.chunks(16)).enumerate() {
            self.f.write_str(if line == 0 { "//      = " } else { "//        " })?;
            bytes.as_chunks().0.iter().try_for_each(|&word| write!(self.f, "{:#010x} ", u32::from_le_bytes(word)))?;
            writeln!(self.f)?;
        }
        Ok(())
    }

    /// Writes up to the end of the offset.
    fn declaration(&mut self, id: TypeId, name: &str, offset: u32, depth: usize) -> fmt::Result {
        let ty = &self.reflection.types[id];
        let margin = format!("//   {:1$}", "", 4 * depth);
        let start = if has_members(ty) {
            writeln!(self.f, "{}\n{margin}{{\n{margin}    ", format!("{margin}struct {}", ty.name).trim_end())?;
            for (position, member) in ty.members.iter().enumerate() {
                let Some(left) = self.members_left.checked_sub(1) else { break };
                self.members_left = left;
                self.separate(position, member.ty, depth + 1)?;
                self.declaration(member.ty, &member.name, offset.wrapping_add(member.offset), depth + 1)?;
                writeln!(self.f)?;
            }
            writeln!(self.f, "//")?;
            "}".to_owned()
        } else {
            type_name(ty)
        };
        let length = if ty.elements <= 1 { String::new() } else { format!("[{}]", ty.elements) };
        write!(self.f, "{:NOTE_COLUMN$}// Offset: {offset:4}", format!("{margin}{start} {name}{length};"))
    }
}

fn has_members(ty: &Type) -> bool {
    matches!(ty.class, TypeClass::Struct | TypeClass::InterfaceClass)
}

/// How HLSL spells a type that is no struct.
pub fn type_name(ty: &Type) -> String {
    let scalar = SCALARS.iter().find(|row| row.0 == ty.scalar).map_or(&*ty.name, |row| row.2);
    match ty.class {
        TypeClass::Vector => format!("{scalar}{}", ty.columns),
        TypeClass::RowMajorMatrix => format!("row_major {scalar}{}x{}", ty.rows, ty.columns),
        TypeClass::ColumnMajorMatrix => format!("{scalar}{}x{}", ty.rows, ty.columns),
        TypeClass::InterfacePointer => format!("interface {scalar}"),
        _ => scalar.to_owned(),
    }
}
