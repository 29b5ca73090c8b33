//! Holds flow control back until something is computed inside it. Only then is it known which copies were needed, and
//! so which arms are empty and which `if`s are just a conditional jump.

use hlslc_bytecode::dxbc::{Control, Message, Opcode, Operand, Operation, ProgramWriter, Test};

struct Marker {
    operation: Operation,
    operand: Option<Operand>,
}

impl Marker {
    fn invert(&mut self) {
        let is_zero = self.operation.control == Control::Test(Test::Zero);
        self.operation.control = Control::Test(if is_zero { Test::NonZero } else { Test::Zero });
    }
}

pub(super) struct Output<'a> {
    writer: &'a mut ProgramWriter,
    held: Vec<Marker>,
    /// A bit for each open loop or switch, the innermost lowest, which is set for a switch.
    switches: u64,
}

impl<'a> Output<'a> {
    pub fn new(writer: &'a mut ProgramWriter) -> Self {
        Self { writer, held: Vec::new(), switches: 0 }
    }

    #[inline]
    pub fn instruction(&mut self, operation: Operation, operands: &[Operand]) {
        self.release();
        self.writer.emit(operation, operands);
    }

    pub fn message(&mut self, message: &Message) {
        self.release();
        self.writer.message(message);
    }

    #[inline]
    fn release(&mut self) {
        for marker in self.held.drain(..) {
            self.writer.emit(marker.operation, marker.operand.as_slice());
        }
    }

    /// The opcodes of the last two markers, which are `Nop` where there is none.
    fn tail(&self) -> [Opcode; 2] {
        [2, 1].map(|back| self.held.len().checked_sub(back).map_or(Opcode::Nop, |at| self.held[at].operation.opcode))
    }

    /// Drops the last marker and gives the one before it.
    fn drop_last(&mut self) -> &mut Marker {
        self.held.pop();
        self.held.last_mut().expect("the tail had two markers")
    }

    pub fn flow(&mut self, operation: Operation, operand: Option<Operand>) {
        match operation.opcode {
            Opcode::Loop => self.switches <<= 1,
            Opcode::Switch => self.switches = self.switches << 1 | 1,
            Opcode::EndLoop | Opcode::EndSwitch => self.switches >>= 1,
            _ => {}
        }
        // A case must end in `break` or `ret`, even where that cannot be reached.
        if matches!(operation.opcode, Opcode::Case | Opcode::Default | Opcode::EndSwitch)
            && matches!(self.tail()[1], Opcode::Continue | Opcode::EndIf | Opcode::EndLoop | Opcode::EndSwitch)
        {
            self.hold(Opcode::Break.into(), None);
        }
        self.hold(operation, operand);
    }

    fn hold(&mut self, operation: Operation, operand: Option<Operand>) {
        use Opcode::*;
        match (self.tail(), operation.opcode) {
            (_, Nop) => {}
            ([_, If], Else) => self.held.last_mut().into_iter().for_each(Marker::invert),
            ([_, If], EndIf) => drop(self.held.pop()),
            // vkd3d takes a `breakc` only in a loop.
            ([If, Break], EndIf) if self.switches & 1 == 0 => self.drop_last().operation.opcode = BreakIf,
            ([If, Continue], EndIf) => self.drop_last().operation.opcode = ContinueIf,
            ([If, Return], EndIf) => self.drop_last().operation.opcode = ReturnIf,
            ([_, Else], EndIf) | ([_, Continue], EndLoop) => {
                self.held.pop();
                self.hold(operation, operand);
            }
            ([Default, Break], EndSwitch) if !self.ends_in_shared_default() => {
                self.held.truncate(self.held.len() - 2);
                self.held.push(Marker { operation, operand });
            }
            ([ContinueIf, Break], EndLoop) => {
                let jump = self.drop_last();
                jump.operation.opcode = BreakIf;
                jump.invert();
                self.held.push(Marker { operation, operand });
            }
            _ => self.held.push(Marker { operation, operand }),
        }
    }

    /// Whether a `case` label shares the body of the empty default at the end.
    fn ends_in_shared_default(&self) -> bool {
        self.held.iter().rev().nth(2).is_some_and(|marker| marker.operation.opcode == Opcode::Case)
    }

    /// A program ends in `ret` even if that cannot be reached.
    pub fn finish(mut self) {
        if self.tail()[1] != Opcode::Return {
            self.flow(Opcode::Return.into(), None);
        }
        self.release();
    }
}
