//! The errors and warnings that elaboration finds, under fxc's numbers.

use hlslc_base::source::Location;
use hlslc_diagnostics::{Code, Diagnostic};

/// The first error ends an attempt.
pub type Result<T> = std::result::Result<T, Box<Diagnostic>>;

pub const NOT_A_LITERAL: Code = Code(3011);
pub const CONFLICTING_MODIFIERS: Code = Code(3048);
pub const NOT_ADDRESSABLE: Code = Code(3500);
pub const RECURSION: Code = Code(3500);
pub const MISSING_INPUT_SEMANTIC: Code = Code(3502);
pub const MISSING_OUTPUT_SEMANTIC: Code = Code(3503);
pub const OUT_OF_BOUNDS: Code = Code(3504);
pub const MISSING_RETURN: Code = Code(3507);
pub const CANNOT_UNROLL: Code = Code(3511);
pub const LOOP_IS_KEPT: Code = Code(3531);
pub const NOT_A_LITERAL_INDEX: Code = Code(3512);
pub const BAD_PRIMITIVE: Code = Code(3514);
pub const WRITE_TO_UNIFORM: Code = Code(3547);
pub const FORCED_UNROLLING: Code = Code(3550);
pub const NEGATIVE_POWER: Code = Code(3571);
pub const INCOMPLETE_OUTPUT: Code = Code(3578);
pub const INVALID_SEMANTIC: Code = Code(4502);
pub const INTEGER_SAMPLE: Code = Code(4582);
pub const SAMPLE_NOT_LITERAL: Code = Code(3582);
pub const BAD_PATCH: Code = Code(3658);
pub const BAD_ATOMIC: Code = Code(3549);
pub const PARTIAL_TEXEL: Code = Code(4596);
pub const NO_SHARED_MEMORY: Code = Code(3579);
pub const NOT_AN_INPUT: Code = Code(3674);
pub const BAD_FACTORS: Code = Code(3685);
pub const DOUBLE_VARYING: Code = Code(3687);
pub const CANNOT_FLATTEN: Code = Code(3705);
pub const UNINITIALIZED: Code = Code(4000);
pub const FLOAT_DIVISION_BY_ZERO: Code = Code(4008);
pub const DIVISION_BY_ZERO: Code = Code(4010);
pub const BAD_SIGNATURE: Code = Code(4502);
pub const DUPLICATE_SEMANTIC: Code = Code(4503);
pub const TOO_MANY_TEMPS: Code = Code(4505);
pub const NOT_IN_PROFILE: Code = Code(4532);
pub const INCONSISTENT_SAMPLER: Code = Code(4539);
pub const SYSTEM_VALUE_NOT_WRITTEN: Code = Code(4580);
pub const TOO_MUCH_SHARED_MEMORY: Code = Code(4586);

#[cold]
pub fn fail<T>(code: Code, location: Location, message: impl Into<String>) -> Result<T> {
    Err(Box::new(Diagnostic::error(code, location, message)))
}
