//! The release archive, and the ways to install.

use std::fs;
use std::path::{Path, PathBuf};

use super::clients;
use crate::report::{Result, require};
use crate::shell::{self, HEADERS, LIBRARY, Profile, command, in_folder, root, run};

fn name() -> String {
    format!("hlslc-{}-{}-{}", env!("CARGO_PKG_VERSION"), std::env::consts::ARCH, std::env::consts::OS)
}

pub fn dist() -> Result<PathBuf> {
    let (built, staging) = (shell::build(&Profile::release())?, tempfile::tempdir()?);
    let tree = staging.path().join(name());
    let files = [
        (built.join("hlslc"), "bin"),
        (built.join(LIBRARY), "lib"),
        (root().join(HEADERS).join("hlslc_d3dcompiler.h"), "include"),
        (root().join("cmake/HlslcConfig.cmake"), "lib/cmake/Hlslc"),
    ];
    let texts = ["README.md", "ARCHITECTURE.md", "LICENSE-APACHE", "LICENSE-MIT"].map(|name| (root().join(name), ""));
    for (file, folder) in files.into_iter().chain(texts) {
        shell::copy(&file, &tree.join(folder).join(file.file_name().unwrap_or_default()))?;
    }
    run(command("cp -r docs examples").arg(&tree))?;
    let archive = shell::target().join(format!("dist/{}.tar.gz", name()));
    fs::create_dir_all(shell::target().join("dist"))?;
    run(in_folder(staging.path(), "tar", "--sort=name --owner=0 --group=0 -czf").arg(&archive).arg(name()))?;
    println!("{}", archive.display());
    Ok(archive)
}

fn compile_outside(folder: &Path, program: &Path) -> Result {
    fs::write(folder.join("a.hlsl"), "float4 main() : SV_Target { return 1; }")?;
    require(run(&mut in_folder(folder, program, "/T ps_5_0 a.hlsl"))?.contains("mov o0"), "the listing is wrong")
}

pub fn check_dist() -> Result {
    let folder = tempfile::tempdir()?;
    run(in_folder(folder.path(), "tar", "-xzf").arg(dist()?))?;
    let tree = folder.path().join(name());
    compile_outside(folder.path(), &tree.join("bin/hlslc"))?;
    clients::call_library(&tree.join("include"), &tree.join("lib").join(LIBRARY))?;
    // With no program named, the module finds the one beside it.
    clients::build_with_cmake(&tree.join("lib/cmake/Hlslc"), Path::new("NOTFOUND"))
}

pub fn check_install() -> Result {
    let (folder, commit) = (tempfile::tempdir()?, run(&mut command("git rev-parse HEAD"))?);
    let mut cargo = in_folder(folder.path(), "cargo", "install hlslc-cli --locked --debug --root installed --git");
    run(cargo.arg(format!("file://{}", root().display())).args(["--rev", commit.trim()]))?;
    compile_outside(folder.path(), &folder.path().join("installed/bin/hlslc"))?;
    run(&mut command("cargo package --workspace")).map(drop)
}
