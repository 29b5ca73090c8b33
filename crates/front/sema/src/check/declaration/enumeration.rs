//! Enums.

use hlslc_syntax::ast;

use crate::check::{Checker, expression, specifier};
use crate::names::{Binding, NameKind, SpaceKind, Specified};
use crate::report::{Checked, message};
use crate::tree::{Modifiers, Program};
use crate::types::{Numeric, ScalarType, Shape, TypeId};

pub fn define(cx: &mut Checker, declared: &ast::Enum) -> Checked<TypeId> {
    let fixed = declared.underlying.map(|written| underlying(cx, written)).transpose()?;
    let (symbol, number) = (declared.name.map(|name| name.symbol), cx.types().enums.len());
    cx.build.program.types.enums.push(symbol);
    let space = cx.scopes.add_space(SpaceKind::Enum, symbol);
    let (mut scalar, mut next, mut values) = (fixed.unwrap_or(ScalarType::Int), 0i64, Vec::new());
    for &ast::Enumerator { name, value } in &cx.ast[declared.enumerators] {
        let outer = cx.scopes.enter(Some(space));
        next = value
            .and_then(|value| expression::integer_constant(cx, value, "an enumerator's value").ok())
            .unwrap_or(next);
        cx.scopes.enter(outer);
        // As in DXC, an `int` takes all numbers of 32 bits, with or without a sign.
        if fixed.is_none() && !(i32::MIN.into()..=u32::MAX.into()).contains(&next) {
            scalar = ScalarType::Int64;
        }
        let constant = cx.build.integer(next, TypeId::scalar(scalar), name.location);
        let is_taken = cx.scopes.own_member(space, name.symbol, NameKind::Value).is_some()
            || !declared.is_scoped && cx.scopes.declared_here(name.symbol, NameKind::Value).is_some();
        cx.forbid_at(is_taken, name, message::redefinition).ok();
        cx.declare_member(space, name, NameKind::Value, Binding::Constant(constant));
        if !declared.is_scoped {
            cx.declare(name, NameKind::Value, Binding::Constant(constant));
        }
        values.push((constant, next));
        next = next.wrapping_add(1);
    }
    if fixed.is_none() && !declared.is_scoped && values.iter().all(|&(_, value)| value >= 0) {
        cx.build.program.types.unsigned_enums.push(number);
    }
    // Between the braces the enumerators are plain integers.
    let ty = TypeId::of_enum(number, declared.is_scoped, scalar);
    for (constant, value) in values {
        let typed = cx.build.integer(value, ty, cx.build.location(constant));
        cx.build.program.expressions[constant] = cx.build.program[typed];
    }
    if let Some(name) = declared.name {
        cx.declare_type(name, Binding::Type(Specified::plain(ty)));
    }
    Ok(ty)
}

fn underlying(cx: &mut Checker, written: ast::TypeId) -> Checked<ScalarType> {
    match specifier::resolve(cx, written)?.ty.numeric() {
        Some(Numeric { scalar, shape: Shape::Scalar }) if !scalar.is_float() => Ok(scalar),
        _ => cx.fail(message::invalid_underlying_type(cx.ast[written].location)),
    }
}

/// Marks what is declared with an enum that DXIL shows as unsigned, while the enums are still there.
pub fn mark_unsigned(program: &mut Program) {
    let types = &program.types;
    let mark = |ty: TypeId| match types.innermost(ty).0.enum_number() {
        Some(number) if types.unsigned_enums.contains(&number) => Modifiers::UNSIGNED_ENUM,
        _ => Modifiers::empty(),
    };
    program.variables.iter_mut().for_each(|it| it.modifiers |= mark(it.ty));
    program.functions.iter_mut().for_each(|it| it.return_modifiers |= mark(it.return_type));
    let marks: Vec<_> = types.structs.iter().flat_map(|it| &it.fields).map(|field| mark(field.ty)).collect();
    program
        .types
        .structs
        .iter_mut()
        .flat_map(|it| &mut it.fields)
        .zip(marks)
        .for_each(|(it, mark)| it.modifiers |= mark);
}
