//! The write sets of loops, gathered from logs of the stores and calls of the function being checked.

use std::ops::Range;

use hlslc_base::{IdVec, List, Location};

use crate::report::{Checked, Reporter};
use crate::tree::{FunctionId, LoopId, Program, Storage, VariableId};

#[derive(Default)]
pub struct Writes {
    variables: Vec<VariableId>,
    calls: Vec<(FunctionId, Location)>,
    /// The statics and globals that each function's own body writes.
    by_function: Vec<(FunctionId, List<VariableId>)>,
    /// The calls in loops, until all functions are known.
    loop_calls: Vec<FunctionId>,
    pending: Vec<(LoopId, LoopPart, Range<usize>)>,
    /// The objects of methods, each with its method. Until the end of the file it is not known which of those write.
    loans: Vec<(VariableId, FunctionId)>,
}

/// A point in the logs.
#[derive(Clone, Copy)]
pub struct Mark {
    variables: usize,
    calls: usize,
    first_inner: VariableId,
}

#[derive(Clone, Copy)]
pub enum LoopPart {
    Body,
    Step,
}

impl Writes {
    pub fn new(statements: usize) -> Self {
        Self { variables: Vec::with_capacity(statements), ..Self::default() }
    }

    pub fn store(&mut self, variable: VariableId) {
        self.variables.push(variable);
    }

    /// A store, if the method turns out to write to its object.
    pub fn lend(&mut self, variable: VariableId, method: FunctionId) {
        self.variables.push(variable);
        self.loans.push((variable, method));
    }

    pub fn call(&mut self, function: FunctionId, location: Location) {
        self.calls.push((function, location));
    }

    pub fn mark(&self, program: &Program) -> Mark {
        Mark { variables: self.variables.len(), calls: self.calls.len(), first_inner: program.variables.next_id() }
    }

    /// The variables that were written since the mark and outlive what began there. The log keeps only those.
    fn outer_writes(&mut self, program: &mut Program, mark: Mark) -> List<VariableId> {
        let mut written = self.variables.split_off(mark.variables);
        written.retain(|&variable| match program[variable].storage {
            Storage::Local | Storage::Parameter => variable < mark.first_inner,
            _ => true,
        });
        written.sort_unstable();
        written.dedup();
        self.variables.extend_from_slice(&written);
        program.variable_lists.add(written)
    }

    /// The write set of a part of a loop, so far without what its callees write.
    pub fn end_loop_part(&mut self, program: &mut Program, id: LoopId, part: LoopPart, mark: Mark) -> List<VariableId> {
        if self.calls.len() > mark.calls {
            let start = self.loop_calls.len();
            self.loop_calls.extend(self.calls[mark.calls..].iter().map(|&(function, _)| function));
            self.pending.push((id, part, start..self.loop_calls.len()));
        }
        self.outer_writes(program, mark)
    }

    /// Gives a function its callees. The mark was made before its parameters were declared.
    pub fn end_function(&mut self, program: &mut Program, function: FunctionId, mark: Mark) {
        let shared = self.variables.drain(mark.variables..);
        let is_shared = |variable: &VariableId| {
            !matches!(program.variables[*variable].storage, Storage::Local | Storage::Parameter)
        };
        let written = program.variable_lists.add(shared.filter(is_shared));
        if !written.is_empty() {
            self.by_function.push((function, written));
        }
        program.functions[function].callees = program.callees.add(self.calls.drain(mark.calls..));
    }

    /// Hands the calls since the mark to the initializers of statics, which run before the entry point.
    pub fn end_static_initializer(&mut self, program: &mut Program, mark: Mark) {
        program.start_callees.extend(self.calls.drain(mark.calls..));
    }

    /// Drops what was logged since the mark, for code that never runs.
    pub fn forget(&mut self, mark: Mark) {
        self.variables.truncate(mark.variables);
        self.calls.truncate(mark.calls);
    }

    /// Completes what is known of writes, now that all functions are.
    pub fn finish(self, program: &mut Program, report: &mut Reporter) -> Checked<()> {
        self.add_callee_writes(program, report)?;
        if !self.loans.is_empty() {
            settle_loans(program, self.loans);
        }
        Ok(())
    }

    /// Adds to each loop the statics that the functions under it write.
    fn add_callee_writes(&self, program: &mut Program, report: &mut Reporter) -> Checked<()> {
        if self.by_function.is_empty() || self.pending.is_empty() {
            return Ok(());
        }
        let mut own_writes = IdVec::<FunctionId, _>::filled(program.functions.len(), List::EMPTY);
        for &(function, written) in &self.by_function {
            own_writes[function] = written;
        }
        let mut last_visitor = IdVec::<FunctionId, _>::filled(program.functions.len(), usize::MAX);
        for (visitor, (id, part, calls)) in self.pending.iter().enumerate() {
            let (mut written, mut steps) = (Vec::new(), 0);
            let mut stack = self.loop_calls[calls.clone()].to_vec();
            while let Some(function) = stack.pop() {
                steps += 1;
                if std::mem::replace(&mut last_visitor[function], visitor) != visitor {
                    written.extend_from_slice(&program[own_writes[function]]);
                    stack.extend(program.successors(function).map(|(callee, _)| callee));
                }
            }
            let set = match part {
                LoopPart::Body => &mut program.loops[*id].body_writes,
                LoopPart::Step => &mut program.loops[*id].step_writes,
            };
            written.extend_from_slice(&program.variable_lists[*set]);
            written.sort_unstable();
            written.dedup();
            steps += size_of_val(&written[..]);
            *set = program.variable_lists.add(written);
            report.spend(steps, program[self.loop_calls[calls.start]].location)?;
        }
        Ok(())
    }
}

/// Marks the objects that methods write to, and takes the others out of the write sets of loops.
fn settle_loans(program: &mut Program, loans: Vec<(VariableId, FunctionId)>) {
    let this = |method: FunctionId| program[program[method].parameters][0];
    let mut pending: Vec<_> = loans.iter().filter(|loan| program.may_write_this(loan.1)).map(|loan| loan.0).collect();
    // The object may be the `this` of another method.
    let mut by_this: Vec<_> = loans.iter().map(|&(object, method)| (this(method), object)).collect();
    by_this.sort_unstable();
    while let Some(variable) = pending.pop() {
        if !std::mem::replace(&mut program.variables[variable].is_written, true) {
            let loans = &by_this[by_this.partition_point(|loan| loan.0 < variable)..];
            pending.extend(loans.iter().take_while(|loan| loan.0 == variable).map(|loan| loan.1));
        }
    }
    for id in program.loops.ids() {
        let [body, step] = [program[id].body_writes, program[id].step_writes].map(|set| {
            let written: Vec<_> = program[set].iter().copied().filter(|&it| program[it].is_written).collect();
            if written.len() == set.len() { set } else { program.variable_lists.add(written) }
        });
        (program.loops[id].body_writes, program.loops[id].step_writes) = (body, step);
    }
}
