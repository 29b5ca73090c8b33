//! Where the parts of a value lie in constant buffers and structured buffers. All figures are in bytes, and objects
//! take no room.

use crate::types::{Contents, Field, Majority, Numeric, Packed, ScalarType, Shape, StructId, TypeId, TypeKind, Types};

/// The size of a constant register.
pub const REGISTER: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    /// Constant and texture buffers. Nothing crosses a register. Array elements, structs, the vectors of a matrix and a
    /// change of precision start one.
    Registers,
    /// Structured buffers and groupshared memory. Each scalar is aligned to its own size.
    Tight,
    /// As `Tight`, with every matrix row-major. That is how fxc's `Load` reads a structured buffer.
    TightRows,
    /// The same with every matrix column-major, as `Load<T>` reads a raw buffer.
    TightColumns,
    /// Direct3D 9's constants. Every scalar, vector and field starts a register, and no scalar is less than a word.
    Spread,
}

impl Packed {
    pub fn get(self, packing: Packing) -> u32 {
        match packing {
            Packing::Registers => self.registers,
            Packing::Tight | Packing::TightRows | Packing::TightColumns => self.tight,
            Packing::Spread => self.spread,
        }
    }
}

/// Where the members so far end.
#[derive(Clone, Copy, Debug, Default)]
pub struct End {
    pub offset: u32,
    /// The precision of the numbers that may follow in the same register, if any may.
    open_to: Option<u8>,
}

impl End {
    /// Numbers may follow in the same register.
    pub(crate) fn open(offset: u32) -> Self {
        Self { offset, open_to: Some(32) }
    }
}

/// A type as a declaration lays it out in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub ty: TypeId,
    pub majority: Majority,
    pub packing: Packing,
}

impl Layout {
    /// The size, without padding after the last component.
    pub fn size(self, types: &Types) -> u32 {
        match types.kind(self.ty) {
            TypeKind::Numeric(numeric) => {
                let (vectors, vector_size) = self.vectors(numeric);
                // DXC measures the last vector of a matrix in words.
                let is_doubled = types.has_dxil_buffers
                    && self.packing == Packing::Registers
                    && numeric.shape.is_matrix()
                    && numeric.scalar.size() == 2;
                (vectors - 1) * self.padded(vector_size) + (vector_size << u8::from(is_doubled))
            }
            TypeKind::Array(array) => {
                let element = Self { ty: array.element, ..self }.size(types);
                self.padded(element).saturating_mul(array.length.max(1) - 1).saturating_add(element)
            }
            TypeKind::Struct(id) => types.structs[id].size.get(self.packing),
            TypeKind::Void | TypeKind::Interface(_) | TypeKind::Object(_) => 0,
        }
    }

    /// The distance between two of these in an array.
    pub fn stride(self, types: &Types) -> u32 {
        self.padded(self.size(types))
    }

    /// The offset and layout of one of this struct's fields.
    pub fn field(self, field: &Field) -> (u32, Self) {
        (field.offset.get(self.packing), Self { ty: field.ty, majority: field.majority, ..self })
    }

    /// The distances from one row to the next and from one column to the next. A vector is one row.
    pub fn steps(self, numeric: Numeric) -> (u32, u32) {
        let (vector, scalar) = (self.padded(self.vectors(numeric).1), self.scalar_size(numeric.scalar));
        if self.is_by_columns(numeric.shape) { (scalar, vector) } else { (vector, scalar) }
    }

    /// The offset of one component.
    pub fn component_offset(mut self, types: &Types, mut component: u32) -> u32 {
        let mut offset = 0;
        loop {
            match types.kind(self.ty) {
                TypeKind::Numeric(numeric) => {
                    let ((row_step, column_step), columns) = (self.steps(numeric), u32::from(numeric.shape.columns()));
                    return offset + component / columns * row_step + component % columns * column_step;
                }
                TypeKind::Array(array) => {
                    self.ty = array.element;
                    let each = types.components(self.ty);
                    offset += component / each * self.stride(types);
                    component %= each;
                }
                TypeKind::Struct(id) => {
                    let field = types.structs[id].field_at(component);
                    let (start, layout) = self.field(field);
                    (self, offset, component) = (layout, offset + start, component - field.first_component);
                }
                TypeKind::Void | TypeKind::Interface(_) | TypeKind::Object(_) => return offset,
            }
        }
    }

    /// The first offset at or after `end` where this may start.
    pub fn place_after(self, types: &Types, end: End) -> u32 {
        // An array or struct starts a register even if it holds only objects.
        if types.object(self.ty).is_some() {
            return end.offset;
        }
        let aligned = round_up(end.offset, self.alignment(types));
        let fits = self.ty.numeric().is_some_and(|numeric| Some(precision(types, numeric.scalar)) == end.open_to)
            && aligned % REGISTER + self.size(types) <= REGISTER;
        if fits && self.packing != Packing::Spread { aligned } else { self.padded(aligned) }
    }

    /// The same for a field. To DXC a matrix there fits a register if it would with no gaps, and is one vector under the
    /// default majority, whichever it has.
    fn place_field_after(self, types: &Types, end: End) -> u32 {
        match (self.ty.numeric(), types.default_majority) {
            (Some(numeric), Some(majority))
                if types.has_dxil_buffers && self.packing == Packing::Registers && numeric.shape.is_matrix() =>
            {
                let ((vectors, size), aligned) =
                    (Self { majority, ..self }.vectors(numeric), round_up(end.offset, numeric.scalar.size()));
                if vectors == 1 && end.open_to.is_some() && aligned % REGISTER + size <= REGISTER {
                    aligned
                } else {
                    self.padded(aligned)
                }
            }
            _ => self.place_after(types, end),
        }
    }

    /// Where this ends if it starts at `offset` and follows `before`.
    pub fn end(self, types: &Types, offset: u32, before: End) -> End {
        let size = self.size(types);
        End {
            offset: if size == 0 { before.offset } else { offset.saturating_add(size) },
            open_to: if types.object(self.ty).is_some() { before.open_to } else { last_precision(types, self.ty) },
        }
    }

    /// The size of the widest scalar.
    fn alignment(self, types: &Types) -> u32 {
        match types.contents(self.ty) & (Contents::NARROW | Contents::WORDS | Contents::WIDE) {
            contents if contents.contains(Contents::WIDE) => 8,
            Contents::NARROW => 2,
            _ => 4,
        }
    }

    fn is_by_columns(self, shape: Shape) -> bool {
        shape.is_matrix()
            && (self.packing == Packing::TightColumns
                || self.majority == Majority::Column && self.packing != Packing::TightRows)
    }

    /// How many vectors hold a numeric type, and the size of each.
    fn vectors(self, Numeric { scalar, shape }: Numeric) -> (u32, u32) {
        let (rows, columns) = (u32::from(shape.rows()), u32::from(shape.columns()));
        let (count, length) = if self.is_by_columns(shape) { (columns, rows) } else { (rows, columns) };
        (count, length * self.scalar_size(scalar))
    }

    fn scalar_size(self, scalar: ScalarType) -> u32 {
        if self.packing == Packing::Spread { scalar.size().max(4) } else { scalar.size() }
    }

    fn padded(self, size: u32) -> u32 {
        match self.packing {
            Packing::Registers | Packing::Spread => round_up(size, REGISTER),
            Packing::Tight | Packing::TightRows | Packing::TightColumns => size,
        }
    }
}

/// In DXIL only the variables of a buffer heed it, and not the fields of a struct.
fn precision(types: &Types, scalar: ScalarType) -> u8 {
    scalar.minimum_bits().filter(|_| !types.has_dxil_buffers).unwrap_or(32)
}

/// That of the number which a type ends with. An array or a struct without numbers ends its register.
fn last_precision(types: &Types, mut ty: TypeId) -> Option<u8> {
    loop {
        ty = types.innermost(ty).0;
        if let Some(numeric) = ty.numeric() {
            return Some(precision(types, numeric.scalar));
        }
        ty = types.fields(ty).iter().rfind(|field| types.object(field.ty).is_none())?.ty;
    }
}

/// Gives the fields of a struct their first components and offsets, now that it has them all. No field lies before the
/// offset that it already has.
pub(crate) fn complete_struct(types: &mut Types, id: StructId) {
    let mut fields = std::mem::take(&mut types.structs[id].fields);
    let (mut components, mut alignment) = (0u32, 1);
    let mut ends = [Packing::Registers, Packing::Tight, Packing::Spread].map(|packing| (packing, End::default()));
    for field in &mut fields {
        let [registers, tight, spread] = ends.each_mut().map(|(packing, end)| {
            let layout = Layout { ty: field.ty, majority: field.majority, packing: *packing };
            alignment = layout.alignment(types).max(alignment);
            let offset =
                layout.place_field_after(types, End { offset: end.offset.max(field.offset.get(*packing)), ..*end });
            *end = layout.end(types, offset, *end);
            offset
        });
        (field.first_component, field.offset) = (components, Packed { registers, tight, spread });
        components = components.saturating_add(types.components(field.ty));
    }
    let [registers, tight, spread] = ends.map(|(_, end)| end.offset);
    types.complete(id, fields, Packed { registers, tight: round_up(tight, alignment), spread });
}

pub(crate) fn round_up(size: u32, multiple: u32) -> u32 {
    size.saturating_add(multiple - 1) / multiple * multiple
}
