//! Runs a pass on each `passes/PASS/NAME.ir` and compares the result with `NAME.after`. Both must also do the same in
//! the interpreter. `UPDATE_EXPECT=1` rewrites the results.

use std::fs;
use std::path::Path;

use hlslc_interface::Interface;
use hlslc_ir::interpret::{Environment, Event, Handle, Request, Word, interpret};
use hlslc_ir::{Function, Hint, Liveness, Rules, Type, VaryingComponent};
use hlslc_opt::{Options, PASSES, Subject};
use hlslc_target::{Features, Profile, Target};

/// Row 0 of the inputs holds small floats and row 1 small integers, all different for each invocation.
#[derive(Default)]
struct Recorder(Vec<(usize, Event)>);

impl Environment for Recorder {
    fn input(&mut self, invocation: usize, place: VaryingComponent, _: u32) -> u32 {
        let number = (invocation as u32 >> (2 * place.component)) % 4;
        if place.varying.index() == 0 { (number as f32).to_bits() } else { number }
    }

    fn event(&mut self, invocation: usize, event: Event) {
        self.0.push((invocation, event));
    }

    fn uniform(&mut self, _: Handle, word: u32) -> u32 {
        word
    }

    fn access(&mut self, _: &Request) -> [u32; 5] {
        unreachable!("these tests have no textures")
    }

    fn load(&mut self, _: Handle, _: Word) -> u32 {
        unreachable!("these tests have no buffers")
    }

    fn store(&mut self, _: Handle, _: Word, _: u32, _: Type) {
        unreachable!("these tests have no buffers")
    }

    fn locate(&mut self, _: Handle, _: &[u32]) -> Word {
        unreachable!("these tests have no buffers")
    }

    fn count(&mut self, _: Handle, _: i32) -> u32 {
        unreachable!("these tests have no buffers")
    }
}

fn behaviour(function: &Function) -> Vec<(usize, Event)> {
    let mut recorder = Recorder::default();
    interpret(function, &mut recorder, 256, 1 << 20).unwrap();
    recorder.0.sort_by_key(|&(invocation, _)| invocation);
    recorder.0
}

fn check(name: &str) {
    let pass = PASSES.iter().find(|pass| pass.name == name).unwrap();
    let profile = Profile::parse("ps_5_0").unwrap();
    let (target, interface) = (&Target::dxbc(profile), &Interface::new(profile));
    let options = &Options { target, interface, rules: Rules::Relaxed, default_hint: Hint::None, skipped: &[] };
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes").join(name)).unwrap();
    for path in files.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "ir")) {
        let before = hlslc_ir::parse(&fs::read_to_string(&path).unwrap()).unwrap();
        let after = (pass.run)(Subject { function: &before, liveness: &Liveness::of(&before), options });
        let text = after.as_ref().map_or("unchanged\n".into(), Function::to_string);
        expect_test::expect_file![path.with_extension("after")].assert_eq(&text);
        // A gradient in varying flow has no defined value to keep.
        if let Some(after) = after.filter(|_| name != "gradients") {
            hlslc_ir::verify(&after, Features::all()).unwrap();
            assert_eq!(behaviour(&before), behaviour(&after), "{}", path.display());
        }
    }
}

#[test]
fn precise_marks_the_backward_slice() {
    check("precise");
}

#[test]
fn simplify_removes_idle_control_flow() {
    check("simplify");
}

#[test]
fn flatten_turns_small_branches_into_selects() {
    check("flatten");
}

#[test]
fn scopes_become_branches_and_flags() {
    check("scopes");
}

#[test]
fn hoist_moves_invariants_out_of_loops() {
    check("hoist");
}

#[test]
fn gradients_move_out_of_varying_flow() {
    check("gradients");
}
