//! The typed tree as text. Printing asserts the promises that the tree makes about types.

use hlslc_base::id::List;
use hlslc_base::intern::Interner;
use hlslc_sema::method::MethodCall;
use hlslc_sema::tree::{
    Argument, Block, Direction, ExpressionId, ExpressionKind, Loop, Program, StatementKind, VariableId,
};
use hlslc_sema::types::{ScalarType, TypeId};

pub struct Printer<'a> {
    pub program: &'a Program,
    pub names: &'a Interner,
}

fn join(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(", ")
}

impl Printer<'_> {
    fn ty(&self, ty: TypeId) -> String {
        assert!(!ty.numeric().is_some_and(|numeric| numeric.scalar.is_literal()), "a literal type is reachable");
        ty.spelling(&self.program.types, self.names)
    }

    fn variable(&self, id: VariableId) -> String {
        self.names[self.program[id].name].to_owned()
    }

    /// An expression that must have a type.
    fn typed(&self, id: ExpressionId, ty: TypeId) -> String {
        assert_eq!(self.ty(self.program.type_of(id)), self.ty(ty));
        self.expression(id)
    }

    fn list(&self, all: List<ExpressionId>) -> String {
        join(self.program[all].iter().map(|&id| self.expression(id)))
    }

    fn argument(&self, argument: &Argument) -> String {
        match argument.direction {
            Direction::In => self.typed(argument.value, argument.ty),
            direction => format!("{direction:?} {} {}", self.ty(argument.ty), self.expression(argument.value)),
        }
    }

    fn arguments(&self, all: List<Argument>) -> String {
        join(self.program[all].iter().map(|argument| self.argument(argument)))
    }

    fn constant(&self, ty: TypeId, components: &[u64]) -> String {
        assert_eq!(components.len(), self.program.types.components(ty) as usize);
        join((0..).zip(components).map(|(at, &bits)| match self.program.types.component_scalar(ty, at).unwrap() {
            ScalarType::Double => f64::from_bits(bits).to_string(),
            scalar if scalar.is_float() => f32::from_bits(bits as u32).to_string(),
            scalar if scalar.is_unsigned() => bits.to_string(),
            _ => (bits as i32).to_string(),
        }))
    }

    fn method(&self, call: &MethodCall) -> String {
        let [x, y] = call.gradients.map_or([None; 2], |both| both.map(Some));
        let roles = [
            ("sampler", call.sampler),
            ("at", call.coordinates),
            ("level", call.level),
            ("compare", call.compare),
            ("value", call.value),
            ("ddx", x),
            ("ddy", y),
        ];
        let roles = roles.into_iter().chain(self.program[call.offsets].iter().map(|&id| ("offset", Some(id))));
        let inputs = roles.chain([("clamp", call.clamp)]);
        let inputs = inputs.filter_map(|(role, id)| Some(format!("{role}: {}", self.expression(id?))));
        let outputs = self.program[call.outputs].iter().chain(&call.status).map(|output| self.argument(output));
        format!("{}.{:?}({})", self.expression(call.object), call.method, join(inputs.chain(outputs)))
    }

    pub fn expression(&self, id: ExpressionId) -> String {
        let (program, ty) = (self.program, self.program.type_of(id));
        let (name, print) = (self.ty(ty), |id| self.expression(id));
        match program[id].kind {
            ExpressionKind::Constant(components) => format!("{name}({})", self.constant(ty, &program[components])),
            ExpressionKind::String(text) => format!("{:?}", &self.names[text]),
            ExpressionKind::Error => "<error>".to_owned(),
            ExpressionKind::Null => "NULL".to_owned(),
            ExpressionKind::Variable(variable) => self.variable(variable),
            ExpressionKind::Field { base, index } => {
                let field = program.types.fields(program.type_of(base))[index as usize];
                format!("{}.{}", print(base), &self.names[field.name])
            }
            ExpressionKind::Index { base, index } => format!("{}[{}]", print(base), print(index)),
            ExpressionKind::Swizzle { base, components } => format!("{}.{:?}", print(base), components.as_slice()),
            ExpressionKind::Element { resource, coordinates, level } => {
                format!("{}[{}]", print(resource), join([coordinates].into_iter().chain(level).map(print)))
            }
            ExpressionKind::BufferContents(buffer) => format!("*{}", print(buffer)),
            ExpressionKind::Convert(operand) => format!("({name}){}", print(operand)),
            ExpressionKind::AsInterface(operand) => format!("({} as {name})", print(operand)),
            ExpressionKind::Construct(operands) => format!("{name}{{{}}}", self.list(operands)),
            ExpressionKind::Unary { operator, operand } => format!("{operator:?}({})", self.typed(operand, ty)),
            ExpressionKind::Binary { first, steps } => {
                let steps = program[steps].iter().map(|step| format!(" {:?} {}", step.operator, print(step.operand)));
                format!("({}{})", print(first), steps.collect::<String>())
            }
            ExpressionKind::BitField { word, bits } => format!("{}:{}:{}", print(word), bits.offset, bits.width),
            ExpressionKind::Select { condition, then, otherwise, .. } => {
                format!("({} ? {} : {})", print(condition), self.typed(then, ty), self.typed(otherwise, ty))
            }
            ExpressionKind::Assign { place, value } => format!("{} = {}", print(place), self.typed(value, ty)),
            ExpressionKind::Update { place, operator, operand, yields } => {
                format!("{yields:?}({} {operator:?}= {})", print(place), print(operand))
            }
            ExpressionKind::Sequence(all) => format!("({})", self.list(all)),
            ExpressionKind::Call { function, arguments } => {
                assert_eq!(arguments.len(), program[function].parameters.len());
                format!("{}#{}({})", &self.names[program[function].name], function.index(), self.arguments(arguments))
            }
            ExpressionKind::Intrinsic { intrinsic, arguments } => {
                format!("{intrinsic:?}<{name}>({})", self.arguments(arguments))
            }
            ExpressionKind::Method(call) => self.method(&program[call]),
        }
    }

    pub fn declaration(&self, id: VariableId) -> String {
        let variable = &self.program[id];
        let value = variable.initializer.map(|value| format!(" = {}", self.typed(value, variable.ty)));
        format!("{} {}{}", self.ty(variable.ty), self.variable(id), value.unwrap_or_default())
    }

    fn loop_header(&self, header: &Loop) -> String {
        let writes = |all: List<VariableId>| join(self.program[all].iter().map(|&id| self.variable(id)));
        let condition = header.condition.map(|id| self.typed(id, TypeId::BOOL)).unwrap_or_default();
        let step = header.step.map(|id| self.expression(id)).unwrap_or_default();
        let exits = join(header.exits.iter_names().map(|(name, _)| name.to_owned()));
        let (body, stepped) = (writes(header.body_writes), writes(header.step_writes));
        format!("loop {:?} ({condition}; {step}) writes [{body}] steps [{stepped}] exits [{exits}]", header.hint)
    }

    pub fn block(&self, block: Block, depth: usize, out: &mut String) {
        let mut line = |text: String, body: Block| {
            out.extend([&"  ".repeat(depth), &text, "\n"]);
            self.block(body, depth + 1, out);
        };
        for statement in &self.program[block] {
            match statement.kind {
                StatementKind::Evaluate(value) => line(self.expression(value), Block::EMPTY),
                StatementKind::Declare(variable) => line(self.declaration(variable), Block::EMPTY),
                StatementKind::If { arms, otherwise } => {
                    for arm in &self.program[arms] {
                        line(format!("if {:?} {}", arm.hint, self.typed(arm.condition, TypeId::BOOL)), arm.body);
                    }
                    if !otherwise.is_empty() {
                        line("else".to_owned(), otherwise);
                    }
                }
                StatementKind::Loop(id) => line(self.loop_header(&self.program[id]), self.program[id].body),
                StatementKind::Switch { selector, cases, hint } => {
                    line(format!("switch {hint:?} {}", self.expression(selector)), Block::EMPTY);
                    for case in &self.program[cases] {
                        let default = if case.is_default { " default" } else { "" };
                        line(format!("case {:?}{default}", &self.program[case.values]), case.body);
                    }
                }
                StatementKind::Return(Some(value)) => line(format!("return {}", self.expression(value)), Block::EMPTY),
                jump => line(format!("{jump:?}"), Block::EMPTY),
            }
        }
    }
}
