//! The parts that the walk over the syntax tree carries along, and how it declares and resolves names.

use hlslc_base::limits::INSTANCE_NESTING;
use hlslc_base::{Location, Span, Symbol};
use hlslc_diagnostics::{Diagnostic, Reported};
use hlslc_syntax::ast::{self, Ast, Name};
use hlslc_target::Language;
use smallvec::SmallVec;

use crate::build::{Builder, OpenBuffers};
use crate::builtins::intrinsic::IntrinsicRow;
use crate::builtins::unbuilt::is_unbuilt;
use crate::names::suggestion::suggestion;
use crate::names::{Binding, Context, Definition, Mark, NameKind, Observer, Scopes, SpaceId};
use crate::report::{Checked, Mood, NameRow, message};
use crate::templates::Templates;
use crate::tree::{FunctionId, VariableId};
use crate::types::Types;

pub struct Checker<'a> {
    pub ast: &'a Ast,
    pub build: Builder<'a>,
    pub scopes: Scopes,
    pub buffers: OpenBuffers,
    /// The static members that have no value in their struct, and no definition so far.
    pub undefined_members: Vec<(VariableId, Name)>,
    pub observer: Option<&'a mut dyn Observer>,
    pub templates: Templates,
    /// The methods of structs inside a struct that is not complete yet, each with its struct's space.
    pub inner_methods: Vec<(FunctionId, ast::FunctionId, SpaceId)>,
    /// The uniform, or the parameters, that a default value must not read.
    pub half_declared: SmallVec<[Symbol; 8]>,
    /// How many expressions and types are being checked, with what [`in_context`](Self::in_context) adds.
    pub depth: u32,
}

impl<'a> Checker<'a> {
    pub fn types(&self) -> &Types {
        &self.build.program.types
    }

    pub fn language(&self) -> &'a Language {
        &self.build.options.language
    }

    pub fn fail<T>(&mut self, error: Diagnostic) -> Checked<T> {
        self.build.fail(error)
    }

    pub fn fail_at<T>(&mut self, name: Name, row: NameRow<'a>) -> Checked<T> {
        self.build.fail_at(name, row)
    }

    pub fn forbid(&mut self, is_broken: bool, at: Location, row: fn(Location) -> Diagnostic) -> Checked<()> {
        self.build.forbid(is_broken, at, row)
    }

    pub fn forbid_at(&mut self, is_broken: bool, name: Name, row: NameRow<'a>) -> Checked<()> {
        self.build.forbid_at(is_broken, name, row)
    }

    /// Checks an expression that is part of no other. It gives one error at most, and then fails as a whole.
    #[inline]
    pub fn full_expression<T>(&mut self, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let outer = self.build.report.start_expression();
        let checked = check(self);
        self.build.report.end_expression(outer).and(checked)
    }

    /// Checks a default value, which comes after these names though they are not declared yet.
    pub fn default_value<T>(
        &mut self,
        names: impl IntoIterator<Item = Symbol>,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.half_declared.len();
        self.half_declared.extend(names);
        let checked = check(self);
        self.half_declared.truncate(outer);
        checked
    }

    /// Checks something whose errors only mean that there is no result.
    pub fn trial<T>(&mut self, check: impl FnOnce(&mut Self) -> Checked<T>) -> Option<T> {
        let outer = self.build.report.set_mood(Mood::TRIAL);
        let checked = self.full_expression(check);
        _ = self.build.report.set_mood(outer);
        checked.ok()
    }

    /// Checks the instance of a template that is used at a place. Its errors are its own, and name that place.
    pub fn in_instance<T>(&mut self, used: Location, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let outer = self.build.report.set_mood(Mood::REAL);
        self.build.report.instance_uses.push(used);
        let checked = check(self);
        self.build.report.instance_uses.pop();
        _ = self.build.report.set_mood(outer);
        checked
    }

    /// Checks something where a template is written, out of sight of the function at hand.
    pub fn in_context<T>(
        &mut self,
        context: Context,
        at: Location,
        check: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        const STEPS: usize = 32;
        /// It takes about the stack of this many expressions.
        const LEVELS: u32 = 4;
        if self.depth > INSTANCE_NESTING {
            return Err(self.build.report.give_up(message::instance_nesting_limit(at, INSTANCE_NESTING)));
        }
        let (suspended, frame) = (self.scopes.suspend(context), std::mem::take(&mut self.build.body.frame));
        self.depth += LEVELS;
        let checked = check(self);
        self.depth -= LEVELS;
        self.build.body.frame = frame;
        self.build.report.spend(STEPS + self.scopes.resume(suspended), at).and(checked)
    }

    /// Checks an operand that is never evaluated, so that nothing that it calls is needed.
    pub fn unevaluated<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let (frame, mark) = (self.build.body.frame, self.build.writes.mark(&self.build.program));
        (self.build.body.frame.is_dead, self.build.body.frame.is_unevaluated) = (true, true);
        let checked = check(self);
        self.build.writes.forget(mark);
        self.build.body.frame = frame;
        checked
    }
}

/// Names are declared and resolved through these, in sight of the observer.
impl Checker<'_> {
    pub fn declare(&mut self, name: Name, kind: NameKind, binding: Binding) {
        self.scopes.declare(kind, Definition { name, binding });
        self.announce(Definition { name, binding });
    }

    pub fn declare_member(&mut self, space: SpaceId, name: Name, kind: NameKind, binding: Binding) {
        self.scopes.spaces.declare(space, kind, Definition { name, binding });
        self.announce(Definition { name, binding });
    }

    /// Tells the observer of a definition.
    #[inline]
    pub fn announce(&mut self, definition: Definition) {
        if let Some(observer) = &mut self.observer {
            observer.define(definition);
        }
    }

    /// Keeps the uses of a declaration that failed from giving more errors.
    pub fn declare_invalid(&mut self, name: Name, kind: NameKind, reported: Reported) {
        let is_half_declared = kind == NameKind::Value && self.build.report.is_shelved::<()>(&Err(reported));
        if is_half_declared || self.scopes.declared_here(name.symbol, kind).is_none() {
            self.declare(name, kind, Binding::Invalid(reported));
        }
    }

    pub fn declare_type(&mut self, name: Name, binding: Binding) {
        match (self.scopes.declared_here(name.symbol, NameKind::Type), binding) {
            (None, _) => {}
            (Some(Binding::Type(old)), Binding::Type(new)) if old.ty == new.ty && self.language().has_cxx_grammar => {
                return;
            }
            _ => _ = self.fail_at::<()>(name, message::redefinition),
        }
        if matches!(binding, Binding::Type(_)) {
            self.object_if_taken(name, &[NameKind::Value, NameKind::Function]);
        }
        self.declare(name, NameKind::Type, binding);
    }

    /// To fxc, all the kinds of names in a scope are one.
    #[inline]
    pub fn object_if_taken(&mut self, name: Name, kinds: &[NameKind]) {
        let is_taken = kinds.iter().any(|&kind| self.scopes.declared_here(name.symbol, kind).is_some());
        self.build.object_at(is_taken, name, message::name_of_another_kind);
    }

    /// Tells the observer of the current scope, which is about to end.
    #[inline]
    pub fn end_scope(&mut self, span: impl FnOnce(&Ast) -> Span) {
        if let Some(observer) = &mut self.observer {
            observer.scope(span(self.ast), self.scopes.current());
        }
    }

    /// Closes the scope of a statement.
    pub fn close_block(&mut self, mark: Mark, statement: ast::StatementId) {
        self.end_scope(|ast| ast.statement_span(statement));
        self.scopes.close_block(mark);
    }

    /// Takes a use of a name to mean what was found for it.
    #[inline]
    pub fn refer(&mut self, name: Name, found: Option<Definition>) -> Option<Binding> {
        if let Some(observer) = &mut self.observer {
            observer.refer(name.location, found?);
        }
        Some(found?.binding)
    }

    #[inline]
    pub fn refer_to_function(&mut self, name: Name, function: FunctionId) {
        if let Some(observer) = &mut self.observer {
            let declared = Name { location: self.build.program[function].location, ..name };
            observer.refer(name.location, Definition { name: declared, binding: Binding::Function(function) });
        }
    }

    /// [Shelves](crate::report::Reporter::shelve) a name that is not declared, if it is one of DXC's.
    #[cold]
    pub fn refuse_unbuilt(&mut self, name: Name) -> Checked<()> {
        if self.is_unbuilt(name) { Err(self.build.report.shelve()) } else { Ok(()) }
    }

    pub fn is_unbuilt(&self, name: Name) -> bool {
        self.language().has_cxx_grammar && is_unbuilt(&self.ast[name.symbol])
    }

    #[cold]
    pub fn undeclared<T>(&mut self, name: Name, kind: NameKind) -> Checked<T> {
        self.refuse_unbuilt(name)?;
        let known = suggestion(&self.ast[name.symbol], self.build.report.diagnostics(), |other| {
            self.ast.names.find(other).is_some_and(|symbol| self.scopes.find(symbol, kind).is_some())
                || kind == NameKind::Function && IntrinsicRow::named(other, self.language()).is_some()
        });
        match known {
            Some(known) => self.fail(message::undeclared_but_like(name.location, &self.ast[name.symbol], known)),
            None => self.fail_at(name, message::undeclared),
        }
    }
}
