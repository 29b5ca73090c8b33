//! Where the walk is, and the ways from it to the layers below.

use hlslc_base::source::Location;
use hlslc_ir::{Label, Phase, Slot, Value};
use hlslc_sema::tree::{FunctionId, LoopId, Program, VariableId};
use hlslc_sema::types::{StructId, TypeId, Types};

use crate::emit::{Emitter, Values};
use crate::entry::Ports;
use crate::error::Result;
use crate::lvalue::{Initial, Linkage, Lvalue, Store, bind, read, variable_lvalue, write};
use crate::plan::Path;

/// Where each kind of jump goes from here.
#[derive(Clone, Copy)]
pub struct Jumps {
    pub on_return: Return,
    pub on_break: Option<Label>,
    pub on_continue: Option<Continue>,
}

impl Jumps {
    pub fn new(on_return: Return) -> Self {
        Self { on_return, on_break: None, on_continue: None }
    }
}

#[derive(Clone, Copy)]
pub enum Return {
    Entry,
    Call { scope: Option<Label>, result: Slot, ty: TypeId },
}

#[derive(Clone, Copy)]
pub enum Continue {
    /// Runs the end of a rolled loop's trip.
    Repeat(Label, LoopId),
    /// Leaves the scope of a trip, which the step follows.
    Exit(Label),
}

#[derive(Clone)]
pub struct Instance {
    pub class: StructId,
    /// A copy, where the lvalue would not outlast the interface. Unset if the application binds it.
    pub object: Initial,
}

pub struct Walker<'a> {
    pub(super) program: &'a Program,
    pub(super) types: &'a Types,
    pub code: Emitter<'a>,
    pub(super) store: Store,
    pub(super) jumps: Jumps,
    pub(super) path: Path,
    pub(super) instances: Vec<Instance>,
    /// How many loops without `[unroll]` it has come to.
    pub(super) loops_met: u32,
    /// How many values the innermost call has returned.
    pub(super) returns_met: u32,
    /// The innermost loop that is being unrolled unasked.
    pub(super) unasked_loop: Option<(LoopId, Location)>,
}

/// What is alive at the start of a block.
#[derive(Clone, Copy)]
pub struct Mark {
    slots: Slot,
    aliases: usize,
}

impl<'a> Walker<'a> {
    /// Stands before the entry point.
    pub fn new(code: Emitter<'a>) -> Self {
        let (program, function) = (code.program, code.checked.entry.function);
        let store = Store::new(program, Ports::new(function, Phase::Main), Linkage::default());
        let (jumps, path) = (Jumps::new(Return::Entry), Path::new(function));
        Self {
            program,
            types: code.types,
            code,
            store,
            jumps,
            path,
            instances: Vec::new(),
            loops_met: 0,
            returns_met: 0,
            unasked_loop: None,
        }
    }

    /// Goes on to a hull shader's patch-constant function, with new variables.
    pub(super) fn turn_to(&mut self, function: FunctionId) {
        self.code.start_function();
        let linkage = std::mem::take(&mut self.store.linkage);
        self.store = Store::new(self.program, Ports::new(function, Phase::PatchConstant), linkage);
        (self.path, self.instances) = (Path::new(function), Vec::new());
    }

    /// Visits a node one level further down.
    pub fn nested<T>(&mut self, visit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        Emitter::nested_in(self, |walker| &mut walker.code, visit)
    }

    pub fn mark(&self) -> Mark {
        Mark { slots: self.code.slots.top(), aliases: self.store.variables.aliases.len() }
    }

    /// Ends the variables and temporaries that were made since `mark`.
    pub fn release(&mut self, mark: Mark) {
        self.code.slots.release(mark.slots);
        self.store.variables.aliases.truncate(mark.aliases);
    }

    pub fn bind(&mut self, id: VariableId, initial: Initial) -> Result<()> {
        bind(&mut self.store, &mut self.code, id, initial)
    }

    pub fn variable(&mut self, id: VariableId) -> Result<Lvalue> {
        variable_lvalue(&mut self.store.variables, &mut self.code, id)
    }

    pub fn read(&mut self, lvalue: &Lvalue) -> Result<Values> {
        read(&mut self.store, &mut self.code, lvalue)
    }

    pub fn write(&mut self, lvalue: &Lvalue, values: &[Value]) -> Result<()> {
        write(&mut self.store, &mut self.code, lvalue, values)
    }
}
