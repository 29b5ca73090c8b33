//! Checks a function against the IR's rules:
//!
//! - markers nest and link up, and every region ends in a jump or in a construct that nothing exits;
//! - a jump names an open construct, and only an arm's last instruction exits an `if`;
//! - each operand is visible where it is used, which for a `merge` or `param` is at the jump that carries it;
//! - operands have the types that their opcode takes.

use hlslc_base::id::IdVec;

use crate::function::{Function, Type, Value};
use crate::op::Op;

/// The first broken rule, as text for whoever fixes the compiler.
pub fn verify(function: &Function) -> Result<(), String> {
    let mut walk = Walk { function, open: Vec::new(), is_visible: IdVec::new(), scoped: Vec::new(), diverged: false };
    for value in function.values() {
        let result = walk.step(value).and_then(|()| require(has_right_types(function, value), "wrong types"));
        result.map_err(|rule| format!("{rule} at instruction {}, {:?}", value.index(), function[value]))?;
    }
    require(walk.diverged && walk.open.is_empty(), "the function does not end").map_err(String::from)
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
            Op::Merge => &[],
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
            let mut merges = self.function.carried(value);
            require(merges.all(|merge| self.function.operands(merge).len() == exits), "a merge misses an exit")?;
            require(self.function[value].immediate as usize == exits, "it miscounts the exits")?;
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
            require(function[value].immediate == self.open[at].exits, "it has the wrong ordinal")?;
            self.open[at].exits += 1;
            self.open[at].end
        } else {
            require(function[target].op == Op::Loop, "its target is no loop")?;
            target
        };
        let mut arguments =
            function.carried(marker).map(|it| function.operands(it).get(function[value].immediate as usize));
        let is_sound = |&argument: &Value| self.sees(argument) || function[argument].is_free();
        require(arguments.all(|argument| argument.is_some_and(is_sound)), "it carries a value that is not visible")
    }
}

fn has_right_types(function: &Function, value: Value) -> bool {
    use Type::{Bool, Double, Float, Int, Object, Tuple};
    let (op, result) = (function[value].op, function[value].ty);
    let types: Vec<Type> = function.operands(value).iter().map(|&operand| function[operand].ty).collect();
    let all = |ty: Type| types.iter().all(|&operand| operand == ty);
    let is_real = |ty: Type| matches!(ty, Float | Double);
    let is_word = |ty: Type| matches!(ty, Int | Float);
    match (op, types.as_slice()) {
        (Op::Input, _) => types == [Int, Int] && is_word(result),
        (Op::Object | Op::Instance | Op::LoadTable | Op::LoadArray | Op::Switch, _) => types == [Int],
        (Op::Uniform, _) => types == [Object, Int] && is_word(result),
        (Op::MakeDouble, _) => types == [Int, Int] && result == Double,
        (Op::DoubleLow | Op::DoubleHigh, _) => types == [Double] && result == Int,
        (Op::Bitcast, &[source]) => is_word(result) && (is_word(source) || (source, result) == (Bool, Int)),
        (Op::Precise | Op::NonUniform | Op::Merge | Op::Param, _) => all(result),
        (Op::Extract, _) => types == [Tuple] && is_word(result),
        (Op::Not | Op::And | Op::Or | Op::Xor, _) => all(result) && matches!(result, Int | Bool),
        (Op::FToI | Op::FToU, &[source]) => is_real(source) && result == Int,
        (Op::IToF | Op::UToF | Op::F16ToF32, _) => types == [Int] && is_real(result),
        (Op::FConvert, &[source]) => is_real(source) && is_real(result) && source != result,
        (Op::F32ToF16, _) => types == [Float] && result == Int,
        (Op::Select, _) => types == [Bool, result, result],
        (Op::If | Op::Discard, _) => types == [Bool],
        (Op::LoadBuffer | Op::LoadMemory, _) => types == [Object, Int, Int] && is_word(result),
        (Op::StoreMemory, &[Object, Int, Int, stored]) | (Op::Output, &[Int, stored]) => is_word(stored),
        (Op::StoreArray, &[Int, stored]) => is_word(stored) || stored == Bool,
        (Op::StoreMemory | Op::Output | Op::StoreArray, _) => false,
        _ if (Op::INeg..=Op::Msad).contains(&op) => all(Int) && result == Int,
        _ if (Op::FNeg..=Op::Fma).contains(&op) => all(result) && is_real(result),
        _ if (Op::Dot..=Op::SelectBySign).contains(&op) => all(Float) && result == Float,
        _ if (Op::IEq..=Op::IGe).contains(&op) => types == [Int, Int],
        (_, &[left, right]) if op.is_comparison() => left == right && is_real(left),
        _ if op.is_access() => {
            let access = function.access(value);
            let [resource, sampler, numbers @ ..] = access.parts();
            resource.iter().chain(sampler).all(|&object| function[object].ty == Object)
                && numbers.into_iter().flatten().all(|&number| is_word(function[number].ty))
        }
        _ => !op.is_arithmetic(),
    }
}
