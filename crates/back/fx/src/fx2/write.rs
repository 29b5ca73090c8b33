//! Writes an effect for Direct3D 9.

use super::{Holder, IN_SAMPLER, NOT_APPLICABLE, OBJECT_CLASS, SCALARS, SHAPES, SHARED, STRUCT_CLASS, VERSION, usage};
use crate::model::{Assignment, Effect, Index, Parameter, Source, Value};
use crate::preshader::{Preshader, Table};
use crate::states::StateType;
use crate::types::{Kind, NumberType, Numeric, ObjectType, Shape, Type};

pub fn write(effect: &Effect) -> Vec<u8> {
    let mut writer = Writer { pool: vec![0], next_object: 1, ..Writer::default() };
    let mut records = Vec::new();
    for (index, parameter) in (0..).zip(&effect.parameters) {
        records.extend(writer.parameter(parameter, index));
        records.extend([if parameter.is_shared { SHARED } else { 0 }, parameter.annotations.len() as u32]);
        records.extend(writer.annotations(&parameter.annotations));
    }
    let techniques = effect.groups.iter().flat_map(|group| &group.techniques);
    for (number, technique) in (0..).zip(techniques.clone()) {
        let name = writer.name(&technique.name);
        records.extend([name, technique.annotations.len() as u32, technique.passes.len() as u32]);
        records.extend(writer.annotations(&technique.annotations));
        for (index, pass) in (0..).zip(&technique.passes) {
            records.extend([writer.name(&pass.name), pass.annotations.len() as u32, pass.states.len() as u32]);
            records.extend(writer.annotations(&pass.annotations));
            records.extend(writer.states(&pass.states, Holder::Pass { technique: number, pass: index }));
        }
    }
    let mut words = vec![VERSION, 4 * writer.pool.len() as u32];
    words.extend(writer.pool);
    words.extend([effect.parameters.len() as u32, techniques.count() as u32, writer.blocks, writer.next_object]);
    words.extend(records);
    words.extend([writer.objects.len() as u32, writer.references.len() as u32]);
    // fxc writes both lists backwards.
    words.extend(writer.objects.into_iter().rev().chain(writer.references.into_iter().rev()).flatten());
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

#[derive(Default)]
struct Writer {
    pool: Vec<u32>,
    next_object: u32,
    /// The passes, samplers and shaders.
    blocks: u32,
    objects: Vec<Vec<u32>>,
    references: Vec<Vec<u32>>,
}

/// A length, and the bytes in whole words.
fn blob(bytes: &[u8]) -> Vec<u32> {
    let word = |chunk: &[u8]| chunk.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    [bytes.len() as u32].into_iter().chain(bytes.chunks(4).map(word)).collect()
}

fn terminated(text: &str) -> Vec<u8> {
    text.chars().map(|letter| letter as u8).chain([0]).collect()
}

/// The type of a state's numbers. As in fxc, a vector is a matrix of one column, which MojoShader reads as one register.
fn numbers(scalar: NumberType, count: u32) -> Type {
    let (rows, registers) = (count.min(4), count.div_ceil(4));
    // A type has at most four columns, so more registers are an array.
    let (columns, elements) = if registers > 4 { (1, registers) } else { (registers, 0) };
    Type::plain(Kind::Numeric(Numeric { scalar, shape: Shape::RowMajor, rows, columns }), elements)
}

fn result_count(preshader: &Preshader) -> u32 {
    let outputs = preshader.instructions.iter().filter(|it| it.destination.table == Table::Output);
    outputs.map(|it| it.destination.offset + it.lanes).max().unwrap_or(1)
}

impl Writer {
    fn add(&mut self, words: &[u32]) -> u32 {
        self.pool.extend(words);
        4 * (self.pool.len() - words.len()) as u32
    }

    fn text(&mut self, text: &str) -> u32 {
        if text.is_empty() { 0 } else { self.name(text) }
    }

    /// Readers want a string for a technique or a pass, even if it has no name.
    fn name(&mut self, name: &str) -> u32 {
        self.add(&blob(&terminated(name)))
    }

    /// A type's record, with those of its members after it.
    fn ty(&mut self, ty: &Type, name: &str, semantic: &str) -> Vec<u32> {
        let (kind, class, rest) = match &ty.kind {
            &Kind::Numeric(Numeric { scalar, shape, rows, columns }) => {
                let kind = SCALARS.iter().find(|row| row.0 == scalar).map_or(0, |row| row.1);
                let class = SHAPES.iter().take_while(|&&other| other != shape).count() as u32;
                (kind, class, if shape == Shape::Vector { vec![columns, rows] } else { vec![rows, columns] })
            }
            Kind::Struct { members, .. } => {
                let records = members.iter().flat_map(|member| self.ty(&member.ty, &member.name, &member.semantic));
                (0, STRUCT_CLASS, [members.len() as u32].into_iter().chain(records).collect())
            }
            Kind::Object(object) => (object.direct3d9_number().unwrap_or(0), OBJECT_CLASS, Vec::new()),
            Kind::Interface => (0, OBJECT_CLASS, Vec::new()),
        };
        [kind, class, self.text(name), self.text(semantic), ty.elements].into_iter().chain(rest).collect()
    }

    fn new_object(&mut self, ty: ObjectType) -> u32 {
        self.blocks += u32::from(ty.is_shader());
        self.next_object += 1;
        self.next_object - 1
    }

    /// The offsets of a parameter's type and value.
    fn parameter(&mut self, parameter: &Parameter, index: u32) -> [u32; 2] {
        let mut value = Vec::new();
        match (&parameter.ty.kind, &parameter.value) {
            (&Kind::Object(object), given) => {
                for element in 0..parameter.ty.count() {
                    let holder = Holder::Sampler { parameter: index, element };
                    value.extend(self.object(object, given.objects().get(element as usize), holder));
                }
            }
            (_, Value::Numbers(words)) => value.extend(words),
            _ => value.resize(parameter.ty.words() as usize, 0),
        }
        let ty = self.ty(&parameter.ty, &parameter.name, &parameter.semantic);
        [self.add(&ty), self.add(&value)]
    }

    fn object(&mut self, ty: ObjectType, source: Option<&Source>, holder: Holder) -> Vec<u32> {
        if ty.is_sampler() {
            let states = if let Some(Source::States(states)) = source { states.as_slice() } else { &[] };
            return [states.len() as u32].into_iter().chain(self.states(states, holder)).collect();
        }
        let contents = match source {
            Some(Source::String(text)) => blob(&terminated(text)),
            Some(Source::Shader(shader)) => blob(&shader.bytecode),
            _ => blob(&[]),
        };
        let number = self.new_object(ty);
        self.objects.push([number].into_iter().chain(contents).collect());
        vec![number]
    }

    fn annotations(&mut self, annotations: &[Parameter]) -> Vec<u32> {
        annotations.iter().flat_map(|annotation| self.parameter(annotation, NOT_APPLICABLE)).collect()
    }

    fn states(&mut self, states: &[Assignment], holder: Holder) -> Vec<u32> {
        self.blocks += 1;
        let mut records = Vec::new();
        for (position, Assignment { state, index, source }) in (0..).zip(states) {
            let (ty, mut value) = self.state_value(state.ty, source);
            value.resize(value.len().max(ty.words() as usize), 0);
            let (ty, index) = (self.ty(&ty, "", ""), if holder.is_sampler() { IN_SAMPLER } else { *index });
            records.extend([state.number, index, self.add(&ty), self.add(&value)]);
            if let Some((usage, contents)) = contents(source) {
                self.references.push([&holder.words()[..], &[position, usage], &blob(&contents)].concat());
            }
        }
        records
    }

    /// The type of a state's value, and the words of it that are known.
    fn state_value(&mut self, ty: StateType, source: &Source) -> (Type, Vec<u32>) {
        match (ty, source) {
            (_, Source::Constant(scalars)) => {
                (numbers(scalars[0].0, scalars.len() as u32), scalars.iter().map(|&(_, bits)| bits).collect())
            }
            // As fxc has it. MojoShader takes every object of a shader's type for code.
            (StateType::Object(object), Source::Null) if object.is_shader() => (numbers(NumberType::Int, 1), vec![0]),
            (StateType::Object(object), _) => {
                let number = if object.is_sampler() { 0 } else { self.new_object(object) };
                (Type::plain(Kind::Object(object), 0), vec![number])
            }
            (StateType::Numbers(scalar, count), _) => (numbers(scalar, count), Vec::new()),
            (StateType::Registers(scalar), Source::Expression(preshader)) => {
                (numbers(scalar, result_count(preshader)), Vec::new())
            }
            (StateType::Colour, Source::Expression(preshader)) if result_count(preshader) > 1 => {
                (numbers(NumberType::Float, result_count(preshader)), Vec::new())
            }
            _ => (numbers(NumberType::Int, 1), Vec::new()),
        }
    }
}

/// What a state refers to, with its [`usage`].
fn contents(source: &Source) -> Option<(u32, Vec<u8>)> {
    Some(match source {
        Source::Shader(shader) => (usage::CODE, shader.bytecode.clone()),
        Source::Expression(preshader) => (usage::CODE, preshader.to_comments(None)),
        Source::Variable(name) => (usage::NAME, terminated(name)),
        Source::Element(name, Index::Constant(element)) => (usage::NAME, terminated(&format!("{name}[{element}]"))),
        Source::Element(name, Index::Expression(index)) => {
            let mut name = terminated(name);
            name.resize(name.len().next_multiple_of(size_of::<u32>()), 0);
            (usage::ELEMENT, [&(name.len() as u32).to_le_bytes(), name.as_slice(), &index.to_comments(None)].concat())
        }
        _ => return None,
    })
}
