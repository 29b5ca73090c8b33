//! What can be stored to.

use hlslc_base::source::Location;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::sema as message;
use hlslc_target::Stage;

use crate::check::context::Context;
use crate::check::{Checked, conversion};
use crate::tree::{
    Argument, Direction, ExpressionId, ExpressionKind, Modifiers, Statement, StatementKind, Variable, VariableId,
    Yields,
};
use crate::types::{ArrayRole, Numeric, ObjectKind, TypeId};

/// The message that says why an expression cannot be stored to.
type Refusal = fn(Location) -> Diagnostic;

/// What holds a place.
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
pub fn inspect(cx: &Context, place: ExpressionId) -> Result<(Root, bool), Refusal> {
    let (root, is_recast) = trace(cx, place)?;
    if let Root::Variable(variable) = root {
        check_variable(cx, variable)?;
    }
    Ok((root, is_recast))
}

pub fn is_writable(cx: &Context, target: ExpressionId) -> bool {
    match (cx.program[target].kind, cx.ty(target).numeric()) {
        (ExpressionKind::Construct(parts), Some(_)) => cx.program[parts].iter().all(|&part| is_writable(cx, part)),
        _ => inspect(cx, target).is_ok(),
    }
}

/// As [`inspect`], whatever the variable's modifiers.
fn trace(cx: &Context, mut place: ExpressionId) -> Result<(Root, bool), Refusal> {
    let (types, mut is_recast) = (&cx.program.types, false);
    loop {
        place = match cx.program[place].kind {
            ExpressionKind::Variable(variable) => return Ok((Root::Variable(variable), is_recast)),
            ExpressionKind::Assign { place, .. } | ExpressionKind::Update { place, yields: Yields::New, .. } => place,
            ExpressionKind::Element { resource, .. } => {
                let kind = types.object(cx.ty(resource)).map(|object| object.kind);
                let is_typed = matches!(kind, Some(ObjectKind::Texture(..)));
                let is_view = kind.and_then(ObjectKind::register_letter) == Some(b'u');
                return if is_view {
                    Ok((Root::Element { is_typed, ty: cx.ty(place) }, is_recast))
                } else {
                    Err(message::const_lvalue)
                };
            }
            ExpressionKind::Index { base, .. }
                if types.array(cx.ty(base)).is_some_and(|a| a.role != ArrayRole::Plain) =>
            {
                return Err(message::const_lvalue);
            }
            ExpressionKind::Field { base, index }
                if types.fields(cx.ty(base))[index as usize].modifiers.contains(Modifiers::CONST) =>
            {
                return Err(message::const_lvalue);
            }
            ExpressionKind::Field { base, .. } | ExpressionKind::Index { base, .. } => base,
            ExpressionKind::Swizzle { base, components } => {
                let picked = components.as_slice();
                if (1..picked.len()).any(|at| picked[..at].contains(&picked[at])) {
                    return Err(message::repeated_component);
                }
                base
            }
            ExpressionKind::Convert(operand) => {
                let (from, to) = (cx.ty(operand), cx.ty(place));
                let grows = types.components(to) > types.components(from);
                match from.numeric().zip(to.numeric()) {
                    Some((from, to)) => is_recast |= from.scalar != to.scalar || grows,
                    None if !grows && conversion::components_match(types, from, to, conversion::component_is_same) => {}
                    None => return Err(message::const_lvalue),
                }
                operand
            }
            _ => return Err(message::const_lvalue),
        };
    }
}

/// What fxc counts as part of an operand's type. Unless two operands agree in it, their result's shape is
/// [rebuilt](crate::types::Shape::rebuilt).
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Qualifier {
    None,
    /// What an operator or a call gives has this too.
    Const,
    Uniform,
}

#[cold]
pub fn qualifier(cx: &Context, operand: ExpressionId) -> Qualifier {
    match trace(cx, operand) {
        Ok((Root::Variable(id), _)) if cx.program[id].is_global_uniform() => Qualifier::Uniform,
        Ok((Root::Variable(id), _)) if cx.program[id].modifiers.contains(Modifiers::CONST) => Qualifier::Const,
        Err(_) if !matches!(cx.program[operand].kind, ExpressionKind::Constant(_)) => Qualifier::Const,
        _ => Qualifier::None,
    }
}

fn check_variable(cx: &Context, id: VariableId) -> Result<(), Refusal> {
    if cx.program[id].modifiers.contains(Modifiers::CONST) {
        Err(message::const_lvalue)
    } else if cx.program[id].is_global_uniform() && !can_write_uniforms(cx) {
        Err(message::uniform_lvalue)
    } else {
        Ok(())
    }
}

fn can_write_uniforms(cx: &Context) -> bool {
    let profile = cx.options.profile;
    cx.options.backwards_compatible || (profile.stage == Stage::Effect && profile.is_direct3d9())
}

fn note_store(cx: &mut Context, variable: VariableId) {
    if cx.state.is_none() {
        cx.program.variables[variable].is_written = true;
        cx.writes.store(variable);
    }
}

/// Whether the object of a method is a place. As in fxc, the method can write to it even if it is `const`.
pub fn lend(cx: &mut Context, object: ExpressionId, may_write: bool) -> bool {
    let Ok((root, false)) = trace(cx, object) else { return false };
    if let Root::Variable(variable) = root
        && may_write
        && (!cx.program[variable].is_global_uniform() || can_write_uniforms(cx))
    {
        note_store(cx, variable);
    }
    true
}

/// Notes that an interface stands for `instance`, and so may write to it.
pub fn refer_to(cx: &mut Context, instance: ExpressionId) {
    let Ok((Root::Variable(variable), _)) = trace(cx, instance) else { return };
    let is_private = !cx.program[variable].is_global_uniform();
    // The default of a uniform is no code.
    let is_code = cx.body.function.is_some() || cx.options.profile.stage != Stage::Effect;
    if is_code && (is_private || cx.program.types.has_writing_method(cx.ty(instance))) {
        note_store(cx, variable);
    }
}

/// Checks that an expression can be stored to, and notes the store. The result has the scalars of what it stores to,
/// whatever casts the expression holds: Direct3D 9 profiles allow those.
pub fn writable(cx: &mut Context, target: ExpressionId) -> Checked<ExpressionId> {
    let location = cx.location(target);
    if let (ExpressionKind::Construct(parts), Some(_)) = (cx.program[target].kind, cx.ty(target).numeric()) {
        let parts = (0..parts.len()).map(|position| writable(cx, cx.program[parts][position]));
        let parts = parts.collect::<Checked<Vec<_>>>()?;
        let parts = cx.program.operands.add(parts);
        return Ok(cx.node(ExpressionKind::Construct(parts), cx.ty(target), location));
    }
    let (root, is_recast) = inspect(cx, target).or_else(|refusal| cx.fail(refusal(location)))?;
    if is_recast && !cx.options.profile.is_direct3d9() {
        return cx.fail(message::recast_lvalue(location));
    }
    match root {
        Root::Variable(variable) => note_store(cx, variable),
        Root::Element { is_typed: true, ty }
            if cx.components(cx.ty(target)) < cx.components(ty) && !cx.options.vulkan =>
        {
            cx.error_if_reached(location, message::partial_typed_store);
        }
        _ => {}
    }
    Ok(if is_recast { without_scalar_casts(cx, target) } else { target })
}

fn without_scalar_casts(cx: &mut Context, place: ExpressionId) -> ExpressionId {
    let (mut kind, location) = (cx.program[place].kind, cx.location(place));
    let (ExpressionKind::Convert(base) | ExpressionKind::Swizzle { base, .. } | ExpressionKind::Index { base, .. }) =
        &mut kind
    else {
        return place;
    };
    let Some(Numeric { shape, .. }) = cx.ty(*base).numeric().and(cx.ty(place).numeric()) else { return place };
    *base = without_scalar_casts(cx, *base);
    let ty = cx.ty(*base).numeric().map_or(cx.ty(place), |base| TypeId::of(base.scalar, shape));
    cx.node(kind, ty, location)
}

/// Whether a value of one type can be passed where the other is written back.
pub fn converts_back(cx: &Context, argument: TypeId, parameter: TypeId) -> bool {
    let types = &cx.program.types;
    types.components(argument) == types.components(parameter)
        && conversion::is_implicit(types, parameter, argument)
        && conversion::is_implicit(types, argument, parameter)
}

/// An argument as a parameter takes it.
#[inline]
pub fn argument(cx: &mut Context, value: ExpressionId, ty: TypeId, direction: Direction) -> Checked<Argument> {
    let value = match direction {
        Direction::In => conversion::implicit(cx, value, ty)?,
        _ if converts_back(cx, cx.ty(value), ty) => writable(cx, value)?,
        _ => {
            let (from, to) = (cx.spell(ty), cx.spell(cx.ty(value)));
            return cx.fail(message::no_output_conversion(cx.location(value), from, to));
        }
    };
    Ok(Argument { value, ty, direction })
}

/// A local that is declared just before the statement at hand.
pub fn hidden_local(cx: &mut Context, ty: TypeId, location: Location) -> ExpressionId {
    let variable = cx.program.variables.push(Variable::local(cx.known.temporary, ty, location));
    cx.statements.push(Statement { kind: StatementKind::Declare(variable), location });
    cx.body.local_uses += 1;
    cx.node(ExpressionKind::Variable(variable), ty, location)
}
