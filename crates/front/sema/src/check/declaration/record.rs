//! Structs, classes and interfaces.

use hlslc_base::limits::NESTING;
use hlslc_syntax::ast;

use super::{function, typedefs, variable};
use crate::build::composite;
use crate::builtins::modifier::Position;
use crate::check::{Checker, attribute, specifier};
use crate::layout;
use crate::names::{Binding, NameKind, Specified};
use crate::report::{Checked, message};
use crate::tree::{Annotated, FunctionId, Modifiers};
use crate::types::{Contents, Field, Packed, Struct, StructId, TypeId, TypeKind};

pub fn define(cx: &mut Checker, record: &ast::Record) -> Checked<TypeId> {
    let mut declared = Struct {
        name: record.name.map(|name| name.symbol),
        location: record.location,
        is_class: record.kind == ast::RecordKind::Class,
        outer: cx.scopes.current_struct(),
        fields: Vec::with_capacity(record.members.len()),
        ..Struct::default()
    };
    let inherited = cx.ast[record.bases].iter().try_for_each(|&base| inherit(cx, record, &mut declared, base));
    let space = cx.scopes.add_struct(declared.name, declared.base);
    let id = cx.build.program.types.structs.push(declared);
    let is_interface = record.kind == ast::RecordKind::Interface;
    let ty = cx.build.program.types.intern(if is_interface { TypeKind::Interface(id) } else { TypeKind::Struct(id) });
    cx.build.program.types.structs[id].ty = ty;
    if let Some(name) = record.name {
        cx.declare_type(name, Binding::Type(Specified::plain(ty)));
    }

    let outer = cx.scopes.enter(Some(space));
    let mut bodies = Vec::new();
    let checked = cx.ast[record.members]
        .iter()
        .fold(inherited, |checked, &member| checked.and(declare_member(cx, record, id, member, &mut bodies)));
    layout::complete_struct(&mut cx.build.program.types, id);
    if let Err(reported) = composite::within_limits(&mut cx.build, ty, record.location) {
        // Nothing may be built from it.
        cx.scopes.enter(outer);
        if let Some(name) = record.name {
            cx.declare(name, NameKind::Type, Binding::Invalid(reported));
        }
        return Err(reported);
    }
    // A body may use members that are declared after it.
    for (method, written) in bodies {
        function::define(cx, method, written);
    }
    cx.scopes.enter(outer);
    let (types, declared) = (cx.types(), &cx.build.program.types.structs[id]);
    cx.build.program.types.structs[id].has_writing_method =
        declared.methods.iter().any(|&it| cx.build.program.may_write_this(it))
            || declared.base.is_some_and(|base| types.structs[base].has_writing_method)
            || declared.fields.iter().any(|field| types.has_writing_method(field.ty));
    checked.and_then(|()| check_implements(cx, id)).map(|()| ty)
}

/// The bodies of methods are put aside.
fn declare_member<'a>(
    cx: &mut Checker<'a>,
    record: &ast::Record,
    id: StructId,
    member: ast::DeclarationId,
    bodies: &mut Vec<(FunctionId, &'a ast::Function)>,
) -> Checked<()> {
    let is_interface = record.kind == ast::RecordKind::Interface;
    match cx.ast[member] {
        ast::Declaration::Variables { variables, .. } if is_interface && !variables.is_empty() => {
            cx.fail_at(cx.ast[variables][0].name, message::data_in_interface)
        }
        ast::Declaration::Variables { attributes, specifier, variables } => {
            let specified = specifier::resolve(cx, specifier)?;
            cx.ast[variables].iter().try_for_each(|declared| {
                if specified.modifiers.contains(Modifiers::STATIC) {
                    return static_member(cx, attributes, specified, declared);
                }
                let index = field(cx, id, specified, declared)?;
                attribute::vulkan(cx, attributes, Annotated::Field(id, index))
            })
        }
        ast::Declaration::Function(written) => {
            let written = &cx.ast[written];
            method(cx, id, written, is_interface).map(|method| bodies.push((method, written)))
        }
        ast::Declaration::Typedef { specifier, names } => {
            typedefs(cx, specifier, names);
            Ok(())
        }
        ast::Declaration::Error(_) => Ok(()),
        _ => cx.fail(message::invalid_member(record.location)),
    }
}

fn static_member(
    cx: &mut Checker,
    attributes: ast::Attributes,
    specified: Specified,
    declared: &ast::Variable,
) -> Checked<()> {
    variable::declare(cx, Position::Global, attributes, specified, declared)?;
    let (name, has_value) = (declared.name, declared.initializer.is_some());
    cx.build.object_at(
        has_value && !specified.modifiers.contains(Modifiers::CONST),
        name,
        message::static_member_initializer,
    );
    if !has_value && let Some(Binding::Variable(id)) = cx.scopes.declared_here(name.symbol, NameKind::Value) {
        cx.undefined_members.push((id, name));
    }
    Ok(())
}

fn inherit(cx: &mut Checker, record: &ast::Record, declared: &mut Struct, base: ast::TypeId) -> Checked<()> {
    let (ty, location) = (specifier::resolve(cx, base)?.ty, cx.ast[base].location);
    cx.build.report.spend(1, location)?;
    let structs = &cx.build.program.types.structs;
    match cx.types().kind(ty) {
        _ if record.kind == ast::RecordKind::Interface => return cx.fail(message::interface_base(location)),
        TypeKind::Interface(interface) => declared.interfaces.push(interface),
        TypeKind::Struct(_) if declared.base.is_some() => return cx.fail(message::several_bases(location)),
        TypeKind::Struct(base) if !structs[base].is_complete => return cx.fail(message::incomplete_base(location)),
        TypeKind::Struct(base) => {
            if std::iter::successors(Some(base), |&base| structs[base].base).count() >= NESTING {
                return cx.fail(message::type_depth_limit(location, NESTING));
            }
            declared.base = Some(base);
            declared.fields.clone_from(&structs[base].fields);
            declared.interfaces.extend(&structs[base].interfaces);
            let bytes = size_of_val(&declared.fields[..]) + size_of_val(&declared.interfaces[..]);
            cx.build.report.spend(bytes, location)?;
        }
        _ => return cx.fail(message::invalid_base(location)),
    }
    Ok(())
}

fn field(cx: &mut Checker, owner: StructId, specified: Specified, declared: &ast::Variable) -> Checked<u32> {
    let (name, space) = (declared.name, cx.scopes.space_of(owner));
    let modifiers = variable::modifiers(&mut cx.build, Position::Field, specified.modifiers, name)?;
    let leaf = cx.types().innermost(specified.ty).0;
    cx.forbid_at(leaf == TypeId::VOID, name, message::void_field)?;
    cx.forbid_at(!cx.types().is_complete(leaf), name, message::recursive_field)?;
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
        // Until the struct is complete, it has only the components of its base.
        first_component: u32::MAX,
        offset: Packed::default(),
    };
    let fields = &mut cx.build.program.types.structs[owner].fields;
    let index = fields.len() as u32;
    fields.push(field);
    cx.declare_member(space, name, NameKind::Value, Binding::Field(index));
    Ok(index)
}

fn method(cx: &mut Checker, owner: StructId, written: &ast::Function, is_interface: bool) -> Checked<FunctionId> {
    cx.forbid_at(is_interface && written.body.is_some(), written.name, message::interface_method_body)?;
    let is_static = cx.ast[written.result].modifiers.contains(Modifiers::STATIC);
    cx.forbid_at(is_interface && is_static, written.name, message::static_interface_method)?;
    let id = function::declare(cx, written, Some(owner))?;
    cx.forbid_at(cx.types().structs[owner].methods.last() >= Some(&id), written.name, message::redefinition)?;
    cx.build.program.types.structs[owner].methods.push(id);
    Ok(id)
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
