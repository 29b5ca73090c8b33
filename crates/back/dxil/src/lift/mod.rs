//! Lifts DXIL, whoever wrote it.
//!
//! `graph` decides where each block goes, and `flow` builds the constructs and the phis. `statement` lifts LLVM's own
//! instructions, and hands each call of an operation to the module for its kind. The result computes bit for bit what the
//! code does, with 32 bits for floats of minimum precision and 16 for such integers.

mod arithmetic;
mod buffers;
mod call;
mod context;
mod convert;
mod declared;
mod flow;
mod graph;
mod handles;
mod link;
mod mesh;
mod passing;
mod search;
mod statement;
mod textures;
mod variables;
mod varyings;
mod waves;

use std::hash::BuildHasher;

use hlslc_base::limits::ELABORATED_CARRIES;
use hlslc_container::{ReadError, Result, present, require};
use hlslc_ir::{Body, Builder, Module, Phase, Purpose, Rules, check_carries, verify};
use hlslc_target::Features;
use rustc_hash::FxBuildHasher;

use self::context::Context;
use self::declared::Declared;
use self::flow::TOO_MANY_CARRIES;
use crate::description::{Description, Range};
use crate::parts::{Defined, Entries, Program};

/// Each range of registers becomes one resource, and so does a heap for each type that it is read as.
pub fn lift(program: &Program, purpose: Purpose) -> Result<Module> {
    let entries = program.entries.ok_or(ReadError::Missing("shader, but a library"))?;
    lift_entries((program, &program.description, entries), purpose)
}

/// A member of a library has all its resources. For a comparison, one that has no register gets one that its name decides.
pub fn lift_member(program: &Program, member: &Defined, purpose: Purpose) -> Result<Module> {
    if program.module.globals().any(|(_, global)| &program.module[global.name] == "llvm.global_ctors") {
        return Err(ReadError::NotBuilt("lifting a library with a function that initializes its static variables"));
    }
    let Description { ranges, structs, flags, .. } = &program.description;
    let mut description =
        Description { ranges: ranges.clone(), structs: structs.clone(), ..member.description.clone() };
    description.flags |= *flags;
    for range in
        description.ranges.iter_mut().filter(|it| it.first == Range::UNBOUND && purpose != Purpose::Translation)
    {
        range.first = FxBuildHasher.hash_one(&range.name) as u32 / 2;
    }
    lift_entries((program, &description, member.entries), purpose)
}

type Subject<'a> = (&'a Program, &'a Description, Entries);

fn lift_entries(program: Subject<'_>, purpose: Purpose) -> Result<Module> {
    // The rules of a builder trust their operands, so the code is first built as it stands, and verified.
    let verbatim = build(program, purpose, Rules::Verbatim)?;
    let is_sound = verbatim.bodies.iter().all(|body| verify(&body.function, Features::all()).is_ok());
    require(is_sound, "an operand has the wrong type")?;
    let mut module =
        if purpose.rules() == Rules::Verbatim { verbatim } else { build(program, purpose, purpose.rules())? };
    let reads_quads = |body: &Body| body.function.values().any(|value| body.function[value].op.reads_quad());
    module.interface.properties.asks_for_quads = module.bodies.iter().any(reads_quads);
    module.add_pass_through();
    Ok(module)
}

fn build(
    (Program { module, library, .. }, description, entries): Subject<'_>,
    purpose: Purpose,
    rules: Rules,
) -> Result<Module> {
    let (mut declared, mut bodies) = (Declared::new(description, purpose)?, Vec::new());
    for (phase, entry) in [(Phase::Main, Some(entries.main)), (Phase::PatchConstant, entries.patch_constants)] {
        let Some(entry) = entry else { continue };
        let mut cx = Context::new(module, library, declared, Builder::new(rules, 2 * module.value_count()));
        for (value, _) in module.globals().filter(|(_, global)| !global.constant && global.initializer.is_some()) {
            cx.held(value)?;
        }
        link::enter(&mut cx, entry)?;
        flow::lift(&mut cx, entry)?;
        let function =
            cx.slots.finish(cx.builder, ELABORATED_CARRIES).filter(|function| check_carries(function).is_ok());
        bodies.push(Body { phase, function: present(function, TOO_MANY_CARRIES)? });
        declared = cx.declared;
    }
    Ok(Module { interface: declared.interface, bodies })
}
