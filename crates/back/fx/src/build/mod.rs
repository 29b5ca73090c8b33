//! From a checked file to an [`Effect`].

mod assignments;
mod constants;
mod context;
mod expression;
mod parameters;
mod reference;
mod shader;
mod types;
mod value;

use hlslc_base::source::Location;
use hlslc_diagnostics::message::effects as message;
use hlslc_diagnostics::message::sema::redefinition;
use hlslc_sema::tree::effect::{self as tree, TechniqueKind};
use hlslc_target::Model;
use rustc_hash::FxHashSet;

pub use self::context::{Checked, Compiler};
use self::context::{Context, Result};
use self::parameters::annotations;
use crate::model::{Effect, Group, Pass, Technique};
use crate::states::Owner;

pub fn build(file: Checked<'_>, compiler: &mut dyn Compiler) -> Result<Effect> {
    let Checked { program, names, model, is_child, allows_slow_operations } = file;
    let (compiled, shaders) = Default::default();
    let cx = &mut Context { program, names, model, is_child, allows_slow_operations, compiler, compiled, shaders };
    let (buffers, parameters) = parameters::all(cx)?;
    Ok(Effect { model, buffers, parameters, groups: groups(cx)? })
}

fn groups(cx: &mut Context<'_>) -> Result<Vec<Group>> {
    let tree = &cx.program.effect;
    let (loose, mut groups) = (techniques(cx, &tree.techniques)?, Vec::<Group>::new());
    if cx.is_direct3d9() && loose.is_empty() {
        return cx.fail(message::no_technique(Location::NONE));
    }
    for group in &tree.groups {
        if group.techniques.is_empty() {
            return cx.fail(message::empty_group(group.location));
        }
        let (name, annotations, techniques) =
            (cx.text(Some(group.name)), annotations(cx, &group.annotations)?, techniques(cx, &group.techniques)?);
        if groups.iter().any(|earlier| earlier.name == name) {
            return cx.fail(redefinition(group.location, name));
        }
        groups.push(Group { name, annotations, techniques });
    }
    let loose = Group { techniques: loose, ..Group::default() };
    if cx.model < Model::V5_0 {
        return Ok(vec![loose]);
    }
    // The techniques outside any group are a group where the first of them stands.
    if let Some(first) = tree.techniques.iter().position(|it| it.kind != TechniqueKind::Direct3d9) {
        groups.insert(tree.groups.partition_point(|group| group.techniques_before <= first), loose);
    }
    Ok(groups)
}

/// Those that are for this format.
fn techniques(cx: &mut Context<'_>, all: &[tree::Technique]) -> Result<Vec<Technique>> {
    let (mut techniques, mut taken) = (Vec::new(), FxHashSet::default());
    for technique in all {
        let is_wanted = match (technique.kind, cx.model) {
            (TechniqueKind::Direct3d11, Model::V2_0) => cx.fail(message::technique_too_new(technique.location))?,
            (TechniqueKind::Direct3d11, model) => model == Model::V5_0,
            (kind, _) => (kind == TechniqueKind::Direct3d9) == cx.is_direct3d9(),
        };
        let name = cx.text(technique.name);
        if !is_wanted {
            continue;
        } else if technique.name.is_some_and(|name| !taken.insert(name)) {
            return cx.fail(redefinition(technique.location, name));
        }
        let mut pass = |pass: &tree::Pass| {
            Ok(Pass {
                name: cx.text(pass.name),
                annotations: annotations(cx, &pass.annotations)?,
                states: assignments::of_block(cx, &pass.states, Owner::Pass)?,
            })
        };
        let passes = technique.passes.iter().map(&mut pass).collect::<Result<_>>()?;
        techniques.push(Technique { name, annotations: annotations(cx, &technique.annotations)?, passes });
    }
    Ok(techniques)
}
