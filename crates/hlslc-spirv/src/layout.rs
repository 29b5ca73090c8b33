//! The types of buffers, laid out as Direct3D does, and the way from a byte offset to the member that holds it.

use hlslc_base::interface::{Interface, Scalar, TypeClass, TypeId};
use spirv::{Decoration, Op as Spv};

use crate::path::Path;
use crate::values::Lanes;
use crate::writer::{Id, Kind, Writer};

pub const WORD_BYTES: u32 = 4;
pub const ROW_BYTES: u32 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Packing {
    /// Each element of an array and each vector of a matrix starts a 16-byte row.
    Rows,
    Tight,
}

pub struct Layout {
    pub id: Id,
    /// Set if this is a matrix, or an array of them.
    matrix_stride: Option<u32>,
    shape: Shape,
}

enum Shape {
    Vector(Kind, u8),
    /// Or a matrix.
    Array {
        element: Box<Layout>,
        length: u32,
        stride: u32,
    },
    /// By offset.
    Struct(Vec<(u32, Layout)>),
}

/// A number of rows that is known only at run time.
#[derive(Clone, Copy)]
pub struct Rows {
    pub base: Id,
    pub added: u32,
}

impl Layout {
    pub fn vector(writer: &mut Writer, kind: Kind, width: u32) -> Self {
        Self { id: writer.numeric(kind, width as usize), matrix_stride: None, shape: Shape::Vector(kind, width as u8) }
    }

    /// With no length, the array runs to the end of its buffer.
    pub fn array(self, writer: &mut Writer, length: Option<u32>, stride: u32) -> Self {
        let id = match length.map(|length| writer.uint(length)) {
            Some(length) => writer.distinct_type(Spv::TypeArray, &[self.id, length]),
            None => writer.distinct_type(Spv::TypeRuntimeArray, &[self.id]),
        };
        writer.decorate(id, Decoration::ArrayStride, &[stride]);
        let length = length.unwrap_or(u32::MAX);
        Self { id, matrix_stride: self.matrix_stride, shape: Shape::Array { element: Box::new(self), length, stride } }
    }

    pub fn record(writer: &mut Writer, name: &str, mut members: Vec<(&str, u32, Self)>) -> Self {
        members.sort_by_key(|member| member.1);
        let id = writer.distinct_type(Spv::TypeStruct, &members.iter().map(|member| member.2.id).collect::<Vec<_>>());
        writer.name(id, name);
        for (index, (name, offset, layout)) in (0..).zip(&members) {
            writer.name_member(id, index, name);
            writer.decorate_member(id, index, Decoration::Offset, &[*offset]);
            if let Some(stride) = layout.matrix_stride {
                writer.decorate_member(id, index, Decoration::MatrixStride, &[stride]);
                writer.decorate_member(id, index, Decoration::ColMajor, &[]);
            }
        }
        Self { id, matrix_stride: None, shape: Shape::Struct(members.into_iter().map(|it| (it.1, it.2)).collect()) }
    }

    /// `None` for a type that holds no numbers.
    pub fn of(writer: &mut Writer, interface: &Interface, id: TypeId, packing: Packing) -> Option<Self> {
        let ty = &interface.types[id];
        let (vectors, width) =
            if ty.class == TypeClass::ColumnMajorMatrix { (ty.columns, ty.rows) } else { (ty.rows, ty.columns) };
        let element = match ty.scalar {
            Scalar::Object(_) => return None,
            Scalar::Void => {
                let members = Self::members(writer, interface, id, packing);
                Some(members)
                    .filter(|members| !members.is_empty())
                    .map(|members| Self::record(writer, &ty.name, members))?
            }
            scalar => Self::numbers(writer, scalar, [vectors, width], packing),
        };
        Some(if ty.elements == 0 { element } else { element.array(writer, Some(ty.elements), ty.stride) })
    }

    pub fn members<'a>(
        writer: &mut Writer,
        interface: &'a Interface,
        id: TypeId,
        packing: Packing,
    ) -> Vec<(&'a str, u32, Self)> {
        let members = interface.types[id].members.iter();
        members.filter_map(|it| Some((&*it.name, it.offset, Self::of(writer, interface, it.ty, packing)?))).collect()
    }

    fn numbers(writer: &mut Writer, scalar: Scalar, [vectors, width]: [u32; 2], packing: Packing) -> Self {
        let kind = match scalar {
            Scalar::Float | Scalar::Min16Float | Scalar::Min10Float => Kind::Float,
            Scalar::Int | Scalar::Min16Int | Scalar::Min12Int => Kind::Int,
            _ => Kind::Uint,
        };
        // The IR reads a double as two words.
        let words = if scalar == Scalar::Double { 2 * width } else { width };
        let vector = match words {
            ..=4 => Self::vector(writer, kind, words),
            _ => Self::vector(writer, kind, 2).array(writer, Some(width), 2 * WORD_BYTES),
        };
        let size = words * WORD_BYTES;
        let stride = if packing == Packing::Rows { size.next_multiple_of(ROW_BYTES) } else { size };
        match vectors {
            1 => vector,
            // The next member may lie in the padding of the last vector, which validators allow only after an array.
            _ if kind != Kind::Float || width == 1 || stride != size => vector.array(writer, Some(vectors), stride),
            _ => Self {
                id: writer.ty(Spv::TypeMatrix, &[vector.id, vectors]),
                matrix_stride: Some(stride),
                shape: Shape::Array { element: Box::new(vector), length: vectors, stride },
            },
        }
    }

    /// Goes on from `path`, which leads to this layout, to the word at `offset`. With `rows`, that offset only picks
    /// members and lanes, and `rows` is how far in the word really lies.
    pub fn follow(&self, writer: &mut Writer, mut path: Path, offset: u32, rows: Option<Rows>) -> Path {
        let (inner, index, offset, rows) = match &self.shape {
            &Shape::Vector(kind, width) => {
                return Path { kind, width, lane: (offset / WORD_BYTES).min(u32::from(width) - 1) as u8, ..path };
            }
            Shape::Struct(members) => {
                let index = members.partition_point(|member| member.0 <= offset).saturating_sub(1);
                let (start, member) = &members[index];
                let rows = rows.map(|rows| Rows { added: rows.added.wrapping_sub(start / ROW_BYTES), ..rows });
                (member, writer.uint(index as u32), offset.saturating_sub(*start), rows)
            }
            Shape::Array { element, length, stride } => match rows.filter(|_| stride % ROW_BYTES == 0) {
                None => (&**element, writer.uint((offset / stride).min(length - 1)), offset % stride, None),
                Some(Rows { base, added }) => {
                    let (lanes, step) = (&mut Lanes::single(writer), stride / ROW_BYTES);
                    let all = lanes.integer_with(Spv::IAdd, base, added);
                    let rest = (step > 1).then(|| Rows { base: lanes.integer_with(Spv::UMod, all, step), added: 0 });
                    (&**element, lanes.integer_with(Spv::UDiv, all, step), offset % stride, rest)
                }
            },
        };
        path.chain.push(index);
        inner.follow(writer, path, offset, rows)
    }

    /// Goes on from a block that holds one array to a word of one of its elements.
    pub fn follow_element(&self, writer: &mut Writer, mut path: Path, element: Id, offset: u32) -> Path {
        let Shape::Struct(members) = &self.shape else { unreachable!("a block is a struct") };
        let Shape::Array { element: layout, .. } = &members[0].1.shape else { unreachable!("it holds an array") };
        path.chain.extend([writer.uint(0), element]);
        layout.follow(writer, path, offset, None)
    }
}
