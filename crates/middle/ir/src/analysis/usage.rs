//! Finds what live code touches of the interface.

use hlslc_interface::{Interface, Placement, PointerId, RegisterClass, ResourceId, ResourceKind, Signature, VaryingId};

use super::liveness::Liveness;
use crate::function::{Function, Marks, Module, Value, VaryingComponent};
use crate::op::Op;

const WORD_BYTES: u32 = 4;
const ROW_BYTES: u32 = 16;

/// A scalar of a constant or texture buffer that the code reads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Read {
    buffer: ResourceId,
    offset: u32,
    /// An index may take it anywhere in its variable.
    is_indexed: bool,
}

/// A placement with no registers assigned yet. `liveness` has an entry for each body, and every object that those use
/// must have resolved.
pub fn find_usage<'a>(module: &'a Module, liveness: &[Liveness]) -> Placement<'a> {
    let mut placement = Placement::new(&module.interface);
    module.bodies.iter().zip(liveness).for_each(|(body, liveness)| mark(&mut placement, &body.function, liveness));
    placement
}

fn mark(placement: &mut Placement<'_>, function: &Function, liveness: &Liveness) {
    let (interface, mut reads) = (placement.interface, Vec::with_capacity(function.size() / 2));
    for value in function.values().filter(|&value| liveness.is_live(value)) {
        let instruction = &function[value];
        let resource = || function[function.operand(value, 0)].resource();
        placement.uses_minimum_precision |= instruction.marks.contains(Marks::MINIMUM_PRECISION);
        match instruction.op {
            Op::Object if instruction.marks.contains(Marks::OF_INSTANCE) => {}
            Op::Instance if !placement.pointers.contains(&instruction.pointer()) => {
                mark_pointer(placement, instruction.pointer());
            }
            Op::Object => {
                placement.usage[instruction.resource()].mark(function.constant(function.operand(value, 0)));
            }
            Op::Uniform => reads.push(mark_uniform(placement, function, value)),
            Op::Extract => reads.extend(read_of_texture_buffer(interface, function, value)),
            Op::LoadView => placement.usage[resource()].is_loaded = true,
            Op::IncrementCounter | Op::DecrementCounter => {
                let kind = interface.resources[resource()].kind;
                placement.usage[resource()].has_counter =
                    !matches!(kind, ResourceKind::AppendView | ResourceKind::ConsumeView);
            }
            Op::EvaluateSnapped => {
                let (signature, rows) = touched_rows(interface, function, function.operand(value, 0));
                rows.for_each(|row| placement.rows_mut(signature)[row].used |= instruction.used_components());
            }
            Op::Input | Op::Output | Op::MeshOutput => {
                let (signature, rows) = touched_rows(interface, function, value);
                rows.for_each(|row| placement.rows_mut(signature)[row].used |= 1 << instruction.varying().component);
            }
            _ => {}
        }
    }
    reads.sort_unstable();
    reads.dedup();
    reads.chunk_by(|a, b| a.buffer == b.buffer).for_each(|reads| mark_variables(placement, reads));
}

/// The rows that an `Input`, `Output` or `MeshOutput` may touch: its own, or its whole array if the row is not a constant.
pub fn touched_rows(
    interface: &Interface,
    function: &Function,
    value: Value,
) -> (Signature, impl Iterator<Item = VaryingId> + use<>) {
    let VaryingComponent { signature, varying, .. } = function[value].varying();
    let row = function.operand(value, usize::from(function[value].op == Op::Input));
    let array = if function.constant(row).is_none() { interface.varyings(signature)[varying].array } else { None };
    let (first, count) = array.map_or((varying, 1), |array| (array.first, array.rows as usize));
    (signature, (first.index()..first.index() + count).map(VaryingId::new))
}

/// Any instance of the pointer's classes may be bound to it.
fn mark_pointer(placement: &mut Placement<'_>, pointer: PointerId) {
    placement.pointers.push(pointer);
    let interface = placement.interface;
    let classes = &interface.linkage.pointers[pointer].classes;
    for instance in interface.linkage.instances.iter().filter(|instance| classes.contains(&instance.class)) {
        let class = &interface.linkage.classes[instance.class];
        for &object in &instance.objects {
            let resource = &interface.resources[object];
            if class.reads(resource.kind.class()) {
                (0..resource.extent.count().unwrap_or(1))
                    .for_each(|element| placement.usage[object].mark(Some(element)));
            }
        }
        if let Some((id, bytes)) = &instance.data
            && class.reads(RegisterClass::ConstantBuffer)
        {
            let usage = &mut placement.usage[*id];
            usage.mark(Some(0));
            usage.registers = usage.registers.max(bytes.end.div_ceil(ROW_BYTES));
            let Some(buffer) = interface.resources[*id].buffer else { continue };
            for (variable, is_used) in interface.buffers[buffer].variables.iter().zip(placement.variables_mut(buffer)) {
                *is_used |= variable.offset < bytes.end && bytes.start < variable.offset.saturating_add(variable.size);
            }
        }
    }
}

fn mark_uniform(placement: &mut Placement<'_>, function: &Function, uniform: Value) -> Read {
    let buffer = function[function.operand(uniform, 0)].resource();
    let (offset, is_indexed) = (function[uniform].offset(), function.constant(function.operand(uniform, 1)).is_none());
    let usage = &mut placement.usage[buffer];
    usage.registers = usage.registers.max(offset / ROW_BYTES + 1);
    usage.is_indexed |= is_indexed;
    if is_indexed {
        // Lifted code does not tell which variable it indexes.
        usage.registers = usage.registers.max(placement.interface.resources[buffer].stated_registers);
    }
    Read { buffer, offset, is_indexed }
}

fn read_of_texture_buffer(interface: &Interface, function: &Function, extract: Value) -> Option<Read> {
    let load = function.operand(extract, 0);
    if function[load].op != Op::Load {
        return None;
    }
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
fn mark_variables(placement: &mut Placement<'_>, reads: &[Read]) {
    let (interface, id) = (placement.interface, reads[0].buffer);
    let Some(buffer) = interface.resources[id].buffer else { return };
    let variables = &interface.buffers[buffer].variables;
    // A placed variable of at most one row may lie in the gaps of a larger one.
    let small = variables.iter().filter(|it| it.is_placed && it.size <= ROW_BYTES);
    let mut guests: Vec<u32> = small.flat_map(|it| (it.offset..it.offset.saturating_add(it.size)).step_by(4)).collect();
    guests.sort_unstable();
    let may_read_any = placement.usage[id].is_indexed && interface.resources[id].stated_registers > 0;
    for (index, variable) in variables.iter().enumerate() {
        let end = variable.offset.saturating_add(variable.size);
        let [first, past] = [variable.offset, end].map(|offset| reads.partition_point(|read| read.offset < offset));
        let is_own = |read: &Read| variable.size <= ROW_BYTES || guests.binary_search(&read.offset).is_err();
        placement.variables_mut(buffer)[index] |= may_read_any || reads[first..past].iter().any(is_own);
        if reads[first..past].iter().any(|read| read.is_indexed) {
            placement.usage[id].registers = placement.usage[id].registers.max(end.div_ceil(ROW_BYTES));
        }
    }
}
