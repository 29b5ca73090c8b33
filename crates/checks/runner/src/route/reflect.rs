//! Reads the descriptors and inputs of hlslc's SPIR-V, and edits it as an application would to fit its pipeline: the
//! descriptors go to the set that the device expects, and the inputs to where the stage before writes them.

use std::collections::{BTreeMap, HashMap, HashSet};

use ash::vk;
use hlslc_interface::split_semantic;
use hlslc_target::Stage;
use spirv::{Decoration, Dim, Op, StorageClass};

use super::{Descriptor, Input, Module, Register, UNBOUNDED_ELEMENTS, View};
use crate::script::Channel;

/// A binding has the number of its register's class, in the order `b`, `t`, `s`, `u`, from this bit on.
pub const CLASS_SHIFT: u32 = 20;
const HEADER_WORDS: usize = 5;
/// An instruction's first word has its opcode below this bit, and its length from here on.
const LENGTH_SHIFT: u32 = 16;

#[derive(Clone, Copy)]
struct Definition<'a> {
    op: Op,
    operands: &'a [u32],
    /// The position of the last operand among the words.
    last: usize,
}

/// What a module says of its ids.
#[derive(Default)]
struct Facts<'a> {
    words: &'a [u32],
    names: HashMap<u32, String>,
    /// The position of a decoration's value among the words.
    decorations: BTreeMap<(u32, u32), usize>,
    definitions: HashMap<u32, Definition<'a>>,
    comparing_samplers: HashSet<u32>,
}

impl<'a> Facts<'a> {
    fn of(words: &'a [u32]) -> Self {
        let (mut facts, mut end) = (Self { words, ..Self::default() }, HEADER_WORDS);
        while let Some(&first) = words.get(end) {
            let operands = &words[end + 1..end + (first >> LENGTH_SHIFT) as usize];
            end += 1 + operands.len();
            if let Some(op) = Op::from_u32(first % (1 << LENGTH_SHIFT)) {
                facts.note(Definition { op, operands, last: end - 1 });
            }
        }
        facts
    }

    fn note(&mut self, definition @ Definition { op, operands, last }: Definition<'a>) {
        match op {
            Op::Name => {
                let bytes = operands[1..].iter().flat_map(|word| word.to_le_bytes());
                self.names.insert(operands[0], bytes.take_while(|&byte| byte != 0).map(char::from).collect());
            }
            Op::Decorate => _ = self.decorations.insert((operands[0], operands[1]), last),
            _ if (Op::TypeVoid as u32..=Op::TypePointer as u32).contains(&(op as u32)) => {
                self.definitions.insert(operands[0], definition);
            }
            Op::Constant | Op::SpecConstant | Op::Variable | Op::Load | Op::AccessChain | Op::SampledImage => {
                self.definitions.insert(operands[1], definition);
            }
            Op::ImageSampleDrefImplicitLod | Op::ImageSampleDrefExplicitLod | Op::ImageDrefGather => {
                self.comparing_samplers.insert(self.sampler_variable(operands[2]));
            }
            _ => {}
        }
    }

    fn definition(&self, id: u32) -> (Op, &'a [u32]) {
        (self.definitions[&id].op, self.definitions[&id].operands)
    }

    fn sampler_variable(&self, id: u32) -> u32 {
        match self.definition(id) {
            (Op::SampledImage, &[.., sampler]) => self.sampler_variable(sampler),
            (Op::Load | Op::AccessChain, &[_, _, pointer, ..]) => self.sampler_variable(pointer),
            _ => id,
        }
    }

    /// Each id that has a decoration, and the position of its value.
    fn decorated(&self, wanted: Decoration) -> impl Iterator<Item = (u32, usize)> {
        self.decorations.iter().filter(move |((_, it), _)| *it == wanted as u32).map(|(&(id, _), &at)| (id, at))
    }

    /// Each variable whose name is a semantic after `prefix`, with that semantic and the position of its location.
    fn located(&self, prefix: &str) -> impl Iterator<Item = (u32, &str, usize)> {
        self.decorated(Decoration::Location)
            .filter_map(move |(variable, at)| Some((variable, self.names[&variable].strip_prefix(prefix)?, at)))
    }

    /// The storage class and the type of a variable.
    fn variable(&self, id: u32) -> (u32, u32) {
        let &[_, class, pointee] = self.definition(self.definition(id).1[0]).1 else { unreachable!("it is a pointer") };
        (class, pointee)
    }

    fn channel(&self, ty: u32) -> Channel {
        match self.definition(ty) {
            (Op::TypeVector | Op::TypeArray, &[_, element, _]) => self.channel(element),
            (Op::TypeInt, &[.., 0]) => Channel::Unsigned,
            (Op::TypeInt, _) => Channel::Signed,
            _ => Channel::Float,
        }
    }

    /// The register and the space that a variable stands for. A counter has those of its buffer.
    fn register(&self, variable: u32, kind: vk::DescriptorType) -> (Register, u32) {
        let counted = self.names[&variable].strip_prefix("counter.var.");
        let owner = self.decorated(Decoration::Binding).find(|(id, _)| Some(&*self.names[id]) == counted);
        let owner = owner.map_or(variable, |(id, _)| id);
        let [number, space] = [Decoration::Binding, Decoration::DescriptorSet]
            .map(|it| self.words[self.decorations[&(owner, it as u32)]]);
        let (index, compares) = (number % (1 << CLASS_SHIFT), self.comparing_samplers.contains(&variable));
        let register = match (kind, number >> CLASS_SHIFT) {
            (vk::DescriptorType::COMBINED_IMAGE_SAMPLER, _) => Register::Combined { index, compares },
            (vk::DescriptorType::SAMPLER, _) => Register::Sampler { index, compares },
            (_, 0) => Register::Constants(index),
            (_, 1) => Register::ShaderResource(index),
            _ => Register::Unordered(index),
        };
        (register, space)
    }

    fn descriptor(&self, variable: u32, binding: u32) -> Descriptor {
        let (class, ty) = self.variable(variable);
        let (element, count) = match self.definition(ty) {
            (Op::TypeArray, &[_, element, length]) => (element, self.words[self.definitions[&length].last]),
            (Op::TypeRuntimeArray, &[_, element]) => (element, UNBOUNDED_ELEMENTS),
            _ => (ty, 1),
        };
        let (kind, view) = self.element(class, element);
        let (register, space) = self.register(variable, kind);
        Descriptor { binding, kind, register, space, count, view }
    }

    /// What a descriptor holds, by its storage class and its type.
    fn element(&self, class: u32, ty: u32) -> (vk::DescriptorType, View) {
        match self.definition(ty) {
            (Op::TypeSampledImage, &[_, image]) => {
                (vk::DescriptorType::COMBINED_IMAGE_SAMPLER, self.element(class, image).1)
            }
            (Op::TypeImage, &[_, texel, dim, _, arrayed, multisampled, sampled, ..]) => {
                let (dim, is_multisampled) = (Dim::from_u32(dim), multisampled == 1);
                let kind = view_kinds(dim)[arrayed as usize];
                (
                    image_kinds(dim)[usize::from(sampled == 1)],
                    View { kind, is_multisampled, channel: self.channel(texel) },
                )
            }
            (Op::TypeSampler, _) => (vk::DescriptorType::SAMPLER, View::NONE),
            _ if class == StorageClass::Uniform as u32 => (vk::DescriptorType::UNIFORM_BUFFER, View::NONE),
            _ => (vk::DescriptorType::STORAGE_BUFFER, View::NONE),
        }
    }
}

/// For writing, and for reading alone.
fn image_kinds(dim: Option<Dim>) -> [vk::DescriptorType; 2] {
    match dim {
        Some(Dim::DimBuffer) => [vk::DescriptorType::STORAGE_TEXEL_BUFFER, vk::DescriptorType::UNIFORM_TEXEL_BUFFER],
        _ => [vk::DescriptorType::STORAGE_IMAGE, vk::DescriptorType::SAMPLED_IMAGE],
    }
}

/// For one image, and for an array.
fn view_kinds(dim: Option<Dim>) -> [vk::ImageViewType; 2] {
    use vk::ImageViewType as Kind;
    match dim {
        Some(Dim::Dim1D) => [Kind::TYPE_1D, Kind::TYPE_1D_ARRAY],
        Some(Dim::Dim3D) => [Kind::TYPE_3D; 2],
        Some(Dim::DimCube) => [Kind::CUBE, Kind::CUBE_ARRAY],
        _ => [Kind::TYPE_2D, Kind::TYPE_2D_ARRAY],
    }
}

/// `samples` is the render target's count.
pub fn module(stage: Stage, bytes: &[u8], set: u32, samples: u32) -> Module {
    let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let (facts, mut spirv, mut descriptors) = (Facts::of(&words), words.clone(), Vec::new());
    for (binding, (variable, at)) in (0..).zip(facts.decorated(Decoration::Binding)) {
        descriptors.push(facts.descriptor(variable, binding));
        spirv[at] = binding;
    }
    facts.decorated(Decoration::DescriptorSet).for_each(|(_, at)| spirv[at] = set);
    for (constant, _) in facts.decorated(Decoration::SpecId).filter(|(id, _)| facts.names[id] == "rasterizer.samples") {
        spirv[facts.definitions[&constant].last] = samples;
    }
    let inputs = facts.located("in.var.").map(|(variable, name, at)| {
        let (semantic, index) = split_semantic(name);
        Input {
            semantic: semantic.into(),
            index,
            location: words[at],
            channel: facts.channel(facts.variable(variable).1),
        }
    });
    Module { stage, spirv, entry_point: c"main".into(), descriptors, inputs: inputs.collect() }
}

/// Gives each input the location of the output that has its semantic. In Direct3D a stage may leave out an input that
/// shares a register with another, while from source each takes a location. Nothing moves unless all have an output.
pub fn link(earlier: &Module, later: &mut Module) {
    let (written, read) = (Facts::of(&earlier.spirv), Facts::of(&later.spirv));
    let moves = read.located("in.var.").map(|(_, semantic, at)| {
        let (.., source) = written.located("out.var.").find(|(_, name, _)| name.eq_ignore_ascii_case(semantic))?;
        Some((at, earlier.spirv[source]))
    });
    for (at, location) in moves.collect::<Option<Vec<_>>>().unwrap_or_default() {
        later.spirv[at] = location;
    }
}
