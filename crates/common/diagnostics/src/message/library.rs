//! The messages about libraries, and those of the linker.

table! {
    Error 3501 no_exports() "a library must have at least one exported function";
    Error 3710 invalid_parameter(function, name) "'{function}': '{name}' must be a scalar, a vector or a matrix, as the function is exported";
    Error 3710 too_many_parameters(function, most) "'{function}': the parameters take more than {most} registers";
    Error 3715 texture_buffer(name) "'{name}': a library cannot have a tbuffer";
    Error 3716 interface() "a library cannot have interfaces";
    Strict 3716 class() "a library cannot have classes";
    Error 3717 double_parameter(function, name) "'{function}': '{name}' cannot be a double, as the function is exported: pass it as two uints";
    Error 3718 overloaded_export(name) "'{name}': exported functions cannot be overloaded";
    Error 8300 unknown_stage(name) "'{name}' is no kind of shader";
    Error 8300 stages_conflict() "the function has another [shader] attribute";
    Error 8300 shader_repeated(name) "the library has another shader named '{name}'";
    Error 8301 wrong_ray_signature(stage, parameters) "a {stage} shader returns nothing, and takes {parameters}";
    Error 8301 invalid_payload(what) "{what} must be a struct of numbers";
    Error 8301 linked_object(function) "'{function}' is exported or imported, and so can pass only numbers";
    Error 8301 uniform_parameter(name) "'{name}': a shader of a library can have no uniform parameter";
    Error 8303 no_such_export(name) "-exports names '{name}', but no function that can be exported has that name";
    Error 8303 exports_collide(name) "two functions of the library would have the name '{name}'";
    Error 8302 not_in_ray_stage(stages) "only these kinds of shader have this function: {stages}";
    Error 8000 evaluates_parameter() "a library's function cannot interpolate its parameters anew";
    Warning 3208 no_vertex_program(function, cause) "'{function}' cannot be linked into a level 9 vertex shader: {cause}";
    Warning 3209 no_pixel_program(function, cause) "'{function}' cannot be linked into a level 9 pixel shader: {cause}";

    Error 9000 empty_swizzle() "a swizzle cannot be empty";
    Error 9000 matrix_swizzle() "a matrix cannot be swizzled";
    Error 9000 no_such_component(name, letter) "'{name}' has no component '{letter}'";
    Error 9000 foreign_node() "the node belongs to another graph";
    Error 9001 inputs_set_twice() "the input signature is set already";
    Error 9002 outputs_set_twice() "the output signature is set already";
    Error 9003 inputs_not_first() "the input signature must be the graph's first node";
    Error 9004 call_after_outputs() "no function can be called after the output signature is set";
    Error 9007 not_in_module(name) "the module has no function '{name}'";
    Error 9008 no_such_source(index) "the source node has no parameter {index}";
    Error 9009 no_such_destination(index) "the destination node has no parameter {index}";
    Error 9010 passes_backwards() "the source node must come before the destination node";
    Error 9011 invalid_signature_type(index) "parameter {index} must be a scalar, a vector or a matrix, and not of doubles";
    Error 9012 source_is_input(name) "the source '{name}' must be a result, or an out or inout parameter";
    Error 9012 destination_is_output(name) "the destination '{name}' must be an in or inout parameter";
    Error 9012 types_differ(source, destination) "cannot pass a {source} to a {destination}";
    Error 9012 too_few_components(name) "the source '{name}' has too few components";
    Error 9018 repeated_parameter(index) "parameter {index} repeats the name or the semantic of an earlier one";
    Error 9021 empty_graph() "the graph has no nodes";
    Error 9022 graph_is_finished() "the graph's module instance is created already";
    Error 9023 no_semantic(index) "parameter {index} needs a semantic";
    Error 9027 passed_twice(name) "a component of '{name}' has a value already";
    Error 9028 invalid_swizzle(text) "'{text}' is no swizzle";
    Warning 9301 not_passed(name) "not every component of '{name}' is given a value";

    Error 9200 invalid_target(name) "cannot link for '{name}': the target must be a vertex or pixel profile from 4_0_level_9_1 to 5_0";
    Error 9200 entry_is_no_graph() "the entry point must be the instance of a function linking graph";
    Error 9201 not_in_libraries(name) "function '{name}' is in no library that the linker uses";
    Error 9201 prototypes_differ(name) "function '{name}' has other parameters than the one that the graph calls";
    Error 9207 sampler_not_bound(register, function) "s{register} of function '{function}' is not bound";
    Error 9208 resource_not_bound(letter, register, function) "{letter}{register} of function '{function}' is not bound";
    Error 9208 texture_as_view(register, function) "t{register} of function '{function}' is no buffer, so it cannot be bound as a UAV";
    Error 9208 bound_together(first, second, letter, register) "'{first}' and '{second}' differ in type, and are both bound to {letter}{register}";
    Error 9210 buffer_not_bound(register, function) "b{register} of function '{function}' is not bound";
    Error 9211 function_too_new(function, own, profile) "function '{function}' is compiled for {own}, and cannot be linked for {profile}";
    Error 9211 needs_pixel_shader(profile) "a function discards, takes a gradient or asks about the render target, which {profile} cannot do";
    Error 9211 endless_or_huge(function) "function '{function}' never returns, or makes the shader too large";
    Error 9213 invalid_semantic(cause) "{cause}";
    Error 9216 no_level9_program(function, profile) "function '{function}' has no Direct3D 9 program for {profile}";
    Error 9222 invalid_clip_plane(buffer, row) "no clip plane can lie in register {row} of b{buffer}";
    Error 9222 repeated_clip_plane(buffer, row) "register {row} of b{buffer} is a clip plane already";
    Error 9222 too_many_clip_planes(most) "there can be at most {most} clip planes";
    Error 9224 nothing_to_clip() "only a vertex shader that writes SV_Position and no SV_ClipDistance can have clip planes";
}
