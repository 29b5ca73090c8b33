//! Calls of the source's own functions and methods.

use hlslc_base::id::List;
use hlslc_base::source::Location;
use hlslc_diagnostics::message::sema as message;
use hlslc_syntax::ast::{self, Name};
use smallvec::SmallVec;

use super::overload::{self, Choice};
use super::{method, operator, place};
use crate::check::context::Context;
use crate::check::declaration::find_path;
use crate::check::scope::{Binding, NameKind};
use crate::check::{Checked, conversion, effect, expression, intrinsic};
use crate::tree::{Argument, Direction, ExpressionId, ExpressionKind, FunctionId, Variable};
use crate::types::{TypeId, TypeKind};

pub type Arguments = SmallVec<[ExpressionId; 4]>;

pub fn arguments(cx: &mut Context, written: List<ast::ExpressionId>) -> Checked<Arguments> {
    let mut values = Arguments::new();
    for &argument in &cx.ast[written] {
        values.push(expression::check(cx, argument)?);
    }
    Ok(values)
}

/// The latest overload that a name or a path leads to, and the name.
pub fn find_function(cx: &mut Context, callee: ast::ExpressionId) -> Checked<(Option<FunctionId>, Name)> {
    let ast::Expression { kind, location } = cx.ast[callee];
    let (binding, name) = match kind {
        ast::ExpressionKind::Name(symbol) => (cx.scopes.find(symbol, NameKind::Function), Name { symbol, location }),
        ast::ExpressionKind::Path(path) => find_path(cx, path, NameKind::Function)?,
        _ => return cx.fail(message::function_name_expected(location)),
    };
    match binding {
        Some(Binding::Function(latest)) => Ok((Some(latest), name)),
        Some(Binding::Invalid(reported)) => Err(reported),
        _ => Ok((None, name)),
    }
}

pub fn check(
    cx: &mut Context,
    callee: ast::ExpressionId,
    written: List<ast::ExpressionId>,
    location: Location,
) -> Checked<ExpressionId> {
    if let ast::ExpressionKind::Member { base, member } = cx.ast[callee].kind {
        let object = expression::check(cx, base)?;
        let arguments = arguments(cx, written)?;
        return call_method(cx, object, member, &arguments);
    }
    let (latest, name) = find_function(cx, callee)?;
    let arguments = arguments(cx, written)?;
    call_function(cx, latest, Name { location, ..name }, &arguments)
}

fn call_function(
    cx: &mut Context,
    latest: Option<FunctionId>,
    name: Name,
    arguments: &[ExpressionId],
) -> Checked<ExpressionId> {
    let choice = latest.map_or(Ok(Choice::None), |latest| overload::choose(cx, latest, arguments, name.location))?;
    // The source's own function hides an intrinsic wherever it can take the arguments.
    if matches!(choice, Choice::None)
        && let Some(row) = intrinsic::find(&cx.ast[name.symbol])
    {
        return intrinsic::call(cx, &row, name, arguments);
    }
    if latest.is_none() {
        return effect::builtin_call(cx, name, arguments)
            .unwrap_or_else(|| super::undeclared(cx, name, NameKind::Function));
    }
    let function = chosen(cx, choice, name, arguments)?;
    let this = cx.body.this.filter(|_| cx.program[function].has_this);
    let this = this.map(|this| expression::variable(cx, this, name.location));
    finish(cx, function, this, arguments, name)
}

fn chosen(cx: &mut Context, choice: Choice, name: Name, arguments: &[ExpressionId]) -> Checked<FunctionId> {
    match choice {
        Choice::One(function, _) => Ok(function),
        Choice::Ambiguous(_) => cx.fail_at(name, message::ambiguous_call),
        Choice::None => no_match(cx, name, "function", arguments),
    }
}

#[cold]
pub fn no_match<T>(cx: &mut Context, name: Name, what: &str, arguments: &[ExpressionId]) -> Checked<T> {
    let types: Vec<_> = arguments.iter().map(|&argument| cx.spell(cx.ty(argument))).collect();
    cx.fail(message::no_matching_overload(name.location, &cx.ast[name.symbol], arguments.len(), what, types.join(", ")))
}

fn call_method(
    cx: &mut Context,
    object: ExpressionId,
    name: Name,
    arguments: &[ExpressionId],
) -> Checked<ExpressionId> {
    let object = conversion::open_buffer(cx, object);
    let mut owner = match cx.program.types.kind(cx.ty(object)) {
        TypeKind::Object(ty) => return method::call(cx, object, ty, name, arguments),
        TypeKind::Struct(id) | TypeKind::Interface(id) => Some(id),
        _ => return cx.fail(message::no_methods(name.location, cx.spell(cx.ty(object)))),
    };
    let mut choice = None;
    while let (Some(id), None | Some(Choice::None)) = (owner, &choice) {
        let binding = cx.scopes.own_member(cx.scopes.struct_spaces[id], name.symbol, NameKind::Function);
        if let Some(Binding::Function(latest)) = binding {
            choice = Some(overload::choose(cx, latest, arguments, name.location)?);
        }
        owner = cx.program.types.structs[id].base;
    }
    let Some(choice) = choice else { return method::unknown(cx, object, name) };
    let function = chosen(cx, choice, name, arguments)?;
    finish(cx, function, Some(object), arguments, name)
}

fn this_argument(
    cx: &mut Context,
    function: FunctionId,
    object: Option<ExpressionId>,
    name: Name,
) -> Checked<Argument> {
    let this = cx.program[cx.program[cx.program[function].parameters][0]];
    let Some(object) = object.filter(|&object| conversion::is_implicit(&cx.program.types, cx.ty(object), this.ty))
    else {
        return cx.fail_at(name, message::method_without_instance);
    };
    let value = conversion::convert(cx, object, this.ty);
    let is_interface = matches!(cx.program.types.kind(this.ty), TypeKind::Interface(_));
    let is_place = !is_interface && place::lend(cx, value, cx.program.may_write_this(function));
    Ok(Argument { value, ty: this.ty, direction: if is_place { Direction::InOut } else { Direction::In } })
}

fn finish(
    cx: &mut Context,
    function: FunctionId,
    object: Option<ExpressionId>,
    values: &[ExpressionId],
    name: Name,
) -> Checked<ExpressionId> {
    let (mut arguments, mut copies) = (SmallVec::<[Argument; 8]>::new(), Copies::default());
    let (parameters, has_this) = (cx.program[function].parameters, cx.program[function].has_this);
    if has_this {
        arguments.push(this_argument(cx, function, object, name)?);
    }
    for position in arguments.len()..parameters.len() {
        let Variable { ty, modifiers, initializer, .. } = cx.program[cx.program[parameters][position]];
        let value = values.get(position - usize::from(has_this)).copied().or(initializer);
        let value = value.expect("the chosen overload has defaults for the missing arguments");
        let direction = modifiers.direction();
        let value = if direction == Direction::In { value } else { copies.stand_in(cx, value, direction)? };
        arguments.push(place::argument(cx, value, ty, direction)?);
    }
    cx.writes.call(function, name.location);
    let arguments = cx.program.arguments.add(arguments);
    let call = cx.node(ExpressionKind::Call { function, arguments }, cx.program[function].return_type, name.location);
    copies.around(cx, call)
}

/// An output argument such as `(int4)f` goes through a hidden local, as it is converted twice on the way back.
#[derive(Default)]
struct Copies {
    before: Vec<ExpressionId>,
    after: Vec<ExpressionId>,
}

impl Copies {
    fn stand_in(&mut self, cx: &mut Context, value: ExpressionId, direction: Direction) -> Checked<ExpressionId> {
        let (ExpressionKind::Convert(target), ty, location) =
            (cx.program[value].kind, cx.ty(value), cx.location(value))
        else {
            return Ok(value);
        };
        let is_recast = |place| place::inspect(cx, place).ok().map(|(_, is_recast)| is_recast);
        let is_same_size = cx.components(ty) == cx.components(cx.ty(target));
        if (is_recast(value), is_recast(target)) != (Some(true), Some(false))
            || !is_same_size
            || cx.body.function.is_none()
        {
            return Ok(value);
        }
        let local = place::hidden_local(cx, ty, location);
        if direction == Direction::InOut {
            self.before.push(operator::store(cx, local, value, location)?);
        }
        self.after.push(operator::store(cx, target, local, location)?);
        Ok(local)
    }

    fn around(self, cx: &mut Context, call: ExpressionId) -> Checked<ExpressionId> {
        if self.after.is_empty() {
            return Ok(call);
        }
        let (ty, location) = (cx.ty(call), cx.location(call));
        let (call, result) = if ty == TypeId::VOID {
            (call, None)
        } else {
            let result = place::hidden_local(cx, ty, location);
            (operator::store(cx, result, call, location)?, Some(result))
        };
        let all = cx.program.operands.add(self.before.into_iter().chain([call]).chain(self.after).chain(result));
        Ok(cx.node(ExpressionKind::Sequence(all), ty, location))
    }
}
