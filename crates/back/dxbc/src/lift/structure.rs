//! Turns the flat list of instructions into phases, subroutines and nested statements.

use std::iter::Peekable;

use hlslc_bytecode::dxbc::{Class, Declaration, Instruction, Opcode, Program, RegisterKind, Statement};
use hlslc_bytecode::{Result, present, require};
use rustc_hash::FxHashMap;

const MOST_NESTING: usize = 64;
const MOST_INSTANCES: u32 = 128;

pub enum Node<'a> {
    Plain(&'a Instruction),
    If(&'a Instruction, [Vec<Node<'a>>; 2]),
    Loop(Vec<Node<'a>>),
    Switch(&'a Instruction, Vec<Case<'a>>),
}

#[derive(Default)]
pub struct Case<'a> {
    pub constants: Vec<u32>,
    pub is_default: bool,
    pub code: Vec<Node<'a>>,
}

/// The main program, or one phase of a hull shader.
pub struct Section<'a> {
    pub marker: Option<Opcode>,
    pub declarations: Vec<&'a Declaration>,
    pub instances: u32,
    pub code: Vec<Node<'a>>,
}

pub struct Outline<'a> {
    pub program: &'a Program,
    pub sections: Vec<Section<'a>>,
    /// By the register of the label: an `l#` or an `fb#`.
    pub subroutines: FxHashMap<(RegisterKind, u32), Vec<Node<'a>>>,
}

impl<'a> Outline<'a> {
    pub fn of(program: &'a Program) -> Result<Self> {
        let opcode = |statement: &Statement| match statement {
            Statement::Instruction(instruction) => instruction.operation.opcode,
            Statement::Declaration(declaration) => declaration.opcode(),
        };
        let is_marker = |opcode: &Opcode| opcode.info().class == Class::Phase;
        let mut outline = Self { program, sections: Vec::new(), subroutines: FxHashMap::default() };
        for statements in program.statements.chunk_by(|_, next| !is_marker(&opcode(next))) {
            let first = opcode(&statements[0]);
            let marker = if is_marker(&first) { Some(first) } else { None };
            outline.add_section(marker, &statements[usize::from(marker.is_some())..])?;
        }
        require(!outline.sections.is_empty(), "the program is empty")?;
        Ok(outline)
    }

    fn add_section(&mut self, marker: Option<Opcode>, statements: &'a [Statement]) -> Result<()> {
        let (mut declarations, mut instructions, mut instances) = (Vec::new(), Vec::new(), 1);
        for statement in statements {
            match statement {
                Statement::Declaration(Declaration::ForkInstances(count) | Declaration::JoinInstances(count)) => {
                    instances = (*count).max(1);
                }
                Statement::Declaration(declaration) => declarations.push(declaration),
                Statement::Instruction(instruction) => instructions.push(instruction),
            }
        }
        require(instances <= MOST_INSTANCES, "a phase has too many instances")?;
        let mut rest = instructions.into_iter().peekable();
        self.sections.push(Section { marker, declarations, instances, code: block(&mut rest, 0)? });
        while let Some(label) = rest.next() {
            require(label.operation.opcode == Opcode::Label, "an instruction closes a construct that is not open")?;
            let number = present(label.operands[0].index(0), "a label has no number")?.offset;
            self.subroutines.insert((label.operands[0].kind, number), block(&mut rest, 0)?);
        }
        Ok(())
    }
}

type Rest<'a> = Peekable<std::vec::IntoIter<&'a Instruction>>;

fn take<'a>(rest: &mut Rest<'a>, opcodes: &[Opcode]) -> Option<&'a Instruction> {
    rest.next_if(|instruction| opcodes.contains(&instruction.operation.opcode))
}

fn block<'a>(rest: &mut Rest<'a>, depth: usize) -> Result<Vec<Node<'a>>> {
    use Opcode::{Case, Default, Else, EndIf, EndLoop, EndSwitch, Label};
    require(depth <= MOST_NESTING, "its flow control is nested too deeply")?;
    let ends_block = |opcode| matches!(opcode, Else | EndIf | EndLoop | Case | Default | EndSwitch | Label);
    let mut nodes = Vec::new();
    while let Some(instruction) = rest.next_if(|next| !ends_block(next.operation.opcode)) {
        let (node, end) = match instruction.operation.opcode {
            Opcode::If => {
                let first = block(rest, depth + 1)?;
                let second = if take(rest, &[Else]).is_some() { block(rest, depth + 1)? } else { Vec::new() };
                (Node::If(instruction, [first, second]), Some(EndIf))
            }
            Opcode::Loop => (Node::Loop(block(rest, depth + 1)?), Some(EndLoop)),
            Opcode::Switch => (Node::Switch(instruction, cases(rest, depth + 1)?), Some(EndSwitch)),
            _ => (Node::Plain(instruction), None),
        };
        require(end.is_none_or(|end| take(rest, &[end]).is_some()), "a construct is not closed")?;
        nodes.push(node);
    }
    Ok(nodes)
}

fn cases<'a>(rest: &mut Rest<'a>, depth: usize) -> Result<Vec<Case<'a>>> {
    let (mut cases, mut case) = (Vec::new(), Case::default());
    while let Some(label) = take(rest, &[Opcode::Case, Opcode::Default]) {
        match label.operands.first() {
            Some(constant) => case.constants.push(*present(constant.literal_words().first(), "a case is no literal")?),
            None => case.is_default = true,
        }
        case.code = block(rest, depth)?;
        if !case.code.is_empty() {
            cases.push(std::mem::take(&mut case));
        }
    }
    if !case.constants.is_empty() {
        cases.push(case);
    }
    let mut constants: Vec<u32> = cases.iter().flat_map(|case| case.constants.iter().copied()).collect();
    constants.sort_unstable();
    let defaults = cases.iter().filter(|case| case.is_default).count();
    require(constants.is_sorted_by(|a, b| a < b) && defaults <= 1, "a switch repeats a case").map(|()| cases)
}
