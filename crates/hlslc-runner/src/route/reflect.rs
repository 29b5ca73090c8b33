//! Reads the descriptors and inputs of hlslc's SPIR-V, and moves the descriptors to the set that the device expects.

use std::collections::{BTreeMap, HashMap, HashSet};

use ash::vk;
use hlslc_base::interface::split_semantic;
use hlslc_base::profile::Stage;
use spirv::{Decoration, Dim, Op, StorageClass};

use super::{Descriptor, Input, Module, Register, UNBOUNDED_ELEMENTS};

/// A binding has the number of its register's class, in the order `b`, `t`, `s`, `u`, from this bit on.
pub const CLASS_SHIFT: u32 = 20;
const HEADER_WORDS: usize = 5;

/// What a module says of its ids.
#[derive(Default)]
struct Facts<'a> {
    names: HashMap<u32, String>,
    /// The position of a decoration's value among the words.
    decorations: BTreeMap<(u32, u32), usize>,
    /// The opcode, the operands and the position of the last of them.
    definitions: HashMap<u32, (Op, &'a [u32], usize)>,
    comparing_samplers: HashSet<u32>,
}

impl<'a> Facts<'a> {
    fn of(words: &'a [u32]) -> Self {
        let (mut facts, mut end) = (Self::default(), HEADER_WORDS);
        while let Some(&first) = words.get(end) {
            let operands = &words[end + 1..end + (first >> 16) as usize];
            end += 1 + operands.len();
            let Some(op) = Op::from_u32(first & 0xffff) else { continue };
            match op {
                Op::Name => {
                    let bytes = operands[1..].iter().flat_map(|word| word.to_le_bytes());
                    facts.names.insert(operands[0], bytes.take_while(|&byte| byte != 0).map(char::from).collect());
                }
                Op::Decorate => _ = facts.decorations.insert((operands[0], operands[1]), end - 1),
                Op::TypeImage
                | Op::TypeSampler
                | Op::TypeArray
                | Op::TypeRuntimeArray
                | Op::TypeStruct
                | Op::TypePointer => {
                    facts.definitions.insert(operands[0], (op, operands, end - 1));
                }
                Op::Constant | Op::SpecConstant | Op::Variable | Op::Load | Op::AccessChain | Op::SampledImage => {
                    facts.definitions.insert(operands[1], (op, operands, end - 1));
                }
                Op::ImageSampleDrefImplicitLod | Op::ImageSampleDrefExplicitLod | Op::ImageDrefGather => {
                    facts.comparing_samplers.insert(facts.sampler_variable(operands[2]));
                }
                _ => {}
            }
        }
        facts
    }

    fn sampler_variable(&self, id: u32) -> u32 {
        match self.definitions[&id] {
            (Op::SampledImage, &[.., sampler], _) => self.sampler_variable(sampler),
            (Op::Load | Op::AccessChain, &[_, _, pointer, ..], _) => self.sampler_variable(pointer),
            _ => id,
        }
    }

    fn decorated(&self, wanted: Decoration) -> impl Iterator<Item = (u32, usize)> {
        self.decorations.iter().filter(move |((_, it), _)| *it == wanted as u32).map(|(&(id, _), &at)| (id, at))
    }

    fn descriptor(&self, words: &[u32], variable: u32, binding: u32) -> Descriptor {
        let counted = self.names[&variable].strip_prefix("counter.var.");
        let owner = self
            .decorated(Decoration::Binding)
            .find(|(id, _)| Some(&*self.names[id]) == counted)
            .map_or(variable, |it| it.0);
        let [number, space] =
            [Decoration::Binding, Decoration::DescriptorSet].map(|it| words[self.decorations[&(owner, it as u32)]]);
        let index = number % (1 << CLASS_SHIFT);
        let register = match number >> CLASS_SHIFT {
            0 => Register::Constants(index),
            1 => Register::ShaderResource(index),
            2 => Register::Sampler { index, compares: self.comparing_samplers.contains(&variable) },
            _ => Register::Unordered(index),
        };
        let pointer = self.definitions[&self.definitions[&variable].1[0]].1;
        let (element, count) = match self.definitions[&pointer[2]] {
            (Op::TypeArray, &[_, element, length], _) => (element, words[self.definitions[&length].2]),
            (Op::TypeRuntimeArray, &[_, element], _) => (element, UNBOUNDED_ELEMENTS),
            _ => (pointer[2], 1),
        };
        let flat = vk::ImageViewType::TYPE_2D;
        let (kind, view) = match self.definitions[&element] {
            (Op::TypeImage, &[_, _, dim, _, arrayed, _, sampled, ..], _) => {
                image(Dim::from_u32(dim), arrayed == 1, sampled == 1)
            }
            (Op::TypeSampler, ..) => (vk::DescriptorType::SAMPLER, flat),
            _ if pointer[1] == StorageClass::Uniform as u32 => (vk::DescriptorType::UNIFORM_BUFFER, flat),
            _ => (vk::DescriptorType::STORAGE_BUFFER, flat),
        };
        Descriptor { binding, kind, register, space, count, view }
    }
}

fn image(dim: Option<Dim>, is_array: bool, is_sampled: bool) -> (vk::DescriptorType, vk::ImageViewType) {
    use vk::{DescriptorType as Type, ImageViewType as View};
    let (kinds, views) = match dim {
        Some(Dim::DimBuffer) => ([Type::STORAGE_TEXEL_BUFFER, Type::UNIFORM_TEXEL_BUFFER], [View::TYPE_2D; 2]),
        _ => (
            [Type::STORAGE_IMAGE, Type::SAMPLED_IMAGE],
            match dim {
                Some(Dim::Dim1D) => [View::TYPE_1D, View::TYPE_1D_ARRAY],
                Some(Dim::Dim3D) => [View::TYPE_3D; 2],
                Some(Dim::DimCube) => [View::CUBE, View::CUBE_ARRAY],
                _ => [View::TYPE_2D, View::TYPE_2D_ARRAY],
            },
        ),
    };
    (kinds[usize::from(is_sampled)], views[usize::from(is_array)])
}

/// `samples` is the render target's count.
pub fn module(stage: Stage, bytes: &[u8], set: u32, samples: u32) -> Module {
    let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let (facts, mut spirv, mut descriptors) = (Facts::of(&words), words.clone(), Vec::new());
    for (binding, (variable, at)) in (0..).zip(facts.decorated(Decoration::Binding)) {
        descriptors.push(facts.descriptor(&words, variable, binding));
        spirv[at] = binding;
    }
    facts.decorated(Decoration::DescriptorSet).for_each(|(_, at)| spirv[at] = set);
    for (constant, _) in facts.decorated(Decoration::SpecId).filter(|(id, _)| facts.names[id] == "rasterizer.samples") {
        spirv[facts.definitions[&constant].2] = samples;
    }
    let inputs = facts.decorated(Decoration::Location).filter_map(|(variable, at)| {
        let (semantic, index) = split_semantic(facts.names[&variable].strip_prefix("in.var.")?);
        Some(Input { semantic: semantic.into(), index, location: words[at] })
    });
    Module { stage, spirv, entry_point: c"main".into(), descriptors, inputs: inputs.collect() }
}
