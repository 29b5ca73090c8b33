//! Writes an effect for Direct3D 10 or 11.

use hlslc_container::{Chunk, Container};
use hlslc_target::Model;
use rustc_hash::FxHashMap;

use super::{
    CHUNK, EXPLICIT_OFFSET, Home, NO_REGISTER, SHADER_WORDS, STREAMING_SHADER_WORDS, STREAMS, TEXTURE_BUFFER, VERSIONS,
    assigned, kind, numeric, shader_words,
};
use crate::model::{Assignment, Buffer, Effect, Index, Parameter, Position, Source, Value};
use crate::types::{Kind, Member, NumberType, ObjectType, Shape, Type};

pub fn write(effect: &Effect) -> Vec<u8> {
    let (is_model_5, (texts, types, records)) = (effect.model >= Model::V5_0, Default::default());
    let mut writer = Writer { effect, is_model_5, pool: vec![0; 4], texts, types, records };
    let own = writer.variables(Home::Effect);
    for interface in effect.parameters.iter().filter(|it| it.ty.kind == Kind::Interface) {
        writer.interface(interface);
    }
    let pooled = writer.variables(Home::Pool);
    for group in &effect.groups {
        if is_model_5 {
            writer.heading(&group.name, group.techniques.len(), &group.annotations);
        }
        for technique in &group.techniques {
            writer.heading(&technique.name, technique.passes.len(), &technique.annotations);
            for pass in &technique.passes {
                writer.heading(&pass.name, pass.states.len(), &pass.annotations);
                pass.states.iter().for_each(|state| writer.assignment(state));
            }
        }
    }
    let version = VERSIONS.iter().find(|(model, _)| *model == effect.model).map_or(0, |&(_, version)| version);
    let techniques = effect.groups.iter().map(|group| group.techniques.len() as u32).sum();
    let header = [&[version][..], &own, &pooled, &[techniques, writer.pool.len() as u32], &counts(effect)].concat();
    let mut data: Vec<u8> = header.into_iter().flat_map(u32::to_le_bytes).collect();
    data.extend(writer.pool);
    data.extend(writer.records.into_iter().flat_map(u32::to_le_bytes));
    if writer.is_model_5 { data } else { Container { chunks: vec![Chunk { tag: CHUNK, data: &data }] }.to_bytes() }
}

/// The rest of the header: how many of each kind of object the runtime must make room for.
fn counts(effect: &Effect) -> Vec<u32> {
    let total = |test: &dyn Fn(&Kind) -> bool| {
        effect.parameters.iter().filter(|it| !it.is_shared && test(&it.ty.kind)).map(|it| it.ty.count()).sum::<u32>()
    };
    let objects =
        |test: &dyn Fn(ObjectType) -> bool| total(&|kind| matches!(*kind, Kind::Object(object) if test(object)));
    let only = |wanted: ObjectType| objects(&|object| object == wanted);
    let states = effect.passes().flat_map(|pass| &pass.states);
    let inline = states.filter(|it| matches!(it.source, Source::Shader(_))).count() as u32;
    let mut counts = vec![only(ObjectType::String), objects(&ObjectType::is_resource)];
    counts.extend([ObjectType::DepthStencilState, ObjectType::BlendState, ObjectType::RasterizerState].map(only));
    counts.push(objects(&ObjectType::is_sampler));
    counts.extend([ObjectType::RenderTargetView, ObjectType::DepthStencilView].map(only));
    counts.extend([objects(&ObjectType::is_shader) + inline, inline]);
    if effect.model >= Model::V5_0 {
        let interfaces = effect.parameters.iter().filter(|it| it.ty.kind == Kind::Interface).count() as u32;
        let pointers = total(&|kind| *kind == Kind::Interface);
        let instances = total(&|kind| matches!(kind, Kind::Struct { interfaces, .. } if !interfaces.is_empty()));
        counts.extend([effect.groups.len() as u32, objects(&ObjectType::is_view), interfaces, pointers, instances]);
    }
    counts
}

struct Writer<'a> {
    effect: &'a Effect,
    is_model_5: bool,
    pool: Vec<u8>,
    texts: FxHashMap<&'a str, u32>,
    types: FxHashMap<&'a Type, u32>,
    records: Vec<u32>,
}

impl<'a> Writer<'a> {
    fn words(&mut self, words: &[u32]) -> u32 {
        let at = self.pool.len() as u32;
        self.pool.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        at
    }

    /// Offset 0 holds the empty text.
    fn text(&mut self, text: &'a str) -> u32 {
        let pool = &mut self.pool;
        let add = || {
            let at = pool.len() as u32;
            pool.extend(text.chars().map(|letter| letter as u8).chain([0]));
            at
        };
        if text.is_empty() { 0 } else { *self.texts.entry(text).or_insert_with(add) }
    }

    fn blob(&mut self, bytes: &[u8]) -> u32 {
        let at = self.words(&[bytes.len() as u32]);
        self.pool.extend(bytes);
        at
    }

    fn ty(&mut self, ty: &'a Type) -> u32 {
        if let Some(&known) = self.types.get(ty) {
            return known;
        }
        let mut record = vec![self.text(&ty.name), 0, ty.elements, ty.size, ty.stride, 4 * ty.words()];
        record[1] = match &ty.kind {
            Kind::Numeric(it) => {
                let shape = match it.shape {
                    Shape::Scalar => numeric::SCALAR,
                    Shape::Vector => numeric::VECTOR,
                    Shape::RowMajor => numeric::MATRIX,
                    Shape::ColumnMajor => numeric::MATRIX | numeric::COLUMN_MAJOR,
                };
                let size = it.rows << numeric::ROWS_SHIFT | it.columns << numeric::COLUMNS_SHIFT;
                record.push(shape | (it.scalar as u32) << numeric::SCALAR_SHIFT | size);
                kind::NUMERIC
            }
            Kind::Object(object) => {
                record.push(object.number());
                kind::OBJECT
            }
            Kind::Struct { members, base, interfaces } => {
                record.push(members.len() as u32);
                for Member { name, semantic, offset, ty } in members {
                    record.extend([self.text(name), self.text(semantic), *offset, self.ty(ty)]);
                }
                if self.is_model_5 {
                    record.extend([base.as_ref().map_or(0, |base| self.ty(base)), interfaces.len() as u32]);
                    record.extend(interfaces.iter().map(|interface| self.ty(interface)));
                }
                kind::STRUCT
            }
            Kind::Interface => kind::INTERFACE,
        };
        let at = self.words(&record);
        *self.types.entry(ty).or_insert(at)
    }

    fn head(&mut self, parameter: &'a Parameter) {
        let head = [self.text(&parameter.name), self.ty(&parameter.ty)];
        self.records.extend(head);
    }

    fn numbers(&mut self, value: &Value) -> u32 {
        if let Value::Numbers(words) = value { self.words(words) } else { 0 }
    }

    fn annotations(&mut self, annotations: &'a [Parameter]) {
        self.records.push(annotations.len() as u32);
        for annotation in annotations {
            self.head(annotation);
            if let Kind::Object(object) = annotation.ty.kind {
                self.objects(object, annotation);
            } else {
                let value = self.numbers(&annotation.value);
                self.records.push(value);
            }
        }
    }

    /// Gives the counts of buffers, of the variables in them, and of objects.
    fn variables(&mut self, home: Home) -> [u32; 3] {
        let (effect, is_shared) = (self.effect, home == Home::Pool);
        let (mut buffers, mut members, mut objects) = (0, 0, 0);
        for (index, buffer) in effect.buffers.iter().enumerate().filter(|(_, buffer)| buffer.is_shared == is_shared) {
            (buffers, members) = (buffers + 1, members + self.buffer(index, buffer));
        }
        for parameter in effect.parameters.iter().filter(|parameter| parameter.is_shared == is_shared) {
            let Kind::Object(object) = parameter.ty.kind else { continue };
            self.head(parameter);
            let register = if let Position::Register(register) = parameter.place { register } else { NO_REGISTER };
            let semantic = self.text(&parameter.semantic);
            self.records.extend([semantic, register]);
            if !is_shared {
                self.objects(object, parameter);
                self.annotations(&parameter.annotations);
            }
            objects += 1;
        }
        [buffers, members, objects]
    }

    /// Gives the count of its variables.
    fn buffer(&mut self, index: usize, buffer: &'a Buffer) -> u32 {
        let place = |it: &'a Parameter| match it.place {
            Position::InBuffer { buffer, offset, is_explicit } if buffer == index => Some((it, offset, is_explicit)),
            _ => None,
        };
        let members: Vec<_> = self.effect.parameters.iter().filter_map(place).collect();
        let (name, flags) = (self.text(&buffer.name), if buffer.is_texture { TEXTURE_BUFFER } else { 0 });
        self.records.extend([name, buffer.size, flags, members.len() as u32, buffer.register.unwrap_or(NO_REGISTER)]);
        if !buffer.is_shared {
            self.annotations(&buffer.annotations);
        }
        for &(member, offset, is_explicit) in &members {
            self.head(member);
            let (semantic, value) = (self.text(&member.semantic), self.numbers(&member.value));
            self.records.extend([semantic, offset, value, if is_explicit { EXPLICIT_OFFSET } else { 0 }]);
            if !buffer.is_shared {
                self.annotations(&member.annotations);
            }
        }
        members.len() as u32
    }

    fn objects(&mut self, object: ObjectType, parameter: &'a Parameter) {
        for element in 0..parameter.ty.count() as usize {
            let source = parameter.value.objects().get(element).unwrap_or(&Source::Null);
            if object.has_states() {
                let states = if let Source::States(states) = source { states.as_slice() } else { &[] };
                self.records.push(states.len() as u32);
                states.iter().for_each(|state| self.assignment(state));
            } else if object.is_shader() {
                let words = self.shader(source);
                self.records.extend(&words[..shader_words(object)]);
            } else if object == ObjectType::String {
                let text = if let Source::String(text) = source { self.text(text) } else { 0 };
                self.records.push(text);
            }
        }
    }

    fn shader(&mut self, source: &'a Source) -> [u32; SHADER_WORDS] {
        let Source::Shader(shader) = source else { return [self.blob(&[]), 0, 0, 0, 0, 0, 0, 0, 0] };
        let code = self.blob(&shader.bytecode);
        let [a, b, c, d]: [u32; STREAMS] =
            std::array::from_fn(|at| shader.streams.get(at).map_or(0, |text| self.text(text)));
        let instances: Vec<u32> =
            shader.instances.iter().flat_map(|(name, element)| [self.text(name), *element]).collect();
        let instances_at = if instances.is_empty() { 0 } else { self.words(&instances) };
        let [streams, instances] = [shader.streams.len(), shader.instances.len()].map(|count| count as u32);
        [code, a, b, c, d, streams, shader.rasterized_stream, instances, instances_at]
    }

    fn interface(&mut self, parameter: &'a Parameter) {
        self.head(parameter);
        let mut instances = Vec::new();
        for source in parameter.value.objects() {
            instances.extend(match source {
                Source::Variable(name) => [self.text(name), 0],
                Source::Element(name, Index::Constant(element)) => [self.text(name), *element],
                _ => [0, 0],
            });
        }
        let value = if instances.is_empty() { 0 } else { self.words(&instances) };
        self.records.extend([value, 0]);
        self.annotations(&parameter.annotations);
    }

    fn assignment(&mut self, assignment: &'a Assignment) {
        let (kind, at) = match &assignment.source {
            Source::Variable(name) => (assigned::VARIABLE, self.text(name)),
            Source::Expression(preshader) => (assigned::EXPRESSION, self.blob(&preshader.to_container())),
            Source::Constant(scalars) => {
                let pairs = scalars.iter().flat_map(|&(scalar, bits)| [scalar as u32, bits]);
                (assigned::CONSTANT, self.words(&Vec::from_iter([scalars.len() as u32].into_iter().chain(pairs))))
            }
            Source::Element(name, index) => {
                let name = self.text(name);
                let (kind, index) = match index {
                    Index::Constant(index) => (assigned::CONSTANT_INDEX, *index),
                    Index::Variable(index) => (assigned::VARIABLE_INDEX, self.text(index)),
                    Index::Expression(index) => (assigned::EXPRESSION_INDEX, self.blob(&index.to_container())),
                };
                (kind, self.words(&[name, index]))
            }
            source @ Source::Shader(_) => match self.shader(source) {
                words if self.is_model_5 => (assigned::SHADER5, self.words(&words)),
                words => (assigned::SHADER, self.words(&words[..STREAMING_SHADER_WORDS])),
            },
            _ => (assigned::CONSTANT, self.words(&[1, NumberType::Int as u32, 0])),
        };
        self.records.extend([assignment.state.number, assignment.index, kind, at]);
    }

    /// What a group, a technique and a pass start with. `count` is that of the items which follow.
    fn heading(&mut self, name: &'a str, count: usize, annotations: &'a [Parameter]) {
        let name = self.text(name);
        self.records.extend([name, count as u32]);
        self.annotations(annotations);
    }
}
