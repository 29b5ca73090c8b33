//! Reads an `RDEF` chunk.

use std::collections::BTreeMap;

use hlslc_base::id::IdVec;
use hlslc_base::limits::NESTING;
use hlslc_base::source::Location;
use hlslc_container::{Cursor, ReadError, Result, halves, known, require};
use hlslc_interface::{
    Binding, Bound, Buffer, Dimension, Extent, Member, Relatives, Resource, ResourceFlags, ResourceKind, Scalar, Type,
    TypeId, Usage, Variable,
};
use hlslc_target::Model;

use super::{
    BINDING_KINDS, BufferKind, COMPARISON_SAMPLER, COMPONENTS_SHIFT, MARK_5_0, NO_OBJECTS, PLACED, RecordWords,
    SCALARS, UNUSED, VARIABLE_USED, VIEW_WITH_COUNTER, words_per_component,
};

/// What the chunk holds. A resource has no `buffer` here: a buffer has the name of its resource.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reflection {
    pub creator: String,
    /// Those given to `D3DCompile`.
    pub flags: u32,
    pub resources: Vec<BindingDefinition>,
    pub buffers: Vec<BufferDefinition>,
    pub types: IdVec<TypeId, Type>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BindingDefinition {
    pub resource: Resource,
    /// Only the counter and idleness are recorded.
    usage: Usage,
    pub binding: Binding,
}

impl BindingDefinition {
    pub fn bound(&self) -> Bound<'_> {
        Bound { resource: &self.resource, usage: &self.usage, binding: self.binding }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct BufferDefinition {
    pub name: String,
    pub kind: BufferKind,
    pub layout: Buffer,
    /// Of each variable: whether the code reads it.
    pub used: Vec<bool>,
    /// Of each variable: its first texture and how many it has, then the same for samplers.
    pub objects: Vec<[u32; 4]>,
}

impl Reflection {
    pub fn read(chunk: &[u8]) -> Result<Self> {
        let mut data = Cursor::new(chunk, "the reflection data");
        let [buffer_count, buffers, binding_count, bindings, version, flags, creator] = data.array()?;
        let [minor, major, ..] = version.to_le_bytes();
        let model = if data.word() == Ok(MARK_5_0) { Model::V5_0 } else { Model::new(major, minor) };
        let (types, known_types) = Default::default();
        let mut reader = Reader { data, words: RecordWords::of(model), types, known_types, budget: chunk.len() };
        let (mut bindings, mut buffers) = (data.at(bindings)?, data.at(buffers)?);
        let resources = (0..binding_count).map(|_| reader.resource(&mut bindings, model)).collect::<Result<_>>()?;
        let buffers = (0..buffer_count).map(|_| reader.buffer(&mut buffers)).collect::<Result<_>>()?;
        Ok(Self { creator: data.text(creator)?, flags, resources, buffers, types: reader.types })
    }
}

struct Reader<'a> {
    data: Cursor<'a>,
    words: RecordWords,
    types: IdVec<TypeId, Type>,
    /// By offset, each with how deeply it nests.
    known_types: BTreeMap<u32, (TypeId, usize)>,
    /// How many more words may be read. Records that overlap must not make a small file take long.
    budget: usize,
}

impl Reader<'_> {
    /// Reads `words` words. The rest are 0.
    fn record<const N: usize>(&mut self, records: &mut Cursor<'_>, words: usize) -> Result<[u32; N]> {
        self.spend(words)?;
        records.part(0..words)
    }

    fn spend(&mut self, words: usize) -> Result<()> {
        self.budget = self.budget.checked_sub(words).ok_or(ReadError::Invalid("reflection records overlap"))?;
        Ok(())
    }

    fn resource(&mut self, records: &mut Cursor<'_>, model: Model) -> Result<BindingDefinition> {
        let [name, number, return_type, dimension, samples, register, count, flags, space, range] =
            self.record(records, self.words.binding)?;
        let kind = *BINDING_KINDS.get(number as usize).ok_or(ReadError::Unknown { what: "kind of binding", number })?;
        let mut resource = Resource::new(self.data.text(name)?, kind, Location::NONE);
        resource.return_type = known(return_type)?;
        resource.dimension = known::<Dimension>(dimension)?;
        if matches!(kind, ResourceKind::Texture | ResourceKind::TypedView) {
            resource.components =
                (((flags >> COMPONENTS_SHIFT & 3) as u8 + 1) * words_per_component(resource.return_type)).min(4);
        }
        resource.samples = if resource.dimension.is_multisampled() { samples } else { 0 };
        resource.stride = if kind.is_structured() { samples } else { 0 };
        resource.extent = match count {
            0 | u32::MAX => Extent::Unbounded,
            1 => Extent::Single,
            _ => Extent::Array([count][..].into()),
        };
        resource.flags.set(ResourceFlags::COMPARISON, flags & COMPARISON_SAMPLER != 0);
        resource.requested_register = if flags & PLACED == 0 { None } else { Some(register) };
        resource.space = space;
        let usage =
            Usage { has_counter: number == VIEW_WITH_COUNTER, is_idle: flags & UNUSED != 0, ..Usage::default() };
        let binding = Binding { register, range: if model >= Model::V5_1 { range } else { register } };
        Ok(BindingDefinition { resource, usage, binding })
    }

    fn buffer(&mut self, records: &mut Cursor<'_>) -> Result<BufferDefinition> {
        let [name, count, first, size, _flags, kind] = self.record(records, self.words.buffer)?;
        let mut variables = self.data.at(first)?;
        let (variables, used, objects) = (0..count).map(|_| self.variable(&mut variables)).collect::<Result<_>>()?;
        let (name, kind) = (self.data.text(name)?, known(kind)?);
        Ok(BufferDefinition { name, kind, layout: Buffer { size, variables }, used, objects })
    }

    fn variable(&mut self, records: &mut Cursor<'_>) -> Result<(Variable, bool, [u32; 4])> {
        let [name, offset, size, flags, ty, default, objects @ ..] = self.record::<10>(records, self.words.variable)?;
        let objects = if matches!(objects, [_, 0, _, 0]) { NO_OBJECTS } else { objects };
        let default = if default == 0 {
            None
        } else {
            self.spend(size as usize / 4)?;
            Some(self.data.at(default)?.bytes(size)?.to_vec())
        };
        let (is_placed, used) = (flags & PLACED != 0, flags & VARIABLE_USED != 0);
        let (name, ty) = (self.data.text(name)?, self.ty(ty, 0)?.0);
        Ok((Variable { name, ty, offset, size, is_placed, default }, used, objects))
    }

    /// The type at `offset` and how deeply it nests, given how deeply it is nested.
    fn ty(&mut self, offset: u32, depth: usize) -> Result<(TypeId, usize)> {
        let known_type = self.known_types.get(&offset).copied();
        require(depth + known_type.map_or(0, |(_, height)| height) <= NESTING, "types nest too deeply")?;
        if let Some(known_type) = known_type {
            return Ok(known_type);
        }
        let [kind, shape, counts, first_member, pointee, base, interface_count, interfaces, name] =
            self.record::<9>(&mut self.data.at(offset)?, self.words.ty)?;
        let [[class, scalar], [rows, columns], [elements, member_count]] = [kind, shape, counts].map(halves);
        let mut records = self.data.at(first_member)?;
        let (mut members, mut height) = (Vec::new(), 0);
        for _ in 0..member_count {
            let [name, ty, offset] = self.record(&mut records, self.words.member)?;
            let (ty, member_height) = self.ty(ty, depth + 1)?;
            height = height.max(member_height + 1);
            members.push(Member::new(self.data.text(name)?, ty, offset));
        }
        let mut interfaces = self.data.at(interfaces)?;
        self.spend(interface_count as usize)?;
        let mut relative = |offset| self.ty(offset, depth + 1).map(|(id, _)| id);
        let relatives = Relatives {
            pointee: if pointee == 0 { None } else { Some(relative(pointee)?) },
            base: if base == 0 { None } else { Some(relative(base)?) },
            interfaces: (0..interface_count).map(|_| relative(interfaces.word()?)).collect::<Result<_>>()?,
        };

        let scalar = numbered_scalar(scalar);
        let name = if name == 0 { String::new() } else { self.data.text(name)? };
        let ty = Type { name, class: known(class)?, scalar, rows, columns, members, relatives, ..Type::default() };
        let id = self.types.push(Type { elements, ..ty });
        self.known_types.insert(offset, (id, height));
        Ok((id, height))
    }
}

/// What a `D3D_SHADER_VARIABLE_TYPE` stands for.
pub fn numbered_scalar(number: u32) -> Scalar {
    SCALARS.iter().find(|row| u32::from(row.1) == number).map_or(Scalar::Object(number as u16), |row| row.0)
}
