//! Times whole processes that compile HLSL to SPIR-V: hlslc, and its peers from the `PATH`.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::corpus::{Case, failure};
use crate::report::Result;
use crate::spirv;

/// A command runs again and again for this long, and its fastest run counts.
const PATIENCE: Duration = Duration::from_millis(300);

/// A profile's first letter, and the stage as glslang and Slang name it.
const STAGES: [(char, &str, &str); 6] = [
    ('v', "vert", "vertex"),
    ('h', "tesc", "hull"),
    ('d', "tese", "domain"),
    ('g', "geom", "geometry"),
    ('p', "frag", "fragment"),
    ('c', "comp", "compute"),
];

/// Each peer, and how many times as fast hlslc must be.
const PEERS: [(&str, f64); 3] = [("glslangValidator", 20.0), ("slangc", 1.0), ("vkd3d-compiler", 1.0)];

fn peer(program: &str, case: &Case, output: &Path) -> Command {
    let (_, glslang, slang) = STAGES.into_iter().find(|stage| case.profile.starts_with(stage.0)).unwrap_or(STAGES[0]);
    let mut command = Command::new(program);
    match program {
        "glslangValidator" => {
            command.args(["-V", "-D", "-Od", "--auto-map-bindings", "-S", glslang, "-e", &case.entry])
        }
        "slangc" => command.args(["-lang", "hlsl", "-target", "spirv", "-O0", "-entry", &case.entry, "-stage", slang]),
        _ => command.args(["-x", "hlsl", "-b", "spirv-binary", "-p", &case.profile, "-e", &case.entry]),
    };
    command.arg("-o").arg(output).arg(&case.source);
    command
}

/// `None` if the command fails.
fn milliseconds(command: &mut Command) -> Result<Option<f64>> {
    let (mut least, first) = (f64::INFINITY, Instant::now());
    while first.elapsed() < PATIENCE {
        let start = Instant::now();
        if failure(command)?.is_some() {
            return Ok(None);
        }
        least = least.min(start.elapsed().as_secs_f64() * 1e3);
    }
    Ok(Some(least))
}

pub fn run(cases: &[Case]) -> Result<bool> {
    let (folder, mut holds) = (tempfile::tempdir()?, true);
    let output = folder.path().join("output.spv");
    for (program, floor) in PEERS {
        let (mut count, mut ours, mut theirs) = (0, 0.0, 0.0);
        for case in cases.iter().filter(|case| case.flags.is_empty()) {
            if let Some(own) = milliseconds(case.compile(&output)?.args(spirv::FLAGS.split(' ')))?
                && let Some(other) = milliseconds(&mut peer(program, case, &output))?
            {
                (count, ours, theirs) = (count + 1, ours + own, theirs + other);
            }
        }
        let ([ours, theirs], ratio) = ([ours, theirs].map(|total| total / f64::from(count)), theirs / ours);
        println!(
            "{program}: {theirs:.1} ms a shader to hlslc's {ours:.2} ms on {count} shaders: {ratio:.1} times, and the floor is {floor}"
        );
        holds &= ratio >= floor;
    }
    Ok(holds)
}
