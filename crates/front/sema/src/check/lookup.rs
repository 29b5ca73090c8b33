//! What paths lead to.

use hlslc_syntax::ast::{self, Name, Segment};

use super::template::{arguments, instance};
use super::{Checker, specifier};
use crate::names::{Binding, Definition, NameKind, Specified, Within};
use crate::report::{Checked, message};
use crate::types::TypeKind;

/// Where the name after a qualifier is looked for.
pub fn qualifier(cx: &mut Checker, segments: &[Segment]) -> Checked<Within> {
    let mut within = Within::Sight;
    for &segment in segments {
        let name = segment.name;
        let binding = match cx.ast[segment.arguments.unwrap_or_default()] {
            _ if !cx.ast[name.symbol].is_empty() => {
                let found = member(cx, within, segment, NameKind::Type)?;
                cx.refer(name, found)
            }
            [ast::TypeOrValue::Type(id)] => Some(Binding::Type(specifier::resolve(cx, id)?)),
            _ => {
                within = Within::Space(None);
                continue;
            }
        };
        within = Within::Space(Some(match binding {
            Some(Binding::Namespace(space)) => space,
            Some(Binding::Invalid(reported)) => return Err(reported),
            Some(Binding::Type(Specified { ty, .. })) => match cx.types().kind(ty) {
                TypeKind::Struct(id) | TypeKind::Interface(id) => {
                    instance::complete(cx, ty, name.location)?;
                    cx.scopes.space_of(id)
                }
                _ if let Some(space) = cx.scopes.space_of_enum(ty) => space,
                _ => return cx.fail_at(name, message::type_without_members),
            },
            _ => return cx.fail_at(name, message::undeclared_space),
        }));
    }
    Ok(within)
}

/// What one segment means. With arguments it is an instance, and may be of another kind.
pub fn member(cx: &mut Checker, within: Within, segment: Segment, kind: NameKind) -> Checked<Option<Definition>> {
    let Segment { name, arguments: Some(written) } = segment else {
        return Ok(cx.scopes.find_all(within, segment.name.symbol, kind).first().copied());
    };
    let Some(&found) = cx.scopes.find_all(within, name.symbol, NameKind::Type).first() else { return Ok(None) };
    match (found.binding, arguments::family_of(cx, found.binding)) {
        (Binding::Invalid(reported), _) => Err(reported),
        (_, Some(family)) => {
            Ok(Some(Definition { binding: instance::of(cx, family, &cx.ast[written], name)?, ..found }))
        }
        (_, None) => cx.fail_at(name, message::not_a_template),
    }
}

/// Where the last segment of a path is looked for, and that.
pub fn last(cx: &mut Checker, path: ast::Path) -> Checked<(Within, Segment)> {
    let (&last, before) = cx.ast[path].split_last().expect("a path has a name");
    Ok((qualifier(cx, before)?, last))
}

/// What a path means, and its last name.
pub fn path(cx: &mut Checker, path: ast::Path, kind: NameKind) -> Checked<(Option<Definition>, Name)> {
    let (within, last) = last(cx, path)?;
    Ok((member(cx, within, last, kind)?, last.name))
}

/// The same for what the parser has taken as a type, if that is a name or a path.
pub fn of_type(cx: &mut Checker, id: ast::TypeId, kind: NameKind) -> Checked<Option<(Option<Definition>, Name)>> {
    match cx.ast[id].kind {
        ast::TypeKind::Named(name) => Ok(Some((cx.scopes.find(name.symbol, kind), name))),
        ast::TypeKind::Path(written) => path(cx, written, kind).map(Some),
        _ => Ok(None),
    }
}
