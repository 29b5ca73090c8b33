//! The inputs and outputs of the linked shader, and its clip planes.

use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::library as message;
use hlslc_interface::{
    ComponentType, Interface, Parameter, RegisterClass, Signature, Site, SystemValue, Varying, VaryingArray,
    interpret_semantic, split_semantic,
};
use hlslc_target::Stage;

use crate::graph::{Graph, Role};
use crate::instance::{BUFFER_ROWS, registers};

const MOST_CLIP_PLANES: usize = 6;

/// The constant buffer and the row of each plane.
#[derive(Clone, Default)]
pub struct ClipPlanes(pub(crate) Vec<(u32, u32)>);

impl ClipPlanes {
    pub fn is_full(&self) -> bool {
        self.0.len() == MOST_CLIP_PLANES
    }

    pub fn add(&mut self, buffer: u32, row: u32) -> Result<(), Diagnostic> {
        if self.is_full() {
            return Err(message::too_many_clip_planes(Location::NONE, MOST_CLIP_PLANES));
        } else if buffer >= registers(RegisterClass::ConstantBuffer) || row >= BUFFER_ROWS {
            return Err(message::invalid_clip_plane(Location::NONE, buffer, row));
        } else if self.0.contains(&(buffer, row)) {
            return Err(message::repeated_clip_plane(Location::NONE, buffer, row));
        }
        self.0.push((buffer, row));
        Ok(())
    }
}

/// Gives each register of the graph's signatures a row, in order. The distances from the planes follow.
pub fn declare(interface: &mut Interface, graph: &Graph, planes: &ClipPlanes) -> Result<(), Diagnostic> {
    for (role, signature) in [(Role::Inputs, Signature::Input), (Role::Outputs, Signature::Output)] {
        graph.signature(&role).iter().try_for_each(|parameter| add_parameter(interface, signature, parameter))?;
    }
    let has = |value| interface.outputs.iter().any(|row| row.system_value == value);
    let can_clip =
        interface.profile.stage == Stage::Vertex && has(SystemValue::Position) && !has(SystemValue::ClipDistance);
    if !planes.0.is_empty() && !can_clip {
        return Err(message::nothing_to_clip(Location::NONE));
    }
    for (index, planes) in (0..).zip(planes.0.chunks(4)) {
        let row = Varying::new("SV_ClipDistance", index, ComponentType::Float, planes.len() as u8);
        add_row(interface, Signature::Output, Varying { always_used: 0xf, ..row })?;
    }
    Ok(())
}

fn add_parameter(interface: &mut Interface, signature: Signature, parameter: &Parameter) -> Result<(), Diagnostic> {
    let (semantic, index) = split_semantic(parameter.semantic.as_deref().unwrap_or(""));
    let (first, rows) = (interface.varyings(signature).next_id(), parameter.registers());
    let array = if rows > 1 { Some(VaryingArray { first, rows, vectors: rows as u8 }) } else { None };
    for offset in 0..rows {
        let mut row = Varying { array, ..parameter.row(semantic, index.saturating_add(offset)) };
        if let (Some(interpolation), ComponentType::Float) = (parameter.interpolation, row.component_type) {
            row.interpolation = interpolation;
        }
        add_row(interface, signature, row)?;
    }
    Ok(())
}

fn add_row(interface: &mut Interface, signature: Signature, mut row: Varying) -> Result<(), Diagnostic> {
    let site = if signature == Signature::Input { Site::Input } else { Site::Output };
    interpret_semantic(&mut row, interface.profile, site, false)
        .map_err(|error| message::invalid_semantic(Location::NONE, error.message))?;
    interface.varyings_mut(signature).push(row);
    Ok(())
}
