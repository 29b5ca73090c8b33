//! The states that passes and state blocks can set, and the names of their values.

mod direct3d10;
mod direct3d9;

use hlslc_target::Model;

use crate::model::{ObjectType, Scalar};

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
    Numbers(Scalar, u32),
    /// Shader constants: any number of scalars.
    Registers(Scalar),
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
type Row = (&'static str, StateType, u32, Names);

/// Numbers the rows of each owner in turn.
const fn numbered<const N: usize>(owners: &[(Owner, &[Row])]) -> [State; N] {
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

/// In the order of their numbers.
pub fn all(model: Model) -> &'static [State] {
    match model {
        _ if model < Model::V4_0 => &direct3d9::STATES,
        _ if model < Model::V5_0 => &direct3d10::STATES[..direct3d10::BEFORE_MODEL_5],
        _ => &direct3d10::STATES,
    }
}

/// Letter case does not matter.
pub fn find(model: Model, name: &str) -> Option<&'static State> {
    all(model).iter().find(|state| state.name.eq_ignore_ascii_case(name))
}

/// A sampler state that only the other generation of effects has. One source often serves both, so it is ignored.
pub fn foreign_sampler_state(model: Model, name: &str) -> Option<&'static State> {
    let other = if model < Model::V4_0 { Model::V5_0 } else { Model::V2_0 };
    find(other, name).filter(|state| state.owner == Owner::Sampler && find(model, name).is_none())
}

/// The states that a call in a pass, such as `SetBlendState`, sets from its arguments.
pub fn call(name: &str) -> Option<&'static [&'static str]> {
    direct3d10::CALLS.iter().find(|(call, _)| call.eq_ignore_ascii_case(name)).map(|&(_, states)| states)
}

/// The states that an assignment to `name` sets, where that is one of Direct3D 10's in `fx_2_0`.
pub fn aliased(model: Model, name: &str) -> Option<&'static [&'static str]> {
    let (_, states) = direct3d9::ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name))?;
    (model < Model::V4_0).then_some(states)
}

/// Marks the value of a Direct3D 10 filter in `fx_2_0`, which means something else to each state that gets it.
const COMBINED_FILTER: u32 = 1 << 30;

/// The value that a name which is not declared has in a state.
pub fn named_value(model: Model, state: &str, name: &str) -> Option<u32> {
    const EVERYWHERE: Names = &[("TRUE", 1), ("FALSE", 0), ("NULL", 0)];
    let (state, name) = (aliased(model, state).map_or(state, |all| all[0]), &name.to_ascii_uppercase());
    let state = find(model, state).or_else(|| foreign_sampler_state(model, state));
    let composed = |state: &State| match state.name {
        "Filter" => direct3d10::filter(name),
        "FVF" => direct3d9::coordinate_size(name),
        _ if state.names == direct3d9::FILTERS => Some(direct3d10::filter(name)? | COMBINED_FILTER),
        _ => None,
    };
    state.and_then(|state| value_of(state.names, name).or_else(|| composed(state))).or(value_of(EVERYWHERE, name))
}

fn value_of(names: Names, name: &str) -> Option<u32> {
    names.iter().find(|(each, _)| *each == name).map(|&(_, value)| value)
}

impl State {
    /// This state's share of a value, if that is a combined filter.
    pub fn share_of(&self, value: u32) -> Option<u32> {
        let &(_, linear) = direct3d10::LINEAR_FILTERS.iter().find(|(name, _)| *name == self.name)?;
        let name = match value {
            _ if value & COMBINED_FILTER == 0 => return None,
            _ if value & direct3d10::ANISOTROPIC_FILTER != 0 => "ANISOTROPIC",
            _ if value & linear != 0 => "LINEAR",
            _ => "POINT",
        };
        value_of(self.names, name)
    }
}

#[rustfmt::skip]
const COMPARISONS: Names = &[
    ("NEVER", 1), ("LESS", 2), ("EQUAL", 3), ("LESS_EQUAL", 4), ("LESSEQUAL", 4), ("GREATER", 5), ("NOT_EQUAL", 6),
    ("NOTEQUAL", 6), ("GREATER_EQUAL", 7), ("GREATEREQUAL", 7), ("ALWAYS", 8),
];
#[rustfmt::skip]
const ADDRESSES: Names = &[("WRAP", 1), ("MIRROR", 2), ("CLAMP", 3), ("BORDER", 4), ("MIRROR_ONCE", 5), ("MIRRORONCE", 5)];
#[rustfmt::skip]
const BLEND_OPERATIONS: Names = &[("ADD", 1), ("SUBTRACT", 2), ("REV_SUBTRACT", 3), ("REVSUBTRACT", 3), ("MIN", 4), ("MAX", 5)];
#[rustfmt::skip]
const STENCIL_OPERATIONS: Names = &[
    ("KEEP", 1), ("ZERO", 2), ("REPLACE", 3), ("INCR_SAT", 4), ("INCRSAT", 4), ("DECR_SAT", 5), ("DECRSAT", 5),
    ("INVERT", 6), ("INCR", 7), ("DECR", 8),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn states_have_their_formats_numbers() {
        let number = |model, name| find(model, name).unwrap().number;
        assert_eq!(["vertexshader", "Texture", "Sampler"].map(|name| number(Model::V2_0, name)), [0x92, 0xa4, 0xb2]);
        assert_eq!(["FillMode", "Filter", "ComputeShader"].map(|name| number(Model::V5_0, name)), [12, 45, 58]);
    }

    #[test]
    fn a_name_has_its_value_in_its_own_state_alone() {
        assert_eq!(named_value(Model::V4_0, "filter", "Comparison_Min_Mag_Mip_Linear"), Some(0x95));
        assert_eq!(named_value(Model::V2_0, "MinFilter", "linear"), Some(2));
        assert_eq!(named_value(Model::V2_0, "CullMode", "linear"), None);
    }
}
