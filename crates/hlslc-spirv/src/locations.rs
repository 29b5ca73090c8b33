//! Gives a location to each signature row that is no built-in.

use hlslc_base::diagnostic::Diagnostics;
use hlslc_base::interface::{Interface, Signature, SystemValue, Varying, VaryingId, VaryingRegister};
use hlslc_base::profile::Stage;

use crate::{BAD_ATTRIBUTE, Options, built_ins};

fn located<'a>(
    interface: &'a Interface,
    options: &'a Options<'_>,
    signature: Signature,
) -> impl Iterator<Item = (VaryingId, &'a Varying)> {
    let rows = interface.varyings(signature).enumerate();
    rows.filter(move |(_, row)| built_ins::of_row(interface, options, signature, row).is_none())
}

/// The rows of an array or matrix count on from its `[[vk::location]]`.
fn stated(interface: &Interface, options: &Options<'_>, signature: Signature, id: VaryingId) -> Option<u32> {
    let rows = interface.varyings(signature);
    let first = options.stated_at(rows[id].ordinal).location?;
    let earlier = rows.enumerate().filter(|&(other, row)| other < id && row.ordinal == rows[id].ordinal);
    Some(first.saturating_add(earlier.count() as u32))
}

fn register(row: &Varying) -> Option<u32> {
    if let VaryingRegister::Numbered { index, .. } = row.register { Some(index) } else { None }
}

/// How many locations one stream of a signature takes.
fn span(interface: &Interface, options: &Options<'_>, signature: Signature, stream: u8) -> u32 {
    let rows = located(interface, options, signature).filter(|(_, row)| row.stream == stream);
    rows.fold(0, |span, (id, row)| {
        let location = stated(interface, options, signature, id).or(register(row)).unwrap_or(span);
        span.max(location.saturating_add(1))
    })
}

/// Rows with registers keep them. The others take one location each, in order. Patch constants follow the control
/// points, and each stream the one before it.
pub fn of_row(interface: &Interface, options: &Options<'_>, signature: Signature, id: VaryingId) -> u32 {
    let row = &interface.varyings(signature)[id];
    if let Some(stated) = stated(interface, options, signature, id) {
        return stated;
    }
    if row.system_value == SystemValue::Target {
        return row.semantic_index;
    }
    let start = match (signature, interface.profile.stage) {
        (Signature::PatchConstant, Stage::Hull) => span(interface, options, Signature::Output, 0),
        (Signature::PatchConstant, _) => span(interface, options, Signature::Input, 0),
        _ => (0..row.stream).map(|stream| span(interface, options, signature, stream)).fold(0, u32::saturating_add),
    };
    // A system value is a built-in for some neighbours, so it must not move the other rows.
    let order = |id: VaryingId, row: &Varying| {
        let semantic = options.sorts_locations.then(|| (row.semantic.to_ascii_uppercase(), row.semantic_index));
        (row.system_value != SystemValue::None, semantic, id)
    };
    let earlier = located(interface, options, signature)
        .filter(|&(other, it)| it.stream == row.stream && order(other, it) < order(id, row));
    start.saturating_add(register(row).unwrap_or_else(|| earlier.count() as u32))
}

/// As in DXC, either all the rows of a signature have a location or none has.
pub fn check(interface: &Interface, options: &Options<'_>, diagnostics: &mut Diagnostics) {
    if options.attributes.is_empty() {
        return;
    }
    for signature in [Signature::Input, Signature::Output, Signature::PatchConstant] {
        let place = |id, row: &Varying| {
            Some((stated(interface, options, signature, id)?, options.stated_at(row.ordinal).index.unwrap_or(0)))
        };
        let (rows, places): (Vec<_>, Vec<_>) =
            located(interface, options, signature).map(|(id, row)| (row, place(id, row))).unzip();
        for (position, row) in rows.iter().enumerate().filter(|_| places.iter().any(Option::is_some)) {
            let fault = match places[position] {
                None => "needs a [[vk::location]], as others have one",
                place if places[..position].contains(&place) => "has the location of another",
                _ => continue,
            };
            diagnostics.error(BAD_ATTRIBUTE, row.location, format!("'{}{}' {fault}", row.semantic, row.semantic_index));
        }
    }
}
