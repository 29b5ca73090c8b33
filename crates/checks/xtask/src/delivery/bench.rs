//! Times `hlslc build`, and watches its memory.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::report::{Result, require};
use crate::shell::{Build, root};

/// Each has ten values.
const MACROS: [&str; 4] = ["LIGHTS", "TAPS", "LAYERS", "FOG"];
const REPEATS: usize = 3;
const POLLING: Duration = Duration::from_millis(5);
/// Of two threads over one.
const LEAST_SPEEDUP: f64 = 1.7;
/// Of the peak memory, for ten times the permutations.
const MOST_GROWTH: f64 = 1.5;

struct Cost {
    seconds: f64,
    peak_mebibytes: f64,
}

pub fn build() -> Result {
    let program = Build::RELEASE.run()?.join("hlslc");
    println!("permutations  threads  seconds  peak MiB  seconds with nothing to do");
    let small = measure(&program, &MACROS[..3], 2)?;
    let alone = measure(&program, &MACROS, 1)?;
    let paired = measure(&program, &MACROS, 2)?;
    let (speedup, growth) = (alone.seconds / paired.seconds, paired.peak_mebibytes / small.peak_mebibytes);
    println!("two threads are {speedup:.2} times as fast as one, and the floor is {LEAST_SPEEDUP}");
    println!("ten times the permutations take {growth:.2} times the memory, and the ceiling is {MOST_GROWTH}");
    require(speedup >= LEAST_SPEEDUP && growth <= MOST_GROWTH, "a figure does not hold")
}

/// Prints a row for the fastest of several builds, each in a new folder.
fn measure(program: &Path, macros: &[&str], threads: usize) -> Result<Cost> {
    let values: String = macros.iter().map(|name| format!("{name} = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]\n")).collect();
    let manifest =
        format!("version = 1\n[[shader]]\nsource = 'a.hlsl'\nprofile = 'ps_5_0'\n[shader.permutations]\n{values}");
    let mut runs = Vec::new();
    for _ in 0..REPEATS {
        let folder = tempfile::tempdir()?;
        fs::copy(root().join("examples/material.hlsl"), folder.path().join("a.hlsl"))?;
        fs::write(folder.path().join("shaders.toml"), &manifest)?;
        runs.push([run(folder.path(), program, threads)?, run(folder.path(), program, threads)?]);
    }
    let [full, idle] =
        runs.into_iter().min_by(|[a, _], [b, _]| a.seconds.total_cmp(&b.seconds)).expect("there are runs");
    let count = 10_usize.pow(macros.len() as u32);
    println!("{count:>12}  {threads:>7}  {:>7.2}  {:>8.1}  {:.2}", full.seconds, full.peak_mebibytes, idle.seconds);
    Ok(full)
}

fn run(folder: &Path, program: &Path, threads: usize) -> Result<Cost> {
    let (mut command, start) = (Command::new(program), Instant::now());
    command.args(["build", &format!("-j{threads}")]).current_dir(folder).stdout(Stdio::null());
    let (mut child, mut peak_mebibytes) = (command.spawn()?, 0.0);
    while child.try_wait()?.is_none() {
        peak_mebibytes = peak_of(child.id()).unwrap_or(peak_mebibytes);
        thread::sleep(POLLING);
    }
    require(child.wait()?.success(), "the build failed")?;
    Ok(Cost { seconds: start.elapsed().as_secs_f64(), peak_mebibytes })
}

/// `None` once the process has ended.
fn peak_of(process: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim_end_matches("kB").trim();
    Some(kibibytes.parse::<f64>().ok()? / 1024.0)
}
