//! Times whole processes that compile HLSL: hlslc, and those of its peers that are on the `PATH`.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::corpus::{self, Case};
use crate::report::{Result, mean_ratio};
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

/// Each peer, whether it is to write SPIR-V, and its arguments.
const PEERS: [(&str, bool, &str); 5] = [
    ("fxc", false, "/nologo /T PROFILE /E ENTRY /Fo"),
    ("vkd3d-compiler", false, "-x hlsl -p PROFILE -e ENTRY -o"),
    ("vkd3d-compiler", true, "-x hlsl -b spirv-binary -p PROFILE -e ENTRY -o"),
    ("glslangValidator", true, "-V -D -Od --auto-map-bindings -S SUFFIX -e ENTRY -o"),
    ("slangc", true, "-lang hlsl -target spirv -O0 -entry ENTRY -stage STAGE -o"),
];

fn peer(program: &str, arguments: &str, case: &Case, output: &Path) -> Command {
    let (_, suffix, stage) = STAGES.into_iter().find(|stage| case.profile.starts_with(stage.0)).unwrap_or(STAGES[0]);
    let blanks = [("PROFILE", &*case.profile), ("ENTRY", &case.entry), ("SUFFIX", suffix), ("STAGE", stage)];
    let mut command = Command::new(program);
    command.args(arguments.split(' ').map(|word| blanks.iter().find(|it| it.0 == word).map_or(word, |it| it.1)));
    command.arg(output).arg(&case.source);
    command
}

/// `None` if the command fails.
fn milliseconds(command: &mut Command) -> Result<Option<f64>> {
    let (mut least, first) = (f64::INFINITY, Instant::now());
    while first.elapsed() < PATIENCE {
        let start = Instant::now();
        if corpus::run(command)?.is_err() {
            return Ok(None);
        }
        least = least.min(start.elapsed().as_secs_f64() * 1e3);
    }
    Ok(Some(least))
}

pub fn run(cases: &[Case]) -> Result {
    let folder = tempfile::tempdir()?;
    let output = folder.path().join("output.spv");
    for (program, is_spirv, arguments) in PEERS {
        if Command::new(program).arg("--help").output().is_err() {
            println!("{program} is not on the PATH");
            continue;
        }
        let (mut times, flags) = (Vec::new(), if is_spirv { spirv::FLAGS } else { "" });
        for case in cases.iter().filter(|case| case.flags.is_empty()) {
            if let Some(own) = milliseconds(case.compile(&output)?.args(flags.split_whitespace()))?
                && let Some(other) = milliseconds(&mut peer(program, arguments, case, &output))?
            {
                times.push((other, own));
            }
        }
        let (count, format) = (times.len(), if is_spirv { "SPIR-V" } else { "bytecode" });
        let (theirs, ours) = times.iter().fold((0.0, 0.0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
        let ([theirs, ours], mean) = ([theirs, ours].map(|total| total / count as f64), mean_ratio(&times));
        print!("{program} to {format}, on {count} shaders: {theirs:.1} ms to hlslc's {ours:.2} ms");
        println!(", and {mean:.1} times as a geometric mean");
    }
    Ok(())
}
