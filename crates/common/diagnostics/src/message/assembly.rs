//! The messages of the assembler for shader models 1 to 3.

table! {
    Error 2000 unended_block() "this block has no end";
    Error 2000 expected_version() "expected a version, such as vs_1_1 or ps_3_0";
    Error 2000 no_open_block(name) "no block is open for this '{name}'";
    Error 2000 invalid_suffix(suffix, version) "'_{suffix}' is not valid here in {version}";
    Error 2000 cannot_declare(word, version) "'{word}' cannot declare this register in {version}";
    Error 2000 cannot_define(name) "'{name}' cannot define this register";
    Error 2000 expected_bool() "expected true or false";
    Error 2000 cannot_coissue(version) "{version} cannot co-issue instructions";
    Error 2000 invalid_predicate() "only p0 can predicate an instruction";
    Error 2000 expected_instruction() "expected an instruction";
    Error 2000 no_such_instruction(version, word) "{version} has no instruction '{word}'";
    Error 2000 too_few_operands(word) "'{word}' has too few operands";
    Error 2000 too_many_operands(word) "'{word}' has too many operands";
    Error 2000 expected_register() "expected a register";
    Error 2000 no_such_register(version, name) "{version} has no register '{name}'";
    Error 2000 register_out_of_range(number, version, count, letters) "register {number} is out of range: {version} has {count} of '{letters}'";
    Error 2000 cannot_index(version, letters) "{version} cannot index '{letters}'";
    Error 2000 invalid_index(version) "this is no index in {version}";
    Error 2000 several_indexes() "an index has one register at most";
    Error 2000 invalid_swizzle(letters) "invalid mask or swizzle '{letters}'";
    Error 2000 modified_destination() "a destination takes no modifier";
    Error 2000 mask_out_of_order() "the lanes of a mask must be in order";
    Error 2000 no_such_modifier(version, name) "{version} has no modifier '{name}'";
    Error 2000 expected_sign(sign) "expected '{sign}'";
    Error 2000 expected_number() "expected a number";
    Error 2000 expected_integer() "expected an integer";
}
