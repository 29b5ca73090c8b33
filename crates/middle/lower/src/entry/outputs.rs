//! Writes the outputs of the shader.

use hlslc_base::source::Location;
use hlslc_diagnostics::Severity;
use hlslc_interface::{ComponentType, Signature, SystemValue, Varying};
use hlslc_ir::{Builder, Op, Type, Value, VaryingComponent};
use hlslc_target::{Features, Stage};
use smallvec::SmallVec;

use super::ports::{Port, Ports};
use super::rows::Rows;
use crate::emit::{Emitter, Wide, exported};
use crate::error::{Result, ensure, fail, message};

/// Outputs that are about to be written.
#[derive(Default)]
pub struct Stores(SmallVec<[(VaryingComponent, Value); 32]>);

impl Stores {
    /// Returns whether every component has a value.
    pub fn add(&mut self, builder: &Builder, port: &Port, values: &[Value]) -> bool {
        let before = self.0.len();
        let defined = port.iter().zip(values).filter(|&(_, &value)| !is_benign(builder, value));
        self.0.extend(defined.filter_map(|(&component, &value)| Some((component?, value))));
        self.0.len() - before == port.len()
    }

    /// Adds the distance of the position from a clip plane.
    pub fn add_clip_distance(&mut self, code: &mut Emitter<'_>, distance: VaryingComponent, plane: &[Value]) {
        let mut point = [code.builder.float(0.0); 4];
        for &(stored, value) in self.0.iter().filter(|(stored, _)| stored.signature == Signature::Output) {
            if code.interface.outputs[stored.varying].system_value == SystemValue::Position {
                point[usize::from(stored.component)] = value;
            }
        }
        self.0.push((distance, code.builder.dot(&point, plane)));
    }

    /// The rasterizer cannot do without a position, a distance or a depth that the shader declares.
    pub fn check_system_values(&self, code: &Emitter<'_>, location: Location) -> Result<()> {
        use SystemValue::{ClipDistance, Coverage, CullDistance, Depth, DepthGreaterEqual, DepthLessEqual, Position};
        let is_written =
            |id| self.0.iter().any(|(stored, _)| (stored.signature, stored.varying) == (Signature::Output, id));
        let is_needed = |value| {
            matches!(
                value,
                Position | Depth | DepthGreaterEqual | DepthLessEqual | Coverage | ClipDistance | CullDistance
            )
        };
        match code.interface.outputs.enumerate().find(|&(id, row)| is_needed(row.system_value) && !is_written(id)) {
            Some((_, row)) if !matches!(code.target.profile.stage, Stage::Geometry | Stage::Hull) => {
                fail(message::system_value_not_written(location, &row.semantic))
            }
            _ => Ok(()),
        }
    }

    pub fn emit(mut self, code: &mut Emitter<'_>) {
        let interface = &code.interface;
        for (component, value) in &mut self.0 {
            // A system value is a word, whatever the source makes of it.
            let ty = interface.varyings(component.signature)[component.varying].component_type;
            *value = code.builder.resize(*value, Type::of_component(ty), ty == ComponentType::Int);
        }
        if let Some(most) = interface.properties.tessellation.max_factor
            && code.target.clamps_factors
        {
            for (component, value) in &mut self.0 {
                let row = &interface.varyings(component.signature)[component.varying];
                if matches!(row.system_value, SystemValue::TessFactor | SystemValue::InsideTessFactor) {
                    let most = code.builder.float(most);
                    *value = code.builder.binary(Op::FMin, *value, most);
                }
            }
        }
        self.0.iter_mut().for_each(|(_, value)| *value = exported(code, *value, Wide::Whole)[0]);
        // The rows of a column-major matrix are its columns.
        self.0.sort_by_key(|(component, _)| (component.varying, component.signature as u8, component.component));
        self.0.into_iter().for_each(|(component, value)| code.builder.output(component, code.zero(), value));
    }
}

/// Tells a device that clips by uniforms where a plane lies. Gives whether the code has to compute its distance.
pub fn clips_in_code(code: &mut Emitter<'_>, plane: &[Value], location: Location) -> Result<bool> {
    if code.target.clips_by_uniforms {
        ensure!(code[plane[0]].op == Op::Uniform, message::clip_plane_not_uniform(location));
        let (buffer, row) = (code.operand(plane[0], 0), code[plane[0]].word() / 4);
        let is_at = |it: Value, word| code[it].is_free() && code.side_by_side(it, plane[0]) && code[it].word() == word;
        let is_whole_row = plane.iter().zip(4 * row..).all(|(&it, word)| is_at(it, word));
        ensure!(is_whole_row, message::clip_plane_not_uniform(location));
        code.interface.properties.clip_planes.push((code.builder[buffer].resource(), row));
    }
    Ok(!code.target.clips_by_uniforms || code.target.features.contains(Features::SYSTEM))
}

/// Whether a value is only uninitialised, which an output may be, and no error hangs on it.
fn is_benign(builder: &Builder, value: Value) -> bool {
    let severity = || builder.deferred.iter().rfind(|(faulty, _)| *faulty == value).map(|(_, it)| it.severity);
    let is_undefined = builder[value].op == Op::Undefined && !builder.is_poison(value);
    is_undefined && (builder.is_arbitrary(value) || severity() == Some(Severity::Warning))
}

pub fn declare_clip_distances(ports: &mut Ports, code: &mut Emitter<'_>) -> Result<()> {
    let in_a_row = if code.target.varyings_are_elements { 1 } else { 4 };
    for (index, planes) in (0..).zip(code.checked.entry.attributes.clip_planes.chunks(in_a_row)) {
        let has_position = code.interface.outputs.iter().any(|row| row.system_value == SystemValue::Position);
        ensure!(
            has_position || !code.target.varyings_are_elements,
            message::planes_need_position(code.program[planes[0]].location)
        );
        let mut row = Varying::new("SV_ClipDistance", index, ComponentType::Float, planes.len() as u8);
        row.location = code.program[planes[0]].location;
        // fxc lists every lane of these rows as written.
        row.always_used = 0xf;
        let (signature, varying) = Rows::outputs(ports, code, 0).add(row, 0)?;
        let lanes = (0..planes.len() as u8).map(|component| VaryingComponent { signature, varying, component });
        ports.clip_distances.extend(lanes);
    }
    Ok(())
}
