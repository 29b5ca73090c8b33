//! Writes a program as HLSL, and as a `.shader_test` that probes for its result.

use std::fmt::{self, Display, Formatter, Write};

use crate::evaluate::evaluate;
use crate::operation::HELPERS;
use crate::program::{
    Block, Direction, Element, Expression, ExpressionKind, Function, Global, Home, Loop, LoopForm, LoopHint, Program,
    QUAD, Statement, Storage, TEXTURE_WIDTH, Type, Variable, texel,
};

impl Display for Element {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let suffix = if self.is_integer() && self.bits() != 32 { "_t" } else { "" };
        write!(f, "{}{suffix}", format!("{self:?}").to_lowercase())
    }
}

/// An array prints as its element: see [`declarator`].
impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => write!(f, "void"),
            Self::Vector(scalar, 1) => write!(f, "{scalar}"),
            Self::Vector(scalar, lanes) => write!(f, "{scalar}{lanes}"),
            Self::Matrix(rows, columns) => write!(f, "float{rows}x{columns}"),
            Self::Array(element, _) => write!(f, "{element}"),
            Self::Struct(record) => write!(f, "{}", record.name),
            Self::Texture => write!(f, "Texture2D"),
        }
    }
}

fn declarator(mut ty: &Type, name: &str) -> String {
    let mut text = format!("{ty} {name}");
    while let Type::Array(element, length) = ty {
        _ = write!(text, "[{length}]");
        ty = element;
    }
    text
}

impl Display for Variable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.name, if self.home == Home::Element { "[thread]" } else { "" })
    }
}

fn swizzle(ty: &Type, lanes: &[usize]) -> String {
    let letters = |&lane: &usize| match ty {
        Type::Matrix(_, columns) => format!("_m{}{}", lane / columns, lane % columns),
        _ => "xyzw"[lane..=lane].into(),
    };
    lanes.iter().map(letters).collect()
}

fn joined(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

impl Display for Expression {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (ty, operands) = (&self.ty, &self.operands);
        match &self.kind {
            ExpressionKind::Literal(number) => match ty.scalar() {
                Some(Element::Bool) => write!(f, "{}", *number != 0.0),
                Some(Element::Uint) => write!(f, "{number}u"),
                Some(Element::Float) => write!(f, "{number:?}f"),
                Some(Element::Double) => write!(f, "{number:?}l"),
                Some(Element::Half) => write!(f, "{number:?}h"),
                // A bare literal is wider than an `int`.
                _ => write!(f, "{ty}({})", *number as i128),
            },
            ExpressionKind::Variable(variable) => variable.fmt(f),
            ExpressionKind::Field(field) => write!(f, "{}.m{field}", operands[0]),
            ExpressionKind::Index => write!(f, "{}[{}]", operands[0], operands[1]),
            ExpressionKind::Swizzle(lanes) => {
                let lanes = swizzle(&operands[0].ty, lanes);
                match operands[0].kind {
                    ExpressionKind::Literal(_) => write!(f, "({}).{lanes}", operands[0]),
                    _ => write!(f, "{}.{lanes}", operands[0]),
                }
            }
            ExpressionKind::Operation(operation) => {
                operation.spelling.split('#').enumerate().try_for_each(|(index, text)| {
                    f.write_str(text)?;
                    operands.get(index).map_or(Ok(()), |operand| operand.fmt(f))
                })
            }
            ExpressionKind::Cast => write!(f, "(({}){})", declarator(ty, "").trim_end(), operands[0]),
            ExpressionKind::Construct => write!(f, "{ty}({})", joined(operands, ", ")),
            ExpressionKind::List => write!(f, "{{{}}}", joined(operands, ", ")),
            ExpressionKind::Load => write!(f, "{}.Load(int3({}, 0, 0))", operands[0], operands[1]),
            ExpressionKind::Call(function) => write!(f, "f{function}({})", joined(operands, ", ")),
            ExpressionKind::Wave(wave) => f.write_str(&wave.spelling.replace('#', &operands[0].to_string())),
            ExpressionKind::Lane => f.write_str("int(WaveGetLaneIndex())"),
            ExpressionKind::Choice => write!(f, "({} ? {} : {})", operands[0], operands[1], operands[2]),
            ExpressionKind::ShortCircuit { decides } => {
                write!(f, "({})", joined(operands, if *decides { " || " } else { " && " }))
            }
            intrinsic => write!(f, "{}({})", format!("{intrinsic:?}").to_lowercase(), joined(operands, ", ")),
        }
    }
}

fn block(statements: &Block, opening: &str, closing: &str) -> String {
    let lines = [opening.to_owned()].into_iter().chain(statements.iter().map(Statement::to_string));
    let text = joined(lines.chain([closing.into()]).filter(|line| !line.is_empty()), "\n");
    format!("{{\n{}}}", joined(text.lines().map(|line| format!("    {line}\n")), ""))
}

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Declare { variable, value, is_precise } => {
                let modifier = if *is_precise { "precise " } else { "" };
                write!(f, "{modifier}{} = {value};", declarator(&variable.ty, &variable.name))
            }
            Self::Assign { place, operation, value } => {
                write!(f, "{place} {}= {value};", operation.map_or("", |operation| operation.operator()))
            }
            Self::Atomic { operation, place, operands, result } => {
                let last = result.as_ref().map_or(String::new(), |result| format!(", {result}"));
                result.iter().try_for_each(|result| write!(f, "{} {result}; ", result.ty))?;
                write!(f, "{}({place}, {}{last});", operation.name(), joined(operands, ", "))
            }
            Self::Rotate(shared) => {
                let (barrier, next) = ("GroupMemoryBarrierWithGroupSync();", declarator(&shared.ty, "next"));
                write!(f, "{{ {barrier} {next} = {}[(thread + 1) % 4]; {barrier} {shared} = next; }}", shared.name)
            }
            Self::Call(call) => write!(f, "{call};"),
            Self::If { attribute, condition, then, otherwise } => {
                write!(f, "{attribute}if ({condition}) {}", block(then, "", ""))?;
                match otherwise.as_slice() {
                    [] => Ok(()),
                    [chained @ Self::If { .. }] => write!(f, " else {chained}"),
                    _ => write!(f, " else {}", block(otherwise, "", "")),
                }
            }
            Self::Switch { attribute, selector, cases, falling } => {
                writeln!(f, "{attribute}switch ({selector}) {{")?;
                for (index, (labels, body)) in cases.iter().enumerate() {
                    let closing = if index < *falling { "" } else { "break;" };
                    labels.iter().try_for_each(|label| write!(f, "case {label}: "))?;
                    writeln!(f, "{}{}", if labels.is_empty() { "default: " } else { "" }, block(body, "", closing))?;
                }
                write!(f, "}}")
            }
            Self::Loop(node) => node.fmt(f),
            Self::Break => write!(f, "break;"),
            Self::Continue => write!(f, "continue;"),
            Self::Discard => write!(f, "discard;"),
            Self::Return(None) => write!(f, "return;"),
            Self::Return(Some(value)) => write!(f, "return {value};"),
        }
    }
}

impl Display for Loop {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (i, limit, body) = (&self.counter.name, &self.limit, block(&self.body, "", ""));
        let guard = self.guard.as_ref().map_or(String::new(), |guard| format!(" && {guard}"));
        let hint = match self.hint {
            LoopHint::None => String::new(),
            LoopHint::Loop => "[loop] ".into(),
            LoopHint::Unroll => "[unroll] ".into(),
            LoopHint::UnrollAtMost(trips) => format!("[unroll({trips})] "),
        };
        match self.form {
            LoopForm::Up => write!(f, "{hint}for (int {i} = 0; {i} < {limit}{guard}; {i}++) {body}"),
            LoopForm::Down => write!(f, "{hint}for (int {i} = {limit}; {i} > 0{guard}; {i} -= 1) {body}"),
            LoopForm::While => write!(f, "int {i} = 0;\n{hint}while ({i}++ < {limit}{guard}) {body}"),
            LoopForm::Do => write!(f, "int {i} = 0;\n{hint}do {body} while (++{i} < {limit}{guard});"),
            LoopForm::Forever => {
                let exit = format!("if (!({i}++ < {limit}{guard})) break;");
                write!(f, "int {i} = 0;\n{hint}for (;;) {}", block(&self.body, &exit, ""))
            }
        }
    }
}

fn function(index: usize, function: &Function) -> String {
    let is_deduced = |it: &Variable| function.is_template && matches!(it.ty, Type::Vector(..));
    let deduced = function.parameters.iter().filter(|(direction, it)| *direction == Direction::In && is_deduced(it));
    let deduced = joined(deduced.map(|(_, it)| format!("typename T{}", it.name)), ", ");
    let head = if deduced.is_empty() { deduced } else { format!("template <{deduced}> ") };
    let parameters = function.parameters.iter().map(|(direction, parameter)| match direction {
        Direction::In if is_deduced(parameter) => format!("T{0} {0}", parameter.name),
        Direction::In => declarator(&parameter.ty, &parameter.name),
        Direction::InOut => format!("inout {}", declarator(&parameter.ty, &parameter.name)),
        Direction::Out => format!("out {}", declarator(&parameter.ty, &parameter.name)),
    });
    format!("{head}{} f{index}({}) {}", function.result, joined(parameters, ", "), block(&function.body, "", ""))
}

fn initializer(global: &Global) -> String {
    let kinds = global.variable.ty.components().into_iter().flatten();
    format!("{{{}}}", joined(kinds.zip(&global.value).map(|(kind, &it)| Expression::literal(kind, it)), ", "))
}

fn global(global: &Global) -> String {
    let Variable { name, ty, home } = &*global.variable;
    let declarator = declarator(ty, &if *home == Home::Element { format!("{name}[4]") } else { name.clone() });
    match global.storage {
        Storage::Uniform => format!("uniform {declarator};"),
        Storage::Texture => format!("{declarator} : register(t{});", global.value[0]),
        Storage::Table => format!("static const {declarator} = {};", initializer(global)),
        Storage::Static => format!("static {declarator} = {};", initializer(global)),
        Storage::Shared => format!("groupshared {declarator};"),
    }
}

fn pixel_shader(program: &Program, zeroing: &str) -> String {
    let (input, target) = match program.profile.model.major {
        ..3 => ("float2 pixel : TEXCOORD", "COLOR"),
        3 => ("float2 pixel : VPOS", "COLOR"),
        _ => ("float4 pixel : SV_Position", "SV_Target"),
    };
    let opening = format!("{zeroing}\nfloat2 {} = floor(pixel.xy);", program.position);
    let outputs =
        program.outputs.iter().enumerate().map(|(index, it)| format!(",\n    out {} {it} : {target}{index}", it.ty));
    format!("void main({input}{}) {}", joined(outputs, ""), block(&program.main, &opening, ""))
}

fn compute_shader(program: &Program, zeroing: &str) -> String {
    let (side, thread) = if program.invocations == 1 { (1, "0") } else { (2, "id.x + 2 * id.y") };
    let mut opening = format!("thread = {thread};\n{zeroing}\nfloat2 {} = id.xy;", program.position);
    for shared @ Global { variable, .. } in program.globals_in(Storage::Shared) {
        let first = declarator(&variable.ty, "first");
        _ = write!(opening, "\n{{ {first} = {}; {variable} = first; }}", initializer(shared));
    }
    let views = program.outputs.iter().enumerate();
    let views = views.map(|(index, it)| format!("RWStructuredBuffer<{}> {} : register(u{index});\n", it.ty, it.name));
    let head = format!(" [numthreads({side}, {side}, 1)] void main(uint3 id : SV_DispatchThreadID)");
    format!("{}{head} {}", joined(views, ""), block(&program.main, &opening, ""))
}

/// Declarations that nothing mentions are left out, but for the uniforms, whose layout is fixed.
impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let structs = self.structs.iter().map(|record| {
            let fields = record.fields.iter().enumerate().map(|(index, ty)| declarator(ty, &format!("m{index}")));
            (Some(record.name.clone()), format!("struct {} {{ {}; }};", record.name, joined(fields, "; ")))
        });
        let name = |it: &Global| if it.storage == Storage::Uniform { None } else { Some(it.variable.name.clone()) };
        let globals = self.globals.iter().map(|it| (name(it), global(it)));
        let functions = self.functions.iter().enumerate().map(|(id, it)| (Some(format!("f{id}")), function(id, it)));
        let zeroing = joined(self.outputs.iter().map(|output| format!("{output} = 0;")), " ");
        let mut text = if self.is_compute() { compute_shader(self, &zeroing) } else { pixel_shader(self, &zeroing) };
        let thread = (Some("thread".into()), "static uint thread;".into());
        let helpers = HELPERS.iter().map(|&(name, text)| (Some(name.into()), text.into()));
        for (name, declaration) in helpers.chain(structs).chain([thread]).chain(globals).chain(functions).rev() {
            if name.is_none_or(|name| text.split(|it: char| !it.is_ascii_alphanumeric()).any(|word| word == name)) {
                text = format!("{declaration}\n{text}");
            }
        }
        f.write_str(&text)
    }
}

/// A file for `hlslc test`. It cannot say `/Gis`, `/Gfa`, `/Gfp` or `/Od`, so a comment names those.
pub fn shader_test(program: &Program) -> String {
    let hlslc::Options { profile, flow_control, optimization, ieee_strict, relaxed, .. } = &program.options;
    let (seed, model) = (program.seed, program.profile.model);
    let mut out = format!("% Seed {seed} for {profile}: {flow_control:?}, {optimization:?}, IEEE {ieee_strict}.\n");
    _ = writeln!(out, "\n[require]\nshader model >= {}.{}", model.major, model.minor);
    if program.profile.is_model_6() {
        _ = writeln!(out, "native-16-bit\nint64\nint64-atomics\nint64-shared-atomics\nflags: -HV 2021");
    }
    if program.options.spirv.maximal_reconvergence {
        _ = writeln!(out, "wave-ops\nmaximal-reconvergence\nflags: -fspv-enable-maximal-reconvergence");
    }
    _ = writeln!(out, "{}", if *relaxed { "options: relaxed\n" } else { "" });
    for register in 0..program.globals_in(Storage::Texture).count() {
        let texels = (0..TEXTURE_WIDTH).flat_map(|column| texel(register, column)).map(|it| format!("{it:?}"));
        _ = writeln!(out, "[srv {register}]\nsize (2d, {TEXTURE_WIDTH}, 1)\n{}\n", joined(texels, " "));
    }
    let (stage, resource) = if program.is_compute() { ("compute", "uav") } else { ("pixel", "rtv") };
    let spellings = |ty: &Type| match ty.scalar() {
        Some(Element::Int) => ("sint", "i32"),
        Some(Element::Uint) => ("uint", "u32"),
        _ => ("float", "f32"),
    };
    for (index, output) in program.outputs.iter().enumerate() {
        let shape = if program.is_compute() { "stride 16\nsize (buffer, 4)" } else { "size (2d, 2, 2)" };
        _ = writeln!(out, "[{resource} {index}]\nformat r32g32b32a32-{}\n{shape}\n", spellings(&output.ty).0);
    }
    _ = writeln!(out, "[{stage} shader]\n{program}\n\n[test]");
    for (row, vector) in program.uniforms().collect::<Vec<_>>().chunks(4).enumerate() {
        _ = writeln!(out, "uniform {} {}4 {}", 4 * row, vector[0].0, joined(vector.iter().map(|it| it.1), " "));
    }
    _ = writeln!(out, "{}", if program.is_compute() { "dispatch 1 1 1" } else { "draw quad" });
    for (invocation, result) in evaluate(program).unwrap_or_default().iter().enumerate() {
        let place = if program.is_compute() { invocation.to_string() } else { joined(QUAD[invocation], ", ") };
        for (index, (output, vector)) in program.outputs.iter().zip(result.chunks(4)).enumerate() {
            // Adding zero makes 0 of -0.
            let values = joined(vector.iter().map(|number| number + 0.0), ", ");
            _ = writeln!(out, "probe {resource} {index} ({place}) {}({values})", spellings(&output.ty).1);
        }
    }
    out
}
