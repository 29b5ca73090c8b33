//! The messages of the analyses of optimised code.

table! {
    Error 3079 too_many_live_carries(most) "the shader is too large: its branches and jumps carry over {most} live values";
    Error 3512 resource_index_not_literal() "resource array index must be a literal expression";
    Error 3526 gradient_in_varying_loop() "can't use gradient instructions in loops with break";
    Error 3527 offset_varies_in_loop() "texture access must have a literal offset";
    Error 3531 loop_is_kept() "can't unroll loops marked with loop attribute";
    Warning 3553 gradient_of_input_unrolls() "gradient instruction used in a loop with varying iteration, attempting to unroll the loop";
    Warning 3570 gradient_unrolls() "gradient instruction used in a loop with varying iteration, attempting to unroll the loop";
    Error 4566 offset_not_literal() "texture access must have a literal offset";
    FxcWarning 3583 view_contention() "race condition writing to shared resource detected: all threads write one value to one address, which may be slow";
    FxcWarning 3584 shared_contention() "race condition writing to shared memory detected: all threads write one value to one address, which may be slow";
    Warning 3595 gradient_is_undefined() "gradient instruction used in a loop with varying iteration; partial derivatives may have undefined value";
    Error 3663 barrier_in_varying_flow() "thread sync operation found in varying flow control";
    Error 3669 object_not_assigned() "the object is used before it is assigned";
    Error 3669 ambiguous_object() "which object this is depends on a value that is not known until the shader runs";
    Error 3674 evaluates_no_input() "attribute evaluation needs an unmodified input of the shader";
    FxcError 3694 view_race() "race condition writing to shared resource detected, consider making this write conditional";
    FxcError 3695 shared_race() "race condition writing to shared memory detected, consider making this write conditional";
    Strict 3696 endless_loop() "infinite loop detected - the loop has no exit";
    FxcError 4000 unset_operand(which) "{which} in a computation";
    OldError 4010 division_by_zero() "integer divide by zero";
    Error 8000 nested_too_deeply(most) "flow control nests deeper than {most} levels";
}
