//! Functions and methods: their signatures, overloads and bodies.

use hlslc_syntax::Special;
use hlslc_syntax::ast::{self, Name};
use smallvec::SmallVec;

use super::{register, variable};
use crate::builtins::modifier::Position;
use crate::check::{Checker, attribute, expression, specifier, statement};
use crate::names::{Binding, Definition, NameKind, SpaceId};
use crate::overload::function::charge;
use crate::report::{Checked, message};
use crate::tree::{Annotated, Function, FunctionId, Modifiers, Storage, Variable, VariableId};
use crate::types::{Contents, StructId, TypeId};

/// A function at the level of a file or namespace, perhaps a method defined outside its struct.
pub fn declare_and_define(cx: &mut Checker, declared: &ast::Function) {
    let outer = cx.scopes.space();
    let id = if declared.qualifier.is_empty() { declare(cx, declared, None) } else { declare_qualified(cx, declared) };
    match id {
        Ok(id) => define(cx, id, declared),
        Err(reported) => cx.declare_invalid(declared.name, NameKind::Function, reported),
    }
    cx.scopes.enter(outer);
}

/// Enters the namespace or struct that the name leads to, and finds the prototype there.
fn declare_qualified(cx: &mut Checker, declared: &ast::Function) -> Checked<FunctionId> {
    let space = cx.find_space(&cx.ast[declared.qualifier])?;
    cx.scopes.enter(space);
    let owner = cx.scopes.current_struct();
    let mut function = signature(cx, declared, owner)?;
    let Some(prototype) = find_prototype(cx, &function, declared)? else {
        let is_declared = latest_overload(cx, &function, cx.scopes.space()).is_some();
        return cx
            .fail_at(declared.name, if is_declared { message::no_matching_prototype } else { message::no_prototype });
    };
    if !cx.build.program[prototype].has_this && function.has_this {
        let parameters: SmallVec<[_; 8]> = cx.build.program[function.parameters][1..].into();
        (function.parameters, function.has_this) = (cx.build.program.variable_lists.add(parameters), false);
    }
    redeclare(cx, prototype, function, declared)
}

/// Adds a function to the current scope, or to the struct whose space is current.
pub fn declare(cx: &mut Checker, declared: &ast::Function, owner: Option<StructId>) -> Checked<FunctionId> {
    let (name, function) = (declared.name, signature(cx, declared, owner)?);
    if let Some(prototype) = find_prototype(cx, &function, declared)? {
        return redeclare(cx, prototype, function, declared);
    }
    let is_taken = owner.is_none() && cx.scopes.declared_here(name.symbol, NameKind::Value).is_some();
    cx.forbid_at(is_taken, name, message::redefinition)?;
    cx.object_if_taken(name, &[NameKind::Type]);
    let is_field = |owner| cx.scopes.own_member(cx.scopes.space_of(owner), name.symbol, NameKind::Value).is_some();
    cx.build.object_at(owner.is_some_and(is_field), name, message::name_of_another_kind);
    let earlier = latest_overload(cx, &function, cx.scopes.space());
    let id = cx.build.program.functions.push(function);
    cx.scopes.add_function(id, earlier);
    match cx.scopes.space() {
        Some(space) => cx.declare_member(space, name, NameKind::Function, Binding::Function(id)),
        None => cx.declare(name, NameKind::Function, Binding::Function(id)),
    }
    attribute::vulkan(cx, declared.attributes, Annotated::Return(id))?;
    Ok(id)
}

fn latest_overload(cx: &Checker, function: &Function, space: Option<SpaceId>) -> Option<FunctionId> {
    let binding = match space {
        Some(space) => cx.scopes.own_member(space, function.name, NameKind::Function),
        None => cx.scopes.global(function.name, NameKind::Function).map(|definition| definition.binding),
    };
    if let Some(Binding::Function(latest)) = binding { Some(latest) } else { None }
}

/// Functions that differ only in their parameters' modifiers are overloads, but a prototype may leave those out.
fn find_prototype(cx: &mut Checker, function: &Function, declared: &ast::Function) -> Checked<Option<FunctionId>> {
    let Some(latest) = latest_overload(cx, function, cx.scopes.space()) else { return Ok(None) };
    charge(&mut cx.build.report, &cx.scopes, latest, function.parameters.len(), function.location)?;
    let program = &cx.build.program;
    let alike = || cx.scopes.overloads(latest).filter(|&other| program.have_same_parameters(function, &program[other]));
    let modifiers = |function| program.written_parameters(function).iter().map(|&it| program[it].modifiers);
    let is_same = |&other: &FunctionId| modifiers(function).eq(modifiers(&program[other]));
    let has_prototype = |&other: &FunctionId| program[other].body.is_none() || declared.body.is_none();
    Ok(alike().find(is_same).or_else(|| alike().find(has_prototype)))
}

/// Merges a later declaration into the first. A definition's names and semantics replace the prototype's.
fn redeclare(cx: &mut Checker, id: FunctionId, mut new: Function, declared: &ast::Function) -> Checked<FunctionId> {
    let old = cx.build.program[id];
    cx.forbid_at(old.body.is_some() && declared.body.is_some(), declared.name, message::redefinition)?;
    let differs = old.return_type != new.return_type && old.body.is_none();
    cx.forbid_at(differs, declared.name, message::result_differs_from_prototype)?;
    for position in 0..old.parameters.len().min(new.parameters.len()) {
        let (first, later) = (cx.build.program[old.parameters][position], cx.build.program[new.parameters][position]);
        let default = cx.build.program[first].initializer;
        let is_late = default.is_none() && cx.build.program[later].initializer.is_some();
        cx.forbid_at(is_late, declared.name, message::late_default)?;
        let is_repeated = old.body.is_none() && cx.build.program[later].initializer.is_some();
        cx.build.object_at(is_repeated, declared.name, message::repeated_default_argument);
        cx.build.program.variables[later].initializer = default;
    }
    // Of two attributes of one name, the earlier counts.
    let attributes = [&cx.build.program[old.attributes], &cx.build.program[new.attributes]].concat();
    new.attributes = cx.build.program.attributes.add(attributes);
    cx.build.program.functions[id].attributes = new.attributes;
    if declared.body.is_some() {
        cx.build.program.functions[id] = new;
        cx.announce(Definition { name: declared.name, binding: Binding::Function(id) });
        attribute::vulkan(cx, declared.attributes, Annotated::Return(id))?;
    }
    Ok(id)
}

fn signature(cx: &mut Checker, declared: &ast::Function, owner: Option<StructId>) -> Checked<Function> {
    let (name, location) = (declared.name.symbol, declared.name.location);
    let result = specifier::resolve(cx, declared.result)?;
    let return_modifiers = variable::modifiers(&mut cx.build, Position::Result, result.modifiers, declared.name)?;
    let return_semantic = variable::semantic(&mut cx.build, &declared.bindings);
    variable::forbid_pack_offset(&mut cx.build.report, &declared.bindings)?;
    cx.forbid_at(result.ty == TypeId::VOID && return_semantic.is_some(), declared.name, message::void_semantic)?;
    let mut parameters = SmallVec::<[VariableId; 8]>::new();
    if let Some(owner) = owner
        && !result.modifiers.contains(Modifiers::STATIC)
    {
        let this = Variable::local(Special::This.symbol(), cx.build.program.types.structs[owner].ty, location);
        let this = Variable { storage: Storage::Parameter, modifiers: Modifiers::IN | Modifiers::OUT, ..this };
        parameters.push(cx.build.program.variables.push(this));
    }
    let has_this = !parameters.is_empty();
    let mut needs_default = false;
    for written in &cx.ast[declared.parameters] {
        let id = parameter(cx, written)?;
        let has_default = cx.build.program[id].initializer.is_some();
        cx.forbid_at(needs_default && !has_default, written.variable.name, message::missing_default)?;
        needs_default = has_default;
        parameters.push(id);
    }
    let is_precise = |modifiers: Modifiers| modifiers.contains(Modifiers::PRECISE);
    Ok(Function {
        owner,
        has_this,
        is_exported: result.modifiers.contains(Modifiers::EXPORT),
        return_majority: result.majority.unwrap_or(cx.build.options.majority),
        return_modifiers,
        return_semantic,
        mentions_precise: is_precise(return_modifiers)
            || parameters.iter().any(|&id| is_precise(cx.build.program[id].modifiers)),
        parameters: cx.build.program.variable_lists.add(parameters),
        attributes: attribute::of_function(cx, declared.attributes)?,
        ..Function::new(name, result.ty, location)
    })
}

fn parameter(cx: &mut Checker, written: &ast::Parameter) -> Checked<VariableId> {
    let (declared, name) = (&written.variable, written.variable.name);
    let specified = specifier::resolve(cx, written.specifier)?;
    let mut modifiers = variable::modifiers(&mut cx.build, Position::Parameter, specified.modifiers, name)?;
    if !modifiers.contains(Modifiers::OUT) {
        modifiers |= Modifiers::IN;
    }
    let ty = specifier::with_dimensions(cx, specified.ty, declared.dimensions)?;
    cx.forbid_at(ty == TypeId::VOID, name, message::void_parameter)?;
    variable::forbid_pack_offset(&mut cx.build.report, &declared.bindings)?;
    if modifiers.contains(Modifiers::OUT) {
        cx.forbid_at(declared.initializer.is_some(), name, message::output_default)?;
        cx.forbid_at(cx.types().contents(ty).contains(Contents::INTERFACES), name, message::interface_output)?;
    }
    let initializer = declared.initializer.map(|value| expression::initializer(cx, value, ty)).transpose()?;
    initializer.map(|value| variable::check_is_literal(&mut cx.build, value, name)).transpose()?;
    let initializer = initializer.map(|value| cx.build.as_constant(value).unwrap_or(value));
    let reservations = register::check(cx, declared.bindings.registers)?;
    let plain = variable::new_variable(&mut cx.build, specified, declared);
    let variable = Variable { ty, storage: Storage::Parameter, modifiers, reservations, initializer, ..plain };
    let id = cx.build.program.variables.push(variable);
    attribute::vulkan(cx, written.attributes, Annotated::Variable(id))?;
    Ok(id)
}

/// Checks the body of a declared function, if this declaration has one.
pub fn define(cx: &mut Checker, id: FunctionId, declared: &ast::Function) {
    let Some(body) = declared.body else { return };
    let parameters = cx.build.program[id].parameters;
    let (outer, writes) =
        (cx.build.body.enter_function(&cx.build.program, id), cx.build.writes.mark(&cx.build.program));
    let scope = cx.scopes.open_block();
    for position in 0..parameters.len() {
        let parameter = cx.build.program[parameters][position];
        let Variable { name, location, .. } = cx.build.program[parameter];
        if cx.scopes.declared_here(name, NameKind::Value).is_some() {
            cx.build.report.error(message::redefinition(location, &cx.ast[name]));
        }
        cx.declare(Name { symbol: name, location }, NameKind::Value, Binding::Variable(parameter));
    }
    let block = match cx.ast[body].kind {
        ast::StatementKind::Block(statements) => statement::block(cx, &cx.ast[statements]),
        _ => statement::block(cx, &[body]),
    };
    cx.close_block(scope, body);
    cx.build.writes.end_function(&mut cx.build.program, id, writes);
    cx.build.body.leave_function(&mut cx.build.program, id, block, outer);
}
