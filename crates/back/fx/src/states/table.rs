//! What a row of the tables of states says, and the names of values that both tables have.

use crate::types::{NumberType, ObjectType};

pub type Names = &'static [(&'static str, u32)];

#[derive(Debug, PartialEq, Eq)]
pub struct State {
    pub name: &'static str,
    /// Its place in its format's table.
    pub number: u32,
    pub owner: Owner,
    pub ty: StateType,
    /// How many of it there are, such as one for each render target.
    pub indexes: u32,
    pub names: Names,
}

/// Where a state can be set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Pass,
    Rasterizer,
    DepthStencil,
    Blend,
    /// In `fx_2_0` a pass can set these too.
    Sampler,
}

impl Owner {
    pub fn of(object: ObjectType) -> Self {
        match object {
            ObjectType::BlendState => Self::Blend,
            ObjectType::DepthStencilState => Self::DepthStencil,
            ObjectType::RasterizerState => Self::Rasterizer,
            _ => Self::Sampler,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateType {
    /// So many scalars.
    Numbers(NumberType, u32),
    /// Shader constants: any number of scalars.
    Registers(NumberType),
    /// A `D3DCOLOR`, which the source may give as up to four floats.
    Colour,
    Object(ObjectType),
}

impl StateType {
    pub fn object(self) -> Option<ObjectType> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }
}

/// A row of a table: the name, the type, how many there are, and the names of values.
pub type Row = (&'static str, StateType, u32, Names);

/// Numbers the rows of each owner in turn.
pub const fn numbered<const N: usize>(owners: &[(Owner, &[Row])]) -> [State; N] {
    let mut all =
        [const { State { name: "", number: 0, owner: Owner::Pass, ty: StateType::Colour, indexes: 0, names: &[] } }; N];
    let (mut number, mut owner) = (0, 0);
    while owner < owners.len() {
        let mut row = 0;
        while row < owners[owner].1.len() {
            let (name, ty, indexes, names) = owners[owner].1[row];
            all[number] = State { name, number: number as u32, owner: owners[owner].0, ty, indexes, names };
            (number, row) = (number + 1, row + 1);
        }
        owner += 1;
    }
    assert!(number == N);
    all
}

pub fn value_of(names: Names, name: &str) -> Option<u32> {
    names.iter().find(|(each, _)| *each == name).map(|&(_, value)| value)
}

#[rustfmt::skip]
pub const COMPARISONS: Names = &[
    ("NEVER", 1), ("LESS", 2), ("EQUAL", 3), ("LESS_EQUAL", 4), ("LESSEQUAL", 4), ("GREATER", 5), ("NOT_EQUAL", 6),
    ("NOTEQUAL", 6), ("GREATER_EQUAL", 7), ("GREATEREQUAL", 7), ("ALWAYS", 8),
];
#[rustfmt::skip]
pub const ADDRESSES: Names = &[("WRAP", 1), ("MIRROR", 2), ("CLAMP", 3), ("BORDER", 4), ("MIRROR_ONCE", 5), ("MIRRORONCE", 5)];
#[rustfmt::skip]
pub const BLEND_OPERATIONS: Names = &[("ADD", 1), ("SUBTRACT", 2), ("REV_SUBTRACT", 3), ("REVSUBTRACT", 3), ("MIN", 4), ("MAX", 5)];
#[rustfmt::skip]
pub const STENCIL_OPERATIONS: Names = &[
    ("KEEP", 1), ("ZERO", 2), ("REPLACE", 3), ("INCR_SAT", 4), ("INCRSAT", 4), ("DECR_SAT", 5), ("DECRSAT", 5),
    ("INVERT", 6), ("INCR", 7), ("DECR", 8),
];
