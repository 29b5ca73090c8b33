//! A `build.rs` that compiles `shaders/main.hlsl`, and runs again when that or a file that it includes changes.
//!
//! Put `hlslc` in `[build-dependencies]`, and read the result with
//! `include_bytes!(concat!(env!("OUT_DIR"), "/main.dxbc"))`.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use hlslc::{FileIncludes, Options, Source};

const SOURCE: &str = "shaders/main.hlsl";

fn main() -> Result<(), Box<dyn Error>> {
    let mut includes = FileIncludes::new(["shaders/common"]);
    let text = fs::read(SOURCE)?;
    let result = hlslc::compile(Source::new(SOURCE, &text).includes(&mut includes), &Options::new("ps_5_0".parse()?));

    println!("cargo::rerun-if-changed={SOURCE}");
    for path in includes.opened() {
        println!("cargo::rerun-if-changed={}", path.display());
    }
    match result {
        Ok(output) => {
            output.warnings.iter().for_each(|warning| report("warning", warning));
            fs::write(Path::new(&env::var("OUT_DIR")?).join("main.dxbc"), output.bytes)?;
        }
        Err(error) => report("error", &error),
    }
    Ok(())
}

fn report(kind: &str, text: &impl ToString) {
    text.to_string().lines().for_each(|line| println!("cargo::{kind}={line}"));
}
