//! The messages about an entry point, and about the code and the buffers that it uses.

table! {
    Error 3082 invalid_wave_size(name) "attribute '{name}' takes powers of 2 from 4 to 128: a size, or the least, a greater most, and one between that is preferred";
    Error 3082 wave_size_outside_compute(name) "attribute '{name}' applies only to a compute shader";
    Error 3084 missing_attribute(name, attribute) "'{name}': the entry point must have a '{attribute}' attribute";
    Error 3084 attribute_takes_count(name, least, most)
        "attribute '{name}' takes a literal integer from {least} to {most}";
    Error 3084 attribute_takes_string(name) "attribute '{name}' takes a string";
    Error 3541 pack_offset_class() "invalid packoffset location: it must be a 'c' register";
    Error 3541 pack_offset_too_high(name) "'{name}': invalid packoffset location: a constant buffer has 4096 registers";
    Error 3657 attribute_takes_choice(name, choices) "attribute '{name}' takes one of {choices}";
    Error 3084 invalid_clip_planes(name) "attribute '{name}' takes at most six values of type 'float4'";
    Error 3657 invalid_topology(name)
        "attribute '{name}' takes lines only for an isoline domain, and triangles only for the others";
    Error 3657 invalid_tessellation_factor(name) "attribute '{name}' takes a literal from 1 to 64";
    Error 3084 invalid_patch_function(name)
        "attribute '{name}' takes the name of another function, with a body and no uniform parameters";
    Error 3084 thread_group_arguments() "attribute 'numthreads' takes three literal integers that are not negative";
    Strict 3084 misspelt_attribute(name, right) "attribute '{name}' must be spelt '{right}'";
    Error 3089 string_parameter() "an entry point cannot take a string";
    Error 3089 object_output() "an entry point cannot output an object";
    Error 3090 object_in_struct(profile)
        "{profile} does not allow textures or samplers to be members of compound types";
    Error 3500 recursion(name, profile) "'{name}': recursive functions not allowed in {profile}";
    Error 3501 no_entry_point(name) "'{name}': entrypoint not found";
    Error 3501 no_entry_point_but_like(name, known) "'{name}': entrypoint not found; did you mean '{known}'?";
    Strict 3501 static_entry_point(name) "'{name}': entrypoint not found: it cannot be 'static'";
    Error 3510 missing_body(name) "'{name}': function missing implementation";
    Error 3514 missing_vertex_count(name, attribute) "'{name}': the entry point must have a '{attribute}' attribute";
    Error 3514 geometry_count(name, least, most) "attribute '{name}' takes a literal integer from {least} to {most}";
    FxcError 3514 no_instancing(profile) "{profile} does not allow instancing";
    Error 3523 needs_compatibility(name)
        "'{name}': DX9-style intrinsics are disabled when not in DX9 compatibility mode (/Gec)";
    Error 3535 needs_tiled_resources(name, profile) "'{name}': a clamp or a status needs shader model 5.0, and the target is {profile}";
    Error 3535 needs_model_5(name, profile) "'{name}': needs shader model 5.0, and the target is {profile}";
    Strict 3535 needs_indexed_resources(name, profile) "'{name}': needs shader model 5.1, and the target is {profile}";
    Error 3543 needs_bit_casts(name, profile) "'{name}': needs shader model 4.0, and the target is {profile}";
    Warning 3554 ignored_attribute(name, profile) ["ignored-attributes"] "attribute {name} is not valid for {profile}, and is ignored";
    Error 3514 stream_parameter(name) "'{name}': an output stream must be 'inout'";
    Error 3554 repeated_wave_size(name) "attribute '{name}' is given twice, with different sizes";
    Error 3500 calls_patch_constants(name) "the entry point must not call its patch-constant function '{name}'";
    Error 3554 attribute_of_other_stage(name) "attribute '{name}' is for another kind of shader";
    FxcWarning 3554 foreign_attribute(name) "unknown attribute {name}, or attribute invalid for this function";
    Error 3655 invalid_thread_group(most_in_z, most)
        "attribute 'numthreads' takes three positive literal integers: the last at most {most_in_z}, and their \
         product at most {most}";
    Strict 3657 misspelt_choice(text, right) "\"{text}\" must be spelt \"{right}\"";
    Error 3660 needs_atomics(name, profile) "'{name}': needs shader model 5.0, and the target is {profile}";
    Error 3664 needs_compute_shader(name, profile)
        "'{name}': only compute shaders have it, and the target is {profile}";
    Error 3672 needs_evaluation(name, profile) "'{name}': needs shader model 5.0, and the target is {profile}";
    Error 3684 needs_doubles(name, profile) "'{name}': needs shader model 5.0, and the target is {profile}";
    Error 3704 needs_half_conversions(name, profile) "'{name}': needs shader model 4.0, and the target is {profile}";
    Error 4019 overlapping_members(earlier, later) "'{earlier}' and '{later}' are bound to the same location";
    Error 4532 needs_model(name, major, minor, profile)
        "'{name}': needs shader model {major}.{minor}, and the target is {profile}";
    Error 4532 needs_texture_shader(name, profile)
        "'{name}': only texture shaders have it, and the target is {profile}";
    Error 4599 structure_too_large(name, size, most)
        "'{name}': the element has {size} bytes, and at most {most} are allowed";
    Error 4601 member_does_not_fit(name, most) "'{name}' does not fit: a constant buffer has at most {most}";
    Error 4601 buffer_too_large(name, size, most)
        "'{name}': the element has {size} bytes, and at most {most} are allowed";
}
