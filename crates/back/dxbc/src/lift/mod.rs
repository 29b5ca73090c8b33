//! Lifts the bytecode of shader models 4.0 to 5.1.
//!
//! Registers have no types, so each lane is a [slot](hlslc_ir::Slots) that holds an integer. An instruction casts what
//! it reads and writes, and casts that meet cancel. Calls are inlined. The module computes bit for bit what the
//! bytecode does, and its interface states every register.

mod arithmetic;
mod context;
mod doubles;
mod flow;
mod interface;
mod memory;
mod operands;
mod resources;
mod structure;
mod texture;
mod varyings;

use hlslc_bytecode::dxbc::{Opcode, Shader};
use hlslc_bytecode::{Result, require};
use hlslc_interface::Signature;
use hlslc_ir::{Body, Module, Phase, Purpose};
use hlslc_target::Stage;

use self::context::{Context, Declared};
use self::structure::{Outline, Section};

/// Each declaration becomes one resource. With class linkage, a constant buffer named `$Linkage` stands for the
/// instances that the application binds.
pub fn lift(shader: &Shader, purpose: Purpose) -> Result<Module> {
    let outline = Outline::of(&shader.program)?;
    let mut declared = Declared::new(shader, purpose)?;
    let sections = |markers: &[Opcode]| -> Vec<&Section<'_>> {
        outline.sections.iter().filter(|section| section.marker.is_some_and(|it| markers.contains(&it))).collect()
    };
    let mut bodies = Vec::new();
    if shader.program.profile.stage == Stage::Hull {
        if let Some(section) = sections(&[Opcode::ControlPointPhase]).first() {
            bodies.push(main(&mut declared, &outline, section)?);
        }
        bodies.push(patch_constants(&mut declared, &outline, &sections(&[Opcode::ForkPhase, Opcode::JoinPhase]))?);
    } else {
        require(outline.sections.len() == 1, "only a hull shader has phases")?;
        bodies.push(main(&mut declared, &outline, &outline.sections[0])?);
    }
    let mut module = Module { interface: declared.interface, bodies };
    module.add_pass_through();
    Ok(module)
}

fn main(declared: &mut Declared, outline: &Outline<'_>, section: &Section<'_>) -> Result<Body> {
    let mut cx = Context::new(declared, outline, Signature::Output)?;
    cx.declare_arrays(section)?;
    flow::block(&mut cx, &section.code)?;
    varyings::finish(&mut cx);
    Ok(Body { phase: Phase::Main, function: cx.finish()? })
}

/// Runs every instance of the fork and join phases, one after another.
fn patch_constants(declared: &mut Declared, outline: &Outline<'_>, sections: &[&Section<'_>]) -> Result<Body> {
    let mut cx = Context::new(declared, outline, Signature::PatchConstant)?;
    for section in sections {
        cx.declare_arrays(section)?;
        for instance in 0..section.instances {
            cx.instance = instance;
            flow::subroutine(&mut cx, &section.code)?;
        }
    }
    varyings::finish(&mut cx);
    Ok(Body { phase: Phase::PatchConstant, function: cx.finish()? })
}
