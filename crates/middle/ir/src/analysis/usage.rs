//! Records in the interface what live code touches.

use hlslc_interface::{
    Interface, PointerId, RegisterClass, ResourceFlags, ResourceId, ResourceKind, Signature, VaryingId,
};

use super::liveness::Liveness;
use crate::function::{Function, Marks, Value};
use crate::op::Op;

const WORD_BYTES: u32 = 4;
const ROW_BYTES: u32 = 16;

/// A word of a constant or texture buffer that the code reads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Read {
    buffer: ResourceId,
    offset: u32,
    /// An index may take it anywhere in its variable.
    is_indexed: bool,
}

/// Every object that the function uses must have resolved.
pub fn mark_usage(interface: &mut Interface, function: &Function, liveness: &Liveness) {
    let mut reads = Vec::new();
    for value in function.values().filter(|&value| liveness.is_live(value)) {
        let instruction = &function[value];
        let resource = || function[function.operand(value, 0)].resource();
        interface.properties.uses_minimum_precision |= instruction.marks.contains(Marks::MINIMUM_PRECISION);
        match instruction.op {
            Op::Object if instruction.marks.contains(Marks::OF_INSTANCE) => {}
            Op::Instance if !interface.linkage.used.contains(&instruction.pointer()) => {
                mark_pointer(interface, instruction.pointer());
            }
            Op::Object => {
                interface.resources[instruction.resource()].mark_used(function.constant(function.operand(value, 0)));
            }
            Op::Uniform => reads.push(mark_uniform(interface, function, value)),
            Op::Extract => reads.extend(read_of_texture_buffer(interface, function, value)),
            Op::LoadView => interface.resources[resource()].flags |= ResourceFlags::LOADED,
            Op::IncrementCounter | Op::DecrementCounter => {
                let view = &mut interface.resources[resource()];
                view.flags.set(ResourceFlags::COUNTER, view.kind == ResourceKind::StructuredView);
            }
            Op::EvaluateSnapped => {
                let (signature, rows) = touched_rows(interface, function, function.operand(value, 0));
                rows.for_each(|row| interface.varyings_mut(signature)[row].used |= instruction.used_components());
            }
            Op::Input | Op::Output => {
                let (signature, rows) = touched_rows(interface, function, value);
                rows.for_each(|row| {
                    interface.varyings_mut(signature)[row].used |= 1 << instruction.varying().component
                });
            }
            _ => {}
        }
    }
    reads.sort_unstable();
    reads.dedup();
    reads.chunk_by(|a, b| a.buffer == b.buffer).for_each(|reads| mark_variables(interface, reads));
}

/// The rows that an `Input` or `Output` may touch: its own, or its whole array if the row is not a constant.
pub fn touched_rows(
    interface: &Interface,
    function: &Function,
    value: Value,
) -> (Signature, impl Iterator<Item = VaryingId> + use<>) {
    let place = function[value].varying();
    let row = function.operand(value, usize::from(function[value].op == Op::Input));
    let array = interface.varyings(place.signature)[place.varying].array.filter(|_| function.constant(row).is_none());
    let (first, count) = array.map_or((place.varying, 1), |array| (array.first, array.rows as usize));
    (place.signature, (first.index()..first.index() + count).map(VaryingId::new))
}

/// Any instance of the pointer's classes may be bound to it.
fn mark_pointer(interface: &mut Interface, pointer: PointerId) {
    interface.linkage.used.push(pointer);
    let classes = &interface.linkage.pointers[pointer].classes;
    for instance in interface.linkage.instances.iter().filter(|instance| classes.contains(&instance.class)) {
        let class = &interface.linkage.classes[instance.class];
        for &object in &instance.objects {
            let resource = &mut interface.resources[object];
            if class.reads(resource.kind.class()) {
                (0..resource.extent.count().unwrap_or(1)).for_each(|element| resource.mark_used(Some(element)));
            }
        }
        if let Some((id, bytes)) = instance.data.clone().filter(|_| class.reads(RegisterClass::ConstantBuffer)) {
            let resource = &mut interface.resources[id];
            resource.mark_used(Some(0));
            resource.usage.registers = resource.usage.registers.max(bytes.end.div_ceil(ROW_BYTES));
            resource.buffer.into_iter().for_each(|buffer| interface.buffers[buffer].mark_used(bytes.clone()));
        }
    }
}

fn mark_uniform(interface: &mut Interface, function: &Function, uniform: Value) -> Read {
    let buffer = function[function.operand(uniform, 0)].resource();
    let (word, is_indexed) = (function[uniform].word(), function.constant(function.operand(uniform, 1)).is_none());
    let resource = &mut interface.resources[buffer];
    resource.usage.registers = resource.usage.registers.max(word / (ROW_BYTES / WORD_BYTES) + 1);
    if is_indexed {
        resource.flags |= ResourceFlags::DYNAMICALLY_INDEXED;
    }
    Read { buffer, offset: word.saturating_mul(WORD_BYTES), is_indexed }
}

fn read_of_texture_buffer(interface: &Interface, function: &Function, extract: Value) -> Option<Read> {
    let load = Some(function.operand(extract, 0)).filter(|&load| function[load].op == Op::Load)?;
    let buffer = function[function.operand(load, 0)].resource();
    if interface.resources[buffer].kind != ResourceKind::TextureBuffer {
        return None;
    }
    let access = function.access(load);
    let row = function.constant(access.level.unwrap_or(access.coordinates[0])).unwrap_or(0);
    let offset = row.saturating_mul(ROW_BYTES).saturating_add(function[extract].component() * WORD_BYTES);
    Some(Read { buffer, offset, is_indexed: false })
}

/// The reads are those of one buffer, in order.
fn mark_variables(interface: &mut Interface, reads: &[Read]) {
    let resource = &mut interface.resources[reads[0].buffer];
    let Some(buffer) = resource.buffer else { return };
    let variables = &mut interface.buffers[buffer].variables;
    // A placed variable of at most one row may lie in the gaps of a larger one.
    let small = variables.iter().filter(|it| it.is_placed && it.size <= ROW_BYTES);
    let mut guests: Vec<u32> = small.flat_map(|it| (it.offset..it.offset.saturating_add(it.size)).step_by(4)).collect();
    guests.sort_unstable();
    for variable in variables {
        let end = variable.offset.saturating_add(variable.size);
        let [first, past] = [variable.offset, end].map(|offset| reads.partition_point(|read| read.offset < offset));
        let is_own = |read: &Read| variable.size <= ROW_BYTES || guests.binary_search(&read.offset).is_err();
        variable.used |= reads[first..past].iter().any(is_own);
        if reads[first..past].iter().any(|read| read.is_indexed) {
            resource.usage.registers = resource.usage.registers.max(end.div_ceil(ROW_BYTES));
        }
    }
}
