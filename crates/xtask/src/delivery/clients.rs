//! Uses hlslc as other projects do: from C, under Wine, from CMake and from a `build.rs`.

use std::fs;
use std::path::Path;

use super::cross::{Windows, X64, X86};
use super::shell::{self, LIBRARY, Profile, command, in_folder, require, root, run};
use crate::Result;

const STRICT: &str = "-std=c11 -Wall -Wextra -Werror";

pub fn library() -> Result {
    call_library(&root().join("crates/hlslc-d3dcompiler/include"), &Profile::Debug.build()?.join(LIBRARY))
}

pub fn call_library(headers: &Path, library: &Path) -> Result {
    let folder = tempfile::tempdir()?;
    let client = folder.path().join("client");
    run(command("c++ -Wall -Wextra -Werror -fsyntax-only -x c++").arg(headers.join("hlslc_d3dcompiler.h")))?;
    run(command(&format!("cc {STRICT} tests/clients/library.c -pthread -ldl -I")).arg(headers).arg("-o").arg(&client))?;
    run(in_folder(folder.path(), &client, "").arg(library)).map(drop)
}

pub fn wine() -> Result {
    let folder = tempfile::tempdir()?;
    X64.build_library(Profile::Debug, folder.path())?;
    draw(&X64, folder.path())
}

/// The 32-bit files run only where Wine has its 32-bit half.
pub fn windows() -> Result {
    for (system, can_run) in [(X64, true), (X86, Path::new("/usr/lib/i386-linux-gnu/wine").exists())] {
        let folder = tempfile::tempdir()?;
        for name in ["d3dcompiler_47.dll", "hlslc.exe"] {
            shell::copy(&system.output().join(name), &folder.path().join(name))?;
        }
        if !can_run {
            eprintln!("{} is not run, as 32-bit Wine is not installed", system.output().display());
            continue;
        }
        draw(&system, folder.path())?;
        shell::copy(&root().join("examples/lighting.hlsl"), &folder.path().join("a.hlsl"))?;
        under_wine(folder.path(), "hlslc.exe /T ps_5_0 /E pixel a.hlsl /Fo windows.cso")?;
        run(&mut in_folder(
            folder.path(),
            Profile::Debug.build()?.join("hlslc"),
            "/T ps_5_0 /E pixel a.hlsl /Fo here.cso",
        ))?;
        let [windows, here] = ["windows.cso", "here.cso"].map(|name| fs::read(folder.path().join(name)));
        require(windows? == here?, "hlslc.exe writes other bytes than hlslc")?;
    }
    Ok(())
}

fn draw(system: &Windows, folder: &Path) -> Result {
    let line = format!("{} {STRICT} tests/clients/draw.c -ld3dcompiler_47 -ld3d11 -ld3d9 -o", system.compiler);
    run(command(&line).arg(folder.join("draw.exe")))?;
    under_wine(folder, "draw.exe")
}

/// Without the override, Wine's own compiler would answer.
fn under_wine(folder: &Path, line: &str) -> Result {
    let mut wine = in_folder(folder, "xvfb-run", "-a -s");
    wine.args(["-screen 0 640x480x24", "sh", "-c", &format!("wine {line}; status=$?; wineserver -k; exit $status")]);
    wine.env("WINEPREFIX", shell::target().join("wine")).env("WINEDEBUG", "-all");
    print!("{}", run(wine.env("WINEDLLOVERRIDES", "mscoree,mshtml=;d3dcompiler_47=n"))?);
    Ok(())
}

pub fn cmake() -> Result {
    build_with_cmake(&root().join("cmake"), &Profile::Debug.build()?.join("hlslc"))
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
    run(&mut command("cargo build -p hlslc --example build_script"))?;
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
