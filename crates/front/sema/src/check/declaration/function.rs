//! Functions and methods: their signatures, overloads and bodies.

use hlslc_base::Location;
use hlslc_syntax::Special;
use hlslc_syntax::ast::{self, Name};
use smallvec::SmallVec;

use super::{register, variable};
use crate::build::{Flow, Frame, composite};
use crate::builtins::modifier::Position;
use crate::check::template::instance;
use crate::check::{Checker, attribute, expression, lookup, specifier, statement};
use crate::names::{Binding, Callee, Definition, NameKind, OverloadId, Specified, Within};
use crate::report::{Checked, message};
use crate::tree::{
    Annotated, Block, Exits, ExpressionKind, Function, FunctionId, Modifiers, Statement, StatementKind, Storage,
    Variable, VariableId,
};
use crate::types::{Contents, Majority, ObjectKind, StructId, TypeId};

/// A function at the level of a file or namespace, perhaps a method defined outside its struct.
pub fn declare_and_define(cx: &mut Checker, declared: &ast::Function) {
    let outer = cx.scopes.space();
    let id = if declared.qualifier.is_empty() { declare(cx, declared, None) } else { declare_qualified(cx, declared) };
    match id {
        Ok(id) => define(cx, id, declared),
        Err(_) if cx.build.report.is_shelved(&id) => {}
        Err(reported) => cx.declare_invalid(declared.name, NameKind::Function, reported),
    }
    cx.scopes.enter(outer);
}

/// Enters the namespace or struct that the name leads to, and finds the prototype there.
fn declare_qualified(cx: &mut Checker, declared: &ast::Function) -> Checked<FunctionId> {
    if let Within::Space(space) = lookup::qualifier(cx, &cx.ast[declared.qualifier])? {
        cx.scopes.enter(space);
    }
    let owner = cx.scopes.current_struct();
    let function = signature(cx, declared, owner)?;
    if function.is_unbuilt {
        return add(cx, function, declared);
    }
    let Some(prototype) = find_prototype(cx, &function, declared)? else {
        let is_declared = latest_overload(cx, declared.name).is_some();
        return cx
            .fail_at(declared.name, if is_declared { message::no_matching_prototype } else { message::no_prototype });
    };
    redeclare(cx, prototype, function, declared)
}

/// Adds a function to the current scope, or to the struct whose space is current.
pub fn declare(cx: &mut Checker, declared: &ast::Function, owner: Option<StructId>) -> Checked<FunctionId> {
    let (name, function) = (declared.name, signature(cx, declared, owner)?);
    if !function.is_unbuilt
        && let Some(prototype) = find_prototype(cx, &function, declared)?
    {
        return redeclare(cx, prototype, function, declared);
    }
    let is_taken = owner.is_none() && cx.scopes.declared_here(name.symbol, NameKind::Value).is_some();
    cx.forbid_at(is_taken, name, message::redefinition)?;
    cx.object_if_taken(name, &[NameKind::Type]);
    let is_field = |owner| cx.scopes.own_member(cx.scopes.space_of(owner), name.symbol, NameKind::Value).is_some();
    cx.build.object_at(owner.is_some_and(is_field), name, message::name_of_another_kind);
    add_overload(cx, name, Callee::Function(cx.build.program.functions.next_id()));
    add(cx, function, declared)
}

/// Adds a function to the program.
pub fn add(cx: &mut Checker, function: Function, declared: &ast::Function) -> Checked<FunctionId> {
    let id = cx.build.program.functions.push(function);
    cx.scopes.add_nested(Binding::Function(id));
    cx.announce(Definition { name: declared.name, binding: Binding::Function(id) });
    if !function.is_unbuilt {
        attribute::vulkan(cx, declared.attributes, Annotated::Return(id))?;
    }
    Ok(id)
}

pub fn add_overload(cx: &mut Checker, name: Name, callee: Callee) {
    let latest = cx.scopes.add_overload(callee, latest_overload(cx, name), false);
    let definition = Definition { name, binding: Binding::Overloads(latest) };
    match cx.scopes.space() {
        Some(space) => cx.scopes.spaces.declare(space, NameKind::Function, definition),
        None => cx.scopes.declare(NameKind::Function, definition),
    }
}

fn latest_overload(cx: &Checker, name: Name) -> Option<OverloadId> {
    cx.scopes.own_overloads(cx.scopes.space(), name.symbol)
}

/// Functions that differ only in their parameters' modifiers are overloads, but a prototype may leave those out.
fn find_prototype(cx: &mut Checker, function: &Function, declared: &ast::Function) -> Checked<Option<FunctionId>> {
    let Some(latest) = latest_overload(cx, declared.name) else { return Ok(None) };
    cx.build.report.spend(cx.scopes.overloads.count(latest) * (1 + function.parameters.len()), function.location)?;
    let program = &cx.build.program;
    let alike = || {
        cx.scopes
            .overloads
            .own_functions(latest)
            .filter(|&other| program.have_same_parameters(function, &program[other]))
    };
    // For fxc the majority of a matrix is one of those.
    let has_majority = |ty: TypeId| !cx.language().has_dxc_calls && ty.numeric().is_some_and(|it| it.shape.is_matrix());
    let of_parameter = |it: &Variable| (it.modifiers, has_majority(it.ty) && it.majority == Majority::Row);
    let modifiers = |function| program.written_parameters(function).iter().map(|&it| of_parameter(&program[it]));
    let is_same = |&other: &FunctionId| modifiers(function).eq(modifiers(&program[other]));
    let has_prototype = |&other: &FunctionId| program[other].body.is_none() || declared.body.is_none();
    Ok(alike().find(is_same).or_else(|| alike().find(has_prototype)))
}

/// Merges a later declaration into the first. A definition's names and semantics replace the prototype's.
pub fn redeclare(cx: &mut Checker, id: FunctionId, mut new: Function, declared: &ast::Function) -> Checked<FunctionId> {
    let old = cx.build.program[id];
    if old.is_unbuilt || new.is_unbuilt {
        cx.build.program.functions[id].is_unbuilt = true;
        return Ok(id);
    }
    cx.forbid_at(
        old.has_this && !new.has_this && cx.language().has_cxx_grammar,
        declared.name,
        message::no_matching_prototype,
    )?;
    // The definition of a static method does not say that it is one.
    if !old.has_this && new.has_this && (!declared.qualifier.is_empty() || cx.language().has_cxx_grammar) {
        let parameters: SmallVec<[_; 8]> = cx.build.program[new.parameters][1..].into();
        (new.parameters, new.has_this) = (cx.build.program.variable_lists.add(parameters), false);
    }
    cx.forbid_at(old.body.is_some() && declared.body.is_some(), declared.name, message::redefinition)?;
    let differs = old.return_type != new.return_type && old.body.is_none();
    cx.forbid_at(differs, declared.name, message::result_differs_from_prototype)?;
    for position in 0..old.parameters.len().min(new.parameters.len()) {
        let (first, later) = (cx.build.program[old.parameters][position], cx.build.program[new.parameters][position]);
        let default = cx.build.program[first].initializer;
        let is_late = default.is_none() && cx.build.program[later].initializer.is_some();
        if is_late && cx.language().has_dxc_calls {
            cx.build.program.variables[first].initializer = cx.build.program[later].initializer;
            continue;
        }
        cx.forbid_at(is_late, declared.name, message::late_default)?;
        let is_repeated = old.body.is_none() && cx.build.program[later].initializer.is_some();
        cx.forbid_at(
            is_repeated && cx.language().has_dxc_calls && !cx.scopes.is_in_template(),
            declared.name,
            message::repeated_default_value,
        )?;
        cx.build.object_at(is_repeated, declared.name, message::repeated_default_argument);
        cx.build.program.variables[later].initializer = default;
    }
    // Of two attributes of one name, the earlier counts.
    let attributes = [&cx.build.program[old.attributes], &cx.build.program[new.attributes]].concat();
    new.attributes = cx.build.program.attributes.add(attributes);
    cx.build.program.functions[id].attributes = new.attributes;
    new.is_internal |= old.is_internal;
    new.is_exported |= old.is_exported && cx.language().has_symbols;
    if declared.body.is_some() {
        cx.build.program.functions[id] = new;
        cx.announce(Definition { name: declared.name, binding: Binding::Function(id) });
        attribute::vulkan(cx, declared.attributes, Annotated::Return(id))?;
    }
    Ok(id)
}

pub fn signature(cx: &mut Checker, declared: &ast::Function, owner: Option<StructId>) -> Checked<Function> {
    let (name, location) = (declared.name.symbol, declared.name.location);
    let mut is_unbuilt = cx.language().has_cxx_grammar && attribute::has_unbuilt(cx, declared.attributes);
    let result = match specifier::resolve_lazily(cx, declared.result) {
        failed if cx.build.report.is_shelved(&failed) => {
            is_unbuilt = true;
            Specified { modifiers: cx.ast[declared.result].modifiers, ..Specified::plain(TypeId::ERROR) }
        }
        result => result?,
    };
    let return_modifiers = variable::modifiers(&mut cx.build, Position::Result, result.modifiers, declared.name)?;
    let return_semantic = variable::semantic(&mut cx.build, &declared.bindings);
    variable::forbid_pack_offset(&mut cx.build.report, &declared.bindings)?;
    let is_idle = result.ty == TypeId::VOID && return_semantic.is_some();
    cx.forbid_at(is_idle && !cx.language().has_dxc_declarations, declared.name, message::void_semantic)?;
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
    let all = &cx.ast[declared.parameters];
    for (position, written) in all.iter().enumerate() {
        let id = match parameter(cx, written, &all[..=position]) {
            failed if cx.build.report.is_shelved(&failed) => {
                is_unbuilt = true;
                stand_in(cx, written)
            }
            id => id?,
        };
        let has_default = cx.build.program[id].initializer.is_some();
        // For DXC an earlier declaration may have given the rest.
        let is_missing = needs_default
            && !has_default
            && !(cx.language().has_dxc_calls && latest_overload(cx, declared.name).is_some());
        cx.forbid_at(is_missing, written.variable.name, message::missing_default)?;
        needs_default = has_default;
        parameters.push(id);
    }
    let is_precise = |modifiers: Modifiers| modifiers.contains(Modifiers::PRECISE);
    Ok(Function {
        owner,
        has_this,
        is_unbuilt,
        is_hidden: result.modifiers.contains(Modifiers::STATIC) && !cx.language().has_dxc_declarations,
        is_internal: result.modifiers.contains(Modifiers::INLINE)
            || cx.scopes.is_in_template()
            || match owner {
                Some(_) => declared.qualifier.is_empty() && declared.body.is_some(),
                None => result.modifiers.contains(Modifiers::STATIC),
            },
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

/// A parameter in place of one that is shelved, so that its function still is among the overloads.
fn stand_in(cx: &mut Checker, written: &ast::Parameter) -> VariableId {
    let Name { symbol, location } = written.variable.name;
    let ty = cx.trial(|cx| {
        let element = specifier::resolve_lazily(cx, written.specifier)?.ty;
        specifier::with_dimensions(cx, element, written.variable.dimensions)
    });
    cx.build.program.variables.push(Variable::local(symbol, ty.unwrap_or(TypeId::ERROR), location))
}

fn parameter(cx: &mut Checker, written: &ast::Parameter, so_far: &[ast::Parameter]) -> Checked<VariableId> {
    /// Those that a message about a default value knows of. All would take quadratic time.
    const NEAREST_PARAMETERS: usize = 8;
    let (declared, name) = (&written.variable, written.variable.name);
    let specified = specifier::resolve_lazily(cx, written.specifier)?;
    let is_only_output = specified.modifiers & Modifiers::INOUT == Modifiers::OUT;
    let idle = if is_only_output && cx.language().has_dxc_declarations { Modifiers::CONST } else { Modifiers::empty() };
    let mut modifiers = variable::modifiers(&mut cx.build, Position::Parameter, specified.modifiers - idle, name)?;
    if !modifiers.contains(Modifiers::OUT) {
        modifiers |= Modifiers::IN;
    }
    let ty = match specifier::with_inner_dimensions(cx, specified.ty, declared.dimensions)? {
        (ty, None) => ty,
        (element, Some(at)) if cx.language().has_dxc_types => composite::unbounded(&mut cx.build, element, at)?,
        (_, Some(at)) => return cx.fail(message::implicit_array(at)),
    };
    cx.forbid_at(ty == TypeId::VOID, name, message::void_parameter)?;
    variable::forbid_pack_offset(&mut cx.build.report, &declared.bindings)?;
    if cx.language().checks_stream_parameters && !modifiers.contains(Modifiers::IN | Modifiers::OUT) {
        let object = cx.types().object(cx.types().innermost(ty).0);
        let is_stream = object.is_some_and(|object| matches!(object.kind, ObjectKind::Stream(_)));
        cx.forbid_at(is_stream && !cx.scopes.is_in_template(), name, message::stream_parameter)?;
    }
    if modifiers.contains(Modifiers::OUT) {
        cx.forbid_at(declared.initializer.is_some() && !cx.language().has_dxc_calls, name, message::output_default)?;
        cx.forbid_at(cx.types().contents(ty).contains(Contents::INTERFACES), name, message::interface_output)?;
    }
    let names = so_far.iter().rev().take(NEAREST_PARAMETERS).map(|it| it.variable.name.symbol);
    let default = |value| cx.default_value(names, |cx| expression::initializer(cx, value, ty));
    let initializer = declared.initializer.map(default).transpose()?;
    if let Some(value) = initializer
        && !cx.language().has_dxc_calls
    {
        variable::check_is_literal(&mut cx.build, value, name)?;
    }
    let initializer = initializer.map(|value| cx.build.as_constant(value).unwrap_or(value));
    let reservations = register::check(cx, declared.bindings.registers)?;
    let modifiers = if cx.language().has_dxc_declarations { modifiers - Modifiers::UNIFORM } else { modifiers };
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
    if cx.language().has_cxx_grammar && complete_signature(cx, id, declared.name).is_err() {
        cx.build.program.functions[id].is_unbuilt = true;
        return;
    }
    let (outer, writes) =
        (cx.build.body.enter_function(&cx.build.program, id), cx.build.writes.mark(&cx.build.program));
    let scope = cx.scopes.open_block();
    for position in 0..parameters.len() {
        let parameter = cx.build.program[parameters][position];
        let Variable { name, location, .. } = cx.build.program[parameter];
        if cx.scopes.declared_here(name, NameKind::Value).is_some() && !cx.ast[name].is_empty() {
            cx.build.report.error(message::redefinition(location, &cx.ast[name]));
        }
        cx.declare(Name { symbol: name, location }, NameKind::Value, Binding::Variable(parameter));
    }
    let mut block = match cx.ast[body].kind {
        ast::StatementKind::Block(statements) => statement::block(cx, &cx.ast[statements]),
        _ => statement::block(cx, &[body]),
    };
    if cx.language().checks_all_returns {
        block = with_last_return(cx, id, block, cx.ast.statement_span(body).last);
    }
    cx.close_block(scope, body);
    cx.build.writes.end_function(&mut cx.build.program, id, writes);
    cx.build.body.leave_function(&mut cx.build.program, id, block, outer);
}

/// Checks that the types of a function which is defined or called have their members.
pub fn complete_signature(cx: &mut Checker, id: FunctionId, name: Name) -> Checked<()> {
    let Function { parameters, return_type, has_this, is_unbuilt, .. } = cx.build.program[id];
    if is_unbuilt && (return_type == TypeId::ERROR || !cx.build.body.frame.is_unevaluated) {
        return Err(cx.build.report.shelve());
    }
    for position in usize::from(has_this)..=parameters.len() {
        let ty = cx.build.program[parameters].get(position).map_or(return_type, |&it| cx.build.program[it].ty);
        instance::complete(cx, ty, name.location)?;
        cx.forbid_at(
            !cx.types().is_complete(ty) && !cx.build.body.frame.is_unevaluated,
            name,
            message::incomplete_type,
        )?;
    }
    Ok(())
}

/// Objects to a body whose end can be reached, if the function has a result. It then returns no value in particular.
fn with_last_return(cx: &mut Checker, id: FunctionId, body: Block, location: Location) -> Block {
    let (program, ty) = (&cx.build.program, cx.build.program[id].return_type);
    let ends_in_return = program[body].last().is_some_and(|last| matches!(last.kind, StatementKind::Return(_)));
    if ty == TypeId::VOID || ends_in_return || !Flow::of(program, body).contains(Flow::END) {
        return body;
    }
    let Frame { has_sure_switch, is_unbuilt, .. } = cx.build.body.frame;
    let may_end = !has_sure_switch && !is_unbuilt && Flow::following_logic(program, body).contains(Flow::END);
    if may_end && cx.build.report.diagnostics().check().is_ok() {
        cx.build.report.object(message::end_without_return(location));
    }
    cx.build.body.jump(Exits::RETURN);
    let last =
        Statement { kind: StatementKind::Return(Some(cx.build.node(ExpressionKind::Null, ty, location))), location };
    let statements = [&cx.build.program[body], &[last]].concat();
    cx.build.program.statements.add(statements)
}
