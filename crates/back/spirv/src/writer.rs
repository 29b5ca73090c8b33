//! Writes the words of a module, section by section. Types and constants are made once each.

use hlslc_target::Model;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirv::{
    AddressingModel, Capability, Decoration, ExecutionMode, ExecutionModel, GlslStd450Op as GLOp, MemoryModel, Op,
    SelectionControl, SourceLanguage, StorageClass,
};

pub use crate::code::Id;
use crate::code::{Code, GLSL, LENGTH_SHIFT, put};
use crate::extensions::{Extension, NON_SEMANTIC_INFO, STORAGE_16, Version};
pub use crate::kind::Kind;

pub type Ids = SmallVec<[Id; 8]>;

pub const HEADER_WORDS: usize = 5;
/// Keeps an instruction's length within its field.
const LONGEST_NAME: usize = 1024;

/// From this version on, an entry point lists all its variables.
const LISTS_ALL_VARIABLES: Version = (1, 4);

#[derive(Default)]
pub struct Writer {
    pub version: Version,
    bound: Id,
    /// The label of the block that is being written.
    pub block: Id,
    capabilities: Vec<Capability>,
    pub extensions: Vec<Extension>,
    /// The function of the entry point that is being written, and its variables.
    pub entry_point: Id,
    listed: Vec<Id>,
    entry_points: Vec<u32>,
    modes: Vec<u32>,
    strings: Vec<u32>,
    /// The set of instructions that `printf` needs.
    debug_printf: Option<Id>,
    names: Vec<u32>,
    decorations: Vec<u32>,
    globals: Vec<u32>,
    pub code: Code,
    constants: FxHashSet<Id>,
    /// By kind, and by width less one.
    numeric_types: [[Id; 4]; Kind::ALL.len()],
    known: FxHashMap<Ids, Id>,
}

fn text(text: &str) -> Ids {
    let bytes = &text.as_bytes()[..text.len().min(LONGEST_NAME)];
    let byte = |at: usize| bytes.get(at).map_or(0, |&byte| byte.max(1));
    (0..=bytes.len() / 4).map(|word| u32::from_le_bytes(std::array::from_fn(|at| byte(4 * word + at)))).collect()
}

impl Writer {
    pub fn new(version: Version) -> Self {
        Self { version, bound: GLSL + 1, capabilities: vec![Capability::Shader], ..Self::default() }
    }

    pub fn id(&mut self) -> Id {
        self.bound += 1;
        self.bound - 1
    }

    pub fn require(&mut self, capability: Capability) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
        }
    }

    pub fn extend(&mut self, extension: Extension) {
        if !extension.is_core_in(self.version) && !self.extensions.contains(&extension) {
            self.extensions.push(extension);
        }
    }

    pub fn require_extension(&mut self, extension: Extension, capability: Capability) {
        self.require(capability);
        self.extend(extension);
    }

    /// For scalars of 16 bits in memory that others see.
    pub fn require_16_bit_storage(&mut self, capability: Capability) {
        self.require_extension(STORAGE_16, capability);
    }

    pub fn source(&mut self, model: Model) {
        let model = 100 * u32::from(model.major) + 10 * u32::from(model.minor);
        put(&mut self.names, Op::Source, &[SourceLanguage::HLSL as u32, model], &[]);
    }

    pub fn mode(&mut self, mode: ExecutionMode, operands: &[u32]) {
        self.numbered_mode(mode as u32, operands);
    }

    pub fn numbered_mode(&mut self, mode: u32, operands: &[u32]) {
        put(&mut self.modes, Op::ExecutionMode, &[self.entry_point, mode], operands);
    }

    pub fn name(&mut self, id: Id, name: &str) {
        put(&mut self.names, Op::Name, &[id], &text(name));
    }

    pub fn name_member(&mut self, id: Id, member: u32, name: &str) {
        put(&mut self.names, Op::MemberName, &[id, member], &text(name));
    }

    pub fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        put(&mut self.decorations, Op::Decorate, &[id, decoration as u32], operands);
    }

    pub fn decorate_with_text(&mut self, id: Id, decoration: Decoration, operand: &str) {
        put(&mut self.decorations, Op::DecorateString, &[id, decoration as u32], &text(operand));
    }

    pub fn decorate_with_id(&mut self, id: Id, decoration: Decoration, operand: Id) {
        put(&mut self.decorations, Op::DecorateId, &[id, decoration as u32, operand], &[]);
    }

    pub fn decorate_member(&mut self, id: Id, member: u32, decoration: Decoration, operands: &[u32]) {
        put(&mut self.decorations, Op::MemberDecorate, &[id, member, decoration as u32], operands);
    }

    fn once(&mut self, head: &[u32], operands: &[u32], make: impl FnOnce(&mut Self) -> Id) -> Id {
        let key: Ids = head.iter().chain(operands).copied().collect();
        if let Some(&id) = self.known.get(&key) {
            return id;
        }
        let id = make(self);
        self.known.insert(key, id);
        id
    }

    /// An aggregate type of its own, which can be decorated.
    pub fn distinct_type(&mut self, op: Op, operands: &[u32]) -> Id {
        let id = self.id();
        put(&mut self.globals, op, &[id], operands);
        id
    }

    pub fn ty(&mut self, op: Op, operands: &[u32]) -> Id {
        self.once(&[op as u32], operands, |this| this.distinct_type(op, operands))
    }

    /// A scalar or a vector.
    pub fn numeric(&mut self, kind: Kind, width: usize) -> Id {
        if self.numeric_types[kind as usize][width - 1] == 0 {
            self.numeric_types[kind as usize][width - 1] = match (kind, width) {
                (Kind::Bool, 1) => self.distinct_type(Op::TypeBool, &[]),
                (_, 1) => self.number(kind),
                _ => {
                    let scalar = self.numeric(kind, 1);
                    self.distinct_type(Op::TypeVector, &[scalar, width as u32])
                }
            };
        }
        self.numeric_types[kind as usize][width - 1]
    }

    /// The kind and the width of a type, if it is a scalar or a vector.
    pub fn numeric_of(&self, ty: Id) -> Option<(Kind, usize)> {
        let at = self.numeric_types.as_flattened().iter().position(|&it| it == ty)?;
        Some((Kind::ALL[at / 4], at % 4 + 1))
    }

    fn number(&mut self, kind: Kind) -> Id {
        match (kind.size(), kind.is_float()) {
            (2, true) => self.require(Capability::Float16),
            (2, false) => self.require(Capability::Int16),
            (8, true) => self.require(Capability::Float64),
            (8, false) => self.require(Capability::Int64),
            _ => {}
        }
        if kind.is_float() {
            self.distinct_type(Op::TypeFloat, &[8 * kind.size()])
        } else {
            self.distinct_type(Op::TypeInt, &[8 * kind.size(), kind.is_signed().into()])
        }
    }

    /// `count` vectors of `width` lanes.
    pub fn matrix(&mut self, kind: Kind, count: u8, width: u8) -> Id {
        let vector = self.numeric(kind, width.into());
        self.ty(Op::TypeMatrix, &[vector, count.into()])
    }

    pub fn array(&mut self, element: Id, length: u32) -> Id {
        let length = self.uint(length.max(1));
        self.ty(Op::TypeArray, &[element, length])
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.ty(Op::TypePointer, &[class as u32, pointee])
    }

    /// A value outside any function.
    pub fn global(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        put(&mut self.globals, op, &[ty, id], operands);
        id
    }

    pub fn constant_of(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        self.once(&[op as u32, ty], operands, |this| {
            let id = this.global(op, ty, operands);
            this.constants.insert(id);
            id
        })
    }

    pub fn is_constant(&self, id: Id) -> bool {
        self.constants.contains(&id)
    }

    pub fn constant(&mut self, kind: Kind, bits: u64) -> Id {
        let ty = self.numeric(kind, 1);
        match kind {
            Kind::Bool => self.constant_of(if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, ty, &[]),
            Kind::Uint | Kind::Int | Kind::Float => self.constant_of(Op::Constant, ty, &[bits as u32]),
            _ => self.constant_of(Op::Constant, ty, &kind.literal(bits).collect::<Ids>()),
        }
    }

    pub fn constants(&mut self, kind: Kind, bits: impl IntoIterator<Item = u64>) -> Id {
        let lanes: Ids = bits.into_iter().map(|bits| self.constant(kind, bits)).collect();
        let ty = self.numeric(kind, lanes.len());
        if let [only] = lanes[..] { only } else { self.constant_of(Op::ConstantComposite, ty, &lanes) }
    }

    pub fn uint(&mut self, number: u32) -> Id {
        self.constant(Kind::Uint, number.into())
    }

    pub fn variable(&mut self, class: StorageClass, pointee: Id, initial: Option<Id>) -> Id {
        let ty = self.pointer(class, pointee);
        let id = self.global(Op::Variable, ty, &[class as u32].into_iter().chain(initial).collect::<Ids>());
        self.list(class, id);
        id
    }

    /// Says that the entry point uses a variable.
    pub fn list(&mut self, class: StorageClass, variable: Id) {
        if self.version >= LISTS_ALL_VARIABLES || matches!(class, StorageClass::Input | StorageClass::Output) {
            self.listed.push(variable);
        }
    }

    pub fn begin_entry_point(&mut self, name: &str) {
        self.entry_point = self.id();
        self.name(self.entry_point, name);
    }

    pub fn end_entry_point(&mut self, model: ExecutionModel, name: &str) {
        let rest = [&text(name)[..], &self.listed].concat();
        put(&mut self.entry_points, Op::EntryPoint, &[model as u32, self.entry_point], &rest);
        self.listed.clear();
    }

    pub fn statement(&mut self, op: Op, operands: &[u32]) {
        self.code.statement(op, operands);
    }

    pub fn label(&mut self, label: Id) {
        self.statement(Op::Label, &[label]);
        self.block = label;
    }

    /// Starts a block that runs if a condition holds, and gives the label of the block after it.
    pub fn begin_if(&mut self, condition: Id) -> Id {
        let (taken, merge) = (self.id(), self.id());
        self.statement(Op::SelectionMerge, &[merge, SelectionControl::NONE.bits()]);
        self.statement(Op::BranchConditional, &[condition, taken, merge]);
        self.label(taken);
        merge
    }

    pub fn define(&mut self, id: Id, op: Op, ty: Id, operands: &[u32]) -> Id {
        self.code.define(id, op, ty, operands);
        id
    }

    pub fn value(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.define(id, op, ty, operands)
    }

    /// Reuses an equal instruction of this block.
    pub fn shared_value(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        self.once(&[op as u32, ty, self.block], operands, |this| this.value(op, ty, operands))
    }

    pub fn extended(&mut self, op: GLOp, ty: Id, operands: &[Id]) -> Id {
        self.value(Op::ExtInst, ty, &[GLSL, op as u32].iter().chain(operands).copied().collect::<Ids>())
    }

    /// A `printf`, which a validation layer or a debugger acts on.
    pub fn print(&mut self, format: &str, arguments: &[Id]) {
        const DEBUG_PRINTF: u32 = 1;
        self.extend(NON_SEMANTIC_INFO);
        let set = self.debug_printf.unwrap_or_else(|| self.id());
        self.debug_printf = Some(set);
        let (string, void) = (self.id(), self.ty(Op::TypeVoid, &[]));
        put(&mut self.strings, Op::String, &[string], &text(format));
        self.value(Op::ExtInst, void, &[&[set, DEBUG_PRINTF, string], arguments].concat());
    }

    pub fn finish(self) -> Vec<u8> {
        const GENERATOR: u32 = 0;
        let version = u32::from_be_bytes([0, self.version.0, self.version.1, 0]);
        let mut head = vec![spirv::MAGIC_NUMBER, version, GENERATOR, self.bound, 0];
        self.capabilities.iter().for_each(|&capability| put(&mut head, Op::Capability, &[capability as u32], &[]));
        self.extensions.iter().for_each(|extension| put(&mut head, Op::Extension, &text(extension.name), &[]));
        put(&mut head, Op::ExtInstImport, &[GLSL], &text("GLSL.std.450"));
        if let Some(set) = self.debug_printf {
            put(&mut head, Op::ExtInstImport, &[set], &text("NonSemantic.DebugPrintf"));
        }
        let has_addresses = self.capabilities.contains(&Capability::PhysicalStorageBufferAddresses);
        let addressing =
            if has_addresses { AddressingModel::PhysicalStorageBuffer64 } else { AddressingModel::Logical };
        put(&mut head, Op::MemoryModel, &[addressing as u32, MemoryModel::GLSL450 as u32], &[]);
        for section in [&self.entry_points, &self.modes, &self.strings, &self.names, &self.decorations, &self.globals] {
            head.extend_from_slice(section);
        }
        let next = |at: &usize| Some(at + (self.decorations.get(*at)? >> LENGTH_SHIFT) as usize);
        let decorated = std::iter::successors(Some(0), next).map_while(|at| self.decorations.get(at + 1).copied());
        self.code.finish(self.bound, decorated, &mut head);
        head.into_iter().map(u32::to_le_bytes).collect::<Vec<_>>().into_flattened()
    }
}
