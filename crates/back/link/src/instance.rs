//! A library with a name and a place for its resources.

use std::sync::Arc;

use hlslc_bytecode::dxbc::Library;
use hlslc_interface::{REGISTER_BYTES, RegisterClass};
use rustc_hash::FxHashMap;

/// Names the first register of what is to be bound.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Register(u32),
    Name(&'a str),
}

/// Why a request to bind has no effect, or not on all its registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// No function uses one of the registers. The others are bound.
    Unused,
    /// A register is out of range or bound already, or an offset is not that of a register. Nothing is bound.
    Invalid,
}

/// Where a register of a library goes in the shader.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Destination {
    pub class: RegisterClass,
    pub register: u32,
    /// In bytes, for a constant buffer.
    pub offset: u32,
}

#[derive(Clone)]
pub struct Instance {
    /// A call finds only the functions of the instances that have its namespace.
    pub(crate) namespace: String,
    pub(crate) library: Arc<Library>,
    destinations: FxHashMap<(RegisterClass, u32), Destination>,
}

/// How many registers of a class can be named.
pub(crate) fn registers(class: RegisterClass) -> u32 {
    match class {
        RegisterClass::Sampler => 16,
        RegisterClass::Texture => 128,
        RegisterClass::View => 64,
        RegisterClass::ConstantBuffer => 15,
    }
}

pub(crate) const BUFFER_ROWS: u32 = 4096;

impl Instance {
    pub fn new(library: Arc<Library>, namespace: &str) -> Self {
        Self { namespace: namespace.into(), library, destinations: FxHashMap::default() }
    }

    /// Puts a constant buffer `offset` bytes into the shader's buffer at `register`.
    pub fn bind_buffer(&mut self, source: Source<'_>, register: u32, offset: u32) -> Result<(), Refusal> {
        if !offset.is_multiple_of(REGISTER_BYTES) || offset / REGISTER_BYTES >= BUFFER_ROWS {
            return Err(Refusal::Invalid);
        }
        let class = RegisterClass::ConstantBuffer;
        self.bind_all(class, source, Destination { class, register, offset }, 1)
    }

    /// Moves `count` registers from one class to another. The two differ only to bind a buffer as a UAV.
    pub fn bind(
        &mut self,
        [from, to]: [RegisterClass; 2],
        source: Source<'_>,
        register: u32,
        count: u32,
    ) -> Result<(), Refusal> {
        self.bind_all(from, source, Destination { class: to, register, offset: 0 }, count)
    }

    pub(crate) fn destination(&self, class: RegisterClass, register: u32) -> Option<Destination> {
        self.destinations.get(&(class, register)).copied()
    }

    fn bind_all(
        &mut self,
        class: RegisterClass,
        source: Source<'_>,
        to: Destination,
        count: u32,
    ) -> Result<(), Refusal> {
        let reflections = self.library.functions.iter().filter_map(|function| function.shader.reflection.as_ref());
        let declared = reflections.flat_map(|it| &it.resources).filter(|it| it.resource.kind.class() == class);
        // fxc may give one variable another register in each function.
        let mut firsts: Vec<u32> = match source {
            Source::Register(register) => vec![register],
            Source::Name(name) => {
                declared.clone().filter(|it| it.resource.name == name).map(|it| it.binding.register).collect()
            }
        };
        firsts.sort_unstable();
        firsts.dedup();
        let fits = |first: u32, class| count > 0 && first.saturating_add(count) <= registers(class);
        if !fits(to.register, to.class) || !firsts.iter().all(|&first| fits(first, class)) {
            return Err(Refusal::Invalid);
        }
        let pairs = || firsts.iter().flat_map(|&first| (first..first + count).zip(to.register..));
        if pairs().any(|(from, _)| self.destinations.contains_key(&(class, from))) {
            return Err(Refusal::Invalid);
        }
        self.destinations.extend(pairs().map(|(from, register)| ((class, from), Destination { register, ..to })));
        let is_used = |register: u32| {
            let mut spans = declared.clone().map(|it| (it.binding.register, it.resource.extent.count().unwrap_or(1)));
            spans.any(|(first, count)| (first..first.saturating_add(count)).contains(&register))
        };
        if !firsts.is_empty() && pairs().all(|(from, _)| is_used(from)) { Ok(()) } else { Err(Refusal::Unused) }
    }
}
