//! Functions and methods: their signatures, overloads and bodies.

use std::mem::replace;

use hlslc_base::id::List;
use hlslc_diagnostics::message::sema as message;
use hlslc_syntax::ast::{self, Modifiers as Written};
use smallvec::SmallVec;

use super::{Position, buffer, find_space, modifier, redefinition, register, variable};
use crate::check::context::{Body, Context};
use crate::check::scope::{Binding, NameKind, SpaceId};
use crate::check::{Checked, attribute, initializer, specifier, statement};
use crate::tree::{Function, FunctionId, Modifiers, StatementKind, Storage, Variable, VariableId, VulkanTarget};
use crate::types::{Contents, StructId, TypeId};

/// A function at the level of a file or namespace, perhaps a method defined outside its struct.
pub fn declare_and_define(cx: &mut Context, declared: &ast::Function) {
    let outer = cx.scopes.space;
    let id = if declared.qualifier.is_empty() { declare(cx, declared, None) } else { declare_qualified(cx, declared) };
    match id {
        Ok(id) => define(cx, id, declared),
        Err(reported) if cx.scopes.declared_here(declared.name.symbol, NameKind::Function).is_none() => {
            cx.scopes.declare(declared.name.symbol, NameKind::Function, Binding::Invalid(reported));
        }
        Err(_) => {}
    }
    cx.scopes.space = outer;
}

/// Enters the namespace or struct that the name leads to, and finds the prototype there.
fn declare_qualified(cx: &mut Context, declared: &ast::Function) -> Checked<FunctionId> {
    cx.scopes.space = find_space(cx, &cx.ast[declared.qualifier])?;
    let owner = cx.scopes.current_struct();
    let mut function = signature(cx, declared, owner)?;
    let Some(prototype) = find_prototype(cx, &function, declared)? else {
        return cx.fail_at(declared.name, message::no_prototype);
    };
    if !cx.program[prototype].has_this && function.has_this {
        let parameters: SmallVec<[_; 8]> = cx.program[function.parameters][1..].into();
        (function.parameters, function.has_this) = (cx.program.variable_lists.add(parameters), false);
    }
    redeclare(cx, prototype, function, declared)
}

/// Adds a function to the current scope, or to the struct whose space is current.
pub fn declare(cx: &mut Context, declared: &ast::Function, owner: Option<StructId>) -> Checked<FunctionId> {
    let (name, function) = (declared.name, signature(cx, declared, owner)?);
    if let Some(prototype) = find_prototype(cx, &function, declared)? {
        return redeclare(cx, prototype, function, declared);
    }
    if owner.is_none() && cx.scopes.declared_here(name.symbol, NameKind::Value).is_some() {
        return Err(redefinition(cx, name));
    }
    let earlier = latest_overload(cx, &function, cx.scopes.space);
    let id = cx.program.functions.push(function);
    cx.scopes.add_function(earlier);
    match cx.scopes.space {
        Some(space) => cx.scopes.declare_member(space, name.symbol, NameKind::Function, Binding::Function(id)),
        None => cx.scopes.declare(name.symbol, NameKind::Function, Binding::Function(id)),
    }
    attribute::vulkan(cx, declared.attributes, VulkanTarget::Return(id))?;
    Ok(id)
}

fn latest_overload(cx: &Context, function: &Function, space: Option<SpaceId>) -> Option<FunctionId> {
    let binding = match space {
        Some(space) => cx.scopes.own_member(space, function.name, NameKind::Function),
        None => cx.scopes.global(function.name, NameKind::Function),
    };
    if let Some(Binding::Function(latest)) = binding { Some(latest) } else { None }
}

/// Functions that differ only in their parameters' modifiers are overloads, but a prototype may leave those out.
fn find_prototype(cx: &mut Context, function: &Function, declared: &ast::Function) -> Checked<Option<FunctionId>> {
    let Some(latest) = latest_overload(cx, function, cx.scopes.space) else { return Ok(None) };
    cx.spend_on_overloads(latest, function.parameters.len(), function.location)?;
    let program = &cx.program;
    let alike = || cx.scopes.overloads(latest).filter(|&other| program.have_same_parameters(function, &program[other]));
    let modifiers = |function| program.written_parameters(function).iter().map(|&it| program[it].modifiers);
    let is_same = |&other: &FunctionId| modifiers(function).eq(modifiers(&program[other]));
    Ok(alike()
        .find(is_same)
        .or_else(|| alike().find(|&other| program[other].body.is_none() || declared.body.is_none())))
}

/// Merges a later declaration into the first. A definition's names and semantics replace the prototype's.
fn redeclare(cx: &mut Context, id: FunctionId, mut new: Function, declared: &ast::Function) -> Checked<FunctionId> {
    let old = cx.program[id].clone();
    if old.body.is_some() && declared.body.is_some() {
        return Err(redefinition(cx, declared.name));
    }
    if old.return_type != new.return_type && old.body.is_none() {
        return cx.fail_at(declared.name, message::result_differs_from_prototype);
    }
    for position in 0..old.parameters.len().min(new.parameters.len()) {
        let (first, later) = (cx.program[old.parameters][position], cx.program[new.parameters][position]);
        let default = cx.program[first].initializer;
        if default.is_none() && cx.program[later].initializer.is_some() {
            return cx.fail_at(declared.name, message::late_default);
        }
        cx.program.variables[later].initializer = default;
    }
    // Of two attributes of one name, the earlier counts.
    let attributes = [&cx.program[old.attributes], &cx.program[new.attributes]].concat();
    new.attributes = cx.program.attributes.add(attributes);
    cx.program.functions[id].attributes = new.attributes;
    if declared.body.is_some() {
        cx.program.functions[id] = new;
        attribute::vulkan(cx, declared.attributes, VulkanTarget::Return(id))?;
    }
    Ok(id)
}

fn signature(cx: &mut Context, declared: &ast::Function, owner: Option<StructId>) -> Checked<Function> {
    let (name, location) = (declared.name.symbol, declared.name.location);
    let result = specifier::resolve(cx, declared.result)?;
    let return_modifiers = modifier::check(cx, Position::Result, result.modifiers, declared.name)?;
    let return_semantic = variable::semantic(cx, &declared.bindings);
    if let Some(offset) = declared.bindings.pack_offset {
        return buffer::misplaced_pack_offset(cx, offset);
    }
    if result.ty == TypeId::VOID && return_semantic.is_some() {
        return cx.fail_at(declared.name, message::void_semantic);
    }
    let mut parameters = SmallVec::<[VariableId; 8]>::new();
    if let Some(owner) = owner.filter(|_| !result.modifiers.contains(Written::STATIC)) {
        let this = Variable::local(cx.known.this, cx.program.types.structs[owner].ty, location);
        let this = Variable { storage: Storage::Parameter, modifiers: Modifiers::IN | Modifiers::OUT, ..this };
        parameters.push(cx.program.variables.push(this));
    }
    let has_this = !parameters.is_empty();
    let mut needs_default = false;
    for written in &cx.ast[declared.parameters] {
        let id = parameter(cx, written)?;
        let has_default = cx.program[id].initializer.is_some();
        if replace(&mut needs_default, has_default) && !has_default {
            return cx.fail_at(written.variable.name, message::missing_default);
        }
        parameters.push(id);
    }
    let is_precise = |modifiers: Modifiers| modifiers.contains(Modifiers::PRECISE);
    Ok(Function {
        name,
        location,
        owner,
        has_this,
        return_type: result.ty,
        return_majority: result.majority.unwrap_or(cx.options.majority),
        return_modifiers,
        return_semantic,
        body: None,
        returns_early: false,
        mentions_precise: is_precise(return_modifiers)
            || parameters.iter().any(|&id| is_precise(cx.program[id].modifiers)),
        parameters: cx.program.variable_lists.add(parameters),
        callees: List::EMPTY,
        attributes: attribute::of_function(cx, declared.attributes)?,
        requirements: List::EMPTY,
    })
}

fn parameter(cx: &mut Context, written: &ast::Parameter) -> Checked<VariableId> {
    let (declared, name) = (&written.variable, written.variable.name);
    let specified = specifier::resolve(cx, written.specifier)?;
    let mut modifiers = modifier::check(cx, Position::Parameter, specified.modifiers, name)?;
    if !modifiers.contains(Modifiers::OUT) {
        modifiers |= Modifiers::IN;
    }
    let ty = specifier::with_dimensions(cx, specified.ty, declared.dimensions)?;
    if ty == TypeId::VOID {
        return cx.fail_at(name, message::void_parameter);
    }
    if let Some(offset) = declared.bindings.pack_offset {
        return buffer::misplaced_pack_offset(cx, offset);
    }
    if modifiers.contains(Modifiers::OUT) {
        if declared.initializer.is_some() {
            return cx.fail_at(name, message::output_default);
        }
        if cx.program.types.contents(ty).contains(Contents::INTERFACES) {
            return cx.fail_at(name, message::interface_output);
        }
    }
    let initializer = declared.initializer.map(|value| initializer::check(cx, value, ty)).transpose()?;
    initializer.map(|value| variable::check_is_literal(cx, value, name)).transpose()?;
    let initializer = initializer.map(|value| variable::default_value(cx, value).unwrap_or(value));
    let reservations = register::check(cx, declared.bindings.registers)?;
    let plain = variable::new_variable(cx, specified, declared);
    let variable = Variable { ty, storage: Storage::Parameter, modifiers, reservations, initializer, ..plain };
    let id = cx.program.variables.push(variable);
    attribute::vulkan(cx, written.attributes, VulkanTarget::Variable(id))?;
    Ok(id)
}

/// Checks the body of a declared function, if this declaration has one.
pub fn define(cx: &mut Context, id: FunctionId, declared: &ast::Function) {
    let Some(body) = declared.body else { return };
    let parameters = cx.program[id].parameters;
    let this = cx.program[parameters].first().copied().filter(|_| cx.program[id].has_this);
    let outer = replace(&mut cx.body, Body { function: Some(id), this, ..Body::default() });
    let (writes, requirements) = (cx.writes.mark(&cx.program), cx.requirements.len());
    let scope = cx.scopes.open_block();
    for position in 0..parameters.len() {
        let parameter = cx.program[parameters][position];
        let Variable { name, location, .. } = cx.program[parameter];
        if cx.scopes.declared_here(name, NameKind::Value).is_some() {
            cx.error(message::parameter_redefinition(location, &cx.ast[name]));
        }
        cx.scopes.declare(name, NameKind::Value, Binding::Variable(parameter));
    }
    let block = match cx.ast[body].kind {
        ast::StatementKind::Block(statements) => statement::block(cx, &cx.ast[statements]),
        _ => statement::block(cx, &[body]),
    };
    cx.scopes.close_block(scope);
    cx.writes.end_function(&mut cx.program, id, writes);

    let seen = replace(&mut cx.body, outer);
    let ends_in_return = cx.program[block].last().is_some_and(|last| matches!(last.kind, StatementKind::Return(_)));
    let function = &mut cx.program.functions[id];
    function.body = Some(block);
    function.returns_early = seen.returns > u32::from(ends_in_return);
    function.mentions_precise |= seen.mentions_precise;
    function.requirements = cx.program.requirements.add(cx.requirements.drain(requirements..));
}
