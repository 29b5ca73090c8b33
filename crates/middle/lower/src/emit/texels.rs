//! Reads of textures, and their results as values.

use hlslc_ir::{Access, Builder, Instruction, Marks, Value};
use hlslc_sema::types::TypeId;

use super::emitter::Emitter;
use super::values::{Values, ir_type, scalar_of};
use super::words::from_words;

/// An instruction that reads a texture and gives a tuple.
pub fn access(code: &mut Emitter<'_>, instruction: Instruction, parts: &Access<'_>) -> Value {
    let value = code.builder.access(instruction, parts);
    if instruction.op.is_gradient() {
        code.require_pixel_shader(value, "derivatives to choose a mip level by");
    }
    value
}

/// The result of a load or a sample, as a value of `ty`.
pub fn read_texel(code: &mut Emitter<'_>, tuple: Value, ty: TypeId) -> Values {
    let (mut values, mut lanes) = (Values::new(), 0..);
    code.types.for_each_component(ty, &mut |ty| {
        let extract = |builder: &mut Builder, ty, _| builder.extract(ty, tuple, lanes.next().unwrap_or(0));
        values.push(with_marks(code, ty, |code| from_words(&mut code.builder, ir_type(ty), extract)));
    });
    values
}

/// Marks the loads of minimum precision, for which a shader needs the feature. A `half` loads as any float does.
#[inline]
pub fn with_marks(code: &mut Emitter<'_>, ty: TypeId, load: impl FnOnce(&mut Emitter<'_>) -> Value) -> Value {
    code.builder.load_marks.set(Marks::MINIMUM_PRECISION, scalar_of(ty).is_minimum_precision());
    let value = load(code);
    code.builder.load_marks = Marks::empty();
    value
}
