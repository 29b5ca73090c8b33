//! `hlslc diff`: says whether two compiled shaders do the same.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgAction, Command, value_parser};
use hlslc_diff::Verdict;

use crate::{input, output};

const DIFFERENT: u8 = 1;
const UNKNOWN: u8 = 2;

fn command() -> Command {
    let file = |name| Arg::new(name).required(true).value_parser(value_parser!(PathBuf));
    let costs = Arg::new("costs").long("costs").action(ArgAction::SetTrue);
    Command::new("hlslc diff")
        .bin_name("hlslc diff")
        .about("Says whether two compiled shaders or effects do the same")
        .after_help("Exit status: 0 if no difference is found, 1 if they differ, 2 if it cannot tell.")
        .arg(costs.help("Also print the instructions that each executes, and its temporaries"))
        .arg(file("first").help("The reference, such as fxc's output"))
        .arg(file("second").help("The shader or effect to check"))
}

pub fn run(words: Vec<String>) -> Result<ExitCode, String> {
    let arguments = command().get_matches_from(words);
    let read = |name| input::read(arguments.get_one::<PathBuf>(name).expect("it is required"));
    let verdict = match (read("first"), read("second")) {
        (Ok(first), Ok(second)) => {
            if arguments.get_flag("costs")
                && let Ok([first, second]) = hlslc_diff::costs([&first, &second])
            {
                output::print(format!("first: {first}\nsecond: {second}\n"))?;
            }
            hlslc_diff::compare(&first, &second)
        }
        (Err(reason), _) | (_, Err(reason)) => Verdict::Unknown(reason),
    };
    output::print(format!("{verdict}\n"))?;
    match verdict {
        Verdict::Same { .. } => Ok(ExitCode::SUCCESS),
        Verdict::Different(_) => Ok(DIFFERENT.into()),
        Verdict::Unknown(_) => Ok(UNKNOWN.into()),
    }
}
