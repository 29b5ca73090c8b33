//! The messages of the public API and the pipeline.

table! {
    Error 8000 invalid_bytecode(cause) "cannot read the bytecode: {cause}";
    Error 8001 unknown_pass(name) "'{name}' is no pass that can be skipped";
    Error 8002 needs_16_bit_types() "-enable-16bit-types needs Shader Model 6.2 and HLSL 2018";
    Error 8003 nothing_to_invert(profile) "-fvk-invert-y is for vertex, domain and geometry shaders, and not for {profile}";
    Error 8004 wrong_validator(major, minor, profile, least, latest) "there is no validator {major}.{minor} for {profile}, which takes 1.{least} to 1.{latest}";
    Error 9998 profile_not_built(profile) "compiling for {profile} is not built yet";
    Error 9998 left_out(feature) "this build of hlslc lacks the Cargo feature '{feature}'";
    Error 3116 two_dialects() "strictness and backwards compatibility exclude each other";
    Error 3129 warning_as_error() "warning treated as error";
    Error 3506 unknown_profile(name) "unrecognized compiler target '{name}'";
    Error 3534 partial_precision_at_level9() "level 9 has no partial precision: use a minimum precision type";
    Error 3713 entry_point_of_library() "a library has no entry point: mark its functions with 'export'";
    Error 3719 aliasing_needs_compute() "resources may alias only in cs_5_0 and later";
    Error 3722 flattening_needs_bound_resources() "on shader model 5.1, flow control can be avoided only if all resources are bound";
    Error 3723 no_backwards_compatibility(profile) "{profile} has no backwards compatibility";
    Error 3697 layout_differs_from_template(name) "the elements of '{name}' have another size in the template shader";
    Error 3698 conflicts_with_template(name, other, register) "'{name}' does not match the template shader's '{other}' at u{register}";
    Error 3700 not_in_template(name, register) "'{name}' is at u{register}, where the template shader has no UAV";
    Error 4017 moved_from_template(name, register) "'{name}' names another register than the template shader's u{register}";
    Warning 3561 promoted() "with /Gec, ps_1_x is compiled as ps_2_0";
}
