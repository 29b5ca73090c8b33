//! Writes a description into a module.

use hlslc_bitcode::{Attribute, AttributeKind, FunctionId, Module, TypeId};
use hlslc_interface::{Interpolation, Properties, RegisterClass, Signature, WaveSize};
use hlslc_target::{Model, Stage};
use smallvec::SmallVec;

use super::Entries;
use super::tags::{self, MOST_TESSELLATION, NONE, annotation, element, entry, range};
use super::tuple::{Nodes, Operand, Operands};
use super::write_types::Types;
use crate::description::{CLASSES, Component, Counter, Description, Element, Kind, Range, Semantic, Validator};

/// How much a module says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// What a driver needs.
    Bare,
    /// Names and layouts too.
    Annotated,
    /// Those and the counters, in a module that no validator is to see.
    Reflection,
}

/// Holds a module, and the nodes that are the same in any [`Detail`].
pub struct Writer<'a> {
    nodes: Nodes,
    description: &'a Description,
    entries: Entries,
    types: Types<'a>,
    signatures: Operand,
    properties: Operand,
}

impl<'a> Writer<'a> {
    /// `denormals` is the mode that the entry points state for floats of 32 bits.
    pub fn new(module: Module, description: &'a Description, entries: Entries, denormals: Option<&str>) -> Self {
        let mut nodes = Nodes::new(module);
        set_attributes(&mut nodes.module, entries, &description.properties, denormals);
        let signatures = Signature::ALL.map(|signature| {
            let elements = (0..).zip(description.signature(signature));
            let elements: Operands =
                elements.map(|(id, it)| element(&mut nodes, id, it, description.validator)).collect();
            nodes.optional(&elements)
        });
        let (signatures, properties) = (nodes.optional(&signatures), properties(&mut nodes, description, entries));
        let types = Types::new(&mut nodes.module, description);
        Self { nodes, description, entries, types, signatures, properties }
    }

    pub fn module(&mut self) -> &mut Module {
        &mut self.nodes.module
    }

    /// Sets the named metadata. A later call must ask for no less detail.
    pub fn write(&mut self, detail: Detail) {
        let Description { profile, validator, .. } = *self.description;
        let resources = self.resources(detail);
        let nodes = &mut self.nodes;
        let creator = nodes.text(&self.description.creator);
        let model = [nodes.text(profile.stage.prefix()), nodes.word(6), nodes.word(profile.model.minor.into())];
        let named = [
            (tags::CREATOR, nodes.tuple(&[creator])),
            (tags::VERSION, nodes.words(&[1, profile.model.minor.into()])),
            (tags::VALIDATOR, nodes.words(&if detail == Detail::Reflection { [0, 0] } else { [1, validator.0] })),
            (tags::MODEL, nodes.tuple(&model)),
            (tags::RESOURCES, resources),
        ];
        named.into_iter().for_each(|(name, operand)| nodes.name(name, operand));
        if detail != Detail::Bare {
            self.annotate(if detail == Detail::Reflection { Validator::LATEST } else { validator });
        }
        let nodes = &mut self.nodes;
        let dependencies = dependencies(nodes, self.description);
        nodes.name(tags::DEPENDENCIES, dependencies);
        let (main, name) = (function(nodes, self.entries.main), nodes.text(&self.description.entry_name));
        let entry = nodes.tuple(&[main, name, self.signatures, resources, self.properties]);
        nodes.name(tags::ENTRIES, entry);
        if detail == Detail::Reflection {
            let counted = Counter::ALL.iter().map(|&it| (it, self.description.counters[it])).filter(|it| it.1 > 0);
            let counters: Operands =
                counted.flat_map(|(it, count)| [nodes.text(it.name()), nodes.word(count)]).collect();
            let counters = nodes.optional(&counters);
            nodes.name(tags::COUNTERS, counters);
        }
    }

    fn resources(&mut self, detail: Detail) -> Operand {
        let lists = CLASSES.map(|class| {
            let ranges = self.description.ranges.iter().enumerate().filter(|(_, range)| range.ty.class == class);
            let nodes = &mut self.nodes;
            let records: Operands = ranges.map(|(at, it)| range(nodes, it, self.types.of_range(at), detail)).collect();
            nodes.optional(&records)
        });
        self.nodes.optional(&lists)
    }

    fn annotate(&mut self, validator: Validator) {
        let nodes = &mut self.nodes;
        let structs = self.types.annotations(nodes, validator);
        // An entry point has no parameters, and returns nothing.
        let (zero, nothing) = (nodes.word(0), nodes.tuple(&[]));
        let result = nodes.tuple(&[zero, nothing, nothing]);
        let (parameters, mut functions) =
            (nodes.tuple(&[result]), Operands::from_slice(&[nodes.word(annotation::FUNCTIONS)]));
        for id in self.entries.patch_constants.into_iter().chain([self.entries.main]) {
            functions.extend([function(nodes, id), parameters]);
        }
        let lists = [structs, nodes.tuple(&functions)];
        nodes.module.set_named(tags::ANNOTATIONS, &lists[usize::from(structs.is_none())..]);
    }
}

fn function(nodes: &mut Nodes, id: FunctionId) -> Operand {
    nodes.value(nodes.module[id].value)
}

fn set_attributes(module: &mut Module, entries: Entries, properties: &Properties, denormals: Option<&str>) {
    let mut texts = SmallVec::<[_; 2]>::new();
    texts.extend(denormals.map(|mode| ("fp32-denorm-mode", Some(mode))));
    if properties.waves_include_helpers {
        texts.push((tags::WAVES_INCLUDE_HELPERS, None));
    }
    let attribute = |(key, value): (&str, Option<&str>)| {
        let (key, value) = (module.names.intern(key), value.map(|value| module.names.intern(value)));
        Attribute::of_function(AttributeKind::Text { key, value })
    };
    let attributes: SmallVec<[_; 2]> = texts.into_iter().map(attribute).collect();
    let attributes = module.attributes(&attributes);
    entries
        .patch_constants
        .into_iter()
        .chain([entries.main])
        .for_each(|id| module.functions[id].attributes = attributes);
}

fn element(nodes: &mut Nodes, id: u32, it: &Element, validator: Validator) -> Operand {
    let used = if validator >= Validator::SPLIT_REFLECTION { it.used } else { 0 };
    let rest =
        [(element::STREAM, it.stream.into()), (element::INDEXED, it.indexed.into()), (element::USED, used.into())];
    let operands = [
        nodes.word(id),
        nodes.text(&it.name),
        nodes.byte(it.component.number()),
        nodes.byte(Semantic::of(it.system_value).kind.into()),
        nodes.words(&it.indexes),
        nodes.byte(it.interpolation.map_or(0, Interpolation::number)),
        nodes.word(it.rows()),
        nodes.byte(it.columns.into()),
        nodes.word(it.start.map_or(NONE, |start| start.row.into())),
        nodes.byte(it.start.map_or(NONE, |start| start.lane.into())),
        nodes.tagged(&rest),
    ];
    nodes.tuple(&operands)
}

fn range(nodes: &mut Nodes, it: &Range, pointer: TypeId, detail: Detail) -> Operand {
    let (ty, name) = (it.ty, if detail == Detail::Bare { "" } else { &it.name });
    let mut operands = Operands::from_slice(&[nodes.word(it.id), nodes.undefined(pointer), nodes.text(name)]);
    operands.extend([it.space, it.first, it.extent.count().unwrap_or(NONE)].map(|word| nodes.word(word)));
    match ty.class {
        RegisterClass::ConstantBuffer => operands.push(nodes.word(ty.size)),
        RegisterClass::Sampler => operands.push(nodes.word(ty.compares.into())),
        RegisterClass::Texture => operands.extend([nodes.word(ty.kind.number()), nodes.word(ty.samples.into())]),
        RegisterClass::View => {
            operands.push(nodes.word(ty.kind.number()));
            operands.extend([ty.is_coherent, ty.has_counter, ty.is_ordered].map(|bit| nodes.bit(bit)));
        }
    }
    let mut rest = SmallVec::<[u32; 4]>::new();
    match ty.kind {
        Kind::StructuredBuffer => rest.extend([range::STRIDE, ty.size]),
        Kind::TextureBuffer => rest.extend([range::COMPONENT, Component::U32.number()]),
        kind if kind.is_typed() => rest.extend([range::COMPONENT, ty.component.number()]),
        _ => {}
    }
    if it.has_wide_atomics {
        rest.extend([range::WIDE_ATOMICS, 1]);
    }
    operands.push(if rest.is_empty() { None } else { nodes.words(&rest) });
    nodes.tuple(&operands)
}

fn properties(nodes: &mut Nodes, description: &Description, entries: Entries) -> Operand {
    let (Properties { geometry, tessellation: patch, threads, wave_size, .. }, mut list) =
        (&description.properties, Operands::new());
    if !description.flags.is_empty() {
        list.extend([nodes.word(entry::FLAGS), nodes.scalar(TypeId::I64, description.flags.bits())]);
    }
    match description.profile.stage {
        Stage::Compute => list.extend([nodes.word(entry::THREADS), nodes.words(threads)]),
        Stage::Geometry => {
            let (streams, topology) = geometry.declared_streams();
            let state = [
                geometry.input.number(),
                geometry.max_vertex_count,
                streams,
                topology,
                geometry.instances.unwrap_or(1),
            ];
            list.extend([nodes.word(entry::GEOMETRY), nodes.words(&state)]);
        }
        Stage::Domain => {
            list.extend([nodes.word(entry::DOMAIN), nodes.words(&[patch.domain.number(), patch.input_control_points])]);
        }
        Stage::Hull => {
            let mut state = Operands::from_slice(&[entries.patch_constants.and_then(|id| function(nodes, id))]);
            let modes = [patch.domain.number(), patch.partitioning.number(), patch.output.number()];
            let words = [patch.input_control_points, patch.output_control_points].into_iter().chain(modes);
            state.extend(words.map(|word| nodes.word(word)));
            state.push(nodes.scalar(TypeId::FLOAT, patch.max_factor.unwrap_or(MOST_TESSELLATION).to_bits().into()));
            list.extend([nodes.word(entry::HULL), nodes.tuple(&state)]);
        }
        _ => {}
    }
    match *wave_size {
        Some(WaveSize { least, most, preferred }) if description.profile.model >= Model::V6_8 => {
            let sizes = if least == most { [least, 0, 0] } else { [least, most, preferred.unwrap_or(0)] };
            list.extend([nodes.word(entry::WAVE_SIZES), nodes.words(&sizes)]);
        }
        Some(WaveSize { least, .. }) => list.extend([nodes.word(entry::WAVE_SIZE), nodes.words(&[least])]),
        None => {}
    }
    nodes.optional(&list)
}

/// The count of the inputs, and for each route that of its other end and its sets of outputs.
fn dependencies(nodes: &mut Nodes, description: &Description) -> Operand {
    let mut words = SmallVec::<[u64; 64]>::from_slice(&[description.dependencies.first()?.on_inputs.len() as u64]);
    for (route, it) in description.routes().zip(&description.dependencies) {
        words.push(if route.from == Signature::Input { it.outputs.into() } else { it.on_inputs.len() as u64 });
        let on_view = if description.has_view_mask(route) { Some(&it.on_view) } else { None };
        for set in on_view.into_iter().chain(&it.on_inputs) {
            words.extend((0..it.outputs).step_by(32).map(|shift| u64::from((set >> shift) as u32)));
        }
    }
    // DXC's reader takes no array of zeros.
    words.iter().find(|&&word| word != 0)?;
    let ty = nodes.module.types.array(TypeId::I32, words.len() as u32);
    let array = nodes.module.data(ty, &words);
    let array = nodes.value(array);
    nodes.tuple(&[array])
}
