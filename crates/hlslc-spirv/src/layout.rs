//! The types of buffers, and the way from an address to the member that it names.

use hlslc_base::interface::{Interface, Scalar, Type, TypeClass, TypeId};
use spirv::{Decoration, Op as Spv};

use crate::address::{Address, Index};
use crate::packing::{Footprint, Packing, ROW_BYTES, WORD_BYTES, round_up};
use crate::path::{MatrixRow, Path};
use crate::writer::{Id, Kind, Writer};

/// A `step` is the distance between the addresses of two parts, and a `stride` that between the parts themselves.
pub struct Layout {
    pub id: Id,
    shape: Shape,
}

enum Shape {
    Vector {
        kind: Kind,
        width: u8,
        step: u32,
    },
    /// As in DXC, HLSL's rows are SPIR-V's columns.
    Matrix {
        kind: Kind,
        rows: u8,
        columns: u8,
        is_by_columns: bool,
        step: u32,
    },
    Array {
        element: Box<Layout>,
        length: u32,
        step: u32,
    },
    /// The address and the index of each member that is not empty, by address.
    Struct {
        count: u32,
        members: Vec<(u32, u32, Layout)>,
    },
}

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
    ty.members
        .iter()
        .map(|it| Field { name: &it.name, ty: it.ty, address: it.offset, offset: it.stated_offset })
        .collect()
}

pub fn kind_of(scalar: Scalar) -> Kind {
    match scalar {
        Scalar::Float | Scalar::Min16Float | Scalar::Min10Float => Kind::Float,
        Scalar::Int | Scalar::Min16Int | Scalar::Min12Int => Kind::Int,
        Scalar::Double => Kind::Double,
        _ => Kind::Uint,
    }
}

/// How many vectors hold a numeric type, and the lanes of each.
fn vectors(ty: &Type) -> (u32, u32) {
    if ty.class == TypeClass::ColumnMajorMatrix { (ty.columns, ty.rows) } else { (ty.rows, ty.columns) }
}

fn lane_size(ty: &Type) -> u32 {
    if ty.scalar == Scalar::Double { 2 * WORD_BYTES } else { WORD_BYTES }
}

/// Measures types under one packing.
#[derive(Clone, Copy)]
pub struct Ruler<'a> {
    pub interface: &'a Interface,
    pub packing: Packing,
}

impl Ruler<'_> {
    /// A matrix of one row or column is a vector, unless its numbers lie in registers of their own.
    fn is_vector(self, ty: &Type) -> bool {
        let (count, width) = vectors(ty);
        count == 1 || width == 1 && !self.packing.has_registers()
    }

    fn element(self, ty: &Type) -> Footprint {
        let (count, width) = vectors(ty);
        match ty.class {
            TypeClass::Struct => self.packing.record(&self.place(&fields(ty), false)),
            _ if self.is_vector(ty) => self.packing.vector(lane_size(ty), count * width),
            _ => self.packing.array(self.packing.vector(lane_size(ty), width), count),
        }
    }

    pub fn measure(self, id: TypeId) -> Footprint {
        let ty = &self.interface.types[id];
        ty.lengths.iter().rfold(self.element(ty), |element, &length| self.packing.array(element, length))
    }

    /// The offset and the footprint of each field. Where `stated_go_first`, the others follow all that have an offset.
    fn place(self, fields: &[Field<'_>], stated_go_first: bool) -> Vec<(u32, Footprint)> {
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

/// Declares the types of one buffer.
pub struct Declarer<'a> {
    pub writer: &'a mut Writer,
    pub ruler: Ruler<'a>,
    /// The addresses are a structured buffer's, and not a constant buffer's.
    pub has_tight_addresses: bool,
    /// What is wrong with the offsets that the source states.
    pub faults: Vec<String>,
}

impl Declarer<'_> {
    /// The block of a constant or texture buffer, or of push constants.
    pub fn block(&mut self, name: &str, fields: &[Field<'_>], stated_go_first: bool) -> Layout {
        let block = self.record(name, fields, stated_go_first, u32::MAX);
        self.check_vectors(self.ruler.packing.record(&self.ruler.place(fields, stated_go_first)));
        block
    }

    /// DXC's rule keeps a vector within 16 bytes of its struct, and Vulkan's within 16 bytes of the buffer.
    fn check_vectors(&mut self, whole: Footprint) {
        if whole.straddles_at(0) {
            let fault = "a vector in a nested struct crosses 16 bytes: pad the struct, or use -fvk-use-gl-layout or -fvk-use-scalar-layout";
            self.faults.push(fault.into());
        }
    }

    /// A struct that nothing follows within `room` bytes of its start.
    fn record(&mut self, name: &str, fields: &[Field<'_>], stated_go_first: bool, room: u32) -> Layout {
        let placed = self.ruler.place(fields, stated_go_first);
        let mut order: Vec<usize> = (0..fields.len()).collect();
        order.sort_by_key(|&index| placed[index].0);
        let (mut rooms, mut end) = (vec![0; fields.len()], 0);
        for (position, &index) in order.iter().enumerate() {
            let ((offset, footprint), name) = (placed[index], fields[index].name);
            let least = self.ruler.packing.place(footprint, offset.max(end));
            end = offset.saturating_add(footprint.size);
            if end == u32::MAX {
                self.faults.push(format!("'{name}' does not fit: a buffer has less than 4 GiB"));
            } else if least != offset && self.ruler.packing != Packing::Addresses {
                self.faults.push(format!(
                    "'{name}' cannot lie at offset {offset}: the next that is free and aligned is {least}"
                ));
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
        Layout { id, shape: Shape::Struct { count, members } }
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
        self.ruler.packing.stride(self.ruler.packing.vector(lane_size(matrix), vectors(matrix).1))
    }

    fn ty(&mut self, id: TypeId, room: u32) -> Layout {
        let (ty, packing) = (&self.ruler.interface.types[id], self.ruler.packing);
        let (mut footprint, mut step) = (self.ruler.element(ty), ty.stride);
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
        layout
    }

    fn numbers(&mut self, ty: &Type, room: u32) -> Layout {
        let (kind, (count, width), lane) = (kind_of(ty.scalar), vectors(ty), lane_size(ty));
        let step = if self.has_tight_addresses { width * lane } else { round_up(width * lane, ROW_BYTES) };
        if self.ruler.is_vector(ty) {
            return Layout::vector(self.writer, kind, count * width, if count == 1 { lane } else { step });
        }
        let (stride, is_by_columns) = (self.vector_stride(ty), ty.class == TypeClass::ColumnMajorMatrix);
        // Validators let a member lie in the padding of an array's last vector, but not of a row-major matrix's.
        let is_crowded = !is_by_columns && room < count * stride;
        if is_crowded || width == 1 || !matches!(kind, Kind::Float | Kind::Double) {
            return Layout::vector(self.writer, kind, width, lane).array(self.writer, Some(count), stride, step);
        }
        let (rows, columns) = (ty.rows as u8, ty.columns as u8);
        Layout {
            id: self.writer.matrix(kind, rows, columns),
            shape: Shape::Matrix { kind, rows, columns, is_by_columns, step },
        }
    }
}

impl Layout {
    pub fn vector(writer: &mut Writer, kind: Kind, width: u32, step: u32) -> Self {
        Self { id: writer.numeric(kind, width as usize), shape: Shape::Vector { kind, width: width as u8, step } }
    }

    /// With no length, the array runs to the end of its buffer.
    pub fn array(self, writer: &mut Writer, length: Option<u32>, stride: u32, step: u32) -> Self {
        let id = match length.map(|length| writer.uint(length)) {
            Some(length) => writer.distinct_type(Spv::TypeArray, &[self.id, length]),
            None => writer.distinct_type(Spv::TypeRuntimeArray, &[self.id]),
        };
        writer.decorate(id, Decoration::ArrayStride, &[stride]);
        Self { id, shape: Shape::Array { element: Box::new(self), length: length.unwrap_or(u32::MAX), step } }
    }

    /// A struct with this as its only member.
    pub fn wrapped(self, writer: &mut Writer, name: &str) -> Self {
        let id = writer.distinct_type(Spv::TypeStruct, &[self.id]);
        writer.name(id, name);
        writer.decorate_member(id, 0, Decoration::Offset, &[0]);
        Self { id, shape: Shape::Struct { count: 1, members: vec![(0, 0, self)] } }
    }

    pub fn member_count(&self) -> u32 {
        if let Shape::Struct { count, .. } = self.shape { count } else { 0 }
    }

    /// Goes on from `path`, which leads to this layout, to a word.
    pub fn follow(&self, writer: &mut Writer, mut path: Path, mut address: Address) -> Path {
        let (inner, index) = match self.shape {
            Shape::Vector { kind, width, step } => {
                let lane = address.split(writer, step, width.into());
                return to_lane(path, kind, width, lane, &address);
            }
            Shape::Matrix { kind, rows, columns, is_by_columns, step } => {
                let lane_step = if kind == Kind::Double { 2 * WORD_BYTES } else { WORD_BYTES };
                let (count, width) = if is_by_columns { (columns, rows) } else { (rows, columns) };
                let vector = address.split(writer, step, count.into());
                let lane = address.split(writer, lane_step, width.into());
                let (row, column) = if is_by_columns { (lane, vector) } else { (vector, lane) };
                path.chain.push(row.id(writer));
                if let (Index::Constant(row), Index::Constant(_)) = (row, column) {
                    path.matrix_row = Some(MatrixRow { row: row as u8, rows });
                }
                return to_lane(path, kind, columns, column, &address);
            }
            Shape::Array { ref element, length, step } => (&**element, address.split(writer, step, length)),
            Shape::Struct { ref members, .. } => {
                let position = members.partition_point(|member| member.0 <= address.anchor).saturating_sub(1);
                let (start, index, member) = &members[position];
                address.enter(*start);
                (member, Index::Constant(*index))
            }
        };
        path.chain.push(index.id(writer));
        inner.follow(writer, path, address)
    }

    /// Goes on from a block that holds one array to a word of one of its elements.
    pub fn follow_element(&self, writer: &mut Writer, mut path: Path, element: Id, address: Address) -> Path {
        let Shape::Struct { members, .. } = &self.shape else { unreachable!("a block is a struct") };
        let Shape::Array { element: layout, .. } = &members[0].2.shape else { unreachable!("it holds an array") };
        path.chain.extend([writer.uint(0), element]);
        layout.follow(writer, path, address)
    }
}

fn to_lane(mut path: Path, kind: Kind, width: u8, lane: Index, rest: &Address) -> Path {
    (path.kind, path.is_high_word) = (kind, !rest.anchor.is_multiple_of(2 * WORD_BYTES) && kind == Kind::Double);
    match lane {
        Index::Constant(lane) => (path.width, path.lane) = (width, lane as u8),
        Index::Computed(lane) => path.chain.push(lane),
    }
    path
}
