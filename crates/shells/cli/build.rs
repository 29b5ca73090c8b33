//! Links the program so that it starts sooner on Linux, where starting takes longer than most shaders do.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |name: &str, value: &str| env::var(format!("CARGO_CFG_TARGET_{name}")).is_ok_and(|it| it == value);
    let is_static = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if is("OS", "linux") && is("ENV", "gnu") && !is_static {
        // With the unwinder inside, it has one library fewer to open.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
