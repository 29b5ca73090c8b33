//! Times `hlslc build`, and watches its memory.

use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::Result;
use crate::shell::{self, Profile, in_folder, require, root};

const MACROS: [&str; 4] = ["LIGHTS", "TAPS", "LAYERS", "FOG"];
const REPEATS: usize = 3;

/// The seconds and the peak KiB of one build.
fn measure(folder: &Path, program: &Path, threads: usize) -> Result<(f64, u64)> {
    let start = Instant::now();
    let mut child = in_folder(folder, program, &format!("build -j {threads}")).stdout(Stdio::null()).spawn()?;
    let mut peak = 0;
    while child.try_wait()?.is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let line =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok());
        peak = line.unwrap_or(peak);
        thread::sleep(Duration::from_millis(5));
    }
    require(child.wait()?.success(), "the build failed")?;
    Ok((start.elapsed().as_secs_f64(), peak))
}

pub fn build() -> Result {
    let program = shell::build(&Profile::release())?.join("hlslc");
    println!("permutations  threads  seconds  peak MiB  seconds with nothing to do");
    for (macros, threads) in [(3, 2), (4, 1), (4, 2)] {
        let permutations: String =
            MACROS[..macros as usize].iter().map(|name| format!("{name} = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]\n")).collect();
        let manifest = format!(
            "version = 1\n[[shader]]\nsource = 'a.hlsl'\nprofile = 'ps_5_0'\n[shader.permutations]\n{permutations}"
        );
        let mut runs = Vec::new();
        for _ in 0..REPEATS {
            let folder = tempfile::tempdir()?;
            fs::copy(root().join("examples/material.hlsl"), folder.path().join("a.hlsl"))?;
            fs::write(folder.path().join("shaders.toml"), &manifest)?;
            runs.push((measure(folder.path(), &program, threads)?, measure(folder.path(), &program, threads)?.0));
        }
        let ((seconds, peak), idle) = runs.into_iter().min_by(|a, b| a.0.0.total_cmp(&b.0.0)).expect("there are runs");
        println!("{:>12}  {threads:>7}  {seconds:>7.2}  {:>8.1}  {idle:.2}", 10_u32.pow(macros), peak as f64 / 1024.0);
    }
    Ok(())
}
