//! The program under construction, and what is known of its nodes.

use hlslc_base::id::{IdVec, Pool};
use hlslc_base::intern::{Interner, Symbol};
use hlslc_base::limits::TYPE_COMPONENTS;
use hlslc_base::source::{Location, Ordinal};
use hlslc_diagnostics::message::sema as message;
use hlslc_diagnostics::{Diagnostic, Diagnostics};
use hlslc_syntax::ast::{Ast, Name};

use super::{Body, Writes, uniforms};
use crate::constant;
use crate::options::Options;
use crate::report::{Checked, Reporter};
use crate::tree::{Bits, BufferKind, Expression, ExpressionId, ExpressionKind, Modifiers, Program, VariableId};
use crate::types::{Numeric, TypeId};

/// The names that the checker itself declares.
#[derive(Clone, Copy)]
pub struct KnownNames {
    pub this: Symbol,
    pub globals: Symbol,
    pub temporary: Symbol,
}

impl KnownNames {
    pub fn new(names: &mut Interner) -> Self {
        names.intern(BufferKind::PARAMETERS_NAME);
        Self { this: names.intern("this"), globals: names.intern("$Globals"), temporary: names.intern("$Temporary") }
    }
}

pub struct Builder<'a> {
    pub options: &'a Options,
    pub names: &'a Interner,
    pub known: KnownNames,
    pub program: Program,
    pub body: Body,
    pub writes: Writes,
    pub report: Reporter<'a>,
    /// How many ordinals have been given.
    ordinals: u32,
}

impl<'a> Builder<'a> {
    pub fn new(ast: &'a Ast, options: &'a Options, known: KnownNames, diagnostics: &'a mut Diagnostics) -> Self {
        // Growing these costs more than the memory that a guess wastes.
        let expressions = ast.expressions.len();
        let program = Program {
            expressions: IdVec::with_capacity(expressions + expressions / 2),
            variables: IdVec::with_capacity(ast.variables.total() + ast.parameters.total()),
            functions: IdVec::with_capacity(ast.functions.len()),
            constants: Pool::with_capacity(expressions / 2),
            operands: Pool::with_capacity(expressions / 4),
            steps: Pool::with_capacity(ast.operations.total()),
            arguments: Pool::with_capacity(expressions / 4),
            statements: Pool::with_capacity(ast.statements.len()),
            variable_lists: Pool::with_capacity(2 * ast.parameters.total()),
            ..Program::default()
        };
        let (body, writes, report) = (Body::new(), Writes::default(), Reporter::new(diagnostics));
        Self { options, names: &ast.names, known, program, body, writes, report, ordinals: 0 }
    }

    /// Adds what takes the whole file to know, unless that has errors.
    pub fn finish(self) -> Program {
        let Self { options, mut program, body, writes, mut report, .. } = self;
        program.start_requirements = body.into_requirements();
        if report.diagnostics().check().is_ok() && uniforms::count(&mut program, &options.language, &mut report).is_ok()
        {
            writes.add_callee_writes(&mut program, &mut report).ok();
        }
        program
    }

    pub fn next_ordinal(&mut self) -> Ordinal {
        self.ordinals += 1;
        Ordinal(self.ordinals)
    }

    /// Whether to fold an array or a struct. Once the constants are very many, the elaborator does that with its own
    /// fuel.
    pub fn has_room_to_fold(&self) -> bool {
        self.program.constants.total() < 2 * TYPE_COMPONENTS as usize
    }

    #[cold]
    pub fn fail<T>(&mut self, error: Diagnostic) -> Checked<T> {
        Err(self.report.error(error))
    }

    /// Fails with a message about a name.
    #[cold]
    pub fn fail_at<T>(&mut self, name: Name, row: fn(Location, &'a str) -> Diagnostic) -> Checked<T> {
        let names = self.names;
        self.fail(row(name.location, &names[name.symbol]))
    }

    #[cold]
    pub fn spell(&self, ty: TypeId) -> String {
        ty.spelling(&self.program.types, self.names)
    }

    #[inline]
    pub fn node(&mut self, kind: ExpressionKind, ty: TypeId, location: Location) -> ExpressionId {
        self.program.expressions.push(Expression { kind, ty, location })
    }

    /// A value that has been checked, or else a node that stands for it.
    pub fn or_error(&mut self, checked: Checked<ExpressionId>, location: Location) -> ExpressionId {
        checked.unwrap_or_else(|_| self.node(ExpressionKind::Error, TypeId::ERROR, location))
    }

    #[inline]
    pub fn constant(&mut self, bits: impl IntoIterator<Item = Bits>, ty: TypeId, location: Location) -> ExpressionId {
        let components = self.program.constants.add(bits);
        self.node(ExpressionKind::Constant(components), ty, location)
    }

    #[inline]
    pub fn ty(&self, expression: ExpressionId) -> TypeId {
        self.program[expression].ty
    }

    #[inline]
    pub fn location(&self, expression: ExpressionId) -> Location {
        self.program[expression].location
    }

    #[inline]
    pub fn components(&self, ty: TypeId) -> u32 {
        self.program.types.components(ty)
    }

    /// The type of an expression that must be a scalar, a vector or a matrix.
    #[inline]
    pub fn numeric(&mut self, expression: ExpressionId) -> Checked<Numeric> {
        self.ty(expression).numeric().ok_or_else(|| {
            self.report.error(message::numeric_expected(self.location(expression), self.spell(self.ty(expression))))
        })
    }

    /// The components of a constant, or of a `const` variable that holds one.
    #[inline]
    pub fn value(&self, expression: ExpressionId) -> Option<&[Bits]> {
        match self.program[expression].kind {
            ExpressionKind::Constant(components) => Some(&self.program[components]),
            ExpressionKind::Variable(variable) if self.program[variable].modifiers.contains(Modifiers::CONST) => {
                self.value_of_const(variable)
            }
            _ => None,
        }
    }

    #[inline(never)]
    fn value_of_const(&self, variable: VariableId) -> Option<&[Bits]> {
        let can_change =
            || self.body.function().is_some() && self.program.types.has_writing_method(self.program[variable].ty);
        let bits = self.program.constant_value(variable)?;
        if can_change() { None } else { Some(bits) }
    }

    /// A value as a `Constant` node, if it is all numbers.
    pub fn as_constant(&self, value: ExpressionId) -> Option<ExpressionId> {
        match self.program[value].kind {
            ExpressionKind::Constant(_) => Some(value),
            ExpressionKind::Variable(variable) => self.value(value).and(self.program[variable].initializer),
            _ => None,
        }
    }

    #[cold]
    pub fn no_match<T>(&mut self, name: Name, what: &str, arguments: &[ExpressionId]) -> Checked<T> {
        let types: Vec<_> = arguments.iter().map(|&argument| self.spell(self.ty(argument))).collect();
        self.fail(message::no_matching_overload(
            name.location,
            &self.names[name.symbol],
            arguments.len(),
            what,
            types.join(", "),
        ))
    }

    /// The value of a constant with one component, truncated.
    pub fn integer_value(&self, expression: ExpressionId) -> Option<i64> {
        let (&[bits], scalar) = (self.value(expression)?, self.ty(expression).numeric()?.scalar) else { return None };
        Some(if scalar.is_float() { constant::float(bits, scalar) as i64 } else { constant::integer(bits, scalar) })
    }
}
