//! Structs, classes and interfaces.

use hlslc_base::limits::NESTING;
use hlslc_syntax::ast;

use super::bit_field::{self, OpenWord};
use super::{function, variable};
use crate::build::composite;
use crate::builtins::modifier::Position;
use crate::check::{Checker, attribute, declaration, lookup, specifier};
use crate::layout;
use crate::names::{Binding, Definition, NameKind, SpaceId, SpaceKind, Specified, Within};
use crate::report::{Checked, message};
use crate::templates::{Arguments, Deferred};
use crate::tree::{Annotated, FunctionId, Modifiers};
use crate::types::{Contents, Field, Packed, Struct, StructId, TypeId, TypeKind};

pub fn define(cx: &mut Checker, record: &ast::Record) -> Checked<TypeId> {
    if !cx.language().has_cxx_grammar {
        let id = add(cx, record);
        return fill(cx, id, record);
    }
    let outer = cx.scopes.space();
    if let Within::Space(space) = lookup::qualifier(cx, &cx.ast[record.qualifier])? {
        cx.scopes.enter(space);
    }
    let id = declared_ahead(cx, record).unwrap_or_else(|| {
        let id = add(cx, record);
        declare_name(cx, id, record);
        id
    });
    let ty = if record.members.is_some() { fill(cx, id, record) } else { Ok(cx.types().structs[id].ty) };
    cx.scopes.enter(outer);
    ty
}

/// The struct of this scope that a declaration repeats, or that a definition completes.
fn declared_ahead(cx: &Checker, record: &ast::Record) -> Option<StructId> {
    let Binding::Type(Specified { ty, alias: None, .. }) =
        cx.scopes.declared_here(record.name?.symbol, NameKind::Type)?
    else {
        return None;
    };
    let TypeKind::Struct(id) = cx.types().kind(ty) else { return None };
    if record.members.is_none() || !cx.types().structs[id].is_complete { Some(id) } else { None }
}

/// Adds a struct that has no members yet, and is in no scope.
pub fn add(cx: &mut Checker, record: &ast::Record) -> StructId {
    let (name, outer) = (record.name.map(|name| name.symbol), cx.scopes.current_struct());
    let mut namespaces = String::new();
    if cx.language().has_dxil_buffers {
        cx.scopes.namespaces().for_each(|name| namespaces.insert_str(0, &[&cx.ast[name], "::"].concat()));
    }
    let (types, is_class) = (&mut cx.build.program.types, record.kind == ast::RecordKind::Class);
    let id = types.structs.push(Struct {
        name,
        location: record.location,
        is_class,
        outer,
        namespaces,
        ..Struct::default()
    });
    let is_interface = record.kind == ast::RecordKind::Interface;
    types.structs[id].ty = types.intern(if is_interface { TypeKind::Interface(id) } else { TypeKind::Struct(id) });
    cx.scopes.add_space(SpaceKind::Struct(id), name);
    id
}

fn declare_name(cx: &mut Checker, id: StructId, record: &ast::Record) {
    if let Some(name) = record.name {
        cx.declare_type(name, Binding::Type(Specified::plain(cx.types().structs[id].ty)));
    }
}

/// A struct between its braces.
struct Open<'a> {
    id: StructId,
    record: &'a ast::Record,
    word: Option<OpenWord>,
    /// The methods, whose bodies may use members that are declared after them.
    methods: Vec<(FunctionId, ast::FunctionId)>,
}

/// Gives a struct its bases and members, as they are seen from the current scope.
pub fn fill(cx: &mut Checker, id: StructId, record: &ast::Record) -> Checked<TypeId> {
    let (ty, members) = (cx.types().structs[id].ty, &cx.ast[record.members.unwrap_or_default()]);
    let inherited = cx.ast[record.bases].iter().try_for_each(|&base| inherit(cx, id, record, base));
    if !cx.language().has_cxx_grammar {
        declare_name(cx, id, record);
    }
    let (space, waiting) = (cx.scopes.space_of(id), cx.inner_methods.len());
    let outer = cx.scopes.enter_definition(space);
    cx.build.program.types.structs[id].is_payload = record.is_payload && cx.build.options.has_payload_qualifiers;
    cx.build.program.types.structs[id].fields.reserve(members.len());
    let mut open = Open { id, record, word: None, methods: Vec::new() };
    let checked = members.iter().fold(inherited, |checked, &member| checked.and(declare_member(cx, &mut open, member)));
    if cx.build.report.is_shelved(&checked) {
        cx.build.program.types.structs[id].is_unbuilt = true;
        cx.inner_methods.truncate(waiting);
        cx.scopes.enter(outer);
        return checked.map(|()| ty);
    }
    let completed = complete(cx, id, record);
    if completed.is_ok() {
        define_methods(cx, &open, waiting);
    }
    cx.scopes.enter(outer);
    if let (Err(reported), Some(name)) = (completed, record.name) {
        // Nothing may be built from it.
        cx.declare(name, NameKind::Type, Binding::Invalid(reported));
    }
    completed?;
    let (types, declared) = (cx.types(), &cx.build.program.types.structs[id]);
    cx.build.program.types.structs[id].has_writing_method =
        declared.methods.iter().any(|&it| cx.language().has_dxc_calls || cx.build.program.may_write_this(it))
            || declared.base.is_some_and(|base| types.structs[base].has_writing_method)
            || declared.fields.iter().any(|field| types.has_writing_method(field.ty));
    checked.and_then(|()| check_implements(cx, id)).map(|()| ty)
}

fn complete(cx: &mut Checker, id: StructId, record: &ast::Record) -> Checked<()> {
    let (types, declared) = (cx.types(), &cx.types().structs[id]);
    let (ty, younger) = (declared.ty, types.count_after(declared.ty));
    cx.build.program.types.structs[id].has_bit_fields = cx.language().has_bit_fields
        && (declared.bit_fields.len() + declared.empty_bit_fields > 0
            || declared.fields.iter().any(|field| types.has_bit_fields(field.ty)));
    // Completing measures all the types since the struct was named.
    cx.build.report.spend(younger, record.location)?;
    layout::complete_struct(&mut cx.build.program.types, id);
    composite::within_limits(&mut cx.build, ty, record.location).map(drop)
}

/// Checks the bodies of a struct's methods, and of those that have waited for it, unless they must wait too.
fn define_methods(cx: &mut Checker, open: &Open, waiting: usize) {
    let (space, is_local) = (cx.scopes.space_of(open.id), cx.scopes.is_in_block());
    if cx.scopes.is_in_template() && !is_local {
        let context = cx.scopes.context();
        let defer =
            |&(id, declared)| (id, Deferred { declared, context, home: Some(space), arguments: Arguments::new() });
        return cx.templates.deferred.extend(open.methods.iter().map(defer));
    }
    cx.inner_methods.extend(open.methods.iter().map(|&(id, declared)| (id, declared, space)));
    let outer = cx.types().structs[open.id].outer;
    if cx.language().has_cxx_grammar && outer.is_some_and(|outer| !cx.types().structs[outer].is_complete) {
        return;
    }
    for (id, declared, space) in cx.inner_methods.split_off(waiting) {
        cx.scopes.enter(Some(space));
        function::define(cx, id, &cx.ast[declared]);
    }
}

fn declare_member(cx: &mut Checker, open: &mut Open, member: ast::DeclarationId) -> Checked<()> {
    let (id, is_interface) = (open.id, open.record.kind == ast::RecordKind::Interface);
    match cx.ast[member] {
        ast::Declaration::Variables { variables, .. } if is_interface && !variables.is_empty() => {
            cx.fail_at(cx.ast[variables][0].name, message::data_in_interface)
        }
        ast::Declaration::Variables { attributes, specifier, variables } => {
            let specified = specifier::resolve(cx, specifier)?;
            cx.ast[variables].iter().try_for_each(|declared| {
                if specified.modifiers.contains(Modifiers::STATIC) {
                    return static_member(cx, id, attributes, specified, declared);
                }
                let is_const = cx.ast[specifier].modifiers.contains(Modifiers::CONST);
                cx.forbid_at(
                    is_const && cx.language().has_dxc_declarations,
                    declared.name,
                    message::misplaced_qualifier,
                )?;
                let Some(index) = field(cx, open, specified, declared)? else { return Ok(()) };
                attribute::vulkan(cx, attributes, Annotated::Field(id, index))
            })
        }
        ast::Declaration::Function(written) => {
            method(cx, id, &cx.ast[written], is_interface).map(|method| open.methods.push((method, written)))
        }
        ast::Declaration::UsingNamespace(_) => cx.fail(message::invalid_member(open.record.location)),
        _ => {
            declaration::check(cx, member, Position::Field);
            Ok(())
        }
    }
}

fn static_member(
    cx: &mut Checker,
    owner: StructId,
    attributes: ast::Attributes,
    specified: Specified,
    declared: &ast::Variable,
) -> Checked<()> {
    variable::declare(cx, Position::Global, attributes, specified, declared)?;
    let (name, has_value) = (declared.name, declared.initializer.is_some());
    let is_constant = specified.modifiers.contains(Modifiers::CONST)
        && declared.dimensions.is_empty()
        && specified.ty.numeric().is_some_and(|it| it.shape == ast::Shape::Scalar);
    cx.forbid_at(
        has_value && !is_constant && cx.language().has_dxc_declarations && !cx.scopes.is_in_template(),
        name,
        message::member_with_value,
    )?;
    cx.build.object_at(
        has_value && !specified.modifiers.contains(Modifiers::CONST),
        name,
        message::static_member_initializer,
    );
    if !has_value && let Some(Binding::Variable(id)) = cx.scopes.declared_here(name.symbol, NameKind::Value) {
        cx.undefined_members.push((id, name));
        if cx.scopes.is_in_template() {
            cx.templates.static_members.push((owner, name));
        }
    }
    Ok(())
}

fn inherit(cx: &mut Checker, id: StructId, record: &ast::Record, written: ast::TypeId) -> Checked<()> {
    let (ty, location) = (specifier::resolve(cx, written)?.ty, cx.ast[written].location);
    cx.build.report.spend(1, location)?;
    let (kind, structs) = (cx.types().kind(ty), &mut cx.build.program.types.structs);
    match kind {
        _ if record.kind == ast::RecordKind::Interface => return cx.fail(message::interface_base(location)),
        TypeKind::Interface(interface) => structs[id].interfaces.push(interface),
        TypeKind::Struct(_) if structs[id].base.is_some() => return cx.fail(message::several_bases(location)),
        TypeKind::Struct(base) if !structs[base].is_complete => return cx.fail(message::incomplete_base(location)),
        TypeKind::Struct(base) => {
            if std::iter::successors(Some(base), |&base| structs[base].base).count() >= NESTING {
                return cx.fail(message::type_depth_limit(location, NESTING));
            }
            let Struct { fields, bit_fields, empty_bit_fields, interfaces, .. } = structs[base].clone();
            let declared = &mut structs[id];
            (declared.base, declared.fields, declared.bit_fields) = (Some(base), fields, bit_fields);
            declared.empty_bit_fields = empty_bit_fields;
            declared.interfaces.extend(interfaces);
            let bytes = size_of_val(&declared.fields[..])
                + size_of_val(&declared.bit_fields[..])
                + size_of_val(&declared.interfaces[..]);
            let (own, inherited) = (cx.scopes.space_of(id), cx.scopes.space_of(base));
            let is_plain =
                matches!(cx.ast[written].kind, ast::TypeKind::Named(name) if Some(name.symbol) == structs[base].name);
            let has_dependent_base = cx.scopes.is_in_template() && !is_plain;
            let space = &mut cx.scopes.spaces.all[own];
            (space.base, space.has_dependent_base) = (Some(inherited), has_dependent_base);
            let own = cx.types().structs[id].ty;
            cx.build.report.spend(bytes + cx.types().count_after(own), location)?;
            cx.build.program.types.measure_from(own);
        }
        _ => return cx.fail(message::invalid_base(location)),
    }
    Ok(())
}

/// Returns the index of the field, unless it is a bit field that joins another.
fn field(cx: &mut Checker, open: &mut Open, specified: Specified, declared: &ast::Variable) -> Checked<Option<u32>> {
    let (owner, name, space) = (open.id, declared.name, cx.scopes.space_of(open.id));
    let modifiers = variable::modifiers(&mut cx.build, Position::Field, specified.modifiers, name)?;
    let leaf = cx.types().innermost(specified.ty).0;
    cx.forbid_at(leaf == TypeId::VOID, name, message::void_field)?;
    let row = if cx.language().has_cxx_grammar { message::incomplete_type } else { message::recursive_field };
    cx.forbid_at(!cx.types().is_complete(leaf), name, row)?;
    cx.forbid_at(cx.types().contents(leaf).contains(Contents::INTERFACES), name, message::interface_field)?;
    cx.forbid_at(declared.initializer.is_some(), name, message::field_initializer)?;
    variable::forbid_pack_offset(&mut cx.build.report, &declared.bindings)?;
    cx.forbid_at(cx.scopes.own_member(space, name.symbol, NameKind::Value).is_some(), name, message::redefinition)?;
    let is_method = cx.scopes.own_member(space, name.symbol, NameKind::Function).is_some();
    cx.build.object_at(is_method, name, message::name_of_another_kind);
    cx.build.object_at(specified.spells(Modifiers::CONST), name, message::const_field);
    cx.build.object_at(specified.spells(Modifiers::VOLATILE), name, message::misplaced_volatile);
    cx.build.object_at(!declared.annotations.is_empty(), name, message::field_annotations);
    cx.build.object_at(!declared.bindings.registers.is_empty(), name, message::field_register);
    let field = Field {
        name: name.symbol,
        location: name.location,
        ty: specifier::with_dimensions(cx, specified.ty, declared.dimensions)?,
        type_alias: specified.alias,
        majority: specified.majority.unwrap_or(cx.build.options.majority),
        modifiers,
        semantic: variable::semantic(&mut cx.build, &declared.bindings),
        access: declared.bindings.access,
        // Until the struct is complete, it has only the components of its base.
        first_component: u32::MAX,
        offset: Packed::default(),
    };
    if let Some(width) = declared.bindings.width {
        return bit_field::add(cx, owner, &mut open.word, field, width);
    }
    open.word = None;
    let fields = &mut cx.build.program.types.structs[owner].fields;
    let index = fields.len() as u32;
    fields.push(field);
    if !cx.ast[name.symbol].is_empty() {
        cx.declare_member(space, name, NameKind::Value, Binding::Field(index));
    } else {
        lend_members(cx, space, index, field.ty)?;
    }
    Ok(Some(index))
}

/// Makes the members of a nameless field lead to that field.
fn lend_members(cx: &mut Checker, space: SpaceId, index: u32, ty: TypeId) -> Checked<()> {
    let TypeKind::Struct(id) = cx.types().kind(ty) else { return Ok(()) };
    cx.build.report.spend(cx.scopes.spaces.member_count(), cx.types().structs[id].location)?;
    let (own, is_field) =
        (cx.scopes.space_of(id), |it| matches!(it, Binding::Field(_) | Binding::InField(_) | Binding::BitField(_)));
    let lent = cx.scopes.spaces.members().filter(|member| member.0 == own && is_field(member.1.binding));
    let mut names: Vec<_> = lent.map(|member| member.1.name).collect();
    names.sort_by_key(|name| name.location);
    for name in names {
        cx.forbid_at(cx.scopes.own_member(space, name.symbol, NameKind::Value).is_some(), name, message::redefinition)?;
        cx.scopes.spaces.declare(space, NameKind::Value, Definition { name, binding: Binding::InField(index) });
    }
    Ok(())
}

fn method(cx: &mut Checker, owner: StructId, written: &ast::Function, is_interface: bool) -> Checked<FunctionId> {
    cx.forbid_at(is_interface && written.body.is_some(), written.name, message::interface_method_body)?;
    let is_static = cx.ast[written.result].modifiers.contains(Modifiers::STATIC);
    cx.forbid_at(is_interface && is_static, written.name, message::static_interface_method)?;
    check_operator(cx, written, is_static)?;
    let id = function::declare(cx, written, Some(owner))?;
    cx.forbid_at(cx.types().structs[owner].methods.last() >= Some(&id), written.name, message::redefinition)?;
    cx.build.program.types.structs[owner].methods.push(id);
    Ok(id)
}

fn check_operator(cx: &mut Checker, written: &ast::Function, is_static: bool) -> Checked<()> {
    let counts = match cx.ast[written.name.symbol].strip_prefix("operator") {
        Some("()") => 0..=usize::MAX,
        Some("+" | "-" | "*" | "&") => 0..=1,
        Some(rest) if rest.starts_with([' ', '!', '~']) && rest != "!=" => 0..=0,
        Some(rest) if rest.starts_with(|first: char| first.is_ascii_punctuation() && first != '_') => 1..=1,
        _ => return Ok(()),
    };
    cx.forbid_at(is_static || !counts.contains(&written.parameters.len()), written.name, message::invalid_operator)
}

fn check_implements(cx: &mut Checker, class: StructId) -> Checked<()> {
    let (program, location) = (&cx.build.program, cx.build.program.types.structs[class].location);
    let required = program.types.structs[class].interfaces.iter().flat_map(|&id| &program.types.structs[id].methods);
    for &method in required {
        let name = &cx.ast[program[method].name];
        match program.implementation(class, method) {
            None => return cx.fail(message::missing_method(location, name)),
            Some(own) if program[own].return_type != program[method].return_type => {
                return cx.fail(message::result_differs_from_interface(program[own].location, name));
            }
            Some(_) => {}
        }
    }
    Ok(())
}
