//! Uses hlslc as other projects do: from C, from CMake and from a `build.rs`.

use std::fs;
use std::path::Path;

use crate::report::{Result, require};
use crate::shell::{self, HEADERS, LIBRARY, Profile, c_client, command, in_folder, root, run};

pub fn library() -> Result {
    call_library(&root().join(HEADERS), &shell::build(&Profile::own()?)?.join(LIBRARY))
}

pub fn call_library(headers: &Path, library: &Path) -> Result {
    let folder = tempfile::tempdir()?;
    let client = folder.path().join("client");
    run(command("c++ -Wall -Wextra -Werror -fsyntax-only -x c++").arg(headers.join("hlslc_d3dcompiler.h")))?;
    run(c_client("cc", "library", "-pthread -ldl", &client).arg("-I").arg(headers))?;
    run(in_folder(folder.path(), &client, "").arg(library)).map(drop)
}

pub fn cmake() -> Result {
    build_with_cmake(&root().join("cmake"), &shell::build(&Profile::own()?)?.join("hlslc"))
}

/// Builds the same project with each generator, in a folder of its own, and again after an edit.
pub fn build_with_cmake(module: &Path, program: &Path) -> Result {
    let (folder, mut made) = (tempfile::tempdir()?, Vec::new());
    for (generator, configuration) in
        [("Ninja", "Debug"), ("Unix Makefiles", "Release"), ("Ninja Multi-Config", "Debug")]
    {
        let project = folder.path().join(format!("{generator}=é"));
        run(command("cp -r tests/cmake").arg(&project))?;
        run(in_folder(
            &project,
            "cmake",
            "-B out --no-warn-unused-cli --warn-uninitialized -Werror=dev -Werror=deprecated",
        )
        .args(["-G", generator, &format!("-DCMAKE_BUILD_TYPE={configuration}")])
        .arg(format!("-DHlslc_DIR={}", module.display()))
        .arg(format!("-DHLSLC_EXECUTABLE={}", program.display())))?;
        let compilations = || {
            let log = run(in_folder(&project, "cmake", "--build out --config").arg(configuration));
            log.map(|log| log.matches("Compiling").count())
        };
        let output = |name: &str| fs::read(project.join("out").join(name));
        require(compilations()? == 3, "the first build must compile every shader")?;
        require(compilations()? == 0, "the second build must compile nothing")?;
        let (tinted, is_debug) = (output("tinted.cso")?, configuration == "Debug");
        let is_tinted = output(&format!("{configuration}/chosen.cso"))? == tinted;
        require(is_tinted == is_debug, "the configuration must choose the options")?;
        made.push((tinted.clone(), output("shaders/plain.h")?));

        fs::write(project.join("common/tint.hlsli"), "#define TINT 0.25\n")?;
        require(
            compilations()? == 1 + usize::from(is_debug),
            "an edited include must rebuild the shaders that read it",
        )?;
        require(output("tinted.cso")? != tinted, "the edit must change the bytecode")?;
    }
    require(made.iter().all(|outputs| *outputs == made[0]), "the bytes depend on the folder")
}

pub fn build_script() -> Result {
    // With the whole workspace named, it is the build that `cargo test --workspace` has made.
    run(&mut command("cargo build --workspace --example build_script"))?;
    let (folder, script) = (tempfile::tempdir()?, shell::target().join("debug/examples/build_script"));
    let included = folder.path().join("shaders/common/tint.hlsli");
    shell::copy(&root().join("tests/cmake/common/tint.hlsli"), &included)?;
    fs::write(
        folder.path().join("shaders/main.hlsl"),
        "#include <tint.hlsli>\nfloat4 main() : SV_Target { return TINT; }",
    )?;
    let build = || run(in_folder(folder.path(), &script, "").env("OUT_DIR", folder.path()));
    let watched = "cargo::rerun-if-changed=shaders/main.hlsl\ncargo::rerun-if-changed=shaders/common/tint.hlsli\n";
    require(build()? == watched, "it must name the source and its include")?;
    require(fs::read(folder.path().join("main.dxbc"))?.starts_with(b"DXBC"), "it must write bytecode")?;
    fs::write(included, "")?;
    require(build()?.starts_with(&format!("{watched}cargo::error=shaders/main.hlsl(2,")), "an error must reach Cargo")
}
