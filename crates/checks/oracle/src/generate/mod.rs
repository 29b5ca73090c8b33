//! Makes a random program from a seed.

mod expression;
mod place;
mod statement;

use std::rc::Rc;

use fastrand::Rng;
use hlslc::{FlowControl, Optimization, Options};
use hlslc_target::{Model, Profile, Stage};

use self::place::Access;
use self::statement::{Jumps, Kind};
use crate::evaluate::evaluate;
use crate::program::{
    Direction, Expression, Function, Global, Home, Program, Purity, QUAD, Scalar, Statement, Storage, Struct, Type,
    Variable,
};

const TEXTURES: usize = 3;
const MOST_COMPONENTS: usize = 40;

/// A program that has one right result. `profile` is a pixel or compute profile of shader model 2 or later.
pub fn generate(seed: u64, profile: Profile) -> Program {
    let mut seeds = Rng::with_seed(seed);
    loop {
        let program = attempt(seed, seeds.fork(), profile);
        if evaluate(&program).is_ok() {
            return program;
        }
    }
}

/// What a program may use.
#[derive(Clone, Copy)]
struct Features {
    /// True integers, and all else that came with shader model 4: `switch`, `Load`, stores at a dynamic index.
    integers: bool,
    doubles: bool,
    /// The profile takes `[branch]`.
    branches: bool,
    relaxed: bool,
    /// fxc refuses `[flatten]` around a store to a view or to shared memory, which only compute shaders have here.
    flatten: bool,
    discard: bool,
    /// Several threads, which pass shared memory around. The entry point then has no `return`.
    barriers: bool,
}

/// A variable in scope.
struct Visible {
    variable: Rc<Variable>,
    access: Access,
}

struct Generator {
    random: Rng,
    features: Features,
    structs: Vec<Rc<Struct>>,
    functions: Vec<Function>,
    scope: Vec<Visible>,
    /// Where the innermost block's own variables start in `scope`.
    block_start: usize,
    names: usize,
    /// How many more statements the function may have.
    statements: usize,
    /// Most vectors have this element and this width, so that they meet often.
    favourite: (Scalar, usize),
    /// Many statements are of this kind.
    habit: Kind,
}

impl Generator {
    fn new(mut random: Rng, features: Features) -> Self {
        let real = if features.doubles && random.bool() { Scalar::Double } else { Scalar::Float };
        let favourite = (if random.bool() { real } else { Scalar::Int }, random.usize(1..=4));
        let (habit, (structs, functions, scope)) = (Kind::random(&mut random), Default::default());
        Self { random, features, structs, functions, scope, block_start: 0, names: 0, statements: 0, favourite, habit }
    }

    fn one_in(&mut self, chances: usize) -> bool {
        self.random.usize(..chances) == 0
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())].clone()
    }

    fn variable(&mut self, prefix: &str, ty: Type) -> Rc<Variable> {
        self.variable_in(Home::Private, prefix, ty)
    }

    fn variable_in(&mut self, home: Home, prefix: &str, ty: Type) -> Rc<Variable> {
        self.names += 1;
        Rc::new(Variable { name: format!("{prefix}{}", self.names), ty, home })
    }

    fn show(&mut self, variable: &Rc<Variable>, access: Access) {
        self.scope.push(Visible { variable: variable.clone(), access });
    }

    fn scalar(&mut self) -> Scalar {
        match self.pick(&[Scalar::Float, Scalar::Float, Scalar::Int, Scalar::Int, Scalar::Uint, Scalar::Bool]) {
            _ if self.one_in(2) => self.favourite.0,
            Scalar::Float if self.features.doubles && self.one_in(2) => Scalar::Double,
            Scalar::Uint if !self.features.integers => Scalar::Int,
            scalar => scalar,
        }
    }

    fn number(&mut self, scalar: Scalar) -> f64 {
        const EDGES: [u32; 8] = [31, 32, 255, 256, 0xffff, 0x7fff_ffff, 0x8000_0001, u32::MAX];
        let is_large = self.features.integers && self.one_in(10);
        match scalar {
            Scalar::Bool => self.random.u8(..2).into(),
            Scalar::Int if is_large => (self.pick(&EDGES) as i32).into(),
            Scalar::Uint if is_large => self.pick(&EDGES).into(),
            Scalar::Uint => self.random.u8(..9).into(),
            Scalar::Float | Scalar::Double if self.one_in(4) => f64::from(self.random.i8(-7..8)) / 2.0,
            Scalar::Int | Scalar::Float | Scalar::Double => self.random.i8(-2..6).into(),
        }
    }

    fn vector_type(&mut self) -> Type {
        let lanes = if self.one_in(2) { self.favourite.1 } else { self.random.usize(1..=4) };
        Type::Vector(self.scalar(), lanes)
    }

    /// It may hold textures.
    fn any_type(&mut self) -> Type {
        let ty = match self.random.usize(..20) {
            0..3 => Type::Array(Rc::new(self.any_type()), self.random.usize(1..=4)),
            3..5 if !self.structs.is_empty() => Type::Struct(self.pick(&self.structs.clone())),
            5 => Type::Matrix(self.random.usize(2..=4), self.random.usize(2..=4)),
            6 if self.features.integers => Type::Texture,
            _ => self.vector_type(),
        };
        if ty.size() <= MOST_COMPONENTS { ty } else { self.vector_type() }
    }

    fn data_type(&mut self) -> Type {
        Some(self.any_type()).filter(|ty| !ty.has_texture()).unwrap_or_else(|| self.vector_type())
    }

    fn global(&mut self, storage: Storage, prefix: &str, ty: Type) -> Global {
        let value = ty.components().into_iter().flatten().map(|scalar| self.number(scalar)).collect();
        let home = match storage {
            Storage::Shared if self.features.barriers => Home::Element,
            Storage::Shared => Home::Memory,
            _ => Home::Private,
        };
        Global { storage, variable: self.variable_in(home, prefix, ty), value }
    }

    fn globals(&mut self, stage: Stage) -> Vec<Global> {
        let rows = |scalar| Type::Array(Rc::new(Type::Vector(scalar, 4)), 3);
        let mut globals = vec![self.global(Storage::Uniform, "u", rows(Scalar::Float))];
        if self.features.integers {
            globals.push(self.global(Storage::Uniform, "u", rows(Scalar::Int)));
            globals.extend((0..TEXTURES).map(|register| Global {
                storage: Storage::Texture,
                variable: Rc::new(Variable { name: format!("t{register}"), ty: Type::Texture, home: Home::Private }),
                value: vec![register as f64],
            }));
        }
        for _ in 0..self.random.usize(..4) {
            let (storage, ty) = match self.random.usize(..3) {
                0 => (Storage::Table, Type::Array(Rc::new(self.data_type()), self.random.usize(2..5))),
                1 if stage == Stage::Compute => (Storage::Shared, self.data_type()),
                _ => (Storage::Static, self.data_type()),
            };
            globals.push(self.global(storage, "g", ty));
        }
        if self.features.barriers {
            let ty = self.data_type();
            globals.push(self.global(Storage::Shared, "g", ty));
        }
        globals
    }

    fn enter_function(&mut self, globals: &[Global], purity: Purity, statements: usize) {
        self.scope.clear();
        for Global { storage, variable, .. } in globals {
            let is_writable = purity == Purity::Impure && matches!(storage, Storage::Static | Storage::Shared);
            self.show(variable, if is_writable { Access::Write } else { Access::Read });
        }
        self.statements = statements;
    }

    fn function(&mut self, globals: &[Global]) -> Function {
        let (is_pure, statements) = (self.one_in(3), self.random.usize(1..8));
        let purity = if is_pure { Purity::Pure } else { Purity::Impure };
        self.enter_function(globals, purity, statements);
        let (mut parameters, mut body) = (Vec::new(), Vec::new());
        for _ in 0..self.random.usize(1..4) {
            let ty = if self.one_in(2) { self.vector_type() } else { self.any_type() };
            let direction = match is_pure || ty.has_texture() {
                true => Direction::In,
                false => self.pick(&[Direction::In, Direction::InOut, Direction::InOut, Direction::Out]),
            };
            let parameter = self.variable("p", ty);
            if direction == Direction::Out {
                let value = expression::of_type(self, &parameter.ty, 1);
                body.push(Statement::Assign { place: Expression::variable(&parameter), operation: None, value });
            }
            self.show(&parameter, Access::Write);
            parameters.push((direction, parameter));
        }
        let result = match self.data_type() {
            _ if !is_pure && self.one_in(3) => Type::Void,
            Type::Array(..) => self.vector_type(),
            ty => ty,
        };
        body.extend(statement::body(self, &Jumps::new(Some(result.clone()), purity)));
        if result != Type::Void {
            body.push(Statement::Return(Some(expression::of_type(self, &result, 2))));
        }
        Function { parameters, result, body, purity }
    }
}

fn options(random: &mut Rng, profile: Profile) -> Options {
    let mut options = Options::new(profile.to_string().parse().expect("a profile prints as its name"));
    options.relaxed = random.usize(..3) == 0;
    match random.usize(..12) {
        0 => options.flow_control = FlowControl::Avoid,
        1 => options.flow_control = FlowControl::Prefer,
        2 => options.optimization = Optimization::Disabled,
        3 => options.ieee_strict = true,
        _ => {}
    }
    options
}

impl Features {
    fn new(random: &mut Rng, profile: Profile, options: &Options) -> Self {
        Self {
            integers: profile.model >= Model::V4_0,
            doubles: profile.model >= Model::V5_0 && random.usize(..4) == 0,
            branches: profile.model >= Model::V3_0 || options.relaxed,
            relaxed: options.relaxed,
            flatten: options.relaxed || profile.stage != Stage::Compute,
            discard: profile.stage == Stage::Pixel && random.usize(..4) == 0,
            barriers: profile.stage == Stage::Compute && random.bool(),
        }
    }
}

fn outputs(features: Features, stage: Stage) -> Vec<Rc<Variable>> {
    let integers = if features.integers { [Scalar::Int, Scalar::Uint] } else { [Scalar::Float; 2] };
    let home = if stage == Stage::Compute { Home::Element } else { Home::Private };
    let output = |(index, scalar)| Rc::new(Variable { name: format!("o{index}"), ty: Type::Vector(scalar, 4), home });
    [Scalar::Float; 2].into_iter().chain(integers).enumerate().map(output).collect()
}

fn attempt(seed: u64, mut random: Rng, profile: Profile) -> Program {
    let options = options(&mut random, profile);
    let features = Features::new(&mut random, profile, &options);
    let mut generator = Generator::new(random, features);
    for index in 0..generator.random.usize(..4) {
        let fields = (0..generator.random.usize(1..4)).map(|_| generator.any_type()).collect();
        generator.structs.push(Rc::new(Struct { name: format!("S{index}"), fields }));
    }
    let globals = generator.globals(profile.stage);
    for _ in 0..generator.random.usize(..4) {
        let function = generator.function(&globals);
        generator.functions.push(function);
    }

    let statements = generator.random.usize(3..30);
    generator.enter_function(&globals, Purity::Impure, statements);
    let position =
        Rc::new(Variable { name: "position".into(), ty: Type::Vector(Scalar::Float, 2), home: Home::Private });
    generator.show(&position, Access::Read);
    let (outputs, before_outputs) = (outputs(features, profile.stage), generator.scope.len());
    outputs.iter().for_each(|output| generator.show(output, Access::Write));
    let mut main = statement::entry_point(&mut generator, &globals);
    generator.scope.drain(before_outputs..before_outputs + outputs.len());
    main.extend(statement::observations(&mut generator, &outputs));

    let invocations = if profile.stage == Stage::Pixel || features.barriers { QUAD.len() } else { 1 };
    let Generator { structs, functions, .. } = generator;
    Program { seed, options, profile, invocations, structs, globals, functions, position, outputs, main }
}
