//! Moves the arithmetic on uniforms out of an `fx_2_0` shader, into a preshader that fills some of its constants.

use hlslc_base::id::IdVec;
use hlslc_bytecode::d3d9::Shader;
use hlslc_interface::{Interface, ResourceId};
use hlslc_ir::{Function, Liveness, Op, Type, Value};

use super::{Dialect, Generator, LANES, Opcode, Operand, Preshader, Table, Unsupported};

/// The uniform that stands for the results until the shader has its registers.
const RESULTS: &str = "$preshader";

pub struct Hoisted {
    /// The values that the shader still needs, each with its word of the results.
    pub words: Vec<(Value, u32)>,
    preshader: Preshader,
}

impl Hoisted {
    /// `None` if nothing is worth moving.
    pub fn plan(interface: &Interface, function: &Function, liveness: &Liveness) -> Option<Self> {
        let live = || function.values().filter(|&value| liveness.is_live(value));
        let define = |generator: &mut Generator<'_>, value: Value| match function[value].op {
            Op::Constant => Ok(()),
            Op::Uniform => generator.define_uniform(interface, value),
            _ if function[value].ty == Type::Void => Err(Unsupported(value)),
            _ => generator.define(value),
        };
        let (mut trial, mut is_movable) =
            (Generator::new(function, Dialect::Floats), IdVec::filled(function.size(), false));
        live().for_each(|value| is_movable[value] = define(&mut trial, value).is_ok());

        let mut is_needed = IdVec::filled(function.size(), false);
        let read = live().filter(|&value| !is_movable[value]).flat_map(|value| function.operands(value));
        read.for_each(|&value| is_needed[value] = is_movable[value] && is_worth_moving(function, value));
        let words = lay_out(function, &live().filter(|&value| is_needed[value]).collect::<Vec<_>>());
        for value in live().collect::<Vec<_>>().into_iter().rev() {
            if is_needed[value] {
                function.operands(value).iter().for_each(|&operand| is_needed[operand] = is_movable[operand]);
            }
        }

        let mut generator = Generator::new(function, Dialect::Floats);
        live().filter(|&value| is_needed[value]).try_for_each(|value| define(&mut generator, value)).ok()?;
        for &(value, word) in &words {
            let source = generator.operand(value).ok()?;
            generator.write(Opcode::Mov, &[source], Operand::new(Table::Output, word));
        }
        if !words.is_empty() { Some(Self { words, preshader: generator.finish() }) } else { None }
    }

    /// Adds the uniform that the shader reads the results from.
    pub fn declare(&self, interface: &mut Interface) -> ResourceId {
        interface.add_registers(RESULTS, self.words.last().map_or(1, |&(_, word)| word / LANES + 1))
    }

    /// Puts the preshader in the place of that uniform.
    pub fn attach(mut self, shader: &mut Shader) {
        let constants =
            shader.constants.iter_mut().flat_map(|table| table.constants.extract_if(.., |it| it.name == RESULTS));
        let Some(results) = constants.last() else { return };
        self.preshader.instructions.retain_mut(|instruction| {
            let Operand { table: Table::Output, offset, .. } = &mut instruction.destination else { return true };
            *offset += results.register * LANES;
            *offset / LANES < results.register + results.count
        });
        shader.comments.push(self.preshader.to_shader_comment(results.register..results.register + results.count));
    }
}

/// A shader reads a uniform, and negates it, for nothing.
fn is_worth_moving(function: &Function, value: Value) -> bool {
    match function[value].op {
        Op::FNeg => is_worth_moving(function, function.operand(value, 0)),
        Op::Uniform | Op::Constant | Op::Undefined => false,
        _ => function[value].ty == Type::Float,
    }
}

/// The values from one place in the source are likely to be one vector, so they share a register.
fn lay_out(function: &Function, values: &[Value]) -> Vec<(Value, u32)> {
    let (mut words, mut next) = (Vec::new(), 0_u32);
    let vectors = values.chunk_by(|&a, &b| function.group(a) == function.group(b));
    for vector in vectors.flat_map(|vector| vector.chunks(LANES as usize)) {
        if next % LANES + vector.len() as u32 > LANES {
            next = next.next_multiple_of(LANES);
        }
        words.extend(vector.iter().copied().zip(next..));
        next += vector.len() as u32;
    }
    words
}
