//! Writes one instruction at a time over virtual registers, and adds the `mov`s that keep it within the profile's
//! rules on swizzles, read ports and destinations.

use arrayvec::ArrayVec;
use hlslc_binding::Space;
use hlslc_bytecode::d3d9::{
    Definition, Destination, Instruction, Opcode, Operation, Reads, Register, RegisterFile, Shader, Source,
    SourceModifier,
};
use hlslc_bytecode::{Lane, Swizzle, WriteMask};
use hlslc_target::Capabilities;
use smallvec::SmallVec;

use crate::lanes::{Picks, fits, mask_of, only, swizzle};
use crate::literals::{Literals, Wanted, Words};
use crate::strategy::Strategy;
use crate::uniforms::Uniforms;
use crate::unit::Unit;

/// The coefficients that `sincos` needs before shader model 3.
const SINCOS_SERIES: [[f32; 4]; 2] =
    [[-1.550_099_2e-6, -2.170_139e-5, 0.002_604_166_7, 0.000_260_416_68], [-0.020_833_334, -0.125, 1.0, 0.5]];
/// For how many instructions an unread copy of a constant is kept, and for how many where registers are short.
const COPY_REACH: usize = 24;
const SHORT_COPY_REACH: usize = 2;

#[derive(Clone, Copy)]
pub(crate) enum Operand {
    /// The source's own swizzle does not count.
    Lanes(Source, Picks),
    Literal(Words),
    /// A source that is final.
    Fixed(Source),
}

impl Operand {
    fn within(self, mask: WriteMask) -> Self {
        match self {
            Self::Lanes(source, picks) => Self::Lanes(source, only(picks, mask)),
            Self::Literal(words) => Self::Literal(only(words, mask)),
            Self::Fixed(_) => self,
        }
    }

    fn positions(self) -> WriteMask {
        match self {
            Self::Lanes(_, picks) => mask_of(&picks),
            Self::Literal(words) => mask_of(&words),
            Self::Fixed(_) => WriteMask::ALL,
        }
    }

    /// Some lanes of a register, each at its own position.
    pub fn in_place(register: Register, mask: WriteMask) -> Self {
        Self::Lanes(register.into(), Lane::ALL.map(Some)).within(mask)
    }
}

pub(crate) struct Writer<'a> {
    pub unit: Unit<'a>,
    pub shader: Shader,
    pub has_split: bool,
    /// The constant registers that are worth a copy before any other.
    pub contested: Vec<Register>,
    capabilities: &'a Capabilities,
    literals: Literals<'a>,
    integers: Space,
    registers: u32,
    /// The `mov`s, by their index, that have copied a constant or an input for want of a read port, each with the index
    /// of its latest reader.
    copies: Vec<(usize, usize)>,
    copy_reach: usize,
}

impl<'a> Writer<'a> {
    /// The first `registers` temporaries are taken.
    pub fn new(unit: Unit<'a>, uniforms: &Uniforms, registers: u32, strategy: Strategy) -> Self {
        let capabilities = unit.capabilities;
        Self {
            unit,
            shader: Shader { definitions: uniforms.definitions.clone(), ..Shader::new(capabilities.into()) },
            has_split: false,
            contested: Vec::new(),
            capabilities,
            literals: Literals::new(capabilities, uniforms.floats.clone()),
            integers: uniforms.integers.clone(),
            registers,
            copies: Vec::new(),
            copy_reach: if strategy.keeps_copies { COPY_REACH } else { SHORT_COPY_REACH },
        }
    }

    pub fn finish(mut self) -> Shader {
        self.shader.definitions.extend(self.literals.definitions());
        self.shader.definitions.sort_by_key(|definition| definition.register);
        self.shader
    }

    pub fn temporary(&mut self) -> Register {
        self.registers += 1;
        RegisterFile::Temporary.at(self.registers - 1)
    }

    pub fn end_block(&mut self) {
        self.copies.clear();
    }

    /// The `i#` register of a loop with this many trips.
    pub fn trips(&mut self, count: u32) -> Register {
        let (words, definitions) = ([count, 0, 0, 0], &mut self.shader.definitions);
        let known = definitions.iter().find(|it| it.register.file == RegisterFile::Integer && it.words == words);
        known.map(|it| it.register).unwrap_or_else(|| {
            definitions.push(Definition { register: RegisterFile::Integer.at(self.integers.allocate(1)), words });
            definitions[definitions.len() - 1].register
        })
    }

    pub fn copy(&mut self, destination: Destination, operand: Operand) {
        self.compute(Opcode::Mov.into(), destination, &[operand]);
    }

    /// Copies an operand to a new temporary, each lane to its position.
    pub fn copied(&mut self, operand: Operand) -> Operand {
        let (register, mask) = (self.temporary(), operand.positions());
        self.copy(Destination::new(register, mask), operand);
        Operand::in_place(register, mask)
    }

    /// An operand with no swizzle and no modifier, in a register for which `is_readable` holds.
    pub fn plain(&mut self, operand: Operand, is_readable: impl Fn(RegisterFile) -> bool) -> Source {
        let is_plain = |it: Source, picks: Picks| it == it.register.into() && fits(Swizzle::IDENTITY, &picks);
        match operand {
            Operand::Literal(words) if is_readable(RegisterFile::Constant) => {
                self.literals.place(&[Wanted { words, is_plain: true }])[0]
            }
            Operand::Lanes(source, picks) if is_readable(source.register.file) && is_plain(source, picks) => source,
            _ => {
                let copy = self.copied(operand);
                self.plain(copy, is_readable)
            }
        }
    }

    fn is_legal(&self, operand: Operand) -> bool {
        !matches!(operand, Operand::Lanes(_, picks) if swizzle(&picks, self.capabilities).is_none())
    }

    pub fn compute(&mut self, operation: Operation, destination: Destination, operands: &[Operand]) {
        let (opcode, register) = (operation.opcode, destination.register);
        if opcode == Opcode::Frc && self.capabilities.version.major == 1 {
            return self.fractions(destination, operands[0]);
        }
        let reads = |index: usize| matches!(operands[index], Operand::Lanes(source, _) if source.register == register);
        let (apart, parts) =
            (opcode.sources_apart(self.shader.version), self.parts(opcode, destination.mask, operands));
        let needs_temporary =
            !apart.is_empty() || opcode.info().reads == Reads::Texture && self.capabilities.version.major < 3;
        let spoils_itself = apart.iter().copied().any(reads) || self.parts_clash(&parts, register, operands);
        if spoils_itself || needs_temporary && !register.is_temporary() {
            let between = self.temporary();
            self.compute(operation, Destination::new(between, destination.mask), operands);
            return self.copy(destination, Operand::in_place(between, destination.mask));
        }
        self.has_split |= parts.len() > 1;
        for mask in parts {
            let narrow = |&operand: &Operand| {
                if opcode.info().reads == Reads::Lanewise { operand.within(mask) } else { operand }
            };
            let operands: ArrayVec<Operand, 4> = operands.iter().map(narrow).collect();
            self.push(operation, Some(Destination { mask, ..destination }), &operands);
        }
    }

    /// In vs_1_1 `frc` writes `xy` alone, and `expp` gives one fraction in `y`.
    fn fractions(&mut self, destination: Destination, operand: Operand) {
        let Operand::Lanes(source, picks) = operand else { unreachable!("a literal's fraction is folded") };
        let lanes: ArrayVec<Lane, 4> = destination.mask.lanes().collect();
        let mut moves = ArrayVec::<(WriteMask, Operand), 2>::new();
        for part in lanes.chunks(2).rev() {
            let (opcode, written) = match part {
                [_] => (Opcode::ExpPartial, &[Lane::Y][..]),
                _ => (Opcode::Frc, &[Lane::X, Lane::Y][..]),
            };
            let is_in_place = part == written && destination.register.is_temporary();
            let register = if is_in_place { destination.register } else { self.temporary() };
            let (mut read, mut results) = ([picks[part[0].index()]; 4], Picks::default());
            for (lane, &result) in part.iter().zip(written) {
                (read[result.index()], results[lane.index()]) = (picks[lane.index()], Some(result));
            }
            let mask = written.iter().copied().collect();
            self.push(opcode.into(), Some(Destination::new(register, mask)), &[Operand::Lanes(source, read)]);
            if !is_in_place {
                moves.push((mask_of(&results), Operand::Lanes(register.into(), results)));
            }
        }
        for (mask, result) in moves {
            self.push(Opcode::Mov.into(), Some(Destination { mask, ..destination }), &[result]);
        }
    }

    /// The fewest masks, or nearly, for which the profile has the swizzles.
    fn parts(&self, opcode: Opcode, mask: WriteMask, operands: &[Operand]) -> ArrayVec<WriteMask, 4> {
        let is_legal = |part: &WriteMask| operands.iter().all(|operand| self.is_legal(operand.within(*part)));
        if opcode.info().reads != Reads::Lanewise || self.capabilities.has_any_swizzle || is_legal(&mask) {
            return ArrayVec::from_iter([mask]);
        }
        let (mut parts, mut rest) = (ArrayVec::new(), mask.bits());
        let subsets = |all: u8| (1..=all).filter(move |bits| bits & !all == 0).map(WriteMask::from_bits);
        while let Some(part) = subsets(rest).filter(is_legal).max_by_key(|it| it.count()) {
            parts.push(part);
            rest &= !part.bits();
        }
        parts
    }

    /// Whether a part would overwrite what a later one reads.
    fn parts_clash(&self, parts: &[WriteMask], register: Register, operands: &[Operand]) -> bool {
        (1..parts.len()).any(|later| {
            operands.iter().any(|operand| match operand.within(parts[later]) {
                Operand::Lanes(source, picks) if source.register == register => {
                    picks.iter().flatten().any(|&lane| parts[..later].iter().any(|part| part.contains(lane)))
                }
                _ => false,
            })
        })
    }

    /// Writes an instruction whose destination needs nothing done.
    pub fn push(&mut self, operation: Operation, destination: Option<Destination>, operands: &[Operand]) {
        let wanted = operands.iter().filter_map(|operand| match *operand {
            Operand::Literal(words) => Some(Wanted { words, is_plain: false }),
            _ => None,
        });
        let wanted: SmallVec<[Wanted; 3]> = wanted.collect();
        let mut literals = if wanted.is_empty() { SmallVec::new() } else { self.literals.place(&wanted) }.into_iter();
        let mut sources = ArrayVec::<(Source, WriteMask), 4>::new();
        for &operand in operands {
            let source = match if self.is_legal(operand) { operand } else { self.copied(operand) } {
                Operand::Lanes(source, picks) => {
                    source.swizzled(swizzle(&picks, self.capabilities).expect("it is legal"))
                }
                Operand::Literal(_) => literals.next().expect("each literal is placed"),
                Operand::Fixed(source) => source,
            };
            sources.push((source, source.lanes(operand.positions())));
        }
        if sources.len() > 1 {
            for file in [RegisterFile::Constant, RegisterFile::Input, RegisterFile::Texture] {
                self.free_port(&mut sources, file);
            }
        }
        let mut sources: ArrayVec<Source, 4> = sources.into_iter().map(|(source, _)| source).collect();
        if operation.opcode == Opcode::SinCos && self.capabilities.version.major < 3 {
            let series = |row: [f32; 4]| Operand::Literal(row.map(|number| Some(number.to_bits())));
            sources.extend(SINCOS_SERIES.map(|row| self.plain(series(row), |_| true)));
        }
        self.shader.instructions.push(Instruction::new(operation, destination, &sources));
    }

    /// Leaves one register of a file among the sources, and reads the others from copies. Each comes with its lanes.
    fn free_port(&mut self, sources: &mut [(Source, WriteMask)], file: RegisterFile) {
        let whole = |source: Source| source.swizzled(Swizzle::IDENTITY).modified(SourceModifier::None);
        let rivals = sources.iter().map(|&(source, _)| whole(source)).filter(|source| source.register.file == file);
        let (now, reach) = (self.shader.instructions.len(), self.copy_reach);
        self.copies.retain(|&(_, read)| read + reach >= now);
        // Of the others, a literal is likelier to be wanted again than a uniform, and comes later.
        let Some(kept) = rivals.min_by_key(|&source| {
            let is_contested = self.contested.contains(&source.register);
            (source.relative.is_none(), self.copy_of(source).is_some(), is_contested, source.register)
        }) else {
            return;
        };
        for (source, lanes) in sources.iter_mut().filter(|it| it.0.register.file == file && whole(it.0) != kept) {
            let at = self.copy_of(whole(*source)).unwrap_or_else(|| {
                let destination = Destination::new(self.temporary(), WriteMask::NONE);
                if source.relative.is_none() {
                    self.copies.push((self.shader.instructions.len(), now));
                }
                self.shader.instructions.push(Instruction::new(Opcode::Mov, Some(destination), &[whole(*source)]));
                self.shader.instructions.len() - 1
            });
            self.copies.iter_mut().filter(|copy| copy.0 == at).for_each(|copy| copy.1 = now);
            let copy = self.shader.instructions[at].destination.as_mut().expect("a copy has a destination");
            copy.mask = copy.mask | *lanes;
            (source.register, source.relative) = (copy.register, None);
        }
    }

    fn copy_of(&self, source: Source) -> Option<usize> {
        self.copies.iter().map(|&(at, _)| at).find(|&at| self.shader.instructions[at].sources[0] == source)
    }
}
