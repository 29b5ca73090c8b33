//! Finds the plainest races in a compute shader: every thread of a group stores to one address.

use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::opt as message;
use hlslc_interface::SystemValue;
use hlslc_ir::{Op, Value};

use crate::subject::Subject;

/// How many operations back a value is traced.
const REACH: u32 = 4;

/// `store` is one that every thread comes to.
pub fn check(subject: Subject<'_>, store: Value) -> Option<Diagnostic> {
    let Subject { function, options, .. } = subject;
    if function.storage.has_unrolled_writes || options.interface.properties.threads.iter().all(|&count| count <= 1) {
        return None;
    }
    let (object, address, data) = match function.operands(store) {
        [object, address @ .., word] if function[store].op == Op::StoreMemory => {
            (*object, address, std::slice::from_ref(word))
        }
        _ => {
            let access = function.access(store);
            (access.resource?, access.coordinates, access.data)
        }
    };
    let are_shared = |values: &[Value]| values.iter().all(|&value| is_same_in_group(subject, value, REACH));
    if !function[object].is_free() || !are_shared(address) {
        return None;
    }
    let is_memory = function[object].op == Op::Shared;
    let row = match (data.iter().any(|&value| differs_by_thread(subject, value, REACH)), is_memory) {
        // fxc drops the stores to memory that nothing reads.
        (_, true) if !subject.liveness.values().any(|it| reads(subject, it, object)) => return None,
        (true, true) => message::shared_race,
        (true, false) => message::view_race,
        _ if !are_shared(data) => return None,
        (false, true) => message::shared_contention,
        (false, false) => message::view_contention,
    };
    Some(row(function.location(store)))
}

fn reads(Subject { function, .. }: Subject<'_>, value: Value, memory: Value) -> bool {
    matches!(function[value].op, Op::LoadMemory | Op::Atomic) && function.operand(value, 0) == memory
}

fn system_value(Subject { function, options, .. }: Subject<'_>, input: Value) -> SystemValue {
    options.interface.inputs[function[input].varying().varying].system_value
}

fn is_same_in_group(subject: Subject<'_>, value: Value, reach: u32) -> bool {
    let function = subject.function;
    match function[value].op {
        Op::Input => system_value(subject, value) == SystemValue::GroupId,
        Op::Constant | Op::Uniform => function[value].is_free(),
        op => {
            op.is_arithmetic()
                && reach > 0
                && function.operands(value).iter().all(|&it| is_same_in_group(subject, it, reach - 1))
        }
    }
}

/// Whether a value is sure to be another in some threads of a group.
fn differs_by_thread(subject: Subject<'_>, value: Value, reach: u32) -> bool {
    let (function, threads) = (subject.function, subject.options.interface.properties.threads);
    let differs = |operand| reach > 0 && differs_by_thread(subject, operand, reach - 1);
    match (function[value].op, function.operands(value)) {
        (Op::Input, _) => match system_value(subject, value) {
            SystemValue::GroupIndex => true,
            SystemValue::GroupId => false,
            _ => threads[usize::from(function[value].varying().component)] > 1,
        },
        (Op::Bitcast | Op::IToF | Op::UToF, &[operand]) => differs(operand),
        (Op::IAdd | Op::IMul | Op::Shl | Op::FAdd | Op::FMul, &[operand, other]) => {
            function.constant(other).is_some() && differs(operand)
        }
        _ => false,
    }
}
