//! Puts literals in `def` registers. One instruction can read only one such register, so its literals go together.

use hlslc_binding::Space;
use hlslc_bytecode::d3d9::{Definition, MODEL_2_SWIZZLES, Register, RegisterFile, Source, SourceModifier};
use hlslc_bytecode::{Lane, Swizzle};
use hlslc_machine::WIDTH;
use hlslc_target::Capabilities;
use smallvec::SmallVec;

use super::lanes::{Picks, swizzle};

pub(super) const SIGN: u32 = 1 << 31;
/// How many of the latest registers are tried, which makes the cost a constant.
const REACH: usize = 48;

/// The bits in each lane or position that has any.
pub(super) type Words = [Option<u32>; WIDTH];

/// An operand that is a literal.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub words: Words,
    /// It takes no swizzle and no modifier.
    pub is_plain: bool,
}

type Placed = SmallVec<[(Swizzle, SourceModifier); 3]>;

pub(super) struct Literals<'a> {
    capabilities: &'a Capabilities,
    space: Space,
    registers: Vec<(Register, Words)>,
}

impl<'a> Literals<'a> {
    pub fn new(capabilities: &'a Capabilities, space: Space) -> Self {
        Self { capabilities, space, registers: Vec::new() }
    }

    /// A source for each operand. They share a register if one can hold them all.
    pub fn place(&mut self, operands: &[Wanted]) -> SmallVec<[Source; 3]> {
        let candidates = self.registers.iter().enumerate().rev().take(REACH).filter_map(|(at, (_, words))| {
            let (after, placed) = self.fit_all(*words, operands)?;
            Some((filled(&after) - filled(words), at, after, placed))
        });
        let (at, words, placed) = match candidates.min_by_key(|&(added, at, ..)| (added, at)) {
            Some((_, at, words, placed)) => (at, words, placed),
            None => {
                let Some((words, placed)) = self.fit_all(Words::default(), operands) else {
                    return operands.iter().flat_map(|&operand| self.place(&[operand])).collect();
                };
                self.registers.push((RegisterFile::Constant.at(self.space.allocate(1)), words));
                (self.registers.len() - 1, words, placed)
            }
        };
        self.registers[at].1 = words;
        let source = Source::from(self.registers[at].0);
        placed.into_iter().map(|(swizzle, modifier)| source.swizzled(swizzle).modified(modifier)).collect()
    }

    /// Vectors go first, as they have fewer ways to fit.
    fn fit_all(&self, mut words: Words, operands: &[Wanted]) -> Option<(Words, Placed)> {
        let mut placed = Placed::from_elem((Swizzle::IDENTITY, SourceModifier::None), operands.len());
        let mut order: SmallVec<[usize; 3]> = (0..operands.len()).collect();
        order.sort_by_key(|&at| is_one_number(&operands[at].words));
        for at in order {
            let signs = [(0, SourceModifier::None), (SIGN, SourceModifier::Negate)];
            let ways =
                signs.into_iter().take(if operands[at].is_plain { 1 } else { 2 }).filter_map(|(sign, modifier)| {
                    let signed =
                        operands[at].words.map(|word| word.map(|bits| if bits << 1 == 0 { 0 } else { bits ^ sign }));
                    let (after, swizzle) = self.fit(words, Wanted { words: signed, ..operands[at] })?;
                    Some((after, (swizzle, modifier)))
                });
            (words, placed[at]) = ways.min_by_key(|(after, _)| filled(after))?;
        }
        Some((words, placed))
    }

    fn fit(&self, mut words: Words, wanted: Wanted) -> Option<(Words, Swizzle)> {
        let through = |swizzle: Swizzle| {
            let mut after = words;
            let mut lanes = Lane::ALL.into_iter().filter_map(|at| Some((swizzle.get(at), wanted.words[at.index()]?)));
            let fits = lanes.all(|(lane, bits)| *after[lane.index()].get_or_insert(bits) == bits);
            if fits { Some((after, swizzle)) } else { None }
        };
        if wanted.is_plain {
            return through(Swizzle::IDENTITY);
        }
        if !self.capabilities.has_any_swizzle && !is_one_number(&wanted.words) {
            return MODEL_2_SWIZZLES.into_iter().filter_map(through).min_by_key(|(after, _)| filled(after));
        }
        let mut picks = Picks::default();
        for (pick, word) in picks.iter_mut().zip(wanted.words).filter(|(_, word)| word.is_some()) {
            // Where swizzles are few, scalars fill from the back and leave the front to vectors.
            let mut free = (0..WIDTH).filter(|&lane| words[lane].is_none());
            let free = if self.capabilities.has_any_swizzle { free.next() } else { free.next_back() };
            let lane = words.iter().position(|&held| held == word).or(free)?;
            (words[lane], *pick) = (word, Some(Lane::new(lane)));
        }
        Some((words, swizzle(&picks, self.capabilities)?))
    }

    pub fn definitions(self) -> impl Iterator<Item = Definition> {
        self.registers
            .into_iter()
            .map(|(register, it)| Definition { register, words: it.map(|word| word.unwrap_or(0)) })
    }
}

fn is_one_number(words: &Words) -> bool {
    words.iter().flatten().min() == words.iter().flatten().max()
}

fn filled(words: &Words) -> usize {
    words.iter().flatten().count()
}
