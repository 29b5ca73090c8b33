//! The release archive, and the ways to install.

use std::path::{Path, PathBuf};

use xshell::{Shell, cmd};

use super::{clients, dxcompiler};
use crate::report::{Result, require};
use crate::shell::{Build, DXC_LIBRARY, HEADERS, LIBRARY, root, target, within};

fn name() -> String {
    format!("hlslc-{}-{}-{}", env!("CARGO_PKG_VERSION"), std::env::consts::ARCH, std::env::consts::OS)
}

pub fn dist() -> Result<PathBuf> {
    let (sh, name, built, staging) = (within(root())?, name(), Build::RELEASE.run()?, tempfile::tempdir()?);
    let (staging, tree) = (staging.path(), staging.path().join(&name));
    let files = [
        (built.join("hlslc"), "bin"),
        (built.join(LIBRARY), "lib"),
        (built.join(DXC_LIBRARY), "lib"),
        (root().join(HEADERS).join("hlslc_d3dcompiler.h"), "include"),
        (root().join("cmake/HlslcConfig.cmake"), "lib/cmake/Hlslc"),
    ];
    for (file, folder) in files {
        sh.copy_file(file, sh.create_dir(tree.join(folder))?)?;
    }
    cmd!(sh, "cp README.md ARCHITECTURE.md CHANGELOG.md CONTRIBUTING.md LICENSE-APACHE LICENSE-MIT {tree}").run()?;
    cmd!(sh, "cp -r docs examples {tree}").run()?;
    let archive = sh.create_dir(target().join("dist"))?.join(format!("{name}.tar.gz"));
    cmd!(sh, "tar --sort=name --owner=0 --group=0 -czf {archive} -C {staging} {name}").run()?;
    println!("{}", archive.display());
    Ok(archive)
}

fn compile_outside(sh: &Shell, program: &Path) -> Result {
    sh.write_file("a.hlsl", "float4 main() : SV_Target { return 1; }")?;
    require(cmd!(sh, "{program} /T ps_5_0 a.hlsl").read()?.contains("mov o0"), "the listing is wrong")
}

pub fn check_dist() -> Result {
    let (folder, archive) = (tempfile::tempdir()?, dist()?);
    let (sh, tree) = (within(&folder)?, folder.path().join(name()));
    cmd!(sh, "tar -xzf {archive}").run()?;
    compile_outside(&sh, &tree.join("bin/hlslc"))?;
    clients::call_library(&tree.join("include"), &tree.join("lib").join(LIBRARY))?;
    dxcompiler::call(&tree.join("lib").join(DXC_LIBRARY))?;
    // With no program named, the module finds the one beside it.
    clients::build_with_cmake(&tree.join("lib/cmake/Hlslc"), Path::new("NOTFOUND"))
}

pub fn check_install() -> Result {
    let (folder, root) = (tempfile::tempdir()?, root());
    let sh = within(&folder)?;
    let commit = cmd!(sh, "git -C {root} rev-parse HEAD").read()?;
    cmd!(sh, "cargo install hlslc-cli --locked --debug --root installed --git file://{root} --rev {commit}").run()?;
    compile_outside(&sh, &folder.path().join("installed/bin/hlslc"))?;
    Ok(cmd!(sh, "cargo package --workspace --manifest-path {root}/Cargo.toml").run()?)
}
