//! The reader of `.shader_test` files.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    _ = hlslc_runner::Script::parse(text);
});
