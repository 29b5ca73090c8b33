//! When each scalar holds a value that will be read: exact intervals over the linear code, with holes for the arms that
//! do not need it. One backward walk finds them, as the flow is structured.

use hlslc_base::id::IdVec;
use hlslc_base::{define_id, limits};

use crate::code::{Code, Flow, Kind};
use crate::machine::{Machine, ScalarId};

/// From `start` up to but not including `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub start: u32,
    pub end: u32,
}

/// The times within the instruction at one index of the order.
#[derive(Clone, Copy)]
pub(super) struct Times {
    /// When its arguments are brought together.
    pub gather: u32,
    /// Its reads are over, and its writes happen.
    pub write: u32,
    pub next: u32,
}

impl Times {
    pub fn at(index: usize) -> Self {
        let gather = 2 * index as u32;
        Self { gather, write: gather + 1, next: gather + 2 }
    }
}

define_id! {
    struct Link;
}

#[derive(Clone, Copy, Default)]
struct Life {
    earliest: Option<Link>,
    /// While the scalar is live in the walk: where its interval ends, and its index in the live list.
    open: Option<(u32, u32)>,
    /// The last jump whose target was found to need it.
    needed_by: u32,
    /// The end of the last construct that took it into `live_in_regions`.
    listed_by: u32,
}

pub(super) struct Lives {
    lives: IdVec<ScalarId, Life>,
    links: IdVec<Link, (Interval, Option<Link>)>,
    live: Vec<ScalarId>,
}

struct Construct {
    closer: Flow,
    end: u32,
    live_after: Vec<ScalarId>,
    /// What is live at the start of the regions that the walk has left.
    live_in_regions: Vec<ScalarId>,
}

impl Lives {
    /// `None` if too many values live across too many branches.
    pub fn of<M: Machine>(code: &Code<M>) -> Option<Self> {
        let mut lives = Self {
            lives: IdVec::filled(code.scalar_count, Life::default()),
            links: IdVec::with_capacity(code.scalar_count),
            live: Vec::with_capacity(code.scalar_count),
        };
        let (mut open, mut work) = (Vec::new(), 0);
        let mut end = code.order.len();
        while end > 0 {
            let kind = |at: usize| code.instructions[code.order[at]].kind;
            let mut start = end - 1;
            while start > 0 && kind(start) == Kind::EdgeCopy && kind(start - 1) == Kind::EdgeCopy {
                start -= 1;
            }
            let (together, times) = (&code.order[start..end], Times::at(start));
            let written = together.iter().flat_map(|&id| code.instructions[id].temporaries());
            match kind(start) {
                Kind::Flow(flow) => {
                    lives.flow(code, flow, start, &mut open);
                    work += lives.live.len();
                    if work > limits::LIVE_ACROSS_FLOW || lives.links.len() > limits::LIFE_INTERVALS {
                        return None;
                    }
                }
                Kind::Parameters | Kind::Phis => {}
                _ => written.for_each(|scalar| lives.write(scalar, times)),
            }
            together.iter().for_each(|&id| code.for_each_read(id, |scalar| lives.read(scalar, times.write)));
            end = start;
        }
        debug_assert!(lives.live.is_empty(), "every scalar is written before it is read");
        Some(lives)
    }

    /// In order.
    pub fn intervals(&self, scalar: ScalarId) -> impl Iterator<Item = Interval> {
        std::iter::successors(self.lives[scalar].earliest, |&link| self.links[link].1).map(|link| self.links[link].0)
    }

    fn flow<M: Machine>(&mut self, code: &Code<M>, flow: Flow, at: usize, open: &mut Vec<Construct>) {
        let times = Times::at(at);
        match flow {
            Flow::EndIf | Flow::EndLoop | Flow::EndSwitch => {
                let live_after = self.live.clone();
                open.push(Construct { closer: flow, end: times.next, live_after, live_in_regions: Vec::new() });
            }
            Flow::Else | Flow::Case => {
                let construct = open.last_mut().expect("a construct is open");
                for &scalar in &self.live {
                    if std::mem::replace(&mut self.lives[scalar].listed_by, construct.end) != construct.end {
                        construct.live_in_regions.push(scalar);
                    }
                }
            }
            Flow::If | Flow::Switch => {
                let construct = open.pop().expect("a construct is open");
                construct.live_in_regions.into_iter().for_each(|scalar| self.read(scalar, times.next));
            }
            Flow::Loop => {
                // What comes from outside a loop is needed again on the next trip.
                let end = open.pop().expect("a construct is open").end;
                let declarations = code.order[at + 1..].iter().map(|&id| &code.instructions[id]);
                let parameters = declarations.take_while(|it| it.kind == Kind::Parameters).flat_map(|it| &it.results);
                let own: Vec<_> = parameters.map(|it| (it.scalar, self.lives[it.scalar].open)).collect();
                for &scalar in &self.live {
                    self.lives[scalar].open = self.lives[scalar].open.map(|(old, index)| (old.max(end), index));
                }
                own.into_iter().for_each(|(scalar, open)| self.lives[scalar].open = open);
            }
            _ => {
                let target = match flow {
                    Flow::Fall => open.last(),
                    Flow::Break => open.iter().rfind(|construct| construct.closer != Flow::EndIf),
                    _ => None,
                };
                for &scalar in target.into_iter().flat_map(|it| &it.live_after) {
                    self.read(scalar, times.next);
                    self.lives[scalar].needed_by = times.next;
                }
                for index in (0..self.live.len()).rev() {
                    if self.lives[self.live[index]].needed_by != times.next {
                        self.close(self.live[index], times.next);
                    }
                }
            }
        }
    }

    #[inline]
    fn read(&mut self, scalar: ScalarId, end: u32) {
        if self.lives[scalar].open.is_none() {
            self.lives[scalar].open = Some((end, self.live.len() as u32));
            self.live.push(scalar);
        }
    }

    #[inline]
    fn write(&mut self, scalar: ScalarId, times: Times) {
        self.read(scalar, times.next);
        self.close(scalar, times.write);
    }

    #[inline]
    fn close(&mut self, scalar: ScalarId, start: u32) {
        let (mut end, index) = self.lives[scalar].open.take().expect("the scalar is live");
        self.live.swap_remove(index as usize);
        if let Some((_, moved)) = self.live.get(index as usize).and_then(|&moved| self.lives[moved].open.as_mut()) {
            *moved = index;
        }
        let mut later = self.lives[scalar].earliest;
        while let Some((overlapped, next)) = later.map(|link| self.links[link]).filter(|(it, _)| it.start <= end) {
            end = end.max(overlapped.end);
            later = next;
        }
        self.lives[scalar].earliest = Some(self.links.push((Interval { start, end }, later)));
    }
}
