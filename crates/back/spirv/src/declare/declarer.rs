//! Declares the types of buffers, with their offsets and strides.

use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::spirv as message;
use hlslc_interface::{REGISTER_BYTES, Scalar, Type, TypeClass, TypeId};
use rustc_hash::FxHashMap;
use spirv::{Decoration, Op as Spv};

use super::layout::{Layout, Shape};
use super::packing::{Footprint, Packing, round_up};
use super::ruler::{Field, Ruler, fields, vectors};
use crate::writer::{Id, Kind, Writer};

/// SPIR-V's limit.
const MOST_MEMBERS: usize = 16383;

/// The types that are declared, each by its packing, the free bytes after it, and whether its floats are words.
pub type Layouts = FxHashMap<(TypeId, Packing, u32, bool), Layout>;

pub fn kind_of(scalar: Scalar) -> Kind {
    match scalar {
        Scalar::Float | Scalar::Min16Float | Scalar::Min10Float => Kind::Float,
        Scalar::Int | Scalar::Min16Int | Scalar::Min12Int => Kind::Int,
        Scalar::Double => Kind::Double,
        Scalar::Float16 => Kind::Half,
        Scalar::Int16 => Kind::Int16,
        Scalar::Uint16 => Kind::Uint16,
        Scalar::Int64 => Kind::Int64,
        Scalar::Uint64 => Kind::Uint64,
        _ => Kind::Uint,
    }
}

/// Declares the types of one buffer.
pub struct Declarer<'a> {
    pub writer: &'a mut Writer,
    pub ruler: Ruler<'a>,
    pub known: &'a mut Layouts,
    /// The addresses are a structured buffer's, and not a constant buffer's.
    pub has_tight_addresses: bool,
    /// Floats are declared as integers, which alone an atomic operation can compare.
    pub floats_are_words: bool,
    /// What is wrong with the offsets that the source states.
    pub faults: Vec<Diagnostic>,
    pub location: Location,
}

impl Declarer<'_> {
    /// The block of a constant or texture buffer, or of push constants.
    pub fn block(&mut self, name: &str, fields: &[Field<'_>], stated_go_first: bool) -> Layout {
        let block = self.record(name, fields, stated_go_first, u32::MAX);
        let placed = self.ruler.place(fields, stated_go_first);
        self.check_vectors(self.ruler.packing.record(&placed));
        block
    }

    /// DXC's rule keeps a vector within 16 bytes of its struct, and Vulkan's within 16 bytes of the buffer.
    fn check_vectors(&mut self, whole: Footprint) {
        if whole.straddles_at(0) {
            self.faults.push(message::straddling_vector(self.location));
        }
    }

    /// A struct that nothing follows within `room` bytes of its start.
    fn record(&mut self, name: &str, fields: &[Field<'_>], stated_go_first: bool, room: u32) -> Layout {
        let placed = self.ruler.place(fields, stated_go_first);
        if fields.len() > MOST_MEMBERS {
            self.faults.push(message::too_many_members(self.location, fields.len(), MOST_MEMBERS));
        }
        let mut order: Vec<usize> = (0..fields.len()).collect();
        order.sort_by_key(|&index| placed[index].0);
        let (mut rooms, mut end) = (vec![0; fields.len()], 0);
        for (position, &index) in order.iter().enumerate() {
            let ((offset, footprint), name) = (placed[index], fields[index].name);
            let least = self.ruler.packing.place(footprint, offset.max(end));
            end = offset.saturating_add(footprint.size);
            if end == u32::MAX {
                self.faults.push(message::buffer_too_large(self.location, name));
            } else if least != offset && self.ruler.packing != Packing::Addresses {
                self.faults.push(message::misplaced_member(self.location, name, offset, least));
            }
            rooms[index] = order.get(position + 1).map_or(room, |&next| placed[next].0).saturating_sub(offset);
        }

        let layouts: Vec<_> = fields.iter().zip(&rooms).map(|(field, &room)| self.ty(field.ty, room)).collect();
        let id = self.writer.distinct_type(Spv::TypeStruct, &layouts.iter().map(|it| it.id).collect::<Vec<_>>());
        self.writer.name(id, name);
        let mut members = Vec::with_capacity(fields.len());
        for (index, ((field, layout), (offset, _))) in (0..).zip(fields.iter().zip(layouts).zip(placed)) {
            self.writer.name_member(id, index, field.name);
            self.decorate_member(id, index, offset, field.ty, &layout);
            members.push((field.address, index, layout));
        }
        let count = members.len() as u32;
        members.retain(|member| self.ruler.interface.types[fields[member.1 as usize].ty].columns > 0);
        members.sort_by_key(|member| member.0);
        Layout::new(id, Shape::Struct { count, members: members.into() })
    }

    /// The block of a structured buffer.
    pub fn elements(&mut self, name: &str, ty: TypeId) -> Layout {
        let element = self.ruler.measure(ty);
        let stride = self.ruler.packing.stride(element);
        let block = self.ty(ty, stride).array(self.writer, None, stride, stride).wrapped(self.writer, name);
        let Shape::Struct { members, .. } = &block.shape else { unreachable!("a block is a struct") };
        self.decorate_matrix(block.id, 0, ty, &members[0].2);
        self.check_vectors(element);
        block
    }

    /// What lies at an address of the device's memory. Only a member can state the layout of a matrix.
    pub fn pointee(&mut self, ty: TypeId) -> Layout {
        let footprint = self.ruler.measure(ty);
        let layout = self.ty(ty, self.ruler.packing.stride(footprint));
        let declared = &self.ruler.interface.types[ty];
        if !matches!(declared.class, TypeClass::RowMajorMatrix | TypeClass::ColumnMajorMatrix) {
            return layout;
        }
        let whole = layout.clone().wrapped(self.writer, &declared.name);
        self.decorate_matrix(whole.id, 0, ty, &layout);
        whole
    }

    fn decorate_member(&mut self, id: Id, index: u32, offset: u32, ty: TypeId, layout: &Layout) {
        use Scalar::{Min10Float, Min12Int, Min16Float, Min16Int, Min16Uint};
        self.writer.decorate_member(id, index, Decoration::Offset, &[offset]);
        self.decorate_matrix(id, index, ty, layout);
        if matches!(self.ruler.interface.types[ty].scalar, Min16Float | Min10Float | Min16Int | Min12Int | Min16Uint) {
            self.writer.decorate_member(id, index, Decoration::RelaxedPrecision, &[]);
        }
    }

    fn decorate_matrix(&mut self, id: Id, index: u32, ty: TypeId, layout: &Layout) {
        match &layout.shape {
            Shape::Array { element, .. } => self.decorate_matrix(id, index, ty, element),
            &Shape::Matrix { is_by_columns, .. } => {
                let stride = self.vector_stride(&self.ruler.interface.types[ty]);
                self.writer.decorate_member(id, index, Decoration::MatrixStride, &[stride]);
                let order = if is_by_columns { Decoration::RowMajor } else { Decoration::ColMajor };
                self.writer.decorate_member(id, index, order, &[]);
            }
            _ => {}
        }
    }

    fn vector_stride(&self, matrix: &Type) -> u32 {
        self.ruler.packing.stride(self.ruler.packing.vector(matrix.scalar.size(), vectors(matrix).1))
    }

    fn ty(&mut self, id: TypeId, room: u32) -> Layout {
        let (ty, packing) = (&self.ruler.interface.types[id], self.ruler.packing);
        // Only the padding of a register can matter.
        let size = self.ruler.measure(id).size;
        let room = if packing.has_registers() { room.min(round_up(size, REGISTER_BYTES)) } else { size };
        let key = (id, packing, room.saturating_sub(size), self.floats_are_words);
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let (mut footprint, mut step) = (self.ruler.element(id), ty.stride);
        let stride = packing.stride(footprint);
        let room = room.saturating_sub(stride.saturating_mul(ty.elements.saturating_sub(1)));
        let mut layout = match ty.class {
            TypeClass::Struct => self.record(&ty.name, &fields(ty), false, room),
            _ => self.numbers(ty, room),
        };
        for &length in ty.lengths.iter().rev() {
            layout = layout.array(self.writer, Some(length), packing.stride(footprint), step);
            (footprint, step) = (packing.array(footprint, length), step.saturating_mul(length));
        }
        self.known.insert(key, layout.clone());
        layout
    }

    fn numbers(&mut self, ty: &Type, room: u32) -> Layout {
        let ((count, width), lane) = (vectors(ty), ty.scalar.size());
        let kind = match kind_of(ty.scalar) {
            Kind::Float if self.floats_are_words => Kind::Uint,
            kind => kind,
        };
        let step = if self.has_tight_addresses { width * lane } else { round_up(width * lane, REGISTER_BYTES) };
        if self.ruler.is_vector(ty) {
            return Layout::vector(self.writer, kind, count * width, if count == 1 { lane } else { step });
        }
        let (stride, is_by_columns) = (self.vector_stride(ty), ty.class == TypeClass::ColumnMajorMatrix);
        // Validators let a member lie in the padding of an array's last vector, but not of a row-major matrix's.
        let is_crowded = !is_by_columns && room < count * stride;
        if is_crowded || width == 1 || !kind.is_float() {
            return Layout::vector(self.writer, kind, width, lane).array(self.writer, Some(count), stride, step);
        }
        let (rows, columns) = (ty.rows as u8, ty.columns as u8);
        let id = self.writer.matrix(kind, rows, columns);
        Layout::new(id, Shape::Matrix { kind, rows, columns, is_by_columns, step })
    }
}
