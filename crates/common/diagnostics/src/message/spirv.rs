//! The messages of the SPIR-V back end.

table! {
    Error 8100 unsupported_profile(profile) "{profile} cannot be compiled to SPIR-V: use a shader profile from 4_0 on, with /Gec for old source";
    Error 8100 needs_extension(name) "the shader needs {name}: add -fspv-extension={name}";
    Error 8100 no_linkage() "Vulkan has no class linkage";
    Error 8100 no_buffer_status() "Vulkan does not tell whether a raw or structured buffer is resident";
    Error 8100 no_layer_input() "Vulkan does not pass the layer or the viewport index to a hull or geometry shader";
    Error 8100 no_geometry_patch() "a Vulkan geometry shader cannot take a patch";
    Error 8100 no_half_evaluation() "Vulkan cannot evaluate an attribute of 16 bits";
    Error 8100 no_float_texel_comparison() "Vulkan cannot compare and exchange a texel that is a float: declare it 'uint'";
    Error 8100 table_too_long() "the table is too long for SPIR-V";
    Warning 8101 shared_binding(first, second, number, set, remedy) "'{first}' and '{second}' are both at binding {number} of set {set}, and cannot be one descriptor: part them with {remedy}";
    Warning 8103 needs_sample_count(id) "set specialization constant {id} to the sample count of the render target";
    Error 8104 table_with_shift() "-fvk-bind-register cannot be used with a shift";
    Error 8104 unlisted_globals() "with -fvk-bind-register, $Globals needs -fvk-bind-globals";
    Error 8104 unlisted_register(name, letter, register, space) "'{name}' needs -fvk-bind-register {letter}{register} {space} BINDING SET";
    Error 8104 needs_register(name) "with -fvk-bind-register, '{name}' needs a register";
    Error 8102 misplaced_offset() "[[vk::offset]] applies to the fields of a struct: in a cbuffer, use packoffset";
    Error 8102 misplaced_constant_id() "[[vk::constant_id]] needs a global 32-bit scalar that is not static";
    Error 8102 misplaced_push_constant() "[[vk::push_constant]] needs a struct or a constant buffer";
    Error 8102 several_push_constants() "there can be only one [[vk::push_constant]]";
    Error 8102 attribute_of_global() "this attribute does not apply to a member of $Globals";
    Error 8102 unknown_format() "no image format has this name";
    Error 8102 unsuited_format() "this format does not hold the type of the image's texels";
    Error 8102 misplaced_combination() "[[vk::combinedImageSampler]] needs a texture or a sampler";
    Error 8102 uncombined_sampler(name) "'{name}' needs a [[vk::combinedImageSampler]] texture that states the same binding";
    Error 8102 misplaced_attachment() "[[vk::input_attachment_index]] needs a SubpassInput";
    Error 8102 attachment_outside_pixels() "only a pixel shader can read a subpass input";
    Error 8102 needs_subpass_load() "a subpass input can only be read with SubpassLoad";
    Error 8102 needs_attachment() "SubpassLoad needs an input that has a [[vk::input_attachment_index]]";
    Error 8102 unknown_built_in() "no built-in that hlslc knows has this name";
    Error 8102 misplaced_built_in() "this stage has no such built-in on this side";
    Error 8102 mistyped_built_in() "this built-in has another type";
    Error 8102 needs_location(semantic) "'{semantic}' needs a [[vk::location]], as others have one";
    Error 8102 shared_location(semantic) "'{semantic}' has the location of another";
    Error 8102 straddling_vector() "a vector in a nested struct crosses 16 bytes: pad the struct, or use -fvk-use-gl-layout or -fvk-use-scalar-layout";
    Error 8102 too_many_members(count, most) "a buffer or a struct has {count} members, and SPIR-V allows {most}";
    Error 8102 buffer_too_large(name) "'{name}' does not fit: a buffer has less than 4 GiB";
    Error 8102 misplaced_member(name, offset, least) "'{name}' cannot lie at offset {offset}: the next that is free and aligned is {least}";
}
