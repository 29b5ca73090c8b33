//! The messages about arithmetic that has no proper result. The checker gives them where it folds, and the elaborator
//! where it does.

table! {
    FxcWarning 3556 signed_division() "integer divides may be much slower, try using uints if possible";
    FxcWarning 3571 negative_power() "pow(f, e) will not work for negative f, use abs(f) or conditionally handle negative values if you expect them";
    FxcWarning 3577 needless_test() "the value cannot be NaN or infinite, so the test may not be necessary";
    FxcWarning 3581 unsigned_abs() "abs on unsigned values is not meaningful, ignoring";
    FxcWarning 4008 float_division_by_zero() "floating point division by zero";
    FxcWarning 4114 outside_int() "literal floating-point value out of integer range for conversion";
    FxcWarning 4115 outside_uint() "literal floating-point value out of unsigned range for conversion";
    FxcWarning 4118 imaginary_root() "imaginary square root";
    FxcWarning 4119 indefinite_logarithm() "indefinite logarithm";
}
