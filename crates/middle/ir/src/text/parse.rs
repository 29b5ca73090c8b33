//! Reads the text form, exactly as it is written: nothing is simplified.

use hlslc_base::source::Location;
use hlslc_target::Features;
use rustc_hash::FxHashMap;

use super::fields::{self, MARK_NAMES, type_name};
use crate::build::Builder;
use crate::evaluate::{TRUE, float_bits};
use crate::function::{Access, Array, Function, Group, Instruction, Marks, Origin, Rules, Shared, Value};
use crate::op::Op;
use crate::types::Type;
use crate::verify::verify;

const TYPES: [Type; 9] = {
    use Type::{Bool, Double, Float, Half, Int, Int16, Int64, Object, Tuple};
    [Bool, Int16, Int, Int64, Half, Float, Double, Object, Tuple]
};

/// Each instruction's location and group are its line number, so `&` joins the lanes of a vector operation.
/// The function counts as built under relaxed rules.
pub fn parse(text: &str) -> Result<Function, String> {
    let (values, open, parameters) = Default::default();
    let mut parser = Parser { builder: Builder::new(Rules::Verbatim, 0), values, open, parameters };
    for (number, line) in (1..).zip(text.lines()) {
        parser.builder.origin = Origin { location: Location(number), group: Group(number) };
        let line = line.split(';').next().unwrap_or_default().replace(['<', '>'], " | ").replace([',', '='], " ");
        let is_understood = |part: &str| parser.line(&Vec::from_iter(part.split_whitespace())).is_some();
        if !line.split('&').all(is_understood) {
            return Err(format!("line {number} is malformed"));
        }
    }
    for (parameter, words) in std::mem::take(&mut parser.parameters) {
        let carried: Option<Vec<Value>> = words.iter().map(|word| parser.known(word)).collect();
        parser.builder.complete_parameter(parameter, carried.ok_or("a parameter's operand is unknown")?.into_iter());
    }
    if parser.builder.is_reachable() || !parser.open.is_empty() {
        return Err("the function does not end".into());
    }
    let function = Function { rules: Rules::Relaxed, ..parser.builder.finish() };
    verify(&function, Features::all()).map(|()| function)
}

struct Parser {
    builder: Builder,
    values: FxHashMap<String, Value>,
    open: Vec<Value>,
    /// With what their `continue`s carry, which may be defined later.
    parameters: Vec<(Value, Vec<String>)>,
}

fn hexadecimal(word: &str) -> Option<u64> {
    u64::from_str_radix(word.strip_prefix("0x")?, 16).ok()
}

impl Parser {
    fn known(&mut self, word: &str) -> Option<Value> {
        let (ty, bits) = match (word, word.strip_suffix('L'), word.strip_prefix("nan:")) {
            _ if word.starts_with('%') => return self.values.get(word).copied(),
            ("true", ..) => (Type::Bool, TRUE.into()),
            ("false", ..) => (Type::Bool, 0),
            _ if let Some(short) = word.strip_suffix("i16") => {
                (Type::Int16, (short.parse::<i16>().ok()? as u16).into())
            }
            _ if let Some(long) = word.strip_suffix("i64") => (Type::Int64, long.parse::<i64>().ok()? as u64),
            _ if let Some(half) = word.strip_suffix('h') => (Type::Half, float_bits(Type::Half, half.parse().ok()?)),
            (_, Some(double), _) => (Type::Double, double.parse::<f64>().ok()?.to_bits()),
            (_, _, Some(bits)) => (Type::Float, hexadecimal(bits)?),
            _ => match word.parse::<i32>() {
                Ok(integer) => (Type::Int, (integer as u32).into()),
                Err(_) => (Type::Float, word.parse::<f32>().ok()?.to_bits().into()),
            },
        };
        Some(self.builder.bits(ty, bits))
    }

    fn line(&mut self, words: &[&str]) -> Option<()> {
        let location = self.builder.origin.location;
        match *words {
            [] => {}
            ["array", _, "is", rows, "by", columns, ref table @ ..] => {
                let table: Vec<u32> =
                    table.iter().map(|word| Some(hexadecimal(word)? as u32)).collect::<Option<_>>()?;
                let table = if table.is_empty() { None } else { Some(table.into()) };
                let (rows, columns) = (rows.parse().ok()?, columns.parse().ok()?);
                self.builder.storage_mut().arrays.push(Array { rows, columns, table, location });
            }
            ["shared", _, "is", elements, "by", stride] => {
                let (elements, stride) = (elements.parse().ok()?, stride.parse().ok()?);
                self.builder.storage_mut().shared.push(Shared {
                    stride,
                    elements,
                    ty: None,
                    location,
                    ordinal: hlslc_base::Ordinal::NONE,
                });
            }
            [name, ref rest @ ..] if name.starts_with('%') => {
                let value = match (name.ends_with(':'), rest) {
                    (true, [ty, rest @ ..]) => {
                        self.instruction(TYPES.into_iter().find(|&it| type_name(it) == *ty)?, rest)?
                    }
                    _ => self.instruction(Type::Void, rest)?,
                };
                self.values.insert(name.trim_end_matches(':').into(), value);
            }
            _ => _ = self.instruction(Type::Void, words)?,
        }
        Some(())
    }

    fn instruction(&mut self, ty: Type, mut words: &[&str]) -> Option<Value> {
        let mut marks = Marks::empty();
        while let Some((mark, _)) = MARK_NAMES.iter().find(|(_, name)| words.first() == Some(name)) {
            (marks, words) = (marks | *mark, &words[1..]);
        }
        let op = *Op::ALL.iter().find(|op| words.first() == Some(&op.name()))?;
        let parts: Vec<&[&str]> = words[1..].split(|&word| word == "|").collect();
        let (attributes, words) =
            if let [_, attributes, operands] = parts[..] { (attributes, operands) } else { (&[][..], parts[0]) };
        let (bare, mut attributes) = (Instruction::new(op, ty).with_marks(marks), attributes.iter());
        let instruction = op.fields().iter().try_fold(bare, |it, &field| fields::read(it, field, &mut attributes))?;
        if op.is_access() {
            return self.access(instruction, words);
        }
        if op == Op::Param {
            // Constants must come before the jumps that carry them.
            words.iter().filter(|word| !word.starts_with('%')).try_for_each(|word| self.known(word).map(|_| ()))?;
            let (first, carried) = words.split_first()?;
            let parameter = self.known(first).and_then(|first| self.append(instruction, &[first]))?;
            self.parameters.push((parameter, carried.iter().map(|&word| word.into()).collect()));
            return Some(parameter);
        }
        let operands: Vec<Value> = words.iter().map(|word| self.known(word)).collect::<Option<_>>()?;
        self.append(instruction, &operands)
    }

    fn access(&mut self, instruction: Instruction, words: &[&str]) -> Option<Value> {
        let (mut parts, mut part) = (<[Vec<Value>; 10]>::default(), 0);
        for word in words {
            match Access::PART_NAMES.iter().position(|name| name == word) {
                Some(named) => part = named,
                None => parts[part].push(self.known(word)?),
            }
        }
        let (shape, operands) = Access::from_parts(parts.each_ref().map(Vec::as_slice)).pack();
        self.append(instruction.with_shape(shape), &operands)
    }

    /// `None` if the instruction cannot stand here. A marker follows a jump, and nothing else does.
    fn append(&mut self, instruction: Instruction, operands: &[Value]) -> Option<Value> {
        let (op, next, builder) = (instruction.op, self.builder.body().end, &mut self.builder);
        match (op, operands) {
            _ if builder.is_reachable() == matches!(op, Op::Else | Op::Case | Op::End) => return None,
            (Op::End, _) => self.open.pop().map(|_| builder.end())?,
            (Op::Else | Op::Case, _) => self.open.last().map(|_| builder.next_marker(instruction, operands))?,
            (Op::Exit | Op::Continue, &[target]) if self.open.contains(&target) => builder.jump(op, target),
            (Op::Return, _) => builder.ret(),
            _ if op.opens_construct() => self.open.push(builder.begin(instruction, operands)),
            _ if op.is_jump() => return None,
            _ => _ = builder.emit(instruction, operands),
        }
        Some(next)
    }
}
