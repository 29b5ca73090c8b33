//! Reads and writes operands, a lane at a time.

use arrayvec::ArrayVec;
use hlslc_bytecode::dxbc::{
    Control, Index, Instruction, Modifier, Operand, RegisterKind, ResourceForm, Selection, Test,
};
use hlslc_bytecode::{Lane, Result, WriteMask, present, require};
use hlslc_interface::RegisterClass;
use hlslc_ir::{ArrayCell, Builder, Op, Slot, Type, Value};
use hlslc_target::Model;

use super::context::{Context, cast};
use super::interface::LANES;
use super::resources::CONSTANT_BUFFER_ROWS;
use super::varyings::{self, Finish};

pub type Values = ArrayVec<Value, LANES>;

/// The float whose bits an integer holds, if it was cast from one, or else the integer.
pub fn uncast(builder: &Builder, value: Value) -> Value {
    match builder.matches(value, Op::Bitcast) {
        Some([inner]) if builder[inner].ty == Type::Float => inner,
        _ => value,
    }
}

pub fn mask(destination: &Operand) -> WriteMask {
    match destination.selection {
        _ if destination.kind == RegisterKind::Null => WriteMask::NONE,
        Selection::Mask(mask) => mask,
        Selection::Lane(lane) => lane.into(),
        Selection::None | Selection::Scalar | Selection::Swizzle(_) => WriteMask::X,
    }
}

/// The lane of its register that a source gives at a position.
pub fn lane_at(source: &Operand, position: Lane) -> Lane {
    match source.selection {
        Selection::Swizzle(swizzle) => swizzle.get(position),
        Selection::Lane(lane) => lane,
        Selection::Mask(_) => position,
        Selection::None | Selection::Scalar => Lane::X,
    }
}

pub fn subscript(cx: &mut Context<'_>, index: Index) -> Result<Value> {
    let Some(relative) = index.relative else { return Ok(cx.builder.int(index.offset)) };
    let base = register(cx, &relative.operand(), relative.lane, Type::Int)?;
    Ok(match cx.builder.constant(base) {
        Some(base) => cx.builder.int(base.wrapping_add(index.offset)),
        None => cx.builder.binary_with(Op::IAdd, base, index.offset),
    })
}

pub fn index(operand: &Operand, position: usize) -> Result<Index> {
    present(operand.index(position), "a register lacks an index")
}

pub fn temporary(cx: &Context<'_>, operand: &Operand, lane: Lane) -> Result<Slot> {
    let register = index(operand, 0)?.offset;
    require(register < cx.temporary_count, "an instruction names a temporary that is not declared")?;
    Ok(cx.temporaries.plus(register as usize * LANES + lane.index()))
}

fn place(cx: &mut Context<'_>, operand: &Operand, lane: Lane) -> Result<ArrayCell> {
    let (array, row) = match operand.kind {
        RegisterKind::IndexableTemp => (cx.arrays.get(&index(operand, 0)?.offset).copied(), index(operand, 1)?),
        _ => (cx.table, index(operand, 0)?),
    };
    let array = present(array, "an instruction names an array that is not declared")?;
    Ok(ArrayCell { array, row: subscript(cx, row)?, column: lane as u8 })
}

/// The element of a resource that an operand names. `form` is what the instruction says of it.
pub fn object(cx: &mut Context<'_>, name: &Operand, class: RegisterClass, form: Option<ResourceForm>) -> Result<Value> {
    require(name.kind == class.into(), "an instruction names the wrong kind of resource")?;
    let (first, declared) = (index(name, 0)?, &mut *cx.declared);
    if first.relative.is_some() {
        let file = declared.resources.file(&mut declared.interface, class, form)?;
        let register = subscript(cx, first)?;
        return Ok(cx.builder.object(file, register));
    }
    let id = declared.resources.find(class, first.offset)?;
    if declared.interface.profile.model < Model::V5_1 {
        return Ok(cx.builder.object(id, cx.builder.zero()));
    }
    let (resource, register) = (&declared.interface.resources[id], index(name, 1)?);
    let start = resource.requested_register.unwrap_or(0);
    let mut element = subscript(cx, Index { offset: register.offset.wrapping_sub(start), ..register })?;
    if name.non_uniform {
        element = cx.builder.unary(Op::NonUniform, element);
    }
    Ok(cx.builder.object(id, element))
}

/// A word of `$Linkage`.
pub fn linkage(cx: &mut Context<'_>, row: Index, lane: Lane) -> Result<Value> {
    let buffer = cx.declared.resources.linkage(&mut cx.declared.interface);
    let (buffer, row) = (cx.builder.object(buffer, cx.builder.zero()), subscript(cx, row)?);
    Ok(cx.builder.uniform(Type::Int, buffer, 4 * lane as u32, row))
}

fn uniform(cx: &mut Context<'_>, operand: &Operand, lane: Lane, ty: Type) -> Result<Value> {
    let buffer = object(cx, operand, RegisterClass::ConstantBuffer, None)?;
    let row = subscript(cx, index(operand, 1 + usize::from(cx.declared.interface.profile.model >= Model::V5_1))?)?;
    Ok(match cx.builder.constant(row) {
        Some(CONSTANT_BUFFER_ROWS..) => cx.builder.zero(),
        Some(row) => {
            cx.builder.uniform(ty, buffer, (row * LANES as u32 + lane as u32).wrapping_mul(4), cx.builder.zero())
        }
        None => cx.builder.uniform(ty, buffer, 4 * lane as u32, row),
    })
}

/// One lane of a register, without the operand's modifier.
pub fn register(cx: &mut Context<'_>, operand: &Operand, lane: Lane, ty: Type) -> Result<Value> {
    let value = match operand.kind {
        RegisterKind::Temp => cx.slots.get(temporary(cx, operand, lane)?),
        RegisterKind::Immediate32 | RegisterKind::Immediate64 => {
            let words = operand.literal_words();
            cx.builder.bits(ty, words[lane.index() % words.len()].into())
        }
        RegisterKind::ConstantBuffer => uniform(cx, operand, lane, ty)?,
        RegisterKind::IndexableTemp | RegisterKind::ImmediateConstantBuffer => {
            let place = place(cx, operand, lane)?;
            cx.builder.load_array(Type::Int, place)
        }
        RegisterKind::ForkInstanceId | RegisterKind::JoinInstanceId => cx.builder.int(cx.instance),
        RegisterKind::This => linkage(cx, index(operand, 0)?, lane)?,
        _ => input(cx, operand, lane, &|_, input| input)?,
    };
    Ok(cast(&mut cx.builder, ty, value))
}

/// One lane of an input register. `then` is applied to each input that it may be.
pub fn input(cx: &mut Context<'_>, operand: &Operand, lane: Lane, then: Finish<'_>) -> Result<Value> {
    let indexes = operand.indexes().map(|index| subscript(cx, index)).collect::<Result<Values>>()?;
    varyings::read(cx, operand.kind, &indexes, lane, then)
}

pub fn modify(builder: &mut Builder, modifier: Modifier, values: &mut [Value]) {
    if matches!(modifier, Modifier::Absolute | Modifier::NegatedAbsolute) {
        for value in values.iter_mut() {
            *value = if builder[*value].ty == Type::Int {
                let negated = builder.unary(Op::INeg, *value);
                builder.binary(Op::IMax, *value, negated)
            } else {
                builder.unary(Op::FAbs, *value)
            };
        }
    }
    if matches!(modifier, Modifier::Negate | Modifier::NegatedAbsolute) {
        for value in values {
            *value = builder.unary(if builder[*value].ty == Type::Int { Op::INeg } else { Op::FNeg }, *value);
        }
    }
}

pub fn read(cx: &mut Context<'_>, source: &Operand, positions: WriteMask, ty: Type) -> Result<Values> {
    let lanes = positions.lanes().map(|position| register(cx, source, lane_at(source, position), ty));
    let mut values = lanes.collect::<Result<Values>>()?;
    modify(&mut cx.builder, source.modifier, &mut values);
    Ok(values)
}

/// Reads plain bits, on which a modifier acts as on a float.
pub fn read_bits(cx: &mut Context<'_>, source: &Operand, positions: WriteMask) -> Result<Values> {
    let values = read(cx, source, positions, if source.modifier == Modifier::None { Type::Int } else { Type::Float })?;
    Ok(values.into_iter().map(|value| uncast(&cx.builder, value)).collect())
}

pub fn scalar(cx: &mut Context<'_>, source: &Operand, ty: Type) -> Result<Value> {
    Ok(read(cx, source, WriteMask::X, ty)?[0])
}

pub fn is_set(builder: &mut Builder, bits: Value) -> Value {
    match builder.matches(bits, Op::Bitcast) {
        Some([truth]) if builder[truth].ty == Type::Bool => truth,
        _ => builder.binary(Op::INe, bits, builder.zero()),
    }
}

/// Whether an instruction with a test acts.
pub fn condition(cx: &mut Context<'_>, instruction: &Instruction) -> Result<Value> {
    let bits = scalar(cx, &instruction.operands[0], Type::Int)?;
    let is_set = is_set(&mut cx.builder, bits);
    let is_inverted = instruction.operation.control == Control::Test(Test::Zero);
    Ok(if is_inverted { cx.builder.unary(Op::Not, is_set) } else { is_set })
}

/// Writes a value to each lane of an instruction's destination, saturated if it says so.
pub fn write(cx: &mut Context<'_>, instruction: &Instruction, position: usize, mut values: Values) -> Result<()> {
    if instruction.operation.saturate {
        values.iter_mut().for_each(|value| *value = cast(&mut cx.builder, Type::Float, *value));
        values.iter_mut().for_each(|value| *value = cx.builder.unary(Op::Saturate, *value));
    }
    write_bits(cx, &instruction.operands[position], values)
}

pub fn write_bits(cx: &mut Context<'_>, destination: &Operand, values: Values) -> Result<()> {
    let values: Values = values.into_iter().map(|value| cast(&mut cx.builder, Type::Int, value)).collect();
    for (lane, value) in mask(destination).lanes().zip(values) {
        match destination.kind {
            RegisterKind::Temp => cx.slots.set(temporary(cx, destination, lane)?, value),
            RegisterKind::IndexableTemp => {
                let place = place(cx, destination, lane)?;
                cx.builder.store_array(place, value);
            }
            _ => {
                let index = destination.index(0).map(|index| subscript(cx, index)).transpose()?;
                varyings::write(cx, destination.kind, index, lane, value)?;
            }
        }
    }
    Ok(())
}
