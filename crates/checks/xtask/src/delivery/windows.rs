//! Uses the Windows builds: under Wine where it can run them, and else by reading them.

use std::path::Path;

use xshell::cmd;

use super::cross::{DXC_LIBRARY_NAME, LIBRARY_NAMES, Windows, X64, X86};
use super::dxcompiler;
use crate::report::{Result, require};
use crate::shell::{Build, root, within};
use crate::wine::{self, Wine};

/// Microsoft's exports, and how many arguments each takes. On 32 bits it pops them.
#[rustfmt::skip]
const EXPORTS: [(&str, usize); 29] = [
    ("D3DAssemble", 8), ("D3DCompile", 11), ("D3DCompile2", 14), ("D3DCompileFromFile", 9), ("D3DCompressShaders", 4),
    ("D3DCreateBlob", 2), ("D3DCreateFunctionLinkingGraph", 2), ("D3DCreateLinker", 1), ("D3DDecompressShaders", 8),
    ("D3DDisassemble", 5), ("D3DDisassemble10Effect", 3), ("D3DDisassemble11Trace", 7), ("D3DDisassembleRegion", 8),
    ("D3DGetBlobPart", 5), ("D3DGetDebugInfo", 3), ("D3DGetInputAndOutputSignatureBlob", 3),
    ("D3DGetInputSignatureBlob", 3), ("D3DGetOutputSignatureBlob", 3), ("D3DGetTraceInstructionOffsets", 7),
    ("D3DLoadModule", 3), ("D3DPreprocess", 7), ("D3DReadFileToBlob", 2), ("D3DReflect", 4), ("D3DReflectLibrary", 4),
    ("D3DReturnFailure1", 3), ("D3DSetBlobPart", 7), ("D3DStripShader", 4), ("D3DWriteBlobToFile", 3),
    ("DebugSetMute", 0),
];
const X86_ARGUMENT_BYTES: usize = 4;

pub fn check_debug_library(system: &Windows) -> Result {
    let advice = "Wine lacks its 32-bit half. On Debian: dpkg --add-architecture i386 && apt-get update && \
                  apt-get install wine32:i386 libgl1:i386 libgl1-mesa-dri:i386 g++-mingw-w64-i686-win32";
    require(*system == X64 || wine::runs_32_bits(), advice)?;
    let folder = tempfile::tempdir()?;
    system.build(&[], Build::DEBUG, folder.path())?;
    require_exports(system, &folder.path().join(LIBRARY_NAMES[0]))?;
    run_clients(system, &Wine::start(folder.path())?, folder.path())
}

/// Checks what `cross::windows` built.
pub fn check_release() -> Result {
    for system in [X64, X86] {
        let folder = tempfile::tempdir()?;
        for name in [LIBRARY_NAMES[0], DXC_LIBRARY_NAME, "hlslc.exe"] {
            within(system.output())?.copy_file(name, &folder)?;
            require_only_system_imports(&folder.path().join(name))?;
        }
        require_exports(&system, &folder.path().join(LIBRARY_NAMES[0]))?;
        if system == X86 && !wine::runs_32_bits() {
            println!("The 32-bit files have the right exports and imports. `check-wine32` says how to run them");
            continue;
        }
        let wine = Wine::start(folder.path())?;
        run_clients(&system, &wine, folder.path())?;
        compare_programs(&wine, folder.path())?;
    }
    Ok(())
}

fn run_clients(system: &Windows, wine: &Wine, folder: &Path) -> Result {
    for (client, arguments) in [("library", LIBRARY_NAMES[0]), ("draw", ""), ("draw_effects", "")] {
        wine::build_client(system.compiler, client, folder)?;
        wine.program_with_our_compiler(&format!("{client}.exe {arguments}")).run()?;
    }
    dxcompiler::build_client(&system.compiler.replace("gcc", "g++"), "-static", &folder.join("dxc_client.exe"))?;
    dxcompiler::compare(&wine.program(&format!("dxc_client.exe {DXC_LIBRARY_NAME}")).read()?)
}

/// `hlslc.exe` must write the same bytes as this system's program.
fn compare_programs(wine: &Wine, folder: &Path) -> Result {
    let (sh, program, root) = (within(folder)?, Build::OWN.run()?.join("hlslc"), root());
    cmd!(sh, "cp -r {root}/examples .").run()?;
    for (line, output) in [
        ("/T ps_5_0 /E pixel examples/lighting.hlsl /Fo out", "out"),
        ("/T fx_2_0 examples/sprite.fx /Fo out", "out"),
        ("build examples/shaders.toml", "target/examples/material/4-lights-8-taps.cso"),
    ] {
        sh.cmd(&program).args(line.split(' ')).run()?;
        let expected = sh.read_binary_file(output)?;
        sh.write_file(output, "old")?;
        wine.program(&format!("hlslc.exe {line}")).run()?;
        require(sh.read_binary_file(output)? == expected, &format!("`hlslc.exe {line}` writes other bytes"))?;
    }
    println!("hlslc.exe writes the same bytes as hlslc");
    Ok(())
}

fn objdump(options: &str, file: &Path) -> Result<String> {
    Ok(within(root())?.cmd("x86_64-w64-mingw32-objdump").args(options.split(' ')).arg(file).read()?)
}

/// MinGW's own libraries, such as `libgcc_s_dw2-1.dll`, are on no player's machine.
fn require_only_system_imports(file: &Path) -> Result {
    let headers = objdump("-p", file)?;
    let foreign = headers.lines().find_map(|line| line.trim().strip_prefix("DLL Name: lib"));
    foreign.map_or(Ok(()), |name| Err(format!("{} needs lib{name}", file.display()).into()))
}

/// The names must be bare, as Microsoft's are. On 32 bits the first `ret` of each function must pop its arguments.
fn require_exports(system: &Windows, library: &Path) -> Result {
    let headers = objdump("-p", library)?;
    let table = |title: &str| {
        let rows = headers.lines().skip_while(|line| !line.starts_with(title)).skip(1);
        Vec::from_iter(rows.take_while(|line| !line.is_empty()))
    };
    let names = table("[Ordinal/Name Pointer] Table");
    let addresses = table("Export Address Table --");
    let base = headers.lines().find_map(|line| line.strip_prefix("ImageBase")).ok_or("the library has no base")?;
    for (name, arguments) in EXPORTS {
        let position = names.iter().position(|line| line.split_whitespace().last() == Some(name));
        let position = position.ok_or_else(|| format!("{name} is not exported"))?;
        if *system == X86 {
            let offset = addresses[position].split_whitespace().nth_back(2).unwrap_or_default();
            let start = usize::from_str_radix(base.trim(), 16)? + usize::from_str_radix(offset, 16)?;
            let popped = popped_bytes(library, start)?;
            require(popped == arguments * X86_ARGUMENT_BYTES, &format!("{name} pops {popped} bytes"))?;
        }
    }
    Ok(())
}

fn popped_bytes(library: &Path, start: usize) -> Result<usize> {
    const LONGEST_EXPORT: usize = 0x4000;
    let range = format!("--start-address={start} --stop-address={}", start + LONGEST_EXPORT);
    let code = objdump(&format!("-d --no-show-raw-insn {range}"), library)?;
    let operand =
        code.lines().find_map(|line| Some(line.split_once("\tret")?.1.trim())).ok_or("an export has no end")?;
    Ok(operand.strip_prefix("$0x").map_or(Ok(0), |digits| usize::from_str_radix(digits, 16))?)
}
