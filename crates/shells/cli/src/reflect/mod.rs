//! `hlslc reflect`: prints the interface of compiled bytecode.

mod json;
mod tables;

use std::process::ExitCode;

use clap::{Arg, ArgAction, Command};
use hlslc::reflection::Reflection;

use crate::{input, output};

pub fn run(words: Vec<String>) -> Result<ExitCode, String> {
    let command = Command::new("hlslc reflect")
        .bin_name("hlslc reflect")
        .about("Prints the bindings, buffer layouts and signatures of bytecode or SPIR-V, or the parts of an effect")
        .arg(Arg::new("json").long("json").action(ArgAction::SetTrue).help("Print JSON, not tables"))
        .arg(Arg::new("file").required(true).help("The bytecode, or - for standard input"));
    let matches = command.get_matches_from(words);
    let path: &String = matches.get_one("file").expect("it is required");
    let bytecode = input::read_file_or_standard_input(path)?;
    let text =
        if matches.get_flag("json") { json_text(&bytecode) } else { reflect(&bytecode).map(|it| tables::of(&it)) };
    output::print(text.map_err(|fault| format!("{path}: {fault}"))?).map(|()| ExitCode::SUCCESS)
}

fn reflect(bytecode: &[u8]) -> Result<Reflection, String> {
    hlslc::reflect(bytecode).map_err(|error| error.diagnostics[0].message.clone())
}

pub fn json_text(bytecode: &[u8]) -> Result<String, String> {
    Ok(format!("{:#}\n", json::of(&reflect(bytecode)?)))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;

    #[test]
    fn an_effect_shows_its_parameters_and_passes() {
        let text = r#"float a; int2 b[1] : SIZE < string label = "Size"; > = { 1, -2 };
            technique10 T { pass P { SetPixelShader(NULL); } }"#;
        let options = hlslc::Options::new("fx_4_0".parse().unwrap());
        let bytes = hlslc::compile(hlslc::Source::new("a.fx", text), &options).unwrap().bytes;
        let reflection = hlslc::reflect(&bytes).unwrap();
        expect![[r#"
            fx_4_0

            Parameters
              name  type     semantic  place          annotations
              a     float              $Globals + 0
              b     int2[1]  SIZE      $Globals + 16  label

            Passes
              technique  pass  group  annotations  states
              T          P                         PixelShader
        "#]]
        .assert_eq(&tables::of(&reflection));
        let second = &json::of(&reflection)["parameters"][1];
        assert_eq!(
            (&second["value"], &second["annotations"][0]["value"]),
            (&serde_json::json!([1, -2]), &serde_json::json!(["Size"]))
        );
    }
}
