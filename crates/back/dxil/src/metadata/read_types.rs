//! Reads the layouts of buffers from the types of a module and their annotations.

use hlslc_base::IdVec;
use hlslc_bitcode::{Module, Type, TypeId};
use hlslc_container::{Result, present, require};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::tags::{self, annotation, field};
use super::tuple::Tuple;
use crate::description::{BitField, Component, Field, Leaf, Shape, Struct, StructId};

const MOST_DEPTH: usize = 64;
/// Types name one another, so a small file could stand for more than any listing can show.
const MOST_FIELDS: usize = 1 << 18;

pub struct Annotations<'a> {
    module: &'a Module,
    is_native: bool,
    annotated: FxHashMap<TypeId, Tuple<'a>>,
    /// Each struct that is read, with its depth and the count of all the fields inside.
    read: FxHashMap<TypeId, (StructId, usize, usize)>,
    /// Of all layouts, with a struct counted wherever it is used.
    fields: usize,
    /// Of the struct that is being read, and the most that any inside has.
    depth: (usize, usize),
    pub structs: IdVec<StructId, Struct>,
}

/// The element of a type, and the lengths of the arrays around it.
pub fn without_arrays(module: &Module, mut ty: TypeId) -> Result<(TypeId, SmallVec<[u32; 2]>)> {
    let mut lengths = SmallVec::new();
    while let Type::Array { element, length } = module[ty] {
        require(lengths.len() < MOST_DEPTH, "an array has too many dimensions")?;
        lengths.push(length);
        ty = element;
    }
    Ok((ty, lengths))
}

impl<'a> Annotations<'a> {
    pub fn new(module: &'a Module, is_native: bool) -> Result<Self> {
        let mut annotated = FxHashMap::default();
        for list in Tuple::named(module, tags::ANNOTATIONS).tuples().take(2) {
            let list = list?;
            if list.word(0)? == annotation::STRUCTS {
                for at in (1..list.len()).step_by(2) {
                    annotated.insert(module[list.value(at)?].ty, list.tuple(at + 1)?);
                }
            }
        }
        let (read, fields, depth, structs) = Default::default();
        Ok(Self { module, is_native, annotated, read, fields, depth, structs })
    }

    /// That of a resource's type, if it is annotated.
    pub fn layout(&mut self, ty: TypeId) -> Result<Option<StructId>> {
        if self.annotated.contains_key(&ty) { self.structure(ty).map(Some) } else { Ok(None) }
    }

    fn count(&mut self, fields: usize, depth: usize) -> Result<()> {
        (self.fields, self.depth.1) = (self.fields + fields, self.depth.1.max(self.depth.0 + depth));
        require(self.fields <= MOST_FIELDS && self.depth.1 <= MOST_DEPTH, "the layouts of the buffers are too large")
    }

    fn structure(&mut self, ty: TypeId) -> Result<StructId> {
        if let Some(&(id, depth, fields)) = self.read.get(&ty) {
            return self.count(fields, depth).and(Ok(id));
        }
        let (module, before, outer) = (self.module, self.fields, self.depth);
        let (name, types) = match module[ty] {
            Type::Struct { name, fields, .. } => (name.map_or("", |name| &module[name]), &module.types[fields]),
            _ => ("", &[][..]),
        };
        self.depth = (outer.0 + 1, 0);
        self.count(types.len() + name.len() / 64, 0)?;
        let (mut size, mut fields) = (0, Vec::new());
        if let Some(&annotation) = self.annotated.get(&ty) {
            size = annotation.word(0)?;
            // A struct with nothing in it may have a byte of padding.
            for (&ty, list) in types.iter().zip(annotation.from(1).tuples()).filter(|it| *it.0 != TypeId::I8) {
                fields.push(self.field(ty, list?)?);
            }
        }
        let id = self.structs.push(Struct::new(name.into(), size, fields, &self.structs, self.is_native));
        self.read.insert(ty, (id, self.depth.1 - outer.0, self.fields - before));
        self.depth = (outer.0, outer.1.max(self.depth.1));
        Ok(id)
    }

    fn field(&mut self, ty: TypeId, list: Tuple<'_>) -> Result<Field> {
        let (mut name, mut offset, mut component, mut is_used) = ("", 0, Component::None, false);
        let (mut matrix, mut bit_fields) = (None, Vec::new());
        for pair in list.tagged()? {
            match pair? {
                (field::NAME, value) => name = value.text(0)?,
                (field::OFFSET, value) => offset = value.word(0)?,
                (field::COMPONENT, value) => component = value.known(0)?,
                (field::IS_USED, value) => is_used = value.is_set(0)?,
                (field::MATRIX, value) => matrix = Some(value.tuple(0)?.words()?),
                (field::BIT_FIELDS, value) => {
                    bit_fields = value.tuple(0)?.tuples().take(64).map(|it| bit_field(it?)).collect::<Result<_>>()?;
                }
                _ => {}
            }
        }
        self.count(bit_fields.len() + name.len() / 64, 0)?;
        let shape = self.shape(ty, component, matrix)?;
        Ok(Field { is_used, bit_fields, ..Field::new(name, shape, offset) })
    }

    fn shape(&mut self, ty: TypeId, component: Component, matrix: Option<[u32; 3]>) -> Result<Shape> {
        let (inner, mut lengths) = without_arrays(self.module, ty)?;
        let side = |length: u32| present((1..=4).find(|&it| u32::from(it) == length), "a vector has a wrong length");
        let leaf = match (matrix, self.module[inner]) {
            (Some([rows, columns, majority]), inner) => {
                let (rows, columns, is_row_major) = (side(rows)?, side(columns)?, majority == field::ROW_MAJOR);
                if matches!(inner, Type::Vector { .. }) && (if is_row_major { rows } else { columns }) > 1 {
                    lengths.pop();
                }
                Leaf::Matrix { component, rows, columns, is_row_major }
            }
            (_, Type::Vector { length, .. }) => Leaf::Vector(component, side(length)?),
            (_, Type::Struct { .. }) => Leaf::Struct(self.structure(inner)?),
            _ => Leaf::Scalar(component),
        };
        Ok(Shape { leaf, lengths })
    }
}

fn bit_field(list: Tuple<'_>) -> Result<BitField> {
    let mut read = BitField { name: String::new(), component: Component::None, offset: 0, width: 0 };
    for pair in list.tagged()? {
        match pair? {
            (field::NAME, value) => read.name = value.text(0)?.into(),
            (field::OFFSET, value) => read.offset = value.word(0)?,
            (field::COMPONENT, value) => read.component = value.known(0)?,
            (field::WIDTH, value) => read.width = value.word(0)?,
            _ => {}
        }
    }
    Ok(read)
}
