//! Group-shared memory. As with DXC, each member of a variable's structs is one array of scalars.

use hlslc_bitcode::{AtomicOp as Llvm, CastOp, Global, Instruction, Linkage, TypeId, ValueId};
use hlslc_interface::{Interface, Scalar, TypeClass};
use hlslc_ir::{AtomicOp, Shared, Value};
use smallvec::SmallVec;

use super::code::{Code, llvm_type};
use super::context::Context;
use super::held::Held;
use super::payload;
use super::values::{get_bits, get_stored, held};
use crate::description::SHARED;

/// So many things, so many bytes apart.
#[derive(Clone, Copy)]
struct Axis {
    length: u32,
    stride: u32,
}

/// One member, wherever it occurs in an element of the variable.
struct Leaf {
    /// The offset of its first scalar.
    start: u32,
    scalar: Scalar,
    /// Outermost first. Two that step evenly through the same memory are one.
    axes: SmallVec<[Axis; 2]>,
}

impl Leaf {
    /// The member that holds the byte at `anchor`.
    fn at(interface: &Interface, mut ty: hlslc_interface::TypeId, mut anchor: u32) -> Self {
        let mut leaf = Self { start: 0, scalar: Scalar::Void, axes: SmallVec::new() };
        loop {
            let described = &interface.types[ty];
            if described.elements > 1 {
                leaf.push(Axis { length: described.elements, stride: described.stride });
                anchor %= described.stride;
            }
            if described.class != TypeClass::Struct {
                leaf.scalar = described.scalar;
                leaf.push(Axis { length: described.rows * described.columns, stride: described.scalar.size() });
                return leaf;
            }
            let has_numbers = |it: &&hlslc_interface::Member| interface.types[it.ty].columns > 0;
            let mut members = described.members.iter().filter(has_numbers);
            let member = members.rfind(|it| it.offset <= anchor).expect("a member holds it");
            (ty, anchor, leaf.start) = (member.ty, anchor - member.offset, leaf.start + member.offset);
        }
    }

    fn push(&mut self, inner: Axis) {
        match self.axes.last_mut() {
            _ if inner.length == 1 => {}
            Some(outer) if outer.stride == inner.length * inner.stride => {
                *outer = Axis { length: outer.length * inner.length, stride: inner.stride };
            }
            _ => self.axes.push(inner),
        }
    }

    fn count(&self) -> u32 {
        self.axes.iter().map(|axis| axis.length).product()
    }

    fn llvm_type(&self) -> TypeId {
        match (self.scalar, self.scalar.size()) {
            (Scalar::Float16, _) => TypeId::HALF,
            (Scalar::Float | Scalar::Min16Float | Scalar::Min10Float, _) => TypeId::FLOAT,
            (Scalar::Double, _) => TypeId::DOUBLE,
            (_, 2) => TypeId::I16,
            (_, 8) => TypeId::I64,
            _ => TypeId::I32,
        }
    }

    /// Which of its scalars lies so many `bytes` after the first.
    fn index(&self, cx: &mut Context<'_>, mut bytes: Held) -> Held {
        let Some((last, outer)) = self.axes.split_last() else { return cx.code.module.i32(0).into() };
        let mut index = Held::from(cx.code.module.i32(0));
        for (position, axis) in outer.iter().enumerate() {
            let steps;
            (steps, bytes) = bytes.split(cx.code, axis.stride);
            index = index.plus(cx.code, steps).scaled(cx.code, self.axes[position + 1].length, 0);
        }
        let steps = bytes.divided(cx.code, last.stride);
        if outer.is_empty() { steps } else { index.plus(cx.code, steps) }
    }
}

/// The address of what lies `bytes` on from `offset`, in the member at `anchor`. `None` if that is surely past the
/// end, which the validator would refuse.
fn locate(cx: &mut Context<'_>, at: Place) -> Option<(ValueId, Scalar)> {
    let (storage, id) = (&cx.function.storage, cx.function[at.object].shared());
    let Shared { stride, elements, ty, ordinal, .. } = storage.shared[id];
    let ty = ty.expect("it holds numbers");
    if let (Some(address), Some(_)) = (cx.payload, storage.payload_kind(id)) {
        let bytes = held(cx, at.offset).scaled(cx.code, 1, at.bytes);
        let (pointer, member) = payload::locate(cx.code, cx.interface, (address, ty), bytes, at.anchor)?;
        return Some((pointer, member.scalar));
    }
    let leaf = Leaf::at(cx.interface, ty, at.anchor);
    let bytes = held(cx, at.offset).scaled(cx.code, 1, at.bytes.wrapping_sub(leaf.start));
    let (mut index, mut length) = (leaf.index(cx, bytes), leaf.count());
    if let Some(element) = at.element.filter(|_| stride > 0) {
        index = held(cx, element).scaled(cx.code, length, 0).plus(cx.code, index);
        length *= elements;
    }
    let (index, scalar) = (index.word(cx.code), leaf.llvm_type());
    if cx.code.module.as_scalar(index).is_some_and(|index| index >= length.into()) {
        return None;
    }
    let (alignment, Code { module, common, .. }) = (cx.code.alignment(scalar), &mut *cx.code);
    let global = *common.shared.entry((ordinal.0, leaf.start)).or_insert_with(|| {
        let (name, ty) = (format!("shared.{}.{}", ordinal.0, leaf.start), module.types.array(scalar, length));
        let (name, initializer) = (module.names.intern(&name), Some(module.undef(ty)));
        // A linker refuses two libraries that both give a variable to others.
        let linkage = if cx.declared.is_member { Linkage::Internal } else { Linkage::External };
        let (space, constant, unnamed_address) = (SHARED, false, false);
        module.add_global(Global { name, ty, space, linkage, constant, unnamed_address, initializer, alignment })
    });
    Some((cx.code.element(global, index), leaf.scalar))
}

pub fn load(cx: &mut Context<'_>, value: Value) -> Held {
    let ty = llvm_type(cx.function[value].ty);
    let Some((pointer, scalar)) = locate(cx, Place::of_move(cx, value)) else { return cx.code.module.zero(ty).into() };
    let loaded = cx.code.load(pointer);
    Held::loaded(cx.code, loaded, scalar.is_signed(), ty)
}

pub fn store(cx: &mut Context<'_>, value: Value) {
    if let Some((pointer, _)) = locate(cx, Place::of_move(cx, value)) {
        let (ty, _) = cx.code.module.types.pointee(cx.code.type_of(pointer)).expect("it is a pointer");
        let stored = get_stored(cx, cx.function.operand(value, 3), ty);
        cx.code.store(pointer, stored);
    }
}

pub fn atomic(cx: &mut Context<'_>, value: Value) -> ValueId {
    let (access, ty) = (cx.function.access(value), llvm_type(cx.function[value].ty.as_integer()));
    let (&offset, element) = access.coordinates.split_last().expect("an atomic has an address");
    let anchor = access.level.and_then(|anchor| cx.function.constant(anchor)).expect("it names its member");
    let object = cx.function.operand(value, 0);
    let place = Place { object, element: element.first().copied(), offset, bytes: 0, anchor };
    let Some((pointer, _)) = locate(cx, place) else { return cx.code.module.zero(ty) };
    let to_integer = cx.code.module.types.pointer(ty, SHARED);
    let (pointer, first) = (cx.code.cast(CastOp::Bitcast, pointer, to_integer), get_bits(cx, access.data[0], ty));
    let op = match cx.function[value].atomic_op() {
        AtomicOp::Add => Llvm::Add,
        AtomicOp::And => Llvm::And,
        AtomicOp::Or => Llvm::Or,
        AtomicOp::Xor => Llvm::Xor,
        AtomicOp::IMin => Llvm::Min,
        AtomicOp::IMax => Llvm::Max,
        AtomicOp::UMin => Llvm::UMin,
        AtomicOp::UMax => Llvm::UMax,
        AtomicOp::Exchange => Llvm::Exchange,
        AtomicOp::CompareExchange => {
            let new = get_bits(cx, access.data[1], ty);
            let pair = cx.code.append(Instruction::CompareExchange { pointer, expected: first, value: new });
            return if cx.liveness.uses(value) > 0 { cx.code.extract(pair, 0) } else { pair };
        }
    };
    cx.code.append(Instruction::Atomic { op, pointer, value: first })
}

struct Place {
    object: Value,
    element: Option<Value>,
    offset: Value,
    bytes: u32,
    /// What the whole offset is if every index is 0.
    anchor: u32,
}

impl Place {
    fn of_move(cx: &Context<'_>, value: Value) -> Self {
        let ([object, element, offset], bytes) =
            ([0, 1, 2].map(|position| cx.function.operand(value, position)), cx.function[value].offset());
        let anchor = bytes.wrapping_add(cx.function.constant(offset).unwrap_or(0));
        Self { object, element: Some(element), offset, bytes, anchor }
    }
}
