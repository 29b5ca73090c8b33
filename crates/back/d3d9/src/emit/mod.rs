//! Turns bundled machine code into Direct3D 9 instructions over virtual registers.

pub mod temporaries;
pub mod writer;

use arrayvec::ArrayVec;
use hlslc_base::id::IdVec;
use hlslc_bytecode::d3d9::{self, Destination, Opcode, Reads, Register, RegisterFile, Relative, SourceModifier};
use hlslc_bytecode::{Lane, Swizzle, WriteMask};
use hlslc_machine::{
    Allocation, Flow, InstructionId, Kind, Modifier, Outcome, RegisterId, Role, ScalarId, Source, WIDTH,
};
use hlslc_target::Capabilities;

use self::writer::{Operand, Writer};
use crate::lanes;
use crate::machine::{Code, Instruction};

pub(crate) fn emit(code: &Code, allocation: &Allocation, writer: &mut Writer<'_>) {
    let mut operands = Operands::new(code, allocation);
    let mut markers = Markers::default();
    let are_parallel =
        |&a: &InstructionId, &b: &InstructionId| [a, b].iter().all(|&id| code.instructions[id].kind == Kind::EdgeCopy);
    for together in code.order.chunk_by(are_parallel) {
        match code.instructions[together[0]].kind {
            Kind::Parameters | Kind::Phis => {}
            Kind::Copy | Kind::EdgeCopy => copy(&mut operands, together, writer),
            Kind::Flow(flow) => markers.mark(&mut operands, flow, together[0], writer),
            Kind::Packable | Kind::Whole | Kind::Double => compute(&mut operands, together[0], writer),
        }
    }
}

struct Operands<'a> {
    code: &'a Code,
    allocation: &'a Allocation,
    /// For each scalar that indexes constants, the instruction that computes it.
    indexes: IdVec<ScalarId, Option<InstructionId>>,
    address: Address,
}

#[derive(Default)]
struct Address {
    /// What each lane of `a0` holds.
    held: [Option<ScalarId>; WIDTH],
    /// The lane to load next.
    next: usize,
}

impl<'a> Operands<'a> {
    fn new(code: &'a Code, allocation: &'a Allocation) -> Self {
        let mut definers = IdVec::filled(code.scalar_count, None);
        for &id in &code.order {
            code.instructions[id].temporaries().for_each(|scalar| definers[scalar] = Some(id));
        }
        let mut indexes = IdVec::filled(code.scalar_count, None);
        code.registers.iter().filter_map(|it| it.index).for_each(|scalar| indexes[scalar] = definers[scalar]);
        Self { code, allocation, indexes, address: Address::default() }
    }

    fn home(&self, scalar: ScalarId) -> (Register, Lane) {
        let home = self.allocation.homes[scalar];
        (RegisterFile::Temporary.at(home.register), home.lane)
    }

    fn result(&self, instruction: &Instruction, at: usize) -> (Register, Lane) {
        let Outcome { scalar, lane, .. } = instruction.results[at];
        instruction.target.map_or_else(|| self.home(scalar), |target| (self.code.registers[target].register, lane))
    }

    fn index(&self, source: Source) -> Option<ScalarId> {
        let Source::Register(register, ..) = source else { return None };
        self.code.registers[register].index
    }

    /// The lane of `a0` that holds an index. Indexes that are computed together are loaded together.
    fn load_address(&mut self, index: ScalarId, writer: &mut Writer<'_>) -> Lane {
        if let Some(lane) = self.address.held.iter().position(|&held| held == Some(index)) {
            return Lane::new(lane);
        }
        let (opcode, width) =
            if writer.shader.version.model.major < 2 { (Opcode::Mov, 1) } else { (Opcode::Mova, WIDTH) };
        let definer = self.indexes[index].map(|id| &self.code.instructions[id]).filter(|it| it.kind == Kind::Packable);
        let results = definer.into_iter().flat_map(Instruction::temporaries);
        let siblings = results.filter(|&it| it != index && self.indexes[it].is_some());
        let (first, mut picks, mut mask) = (self.address.next, lanes::Picks::default(), WriteMask::NONE);
        for scalar in [index].into_iter().chain(siblings).take(width) {
            let lane = self.address.next;
            (self.address.held[lane], picks[lane]) = (Some(scalar), Some(self.home(scalar).1));
            (mask, self.address.next) = (mask | Lane::new(lane).into(), (lane + 1) % width);
        }
        let source = Operand::Lanes(self.home(index).0.into(), picks);
        writer.compute(opcode.into(), Destination::new(Register::ADDRESS, mask), &[source]);
        Lane::new(first)
    }

    /// One operand for sources that share a register, each at its position.
    fn operand(&mut self, sources: &[(Lane, Source)], writer: &mut Writer<'_>) -> Operand {
        let (mut words, mut picks, first) = ([None; WIDTH], lanes::Picks::default(), sources[0].1);
        for &(position, source) in sources {
            match source {
                Source::Literal(bits) => words[position.index()] = Some(bits),
                Source::Nothing => words[position.index()] = Some(0),
                _ => picks[position.index()] = source.lane(|scalar| Some(self.home(scalar).1)),
            }
        }
        let register = match first {
            Source::Literal(_) | Source::Nothing => return Operand::Literal(words),
            Source::Temporary(scalar, _) => self.home(scalar).0,
            Source::Register(register, ..) => self.code.registers[register].register,
        };
        let relative = self.index(first).map(|index| self.load_address(index, writer));
        let relative = relative.map(|lane| Relative { register: Register::ADDRESS, lane });
        let modifier = match first.modifier() {
            Modifier::None => SourceModifier::None,
            Modifier::Negate => SourceModifier::Negate,
            Modifier::Absolute => SourceModifier::Absolute,
            Modifier::NegatedAbsolute => SourceModifier::NegatedAbsolute,
        };
        Operand::Lanes(d3d9::Source { relative, modifier, ..register.into() }, picks)
    }

    fn arguments(&mut self, id: InstructionId, writer: &mut Writer<'_>) -> ArrayVec<Operand, 4> {
        let (instruction, arguments) = (&self.code.instructions[id], self.code.arguments_of(id));
        let mut operands = ArrayVec::new();
        for (index, argument) in arguments.iter().enumerate() {
            let (first, lanes) = (argument.lanes[0], argument.lanes.iter().copied().enumerate());
            let sources: ArrayVec<(Lane, Source), WIDTH> = match argument.role {
                Role::Lanewise => lanes.map(|(at, source)| (self.result(instruction, at).1, source)).collect(),
                Role::Positional => {
                    lanes.map(|(at, it)| (lanes::position(instruction, index, argument, at), it)).collect()
                }
                _ => Lane::ALL.map(|lane| (lane, first)).into(),
            };
            // Loading the address of a later argument may overwrite this one's.
            let is_rival = |other: ScalarId| self.index(first).is_some_and(|own| own != other);
            let is_at_risk = arguments[index + 1..].iter().filter_map(|later| self.index(later.lanes[0])).any(is_rival);
            operands.push(match self.operand(&sources, writer) {
                Operand::Lanes(source, _) if argument.role == Role::Bare => Operand::Fixed(source),
                operand if is_at_risk => writer.copied(operand),
                operand => operand,
            });
        }
        operands
    }
}

fn compute(operands: &mut Operands<'_>, id: InstructionId, writer: &mut Writer<'_>) {
    let (instruction, mut sources) = (&operands.code.instructions[id], operands.arguments(id, writer));
    let operation = instruction.operation;
    let is_sample = operation.opcode.info().reads == Reads::Texture;
    if operation.opcode == Opcode::TexKill {
        let tested = writer.plain(sources[0], |file| file == RegisterFile::Temporary).register;
        return writer.push(operation, Some(Destination::whole(tested)), &[]);
    }
    if lanes::takes_no_swizzle(instruction, writer.unit.capabilities) {
        let is_readable = |file| !is_sample || matches!(file, RegisterFile::Temporary | RegisterFile::Texture);
        sources[0] = Operand::Fixed(writer.plain(sources[0], is_readable));
    }
    if is_sample {
        for source in sources.iter_mut() {
            match *source {
                Operand::Literal(_) => *source = Operand::Fixed(writer.plain(*source, |_| true)),
                Operand::Lanes(it, _) if it != it.register.into() => *source = writer.copied(*source),
                _ => {}
            }
        }
    }
    let (register, mut picks) = (operands.result(instruction, 0).0, lanes::Picks::default());
    let (mut mask, mut components) = (WriteMask::NONE, WriteMask::NONE);
    for (at, result) in instruction.results.iter().enumerate() {
        let (lane, component) = (operands.result(instruction, at).1, Lane::new(result.component as usize));
        (mask, components, picks[lane.index()]) = (mask | lane.into(), components | component.into(), Some(component));
    }
    if lanes::has_fixed_results(instruction) && !lanes::fits(Swizzle::IDENTITY, &picks) {
        let between = writer.temporary();
        writer.compute(operation, Destination::new(between, components), &sources);
        // The third lane of `sincos` has no value.
        let is_set = |lane: &Lane| operation.opcode != Opcode::SinCos || picks[lane.index()] != Some(Lane::Z);
        let mask = mask.lanes().filter(is_set).collect();
        return writer.copy(Destination::new(register, mask), Operand::Lanes(between.into(), picks));
    }
    if register.is_scalar_output() {
        return writer.push(operation, Some(Destination::whole(register)), &sources);
    }
    writer.compute(operation, Destination::new(register, mask), &sources);
}

/// The lanes that one `mov` copies.
struct Move {
    register: Register,
    lanes: ArrayVec<(Lane, Source), WIDTH>,
}

/// Orders copies that act at once so that none overwrites what another has still to read.
fn copy(operands: &mut Operands<'_>, copies: &[InstructionId], writer: &mut Writer<'_>) {
    let mut moves = Vec::<Move>::new();
    for &id in copies {
        for (at, &source) in operands.code.arguments_of(id)[0].lanes.iter().enumerate() {
            let (register, lane) = operands.result(&operands.code.instructions[id], at);
            let is_there =
                matches!(source, Source::Temporary(it, Modifier::None) if operands.home(it) == (register, lane));
            let share = |a, b| operands.home(a).0 == operands.home(b).0;
            match moves.iter_mut().find(|it| it.register == register && it.lanes[0].1.goes_with(source, share)) {
                _ if is_there || source == Source::Nothing => {}
                Some(partner) => partner.lanes.push((lane, source)),
                None => moves.push(Move { register, lanes: ArrayVec::from_iter([(lane, source)]) }),
            }
        }
    }
    if operands.code.instructions[copies[0]].kind == Kind::Copy && writer.unit.capabilities.has_any_swizzle {
        pad_input(operands, &mut moves, writer);
    }
    let mut delayed = Vec::new();
    while !moves.is_empty() {
        let clobbers = |first: &Move, second: &Move| {
            let read = second.lanes.iter().filter_map(|&(_, source)| source.scalar().or(operands.index(source)));
            read.map(|it| operands.home(it))
                .any(|(register, lane)| register == first.register && first.lanes.iter().any(|it| it.0 == lane))
        };
        let ready = (0..moves.len())
            .find(|&at| (0..moves.len()).all(|other| other == at || !clobbers(&moves[at], &moves[other])));
        let Move { register, lanes } = moves.remove(ready.unwrap_or(0));
        let destination = Destination::new(register, lanes.iter().map(|&(lane, _)| lane).collect());
        let source = operands.operand(&lanes, writer);
        match ready {
            Some(_) => writer.copy(destination, source),
            None => delayed.push((destination, writer.copied(source))),
        }
    }
    delayed.into_iter().for_each(|(destination, source)| writer.copy(destination, source));
}

/// Makes one `mad` of the moves of an input and of literals, as in `float4(position, 1)`. Inputs are finite.
fn pad_input(operands: &mut Operands<'_>, moves: &mut Vec<Move>, writer: &mut Writer<'_>) {
    let file = |id: RegisterId| operands.code.registers[id].register.file;
    let is_input = |it: &Move| matches!(it.lanes[0].1, Source::Register(id, ..) if file(id) != RegisterFile::Constant);
    let literals = moves.iter().position(|it| matches!(it.lanes[0].1, Source::Literal(_)));
    let Some((input, literals)) = moves.iter().position(is_input).zip(literals) else { return };
    let (mut lanes, mut factors, mut sums) = (moves[input].lanes.clone(), [None; WIDTH], [None; WIDTH]);
    lanes.extend(moves[literals].lanes.iter().map(|&(lane, _)| (lane, moves[input].lanes[0].1)));
    for &(lane, source) in moves[input].lanes.iter().chain(&moves[literals].lanes) {
        let (factor, sum) = if let Source::Literal(bits) = source { (0, bits) } else { (1.0_f32.to_bits(), 0) };
        (factors[lane.index()], sums[lane.index()]) = (Some(factor), Some(sum));
    }
    let destination = Destination::new(moves[input].register, lanes.iter().map(|&(lane, _)| lane).collect());
    let sources = [operands.operand(&lanes, writer), Operand::Literal(factors), Operand::Literal(sums)];
    writer.compute(Opcode::Mad.into(), destination, &sources);
    moves.remove(input.max(literals));
    moves.remove(input.min(literals));
}

#[derive(Default)]
struct Markers {
    /// The index of each open `rep`, and its register if a test has named one.
    loops: Vec<(usize, Option<Register>)>,
    /// The markers of a counted loop's test are being passed over.
    is_in_test: bool,
    has_continued: bool,
}

impl Markers {
    fn mark(&mut self, operands: &mut Operands<'_>, flow: Flow, id: InstructionId, writer: &mut Writer<'_>) {
        use Flow::{Break, Continue, Else, EndIf, EndLoop, If, Loop};
        let has_continued = std::mem::replace(&mut self.has_continued, flow == Continue);
        assert!(!has_continued || flow == EndLoop, "the elaborator ends a trip only at the end of its loop");
        let (bare, code) =
            (|opcode: Opcode| d3d9::Instruction::new(opcode, None, &[]), &mut writer.shader.instructions);
        match flow {
            _ if self.is_in_test => self.is_in_test = flow != EndIf,
            Loop => {
                self.loops.push((code.len(), None));
                code.push(bare(Opcode::Rep));
            }
            EndLoop => {
                let (start, count) = self.loops.pop().expect("a loop is open");
                code.push(bare(Opcode::EndRep));
                let count = count.unwrap_or_else(|| writer.trips(Capabilities::TRIPS));
                writer.shader.instructions[start].sources.push(count.into());
            }
            Break => code.push(bare(Opcode::Break)),
            Else => match code.last_mut().and_then(|last| Some((last.opcode, last.comparison()?, last))) {
                // An empty first arm turns the comparison round.
                Some((Opcode::IfCompare, comparison, last)) => last.control = comparison.opposite() as u8,
                _ => code.push(bare(Opcode::Else)),
            },
            EndIf => end_if(code),
            If => self.test(operands, id, writer),
            _ => {}
        }
        operands.address = Address::default();
        writer.end_block();
    }

    fn test(&mut self, operands: &mut Operands<'_>, id: InstructionId, writer: &mut Writer<'_>) {
        let operation = operands.code.instructions[id].operation;
        if operation.opcode == Opcode::IfCompare {
            let sources = operands.arguments(id, writer);
            return writer.push(operation, None, &sources);
        }
        let register = match operands.code.arguments_of(id)[0].lanes[0] {
            Source::Register(register, ..) => operands.code.registers[register].register,
            Source::Literal(count) => writer.trips(count),
            _ => unreachable!("static flow control reads a constant"),
        };
        self.is_in_test = operation.opcode == Opcode::Rep;
        match self.loops.last_mut() {
            Some((_, count)) if self.is_in_test => *count = Some(register),
            _ => writer.push(operation, None, &[Operand::Fixed(register.into())]),
        }
    }
}

/// Drops what is empty, and makes one instruction of a branch that only breaks.
fn end_if(code: &mut Vec<d3d9::Instruction>) {
    code.pop_if(|last| last.opcode == Opcode::Else);
    match code.as_mut_slice() {
        [.., last] if matches!(last.opcode, Opcode::If | Opcode::IfCompare) => drop(code.pop()),
        [.., test, last] if (test.opcode, last.opcode) == (Opcode::IfCompare, Opcode::Break) => {
            test.opcode = Opcode::BreakCompare;
            code.pop();
        }
        _ => code.push(d3d9::Instruction::new(Opcode::EndIf, None, &[])),
    }
}
