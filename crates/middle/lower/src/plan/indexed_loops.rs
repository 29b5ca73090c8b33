//! Decides whether a loop whose counter indexes an array is unrolled, on a target that cannot index variables. That
//! shows in reflection: the `n` of `for (int i = 0; i < n; i++)` is in a count register only if the loop stays.

use hlslc_interface::Interface;
use hlslc_ir::{Function, Hint, LoopSite, Op, Value};
use hlslc_target::Target;

use super::needs::loops_behind;

/// A loop up to a uniform stays a loop if its arrays allow it more trips than this.
const MOST_COUNTED_TRIPS: u32 = 4;
/// The same where its `break` has to be emulated.
const MOST_BREAKLESS_TRIPS: u32 = 16;
/// Any other loop over an array of up to this length is unrolled.
const MOST_UNROLLED_ELEMENTS: u32 = 8;

/// A use of a loop's counter in an index.
#[derive(Clone, Copy)]
struct Indexing {
    site: LoopSite,
    length: u32,
    /// How many trips from 0 stay within the array, if the index rises in equal steps.
    trips: Option<u32>,
    way: Way,
    /// How many instructions come before it.
    position: usize,
}

/// How a rolled loop reaches the element.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Address,
    /// A pixel shader's `cmp` for each element.
    Compare,
    /// A vertex shader's blend of scalars or of inputs.
    ShortBlend,
    LongBlend,
}

fn trips_within(function: &Function, index: Value, length: u32) -> Option<u32> {
    let (scaled, first) = function.split_offset(index);
    let (counter, step) = match (function[scaled].op, function.operands(scaled)) {
        (Op::IMul, &[counter, step]) => (counter, function.constant(step)?),
        (Op::FToI | Op::FToU, &[counter]) => (counter, 1),
        _ => (scaled, 1),
    };
    let trips = length.checked_sub(first)?.div_ceil(step.max(1));
    function.parameter_behind(counter).and(Some(trips))
}

/// A rolled loop that has just ended.
pub struct Rolled {
    pub site: LoopSite,
    pub opener: Value,
    /// Its test, if that comes first.
    pub is_done: Option<Value>,
    /// It has an inner loop, or a `continue` that the profile could branch for.
    pub has_jumps: bool,
    pub is_breakless: bool,
}

/// How the counters of the open loops index arrays.
#[derive(Default)]
pub struct Indexings(Vec<Indexing>);

impl Indexings {
    pub fn note(&mut self, function: &Function, index: Value, length: u32, way: Way) {
        let (trips, position) = (trips_within(function, index, length), function.size());
        let sites = loops_behind(function, index).into_iter().filter_map(|(_, site)| site);
        self.0.extend(sites.map(|site| Indexing { site, length, trips, way, position }));
    }

    /// Whether a loop is better unrolled.
    pub fn settle(&mut self, function: &Function, interface: &Interface, target: &Target, rolled: Rolled) -> bool {
        let Rolled { site, opener, is_done, has_jumps, is_breakless } = rolled;
        let own: Vec<Indexing> = self.0.extract_if(.., |it| it.site == site).collect();
        if own.is_empty() || function[opener].hint() == Hint::Keep {
            return false;
        }
        let is_counted = is_done.is_some_and(|is_done| function.uniform_trips(opener, is_done).is_some());
        let body = (opener.index() + 1..function.size()).map(Value::new);
        let most_trips = if is_breakless { MOST_BREAKLESS_TRIPS } else { MOST_COUNTED_TRIPS };
        let is_light = !has_jumps && !body.clone().any(|value| is_heavy(function, interface, target, value));
        let has_gradient = body.clone().any(|value| function[value].op.is_gradient());
        // The first exit is the test's. An array bounds a loop only if it comes before any `break`.
        let first_break = body.clone().filter(|&value| function.matches(value, Op::Exit) == Some([opener])).nth(1);
        let is_short = |it: &Indexing| {
            it.trips.is_some_and(|trips| trips <= most_trips)
                && first_break.is_none_or(|exit| it.position <= exit.index())
        };
        let asks_to_unroll = |it: &Indexing| match it.way {
            Way::LongBlend => true,
            Way::ShortBlend => is_light || !is_counted,
            _ if is_counted && has_gradient => it.trips.is_some(),
            _ if is_counted => is_light && is_short(it),
            Way::Compare => true,
            Way::Address => is_light && it.length <= MOST_UNROLLED_ELEMENTS,
        };
        own.iter().any(asks_to_unroll)
    }
}

/// Whether an instruction makes fxc keep its loop, however few the trips.
fn is_heavy(function: &Function, interface: &Interface, target: &Target, value: Value) -> bool {
    // A `bool` that the source puts in a condition register alone.
    let needs_branch = |test: Value| {
        let [uniform, _] = function.matches(test, Op::INe).or(function.matches(test, Op::IEq))?;
        let [buffer, _] = function.matches(uniform, Op::Uniform)?;
        let resource = &interface.resources[function[buffer].resource()];
        if resource.requested_register.is_none() { resource.requested_static_registers.condition } else { None }
    };
    match function[value].op {
        Op::Exp2 | Op::Log2 | Op::Sin | Op::Cos | Op::SampleLevel | Op::SampleGradient => true,
        Op::If if function[value].hint() == Hint::Keep => true,
        Op::If => !target.has_constant_buffers && needs_branch(function.operand(value, 0)).is_some(),
        _ => false,
    }
}
