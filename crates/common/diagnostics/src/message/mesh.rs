//! The messages about mesh and amplification shaders.

table! {
    Error 8500 wrong_direction(name, modifier, direction) "'{name}': a '{modifier}' parameter must be '{direction}'";
    Error 8500 conflicting_roles(name) "'{name}' can be only one of 'vertices', 'indices', 'primitives' and 'payload'";
    Error 8500 outside_mesh_shader(modifier) "only a mesh shader has a '{modifier}' parameter";
    Error 8500 repeated_parameter(modifier) "the shader has another '{modifier}' parameter";
    Error 8500 missing_parameter(modifier) "for SPIR-V, a mesh shader must have a '{modifier}' parameter";
    Error 8500 not_an_array(modifier) "a '{modifier}' parameter must be an array";
    Error 8500 wrong_indices(ty) "with this topology, the elements of 'indices' must be of type {ty}";
    Error 8500 counts_differ() "'indices' and 'primitives' must have the same length";
    Error 8500 plain_output() "a mesh shader has no outputs but its 'vertices', 'indices' and 'primitives'";
    Error 8500 interpolated_primitive(name) "'{name}' belongs to a primitive, and so cannot be interpolated";
    Error 8501 reads_output() "the outputs of a mesh shader cannot be read";
    Error 8501 partial_indices() "the indices of a primitive must be written all at once";
    Error 8502 too_many_elements(modifier, most) "'{modifier}' can have at most {most} elements";
    Error 8502 too_large(what, bytes, most) "{what} would take {bytes} bytes, and the limit is {most}";
    Error 8502 too_many_rows(rows, most) "a vertex and a primitive take {rows} rows together, and the limit is {most}";
    Error 8503 wrong_stage(function, stage) "only {stage} shader can call {function}";
    Error 8503 repeated_call(function) "{function} can be called in only one place";
    Error 8503 counts_not_set() "SetMeshOutputCounts must be called on every path to this output";
    Error 8503 not_dispatched() "DispatchMesh must be called on every path through the shader";
    Error 8504 empty_payload() "DXIL has no empty payload";
    Error 8504 payload_not_shared() "for SPIR-V, the payload must be a whole groupshared variable, and the same in each call";
    Error 8505 needs_ext(what) "{what} needs SPV_EXT_mesh_shader: ask for Vulkan 1.2 or later";
}
