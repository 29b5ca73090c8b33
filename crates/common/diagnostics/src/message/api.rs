//! The messages of the public API and the pipeline.

table! {
    Error 8000 invalid_bytecode(cause) "cannot read the bytecode: {cause}";
    Error 8001 unknown_pass(name) "'{name}' is no pass that can be skipped";
    Error 9998 profile_not_built(profile) "compiling for {profile} is not built yet";
    Error 9998 left_out(feature) "this build of hlslc lacks the Cargo feature '{feature}'";
    Warning 3561 promoted() "with /Gec, ps_1_x is compiled as ps_2_0";
}
