//! Gathers the rows of a signature into elements, and has them checked and packed.

use hlslc_base::IdVec;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::interface as message;
use hlslc_interface::{ComponentType, Interface, Precision, Signature, SystemValue, Varying, VaryingId};
use hlslc_target::Stage;
use smallvec::SmallVec;

use super::packing::{Order, is_packed, pack};
use super::rules::check_element;
use crate::description::{Component, Description, Element, Semantic, Start};
use crate::options::Options;

/// Where a row of the interface lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    /// Its position in the signature.
    pub element: u32,
    /// Among the rows of the element.
    pub row: u32,
    pub component: Component,
}

/// The rows of the interface that make one element.
type Rows = SmallVec<[VaryingId; 4]>;

pub fn declare(
    description: &mut Description,
    interface: &Interface,
    signature: Signature,
    options: &Options<'_>,
) -> Result<IdVec<VaryingId, Option<Cell>>, Diagnostic> {
    let (varyings, stage) = (interface.varyings(signature), description.profile.stage);
    let order = match (stage, signature) {
        (Stage::Vertex, Signature::Input) => Order::RowByRow,
        (Stage::Pixel, Signature::Output) => Order::Targets,
        _ if options.packs_tightly => Order::Tight,
        _ => Order::Stable,
    };
    let is_interpolated = matches!(order, Order::Tight | Order::Stable)
        && (signature != Signature::PatchConstant || stage == Stage::Mesh);
    let gathered = gather(varyings, stage, signature);
    let (mut cells, mut elements) = (IdVec::filled(varyings.len(), None), Vec::with_capacity(gathered.len()));
    for (position, rows) in (0..).zip(&gathered) {
        let first = &varyings[rows[0]];
        // Operations read these two, which the signature only lists.
        let is_listed = first.system_value == SystemValue::SampleIndex || is_primitive_id(first, stage, signature);
        let element = Element {
            name: match first.system_value {
                SystemValue::None => first.semantic.clone(),
                value => Semantic::of(value).name.into(),
            },
            indexes: rows.iter().map(|&row| varyings[row].semantic_index).collect(),
            system_value: first.system_value,
            component: component(first),
            columns: first.components,
            interpolation: if is_interpolated && !is_primitive_id(first, stage, signature) {
                Some(first.interpolation)
            } else {
                None
            },
            start: if is_packed(first) && !is_listed { Some(Start { row: 0, lane: 0 }) } else { None },
            stream: first.stream,
            // DXC stores every patch constant, set or not.
            used: if (stage, signature) == (Stage::Hull, Signature::PatchConstant) {
                (1 << first.components) - 1
            } else {
                0
            },
            indexed: 0,
        };
        check_element(description, &element, first)?;
        for (row, &id) in (0..).zip(rows).filter(|_| !is_listed) {
            cells[id] = Some(Cell { element: position, row, component: element.component });
        }
        elements.push(element);
    }
    if let Err(position) = pack(&mut elements, order, stage, options.has_16_bit_types) {
        let row = &varyings[gathered[position][0]];
        let is_distance = matches!(row.system_value, SystemValue::ClipDistance | SystemValue::CullDistance);
        return Err(if is_distance { message::distances_do_not_fit } else { message::signature_is_full }(
            row.location,
            &row.semantic,
        ));
    }
    description.signatures[signature as usize] = elements;
    Ok(cells)
}

fn is_primitive_id(row: &Varying, stage: Stage, signature: Signature) -> bool {
    (row.system_value, stage, signature) == (SystemValue::PrimitiveId, Stage::Geometry, Signature::Input)
}

/// A member of an array of structs is one element, whose rows lie apart in the interface.
fn gather(varyings: &IdVec<VaryingId, Varying>, stage: Stage, signature: Signature) -> SmallVec<[Rows; 16]> {
    let mut gathered = SmallVec::<[Rows; 16]>::new();
    for (id, row) in varyings.enumerate() {
        let is_in_signature = !row.is_special()
            || signature != Signature::Input
            || row.system_value == SystemValue::Barycentrics
            || is_primitive_id(row, stage, signature);
        let position = row.first_of_field.and_then(|first| gathered.iter().rposition(|rows| rows.contains(&first)));
        match position {
            _ if !is_in_signature => {}
            // Each render target of an array is an element, and DXC lists the last first.
            Some(first) if row.system_value == SystemValue::Target && row.array.is_none_or(|it| it.vectors == 1) => {
                let earlier = row.array.map_or(0, |array| id.index() - array.first.index() - 1);
                gathered.insert(first.saturating_sub(earlier), Rows::from_slice(&[id]));
            }
            Some(position) => gathered[position].push(id),
            None => gathered.push(Rows::from_slice(&[id])),
        }
    }
    // A geometry shader's streams come in order, whichever it appends to first.
    gathered.sort_by_key(|rows| varyings[rows[0]].stream);
    gathered
}

fn component(row: &Varying) -> Component {
    match (row.component_type, row.precision == Precision::Full) {
        _ if row.system_value == SystemValue::CullPrimitive => Component::Bool,
        (ComponentType::Float, true) => Component::F32.encoded(row.encoding),
        (ComponentType::Int, true) => Component::I32,
        (ComponentType::Uint, true) => Component::U32,
        (ComponentType::Float | ComponentType::Float16, _) => Component::F16.encoded(row.encoding),
        (ComponentType::Int | ComponentType::Int16, _) => Component::I16,
        (ComponentType::Uint | ComponentType::Uint16, _) => Component::U16,
        (ComponentType::Double, _) => Component::F64,
        (ComponentType::Int64, _) => Component::I64,
        (ComponentType::Uint64, _) => Component::U64,
    }
}
