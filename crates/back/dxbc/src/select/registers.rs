//! The registers that inputs, outputs, uniforms, arrays and resources live in.

use hlslc_base::id::IdVec;
use hlslc_bytecode::Lane;
use hlslc_bytecode::dxbc::{RegisterKind, ResourceForm};
use hlslc_interface::{Binding, Signature, VaryingRegister};
use hlslc_ir::{ArrayId, Marks, Op, Phase, Value};
use hlslc_machine::{Modifier, RegisterId, Source};
use hlslc_target::{Model, Stage};

use super::context::Context;
use crate::machine::Register;

/// For each array that is used: its `x#`, or for a table its first row in the immediate constant buffer.
pub type Arrays = IdVec<ArrayId, Option<u32>>;

pub(super) fn source(cx: &mut Context<'_>, load: Value) -> Source {
    let (register, lane) = operand(cx, load);
    Source::Register(register, lane, Modifier::None)
}

/// The register and lane that an `Input`, `Uniform`, `Output`, `Instance` or array access names.
pub(super) fn operand(cx: &mut Context<'_>, value: Value) -> (RegisterId, Lane) {
    let (instruction, operands) = (&cx.function[value], cx.function.operands(value));
    let (register, lane) = match instruction.op {
        Op::Input | Op::Output => varying(cx, value),
        Op::Uniform => {
            let mut register = object(cx, operands[0]);
            register.subscripts.push(cx.subscript(instruction.word() / 4, operands[1]));
            (register, instruction.word() as usize)
        }
        Op::Instance => {
            let slot = cx.subscript(cx.placement.slot(instruction.pointer()), operands[0]);
            (Register::new(RegisterKind::This, &[slot]), instruction.instance_field() as usize)
        }
        op => {
            let number = cx.arrays[instruction.array()].expect("live arrays are numbered");
            let register = match op {
                Op::LoadTable => {
                    Register::new(RegisterKind::ImmediateConstantBuffer, &[cx.subscript(number, operands[0])])
                }
                _ => Register::new(RegisterKind::IndexableTemp, &[number.into(), cx.subscript(0, operands[0])]),
            };
            (register, instruction.column().into())
        }
    };
    (cx.out.intern(register), Lane::new(lane))
}

fn varying(cx: &mut Context<'_>, value: Value) -> (Register, usize) {
    let (instruction, operands) = (&cx.function[value], cx.function.operands(value));
    let place = instruction.varying();
    let varying = cx.placement.rows(place.signature)[place.varying];
    let register = match varying.register {
        VaryingRegister::Special => Register::new(RegisterKind::special(varying.system_value, place.signature), &[]),
        VaryingRegister::Numbered { index, .. } if instruction.op == Op::Output => {
            Register::new(RegisterKind::Output, &[cx.subscript(index, operands[0])])
        }
        VaryingRegister::Numbered { index, .. } => {
            let row = cx.subscript(index, operands[1]);
            let kind = input_kind(cx.placement.interface.profile.stage, cx.phase, place.signature);
            match (cx.placement.interface.profile.stage, kind) {
                (Stage::Vertex | Stage::Pixel, _) | (_, RegisterKind::PatchConstant) => Register::new(kind, &[row]),
                _ => Register::new(kind, &[cx.subscript(0, operands[0]), row]),
            }
        }
        VaryingRegister::Unassigned => unreachable!("signatures are packed before selection"),
    };
    let register = Register { precision: varying.precision, system_value: varying.system_value, ..register };
    (register, usize::from(varying.first_lane() + place.component))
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
pub(super) fn object(cx: &mut Context<'_>, object: Value) -> Register {
    let instruction = &cx.function[object];
    if instruction.op == Op::Shared {
        return Register::new(RegisterKind::Shared, &[(instruction.shared().index() as u32).into()]);
    }
    let resource = &cx.placement.interface.resources[instruction.resource()];
    let binding = if instruction.marks.contains(Marks::OF_INSTANCE) {
        Binding { register: 0, range: 0 }
    } else {
        cx.placement.bindings[instruction.resource()].expect("live resources are bound")
    };
    let (kind, slot) = (resource.kind.class().into(), cx.subscript(binding.register, cx.function.operand(object, 0)));
    if cx.model() < Model::V5_1 {
        return Register::new(kind, &[slot]);
    }
    let non_uniform = instruction.marks.contains(Marks::NON_UNIFORM);
    Register { non_uniform, ..Register::new(kind, &[binding.range.into(), slot]) }
}

/// What an object holds.
pub(super) fn form(cx: &Context<'_>, object: Value) -> ResourceForm {
    let instruction = &cx.function[object];
    match instruction.op {
        Op::Shared => match cx.function.storage.shared[instruction.shared()].stride {
            0 => ResourceForm::RAW,
            stride => ResourceForm::structured(stride),
        },
        _ => ResourceForm::of(&cx.placement.interface.resources[instruction.resource()]),
    }
}

/// The form that an instruction which reads `object` repeats, if it does.
pub(super) fn repeated_form(cx: &Context<'_>, object: Value) -> Option<ResourceForm> {
    if cx.model() == Model::V5_0 && cx.function[object].op == Op::Object { Some(form(cx, object)) } else { None }
}
