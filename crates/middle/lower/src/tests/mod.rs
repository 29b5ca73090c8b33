//! Elaborates small shaders, then reads their IR or runs it.

mod control;
mod interface;
mod intrinsics;
mod lvalues;

use hlslc_diagnostics::Diagnostics;
use hlslc_ir::interpret::{Environment, Event, Handle, Request, Word, interpret};
use hlslc_ir::{Liveness, Module, Op, Rules, Type, VaryingComponent, verify};
use hlslc_syntax::Sources;
use hlslc_target::{Capabilities, Profile, Switches, Target};

use crate::{Checked, Options, elaborate};

/// The verified module, or the first diagnostic.
fn module(profile: &str, source: &str) -> Result<Module, String> {
    let profile = Profile::parse(profile).unwrap();
    let diagnostics = &mut Diagnostics::default();
    let input = hlslc_syntax::TranslationUnit {
        name: "test",
        contents: source.as_bytes(),
        defines: &[],
        includes: None,
        rules: Default::default(),
    };
    let options = hlslc_sema::Options::new(profile, Switches { backwards_compatible: true, ..Switches::default() });
    let mut ast = hlslc_syntax::parse(input, &options.language, &mut Sources::default(), diagnostics);
    let program = hlslc_sema::check(&mut ast, &options, None, diagnostics).program;
    assert!(diagnostics.check().is_ok(), "{diagnostics:?}");
    let entry = hlslc_sema::entry(&program, &ast.names, "main", &options, diagnostics).unwrap();
    let diagnostics = &mut Diagnostics::default();
    let module = elaborate(
        Checked { program: &program, names: &ast.names, entry: &entry },
        &Options {
            target: &Capabilities::of(profile).map_or(Target::dxbc(profile), |it| Target::direct3d9(profile, &it)),
            rules: Rules::Relaxed,
            relaxed: false,
            optimise: true,
            avoid_loops: false,
            backwards_compatible: false,
            orders_as_dxc: false,
            outputs_keep_values: false,
            describes_unused_buffers: false,
        },
        &mut crate::Budget::default(),
        diagnostics,
        |_| Vec::new(),
    );
    let module = module.map_err(|_| {
        diagnostics.iter().map(|error| format!("X{}: {}", error.code.0, error.message)).collect::<String>()
    })?;
    module.bodies.iter().for_each(|body| {
        verify(&body.function, hlslc_target::Features::all()).unwrap_or_else(|fault| panic!("{fault}\n{module}"))
    });
    Ok(module)
}

/// A pixel shader that has the `float4` inputs `a` and `b`, the uniform `u[8]`, and `declarations`.
fn pixel_shader(declarations: &str, body: &str) -> Result<Module, String> {
    module(
        "ps_5_0",
        &format!("float4 u[8]; {declarations} float4 main(float4 a : A, float4 b : B) : SV_Target {{ {body} }}"),
    )
}

/// How many live instructions have an opcode.
fn count(module: &Module, op: Op) -> usize {
    let function = &module.bodies[0].function;
    let liveness = Liveness::of(function);
    function.values().filter(|&value| function[value].op == op && liveness.is_live(value)).count()
}

/// Runs a [`pixel_shader`]. Each word of a constant buffer holds its own number, as a float.
fn run(module: &Module, a: [f32; 4], b: [f32; 4]) -> [f32; 4] {
    let mut pixel = Pixel { inputs: [a, b], color: [f32::NAN; 4] };
    interpret(&module.bodies[0].function, &mut pixel, 1, 1 << 20).unwrap();
    pixel.color
}

struct Pixel {
    inputs: [[f32; 4]; 2],
    color: [f32; 4],
}

impl Environment for Pixel {
    fn input(&mut self, _: usize, component: VaryingComponent, _: u32) -> u32 {
        self.inputs[component.varying.index()][usize::from(component.component)].to_bits()
    }

    fn uniform(&mut self, _: Handle, word: u32) -> u32 {
        (word as f32).to_bits()
    }

    fn event(&mut self, _: usize, event: Event) {
        if let Event::Output(component, bits) = event {
            self.color[usize::from(component.component)] = f32::from_bits(bits);
        }
    }

    /// Every texel of a texture is its element's number.
    fn access(&mut self, request: &Request) -> [u32; 5] {
        let Some(Handle::Resource { index, .. }) = request.resource else { panic!("no resource") };
        [(index as f32).to_bits(); 5]
    }

    /// Every word of a buffer holds its element's number times 100, plus its own.
    fn load(&mut self, _: Handle, word: Word) -> u32 {
        ((100 * word.element + word.offset / 4) as f32).to_bits()
    }

    fn store(&mut self, _: Handle, _: Word, _: u32, _: Type) {
        unreachable!("these shaders have no views")
    }

    fn locate(&mut self, _: Handle, _: &[u32]) -> Word {
        unreachable!("these shaders have no views")
    }

    fn count(&mut self, _: Handle, _: i32) -> u32 {
        unreachable!("these shaders have no views")
    }
}
