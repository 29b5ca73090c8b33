//! Calls of the source's own functions and methods, once the overload is chosen.

use hlslc_diagnostics::message::sema as message;
use hlslc_syntax::ast::Name;
use smallvec::SmallVec;

use super::{Builder, conversion, lvalue, operator};
use crate::report::Checked;
use crate::tree::{Argument, Direction, ExpressionId, ExpressionKind, FunctionId, Variable};
use crate::types::conversion::is_implicit;
use crate::types::{TypeId, TypeKind};

pub fn call(
    build: &mut Builder,
    function: FunctionId,
    object: Option<ExpressionId>,
    values: &[ExpressionId],
    name: Name,
) -> Checked<ExpressionId> {
    let (mut arguments, mut copies) = (SmallVec::<[Argument; 8]>::new(), Copies::default());
    let (parameters, has_this) = (build.program[function].parameters, build.program[function].has_this);
    if has_this {
        arguments.push(this_argument(build, function, object, name)?);
    }
    for position in arguments.len()..parameters.len() {
        let Variable { ty, modifiers, initializer, .. } = build.program[build.program[parameters][position]];
        let value = values.get(position - usize::from(has_this)).copied().or(initializer);
        let value = value.expect("the chosen overload has defaults for the missing arguments");
        let direction = modifiers.direction();
        let value = if direction == Direction::In { value } else { copies.stand_in(build, value, direction)? };
        arguments.push(conversion::argument(build, value, ty, direction)?);
    }
    build.writes.call(function, name.location);
    let arguments = build.program.arguments.add(arguments);
    let call =
        build.node(ExpressionKind::Call { function, arguments }, build.program[function].return_type, name.location);
    copies.around(build, call)
}

fn this_argument(
    build: &mut Builder,
    function: FunctionId,
    object: Option<ExpressionId>,
    name: Name,
) -> Checked<Argument> {
    let this = build.program[build.program[build.program[function].parameters][0]];
    let value = match object {
        Some(object) if is_implicit(&build.program.types, build.ty(object), this.ty) => {
            conversion::convert(build, object, this.ty)
        }
        _ => return build.fail_at(name, message::method_without_instance),
    };
    let is_interface = matches!(build.program.types.kind(this.ty), TypeKind::Interface(_));
    let is_lvalue = !is_interface && lvalue::lend(build, value, build.program.may_write_this(function));
    Ok(Argument { value, ty: this.ty, direction: if is_lvalue { Direction::InOut } else { Direction::In } })
}

/// An output argument such as `(int4)f` goes through a hidden local, as it is converted twice on the way back.
#[derive(Default)]
struct Copies {
    before: Vec<ExpressionId>,
    after: Vec<ExpressionId>,
}

impl Copies {
    fn stand_in(&mut self, build: &mut Builder, value: ExpressionId, direction: Direction) -> Checked<ExpressionId> {
        let (ExpressionKind::Convert(target), ty, location) =
            (build.program[value].kind, build.ty(value), build.location(value))
        else {
            return Ok(value);
        };
        let is_recast = |place| lvalue::inspect(build, place).ok().map(|(_, is_recast)| is_recast);
        let is_same_size = build.components(ty) == build.components(build.ty(target));
        if (is_recast(value), is_recast(target)) != (Some(true), Some(false))
            || !is_same_size
            || build.body.function().is_none()
        {
            return Ok(value);
        }
        let local = lvalue::hidden_local(build, ty, location);
        if direction == Direction::InOut {
            self.before.push(operator::store(build, local, value, location)?);
        }
        self.after.push(operator::store(build, target, local, location)?);
        Ok(local)
    }

    fn around(self, build: &mut Builder, call: ExpressionId) -> Checked<ExpressionId> {
        if self.after.is_empty() {
            return Ok(call);
        }
        let (ty, location) = (build.ty(call), build.location(call));
        let (call, result) = if ty == TypeId::VOID {
            (call, None)
        } else {
            let result = lvalue::hidden_local(build, ty, location);
            (operator::store(build, result, call, location)?, Some(result))
        };
        let all = build.program.operands.add(self.before.into_iter().chain([call]).chain(self.after).chain(result));
        Ok(build.node(ExpressionKind::Sequence(all), ty, location))
    }
}
