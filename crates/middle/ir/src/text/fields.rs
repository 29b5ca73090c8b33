//! How types, marks and payloads are spelt, both ways.

use std::fmt::Debug;
use std::slice::Iter;

use hlslc_interface::{QueryValue, RayValue, VaryingId};

use crate::function::{AtomicOp, Hint, InstanceField, Instruction, Marks, VaryingComponent};
use crate::op::{Field, Op};
use crate::types::Type;

pub(super) const MARK_NAMES: [(Marks, &str); 5] = [
    (Marks::OF_INSTANCE, "[of_instance]"),
    (Marks::PRECISE, "[precise]"),
    (Marks::NON_UNIFORM, "[non_uniform]"),
    (Marks::MINIMUM_PRECISION, "[minimum]"),
    (Marks::PARTIAL_PRECISION, "[partial]"),
];

/// Those that follow from the structure around an instruction, or matter only while it is built.
const IMPLIED: [Field; 6] = [Field::Serial, Field::Poison, Field::Shape, Field::Next, Field::Exits, Field::Edge];

/// `None` for a field that is implied, or that has its default.
pub(super) fn spell(instruction: &Instruction, field: Field) -> Option<String> {
    Some(match field {
        _ if IMPLIED.contains(&field) || field == Field::Vector => return None,
        Field::Hint | Field::Default if instruction.packed(field) == 0 => return None,
        Field::Varying => {
            let VaryingComponent { signature, varying, component } = instruction.varying();
            format!("{signature:?} {} {component}", varying.index())
        }
        Field::Binding => format!("{:?}", instruction.instance_field()),
        Field::Atomic => format!("{:?}", instruction.atomic_op()),
        Field::Combiner => format!("{:?}", instruction.combiner()),
        Field::Ray => format!("{:?}", instruction.ray_value()),
        Field::Asked => format!("{:?}", instruction.query_value()),
        Field::Sampling => format!("{:?}", instruction.sampling()),
        Field::Hint => format!("{:?}", instruction.hint()),
        Field::Default => "default".into(),
        _ => instruction.packed(field).to_string(),
    })
}

/// Sets a field from the next of `words`. With none left, it keeps its default.
pub(super) fn read(instruction: Instruction, field: Field, words: &mut Iter<'_, &str>) -> Option<Instruction> {
    fn named<T: Copy + Debug>(all: &[T], word: &str) -> Option<T> {
        all.iter().copied().find(|it| format!("{it:?}") == word)
    }
    let Some(word) = (if IMPLIED.contains(&field) { None } else { words.next() }) else { return Some(instruction) };
    Some(match field {
        Field::Varying => instruction.with_varying(VaryingComponent {
            signature: named(&VaryingComponent::SIGNATURES, word)?,
            varying: VaryingId::new(words.next()?.parse().ok()?),
            component: words.next()?.parse().ok()?,
        }),
        Field::Binding => instruction.with_instance_field(named(&InstanceField::ALL, word)?),
        Field::Atomic => instruction.with_atomic_op(named(&AtomicOp::ALL, word)?),
        Field::Combiner => instruction.with_combiner(named(Op::ALL, word)?),
        Field::Ray => instruction.with_ray_value(named(&RayValue::ALL, word)?),
        Field::Asked => instruction.with_query_value(named(&QueryValue::ALL, word)?),
        Field::Sampling => instruction.with_sampling(named(Op::ALL, word)?),
        Field::Hint => instruction.with_hint(named(&Hint::ALL, word)?),
        Field::Default => instruction.with_default(true),
        _ => instruction.with_packed(field, word.parse().ok()?),
    })
}

pub(super) fn type_name(ty: Type) -> String {
    format!("{ty:?}").to_lowercase()
}
