//! Finds which inputs each output is computed from, and whether from `SV_ViewID`. With view instancing, a driver
//! computes once what depends on no view. So the sets may be too large, but never too small.

use std::ops::{BitOr, BitOrAssign};

use hlslc_base::IdVec;
use hlslc_interface::{Interface, Signature, SystemValue, VaryingId};
use hlslc_ir::{ArrayId, Function, Liveness, Module, Op, Value, touched_rows};
use smallvec::SmallVec;

use super::signatures::Cell;
use crate::description::{Dependencies, Description, Route};

/// After so many walks of a function whose loops still carry new sources round, all depends on everything.
const MOST_WALKS: usize = 8;

/// What a value is computed from. The sets have a bit for each scalar of a signature.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Sources {
    inputs: u128,
    patch_constants: u128,
    view: bool,
}

impl BitOr for Sources {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            inputs: self.inputs | other.inputs,
            patch_constants: self.patch_constants | other.patch_constants,
            view: self.view | other.view,
        }
    }
}

impl BitOrAssign for Sources {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

pub fn find(
    description: &Description,
    module: &Module,
    liveness: &[Liveness],
    cells: &[IdVec<VaryingId, Option<Cell>>; 3],
) -> Vec<Dependencies> {
    let outputs =
        |route: Route| (route, vec![Sources::default(); description.scalars(route.to, route.stream) as usize]);
    let mut tracer = Tracer {
        description,
        interface: &module.interface,
        cells,
        outputs: description.routes().map(outputs).collect(),
    };
    if tracer.outputs.iter().any(|(_, outputs)| !outputs.is_empty()) {
        module.bodies.iter().zip(liveness).for_each(|(body, liveness)| tracer.trace(&body.function, liveness));
    }
    let of_route = |route: Route| {
        let outputs = &tracer.outputs[tracer.position(route.to, route.stream)].1;
        let (mut on_view, mut on_inputs) = (0, vec![0; description.scalars(route.from, 0) as usize]);
        for (output, sources) in outputs.iter().enumerate() {
            let mut set = if route.from == Signature::Input { sources.inputs } else { sources.patch_constants };
            on_view |= u128::from(sources.view && route.from == Signature::Input) << output;
            while set != 0 {
                on_inputs[set.trailing_zeros() as usize] |= 1 << output;
                set &= set - 1;
            }
        }
        Dependencies { outputs: outputs.len() as u32, on_view, on_inputs }
    };
    description.routes().map(of_route).collect()
}

struct Tracer<'a> {
    description: &'a Description,
    interface: &'a Interface,
    cells: &'a [IdVec<VaryingId, Option<Cell>>; 3],
    /// The sources of each scalar, with the first route that ends there.
    outputs: SmallVec<[(Route, Vec<Sources>); 4]>,
}

/// The sources of each value of a function, and of each array. Those of a construct decide whether its code runs.
struct Walk {
    values: IdVec<Value, Sources>,
    arrays: IdVec<ArrayId, Sources>,
    /// What any value may depend on.
    floor: Sources,
}

impl Tracer<'_> {
    fn position(&self, signature: Signature, stream: u8) -> usize {
        self.outputs
            .iter()
            .position(|(route, _)| (route.to, route.stream) == (signature, stream))
            .expect("a route ends there")
    }

    /// The stream and the number of each scalar that an `Input` or an `Output` may touch.
    fn scalars(&self, function: &Function, value: Value) -> impl Iterator<Item = (u8, usize)> + use<'_> {
        let ((signature, rows), column) =
            (touched_rows(self.interface, function, value), function[value].varying().component);
        rows.filter_map(move |row| {
            let cell = self.cells[signature as usize][row]?;
            let element = &self.description.signature(signature)[cell.element as usize];
            Some((element.stream, element.start?.scalar(cell.row, column.into()) as usize))
        })
    }

    fn of_input(&self, function: &Function, input: Value) -> Sources {
        let (at, mut sources) = (function[input].varying(), Sources::default());
        sources.view = self.interface.varyings(at.signature)[at.varying].system_value == SystemValue::ViewId;
        for (stream, scalar) in self.scalars(function, input) {
            match at.signature {
                signature if self.description.writes(signature) => {
                    sources |= self.outputs[self.position(signature, stream)].1[scalar]
                }
                Signature::Input => sources.inputs |= 1 << scalar,
                _ => sources.patch_constants |= 1 << scalar,
            }
        }
        sources
    }

    fn trace(&mut self, function: &Function, liveness: &Liveness) {
        let none = Sources::default();
        let arrays = IdVec::filled(function.storage.arrays.len(), none);
        let mut walk = Walk { values: IdVec::filled(function.size(), none), arrays, floor: none };
        if !(0..MOST_WALKS).any(|_| self.walk(function, liveness, &mut walk)) {
            walk.floor = walk.values.iter().fold(none, |all, &sources| all | sources);
            self.walk(function, liveness, &mut walk);
        }
    }

    /// Gives whether another walk would find nothing more.
    fn walk(&mut self, function: &Function, liveness: &Liveness, walk: &mut Walk) -> bool {
        let (mut open, mut outside) = (SmallVec::<[Value; 8]>::new(), walk.floor);
        // The construct that the next phis or params belong to.
        let mut carrier = Value::new(0);
        let (mut has_loops, mut has_grown) = (false, false);
        for value in function.values().filter(|&value| function[value].op.is_control() || liveness.is_live(value)) {
            let (op, operands) = (function[value].op, function.operands(value));
            let control = open.last().map_or(outside, |&construct| walk.values[construct] | outside);
            let mut sources = operands.iter().fold(walk.values[value], |all, &operand| all | walk.values[operand]);
            match op {
                Op::Input => sources |= self.of_input(function, value),
                Op::Output | Op::MeshOutput => {
                    let signature = function[value].varying().signature;
                    for (stream, scalar) in self.scalars(function, value).collect::<SmallVec<[_; 4]>>() {
                        let position = self.position(signature, stream);
                        self.outputs[position].1[scalar] |= sources | control;
                    }
                }
                Op::LoadArray => sources |= walk.arrays[function[value].array()],
                Op::StoreArray => walk.arrays[function[value].array()] |= sources | control,
                // A shared variable stands for all that is stored in it.
                Op::StoreMemory | Op::Atomic if function[operands[0]].op == Op::Shared => {
                    sources |= control;
                    walk.values[operands[0]] |= sources;
                }
                Op::Phi | Op::Param => sources |= walk.values[carrier],
                Op::End => carrier = open.pop().expect("an end closes a construct"),
                Op::Return => outside |= control,
                Op::Exit | Op::Continue => {
                    // Whether the rest of each construct that it leaves runs depends on whether the jump does.
                    let left = open.iter().rposition(|&construct| construct == operands[0]).unwrap_or(0);
                    open[left..].iter().for_each(|&construct| walk.values[construct] |= control);
                    sources |= control;
                }
                _ if op.opens_construct() => {
                    open.push(value);
                    (carrier, has_loops, sources) = (value, has_loops || op == Op::Loop, sources | control);
                }
                _ => {}
            }
            has_grown |= std::mem::replace(&mut walk.values[value], sources) != sources;
        }
        !(has_loops && has_grown)
    }
}
