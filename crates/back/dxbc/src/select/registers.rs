//! The registers that inputs, outputs, uniforms, arrays and resources live in.

use hlslc_base::id::IdVec;
use hlslc_bytecode::Lane;
use hlslc_bytecode::dxbc::{RegisterKind, ResourceForm};
use hlslc_interface::{Binding, Signature, VaryingRegister};
use hlslc_ir::{ArrayId, Marks, Op, Phase, Value};
use hlslc_machine::RegisterId;
use hlslc_target::{Model, Stage};

use super::context::Context;
use crate::machine::Register;

/// For each array that is used: its `x#`, or for a table its first row in the immediate constant buffer.
pub type Arrays = IdVec<ArrayId, Option<u32>>;

/// The register and lane that an `Input`, `Uniform`, `Output`, `Instance` or array access names.
pub(super) fn operand(context: &mut Context<'_>, value: Value) -> (RegisterId, Lane) {
    let (instruction, operands) = (&context.function[value], context.function.operands(value));
    let (register, lane) = match instruction.op {
        Op::Input | Op::Output => varying(context, value),
        Op::Uniform => {
            let mut register = object(context, operands[0]);
            register.subscripts.push(context.subscript(instruction.word() / 4, operands[1]));
            (register, instruction.word() as usize)
        }
        Op::Instance => {
            let slot = context.placement.slot(instruction.pointer());
            (
                Register::new(RegisterKind::This, &[context.subscript(slot, operands[0])]),
                instruction.instance_field() as usize,
            )
        }
        op => {
            let number = context.arrays[instruction.array()].expect("live arrays are numbered");
            let register = match op {
                Op::LoadTable => {
                    Register::new(RegisterKind::ImmediateConstantBuffer, &[context.subscript(number, operands[0])])
                }
                _ => Register::new(RegisterKind::IndexableTemp, &[number.into(), context.subscript(0, operands[0])]),
            };
            (register, instruction.column().into())
        }
    };
    (context.intern(register), Lane::new(lane))
}

fn varying(context: &mut Context<'_>, value: Value) -> (Register, usize) {
    let (instruction, operands) = (&context.function[value], context.function.operands(value));
    let place = instruction.varying();
    let varying = context.placement.rows(place.signature)[place.varying];
    let register = match varying.register {
        VaryingRegister::Special => Register::new(RegisterKind::special(varying.system_value, place.signature), &[]),
        VaryingRegister::Numbered { index, .. } if instruction.op == Op::Output => {
            Register::new(RegisterKind::Output, &[context.subscript(index, operands[0])])
        }
        VaryingRegister::Numbered { index, .. } => {
            let row = context.subscript(index, operands[1]);
            let kind = input_kind(context.interface.profile.stage, context.phase, place.signature);
            match (context.interface.profile.stage, kind) {
                (Stage::Vertex | Stage::Pixel, _) | (_, RegisterKind::PatchConstant) => Register::new(kind, &[row]),
                _ => Register::new(kind, &[context.subscript(0, operands[0]), row]),
            }
        }
        VaryingRegister::Unassigned => unreachable!("signatures are packed before selection"),
    };
    (
        Register { precision: varying.precision, system_value: varying.system_value, ..register },
        usize::from(varying.first_lane() + place.component),
    )
}

/// The register file from which a phase reads a signature.
pub fn input_kind(stage: Stage, phase: Phase, signature: Signature) -> RegisterKind {
    match signature {
        Signature::PatchConstant => RegisterKind::PatchConstant,
        Signature::Output => RegisterKind::OutputControlPoint,
        Signature::Input if stage == Stage::Domain || phase != Phase::Main => RegisterKind::InputControlPoint,
        Signature::Input => RegisterKind::Input,
    }
}

/// The register of an `Object` or a `Shared`.
pub(super) fn object(context: &mut Context<'_>, object: Value) -> Register {
    let instruction = &context.function[object];
    if instruction.op == Op::Shared {
        return Register::new(RegisterKind::Shared, &[(instruction.shared().index() as u32).into()]);
    }
    let resource = &context.interface.resources[instruction.resource()];
    let binding = if instruction.marks.contains(Marks::OF_INSTANCE) {
        Binding { register: 0, range: 0 }
    } else {
        context.placement.bindings[instruction.resource()].expect("live resources are bound")
    };
    let (kind, slot) =
        (resource.kind.class().into(), context.subscript(binding.register, context.function.operand(object, 0)));
    if context.model() < Model::V5_1 {
        return Register::new(kind, &[slot]);
    }
    let non_uniform = instruction.marks.contains(Marks::NON_UNIFORM);
    Register { non_uniform, ..Register::new(kind, &[binding.range.into(), slot]) }
}

/// What an object holds.
pub(super) fn form(context: &Context<'_>, object: Value) -> ResourceForm {
    let instruction = &context.function[object];
    match instruction.op {
        Op::Shared => match context.function.storage.shared[instruction.shared()].stride {
            0 => ResourceForm::RAW,
            stride => ResourceForm::structured(stride),
        },
        _ => ResourceForm::of(&context.interface.resources[instruction.resource()]),
    }
}

/// The form that an instruction which reads `object` repeats, if it does.
pub(super) fn repeated_form(context: &Context<'_>, object: Value) -> Option<ResourceForm> {
    if context.model() == Model::V5_0 && context.function[object].op == Op::Object {
        Some(form(context, object))
    } else {
        None
    }
}
