//! Compiles a program, and compares what each form of it computes with what it should.

use hlslc::{DumpIr, Source};
use hlslc_bytecode::{d3d9, dxbc};
use hlslc_ir::interpret::{Environment, Event, Handle, Request, Word, interpret};
use hlslc_ir::{Function, Purpose, Type, VaryingComponent};
use hlslc_runner::{Outcome, Runner, Script};

use crate::evaluate::evaluate;
use crate::print::shader_test;
use crate::program::{Element, Program, texel};

const FUEL: u64 = 1 << 26;
/// The errors for a program that is too large for a Direct3D 9 profile.
const LIMITS: [u16; 7] = [3511, 3531, 4505, 4507, 4511, 5608, 5609];

#[derive(Clone, Debug)]
pub struct Failure {
    /// The pass whose result is wrong, or the code of the error. Shrinking keeps it the same.
    pub stage: String,
    pub message: String,
}

impl Failure {
    fn new(stage: impl ToString, message: impl ToString) -> Self {
        Self { stage: stage.to_string(), message: message.to_string() }
    }
}

/// Interprets the IR as `--dump-ir=all` prints it: after elaboration, and after each pass. Direct3D's bytecode is
/// lifted and interpreted too. A program that does not fit a Direct3D 9 profile passes.
pub fn check(program: &Program) -> Result<(), Failure> {
    let mut options = program.options.clone();
    options.dump_ir = DumpIr::EveryPass;
    let output = match hlslc::compile(Source::new("generated", &program.to_string()), &options) {
        Ok(output) => output,
        Err(error) => {
            let first =
                error.diagnostics.iter().find(|it| it.severity == hlslc::Severity::Error).expect("one is an error");
            let is_too_large = program.profile.is_direct3d9() && LIMITS.contains(&first.code);
            return if is_too_large { Ok(()) } else { Err(Failure::new(format!("X{}", first.code), first)) };
        }
    };
    // The lines are `; object 1 is t0`.
    let names = output.ir.lines().filter(|line| line.starts_with("; object ")).filter_map(|it| it.rsplit(' ').next());
    let registers: Vec<usize> = names.map(register).collect();
    let expected = evaluate(program).expect("a generated program has a result");
    for section in output.ir.split("; after ").skip(1) {
        let (pass, text) = section.split_once('\n').unwrap_or_default();
        let function = hlslc_ir::parse(text).map_err(|fault| Failure::new("text form", fault))?;
        compare(program, &function, &registers, &expected).map_err(|message| Failure::new(pass, message))?;
    }
    let module = if program.profile.is_model_6() {
        hlslc_dxil::parts::Program::read(&dxil(program)?).and_then(|it| hlslc_dxil::lift(&it, Purpose::Checking))
    } else if program.profile.is_direct3d9() {
        d3d9::Shader::read(&output.bytes).and_then(|shader| hlslc_d3d9::lift(&shader, Purpose::Checking))
    } else {
        dxbc::Shader::read(&output.bytes).and_then(|shader| hlslc_dxbc::lift(&shader, Purpose::Checking))
    };
    let module = module.map_err(|error| Failure::new("lifter", error))?;
    let registers: Vec<usize> = module.interface.resources.iter().map(|resource| register(&resource.name)).collect();
    compare(program, &module.bodies[0].function, &registers, &expected)
        .map_err(|message| Failure::new("bytecode", message))
}

/// A program of Shader Model 6, compiled for Direct3D and not for Vulkan.
pub fn dxil(program: &Program) -> Result<Vec<u8>, Failure> {
    let mut options = program.options.clone();
    options.target = hlslc::Target::Direct3D;
    let output = hlslc::compile(Source::new("generated", &program.to_string()), &options);
    output.map(|it| it.bytes).map_err(|error| Failure::new("DXIL", error))
}

/// Textures and buffers are named for their registers.
fn register(name: &str) -> usize {
    name.get(1..).and_then(|number| number.parse().ok()).unwrap_or(0)
}

/// Runs the final bytecode on Vulkan.
pub fn check_on_device(program: &Program, runner: &Runner<'_>) -> Result<(), Failure> {
    match runner.run(&Script::parse(&shader_test(program)), 0).next() {
        Some(Outcome::Passed) => Ok(()),
        Some(Outcome::Failed(failures)) => {
            let message = &failures[0].message;
            Err(Failure::new(if message.contains("expected") { "device" } else { "runner" }, message))
        }
        Some(Outcome::Skipped | Outcome::Excused(_)) | None => {
            Err(Failure::new("runner", "the device cannot run this profile"))
        }
    }
}

fn compare(program: &Program, function: &Function, registers: &[usize], expected: &[Vec<f64>]) -> Result<(), String> {
    let uniforms = program.uniforms().map(|(scalar, number)| to_bits(scalar, number)).collect();
    let outputs = vec![vec![0; 4 * program.outputs.len()]; expected.len()];
    let mut world = World { program, registers, uniforms, outputs };
    interpret(function, &mut world, expected.len(), FUEL).or(Err("it does not end"))?;
    let kinds: Vec<Element> = program.outputs.iter().flat_map(|output| output.ty.components()).flatten().collect();
    for (invocation, (bits, expected)) in world.outputs.iter().zip(expected).enumerate() {
        let actual: Vec<f64> = kinds.iter().zip(bits).map(|(&scalar, &bits)| from_bits(scalar, bits)).collect();
        if actual != *expected {
            return Err(format!("invocation {invocation} gives {actual:?}, not {expected:?}"));
        }
    }
    Ok(())
}

fn to_bits(scalar: Element, number: f64) -> u32 {
    if scalar == Element::Float { (number as f32).to_bits() } else { number as i64 as u32 }
}

fn from_bits(scalar: Element, bits: u32) -> f64 {
    match scalar {
        Element::Float => f32::from_bits(bits).into(),
        Element::Int => (bits as i32).into(),
        Element::Uint => bits.into(),
        _ => unreachable!("no output is of {scalar:?}"),
    }
}

/// What the program's `.shader_test` sets up, for the interpreter.
struct World<'a> {
    program: &'a Program,
    /// Of each resource of the function.
    registers: &'a [usize],
    uniforms: Vec<u32>,
    /// The words of the outputs, for each invocation.
    outputs: Vec<Vec<u32>>,
}

impl World<'_> {
    fn register(&self, handle: Option<Handle>) -> usize {
        let Some(Handle::Resource { id, .. }) = handle else { unreachable!("the interpreter keeps shared memory") };
        self.registers[id.index()]
    }

    fn word(&mut self, buffer: Handle, location: Word) -> &mut u32 {
        let index = 4 * self.register(Some(buffer)) + location.offset as usize / size_of::<u32>();
        &mut self.outputs[location.element as usize][index]
    }
}

impl Environment for World<'_> {
    fn input(&mut self, invocation: usize, input: VaryingComponent, _: u32) -> u32 {
        let whole = self.program.positions()[invocation].get(usize::from(input.component)).copied().unwrap_or(0);
        if self.program.is_compute() { whole as u32 } else { (whole as f32 + 0.5).to_bits() }
    }

    fn uniform(&mut self, _: Handle, word: u32) -> u32 {
        self.uniforms.get(word as usize).copied().unwrap_or(0)
    }

    fn event(&mut self, invocation: usize, event: Event) {
        let Event::Output(to, bits) = event else { return self.outputs[invocation].fill(0) };
        self.outputs[invocation][4 * to.varying.index() + usize::from(to.component)] = bits;
    }

    fn access(&mut self, request: &Request) -> [u32; 5] {
        let texel = texel(self.register(request.resource), request.coordinates[0] as usize);
        std::array::from_fn(|lane| texel.get(lane).map_or(0, |&number| to_bits(Element::Float, number)))
    }

    fn load(&mut self, buffer: Handle, location: Word) -> u32 {
        *self.word(buffer, location)
    }

    fn store(&mut self, buffer: Handle, location: Word, bits: u32, _: Type) {
        *self.word(buffer, location) = bits;
    }

    fn locate(&mut self, _: Handle, coordinates: &[u32]) -> Word {
        Word { element: coordinates[0], offset: coordinates[1] }
    }

    fn count(&mut self, _: Handle, _: i32) -> u32 {
        unreachable!("no program has counters")
    }
}
