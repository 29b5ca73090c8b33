//! Ray queries. Each is a variable of its own, unless the code chooses among them at run time. Then they are one array,
//! and the integer that names one has its index, and above that its flags.

use hlslc_interface::QueryValue;
use hlslc_ir::{Family, Op, SearchOp, Value};
use spirv::{Capability, Op as Spv, StorageClass};

use super::context::{Context, Queries};
use super::image;
use super::values::{hold, kind_of, scalar, vector};
use crate::extensions::RAY_QUERY;
use crate::lanes::Held;
use crate::writer::{Id, Ids, Kind};

const FLAGS_SHIFT: u32 = 16;

/// Declares those of the body, at its first.
fn declare(cx: &mut Context<'_, '_>) {
    let (function, liveness) = (cx.function, cx.liveness);
    let live = || liveness.values();
    let mut serials: Vec<_> =
        live().filter(|&it| function[it].op == Op::NewQuery).map(|it| function.operand(it, 0)).collect();
    serials.sort_unstable();
    serials.dedup();
    let is_use = |&it: &Value| matches!(function[it].op.family(), Family::Search(op) if op != SearchOp::NewQuery);
    let are_chosen = live().filter(is_use).any(|it| function[function.operand(it, 0)].op != Op::NewQuery);
    let writer = &mut cx.globals.writer;
    writer.require_extension(RAY_QUERY, Capability::RayQueryKHR);
    let one = writer.ty(Spv::TypeRayQueryKHR, &[]);
    let (ty, count) = if are_chosen { (writer.array(one, serials.len() as u32), 1) } else { (one, serials.len()) };
    let variables = (0..count).map(|_| writer.variable(StorageClass::Private, ty, None)).collect();
    cx.queries = Queries { serials, variables, are_chosen };
}

fn position(cx: &Context<'_, '_>, new: Value) -> usize {
    cx.queries.serials.binary_search(&cx.function.operand(new, 0)).expect("it is live")
}

fn pointer(cx: &mut Context<'_, '_>, query: Value) -> Id {
    if !cx.queries.are_chosen {
        return cx.queries.variables[position(cx, query)];
    }
    let index = if cx.function[query].op == Op::NewQuery {
        let position = position(cx, query);
        cx.writer().uint(position as u32)
    } else {
        let name = scalar(cx, query);
        cx.lanes(1).integer_with(Spv::BitwiseAnd, name, (1 << FLAGS_SHIFT) - 1)
    };
    let (all, writer) = (cx.queries.variables[0], cx.writer());
    let one = writer.ty(Spv::TypeRayQueryKHR, &[]);
    let ty = writer.pointer(StorageClass::Private, one);
    writer.shared_value(Spv::AccessChain, ty, &[all, index])
}

/// Those of the query and those of the ray.
fn flags(cx: &mut Context<'_, '_>, query: Value, of_ray: Value) -> Id {
    let known = if cx.function[query].op == Op::NewQuery { Some(cx.function[query].bits()) } else { None };
    let own = match (known, cx.function.constant(of_ray)) {
        (Some(own), Some(more)) => return cx.writer().uint(own | more),
        (Some(0), None) => return scalar(cx, of_ray),
        (Some(own), None) => cx.writer().uint(own),
        (None, _) => {
            let name = scalar(cx, query);
            cx.lanes(1).integer_with(Spv::ShiftRightLogical, name, FLAGS_SHIFT)
        }
    };
    let more = scalar(cx, of_ray);
    cx.lanes(1).integer(Spv::BitwiseOr, own, more)
}

#[cold]
pub fn write(cx: &mut Context<'_, '_>, op: SearchOp, value: Value) {
    if cx.queries.variables.is_empty() {
        declare(cx);
    }
    let operands = cx.function.operands(value);
    if op == SearchOp::NewQuery {
        let name = cx.function[value].bits() << FLAGS_SHIFT | position(cx, value) as u32;
        let id = cx.writer().uint(name);
        return hold(cx, &[value], id);
    }
    let mut all = Ids::from_slice(&[pointer(cx, operands[0])]);
    let statement = match op {
        SearchOp::NewQuery | SearchOp::QueryValue => return ask(cx, value, all),
        SearchOp::Proceed => {
            let has_more = cx.lanes(1).apply(Spv::RayQueryProceedKHR, Kind::Bool, &all);
            return hold(cx, &[value], has_more);
        }
        SearchOp::StartSearch => {
            all.extend([image::scene(cx, operands[1]), flags(cx, operands[0], operands[2])]);
            all.extend([3..4, 4..7, 7..8, 8..11, 11..12].map(|part| vector(cx, &operands[part])));
            Spv::RayQueryInitializeKHR
        }
        SearchOp::EndSearch => Spv::RayQueryTerminateKHR,
        SearchOp::Commit => Spv::RayQueryConfirmIntersectionKHR,
        SearchOp::CommitAt => {
            all.push(scalar(cx, operands[1]));
            Spv::RayQueryGenerateIntersectionKHR
        }
    };
    cx.writer().statement(statement, &all);
}

fn opcode(which: QueryValue) -> Spv {
    match which {
        QueryValue::Flags => Spv::RayQueryGetRayFlagsKHR,
        QueryValue::WorldOrigin => Spv::RayQueryGetWorldRayOriginKHR,
        QueryValue::WorldDirection => Spv::RayQueryGetWorldRayDirectionKHR,
        QueryValue::TMin => Spv::RayQueryGetRayTMinKHR,
        QueryValue::Kind => Spv::RayQueryGetIntersectionTypeKHR,
        QueryValue::T => Spv::RayQueryGetIntersectionTKHR,
        QueryValue::IsNonOpaque => Spv::RayQueryGetIntersectionCandidateAABBOpaqueKHR,
        QueryValue::IsFrontFace => Spv::RayQueryGetIntersectionFrontFaceKHR,
        QueryValue::Barycentrics => Spv::RayQueryGetIntersectionBarycentricsKHR,
        QueryValue::InstanceIndex => Spv::RayQueryGetIntersectionInstanceIdKHR,
        QueryValue::InstanceId => Spv::RayQueryGetIntersectionInstanceCustomIndexKHR,
        QueryValue::Contribution => Spv::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR,
        QueryValue::GeometryIndex => Spv::RayQueryGetIntersectionGeometryIndexKHR,
        QueryValue::PrimitiveIndex => Spv::RayQueryGetIntersectionPrimitiveIndexKHR,
        QueryValue::ObjectOrigin => Spv::RayQueryGetIntersectionObjectRayOriginKHR,
        QueryValue::ObjectDirection => Spv::RayQueryGetIntersectionObjectRayDirectionKHR,
        QueryValue::ObjectToWorld => Spv::RayQueryGetIntersectionObjectToWorldKHR,
        QueryValue::WorldToObject => Spv::RayQueryGetIntersectionWorldToObjectKHR,
    }
}

/// The components of one value that follow each other share an instruction. A transform has four vectors, which are the
/// columns of HLSL's.
fn ask(cx: &mut Context<'_, '_>, value: Value, mut operands: Ids) {
    let (function, liveness) = (cx.function, cx.liveness);
    let (which, kind) = (function[value].query_value(), kind_of(function[value].ty));
    if which.is_of_hit() && which != QueryValue::IsNonOpaque {
        operands.push(scalar(cx, function.operand(value, 1)));
    }
    let (width, writer) = (which.components().min(3) as u8, cx.writer());
    let is_matrix = which.components() > width.into();
    let vector = writer.numeric(kind, width.into());
    let ty = if is_matrix { writer.matrix(kind, 4, width) } else { vector };
    let mut whole = writer.value(opcode(which), ty, &operands);
    if which == QueryValue::IsNonOpaque {
        whole = writer.value(Spv::LogicalNot, ty, &[whole]);
    }
    let is_alike = |&it: &Value| {
        function[it].op == Op::QueryValue
            && function[it].query_value() == which
            && function.operands(it) == function.operands(value)
    };
    for part in (value.index()..function.size()).map(Value::new).take_while(is_alike).filter(|&it| liveness.is_live(it))
    {
        let place = function[part].place();
        let id = if is_matrix {
            cx.writer().shared_value(Spv::CompositeExtract, vector, &[whole, place % 4])
        } else {
            whole
        };
        cx.held[part] = Held { id, kind, width, lane: if is_matrix { place / 4 } else { place } as u8 };
        cx.is_written[part] = true;
    }
}
