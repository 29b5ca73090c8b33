//! The messages of the DXBC back end.

table! {
    Error 3079 too_many_lives() "the shader is too large: it passes the limits on values that live across branches";
    Error 4505 too_many_temporaries(count, most) "the shader needs {count} temporary registers, and the limit is {most}";
    Error 4600 tables_too_large(rows, most) "indexed literal arrays take {rows} rows, and the limit is {most}";
    Error 4601 buffer_too_large(name, most) "'{name}': the shader reads past the {most} registers of a buffer";
    Error 4506 too_many_inputs(profile, most, semantic) "{profile} input limit ({most}) exceeded at '{semantic}'";
    Error 4571 too_many_outputs(profile, most, semantic) "{profile} output limit ({most}) exceeded at '{semantic}'";
    Error 4571 too_many_patch_constants(profile, most, semantic) "{profile} patch constant limit ({most}) exceeded at '{semantic}'";
    Error 4576 too_many_distances(most) "clip and cull distances must fit in {most} registers";
    Error 8000 too_much_geometry(vertices, scalars, most) "{vertices} vertices of {scalars} scalars each are more than the {most} scalars that a geometry shader can emit";
    Error 3677 several_depths(profile) "{profile} allows only one depth output";
    Error 4577 incomplete_position(semantic) "not all components of '{semantic}' are written";
    Error 4502 unreadable_semantic(profile, semantic) "{profile} cannot read '{semantic}'";
    Error 4568 no_sample_interpolation(profile) "{profile} cannot interpolate at each sample";
    Error 4539 no_cube_arrays(name, profile) "'{name}': {profile} has no arrays of cubes";
    Error 4532 no_buffer_size(profile) "{profile} cannot measure a buffer";
    Error 4532 no_array_comparison(profile) "{profile} cannot compare with the texels of a texture array";
    Error 4532 no_status(profile) "{profile} has no status of a load";
    Error 4595 counts_both_ways(name) "'{name}': a shader may increment a counter or decrement it, but not both";
    Error 3668 not_the_group_index(profile) "on {profile}, a store to groupshared memory must be indexed by SV_GroupIndex alone";
    Error 4587 several_shared_variables(profile) "on {profile}, groupshared memory must be one variable";
    Error 4591 shared_is_no_array(profile) "on {profile}, groupshared memory must be an array";
    Error 4588 wrong_shared_length(profile, threads) "on {profile}, groupshared memory must be {threads} elements, one for each thread";
    Error 4539 no_sample_count(name, profile) "'{name}': on {profile}, a multisampled texture must state its sample count";
    Error 4539 too_many_samples(name, most) "'{name}': a texture has at most {most} samples";
    Error 4590 shared_element_too_large(size, most, threads) "an element of groupshared memory has {size} bytes, and with {threads} threads at most {most} are allowed";
    Error 4611 ordered_outside_pixels(name) "'{name}': only a pixel shader can have a rasterizer-ordered view";
    Error 8000 too_many_control_scalars(scalars, most) "the output control points have {scalars} scalars, and the limit is {most}";
}
