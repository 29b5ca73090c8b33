//! The layouts of the buffers, and the table of bindings.

use std::fmt::{self, Formatter};

use hlslc_interface::{ComponentType, RegisterClass};

use crate::description::{Component, Description, Kind, Leaf, Range, Shape};

/// The column of a line's comment.
const WIDTH: usize = 53;
const INDENT: usize = 4;

fn ranges(description: &Description) -> impl Iterator<Item = &Range> {
    use RegisterClass::{ConstantBuffer, Sampler, Texture, View};
    [ConstantBuffer, Sampler, Texture, View].into_iter().flat_map(|class| description.ranges_of(class))
}

pub fn write_definitions(description: &Description, f: &mut Formatter<'_>) -> fmt::Result {
    writeln!(f, ";\n; Buffer Definitions:\n;")?;
    for range in ranges(description) {
        let is_tight = range.ty.kind == Kind::StructuredBuffer;
        let title = match range.ty.kind {
            Kind::ConstantBuffer => "cbuffer",
            Kind::TextureBuffer => "tbuffer",
            Kind::StructuredBuffer => "Resource bind info for",
            _ => continue,
        };
        writeln!(f, "; {title} {}\n; {{\n;", range.name)?;
        let (mut writer, size) = (Writer { description, is_tight, f }, Some(range.ty.size));
        match range.layout {
            Some(id) if is_tight => {
                writer.field("$Element", &description.structs[id].fields[0].shape, (0, size), INDENT - 1)?
            }
            Some(id) => writer.field(
                &range.name,
                &Shape { leaf: Leaf::Struct(id), lengths: [][..].into() },
                (0, size),
                INDENT - 1,
            )?,
            None if range.ty.kind == Kind::TextureBuffer => writeln!(f, ";   (type annotation not present)\n;")?,
            None => writeln!(f, ";   [{} x i8] (type annotation not present)\n;", range.ty.size)?,
        }
        writeln!(f, "; }}\n;")?;
    }
    Ok(())
}

struct Writer<'a, 'b> {
    description: &'a Description,
    is_tight: bool,
    f: &'a mut Formatter<'b>,
}

impl Writer<'_, '_> {
    /// Only the outermost has a size.
    fn field(&mut self, name: &str, shape: &Shape, (offset, size): (u32, Option<u32>), indent: usize) -> fmt::Result {
        let array = if shape.lengths.is_empty() { String::new() } else { format!("[{}]", shape.count()) };
        let scalar = |component| type_name(component, self.description.flags.is_native());
        let text = match shape.leaf {
            Leaf::Scalar(component) => format!("{} {name}{array};", scalar(component)),
            Leaf::Vector(component, length) => format!("{}{length} {name}{array};", scalar(component)),
            Leaf::Matrix { component, rows, columns, is_row_major } => {
                let majority = if is_row_major { "row_major" } else { "column_major" };
                format!("{majority} {}{rows}x{columns} {name}{array};", scalar(component))
            }
            Leaf::Struct(id) => {
                let it = &self.description.structs[id];
                writeln!(self.f, ";{:indent$}struct {}\n;{0:indent$}{{\n;", "", it.name)?;
                if it.fields.is_empty() {
                    writeln!(self.f, ";{:indent$}    /* empty struct */", "")?;
                }
                for field in &it.fields {
                    let offset = offset.saturating_add(if self.is_tight { field.tight_offset } else { field.offset });
                    self.field(&field.name, &field.shape, (offset, None), indent + INDENT)?;
                }
                writeln!(self.f, ";{:indent$}", "")?;
                format!("}} {name}{array};{}", if array.is_empty() { "" } else { ";" })
            }
        };
        write!(self.f, ";{1:indent$}{text:<0$}; Offset:{offset:>5}", WIDTH.saturating_sub(indent), "")?;
        size.iter().try_for_each(|size| write!(self.f, " Size:{size:>6}"))?;
        writeln!(self.f, "{}", if size.is_some() || matches!(shape.leaf, Leaf::Struct(_)) { "\n;" } else { "" })
    }
}

fn type_name(component: Component, is_native: bool) -> String {
    let plain = match (component.plain(), is_native) {
        (ComponentType::Float16, true) => "half",
        (ComponentType::Float16, false) => "min16float",
        (ComponentType::Int16, true) => "int16_t",
        (ComponentType::Int16, false) => "min16i",
        (ComponentType::Uint16, true) => "uint16_t",
        (ComponentType::Uint16, false) => "min16ui",
        (ComponentType::Int64, _) => "int64_t",
        (ComponentType::Uint64, _) => "uint64_t",
        (word, _) => word.name(),
    };
    match (component, component.name().split_once('_')) {
        (Component::None, _) => "unknown".into(),
        (Component::Bool, _) => "bool".into(),
        (Component::PackedI8, _) => "int8_t_packed".into(),
        (Component::PackedU8, _) => "uint8_t_packed".into(),
        (_, Some((normalisation, _))) => format!("{normalisation}_{plain}"),
        (_, None) => plain.into(),
    }
}

pub fn write_bindings(description: &Description, f: &mut Formatter<'_>) -> fmt::Result {
    writeln!(f, ";\n; Resource Bindings:\n;")?;
    writeln!(f, "; Name                                 Type  Format         Dim      ID      HLSL Bind  Count")?;
    writeln!(f, "; ------------------------------ ---------- ------- ----------- ------- -------------- ------")?;
    for Range { name, id, space, first, extent, ty, .. } in ranges(description) {
        let (class, prefix) = match ty.class {
            RegisterClass::ConstantBuffer => ("cbuffer", "cb"),
            RegisterClass::Sampler => ("sampler", "s"),
            RegisterClass::Texture => ("texture", "t"),
            RegisterClass::View => ("UAV", "u"),
        };
        let access = if ty.has_counter {
            "r/w+cnt"
        } else if ty.is_view() {
            "r/w"
        } else {
            "r/o"
        };
        let (format, dimension) = match (ty.kind, ty.kind.dimension()) {
            (_, Some(dimension)) if ty.samples > 0 => {
                (ty.component.name(), &*format!("{}{}", dimension.name(), ty.samples))
            }
            (_, Some(dimension)) => (ty.component.name(), dimension.name()),
            (Kind::RawBuffer, _) => ("byte", access),
            (Kind::StructuredBuffer, _) => ("struct", access),
            (Kind::TextureBuffer, _) => ("u32", "tbuffer"),
            (Kind::AccelerationStructure, _) => ("i32", "ras"),
            (Kind::Feedback2D, _) => ("invalid", "fbtex2d"),
            (Kind::Feedback2DArray, _) => ("invalid", "fbtex2darray"),
            _ => ("NA", "NA"),
        };
        let id = format!("{}{id}", prefix.to_uppercase());
        let register = if *space == 0 { format!("{prefix}{first}") } else { format!("{prefix}{first},space{space}") };
        let count = extent.count().map_or("unbounded".into(), |count| count.to_string());
        writeln!(f, "; {name:<31}{class:>10}{format:>8}{dimension:>12}{id:>8}{register:>15}{count:>6}")?;
    }
    writeln!(f, ";")
}
