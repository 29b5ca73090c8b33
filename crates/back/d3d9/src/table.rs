//! Gives uniforms and samplers their registers as fxc does, and describes them for the constant table.
//!
//! Each takes the registers up to the last that is read. Those that the source places come first, even unused, and the
//! others go largest first into the first gap that fits.

use std::cmp::Reverse;

use hlslc_binding::Space;
use hlslc_bytecode::d3d9::{Constant, ConstantClass, ConstantKind, ConstantType, RegisterSet};
use hlslc_diagnostics::message::d3d9 as message;
use hlslc_diagnostics::message::lower::inconsistent_sampler;
use hlslc_interface::{
    Dimension, Interface, REGISTER_BYTES, Resource, ResourceFlags, ResourceId, ResourceKind, Scalar, StaticRegisters,
    Variable, WORD_BYTES,
};

use super::uniforms::{ROW_WORDS, Read, Sample, Uniforms, Uses};
use crate::unit::{Result, Unit};

/// A uniform in one register set, or a sampler with one texture.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    set: RegisterSet,
    resource: ResourceId,
    texture: Option<ResourceId>,
}

impl Key {
    /// The declaration whose `register` counts. A pair ignores its sampler's.
    fn placer(self) -> ResourceId {
        self.texture.unwrap_or(self.resource)
    }
}

struct Entry {
    key: Key,
    count: u32,
    register: u32,
    /// What a sampler is first used with.
    texture: Option<ResourceId>,
}

fn variable(interface: &Interface, resource: ResourceId) -> &Variable {
    &interface.buffers[interface.resources[resource].buffer.expect("what is read has a layout")].variables[0]
}

fn requested(resource: &Resource, set: RegisterSet) -> Option<u32> {
    match (resource.kind, set) {
        (ResourceKind::ConstantBuffer, RegisterSet::Float)
        | (ResourceKind::Sampler | ResourceKind::Texture, RegisterSet::Sampler) => resource.requested_register,
        (_, RegisterSet::Int) => resource.requested_static_registers.count,
        (_, RegisterSet::Bool) => resource.requested_static_registers.condition,
        _ => None,
    }
}

/// What a read or a sample takes of an entry.
struct Use {
    key: Key,
    /// The register, from the entry's first.
    index: u32,
    /// How many registers the entry needs for it.
    count: u32,
}

impl Use {
    fn of_read(interface: &Interface, read: &Read) -> Self {
        let variable = variable(interface, read.buffer);
        let index = match read.set {
            RegisterSet::Float => read.row,
            // Each number has a register of its own.
            _ => interface.component_at(read.buffer, read.word()).map_or(0, |it| it.index),
        };
        let count = if read.is_indexed { variable.size.div_ceil(REGISTER_BYTES).min(read.end) } else { index + 1 };
        Self { key: Key { set: read.set, resource: read.buffer, texture: None }, index, count }
    }

    fn of_sample(interface: &Interface, &Sample { sampler, texture, .. }: &Sample) -> Self {
        let is_legacy = interface.resources[texture.resource].flags.contains(ResourceFlags::LEGACY);
        let paired = if is_legacy { None } else { Some(texture.resource) };
        let index = paired.map_or(sampler.element, |it| sampler.element * count(interface, it) + texture.element);
        let key = Key { set: RegisterSet::Sampler, resource: sampler.resource, texture: paired };
        Self { key, index, count: index + 1 }
    }
}

fn count(interface: &Interface, resource: ResourceId) -> u32 {
    interface.resources[resource].extent.count().unwrap_or(1)
}

pub(super) fn place(unit: Unit<'_>) -> Result<(Uniforms, Vec<Constant>)> {
    let (interface, Uses { reads, samples }) = (unit.interface, Uses::of(unit));
    let entry = |Use { key, count, .. }, texture| Entry { key, count, register: 0, texture };
    let mut entries: Vec<Entry> = reads.iter().map(|read| entry(Use::of_read(interface, read), None)).collect();
    entries
        .extend(samples.iter().map(|sample| entry(Use::of_sample(interface, sample), Some(sample.texture.resource))));
    entries.sort_by_key(|entry| (entry.key, Reverse(entry.count)));
    entries.dedup_by_key(|entry| entry.key);

    let mut uniforms = Uniforms::new(unit);
    for &set in RegisterSet::ALL {
        let [start, end] =
            [set as u8, set as u8 + 1].map(|bound| entries.partition_point(|it| (it.key.set as u8) < bound));
        place_set(interface, set, &mut entries[start..end])?;
        // Literals may take the registers of uniforms that are not used.
        let mut space = Space::default();
        entries[start..end].iter().for_each(|entry| space.reserve(entry.register, entry.count));
        match set {
            RegisterSet::Float => uniforms.floats = space,
            RegisterSet::Int => uniforms.integers = space,
            _ => {}
        }
    }
    let register = |Use { key, index, .. }| {
        entries[entries.partition_point(|entry| entry.key < key)].register.saturating_add(index)
    };
    reads.iter().for_each(|read| uniforms.registers[read.value] = register(Use::of_read(interface, read)));
    for sample in &samples {
        if !uniforms.bind_sample(unit, sample, register(Use::of_sample(interface, sample))) {
            let (name, location) =
                (&interface.resources[sample.sampler.resource].name, unit.function.location(sample.value));
            return Err(inconsistent_sampler(location, name));
        }
    }
    uniforms.place_tables(unit);

    let mut constants: Vec<Constant> = entries.iter().map(|entry| describe(interface, entry)).collect();
    constants.sort_by(|a, b| a.name.cmp(&b.name));
    Ok((uniforms, constants))
}

fn place_set(interface: &Interface, set: RegisterSet, entries: &mut [Entry]) -> Result<()> {
    let (mut space, mut placed, mut others) = (Space::default(), Vec::new(), Vec::new());
    for resource in interface.resources.iter().filter(|it| it.kind != ResourceKind::Texture) {
        let count = match set {
            RegisterSet::Sampler => resource.extent.count().unwrap_or(1),
            _ => resource.stride.div_ceil(REGISTER_BYTES),
        };
        requested(resource, set).into_iter().for_each(|first| space.reserve(first, count));
    }
    for entry in entries {
        match requested(&interface.resources[entry.key.placer()], set) {
            Some(first) => {
                entry.register = first;
                space.reserve(first, entry.count);
                placed.push(&*entry);
            }
            None => {
                let resource = &interface.resources[entry.key.resource];
                if set == RegisterSet::Float && resource.requested_static_registers != StaticRegisters::default() {
                    return Err(message::needs_float_register(resource.location, &resource.name));
                }
                others.push(entry);
            }
        }
    }
    placed.sort_by_key(|entry| entry.register);
    if let Some(pair) = placed.windows(2).find(|pair| pair[0].register.saturating_add(pair[0].count) > pair[1].register)
    {
        let [first, second] = [pair[0], pair[1]].map(|entry| &interface.resources[entry.key.placer()]);
        return Err(message::overlap(second.location, &first.name, &second.name, set.name(), pair[1].register));
    }
    // A sampler that is paired with a texture goes before a plain one.
    others.sort_by_key(|entry| (Reverse(entry.count), entry.key.texture.is_none()));
    others.into_iter().for_each(|entry| entry.register = space.allocate(entry.count));
    Ok(())
}

fn describe(interface: &Interface, &Entry { key, count, register, texture }: &Entry) -> Constant {
    let resource = &interface.resources[key.resource];
    let (mut name, is_placed) =
        (resource.name.clone(), requested(&interface.resources[key.placer()], key.set).is_some());
    let (ty, default) = match texture.map(|texture| &interface.resources[texture]) {
        Some(texture) => {
            let is_legacy = texture.flags.contains(ResourceFlags::LEGACY);
            if !is_legacy {
                name = format!("{name}+{}", texture.name);
            }
            let kinds = match texture.dimension {
                Dimension::Texture1D => [ConstantKind::Texture1D, ConstantKind::Sampler1D],
                Dimension::Texture3D => [ConstantKind::Texture3D, ConstantKind::Sampler3D],
                Dimension::TextureCube => [ConstantKind::TextureCube, ConstantKind::SamplerCube],
                _ => [ConstantKind::Texture2D, ConstantKind::Sampler2D],
            };
            let (kind, columns) =
                (kinds[usize::from(is_legacy)], if is_legacy { 1 } else { texture.components.into() });
            let elements = resource.extent.count().unwrap_or(1).max(count) as u16;
            (ConstantType { class: ConstantClass::Object, kind, rows: 1, columns, elements, members: Vec::new() }, None)
        }
        None => {
            let variable = variable(interface, key.resource);
            (ConstantType::of(interface, variable.ty), default_value(interface, key))
        }
    };
    Constant { name, set: key.set, register, count, is_placed, ty, default }
}

fn default_value(interface: &Interface, Key { set, resource, .. }: Key) -> Option<Vec<u32>> {
    let variable = variable(interface, resource);
    let (words, _) = variable.default.as_ref()?.as_chunks();
    let mut cells = Vec::new();
    for word in 0..variable.size.next_multiple_of(REGISTER_BYTES) / WORD_BYTES {
        let bits = words.get(word as usize).map_or(0, |&bytes| u32::from_le_bytes(bytes));
        let component = interface.component_at(resource, word);
        if set == RegisterSet::Bool {
            let Some(index) = component.map(|it| it.index as usize) else { continue };
            cells.resize(cells.len().max(index + 1), 0);
            cells[index] = if bits == 0 { 0 } else { u32::MAX };
            continue;
        }
        cells.push(match (set, component.map(|it| it.scalar)) {
            // The third lane of a loop register is its step.
            (RegisterSet::Int, None) => u32::from(word % ROW_WORDS == 2),
            (RegisterSet::Int, Some(Scalar::Float)) => f32::from_bits(bits) as i32 as u32,
            (RegisterSet::Float, Some(Scalar::Bool)) => f32::from(bits != 0).to_bits(),
            (RegisterSet::Float, Some(scalar)) if scalar.is_signed() => (bits as i32 as f32).to_bits(),
            (RegisterSet::Float, Some(scalar)) if scalar.is_unsigned() => (bits as f32).to_bits(),
            _ => bits,
        });
    }
    Some(cells)
}
