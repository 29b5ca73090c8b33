//! The program under construction, and what is known of its nodes.

use hlslc_base::limits::TYPE_COMPONENTS;
use hlslc_base::{IdVec, Interner, Location, Ordinal, Pool};
use hlslc_diagnostics::{Diagnostic, Diagnostics, Reported};
use hlslc_syntax::ast::{Ast, Name};
use hlslc_target::Language;

use super::{Body, Writes};
use crate::constant;
use crate::options::Options;
use crate::report::{Checked, NameRow, Reporter, message, unbuilt};
use crate::tree::{Bits, Expression, ExpressionId, ExpressionKind, Modifiers, Program, VariableId};
use crate::types::{Numeric, ScalarType, Strictness, TypeId};

pub struct Builder<'a> {
    pub options: &'a Options,
    pub names: &'a Interner,
    pub program: Program,
    pub body: Body,
    pub writes: Writes,
    pub report: Reporter<'a>,
    /// How many `?:` have been folded. To fxc they are no literals.
    pub folded_choices: u32,
    /// The values that are computed from literals alone and at run time, in order. See [`Self::is_untyped`].
    untyped: Vec<ExpressionId>,
    /// How many ordinals have been given.
    ordinals: u32,
}

impl<'a> Builder<'a> {
    pub fn new(ast: &'a Ast, options: &'a Options, diagnostics: &'a mut Diagnostics) -> Self {
        // Growing these costs more than the memory that a guess wastes.
        let expressions = ast.expressions.len();
        let mut program = Program {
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
        program.types.has_dxil_buffers = options.language.has_dxil_buffers;
        program.types.default_majority = Some(options.majority);
        program.types.strictness = match options.language {
            Language { has_strict_casts: true, .. } => Strictness::Structs,
            Language { has_dxc_types: true, .. } => Strictness::Objects,
            _ => Strictness::None,
        };
        let (body, writes, report) = (Body::new(), Writes::new(ast.statements.len()), Reporter::new(diagnostics));
        Self {
            options,
            names: &ast.names,
            program,
            body,
            writes,
            report,
            folded_choices: 0,
            untyped: Vec::new(),
            ordinals: 0,
        }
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
    pub fn fail_at<T>(&mut self, name: Name, row: NameRow<'a>) -> Checked<T> {
        let names = self.names;
        self.fail(row(name.location, &names[name.symbol]))
    }

    /// Fails if a rule is broken.
    #[inline]
    pub fn forbid(&mut self, is_broken: bool, at: Location, row: fn(Location) -> Diagnostic) -> Checked<()> {
        if is_broken { self.fail(row(at)) } else { Ok(()) }
    }

    #[inline]
    pub fn forbid_at(&mut self, is_broken: bool, name: Name, row: NameRow<'a>) -> Checked<()> {
        if is_broken { self.fail_at(name, row) } else { Ok(()) }
    }

    /// [Objects](Reporter::object) to a name if a rule is broken.
    #[inline]
    pub fn object_at(&mut self, is_broken: bool, name: Name, row: NameRow<'a>) {
        if is_broken {
            let names = self.names;
            self.report.object(row(name.location, &names[name.symbol]));
        }
    }

    /// Whether fxc takes a value for a literal of no type, as it does `1 << n`. Such a one draws no warning as it is
    /// converted.
    #[inline]
    pub fn is_untyped(&self, value: ExpressionId) -> bool {
        self.ty(value).numeric().is_some_and(|it| it.scalar.is_literal()) || self.untyped.binary_search(&value).is_ok()
    }

    /// Whether any value so far is untyped, though it is no literal.
    pub fn has_untyped(&self) -> bool {
        !self.untyped.is_empty()
    }

    /// Passes on a value that has just been made, and notes whether it [is untyped](Self::is_untyped).
    #[inline]
    pub fn untyped_if(&mut self, is_untyped: bool, value: ExpressionId) -> ExpressionId {
        if is_untyped && self.untyped.last() < Some(&value) && !self.is_untyped(value) {
            self.untyped.push(value);
        }
        value
    }

    #[cold]
    pub fn spell(&self, ty: TypeId) -> String {
        ty.spelling(&self.program.types, self.names)
    }

    pub fn node(&mut self, kind: ExpressionKind, ty: TypeId, location: Location) -> ExpressionId {
        self.program.expressions.push(Expression { kind, ty, location })
    }

    /// A value that has been checked, or else a node that stands for it.
    pub fn or_error(&mut self, checked: Checked<ExpressionId>, location: Location) -> ExpressionId {
        checked.unwrap_or_else(|reported| {
            self.note_failure(reported, location);
            self.node(ExpressionKind::Error, TypeId::ERROR, location)
        })
    }

    /// Keeps an entry point from reaching code that has failed without an error.
    #[cold]
    pub fn note_failure(&mut self, reported: Reported, location: Location) {
        if self.report.is_shelved::<()>(&Err(reported)) && !self.body.frame.is_unbuilt {
            self.body.if_reached(location, unbuilt);
            self.body.frame.is_unbuilt = !self.body.frame.is_dead;
        }
    }

    #[inline]
    pub fn constant(&mut self, bits: impl IntoIterator<Item = Bits>, ty: TypeId, location: Location) -> ExpressionId {
        let components = self.program.constants.add(bits);
        self.node(ExpressionKind::Constant(components), ty, location)
    }

    /// A constant of a scalar type that is no float.
    pub fn integer(&mut self, value: i64, ty: TypeId, location: Location) -> ExpressionId {
        let scalar = ty.numeric().map_or(ScalarType::Int, |numeric| numeric.scalar);
        self.constant([constant::from_integer(value.into(), scalar)], ty, location)
    }

    pub fn copy_of_constant(&mut self, constant: ExpressionId, location: Location) -> ExpressionId {
        self.node(self.program[constant].kind, self.ty(constant), location)
    }

    pub fn ty(&self, expression: ExpressionId) -> TypeId {
        self.program[expression].ty
    }

    pub fn location(&self, expression: ExpressionId) -> Location {
        self.program[expression].location
    }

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
            || self.body.frame.function.is_some() && self.program.types.has_writing_method(self.program[variable].ty);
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

    /// The value of a constant with one component, truncated.
    pub fn integer_value(&self, expression: ExpressionId) -> Option<i64> {
        let (&[bits], scalar) = (self.value(expression)?, self.ty(expression).numeric()?.scalar) else { return None };
        Some(if scalar.is_float() {
            constant::float(bits, scalar) as i64
        } else {
            constant::integer(bits, scalar) as i64
        })
    }
}
