//! The ways round a dynamic index that a root cannot address: a table, a return to the constant buffer, selects, or
//! memory.

use hlslc_ir::{ArrayCell, Op, Value};
use hlslc_sema::types::{Contents, TypeKind};

use super::root::{Lvalue, Root, Term};
use super::variables::{Variables, intern_table};
use crate::emit::{Emitter, Values};
use crate::plan::ArrayPart;

pub fn has_objects(code: &Emitter<'_>, lvalue: &Lvalue) -> bool {
    code.types.contents(lvalue.ty).contains(Contents::OBJECTS)
}

/// Whether `index` is each of the first `count` numbers.
pub fn matches(code: &mut Emitter<'_>, index: Value, count: u32) -> Values {
    let numbers: Values = (0..count).map(|number| code.builder.int(number)).collect();
    numbers.into_iter().map(|number| code.builder.binary(Op::IEq, index, number)).collect()
}

/// The outermost array around the term, if putting it in memory would make the term addressable.
pub fn movable_array(variables: &Variables, code: &Emitter<'_>, lvalue: &Lvalue, term: &Term) -> Option<ArrayPart> {
    let Root::Slots(local) = lvalue.root else { return None };
    let is_in_memory = variables.array_at(code.types, local, term.first).is_some();
    if term.is_lane || is_in_memory || !code.target.indexes_variables || has_objects(code, lvalue) {
        return None;
    }
    let mut part = ArrayPart { variable: local.variable?, first: 0, ty: local.ty };
    while let TypeKind::Struct(id) = code.types.kind(part.ty) {
        let field = code.types.structs[id].field_at(term.first - part.first);
        (part.first, part.ty) = (part.first + field.first_component, field.ty);
    }
    code.types.array(part.ty).map(|_| part)
}

/// Indexes the constant buffer that the candidates were copied from, if they lie there at equal steps.
pub fn from_uniforms(code: &mut Emitter<'_>, candidates: &[Values], index: Value) -> Option<Values> {
    let builder = &mut code.builder;
    let (first, second) = (candidates.first()?, candidates.get(1)?);
    let word = |value: Value| builder.matches::<2>(value, Op::Uniform).map(|_| builder[value].word());
    let step = word(*second.first()?)?.checked_sub(word(first[0])?)?;
    let is_regular = (0..).zip(candidates).all(|(position, candidate): (u32, _)| {
        candidate.iter().zip(first).all(|(&value, &start)| {
            builder[value].op == Op::Uniform
                && builder.operands(value) == builder.operands(start)
                && Some(builder[value].word()) == step.checked_mul(position).map(|skip| builder[start].word() + skip)
        })
    });
    if !is_regular || code.target.has_typed_buffers || step == 0 || !step.is_multiple_of(4) {
        return None;
    }
    let is_in_one_variable = |(&start, &end): (&Value, &Value)| {
        let (buffer, words) = (&builder[builder.operand(start, 0)], [start, end].map(|it| builder[it].word()));
        buffer.op == Op::Object && code.resources.in_one_variable(buffer.resource(), words)
    };
    if !first.iter().zip(candidates.last()?).all(is_in_one_variable) {
        return None;
    }
    let rows = builder.binary_with(Op::IMul, index, step / 4);
    let values = first.iter().map(|&start| {
        let row = builder.binary(Op::IAdd, builder.operand(start, 1), rows);
        builder.uniform(builder[start].ty, builder.operand(start, 0), builder[start].offset(), row)
    });
    Some(values.collect())
}

/// Looks the candidates up in tables, if they are all 32-bit constants.
pub fn from_table(code: &mut Emitter<'_>, candidates: &[Values], index: Value) -> Option<Values> {
    let is_constant = |&value: &Value| code.constant(value).is_some() && code[value].ty.size() == 4;
    if candidates.len() <= 2 || !candidates.iter().flatten().all(is_constant) {
        return None;
    }
    let mut values = Values::new();
    for (start, lanes) in (0..).step_by(4).zip(candidates[0].chunks(4)) {
        let cells = candidates.iter().flat_map(|candidate| &candidate[start..start + lanes.len()]);
        let bits = cells.map(|&value| code[value].bits()).collect();
        let array = intern_table(&mut code.builder, bits, lanes.len() as u8);
        for (column, &lane) in (0..).zip(lanes) {
            values.push(code.builder.load_array(code[lane].ty, ArrayCell { array, row: index, column }));
        }
    }
    Some(values)
}
