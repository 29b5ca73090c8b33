//! The messages about what only Shader Model 6 has: templates, enums, bit fields and operators that are methods.

table! {
    Error 3000 invalid_template() "a template declares one function, struct, alias or variable";
    Error 3000 not_a_template(name) "'{name}' is not a template";
    Error 3000 partial_function(name) "'{name}': a function template cannot be partially specialized";
    Error 3000 invalid_value_parameter() "a template's value parameter must be an integer, a bool or an enum";
    Error 3000 wrong_template_argument(wanted) "the template argument must be {wanted}";
    Error 3000 too_many_template_arguments(name) "'{name}': too many template arguments";
    Error 3000 missing_template_argument(name, position) "'{name}': template argument {position} is neither given nor deduced";
    Error 3000 invalid_operator(name) "'{name}' cannot be static, or have this many parameters";
    Error 3000 invalid_underlying_type() "the underlying type of an enum must be an integer";
    Error 3000 invalid_bit_field_type(name) "'{name}': a bit field must be an integer, a bool or an enum";
    Error 3000 bit_field_width(name, most) "'{name}': the width of the bit field must be from 1 to {most}";
    Error 3000 bit_field_semantic(name) "'{name}': a bit field cannot have a semantic";
    Error 3000 misplaced_bit_field(name) "'{name}': only a field can have a width";
    Error 3003 late_specialization(name) "'{name}' is specialized after it is instantiated";
    Error 3011 constant_expected(what) "{what} must be an integer constant";
    Error 3011 assertion_failed(text) "static assertion failed: {text}";
    Error 3013 conflicting_deductions(name) "the arguments ask for different meanings of '{name}'";
    Error 3017 too_few_items() "the initializer has too few items";
    Error 3020 no_operator(ty, operator) "'{ty}' has no operator '{operator}'";
    Error 3020 bool_update() "operator cannot be used with a bool lvalue";
    Error 3020 choice_not_numeric(ty) "'?:' chooses only between scalars, vectors and matrices, and not '{ty}'";
    Error 3020 short_circuit_not_scalar(operator, function) "'{operator}' short-circuits, and so tests only scalars: use '{function}'";
    Error 3022 no_size(ty) "'sizeof' cannot be applied to '{ty}'";
    Error 3037 texel_not_vector() "elements of typed buffers and textures must be scalars or vectors";
    Error 3067 ambiguous_specialization(name) "'{name}': several partial specializations match equally well";
    Error 3079 instance_limit(limit) "templates are instantiated more than the limit of {limit} deep";
    Error 3079 instance_nesting_limit(limit) "templates and their expressions nest more than the limit of {limit} deep";
    Error 3079 directive_limit(limit) "there are more 'using namespace' directives than the limit of {limit}";
    Error 3111 incomplete_type(name) "'{name}' needs a struct that is not defined yet";
    Error 3126 no_specialized_template(name) "'{name}': no template matches this specialization";
    Warning 3207 ignored_initializer(name) ["ignored-attributes"] "'{name}' is a uniform, so its initializer is ignored: declare it 'static'";
    Warning 3507 end_without_return() ["return-type"] "control may reach the end of a function that has a result";
    Error 3003 repeated_default_value(name) "'{name}': redefinition of a default argument";
    Error 3009 member_with_value(name) "'{name}': only a 'static const' scalar can have its value in the struct";
    Error 3018 no_length() "'Length' needs -HV 2016";
    Error 3035 misplaced_qualifier(name) "'{name}': a field cannot be 'const'";
    Error 3067 ambiguous_name(name) "'{name}': ambiguous reference";
    Warning 3205 smaller_type(from, to) ["conversion"] "conversion from larger type '{from}' to smaller type '{to}', possible loss of data";
    Warning 3554 idle_attribute(name) ["unknown-attributes"] "unknown attribute '{name}' ignored";
}
