//! Computes a program's result by walking its tree.

use std::collections::HashMap;

use crate::number::{Number, wrapped};
use crate::operation::Operation;
use crate::program::{
    Block, Direction, Element, Expression, ExpressionKind, Loop, LoopForm, LoopHint, Program, Statement, TEXTURE_WIDTH,
    Type, Variable, texel,
};
use crate::wave::{Lane, Wave};

const FUEL: u32 = 20_000;
const MOST_MEETINGS: usize = 200;
/// A float has at most this many bits before its point, and this many after. That leaves room to reassociate.
const WHOLE_BITS: u32 = 14;
const FRACTION_BITS: u32 = 6;
/// The same for a half, which is never reassociated.
const HALF_BITS: [u32; 2] = [8, 3];

/// The program has no one right result: it rounds, divides by zero, indexes out of range or runs too long.
#[derive(Debug)]
pub struct Undefined;

type Result<T> = std::result::Result<T, Undefined>;

/// The components of the outputs, for each invocation. A pixel that is discarded leaves zeros.
pub fn evaluate(program: &Program) -> Result<Vec<Vec<f64>>> {
    let mut machines: Vec<_> = (0..program.invocations).map(|lane| Machine::new(program, lane)).collect();
    for statement in &program.main {
        if let Statement::Rotate(shared) = statement {
            rotate(&mut machines, shared);
        }
        run_together(&mut machines, statement)?;
    }
    Ok(machines.into_iter().map(Machine::into_outputs).collect())
}

/// Each lane runs a statement until it asks what only the wave knows. Those that have come least far are answered
/// together, and start the statement again with that answer.
fn run_together<'a>(machines: &mut [Machine<'a>], statement: &'a Statement) -> Result<()> {
    let mut questions: Vec<Question> = Vec::new();
    let mut ready: Vec<usize> = machines.iter().filter(|it| !it.has_returned).map(|it| it.lane).collect();
    for _ in 0..MOST_MEETINGS {
        for lane in ready {
            let mut trial = machines[lane].clone();
            match (trial.statement(statement), trial.question.take()) {
                (_, Some(question)) => questions.push(question),
                (flow, None) => {
                    machines[lane] =
                        Machine { has_returned: !matches!(flow?, Flow::Next), answers: HashMap::new(), ..trial }
                }
            }
        }
        let Some(hindmost) = questions.iter().map(|it| it.path.clone()).min() else { return Ok(()) };
        let mut met: Vec<_> = questions.extract_if(.., |it| it.path == hindmost).collect();
        met.sort_by_key(|question| question.lane);
        for (own, question) in met.iter().enumerate() {
            let lanes =
                |at: usize| Vec::from_iter(met.iter().map(|it| Lane { index: it.lane, value: it.operand[at].whole() }));
            let answer = (0..question.operand.len()).map(|at| Number::Whole((question.wave.compute)(&lanes(at), own)));
            machines[question.lane].answers.insert(hindmost.clone(), answer.collect());
        }
        ready = met.iter().map(|question| question.lane).collect();
    }
    Err(Undefined)
}

/// Where a lane is: its statement in each open block, and each arm, case and trip on the way. Lanes with equal paths
/// are together.
type Path = Vec<usize>;

#[derive(Clone)]
struct Question {
    lane: usize,
    path: Path,
    wave: &'static Wave,
    operand: Vec<Number>,
}

fn rotate(machines: &mut [Machine<'_>], shared: &Variable) {
    // Globals have the same cells in every machine.
    let first = machines[0].homes[shared.name.as_str()];
    let cells = first..first + shared.ty.size();
    let mut elements: Vec<_> = machines.iter().map(|machine| machine.cells[cells.clone()].to_vec()).collect();
    elements.rotate_left(1);
    machines.iter_mut().zip(elements).for_each(|(machine, next)| machine.cells[cells.clone()].copy_from_slice(&next));
}

/// A float with at most so many bits before its point, and after it.
fn within(number: f64, [whole, fraction]: [u32; 2]) -> Result<f64> {
    let is_exact = number.abs() < f64::from(1 << whole) && (number * f64::from(1 << fraction)).fract() == 0.0;
    if is_exact { Ok(number) } else { Err(Undefined) }
}

fn exact(number: f64) -> Result<f64> {
    within(number, [WHOLE_BITS, FRACTION_BITS])
}

enum Flow {
    Next,
    Break,
    Continue,
    Return(Vec<Number>),
}

#[derive(Clone)]
struct Machine<'a> {
    program: &'a Program,
    lane: usize,
    path: Path,
    answers: HashMap<Path, Vec<Number>>,
    /// What has stopped it, if that is no fault.
    question: Option<Question>,
    /// The first cell of each variable. There is no recursion, so a name has one home at a time.
    homes: HashMap<&'a str, usize>,
    cells: Vec<Number>,
    fuel: u32,
    is_discarded: bool,
    has_returned: bool,
}

impl<'a> Machine<'a> {
    fn new(program: &'a Program, lane: usize) -> Self {
        let ((homes, cells, path, answers), position) = (Default::default(), program.positions()[lane]);
        let mut machine = Self {
            program,
            lane,
            path,
            answers,
            question: None,
            homes,
            cells,
            fuel: FUEL,
            is_discarded: false,
            has_returned: false,
        };
        program.outputs.iter().for_each(|output| machine.bind_numbers(output, &[0.0; 4]));
        machine.bind_numbers(&program.position, &position.map(|it| it as f64));
        program.globals.iter().for_each(|global| machine.bind_numbers(&global.variable, &global.value));
        machine
    }

    fn into_outputs(self) -> Vec<f64> {
        let count = self.program.outputs.iter().map(|output| output.ty.size()).sum();
        self.cells[..count].iter().map(|number| if self.is_discarded { 0.0 } else { number.real() }).collect()
    }

    fn bind_numbers(&mut self, variable: &'a Variable, numbers: &[f64]) {
        let kinds = variable.ty.components().into_iter().map(|kind| kind.unwrap_or(Element::Int));
        self.bind(variable, kinds.zip(numbers).map(|(kind, &number)| Number::of(kind, number)).collect());
    }

    fn bind(&mut self, variable: &'a Variable, value: Vec<Number>) {
        self.homes.insert(&variable.name, self.cells.len());
        self.cells.extend(value);
    }

    fn at<T>(&mut self, step: usize, run: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(step);
        let result = run(self);
        self.path.pop();
        result
    }

    fn block(&mut self, block: &'a Block) -> Result<Flow> {
        self.fuel = self.fuel.checked_sub(1 + block.len() as u32).ok_or(Undefined)?;
        for (position, statement) in block.iter().enumerate() {
            match self.at(position, |it| it.statement(statement))? {
                Flow::Next => {}
                jump => return Ok(jump),
            }
        }
        Ok(Flow::Next)
    }

    fn statement(&mut self, statement: &'a Statement) -> Result<Flow> {
        match statement {
            Statement::Declare { variable, value, .. } => {
                let value = self.value(value)?;
                self.bind(variable, value);
            }
            Statement::Assign { place, operation, value } => {
                let mut value = self.value(value)?;
                if let Some(operation) = operation {
                    let operands = [self.value(place)?, value];
                    value = self.each_component([&place.ty; 2], operation, &operands)?;
                }
                let cells = self.address(place)?;
                self.store(&cells, &value);
            }
            Statement::Atomic { operation, place, operands, result } => {
                let values = [vec![self.value(place)?], self.values(operands)?].concat();
                let (new, cells) = (self.each_component([&place.ty; 2], operation, &values)?, self.address(place)?);
                self.store(&cells, &new);
                result.iter().for_each(|result| self.bind(result, values[0].clone()));
            }
            Statement::Rotate(_) => {}
            Statement::Call(call) => _ = self.value(call)?,
            Statement::If { condition, then, otherwise, .. } => {
                let holds = self.scalar(condition)? != 0.0;
                return self.at(holds.into(), |it| it.block(if holds { then } else { otherwise }));
            }
            Statement::Switch { selector, cases, falling, .. } => return self.switch(selector, cases, *falling),
            Statement::Loop(node) => return self.repeat(node),
            Statement::Break => return Ok(Flow::Break),
            Statement::Continue => return Ok(Flow::Continue),
            Statement::Discard => self.is_discarded = true,
            Statement::Return(None) => return Ok(Flow::Return(Vec::new())),
            Statement::Return(Some(value)) => return self.value(value).map(Flow::Return),
        }
        Ok(Flow::Next)
    }

    fn switch(&mut self, selector: &'a Expression, cases: &'a [(Vec<usize>, Block)], falling: usize) -> Result<Flow> {
        let selector = self.scalar(selector)?;
        let named = cases.iter().position(|(labels, _)| labels.iter().any(|&label| label as f64 == selector));
        let first = named.or(cases.iter().position(|(labels, _)| labels.is_empty())).unwrap_or(cases.len());
        for (index, (_, body)) in cases.iter().enumerate().skip(first) {
            match self.at(index, |it| it.block(body))? {
                Flow::Next if index < falling => {}
                Flow::Next | Flow::Break => break,
                jump => return Ok(jump),
            }
        }
        Ok(Flow::Next)
    }

    fn repeat(&mut self, node: &'a Loop) -> Result<Flow> {
        let first = if node.form == LoopForm::Down { self.scalar(&node.limit)? } else { 0.0 };
        let cell = self.cells.len();
        self.bind_numbers(&node.counter, &[first]);
        let most = match node.hint {
            // The first trip of a `do` is not counted.
            LoopHint::UnrollAtMost(most) => most + usize::from(node.form == LoopForm::Do),
            _ => usize::MAX,
        };
        for trip in 0..most {
            let count = trip as f64;
            let goes_on = match node.form {
                LoopForm::Do if trip == 0 => true,
                LoopForm::Down => count < first && self.at(2 * trip, |it| it.passes_guard(node))?,
                _ => count < self.scalar(&node.limit)? && self.at(2 * trip, |it| it.passes_guard(node))?,
            };
            if !goes_on {
                break;
            }
            self.cells[cell] = Number::Whole(match node.form {
                LoopForm::Up | LoopForm::Do => count,
                LoopForm::Down => first - count,
                LoopForm::While | LoopForm::Forever => count + 1.0,
            } as i128);
            match self.at(2 * trip + 1, |it| it.block(&node.body))? {
                Flow::Next | Flow::Continue => {}
                Flow::Break => break,
                exit @ Flow::Return(_) => return Ok(exit),
            }
        }
        Ok(Flow::Next)
    }

    fn passes_guard(&mut self, node: &'a Loop) -> Result<bool> {
        node.guard.as_ref().map_or(Ok(true), |guard| Ok(self.scalar(guard)? != 0.0))
    }

    fn store(&mut self, cells: &[usize], value: &[Number]) {
        cells.iter().zip(value).for_each(|(&cell, &number)| self.cells[cell] = number);
    }

    fn address(&mut self, place: &'a Expression) -> Result<Vec<usize>> {
        if let ExpressionKind::Variable(variable) = &place.kind {
            let home = *self.homes.get(variable.name.as_str()).ok_or(Undefined)?;
            return Ok((home..home + variable.ty.size()).collect());
        }
        let whole = self.address(place.operands.first().ok_or(Undefined)?)?;
        self.part(place, &whole)
    }

    /// What a field, an index or a swizzle picks from the components of its first operand.
    fn part<T: Copy>(&mut self, part: &'a Expression, whole: &[T]) -> Result<Vec<T>> {
        let first = match (&part.kind, &part.operands[0].ty) {
            (ExpressionKind::Swizzle(lanes), _) => return Ok(lanes.iter().map(|&lane| whole[lane]).collect()),
            (ExpressionKind::Field(field), Type::Struct(record)) => {
                record.fields[..*field].iter().map(Type::size).sum()
            }
            (ExpressionKind::Index, _) => self.index(&part.operands[1])? * part.ty.size(),
            _ => return Err(Undefined),
        };
        whole.get(first..first + part.ty.size()).map(<[T]>::to_vec).ok_or(Undefined)
    }

    fn index(&mut self, index: &'a Expression) -> Result<usize> {
        usize::try_from(self.scalar(index)? as i64).or(Err(Undefined))
    }

    fn scalar(&mut self, expression: &'a Expression) -> Result<f64> {
        Ok(self.value(expression)?[0].real())
    }

    fn value(&mut self, expression: &'a Expression) -> Result<Vec<Number>> {
        let Expression { ty, kind, operands } = expression;
        let numbers = match kind {
            ExpressionKind::Literal(number) => vec![Number::of(ty.scalar().ok_or(Undefined)?, *number)],
            ExpressionKind::Variable(_) => self.address(expression)?.into_iter().map(|cell| self.cells[cell]).collect(),
            ExpressionKind::Field(_) | ExpressionKind::Index | ExpressionKind::Swizzle(_) => {
                let whole = self.value(&operands[0])?;
                self.part(expression, &whole)?
            }
            ExpressionKind::Operation(operation) => {
                let operands = self.values(operands)?;
                self.each_component([&expression.operands[0].ty, ty], operation, &operands)?
            }
            ExpressionKind::Dot | ExpressionKind::Mul => self.inner_products(&operands[0], &operands[1])?,
            ExpressionKind::Cross => {
                let (a, b) = (self.value(&operands[0])?, self.value(&operands[1])?);
                let term = |first: usize, second: usize| exact(a[first % 3].real() * b[second % 3].real());
                let lane = |lane: usize| exact(term(lane + 1, lane + 2)? - term(lane + 2, lane + 1)?).map(Number::Real);
                (0..3).map(lane).collect::<Result<_>>()?
            }
            ExpressionKind::Transpose => {
                let (&Type::Matrix(rows, columns), source) = (ty, self.value(&operands[0])?) else {
                    return Err(Undefined);
                };
                (0..rows * columns).map(|index| source[index % columns * rows + index / columns]).collect()
            }
            ExpressionKind::Any => vec![Number::Whole(self.value(&operands[0])?.contains(&Number::Whole(1)).into())],
            ExpressionKind::All => vec![Number::Whole((!self.value(&operands[0])?.contains(&Number::Whole(0))).into())],
            ExpressionKind::Cast | ExpressionKind::Construct | ExpressionKind::List => self.gather(ty, operands)?,
            ExpressionKind::Load => match (self.index(&operands[0])?, self.index(&operands[1])?) {
                (register, column @ ..TEXTURE_WIDTH) => texel(register, column).map(Number::Real).into(),
                _ => return Err(Undefined),
            },
            ExpressionKind::Call(function) => self.call(*function, operands)?,
            ExpressionKind::Lane => vec![Number::Whole(self.lane as i128)],
            ExpressionKind::Wave(wave) => self.ask(wave, &operands[0])?,
            ExpressionKind::Choice => {
                let holds = self.scalar(&operands[0])? != 0.0;
                self.value(&operands[if holds { 1 } else { 2 }])?
            }
            &ExpressionKind::ShortCircuit { decides } => match self.scalar(&operands[0])? != 0.0 {
                first if first == decides => vec![Number::Whole(decides.into())],
                _ => self.value(&operands[1])?,
            },
        };
        if numbers.contains(&Number::Unset) { Err(Undefined) } else { Ok(numbers) }
    }

    fn ask(&mut self, wave: &'static Wave, operand: &'a Expression) -> Result<Vec<Number>> {
        let (scalar, operand) = (operand.ty.scalar().ok_or(Undefined)?, self.value(operand)?);
        let Some(answer) = self.answers.get(&self.path) else {
            self.question = Some(Question { lane: self.lane, path: self.path.clone(), wave, operand });
            return Err(Undefined);
        };
        answer.iter().map(|&number| self.fit(scalar, number)).collect()
    }

    fn values(&mut self, expressions: &'a [Expression]) -> Result<Vec<Vec<Number>>> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    /// The types are those of the first operand and of the result.
    fn each_component(
        &self,
        types: [&Type; 2],
        operation: &Operation,
        operands: &[Vec<Number>],
    ) -> Result<Vec<Number>> {
        let (first, result) = types[0].scalar().zip(types[1].scalar()).ok_or(Undefined)?;
        let lane = |lane: usize| operands.iter().map(|operand| operand[lane % operand.len()]).collect::<Vec<_>>();
        (0..types[1].size()).map(|index| self.fit(result, operation.compute(&lane(index), first.bits()))).collect()
    }

    fn inner_products(&mut self, left: &'a Expression, right: &'a Expression) -> Result<Vec<Number>> {
        let (a, b) = (self.value(left)?, self.value(right)?);
        let length = if let Type::Matrix(_, columns) = left.ty { columns } else { a.len() };
        let (rows, columns) = (a.len() / length, b.len() / length);
        let product = |row: usize, column: usize| {
            (0..length).try_fold(0.0, |sum, step| {
                let term = exact(a[row * length + step].real() * b[step * columns + column].real())?;
                exact(sum + term)
            })
        };
        (0..rows * columns).map(|index| product(index / columns, index % columns).map(Number::Real)).collect()
    }

    /// Converts the operands' components to those of `ty`. Too few are repeated, and too many dropped.
    fn gather(&mut self, ty: &Type, operands: &'a [Expression]) -> Result<Vec<Number>> {
        let numbers = self.values(operands)?.concat();
        let convert = |(number, to): (Number, Option<Element>)| match (number, to) {
            (_, None) => Ok(number),
            (_, Some(Element::Bool)) => Ok(Number::Whole((number.real() != 0.0).into())),
            (Number::Real(..=-1.0), Some(to)) if to.is_unsigned() && self.program.profile.is_model_6() => {
                Err(Undefined)
            }
            (Number::Real(..0.0), Some(to)) if to.is_unsigned() => Ok(Number::Whole(0)),
            (_, Some(scalar)) => self.fit(scalar, number),
        };
        numbers.into_iter().cycle().zip(ty.components()).map(convert).collect()
    }

    /// Wraps an integer, and checks that a float is exact. Direct3D 9's integers are floats.
    fn fit(&self, scalar: Element, number: Number) -> Result<Number> {
        match scalar {
            _ if !number.real().is_finite() => Err(Undefined),
            Element::Half => within(number.real(), HALF_BITS).map(Number::Real),
            Element::Float | Element::Double => exact(number.real()).map(Number::Real),
            Element::Int if self.program.profile.is_direct3d9() => {
                exact(number.real()).map(|_| Number::Whole(number.whole()))
            }
            _ => Ok(Number::Whole(wrapped(number.whole(), scalar.bits(), scalar.is_unsigned()))),
        }
    }

    /// Copies in, runs the body, and copies out from left to right.
    fn call(&mut self, function: usize, arguments: &'a [Expression]) -> Result<Vec<Number>> {
        let function = &self.program.functions[function];
        let (mut values, mut returns) = (Vec::new(), Vec::new());
        for ((direction, parameter), argument) in function.parameters.iter().zip(arguments) {
            let is_unset = *direction == Direction::Out;
            values.push(if is_unset { vec![Number::Unset; parameter.ty.size()] } else { self.value(argument)? });
            if *direction != Direction::In {
                returns.push((parameter, self.address(argument)?));
            }
        }
        function.parameters.iter().zip(values).for_each(|((_, parameter), value)| self.bind(parameter, value));
        let result = if let Flow::Return(result) = self.block(&function.body)? { result } else { Vec::new() };
        for (parameter, cells) in returns {
            let value = self.cells[self.homes[parameter.name.as_str()]..][..cells.len()].to_vec();
            if value.contains(&Number::Unset) {
                return Err(Undefined);
            }
            self.store(&cells, &value);
        }
        if result.len() == function.result.size() { Ok(result) } else { Err(Undefined) }
    }
}
