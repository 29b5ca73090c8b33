//! Calls through interfaces. Until here a call is a switch with a case for each class; now each case becomes a function
//! body after the program's end. The bodies share the caller's registers, so allocation is none the wiser.

use std::collections::VecDeque;

use hlslc_bytecode::dxbc::{Declaration, Opcode, Operand};
use hlslc_interface::Placement;
use hlslc_machine::{Flow, InstructionId};

use crate::machine::Code;

struct CallSite {
    slot: u32,
    is_dynamic: bool,
    /// The bodies for the pointer's classes are numbered from here.
    first_body: u32,
}

#[derive(Default)]
pub struct Calls {
    sites: Vec<CallSite>,
    bodies: u32,
    /// The bodies that are still to be written, each with its number.
    pub(super) pending: VecDeque<(u32, Vec<InstructionId>)>,
}

impl Calls {
    /// Takes the cases of a call through `pointer` off the front of `rest`, and gives the number of the call site.
    pub(super) fn take(&mut self, code: &Code, pointer: &Operand, rest: &mut &[InstructionId]) -> u32 {
        let slot = pointer.index(0).map_or(0, |index| index.offset);
        let is_dynamic = pointer.index(1).is_some_and(|index| index.relative.is_some());
        let number = self.sites.iter().filter(|site| site.slot == slot).count() as u32;
        self.sites.push(CallSite { slot, is_dynamic, first_body: self.bodies });
        let mut depth = 0;
        while let Some(&id) = rest.split_off_first() {
            match (code.instructions[id].flow(), depth) {
                (Some(Flow::EndSwitch), 0) => break,
                (Some(Flow::Case), 0) if code.instructions[id].operation.opcode == Opcode::Case => {
                    self.pending.push_back((self.bodies, Vec::new()));
                    self.bodies += 1;
                }
                (Some(Flow::Case | Flow::Break), 0) => {}
                (flow, _) => {
                    depth += i32::from(flow.is_some_and(Flow::opens)) - i32::from(flow.is_some_and(Flow::closes));
                    self.pending.back_mut().expect("a case comes first").1.push(id);
                }
            }
        }
        number
    }

    /// Each pointer has a function table for each of its classes, which has a body for each call site.
    pub fn declarations(&self, placement: &Placement<'_>) -> Vec<Declaration> {
        let mut declarations: Vec<_> = (0..self.bodies).map(Declaration::FunctionBody).collect();
        let (mut interfaces, mut next_table) = (Vec::new(), 0);
        for &id in &placement.pointers {
            let (pointer, slot) = (&placement.interface.linkage.pointers[id], placement.slot(id));
            let sites: Vec<&CallSite> = self.sites.iter().filter(|site| site.slot == slot).collect();
            let tables: Vec<u32> = (next_table..).take(pointer.classes.len()).collect();
            for (class, &table) in (0..).zip(&tables) {
                let bodies = sites.iter().map(|site| site.first_body + class).collect();
                declarations.push(Declaration::FunctionTable { table, bodies });
            }
            next_table += tables.len() as u32;
            let (call_sites, is_dynamic) = (sites.len() as u32, sites.iter().any(|site| site.is_dynamic));
            let length = pointer.slots();
            interfaces.push(Declaration::Interface { interface: slot, length, call_sites, tables, is_dynamic });
        }
        declarations.extend(interfaces);
        declarations
    }
}
