//! Lifts the making of handles. One becomes an object only where it is used, as a loop can carry its index and no object.

use hlslc_container::{ReadError, Result, present, require};
use hlslc_interface::{
    Dimension, Extent, Heap, RegisterClass, Resource, ResourceFlags, ResourceId, ResourceKind, ReturnType,
};
use hlslc_ir::{Op, Type, Value};

use super::call::Call;
use super::context::{Context, Form, Held};
use crate::description::{CLASSES, HandleType};
use crate::operation::Operation;

const UNDECLARED: &str = "a handle names a resource that is not declared";

/// A resource as an operand, with what its declaration says.
#[derive(Clone, Copy)]
pub struct Object {
    pub value: Value,
    pub kind: ResourceKind,
    pub dimension: Dimension,
    pub return_type: ReturnType,
    /// Its texels are read and written as integers of 64 bits.
    pub is_wide: bool,
    pub stride: u32,
}

impl Object {
    /// That of each word of a texel.
    pub fn texel_type(self) -> Type {
        if matches!(self.return_type, ReturnType::Float | ReturnType::Unorm | ReturnType::Snorm) {
            Type::Float
        } else {
            Type::Int
        }
    }

    pub fn is_view(self) -> bool {
        self.kind.class() == RegisterClass::View
    }
}

pub fn object(cx: &mut Context<'_>, call: &Call<'_>, position: usize) -> Result<Object> {
    let Held { form: Form::Handle(id), parts } = cx.held(call.arguments[position])? else {
        return Err(ReadError::Invalid(UNDECLARED));
    };
    let Resource { kind, dimension, return_type, stride, flags, ref extent, .. } = cx.declared.interface.resources[id];
    let index = if *extent == Extent::Single { cx.builder.zero() } else { parts[0] };
    let is_wide = flags.contains(ResourceFlags::WIDE);
    Ok(Object { value: cx.builder.object(id, index), kind, dimension, return_type, is_wide, stride })
}

pub fn require_suited(is_suited: bool) -> Result<()> {
    require(is_suited, "an operation does not suit its resource")
}

/// Gives `None` for an operation of another module's.
pub fn lift(cx: &mut Context<'_>, call: &Call<'_>) -> Result<Option<Held>> {
    let description = cx.declared.description;
    Ok(Some(match call.operation {
        Operation::CreateHandle => {
            let range = description.find_range(call.pick(0, &CLASSES)?, call.number(1)?);
            in_range(cx, call, range, 2)?
        }
        Operation::CreateHandleFromBinding => {
            let [first, _, space, class] = call.view.members(0);
            let range = CLASSES.get(class as usize).and_then(|&class| description.range_at(class, space, first));
            in_range(cx, call, range, 1)?
        }
        Operation::CreateHandleForLib => cx.held(call.arguments[0])?,
        Operation::CreateHandleFromHeap => {
            let index = call.int(cx, 0)?;
            Held::indexed(Form::Descriptor(call.pick(1, &Heap::ALL)?), marked(cx, call, index)?)
        }
        Operation::AnnotateHandle => match cx.held(call.arguments[0])? {
            Held { form: Form::Descriptor(heap), parts } => {
                let ty = present(HandleType::from_words(call.view.members(1)), "a handle has an unknown type")?;
                require(
                    (heap == Heap::Samplers) == (ty.class == RegisterClass::Sampler),
                    "a heap lacks that kind of resource",
                )?;
                Held { form: Form::Handle(cx.declared.heap(heap, ty)), parts }
            }
            typed => typed,
        },
        _ => return Ok(None),
    }))
}

/// The argument at `position` is a register.
fn in_range(cx: &mut Context<'_>, call: &Call<'_>, range: Option<usize>, position: usize) -> Result<Held> {
    let (range, register) = (present(range, UNDECLARED)?, call.int(cx, position)?);
    let first = cx.declared.description.ranges[range].first;
    let index = match cx.builder.constant(register) {
        Some(register) => cx.builder.int(register.wrapping_sub(first)),
        None => cx.builder.binary_with(Op::IAdd, register, first.wrapping_neg()),
    };
    Ok(Held::indexed(Form::Handle(ResourceId::new(range)), marked(cx, call, index)?))
}

fn marked(cx: &mut Context<'_>, call: &Call<'_>, index: Value) -> Result<Value> {
    let is_non_uniform = call.number(call.arguments.len() - 1)? != 0;
    Ok(if is_non_uniform { cx.builder.unary(Op::NonUniform, index) } else { index })
}
