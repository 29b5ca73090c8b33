//! How marks and payloads are spelt, both ways.

use std::fmt::Debug;

use hlslc_interface::{PointerId, ResourceId, VaryingId};

use crate::function::{
    ArrayId, AtomicOp, Barrier, Hint, InstanceField, Instruction, Marks, MessageId, SharedId, VaryingComponent,
};
use crate::op::Field;

pub(super) const MARK_NAMES: [(Marks, &str); 5] = [
    (Marks::OF_INSTANCE, "[of_instance]"),
    (Marks::PRECISE, "[precise]"),
    (Marks::NON_UNIFORM, "[non_uniform]"),
    (Marks::MINIMUM_PRECISION, "[minimum]"),
    (Marks::PARTIAL_PRECISION, "[partial]"),
];

/// `None` for a field that the structure implies, or that has its default.
pub(super) fn spell(instruction: &Instruction, field: Field) -> Option<String> {
    let number = match field {
        Field::Varying => {
            let VaryingComponent { signature, varying, component } = instruction.varying();
            return Some(format!("{signature:?} {} {component}", varying.index()));
        }
        Field::Binding => return Some(format!("{:?}", instruction.instance_field())),
        Field::Atomic => return Some(format!("{:?}", instruction.atomic_op())),
        Field::Hint if instruction.hint() != Hint::None => return Some(format!("{:?}", instruction.hint())),
        Field::Default if instruction.is_default() => return Some("default".into()),
        Field::Bits => instruction.bits() as usize,
        Field::Used => instruction.used_components().into(),
        Field::Resource => instruction.resource().index(),
        Field::Shared => instruction.shared().index(),
        Field::Pointer => instruction.pointer().index(),
        Field::Word => instruction.word() as usize,
        Field::Component => instruction.component() as usize,
        Field::Array => instruction.array().index(),
        Field::Column => instruction.column().into(),
        Field::Channel => instruction.channel().into(),
        Field::Stream => instruction.stream() as usize,
        Field::Barrier => instruction.barrier().bits() as usize,
        Field::Message => instruction.message().index(),
        Field::Hint | Field::Default | Field::Serial | Field::Poison => return None,
        Field::Shape | Field::Next | Field::Exits | Field::Edge | Field::Vector => return None,
    };
    Some(number.to_string())
}

/// Sets a field from the next of `words`. With none left, it keeps its default.
pub(super) fn read(
    instruction: Instruction,
    field: Field,
    words: &mut std::slice::Iter<'_, &str>,
) -> Option<Instruction> {
    fn named<T: Copy + Debug>(all: &[T], word: &str) -> Option<T> {
        all.iter().copied().find(|it| format!("{it:?}") == word)
    }
    let is_implied = matches!(field, Field::Shape | Field::Next);
    let Some(word) = (if is_implied { None } else { words.next() }) else { return Some(instruction) };
    Some(match field {
        Field::Varying => instruction.with_varying(VaryingComponent {
            signature: named(&VaryingComponent::SIGNATURES, word)?,
            varying: VaryingId::new(words.next()?.parse().ok()?),
            component: words.next()?.parse().ok()?,
        }),
        Field::Binding => instruction.with_instance_field(named(&InstanceField::ALL, word)?),
        Field::Atomic => instruction.with_atomic_op(named(&AtomicOp::ALL, word)?),
        Field::Hint => instruction.with_hint(named(&Hint::ALL, word)?),
        Field::Default => instruction.with_default(true),
        Field::Bits => instruction.with_bits(word.parse().ok()?),
        Field::Used => instruction.with_used_components(word.parse().ok()?),
        Field::Resource => instruction.with_resource(ResourceId::new(word.parse().ok()?)),
        Field::Shared => instruction.with_shared(SharedId::new(word.parse().ok()?)),
        Field::Pointer => instruction.with_pointer(PointerId::new(word.parse().ok()?)),
        Field::Word => instruction.with_word(word.parse().ok()?),
        Field::Component => instruction.with_component(word.parse().ok()?),
        Field::Array => instruction.with_array(ArrayId::new(word.parse().ok()?)),
        Field::Column => instruction.with_column(word.parse().ok()?),
        Field::Channel => instruction.with_channel(word.parse().ok()?),
        Field::Stream => instruction.with_stream(word.parse().ok()?),
        Field::Barrier => instruction.with_barrier(Barrier::from_bits(word.parse().ok()?)?),
        Field::Message => instruction.with_message(MessageId::new(word.parse().ok()?)),
        Field::Vector => instruction.with_vector(word.parse().ok()?),
        Field::Serial | Field::Poison | Field::Shape | Field::Next | Field::Exits | Field::Edge => return None,
    })
}
