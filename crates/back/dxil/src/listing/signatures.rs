//! The two tables of each signature: its rows, and its elements.

use std::fmt::{self, Formatter};

use hlslc_container::signature::SignatureValue;
use hlslc_interface::{ComponentType, Interpolation, Numbered, Signature, SystemValue};
use hlslc_target::Stage;

use crate::description::Description;
use crate::parts::signature::{Row, rows};

/// The system values that fxc's signatures do not number, each with its name and that of its register.
const LATER_VALUES: [(SystemValue, &str, &str); 9] = [
    (SystemValue::Target, "TARGET", ""),
    (SystemValue::Depth, "DEPTH", "oDepth"),
    (SystemValue::DepthGreaterEqual, "DEPTHGE", "oDepthGE"),
    (SystemValue::DepthLessEqual, "DEPTHLE", "oDepthLE"),
    (SystemValue::Coverage, "COVERAGE", "oMask"),
    (SystemValue::StencilRef, "STENCILREF", "   oStencilRef"),
    (SystemValue::Barycentrics, "BARYCEN", "special"),
    (SystemValue::ShadingRate, "SHDINGRATE", ""),
    (SystemValue::CullPrimitive, "CULLPRIM", "special"),
];

const TITLES: [&str; 3] = ["Input", "Output", "Patch Constant"];
const MESH_TITLES: [&str; 3] = ["Input", "Vertex Output", "Primitive Output"];

fn lanes(mask: u8) -> String {
    (0..).zip("xyzw".chars()).map(|(lane, letter)| if mask >> lane & 1 == 1 { letter } else { ' ' }).collect()
}

pub fn write_rows(description: &Description, f: &mut Formatter<'_>) -> fmt::Result {
    let count = 2 + usize::from(!description.signature(Signature::PatchConstant).is_empty());
    for (signature, title) in Signature::ALL.into_iter().zip(TITLES).take(count) {
        writeln!(f, ";\n; {title} signature:\n;")?;
        writeln!(f, "; Name                 Index   Mask Register SysValue  Format   Used")?;
        writeln!(f, "; -------------------- ----- ------ -------- -------- ------- ------")?;
        let rows = rows(description, signature);
        let has_streams = rows.iter().any(|row| row.element.stream > 0);
        rows.iter().try_for_each(|row| write_row(description, row, signature, has_streams, f))?;
        writeln!(f, "{}", if rows.is_empty() { "; no parameters" } else { ";" })?;
    }
    Ok(())
}

fn write_row(
    description: &Description,
    row: &Row<'_>,
    signature: Signature,
    has_streams: bool,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    let element = row.element;
    let name = if has_streams { &format!("m{}:{}", element.stream, element.name) } else { &element.name };
    let (value, special) = match LATER_VALUES.iter().find(|it| it.0 == element.system_value) {
        Some(&(_, value, register)) => (value, register),
        None => {
            let value = SignatureValue::from_number(row.number).unwrap_or(SignatureValue::None);
            (value.name(), if value == SignatureValue::PrimitiveId { "primID" } else { "special" })
        }
    };
    // DXC takes a domain shader's patch constants for outputs too, and so shows the lanes that it does not read.
    let used = if signature == Signature::Input { row.usage } else { !row.usage };
    let (mask, register, used) = match row.register {
        Some(register) => (lanes(row.lanes), register.to_string(), lanes(used)),
        None => ("N/A".into(), special.into(), if used & 1 == 1 { "YES" } else { "NO" }.into()),
    };
    let format = description.listed_type(element).map_or("unknown", ComponentType::name);
    writeln!(f, "; {name:<20} {:>5} {mask:>6} {register:>8}{value:>9}{format:>8} {used:>6}", row.index)
}

pub fn write_elements(description: &Description, f: &mut Formatter<'_>) -> fmt::Result {
    let titles = if description.profile.stage == Stage::Mesh { MESH_TITLES } else { TITLES };
    for (signature, title) in
        Signature::ALL.into_iter().zip(titles).filter(|it| !description.signature(it.0).is_empty())
    {
        writeln!(f, ";\n; {title} signature:\n;")?;
        writeln!(f, "; Name                 Index             InterpMode DynIdx")?;
        writeln!(f, "; -------------------- ----- ---------------------- ------")?;
        for element in description.signature(signature) {
            let mode = match element.interpolation {
                None => "",
                Some(Interpolation::Constant) => "nointerpolation",
                Some(mode) => mode.name().trim_start_matches("linear "),
            };
            let indexed = lanes(element.indexed).replace(' ', "");
            writeln!(f, "; {:<20} {:>5} {mode:>22} {indexed:>6}", element.name, element.indexes[0])?;
        }
    }
    Ok(())
}
