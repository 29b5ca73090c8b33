//! Reads sources and writes destinations.

use std::collections::BTreeMap;

use hlslc_base::source::Location;
use hlslc_bytecode::d3d9::{
    Conversion, Destination, Level9, Register, RegisterFile, Relative, ResultFlags, Shader, Source, SourceModifier,
};
use hlslc_bytecode::{Lane, Result, WriteMask, present};
use hlslc_interface::{ComponentType, Row, Signature, VaryingId};
use hlslc_ir::{Array, ArrayCell, ArrayId, Builder, Function, Op, Rules, Slot, Slots, Type, Value, VaryingComponent};

use super::links::{Links, ROW_WORDS, Span};
use super::varyings::{Port, replaces_depth};

pub(super) type Vector = [Value; 4];

pub(super) const LOOP_COUNTER: Register = RegisterFile::LoopCounter.at(0);

pub(super) struct Registers<'a> {
    pub shader: &'a Shader,
    pub links: &'a Links,
    pub builder: Builder,
    pub slots: Slots,
    /// The first slot of each register that the shader writes, and the lanes that it writes.
    homes: BTreeMap<Register, (Slot, WriteMask)>,
    /// The `def` registers, once something indexes them.
    table: Option<ArrayId>,
    /// The count of instructions, and the output that it goes to.
    executed: Option<(Slot, VaryingId)>,
}

impl<'a> Registers<'a> {
    pub fn new(shader: &'a Shader, links: &'a Links, rules: Rules, executed: Option<VaryingId>) -> Self {
        let (mut builder, mut slots, mut homes) =
            (Builder::new(rules, 8 * shader.instructions.len()), Slots::default(), BTreeMap::new());
        let (zero, counter) = (builder.float(0.0), Destination::whole(LOOP_COUNTER));
        let written = || shader.instructions.iter().filter_map(|it| it.written());
        let depth =
            shader.instructions.iter().find(|it| replaces_depth(it)).map(|_| Destination::whole(Register::DEPTH));
        let indexes_outputs = written().any(|it| it.relative.is_some());
        let indexed = if indexes_outputs { &links.outputs[..] } else { &[] };
        let outputs = indexed.iter().map(|it| Destination::new(it.register, it.lanes));
        for written in written().chain([counter]).chain(depth).chain(outputs) {
            let (_, lanes) =
                homes.entry(written.register).or_insert_with(|| (slots.allocate([zero; 4]), WriteMask::NONE));
            *lanes = *lanes | written.mask;
        }
        let executed = executed.map(|row| (slots.allocate([builder.zero()]), row));
        Self { shader, links, builder, slots, homes, table: None, executed }
    }

    pub fn count_instruction(&mut self) {
        if let Some((slot, _)) = self.executed {
            self.slots.set(slot, self.builder.binary_with(Op::IAdd, self.slots.get(slot), 1));
        }
    }

    /// Writes the outputs.
    pub fn finish(mut self) -> Function {
        for &Port { register, lanes, row } in &self.links.outputs {
            let is_combined = self.shader.version.is_combiner() && register.file == RegisterFile::Color;
            let source = if is_combined { RegisterFile::Temporary.at(0) } else { register };
            let Some(&(first, written)) = self.homes.get(&source) else { continue };
            let varying = &self.links.interface.outputs[row];
            for lane in lanes.lanes().filter(|&lane| written.contains(lane)) {
                let Some(component) = Level9::component(Row::stated(varying), lane) else { continue };
                let mut value = self.slots.get(first.plus(lane.index()));
                if register.file == RegisterFile::Attribute || is_combined {
                    value = self.builder.unary(Op::Saturate, value);
                }
                value = match varying.component_type {
                    ComponentType::Float => value,
                    ComponentType::Uint => self.builder.unary(Op::FToU, value),
                    _ => self.builder.unary(Op::FToI, value),
                };
                if component == 0 || !register.is_scalar_output() {
                    let place = VaryingComponent { signature: Signature::Output, varying: row, component };
                    self.builder.output(place, self.builder.zero(), value);
                }
            }
        }
        if let Some((slot, varying)) = self.executed {
            let place = VaryingComponent { signature: Signature::Output, varying, component: 0 };
            self.builder.output(place, self.builder.zero(), self.slots.get(slot));
        }
        self.builder.finish()
    }

    pub fn all_slots(&self) -> Vec<Slot> {
        let lanes = self.homes.values().flat_map(|&(first, _)| (0..4).map(move |lane| first.plus(lane)));
        lanes.chain(self.executed.map(|(slot, _)| slot)).collect()
    }

    pub fn slot(&self, register: Register, lane: Lane) -> Option<Slot> {
        self.homes.get(&register).map(|(first, _)| first.plus(lane.index()))
    }

    /// `op` with a constant on its right.
    pub fn with(&mut self, op: Op, left: Value, right: f32) -> Value {
        let right = self.builder.float(right);
        self.builder.binary(op, left, right)
    }

    pub fn read(&mut self, source: Source) -> Vector {
        let values = Lane::ALL.map(|at| self.lane(source.register, source.relative, source.swizzle.get(at)));
        values.map(|value| self.modify(source.modifier, value, values))
    }

    fn modify(&mut self, modifier: SourceModifier, value: Value, all: Vector) -> Value {
        use SourceModifier as M;
        let value = match modifier {
            M::None | M::Negate => value,
            M::Absolute | M::NegatedAbsolute => self.builder.unary(Op::FAbs, value),
            M::Bias | M::NegatedBias => self.with(Op::FAdd, value, -0.5),
            M::Double | M::NegatedDouble => self.with(Op::FMul, value, 2.0),
            M::Signed | M::NegatedSigned => {
                let doubled = self.with(Op::FMul, value, 2.0);
                self.with(Op::FAdd, doubled, -1.0)
            }
            M::Complement | M::Not => self.with(Op::FAdd, value, -1.0),
            M::DivideByZ => self.builder.binary(Op::FDiv, value, all[2]),
            M::DivideByW => self.builder.binary(Op::FDiv, value, all[3]),
        };
        let is_negated = modifier.name().contains(['-', '!']);
        if is_negated { self.builder.unary(Op::FNeg, value) } else { value }
    }

    fn lane(&mut self, register: Register, relative: Option<Relative>, lane: Lane) -> Value {
        let index = relative.map(|it| self.lane(it.register, None, it.lane));
        match (register.file, index, self.slot(register, lane)) {
            (RegisterFile::Constant | RegisterFile::Integer | RegisterFile::Boolean, ..) => {
                self.constant(register, index, lane)
            }
            (RegisterFile::Input, Some(index), _) => {
                let inputs = self.links.inputs.iter().map(|port| port.register);
                let later = inputs.filter(|it| it.file == register.file && *it > register);
                later.fold(self.input(register, lane), |chosen, other| {
                    let is_this = self.with(Op::FEq, index, (other.number - register.number) as f32);
                    let value = self.input(other, lane);
                    self.builder.select(is_this, value, chosen)
                })
            }
            (.., Some(slot)) => self.slots.get(slot),
            (.., None) => self.input(register, lane),
        }
    }

    /// A lane that nothing declares reads as 0.
    pub fn input(&mut self, register: Register, lane: Lane) -> Value {
        let lane = if register == Register::FACE { Lane::X } else { lane };
        let port = self.links.inputs.iter().find(|port| port.register == register && port.lanes.contains(lane));
        let Some(&Port { row, .. }) = port else { return self.builder.float(0.0) };
        let (varying, zero) = (&self.links.interface.inputs[row], self.builder.zero());
        let Some(component) = Level9::component(Row::stated(varying), lane) else { return self.builder.float(0.0) };
        let place = VaryingComponent { signature: Signature::Input, varying: row, component };
        let ty = if varying.component_type == ComponentType::Float { Type::Float } else { Type::Int };
        let value = self.builder.input(ty, place, zero, zero);
        match register {
            // Direct3D 9 has its pixels' centres on whole numbers.
            Register::PIXEL_POSITION => self.with(Op::FAdd, value, -0.5),
            Register::FACE => {
                let (is_front, [front, back]) =
                    (self.builder.binary(Op::INe, value, zero), [1.0, -1.0].map(|it| self.builder.float(it)));
                self.builder.select(is_front, front, back)
            }
            _ if ty == Type::Int => self.builder.convert(Op::IToF, Type::Float, value),
            _ => value,
        }
    }

    fn constant(&mut self, register: Register, index: Option<Value>, lane: Lane) -> Value {
        let lane = if register.file == RegisterFile::Boolean { Lane::X } else { lane };
        let row = index.map(|index| self.builder.unary(Op::FToI, index));
        if let Some(definition) = self.shader.definitions.iter().rfind(|it| it.register == register) {
            let word = definition.words[lane.index()];
            return match (register.file, row) {
                (RegisterFile::Constant, Some(row)) => self.load_table(register, row, lane),
                (RegisterFile::Constant, None) => self.builder.float(f32::from_bits(word)),
                _ => self.builder.float(word as i32 as f32),
            };
        }
        let offset = |span: &Span| register.number.wrapping_sub(span.first.number);
        let holds =
            |span: &&Span| span.first <= register && span.first.file == register.file && offset(span) < span.count;
        // At level 9 this is the offset of the position, which only undoes a difference of Direct3D 9's.
        let Some(span) = self.links.spans.iter().find(holds) else { return self.builder.float(0.0) };
        if span.is_count && register.file == RegisterFile::Integer && lane != Lane::X {
            return self.builder.float(if lane == Lane::Z { 1.0 } else { 0.0 });
        }
        let (conversion, zero) = (span.conversions[lane.index()], self.builder.zero());
        let word = span.word
            + if register.file == RegisterFile::Boolean {
                offset(span)
            } else {
                ROW_WORDS * offset(span) + lane as u32
            };
        let buffer = self.builder.object(span.buffer, zero);
        let ty = if conversion == Conversion::Float { Type::Float } else { Type::Int };
        let value = self.builder.uniform(ty, buffer, word.wrapping_mul(4), row.unwrap_or(zero));
        match conversion {
            Conversion::Float => value,
            Conversion::Int => self.builder.convert(Op::IToF, Type::Float, value),
            Conversion::Uint => self.builder.convert(Op::UToF, Type::Float, value),
            Conversion::Bool => {
                let (truth, [one, none]) =
                    (self.builder.binary(Op::INe, value, zero), [1.0, 0.0].map(|it| self.builder.float(it)));
                self.builder.select(truth, one, none)
            }
        }
    }

    fn load_table(&mut self, base: Register, row: Value, lane: Lane) -> Value {
        let array = *self.table.get_or_insert_with(|| {
            let floats = self.shader.definitions.iter().filter(|it| it.register.file == RegisterFile::Constant);
            let rows = floats.clone().map(|it| it.register.number + 1).max().unwrap_or(1);
            let mut cells = vec![[0; 4]; rows as usize];
            floats.for_each(|it| cells[it.register.number as usize] = it.words);
            let table = Some(cells.as_flattened().into());
            self.builder.storage_mut().arrays.push(Array { rows, columns: 4, table, location: Location::NONE })
        });
        let row = self.builder.binary_with(Op::IAdd, row, base.number);
        self.builder.load_array(Type::Float, ArrayCell { array, row, column: lane as u8 })
    }

    pub fn write(&mut self, destination: Destination, predicate: Option<Source>, values: Vector) -> Result<()> {
        let predicate = predicate.map(|predicate| self.read(predicate));
        let targets = self.targets(destination);
        for lane in destination.mask.lanes() {
            let mut value = values[lane.index()];
            if destination.shift != 0 {
                value = self.with(Op::FMul, value, 2.0_f32.powi(destination.shift.into()));
            }
            if destination.flags.contains(ResultFlags::SATURATE) {
                value = self.builder.unary(Op::Saturate, value);
            }
            let holds = predicate.map(|predicate| self.with(Op::FNe, predicate[lane.index()], 0.0));
            for &(register, is_named) in &targets {
                let slot = present(self.slot(register, lane), "a register is not writable")?;
                let conditions = holds.into_iter().chain(is_named);
                let old = self.slots.get(slot);
                self.slots.set(slot, conditions.fold(value, |new, it| self.builder.select(it, new, old)));
            }
        }
        Ok(())
    }

    /// The registers that a destination may be. If it is indexed, each comes with whether it is the one.
    fn targets(&mut self, Destination { register, relative, .. }: Destination) -> Vec<(Register, Option<Value>)> {
        let Some(relative) = relative else { return vec![(register, None)] };
        let index = self.lane(relative.register, None, relative.lane);
        let all: Vec<Register> = self.homes.keys().copied().filter(|it| it.file == register.file).collect();
        let target = |it: Register| (it, Some(self.with(Op::FEq, index, it.number as f32 - register.number as f32)));
        all.into_iter().map(target).collect()
    }
}

pub(super) fn subtract(builder: &mut Builder, a: Value, b: Value) -> Value {
    let negated = builder.unary(Op::FNeg, b);
    builder.binary(Op::FAdd, a, negated)
}
