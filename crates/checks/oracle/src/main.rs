//! Checks a range of seeds, and writes each failure as a small `.shader_test`.

use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use hlslc_oracle::{Failure, Program, check, check_on_device, dxil, generate, shader_test, shrink};
use hlslc_runner::{Dxc, Model6, Own, Route, Runner, Target, Vkd3d};
use hlslc_target::{Model, Profile, Stage};

/// Holds hlslc to the known results of generated programs
#[derive(Parser)]
struct Arguments {
    /// How many programs to check
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The profiles, which the seeds take in turn
    #[arg(long, value_delimiter = ',', value_parser = profile, default_value = "ps_5_0,cs_5_0,ps_4_0")]
    profiles: Vec<Profile>,
    /// Run one program in this many on Vulkan too
    #[arg(long, value_name = "N")]
    vulkan_every: Option<u64>,
    /// How the programs reach Vulkan
    #[arg(long, value_enum, default_value_t = Way::Bytecode)]
    route: Way,
    /// Stop after this many failures
    #[arg(long, default_value_t = 1)]
    failures: usize,
    /// Where failures are written
    #[arg(long, default_value = "target/oracle")]
    output: PathBuf,
    /// Write each program's DXIL into this folder, for a validator to read
    #[arg(long, value_name = "FOLDER")]
    keep_dxil: Option<PathBuf>,
    /// Print the programs, and check nothing
    #[arg(long)]
    print: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Way {
    /// As bytecode, which hlslc translates
    Bytecode,
    /// As bytecode, which vkd3d translates
    Vkd3d,
    /// As hlslc's SPIR-V
    Spirv,
}

fn route(arguments: &Arguments) -> Result<Box<dyn Route>, Box<dyn Error>> {
    match arguments.profiles.iter().filter(|profile| profile.is_model_6()).count() {
        0 => {}
        count if count == arguments.profiles.len() => return Ok(Box::new(Model6(Dxc::Own))),
        _ => return Err("on Vulkan, the profiles of Shader Model 6 need a run of their own".into()),
    }
    let target = match arguments.profiles.iter().filter(|profile| profile.is_direct3d9()).count() {
        0 => Target::Dxbc,
        count if count == arguments.profiles.len() => Target::D3d9,
        _ => return Err("on Vulkan, Direct3D 9's profiles need a run of their own".into()),
    };
    Ok(match arguments.route {
        Way::Bytecode => Box::new(Own(target)),
        Way::Vkd3d => Box::new(Vkd3d::load(target)?),
        Way::Spirv => Box::new(Own(Target::SpirV)),
    })
}

fn profile(name: &str) -> Result<Profile, &'static str> {
    let fits = |it: &Profile| match it.stage {
        // It has every width, and atomic operations on 64 bits.
        _ if it.is_model_6() && it.model < Model::V6_6 => false,
        Stage::Pixel => it.model >= Model::V2_0 && !it.is_level9(),
        stage => stage == Stage::Compute && it.model >= Model::V5_0,
    };
    Profile::parse(name)
        .filter(fits)
        .ok_or("programs are made for ps_2_0 to ps_5_1, cs_5_0, cs_5_1, and both from 6_6 on")
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments = Arguments::parse();
    let route = arguments.vulkan_every.map(|_| route(&arguments)).transpose()?;
    let runner = route.as_deref().map(Runner::new).transpose()?;
    let (mut checked, mut on_device, mut failures) = (0, 0, 0);
    for seed in arguments.seed..arguments.seed + arguments.count {
        let program = generate(seed, arguments.profiles[seed as usize % arguments.profiles.len()]);
        if arguments.print {
            println!("{}", shader_test(&program));
            continue;
        }
        if let Some(folder) = arguments.keep_dxil.as_ref().filter(|_| program.profile.is_model_6())
            && let Ok(bytes) = dxil(&program)
        {
            fs::create_dir_all(folder)?;
            fs::write(folder.join(format!("{seed}.dxil")), bytes)?;
        }
        let runner = runner.as_ref().filter(|_| arguments.vulkan_every.is_some_and(|every| seed.is_multiple_of(every)));
        let verdict =
            |program: &Program| check(program).and_then(|()| runner.map_or(Ok(()), |it| check_on_device(program, it)));
        (checked, on_device) = (checked + 1, on_device + u64::from(runner.is_some()));
        let Err(Failure { stage, .. }) = verdict(&program) else { continue };

        let small = shrink(program, |program| verdict(program).is_err_and(|failure| failure.stage == stage));
        let path = arguments.output.join(format!("{seed}.shader_test"));
        fs::create_dir_all(&arguments.output)?;
        fs::write(&path, shader_test(&small))?;
        println!("{}: {stage}: {}", path.display(), verdict(&small).err().map_or(String::new(), |it| it.message));
        failures += 1;
        if failures == arguments.failures {
            break;
        }
    }
    if !arguments.print {
        eprintln!("{checked} programs, {on_device} of them on Vulkan, {failures} failed");
    }
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
