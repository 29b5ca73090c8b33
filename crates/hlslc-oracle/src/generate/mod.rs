//! Makes a random program from a seed.

mod expression;
mod place;
mod statement;

use std::rc::Rc;

use fastrand::Rng;
use hlslc::{FlowControl, Optimization, Options};
use hlslc_base::profile::{Model, Profile, Stage};

use self::statement::Jumps;
use crate::evaluate::evaluate;
use crate::program::{
    Direction, Expression, Function, Global, Program, Scalar, Statement, Storage, Struct, Type, Variable,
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
    relaxed: bool,
    discard: bool,
}

/// A variable in scope.
struct Visible {
    variable: Rc<Variable>,
    is_writable: bool,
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
}

impl Generator {
    fn one_in(&mut self, chances: usize) -> bool {
        self.random.usize(..chances) == 0
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())].clone()
    }

    fn variable(&mut self, prefix: &str, ty: Type) -> Rc<Variable> {
        self.names += 1;
        Rc::new(Variable { name: format!("{prefix}{}", self.names), ty })
    }

    fn show(&mut self, variable: &Rc<Variable>, is_writable: bool) {
        self.scope.push(Visible { variable: variable.clone(), is_writable });
    }

    fn scalar(&mut self) -> Scalar {
        match self.pick(&[Scalar::Float, Scalar::Float, Scalar::Int, Scalar::Int, Scalar::Uint, Scalar::Bool]) {
            _ if self.one_in(2) => self.favourite.0,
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
            Scalar::Float if self.one_in(4) => f64::from(self.random.i8(-7..8)) / 2.0,
            Scalar::Int | Scalar::Float => self.random.i8(-2..6).into(),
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
        Global { storage, variable: self.variable(prefix, ty), value }
    }

    fn globals(&mut self, stage: Stage) -> Vec<Global> {
        let rows = |scalar| Type::Array(Rc::new(Type::Vector(scalar, 4)), 3);
        let mut globals = vec![self.global(Storage::Uniform, "u", rows(Scalar::Float))];
        if self.features.integers {
            globals.push(self.global(Storage::Uniform, "u", rows(Scalar::Int)));
            globals.extend((0..TEXTURES).map(|register| Global {
                storage: Storage::Texture,
                variable: Rc::new(Variable { name: format!("t{register}"), ty: Type::Texture }),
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
        globals
    }

    fn enter_function(&mut self, globals: &[Global], is_pure: bool, statements: usize) {
        self.scope.clear();
        for Global { storage, variable, .. } in globals {
            self.show(variable, !is_pure && matches!(storage, Storage::Static | Storage::Shared));
        }
        self.statements = statements;
    }

    fn function(&mut self, globals: &[Global]) -> Function {
        let (is_pure, statements) = (self.one_in(3), self.random.usize(1..8));
        self.enter_function(globals, is_pure, statements);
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
            self.show(&parameter, true);
            parameters.push((direction, parameter));
        }
        let result = match self.data_type() {
            _ if !is_pure && self.one_in(3) => Type::Void,
            Type::Array(..) => self.vector_type(),
            ty => ty,
        };
        body.extend(statement::body(self, &Jumps::new(result.clone(), is_pure)));
        if result != Type::Void {
            body.push(Statement::Return(Some(expression::of_type(self, &result, 2))));
        }
        Function { parameters, result, body, is_pure }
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

fn attempt(seed: u64, mut random: Rng, profile: Profile) -> Program {
    let options = options(&mut random, profile);
    let discard = profile.stage == Stage::Pixel && random.usize(..4) == 0;
    let features = Features { integers: profile.model >= Model::V4_0, relaxed: options.relaxed, discard };
    let favourite = (if random.bool() { Scalar::Float } else { Scalar::Int }, random.usize(1..=4));
    let mut generator = Generator {
        random,
        features,
        structs: Vec::new(),
        functions: Vec::new(),
        scope: Vec::new(),
        block_start: 0,
        names: 0,
        statements: 0,
        favourite,
    };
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
    generator.enter_function(&globals, false, statements);
    let position = Rc::new(Variable { name: "position".into(), ty: Type::Vector(Scalar::Float, 2) });
    generator.show(&position, false);
    let integers = if features.integers { [Scalar::Int, Scalar::Uint] } else { [Scalar::Float; 2] };
    let output = |(index, scalar)| {
        let name = format!("o{index}{}", if profile.stage == Stage::Compute { "[0]" } else { "" });
        Rc::new(Variable { name, ty: Type::Vector(scalar, 4) })
    };
    let outputs: Vec<_> = [Scalar::Float; 2].into_iter().chain(integers).enumerate().map(output).collect();
    let before_outputs = generator.scope.len();
    outputs.iter().for_each(|output| generator.show(output, true));
    let mut main = statement::body(&mut generator, &Jumps::new(Type::Void, false));
    generator.scope.drain(before_outputs..before_outputs + outputs.len());
    main.extend(statement::observations(&mut generator, &outputs));

    let Generator { structs, functions, .. } = generator;
    Program { seed, options, profile, structs, globals, functions, position, outputs, main }
}
