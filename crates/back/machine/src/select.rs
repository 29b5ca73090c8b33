//! What every selector keeps: the code so far, and the scalars of the values that it reads.
//!
//! The walk goes backwards. Reading a value *demands* it, and only demanded values get an instruction, so a product
//! that every user has fused into a `mad` costs nothing.

use arrayvec::ArrayVec;
use hlslc_base::id::{IdVec, Pool};
use hlslc_base::lanes::Lane;
use hlslc_ir::{Access, Function, Group, Liveness, Op, Type, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::code::{Argument, Code, Flow, Instruction, Kind, Modifier, Outcome, RegisterId, Source, WIDTH};
use crate::machine::{Machine, ScalarId};

/// A guess at the inputs, outputs and constants of a small shader.
const USUAL_REGISTERS: usize = 14;

/// Phis or loop parameters that are lanes of one vector.
type Vector = ArrayVec<Value, WIDTH>;

pub struct Selection<'a, M: Machine> {
    pub code: Code<M>,
    /// Of what is pushed.
    pub group: Group,
    /// Free values that must be in a temporary. The selector moves them there at the start of the program.
    pub preloaded: Vec<Value>,
    function: &'a Function,
    liveness: &'a Liveness,
    /// How many instructions the walk has before it, and the `end` of each construct around it.
    unvisited: usize,
    ends: Vec<Value>,
    /// The current block for most instructions, and the current one for loads of memory that can change.
    block: u32,
    memory_block: u32,
    /// The first scalar of each demanded value, and for a tuple a bit for each component that is read.
    demands: IdVec<Value, (Option<ScalarId>, u8)>,
    register_ids: FxHashMap<M::Register, RegisterId>,
}

impl<'a, M: Machine> Selection<'a, M> {
    pub fn new(function: &'a Function, liveness: &'a Liveness) -> Self {
        let size = function.size();
        Self {
            code: Code {
                instructions: IdVec::with_capacity(size),
                arguments: Pool::with_capacity(size),
                registers: IdVec::with_capacity(USUAL_REGISTERS),
                order: Vec::with_capacity(size),
                scalar_count: 0,
            },
            group: Group::default(),
            preloaded: Vec::new(),
            function,
            liveness,
            unvisited: size,
            ends: Vec::new(),
            block: 0,
            memory_block: 0,
            demands: IdVec::filled(size, (None, 0)),
            register_ids: FxHashMap::with_capacity_and_hasher(USUAL_REGISTERS, FxBuildHasher),
        }
    }

    pub fn finish(mut self) -> Code<M> {
        self.code.order.reverse();
        self.code
    }

    /// Steps back to the previous instruction, past any construct that is dead.
    #[inline]
    pub fn previous(&mut self) -> Option<Value> {
        loop {
            self.unvisited = self.unvisited.checked_sub(1)?;
            let value = Value::new(self.unvisited);
            match self.function[value].op {
                Op::End if !self.liveness.is_live(self.function.operand(value, 0)) => {
                    self.unvisited = self.function.operand(value, 0).index();
                    continue;
                }
                Op::End => self.ends.push(value),
                op if op.opens_construct() => _ = self.ends.pop(),
                _ => {}
            }
            self.group = self.function.group(value);
            return Some(value);
        }
    }

    /// Puts an instruction before all those so far.
    #[inline]
    pub fn push(&mut self, instruction: Instruction<M>, arguments: impl IntoIterator<Item = Argument>) {
        let id = self.code.add(Instruction { block: self.block, group: self.group, ..instruction }, arguments);
        self.code.order.push(id);
    }

    /// Like [`push`](Self::push), for a load that must not pass a write.
    pub fn push_load(&mut self, instruction: Instruction<M>, arguments: impl IntoIterator<Item = Argument>) {
        let block = std::mem::replace(&mut self.block, self.memory_block);
        self.push(instruction, arguments);
        self.block = block;
    }

    pub fn end_memory_block(&mut self) {
        self.memory_block += 1;
    }

    pub fn end_block(&mut self) {
        self.end_memory_block();
        self.block = self.memory_block;
    }

    /// Pushes a marker or a jump.
    pub fn mark(&mut self, flow: Flow, operation: impl Into<M::Operation>, sources: &[Source]) {
        self.end_block();
        self.push(Instruction::new(Kind::Flow(flow), operation), sources.iter().copied().map(Argument::scalar));
    }

    pub fn demanded(&self, value: Value) -> Option<ScalarId> {
        self.demands[value].0
    }

    /// The first scalar of a value, which is computed into it from now on.
    #[inline]
    pub fn scalar(&mut self, value: Value) -> ScalarId {
        *self.demands[value].0.get_or_insert_with(|| {
            if self.function[value].is_free() {
                self.preloaded.push(value);
            }
            self.code.new_scalars(width(self.function[value].ty))
        })
    }

    /// Demands a value, and gives all its scalars as results.
    pub fn results(&mut self, value: Value) -> impl Iterator<Item = Outcome> + use<M> {
        let first = self.scalar(value);
        (0..width(self.function[value].ty) as u32).map(move |at| first.plus(at).into())
    }

    /// Demands one component of a tuple.
    pub fn extract(&mut self, tuple: Value, component: u32) -> Source {
        self.demands[tuple].1 |= 1 << component;
        self.scalar(tuple).plus(component).into()
    }

    /// The scalar of one component of a tuple, if anything reads it.
    pub fn component(&self, tuple: Value, component: u32) -> Option<ScalarId> {
        let (first, read) = self.demands[tuple];
        if read >> component & 1 == 0 { None } else { Some(first?.plus(component)) }
    }

    pub fn intern(&mut self, register: M::Register) -> RegisterId {
        *self.register_ids.entry(register).or_insert_with_key(|it| self.code.registers.push(it.clone()))
    }

    pub fn lane_of(&mut self, register: M::Register, lane: Lane) -> Source {
        Source::Register(self.intern(register), lane, Modifier::None)
    }

    /// What an `exit` or a `continue` is, and the marker that its phis or parameters follow.
    pub fn jump(&self, jump: Value) -> (Flow, Value) {
        let (function, opener) = (self.function, self.function.operand(jump, 0));
        let end = || *self.ends.iter().rfind(|&&end| function.operand(end, 0) == opener).expect("the target is open");
        match (function[jump].op, function[opener].op) {
            (Op::Continue, _) => (Flow::Continue, opener),
            (_, Op::If) => (Flow::Fall, end()),
            _ => (Flow::Break, end()),
        }
    }

    /// Those of some phis or parameters that are live.
    pub fn vectors(&self, variables: impl Iterator<Item = Value>) -> SmallVec<[Vector; 2]> {
        let (function, mut vectors) = (self.function, SmallVec::<[Vector; 2]>::new());
        let key = |value: Value| (function[value].vector(), function[value].ty);
        for value in variables.filter(|&value| self.liveness.is_live(value)) {
            match vectors.last_mut() {
                Some(it) if key(it[0]) == key(value) && it.len() * width(function[value].ty) < WIDTH => it.push(value),
                _ => vectors.push(Vector::from_iter([value])),
            }
        }
        vectors
    }

    /// `kind` is `Phis` or `Parameters`.
    pub fn declare(&mut self, kind: Kind, variables: impl Iterator<Item = Value>) {
        for vector in self.vectors(variables) {
            let results = vector.into_iter().flat_map(|value| self.results(value)).collect();
            self.push(Instruction { results, ..Instruction::new(kind, M::mov()) }, []);
        }
    }
}

/// How many scalars hold a value.
fn width(ty: Type) -> usize {
    match ty {
        Type::Double => 2,
        Type::Tuple => Access::STATUS as usize + 1,
        _ => 1,
    }
}
