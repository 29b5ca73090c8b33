//! Reads the descriptors and inputs of SPIR-V, and edits it as an application would to fit its pipeline: the
//! descriptors go to the set that the device expects, and the inputs to where the stage before writes them.

use std::collections::{BTreeMap, HashMap};

use ash::vk;
use hlslc::RegisterType;
use hlslc_interface::split_semantic;
use hlslc_target::Stage;
use rspirv::binary::Assemble;
use rspirv::dr::{self, Instruction, Operand};
use rspirv::spirv::{Decoration, Dim, Op, StorageClass};

use super::{Declared, Descriptor, Input, Module, UNBOUNDED_ELEMENTS, View};
use crate::outcome::Result;
use crate::script::Channel;

pub const CLASSES: [RegisterType; 4] = [RegisterType::B, RegisterType::T, RegisterType::S, RegisterType::U];
/// A binding has the index of its register's class from this bit on.
pub const CLASS_SHIFT: u32 = 20;

/// A module, and what it says of its ids.
struct Facts {
    module: dr::Module,
    names: HashMap<u32, String>,
    definitions: HashMap<u32, Instruction>,
}

impl Facts {
    fn of(words: &[u32]) -> Result<Self> {
        let module = dr::load_words(words).map_err(|error| format!("the SPIR-V does not parse: {error}"))?;
        let names = module.debug_names.iter().filter(|it| it.class.opcode == Op::Name);
        let names = names.map(|it| (it.operands[0].unwrap_id_ref(), it.operands[1].unwrap_literal_string().into()));
        let definitions = module.all_inst_iter().filter_map(|it| Some((it.result_id?, it.clone())));
        Ok(Self { names: names.collect(), definitions: definitions.collect(), module })
    }

    fn name(&self, id: u32) -> &str {
        self.names.get(&id).map_or("", String::as_str)
    }

    /// Whether it is a struct that SPIR-V before 1.3 has for a storage buffer.
    fn is_buffer_block(&self, ty: u32) -> bool {
        let operands = [Operand::IdRef(ty), Operand::Decoration(Decoration::BufferBlock)];
        self.module.annotations.iter().any(|it| it.operands == operands)
    }

    fn definition(&self, id: u32) -> (Op, &[Operand]) {
        (self.definitions[&id].class.opcode, &self.definitions[&id].operands)
    }

    /// Each id that has a decoration, with its value.
    fn decorated(&self, wanted: Decoration) -> BTreeMap<u32, u32> {
        let value = |annotation: &Instruction| match annotation.operands[..] {
            [Operand::IdRef(id), Operand::Decoration(it), Operand::LiteralBit32(value)] if it == wanted => {
                Some((id, value))
            }
            _ => None,
        };
        self.module.annotations.iter().filter_map(value).collect()
    }

    fn redecorate(&mut self, id: u32, decoration: Decoration, value: u32) {
        let head = [Operand::IdRef(id), Operand::Decoration(decoration)];
        for annotation in self.module.annotations.iter_mut().filter(|it| it.operands.starts_with(&head)) {
            annotation.operands[head.len()] = Operand::LiteralBit32(value);
        }
    }

    /// Each variable whose name is a semantic after `prefix`, with that semantic and its location.
    fn located(&self, prefix: &str) -> impl Iterator<Item = (u32, &str, u32)> {
        let located = self.decorated(Decoration::Location).into_iter();
        located.filter_map(move |(variable, at)| Some((variable, self.name(variable).strip_prefix(prefix)?, at)))
    }

    fn sampler_variable(&self, id: u32) -> u32 {
        match self.definition(id) {
            (Op::SampledImage, [_, from]) | (Op::Load | Op::AccessChain | Op::CopyObject, [from, ..]) => {
                self.sampler_variable(from.unwrap_id_ref())
            }
            _ => id,
        }
    }

    fn compares(&self, sampler: u32) -> bool {
        const COMPARISONS: [Op; 3] =
            [Op::ImageSampleDrefImplicitLod, Op::ImageSampleDrefExplicitLod, Op::ImageDrefGather];
        let mut comparisons = self.definitions.values().filter(|it| COMPARISONS.contains(&it.class.opcode));
        comparisons.any(|it| self.sampler_variable(it.operands[0].unwrap_id_ref()) == sampler)
    }

    /// The storage class and the type of a variable.
    fn variable(&self, id: u32) -> (StorageClass, u32) {
        let pointer = self.definition(self.definitions[&id].result_type.expect("a variable has a type")).1;
        (pointer[0].unwrap_storage_class(), pointer[1].unwrap_id_ref())
    }

    fn channel(&self, ty: u32) -> Channel {
        match self.definition(ty) {
            (Op::TypeVector | Op::TypeArray, [element, _]) => self.channel(element.unwrap_id_ref()),
            (Op::TypeInt, [_, Operand::LiteralBit32(0)]) => Channel::Unsigned,
            (Op::TypeInt, _) => Channel::Signed,
            _ => Channel::Float,
        }
    }

    fn descriptor(&self, variable: u32) -> Descriptor {
        let (storage, ty) = self.variable(variable);
        let (element, count) = match self.definition(ty) {
            (Op::TypeArray, &[Operand::IdRef(element), Operand::IdRef(length)]) => {
                (element, self.definition(length).1[0].unwrap_literal_bit32())
            }
            (Op::TypeRuntimeArray, &[Operand::IdRef(element)]) => (element, UNBOUNDED_ELEMENTS),
            _ => (ty, 1),
        };
        let ((kind, view), bindings) = (self.element(storage, element), self.decorated(Decoration::Binding));
        let (counted, sets) =
            (self.name(variable).strip_prefix("counter.var."), self.decorated(Decoration::DescriptorSet));
        let owner = bindings.keys().find(|&&id| Some(self.name(id)) == counted).unwrap_or(&variable);
        let (class, register) = (bindings[owner] as usize >> CLASS_SHIFT, bindings[owner] % (1 << CLASS_SHIFT));
        let (class, space, compares) = (CLASSES[class.min(3)], sets[owner], self.compares(variable));
        let declared = Some(Declared { set: sets[&variable], binding: bindings[&variable] });
        let (is_unbounded, is_counter) = (self.definition(ty).0 == Op::TypeRuntimeArray, counted.is_some());
        Descriptor { kind, class, register, compares, space, count, view, is_unbounded, is_counter, declared }
    }

    /// What a descriptor holds, by its storage class and its type.
    fn element(&self, class: StorageClass, ty: u32) -> (vk::DescriptorType, View) {
        match self.definition(ty) {
            (Op::TypeSampledImage, &[Operand::IdRef(image)]) => {
                (vk::DescriptorType::COMBINED_IMAGE_SAMPLER, self.element(class, image).1)
            }
            (Op::TypeImage, operands @ &[Operand::IdRef(texel), Operand::Dim(dim), ..]) => {
                let [is_array, is_multisampled, is_sampled] =
                    [3, 4, 5].map(|at| operands[at] == Operand::LiteralBit32(1));
                let (kind, channel) = (view_kinds(dim)[usize::from(is_array)], self.channel(texel));
                (image_kinds(dim)[usize::from(is_sampled)], View { kind, is_multisampled, channel })
            }
            (Op::TypeAccelerationStructureKHR, _) => (vk::DescriptorType::ACCELERATION_STRUCTURE_KHR, View::NONE),
            (Op::TypeSampler, _) => (vk::DescriptorType::SAMPLER, View::NONE),
            _ if class == StorageClass::Uniform && !self.is_buffer_block(ty) => {
                (vk::DescriptorType::UNIFORM_BUFFER, View::NONE)
            }
            _ => (vk::DescriptorType::STORAGE_BUFFER, View::NONE),
        }
    }
}

/// For writing, and for reading alone.
fn image_kinds(dim: Dim) -> [vk::DescriptorType; 2] {
    match dim {
        Dim::DimBuffer => [vk::DescriptorType::STORAGE_TEXEL_BUFFER, vk::DescriptorType::UNIFORM_TEXEL_BUFFER],
        _ => [vk::DescriptorType::STORAGE_IMAGE, vk::DescriptorType::SAMPLED_IMAGE],
    }
}

/// For one image, and for an array.
fn view_kinds(dim: Dim) -> [vk::ImageViewType; 2] {
    use vk::ImageViewType as Kind;
    match dim {
        Dim::Dim1D => [Kind::TYPE_1D, Kind::TYPE_1D_ARRAY],
        Dim::Dim3D => [Kind::TYPE_3D; 2],
        Dim::DimCube => [Kind::CUBE, Kind::CUBE_ARRAY],
        _ => [Kind::TYPE_2D, Kind::TYPE_2D_ARRAY],
    }
}

/// `samples` is the render target's count.
pub fn module(stage: Stage, bytes: &[u8], set: u32, samples: u32) -> Result<Module> {
    let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let mut facts = Facts::of(&words)?;
    let bound: Vec<_> = facts.decorated(Decoration::Binding).into_keys().zip(0..).collect();
    let descriptors = bound.iter().map(|&(variable, _)| facts.descriptor(variable)).collect();
    for (variable, binding) in bound {
        facts.redecorate(variable, Decoration::Binding, binding);
        facts.redecorate(variable, Decoration::DescriptorSet, set);
    }
    for entry_point in facts.module.entry_points.iter_mut().filter(|_| !stage.traces_rays()) {
        entry_point.operands[2] = Operand::LiteralString("main".into());
    }
    for global in &mut facts.module.types_global_values {
        if global.result_id.and_then(|id| facts.names.get(&id)).is_some_and(|name| name == "rasterizer.samples") {
            global.operands[0] = Operand::LiteralBit32(samples);
        }
    }
    let inputs = facts.located("in.var.").map(|(variable, name, location)| {
        let (semantic, index) = split_semantic(name);
        Input { semantic: semantic.into(), index, location, channel: facts.channel(facts.variable(variable).1) }
    });
    Ok(Module { stage, spirv: facts.module.assemble(), descriptors, inputs: inputs.collect(), constants: Vec::new() })
}

/// The stages of a pipeline, each fitted to the one before.
pub fn linked(mut modules: Vec<Module>) -> Result<Vec<Module>> {
    for later in 1..modules.len() {
        let [earlier, later] = modules.get_disjoint_mut([later - 1, later]).expect("the two are neighbours");
        link(earlier, later)?;
    }
    Ok(modules)
}

/// Gives each input the location of the output that has its semantic. In Direct3D a stage may leave out an input that
/// shares a register with another, while from source each takes a location. Nothing moves unless all have an output.
fn link(earlier: &Module, later: &mut Module) -> Result<()> {
    let (written, mut read) = (Facts::of(&earlier.spirv)?, Facts::of(&later.spirv)?);
    let moves = read.located("in.var.").map(|(variable, semantic, _)| {
        let (.., location) = written.located("out.var.").find(|(_, name, _)| name.eq_ignore_ascii_case(semantic))?;
        Some((variable, location))
    });
    for (variable, location) in moves.collect::<Option<Vec<_>>>().unwrap_or_default() {
        read.redecorate(variable, Decoration::Location, location);
    }
    later.spirv = read.module.assemble();
    Ok(())
}
