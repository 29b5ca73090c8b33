//! Reads the text form, exactly as it is written: nothing is simplified.

use hlslc_base::source::Location;
use hlslc_target::Features;
use rustc_hash::FxHashMap;

use super::fields::{self, MARK_NAMES};
use crate::evaluate::TRUE;
use crate::function::{Access, Array, Contents, Function, Group, Instruction, Marks, Origin, Rules, Shared, Value};
use crate::op::Op;
use crate::types::Type;
use crate::verify::verify;

const TYPES: [Type; 6] = [Type::Bool, Type::Int, Type::Float, Type::Double, Type::Object, Type::Tuple];

/// Each instruction's location and group are its line number, so `&` joins the lanes of a vector operation.
/// The function counts as built under relaxed rules.
pub fn parse(text: &str) -> Result<Function, String> {
    let mut parser = Parser::default();
    parser.function.rules = Rules::Relaxed;
    parser.constant(Type::Int, 0);
    for (number, line) in (1..).zip(text.lines()) {
        parser.location = Location(number);
        let line = line.split(';').next().unwrap_or_default().replace(['<', '>'], " | ").replace([',', '='], " ");
        for part in line.split('&') {
            parser
                .line(&Vec::from_iter(part.split_whitespace()))
                .ok_or_else(|| format!("line {number} is malformed"))?;
        }
    }
    for (parameter, words) in std::mem::take(&mut parser.parameters) {
        let operands: Option<Vec<Value>> = words.iter().map(|word| parser.known(word)).collect();
        parser.function.instructions[parameter].operands =
            parser.function.operands.add(operands.ok_or("a parameter's operand is unknown")?);
    }
    verify(&parser.function, Features::all()).map(|()| parser.function)
}

struct Open {
    opener: Value,
    marker: Value,
    exits: u32,
    continues: u32,
}

#[derive(Default)]
struct Parser {
    function: Function,
    location: Location,
    /// Names and constants, by their spelling.
    values: FxHashMap<String, Value>,
    open: Vec<Open>,
    /// Their operands may be defined later.
    parameters: Vec<(Value, Vec<String>)>,
}

fn hexadecimal(word: &str) -> Option<u64> {
    u64::from_str_radix(word.strip_prefix("0x")?, 16).ok()
}

impl Parser {
    fn append(&mut self, mut instruction: Instruction, operands: &[Value]) -> Value {
        instruction.marks.set(Marks::FREE, self.function.would_be_free(instruction.op, operands));
        instruction.operands = self.function.operands.add(operands.iter().copied());
        self.function.origins.push(Origin { location: self.location, group: Group(self.location.0) });
        self.function.contents |= Contents::of(instruction.op);
        self.function.instructions.push(instruction)
    }

    fn constant(&mut self, ty: Type, bits: u64) -> Value {
        let key = format!("{ty:?} {bits}");
        if let Some(&known) = self.values.get(&key) {
            return known;
        }
        let value = if ty == Type::Double {
            let halves = [bits & u64::from(u32::MAX), bits >> 32].map(|half| self.constant(Type::Int, half));
            self.append(Instruction::new(Op::MakeDouble, ty), &halves)
        } else {
            self.append(Instruction::new(Op::Constant, ty).with_bits(bits as u32), &[])
        };
        *self.values.entry(key).or_insert(value)
    }

    fn known(&mut self, word: &str) -> Option<Value> {
        let (ty, bits) = match (word, word.strip_suffix('L'), word.strip_prefix("nan:")) {
            _ if word.starts_with('%') => return self.values.get(word).copied(),
            ("true", ..) => (Type::Bool, TRUE.into()),
            ("false", ..) => (Type::Bool, 0),
            (_, Some(double), _) => (Type::Double, double.parse::<f64>().ok()?.to_bits()),
            (_, _, Some(bits)) => (Type::Float, hexadecimal(bits)?),
            _ => match word.parse::<i32>() {
                Ok(integer) => (Type::Int, (integer as u32).into()),
                Err(_) => (Type::Float, word.parse::<f32>().ok()?.to_bits().into()),
            },
        };
        Some(self.constant(ty, bits))
    }

    fn line(&mut self, words: &[&str]) -> Option<()> {
        let location = self.location;
        match *words {
            [] => {}
            ["array", _, "is", rows, "by", columns, ref table @ ..] => {
                let table: Vec<u32> =
                    table.iter().map(|word| Some(hexadecimal(word)? as u32)).collect::<Option<_>>()?;
                let table = (!table.is_empty()).then(|| table.into());
                self.function.storage.arrays.push(Array {
                    rows: rows.parse().ok()?,
                    columns: columns.parse().ok()?,
                    table,
                    location,
                });
            }
            ["shared", _, "is", elements, "by", stride] => {
                self.function.storage.shared.push(Shared {
                    stride: stride.parse().ok()?,
                    elements: elements.parse().ok()?,
                    location,
                });
            }
            [name, ref rest @ ..] if name.starts_with('%') => {
                let value = match name.strip_suffix(':') {
                    Some(_) => {
                        self.instruction(TYPES.into_iter().find(|ty| rest.first() == Some(&ty.name()))?, &rest[1..])?
                    }
                    None => self.instruction(Type::Void, rest)?,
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
            let parameter = self.append(instruction, &[]);
            self.parameters.push((parameter, words.iter().map(|&word| word.into()).collect()));
            return Some(parameter);
        }
        let operands: Vec<Value> = words.iter().map(|word| self.known(word)).collect::<Option<_>>()?;
        self.structure(instruction, &operands)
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
        Some(self.append(instruction.with_shape(shape), &operands))
    }

    /// Appends an instruction, with what the structure around it implies.
    fn structure(&mut self, instruction: Instruction, operands: &[Value]) -> Option<Value> {
        let next = self.function.instructions.next_id();
        match instruction.op {
            Op::Else | Op::Case | Op::End => {
                let previous = std::mem::replace(&mut self.open.last_mut()?.marker, next);
                self.function.instructions[previous] = self.function[previous].with_next_marker(next);
                if let Some(Open { opener, exits, .. }) = self.open.pop_if(|_| instruction.op == Op::End) {
                    return Some(self.append(instruction.with_exits(exits), &[opener]));
                }
            }
            Op::Exit | Op::Continue => {
                let at = self.open.iter().position(|open| operands == [open.opener])?;
                let is_far = self.open[at + 1..]
                    .iter()
                    .any(|open| matches!(self.function[open.opener].op, Op::Loop | Op::Switch));
                self.function.contents |= if is_far { Contents::FAR_EXIT } else { Contents::empty() };
                let target = &mut self.open[at];
                let count = if instruction.op == Op::Exit { &mut target.exits } else { &mut target.continues };
                *count += 1;
                let edge = *count - u32::from(instruction.op == Op::Exit);
                return Some(self.append(instruction.with_edge(edge as usize), operands));
            }
            op if op.opens_construct() => {
                self.open.push(Open { opener: next, marker: next, exits: 0, continues: 0 });
                if op == Op::Loop {
                    self.function.loops.push((next, None));
                }
            }
            _ => {}
        }
        Some(self.append(instruction, operands))
    }
}
