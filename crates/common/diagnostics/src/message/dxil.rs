//! The messages about code that DXIL cannot hold, or that Microsoft's validator would refuse.

table! {
    Error 8200 needs_model(what, minor) "{what} needs Shader Model 6.{minor}";
    Error 8200 not_in_stage(what, profile) "{profile} has no {what}";
    Error 8200 only_in_pixels(what) "{what} must be in a pixel shader, and cannot be in an exported function";
    Error 8200 not_in_dxil(what) "DXIL has no {what}";
    Error 8200 endless_loop() "DXIL has no loop without an exit";
    Error 8201 undefined_store() "a value that is not set is written to a UAV";
    Error 8201 undefined_coordinate() "a coordinate is not set";
    Error 8201 unwritten_output(semantic) "not all components of '{semantic}' are written";
    Error 8202 atomic_on_vector() "an atomic operation needs texels that are scalars";
    Error 8202 raw_gather_type() "GatherRaw needs texels that are unsigned scalars";
    Error 8202 evaluates_position() "SV_Position cannot be evaluated";
    Error 8202 evaluates_flat_input(semantic) "'{semantic}' is not interpolated, and so cannot be evaluated";
}
