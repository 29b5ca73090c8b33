//! How the components of the entry point's parameters map to signature rows.

use hlslc_base::source::Location;
use hlslc_interface::{ComponentType, Interface, ResourceId, Signature, Site, SystemValue, Varying, VaryingId};
use hlslc_ir::{Builder, Op, Phase, Type, Value, VaryingComponent};
use hlslc_sema::tree::{FunctionId, VariableId};
use hlslc_sema::types::ScalarType;
use hlslc_target::Stage;
use smallvec::SmallVec;

use super::geometry::Stream;
use super::rows;
use crate::context::{Context, is_unset};
use crate::error::{NOT_IN_PROFILE, Result, SYSTEM_VALUE_NOT_WRITTEN, UNINITIALIZED, fail};
use crate::expression::evaluate;
use crate::operators::convert_scalar;
use crate::place::{Term, from_words, to_words};

/// For each component of a parameter, or of one vertex of it, where it lies. An object lies nowhere, and neither does
/// an input that the stage lacks.
pub type Port = SmallVec<[Option<VaryingComponent>; 16]>;

pub struct Ports {
    pub function: FunctionId,
    pub phase: Phase,
    pub inputs: Vec<(VariableId, Port)>,
    pub outputs: Vec<(VariableId, Port)>,
    pub result: Option<Port>,
    pub streams: Vec<Stream>,
    /// Each input row, and whether it is a row of a row-major matrix.
    pub row_majors: SmallVec<[((Signature, VaryingId), bool); 16]>,
    /// One for each plane of the `clipplanes` attribute.
    clip_distances: Vec<VaryingComponent>,
}

impl Ports {
    pub fn new(function: FunctionId, phase: Phase) -> Self {
        let (inputs, outputs, streams, row_majors, clip_distances) = Default::default();
        Self { function, phase, inputs, outputs, result: None, streams, row_majors, clip_distances }
    }

    /// The rows from one element of a term to the next, if they are rows of one array that can be indexed.
    pub fn row_step(&self, interface: &Interface, port: usize, start: u32, term: &Term) -> Option<u32> {
        let port = &self.inputs[port].1;
        let at = |component: u32| port.get(component as usize).copied().flatten();
        let (first, second) = (at(start)?, at(start + term.step).filter(|_| term.length > 1)?);
        let rows = interface.varyings(first.signature);
        let row = &rows[first.varying];
        // Index ranges must not overlap, as that of a matrix would if it were packed beside an array.
        let has_own_registers =
            rows[row.array?.first].starts_register || row.components == 4 || interface.profile.stage == Stage::Vertex;
        let is_indexable = has_own_registers && row.system_value == SystemValue::None;
        let is_alike = first.component == second.component && row.array == rows.get(second.varying)?.array;
        let step = second.varying.index().checked_sub(first.varying.index()).filter(|&step| step > 0)?;
        (is_indexable && is_alike).then_some(step as u32)
    }
}

pub fn read_varying(cx: &mut Context<'_>, component: VaryingComponent, ty: Type, vertex: Value, row: Value) -> Value {
    let declared = &cx.description.interface.varyings(component.signature)[component.varying];
    let builder = &mut cx.builder;
    let vertex = if declared.is_special() { builder.zero() } else { vertex };
    if cx.options.profile.is_direct3d9() && is_face(&declared.semantic) {
        let (side, zero) = (builder.input(Type::Float, component, vertex, row), builder.float(0.0));
        let is_front = builder.binary(Op::FGe, side, zero);
        let (front, back) = match ty {
            Type::Bool => return is_front,
            Type::Int => (builder.int(1), builder.int(u32::MAX)),
            _ => (builder.float(1.0), builder.float(-1.0)),
        };
        return builder.select(is_front, front, back);
    }
    if declared.system_value == SystemValue::GroupThreadId
        && cx.description.interface.properties.threads.get(usize::from(component.component)) == Some(&1)
    {
        return builder.bits(ty, 0);
    }
    if ty == Type::Float && declared.system_value == SystemValue::IsFrontFace {
        // Direct3D 9's `VFACE` is a sign.
        let is_front = from_words(builder, Type::Bool, |builder, ty, _| builder.input(ty, component, vertex, row));
        let (front, back) = (builder.float(1.0), builder.float(-1.0));
        return builder.select(is_front, front, back);
    }
    from_words(builder, ty, |builder, ty, _| builder.input(ty, component, vertex, row))
}

fn is_face(semantic: &str) -> bool {
    ["VFACE", "SV_IsFrontFace"].iter().any(|name| name.eq_ignore_ascii_case(semantic))
}

/// Outputs that are about to be written.
#[derive(Default)]
pub struct Stores(SmallVec<[(VaryingComponent, Value); 32]>);

impl Stores {
    /// Returns whether every component has a value.
    pub fn add(&mut self, builder: &Builder, port: &Port, values: &[Value]) -> bool {
        let before = self.0.len();
        let defined = port
            .iter()
            .zip(values)
            .filter(|&(_, &value)| builder[value].op != Op::Undefined || !is_benign(builder, value));
        self.0.extend(defined.filter_map(|(&component, &value)| Some((component?, value))));
        self.0.len() - before == port.len()
    }

    /// Adds the distance of the position from each clip plane.
    pub fn add_clip_distances(&mut self, cx: &mut Context<'_>) -> Result<()> {
        for (position, &plane) in cx.input.entry.attributes.clip_planes.iter().enumerate() {
            let (location, plane) = (cx.program[plane].location, evaluate(cx, plane)?);
            if cx.options.profile.is_level9() {
                let Some(row) = uniform_row(&cx.builder, &plane) else {
                    return fail(
                        NOT_IN_PROFILE,
                        location,
                        "at level 9 a clip plane must be a float4 of a constant buffer",
                    );
                };
                cx.description.interface.properties.clip_planes.push(row);
                // The device does the clipping.
                if cx.is_for_direct3d9() {
                    continue;
                }
            }
            let outputs = &cx.description.interface.outputs;
            let mut point = [cx.builder.float(0.0); 4];
            for &(stored, value) in &self.0 {
                if stored.signature == Signature::Output
                    && outputs[stored.varying].system_value == SystemValue::Position
                {
                    point[usize::from(stored.component)] = value;
                }
            }
            self.0.push((cx.ports.clip_distances[position], cx.builder.dot(&point, &plane)));
        }
        Ok(())
    }

    /// The rasterizer cannot do without a position or a depth that the shader declares.
    pub fn check_system_values(&self, cx: &Context<'_>, location: Location) -> Result<()> {
        use SystemValue::{Coverage, Depth, DepthGreaterEqual, DepthLessEqual, Position};
        let is_written =
            |id| self.0.iter().any(|(stored, _)| (stored.signature, stored.varying) == (Signature::Output, id));
        let rows = cx.description.interface.outputs.enumerate();
        let mut needed = rows.filter(|(_, row)| {
            matches!(row.system_value, Position | Depth | DepthGreaterEqual | DepthLessEqual | Coverage)
        });
        match needed.find(|&(id, _)| !is_written(id)) {
            Some((_, row)) if !matches!(cx.options.profile.stage, Stage::Geometry | Stage::Hull) => fail(
                SYSTEM_VALUE_NOT_WRITTEN,
                location,
                format!("'{}' must be written on every path of the shader", row.semantic),
            ),
            _ => Ok(()),
        }
    }

    pub fn emit(mut self, cx: &mut Context<'_>) {
        let interface = &cx.description.interface;
        if let Some(most) = interface.properties.tessellation.max_factor {
            for (component, value) in &mut self.0 {
                let row = &interface.varyings(component.signature)[component.varying];
                if matches!(row.system_value, SystemValue::TessFactor | SystemValue::InsideTessFactor) {
                    let most = cx.builder.float(most);
                    *value = cx.builder.binary(Op::FMin, *value, most);
                }
            }
        }
        for (_, value) in &mut self.0 {
            *value = match cx.builder[*value].ty {
                Type::Bool if cx.is_for_direct3d9() || cx.options.stores_true_as_one => {
                    convert_scalar(&mut cx.builder, *value, ScalarType::Bool, ScalarType::Int)
                }
                _ => to_words(&mut cx.builder, *value)[0],
            };
        }
        // The rows of a column-major matrix are its columns.
        self.0.sort_by_key(|(component, _)| (component.varying, component.signature as u8, component.component));
        self.0.into_iter().for_each(|(component, value)| cx.builder.output(component, cx.builder.zero(), value));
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

/// Whether an undefined value is only uninitialised, which an output may be, and no error hangs on it.
fn is_benign(builder: &Builder, value: Value) -> bool {
    let diagnostic = || builder.deferred.iter().rev().find(|(faulty, _)| *faulty == value);
    is_unset(builder, value) || diagnostic().is_some_and(|(_, diagnostic)| diagnostic.code == UNINITIALIZED)
}

pub fn declare_clip_distances(cx: &mut Context<'_>) -> Result<()> {
    for (index, planes) in (0..).zip(cx.input.entry.attributes.clip_planes.chunks(4)) {
        let mut row = Varying::new("SV_ClipDistance", index, ComponentType::Float, planes.len() as u8);
        row.location = cx.program[planes[0]].location;
        // fxc lists every lane of these rows as written.
        row.always_used = 0xf;
        let (signature, varying) = rows::add(cx, row, Signature::Output, Site::Output, 0)?;
        let lanes = (0..planes.len() as u8).map(|component| VaryingComponent { signature, varying, component });
        cx.ports.clip_distances.extend(lanes);
    }
    Ok(())
}
