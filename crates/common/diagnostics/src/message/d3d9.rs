//! The messages of the Direct3D 9 back end.

table! {
    Error 5608 too_many_arithmetic_slots(count, profile, most) "Compiled shader code uses too many arithmetic instruction slots ({count}). Max. allowed by the target ({profile}) is {most}.";
    Error 5609 too_many_slots(count, profile, most) "Compiled shader code uses too many instruction slots ({count}). Max. allowed by the target ({profile}) is {most}.";
    Error 5607 too_many_texture_slots(count, profile, most) "Compiled shader code uses too many texture instruction slots ({count}). Max. allowed by the target ({profile}) is {most}.";
    Error 5426 too_many_dependent_reads(count, profile, most) "Compiled shader code uses too many levels of dependent texture reads ({count}). Max. allowed by the target ({profile}) is {most}.";
    Error 4511 too_many_nested_loops(count, profile, most) "Compiled shader code uses too many levels of nested loops ({count}). Max. allowed by the target ({profile}) is {most}.";
    Error 4511 too_many_nested_branches(count, profile, most) "Compiled shader code uses too many levels of nested branches ({count}). Max. allowed by the target ({profile}) is {most}.";
    Error 4505 too_many_temporaries(count, profile, most) "Compiled shader code uses too many temp registers ({count}). Max. allowed by the target ({profile}) is {most}.";
    Error 4507 too_many_constants(count, profile, most) "Compiled shader code uses too many constant registers ({count}). Max. allowed by the target ({profile}) is {most}.";
    Error 4510 too_many_samplers(count, profile, most) "Compiled shader code uses too many samplers ({count}). Max. allowed by the target ({profile}) is {most}.";
    Error 4508 too_many_loop_registers(count, profile, most) "Compiled shader code uses too many loop registers ({count}). Max. allowed by the target ({profile}) is {most}.";
    Error 4550 too_many_bools(count, profile, most) "Compiled shader code uses too many bool registers ({count}). Max. allowed by the target ({profile}) is {most}.";
    Error 4506 too_many_inputs(count, profile, most) "Compiled shader code uses too many input registers ({count}). Max. allowed by the target ({profile}) is {most}.";
    Error 4571 too_many_outputs(count, profile, most) "Compiled shader code uses too many output registers ({count}). Max. allowed by the target ({profile}) is {most}.";
    Error 6077 gradient_in_dynamic_flow(profile) "{profile} cannot take a gradient of a computed value inside dynamic flow control";
    Error 9999 illegal_instruction(number, profile, rule) "internal error: instruction {number} is not valid in {profile}: {rule}";
    Error 3079 too_large(most) "the shader is too large: for Direct3D 9, it has over {most} scalar operations";
    Error 4507 table_too_large(most) "the constant table is over the {most} bytes that it can have";
    Error 3536 preshader_too_large() "the shader's preshader is too large";
    Error 4500 overlap(first, second, set, number) "'{first}' and '{second}' overlap in register {set}{number}";
    Error 4509 needs_float_register(name) "'{name}' is read as a float, so it needs a 'c' register too";
    Error 4502 invalid_semantic(semantic, profile, side) "semantic '{semantic}' is not a valid {profile} {side}";
    Error 4502 semantic_not_at_level9(semantic, profile) "semantic '{semantic}' cannot be used in {profile}";
    Error 4502 needs_scalar(semantic) "semantic '{semantic}' must be a scalar";
    Error 4502 only_x_and_y(semantic) "semantic '{semantic}' has only x and y";
    Error 4504 written_twice(semantic) "semantic '{semantic}' is written twice";
    Error 4529 needs_vector(semantic) "semantic '{semantic}' must be a four-component vector";
    Error 4538 colors_apart(semantic) "semantic '{semantic}' needs every COLOR before it to be written";
    Error 4530 no_color() "pixel shader must minimally write all four components of COLOR0";
    Error 4541 no_position() "vertex shader must minimally write all four components of POSITION";
    Strict 4568 not_interpolated(what, profile) "{what} unsupported on {profile}";
    Strict 4597 no_1d_textures(name, profile) "'{name}': {profile} has no 1D textures";
    Error 4545 no_texture_arrays(name, profile) "'{name}': {profile} has no texture arrays";
    Error 4532 no_instruction(profile, name) "cannot map expression to {profile} instruction set: it has no '{name}'";
    Error 4532 no_offset(profile, name) "cannot map expression to {profile} instruction set: it has no '{name}' with an offset";
    Error 4532 no_dynamic_flow(profile) "cannot map expression to {profile} instruction set: it has no dynamic flow control";
    Error 3531 cannot_loop(profile) "the loop cannot be mapped to {profile}, and cannot be unrolled";
    Error 4579 not_finite() "NaN and infinity literals not allowed by shader model (/Gis allows them)";
    Error 4532 constant_out_of_range(profile) "cannot map expression to {profile} instruction set: its constants lie between -1 and 1";
    Error 4532 far_too_long(profile) "cannot map expression to {profile} instruction set: the shader is far too long for it";
    Error 4532 colors_unlike(profile) "cannot map expression to {profile} instruction set: red, green and blue must be computed alike";
    Error 4532 clips_by_too_many(profile) "cannot map expression to {profile} instruction set: it can clip by up to three numbers";
    Error 4532 register_contested(profile) "cannot map expression to {profile} instruction set: two values need the same register";
    Error 4532 addresses_by_color(profile) "cannot map expression to {profile} instruction set: coordinates, clipping and depth cannot depend on an input colour";
    Error 4532 clips_by_computed(profile) "cannot map expression to {profile} instruction set: it can clip only by three texture coordinates as they are";
    Error 4532 depth_is_no_quotient(profile) "cannot map expression to {profile} instruction set: the depth must be a quotient of a texel's dot products with two sets of coordinates";
    Error 4532 coordinates_computed(profile) "cannot map expression to {profile} instruction set: the texture coordinates are computed in a way that it lacks";
    Error 4532 coordinates_used_twice(profile) "cannot map expression to {profile} instruction set: each set of texture coordinates can be used in only one way";
    Error 4532 feeds_earlier_sampler(profile) "cannot map expression to {profile} instruction set: a texel can only feed the samplers after its own";
    Error 4532 sample_is_not_plain(profile) "cannot map expression to {profile} instruction set: it has only plain samples";
    Error 4532 sampler_read_twice(profile) "cannot map expression to {profile} instruction set: each sampler is read once in a phase";
    Error 4532 coordinates_of_other_stage(profile) "cannot map expression to {profile} instruction set: a sampler is read with the coordinates of its own number";
    Error 4532 fourth_coordinate(profile) "cannot map expression to {profile} instruction set: it cannot read a fourth texture coordinate";
    Error 4528 depth_needs_scalar(semantic) "semantic '{semantic}' must be a scalar";
    Error 5190 no_pixel_gradients(profile) "{profile} cannot sample with gradients";
    Error 5296 no_vertex_gradients(profile) "{profile} cannot sample with gradients";
    Error 4545 no_textures(profile) "{profile} does not support texture lookups";
    Error 5622 too_many_general_outputs(count, most) "Too many output registers declared ({count}). Beside PSIZE, {most} are available.";
}

/// Whether it is one of the first three rows, which say that a shader has too many instructions.
pub fn counts_slots(error: &crate::Diagnostic) -> bool {
    matches!(error.code.0, 5607..=5609)
}
