//! Globals, locals and statics.

use hlslc_base::List;
use hlslc_syntax::Special;
use hlslc_syntax::ast::{self, Name};

use super::{subobject, uniform};
use crate::build::Builder;
use crate::builtins::modifier::{self, Position};
use crate::check::{Checker, attribute, effect, expression, lookup, specifier};
use crate::names::{Binding, NameKind, Specified, Within};
use crate::options::Options;
use crate::report::{Checked, Reporter, message};
use crate::tree::{
    Annotated, Arm, Block, BranchHint, ExpressionId, ExpressionKind, Modifiers, Semantic, Statement, StatementKind,
    Storage, Variable, VariableId,
};
use crate::types::conversion::buffer_contents;
use crate::types::{Contents, ObjectKind, ScalarType, TypeId};

pub fn declare(
    cx: &mut Checker,
    position: Position,
    attributes: List<ast::Attribute>,
    specified: Specified,
    declared: &ast::Variable,
) -> Checked<()> {
    let modifiers = modifiers(&mut cx.build, position, specified.modifiers, declared.name)?;
    if specified.ty == TypeId::VOID {
        // fxc lets a local be declared so, though not be used.
        if position == Position::Local && declared.initializer.is_none() {
            return Ok(());
        }
        return cx.fail_at(declared.name, message::void_variable);
    }
    if !declared.qualifier.is_empty() {
        return define_static_member(cx, specified, declared);
    }
    if cx.language().has_cxx_grammar {
        if attribute::has_unbuilt(cx, attributes) {
            return Err(cx.build.report.shelve());
        }
        if let Some(row) = subobject::row(cx, specified.ty) {
            return subobject::declare(cx, row, position, declared);
        }
        let is_member = position == Position::Global && cx.scopes.current_struct().is_some();
        cx.forbid_at(!is_member && !cx.types().is_complete(specified.ty), declared.name, message::incomplete_type)?;
        cx.forbid_at(declared.bindings.width.is_some(), declared.name, message::misplaced_bit_field)?;
    }
    if cx.language().has_dxc_declarations
        && cx.types().object(specified.ty).is_some_and(|it| it.kind == ObjectKind::String)
    {
        return name_string(cx, declared);
    }
    let variable = Variable { modifiers, ..new_variable(&mut cx.build, specified, declared) };
    let is_static = specified.modifiers.contains(Modifiers::STATIC);
    if position == Position::Global {
        check_global(cx, specified, declared);
    }
    let id = match position {
        Position::Global if specified.modifiers.contains(Modifiers::GROUPSHARED) => {
            group_shared(cx, variable, declared)?
        }
        Position::Global if is_static => {
            private(cx, Variable { storage: Storage::Static, ..variable }, declared, position)?
        }
        Position::Global => uniform::declare(cx, variable, declared, attributes)?,
        _ => {
            cx.forbid_at(!declared.annotations.is_empty(), declared.name, message::local_annotations)?;
            cx.forbid_at(declared.bindings.semantic.is_some(), declared.name, message::local_semantic)?;
            cx.build.object_at(!declared.bindings.registers.is_empty(), declared.name, message::local_register);
            forbid_pack_offset(&mut cx.build.report, &declared.bindings)?;
            let storage = if is_static { Storage::StaticLocal } else { Storage::Local };
            private(cx, Variable { storage, ..variable }, declared, position)?
        }
    };
    attribute::vulkan(cx, attributes, Annotated::Variable(id))
}

/// To DXC a `string` is only a name for its literal.
fn name_string(cx: &mut Checker, declared: &ast::Variable) -> Checked<()> {
    let value = declared.initializer.map(|value| expression::check(cx, value)).transpose()?;
    match value {
        Some(value)
            if declared.dimensions.is_empty() && matches!(cx.build.program[value].kind, ExpressionKind::String(_)) =>
        {
            cx.declare(declared.name, NameKind::Value, Binding::Constant(value));
            Ok(())
        }
        Some(_) => cx.fail_at(declared.name, message::initializer_not_literal),
        None => cx.fail_at(declared.name, message::missing_initializer),
    }
}

/// What fxc minds in a global of any storage.
fn check_global(cx: &mut Checker, specified: Specified, &ast::Variable { name, dimensions, .. }: &ast::Variable) {
    let Options { profile, language, .. } = cx.build.options;
    cx.build.object_at(specified.spells(Modifiers::VOLATILE), name, message::misplaced_volatile);
    if specified.modifiers.contains(Modifiers::GROUPSHARED) && !language.has_shared_memory {
        cx.build.report.object(message::no_shared_memory(name.location, profile));
    }
    // It does not look into an array.
    if !language.has_double_globals
        && dimensions.is_empty()
        && specified.ty.numeric().is_some_and(|numeric| numeric.scalar == ScalarType::Double)
    {
        cx.build.report.object(message::double_global(name.location, &cx.ast[name.symbol], profile));
    }
}

/// The modifiers of a declared name that reach the typed tree.
#[inline]
pub fn modifiers(build: &mut Builder, position: Position, written: Modifiers, name: Name) -> Checked<Modifiers> {
    if written.is_empty() {
        return Ok(written);
    }
    let kept = modifier::kept(written, position, &build.names[name.symbol], name.location)
        .or_else(|error| build.fail(error))?;
    if kept.contains(Modifiers::PRECISE) {
        build.body.frame.mentions_precise = true;
        build.program.declares_precise |= matches!(position, Position::Global | Position::Field);
    }
    Ok(kept)
}

/// A local with the element's type, and no modifiers, registers or initializer.
pub fn new_variable(build: &mut Builder, specified: Specified, declared: &ast::Variable) -> Variable {
    Variable {
        majority: specified.majority.unwrap_or(build.options.majority),
        type_alias: specified.alias,
        ordinal: build.next_ordinal(),
        semantic: semantic(build, &declared.bindings),
        ..Variable::local(declared.name.symbol, specified.ty, declared.name.location)
    }
}

pub fn semantic(build: &mut Builder, bindings: &ast::Bindings) -> Option<Semantic> {
    bindings.semantic.map(|name| Semantic { text: name.symbol, location: name.location, ordinal: build.next_ordinal() })
}

pub fn forbid_pack_offset(report: &mut Reporter, bindings: &ast::Bindings) -> Checked<()> {
    bindings.pack_offset.map_or(Ok(()), |it| Err(report.error(message::pack_offset_outside_buffer(it.location))))
}

pub fn bind(cx: &mut Checker, variable: Variable, name: Name, position: Position) -> Checked<VariableId> {
    let is_taken = match cx.scopes.declared_here(name.symbol, NameKind::Value) {
        None => position == Position::Global && cx.scopes.declared_here(name.symbol, NameKind::Function).is_some(),
        Some(_) if position == Position::LoopStart => {
            cx.build.report.object(message::loop_variable_conflict(name.location, &cx.ast[name.symbol]));
            false
        }
        Some(Binding::LoopVariable(_)) => {
            cx.build.object_at(true, name, message::loop_variable_redefinition);
            false
        }
        Some(Binding::Variable(id)) if cx.build.program[id].storage == Storage::Parameter => {
            return cx.fail_at(name, message::parameter_redefinition);
        }
        Some(_) => true,
    };
    cx.object_if_taken(name, &[NameKind::Type]);
    cx.forbid_at(is_taken, name, message::redefinition)?;
    let id = cx.build.program.variables.push(variable);
    let binding = if position == Position::LoopStart { Binding::LoopVariable(id) } else { Binding::Variable(id) };
    cx.declare(name, NameKind::Value, binding);
    cx.scopes.add_nested(binding);
    Ok(id)
}

fn group_shared(cx: &mut Checker, variable: Variable, declared: &ast::Variable) -> Checked<VariableId> {
    let ty = specifier::with_dimensions(cx, variable.ty, declared.dimensions)?;
    cx.forbid_at(cx.types().has_objects(ty), declared.name, message::groupshared_object)?;
    // Nothing initializes groupshared memory, so the value is only checked.
    declared.initializer.map(|value| expression::initializer(cx, value, ty)).transpose()?;
    bind(cx, Variable { ty, storage: Storage::GroupShared, ..variable }, declared.name, Position::Global)
}

/// A local or a static.
fn private(cx: &mut Checker, mut variable: Variable, declared: &ast::Variable, at: Position) -> Checked<VariableId> {
    let name = declared.name;
    // To fxc a local `ConstantBuffer<T>` is a `const T`.
    if let Some(contents) = buffer_contents(cx.types(), variable.ty)
        && !cx.language().has_dxc_types
    {
        (variable.ty, variable.modifiers) = (contents, variable.modifiers | Modifiers::CONST);
    }
    let written = declared.initializer.filter(|&value| !effect::check_bare_blocks(cx, value));
    let (mark, local_uses) = (cx.build.writes.mark(&cx.build.program), cx.build.body.frame.local_uses);
    let (id, value) = match (specifier::with_inner_dimensions(cx, variable.ty, declared.dimensions)?, written) {
        ((ty, None), _) => {
            let id = bind(cx, Variable { ty, ..variable }, name, at)?;
            (id, written.map(|value| expression::initializer(cx, value, ty)).transpose()?)
        }
        ((element, Some(location)), Some(written)) if cx.language().has_dxc_declarations => {
            let value = expression::implicit_array(cx, written, element, location)?;
            (bind(cx, Variable { ty: cx.build.ty(value), ..variable }, name, at)?, Some(value))
        }
        ((element, Some(location)), Some(written)) => {
            let mut items = expression::items(cx, written)?;
            let is_list = matches!(cx.ast[written].kind, ast::ExpressionKind::Braces(_));
            let is_number = items.values.first().is_some_and(|&value| cx.build.ty(value).numeric().is_some());
            cx.build.object_at(!is_list && is_number, name, message::array_without_braces);
            items.fit_interfaces(&mut cx.build, element)?;
            let ty = items.implicit_array(&mut cx.build, element, location)?;
            let value = items.finish(&mut cx.build, ty, location)?;
            (bind(cx, Variable { ty, ..variable }, name, at)?, Some(value))
        }
        (_, None) => return cx.fail_at(name, message::implicit_array_without_value),
    };
    if variable.storage == Storage::Local {
        let needs_value = variable.modifiers.contains(Modifiers::CONST) || cx.types().is_patch(variable.ty);
        if value.is_none() && needs_value && !cx.language().has_dxc_declarations {
            return cx.fail_at(name, message::missing_initializer);
        }
        cx.build.program.variables[id].initializer = value;
        cx.build.body.push(StatementKind::Declare(id), name.location);
        return Ok(id);
    }
    let is_mixed = cx.types().contents(variable.ty).contains(Contents::NUMBERS | Contents::OBJECTS);
    if value.is_none() && is_mixed && !cx.language().has_dxc_declarations {
        return cx.fail_at(name, message::mixed_static);
    }
    let object = cx.types().object(cx.types().innermost(variable.ty).0);
    let is_of_effects = object.is_some_and(|it| matches!(it.kind, ObjectKind::String | ObjectKind::Effect(_)));
    cx.build.object_at(declared.initializer.is_none() && is_of_effects, name, message::static_effect_object);
    cx.build.program.statics.push(id);
    match value {
        Some(value) if cx.build.body.frame.local_uses > local_uses && cx.build.value(value).is_none() => {
            initialize_once(&mut cx.build, id, value)
        }
        _ => {
            cx.build.program.variables[id].initializer = value;
            cx.build.writes.end_static_initializer(&mut cx.build.program, mark);
        }
    }
    Ok(id)
}

/// Initializes a static local from other locals, the first time that control reaches it.
fn initialize_once(build: &mut Builder, id: VariableId, value: ExpressionId) {
    let Variable { ty, location, .. } = build.program[id];
    let done = Variable {
        storage: Storage::StaticLocal,
        ..Variable::local(Special::Temporary.symbol(), TypeId::BOOL, location)
    };
    let done = build.program.variables.push(done);
    build.program.statics.push(done);
    let yes = build.constant([1], TypeId::BOOL, location);
    let stores = [(id, ty, value), (done, TypeId::BOOL, yes)].map(|(variable, ty, value)| {
        build.program.variables[variable].is_written = true;
        build.writes.store(variable);
        let place = build.node(ExpressionKind::Variable(variable), ty, location);
        let kind = StatementKind::Evaluate(build.node(ExpressionKind::Assign { place, value }, ty, location));
        Statement { kind, location }
    });
    let condition = build.node(ExpressionKind::Variable(done), TypeId::BOOL, location);
    let arms = build.program.arms.add([Arm { condition, body: Block::EMPTY, hint: BranchHint::None, location }]);
    let kind = StatementKind::If { arms, otherwise: build.program.statements.add(stores) };
    build.body.push(kind, location);
}

/// `static float S::scale = 2;`
pub fn define_static_member(cx: &mut Checker, specified: Specified, declared: &ast::Variable) -> Checked<()> {
    let space =
        if let Within::Space(space) = lookup::qualifier(cx, &cx.ast[declared.qualifier])? { space } else { None };
    let member = space.and_then(|space| cx.scopes.own_member(space, declared.name.symbol, NameKind::Value));
    let Some(Binding::Variable(id)) = member else { return cx.fail_at(declared.name, message::no_static_member) };
    let undefined = cx.undefined_members.iter().position(|&(member, _)| member == id);
    cx.build.object_at(undefined.is_none(), declared.name, message::static_member_redefinition);
    if let Some(position) = undefined {
        cx.undefined_members.remove(position);
    }
    let is_const = |modifiers: Modifiers| modifiers.contains(Modifiers::CONST);
    cx.build.object_at(
        is_const(specified.modifiers) != is_const(cx.build.program[id].modifiers),
        declared.name,
        message::static_member_constness,
    );
    // For DXC the struct's members are in sight from its name on.
    let outer = cx.scopes.enter(if cx.language().has_cxx_grammar { space } else { cx.scopes.space() });
    let defined = initialize_static_member(cx, id, specified.ty, declared);
    cx.scopes.enter(outer);
    defined
}

fn initialize_static_member(
    cx: &mut Checker,
    id: VariableId,
    element: TypeId,
    declared: &ast::Variable,
) -> Checked<()> {
    let whole = cx.build.program[id].ty;
    let ty = match specifier::with_inner_dimensions(cx, element, declared.dimensions)? {
        (ty, None) => ty,
        (inner, _)
            if cx.language().has_cxx_grammar && cx.types().array(whole).is_some_and(|it| it.element == inner) =>
        {
            whole
        }
        (_, Some(location)) => return cx.fail(message::implicit_array(location)),
    };
    let differs = ty != cx.build.program[id].ty || cx.build.program[id].storage != Storage::Static;
    cx.forbid_at(differs, declared.name, message::static_member_differs)?;
    let Some(written) = declared.initializer else { return Ok(()) };
    let mark = cx.build.writes.mark(&cx.build.program);
    cx.build.program.variables[id].initializer = Some(expression::initializer(cx, written, ty)?);
    cx.build.writes.end_static_initializer(&mut cx.build.program, mark);
    cx.build.program.statics.retain(|&other| other != id);
    cx.build.program.statics.push(id);
    Ok(())
}

pub fn check_is_literal(build: &mut Builder, value: ExpressionId, name: Name) -> Checked<()> {
    let is_object = matches!(build.program[value].kind, ExpressionKind::Null | ExpressionKind::String(_));
    build.forbid_at(!is_object && build.value(value).is_none(), name, message::initializer_not_literal)
}
