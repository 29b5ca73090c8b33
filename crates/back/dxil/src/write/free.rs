//! Writes what the IR reads in place: constants, inputs, uniforms and handles. The indexes are written already.

use hlslc_base::scalar::nearest_half;
use hlslc_bitcode::{Alignment, CastOp, Instruction, Predicate, TypeId, ValueId};
use hlslc_interface::{Heap, REGISTER_BYTES, Scalar, Signature, SystemValue, WORD_BYTES};
use hlslc_ir::{Marks, Type, Value, VaryingComponent};
use hlslc_target::{Model, Stage};

use super::code::{Argument, Code, Key, arguments, llvm_type};
use super::context::Context;
use super::held::{Held, divide};
use crate::declare::{Bound, Handle};
use crate::description::{Component, class_number};
use crate::metadata::without_arrays;
use crate::operation::{Operation, Shape};

/// A constant of the IR, converted to a width of its kind.
pub fn constant(cx: &mut Context<'_>, value: Value, to: TypeId) -> Option<ValueId> {
    let bits = cx.function.wide_constant(value)?;
    let bits = match to {
        _ if to == llvm_type(cx.function[value].ty) => bits,
        TypeId::HALF => nearest_half(cx.function.float_constant(value)?).into(),
        TypeId::FLOAT => (cx.function.float_constant(value)? as f32).to_bits().into(),
        _ => bits,
    };
    Some(cx.code.module.scalar(to, bits))
}

/// The type that a signature's components are moved as, and whether it has a sign.
pub fn component_type(cx: &Context<'_>, at: VaryingComponent) -> (TypeId, bool) {
    match cx.declared.cell(at.signature, at.varying).map(|cell| cell.component) {
        Some(Component::F16 | Component::SnormF16 | Component::UnormF16) => (TypeId::HALF, false),
        Some(component @ (Component::I16 | Component::U16)) => (TypeId::I16, component == Component::I16),
        _ => (llvm_type(Type::of_component(cx.interface.varyings(at.signature)[at.varying].component_type)), false),
    }
}

/// The element, the row and the column of a component that lies `rows` on.
pub fn locate(cx: &mut Context<'_>, at: VaryingComponent, rows: Held) -> [Argument; 3] {
    let cell = cx.declared.cell(at.signature, at.varying).expect("it is in a signature");
    let row = rows.scaled(cx.code, 1, cell.row).word(cx.code);
    arguments![cell.element, row, u32::from(at.component)]
}

/// The operation that gives a system value, where `LoadInput` does not.
fn system_operation(value: SystemValue, stage: Stage) -> Option<Operation> {
    Some(match value {
        SystemValue::SampleIndex => Operation::SampleIndex,
        SystemValue::Coverage => Operation::Coverage,
        SystemValue::InnerCoverage => Operation::InnerCoverage,
        SystemValue::DispatchThreadId => Operation::ThreadId,
        SystemValue::GroupId => Operation::GroupId,
        SystemValue::GroupThreadId => Operation::ThreadIdInGroup,
        SystemValue::GroupIndex => Operation::FlattenedThreadIdInGroup,
        SystemValue::GsInstanceId => Operation::GSInstanceID,
        SystemValue::DomainLocation => Operation::DomainLocation,
        SystemValue::OutputControlPointId => Operation::OutputControlPointID,
        SystemValue::PrimitiveId if stage != Stage::Pixel => Operation::PrimitiveID,
        SystemValue::ViewId => Operation::ViewID,
        SystemValue::StartVertexLocation => Operation::StartVertexLocation,
        SystemValue::StartInstanceLocation => Operation::StartInstanceLocation,
        _ => return None,
    })
}

pub fn input(cx: &mut Context<'_>, value: Value, vertex: ValueId, rows: Held) -> Held {
    let (at, stage) = (cx.function[value].varying(), cx.interface.profile.stage);
    let row = &cx.interface.varyings(at.signature)[at.varying];
    let (ty, is_signed) = component_type(cx, at);
    let id = match system_operation(row.system_value, stage) {
        Some(operation) => system_value(cx, operation, at.component, ty),
        None => {
            let [element, index, column] = locate(cx, at, rows);
            let has_vertices = matches!(stage, Stage::Hull | Stage::Domain | Stage::Geometry);
            let place = [element, index, column, if has_vertices { vertex.into() } else { Argument::Undefined }];
            match at.signature {
                Signature::Input if row.is_per_vertex => at_vertex(cx, ty, [element, index, column], vertex),
                Signature::Input => cx.code.call(Operation::LoadInput, ty, &place),
                Signature::Output => cx.code.call(Operation::LoadOutputControlPoint, ty, &place),
                Signature::PatchConstant => cx.code.call(Operation::LoadPatchConstant, ty, &place[..3]),
            }
        }
    };
    Held::loaded(cx.code, id, is_signed, llvm_type(cx.function[value].ty))
}

/// As the type that the source declares.
fn system_value(cx: &mut Context<'_>, operation: Operation, component: u8, declared: TypeId) -> ValueId {
    let own = if operation == Operation::DomainLocation { TypeId::FLOAT } else { TypeId::I32 };
    let id = cx.code.call(operation, own, &arguments![u32::from(component)][..operation.class().parameters.len()]);
    match (own.is_float(), declared.is_float()) {
        (false, true) => cx.code.cast(CastOp::UiToFp, id, declared),
        (true, false) => cx.code.cast(CastOp::FpToSi, id, declared),
        _ if cx.code.callees.has_16_bit_types => cx.code.resize(id, declared, false),
        _ => id,
    }
}

/// The operation takes only a constant for the vertex.
fn at_vertex(cx: &mut Context<'_>, ty: TypeId, [element, row, column]: [Argument; 3], vertex: ValueId) -> ValueId {
    let read = |cx: &mut Context<'_>, vertex: u32| {
        cx.code.call(Operation::AttributeAtVertex, ty, &[element, row, column, vertex.into()])
    };
    if let Some(vertex) = cx.code.module.as_scalar(vertex) {
        return read(cx, vertex as u32 % 3);
    }
    let first = read(cx, 0);
    [1, 2].into_iter().fold(first, |otherwise, number| {
        let (is_meant, there) = (cx.code.compare_with(Predicate::Eq, vertex, number.into()), read(cx, number));
        cx.code.select(is_meant, there, otherwise)
    })
}

pub fn uniform(cx: &mut Context<'_>, value: Value, buffer: ValueId, rows: Held) -> Held {
    let (instruction, ty) = (cx.function[value], llvm_type(cx.function[value].ty));
    let declared = match instruction.marks.contains(Marks::MINIMUM_PRECISION) {
        true => cx.interface.component_at(cx.function[cx.function.operand(value, 0)].resource(), instruction.word()),
        false => None,
    };
    let (overload, is_signed) = match declared.map(|it| it.scalar) {
        Some(Scalar::Min16Float | Scalar::Min10Float) => (TypeId::HALF, false),
        Some(Scalar::Min16Int | Scalar::Min12Int) => (TypeId::I16, true),
        Some(Scalar::Min16Uint) => (TypeId::I16, false),
        _ => (ty, false),
    };
    let row = rows.scaled(cx.code, 1, instruction.offset() / REGISTER_BYTES).word(cx.code);
    let key = Key::Call(Operation::CBufferLoadLegacy, overload, buffer, Some(row));
    let whole = cx.code.once(key, |code| code.call(Operation::CBufferLoadLegacy, overload, &arguments![buffer, row]));
    let size = if declared.is_some() { WORD_BYTES } else { instruction.ty.size() };
    let id = cx.code.extract(whole, instruction.offset() % REGISTER_BYTES / size);
    Held::loaded(cx.code, id, is_signed, ty)
}

pub fn handle(cx: &mut Context<'_>, object: Value, element: Held) -> ValueId {
    let constant = cx.function.constant(cx.function.operand(object, 0));
    let Handle { ty, binding } = cx.declared.handle(cx.function[object].resource(), constant);
    let (class, is_sampler_heap) = (class_number(ty.class), cx.resource(object).heap == Some(Heap::Samplers));
    let is_non_uniform = u32::from(cx.function[object].marks.contains(Marks::NON_UNIFORM));
    let code = &mut *cx.code;
    let index = element.scaled(code, 1, binding.map_or(0, |it| it.base)).word(code);
    let linked = binding.filter(|_| cx.declared.is_member).map(|it| linked_handle(code, it, index, is_non_uniform > 0));
    if let Some(binding) = binding
        && code.model < Model::V6_6
    {
        let arguments = arguments![class, binding.id, index, is_non_uniform];
        return linked.unwrap_or_else(|| code.call(Operation::CreateHandle, TypeId::VOID, &arguments));
    }
    let mut record = |shape, numbers: &[u32]| {
        let ty = code.callees.type_of(&mut code.module, shape, TypeId::VOID);
        if numbers.iter().all(|&number| number == 0) {
            return code.module.zero(ty);
        }
        let field = |(index, &number): (u64, &u32)| {
            code.module.scalar(code.module.types.member(ty, index).expect("it has the field"), number.into())
        };
        let fields: Vec<_> = (0..).zip(numbers).map(field).collect();
        code.module.aggregate(ty, &fields)
    };
    let properties = record(Shape::Properties, &ty.words());
    let (operation, arguments) = match binding {
        _ if let Some(bare) = linked => {
            return code.call(Operation::AnnotateHandle, TypeId::VOID, &arguments![bare, properties]);
        }
        None => (Operation::CreateHandleFromHeap, arguments![index, u32::from(is_sampler_heap), is_non_uniform]),
        Some(binding) => {
            let range = record(Shape::ResBind, &[binding.first, binding.last, binding.space, class]);
            (Operation::CreateHandleFromBinding, arguments![range, index, is_non_uniform])
        }
    };
    let bare = code.call(operation, TypeId::VOID, &arguments);
    code.call(Operation::AnnotateHandle, TypeId::VOID, &arguments![bare, properties])
}

/// A library loads a resource from its variable, which may be an array of arrays.
#[cold]
fn linked_handle(code: &mut Code, binding: Bound, mut index: ValueId, is_non_uniform: bool) -> ValueId {
    let mut pointer = code.common.variables[binding.position as usize].address;
    let (all, _) = code.module.types.pointee(code.type_of(pointer)).expect("it is a pointer");
    let (ty, lengths) = without_arrays(&code.module, all).expect("it is ours");
    if let Some((_, inner)) = lengths.split_first() {
        let mut operands = Vec::new();
        for &length in inner.iter().rev() {
            let outer = divide(code, index, length);
            let passed = Held::from(outer).scaled(code, length.wrapping_neg(), 0);
            operands.push(Held::from(index).plus(code, passed).word(code));
            index = outer;
        }
        operands.extend([index, code.module.i32(0), pointer]);
        operands.reverse();
        // To the validator, an instruction with a constant index reaches past the end of an unbounded array.
        if operands[1..].iter().all(|&index| code.module.as_scalar(index).is_some()) {
            pointer = code.module.constant_gep(true, &operands).expect("it is an array");
        } else {
            let operands = code.module.operands(operands);
            pointer = code.append(Instruction::Gep { inbounds: true, operands });
            if is_non_uniform {
                code.mark(pointer, "dx.nonuniform");
            }
        }
    }
    let resource = code.append(Instruction::Load { pointer, alignment: Alignment::of_bytes(4), volatile: false });
    code.call(Operation::CreateHandleForLib, ty, &arguments![resource])
}
