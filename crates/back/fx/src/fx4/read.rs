//! Reads an effect for Direct3D 10 or 11.

use hlslc_bytecode::ReadError;
use hlslc_container::{Container, Cursor};
use hlslc_target::Model;

use super::{
    CHUNK, EXPLICIT_OFFSET, HEADER_WORDS, Home, LATER_HEADER_WORDS, NO_REGISTER, SHADER_WORDS, STREAMING_SHADER_WORDS,
    TEXTURE_BUFFER, VERSIONS, assigned, kind, numeric, shader_words,
};
use crate::model::{
    Assignment, Buffer, Effect, Group, Index, Parameter, Pass, Position, Shader, Source, Technique, Value,
};
use crate::pool::{Pool, Result, WHAT, repeat};
use crate::preshader::Preshader;
use crate::states::{self, StateType};
use crate::types::{Kind, Member, NumberType, Numeric, ObjectType, Shape, Type};

pub fn read(bytes: &[u8]) -> Option<Result<Effect>> {
    let data = if Container::has_magic(bytes) { Container::read(bytes).ok()?.chunk(CHUNK)? } else { bytes };
    let (model, _) = VERSIONS.into_iter().find(|(_, version)| data.starts_with(&version.to_le_bytes()))?;
    Some(effect(data, model))
}

fn effect(data: &[u8], model: Model) -> Result<Effect> {
    let mut records = Cursor::new(data, WHAT);
    let [_, buffers, _, objects, shared_buffers, _, shared_objects, techniques, pool_size, ..] =
        records.array::<HEADER_WORDS>()?;
    let [groups, _, interfaces, ..] = if model >= Model::V5_0 { records.array()? } else { [0; LATER_HEADER_WORDS] };
    let pool = Pool::new(records.bytes(pool_size)?, data.len());
    let effect = Effect { model, buffers: Vec::new(), parameters: Vec::new(), groups: Vec::new() };
    let mut reader = Reader { pool, records, effect };
    repeat(buffers, || reader.buffer(Home::Effect))?;
    repeat(objects, || reader.object(Home::Effect))?;
    repeat(interfaces, || reader.interface())?;
    repeat(shared_buffers, || reader.buffer(Home::Pool))?;
    repeat(shared_objects, || reader.object(Home::Pool))?;
    reader.effect.groups = match model {
        Model::V5_0 => repeat(groups, || reader.group())?,
        _ => vec![Group { techniques: repeat(techniques, || reader.technique())?, ..Group::default() }],
    };
    Ok(reader.effect)
}

struct Reader<'a> {
    pool: Pool<'a>,
    records: Cursor<'a>,
    effect: Effect,
}

fn scalar(number: u32) -> Result<NumberType> {
    NumberType::ALL.into_iter().find(|&it| it as u32 == number).ok_or(ReadError::Missing("known scalar type"))
}

impl Reader<'_> {
    fn text(&mut self) -> Result<String> {
        self.pool.text(self.records.word()?)
    }

    fn ty(&self, offset: u32, depth: u32) -> Result<Type> {
        self.pool.spend(size_of::<Type>(), depth)?;
        let mut record = self.pool.at(offset)?;
        let [name, kind, elements, size, stride, _] = record.array()?;
        let kind = match kind {
            kind::NUMERIC => {
                let word = record.word()?;
                let shape = match word & numeric::MATRIX {
                    numeric::SCALAR => Shape::Scalar,
                    numeric::VECTOR => Shape::Vector,
                    _ if word & numeric::COLUMN_MAJOR != 0 => Shape::ColumnMajor,
                    _ => Shape::RowMajor,
                };
                let [number, rows, columns] = [numeric::SCALAR_SHIFT, numeric::ROWS_SHIFT, numeric::COLUMNS_SHIFT]
                    .map(|shift| word >> shift & numeric::FIELD_MASK);
                Kind::Numeric(Numeric { scalar: scalar(number)?, shape, rows, columns })
            }
            kind::OBJECT => {
                let number = record.word()?;
                let object = ObjectType::ALL.iter().find(|object| object.number() == number);
                Kind::Object(*object.ok_or(ReadError::Missing("known object type"))?)
            }
            kind::STRUCT => {
                let members = repeat(record.word()?, || {
                    let [name, semantic, offset, ty] = record.array()?;
                    let (name, semantic) = (self.pool.text(name)?, self.pool.text(semantic)?);
                    Ok(Member { name, semantic, offset, ty: self.ty(ty, depth + 1)? })
                })?;
                let [base, interfaces] = if self.effect.model >= Model::V5_0 { record.array()? } else { [0; 2] };
                let base = if base == 0 { None } else { Some(Box::new(self.ty(base, depth + 1)?)) };
                Kind::Struct { members, base, interfaces: repeat(interfaces, || self.ty(record.word()?, depth + 1))? }
            }
            _ => Kind::Interface,
        };
        Ok(Type { name: self.pool.text(name)?, kind, elements, size, stride })
    }

    fn head(&mut self) -> Result<Parameter> {
        let (name, ty) = (self.text()?, self.records.word()?);
        Ok(Parameter::new(name, self.ty(ty, 0)?, Value::None))
    }

    fn numbers(&mut self, ty: &Type) -> Result<Value> {
        Ok(match self.records.word()? {
            0 => Value::None,
            offset => Value::Numbers(self.pool.words(offset, ty.words())?),
        })
    }

    fn annotations(&mut self) -> Result<Vec<Parameter>> {
        repeat(self.records.word()?, || {
            let annotation = self.head()?;
            let value = match annotation.ty.kind {
                Kind::Object(object) => self.objects(object, &annotation.ty)?,
                _ => self.numbers(&annotation.ty)?,
            };
            Ok(Parameter { value, ..annotation })
        })
    }

    fn buffer(&mut self, home: Home) -> Result<()> {
        let is_shared = home == Home::Pool;
        let (name, [size, flags, members, register]) = (self.text()?, self.records.array()?);
        let annotations = if is_shared { Vec::new() } else { self.annotations()? };
        let register = if register == NO_REGISTER { None } else { Some(register) };
        let (buffer, is_texture) = (self.effect.buffers.len(), flags & TEXTURE_BUFFER != 0);
        self.effect.buffers.push(Buffer { name, size, is_texture, is_shared, register, annotations });
        for _ in 0..members {
            let (member, semantic, offset) = (self.head()?, self.text()?, self.records.word()?);
            let value = self.numbers(&member.ty)?;
            let place = Position::InBuffer { buffer, offset, is_explicit: self.records.word()? & EXPLICIT_OFFSET != 0 };
            let annotations = if is_shared { Vec::new() } else { self.annotations()? };
            self.effect.parameters.push(Parameter { semantic, is_shared, place, value, annotations, ..member });
        }
        Ok(())
    }

    fn object(&mut self, home: Home) -> Result<()> {
        let is_shared = home == Home::Pool;
        let (mut parameter, semantic, register) = (self.head()?, self.text()?, self.records.word()?);
        if let (Kind::Object(object), false) = (&parameter.ty.kind, is_shared) {
            (parameter.value, parameter.annotations) = (self.objects(*object, &parameter.ty)?, self.annotations()?);
        }
        let place = if register == NO_REGISTER { Position::Anywhere } else { Position::Register(register) };
        self.effect.parameters.push(Parameter { semantic, is_shared, place, ..parameter });
        Ok(())
    }

    fn objects(&mut self, object: ObjectType, ty: &Type) -> Result<Value> {
        let element = |reader: &mut Self| match object {
            ObjectType::String => reader.text().map(Source::String),
            _ if object.has_states() => repeat(reader.records.word()?, || reader.assignment()).map(Source::States),
            _ => {
                let record = reader.records.words(shader_words(object) as u32, WHAT)?.remaining_words();
                reader.shader(record)
            }
        };
        let has_values = object == ObjectType::String || object.has_states() || object.is_shader();
        if has_values { repeat(ty.count(), || element(self)).map(Value::Objects) } else { Ok(Value::None) }
    }

    fn shader(&self, mut record: Vec<u32>) -> Result<Source> {
        let has_one_stream = record.len() == STREAMING_SHADER_WORDS && record[1] != 0;
        record.resize(SHADER_WORDS, 0);
        let &[code, ref streams @ .., count, rasterized_stream, instances, instances_at] = record.as_slice() else {
            unreachable!("the record is whole")
        };
        let bytecode = self.pool.blob(code)?.to_vec();
        let streams = streams.iter().take(count as usize + usize::from(has_one_stream));
        let streams = streams.map(|&text| self.pool.text(text)).collect::<Result<_>>()?;
        let instances = self.instances(instances_at, instances)?;
        let shader = Shader { bytecode, streams, rasterized_stream, instances };
        Ok(if shader.bytecode.is_empty() { Source::Null } else { Source::Shader(shader) })
    }

    fn instances(&self, offset: u32, count: u32) -> Result<Vec<(String, u32)>> {
        let mut records = self.pool.at(offset)?;
        repeat(count, || Ok((self.pool.text(records.word()?)?, records.word()?)))
    }

    fn interface(&mut self) -> Result<()> {
        let (mut parameter, [value, _]) = (self.head()?, self.records.array()?);
        if value != 0 {
            let instances = self.instances(value, parameter.ty.count())?.into_iter();
            let sources = instances.map(|(name, element)| Source::Element(name, Index::Constant(element)));
            parameter.value = Value::Objects(sources.collect());
        }
        parameter.annotations = self.annotations()?;
        self.effect.parameters.push(parameter);
        Ok(())
    }

    fn assignment(&mut self) -> Result<Assignment> {
        let [number, index, kind, offset] = self.records.array()?;
        let state = states::all(self.effect.model).get(number as usize).ok_or(ReadError::Missing("known state"))?;
        let (pool, mut data) = (&self.pool, self.pool.at(offset)?);
        let source = match kind {
            assigned::CONSTANT if matches!(state.ty, StateType::Object(_)) => Source::Null,
            assigned::CONSTANT => Source::Constant(repeat(data.word()?, || Ok((scalar(data.word()?)?, data.word()?)))?),
            assigned::VARIABLE => Source::Variable(pool.text(offset)?),
            assigned::CONSTANT_INDEX => Source::Element(pool.text(data.word()?)?, Index::Constant(data.word()?)),
            assigned::VARIABLE_INDEX => {
                Source::Element(pool.text(data.word()?)?, Index::Variable(pool.text(data.word()?)?))
            }
            assigned::EXPRESSION_INDEX => {
                Source::Element(pool.text(data.word()?)?, Index::Expression(Preshader::read(pool.blob(data.word()?)?)?))
            }
            assigned::EXPRESSION => Source::Expression(Preshader::read(pool.blob(offset)?)?),
            assigned::SHADER => self.shader(pool.words(offset, STREAMING_SHADER_WORDS as u32)?)?,
            assigned::SHADER5 => self.shader(pool.words(offset, SHADER_WORDS as u32)?)?,
            _ => return Err(ReadError::Missing("known kind of assignment")),
        };
        Ok(Assignment { state, index, source })
    }

    /// A name, a count and annotations, then so many items.
    fn headed<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<(String, Vec<Parameter>, Vec<T>)> {
        let (name, count) = (self.text()?, self.records.word()?);
        Ok((name, self.annotations()?, repeat(count, || item(self))?))
    }

    fn group(&mut self) -> Result<Group> {
        self.headed(Self::technique).map(|(name, annotations, techniques)| Group { name, annotations, techniques })
    }

    fn technique(&mut self) -> Result<Technique> {
        let pass = |reader: &mut Self| {
            reader.headed(Self::assignment).map(|(name, annotations, states)| Pass { name, annotations, states })
        };
        self.headed(pass).map(|(name, annotations, passes)| Technique { name, annotations, passes })
    }
}
