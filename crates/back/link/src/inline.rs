//! Copies a function into the shader. Its inputs become the arguments, its outputs slots, and its `return`s exits.

use std::mem::swap;

use hlslc_base::id::IdVec;
use hlslc_interface::{ComponentType, RegisterClass, Signature, Varying};
use hlslc_ir::{
    Access, Array, ArrayId, Builder, Instruction, Label, Liveness, Module, Op, Region, Slot, Slots, Type, Value,
};
use hlslc_opt::{Options, Rebuilder, Rewrite, Subject};
use hlslc_target::Target;

use crate::resources::Relocations;

/// The values in the lanes of one register.
pub type Register = [Value; LANES];
pub const LANES: usize = 4;

/// Gives the output registers. `options` are those of the shader.
pub fn inline(
    builder: &mut Builder,
    module: &Module,
    relocations: &Relocations,
    arguments: &[Register],
    options: &Options<'_>,
) -> Vec<Register> {
    let function = &module.bodies[0].function;
    let liveness = &Liveness::of(function);
    let mut rebuilder = Rebuilder::new(Subject { function, liveness, options });
    let arrays = function.storage.arrays.iter().map(|array| add_array(builder, array)).collect();
    swap(builder, &mut rebuilder.builder);

    let rows = module.interface.varyings(Signature::Output);
    let undefined = |row| [rebuilder.builder.undefined(value_type(row, options.target)); LANES];
    let outputs: Vec<Slot> = rows.iter().map(undefined).map(|lanes| rebuilder.slots.allocate(lanes)).collect();
    let end = rebuilder.slots.begin_scope(&mut rebuilder.builder);
    let mut call = Call { relocations, arguments, outputs: &outputs, arrays, end };
    liveness
        .values()
        .filter(|&value| function[value].is_free())
        .for_each(|value| call.instruction(&mut rebuilder, value));
    call.region(&mut rebuilder, function.body());
    rebuilder.slots.end(&mut rebuilder.builder);

    swap(builder, &mut rebuilder.builder);
    outputs.into_iter().map(|first| lanes(&rebuilder.slots, first)).collect()
}

/// Calls share their tables, as a shader has little room for those.
fn add_array(builder: &mut Builder, array: &Array) -> ArrayId {
    let is_same = |it: &Array| array.table.is_some() && it.columns == array.columns && it.table == array.table;
    let earlier = builder.storage.arrays.iter().position(is_same).map(ArrayId::new);
    earlier.unwrap_or_else(|| builder.storage_mut().arrays.push(array.clone()))
}

fn lanes(slots: &Slots, first: Slot) -> Register {
    std::array::from_fn(|lane| slots.get(first.plus(lane)))
}

/// Of the components of a row.
pub fn value_type(row: &Varying, target: &Target) -> Type {
    if row.component_type == ComponentType::Float || !target.has_integers() { Type::Float } else { Type::Int }
}

struct Call<'a> {
    relocations: &'a Relocations,
    arguments: &'a [Register],
    outputs: &'a [Slot],
    /// The shader's array for each of the function's.
    arrays: IdVec<ArrayId, ArrayId>,
    end: Label,
}

impl Rewrite for Call<'_> {
    fn region(&mut self, rebuilder: &mut Rebuilder<'_>, region: Region) {
        for value in rebuilder.subject.steps(region) {
            match rebuilder.old[value].op {
                _ if !rebuilder.builder.is_reachable() => break,
                Op::Return => rebuilder.slots.exit(&mut rebuilder.builder, self.end),
                op if op.opens_construct() => rebuilder.copy_construct(self, value),
                op if op.is_jump() => rebuilder.jump(value),
                _ => self.instruction(rebuilder, value),
            }
        }
    }

    fn instruction(&mut self, rebuilder: &mut Rebuilder<'_>, value: Value) {
        let (old, instruction) = (rebuilder.old, rebuilder.old[value]);
        let relocation = |object: Value| self.relocations[old[object].resource()];
        let is_view = |object| {
            rebuilder.subject.options.interface.resources[relocation(object).resource].kind.class()
                == RegisterClass::View
        };
        let copy = match instruction.op {
            Op::Input => {
                let place = instruction.varying();
                return rebuilder.set(value, self.arguments[place.varying.index()][usize::from(place.component)]);
            }
            Op::Output => {
                let (place, written) = (instruction.varying(), rebuilder.get(old.operand(value, 1)));
                return rebuilder.slots.set(self.outputs[place.varying.index()].plus(place.component.into()), written);
            }
            Op::Load if is_view(old.operand(value, 0)) => return load_view(rebuilder, value),
            Op::LoadBuffer if is_view(old.operand(value, 0)) => {
                Instruction::new(Op::LoadMemory, instruction.ty).with_offset(instruction.offset())
            }
            Op::Object => instruction.with_resource(relocation(value).resource),
            Op::Uniform => instruction.with_offset(instruction.offset() + relocation(old.operand(value, 0)).offset),
            Op::LoadArray | Op::LoadTable | Op::StoreArray => instruction.with_array(self.arrays[instruction.array()]),
            _ => instruction,
        };
        rebuilder.copy_as(value, copy);
    }
}

/// A load from a typed buffer that is bound as a UAV.
fn load_view(rebuilder: &mut Rebuilder<'_>, load: Value) {
    let access = rebuilder.old.access(load);
    let (resource, coordinates) =
        (access.resource.map(|it| rebuilder.get(it)), &[rebuilder.get(access.coordinates[0])]);
    let texel =
        rebuilder.builder.access(Instruction::of(Op::LoadView), &Access { resource, coordinates, ..Access::default() });
    rebuilder.set(load, texel);
}
