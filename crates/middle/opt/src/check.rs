//! The errors that show only once dead code is gone. Some go away if a loop is unrolled, and then that is asked for.

use hlslc_base::source::Location;
use hlslc_diagnostics::message::sema::offset_out_of_range;
use hlslc_diagnostics::message::{notes, opt as message};
use hlslc_diagnostics::{Diagnostic, Severity};
use hlslc_ir::{Barrier, Contents, Function, Hint, LoopSite, Marks, Op, Type, Value};
use hlslc_target::Gradients;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::races;
use crate::analysis::uniformity::{Uniformity, needs_neighbours};
use crate::subject::Subject;

/// An error or a warning about optimised code, with what may cure it.
pub struct Finding {
    pub diagnostic: Diagnostic,
    /// The loops that may cure it if they are unrolled. For a warning, that is only tried.
    pub loops: Vec<LoopSite>,
    /// The warning to give if they are.
    pub notice: Option<Diagnostic>,
}

impl From<Diagnostic> for Finding {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic, loops: Vec::new(), notice: None }
    }
}

/// The site of a loop, unless the source says to keep it.
pub fn unrollable(function: &Function, opener: Value) -> Option<LoopSite> {
    if function[opener].hint() == Hint::Keep { None } else { function.loop_of(opener).1 }
}

/// The most open constructs that any target allows.
const MOST_NESTED: usize = 64;
/// How many of an ambiguous object's possible values an error shows.
const MOST_NOTES: usize = 4;

/// `function` has been through every pass.
pub fn check(subject: Subject<'_>) -> Vec<Finding> {
    let Subject { function, liveness, options } = subject;
    let has_flow = function.contents.intersects(Contents::BRANCH | Contents::LOOP);
    let needs_uniformity = has_flow
        && function.contents.intersects(Contents::GRADIENT | Contents::BARRIER)
        && (options.target.gradients != Gradients::Unchecked || options.target.checks_barriers);
    let uniformity = if needs_uniformity { Some(Uniformity::of(subject)) } else { None };
    let deferred = function.deferred.iter().filter(|&&(value, _)| liveness.is_live(value));
    let is_unset = |(value, it): &&(Value, Diagnostic)| {
        options.target.refuses_unset_values && function[*value].op == Op::Undefined && it.severity == Severity::Warning
    };
    let (unset, others): (Vec<_>, Vec<_>) = deferred.partition(is_unset);
    let unset = unset.into_iter().map(|(value, warning)| (*value, warning)).collect();
    let (findings, traced) = (others.into_iter().map(|(_, it)| it.clone().into()).collect(), FxHashSet::default());
    let mut checker = Checker { subject, uniformity, open: Vec::new(), last_return: None, unset, traced, findings };
    subject.walk().for_each(|value| checker.visit(value));
    checker.findings
}

struct Checker<'a> {
    subject: Subject<'a>,
    uniformity: Option<Uniformity>,
    open: Vec<Value>,
    last_return: Option<Value>,
    /// What is read from variables that no path has set, with the warning that names each.
    unset: FxHashMap<Value, &'a Diagnostic>,
    /// The values whose loops have been named by some finding.
    traced: FxHashSet<Value>,
    findings: Vec<Finding>,
}

impl Checker<'_> {
    fn error(&mut self, message: fn(Location) -> Diagnostic, at: Value) {
        self.findings.push(message(self.subject.function.location(at)).into());
    }

    /// An error about `cause` not being a constant.
    fn not_literal(&mut self, message: fn(Location) -> Diagnostic, at: Value, cause: Value) {
        self.error(message, at);
        let loops = self.loops_behind(cause);
        self.findings.last_mut().expect("it was just pushed").loops = loops;
    }

    fn visit(&mut self, value: Value) {
        let Subject { function, options, .. } = self.subject;
        let op = function[value].op;
        if !self.unset.is_empty() {
            self.unset_operands(value);
        }
        if op == Op::Constant || op.is_arithmetic() && !matches!(op, Op::UDiv | Op::URem) {
            return;
        }
        let operands = function.operands(value);
        if matches!(op, Op::Store | Op::StoreMemory) && self.open.is_empty() && self.last_return.is_none() {
            self.findings.extend(races::check(self.subject, value).map(Finding::from));
        }
        match op {
            Op::Return => self.last_return = Some(value),
            Op::End => self.end(value),
            _ if op.opens_construct() => {
                self.open.push(value);
                if self.open.len() == MOST_NESTED + 1 {
                    self.error(|at| message::nested_too_deeply(at, MOST_NESTED), value);
                }
            }
            Op::UDiv | Op::URem if function.constant(operands[1]) == Some(0) && !options.target.has_library() => {
                self.error(message::division_by_zero, value);
            }
            Op::Object if function[value].marks.contains(Marks::OF_INSTANCE) => {}
            Op::Object if !options.target.indexes_resources && !function[value].is_free() => {
                self.not_literal(message::resource_index_not_literal, value, operands[0]);
            }
            Op::Barrier if options.target.checks_barriers && function[value].barrier().contains(Barrier::THREADS) => {
                if self.uniformity.as_ref().is_some_and(|it| it.divergence(value).is_some()) {
                    self.error(message::barrier_in_varying_flow, value);
                }
            }
            Op::EvaluateCentroid | Op::EvaluateSample | Op::EvaluateSnapped
                if function[operands[0]].op != Op::Input =>
            {
                self.error(message::evaluates_no_input, value);
            }
            Op::Select | Op::Phi | Op::Param | Op::UDiv | Op::URem => {}
            _ => {
                for &object in operands.iter().filter(|&&operand| function[operand].ty == Type::Object) {
                    self.object(value, object);
                }
                if op.is_access() {
                    self.offsets(value);
                }
                if options.target.gradients != Gradients::Unchecked {
                    self.gradient(value);
                }
            }
        }
    }

    /// A value that is not set does no harm as long as it is only passed on.
    fn unset_operands(&mut self, user: Value) {
        let function = self.subject.function;
        let Some(&warning) = function.operands(user).iter().find_map(|operand| self.unset.get(operand)) else { return };
        self.findings.push(match function[user].op {
            Op::Select | Op::Output | Op::MeshOutput | Op::Precise => return,
            Op::Bitcast | Op::IToF | Op::UToF | Op::FToI | Op::FToU | Op::FConvert => return,
            Op::Phi | Op::Param | Op::StoreArray => warning.clone().into(),
            _ => message::unset_operand(warning.location, &warning.message).into(),
        });
    }

    fn end(&mut self, end: Value) {
        let (function, opener) = (self.subject.function, self.open.pop().expect("a construct is open"));
        let can_end = function.is_exited(end) || self.last_return > Some(opener);
        if function[opener].op == Op::Loop && !can_end {
            self.error(message::endless_loop, opener);
        }
    }

    fn object(&mut self, user: Value, object: Value) {
        let function = self.subject.function;
        match function[object].op {
            Op::Object | Op::Shared | Op::DeviceMemory => {}
            Op::Undefined if function.deferred.iter().any(|&(value, _)| value == object) => {}
            Op::Undefined => self.error(message::object_not_assigned, user),
            _ => {
                self.not_literal(message::ambiguous_object, user, object);
                let choices = function.operands(object).iter().filter(|&&choice| function[choice].op == Op::Object);
                let error = &mut self.findings.last_mut().expect("it was just pushed").diagnostic;
                error.add(notes::choice_made(function.location(object)));
                choices.take(MOST_NOTES).for_each(|&it| error.add(notes::possible_choice(function.location(it))));
            }
        }
    }

    fn offsets(&mut self, value: Value) {
        let function = self.subject.function;
        if function[value].op == Op::Gather && self.subject.options.target.has_gather_offsets {
            return;
        }
        for &offset in function.access(value).offsets {
            match function.constant(offset).map(|bits| bits as i32) {
                None if self.subject.options.target.has_sample_offsets => {}
                None if self.open.iter().any(|&it| function[it].op == Op::Loop) => {
                    return self.not_literal(message::offset_varies_in_loop, value, offset);
                }
                None => return self.not_literal(message::offset_not_literal, value, offset),
                Some(-8..=7) => {}
                Some(_) if !self.subject.options.target.checks_texel_offsets => {}
                Some(_) => return self.error(offset_out_of_range, value),
            }
        }
    }

    /// The gradients that could be moved out of varying flow have been.
    fn gradient(&mut self, value: Value) {
        let function = self.subject.function;
        let (Some(uniformity), true) = (&self.uniformity, needs_neighbours(self.subject, value)) else { return };
        let target = self.subject.options.target;
        let is_tolerated = target.gradients == Gradients::Unrolled;
        let loops = self.open.iter().copied().filter(|&opener| function[opener].op == Op::Loop);
        let mut culprits: Vec<Value> = loops.clone().filter(|&opener| uniformity.varies(opener)).collect();
        let has_varying_count = !culprits.is_empty();
        // Once a loop is unrolled, a branch around it or in it can be flattened.
        if !has_varying_count
            && is_tolerated
            && let Some(start) = uniformity.divergence(value)
        {
            culprits = loops.filter(|&opener| opener > start || uniformity.has_uneven_trips(opener)).collect();
        }
        if culprits.is_empty() {
            return;
        }
        let sites: Option<Vec<LoopSite>> = culprits.iter().map(|&opener| unrollable(function, opener)).collect();
        let location = function.location(value);
        let is_warning = is_tolerated && !(has_varying_count && sites.is_some());
        let diagnostic =
            if is_warning { message::gradient_is_undefined } else { message::gradient_in_varying_loop }(location);
        let unrolls = if is_tolerated { message::gradient_unrolls } else { message::gradient_of_input_unrolls };
        let notice = if sites.is_some() && target.warns_of_unrolling { Some(unrolls(location)) } else { None };
        self.findings.push(Finding { diagnostic, loops: sites.unwrap_or_default(), notice });
    }

    /// The loops that carry something which `cause` is computed from, but for those that are to be kept.
    fn loops_behind(&mut self, cause: Value) -> Vec<LoopSite> {
        let function = self.subject.function;
        let (mut pending, mut loops) = (vec![cause], Vec::new());
        while let Some(value) = pending.pop() {
            if !self.traced.insert(value) {
                continue;
            }
            pending.extend(function.operands(value));
            let construct = match function[value].op {
                Op::Param => Some(function.loop_of(value).0),
                Op::Phi => Some(function.construct_of(value)),
                Op::Loop => Some(value),
                _ => None,
            };
            pending.extend(construct.filter(|&it| it != value));
            if construct == Some(value) && function[value].hint() != Hint::Keep {
                loops.extend(unrollable(function, value));
            } else if construct == Some(value) {
                self.error(message::loop_is_kept, value);
            }
        }
        loops
    }
}
