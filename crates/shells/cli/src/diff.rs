//! `hlslc diff`: says whether two compiled shaders do the same.

use std::path::PathBuf;

use clap::{Arg, ArgAction, Command, value_parser};
use hlslc_diff::{Cost, Verdict};

use crate::failure::Failure;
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

/// The first word is the subcommand's name.
pub fn run(words: Vec<String>) -> Result<(), Failure> {
    let arguments = command().get_matches_from(words);
    let read = |name| input::read(arguments.get_one::<PathBuf>(name).expect("it is required"));
    let verdict = match (read("first"), read("second")) {
        (Ok(first), Ok(second)) => {
            let costs = if arguments.get_flag("costs") { hlslc_diff::costs([&first, &second]).ok() } else { None };
            for (name, Cost { executed, temporaries, .. }) in
                ["first", "second"].iter().zip(costs.into_iter().flatten())
            {
                let executed = executed.map_or("too many".into(), |count| format!("{count:.1}"));
                output::print(
                    format!("{name}: {executed} instructions executed, {temporaries} temporaries\n").as_bytes(),
                )?;
            }
            hlslc_diff::compare(&first, &second)
        }
        (Err(reason), _) | (_, Err(reason)) => Verdict::Unknown(reason),
    };
    output::print(format!("{verdict}\n").as_bytes())?;
    match verdict {
        Verdict::Same { .. } => Ok(()),
        Verdict::Different(_) => Err(Failure::Status(DIFFERENT)),
        Verdict::Unknown(_) => Err(Failure::Status(UNKNOWN)),
    }
}
