//! Generates code for each `FOLDER/NAME.ir`, which is legal already, and compares the listing or the error with
//! `NAME.asm`. In `lift` it goes the other way. `UPDATE_EXPECT=1` rewrites the results.

use std::fs;
use std::path::{Path, PathBuf};

use expect_test::expect_file;
use hlslc_base::source::Location;
use hlslc_bytecode::d3d9::{ConstantTable, Shader, assemble};
use hlslc_d3d9::{Unit, generate, lift};
use hlslc_interface::Placement;
use hlslc_ir::{Liveness, Purpose, parse_module};
use hlslc_target::Capabilities;

/// The files of a folder that have an extension, each with its text.
fn files(folder: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() == extension);
    let files: Vec<_> = paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect();
    assert!(!files.is_empty());
    files
}

fn code(listing: &str) -> String {
    listing
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with("//"))
        .map(|line| line.trim_end().to_owned() + "\n")
        .collect()
}

fn check(folder: &str) {
    for (path, text) in files(folder, "ir") {
        let module = parse_module(&text).unwrap();
        let (interface, function) = (&module.interface, &module.bodies[0].function);
        let unit = Unit {
            function,
            liveness: &Liveness::of(function),
            interface,
            placement: &Placement::new(interface),
            capabilities: &Capabilities::of(interface.profile).unwrap(),
            is_partial_precision: false,
            location: Location::NONE,
        };
        expect_file![path.with_extension("asm")].assert_eq(&match generate(unit, ConstantTable::default()) {
            Ok(bytes) => code(&Shader::read(&bytes).unwrap().to_string()),
            Err(error) => format!("X{}: {}\n", error.code.0, error.message),
        });
    }
}

#[test]
fn selection_finds_the_macro_instructions() {
    check("select");
}

#[test]
fn each_instruction_keeps_the_rules_of_its_profile() {
    check("emit");
}

#[test]
fn version_1_pixel_shaders_map_whole_vectors() {
    check("combiner");
}

#[test]
fn what_a_profile_lacks_is_refused() {
    check("profile");
}

#[test]
fn the_lifter_makes_values_of_registers() {
    for (path, text) in files("lift", "asm") {
        let module = lift(&assemble(&text).unwrap(), Purpose::Translation).unwrap();
        expect_file![path.with_extension("ir")].assert_eq(&module.to_string());
    }
}
