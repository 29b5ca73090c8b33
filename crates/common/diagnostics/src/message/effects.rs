//! The messages of effects.

table! {
    Error 3501 no_technique() "the effect has no technique";
    Error 3000 empty_group() "a group needs a technique";
    Error 3000 technique_too_new() "fx_2_0 has no 'technique11'";
    Error 3532 unsupported_type(profile, ty) "{profile} has no parameters of type '{ty}'";
    Error 3532 object_annotation() "an annotation holds numbers or strings";
    Error 3533 unknown_state(name) "'{name}' is no state that can be set here";
    Error 3534 state_needs_literal(name) "'{name}': a state object takes only literals, unless /Gdp is given";
    Error 3534 nested_state_block() "'StateBlock' takes a state block that names no other";
    Error 3000 state_call_arguments(name, count) "'{name}' takes {count} arguments";
    Error 3504 state_index(name, index) "'{name}' has no index {index}";
    Error 3534 state_type(name) "the value has the wrong type for '{name}'";
    Error 3534 variable_expected() "a variable, or an element at a literal index, is expected";
    Error 3534 shader_expected(stages) "a {stages} shader is expected";
    Error 3534 stream_declaration() "a stream's declaration must be a string literal";
    Error 3534 rasterized_stream() "the stream to rasterize must be a literal number";
    Error 3534 assembly_too_old() "only fx_2_0 can hold shader assembly";
    Error 3534 misplaced_profile(profile) "a {profile} shader cannot be used here";
    Error 3535 not_a_preshader(operation) "an effect's runtime cannot compute this: it has no '{operation}'";
    Error 3536 preshader_too_large() "the state's preshader is too large";
    Error 3000 unknown_call(name) "unrecognized function '{name}' in a pass";
    Strict 3000 misspelt_call(name, right) "unrecognized function '{name}': it must be spelt '{right}'";
    Strict 3000 unknown_to_fxc(name) "unrecognized function '{name}': fxc lacks it";
}
