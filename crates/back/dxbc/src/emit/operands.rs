//! Turns sources and results into operands, now that every scalar has a register and a lane.

use arrayvec::ArrayVec;
use hlslc_base::id::IdVec;
use hlslc_bytecode::dxbc::{Index, Operand, RegisterKind, Selection};
use hlslc_bytecode::{Lane, Swizzle, WriteMask, dxbc};
use hlslc_interface::{Precision, WORD_BYTES};
use hlslc_ir::Function;
use hlslc_machine::{Allocation, Argument, Modifier, Outcome, RegisterId, Role, ScalarId, Source, WIDTH};

use crate::machine::{Code, Instruction};

pub(super) struct Operands<'a> {
    pub code: &'a Code,
    pub function: &'a Function,
    pub allocation: &'a Allocation,
    pub is_narrow: IdVec<ScalarId, bool>,
}

impl Operands<'_> {
    #[inline]
    fn temporary(&self, scalar: ScalarId) -> Operand {
        let precision = if self.is_narrow.get(scalar) == Some(&true) { Precision::Min16Float } else { Precision::Full };
        Operand::temp(self.allocation.homes[scalar].register).with_precision(precision)
    }

    pub fn register(&self, id: RegisterId) -> Operand {
        let register = &self.code.registers[id];
        let mut operand = Operand::new(register.kind).with_precision(register.precision);
        operand.non_uniform = register.non_uniform;
        register.subscripts.iter().fold(operand, |operand, subscript| match subscript.relative {
            Some(scalar) => {
                let home = self.allocation.homes[scalar];
                operand.at(Index::relative(home.register, home.lane, subscript.offset))
            }
            None => operand.at(subscript.offset),
        })
    }

    pub fn result_lanes(&self, instruction: &Instruction) -> ArrayVec<Lane, WIDTH> {
        let lane = |result: &Outcome| match instruction.target {
            Some(_) => result.lane,
            None => self.allocation.homes[result.scalar].lane,
        };
        instruction.results.iter().map(lane).collect()
    }

    pub fn destination(&self, instruction: &Instruction, mask: WriteMask) -> Operand {
        match instruction.target {
            Some(target) => written(self.register(target), mask),
            None => self.temporary(instruction.results[0].scalar).mask(mask),
        }
    }

    pub fn temporary_destination(&self, scalar: ScalarId) -> Operand {
        self.temporary(scalar).mask(self.allocation.homes[scalar].lane.into())
    }

    /// The register of a source, and its lane. For a literal the operand is the literal.
    #[inline]
    pub fn locate(&self, source: Source) -> (Operand, Lane) {
        match source {
            Source::Literal(bits) => (Operand::literal(bits), Lane::X),
            Source::Nothing => (Operand::literal(0), Lane::X),
            Source::Temporary(scalar, modifier) => {
                (self.temporary(scalar).modified(encoded(modifier)), self.allocation.homes[scalar].lane)
            }
            Source::Register(register, lane, modifier) => (self.register(register).modified(encoded(modifier)), lane),
        }
    }

    pub fn scalar(&self, source: Source) -> Operand {
        let (operand, lane) = self.locate(source);
        read(operand, Selection::Lane(lane))
    }

    /// One operand for sources that share a register, each at its position.
    pub fn vector(&self, sources: impl Iterator<Item = (Lane, Source)> + Clone) -> Operand {
        let (_, first) = sources.clone().next().expect("an argument has a lane");
        if let Source::Literal(_) = first {
            let mut words = [0; WIDTH];
            for (position, source) in sources {
                words[position.index()] = if let Source::Literal(bits) = source { bits } else { 0 };
            }
            return Operand::literals(words);
        }
        let (operand, filler) = self.locate(first);
        let mut swizzle = [filler; WIDTH];
        let lane = |source: Source| source.lane(|scalar| Some(self.allocation.homes[scalar].lane)).unwrap_or(Lane::X);
        sources.for_each(|(position, source)| swizzle[position.index()] = lane(source));
        read(operand, Selection::Swizzle(Swizzle::new(swizzle)))
    }

    /// `lanes` are those of the instruction's results. A buffer load starts at `first_word`.
    pub fn argument(&self, argument: &Argument, instruction: &Instruction, lanes: &[Lane], first_word: u32) -> Operand {
        let sources = argument.lanes.as_slice();
        match (argument.role, sources) {
            (Role::LoadOffset, &[Source::Literal(bytes)]) => {
                Operand::literal(bytes.wrapping_add(first_word.wrapping_mul(WORD_BYTES)))
            }
            (Role::Scalar | Role::LoadOffset, _) | (Role::Lanewise, [_]) => self.scalar(sources[0]),
            (Role::Lanewise, _) => self.vector(lanes.iter().copied().zip(sources.iter().copied())),
            (Role::Positional, _) => {
                self.vector(Lane::ALL.into_iter().map(|at| (at, sources[at.index().min(sources.len() - 1)])))
            }
            (Role::Double, &[Source::Literal(low), Source::Literal(high)]) => {
                Operand::doubles([u64::from(high) << 32 | u64::from(low); 2])
            }
            (Role::Double, _) => self.vector(Lane::ALL.into_iter().map(|at| (at, sources[at.index() % 2]))),
            (Role::Resource, _) => {
                let component = |result: &Outcome| Lane::new((result.component - first_word) as usize);
                let mut swizzle = [component(&instruction.results[0]); WIDTH];
                instruction.results.iter().zip(lanes).for_each(|(it, lane)| swizzle[lane.index()] = component(it));
                self.locate(sources[0]).0.swizzle(Swizzle::new(swizzle))
            }
            (Role::Bare, _) => self.locate(sources[0]).0,
            (Role::Written, _) => self.locate(sources[0]).0.mask(WriteMask::first(sources.len())),
        }
    }
}

#[inline]
fn encoded(modifier: Modifier) -> dxbc::Modifier {
    match modifier {
        Modifier::None => dxbc::Modifier::None,
        Modifier::Negate => dxbc::Modifier::Negate,
        Modifier::Absolute => dxbc::Modifier::Absolute,
        Modifier::NegatedAbsolute => dxbc::Modifier::NegatedAbsolute,
    }
}

/// Literals, and the registers that have just one lane, take no selection.
#[inline]
pub(super) fn read(operand: Operand, selection: Selection) -> Operand {
    match operand.kind {
        RegisterKind::Immediate32 => operand,
        RegisterKind::PrimitiveId | RegisterKind::OutputControlPointId => operand.select(Selection::Scalar),
        _ => operand.select(selection),
    }
}

#[inline]
pub(super) fn written(operand: Operand, mask: WriteMask) -> Operand {
    if operand.indexes().len() == 0 { operand.select(Selection::Scalar) } else { operand.mask(mask) }
}
