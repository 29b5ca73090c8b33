//! Selects markers and jumps, and turns phis and loop parameters into variables that copies write.

use arrayvec::ArrayVec;
use hlslc_bytecode::Lane;
use hlslc_bytecode::d3d9::{Comparison, Opcode, Operation, RegisterFile};
use hlslc_ir::{Op, Value};
use hlslc_machine::{Argument, Flow, Kind, Role, Source, WIDTH};

use super::context::Context;
use crate::machine::Instruction;

/// Phis or parameters that are lanes of one vector.
type Vector = ArrayVec<Value, WIDTH>;

struct Construct {
    opener: Value,
    phis: Vec<Vector>,
    parameters: Vec<Vector>,
    is_counted: bool,
}

/// The constructs around the walk.
#[derive(Default)]
pub(super) struct Constructs(Vec<Construct>);

impl Constructs {
    pub fn select(&mut self, context: &mut Context<'_>, value: Value) {
        let (function, instruction) = (context.function, &context.function[value]);
        match (instruction.op, function.operands(value)) {
            (Op::End, &[opener]) => {
                let is_loop = function[opener].op == Op::Loop;
                let (phis, parameters) =
                    (vectors(context, value), if is_loop { vectors(context, opener) } else { Vec::new() });
                declare(context, Kind::Phis, &phis);
                mark(context, if is_loop { Flow::EndLoop } else { Flow::EndIf });
                let is_counted = context.counted_loops.contains(&opener);
                self.0.push(Construct { opener, phis, parameters, is_counted });
            }
            (Op::If, &[condition]) => {
                self.0.pop();
                let (operation, sources) = test(context, condition);
                context.block += 1;
                let arguments = sources.into_iter().map(|source| Argument::single(Role::Scalar, source));
                context.push(Instruction::new(Kind::Flow(Flow::If), operation), arguments);
            }
            (Op::Else, _) => mark(context, Flow::Else),
            (Op::Loop, _) => {
                let Construct { parameters, phis, is_counted, .. } = self.0.pop().expect("the loop is open");
                declare(context, Kind::Parameters, &parameters);
                mark(context, Flow::Loop);
                copy(context, &parameters, 0);
                if is_counted {
                    copy(context, &phis, 0);
                }
            }
            (Op::Exit | Op::Continue, &[opener]) => {
                let target = self.0.iter().rfind(|construct| construct.opener == opener).expect("the target is open");
                let (flow, carried) = match (instruction.op, function[opener].op) {
                    (Op::Continue, _) => (Flow::Continue, &target.parameters),
                    (_, Op::If) => (Flow::Fall, &target.phis),
                    _ => (Flow::Break, &target.phis),
                };
                mark(context, flow);
                if !(target.is_counted && flow == Flow::Break && instruction.edge() == 0) {
                    copy(context, carried, instruction.edge());
                }
                if flow == Flow::Break && instruction.edge() > 0 {
                    let phis = function.carried(function.end(opener)).filter(|it| context.aliases.contains_key(it));
                    let phis: Vec<Value> = phis.filter(|&phi| context.unit.liveness.is_live(phi)).collect();
                    copy(context, &grouped(context, &phis), instruction.edge());
                }
            }
            (Op::Return, _) => mark(context, Flow::Return),
            _ => {}
        }
    }
}

/// The instruction that an `if` becomes. The test of a counted loop becomes the loop's `rep`.
fn test(context: &mut Context<'_>, condition: Value) -> (Operation, ArrayVec<Source, 2>) {
    let (function, number) = (context.function, context.uniforms.registers[condition]);
    let compared = function.matches(condition, Op::Not).map_or(condition, |[inner]| inner);
    let comparison = match function[compared].op {
        Op::Counted => {
            let count = function.constant(function.operand(condition, 0)).map(Source::Literal);
            let count = count.unwrap_or_else(|| context.lane_of(RegisterFile::Integer.at(number), Lane::X));
            return (Opcode::Rep.into(), ArrayVec::from_iter([count]));
        }
        Op::INe => {
            let register = context.lane_of(RegisterFile::Boolean.at(number), Lane::X);
            return (Opcode::If.into(), ArrayVec::from_iter([register]));
        }
        Op::FEq => Comparison::Equal,
        Op::FNe => Comparison::Unequal,
        Op::FLt => Comparison::Less,
        _ => Comparison::AtLeast,
    };
    let control = if compared == condition { comparison } else { comparison.opposite() } as u8;
    let sources = function.operands(compared).iter().map(|&operand| context.source(operand)).collect();
    (Operation { control, ..Opcode::IfCompare.into() }, sources)
}

/// Only an `if` has an operation: the emitter picks the others.
fn mark(context: &mut Context<'_>, flow: Flow) {
    context.block += 1;
    context.push(Instruction::new(Kind::Flow(flow), Opcode::Nop), []);
}

/// The live phis or parameters after a marker.
fn vectors(context: &Context<'_>, marker: Value) -> Vec<Vector> {
    let is_variable = |value: &Value| context.unit.liveness.is_live(*value) && !context.aliases.contains_key(value);
    let values: Vec<Value> = context.function.carried(marker).filter(is_variable).collect();
    grouped(context, &values)
}

fn grouped(context: &Context<'_>, values: &[Value]) -> Vec<Vector> {
    let vectors = values.chunk_by(|&a, &b| context.function[a].vector() == context.function[b].vector());
    vectors.flat_map(|vector| vector.chunks(WIDTH)).map(|lanes| lanes.iter().copied().collect()).collect()
}

fn declare(context: &mut Context<'_>, kind: Kind, vectors: &[Vector]) {
    for vector in vectors {
        let mut instruction = Instruction::new(kind, Opcode::Nop);
        instruction.results.extend(vector.iter().map(|&value| context.scalar(value).into()));
        context.push(instruction, []);
    }
}

/// Gives each variable its operand for one jump. A loop's are always set: the runtime refuses a read that comes before
/// any write.
fn copy(context: &mut Context<'_>, vectors: &[Vector], operand: usize) {
    for vector in vectors.iter().rev() {
        let (mut copy, mut sources) =
            (Instruction::new(Kind::EdgeCopy, Opcode::Mov), Argument::new(Role::Lanewise, []));
        for &variable in vector {
            let (function, carried) = (context.function, context.function.operand(variable, operand));
            let is_needless = function[carried].op == Op::Undefined && function[variable].op == Op::Phi;
            sources.lanes.push(if is_needless { Source::Nothing } else { context.source(carried) });
            let home = context.aliases.get(&variable).copied().unwrap_or(variable);
            copy.results.push(context.scalar(home).into());
        }
        context.push(copy, [sources]);
    }
}
