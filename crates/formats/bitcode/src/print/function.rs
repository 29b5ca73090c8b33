//! The text of a function.

use std::fmt::{self, Display, Formatter, from_fn};

use hlslc_base::Symbol;
use rustc_hash::FxHashMap;

use super::order::Order;
use super::text::{Text, joined, name, when};
use crate::attribute::{AttributeKind, AttributesId};
use crate::codes::LINKAGES;
use crate::instruction::{Alignment, BinaryOp, BlockId, Flags, FunctionId, Instruction, ValueId};
use crate::module::Module;
use crate::types::TypeId;
use crate::value::Linkage;

/// Writes what follows an instruction on its line.
pub type Comment<'a> = &'a dyn Fn(ValueId, &mut Formatter) -> fmt::Result;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Local {
    Value(ValueId),
    Block(BlockId),
}

pub struct FunctionText<'a> {
    module: &'a Module,
    text: Text<'a>,
    order: &'a Order<'a>,
    id: FunctionId,
    /// Of the values and blocks that have no name.
    numbers: FxHashMap<Local, usize>,
    predecessors: FxHashMap<BlockId, Vec<BlockId>>,
}

impl<'a> FunctionText<'a> {
    pub fn new(module: &'a Module, order: &'a Order<'a>, id: FunctionId) -> Self {
        let (numbers, predecessors) = Default::default();
        let mut function = Self { module, text: Text(module), order, id, numbers, predecessors };
        let results = |block: BlockId| module[block].iter().copied().filter(|&value| module[value].ty != TypeId::VOID);
        let code = |&block: &BlockId| [Local::Block(block)].into_iter().chain(results(block).map(Local::Value));
        let locals =
            module[id].arguments.iter().copied().map(Local::Value).chain(module[id].blocks.iter().flat_map(code));
        function.numbers = locals.filter(|&local| function.own_name(local).is_none()).zip(0..).collect();
        for &block in module[id].blocks.iter().rev() {
            module.successors(block).for_each(|target| function.predecessors.entry(target).or_default().push(block));
        }
        function
    }

    pub fn write(&self, comment: Comment, f: &mut Formatter) -> fmt::Result {
        self.write_header(f)?;
        let blocks = &self.module[self.id].blocks;
        for &block in blocks {
            self.write_label(block, f)?;
            for (value, instruction) in self.module.instructions(block) {
                f.write_str("  ")?;
                if self.module[value].ty != TypeId::VOID {
                    write!(f, "{} = ", self.value(value))?;
                }
                self.write_instruction(value, instruction, f)?;
                for attachment in self.order.attachments.get(&value).into_iter().flatten() {
                    let number = self.order.node_numbers[attachment.node].unwrap_or_default();
                    write!(f, ", !{} !{number}", &self.module[attachment.kind])?;
                }
                comment(value, f)?;
                writeln!(f)?;
            }
        }
        writeln!(f, "{}", when(!blocks.is_empty(), "}"))
    }

    fn own_name(&self, local: Local) -> Option<Symbol> {
        match local {
            Local::Value(value) => self.module.value_names.get(&value).copied(),
            Local::Block(block) => self.module.block_names.get(&block).copied(),
        }
    }

    fn local(&self, local: Local) -> impl Display {
        from_fn(move |f| match (self.own_name(local), self.numbers.get(&local)) {
            (Some(own), _) => write!(f, "%{}", name(&self.module[own])),
            (None, Some(number)) => write!(f, "%{number}"),
            (None, None) => f.write_str("<badref>"),
        })
    }

    fn block(&self, block: BlockId) -> impl Display {
        self.local(Local::Block(block))
    }

    fn value(&self, value: ValueId) -> impl Display {
        let is_local = self.module[value].kind.is_local();
        from_fn(move |f| if is_local { self.local(Local::Value(value)).fmt(f) } else { self.text.value(value).fmt(f) })
    }

    fn typed(&self, value: ValueId) -> impl Display {
        from_fn(move |f| write!(f, "{} {}", self.text.ty(self.module[value].ty), self.value(value)))
    }

    fn list(&self, values: impl AsRef<[ValueId]>) -> impl Display {
        from_fn(move |f| joined(values.as_ref().iter().map(|&value| self.typed(value)), ", ").fmt(f))
    }

    /// The attributes of a result or a parameter, each after a space.
    fn slot(&self, list: Option<AttributesId>, slot: usize) -> impl Display {
        let all = list.map_or(&[][..], |list| &self.module[list]).iter();
        let own = all.filter(move |attribute| attribute.slot as usize == slot);
        from_fn(move |f| own.clone().try_for_each(|&attribute| write!(f, " {}", self.text.attribute(attribute))))
    }

    fn write_group(&self, list: Option<AttributesId>, f: &mut Formatter) -> fmt::Result {
        self.order.group(list).map_or(Ok(()), |number| write!(f, " #{number}"))
    }

    fn write_header(&self, f: &mut Formatter) -> fmt::Result {
        let (function, text) = (&self.module[self.id], self.text);
        let group = self.order.group(function.attributes).map_or(&[][..], |number| &self.order.groups[number]);
        let plain = group.iter().filter(|attribute| !matches!(attribute.kind, AttributeKind::Text { .. }));
        if plain.clone().next().is_some() {
            writeln!(f, "; Function Attrs: {}", joined(plain.map(|&attribute| text.attribute(attribute)), " "))?;
        }
        f.write_str(if function.blocks.is_empty() { "declare" } else { "define" })?;
        if function.linkage != Linkage::External {
            write!(f, " {}", LINKAGES[function.linkage as usize].2)?;
        }
        let (result, parameters) = self.module.types.signature(function.ty).expect("a function has a function type");
        write!(f, "{} {} {}(", self.slot(function.attributes, 0), text.ty(result), text.value(function.value))?;
        for (index, &ty) in parameters.iter().enumerate() {
            write!(f, "{}{}{}", when(index > 0, ", "), text.ty(ty), self.slot(function.attributes, index + 1))?;
            if let Some(argument) = function.arguments.get(index)
                && self.module.value_names.contains_key(argument)
            {
                write!(f, " {}", self.value(*argument))?;
            }
        }
        f.write_str(")")?;
        self.write_group(function.attributes, f)?;
        f.write_str(when(!function.blocks.is_empty(), " {"))
    }

    fn write_label(&self, block: BlockId, f: &mut Formatter) -> fmt::Result {
        let predecessors = self.predecessors.get(&block);
        let label = match (self.own_name(Local::Block(block)), predecessors) {
            (Some(own), _) => format!("{}:", name(&self.module[own])),
            (None, Some(_)) => format!("; <label>:{}", self.numbers[&Local::Block(block)]),
            (None, None) => String::new(),
        };
        f.write_str(when(!label.is_empty(), "\n"))?;
        match predecessors {
            _ if block == self.module[self.id].blocks[0] => writeln!(f, "{label}"),
            None => writeln!(f, "{label:49} ; No predecessors!"),
            Some(all) => writeln!(f, "{label:49} ; preds = {}", joined(all.iter().map(|&from| self.block(from)), ", ")),
        }
    }

    fn write_instruction(&self, result: ValueId, instruction: &Instruction, f: &mut Formatter) -> fmt::Result {
        let (module, text, ty) = (self.module, self.text, self.text.ty(self.module[result].ty));
        match *instruction {
            Instruction::Binary { op, flags, left, right } => {
                let flags = flag_names(flags, flags_of(op));
                write!(f, "{}{flags} {}, {}", op.name(), self.typed(left), self.value(right))
            }
            Instruction::Compare { predicate, flags, left, right } => {
                let (op, flags) = (if predicate.is_float() { "fcmp" } else { "icmp" }, flag_names(flags, FAST_MATH));
                write!(f, "{op}{flags} {} {}, {}", predicate.name(), self.typed(left), self.value(right))
            }
            Instruction::Cast { op, value, .. } => write!(f, "{} {} to {ty}", op.name(), self.typed(value)),
            Instruction::Select { condition, if_true, if_false } => {
                write!(f, "select {}", self.list([condition, if_true, if_false]))
            }
            Instruction::Call { callee, arguments, attributes, tail } => {
                let callee = text.value(module[callee].value);
                write!(f, "{}call{} {ty} {callee}(", when(tail, "tail "), self.slot(attributes, 0))?;
                for (index, &argument) in module[arguments].iter().enumerate() {
                    let (ty, attributes) = (text.ty(module[argument].ty), self.slot(attributes, index + 1));
                    write!(f, "{}{ty}{attributes} {}", when(index > 0, ", "), self.value(argument))?;
                }
                f.write_str(")")?;
                self.write_group(attributes, f)
            }
            Instruction::Phi { incoming, .. } => {
                write!(f, "phi {ty}")?;
                module[incoming].iter().enumerate().try_for_each(|(index, &(value, from))| {
                    write!(f, "{} [ {}, {} ]", when(index > 0, ","), self.value(value), self.block(from))
                })
            }
            Instruction::ExtractValue { aggregate, index } => {
                write!(f, "extractvalue {}, {index}", self.typed(aggregate))
            }
            Instruction::InsertValue { aggregate, value, index } => {
                write!(f, "insertvalue {}, {index}", self.list([aggregate, value]))
            }
            Instruction::ExtractElement { vector, index } => write!(f, "extractelement {}", self.list([vector, index])),
            Instruction::InsertElement { vector, value, index } => {
                write!(f, "insertelement {}", self.list([vector, value, index]))
            }
            Instruction::Shuffle { left, right, mask } => write!(f, "shufflevector {}", self.list([left, right, mask])),
            Instruction::Alloca { ty, alignment, .. } => write!(f, "alloca {}{}", text.ty(ty), aligned(alignment)),
            Instruction::Gep { inbounds, operands } => {
                let (inbounds, pointee) = (when(inbounds, " inbounds"), text.pointee(module[operands][0]));
                write!(f, "getelementptr{inbounds} {pointee}, {}", self.list(&module[operands]))
            }
            Instruction::Load { pointer, alignment, volatile } => {
                write!(f, "load{} {ty}, {}{}", when(volatile, " volatile"), self.typed(pointer), aligned(alignment))
            }
            Instruction::Store { pointer, value, alignment, volatile } => {
                write!(f, "store{} {}{}", when(volatile, " volatile"), self.list([value, pointer]), aligned(alignment))
            }
            Instruction::Atomic { op, pointer, value } => {
                write!(f, "atomicrmw {} {} seq_cst", op.name(), self.list([pointer, value]))
            }
            Instruction::CompareExchange { pointer, expected, value } => {
                write!(f, "cmpxchg {} seq_cst seq_cst", self.list([pointer, expected, value]))
            }
            Instruction::Jump(target) => write!(f, "br label {}", self.block(target)),
            Instruction::Branch { condition, if_true, if_false } => {
                write!(f, "br {}, label {}, label {}", self.typed(condition), self.block(if_true), self.block(if_false))
            }
            Instruction::Switch { value, default, cases } => {
                writeln!(f, "switch {}, label {} [", self.typed(value), self.block(default))?;
                for &(label, target) in &module[cases] {
                    writeln!(f, "    {}, label {}", self.typed(label), self.block(target))?;
                }
                f.write_str("  ]")
            }
            Instruction::Return(None) => f.write_str("ret void"),
            Instruction::Return(Some(value)) => write!(f, "ret {}", self.typed(value)),
            Instruction::Unreachable => f.write_str("unreachable"),
        }
    }
}

pub fn aligned(alignment: Alignment) -> impl Display {
    from_fn(move |f| alignment.bytes().map_or(Ok(()), |bytes| write!(f, ", align {bytes}")))
}

const FAST_MATH: &[&str] = &["fast", "nnan", "ninf", "nsz", "arcp"];

/// The names of the flags of an operator, from the lowest bit.
fn flags_of(op: BinaryOp) -> &'static [&'static str] {
    match op {
        _ if op.is_float() => FAST_MATH,
        BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl => &["nuw", "nsw"],
        _ => &["exact"],
    }
}

fn flag_names(flags: Flags, names: &[&str]) -> impl Display {
    // `fast` stands for all.
    let count = if names == FAST_MATH && flags.0 & 1 != 0 { 1 } else { names.len() };
    let set = names[..count].iter().enumerate().filter(move |(bit, _)| flags.0 >> bit & 1 != 0);
    from_fn(move |f| set.clone().try_for_each(|(_, name)| write!(f, " {name}")))
}
