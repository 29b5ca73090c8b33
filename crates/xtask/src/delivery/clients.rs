//! Uses hlslc as other projects do: from C, from CMake and from a `build.rs`.

use std::fs;
use std::path::Path;

use crate::Result;
use crate::shell::{self, HEADERS, LIBRARY, Profile, c_client, command, in_folder, require, root, run};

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

/// Builds the same project in two folders, and again after edits.
pub fn build_with_cmake(module: &Path, program: &Path) -> Result {
    let folder = tempfile::tempdir()?;
    let projects = ["first", "the second é"].map(|name| folder.path().join(name));
    let compilations =
        |project| run(&mut in_folder(project, "ninja", "-C out")).map(|log| log.matches("Compiling").count());
    for project in &projects {
        run(command("cp -r tests/cmake").arg(project))?;
        let mut cmake =
            in_folder(project, "cmake", "-G Ninja -B out --warn-uninitialized -Werror=dev -Werror=deprecated");
        run(cmake
            .arg(format!("-DHlslc_DIR={}", module.display()))
            .arg(format!("-DHLSLC_EXECUTABLE={}", program.display())))?;
        require(compilations(project)? == 2, "the first build must compile both shaders")?;
        require(compilations(project)? == 0, "the second build must compile nothing")?;
    }
    for name in ["out/tinted.cso", "out/shaders/plain.h"] {
        require(
            fs::read(projects[0].join(name))? == fs::read(projects[1].join(name))?,
            "the bytes depend on the folder",
        )?;
    }
    let (project, before) = (&projects[1], fs::read(projects[0].join("out/tinted.cso"))?);
    fs::write(project.join("common/tint.hlsli"), "#define TINT 0.25\n")?;
    require(compilations(project)? == 1, "an edited include must rebuild the one shader that reads it")?;
    require(fs::read(project.join("out/tinted.cso"))? != before, "the edit must change the bytecode")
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
