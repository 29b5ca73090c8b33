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
}
