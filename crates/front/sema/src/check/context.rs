//! The state that the parts of the checker share.

use hlslc_base::id::{IdVec, Pool};
use hlslc_base::intern::{Interner, Symbol};
use hlslc_base::limits::{CHECKER_FUEL, TYPE_COMPONENTS};
use hlslc_base::source::{Location, Ordinal};
use hlslc_diagnostics::message::sema as message;
use hlslc_diagnostics::{Diagnostic, Diagnostics, Reported};
use hlslc_syntax::ast::{Ast, Name};

use super::declaration::buffer::OpenBuffer;
use super::effect::OpenState;
use super::scope::Scopes;
use super::writes::Writes;
use super::{Checked, Options};
use crate::constant;
use crate::tree::{
    Bits, Buffer, BufferKind, Exits, Expression, ExpressionId, ExpressionKind, FunctionId, Modifiers, Need, Program,
    Requirement, Statement, Storage, VariableId,
};
use crate::types::{EffectObject, Numeric, Object, ObjectKind, TypeId, TypeKind};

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

/// What is known of the function body being checked. Outside functions it is the default.
#[derive(Default)]
pub struct Body {
    pub function: Option<FunctionId>,
    pub this: Option<VariableId>,
    pub returns: u32,
    pub mentions_precise: bool,
    /// What `break` leaves.
    pub breakable: Option<Breakable>,
    pub is_in_loop: bool,
    /// The jumps seen in the innermost loop.
    pub exits: Exits,
    /// Whether a constant condition rules this code out.
    pub is_dead: bool,
    /// How often locals and parameters have been named.
    pub local_uses: u32,
    /// The last sum of literals that wrapped around. Direct3D 9 does not take it to be positive.
    pub wrapped: Option<ExpressionId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Breakable {
    Loop,
    Switch,
}

pub struct Context<'a> {
    pub ast: &'a Ast,
    pub options: Options,
    pub known: KnownNames,
    pub diagnostics: &'a mut Diagnostics,
    pub program: Program,
    pub scopes: Scopes,
    pub body: Body,
    pub writes: Writes,
    /// The statements of the open blocks, innermost last.
    pub statements: Vec<Statement>,
    /// What the open function, or else the initializers of statics, need of the profile.
    pub requirements: Vec<Requirement>,
    pub globals: OpenBuffer,
    /// The `cbuffer` or `tbuffer` whose members are being declared.
    pub buffer: Option<OpenBuffer>,
    /// In the value of a state, an undeclared name is an `int`.
    pub state: Option<OpenState>,
    /// How many ordinals have been given.
    ordinals: u32,
    /// What is left of [`CHECKER_FUEL`].
    fuel: Checked<usize>,
}

impl<'a> Context<'a> {
    pub fn new(ast: &'a Ast, options: Options, known: KnownNames, diagnostics: &'a mut Diagnostics) -> Self {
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
        let globals = program.buffers.push(Buffer::new(known.globals, BufferKind::Globals, Location::NONE));
        Self {
            ast,
            options,
            known,
            diagnostics,
            program,
            scopes: Scopes::new(ast.names.count()),
            body: Body::default(),
            writes: Writes::default(),
            statements: Vec::with_capacity(64),
            requirements: Vec::new(),
            globals: OpenBuffer::new(globals),
            buffer: None,
            state: None,
            ordinals: 0,
            fuel: Ok(CHECKER_FUEL),
        }
    }

    pub fn next_ordinal(&mut self) -> Ordinal {
        self.ordinals += 1;
        Ordinal(self.ordinals)
    }

    /// Charges for work that can grow faster than the source.
    #[inline]
    pub fn spend(&mut self, steps: usize, location: Location) -> Checked<()> {
        self.fuel =
            self.fuel?.checked_sub(steps).ok_or_else(|| self.error(message::checker_limit(location, CHECKER_FUEL)));
        self.fuel.map(drop)
    }

    /// Charges for trying each overload on this many arguments.
    #[inline]
    pub fn spend_on_overloads(&mut self, latest: FunctionId, arguments: usize, location: Location) -> Checked<()> {
        self.spend(self.scopes.overloads(latest).count() * (1 + arguments), location)
    }

    /// Whether to fold an array or a struct. Once the constants are very many, the elaborator does that with its own fuel.
    pub fn has_room_to_fold(&self) -> bool {
        self.program.constants.total() < 2 * TYPE_COMPONENTS as usize
    }

    #[cold]
    pub fn fail<T>(&mut self, error: Diagnostic) -> Checked<T> {
        Err(self.error(error))
    }

    #[cold]
    pub fn error(&mut self, error: Diagnostic) -> Reported {
        self.diagnostics.fail(error)
    }

    /// Fails with a message about a name.
    #[cold]
    pub fn fail_at<T>(&mut self, name: Name, row: fn(Location, &'a str) -> Diagnostic) -> Checked<T> {
        let ast = self.ast;
        self.fail(row(name.location, &ast[name.symbol]))
    }

    #[cold]
    pub fn spell(&self, ty: TypeId) -> String {
        ty.spelling(&self.program.types, &self.ast.names)
    }

    /// Notes that the code at hand needs something of the profile, should an entry point reach it.
    pub fn require(&mut self, need: Need, name: Symbol, location: Location) {
        if !self.body.is_dead {
            self.requirements.push(Requirement::Feature { need, name, location });
        }
    }

    /// An error that is reported only if an entry point reaches the code at hand.
    #[cold]
    pub fn error_if_reached(&mut self, location: Location, row: fn(Location) -> Diagnostic) {
        if !self.body.is_dead {
            self.requirements.push(Requirement::Unreached { row, location });
        }
    }

    #[inline]
    pub fn node(&mut self, kind: ExpressionKind, ty: TypeId, location: Location) -> ExpressionId {
        self.program.expressions.push(Expression { kind, ty, location })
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

    pub fn object_type(&mut self, kind: ObjectKind) -> TypeId {
        self.program.types.intern(TypeKind::Object(Object::plain(kind)))
    }

    pub fn effect_type(&mut self, object: EffectObject) -> TypeId {
        self.object_type(ObjectKind::Effect(object))
    }

    /// The type of an expression that must be a scalar, a vector or a matrix.
    #[inline]
    pub fn numeric(&mut self, expression: ExpressionId) -> Checked<Numeric> {
        self.ty(expression).numeric().ok_or_else(|| {
            self.error(message::numeric_expected(self.location(expression), self.spell(self.ty(expression))))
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
            || self.body.function.is_some() && self.program.types.has_writing_method(self.program[variable].ty);
        self.program.constant_value(variable).filter(|_| !can_change())
    }

    /// The value of a constant with one component, truncated.
    pub fn integer_value(&self, expression: ExpressionId) -> Option<i64> {
        let (&[bits], scalar) = (self.value(expression)?, self.ty(expression).numeric()?.scalar) else { return None };
        Some(if scalar.is_float() { constant::float(bits, scalar) as i64 } else { constant::integer(bits, scalar) })
    }

    pub fn is_local(&self, variable: VariableId) -> bool {
        matches!(self.program[variable].storage, Storage::Local | Storage::Parameter)
    }
}
