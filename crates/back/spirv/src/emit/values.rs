//! Finds the IR's scalars in SPIR-V's vectors, its objects in their variables, and its uniforms and inputs where
//! they lie. Built-ins get Direct3D's meaning where the options ask for it.

use std::rc::Rc;

use hlslc_interface::{
    Extent, Interpolation, REGISTER_BYTES, RegisterClass, SystemValue, Variable, Varying, VaryingId,
};
use hlslc_ir::{Marks, Op, Type, Value, VaryingComponent, touched_rows};
use hlslc_target::Stage;
use smallvec::SmallVec;
use spirv::{BuiltIn, GlslStd450Op as GLOp, Op as Spv, StorageClass};

use super::context::{Context, Globals};
use crate::address::Address;
use crate::declare::resources::{self, Declared, Part};
use crate::lanes::{Held, Lanes, construct, gather};
use crate::path::{self, Path, Paths};
use crate::writer::{Id, Ids, Kind};

/// Every function starts with this constant.
pub const ZERO: Value = Value::new(0);

pub const Y: u8 = 1;
const W: u8 = 3;

pub fn kind_of(ty: Type) -> Kind {
    match ty {
        Type::Bool => Kind::Bool,
        Type::Float => Kind::Float,
        Type::Double => Kind::Double,
        Type::Half => Kind::Half,
        Type::Int16 => Kind::Uint16,
        Type::Int64 => Kind::Uint64,
        _ => Kind::Uint,
    }
}

/// Records that the lanes of `id` are the values of a pack.
pub fn hold(cx: &mut Context<'_, '_>, pack: &[Value], id: Id) {
    for (lane, &value) in (0..).zip(pack) {
        cx.held[value] = Held { id, kind: kind_of(cx.function[value].ty), width: pack.len() as u8, lane };
    }
}

pub fn scalar(cx: &mut Context<'_, '_>, value: Value) -> Id {
    vector(cx, &[value])
}

/// One to four values of one type.
pub fn vector(cx: &mut Context<'_, '_>, values: &[Value]) -> Id {
    vector_as(cx, values, kind_of(cx.function[values[0]].ty))
}

/// The bits of one to four values, as another type if need be.
pub fn vector_as(cx: &mut Context<'_, '_>, values: &[Value], kind: Kind) -> Id {
    let function = cx.function;
    let bits =
        |&value: &Value| if function[value].op == Op::Undefined { Some(0) } else { function.wide_constant(value) };
    if values.iter().all(|value| bits(value).is_some()) {
        return cx.writer().constants(kind, values.iter().filter_map(bits));
    }
    if values.iter().all(|&value| !function[value].is_free()) {
        let lanes: SmallVec<[Held; 4]> = values.iter().map(|&value| cx.held[value]).collect();
        return gather(cx.writer(), &lanes, kind);
    }
    // A free value is read where it is used, as it may be visible outside the block that it stands in.
    let is_alike = |&value: &Value| function[value].op == function[values[0]].op && function[value].is_free();
    match function[values[0]].op {
        Op::Input if values.iter().all(is_alike) => inputs(cx, values, kind),
        Op::Uniform if values.iter().all(is_alike) => {
            let paths: Paths = values.iter().map(|&value| uniform(cx, value)).collect();
            load(cx, &paths, kind)
        }
        _ => {
            let lanes: Ids = values.iter().map(|&value| vector_as(cx, &[value], kind)).collect();
            construct(cx.writer(), kind, &lanes)
        }
    }
}

/// The variable of an object, and the path to the object's element of it.
pub fn descriptor(cx: &mut Context<'_, '_>, object: Value, part: Part) -> (Rc<Declared>, Path) {
    let (instruction, index) = (cx.function[object], cx.function.operand(object, 0));
    let id = instruction.resource();
    let resource = &cx.globals.interface.resources[id];
    let length = if part == Part::Counter { None } else { cx.globals.options.flattened(resource) };
    let element = length.map(|length| cx.element(object).expect("a switch has chosen one").min(length - 1));
    let declared = cx.globals.resources.declared(&mut cx.globals.writer, id, part, element);
    let is_read_only = resource.kind.class() != RegisterClass::View;
    let mut path = Path { is_read_only, ..Path::scalar(declared.class, Kind::Uint, &[declared.variable]) };
    if resource.extent != Extent::Single && element.is_none() {
        path.chain.push(scalar(cx, index));
        path.is_non_uniform = instruction.marks.contains(Marks::NON_UNIFORM);
        if cx.function.constant(index).is_none() {
            cx.globals.resources.require_indexing(&mut cx.globals.writer, resource, path.is_non_uniform);
        }
    }
    (declared, path)
}

/// The path to the scalar that a `Uniform` reads.
pub fn uniform(cx: &mut Context<'_, '_>, load: Value) -> Path {
    let (buffer, row) = (cx.function.operand(load, 0), cx.function.operand(load, 1));
    let offset = cx.function[load].offset();
    let (interface, options) = (cx.globals.interface, cx.globals.options);
    let resource = &interface.resources[cx.function[buffer].resource()];
    let layout = if options.attributes.is_empty() { None } else { resource.buffer };
    let is_apart = |it: &Variable| offset.wrapping_sub(it.offset) < it.size && options.sets_apart(resource, it);
    let apart =
        layout.and_then(|layout| interface.buffers[layout].variables.iter().enumerate().find(|(_, it)| is_apart(it)));
    let (declared, path) = descriptor(cx, buffer, apart.map_or(Part::Whole, |(index, _)| Part::Global(index)));
    let offset = offset - apart.map_or(0, |(_, variable)| variable.offset);
    let address = address_of(cx, offset, row, REGISTER_BYTES).of(cx.function[load].ty);
    match (&declared.layout, apart) {
        (Some(layout), _) => layout.follow(cx.writer(), path, address),
        (None, Some((_, it))) => Path { kind: resources::constant_kind(interface.types[it.ty].scalar), ..path },
        (None, None) => path,
    }
}

pub fn address_of(cx: &mut Context<'_, '_>, offset: u32, value: Value, factor: u32) -> Address {
    Address::new(cx.function, offset, value, factor, |term| scalar(cx, term))
}

/// A path may lead to a specialization constant, which is its own value.
pub fn load(cx: &mut Context<'_, '_>, paths: &[Path], kind: Kind) -> Id {
    let is_constant = |path: &Path| path.class == StorageClass::UniformConstant;
    if !paths.iter().any(is_constant) {
        return path::load(cx.writer(), paths, kind);
    }
    let writer = cx.writer();
    let lane = |path: &Path| match is_constant(path) {
        true => Lanes::single(writer).cast(path.chain[0], path.kind, kind),
        false => path::load(writer, std::slice::from_ref(path), kind),
    };
    let lanes: Ids = paths.iter().map(lane).collect();
    construct(cx.writer(), kind, &lanes)
}

pub fn row<'a>(cx: &Context<'a, '_>, place: VaryingComponent) -> &'a Varying {
    &cx.globals.interface.varyings(place.signature)[place.varying]
}

/// Whether an input makes a pixel shader run for each sample.
pub fn is_per_sample(row: &Varying) -> bool {
    row.system_value == SystemValue::SampleIndex
        || matches!(row.interpolation, Interpolation::Sample | Interpolation::NoPerspectiveSample)
}

/// A shader that runs for each sample gets the sample's position in Vulkan, and in Direct3D only if it asks.
fn needs_centring(cx: &Context<'_, '_>, place: VaryingComponent) -> bool {
    cx.globals.options.is_direct3d
        && place.component <= Y
        && !is_per_sample(row(cx, place))
        && cx.globals.interface.inputs.iter().any(is_per_sample)
}

/// What turns Vulkan's value of an input into the shader's.
enum Adjustment {
    /// Direct3D counts from 0 whatever the draw starts at.
    Subtract(BuiltIn),
    LowestBit,
    Reciprocal,
    Centre,
}

fn adjustment(cx: &Context<'_, '_>, place: VaryingComponent) -> Option<Adjustment> {
    let settings = cx.globals.options.settings;
    Some(match row(cx, place).system_value {
        SystemValue::VertexId if settings.subtract_base_vertex => Adjustment::Subtract(BuiltIn::BaseVertex),
        SystemValue::InstanceId if settings.subtract_base_instance => Adjustment::Subtract(BuiltIn::BaseInstance),
        SystemValue::InnerCoverage => Adjustment::LowestBit,
        _ if cx.globals.interface.profile.stage != Stage::Pixel => return None,
        SystemValue::Position if place.component == W && settings.direct3d_position_w => Adjustment::Reciprocal,
        SystemValue::Position if needs_centring(cx, place) => Adjustment::Centre,
        _ => return None,
    })
}

pub fn read_built_in(globals: &mut Globals<'_>, built_in: BuiltIn) -> Id {
    let path = globals.ports.scalar_built_in(&mut globals.writer, built_in, StorageClass::Input, Kind::Uint);
    path::load(&mut globals.writer, &[path], Kind::Uint)
}

/// The values are `Input`s.
pub fn inputs(cx: &mut Context<'_, '_>, inputs: &[Value], kind: Kind) -> Id {
    let function = cx.function;
    let is_plain = |&input: &Value| {
        function.constant(function.operand(input, 1)).is_some() && adjustment(cx, function[input].varying()).is_none()
    };
    if inputs.iter().all(is_plain) {
        let paths: Paths = inputs.iter().map(|&input| input_path(cx, input, function[input].varying())).collect();
        return path::load(cx.writer(), &paths, kind);
    }
    let lane = |&input: &Value| among_rows(cx, input, kind, &|cx, place| adjusted(cx, input, place, kind));
    let lanes: Ids = inputs.iter().map(lane).collect();
    construct(cx.writer(), kind, &lanes)
}

pub fn input_path(cx: &mut Context<'_, '_>, input: Value, place: VaryingComponent) -> Path {
    let vertex = scalar(cx, cx.function.operand(input, 0));
    cx.port(place, vertex)
}

/// Each component that an `Input` or `Output` may touch, with whether it does if there are several.
pub fn candidates(cx: &mut Context<'_, '_>, value: Value) -> Vec<(VaryingComponent, Option<Id>)> {
    let (function, first) = (cx.function, cx.function[value].varying());
    let index = function.operand(value, usize::from(function[value].op == Op::Input));
    let index = if function.constant(index).is_none() { Some(scalar(cx, index)) } else { None };
    let (_, rows) = touched_rows(cx.globals.interface, function, value);
    let candidate = |varying: VaryingId| {
        let distance = varying.index().wrapping_sub(first.varying.index()) as u32;
        let is_this = index.map(|index| cx.lanes(1).test_with(Spv::IEqual, index, distance));
        (VaryingComponent { varying, ..first }, is_this)
    };
    rows.map(candidate).collect()
}

/// Each row is a variable of its own, so an index into an array of rows is a choice among them.
pub fn among_rows(
    cx: &mut Context<'_, '_>,
    input: Value,
    kind: Kind,
    read: &dyn Fn(&mut Context<'_, '_>, VaryingComponent) -> Id,
) -> Id {
    let mut result = None;
    for (place, is_this) in candidates(cx, input) {
        let found = read(cx, place);
        let choice = result.zip(is_this).map(|(earlier, is_this)| cx.lanes(1).select(kind, is_this, found, earlier));
        result = choice.or(Some(found));
    }
    result.expect("an input has a row")
}

fn adjusted(cx: &mut Context<'_, '_>, input: Value, place: VaryingComponent, kind: Kind) -> Id {
    let path = input_path(cx, input, place);
    let own = if path.kind == Kind::Bool { Kind::Uint } else { path.kind };
    let read = path::load(cx.writer(), &[path], own);
    let result = match adjustment(cx, place) {
        Some(Adjustment::Subtract(base)) => {
            let base = read_built_in(cx.globals, base);
            cx.lanes(1).integer(Spv::ISub, read, base)
        }
        Some(Adjustment::LowestBit) => cx.lanes(1).integer_with(Spv::BitwiseAnd, read, 1),
        Some(Adjustment::Reciprocal) => {
            let one = cx.lanes(1).real(Kind::Float, 1.0);
            cx.lanes(1).apply(Spv::FDiv, Kind::Float, &[one, read])
        }
        Some(Adjustment::Centre) => {
            let terms = [cx.lanes(1).extended(GLOp::Floor, Kind::Float, &[read]), cx.lanes(1).real(Kind::Float, 0.5)];
            cx.lanes(1).apply(Spv::FAdd, Kind::Float, &terms)
        }
        None => read,
    };
    cx.lanes(1).cast(result, own, kind)
}
