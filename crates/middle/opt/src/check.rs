//! The errors that show only once dead code is gone. Some go away if a loop is unrolled, and then that is asked for.

use hlslc_diagnostics::{Code, Diagnostic};
use hlslc_ir::{Barrier, Contents, Function, Hint, Liveness, LoopSite, Marks, Op, Type, Value};
use hlslc_target::Model;
use rustc_hash::FxHashSet;

use crate::Options;
use crate::gradients::needs_neighbours;
use crate::rebuild::Input;
use crate::uniformity::Uniformity;

const INDEX_NOT_LITERAL: Code = Code(3512);
const GRADIENT_IN_VARYING_LOOP: Code = Code(3526);
const LOOP_IS_KEPT: Code = Code(3531);
const GRADIENT_FORCES_UNROLLING_9: Code = Code(3553);
const GRADIENT_FORCES_UNROLLING: Code = Code(3570);
const OFFSET_NOT_LITERAL: Code = Code(3582);
const GRADIENT_IS_UNDEFINED: Code = Code(3595);
const BARRIER_IN_VARYING_FLOW: Code = Code(3663);
const ENDLESS_LOOP: Code = Code(3696);
const AMBIGUOUS_OBJECT: Code = Code(3669);
const DIVISION_BY_ZERO: Code = Code(4010);
const OFFSET_OUT_OF_RANGE: Code = Code(4566);
const NESTED_TOO_DEEPLY: Code = Code(8000);
const NOT_AN_INPUT: Code = Code(3674);

/// Direct3D's limit on open constructs.
const MOST_NESTED: usize = 64;
/// How many of an ambiguous object's possible values an error shows.
const MOST_NOTES: usize = 4;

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
pub(crate) fn unrollable(function: &Function, opener: Value) -> Option<LoopSite> {
    function.loop_of(opener).1.filter(|_| function[opener].hint() != Hint::Keep)
}

/// `function` has been through every pass.
pub fn check(function: &Function, liveness: &Liveness, options: &Options<'_>) -> Vec<Finding> {
    let input = Input { function, liveness, options };
    let has_flow = function.contents.intersects(Contents::BRANCH | Contents::LOOP);
    let needs_uniformity = has_flow
        && function.contents.intersects(Contents::GRADIENT | Contents::BARRIER)
        && (options.checks_gradients || options.checks_barriers);
    let mut checker = Checker {
        input,
        uniformity: needs_uniformity.then(|| Uniformity::of(input)),
        open: Vec::new(),
        last_return: None,
        traced: FxHashSet::default(),
        findings: Vec::new(),
    };
    let deferred = function.deferred.iter().filter(|&&(value, _)| liveness.is_live(value));
    checker.findings.extend(deferred.map(|(_, diagnostic)| diagnostic.clone().into()));
    input.walk().for_each(|value| checker.visit(value));
    checker.findings
}

struct Checker<'a> {
    input: Input<'a>,
    uniformity: Option<Uniformity>,
    open: Vec<Value>,
    last_return: Option<Value>,
    /// The values whose loops have been named by some finding.
    traced: FxHashSet<Value>,
    findings: Vec<Finding>,
}

impl Checker<'_> {
    fn error(&mut self, code: Code, at: Value, message: impl Into<String>) {
        self.findings.push(Diagnostic::error(code, self.input.function.location(at), message).into());
    }

    /// An error about `cause` not being a constant.
    fn not_literal(&mut self, code: Code, at: Value, cause: Value, message: &str) {
        self.error(code, at, message);
        let loops = self.loops_behind(cause);
        self.findings.last_mut().expect("it was just pushed").loops = loops;
    }

    fn visit(&mut self, value: Value) {
        let Input { function, options, .. } = self.input;
        let (op, operands) = (function[value].op, function.operands(value));
        match op {
            Op::Return => self.last_return = Some(value),
            Op::End => self.end(value),
            _ if op.opens_construct() => {
                self.open.push(value);
                if self.open.len() == MOST_NESTED + 1 {
                    self.error(
                        NESTED_TOO_DEEPLY,
                        value,
                        format!("flow control nests deeper than {MOST_NESTED} levels"),
                    );
                }
            }
            Op::UDiv | Op::URem if function.constant(operands[1]) == Some(0) => {
                self.error(DIVISION_BY_ZERO, value, "integer divide by zero");
            }
            Op::Object if function[value].marks.contains(Marks::OF_INSTANCE) => {}
            Op::Object if !options.indexes_resources && !function[value].is_free() => {
                self.not_literal(
                    INDEX_NOT_LITERAL,
                    value,
                    operands[0],
                    "resource array index must be a literal expression",
                );
            }
            Op::Barrier if !options.checks_barriers || !function[value].barrier().contains(Barrier::THREADS) => {}
            Op::Barrier if self.uniformity.as_ref().is_some_and(|it| it.divergence(value).is_some()) => {
                self.error(BARRIER_IN_VARYING_FLOW, value, "thread sync operation found in varying flow control");
            }
            Op::EvaluateCentroid | Op::EvaluateSample | Op::EvaluateSnapped
                if function[operands[0]].op != Op::Input =>
            {
                self.error(NOT_AN_INPUT, value, "attribute evaluation needs an unmodified input of the shader");
            }
            Op::Select | Op::Phi | Op::Param => {}
            _ if op.is_arithmetic() => {}
            _ => {
                for &object in operands.iter().filter(|&&operand| function[operand].ty == Type::Object) {
                    self.object(value, object);
                }
                if op.is_access() {
                    self.offsets(value);
                }
                if options.checks_gradients {
                    self.gradient(value);
                }
            }
        }
    }

    fn end(&mut self, end: Value) {
        let (function, opener) = (self.input.function, self.open.pop().expect("a construct is open"));
        let can_end = function.is_exited(end) || self.last_return > Some(opener);
        if function[opener].op == Op::Loop && !can_end && !self.input.options.relaxed {
            self.error(ENDLESS_LOOP, opener, "infinite loop detected - the loop has no exit (--relaxed compiles it)");
        }
    }

    fn object(&mut self, user: Value, object: Value) {
        let function = self.input.function;
        match function[object].op {
            Op::Object | Op::Shared => {}
            Op::Undefined if function.deferred.iter().any(|&(value, _)| value == object) => {}
            Op::Undefined => self.error(AMBIGUOUS_OBJECT, user, "the object is used before it is assigned"),
            _ => {
                self.not_literal(
                    AMBIGUOUS_OBJECT,
                    user,
                    object,
                    "which object this is depends on a value that is not known until the shader runs",
                );
                let choices = function.operands(object).iter().filter(|&&choice| function[choice].op == Op::Object);
                let notes =
                    choices.take(MOST_NOTES).map(|&choice| (function.location(choice), "it may be this one".into()));
                let diagnostic = &mut self.findings.last_mut().expect("it was just pushed").diagnostic;
                diagnostic.notes.push((function.location(object), "the choice is made here".into()));
                diagnostic.notes.extend(notes);
            }
        }
    }

    fn offsets(&mut self, value: Value) {
        let (function, model) = (self.input.function, self.input.options.profile.model);
        if function[value].op == Op::Gather && model >= Model::V5_0 {
            return;
        }
        for &offset in function.access(value).offsets {
            match function.constant(offset).map(|bits| bits as i32) {
                None => {
                    return self.not_literal(
                        OFFSET_NOT_LITERAL,
                        value,
                        offset,
                        "texture access must have a literal offset",
                    );
                }
                Some(-8..=7) => {}
                Some(_) => return self.error(OFFSET_OUT_OF_RANGE, value, "texture offsets must be between -8 and 7"),
            }
        }
    }

    /// The gradients that could be moved out of varying flow have been.
    fn gradient(&mut self, value: Value) {
        let function = self.input.function;
        let Some(uniformity) = self.uniformity.as_ref().filter(|_| needs_neighbours(self.input, value)) else { return };
        let is_dxbc = self.input.options.direct3d9.is_none();
        let loops = self.open.iter().copied().filter(|&opener| function[opener].op == Op::Loop);
        let mut culprits: Vec<Value> = loops.clone().filter(|&opener| uniformity.varies(opener)).collect();
        let has_varying_count = !culprits.is_empty();
        // Once a loop is unrolled, a branch around it or in it can be flattened.
        if !has_varying_count
            && is_dxbc
            && let Some(start) = uniformity.divergence(value)
        {
            culprits = loops.filter(|&opener| opener > start || uniformity.has_uneven_trips(opener)).collect();
        }
        if culprits.is_empty() {
            return;
        }
        let sites: Option<Vec<LoopSite>> = culprits.iter().map(|&opener| unrollable(function, opener)).collect();
        let location = function.location(value);
        let diagnostic = if is_dxbc && !(has_varying_count && sites.is_some()) {
            let message = "gradient instruction used in a loop with varying iteration; \
                           partial derivatives may have undefined value";
            Diagnostic::warning(GRADIENT_IS_UNDEFINED, location, message)
        } else {
            let message = "can't use gradient instructions in loops with break";
            Diagnostic::error(GRADIENT_IN_VARYING_LOOP, location, message)
        };
        let code = if is_dxbc { GRADIENT_FORCES_UNROLLING } else { GRADIENT_FORCES_UNROLLING_9 };
        let message = "gradient instruction used in a loop with varying iteration, attempting to unroll the loop";
        let notice = sites.as_ref().map(|_| Diagnostic::warning(code, location, message));
        self.findings.push(Finding { diagnostic, loops: sites.unwrap_or_default(), notice });
    }

    /// The loops that carry something which `cause` is computed from, but for those that are to be kept.
    fn loops_behind(&mut self, cause: Value) -> Vec<LoopSite> {
        let function = self.input.function;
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
                self.error(LOOP_IS_KEPT, value, "can't unroll loops marked with loop attribute");
            }
        }
        loops
    }
}
