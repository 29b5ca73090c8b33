//! What every part of selection shares: the code so far, and the way from an IR value to a machine source or a
//! register.

use hlslc_base::IdVec;
use hlslc_bytecode::Lane;
use hlslc_bytecode::dxbc::{Opcode, RegisterKind, ResourceForm, Test};
use hlslc_interface::{Binding, Placement, Signature, VaryingRegister};
use hlslc_ir::{ArrayId, Function, Liveness, Marks, Op, Phase, Rules, Value};
use hlslc_machine::{Argument, Kind, Modifier, RegisterId, Role, Selection, Source};
use hlslc_target::{Model, Stage};

use crate::machine::{Dxbc, Instruction, Register, Subscript};

/// For each array that is used: its `x#`, or for a table its first row in the immediate constant buffer.
pub type Arrays = IdVec<ArrayId, Option<u32>>;

/// The register file from which a phase reads a signature.
pub fn input_kind(stage: Stage, phase: Phase, signature: Signature) -> RegisterKind {
    match signature {
        Signature::PatchConstant => RegisterKind::PatchConstant,
        Signature::Output => RegisterKind::OutputControlPoint,
        Signature::Input if stage == Stage::Domain || phase != Phase::Main => RegisterKind::InputControlPoint,
        Signature::Input => RegisterKind::Input,
    }
}

pub(super) struct Context<'a> {
    pub placement: &'a Placement<'a>,
    pub function: &'a Function,
    pub phase: Phase,
    pub liveness: &'a Liveness,
    pub rules: Rules,
    pub arrays: &'a Arrays,
    pub out: Selection<'a, Dxbc>,
    /// The earliest store that has its instruction, or is a part of a later one's.
    pub stored: Value,
}

impl Context<'_> {
    pub fn model(&self) -> Model {
        self.placement.interface.profile.model
    }

    /// The bits of a 32-bit value, with no modifier.
    pub fn source(&mut self, value: Value) -> Source {
        let (function, value) = (self.function, self.same_bits(value));
        let instruction = &function[value];
        match instruction.op {
            Op::Constant => Source::Literal(instruction.bits()),
            Op::Undefined => Source::Literal(0),
            Op::Input | Op::Uniform | Op::LoadTable => self.register_source(value),
            Op::Extract if function[function.operand(value, 0)].op == Op::Undefined => Source::Literal(0),
            Op::Extract => self.out.extract(function.operand(value, 0), instruction.component()),
            Op::LowWord => self.halves(function.operand(value, 0))[0],
            Op::HighWord => self.halves(function.operand(value, 0))[1],
            _ => self.out.scalar(value).into(),
        }
    }

    /// The bits of a double, with no modifier.
    pub fn halves(&mut self, value: Value) -> [Source; 2] {
        let value = self.same_bits(value);
        match self.function.matches(value, Op::Join) {
            Some(halves) => halves.map(|half| self.source(half)),
            None if self.function[value].op == Op::Undefined => [Source::Literal(0); 2],
            None => [0, 1].map(|half| self.out.scalar(value).plus(half).into()),
        }
    }

    /// A double for an operand that takes float modifiers.
    pub fn double(&mut self, value: Value) -> [Source; 2] {
        let (inner, modifier) = self.peel(value);
        let mut halves = self.halves(inner);
        // Half of a double cannot fold a modifier in, as a whole literal has.
        if modifier != Modifier::None
            && let Some(parts) = self.function.matches::<2>(self.same_bits(inner), Op::Join)
        {
            for (half, part) in halves.iter_mut().zip(parts).filter(|(half, _)| matches!(half, Source::Literal(_))) {
                *half = self.out.scalar(part).into();
            }
        }
        halves.map(|half| half.with_modifier(modifier))
    }

    /// A value without the operations around it that change no bit.
    fn same_bits(&self, mut value: Value) -> Value {
        while matches!(self.function[value].op, Op::Bitcast | Op::Precise | Op::NonUniform) {
            value = self.function.operand(value, 0);
        }
        value
    }

    /// A float or double without the negation and absolute value around it, and the modifier that stands for them.
    pub fn peel(&self, mut value: Value) -> (Value, Modifier) {
        let (mut is_negated, mut is_absolute) = (false, false);
        while let op @ (Op::FNeg | Op::FAbs) = self.function[value].op {
            is_negated ^= op == Op::FNeg && !is_absolute;
            is_absolute |= op == Op::FAbs;
            value = self.function.operand(value, 0);
        }
        let modifier = if is_absolute { Modifier::Absolute } else { Modifier::None };
        (value, if is_negated { modifier.negated() } else { modifier })
    }

    /// A 32-bit value for an operand that takes float modifiers.
    #[inline]
    pub fn float(&mut self, value: Value) -> Source {
        let (inner, modifier) = self.peel(value);
        self.source(inner).with_modifier(modifier)
    }

    /// An integer for an operand that can negate it.
    pub fn integer(&mut self, value: Value) -> Source {
        let function = self.function;
        let is = |value: Value, bits: u32| function.constant(value) == Some(bits);
        let negated = match (function[value].op, function.operands(value)) {
            (Op::INeg, &[inner]) => inner,
            // True is -1.
            (Op::Select, &[truth, one, zero]) if is(one, 1) && is(zero, 0) => truth,
            _ => return self.source(value),
        };
        self.source(negated).with_modifier(Modifier::Negate)
    }

    /// What to test in place of a bool.
    pub fn condition(&mut self, value: Value) -> (Source, Test) {
        let function = self.function;
        let (tested, is_inverted) = match (function[value].op, function.operands(value)) {
            (Op::Not, &[inner]) => (inner, true),
            (op @ (Op::IEq | Op::INe), &[inner, zero]) if function.constant(zero) == Some(0) => (inner, op == Op::IEq),
            _ => (value, false),
        };
        (self.source(tested), if is_inverted { Test::Zero } else { Test::NonZero })
    }

    pub fn vector(&mut self, role: Role, values: &[Value]) -> Argument {
        Argument::new(role, values.iter().map(|&value| self.float(value)))
    }

    /// `base + index`. Only a temporary can index a register.
    pub fn subscript(&mut self, base: u32, index: Value) -> Subscript {
        if let Some(index) = self.function.constant(index) {
            return base.wrapping_add(index).into();
        }
        let (variable, offset) = match self.function.split_offset(index) {
            (variable, offset) if offset < u32::from(u16::MAX) => (variable, offset),
            _ => (index, 0),
        };
        let relative = self.source(variable).scalar().unwrap_or_else(|| self.out.scalar(variable));
        Subscript { offset: base + offset, relative: Some(relative) }
    }

    /// Computes a demanded value that [`source`](Self::source) reads from elsewhere.
    pub fn move_to_temporary(&mut self, value: Value) {
        let instruction = Instruction::new(Kind::Packable, Opcode::Mov).giving(self.out.scalar(value));
        let source = self.source(value);
        self.out.push(instruction, [Argument::single(Role::Lanewise, source)]);
    }

    pub fn register_source(&mut self, load: Value) -> Source {
        let (register, lane) = self.operand(load);
        Source::Register(register, lane, Modifier::None)
    }

    /// The register and lane that an `Input`, `Uniform`, `Output`, `Instance` or array access names.
    pub fn operand(&mut self, value: Value) -> (RegisterId, Lane) {
        let (instruction, operands) = (&self.function[value], self.function.operands(value));
        let (register, lane) = match instruction.op {
            Op::Input | Op::Output => self.varying(value),
            Op::Uniform => {
                let mut register = self.object(operands[0]);
                register.subscripts.push(self.subscript(instruction.word() / 4, operands[1]));
                (register, instruction.word() as usize)
            }
            Op::Instance => {
                let slot = self.subscript(self.placement.slot(instruction.pointer()), operands[0]);
                (Register::new(RegisterKind::This, &[slot]), instruction.instance_field() as usize)
            }
            op => {
                let number = self.arrays[instruction.array()].expect("live arrays are numbered");
                let register = match op {
                    Op::LoadTable => {
                        Register::new(RegisterKind::ImmediateConstantBuffer, &[self.subscript(number, operands[0])])
                    }
                    _ => Register::new(RegisterKind::IndexableTemp, &[number.into(), self.subscript(0, operands[0])]),
                };
                (register, instruction.column().into())
            }
        };
        (self.out.intern(register), Lane::new(lane))
    }

    fn varying(&mut self, value: Value) -> (Register, usize) {
        let (instruction, operands) = (&self.function[value], self.function.operands(value));
        let place = instruction.varying();
        let varying = self.placement.rows(place.signature)[place.varying];
        let register = match varying.register {
            VaryingRegister::Special => {
                Register::new(RegisterKind::special(varying.system_value, place.signature), &[])
            }
            VaryingRegister::Numbered { index, .. } if instruction.op == Op::Output => {
                Register::new(RegisterKind::Output, &[self.subscript(index, operands[0])])
            }
            VaryingRegister::Numbered { index, .. } => {
                let row = self.subscript(index, operands[1]);
                let kind = input_kind(self.placement.interface.profile.stage, self.phase, place.signature);
                match (self.placement.interface.profile.stage, kind) {
                    (Stage::Vertex | Stage::Pixel | Stage::Library, _) | (_, RegisterKind::PatchConstant) => {
                        Register::new(kind, &[row])
                    }
                    _ => Register::new(kind, &[self.subscript(0, operands[0]), row]),
                }
            }
            VaryingRegister::Unassigned => unreachable!("signatures are packed before selection"),
        };
        let register = Register { precision: varying.precision, system_value: varying.system_value, ..register };
        (register, usize::from(varying.first_lane() + place.component))
    }

    /// The register of an `Object` or a `Shared`.
    pub fn object(&mut self, object: Value) -> Register {
        let instruction = &self.function[object];
        if instruction.op == Op::Shared {
            return Register::new(RegisterKind::Shared, &[(instruction.shared().index() as u32).into()]);
        }
        let resource = &self.placement.interface.resources[instruction.resource()];
        let binding = if instruction.marks.contains(Marks::OF_INSTANCE) {
            Binding { register: 0, range: 0 }
        } else {
            self.placement.bindings[instruction.resource()].expect("live resources are bound")
        };
        let (kind, slot) =
            (resource.kind.class().into(), self.subscript(binding.register, self.function.operand(object, 0)));
        if self.model() < Model::V5_1 {
            return Register::new(kind, &[slot]);
        }
        let non_uniform = instruction.marks.contains(Marks::NON_UNIFORM);
        Register { non_uniform, ..Register::new(kind, &[binding.range.into(), slot]) }
    }

    /// What an object holds.
    pub fn form(&self, object: Value) -> ResourceForm {
        let instruction = &self.function[object];
        match instruction.op {
            Op::Shared => match self.function.storage.shared[instruction.shared()].stride {
                0 => ResourceForm::RAW,
                stride => ResourceForm::structured(stride),
            },
            _ => ResourceForm::of(&self.placement.interface.resources[instruction.resource()]),
        }
    }

    /// The form that an instruction which reads `object` repeats, if it does.
    pub fn repeated_form(&self, object: Value) -> Option<ResourceForm> {
        if self.model() == Model::V5_0 && self.function[object].op == Op::Object {
            Some(self.form(object))
        } else {
            None
        }
    }

    pub fn register_argument(&mut self, role: Role, register: Register) -> Argument {
        Argument::single(role, self.out.lane_of(register, Lane::X))
    }
}
