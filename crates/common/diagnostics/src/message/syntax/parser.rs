//! The messages of the parser.

table! {
    Error 1002 long_hexadecimal() "hexadecimal value does not fit in 64 bits";
    Error 1003 long_octal() "octal value does not fit in 64 bits";
    Error 1004 long_decimal() "decimal value does not fit in 64 bits";
    Error 1005 long_string() "string is over 65535 bytes";
    Error 1005 unclosed_string() "string continues past end of line";
    Error 3000 unexpected_token(found, expected) "syntax error: unexpected {found}, expected {expected}";
    Error 3000 misplaced_modifier(modifier) "syntax error: unexpected '{modifier}'";
    Strict 3000 idle_modifier(modifier) "syntax error: '{modifier}' cannot stand here";
    Strict 3000 extra_semicolon() "syntax error: unexpected ';'";
    Strict 3000 empty_braces() "syntax error: an initializer needs a value";
    Strict 3000 label_at_end() "syntax error: the last label needs a statement";
    Strict 3000 type_in_struct() "syntax error: a struct cannot declare a named type";
    Strict 3000 nameless_class() "syntax error: a class needs a name";
    Strict 3000 keyword_as_name(name) "syntax error: '{name}' is a keyword of fxc's";
    Strict 3000 lone_unsigned() "syntax error: 'unsigned' needs a type";
    Strict 3000 capital_x() "syntax error: a hexadecimal number starts with '0x'";
    Strict 3000 swizzled_digits() "syntax error: the dot belongs to the number: put a swizzled integer in parentheses";
    Strict 3000 double_brackets() "syntax error: an attribute in double brackets is for -spirv";
    Strict 3000 early_buffer_template(name) "unrecognized identifier '{name}': it needs shader model 5.1";
    Error 3048 repeated_modifier(modifier) "modifier '{modifier}' is specified twice";
    Error 3079 nesting_limit(limit) "nesting is deeper than the limit of {limit}";
    Error 3085 invalid_unsigned() "unsigned can only be used with int, its vectors and its matrices";
    Error 3530 invalid_pack_offset()
        "invalid packoffset: expected a register and at most one component, such as 'c1.y'";
    Strict 3589 pragma_def() "'#pragma def' needs Direct3D 9, or /Gec";
    Error 3000 label_without_statement() "syntax error: a label needs a statement";
    Error 3000 nested_typedef() "a struct cannot hold a 'typedef': write 'using'";
    Error 3000 type_in_result() "a type cannot be defined in the result of a function";
    Error 3000 variadic_template() "variadic templates are not supported in HLSL";
    Error 3000 operator_not_overloadable(name) "overloading '{name}' is not allowed";
    Warning 3086 effect_syntax(what) ["effects-syntax"] "effect {what} ignored: the syntax of effects is deprecated";
}
