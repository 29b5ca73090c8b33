//! The only way to make a function. Each request is folded, simplified and numbered before anything is emitted.

use std::ops::Deref;

use hlslc_base::id::{IdVec, Pool};
use hlslc_diagnostics::Diagnostic;
use hlslc_interface::{PointerId, ResourceId};
use smallvec::SmallVec;

use super::measure::Measures;
use super::memory::{Found, Writes};
use super::nesting::Nesting;
use super::numbering::Numbering;
use crate::analysis::Range;
use crate::evaluate::{TRUE, float_bits};
use crate::function::{
    Access, ArrayId, Contents, Function, InstanceField, Instruction, LoopSite, Marks, Origin, Rules, SharedId, Storage,
    Value, VaryingComponent,
};
use crate::op::Op;
use crate::types::Type;

/// A scalar of a raw or structured buffer, or of shared memory.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub object: Value,
    /// The constant 0 for raw memory.
    pub element: Value,
    /// In bytes.
    pub offset: Value,
    /// Bytes on from `offset`. The lanes of one vector share their offset and count from 0.
    pub bytes: u32,
}

/// One value of an [`Array`](crate::Array).
#[derive(Clone, Copy, Debug)]
pub struct ArrayCell {
    pub array: ArrayId,
    pub row: Value,
    pub column: u8,
}

/// Gives a value that does what a request would, if it knows a simpler one. It may make requests of its own.
pub(super) type Rewrite = fn(&mut Builder, Instruction, &[Value]) -> Option<Value>;

/// Dereferences to the function so far.
///
/// After a jump the builder has *diverged* until the next region or `end`: it emits nothing, and requests that
/// would need an instruction give an undefined value.
pub struct Builder {
    function: Function,
    numbering: Numbering,
    nesting: Nesting,
    writes: Writes,
    pub(super) measures: Measures,
    rewrite: Rewrite,
    /// Of what is emitted next.
    pub origin: Origin,
    /// The marks of the arithmetic that is emitted next.
    pub marks: Marks,
    /// Those of the loads, which the arithmetic of their addresses does not share.
    pub load_marks: Marks,
}

impl Deref for Builder {
    type Target = Function;

    fn deref(&self) -> &Function {
        &self.function
    }
}

impl Builder {
    pub(super) fn rewriting(rewrite: Rewrite, rules: Rules, capacity: usize) -> Self {
        let mut builder = Self::unstarted(rewrite, rules, capacity);
        builder.int(0);
        builder
    }

    /// Gives the builder, and leaves one that has cost nothing and is only good for replacing.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::unstarted(self.rewrite, self.rules, 0))
    }

    fn unstarted(rewrite: Rewrite, rules: Rules, capacity: usize) -> Self {
        let function = Function {
            instructions: IdVec::with_capacity(capacity),
            operands: Pool::with_capacity(2 * capacity),
            origins: IdVec::with_capacity(capacity),
            rules,
            ..Function::default()
        };
        Self {
            function,
            numbering: Numbering::with_capacity(capacity),
            nesting: Nesting::default(),
            writes: Writes::default(),
            measures: Measures::with_capacity(capacity),
            rewrite,
            origin: Origin::default(),
            marks: Marks::empty(),
            load_marks: Marks::empty(),
        }
    }

    /// Ends the function, with a `return` if the end is reachable.
    pub fn finish(mut self) -> Function {
        debug_assert_eq!(self.depth(), 0);
        self.ret();
        self.function
    }

    pub fn storage_mut(&mut self) -> &mut Storage {
        &mut self.function.storage
    }

    /// Reports `diagnostic` if `value` turns out to be live.
    pub fn defer(&mut self, value: Value, diagnostic: Diagnostic) {
        if self.is_reachable() {
            self.function.deferred.push((value, diagnostic));
        }
    }

    /// An undefined value of its own, which reports `diagnostic` if it turns out to be live.
    pub fn faulty(&mut self, ty: Type, diagnostic: Diagnostic) -> Value {
        let value = self.distinct_undefined(ty);
        self.defer(value, diagnostic);
        value
    }

    /// An undefined value that no other request gives.
    pub fn distinct_undefined(&mut self, ty: Type) -> Value {
        let serial = self.size() as u32;
        self.emit(Instruction::new(Op::Undefined, ty).with_serial(serial), &[])
    }

    pub fn allows(&self, rules: Rules) -> bool {
        self.rules >= rules && !self.marks.contains(Marks::PRECISE)
    }

    /// The integer 0, which is every function's first instruction.
    #[inline]
    pub const fn zero(&self) -> Value {
        Value::new(0)
    }

    /// A constant of any scalar type, from its bits.
    #[inline]
    pub fn bits(&mut self, ty: Type, bits: u64) -> Value {
        if ty.size() == 8 {
            return self.wide_bits(ty, bits);
        }
        self.number(free(Instruction::new(Op::Constant, ty).with_bits((bits & ty.ones()) as u32)), &[])
    }

    /// A constant of 64 bits is two words joined, and must measure no more than any other constant.
    #[cold]
    fn wide_bits(&mut self, ty: Type, bits: u64) -> Value {
        let halves = [self.int(bits as u32), self.int((bits >> 32) as u32)];
        let joined = self.number(free(Instruction::new(Op::Join, ty)), &halves);
        self.measures.make_leaf(joined);
        joined
    }

    pub fn int(&mut self, bits: u32) -> Value {
        self.bits(Type::Int, bits.into())
    }

    pub fn float(&mut self, number: f32) -> Value {
        self.bits(Type::Float, number.to_bits().into())
    }

    /// A float constant of any width.
    pub fn real(&mut self, ty: Type, number: f64) -> Value {
        match ty {
            Type::Double | Type::Half => self.bits(ty, float_bits(ty, number)),
            _ => self.float(number as f32),
        }
    }

    pub fn bool(&mut self, truth: bool) -> Value {
        self.bits(Type::Bool, if truth { TRUE.into() } else { 0 })
    }

    pub fn undefined(&mut self, ty: Type) -> Value {
        self.number(free(Instruction::new(Op::Undefined, ty)), &[])
    }

    /// Zero of a type that has one, and else an undefined value.
    pub fn zero_of(&mut self, ty: Type) -> Value {
        if ty == Type::Object { self.undefined(ty) } else { self.bits(ty, 0) }
    }

    /// A value that a valid run never uses. What is computed from it is poison too, and a choice avoids it.
    pub fn poison(&mut self, ty: Type) -> Value {
        self.function.contents |= Contents::POISON;
        self.emit_unsimplified(Instruction::new(Op::Undefined, ty).with_poison(true), &[])
    }

    /// An operation whose type follows from its row, or else is that of its last operand.
    #[inline]
    pub fn apply(&mut self, op: Op, operands: &[Value]) -> Value {
        let ty = op.result().usual_type().unwrap_or_else(|| self[operands[operands.len() - 1]].ty);
        self.emit(Instruction::new(op, ty).with_marks(self.marks), operands)
    }

    #[inline]
    pub fn unary(&mut self, op: Op, operand: Value) -> Value {
        self.apply(op, &[operand])
    }

    #[inline]
    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        self.apply(op, &[left, right])
    }

    /// `op` with an `Int` constant on its right.
    pub fn binary_with(&mut self, op: Op, left: Value, right: u32) -> Value {
        let right = self.int(right);
        self.binary(op, left, right)
    }

    /// A one-operand operation whose result has another type.
    pub fn convert(&mut self, op: Op, ty: Type, operand: Value) -> Value {
        self.emit(Instruction::new(op, ty).with_marks(self.marks), &[operand])
    }

    /// The same number at the width of `ty`, or itself. An integer that grows keeps its sign if it `is_signed`.
    #[inline]
    pub fn resize(&mut self, value: Value, ty: Type, is_signed: bool) -> Value {
        match self[value].ty {
            from if from.size() == ty.size() => value,
            from if from.is_float() => self.convert(Op::FConvert, ty, value),
            _ => self.convert(if is_signed { Op::IConvert } else { Op::UConvert }, ty, value),
        }
    }

    /// A number of 64 bits from its low word and its high one.
    pub fn join(&mut self, ty: Type, words: [Value; 2]) -> Value {
        self.emit(Instruction::new(Op::Join, ty), &words)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.apply(Op::Select, &[condition, if_true, if_false])
    }

    /// The dot product of one to four floats on each side.
    pub fn dot(&mut self, left: &[Value], right: &[Value]) -> Value {
        let operands: SmallVec<[Value; 8]> = left.iter().chain(right).copied().collect();
        self.apply(if left.len() == 1 { Op::FMul } else { Op::Dot }, &operands)
    }

    /// The size of a signed integer.
    pub fn integer_abs(&mut self, operand: Value) -> Value {
        if self[operand].ty == Type::Int && Range::of(self, operand).is_natural() {
            return operand;
        }
        let negated = self.unary(Op::INeg, operand);
        self.binary(Op::IMax, operand, negated)
    }

    /// The signed form of `UDiv` or `URem`, which Direct3D lacks.
    pub fn signed_division(&mut self, op: Op, dividend: Value, divisor: Value) -> Value {
        let sizes = [self.integer_abs(dividend), self.integer_abs(divisor)];
        let size = self.apply(op, &sizes);
        let sign = match op {
            Op::UDiv if !Range::of(self, divisor).is_natural() => self.binary(Op::Xor, dividend, divisor),
            _ => dividend,
        };
        let is_negative = self.binary(Op::ILt, sign, self.zero());
        let negated = self.unary(Op::INeg, size);
        self.select(is_negative, negated, size)
    }

    /// An integer or float from a signature. `vertex` and `row` are [`zero`](Self::zero) where nothing is indexed.
    pub fn input(&mut self, ty: Type, component: VaryingComponent, vertex: Value, row: Value) -> Value {
        self.emit(Instruction::new(Op::Input, ty).with_varying(component), &[vertex, row])
    }

    pub fn output(&mut self, component: VaryingComponent, row: Value, value: Value) {
        self.emit(Instruction::of(Op::Output).with_varying(component), &[row, value]);
    }

    /// Element `index` of a resource; [`zero`](Self::zero) if it is no array.
    pub fn object(&mut self, resource: ResourceId, index: Value) -> Value {
        self.emit(Instruction::of(Op::Object).with_resource(resource), &[index])
    }

    /// A field of what is bound to an element of an interface pointer.
    pub fn instance(&mut self, pointer: PointerId, element: Value, field: InstanceField) -> Value {
        self.emit(Instruction::of(Op::Instance).with_pointer(pointer).with_instance_field(field), &[element])
    }

    /// A ray query that no other request gives.
    #[cold]
    pub fn new_query(&mut self, flags: u32) -> Value {
        let serial = self.int(self.size() as u32);
        self.emit(Instruction::of(Op::NewQuery).with_bits(flags), &[serial])
    }

    pub fn shared(&mut self, shared: SharedId) -> Value {
        self.emit(Instruction::of(Op::Shared).with_shared(shared), &[])
    }

    /// The number at byte `offset + 16 * row` of a constant buffer. `offset` lies inside the variable that is read.
    pub fn uniform(&mut self, ty: Type, buffer: Value, offset: u32, row: Value) -> Value {
        self.emit(Instruction::new(Op::Uniform, ty).with_offset(offset).with_marks(self.load_marks), &[buffer, row])
    }

    /// A bool, integer or float from an array or a constant table.
    pub fn load_array(&mut self, ty: Type, cell: ArrayCell) -> Value {
        let op = if self.storage.arrays[cell.array].table.is_some() { Op::LoadTable } else { Op::LoadArray };
        let load = Instruction::new(op, ty).with_array(cell.array).with_column(cell.column);
        self.emit(load.with_marks(self.load_marks), &[cell.row])
    }

    pub fn store_array(&mut self, cell: ArrayCell, value: Value) {
        self.emit(Instruction::of(Op::StoreArray).with_array(cell.array).with_column(cell.column), &[cell.row, value]);
    }

    /// An integer or float, by `LoadBuffer`, `LoadMemory` or `BufferStatus`.
    pub fn load(&mut self, op: Op, ty: Type, address: Address) -> Value {
        let Address { object, element, offset, bytes } = address;
        self.emit(Instruction::new(op, ty).with_offset(bytes).with_marks(self.load_marks), &[object, element, offset])
    }

    pub fn store(&mut self, address: Address, value: Value) {
        let Address { object, element, offset, bytes } = address;
        self.emit(Instruction::of(Op::StoreMemory).with_offset(bytes), &[object, element, offset, value]);
    }

    pub fn access(&mut self, instruction: Instruction, access: &Access<'_>) -> Value {
        let (shape, operands) = access.pack();
        self.emit(instruction.with_shape(shape), &operands)
    }

    pub fn extract(&mut self, ty: Type, tuple: Value, component: u32) -> Value {
        self.emit(Instruction::new(Op::Extract, ty).with_component(component).with_marks(self.load_marks), &[tuple])
    }

    /// Requests any instruction but a [control](Op::is_control) one.
    pub fn emit(&mut self, mut instruction: Instruction, operands: &[Value]) -> Value {
        instruction.marks.remove(Marks::FREE);
        (self.rewrite)(self, instruction, operands).unwrap_or_else(|| self.emit_unsimplified(instruction, operands))
    }

    #[cold]
    pub(super) fn emit_verbatim(&mut self, instruction: Instruction, operands: &[Value]) -> Value {
        if self.would_be_free(instruction.op, operands) {
            self.append(free(instruction), operands)
        } else if self.is_reachable() {
            self.function.contents |= Contents::of(instruction.op);
            self.append(instruction, operands)
        } else {
            self.undefined(instruction.ty)
        }
    }

    pub(super) fn emit_unsimplified(&mut self, instruction: Instruction, operands: &[Value]) -> Value {
        if self.would_be_free(instruction.op, operands) {
            return self.number(free(instruction), operands);
        }
        if !self.is_reachable() {
            return self.undefined(instruction.ty);
        }
        self.function.contents |= Contents::of(instruction.op);
        debug_assert!(!instruction.op.is_control(), "control instructions have their own methods");
        if instruction.op.writes() {
            let write = self.append(instruction, operands);
            if instruction.op.clobbers() {
                self.writes.0.push(write);
            }
            write
        } else if instruction.op.reads() {
            match self.writes.search(&self.function, &self.numbering, &instruction, operands) {
                Found::Stored(value) => value,
                Found::UnchangedSince(write) => self.number_since(write, instruction, operands),
            }
        } else if instruction.op.is_convergent() {
            self.number_since(self.same_lanes_since(), instruction, operands)
        } else {
            self.number(instruction, operands)
        }
    }

    /// An instruction from which on no lane has come or gone.
    #[cold]
    fn same_lanes_since(&self) -> Value {
        /// How far back it looks, which makes the cost a constant.
        const REACH: usize = 64;
        let recent = self.values().rev().take(REACH);
        recent
            .take_while(|&it| !self[it].op.is_control() && self[it].op != Op::Discard)
            .last()
            .unwrap_or(self.body().end)
    }

    fn number(&mut self, instruction: Instruction, operands: &[Value]) -> Value {
        self.number_since(self.zero(), instruction, operands)
    }

    /// An equal visible instruction from `earliest` on, or else a new one.
    #[inline]
    fn number_since(&mut self, earliest: Value, instruction: Instruction, operands: &[Value]) -> Value {
        match self.numbering.find_or_reserve(&self.function, earliest, &instruction, operands) {
            Some(existing) => existing,
            None => self.append(instruction, operands),
        }
    }

    #[inline]
    fn append(&mut self, instruction: Instruction, operands: &[Value]) -> Value {
        let (value, pool) = (self.function.instructions.push(instruction), &mut self.function.operands);
        // With the length known, the commonest copies need no call.
        self.function.instructions[value].operands = match *operands {
            [] => pool.add([]),
            [a] => pool.add([a]),
            [a, b] => pool.add([a, b]),
            _ => pool.add(operands.iter().copied()),
        };
        self.function.origins.push(self.origin);
        self.measures.record(operands);
        self.numbering.record(value, instruction.is_free());
        value
    }

    pub fn is_reachable(&self) -> bool {
        !self.nesting.diverged
    }

    pub fn is_visible(&self, value: Value) -> bool {
        self.numbering.is_visible(value)
    }

    /// What a bool is here, if it is a constant or an `if` around this place has tested it.
    pub fn truth(&self, condition: Value) -> Option<bool> {
        let tested = || self.nesting.branches().find(|&(branch, _)| self.operand(branch, 0) == condition);
        self.constant(condition).map(|bits| bits != 0).or_else(|| tested().map(|(_, is_first)| is_first))
    }

    /// How many constructs are open.
    pub fn depth(&self) -> usize {
        self.nesting.depth()
    }

    /// Whether an `if` is among the nearest open constructs.
    pub fn is_in_branch(&self) -> bool {
        self.nesting.branches().next().is_some()
    }

    /// Ends the shader.
    pub fn ret(&mut self) {
        if self.is_reachable() {
            self.append(Instruction::of(Op::Return), &[]);
            self.nesting.diverged = true;
        }
    }

    /// Opens a construct and, unless it is a switch, its first region.
    pub(crate) fn begin(&mut self, opener: Instruction, operands: &[Value]) -> Value {
        debug_assert!(self.is_reachable(), "a construct in unreachable code");
        let (op, construct) = (opener.op, self.append(opener, operands));
        self.nesting.open(construct, op, self.numbering.mark());
        if op == Op::Loop {
            self.writes.0.push(construct);
            self.function.loops.push((construct, None));
        }
        construct
    }

    /// Gives the loop that has just begun its site.
    pub fn set_loop_site(&mut self, site: Option<LoopSite>) {
        self.function.loops.last_mut().expect("a loop has begun").1 = site;
    }

    /// Starts the innermost construct's next region, or with `End` closes it.
    pub(crate) fn next_marker(&mut self, marker: Instruction, operands: &[Value]) {
        let value = self.append(marker, operands);
        let (previous, mark) = self.nesting.advance(value);
        self.function.instructions[previous] = self[previous].with_next_marker(value);
        self.numbering.hide_since(mark);
    }

    pub(crate) fn jump(&mut self, op: Op, construct: Value) {
        let (edge, is_far) = self.nesting.jump(op, construct);
        self.function.contents.set(Contents::FAR_EXIT, is_far || self.contents.contains(Contents::FAR_EXIT));
        self.append(Instruction::of(op).with_edge(edge as usize), &[construct]);
    }

    /// Closes the innermost construct. A scope whose one exit is at its end leaves nothing behind.
    pub(crate) fn end(&mut self) {
        let (construct, exits) = self.nesting.innermost();
        let last = self.values().rev().find(|&value| !self[value].is_free()).unwrap_or(construct);
        let op = self[construct].op;
        let is_needless = op == Op::Scope && exits == 1 && self.matches(last, Op::Exit) == Some([construct]);
        if is_needless && self.rules != Rules::Verbatim {
            for marker in [construct, last] {
                self.function.instructions[marker] = Instruction::of(Op::Nop);
            }
        } else {
            self.next_marker(Instruction::of(Op::End).with_exits(exits), &[construct]);
            self.function.contents |= Contents::of(op);
        }
        self.nesting.close();
    }

    /// The value after `construct`, which has just ended, given one for each of its exits.
    pub(crate) fn phi(&mut self, construct: Value, vector: u32, arguments: &[Value]) -> Value {
        if self.rules == Rules::Verbatim {
            return self.append(Instruction::new(Op::Phi, self[arguments[0]].ty).with_vector(vector), arguments);
        }
        let mut defined = arguments.iter().filter(|&&value| !self.is_arbitrary(value));
        let Some(&first) = defined.next() else { return arguments[0] };
        if self.numbering.is_visible(first) && defined.all(|&other| other == first) {
            return first;
        }
        if let (Some([condition]), &[if_true, if_false]) = (self.matches(construct, Op::If), arguments)
            && self[first].ty == Type::Bool
            && (self.constant(if_true), self.constant(if_false)) == (Some(TRUE), Some(0))
        {
            return condition;
        }
        self.append(Instruction::new(Op::Phi, self[first].ty).with_vector(vector), arguments)
    }

    /// A parameter of the loop that has just begun.
    pub(crate) fn parameter(&mut self, vector: u32, first: Value) -> Value {
        self.append(Instruction::new(Op::Param, self[first].ty).with_vector(vector), &[first])
    }

    /// Gives a parameter the values that its loop's `continue`s carry.
    pub(crate) fn complete_parameter(&mut self, parameter: Value, carried: impl Iterator<Item = Value>) {
        let first = self.operand(parameter, 0);
        self.function.instructions[parameter].operands = self.function.operands.add([first].into_iter().chain(carried));
    }
}

fn free(instruction: Instruction) -> Instruction {
    instruction.with_marks(instruction.marks & Marks::MINIMUM_PRECISION | Marks::FREE)
}
