//! The state of the generator: its dice, the variables in scope, and random types and numbers.

use std::rc::Rc;

use fastrand::Rng;
use hlslc::Options;
use hlslc_target::{Model, Profile, Stage};

use crate::number::wrapped;
use crate::program::{Element, Function, Global, Home, Purity, Storage, Struct, Type, Variable};

const TEXTURES: usize = 3;
const WIDTHS: [Element; 5] = [Element::Int16, Element::Uint16, Element::Int64, Element::Uint64, Element::Half];
const MOST_COMPONENTS: usize = 40;

/// What a program may use.
#[derive(Clone, Copy)]
pub struct Features {
    /// True integers, and all else that came with shader model 4: `switch`, `Load`, stores at a dynamic index.
    pub integers: bool,
    pub doubles: bool,
    /// HLSL 2021, and DXC's intrinsics.
    pub model_6: bool,
    /// Some of the scalars have 16 bits, or are integers of 64.
    pub widths: bool,
    /// The profile takes `[branch]`.
    pub branches: bool,
    pub relaxed: bool,
    /// fxc refuses `[flatten]` around a store to a view or to shared memory, which only compute shaders have here.
    pub flatten: bool,
    pub discard: bool,
    /// Several threads, which pass shared memory around. The entry point then has no `return`.
    pub barriers: bool,
    /// The threads are one wave, and work across it.
    pub waves: bool,
}

/// A variable in scope.
pub struct Visible {
    pub variable: Rc<Variable>,
    pub access: Permission,
}

pub struct Generator {
    pub random: Rng,
    pub features: Features,
    pub structs: Vec<Rc<Struct>>,
    pub functions: Vec<Function>,
    pub scope: Vec<Visible>,
    /// Where the innermost block's own variables start in `scope`.
    pub block_start: usize,
    pub names: usize,
    /// How many more statements the function may have.
    pub statements: usize,
    /// Most vectors have this element and this width, so that they meet often.
    pub favourite: (Element, usize),
    /// Many statements are of this kind.
    pub habit: Kind,
}

impl Generator {
    pub fn new(mut random: Rng, features: Features) -> Self {
        let real = if features.doubles && random.bool() { Element::Double } else { Element::Float };
        let usual = if random.bool() { real } else { Element::Int };
        let scalar = if features.widths && random.bool() { WIDTHS[random.usize(..WIDTHS.len())] } else { usual };
        let favourite = (scalar, random.usize(1..=4));
        let (habit, (structs, functions, scope)) = (Kind::random(&mut random), Default::default());
        Self { random, features, structs, functions, scope, block_start: 0, names: 0, statements: 0, favourite, habit }
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.random.usize(..chances) == 0
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())].clone()
    }

    pub fn variable(&mut self, prefix: &str, ty: Type) -> Rc<Variable> {
        self.variable_in(Home::Private, prefix, ty)
    }

    fn variable_in(&mut self, home: Home, prefix: &str, ty: Type) -> Rc<Variable> {
        self.names += 1;
        Rc::new(Variable { name: format!("{prefix}{}", self.names), ty, home })
    }

    pub fn show(&mut self, variable: &Rc<Variable>, access: Permission) {
        self.scope.push(Visible { variable: variable.clone(), access });
    }

    pub fn scalar(&mut self) -> Element {
        match self.pick(&[Element::Float, Element::Float, Element::Int, Element::Int, Element::Uint, Element::Bool]) {
            _ if self.one_in(2) => self.favourite.0,
            _ if self.features.widths && self.one_in(2) => self.pick(&WIDTHS),
            Element::Float if self.features.doubles && self.one_in(2) => Element::Double,
            Element::Uint if !self.features.integers => Element::Int,
            scalar => scalar,
        }
    }

    pub fn number(&mut self, scalar: Element) -> f64 {
        const EDGES: [u32; 8] = [31, 32, 255, 256, 0xffff, 0x7fff_ffff, 0x8000_0001, u32::MAX];
        let is_large = self.features.integers && self.one_in(10);
        match scalar {
            Element::Bool => self.random.u8(..2).into(),
            _ if scalar.is_integer() && is_large => {
                let shift = if scalar.bits() == 64 { self.pick(&[0, 1, 20, 32]) } else { 0 };
                wrapped(i128::from(self.pick(&EDGES)) << shift, scalar.bits(), scalar.is_unsigned()) as f64
            }
            _ if scalar.is_unsigned() => self.random.u8(..9).into(),
            _ if scalar.is_real() && self.one_in(4) => f64::from(self.random.i8(-7..8)) / 2.0,
            _ => self.random.i8(-2..6).into(),
        }
    }

    pub fn vector_type(&mut self) -> Type {
        let lanes = if self.one_in(2) { self.favourite.1 } else { self.random.usize(1..=4) };
        Type::Vector(self.scalar(), lanes)
    }

    /// It may hold textures.
    pub fn any_type(&mut self) -> Type {
        let ty = match self.random.usize(..20) {
            0..3 => Type::Array(Rc::new(self.any_type()), self.random.usize(1..=4)),
            3..5 if !self.structs.is_empty() => Type::Struct(self.pick(&self.structs.clone())),
            5 => Type::Matrix(self.random.usize(2..=4), self.random.usize(2..=4)),
            6 if self.features.integers => Type::Texture,
            _ => self.vector_type(),
        };
        if ty.size() <= MOST_COMPONENTS { ty } else { self.vector_type() }
    }

    pub fn data_type(&mut self) -> Type {
        let ty = self.any_type();
        if ty.has_texture() { self.vector_type() } else { ty }
    }

    pub fn global(&mut self, storage: Storage, prefix: &str, ty: Type) -> Global {
        let value = ty.components().into_iter().flatten().map(|scalar| self.number(scalar)).collect();
        let home = match storage {
            Storage::Shared if self.features.barriers => Home::Element,
            Storage::Shared => Home::Memory,
            _ => Home::Private,
        };
        Global { storage, variable: self.variable_in(home, prefix, ty), value }
    }

    pub fn globals(&mut self, stage: Stage) -> Vec<Global> {
        let rows = |scalar| Type::Array(Rc::new(Type::Vector(scalar, 4)), 3);
        let mut globals = vec![self.global(Storage::Uniform, "u", rows(Element::Float))];
        if self.features.integers {
            globals.push(self.global(Storage::Uniform, "u", rows(Element::Int)));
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

    pub fn enter_function(&mut self, globals: &[Global], purity: Purity, statements: usize) {
        self.scope.clear();
        for Global { storage, variable, .. } in globals {
            let is_writable = purity == Purity::Impure && matches!(storage, Storage::Static | Storage::Shared);
            self.show(variable, if is_writable { Permission::Write } else { Permission::Read });
        }
        self.statements = statements;
    }
}

impl Features {
    pub fn new(random: &mut Rng, profile: Profile, options: &Options) -> Self {
        let mut features = Self {
            waves: false,
            integers: profile.model >= Model::V4_0,
            doubles: profile.model >= Model::V5_0 && random.usize(..4) == 0,
            model_6: profile.is_model_6(),
            widths: profile.is_model_6() && random.usize(..4) > 0,
            branches: profile.model >= Model::V3_0 || options.relaxed,
            relaxed: options.relaxed || profile.is_model_6(),
            flatten: options.relaxed || profile.is_model_6() || profile.stage != Stage::Compute,
            discard: profile.stage == Stage::Pixel && random.usize(..4) == 0,
            barriers: profile.stage == Stage::Compute && random.bool(),
        };
        features.waves = features.barriers && features.model_6 && random.usize(..4) > 0;
        features
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Permission {
    Read,
    Write,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Branch,
    Loop,
    Switch,
    Declaration,
    Call,
    Swap,
    Atomic,
    Assignment,
}

impl Kind {
    pub fn random(random: &mut Rng) -> Self {
        match random.usize(..27) {
            0..4 => Self::Branch,
            4..7 => Self::Loop,
            7..9 => Self::Switch,
            9..12 => Self::Declaration,
            12..15 => Self::Call,
            15..17 => Self::Swap,
            17..19 => Self::Atomic,
            _ => Self::Assignment,
        }
    }
}
