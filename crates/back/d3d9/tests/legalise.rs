//! Takes each `legalise/PROFILE/NAME.ir` through the steps, and compares the result with `NAME.after`.
//! `UPDATE_EXPECT=1` rewrites the results.

use std::fs;
use std::path::Path;

use hlslc_interface::Interface;
use hlslc_ir::{Hint, Rules};
use hlslc_opt::{Options, optimise_and_legalise};
use hlslc_target::{Capabilities, Profile, Target};

fn check(name: &str) {
    let profile = Profile::parse(name).unwrap();
    let (target, interface) =
        (&Target::direct3d9(profile, &Capabilities::of(profile).unwrap()), &Interface::new(profile));
    let options = Options { target, interface, rules: Rules::Relaxed, default_hint: Hint::None, skipped: &[] };
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/legalise").join(name)).unwrap();
    for path in files.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "ir")) {
        let (mut function, mut findings) = (hlslc_ir::parse(&fs::read_to_string(&path).unwrap()).unwrap(), Vec::new());
        optimise_and_legalise(&mut function, &options, hlslc_d3d9::STEPS, &mut findings, |_, _| {});
        let text = findings.first().map_or(function.to_string(), |it| format!("{}\n", it.diagnostic.message));
        expect_test::expect_file![path.with_extension("after")].assert_eq(&text);
    }
}

#[test]
fn a_pixel_shader_chooses_by_sign_and_has_no_bits() {
    check("ps_3_0");
}

#[test]
fn a_vertex_shader_blends_and_counts_its_loops() {
    check("vs_2_0");
}
