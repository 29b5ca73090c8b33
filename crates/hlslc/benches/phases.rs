//! The time of each phase of the compiler, on shaders of each size: `cargo bench -p hlslc`.

use std::time::Duration;

use criterion::Criterion;
use hlslc::{Options, Source};

const LARGE: &str = concat!(
    "#define LAYERS 4\n#define LIGHTS 8\n#define TAPS 8\n#define FOG 1\n",
    include_str!("../../../examples/material.hlsl")
);
const SHADERS: [(&str, &str, &str, &str); 5] = [
    ("empty", "ps_5_0", "main", "void main() {}"),
    ("lighting", "ps_5_0", "pixel", include_str!("../../../examples/lighting.hlsl")),
    ("lighting for Direct3D 9", "vs_3_0", "vertex", include_str!("../../../examples/lighting.hlsl")),
    ("histogram", "cs_5_0", "main", include_str!("../../../examples/histogram.hlsl")),
    ("material", "ps_5_0", "main", LARGE),
];

fn main() {
    let mut criterion = Criterion::default().measurement_time(Duration::from_secs(2)).configure_from_args();
    for (name, profile, entry_point, text) in SHADERS {
        let mut options = Options::new(profile.parse().expect("the profile exists"));
        entry_point.clone_into(&mut options.entry_point);
        let compile = |options: &Options| hlslc::compile(Source::new(name, text), options).expect("it compiles");
        let mut group = criterion.benchmark_group(name);
        group.bench_function("whole", |bencher| bencher.iter(|| compile(&options)));

        options.time_passes = true;
        for (position, (phase, _)) in compile(&options).timings.into_iter().enumerate() {
            let time = |runs| (0..runs).map(|_| compile(&options).timings[position].1).sum();
            group.bench_function(phase, |bencher| bencher.iter_custom(time));
        }
    }
}
