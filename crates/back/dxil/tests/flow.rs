//! The lifter gives any reducible graph of blocks a structure that takes the same way through it.

use hlslc_base::List;
use hlslc_bitcode::{self as llvm, BinaryOp, BlockId, Flags, Instruction, Predicate, TypeId, ValueId};
use hlslc_dxil::description::{Component, Description, Element, Start, Validator};
use hlslc_dxil::lift;
use hlslc_dxil::operation::Operation;
use hlslc_dxil::parts::{Entries, Program};
use hlslc_interface::{Signature, SystemValue};
use hlslc_ir::interpret::{Environment, Event, Handle, Request, Word, interpret};
use hlslc_ir::{Op, Purpose, Type, VaryingComponent};
use hlslc_target::Profile;

/// The targets of each block. A block scrambles a number, and goes on by its remainder. One with no target outputs it.
type Graph = Vec<Vec<usize>>;

const FACTOR: u32 = 0x9e37_79b1;
const IGNORED_BITS: u32 = 20;

fn scrambled(number: u32, block: usize) -> u32 {
    number.wrapping_add(block as u32 + 1).wrapping_mul(FACTOR)
}

/// `None` if it takes too long.
fn walk(graph: &Graph, mut number: u32) -> Option<u32> {
    let mut block = 0;
    for _ in 0..200 {
        number = scrambled(number, block);
        let Some(choice) = (number >> IGNORED_BITS).checked_rem(graph[block].len() as u32) else { return Some(number) };
        block = graph[block][choice as usize];
    }
    None
}

fn apply(module: &mut llvm::Module, block: BlockId, op: BinaryOp, left: ValueId, right: u32) -> ValueId {
    let right = module.i32(right);
    module.append(block, Instruction::Binary { op, flags: Flags::NONE, left, right })
}

fn program(graph: &Graph) -> Program {
    let mut m = llvm::Module::new("", "");
    let mut declare = |name, result, parameters: &[TypeId]| {
        let ty = m.types.function(result, parameters);
        m.add_function(name, ty, &[])
    };
    let main = declare("main", TypeId::VOID, &[]);
    let load = declare("dx.op.loadInput.i32", TypeId::I32, &[TypeId::I32; 5]);
    let store = declare("dx.op.storeOutput.i32", TypeId::VOID, &[TypeId::I32; 5]);
    let [zero, loading, storing] = [0, Operation::LoadInput as u32, Operation::StoreOutput as u32].map(|it| m.i32(it));
    let blocks: Vec<_> = graph.iter().map(|_| m.new_block()).collect();
    let (mut results, mut phis) = (Vec::new(), Vec::new());
    for (index, (&block, targets)) in blocks.iter().zip(graph).enumerate() {
        m.place(main, block);
        let sources: Vec<_> = (0..graph.len()).filter(|&source| graph[source].contains(&index)).collect();
        // With no phi between, a value can be used outside its loop.
        let number = match sources[..] {
            [] => m.call(block, load, &[loading, zero, zero, zero, zero]),
            [only] if only < index => results[only],
            _ => {
                let phi = m.append(block, Instruction::Phi { ty: TypeId::I32, incoming: List::EMPTY });
                phis.push((phi, sources));
                phi
            }
        };
        let sum = apply(&mut m, block, BinaryOp::Add, number, index as u32 + 1);
        results.push(apply(&mut m, block, BinaryOp::Mul, sum, FACTOR));
        let high = apply(&mut m, block, BinaryOp::LShr, results[index], IGNORED_BITS);
        let choice = apply(&mut m, block, BinaryOp::URem, high, targets.len().max(1) as u32);
        let end = match targets[..] {
            [] => {
                m.call(block, store, &[storing, zero, zero, zero, results[index]]);
                Instruction::Return(None)
            }
            [only] => Instruction::Jump(blocks[only]),
            [first, second] => {
                let test =
                    Instruction::Compare { predicate: Predicate::Eq, flags: Flags::NONE, left: choice, right: zero };
                Instruction::Branch {
                    condition: m.append(block, test),
                    if_true: blocks[first],
                    if_false: blocks[second],
                }
            }
            [first, ref rest @ ..] => {
                let cases: Vec<_> = (1..).zip(rest).map(|(label, &target)| (m.i32(label), blocks[target])).collect();
                Instruction::Switch { value: choice, default: blocks[first], cases: m.edges(cases) }
            }
        };
        m.append(block, end);
    }
    for (phi, sources) in phis {
        m.set_incoming(phi, sources.into_iter().map(|source| (results[source], blocks[source])));
    }
    Program {
        module: m,
        description: description(),
        entries: Some(Entries { main, patch_constants: None }),
        library: Default::default(),
        runtime: Default::default(),
        hash: None,
    }
}

fn description() -> Description {
    let mut description = Description::new(Profile::parse("vs_6_0").unwrap(), Validator::LATEST);
    for signature in [Signature::Input, Signature::Output] {
        description.signatures[signature as usize].push(Element {
            name: "A".into(),
            indexes: [0][..].into(),
            system_value: SystemValue::None,
            component: Component::U32,
            columns: 1,
            interpolation: None,
            start: Some(Start { row: 0, lane: 0 }),
            stream: 0,
            used: 1,
            indexed: 0,
        });
    }
    description
}

/// The input, and then the output.
struct Port(u32);

impl Environment for Port {
    fn input(&mut self, _: usize, _: VaryingComponent, _: u32) -> u32 {
        self.0
    }

    fn event(&mut self, _: usize, event: Event) {
        let Event::Output(_, bits) = event else { unreachable!() };
        self.0 = bits;
    }

    fn uniform(&mut self, _: Handle, _: u32) -> u32 {
        unreachable!()
    }

    fn access(&mut self, _: &Request) -> [u32; 5] {
        unreachable!()
    }

    fn load(&mut self, _: Handle, _: Word) -> u32 {
        unreachable!()
    }

    fn store(&mut self, _: Handle, _: Word, _: u32, _: Type) {
        unreachable!()
    }

    fn locate(&mut self, _: Handle, _: &[u32]) -> Word {
        unreachable!()
    }

    fn count(&mut self, _: Handle, _: i32) -> u32 {
        unreachable!()
    }
}

fn random_graph(seed: u32) -> Graph {
    let mut state = seed;
    let mut below = |limit: usize| {
        state = scrambled(state ^ state >> 15, 0);
        (state >> 8) as usize % limit
    };
    let count = 2 + below(12);
    let mut targets = |block: usize| {
        let edges = if block + 1 == count { 0 } else { [0, 1, 1, 2, 2, 2, 2, 2, 4][below(9)] };
        let target = |_| {
            if block > 0 && below(4) == 0 { 1 + below(block) } else { block + 1 + below((count - block - 1).min(4)) }
        };
        (0..edges).map(target).collect()
    };
    (0..count).map(&mut targets).collect()
}

#[test]
fn every_reducible_graph_keeps_its_meaning_and_no_block_is_copied() {
    let mut with_loops = 0;
    for graph in (0..2000).map(random_graph) {
        for purpose in [Purpose::Checking, Purpose::Translation] {
            let function = match lift(&program(&graph), purpose) {
                Ok(mut module) => module.bodies.remove(0).function,
                Err(error) => {
                    assert_eq!(
                        error.to_string(),
                        "the bytecode is corrupt: a loop has more than one way in",
                        "{graph:?}"
                    );
                    continue;
                }
            };
            let count = |op| function.values().filter(|&value| function[value].op == op).count();
            assert!(count(Op::IMul) <= graph.len(), "{graph:?}");
            with_loops += usize::from(count(Op::Loop) > 1);
            for (input, expected) in (0..8).filter_map(|input| Some((input, walk(&graph, input)?))) {
                let mut port = Port(input);
                interpret(&function, &mut port, 1, 1 << 20).unwrap();
                assert_eq!(port.0, expected, "{graph:?}");
            }
        }
    }
    assert!(with_loops > 100, "{with_loops}");
}

#[test]
fn a_loop_with_two_ways_in_is_refused() {
    assert!(lift(&program(&vec![vec![1, 2], vec![2], vec![1, 3], vec![]]), Purpose::Checking).is_err());
}

#[test]
fn a_long_chain_of_early_exits_does_not_nest() {
    const LAST: usize = 2000;
    let graph = (0..LAST).map(|block| vec![block + 1, LAST]).chain([vec![]]).collect();
    assert!(lift(&program(&graph), Purpose::Translation).is_ok());
}
