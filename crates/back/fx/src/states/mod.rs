//! The states that passes and state blocks can set, and the names of their values.

mod direct3d10;
mod direct3d9;
mod table;

use hlslc_target::Model;

use self::table::{Names, value_of};
pub use self::table::{Owner, State, StateType};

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

/// The states that a call in a pass, such as `SetBlendState`, sets from its arguments, after its right spelling.
pub fn call(name: &str) -> Option<(&'static str, &'static [&'static str])> {
    direct3d10::CALLS.iter().find(|(call, _)| call.eq_ignore_ascii_case(name)).copied()
}

/// The states that an assignment to `name` sets, where that is one of Direct3D 10's in `fx_2_0`.
pub fn aliased(model: Model, name: &str) -> Option<&'static [&'static str]> {
    let (_, states) = direct3d9::ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name))?;
    if model < Model::V4_0 { Some(states) } else { None }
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
