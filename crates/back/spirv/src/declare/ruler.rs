//! Measures the types of the interface, and places their members.

use hlslc_interface::{Interface, Type, TypeClass, TypeId};
use rustc_hash::FxHashMap;

use super::packing::{Footprint, Packing};

/// A member of a struct or a block.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub name: &'a str,
    pub ty: TypeId,
    pub address: u32,
    /// Where the source puts it.
    pub offset: Option<u32>,
}

pub fn fields(ty: &Type) -> Vec<Field<'_>> {
    let fields = ty.members.iter();
    fields.map(|it| Field { name: &it.name, ty: it.ty, address: it.offset, offset: it.stated_offset }).collect()
}

/// How many vectors hold a numeric type, and the lanes of each.
pub fn vectors(ty: &Type) -> (u32, u32) {
    if ty.class == TypeClass::ColumnMajorMatrix { (ty.columns, ty.rows) } else { (ty.rows, ty.columns) }
}

/// The footprint of each type, or of one element of an array.
pub type Footprints = FxHashMap<(TypeId, Packing), Footprint>;

/// Measures types under one packing.
pub struct Ruler<'a> {
    pub interface: &'a Interface,
    pub packing: Packing,
    pub known: &'a mut Footprints,
}

impl Ruler<'_> {
    /// A matrix of one row or column is a vector, unless its numbers lie in registers of their own.
    pub fn is_vector(&self, ty: &Type) -> bool {
        let (count, width) = vectors(ty);
        count == 1 || width == 1 && !self.packing.has_registers()
    }

    pub fn element(&mut self, id: TypeId) -> Footprint {
        let (ty, packing) = (&self.interface.types[id], self.packing);
        if let Some(&known) = self.known.get(&(id, packing)) {
            return known;
        }
        let (count, width) = vectors(ty);
        let footprint = match ty.class {
            TypeClass::Struct => packing.record(&self.place(&fields(ty), false)),
            _ if self.is_vector(ty) => packing.vector(ty.scalar.size(), count * width),
            _ => packing.array(packing.vector(ty.scalar.size(), width), count),
        };
        self.known.insert((id, packing), footprint);
        footprint
    }

    pub fn measure(&mut self, id: TypeId) -> Footprint {
        let ty = &self.interface.types[id];
        ty.lengths.iter().rfold(self.element(id), |element, &length| self.packing.array(element, length))
    }

    /// The offset and the footprint of each field. Where `stated_go_first`, the others follow all that have an offset.
    pub fn place(&mut self, fields: &[Field<'_>], stated_go_first: bool) -> Vec<(u32, Footprint)> {
        let mut placed: Vec<_> = fields.iter().map(|field| (field.address, self.measure(field.ty))).collect();
        if self.packing == Packing::Addresses {
            return placed;
        }
        let stated_ends =
            fields.iter().zip(&placed).filter_map(|(it, placed)| Some(it.offset?.saturating_add(placed.1.size)));
        let mut end = if stated_go_first { stated_ends.max().unwrap_or(0) } else { 0 };
        for (field, (offset, footprint)) in fields.iter().zip(&mut placed) {
            *offset = field.offset.unwrap_or_else(|| self.packing.place(*footprint, end));
            if field.offset.is_none() || !stated_go_first {
                end = offset.saturating_add(footprint.size);
            }
        }
        placed
    }
}
