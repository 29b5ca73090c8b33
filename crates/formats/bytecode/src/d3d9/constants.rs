//! The constant table (`CTAB`): the name, type, registers and default value of each uniform.

use hlslc_container::{Block, Cursor, Result, halves, known, pair, require};
use hlslc_interface::{Interface, Scalar, TypeClass, TypeId, numbered};

use super::RegisterFile;

const HEADER_BYTES: u32 = 28;
const CONSTANT_BYTES: u32 = 20;
/// Types can name one another, so this bounds how far a small table can swell.
const MOST_TYPES: u32 = 1 << 16;
const DEEPEST_TYPE: u32 = 64;

numbered! {
    pub enum RegisterSet: "RegisterSet" {
        Bool = 0 "b",
        Int = 1 "i",
        Float = 2 "c",
        Sampler = 3 "s",
    }
}

impl RegisterSet {
    pub const fn file(self) -> RegisterFile {
        match self {
            Self::Bool => RegisterFile::Boolean,
            Self::Int => RegisterFile::Integer,
            Self::Float => RegisterFile::Constant,
            Self::Sampler => RegisterFile::Sampler,
        }
    }

    /// The words of a default value in each register.
    pub const fn words(self) -> u32 {
        if matches!(self, Self::Bool) { 1 } else { 4 }
    }
}

numbered! {
    pub enum ConstantClass: "ConstantClass" {
        Scalar = 0 "scalar",
        Vector = 1 "vector",
        RowMajorMatrix = 2 "row_major",
        ColumnMajorMatrix = 3 "column_major",
        Object = 4 "object",
        Struct = 5 "struct",
    }

    pub enum ConstantKind: "ConstantKind" {
        Void = 0 "void",
        Bool = 1 "bool",
        Int = 2 "int",
        Float = 3 "float",
        String = 4 "string",
        Texture = 5 "texture",
        Texture1D = 6 "texture1D",
        Texture2D = 7 "texture2D",
        Texture3D = 8 "texture3D",
        TextureCube = 9 "textureCUBE",
        Sampler = 10 "sampler",
        Sampler1D = 11 "sampler1D",
        Sampler2D = 12 "sampler2D",
        Sampler3D = 13 "sampler3D",
        SamplerCube = 14 "samplerCUBE",
        PixelShader = 15 "pixelshader",
        VertexShader = 16 "vertexshader",
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConstantType {
    pub class: ConstantClass,
    pub kind: ConstantKind,
    pub rows: u16,
    /// For a struct, how many scalars it holds.
    pub columns: u16,
    /// 1 if this is no array.
    pub elements: u16,
    pub members: Vec<(String, ConstantType)>,
}

/// One uniform in one register set. A uniform may be in several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constant {
    pub name: String,
    pub set: RegisterSet,
    pub register: u32,
    /// Up to the last one that the code reads.
    pub count: u32,
    /// The source names the register.
    pub is_placed: bool,
    pub ty: ConstantType,
    /// As it lies in the registers.
    pub default: Option<Vec<u32>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ConstantTable {
    pub creator: String,
    /// The profile's name.
    pub target: String,
    /// Those given to `D3DCompile`.
    pub flags: u32,
    /// In order of name.
    pub constants: Vec<Constant>,
}

impl ConstantType {
    pub fn of(interface: &Interface, ty: TypeId) -> Self {
        let ty = &interface.types[ty];
        Self {
            class: match ty.class {
                TypeClass::Scalar => ConstantClass::Scalar,
                TypeClass::Vector => ConstantClass::Vector,
                TypeClass::RowMajorMatrix => ConstantClass::RowMajorMatrix,
                TypeClass::ColumnMajorMatrix => ConstantClass::ColumnMajorMatrix,
                _ => ConstantClass::Struct,
            },
            kind: match ty.scalar {
                Scalar::Void => ConstantKind::Void,
                Scalar::Bool => ConstantKind::Bool,
                scalar if scalar.is_signed() || scalar.is_unsigned() => ConstantKind::Int,
                _ => ConstantKind::Float,
            },
            rows: ty.rows as u16,
            columns: ty.columns as u16,
            elements: ty.elements.max(1) as u16,
            members: ty.members.iter().map(|member| (member.name.clone(), Self::of(interface, member.ty))).collect(),
        }
    }

    /// The registers of a set that the whole of it takes.
    pub fn registers(&self, set: RegisterSet) -> u32 {
        let each = match self.class {
            ConstantClass::Struct => self.members.iter().fold(0, |sum, (_, ty)| ty.registers(set).saturating_add(sum)),
            ConstantClass::Object => (set == RegisterSet::Sampler).into(),
            _ if set == RegisterSet::Bool => u32::from(self.rows) * u32::from(self.columns),
            ConstantClass::ColumnMajorMatrix => self.columns.into(),
            _ => self.rows.into(),
        };
        each.saturating_mul(self.elements.max(1).into())
    }

    /// Where the `c#` registers would have the number that is in one of its `b#` registers: a register and a lane.
    pub fn place_of_bool(&self, index: u32) -> (u32, u32) {
        let elements = u32::from(self.elements.max(1));
        let [each, rows] = [RegisterSet::Bool, RegisterSet::Float].map(|set| (self.registers(set) / elements).max(1));
        let (mut first, mut index) = ((index / each).saturating_mul(rows), index % each);
        for (_, member) in &self.members {
            if index < member.registers(RegisterSet::Bool) {
                let (register, lane) = member.place_of_bool(index);
                return (first.saturating_add(register), lane);
            }
            index -= member.registers(RegisterSet::Bool);
            first = first.saturating_add(member.registers(RegisterSet::Float));
        }
        let (row, column) = (index / u32::from(self.columns.max(1)), index % u32::from(self.columns.max(1)));
        let (register, lane) =
            if self.class == ConstantClass::ColumnMajorMatrix { (column, row) } else { (row, column) };
        (first.saturating_add(register), lane)
    }

    fn read(table: Cursor<'_>, offset: u32, depth: u32, budget: &mut u32) -> Result<Self> {
        require(*budget > 0 && depth < DEEPEST_TYPE, "a type has no end")?;
        *budget -= 1;
        let [kinds, shape, counts, members] = table.at(offset)?.array()?;
        let ([class, kind], [rows, columns], [elements, count]) = (halves(kinds), halves(shape), halves(counts));
        let (class, kind, rows, columns) = (known(class)?, known(kind)?, rows as u16, columns as u16);
        let member = |[name, ty]: [u32; 2]| Ok((table.text(name)?, Self::read(table, ty, depth + 1, budget)?));
        Ok(Self {
            class,
            kind,
            rows,
            columns,
            elements: elements as u16,
            members: table.records(members, count, member)?,
        })
    }

    /// Equal types are written once.
    fn write<'a>(&'a self, out: &mut Block<'_>, written: &mut Vec<(&'a Self, u32)>) -> u32 {
        if let Some(&(_, offset)) = written.iter().find(|(ty, _)| *ty == self) {
            return offset;
        }
        let members: Vec<u32> =
            self.members.iter().flat_map(|(name, ty)| [out.text(name), ty.write(out, written)]).collect();
        let first_member = if members.is_empty() { 0 } else { out.words(&members) };
        let offset = out.words(&[
            pair(self.class as u32, self.kind as u32),
            pair(self.rows.into(), self.columns.into()),
            pair(self.elements.into(), self.members.len() as u32),
            first_member,
        ]);
        written.push((self, offset));
        offset
    }
}

impl ConstantTable {
    /// `bytes` follow the comment's four letters.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let table = Cursor::new(bytes, "the constant table");
        let [_size, creator, _version, count, first, flags, target] = table.at(0)?.array()?;
        let mut budget = MOST_TYPES;
        let constants = table.records(first, count, |[name, place, extent, ty, default]| {
            let ([set, register], [count, placed]) = (halves(place), halves(extent));
            let (set, ty) = (known(set)?, ConstantType::read(table, ty, 0, &mut budget)?);
            let words = ty.registers(set).saturating_mul(set.words());
            let default = if default == 0 { None } else { Some(table.at(default)?) };
            let default = default.map(|mut at| (0..words).map_while(|_| at.word().ok()).collect());
            Ok(Constant { name: table.text(name)?, set, register, count, is_placed: placed != 0, ty, default })
        })?;
        let target = if target == 0 { String::new() } else { table.text(target)? };
        Ok(Self { creator: table.text(creator)?, target, flags, constants })
    }

    /// `version` is the version token of the program that the table describes.
    pub fn to_bytes(&self, version: u32) -> Vec<u8> {
        let (mut bytes, mut types) = (Vec::with_capacity(128 + 64 * self.constants.len()), Vec::new());
        let (mut out, count) = (Block::new(&mut bytes), self.constants.len() as u32);
        out.reserve(HEADER_BYTES + count * CONSTANT_BYTES);
        for (index, constant) in (0..).zip(&self.constants) {
            let (name, ty) = (out.text(&constant.name), constant.ty.write(&mut out, &mut types));
            let default = constant.default.as_ref().map_or(0, |words| out.words(words));
            let placed = if constant.is_placed { constant.register << 2 | 2 } else { 0 };
            let (place, extent) = (pair(constant.set as u32, constant.register), pair(constant.count, placed));
            out.set(HEADER_BYTES + index * CONSTANT_BYTES, &[name, place, extent, ty, default]);
        }
        let (target, creator) = (out.text(&self.target), out.text(&self.creator));
        let first = if count == 0 { 0 } else { HEADER_BYTES };
        out.set(0, &[HEADER_BYTES, creator, version, count, first, self.flags, target]);
        out.align();
        bytes
    }
}
