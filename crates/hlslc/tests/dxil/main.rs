//! What DXIL declares: its signatures, bindings, layouts and parts. `tests/shaders` runs the code itself.

mod bindings;
mod layouts;
mod libraries;
mod meshes;
mod parts;
mod queries;
mod refusals;
mod signatures;

use hlslc::reflection::Reflection;
use hlslc::{Options, Source};

fn options(profile: &str) -> Options {
    Options::new(profile.parse().unwrap())
}

fn with_16_bits(profile: &str) -> Options {
    let mut options = options(profile);
    options.native_16_bit_types = true;
    options
}

fn compile(options: &Options, text: &str) -> Vec<u8> {
    hlslc::compile(Source::new("a.hlsl", text), options).unwrap_or_else(|error| panic!("{error}")).bytes
}

fn reflect(options: &Options, text: &str) -> Reflection {
    hlslc::reflect(&compile(options, text)).unwrap()
}

fn listing(options: &Options, text: &str) -> String {
    hlslc::disassemble(&compile(options, text)).unwrap()
}

/// Each case is a source, and a part of the error that it must get.
#[track_caller]
fn assert_refused(profile: &str, cases: &[(&str, &str)]) {
    for (text, reason) in cases {
        let Err(error) = hlslc::compile(Source::new("a.hlsl", text), &options(profile)) else {
            panic!("{text} compiles")
        };
        let error = error.to_string();
        assert!(error.starts_with("a.hlsl:") && error.contains(reason), "{text}: {error}");
    }
}
