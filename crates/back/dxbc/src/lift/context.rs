//! What is known of the whole shader, and the state of the body that is being lifted.

use std::ops::Range;

use hlslc_base::limits::ELABORATED_CARRIES;
use hlslc_base::source::Location;
use hlslc_bytecode::dxbc::{Declaration, RegisterKind, Shader};
use hlslc_bytecode::{Result, present, require};
use hlslc_interface::{Interface, Signature, VaryingId, WORD_BYTES};
use hlslc_ir::{
    Array, ArrayId, Builder, Function, Label, Op, Purpose, Rules, Shared, SharedId, Slot, Slots, Type, Value,
    check_carries,
};
use hlslc_target::Stage;
use rustc_hash::FxHashMap;

use super::interface::{self, LANES, SPECIAL_OUTPUTS, numbered_registers};
use super::resources::Resources;
use super::structure::{Outline, Section};

/// Of temporaries, and of the rows of one array.
const MOST_REGISTERS: u32 = 4096;
const MOST_SHARED_BYTES: u64 = 32 << 10;
/// Bounds the work on a program whose calls multiply.
const FUEL: usize = 1 << 21;
const TOO_MANY_CARRIES: &str = "its branches and jumps carry too many values";

pub struct Declared {
    pub interface: Interface,
    pub resources: Resources,
    /// The output that counts instructions.
    pub executed: Option<VaryingId>,
    rules: Rules,
}

impl Declared {
    pub fn new(shader: &Shader, purpose: Purpose) -> Result<Self> {
        let mut interface = interface::read(shader)?;
        let resources = Resources::declare(shader, &mut interface)?;
        let executed = purpose.add_output(&mut interface);
        Ok(Self { interface, resources, executed, rules: purpose.rules() })
    }
}

/// Where `break`, `continue` and `ret` go.
#[derive(Clone, Copy, Default)]
pub struct Targets {
    pub exit: Option<Label>,
    pub repeat: Option<Label>,
    /// `None` in the main program.
    pub caller: Option<Label>,
}

pub struct Context<'a> {
    pub declared: &'a mut Declared,
    pub outline: &'a Outline<'a>,
    pub builder: Builder,
    pub slots: Slots,
    /// What the `o#` registers stand for.
    pub written: Signature,
    pub outputs: Slot,
    pub executed: Slot,
    pub temporaries: Slot,
    pub temporary_count: u32,
    pub arrays: FxHashMap<u32, ArrayId>,
    pub table: Option<ArrayId>,
    pub shared: FxHashMap<u32, SharedId>,
    /// The registers that may be indexed at run time.
    pub index_ranges: Vec<(RegisterKind, Range<u32>)>,
    /// Of a fork or join phase.
    pub instance: u32,
    pub targets: Targets,
    fuel: usize,
}

impl<'a> Context<'a> {
    pub fn new(declared: &'a mut Declared, outline: &'a Outline<'a>, written: Signature) -> Result<Self> {
        let program = outline.program;
        let counts = program.declarations().map(|it| if let Declaration::Temps(count) = it { *count } else { 0 });
        let temporary_count = counts.max().unwrap_or(0);
        require(temporary_count <= MOST_REGISTERS, "it declares too many temporaries")?;

        let (mut builder, mut slots) = (Builder::new(declared.rules, 8 * program.statements.len()), Slots::sparse());
        let (zero, undefined) = (builder.zero(), builder.undefined(Type::Int));
        let mut registers = |count: u32, value| {
            let first = slots.top();
            (0..count).for_each(|_| _ = slots.allocate([value; LANES]));
            first
        };
        let mut context = Self {
            outputs: registers(numbered_registers(program.profile.stage) + SPECIAL_OUTPUTS.len() as u32, undefined),
            executed: registers(1, zero),
            temporaries: registers(temporary_count, zero),
            declared,
            outline,
            builder,
            slots,
            written,
            temporary_count,
            arrays: FxHashMap::default(),
            table: None,
            shared: FxHashMap::default(),
            index_ranges: Vec::new(),
            instance: 0,
            targets: Targets::default(),
            fuel: FUEL,
        };
        program.declarations().try_for_each(|declaration| context.declare_memory(declaration))?;
        Ok(context)
    }

    pub fn stage(&self) -> Stage {
        self.outline.program.profile.stage
    }

    pub fn numbered(&self) -> u32 {
        numbered_registers(self.stage())
    }

    fn declare_memory(&mut self, declaration: &Declaration) -> Result<()> {
        let (storage, location) = (self.builder.storage_mut(), Location::NONE);
        let (register, stride, elements) = match *declaration {
            Declaration::ImmediateConstantBuffer(ref rows) if !rows.is_empty() => {
                let table = Some(rows.as_flattened().into());
                let array = Array { rows: rows.len() as u32, columns: LANES as u8, table, location };
                self.table = Some(storage.arrays.push(array));
                return Ok(());
            }
            Declaration::SharedRaw { register, bytes } => (register, 0, bytes / WORD_BYTES),
            Declaration::SharedStructured { register, stride, count } => (register, stride, count),
            _ => return Ok(()),
        };
        let bytes = u64::from(stride.max(WORD_BYTES)) * u64::from(elements);
        require(stride % WORD_BYTES == 0 && (1..=MOST_SHARED_BYTES).contains(&bytes), "shared memory has a bad size")?;
        self.shared.insert(
            register,
            storage.shared.push(Shared { stride, elements, ty: None, location, ordinal: hlslc_base::Ordinal::NONE }),
        );
        Ok(())
    }

    /// Each phase has its own indexable temporaries and index ranges.
    pub fn declare_arrays(&mut self, section: &Section<'_>) -> Result<()> {
        self.index_ranges.clear();
        for &declaration in &section.declarations {
            match *declaration {
                Declaration::IndexableTemp { register, length, lanes } => {
                    let is_sound = (1..=MOST_REGISTERS).contains(&length) && (1..=LANES as u32).contains(&lanes);
                    require(is_sound, "an indexable temporary has a bad size")?;
                    let array = Array { rows: length, columns: LANES as u8, table: None, location: Location::NONE };
                    self.arrays.insert(register, self.builder.storage_mut().arrays.push(array));
                }
                Declaration::IndexRange { ref first, count } => {
                    let start = present(first.indexes().last(), "an index range has no register")?.offset;
                    let end = start.saturating_add(count).min(self.numbered());
                    self.index_ranges.push((first.kind, start..end));
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub fn spend(&mut self, fuel: usize) -> Result<()> {
        self.fuel = self.fuel.saturating_sub(fuel);
        require(self.slots.carried() <= ELABORATED_CARRIES, TOO_MANY_CARRIES)?;
        require(self.fuel > 0 && self.builder.size() < FUEL, "its calls and loops expand to too much code")
    }

    pub fn finish(self) -> Result<Function> {
        let function = self.slots.finish(self.builder, ELABORATED_CARRIES);
        present(function.filter(|function| check_carries(function).is_ok()), TOO_MANY_CARRIES)
    }
}

/// The same bits as an integer or a float.
pub fn cast(builder: &mut Builder, ty: Type, value: Value) -> Value {
    let value = if builder[value].ty == Type::Bool { builder.convert(Op::Bitcast, Type::Int, value) } else { value };
    match (builder.constant(value), builder.matches(value, Op::Bitcast)) {
        _ if builder[value].ty == ty => value,
        (Some(bits), _) => builder.bits(ty, bits.into()),
        (_, Some([inner])) if builder[inner].ty == ty => inner,
        _ => builder.convert(Op::Bitcast, ty, value),
    }
}
