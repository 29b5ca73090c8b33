//! Compiles a script's shaders with hlslc, and checks that it accepts and refuses the right ones.

use hlslc::{BufferLayout, Dialect, MatrixPacking, Options, Source, SpirvOptions};
use hlslc_target::{Model, Profile, Stage};

use crate::dxc::Dxc;
use crate::outcome::{Failure, Outcome, Result};
use crate::script::{Capability, Code, Content, Requirements, Script, Shader, Target};

pub const SOURCE_NAME: &str = "shader";

/// The options that compile a shader at a model, unless its stage has no such model.
fn options(stage: Stage, model: Model, requirements: &Requirements) -> Option<Options> {
    let mut options = Options::new(Profile::new(stage, model).to_string().parse().ok()?);
    for option in &requirements.options {
        match option.as_str() {
            "row-major" => options.matrix_packing = MatrixPacking::RowMajor,
            "column-major" => options.matrix_packing = MatrixPacking::ColumnMajor,
            // fxc refuses /Gec at 5.1.
            "backcompat" if model < Model::V5_1 => options.dialect = Dialect::BackwardsCompatible,
            "unbounded-descriptor-arrays" => options.unbounded_descriptor_tables = true,
            "relaxed" => options.relaxed = true,
            _ => {}
        }
    }
    if let Some(layout) = requirements.vulkan_layout() {
        (options.target, options.spirv.layout) = (hlslc::Target::SpirV, layout);
    }
    Some(options)
}

/// The command line for a shader of Shader Model 6.
pub fn dxc_words(profile: Profile, requirements: &Requirements, target: Target) -> Vec<String> {
    let has = |option| requirements.options.iter().any(|it| it == option);
    let layout = match requirements.vulkan_layout() {
        None => {
            "-fvk-use-dx-layout -fvk-use-dx-position-w -fvk-support-nonzero-base-vertex -fvk-support-nonzero-base-instance"
        }
        Some(BufferLayout::Gl) => "-fvk-use-gl-layout",
        Some(BufferLayout::Scalar) => "-fvk-use-scalar-layout",
        Some(BufferLayout::Direct3D) => "-fvk-use-dx-layout",
        Some(_) => "",
    };
    let switches = [
        ("-Zpr", has("row-major")),
        ("-Zpc", has("column-major")),
        ("-enable-16bit-types", requirements.capabilities.contains(&Capability::Native16Bit)),
    ];
    let line = match target {
        Target::Dxil => format!("-T {profile}"),
        _ if profile.stage.makes_meshes() => format!("-T {profile} -spirv -fspv-target-env=vulkan1.3 {layout}"),
        _ => format!("-T {profile} -spirv -fspv-target-env=vulkan1.1 {layout}"),
    };
    let words = line.split_whitespace().chain(switches.iter().filter(|(_, is_on)| *is_on).map(|(name, _)| *name));
    words.map(String::from).chain(requirements.flags.iter().cloned()).collect()
}

/// A shader's bytecode or, with options for that, its SPIR-V.
pub fn output(
    shader: &Shader,
    model: Model,
    requirements: &Requirements,
    spirv: Option<&SpirvOptions>,
) -> Result<Vec<u8>> {
    let text = match &shader.code {
        Code::Source(text) => text,
        Code::Bytecode(bytes) => return Ok(bytes.clone()),
    };
    let profile = Profile::new(shader.stage, model);
    let mut options =
        options(shader.stage, model, requirements).ok_or_else(|| format!("there is no profile {profile}"))?;
    if let Some(spirv) = spirv {
        (options.target, options.spirv) = (hlslc::Target::SpirV, spirv.clone());
    }
    let output = hlslc::compile(Source::new(SOURCE_NAME, text), &options);
    Ok(output.map_err(|error| format!("the {profile} shader does not compile:\n{error}"))?.bytes)
}

/// Checks each shader's `fail` mark and each `[preproc]` section. It needs no device. `dxc` serves Shader Model 6.
pub fn check_verdicts(script: &Script, target: Target, dxc: &Dxc) -> Vec<Outcome> {
    let mut requirements = &Requirements::default();
    let mut outcomes = Vec::new();
    for section in &script.sections {
        let verdict = match &section.content {
            Content::Require(next) => {
                requirements = next;
                continue;
            }
            Content::Malformed { failure, .. } => Some(Err(failure.message.clone())),
            Content::Shader(shader) => check_shader(shader, target, requirements, dxc),
            Content::Preprocess { text, must_fail } => Some(check_preprocessor(text, *must_fail, target)),
            _ => continue,
        };
        outcomes.push(match verdict {
            None => Outcome::Skipped,
            Some(Ok(())) => Outcome::Passed,
            Some(Err(message)) => Outcome::Failed(vec![Failure::new(section.line, message)]),
        });
    }
    outcomes
}

fn check_shader(shader: &Shader, target: Target, requirements: &Requirements, dxc: &Dxc) -> Option<Result<(), String>> {
    let (Code::Source(text), model) = (&shader.code, requirements.lowest_model(target)?) else { return None };
    if shader.not_implemented.holds_for(model) {
        return None;
    }
    let (options, profile) = (options(shader.stage, model, requirements)?, Profile::new(shader.stage, model));
    let result = match target {
        Target::Model6 | Target::Dxil => dxc.compile(&[(SOURCE_NAME, text)], &dxc_words(profile, requirements, target)),
        _ => plain(hlslc::compile(Source::new(SOURCE_NAME, text), &options)),
    };
    Some(judge(result, shader.fails.holds_for(model)).map(drop))
}

fn check_preprocessor(text: &str, must_fail: bool, target: Target) -> Result<(), String> {
    let result = match target {
        Target::Model6 | Target::Dxil => Dxc::Own.compile(&[(SOURCE_NAME, text)], &["-P".into()]),
        _ => plain(hlslc::preprocess(Source::new(SOURCE_NAME, text))),
    };
    let Some(output) = judge(result, must_fail)? else { return Ok(()) };
    let output = String::from_utf8_lossy(&output);
    if output.contains("pass") && !output.contains("fail") {
        Ok(())
    } else {
        Err(format!("the output must hold 'pass' and not 'fail', but is:\n{output}"))
    }
}

fn plain(result: Result<hlslc::Output, hlslc::Error>) -> Result<Vec<u8>, String> {
    result.map(|output| output.bytes).map_err(|error| error.to_string())
}

fn judge(result: Result<Vec<u8>, String>, must_fail: bool) -> Result<Option<Vec<u8>>, String> {
    use hlslc_diagnostics::Code;
    let is_ours = |messages: &str| {
        [Code::NOT_BUILT, Code::INTERNAL].iter().any(|it| messages.contains(&format!("error X{}", it.0)))
    };
    match result {
        Ok(_) if must_fail => Err("it must be refused, but compiles".into()),
        Ok(bytes) => Ok(Some(bytes)),
        Err(messages) if must_fail && !is_ours(&messages) => Ok(None),
        Err(messages) => Err(format!("it does not compile:\n{messages}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str) -> Vec<Outcome> {
        check_verdicts(&Script::parse(text), Target::Dxbc, &Dxc::Own)
    }

    #[test]
    fn a_fail_mark_holds_for_the_models_that_it_names() {
        let outcomes = check("[pixel shader fail(sm>=4)]\n?\n[pixel shader fail(sm<4)]\n?\n[hull shader]\n?");
        assert!(matches!(outcomes[..], [Outcome::Passed, Outcome::Failed(_), Outcome::Skipped]));
    }

    #[test]
    fn preprocessed_text_must_pass_and_not_fail() {
        let outcomes = check("[preproc]\npass\n[preproc]\npass fail\n[preproc fail]\n#error");
        assert!(matches!(outcomes[..], [Outcome::Passed, Outcome::Failed(_), Outcome::Passed]));
    }
}
