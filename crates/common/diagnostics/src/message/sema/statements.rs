//! The messages about statements and attributes.

table! {
    Error 3000 misplaced_attribute(name) "'{name}': only functions and statements take attributes";
    Error 3020 case_not_literal() "a case label must be a literal scalar";
    Error 3019 condition_not_scalar(statement)
        "{statement} statement conditional expressions must evaluate to a scalar";
    Error 3079 return_from_void() "void functions cannot return a value";
    Error 3080 return_without_value() "function must return a value";
    Error 3524 repeated_attribute(name) "duplicate attribute '{name}'";
    Error 3084 invalid_vulkan_argument(name) "'{name}': arguments must be literals that are not negative";
    Error 3084 unknown_vulkan_attribute(name) "'{name}': no Vulkan attribute has this name and these arguments";
    Error 3518 misplaced_break() "break must be inside a loop or a switch";
    Error 3519 misplaced_continue() "continue must be inside a loop";
    Error 3524 conflicting_attributes(earlier, name) "can't use {earlier} and {name} attributes together";
    Error 3532 repeated_case(value) "duplicate case {value} in switch statement";
    Error 3532 repeated_default() "duplicate default in switch statement";
    Error 3533 fallthrough() "non-empty case statements must have break or return";
    Warning 3554 unknown_attribute(name) ["unknown-attributes"] "unknown attribute {name}, or attribute invalid for this statement";
    Warning 3554 attribute_argument_count(name) "attribute {name} has the wrong number of arguments, and is ignored";
    Warning 3554 invalid_unroll_count() "attribute unroll takes one integer, and is ignored";
    FxcWarning 3554 hint_on_constant(name) "attribute {name} means nothing where the condition is a constant";
    Strict 3708 continue_in_switch() "continue cannot be used in a switch";
}
