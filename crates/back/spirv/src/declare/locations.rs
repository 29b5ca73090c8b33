//! Gives a location to each signature row that is no built-in.

use hlslc_diagnostics::Diagnostics;
use hlslc_diagnostics::message::spirv as message;
use hlslc_interface::{Interface, Signature, SystemValue, Varying, VaryingId, VaryingRegister};
use hlslc_target::Stage;
use rustc_hash::FxHashSet;

use super::built_ins;
use crate::options::Options;

/// By signature, then by row.
pub type Locations = [Vec<u32>; 3];

type Entry<'a> = (Signature, VaryingId, &'a Varying);

/// The semantic as the source spells it.
pub fn spelling(row: &Varying) -> String {
    if row.spells_index { format!("{}{}", row.semantic, row.semantic_index) } else { row.semantic.clone() }
}

pub fn assign(interface: &Interface, options: &Options<'_>, diagnostics: &mut Diagnostics) -> Locations {
    use Signature::{Input, Output, PatchConstant};
    let mut locations = Signature::ALL.map(|signature| vec![0; interface.varyings(signature).len()]);
    let sides: [&[Signature]; 2] = match interface.profile.stage {
        Stage::Mesh if interface.properties.mesh.has_primitives_first => [&[Input], &[PatchConstant, Output]],
        Stage::Hull | Stage::Mesh => [&[Input], &[Output, PatchConstant]],
        Stage::Domain => [&[Input, PatchConstant], &[Output]],
        _ => [&[Input], &[Output]],
    };
    for side in sides {
        assign_side(interface, options, side, &mut locations, diagnostics);
    }
    locations
}

/// Rows take locations in order, unless they state one or have a register.
fn assign_side(
    interface: &Interface,
    options: &Options<'_>,
    side: &[Signature],
    locations: &mut Locations,
    diagnostics: &mut Diagnostics,
) {
    let is_direct3d = options.is_direct3d;
    let rows_of =
        |&signature: &Signature| interface.varyings(signature).enumerate().map(move |(id, row)| (signature, id, row));
    let mut rows: Vec<Entry<'_>> = side.iter().flat_map(rows_of).collect();
    rows.retain(|&(signature, _, row)| built_ins::of_row(interface, options, signature, row).is_none());

    // Each stream follows the one before, as Direct3D's patch constants follow its control points. DXC sorts those two
    // together.
    let part = |&(signature, _, row): &Entry<'_>| (is_direct3d && signature == Signature::PatchConstant, row.stream);
    let has_patches = side.len() > 1 && interface.profile.stage != Stage::Mesh;
    let is_sorted = options.settings.alphabetical_locations || has_patches && !is_direct3d;
    let name = |&(signature, _, row): &Entry<'_>| match row.array {
        _ if !is_sorted => (String::new(), 0),
        _ if is_direct3d => (row.semantic.to_ascii_uppercase(), row.semantic_index),
        Some(array) => (spelling(&interface.varyings(signature)[array.first]), 0),
        None => (spelling(row), 0),
    };
    // A system value is a built-in for some neighbours, so Direct3D's must not move the other rows.
    rows.sort_by_cached_key(|row| (part(row), is_direct3d && row.2.system_value != SystemValue::None, name(row)));

    let (mut end, mut taken) = (0_u32, FxHashSet::default());
    for rows in rows.chunk_by(|a, b| part(a) == part(b)) {
        let (start, some_are_stated) = (end, rows.iter().any(|(.., row)| row.stated_location.is_some()));
        let mut position = 0;
        for &(signature, id, row) in rows {
            let location = match (row.stated_location, row.stated_register) {
                (Some(stated), _) => stated,
                _ if row.system_value == SystemValue::Target => row.semantic_index,
                (_, VaryingRegister::Numbered { index, .. }) => start.saturating_add(index),
                _ => start.saturating_add(position),
            };
            locations[signature as usize][id.index()] = location;
            let past = location.saturating_add(row.locations());
            (end, position) = (end.max(past), position + row.locations());
            let index = || options.stated_at(row.ordinal).index.unwrap_or(0);
            let fault = match row.stated_location {
                None if some_are_stated => message::needs_location,
                None if row.system_value != SystemValue::Target => continue,
                _ if !(location..=past - 1).all(|it| taken.insert((it, index()))) => message::shared_location,
                _ => continue,
            };
            diagnostics.push(fault(row.location, spelling(row)));
        }
    }
}
