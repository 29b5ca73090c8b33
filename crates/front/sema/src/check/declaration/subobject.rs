//! Subobjects: globals that describe a ray tracing pipeline, and that no code can use.

use hlslc_diagnostics::message::library as message;
use hlslc_interface::{Subobject, SubobjectKind};
use hlslc_syntax::ast;

use crate::builtins::modifier::Position;
use crate::check::{Checker, expression};
use crate::report::Checked;
use crate::tree::ExpressionKind;
use crate::types::{TypeId, TypeKind};

type Row = (SubobjectKind, &'static str, usize, usize);

#[inline]
pub fn row(cx: &Checker, ty: TypeId) -> Option<Row> {
    let TypeKind::Struct(id) = cx.types().kind(ty) else { return None };
    let declared = &cx.types().structs[id];
    let name = if declared.fields.is_empty() { &cx.ast[declared.name?] } else { return None };
    SubobjectKind::ALL.into_iter().find(|row| row.1 == name)
}

#[cold]
pub fn declare(
    cx: &mut Checker,
    (kind, _, numbers, texts): Row,
    at: Position,
    declared: &ast::Variable,
) -> Checked<()> {
    let (name, location) = (cx.ast[declared.name.symbol].to_owned(), declared.name.location);
    let is_misplaced = at != Position::Global || cx.scopes.space().is_some() || !declared.dimensions.is_empty();
    cx.forbid_at(is_misplaced, declared.name, message::misplaced_subobject)?;
    let is_repeated = cx.build.program.subobjects.iter().any(|earlier| earlier.name == name);
    cx.forbid_at(is_repeated, declared.name, crate::report::message::redefinition)?;
    let items = match declared.initializer.map(|value| cx.ast[value].kind) {
        Some(ast::ExpressionKind::Braces(items)) => cx.ast[items].to_vec(),
        _ => Vec::new(),
    };
    let mut subobject = Subobject { name, kind, numbers: Vec::new(), texts: Vec::new(), location };
    for &item in &items {
        let value = expression::check(cx, item)?;
        match cx.build.program[value].kind {
            ExpressionKind::String(text) => subobject.texts.push(cx.build.names[text].into()),
            _ => subobject.numbers.extend(cx.build.integer_value(value).map(|number| number as u32)),
        }
    }
    if (subobject.numbers.len(), subobject.texts.len(), items.len()) != (numbers, texts, numbers + texts) {
        let what = if numbers > 0 { "constant numbers" } else { "strings" };
        return cx.fail(message::subobject_values(location, &subobject.name, numbers + texts, what));
    }
    let is_group = matches!(kind, SubobjectKind::TriangleHitGroup | SubobjectKind::ProceduralHitGroup);
    let is_empty = !is_group && subobject.texts.first().is_some_and(String::is_empty);
    cx.forbid_at(is_empty, declared.name, message::empty_subobject_text)?;
    if kind == SubobjectKind::Association {
        let exports = subobject.texts.remove(1);
        subobject.texts.extend(exports.split(';').filter(|name| !name.is_empty()).map(String::from));
    }
    cx.build.program.subobjects.push(subobject);
    Ok(())
}
