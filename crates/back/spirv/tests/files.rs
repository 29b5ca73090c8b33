//! Generates a module for each `FOLDER/NAME.ir`, and compares its listing with `NAME.spvasm`. `UPDATE_EXPECT=1`
//! rewrites the results.

use std::fs;
use std::path::{Path, PathBuf};

use expect_test::expect_file;
use hlslc_diagnostics::Diagnostics;
use hlslc_ir::{Liveness, Rules, parse_module};
use hlslc_spirv::{EntryPoint, Options, generate};
use hlslc_target::vulkan::SpirvOptions;
use rspirv::binary::Disassemble;

/// The files of a folder that have an extension, each with its text.
fn files(folder: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() == extension);
    let files: Vec<_> = paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect();
    assert!(!files.is_empty());
    files
}

fn check(folder: &str) {
    let options = Options {
        settings: &SpirvOptions::default(),
        entry_point: "main",
        rules: Rules::Relaxed,
        is_direct3d: false,
        is_translation: false,
        states_offsets: false,
        attributes: &[],
    };
    for (path, text) in files(folder, "ir") {
        let module = parse_module(&text).unwrap();
        let liveness = vec![Liveness::of(&module.bodies[0].function)];
        let bytes = generate(&mut [EntryPoint { module, liveness, options }], &mut Diagnostics::default()).unwrap();
        let mut written = rspirv::dr::load_bytes(bytes).unwrap();
        written.header = None;
        expect_file![path.with_extension("spvasm")].assert_eq(&(written.disassemble() + "\n"));
    }
}

#[test]
fn arithmetic_keeps_the_rules_of_direct3d() {
    check("arithmetic");
}

#[test]
fn regions_become_structured_blocks() {
    check("flow");
}

#[test]
fn variables_are_declared_when_they_are_named() {
    check("resources");
}
