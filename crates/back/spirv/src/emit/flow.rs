//! Writes the regions of a body as structured control flow.

use hlslc_interface::WORD_BYTES;
use hlslc_ir::{Access, DeviceOp, Family, Hint, LoadOp, NameOp, Op, Region, Type, Value, WriteOp};
use spirv::{Capability, LoopControl, Op as Spv, SelectionControl};

use super::context::Context;
use super::pack::Pack;
use super::values::{hold, kind_of, scalar, vector};
use super::{arithmetic, atomic, image, matrix, memory, mesh, pack, ray, search, values, varyings, wave};
use crate::extensions::{CLOCK, DEMOTE};
use crate::lanes::Held;
use crate::writer::{Id, Ids, Kind};

/// A block that jumps lead to, and the values that they carry there.
struct Join {
    label: Id,
    carried: Vec<Pack>,
    /// Each jump's block, and its vector for each pack.
    jumps: Vec<(Id, Ids)>,
}

pub struct Open {
    construct: Value,
    exit: Join,
    next_trip: Option<Join>,
}

pub fn region(cx: &mut Context<'_, '_>, open: &mut Vec<Open>, region: Region) {
    let (function, mut next) = (cx.function, region.start);
    while next < region.end {
        let (value, op) = (next, function[next].op);
        next = if op.opens_construct() { function.end(value) } else { value }.next();
        match op {
            Op::Return if cx.is_written[value] => {}
            Op::Return => cx.writer().statement(Spv::Return, &[]),
            Op::Exit | Op::Continue => {
                let target = jump(cx, open, value);
                cx.writer().statement(Spv::Branch, &[target]);
            }
            _ if !cx.liveness.is_live(value) || function[value].is_free() => {}
            _ if op.opens_construct() => construct(cx, open, value),
            _ if op.is_control() || cx.is_written[value] => {}
            _ => {
                let mut pack = pack::find(cx, value, region.end);
                if cx.globals.interface.profile.is_model_6() {
                    pack.truncate(memory::moved_together(cx, &pack));
                }
                pack.iter().for_each(|&lane| cx.is_written[lane] = true);
                instruction(cx, &pack);
            }
        }
    }
}

#[inline(never)]
fn instruction(cx: &mut Context<'_, '_>, pack: &[Value]) {
    let (value, instruction) = (pack[0], cx.function[pack[0]]);
    let kind = kind_of(instruction.ty);
    let result = match instruction.op.family() {
        // An object is found from its index wherever it is used.
        _ if instruction.ty == Type::Object => return,
        _ if let Some((object, length)) = cx.unchosen(value) => return for_each_element(cx, pack, object, length),
        Family::Name(NameOp::Extract) => return extract(cx, value),
        Family::Write(op) => return write(cx, op, pack),
        Family::Link(op) => return ray::write(cx, op, value),
        Family::Mesh(op) => return mesh::write(cx, op, pack),
        Family::Search(op) => return search::write(cx, op, value),
        Family::Wave(op) => return wave::write(cx, op, pack),
        Family::Fetch(op) => return image::read(cx, op, value),
        Family::Query(op) => return image::measure(cx, op, value),
        Family::Device(DeviceOp::EvaluateCentroid | DeviceOp::EvaluateSample | DeviceOp::EvaluateSnapped) => {
            varyings::evaluate(cx, value)
        }
        Family::Load(LoadOp::Input) => values::inputs(cx, pack, kind),
        Family::Load(
            LoadOp::Uniform | LoadOp::LoadBuffer | LoadOp::LoadMemory | LoadOp::LoadArray | LoadOp::LoadTable,
        ) => memory::read(cx, pack, kind),
        Family::Load(LoadOp::Instance | LoadOp::BufferStatus) => unreachable!("Vulkan's limits refuse these"),
        _ if instruction.op == Op::Dot && pack.len() > 1 => return matrix::multiply(cx, pack),
        _ => arithmetic::compute(cx, pack),
    };
    hold(cx, pack, result);
}

/// Each element of a flattened array is a variable, so an index that is no constant takes a `switch`.
fn for_each_element(cx: &mut Context<'_, '_>, pack: &[Value], object: Value, length: u32) {
    let (index, merge) = (scalar(cx, cx.function.operand(object, 0)), cx.writer().id());
    let labels: Vec<_> = (0..length).map(|_| cx.writer().id()).collect();
    let cases = (0..).zip(&labels).skip(1).flat_map(|(element, &label)| [element, label]);
    cx.writer().statement(Spv::SelectionMerge, &[merge, SelectionControl::NONE.bits()]);
    cx.writer().statement(Spv::Switch, &[index, labels[0]].into_iter().chain(cases).collect::<Vec<_>>());
    let (mut results, mut statuses) = (Vec::new(), Vec::new());
    for (element, label) in (0..).zip(labels) {
        cx.writer().label(label);
        cx.chosen.push((object, element));
        instruction(cx, pack);
        cx.chosen.pop();
        results.extend([cx.held[pack[0]].id, cx.globals.writer.block]);
        statuses.extend(cx.statuses.get(&pack[0]).into_iter().flat_map(|&status| [status, cx.globals.writer.block]));
        cx.writer().statement(Spv::Branch, &[merge]);
    }
    cx.writer().label(merge);
    if cx.function[pack[0]].ty != Type::Void {
        let Held { kind, width, .. } = cx.held[pack[0]];
        let id = cx.lanes(width.into()).apply(Spv::Phi, kind, &results);
        pack.iter().for_each(|&lane| cx.held[lane].id = id);
    }
    if !statuses.is_empty() {
        let status = cx.lanes(1).apply(Spv::Phi, Kind::Uint, &statuses);
        cx.statuses.insert(pack[0], status);
    }
}

fn write(cx: &mut Context<'_, '_>, op: WriteOp, pack: &[Value]) {
    let (value, instruction) = (pack[0], cx.function[pack[0]]);
    let result = match op {
        WriteOp::Output => return varyings::write(cx, pack),
        WriteOp::StoreMemory | WriteOp::StoreArray => return memory::write(cx, pack),
        WriteOp::Store => return image::store(cx, value),
        WriteOp::Barrier => return memory::barrier(cx, instruction.barrier()),
        WriteOp::Discard => return discard(cx, value),
        WriteOp::Message if cx.globals.interface.profile.is_model_6() => return print(cx, value),
        // Only Direct3D's debug layer acts on these.
        WriteOp::Message | WriteOp::Abort => return,
        WriteOp::Emit | WriteOp::Cut => return varyings::emit(cx, instruction.op, instruction.stream()),
        WriteOp::Feedback => unreachable!("Vulkan's limits refuse it"),
        WriteOp::Atomic => atomic::operate(cx, value),
        WriteOp::Clock => {
            let scope = scalar(cx, cx.function.operand(value, 0));
            cx.writer().require_extension(CLOCK, Capability::ShaderClockKHR);
            cx.lanes(1).apply(Spv::ReadClockKHR, Kind::Uint64, &[scope])
        }
        WriteOp::IncrementCounter | WriteOp::DecrementCounter => atomic::count(cx, value),
    };
    hold(cx, pack, result);
}

fn print(cx: &mut Context<'_, '_>, value: Value) {
    let (message, mut rest) =
        (&cx.function.storage.messages[cx.function[value].message()], cx.function.operands(value));
    let mut arguments = Ids::new();
    for &width in &message.widths {
        let lanes;
        (lanes, rest) = rest.split_at(width.into());
        arguments.push(vector(cx, lanes));
    }
    cx.writer().print(&String::from_utf8_lossy(&message.format), &arguments);
}

fn extract(cx: &mut Context<'_, '_>, value: Value) {
    let (tuple, component) = (cx.function.operand(value, 0), cx.function[value].component());
    cx.held[value] = match cx.held[tuple] {
        _ if component == Access::STATUS => Held { id: cx.statuses[&tuple], width: 1, ..Held::default() },
        whole => Held { lane: ((component * WORD_BYTES / whole.kind.size()) as u8).min(whole.width - 1), ..whole },
    };
}

fn discard(cx: &mut Context<'_, '_>, value: Value) {
    let (condition, demotes) = (scalar(cx, cx.function.operand(value, 0)), cx.globals.demotes);
    let writer = cx.writer();
    let merge = writer.begin_if(condition);
    if demotes {
        writer.require_extension(DEMOTE, Capability::DemoteToHelperInvocation);
        writer.statement(Spv::DemoteToHelperInvocation, &[]);
        writer.statement(Spv::Branch, &[merge]);
    } else {
        writer.statement(Spv::Kill, &[]);
    }
    writer.label(merge);
}

impl Join {
    /// For the `phi`s or `param`s after a marker.
    fn new(cx: &mut Context<'_, '_>, marker: Value) -> Self {
        let (function, mut carried) = (cx.function, Vec::<Pack>::new());
        let vector = |value: Value| (function[value].vector(), function[value].ty);
        for value in function.carried(marker).filter(|&value| cx.liveness.is_live(value)) {
            match carried.last_mut() {
                Some(pack) if !pack.is_full() && vector(pack[0]) == vector(value) => pack.push(value),
                _ => carried.push(Pack::from_iter([value])),
            }
        }
        Self { label: cx.writer().id(), carried, jumps: Vec::new() }
    }

    fn arguments(&self, cx: &mut Context<'_, '_>, operand: usize) -> Ids {
        let function = cx.function;
        let pack = |pack: &Pack| vector(cx, &pack.iter().map(|&it| function.operand(it, operand)).collect::<Pack>());
        self.carried.iter().map(pack).collect()
    }

    /// Starts the block, and defines one of `results` for each pack.
    fn begin(&self, cx: &mut Context<'_, '_>, results: &[Id]) {
        cx.writer().label(self.label);
        for (position, (pack, &result)) in self.carried.iter().zip(results).enumerate() {
            let sources: Ids = self.jumps.iter().flat_map(|(block, arguments)| [arguments[position], *block]).collect();
            let ty = pack_type(cx, pack);
            cx.writer().define(result, if sources.is_empty() { Spv::Undef } else { Spv::Phi }, ty, &sources);
        }
    }

    fn new_ids(&self, cx: &mut Context<'_, '_>) -> Ids {
        self.carried.iter().map(|_| cx.writer().id()).collect()
    }
}

fn pack_type(cx: &mut Context<'_, '_>, pack: &[Value]) -> Id {
    cx.globals.writer.numeric(values::kind_of(cx.function[pack[0]].ty), pack.len())
}

/// Notes that this block ends in a jump, and gives the label that it goes to.
fn jump(cx: &mut Context<'_, '_>, open: &mut [Open], value: Value) -> Id {
    let (instruction, construct) = (cx.function[value], cx.function.operand(value, 0));
    let target = open.iter_mut().rfind(|open| open.construct == construct).expect("the target is open");
    let join = match &mut target.next_trip {
        Some(next_trip) if instruction.op == Op::Continue => next_trip,
        _ => &mut target.exit,
    };
    let arguments = join.arguments(cx, instruction.edge());
    join.jumps.push((cx.writer().block, arguments));
    join.label
}

fn construct(cx: &mut Context<'_, '_>, open: &mut Vec<Open>, construct: Value) {
    let exit = Join::new(cx, cx.function.end(construct));
    let merge = exit.label;
    open.push(Open { construct, exit, next_trip: None });
    match cx.function[construct].op {
        Op::Loop => repeat(cx, open, construct, merge),
        Op::If | Op::Switch => choose(cx, open, construct, merge),
        _ => unreachable!("the optimiser removes scopes"),
    }
    let exit = open.pop().expect("it was pushed above").exit;
    let results = exit.new_ids(cx);
    exit.begin(cx, &results);
    exit.carried.iter().zip(results).for_each(|(pack, result)| hold(cx, pack, result));
    if exit.jumps.is_empty() {
        cx.writer().statement(Spv::Unreachable, &[]);
    }
}

fn hint(cx: &Context<'_, '_>, construct: Value) -> Hint {
    if cx.globals.options.is_translation { Hint::None } else { cx.function[construct].hint() }
}

/// The jump of an arm that does nothing else.
fn only_jump(cx: &Context<'_, '_>, marker: Value) -> Option<Value> {
    let function = cx.function;
    let has_effect = |&it: &Value| function[it].op.is_jump() || cx.liveness.is_live(it) && !function[it].is_free();
    let first =
        function.region_after(marker).values().find(|it| has_effect(it) || function[*it].op.opens_construct())?;
    if matches!(function[first].op, Op::Exit | Op::Continue) { Some(first) } else { None }
}

fn choose(cx: &mut Context<'_, '_>, open: &mut Vec<Open>, construct: Value, merge: Id) {
    let function = cx.function;
    let is_switch = function[construct].op == Op::Switch;
    let sides = || vec![construct, function.region_after(construct).end];
    let markers = if is_switch { function.cases(construct).collect() } else { sides() };
    let mut arms: Vec<_> = markers.into_iter().map(|marker| (marker, cx.writer().id())).collect();
    let mut operands = vec![scalar(cx, function.operand(construct, 0))];
    if is_switch {
        operands.extend(arms.iter().find(|&&(case, _)| function[case].is_default()).map(|&(_, label)| label));
        for &(case, label) in &arms {
            operands.extend(function.operands(case).iter().flat_map(|&constant| [function[constant].bits(), label]));
        }
    } else {
        // An arm that only jumps needs no block, unless the other jumps to the same place.
        let mut taken = None;
        arms.retain(|&(marker, label)| {
            let target = |jump| Some((function[jump].op, function.operand(jump, 0)));
            let direct = only_jump(cx, marker).filter(|&jump| target(jump) != taken);
            taken = direct.and_then(target);
            operands.push(direct.map_or(label, |direct| jump(cx, open, direct)));
            direct.is_none()
        });
    }
    let control = match hint(cx, construct) {
        Hint::None => SelectionControl::NONE,
        Hint::Flatten => SelectionControl::FLATTEN,
        Hint::Keep => SelectionControl::DONT_FLATTEN,
    };
    cx.writer().statement(Spv::SelectionMerge, &[merge, control.bits()]);
    cx.writer().statement(if is_switch { Spv::Switch } else { Spv::BranchConditional }, &operands);
    for (marker, label) in arms {
        cx.writer().label(label);
        region(cx, open, function.region_after(marker));
    }
}

fn repeat(cx: &mut Context<'_, '_>, open: &mut Vec<Open>, construct: Value, merge: Id) {
    let next_trip = Join::new(cx, construct);
    let (firsts, laters) = (next_trip.arguments(cx, 0), next_trip.new_ids(cx));
    let (before, header, body) = (cx.writer().block, cx.writer().id(), cx.writer().id());
    cx.writer().statement(Spv::Branch, &[header]);
    cx.writer().label(header);
    for ((pack, &first), &later) in next_trip.carried.iter().zip(&firsts).zip(&laters) {
        let ty = pack_type(cx, pack);
        let parameter = cx.writer().value(Spv::Phi, ty, &[first, before, later, next_trip.label]);
        hold(cx, pack, parameter);
    }
    let control = match hint(cx, construct) {
        Hint::None => LoopControl::NONE,
        Hint::Flatten => LoopControl::UNROLL,
        Hint::Keep => LoopControl::DONT_UNROLL,
    };
    cx.writer().statement(Spv::LoopMerge, &[merge, next_trip.label, control.bits()]);
    cx.writer().statement(Spv::Branch, &[body]);
    cx.writer().label(body);

    let depth = open.len() - 1;
    open[depth].next_trip = Some(next_trip);
    region(cx, open, cx.function.region_after(construct));
    open[depth].next_trip.iter().for_each(|next_trip| next_trip.begin(cx, &laters));
    cx.writer().statement(Spv::Branch, &[header]);
}
