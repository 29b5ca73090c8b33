//! Checks a shader as Direct3D 9's runtime does before it loads one:
//!
//! - the limits on slots, registers, nesting and dependent texture reads;
//! - that the profile has each instruction, modifier and swizzle;
//! - read ports, and the sources that must differ from the destination;
//! - that no lane is read before it is declared or written.

use hlslc_target::{Capabilities, FlowControl};

use super::{Instruction, Opcode, Reads, Register, RegisterFile, ResultFlags, Shader, Source, SourceModifier, Version};
use crate::Lane::{W, X, Y, Z};
use crate::{Swizzle, WriteMask};

/// All that ps_2_0 has.
pub const MODEL_2_SWIZZLES: [Swizzle; 8] = [
    Swizzle::IDENTITY,
    Swizzle::splat(X),
    Swizzle::splat(Y),
    Swizzle::splat(Z),
    Swizzle::splat(W),
    Swizzle::new([Y, Z, X, W]),
    Swizzle::new([Z, X, Y, W]),
    Swizzle::new([W, Z, Y, X]),
];

/// The one rule that a source program can break.
pub const GRADIENT_IN_DYNAMIC_FLOW: &str = "it takes a gradient of a temporary in dynamic flow control";

const MOST_TEMPORARIES: usize = 32;
const PARAMETER_REGISTERS: u32 = 32;
const DEEPEST_LOOP: u32 = 4;
const DEEPEST_BRANCH: u32 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Slots,
    ArithmeticSlots,
    TextureSlots,
    Registers(RegisterFile),
    DependentReads,
    NestedLoops,
    NestedBranches,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The shader is too large for the profile.
    Over { limit: Limit, count: u32, most: u32 },
    /// An instruction, by its index, breaks a rule.
    Illegal { instruction: usize, rule: &'static str },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slots {
    pub texture: u32,
    pub arithmetic: u32,
}

impl Slots {
    pub fn of(version: Version, instructions: &[Instruction]) -> Self {
        let mut slots = Self::default();
        for Instruction { opcode, .. } in instructions.iter().filter(|instruction| !instruction.is_coissued) {
            let is_texture = opcode.info().reads == Reads::Texture;
            *if is_texture { &mut slots.texture } else { &mut slots.arithmetic } += opcode.slots(version);
        }
        slots
    }
}

/// For each lane of each temporary that has been written, how long a chain of dependent reads it hangs on.
#[derive(Default)]
pub struct DependentReads([[Option<u8>; 4]; MOST_TEMPORARIES]);

impl DependentReads {
    /// The order that a texture instruction has at the least if it reads or overwrites these lanes.
    pub fn order(&self, register: Register, lanes: WriteMask) -> u8 {
        let orders = if register.is_temporary() { self.0.get(register.number as usize) } else { None };
        lanes.lanes().filter_map(|lane| orders?[lane.index()]).max().map_or(0, |order| order.saturating_add(1))
    }

    /// Follows an instruction, and gives the order of its result.
    pub fn step(&mut self, instruction: &Instruction) -> u8 {
        let Some(destination) = instruction.destination else { return 0 };
        let read = |index: usize, positions: WriteMask| {
            let source = instruction.sources[index];
            self.order(source.register, source.lanes(positions))
        };
        let reads = instruction.opcode.info().reads;
        let orders = [X, Y, Z, W].map(|lane| {
            let positions =
                |index| if reads == Reads::Lanewise { lane.into() } else { instruction.positions(index, |_| 2) };
            let sources = (0..instruction.sources.len()).map(|index| read(index, positions(index))).max().unwrap_or(0);
            match reads {
                Reads::Texture => sources.max(self.order(destination.register, destination.mask)),
                _ => sources.saturating_sub(1),
            }
        });
        let written = instruction.written().filter(|it| it.register.is_temporary());
        if let Some(lanes) = written.and_then(|it| self.0.get_mut(it.register.number as usize)) {
            destination.mask.lanes().for_each(|lane| lanes[lane.index()] = Some(orders[lane.index()]));
        }
        destination.mask.lanes().map(|lane| orders[lane.index()]).max().unwrap_or(0)
    }
}

/// Gives the first fault. Limits come before rules.
pub fn validate(shader: &Shader, capabilities: &Capabilities) -> Result<(), Fault> {
    check_limits(shader, capabilities)?;
    let mut rules = Rules { shader, capabilities, written: [WriteMask::NONE; MOST_TEMPORARIES], open: Vec::new() };
    for (index, instruction) in shader.instructions.iter().enumerate() {
        rules.check(instruction).map_err(|rule| Fault::Illegal { instruction: index, rule })?;
    }
    Ok(())
}

fn within(limit: Limit, count: u32, most: u32) -> Result<(), Fault> {
    if count <= most { Ok(()) } else { Err(Fault::Over { limit, count, most }) }
}

fn check_limits(shader: &Shader, capabilities: &Capabilities) -> Result<(), Fault> {
    for phase in shader.instructions.split(|instruction| instruction.opcode == Opcode::Phase) {
        let Slots { texture, arithmetic } = Slots::of(shader.version, phase);
        if let Some(most) = capabilities.texture_slots {
            within(Limit::ArithmeticSlots, arithmetic, capabilities.slots - most)?;
            within(Limit::TextureSlots, texture, most)?;
        }
        within(Limit::Slots, texture + arithmetic, capabilities.slots)?;
    }
    let operands = shader.instructions.iter().flat_map(Instruction::registers);
    let beyond = operands.filter(|register| register.number >= registers(register.file, capabilities)).max();
    if let Some(Register { file, number }) = beyond {
        within(Limit::Registers(file), number + 1, registers(file, capabilities))?;
    }
    let (mut reads, mut loops, mut branches) = (DependentReads::default(), 0_u32, 0_u32);
    for instruction in &shader.instructions {
        match instruction.opcode {
            Opcode::Loop | Opcode::Rep => loops += 1,
            Opcode::EndLoop | Opcode::EndRep => loops = loops.saturating_sub(1),
            Opcode::If | Opcode::IfCompare => branches += 1,
            Opcode::EndIf => branches = branches.saturating_sub(1),
            _ => {}
        }
        within(Limit::NestedLoops, loops, if capabilities.flow == FlowControl::Static { 1 } else { DEEPEST_LOOP })?;
        within(Limit::NestedBranches, branches, DEEPEST_BRANCH)?;
        if let Some(most) = capabilities.dependent_reads {
            within(Limit::DependentReads, reads.step(instruction).into(), most)?;
        }
    }
    Ok(())
}

/// How many registers a file has.
pub(super) fn registers(file: RegisterFile, capabilities: &Capabilities) -> u32 {
    let (is_pixel, is_model_3) = (capabilities.is_pixel(), capabilities.version.major >= 3);
    match file {
        RegisterFile::Temporary => capabilities.temporaries,
        RegisterFile::Constant => capabilities.constants,
        RegisterFile::Sampler => capabilities.samplers,
        RegisterFile::Integer | RegisterFile::Boolean => Capabilities::STATIC_REGISTERS,
        RegisterFile::Texture | RegisterFile::Output if capabilities.is_function && is_pixel => PARAMETER_REGISTERS,
        RegisterFile::Output if capabilities.is_function => PARAMETER_REGISTERS,
        RegisterFile::Input if is_pixel && is_model_3 => 10,
        RegisterFile::Input if is_pixel => 2,
        RegisterFile::Input => 16,
        RegisterFile::Texture if is_pixel => capabilities.samplers.min(8),
        RegisterFile::Output if is_model_3 => 12,
        RegisterFile::Output => 8,
        RegisterFile::Color => 4,
        RegisterFile::Rasterizer => 3,
        RegisterFile::Attribute | RegisterFile::Fragment => 2,
        RegisterFile::Label => 2048,
        RegisterFile::Texture | RegisterFile::Depth | RegisterFile::LoopCounter | RegisterFile::Predicate => 1,
    }
}

struct Rules<'a> {
    shader: &'a Shader,
    capabilities: &'a Capabilities,
    /// The lanes of each temporary that an earlier instruction writes.
    written: [WriteMask; MOST_TEMPORARIES],
    open: Vec<Block>,
}

#[derive(Default)]
struct Block {
    is_loop: bool,
    is_dynamic: bool,
    has_gradient: bool,
}

type Checked = Result<(), &'static str>;

fn require(holds: bool, rule: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(rule) }
}

impl Rules<'_> {
    fn check(&mut self, instruction: &Instruction) -> Checked {
        let (opcode, version) = (instruction.opcode, self.shader.version);
        let lacks_derivative = matches!(opcode, Opcode::Dsx | Opcode::Dsy) && !self.capabilities.has_derivatives;
        require(opcode.is_in(version) && !lacks_derivative, "the profile lacks it")?;
        self.check_flow(instruction)?;
        self.check_ports(instruction)?;
        (0..instruction.sources.len()).try_for_each(|index| self.check_source(instruction, index))?;
        let Some(destination) = instruction.destination else { return Ok(()) };
        let register = destination.register;
        if opcode == Opcode::TexKill {
            let tested = if version.model.major == 1 { WriteMask::first(3) } else { destination.mask };
            return require(self.is_defined(register, tested), "it reads a lane that has no value");
        }
        let apart = opcode.sources_apart(version);
        require(apart.iter().all(|&index| instruction.sources[index].register != register), "it writes its source")?;
        let can_saturate = self.capabilities.has_saturate_modifier();
        require(can_saturate || !destination.flags.contains(ResultFlags::SATURATE), "the profile cannot saturate")?;
        if version.is_pixel() && version.model.major == 2 {
            let is_whole = destination.mask == WriteMask::ALL;
            let is_sample = opcode.info().reads == Reads::Texture;
            require(!is_sample || is_whole && register.is_temporary(), "a sample must fill a temporary")?;
            let is_whole_output = opcode == Opcode::Mov && (is_whole || self.capabilities.is_function);
            require(register.is_temporary() || is_whole_output, "only a whole mov writes an output")?;
        }
        if register.is_temporary() {
            self.written[register.number as usize] = self.written[register.number as usize] | destination.mask;
        }
        Ok(())
    }

    fn check_flow(&mut self, instruction: &Instruction) -> Checked {
        let reads_temporary = || instruction.sources.iter().any(|it| it.register.is_temporary());
        match instruction.opcode {
            Opcode::Loop | Opcode::Rep => self.open.push(Block { is_loop: true, ..Block::default() }),
            Opcode::If => self.open.push(Block::default()),
            Opcode::IfCompare => self.open.push(Block { is_dynamic: true, ..Block::default() }),
            Opcode::Break | Opcode::BreakCompare | Opcode::BreakPredicate => {
                self.open.iter_mut().rfind(|block| block.is_loop).ok_or("no loop is open")?.is_dynamic = true;
            }
            Opcode::Tex | Opcode::Dsx | Opcode::Dsy if reads_temporary() => {
                self.open.iter_mut().for_each(|block| block.has_gradient = true);
            }
            Opcode::EndIf | Opcode::EndLoop | Opcode::EndRep => {
                let block = self.open.pop().ok_or("no block is open")?;
                require(!(block.is_dynamic && block.has_gradient), GRADIENT_IN_DYNAMIC_FLOW)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn check_ports(&self, instruction: &Instruction) -> Checked {
        let version = self.shader.version;
        let ports = if version.is_combiner() { 2 } else { 1 };
        let sources = if instruction.opcode == Opcode::SinCos { &[] } else { &instruction.sources[..] };
        for file in [RegisterFile::Constant, RegisterFile::Input, RegisterFile::Texture] {
            let place = |source: &Source| (source.register, source.relative);
            let is_new = |at: usize| sources[..at].iter().all(|earlier| place(earlier) != place(&sources[at]));
            let count = (0..sources.len()).filter(|&at| sources[at].register.file == file && is_new(at)).count();
            require(count <= ports, "it reads too many registers of one file")?;
        }
        Ok(())
    }

    fn check_source(&self, instruction: &Instruction, index: usize) -> Checked {
        let (source, version, reads) =
            (instruction.sources[index], self.shader.version, instruction.opcode.info().reads);
        let is_absolute = matches!(source.modifier, SourceModifier::Absolute | SourceModifier::NegatedAbsolute);
        let is_alpha = source == Source::from(RegisterFile::Temporary.at(0)).swizzled(Swizzle::splat(W));
        let tests_any = index > 0 || Opcode::Phase.is_in(version);
        require(instruction.opcode != Opcode::Cnd || tests_any || is_alpha, "cnd must test the alpha of r0")?;
        require(!is_absolute || self.capabilities.has_absolute_modifier(), "the profile has no abs modifier")?;
        let is_indexable = self.capabilities.has_address_register() || source.register.file == RegisterFile::Input;
        require(source.relative.is_none() || is_indexable, "the register cannot be indexed")?;
        let is_series = instruction.opcode == Opcode::SinCos && index > 0;
        require(reads != Reads::Scalar || is_series || source.is_replicated(), "a scalar source must repeat one lane")?;
        if version.is_pixel() && version.model.major == 2 {
            let is_legal = self.capabilities.has_any_swizzle || MODEL_2_SWIZZLES.contains(&source.swizzle);
            require(is_legal, "the profile lacks its swizzle")?;
            let is_plain = source == source.register.into();
            let is_coordinate = reads == Reads::Texture && index == 0;
            let is_readable = matches!(source.register.file, RegisterFile::Temporary | RegisterFile::Texture);
            require(!is_coordinate || is_plain && is_readable, "coordinates must be a plain r# or t# register")?;
        }
        let positions = instruction.positions(index, |sampler| self.shader.texture_kind(sampler).axes());
        require(self.is_defined(source.register, source.lanes(positions)), "it reads a lane that has no value")
    }

    fn is_defined(&self, register: Register, lanes: WriteMask) -> bool {
        let is_declared = !self.shader.version.is_pixel() || self.shader.version.model.major > 1;
        let defined = match register.file {
            RegisterFile::Temporary => self.written[register.number as usize],
            RegisterFile::Input | RegisterFile::Texture | RegisterFile::Sampler if is_declared => {
                let declarations = self.shader.declarations.iter().filter(|it| it.destination.register == register);
                declarations.fold(WriteMask::NONE, |lanes, it| lanes | it.destination.mask)
            }
            _ => WriteMask::ALL,
        };
        defined | lanes == defined
    }
}
