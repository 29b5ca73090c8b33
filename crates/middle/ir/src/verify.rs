//! Checks a function against the IR's rules:
//!
//! - markers nest and link up, and every region ends in a jump or in a construct that nothing exits;
//! - a jump names an open construct, and only an arm's last instruction exits an `if`;
//! - each operand is visible where it is used, which for a `phi` or `param` is at the jump that carries it;
//! - operands and results have the types in their opcode's row;
//! - no opcode or type needs a feature that is not allowed.

use hlslc_base::id::IdVec;
use hlslc_target::Features;

use crate::function::{Function, Value};
use crate::op::{Class, Op, Operands};
use crate::types::Type;

/// The first broken rule, as text for whoever fixes the compiler.
pub fn verify(function: &Function, allowed: Features) -> Result<(), String> {
    let mut walk = Walk { function, open: Vec::new(), is_visible: IdVec::new(), scoped: Vec::new(), diverged: false };
    for value in function.values() {
        let result = require(allowed.contains(function[value].op.needs()), "the target lacks the opcode")
            .and_then(|()| require(has_width(function[value].ty, allowed), "the target lacks the type"))
            .and_then(|()| walk.step(value))
            .and_then(|()| require(has_right_types(function, value), "wrong types"));
        result.map_err(|rule| format!("{rule} at instruction {}, {:?}", value.index(), function[value]))?;
    }
    require(walk.diverged && walk.open.is_empty(), "the function does not end").map_err(String::from)
}

fn has_width(ty: Type, allowed: Features) -> bool {
    allowed.contains(Features::WIDTHS) || !matches!(ty, Type::Int16 | Type::Int64 | Type::Half)
}

fn require(holds: bool, rule: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(rule) }
}

struct Open {
    construct: Value,
    marker: Value,
    end: Value,
    scoped: usize,
    exits: u32,
}

struct Walk<'a> {
    function: &'a Function,
    open: Vec<Open>,
    is_visible: IdVec<Value, bool>,
    scoped: Vec<Value>,
    diverged: bool,
}

impl Walk<'_> {
    fn sees(&self, value: Value) -> bool {
        self.is_visible.get(value) == Some(&true)
    }

    fn step(&mut self, value: Value) -> Result<(), &'static str> {
        let (instruction, operands) = (self.function[value], self.function.operands(value));
        let used_here = match instruction.op {
            Op::Phi => &[],
            Op::Param => &operands[..1],
            _ => operands,
        };
        require(used_here.iter().all(|&operand| self.sees(operand)), "an operand is not visible")?;
        self.is_visible.push(true);
        if instruction.is_free() {
            return require(operands.iter().all(|&operand| self.function[operand].is_free()), "it is not free");
        }
        if matches!(instruction.op, Op::Else | Op::Case | Op::End) {
            return self.marker(value);
        }
        require(!self.diverged, "it is unreachable")?;
        self.scoped.push(value);
        if instruction.op.opens_construct() {
            let end = self.function.end(value);
            self.open.push(Open { construct: value, marker: value, end, scoped: self.scoped.len(), exits: 0 });
        }
        self.diverged = instruction.op.is_jump() || instruction.op == Op::Switch;
        if matches!(instruction.op, Op::Exit | Op::Continue) { self.jump(value) } else { Ok(()) }
    }

    fn marker(&mut self, value: Value) -> Result<(), &'static str> {
        require(self.diverged, "the region before it has no jump")?;
        let open = self.open.last_mut().ok_or("no construct is open")?;
        require(self.function.region_after(open.marker).end == value, "the marker before it links elsewhere")?;
        open.marker = value;
        self.scoped.drain(open.scoped..).for_each(|hidden| self.is_visible[hidden] = false);
        self.diverged = false;
        if self.function[value].op == Op::End {
            let exits = open.exits as usize;
            let mut phis = self.function.carried(value);
            require(phis.all(|phi| self.function.operands(phi).len() == exits), "a phi misses an exit")?;
            require(self.function[value].exits() == open.exits, "it miscounts the exits")?;
            self.diverged = exits == 0;
            self.open.pop();
        }
        Ok(())
    }

    fn jump(&mut self, value: Value) -> Result<(), &'static str> {
        let (function, target) = (self.function, self.function.operand(value, 0));
        let at = self.open.iter().rposition(|open| open.construct == target).ok_or("its target is not open")?;
        require(function[target].op != Op::If || at + 1 == self.open.len(), "it exits an `if` from afar")?;
        let marker = if function[value].op == Op::Exit {
            require(function[value].edge() == self.open[at].exits as usize, "it has the wrong edge")?;
            self.open[at].exits += 1;
            self.open[at].end
        } else {
            require(function[target].op == Op::Loop, "its target is no loop")?;
            target
        };
        let mut arguments = function.carried(marker).map(|it| function.operands(it).get(function[value].edge()));
        let is_sound = |&argument: &Value| self.sees(argument) || function[argument].is_free();
        require(arguments.all(|argument| argument.is_some_and(is_sound)), "it carries a value that is not visible")
    }
}

fn has_right_types(function: &Function, value: Value) -> bool {
    let (instruction, operands) = (function[value], function.operands(value));
    // What the row's `Integer`, `Real`, `Short`, `Logic` or `Any` stands for.
    let mut bound = None;
    let mut fits = |class: Class, value: &Value| {
        let ty = function[*value].ty;
        let is_number = ty.is_integer() || ty.is_float();
        match class {
            Class::Word => matches!(ty, Type::Int | Type::Float),
            Class::Cell => matches!(ty, Type::Int | Type::Float | Type::Bool),
            Class::Number => is_number,
            Class::Scalar => is_number || ty == Type::Bool,
            Class::Passed => is_number || matches!(ty, Type::Bool | Type::Object),
            Class::Whole => ty.is_integer(),
            Class::Wide => ty.size() == 8,
            Class::Integer => ty.is_integer() && *bound.get_or_insert(ty) == ty,
            Class::Real => ty.is_float() && *bound.get_or_insert(ty) == ty,
            Class::Short => matches!(ty, Type::Half | Type::Float) && *bound.get_or_insert(ty) == ty,
            Class::Resized => is_number && bound.is_some_and(|it: Type| it != ty && it.is_float() == ty.is_float()),
            Class::Recast => is_number && bound.is_some_and(|it| it != Type::Object && it.size() == ty.size()),
            Class::Logic => (ty.is_integer() || ty == Type::Bool) && *bound.get_or_insert(ty) == ty,
            Class::Any => *bound.get_or_insert(ty) == ty,
            Class::Only(only) => ty == only,
        }
    };
    let operands_fit = match instruction.op.operands() {
        Operands::List(classes) => {
            classes.len() == operands.len() && classes.iter().zip(operands).all(|(&class, it)| fits(class, it))
        }
        Operands::Repeated(class) => operands.iter().all(|it| fits(class, it)),
        Operands::Access => {
            let access = function.access(value);
            let [resource, sampler, numbers @ ..] = access.parts();
            resource.iter().chain(sampler).all(|it| fits(Class::Only(Type::Object), it))
                && numbers.into_iter().flatten().all(|it| fits(Class::Number, it))
        }
    };
    operands_fit && fits(instruction.op.result(), &value)
}
