//! Lists declarations and instructions.

use std::fmt::{self, Display, Formatter};

use hlslc_interface::InputPrimitive;
use hlslc_target::Model;

use super::operand::{Spelled, file_name, number};
use crate::WriteMask;
use crate::dxbc::{
    Control, Declaration, Instruction, LaneType, Message, Opcode, OperandType, Operation, Program, RegisterKind,
    RegisterRange, ResourceForm, ResourceShape, Statement,
};

/// No valid program nests deeper, and a corrupt one must not make the listing grow quadratically.
const DEEPEST_INDENT: usize = 64;

/// One statement, inside `depth` constructs. With `{:#}` its literals are hexadecimal.
pub struct Line<'a> {
    pub statement: &'a Statement,
    depth: usize,
    model: Model,
}

impl Display for Line<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if matches!(self.statement, Statement::Instruction(_) | Statement::Declaration(Declaration::Message(_))) {
            write!(f, "{:1$}", "", 2 * self.depth.min(DEEPEST_INDENT))?;
        }
        match self.statement {
            Statement::Declaration(each) => declaration(f, each, self.model),
            Statement::Instruction(each) => instruction(f, each, self.model),
        }
    }
}

pub fn lines(program: &Program) -> impl Iterator<Item = Line<'_>> {
    let mut open = 0_usize;
    program.statements.iter().map(move |statement| {
        let opcode = if let Statement::Instruction(each) = statement { each.operation.opcode } else { Opcode::Nop };
        let closes = matches!(opcode, Opcode::Else | Opcode::EndIf | Opcode::EndLoop | Opcode::EndSwitch);
        let depth = open.saturating_sub(closes.into());
        open = depth + usize::from(matches!(opcode, Opcode::If | Opcode::Else | Opcode::Loop | Opcode::Switch));
        Line { statement, depth, model: program.profile.model }
    })
}

fn instruction(f: &mut Formatter<'_>, instruction: &Instruction, model: Model) -> fmt::Result {
    mnemonic(f, &instruction.operation)?;
    f.write_str(" ")?;
    let info = instruction.operation.opcode.info();
    let types = info.destinations.iter().chain(info.sources);
    let result = instruction.operands.iter().zip(info.destinations).find(|(it, _)| it.kind != RegisterKind::Null);
    for (position, (operand, &ty)) in instruction.operands.iter().zip(types).enumerate() {
        f.write_str(if position == 0 { "" } else { ", " })?;
        let is_value = !matches!(operand.kind, RegisterKind::Resource | RegisterKind::Sampler | RegisterKind::View);
        let computed_in = match result {
            Some((result, &result_type)) if position >= info.destinations.len() && is_value && ty == result_type => {
                result.precision
            }
            _ => operand.precision,
        };
        Spelled { operand, ty, model, computed_in }.fmt(f)?;
    }
    if let Control::CallSite(site) = instruction.operation.control { write!(f, "[{site}]") } else { Ok(()) }
}

fn mnemonic(f: &mut Formatter<'_>, operation: &Operation) -> fmt::Result {
    f.write_str(operation.opcode.name())?;
    let has_offset = operation.texel_offset != [0; 3];
    f.write_str(if has_offset { "_aoffimmi" } else { "" })?;
    f.write_str(if operation.resource.is_some() { "_indexable" } else { "" })?;
    if operation.resource.is_some() {
        precise(f, operation)?;
    }
    if has_offset {
        let [u, v, w] = operation.texel_offset;
        write!(f, "({u},{v},{w})")?;
    }
    if let Some(form) = operation.resource {
        let stride = if form.stride == 0 { String::new() } else { format!(", stride={}", form.stride) };
        write!(f, "({}{stride}){}", form.shape.name(), lane_types(form))?;
    }
    match operation.control {
        Control::Test(test) => f.write_str(test.name())?,
        Control::Info(kind) => f.write_str(kind.name())?,
        Control::Sync(flags) => f.write_str(&flags.names().concat())?,
        Control::None | Control::CallSite(_) => {}
    }
    f.write_str(if operation.saturate { "_sat" } else { "" })?;
    if operation.resource.is_none() { precise(f, operation) } else { Ok(()) }
}

fn precise(f: &mut Formatter<'_>, operation: &Operation) -> fmt::Result {
    match operation.precise {
        WriteMask::NONE => Ok(()),
        WriteMask::ALL => f.write_str(" [precise]"),
        lanes => write!(f, " [precise({lanes})]"),
    }
}

fn lane_types(form: ResourceForm) -> String {
    format!("({})", form.lanes.map(LaneType::name).join(","))
}

fn declaration(f: &mut Formatter<'_>, declaration: &Declaration, model: Model) -> fmt::Result {
    let spelled = |operand| Spelled::new(operand, OperandType::Untyped, model);
    let bound = |kind, range: &RegisterRange| registers_of(file_name(kind, model), *range, model);
    let space = |it: &RegisterRange| if model >= Model::V5_1 { format!(", space={}", it.space) } else { String::new() };
    let list = |prefix, ids: &[u32]| ids.iter().map(|id| format!("{prefix}{id}")).collect::<Vec<_>>().join(", ");
    if !matches!(declaration, Declaration::ImmediateConstantBuffer(_) | Declaration::Message(_)) {
        f.write_str(declaration.opcode().name())?;
    }
    match declaration {
        Declaration::ImmediateConstantBuffer(rows) => table(f, rows),
        Declaration::Message(Message { is_error, format, operands }) => {
            write!(f, "{} \"{}\"", if *is_error { "errorf" } else { "printf" }, format.escape_ascii())?;
            operands.iter().try_for_each(|operand| write!(f, ", {}", spelled(operand)))
        }
        Declaration::ConstantBuffer { range, registers, is_dynamic } => {
            let access = if *is_dynamic { "dynamicIndexed" } else { "immediateIndexed" };
            write!(f, " {}[{registers}], {access}{}", registers_of("CB", *range, model), space(range))
        }
        Declaration::Sampler { range, mode } => {
            write!(f, " {}, {}{}", bound(RegisterKind::Sampler, range), mode.name(), space(range))
        }
        Declaration::Resource { range, form, samples } => {
            let is_multisampled = matches!(form.shape, ResourceShape::Texture2DMs | ResourceShape::Texture2DMsArray);
            let suffix = if is_multisampled { format!("({samples})") } else { String::new() };
            write!(f, "{}{}", resource(*form, &suffix, &bound(RegisterKind::Resource, range)), space(range))
        }
        Declaration::View { range, form, flags } => {
            write!(f, "{}{}", resource(*form, &flags.names().concat(), &bound(RegisterKind::View, range)), space(range))
        }
        Declaration::GlobalFlags(flags) => write!(f, " {}", flags.names().join(" | ")),
        Declaration::CustomData { class, words } => write!(f, " class {class}, {} words", words.len()),
        Declaration::Input { register, name, interpolation } => {
            interpolation.iter().try_for_each(|interpolation| write!(f, " {}", interpolation.name()))?;
            write!(f, " {}", spelled(register))?;
            name.iter().try_for_each(|name| write!(f, ", {}", name.name()))
        }
        Declaration::Output { register, name } => {
            write!(f, " {}", spelled(register))?;
            name.iter().try_for_each(|name| write!(f, ", {}", name.name()))
        }
        Declaration::IndexRange { first, count } => write!(f, " {} {count}", spelled(first)),
        Declaration::Temps(count)
        | Declaration::MaxOutputVertices(count)
        | Declaration::GsInstances(count)
        | Declaration::InputControlPoints(count)
        | Declaration::OutputControlPoints(count)
        | Declaration::ForkInstances(count)
        | Declaration::JoinInstances(count) => write!(f, " {count}"),
        Declaration::IndexableTemp { register, length, lanes } => write!(f, " x{register}[{length}], {lanes}"),
        Declaration::SharedRaw { register, bytes } => write!(f, " g{register}, {bytes}"),
        Declaration::SharedStructured { register, stride, count } => write!(f, " g{register}, {stride}, {count}"),
        Declaration::ThreadGroup([x, y, z]) => write!(f, " {x}, {y}, {z}"),
        Declaration::InputPrimitive(InputPrimitive::Patch(points)) => write!(f, " patch{points} "),
        Declaration::InputPrimitive(primitive) => write!(f, " {} ", primitive.name()),
        Declaration::Stream(stream) => write!(f, " m{stream}"),
        Declaration::OutputTopology(topology) => write!(f, " {} ", topology.name()),
        Declaration::Domain(domain) => write!(f, " {}", domain.name()),
        Declaration::Partitioning(partitioning) => write!(f, " {}", partitioning.name()),
        Declaration::TessellatorOutput(output) => write!(f, " {}", output.name()),
        Declaration::MaxTessFactor(factor) => write!(f, " l({factor:.6})"),
        Declaration::FunctionBody(body) => write!(f, " fb{body}"),
        Declaration::FunctionTable { table, bodies } => write!(f, " ft{table} = {{{}}}", list("fb", bodies)),
        Declaration::Interface { interface, length, call_sites, tables, is_dynamic } => {
            let suffix = if *is_dynamic { "_dynamicindexed" } else { "" };
            write!(f, "{suffix} fp{interface}[{length}][{call_sites}] = {{{}}}", list("ft", tables))
        }
    }
}

fn table(f: &mut Formatter<'_>, rows: &[[u32; 4]]) -> fmt::Result {
    const OPENING: &str = "dcl_immediateConstantBuffer { ";
    let row = |row: &[u32; 4]| format!("{{ {}}}", row.map(|word| number(word, OperandType::Untyped)).join(", "));
    let separator = format!(",\n{:1$}", "", OPENING.len());
    write!(f, "{OPENING}{} }}", rows.iter().map(row).collect::<Vec<_>>().join(&separator))
}

fn registers_of(file: &str, RegisterRange { id, first, last, .. }: RegisterRange, model: Model) -> String {
    match last {
        _ if model < Model::V5_1 => format!("{file}{id}"),
        RegisterRange::UNBOUNDED => format!("{file}{id}[{first}:*]"),
        _ => format!("{file}{id}[{first}:{last}]"),
    }
}

fn resource(form: ResourceForm, suffix: &str, registers: &str) -> String {
    match form.shape {
        ResourceShape::RawBuffer => format!("{suffix} {registers}"),
        ResourceShape::StructuredBuffer => format!("{suffix} {registers}, {}", form.stride),
        shape => format!("_{}{suffix} {} {registers}", shape.name(), lane_types(form)),
    }
}
