//! Makes a random program from a seed.

mod expression;
mod generator;
mod place;
mod statement;

use std::rc::Rc;

use fastrand::Rng;
use hlslc::{FlowControl, Optimization, Options, Target};
use hlslc_target::vulkan::VulkanVersion;
use hlslc_target::{Profile, Stage};

use self::generator::{Features, Generator, Permission};
use self::statement::Jumps;
use crate::evaluate::evaluate;
use crate::program::{
    Direction, Element, Expression, Function, Global, Home, Program, Purity, QUAD, Statement, Struct, Type, Variable,
};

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

fn options(random: &mut Rng, profile: Profile) -> Options {
    let mut options = Options::new(profile.to_string().parse().expect("a profile prints as its name"));
    if profile.is_model_6() {
        (options.target, options.native_16_bit_types) = (Target::SpirV, true);
    } else {
        options.relaxed = random.usize(..3) == 0;
    }
    match random.usize(..12) {
        0 => options.flow_control = FlowControl::Avoid,
        1 => options.flow_control = FlowControl::Prefer,
        2 => options.optimization = Optimization::Disabled,
        3 => options.ieee_strict = true,
        _ => {}
    }
    options
}

fn outputs(features: Features, stage: Stage) -> Vec<Rc<Variable>> {
    let integers = if features.integers { [Element::Int, Element::Uint] } else { [Element::Float; 2] };
    let home = if stage == Stage::Compute { Home::Element } else { Home::Private };
    let output = |(index, scalar)| Rc::new(Variable { name: format!("o{index}"), ty: Type::Vector(scalar, 4), home });
    [Element::Float; 2].into_iter().chain(integers).enumerate().map(output).collect()
}

fn attempt(seed: u64, mut random: Rng, profile: Profile) -> Program {
    let mut options = options(&mut random, profile);
    let features = Features::new(&mut random, profile, &options);
    if features.waves {
        (options.spirv.environment, options.spirv.maximal_reconvergence) = (VulkanVersion::V1_1, true);
    }
    let mut generator = Generator::new(random, features);
    for index in 0..generator.random.usize(..4) {
        let fields = (0..generator.random.usize(1..4)).map(|_| generator.any_type()).collect();
        generator.structs.push(Rc::new(Struct { name: format!("S{index}"), fields }));
    }
    let globals = generator.globals(profile.stage);
    for _ in 0..generator.random.usize(..4) {
        let function = function(&mut generator, &globals);
        generator.functions.push(function);
    }

    let statements = generator.random.usize(3..30);
    generator.enter_function(&globals, Purity::Impure, statements);
    let position =
        Rc::new(Variable { name: "position".into(), ty: Type::Vector(Element::Float, 2), home: Home::Private });
    generator.show(&position, Permission::Read);
    let (outputs, before_outputs) = (outputs(features, profile.stage), generator.scope.len());
    outputs.iter().for_each(|output| generator.show(output, Permission::Write));
    let mut main = statement::entry_point(&mut generator, &globals);
    generator.scope.drain(before_outputs..before_outputs + outputs.len());
    main.extend(statement::observations(&mut generator, &outputs));

    let invocations = if profile.stage == Stage::Pixel || features.barriers { QUAD.len() } else { 1 };
    let Generator { structs, functions, .. } = generator;
    Program { seed, options, profile, invocations, structs, globals, functions, position, outputs, main }
}

fn function(generator: &mut Generator, globals: &[Global]) -> Function {
    let (is_pure, statements) = (generator.one_in(3), generator.random.usize(1..8));
    let purity = if is_pure { Purity::Pure } else { Purity::Impure };
    generator.enter_function(globals, purity, statements);
    let (mut parameters, mut body) = (Vec::new(), Vec::new());
    for _ in 0..generator.random.usize(1..4) {
        let ty = if generator.one_in(2) { generator.vector_type() } else { generator.any_type() };
        let direction = match is_pure || ty.has_texture() {
            true => Direction::In,
            false => generator.pick(&[Direction::In, Direction::InOut, Direction::InOut, Direction::Out]),
        };
        let parameter = generator.variable("p", ty);
        if direction == Direction::Out {
            let value = expression::of_type(generator, &parameter.ty, 1);
            body.push(Statement::Assign { place: Expression::variable(&parameter), operation: None, value });
        }
        generator.show(&parameter, Permission::Write);
        parameters.push((direction, parameter));
    }
    let result = match generator.data_type() {
        _ if !is_pure && generator.one_in(3) => Type::Void,
        Type::Array(..) => generator.vector_type(),
        ty => ty,
    };
    body.extend(statement::body(generator, &Jumps::new(Some(result.clone()), purity)));
    if result != Type::Void {
        body.push(Statement::Return(Some(expression::of_type(generator, &result, 2))));
    }
    Function { parameters, result, body, purity, is_template: generator.features.model_6 && generator.one_in(2) }
}
