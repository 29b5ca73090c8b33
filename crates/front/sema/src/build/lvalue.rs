//! What can be stored to.

use hlslc_base::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_syntax::Special;

use super::Builder;
use crate::report::{Checked, message};
use crate::tree::{
    Direction, ExpressionId, ExpressionKind, FunctionId, Modifiers, Program, StatementKind, Variable, VariableId,
    Yields,
};
use crate::types::conversion::{Qualifier, component_is_same, components_match};
use crate::types::{Field, Numeric, ObjectKind, TypeId};

/// The message that says why an expression cannot be stored to.
type Refusal = fn(Location) -> Diagnostic;

/// What holds an l-value.
#[derive(Clone, Copy)]
pub enum Root {
    Variable(VariableId),
    /// An element of a UAV, with the type of the whole element.
    Element {
        is_typed: bool,
        ty: TypeId,
    },
}

/// The root of an expression that can be stored to, and whether a cast on the way changes its scalars.
pub fn inspect(Builder { program, options, .. }: &Builder, target: ExpressionId) -> Result<(Root, bool), Refusal> {
    match trace(program, target)? {
        (Root::Variable(id), _) if program[id].modifiers.contains(Modifiers::CONST) => Err(message::const_lvalue),
        (Root::Variable(id), _) if program[id].is_global_uniform() && !options.language.uniforms_are_writable => {
            Err(message::uniform_lvalue)
        }
        traced => Ok(traced),
    }
}

pub fn is_writable(build: &Builder, target: ExpressionId) -> bool {
    match (build.program[target].kind, build.ty(target).numeric()) {
        (ExpressionKind::Construct(parts), Some(_)) => {
            build.program[parts].iter().all(|&part| is_writable(build, part))
        }
        (ExpressionKind::BitField { word, .. }, _) => inspect(build, word).is_ok(),
        _ => inspect(build, target).is_ok(),
    }
}

/// The way in which an argument is passed. DXC lets an output take what cannot be written, if that is a resource or the
/// function is a method.
#[inline]
pub fn direction(build: &Builder, function: FunctionId, parameter: VariableId, argument: ExpressionId) -> Direction {
    let (Variable { modifiers, ty, .. }, types) = (&build.program[parameter], &build.program.types);
    let is_only_read = modifiers.contains(Modifiers::OUT)
        && build.options.language.has_dxc_calls
        && (build.program[function].owner.is_some() || types.object(types.innermost(*ty).0).is_some())
        && !is_writable(build, argument);
    if is_only_read { Direction::In } else { modifiers.direction() }
}

/// As [`inspect`], whatever the variable's modifiers.
fn trace(program: &Program, mut target: ExpressionId) -> Result<(Root, bool), Refusal> {
    let (types, mut is_recast) = (&program.types, false);
    let is_const = |field: &Field| field.modifiers.contains(Modifiers::CONST);
    loop {
        target = match program[target].kind {
            ExpressionKind::Variable(variable) => return Ok((Root::Variable(variable), is_recast)),
            ExpressionKind::Assign { place: target, .. }
            | ExpressionKind::Update { place: target, yields: Yields::New, .. } => target,
            ExpressionKind::Element { resource, .. } => {
                let kind = types.object(program.type_of(resource)).map(|object| object.kind);
                let is_typed = matches!(kind, Some(ObjectKind::Texture(..)));
                let is_view = kind.and_then(ObjectKind::register_letter) == Some(b'u');
                let root = Root::Element { is_typed, ty: program.type_of(target) };
                return if is_view { Ok((root, is_recast)) } else { Err(message::const_lvalue) };
            }
            ExpressionKind::Index { base, .. } if !types.is_patch(program[base].ty) => base,
            ExpressionKind::Field { base, index } if !is_const(&types.fields(program[base].ty)[index as usize]) => base,
            ExpressionKind::Swizzle { base, components } => {
                let picked = components.as_slice();
                if (1..picked.len()).any(|at| picked[..at].contains(&picked[at])) {
                    return Err(message::repeated_component);
                }
                base
            }
            ExpressionKind::Convert(operand) => {
                let (from, to) = (program.type_of(operand), program.type_of(target));
                let grows = types.components(to) > types.components(from);
                match from.numeric().zip(to.numeric()) {
                    Some((from, to)) => is_recast |= from.scalar != to.scalar || grows,
                    None if !grows && components_match(types, from, to, component_is_same) => {}
                    None => return Err(message::const_lvalue),
                }
                operand
            }
            _ => return Err(message::const_lvalue),
        };
    }
}

#[cold]
pub fn qualifier(program: &Program, operand: ExpressionId) -> Qualifier {
    match trace(program, operand) {
        Ok((Root::Variable(id), _)) if program[id].is_global_uniform() => Qualifier::Uniform,
        Ok((Root::Variable(id), _)) if program[id].modifiers.contains(Modifiers::CONST) => Qualifier::Const,
        Err(_) if !matches!(program[operand].kind, ExpressionKind::Constant(_)) => Qualifier::Const,
        _ => Qualifier::None,
    }
}

fn note_store(build: &mut Builder, variable: VariableId) {
    if build.body.state.is_none() {
        build.program.variables[variable].is_written = true;
        build.writes.store(variable);
    }
}

/// Whether the object of a method is an l-value. As in fxc, the method can write to it even if it is `const`.
pub fn lend(build: &mut Builder, object: ExpressionId, method: FunctionId) -> bool {
    let Ok((root, false)) = trace(&build.program, object) else { return false };
    if let Root::Variable(variable) = root
        && (!build.program[variable].is_global_uniform() || build.options.language.uniforms_are_writable)
    {
        if build.options.language.has_dxc_calls {
            build.writes.lend(variable, method);
        } else if build.program.may_write_this(method) {
            note_store(build, variable);
        }
    }
    true
}

/// Notes that an interface stands for `instance`, and so may write to it.
pub fn refer_to(build: &mut Builder, instance: ExpressionId) {
    let Ok((Root::Variable(variable), _)) = trace(&build.program, instance) else { return };
    let is_private = !build.program[variable].is_global_uniform();
    // The default of a uniform is no code.
    let is_code = build.body.frame.function.is_some() || !build.options.language.keeps_effects;
    if is_code && (is_private || build.program.types.has_writing_method(build.ty(instance))) {
        note_store(build, variable);
    }
}

/// As [`writable`], for the place of an assignment, which may be a bit field.
#[inline]
pub fn assignable(build: &mut Builder, target: ExpressionId) -> Checked<ExpressionId> {
    match build.program[target].kind {
        ExpressionKind::BitField { word, .. } => writable(build, word).map(|_| target),
        _ => writable(build, target),
    }
}

/// Checks that an expression can be stored to, and notes the store. The result has the scalars of what it stores to,
/// whatever casts the expression holds: Direct3D 9 profiles allow those.
pub fn writable(build: &mut Builder, target: ExpressionId) -> Checked<ExpressionId> {
    let location = build.location(target);
    if let (ExpressionKind::Construct(parts), Some(_)) = (build.program[target].kind, build.ty(target).numeric()) {
        let parts = (0..parts.len()).map(|position| writable(build, build.program[parts][position]));
        let parts = parts.collect::<Checked<Vec<_>>>()?;
        let parts = build.program.operands.add(parts);
        return Ok(build.node(ExpressionKind::Construct(parts), build.ty(target), location));
    }
    let (root, is_recast) = inspect(build, target).or_else(|refusal| build.fail(refusal(location)))?;
    build.forbid(is_recast && !build.options.language.casts_are_lvalues, location, message::recast_lvalue)?;
    match root {
        Root::Variable(variable) => note_store(build, variable),
        Root::Element { is_typed: true, ty }
            if build.components(build.ty(target)) < build.components(ty)
                && !build.options.language.has_partial_typed_stores =>
        {
            build.body.if_reached(location, message::partial_typed_store);
        }
        _ => {}
    }
    Ok(if is_recast { without_scalar_casts(build, target) } else { target })
}

fn without_scalar_casts(build: &mut Builder, target: ExpressionId) -> ExpressionId {
    let (mut kind, location) = (build.program[target].kind, build.location(target));
    let (ExpressionKind::Convert(base) | ExpressionKind::Swizzle { base, .. } | ExpressionKind::Index { base, .. }) =
        &mut kind
    else {
        return target;
    };
    let Some(Numeric { shape, .. }) = build.ty(*base).numeric().and(build.ty(target).numeric()) else { return target };
    *base = without_scalar_casts(build, *base);
    let ty = build.ty(*base).numeric().map_or(build.ty(target), |base| TypeId::of(base.scalar, shape));
    build.node(kind, ty, location)
}

/// A local that is declared just before the statement at hand.
pub fn hidden_local(build: &mut Builder, ty: TypeId, location: Location) -> ExpressionId {
    let variable = build.program.variables.push(Variable::local(Special::Temporary.symbol(), ty, location));
    build.body.push(StatementKind::Declare(variable), location);
    build.body.frame.local_uses += 1;
    build.node(ExpressionKind::Variable(variable), ty, location)
}
