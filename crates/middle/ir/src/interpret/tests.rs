//! Quads and thread groups.

use expect_test::{Expect, expect};

use super::*;
use crate::{Type, VaryingComponent, parse};

/// The input of each invocation is its number.
#[derive(Default)]
struct Recorder {
    outputs: Vec<(usize, u32)>,
}

impl Environment for Recorder {
    fn input(&mut self, invocation: usize, _: VaryingComponent, _: u32) -> u32 {
        invocation as u32
    }

    fn event(&mut self, invocation: usize, event: Event) {
        if let Event::Output(_, bits) = event {
            self.outputs.push((invocation, bits));
        }
    }

    fn uniform(&mut self, _: Handle, _: u32) -> u32 {
        unreachable!()
    }

    fn access(&mut self, _: &Request) -> [u32; 5] {
        unreachable!()
    }

    fn load(&mut self, _: Handle, _: Word) -> u32 {
        unreachable!()
    }

    fn store(&mut self, _: Handle, _: Word, _: u32, _: Type) {
        unreachable!()
    }

    fn locate(&mut self, _: Handle, _: &[u32]) -> Word {
        unreachable!()
    }

    fn count(&mut self, _: Handle, _: i32) -> u32 {
        unreachable!()
    }
}

/// Shows the `%result` of each of eight invocations, whose numbers are `%id`.
fn check(code: &str, expected: Expect) {
    let text = format!(
        "shared 0 is 8 by 4\n%memory: object = shared<0>\n%id: int = input<Input 0 0> 0, 0\n{code}
        output<Output 0 0> 0, %result\nreturn"
    );
    let mut recorder = Recorder::default();
    let outcome = interpret(&parse(&text).unwrap(), &mut recorder, 8, 10_000);
    let results: Vec<_> = recorder.outputs.iter().map(|(invocation, bits)| format!("{invocation}:{bits}")).collect();
    expected.assert_eq(&outcome.map_or_else(|error| format!("{error:?}"), |_| results.join(" ")));
}

fn slope_of_square(op: &str) -> String {
    format!("%x: float = utof %id\n%y: float = fmul %x, %x\n%slope: float = {op} %y\n%result: int = ftoi %slope")
}

#[test]
fn a_fine_derivative_keeps_to_its_row_or_column() {
    check(&slope_of_square("ddx_fine"), expect!["0:1 1:1 2:5 3:5 4:9 5:9 6:13 7:13"]);
    check(&slope_of_square("ddy_fine"), expect!["0:4 1:8 2:4 3:8 4:20 5:24 6:20 7:24"]);
}

#[test]
fn a_coarse_derivative_is_shared_by_its_quad() {
    check(&slope_of_square("ddx_coarse"), expect!["0:1 1:1 2:1 3:1 4:9 5:9 6:9 7:9"]);
}

#[test]
fn a_discarded_pixel_still_helps_its_neighbours() {
    let discard = "%bit: int = and %id, 1\n%odd: bool = ine %bit, 0\ndiscard %odd";
    check(&format!("{discard}\n{}", slope_of_square("ddx_fine")), expect!["0:1 2:5 4:9 6:13"]);
}

#[test]
fn after_a_barrier_a_thread_sees_what_the_others_stored() {
    let code = "store_memory %memory, %id, 0, %id\nbarrier<3>\n%other: int = xor %id, 7
        %result: int = load_memory %memory, %other, 0";
    check(code, expect!["0:7 1:6 2:5 3:4 4:3 5:2 6:1 7:0"]);
}

#[test]
fn threads_leave_a_loop_one_by_one_and_meet_after_it() {
    let code = "%loop = loop\n%i: int = param 0, %next\n%done: bool = ieq %i, %id\n%if = if %done\nexit %loop\nelse
        exit %if\nend\n%next: int = iadd %i, 1\ncontinue %loop\nend\n%trips: int = phi %i
        store_memory %memory, %id, 0, %trips\nbarrier<3>\n%result: int = load_memory %memory, 7, 0";
    check(code, expect!["0:7 1:7 2:7 3:7 4:7 5:7 6:7 7:7"]);
}

#[test]
fn an_endless_loop_runs_out_of_fuel() {
    let code = "%loop = loop\n%i: int = param %id, %next\n%done: bool = ieq %i, 0\n%if = if %done\nexit %loop\nelse\nexit %if\nend
        %next: int = or %i, 1\ncontinue %loop\nend\n%result: int = phi %i";
    check(code, expect!["OutOfFuel"]);
}

#[test]
fn a_wave_is_the_lanes_that_come_together() {
    let code =
        "%odd: int = and %id, 1\n%is: bool = ine %odd, 0\n%if = if %is\n%a: int = wave_reduce<IAdd> %id\nexit %if\nelse
        %b: int = wave_prefix<IAdd> %id\nexit %if\nend\n%result: int = phi %a, %b";
    check(code, expect!["1:16 3:16 5:16 7:16 0:0 2:0 4:2 6:6"]);
}

#[test]
fn a_match_parts_a_wave_for_a_masked_prefix() {
    let code = "%key: int = urem %id, 3\n%alike: tuple = wave_match %key\n%mask: int = extract<0> %alike
        %result: int = wave_masked_prefix<IAdd> %id, %mask, 0, 0, 0";
    check(code, expect!["0:0 1:0 2:0 3:0 4:1 5:2 6:3 7:5"]);
}

#[test]
fn a_helper_lane_is_in_its_quad_and_not_in_its_wave() {
    let code = "%is: bool = ieq %id, 1\ndiscard %is\n%sum: int = wave_reduce<IAdd> %id\n%other: int = quad_swap %id, 1
        %result: int = iadd %sum, %other";
    check(code, expect!["0:28 2:30 3:29 4:32 5:31 6:34 7:33"]);
}
