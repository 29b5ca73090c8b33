//! A variable or an element of an array, which an effect names rather than holds.

use hlslc_base::source::Location;
use hlslc_diagnostics::message::effects as message;
use hlslc_diagnostics::message::lower::out_of_bounds;
use hlslc_sema::tree::effect as tree;

use super::constants::whole_number;
use super::context::{Context, Result};
use super::expression;
use crate::model::{Index, Source};
use crate::types::NumberType;

/// A variable or an element, by name.
pub fn reference(cx: &mut Context<'_>, value: &tree::Value, location: Location) -> Result<Option<Source>> {
    let (array, index) = match value {
        &tree::Value::Variable(variable) => return Ok(Some(Source::Variable(cx.name_of(variable)))),
        tree::Value::Element(array, index) => (*array, &**index),
        _ => return Ok(None),
    };
    let length = cx.program.types.innermost(cx.program[array].ty).1;
    let index = match *index {
        tree::Value::Variable(variable) => Index::Variable(cx.name_of(variable)),
        tree::Value::Computed(function) => Index::Expression(expression::preshader(cx, function, NumberType::Uint, 1)?),
        _ => match whole_number(cx, index) {
            Some(index) if index < length => Index::Constant(index),
            _ => return cx.fail(out_of_bounds(location)),
        },
    };
    Ok(Some(Source::Element(cx.name_of(array), index)))
}

/// The name of a variable that must be known now, and the element if it is an array's.
pub fn fixed_reference(cx: &mut Context<'_>, value: &tree::Value, location: Location) -> Result<(String, Option<u32>)> {
    match reference(cx, value, location)? {
        Some(Source::Variable(name)) => Ok((name, None)),
        Some(Source::Element(name, Index::Constant(element))) => Ok((name, Some(element))),
        _ => cx.fail(message::variable_expected(location)),
    }
}
