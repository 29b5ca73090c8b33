//! A quick batch of generated programs. `docs/optimizer.md` has the command for a long one.

use hlslc_oracle::{check, generate};
use hlslc_target::Profile;

fn check_batch(profile: &str) {
    for seed in 0..100 {
        if let Err(failure) = check(&generate(seed, Profile::parse(profile).unwrap())) {
            panic!("{failure:?}\nshrink it: cargo run -p hlslc-oracle -- --profiles {profile} --seed {seed} --count 1");
        }
    }
}

#[test]
fn no_pass_changes_what_a_pixel_shader_computes() {
    check_batch("ps_5_0");
}

#[test]
fn no_pass_changes_what_a_compute_shader_computes() {
    check_batch("cs_5_0");
}

#[test]
fn no_pass_changes_what_shader_model_6_computes() {
    check_batch("ps_6_6");
    check_batch("cs_6_6");
}

#[test]
fn direct3d9_bytecode_computes_what_the_source_does() {
    check_batch("ps_3_0");
    check_batch("ps_2_b");
    check_batch("ps_2_0");
}

#[test]
fn a_seed_names_one_program() {
    let text = |seed| generate(seed, Profile::parse("ps_4_0").unwrap()).to_string();
    assert_eq!(text(7), text(7));
    assert_ne!(text(7), text(8));
}
