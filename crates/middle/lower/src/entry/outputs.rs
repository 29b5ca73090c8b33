//! Writes the outputs of the shader.

use hlslc_base::source::Location;
use hlslc_diagnostics::Severity;
use hlslc_diagnostics::message::lower as message;
use hlslc_interface::{ComponentType, ResourceId, Signature, Site, SystemValue, Varying};
use hlslc_ir::{Builder, Op, Value, VaryingComponent};
use hlslc_target::{Features, Stage};
use smallvec::SmallVec;

use super::ports::{Port, Ports};
use super::rows;
use crate::emit::{Emitter, exported, to_words};
use crate::error::{Result, fail};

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
    pub fn add_clip_distance(
        &mut self,
        code: &mut Emitter<'_>,
        distance: VaryingComponent,
        plane: &[Value],
        location: Location,
    ) -> Result<()> {
        if code.target.clips_by_uniforms {
            let Some(row) = uniform_row(&code.builder, plane) else {
                return fail(message::clip_plane_not_uniform(location));
            };
            code.interface.properties.clip_planes.push(row);
            // The device does the clipping.
            if !code.target.features.contains(Features::SYSTEM) {
                return Ok(());
            }
        }
        let mut point = [code.builder.float(0.0); 4];
        for &(stored, value) in self.0.iter().filter(|(stored, _)| stored.signature == Signature::Output) {
            if code.interface.outputs[stored.varying].system_value == SystemValue::Position {
                point[usize::from(stored.component)] = value;
            }
        }
        self.0.push((distance, code.builder.dot(&point, plane)));
        Ok(())
    }

    /// The rasterizer cannot do without a position or a depth that the shader declares.
    pub fn check_system_values(&self, code: &Emitter<'_>, location: Location) -> Result<()> {
        use SystemValue::{Coverage, Depth, DepthGreaterEqual, DepthLessEqual, Position};
        let is_written =
            |id| self.0.iter().any(|(stored, _)| (stored.signature, stored.varying) == (Signature::Output, id));
        let rows = code.interface.outputs.enumerate();
        let mut needed = rows.filter(|(_, row)| {
            matches!(row.system_value, Position | Depth | DepthGreaterEqual | DepthLessEqual | Coverage)
        });
        match needed.find(|&(id, _)| !is_written(id)) {
            Some((_, row)) if !matches!(code.target.profile.stage, Stage::Geometry | Stage::Hull) => {
                fail(message::system_value_not_written(location, &row.semantic))
            }
            _ => Ok(()),
        }
    }

    pub fn emit(mut self, code: &mut Emitter<'_>) {
        let interface = &code.interface;
        if let Some(most) = interface.properties.tessellation.max_factor {
            for (component, value) in &mut self.0 {
                let row = &interface.varyings(component.signature)[component.varying];
                if matches!(row.system_value, SystemValue::TessFactor | SystemValue::InsideTessFactor) {
                    let most = code.builder.float(most);
                    *value = code.builder.binary(Op::FMin, *value, most);
                }
            }
        }
        for (_, value) in &mut self.0 {
            let word = exported(code, *value);
            *value = to_words(&mut code.builder, word)[0];
        }
        // The rows of a column-major matrix are its columns.
        self.0.sort_by_key(|(component, _)| (component.varying, component.signature as u8, component.component));
        self.0.into_iter().for_each(|(component, value)| code.builder.output(component, code.builder.zero(), value));
    }
}

/// The constant buffer and the row that hold four values, in order.
fn uniform_row(builder: &Builder, values: &[Value]) -> Option<(ResourceId, u32)> {
    let ([buffer, _], row) = (builder.matches(values[0], Op::Uniform)?, builder[values[0]].word() / 4);
    let is_at = |(&value, word): (&Value, u32)| {
        builder[value].is_free() && builder.side_by_side(value, values[0]) && builder[value].word() == word
    };
    values.iter().zip(4 * row..).all(is_at).then(|| (builder[buffer].resource(), row))
}

/// Whether a value is only uninitialised, which an output may be, and no error hangs on it.
fn is_benign(builder: &Builder, value: Value) -> bool {
    let deferred = || builder.deferred.iter().rfind(|(faulty, _)| *faulty == value);
    let is_only_warned_of = || deferred().is_some_and(|(_, it)| it.severity == Severity::Warning);
    builder[value].op == Op::Undefined
        && !builder.is_poison(value)
        && (builder.is_arbitrary(value) || is_only_warned_of())
}

pub fn declare_clip_distances(ports: &mut Ports, code: &mut Emitter<'_>) -> Result<()> {
    for (index, planes) in (0..).zip(code.checked.entry.attributes.clip_planes.chunks(4)) {
        let mut row = Varying::new("SV_ClipDistance", index, ComponentType::Float, planes.len() as u8);
        row.location = code.program[planes[0]].location;
        // fxc lists every lane of these rows as written.
        row.always_used = 0xf;
        let (signature, varying) = rows::add(ports, code, row, Signature::Output, Site::Output, 0)?;
        let lanes = (0..planes.len() as u8).map(|component| VaryingComponent { signature, varying, component });
        ports.clip_distances.extend(lanes);
    }
    Ok(())
}
