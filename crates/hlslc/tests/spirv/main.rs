//! The conventions of the SPIR-V, and translation from bytecode. `tests/shaders` runs the code itself.

mod bindings;
mod code;
mod layouts;
mod libraries;
mod meshes;
mod model6;
mod reflection;
mod translation;
mod varyings;
mod waves;
mod widths;

use std::collections::HashMap;
use std::io::Write;
use std::process::Command;

use expect_test::Expect;
use hlslc::{BufferLayout, Options, Output, Source, SpirvOptions, Target, VulkanVersion};
use spirv::{Capability, Decoration, Op};

/// Where `spirv-val` is installed.
fn validate(module: &[u8], options: &SpirvOptions) {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(module).unwrap();
    let environment = match options.environment {
        VulkanVersion::V1_0 => "vulkan1.0",
        VulkanVersion::V1_1 => "vulkan1.1",
        VulkanVersion::V1_1Spirv1_4 => "vulkan1.1spv1.4",
        VulkanVersion::V1_2 => "vulkan1.2",
        _ => "vulkan1.3",
    };
    let layout = match options.layout {
        BufferLayout::Gl => None,
        BufferLayout::Relaxed => Some("--relax-block-layout"),
        _ => Some("--scalar-block-layout"),
    };
    match Command::new("spirv-val").args(["--target-env", environment]).args(layout).arg(file.path()).output() {
        Ok(output) => assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr)),
        Err(error) => assert!(std::env::var_os("HLSLC_REQUIRE_DEVICE").is_none(), "cannot run spirv-val: {error}"),
    }
}

fn instructions(module: &[u8]) -> Vec<(Op, Vec<u32>)> {
    let mut words = module.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).skip(5);
    let next = || {
        let first = words.next()?;
        Some((Op::from_u32(first & 0xffff)?, words.by_ref().take((first >> 16) as usize - 1).collect()))
    };
    std::iter::from_fn(next).collect()
}

fn count(module: &[u8], wanted: Op) -> usize {
    instructions(module).iter().filter(|(op, _)| *op == wanted).count()
}

/// One operand of each instruction of a kind.
fn operands(module: &[u8], wanted: Op, position: usize) -> Vec<u32> {
    instructions(module).into_iter().filter(|(op, _)| *op == wanted).map(|(_, operands)| operands[position]).collect()
}

fn has_capability(module: &[u8], capability: Capability) -> bool {
    operands(module, Op::Capability, 0).contains(&(capability as u32))
}

fn text(words: &[u32]) -> String {
    words.iter().flat_map(|word| word.to_le_bytes()).filter(|&byte| byte != 0).map(char::from).collect()
}

fn output(profile: &str, text: &str, set: impl Fn(&mut Options)) -> Result<Output, hlslc::Error> {
    let mut options = Options::new(profile.parse().unwrap());
    options.target = Target::SpirV;
    set(&mut options);
    let output = hlslc::compile(Source::new("a.hlsl", text), &options)?;
    validate(&output.bytes, &options.spirv);
    Ok(output)
}

fn compile(profile: &str, text: &str, set: fn(&mut SpirvOptions)) -> Result<Vec<u8>, hlslc::Error> {
    Ok(output(profile, text, |options| set(&mut options.spirv))?.bytes)
}

/// Each of these decorations, by the name of what has it. Set 0 goes without saying.
fn decorations(module: &[u8], wanted: &[Decoration]) -> String {
    let (mut names, mut lines) = (HashMap::new(), Vec::new());
    for (op, operands) in instructions(module) {
        let decoration = operands.get(1).copied().and_then(Decoration::from_u32).filter(|it| wanted.contains(it));
        let value = match (op, decoration) {
            (Op::Name, _) => {
                names.insert(operands[0], text(&operands[1..]));
                continue;
            }
            (Op::Decorate, Some(Decoration::DescriptorSet)) if operands[2] == 0 => continue,
            (Op::Decorate, Some(_)) => operands.get(2).map_or(String::new(), u32::to_string),
            (Op::DecorateString, Some(_)) => text(&operands[2..]),
            (Op::DecorateId, Some(_)) => names[&operands[2]].clone(),
            _ => continue,
        };
        let name = names.get(&operands[0]).map_or("a value", String::as_str);
        lines.push(format!("{name} {:?} {value}", decoration.unwrap()).trim_end().to_owned());
    }
    lines.sort();
    lines.join("\n")
}

/// Where each named thing is placed.
fn places(module: &[u8]) -> String {
    use Decoration::{Binding, Component, DescriptorSet, Index, InputAttachmentIndex, Location, SpecId};
    decorations(module, &[Binding, Component, DescriptorSet, Index, InputAttachmentIndex, Location, SpecId])
}

/// The warnings and the places, or the errors.
fn check(profile: &str, text: &str, set: fn(&mut SpirvOptions), expected: Expect) {
    let describe = |output: Output| {
        output.warnings.iter().map(|it| format!("{it}\n")).collect::<String>() + &places(&output.bytes)
    };
    let result = output(profile, text, |options| set(&mut options.spirv));
    expected.assert_eq(&result.map_or_else(|error| error.to_string(), describe));
}
