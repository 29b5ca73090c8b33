//! Reads an effect for Direct3D 9.

use hlslc_bytecode::ReadError;
use hlslc_container::Cursor;
use hlslc_target::Model;
use rustc_hash::FxHashMap;

use super::{Holder, IN_SAMPLER, NOT_APPLICABLE, OBJECT_CLASS, SCALARS, SHAPES, SHARED, STRUCT_CLASS, VERSION, usage};
use crate::model::{Assignment, Effect, Group, Index, Parameter, Pass, Shader, Source, Technique, Value};
use crate::pool::{Pool, Result, WHAT, latin, repeat};
use crate::preshader::Preshader;
use crate::states::{self, StateType};
use crate::types::{Kind, Member, Numeric, ObjectType, Shape, Type};

pub fn read(bytes: &[u8]) -> Option<Result<Effect>> {
    if bytes.starts_with(&VERSION.to_le_bytes()) { Some(effect(bytes)) } else { None }
}

fn effect(bytes: &[u8]) -> Result<Effect> {
    let mut records = Cursor::new(bytes, WHAT);
    let [_, pool_size] = records.array()?;
    let pool = Pool::new(records.bytes(pool_size)?, bytes.len());
    let start = bytes.len().min(2 * size_of::<u32>() + pool_size as usize) as u32;
    let mut reader = Reader { pool, records, objects: FxHashMap::default(), references: FxHashMap::default() };
    // The contents come after the records that need them, so the records are read twice.
    reader.records()?;
    let [objects, references] = reader.records.array()?;
    for _ in 0..objects {
        reader.objects.insert(reader.records.word()?, padded(&mut reader.records)?);
    }
    for _ in 0..references {
        let [technique, index, element, state, usage] = reader.records.array()?;
        let holder = Holder::from_words([technique, index, element]);
        reader.references.insert((holder, state), (usage, padded(&mut reader.records)?));
    }
    reader.records = Cursor::new(bytes, WHAT).at(start)?;
    reader.records()
}

fn padded<'a>(cursor: &mut Cursor<'a>) -> Result<&'a [u8]> {
    let length = cursor.word()?;
    let bytes = cursor.bytes(length)?;
    cursor.bytes(length.wrapping_neg() % 4).map(|_| bytes)
}

fn shader(bytecode: &[u8]) -> Source {
    let shader = Shader { bytecode: bytecode.to_vec(), ..Shader::default() };
    if bytecode.is_empty() { Source::Null } else { Source::Shader(shader) }
}

struct Reader<'a> {
    pool: Pool<'a>,
    records: Cursor<'a>,
    objects: FxHashMap<u32, &'a [u8]>,
    /// By holder and state: the usage and the contents.
    references: FxHashMap<(Holder, u32), (u32, &'a [u8])>,
}

impl Reader<'_> {
    fn text(&self, offset: u32) -> Result<String> {
        self.pool.blob(offset).map(latin)
    }

    fn records(&mut self) -> Result<Effect> {
        let [parameters, techniques, _, _] = self.records.array()?;
        let parameter = |index: u32| {
            let [ty, value, flags, annotations] = self.records.array()?;
            let parameter = self.parameter([ty, value], index)?;
            Ok(Parameter { is_shared: flags & SHARED != 0, annotations: self.annotations(annotations)?, ..parameter })
        };
        let parameters = (0..parameters).map(parameter).collect::<Result<_>>()?;
        let techniques = (0..techniques).map(|number| self.technique(number)).collect::<Result<_>>()?;
        let groups = vec![Group { techniques, ..Group::default() }];
        Ok(Effect { model: Model::V2_0, buffers: Vec::new(), parameters, groups })
    }

    fn technique(&mut self, number: u32) -> Result<Technique> {
        let [name, annotations, passes] = self.records.array()?;
        let (name, annotations) = (self.text(name)?, self.annotations(annotations)?);
        let pass = |index: u32| {
            let [name, annotations, states] = self.records.array()?;
            let (name, annotations) = (self.text(name)?, self.annotations(annotations)?);
            let mut records = self.records.words(states.saturating_mul(4), WHAT)?;
            let states = self.states(&mut records, states, Holder::Pass { technique: number, pass: index })?;
            Ok(Pass { name, annotations, states })
        };
        Ok(Technique { name, annotations, passes: (0..passes).map(pass).collect::<Result<_>>()? })
    }

    fn annotations(&mut self, count: u32) -> Result<Vec<Parameter>> {
        repeat(count, || self.records.array().and_then(|offsets| self.parameter(offsets, NOT_APPLICABLE)))
    }

    fn member(&self, record: &mut Cursor<'_>, depth: u32) -> Result<Member> {
        self.pool.spend(size_of::<Member>(), depth)?;
        let [kind, class, name, semantic, elements] = record.array()?;
        let unknown = || ReadError::Missing("known type");
        let kind = match class {
            STRUCT_CLASS => {
                let members = repeat(record.word()?, || self.member(record, depth + 1))?;
                Kind::Struct { members, base: None, interfaces: Vec::new() }
            }
            OBJECT_CLASS => {
                let object = ObjectType::ALL.iter().find(|it| it.direct3d9_number() == Some(kind));
                Kind::Object(*object.ok_or_else(unknown)?)
            }
            _ => {
                let shape = *SHAPES.get(class as usize).ok_or_else(unknown)?;
                let [first, second] = record.array()?.map(|count| count.min(4));
                let (rows, columns) = if shape == Shape::Vector { (second, first) } else { (first, second) };
                let &(scalar, _) = SCALARS.iter().find(|row| row.1 == kind).ok_or_else(unknown)?;
                Kind::Numeric(Numeric { scalar, shape, rows, columns })
            }
        };
        let ty = Type::plain(kind, elements);
        Ok(Member { name: self.text(name)?, semantic: self.text(semantic)?, offset: 0, ty })
    }

    fn parameter(&self, [ty, value]: [u32; 2], index: u32) -> Result<Parameter> {
        let (Member { name, semantic, ty, .. }, mut cursor) =
            (self.member(&mut self.pool.at(ty)?, 0)?, self.pool.at(value)?);
        let value = match ty.kind {
            Kind::Object(object) if object.is_resource() => Value::None,
            Kind::Object(object) => {
                let element = |element: u32| {
                    let word = cursor.word()?;
                    if object.is_sampler() {
                        self.pool.spend(size_of_val(&word), 0)?;
                        let holder = Holder::Sampler { parameter: index, element };
                        return self.states(&mut cursor, word, holder).map(Source::States);
                    }
                    let contents = self.objects.get(&word).copied().unwrap_or_default();
                    self.pool.spend(contents.len(), 0)?;
                    Ok(if object == ObjectType::String { Source::String(latin(contents)) } else { shader(contents) })
                };
                Value::Objects((0..ty.count()).map(element).collect::<Result<_>>()?)
            }
            _ => Value::Numbers(self.pool.words(value, ty.words())?),
        };
        Ok(Parameter { semantic, ..Parameter::new(name, ty, value) })
    }

    fn states(&self, records: &mut Cursor<'_>, count: u32, holder: Holder) -> Result<Vec<Assignment>> {
        let assignment = |position: u32| {
            let [number, index, ty, value] = records.array()?;
            let state = states::all(Model::V2_0).get(number as usize).ok_or(ReadError::Missing("known state"))?;
            let ty = self.member(&mut self.pool.at(ty)?, 0)?.ty;
            let source = match (self.references.get(&(holder, position)), &ty.kind) {
                (Some(&(usage::NAME, name)), _) => named(latin(name)),
                (Some(&(usage::ELEMENT, contents)), _) => {
                    let mut cursor = Cursor::new(contents, WHAT);
                    let name = padded(&mut cursor)?;
                    let code = &contents[size_of::<u32>() + name.len().next_multiple_of(4)..];
                    Source::Element(latin(name), Index::Expression(Preshader::read(code)?))
                }
                (Some(&(_, code)), Kind::Object(_)) => shader(code),
                (Some(&(_, code)), _) => Source::Expression(Preshader::read(code)?),
                (None, Kind::Numeric(numeric)) if !matches!(state.ty, StateType::Object(_)) => Source::Constant(
                    self.pool.words(value, ty.words())?.into_iter().map(|bits| (numeric.scalar, bits)).collect(),
                ),
                (None, _) => Source::Null,
            };
            Ok(Assignment { state, index: if index == IN_SAMPLER && holder.is_sampler() { 0 } else { index }, source })
        };
        (0..count).map(assignment).collect()
    }
}

/// `name` or `name[2]`.
fn named(name: String) -> Source {
    match name.strip_suffix(']').and_then(|it| it.split_once('[')).map(|(array, index)| (array, index.parse())) {
        Some((array, Ok(index))) => Source::Element(array.into(), Index::Constant(index)),
        _ => Source::Variable(name),
    }
}
