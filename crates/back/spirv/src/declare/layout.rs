//! A declared type, and the way from an address to the member of it that the address names.

use std::rc::Rc;

use hlslc_interface::WORD_BYTES;
use spirv::{Decoration, Op as Spv};

use crate::address::{Address, Index};
use crate::path::{MatrixRow, Path};
use crate::writer::{Id, Kind, Writer};

/// A `step` is the distance between the addresses of two parts, and a `stride` that between the parts themselves.
#[derive(Clone)]
pub struct Layout {
    pub id: Id,
    pub shape: Shape,
    pub has_16_bits: bool,
}

/// - In a matrix, as in DXC, HLSL's rows are SPIR-V's columns.
/// - A struct has the address and the index of each member that is not empty, by address.
#[derive(Clone)]
pub enum Shape {
    Vector { kind: Kind, width: u8, step: u32 },
    Matrix { kind: Kind, rows: u8, columns: u8, is_by_columns: bool, step: u32 },
    Array { element: Rc<Layout>, length: u32, step: u32 },
    Struct { count: u32, members: Rc<[(u32, u32, Layout)]> },
}

impl Layout {
    pub fn new(id: Id, shape: Shape) -> Self {
        let has_16_bits = match &shape {
            Shape::Vector { kind, .. } | Shape::Matrix { kind, .. } => kind.size() == 2,
            Shape::Array { element, .. } => element.has_16_bits,
            Shape::Struct { members, .. } => members.iter().any(|member| member.2.has_16_bits),
        };
        Self { id, shape, has_16_bits }
    }

    pub fn vector(writer: &mut Writer, kind: Kind, width: u32, step: u32) -> Self {
        Self::new(writer.numeric(kind, width as usize), Shape::Vector { kind, width: width as u8, step })
    }

    /// With no length, the array runs to the end of its buffer.
    pub fn array(self, writer: &mut Writer, length: Option<u32>, stride: u32, step: u32) -> Self {
        let id = match length.map(|length| writer.uint(length)) {
            Some(length) => writer.distinct_type(Spv::TypeArray, &[self.id, length]),
            None => writer.distinct_type(Spv::TypeRuntimeArray, &[self.id]),
        };
        writer.decorate(id, Decoration::ArrayStride, &[stride]);
        Self::new(id, Shape::Array { element: Rc::new(self), length: length.unwrap_or(u32::MAX), step })
    }

    /// A struct with this as its only member.
    pub fn wrapped(self, writer: &mut Writer, name: &str) -> Self {
        let id = writer.distinct_type(Spv::TypeStruct, &[self.id]);
        writer.name(id, name);
        writer.decorate_member(id, 0, Decoration::Offset, &[0]);
        Self::new(id, Shape::Struct { count: 1, members: [(0, 0, self)].into() })
    }

    pub fn member_count(&self) -> u32 {
        if let Shape::Struct { count, .. } = self.shape { count } else { 0 }
    }

    /// Goes on from `path`, which leads to this layout, to a scalar.
    pub fn follow(&self, writer: &mut Writer, mut path: Path, mut address: Address) -> Path {
        let (inner, index) = match self.shape {
            Shape::Vector { kind, width, step } => {
                let lane = address.split(writer, step, width.into());
                return to_lane(path, kind, width, lane, &address);
            }
            Shape::Matrix { kind, rows, columns, is_by_columns, step } => {
                let (count, width) = if is_by_columns { (columns, rows) } else { (rows, columns) };
                let vector = address.split(writer, step, count.into());
                let lane = address.split(writer, kind.size(), width.into());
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

    /// Goes on from a block that holds one array to a scalar of one of its elements.
    pub fn follow_element(&self, writer: &mut Writer, mut path: Path, element: Id, address: Address) -> Path {
        let Shape::Struct { members, .. } = &self.shape else { unreachable!("a block is a struct") };
        let Shape::Array { element: layout, .. } = &members[0].2.shape else { unreachable!("it holds an array") };
        path.chain.extend([writer.uint(0), element]);
        layout.follow(writer, path, address)
    }
}

fn to_lane(mut path: Path, kind: Kind, width: u8, lane: Index, rest: &Address) -> Path {
    path.kind = kind;
    if kind == Kind::Double && rest.is_of_word {
        path.word = Some((rest.anchor / WORD_BYTES % 2) as u8);
    }
    match lane {
        Index::Constant(lane) => (path.width, path.lane) = (width, lane as u8),
        Index::Computed(lane) => path.chain.push(lane),
    }
    path
}
