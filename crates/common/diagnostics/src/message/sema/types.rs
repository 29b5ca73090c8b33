//! The messages about types and the definitions of structs.

table! {
    Error 3000 invalid_member() "a struct holds only fields, methods and types";
    Error 3009 field_initializer(name) "'{name}': a field cannot have an initializer";
    Error 3000 unknown_type(name) "unrecognized identifier '{name}'";
    Error 3000 vulkan_object(name) "'{name}' needs -spirv";
    Error 3020 constant_buffer_element() "the element type of a constant buffer must be a struct";
    Error 3020 mixed_texel() "all components of a texel must have the same type";
    Error 3037 texel_size() "elements of typed buffers and textures must fit in four 32-bit quantities";
    Error 3037 void_element() "the element type of an object cannot be 'void'";
    Error 3038 void_field(name) "'{name}': a field cannot be 'void'";
    Error 3038 void_array() "an array cannot hold 'void'";
    Error 3048 conflicting_majorities() "a matrix cannot be both 'row_major' and 'column_major'";
    Error 3052 vector_size() "a dimension must be a literal between 1 and 4";
    Error 3053 matrix_size() "a dimension must be a literal between 1 and 4";
    Error 3058 array_length_not_literal() "array dimensions must be literal scalar expressions";
    Strict 3058 choice_as_length() "an array's dimension cannot hold '?:'";
    Error 3059 type_depth_limit(limit) "the type is nested more than {limit} deep";
    Error 3059 array_length_out_of_range() "array dimension must be between 1 and 65536";
    Error 3059 type_size_limit(limit) "the type has more than {limit} components";
    Error 3059 invalid_sample_count() "the sample count must be a literal between 1 and 128";
    Error 3072 implicit_array() "array dimensions must be explicit here";
    Error 3073 implicit_inner_array() "secondary array dimensions must be explicit";
    Error 3077 majority_without_matrix() "non-matrix types cannot be declared 'row_major' or 'column_major'";
    Error 3085 invalid_normalization() "only a float type can be either 'unorm' or 'snorm'";
    Error 3086 deprecated_object(name) "'{name}' is deprecated in strict mode";
    Error 3094 invalid_base() "base type is not a struct, class or interface";
    Error 3095 several_bases() "multiple concrete base types specified";
    Error 3104 data_in_interface(name) "'{name}': interfaces cannot contain data";
    Error 3105 static_interface_method(name) "'{name}': interface methods cannot be static";
    Error 3106 interface_method_body(name) "'{name}': interface methods cannot have bodies";
    Error 3107 interface_base() "interfaces cannot inherit from other types";
    Error 3108 missing_method(name) "the class does not implement '{name}'";
    Error 3109 result_differs_from_interface(name) "'{name}': return type does not match overridden method";
    Error 3110 interface_field(name) "'{name}': interfaces cannot be members";
    Error 3111 incomplete_base() "a struct cannot derive from one that holds it";
    Error 3111 recursive_field(name) "'{name}': types cannot contain members of their own type";
    Error 3122 vector_element() "the element type must be a scalar type";
    Error 3123 matrix_element() "the element type must be a scalar type";
    Error 3124 object_element() "the element type of an object must be made of numbers";
    Error 3000 needs_16_bit_types(name) "'{name}' needs -enable-16bit-types";
    Error 3000 unexpected_type_argument(name) "'{name}' takes no template argument here";
    Error 3000 objects_in_raw_memory(ty) "'{ty}' cannot lie in raw memory: it must be made of numbers";
    Error 3000 invalid_alignment() "the alignment must be a constant power of two";
    Error 3000 invalid_clock() "the scope must be vk::DeviceScope or vk::SubgroupScope";
    Warning 3205 promoted_type(from, to) ["conversion"] "'{from}' is promoted to '{to}'";
}
