//! The messages about variables, functions, buffers and the declarations of effects.

table! {
    Error 3000 declares_nothing() "a struct with no name or with modifiers must declare a variable";
    Error 3000 type_without_members(name) "'{name}': the type has no members";
    Error 3000 shader_call_expected() "a call of the shader's function is expected";
    Error 3003 redefinition(name) "redefinition of '{name}'";
    Error 3003 annotation_redefinition(name) "'{name}': redefinition of an annotation";
    Strict 3003 name_of_another_kind(name) "redefinition of '{name}', which names something of another kind";
    Strict 3003 loop_variable_redefinition(name) "redefinition of '{name}': a loop's variable outlives the loop";
    Strict 3003 static_member_redefinition(name) "redefinition of '{name}'";
    Error 3004 undeclared_space(name) "'{name}': undeclared namespace or struct";
    Error 3004 undeclared_function(name) "'{name}': undeclared function";
    Error 3006 misplaced_extern(name, word) "'{name}': cannot be declared '{word}' here";
    Error 3007 mixed_static(name) "'{name}': a static variable that mixes objects and numbers needs an initializer";
    Strict 3007 static_effect_object(name) "'{name}': a static string or object of an effect needs an initializer";
    Error 3007 misplaced_static(name, word) "'{name}': cannot be declared '{word}' here";
    Error 3007 static_conflict(name, first, second) "'{name}': cannot be both '{first}' and '{second}'";
    Error 3007 static_annotation(name) "'{name}': an annotation cannot be 'static'";
    Strict 3008 misplaced_volatile(name) "'{name}': only a local or a parameter can be 'volatile'";
    Strict 3009 static_member_initializer(name) "'{name}': a static member with a value must be 'const'";
    Error 3010 groupshared_object(name) "'{name}': groupshared variables cannot hold objects";
    Error 3010 uniform_query(name) "'{name}': a RayQuery must be local or static";
    Error 3010 misplaced_groupshared(name, word) "'{name}': cannot be declared '{word}' here";
    Error 3010 groupshared_conflict(name, first, second) "'{name}': cannot be both '{first}' and '{second}'";
    Error 3011 initializer_not_literal(name) "'{name}': initial value must be a literal expression";
    Error 3011 default_names_variable(name) "a default value must be a literal expression, and cannot read '{name}'";
    Error 3012 missing_initializer(name) "'{name}': missing initial value";
    Error 3013 instance_count(ty, count) "'{ty}' takes {count} class instances";
    Error 3013 uniform_arguments(name) "'{name}': the arguments do not match the function's uniform parameters";
    Strict 3035 const_field(name) "'{name}': a field cannot be 'const'";
    Error 3036 parameter_redefinition(name) "redefinition of formal parameter '{name}'";
    Error 3038 void_parameter(name) "'{name}': a parameter cannot be 'void'";
    Error 3038 void_variable(name) "'{name}': a variable cannot be 'void'";
    Error 3040 local_annotations(name) "'{name}': local variables cannot have annotations";
    Error 3040 invalid_annotation(name) "'{name}': an annotation cannot be a struct";
    Strict 3040 field_annotations(name) "'{name}': a field cannot have annotations";
    Error 3041 unknown_profile(name) "'{name}': unsupported compiler target";
    Error 3043 local_semantic(name) "'{name}': local variables cannot have semantics";
    Strict 3043 local_register(name) "'{name}': local variables cannot have registers";
    Strict 3043 annotation_semantic(name) "'{name}': an annotation cannot have a semantic or a register";
    Error 3044 missing_default(name) "'{name}': missing default value for parameter";
    Error 3113 output_default(name) "'{name}': output parameters cannot have default values";
    Error 3046 const_output(name) "'{name}': output parameters cannot be declared 'const'";
    Error 3047 misplaced_uniform(name, word) "'{name}': cannot be declared '{word}' here";
    Error 3047 uniform_annotation(name) "'{name}': an annotation cannot be 'uniform'";
    Error 3048 buffer_modifier(name) "'{name}': a buffer can only be declared 'shared' or 'single'";
    Error 3048 interpolation_conflict(name, first, second) "'{name}': cannot be both '{first}' and '{second}'";
    Error 3054 misplaced_shared(name, word) "'{name}': cannot be declared '{word}' here";
    Error 3055 misplaced_function_modifier(name, word) "'{name}': cannot be declared '{word}' here";
    Error 3059 uniform_limit(limit) "the uniforms and their members are over the limit of {limit}";
    Error 3059 effect_size_limit(limit) "the effect's globals have over {limit} components";
    Error 3062 output_conflict(name, first, second) "'{name}': cannot be both '{first}' and '{second}'";
    Error 3064 object_literal_in_function() "object literals are not allowed inside functions";
    Error 3068 result_differs_from_prototype(name) "'{name}': function return value differs from prototype";
    Error 3074 implicit_array_without_value(name) "'{name}': implicit array missing initial value";
    Error 3076 void_semantic(name) "'{name}': a void function cannot have a semantic";
    FxcWarning 3078 loop_variable_conflict(name)
        "'{name}': loop control variable conflicts with a previous declaration in the outer scope; most recent \
         declaration will be used";
    Error 3079 checker_limit(limit) "the source is too complex: checking it takes over {limit} steps";
    Error 3083 conflicting_primitives(name) "'{name}': conflicting geometry types";
    Error 3089 invalid_register_target(name) "invalid shader target '{name}'";
    Error 3089 global_stream(name) "'{name}': a stream can only be a parameter of a geometry shader";
    Strict 3089 inexact_register_target(name) "invalid shader target '{name}'";
    Error 3090 global_object_in_struct(name, profile)
        "'{name}': {profile} does not allow textures or samplers to be members of compound types";
    Error 3091 pack_offset_on_buffer(name) "'{name}': packoffset applies to the members of a buffer";
    Error 3091 pack_offset_outside_buffer() "packoffset is only allowed in a constant buffer";
    Error 3098 no_prototype(name) "'{name}': no function of this name is declared there";
    Error 3100 no_static_member(name) "'{name}': static member not found in class";
    Error 3101 static_member_differs(name) "'{name}': the declaration differs from the definition";
    Strict 3101 static_member_constness(name) "'{name}': only one of the declaration and the definition is 'const'";
    Strict 3103 undefined_static_member(name) "'{name}': variable declared but not defined";
    Error 3114 late_default(name) "'{name}': default parameters can only be provided in the first prototype";
    Strict 3114 repeated_default_argument(name) "'{name}': default parameters can only be provided in the first prototype";
    Error 3115 conflicting_registers() "conflicting register semantics";
    Error 3118 interface_output(name) "'{name}': interfaces can only be inputs";
    Error 3126 no_matching_prototype(name) "'{name}': no prototype matches this definition";
    Error 3132 interface_in_buffer(name) "'{name}': interfaces cannot be declared in buffers";
    Strict 3202 field_register(name) "'{name}': a field cannot have a register";
    FxcWarning 3202 buffer_semantic(name) "'{name}': a semantic means nothing on a buffer";
    FxcWarning 3207 const_uniform_initializer()
        "initializer used on a global 'const' variable, which the application must set; if a literal is desired, use \
         'static const' instead";
    Strict 3515 buffer_register_target(name) "'{name}': the register of a buffer cannot name a target";
    Error 3530 mixed_pack_offsets() "cannot mix packoffset elements with nonpackoffset elements in a cbuffer";
    Error 3530 buffer_register(name, letter) "'{name}': invalid register specification, expected a '{letter}' register";
    Error 3530 invalid_pack_offset() "register or offset bind not valid";
    Error 3530 register_offset_not_literal() "a register's offset must be a literal";
    Error 3530 invalid_register() "invalid register specification";
    Error 3530 register_out_of_range() "the register's number is out of range";
    Error 3530 wrong_register_letter(ty, letter) "'{ty}' requires a '{letter}' register";
    FxcError 3530 buffer_registers(name) "'{name}': a buffer can have only one register";
    FxcError 3530 foreign_register(ty, letter) "'{ty}' requires a '{letter}' register";
    FxcWarning 3579 no_shared_memory(profile) "{profile} has no groupshared memory, so each invocation has its own";
    Error 3591 wrong_register_class(ty, letter) "'{ty}' requires a '{letter}' register";
    Error 3591 buffer_register_class(name, letter) "'{name}': invalid register specification, expected a '{letter}' register";
    Error 3591 space_without_register() "a space needs a register, unless -spirv is given";
    Error 3650 half_global(name, profile)
        "'{name}': global variables cannot use the 'half' type in {profile}, unless /Gec is given";
    FxcError 3651 double_global(name, profile) "'{name}': {profile} does not support doubles as a storage type";
    Error 3679 invalid_coherence(name) "'{name}': only a UAV that does not append or consume can be 'globallycoherent'";
    FxcError 4017 ambiguous_registers(profile) "two registers of one class apply to {profile}";
}
