//! The messages about expressions, calls and initializers.

table! {
    Error 3000 function_name_expected() "the name of a function is expected";
    Error 3000 misplaced_braces() "braces are only allowed in an initializer";
    Error 3004 undeclared(name) "undeclared identifier '{name}'";
    Error 3004 undeclared_but_like(name, known) "undeclared identifier '{name}'; did you mean '{known}'?";
    Error 3005 function_as_variable(name) "'{name}': identifier represents a function, not a variable";
    Error 3005 namespace_as_variable(name) "'{name}': identifier represents a namespace, not a variable";
    Error 3005 not_a_function(name) "'{name}': identifier represents a variable, and no function has its name";
    Error 3013 no_matching_overload(name, count, what, types)
        "'{name}': no matching {count} parameter {what} for ({types})";
    Strict 3013 inexact_argument(name, from, to) "'{name}': no matching intrinsic: it takes '{to}', and not '{from}'";
    Strict 3013 hidden_method(name) "'{name}': no matching method, as those of the struct hide those of its base";
    Error 3014 constructor_count(given, wanted)
        "incorrect number of arguments to numeric-type constructor: {given} components of {wanted}";
    Error 3017 no_implicit_conversion(from, to) "cannot implicitly convert from '{from}' to '{to}'";
    Error 3017 no_conversion(from, to) "cannot convert from '{from}' to '{to}'";
    Error 3017 no_output_conversion(from, to) "cannot convert output parameter from '{from}' to '{to}'";
    Error 3017 void_item() "a 'void' expression has no value";
    Error 3017 initializer_count(given, ty, wanted) "the initializer has {given} components, but '{ty}' has {wanted}";
    Error 3017 no_overload_converts(name, types) "'{name}': cannot implicitly convert the arguments ({types})";
    Strict 3017 derived_as_base(from, to) "cannot implicitly convert from '{from}' to its base '{to}': use a cast";
    Strict 3017 cast_to_void() "cannot convert to 'void'";
    Strict 3017 array_without_braces(name) "'{name}': the initializer of an array needs braces";
    Error 3018 invalid_subscript(name) "invalid subscript '{name}'";
    Strict 3018 static_member_of_object(name) "invalid subscript '{name}': name a static member through its struct";
    Error 3020 conditional_mismatch(test, then, otherwise)
        "type mismatch between conditional values: '{test}' ? '{then}' : '{otherwise}'";
    Error 3020 operand_mismatch(left, operator, right) "type mismatch: '{left}' {operator} '{right}'";
    Error 3020 condition_not_numeric(ty) "type mismatch: '{ty}' cannot be a condition";
    Strict 3020 arithmetic_on_bool_lvalue() "operator cannot be used with a bool lvalue";
    Strict 3020 choice_of_aggregates(ty) "'?:' cannot choose between values of type '{ty}'";
    Error 3022 numeric_expected(ty) "scalar, vector, or matrix expected, not '{ty}'";
    Error 3025 recast_lvalue() "a cast that changes the type of components is not an l-value";
    Error 3025 const_lvalue() "l-value specifies const object";
    Error 3025 repeated_component() "l-value names a component twice";
    Error 3025 uniform_lvalue()
        "global variables are implicitly constant, enable compatibility mode (/Gec) to allow modification";
    Error 3037 constructor_type() "constructors only defined for numeric base types";
    Error 3067 ambiguous_call(name) "'{name}': ambiguous function call";
    Strict 3067 untyped_argument(name) "'{name}': ambiguous function call: to fxc a shifted literal is neither 'int' nor 'uint'";
    Error 3075 partial_element(given, each) "{given} components do not make whole elements of {each} each";
    Warning 3081 comma_initializer() ["comma-in-init"] "comma expression used where an initializer list may have been intended";
    FxcWarning 3081 idle_comma() "comma expression used where a vector constructor may have been intended";
    Error 3082 integer_expected() "int or unsigned int type required";
    Error 3087 no_methods(ty) "'{ty}' has no methods";
    Error 3088 unknown_method(ty, name) "{ty} object does not have method '{name}'";
    FxcWarning 3092 negated_unsigned() "unary negate of unsigned value is still unsigned";
    Error 3097 method_without_instance(name) "'{name}': the method needs an instance";
    Error 3097 field_without_instance(name) "'{name}': a field needs an instance";
    Strict 3099 static_method_of_object(name) "'{name}': static methods cannot be called on objects";
    Error 3120 invalid_index() "invalid type for index: it must be a scalar";
    Error 3120 invalid_coordinates(count) "invalid type for index: it must be a scalar, or a vector of {count}";
    Strict 3120 scalar_coordinates(count) "invalid type for index: it must be a vector of {count}";
    Error 3121 not_indexable(ty) "array, matrix, vector, or indexable object type expected, not '{ty}'";
    Error 3125 invalid_mips(name) "'{name}': it takes two indexes, of a texture that has them";
    FxcWarning 3203 sign_mismatch() "signed/unsigned mismatch, unsigned assumed";
    FxcWarning 3205 precision_loss() "conversion from larger type to smaller, possible loss of data";
    Warning 3206 truncation() ["conversion"] "implicit truncation of vector type";
    Strict 3548 negative_uint() "before shader model 4 and at level 9, uints can only be used with known-positive values";
    Error 3549 invalid_atomic_target() "interlocked targets must be groupshared, or whole scalar elements of UAVs";
    Error 3681 atomic_type(name) "'{name}': interlocked operations need a target of type 'int' or 'uint'";
    Error 3706 minimum_precision_division()
        "signed integer division is not supported on minimum-precision types: cast to int";
    Error 4566 offset_out_of_range() "texture offsets must be between -8 and 7";
    Error 4596 partial_typed_store() "typed UAV stores must write all declared components";
}
