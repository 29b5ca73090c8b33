//! Uses hlslc as other projects do: from C, from CMake and from a `build.rs`.

use std::path::Path;

use xshell::cmd;

use crate::report::{Result, require};
use crate::shell::{Build, HEADERS, LIBRARY, c_client, root, target, within};

pub fn library() -> Result {
    call_library(&root().join(HEADERS), &Build::OWN.run()?.join(LIBRARY))
}

pub fn call_library(headers: &Path, library: &Path) -> Result {
    let folder = tempfile::tempdir()?;
    let (sh, client) = (within(&folder)?, folder.path().join("client"));
    cmd!(sh, "c++ -Wall -Wextra -Werror -fsyntax-only -x c++ {headers}/hlslc_d3dcompiler.h").run()?;
    c_client("cc", "library", headers, &["-pthread", "-ldl"], &client)?;
    Ok(cmd!(sh, "{client} {library}").run()?)
}

pub fn cmake() -> Result {
    build_with_cmake(&root().join("cmake"), &Build::OWN.run()?.join("hlslc"))
}

/// Builds the same project with each generator, in a folder of its own, and again after an edit.
pub fn build_with_cmake(module: &Path, program: &Path) -> Result {
    let (folder, sample, mut made) = (tempfile::tempdir()?, root().join("tests/cmake"), Vec::new());
    for (generator, configuration) in
        [("Ninja", "Debug"), ("Unix Makefiles", "Release"), ("Ninja Multi-Config", "Debug")]
    {
        let sh = within(folder.path().join(format!("{generator}=é")))?;
        cmd!(sh, "cp -r {sample}/. .").run()?;
        cmd!(sh, "cmake -B out -G {generator} -DCMAKE_BUILD_TYPE={configuration} -DHlslc_DIR={module} -DHLSLC_EXECUTABLE={program}")
            .args(["--no-warn-unused-cli", "--warn-uninitialized", "-Werror=dev", "-Werror=deprecated"])
            .run()?;
        let compilations = || {
            cmd!(sh, "cmake --build out --config {configuration}").read().map(|log| log.matches("Compiling").count())
        };
        let output = |name: &str| sh.read_binary_file(format!("out/{name}"));
        require(compilations()? == 4, "the first build must compile every shader")?;
        require(compilations()? == 0, "the second build must compile nothing")?;
        let (tinted, is_debug) = (output("tinted.cso")?, configuration == "Debug");
        let is_tinted = output(&format!("{configuration}/chosen.cso"))? == tinted;
        require(is_tinted == is_debug, "the configuration must choose the options")?;
        made.push((tinted.clone(), output("shaders/plain.h")?));

        sh.write_file("common/tint.hlsli", "#define TINT 0.25\n")?;
        require(compilations()? == 1 + usize::from(is_debug), "an edited include must rebuild its shaders")?;
        require(output("tinted.cso")? != tinted, "the edit must change the bytecode")?;
    }
    require(made.iter().all(|outputs| *outputs == made[0]), "the bytes depend on the folder")
}

pub fn build_script() -> Result {
    let (sh, folder, script) = (within(root())?, tempfile::tempdir()?, target().join("debug/examples/build_script"));
    // With the whole workspace named, it is the build that `cargo test --workspace` has made.
    cmd!(sh, "cargo build --workspace --example build_script").run()?;
    sh.change_dir(&folder);
    sh.write_file("shaders/common/tint.hlsli", "#define TINT 1")?;
    sh.write_file("shaders/main.hlsl", "#include <tint.hlsli>\nfloat4 main() : SV_Target { return TINT; }")?;
    let build = || cmd!(sh, "{script}").env("OUT_DIR", folder.path()).read();
    let watched = "cargo::rerun-if-changed=shaders/main.hlsl\ncargo::rerun-if-changed=shaders/common/tint.hlsli";
    require(build()? == watched, "it must name the source and its include")?;
    require(sh.read_binary_file("main.dxbc")?.starts_with(b"DXBC"), "it must write bytecode")?;
    sh.write_file("shaders/common/tint.hlsli", "")?;
    require(build()?.starts_with(&format!("{watched}\ncargo::error=shaders/main.hlsl(2,")), "an error must reach Cargo")
}
