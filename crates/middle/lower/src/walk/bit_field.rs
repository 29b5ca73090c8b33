//! Bit fields, as shifts and masks of their words.

use hlslc_sema::tree::{BinaryOperator, Expression, ExpressionId, ExpressionKind, Yields};
use hlslc_sema::types::{BitRange, ScalarType, TypeId};

use super::expression::{evaluate, place_and_value};

use super::walker::Walker;
use crate::emit::{Emitter, Values, constant_component, convert, ir_type, is_unset, operators, scalar_of};
use crate::error::Result;
use crate::lvalue::Lvalue;

#[inline(never)]
pub fn read(cx: &mut Walker<'_>, node: &Expression, word: ExpressionId, bits: BitRange) -> Result<Values> {
    let values = evaluate(cx, word)?;
    cx.code.begin_operation(node.location);
    Word { values, ty: cx.program.type_of(word) }.extract(&mut cx.code, bits, node.ty)
}

/// Carries out an `Assign` or an `Update`. Returns the word's place, and the result.
#[inline(never)]
pub fn assign(
    cx: &mut Walker<'_>,
    node: &Expression,
    (word, bits): (ExpressionId, BitRange),
    operand: ExpressionId,
) -> Result<(Lvalue, Values)> {
    let (lvalue, mut new) = place_and_value(cx, word, operand)?;
    cx.code.begin_operation(node.location);
    let mut before = Word { values: cx.read(&lvalue)?, ty: lvalue.ty };
    // A word is set piece by piece, so one that is not set must have some bits to keep.
    if is_unset(&cx.code, before.values[0]) {
        before.values[0] = constant_component(&mut cx.code.builder, ir_type(before.ty), 0);
    }
    let code = &mut cx.code;
    if let ExpressionKind::Update { operator, .. } = node.kind {
        let (ty, old) = (cx.program.type_of(operand), before.extract(code, bits, node.ty)?);
        let left = convert(code, old, node.ty, ty)?;
        let result = operators::binary(code, operator, ty, &left, &new);
        new = convert(code, result, ty, node.ty)?;
    }
    let part = Word { values: convert(code, new, node.ty, before.ty)?, ty: before.ty };
    let part =
        part.with(code, BinaryOperator::BitAnd, bits.mask()).with(code, BinaryOperator::ShiftLeft, bits.offset.into());
    let others = before.with(code, BinaryOperator::BitAnd, !(bits.mask() << bits.offset));
    let values = operators::binary(code, BinaryOperator::BitOr, before.ty, &others.values, &part.values);
    let yielded = if matches!(node.kind, ExpressionKind::Update { yields: Yields::Old, .. }) { before } else { part };
    let result = yielded.extract(code, bits, node.ty)?;
    cx.write(&lvalue, &values)?;
    Ok((lvalue, result))
}

/// One integer.
struct Word {
    values: Values,
    ty: TypeId,
}

impl Word {
    fn size(&self) -> u64 {
        (8 * scalar_of(self.ty).size()).into()
    }

    fn with(&self, code: &mut Emitter<'_>, operator: BinaryOperator, constant: u64) -> Self {
        let constant =
            constant_component(&mut code.builder, ir_type(self.ty), constant & u64::MAX >> (64 - self.size()));
        Self { values: operators::binary(code, operator, self.ty, &self.values, &[constant]), ty: self.ty }
    }

    fn extract(&self, code: &mut Emitter<'_>, bits: BitRange, to: TypeId) -> Result<Values> {
        let (scalar, offset, width) = (scalar_of(to), u64::from(bits.offset), u64::from(bits.width));
        if scalar.is_unsigned() || scalar == ScalarType::Bool {
            let ty = TypeId::scalar(scalar_of(self.ty).unsigned());
            let word = Self { values: convert(code, self.values.clone(), self.ty, ty)?, ty };
            let part =
                word.with(code, BinaryOperator::ShiftRight, offset).with(code, BinaryOperator::BitAnd, bits.mask());
            return convert(code, part.values, ty, to);
        }
        let word = Self { values: convert(code, self.values.clone(), self.ty, to)?, ty: to };
        let top = word.with(code, BinaryOperator::ShiftLeft, self.size() - offset - width);
        Ok(top.with(code, BinaryOperator::ShiftRight, self.size() - width).values)
    }
}
