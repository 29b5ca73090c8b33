//! The types inside buffers, as the annotations of a module have them.

use hlslc_base::{IdVec, define_id};
use hlslc_interface::REGISTER_BYTES;
use smallvec::SmallVec;

use super::element::Component;

define_id! {
    /// A struct refers only to those with smaller ids.
    pub struct StructId;
}

/// A type that is no array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaf {
    Scalar(Component),
    Vector(Component, u8),
    Matrix { component: Component, rows: u8, columns: u8, is_row_major: bool },
    Struct(StructId),
}

impl Leaf {
    /// The type of its numbers, how many vectors hold them, and the length of each.
    pub fn vectors(self) -> Result<(Component, u32, u32), StructId> {
        Ok(match self {
            Self::Scalar(component) => (component, 1, 1),
            Self::Vector(component, length) => (component, 1, length.into()),
            Self::Matrix { component, rows, columns, is_row_major: true } => (component, rows.into(), columns.into()),
            Self::Matrix { component, rows, columns, .. } => (component, columns.into(), rows.into()),
            Self::Struct(id) => return Err(id),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    pub leaf: Leaf,
    /// Those of an array, outermost first.
    pub lengths: SmallVec<[u32; 2]>,
}

type Structs = IdVec<StructId, Struct>;

/// A type of minimum precision takes a word in any buffer.
fn bytes(component: Component, is_native: bool) -> u32 {
    if is_native { component.bits() / 8 } else { component.bits().max(32) / 8 }
}

impl Shape {
    /// The elements of an array, or else 1.
    pub fn count(&self) -> u32 {
        self.lengths.iter().fold(1, |count, &length| length.saturating_mul(count))
    }

    /// The size of one element in a constant buffer, without the padding after it.
    pub fn leaf_size(&self, structs: &Structs, is_native: bool) -> u32 {
        match self.leaf.vectors() {
            Ok((component, count, length)) => {
                let vector = length * bytes(component, is_native);
                (count - 1) * vector.next_multiple_of(REGISTER_BYTES) + vector
            }
            Err(id) => structs[id].size,
        }
    }

    /// The size of the whole likewise.
    pub fn size(&self, structs: &Structs, is_native: bool) -> u32 {
        let leaf = self.leaf_size(structs, is_native);
        let stride = leaf.checked_next_multiple_of(REGISTER_BYTES).unwrap_or(leaf);
        stride.saturating_mul(self.count().saturating_sub(1)).saturating_add(leaf)
    }

    /// The size and the alignment of one element in a structured buffer.
    pub fn tight_leaf(&self, structs: &Structs, is_native: bool) -> (u32, u32) {
        match self.leaf.vectors() {
            Ok((component, count, length)) => {
                (count * length * bytes(component, is_native), bytes(component, is_native))
            }
            Err(id) => (structs[id].tight_size, structs[id].alignment),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// A base has the name of its type, and the word that holds bit fields has none.
    pub name: String,
    pub shape: Shape,
    /// In a constant buffer, from the start of the struct.
    pub offset: u32,
    /// The same in a structured buffer. [`Struct::new`] sets it.
    pub tight_offset: u32,
    /// It is a variable of a constant or texture buffer, and the code reads it.
    pub is_used: bool,
    pub bit_fields: Vec<BitField>,
}

impl Field {
    pub fn new(name: impl Into<String>, shape: Shape, offset: u32) -> Self {
        Self { name: name.into(), shape, offset, tight_offset: 0, is_used: false, bit_fields: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BitField {
    pub name: String,
    pub component: Component,
    /// In bits, from the lowest.
    pub offset: u32,
    pub width: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Struct {
    /// That of its type in the module: `struct.Light`, `hostlayout.$Globals`.
    pub name: String,
    /// In a constant buffer, without padding at its end.
    pub size: u32,
    pub fields: Vec<Field>,
    /// In a structured buffer.
    pub tight_size: u32,
    pub alignment: u32,
}

impl Struct {
    /// What DXC puts before the name of a struct whose type in a buffer is not its type in code.
    pub const HOST_LAYOUT: &str = "hostlayout.";

    pub fn new(name: String, size: u32, mut fields: Vec<Field>, earlier: &Structs, is_native: bool) -> Self {
        let align = |offset: u32, alignment| offset.checked_next_multiple_of(alignment).unwrap_or(offset);
        let (mut end, mut alignment) = (0, 1);
        for field in &mut fields {
            let (size, own) = field.shape.tight_leaf(earlier, is_native);
            (field.tight_offset, alignment) = (align(end, own), own.max(alignment));
            end = field.tight_offset.saturating_add(size.saturating_mul(field.shape.count()));
        }
        Self { name, size, fields, tight_size: align(end, alignment), alignment }
    }

    /// Its name in the source.
    pub fn source_name(&self) -> &str {
        let name = self.name.strip_prefix(Self::HOST_LAYOUT).unwrap_or(&self.name);
        name.strip_prefix("struct.").or(name.strip_prefix("class.")).unwrap_or(name)
    }
}
