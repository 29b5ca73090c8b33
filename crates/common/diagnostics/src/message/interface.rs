//! The messages about semantics and about the registers of resources.

table! {
    Error 4502 invalid_semantic(profile, direction, name, index) "invalid {profile} {direction} semantic '{name}{index}'";
    Error 4500 overlap(first, second, letter, number) "'{first}' and '{second}' overlap at register {letter}{number}";
    Error 4509 needs_register(name, letter) "'{name}' needs a '{letter}' register, as its variable names others";
    Error 4509 view_among_targets(name, least) "UAVs share registers with render targets, so '{name}' must be at u{least} or above";
    Error 3666 no_typed_views(name, profile) "'{name}': {profile} does not support typed UAVs";
    Error 3667 no_views(name, profile, most) "'{name}' does not fit: {profile} has {most} 'u' registers";
    Error 4585 too_many_views(name, profile, most) "'{name}' does not fit: {profile} has {most} 'u' registers";
    Error 4510 too_many_samplers(name, profile, most) "'{name}' does not fit: {profile} has {most} 's' registers";
    Error 4565 too_many_textures(name, profile, most) "'{name}' does not fit: {profile} has {most} 't' registers";
    Error 4567 too_many_buffers(name, profile, most) "'{name}' does not fit: {profile} has {most} 'b' registers";
    Error 3514 outside_primitive(semantic) "input '{semantic}' must be a part of the primitive, and so needs a geometry specifier";
    Error 4555 wrong_type(semantic, wanted) "invalid type for '{semantic}': it must be {wanted}";
    Error 4576 wrong_signature_type(semantic, wanted) "invalid type for '{semantic}': it must be {wanted}";
    Error 4509 register_too_high(name, profile, most) "'{name}' names a register past the {most} that {profile} has";
    Error 4610 ranges_overlap(first, second, letter, number) "'{first}' and '{second}' overlap at register {letter}{number}";
    Error 8301 signature_is_full(semantic) "'{semantic}' does not fit: a signature has 32 rows";
    Error 8302 distances_do_not_fit(semantic) "'{semantic}' does not fit: clip and cull distances must keep to two rows";
    Error 8303 wide_varying(semantic) "'{semantic}': an input or an output cannot have 64 bits";
    Error 8304 long_semantic(most) "a semantic must have from 1 to {most} characters before its number";
    Error 8305 wrong_rows(semantic, wanted, found) "'{semantic}' must be {wanted} rows in one declaration, and not {found}";
    Error 8305 numbered_factors(semantic) "'{semantic}' can have no number";
    Error 8306 flat_position(semantic) "'{semantic}' cannot be 'nointerpolation'";
    Error 8307 position_at_centre() "with a conservative depth output, SV_Position must be 'centroid' or 'sample', unless the shader runs for each sample";
    Error 8307 no_row_for_view() "the inputs of a pixel shader must leave a row free for SV_ViewID";
    Error 8307 two_coverages() "a shader cannot take both SV_Coverage and SV_InnerCoverage";
    Error 8308 third_domain_coordinate() "only the domain 'tri' has a third coordinate";
    Error 8309 no_free_register(name, letter, space) "'{name}' does not fit the '{letter}' registers of space {space}: nothing can follow an unbounded array or the last register";
    Error 8309 indexed_member(name) "'{name}': an array of resources in a struct or a buffer needs a constant index";
    Error 8310 coherent_counter(name) "'{name}': a buffer whose counter is used cannot be 'globallycoherent'";
    Error 8311 large_constant_buffer(name, size, most) "'{name}' has {size} bytes, and a constant buffer can have {most}";
}
