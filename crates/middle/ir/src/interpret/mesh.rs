//! Runs the instructions with which a group puts out a mesh, or starts the groups that do.

use super::environment::{Environment, Event, MeshWord, Word};
use super::state::{Memory, Values, WORD_BYTES};
use crate::function::{Function, Value};
use crate::op::MeshOp;

pub(super) fn execute(
    (op, value): (MeshOp, Value),
    invocation: usize,
    function: &Function,
    (values, memory): (&Values, &mut Memory),
    environment: &mut (impl Environment + ?Sized),
) {
    let word = |operand: u32| values.get(function.operand(value, operand as usize), invocation) as u32;
    let mut put = |place, bits| environment.event(invocation, Event::Mesh(place, bits));
    match op {
        MeshOp::MeshOutput => {
            let place = function[value].varying().plus_rows(word(0));
            environment.event(invocation, Event::MeshOutput(place, word(1), word(2)));
        }
        MeshOp::MeshIndices => {
            for corner in (0..3).filter(|corner| function[value].used_components() >> corner & 1 == 1) {
                put(MeshWord::Index { primitive: word(0), corner }, word(1 + corner));
            }
        }
        MeshOp::MeshCounts | MeshOp::DispatchMesh if invocation > 0 => {}
        MeshOp::MeshCounts => {
            put(MeshWord::Vertices, word(0));
            put(MeshWord::Primitives, word(1));
        }
        MeshOp::DispatchMesh => {
            (0..3).for_each(|axis| put(MeshWord::Groups { axis }, word(axis)));
            let payload = function[function.operand(value, 3)].shared();
            for offset in (0..).step_by(WORD_BYTES as usize) {
                let Some(&mut bits) = memory.shared(function, payload, Word { element: 0, offset }) else { break };
                put(MeshWord::Payload { offset }, bits);
            }
        }
    }
}
