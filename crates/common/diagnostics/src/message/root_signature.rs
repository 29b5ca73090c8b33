//! The messages about root signatures.

table! {
    Error 3501 no_macro(name) "'{name}': no macro of this name gives a string";
    Error 4612 ends_early(expected) "invalid root signature: it ends where {expected} is expected";
    Error 4612 unexpected(word, expected) "invalid root signature: unexpected '{word}', expected {expected}";
    Error 4612 newer_name(word) "invalid root signature: fxc lacks '{word}' (--relaxed allows it)";
    Error 4612 empty_table() "invalid root signature: a descriptor table has no ranges";
    Error 4612 table_too_long(register) "invalid root signature: the range at {register} runs past the last offset of its table";
    Error 4612 bias_out_of_range(register, least, most) "invalid root signature: the mipLODBias of s{register} must be from {least} to {most}";
    Error 4612 repeated(what) "invalid root signature: {what} is given more than once";
    Error 4612 flags_need_1_1() "invalid root signature: descriptor flags need version 1.1";
    Error 4612 no_register(letter) "invalid root signature: a '{letter}' register is missing";
    Error 4612 no_constant_count() "invalid root signature: num32BitConstants is missing";
    Error 4612 mixed_table() "invalid root signature: a descriptor table mixes samplers with other descriptors";
    Error 4612 follows_unbounded(register) "invalid root signature: {register} follows an unbounded range, so it needs an offset";
    Error 4612 bound_twice(register) "invalid root signature: {register} is bound more than once";
    Error 4612 empty_range(register) "invalid root signature: the range at {register} has no descriptors";
    Error 4612 range_too_long(register) "invalid root signature: the range at {register} runs past the last register";
    Error 4612 reserved_space(register) "invalid root signature: the range at {register} is in a reserved space";
    Error 4612 several_data_flags(register) "invalid root signature: the range at {register} has more than one DATA flag";
    Error 4612 sampler_data_flags(register) "invalid root signature: the range at {register} is of samplers, which have no DATA flags";
    Error 4612 volatile_and_static(register) "invalid root signature: the range at {register} is both volatile and static";
    Error 4610 not_covered(name, register) "the root signature does not fit the shader: '{name}' at {register} is not fully bound in it";
    Error 4610 local_signature() "the root signature does not fit the shader: only those of ray tracing can have a local one";
    Error 4610 denied(name, register) "the root signature does not fit the shader: '{name}' at {register} is used by a stage that it denies access";
    Error 4610 needs_table(name, register) "the root signature does not fit the shader: '{name}' at {register} is bound as a root descriptor, which only a buffer with no format and no counter can be";
}
