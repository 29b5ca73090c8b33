//! Writes a description into a module.

use hlslc_bitcode::{Attribute, AttributeKind, FunctionId, Module, TypeId};
use hlslc_interface::{Interpolation, Properties, RegisterClass, Signature, WaveSize};
use hlslc_target::{Model, Stage};
use smallvec::SmallVec;

use super::globals::{Entries, Globals, Variable};
use super::tags::{self, MOST_TESSELLATION, NONE, annotation, element, entry, range};
use super::tuple::{Nodes, Operand, Operands};
use super::write_types::{Types, annotate_function};
use crate::description::{
    CLASSES, Component, Counter, Description, Element, Flags, Kind, Library, Member, Parameter, Range, Semantic,
    Validator, stage_number,
};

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
    types: Types<'a>,
    /// Of a library.
    variables: &'a [Variable],
    /// Each with its parameters.
    functions: SmallVec<[(FunctionId, &'a [Parameter]); 2]>,
    /// The first entry, without its resources. That of a library has no function.
    first: [Operand; 5],
    /// Those of a library's shaders.
    others: Vec<Operand>,
}

/// The result of a function that has signatures.
const NOTHING: &[Parameter] = &[Parameter { passes_in: false, passes_out: false, leaf: None }];

impl<'a> Writer<'a> {
    /// `denormals` is the mode that the entry points state for floats of 32 bits.
    pub fn new(module: Module, description: &'a Description, entries: Entries, denormals: Option<&str>) -> Self {
        let mut nodes = Nodes::new(module);
        set_attributes(&mut nodes.module, entries, &description.properties, denormals);
        let first = entry(&mut nodes, description, description.flags, entries, &[]);
        let functions = entries.patch_constants.into_iter().chain([entries.main]).map(|id| (id, NOTHING)).collect();
        let types = Types::new(&mut nodes.module, description);
        Self { nodes, description, types, variables: &[], functions, first, others: Vec::new() }
    }

    pub fn of_library(module: Module, library: &'a Library, globals: &'a Globals, denormals: Option<&str>) -> Self {
        let Globals { entries, variables, imports } = globals;
        let (mut nodes, mut functions, mut shaders) = (Nodes::new(module), SmallVec::new(), Vec::new());
        for (Member { description, parameters, payload, attributes }, &entries) in library.members.iter().zip(entries) {
            set_attributes(&mut nodes.module, entries, &description.properties, denormals);
            functions.push((entries.main, &parameters[..]));
            functions.extend(entries.patch_constants.map(|id| (id, NOTHING)));
            let stage = description.profile.stage;
            let pairs =
                [(entry::STAGE, stage_number(stage)), (entry::PAYLOAD, *payload), (entry::ATTRIBUTES, *attributes)];
            if stage != Stage::Library {
                let (flags, count) =
                    (description.flags - Flags::NATIVE_16_BITS, if stage.traces_rays() { parameters.len() } else { 1 });
                let operands = entry(&mut nodes, description, flags, entries, &pairs[..count]);
                shaders.push((&description.entry_name, nodes.tuple(&operands)));
            }
        }
        functions.extend(imports.iter().map(|(id, parameters)| (*id, &parameters[..])));
        shaders.sort_by_key(|shader| shader.0);
        let mut list = flags(&mut nodes, library.whole.flags);
        if let Some(space) = library.binding_space {
            list.extend([nodes.word(entry::BINDING_SPACE), nodes.words(&[space])]);
        }
        let (first, description) = ([None, nodes.text(""), None, None, nodes.optional(&list)], &library.whole);
        let (types, others) = (Types::new(&mut nodes.module, description), shaders.iter().map(|it| it.1).collect());
        Self { nodes, description, types, variables, functions, first, others }
    }

    pub fn module(&mut self) -> &mut Module {
        &mut self.nodes.module
    }

    /// Sets the named metadata. A later call must ask for no less detail.
    pub fn write(&mut self, detail: Detail) {
        let Description { profile, validator, .. } = *self.description;
        // A linker needs the names of resources, and the parameters of functions.
        let has_names = detail != Detail::Bare || profile.stage == Stage::Library;
        let resources = self.resources(has_names);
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
        if has_names {
            self.annotate(detail);
        }
        let nodes = &mut self.nodes;
        let dependencies = dependencies(nodes, self.description);
        nodes.name(tags::DEPENDENCIES, dependencies);
        self.first[3] = resources;
        let entries: Operands = [nodes.tuple(&self.first)].iter().chain(&self.others).copied().collect();
        nodes.module.set_named(tags::ENTRIES, &entries);
        if detail == Detail::Reflection {
            let counted = Counter::ALL.iter().map(|&it| (it, self.description.counters[it])).filter(|it| it.1 > 0);
            let counters: Operands =
                counted.flat_map(|(it, count)| [nodes.text(it.name()), nodes.word(count)]).collect();
            let counters = nodes.optional(&counters);
            nodes.name(tags::COUNTERS, counters);
        }
    }

    fn resources(&mut self, has_names: bool) -> Operand {
        let lists = CLASSES.map(|class| {
            let ranges = self.description.ranges.iter().enumerate().filter(|(_, range)| range.ty.class == class);
            let nodes = &mut self.nodes;
            let record = |(at, it)| {
                let variable = match self.variables.get(at) {
                    Some(&Variable { typed, .. }) => nodes.value(typed),
                    None => nodes.undefined(self.types.of_range(at)),
                };
                range(nodes, it, variable, has_names)
            };
            let records: Operands = ranges.map(record).collect();
            nodes.optional(&records)
        });
        self.nodes.optional(&lists)
    }

    fn annotate(&mut self, detail: Detail) {
        let nodes = &mut self.nodes;
        let structs = match detail {
            Detail::Bare => None,
            Detail::Annotated => self.types.annotations(nodes, self.description.validator),
            Detail::Reflection => self.types.annotations(nodes, Validator::LATEST),
        };
        let mut functions = Operands::from_slice(&[nodes.word(annotation::FUNCTIONS)]);
        let count = nodes.module.functions.len();
        for &(id, parameters) in self.functions.iter().filter(|it| it.0.index() < count) {
            functions.extend([function(nodes, id), annotate_function(nodes, parameters)]);
        }
        let lists = [structs, if functions.len() > 1 { nodes.tuple(&functions) } else { None }];
        let lists: Operands = lists.into_iter().filter(Option::is_some).collect();
        if !lists.is_empty() {
            nodes.module.set_named(tags::ANNOTATIONS, &lists);
        }
    }
}

/// It has no resources. `pairs` are the tags and the words that only the shader of a library has.
fn entry(
    nodes: &mut Nodes,
    description: &Description,
    own: Flags,
    entries: Entries,
    pairs: &[(u32, u32)],
) -> [Operand; 5] {
    let signatures = Signature::ALL.map(|signature| {
        let elements = (0..).zip(description.signature(signature));
        let elements: Operands = elements.map(|(id, it)| element(nodes, id, it, description.validator)).collect();
        nodes.optional(&elements)
    });
    let mut list = flags(nodes, own);
    list.extend(pairs.iter().flat_map(|&(tag, word)| [nodes.word(tag), nodes.word(word)]));
    properties(nodes, description, entries, &mut list);
    let (main, name) = (function(nodes, entries.main), nodes.text(&description.entry_name));
    [main, name, nodes.optional(&signatures), None, nodes.optional(&list)]
}

fn flags(nodes: &mut Nodes, flags: Flags) -> Operands {
    if flags.is_empty() {
        return Operands::new();
    }
    Operands::from_slice(&[nodes.word(entry::FLAGS), nodes.scalar(TypeId::I64, flags.bits())])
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

fn range(nodes: &mut Nodes, it: &Range, variable: Operand, has_name: bool) -> Operand {
    let (ty, name) = (it.ty, if has_name { &it.name[..] } else { "" });
    let mut operands = Operands::from_slice(&[nodes.word(it.id), variable, nodes.text(name)]);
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
        Kind::AccelerationStructure => rest.extend([range::COMPONENT, Component::I32.number()]),
        kind if kind.is_feedback() => rest.extend([range::FEEDBACK, ty.size]),
        kind if kind.is_typed() => rest.extend([range::COMPONENT, ty.component.number()]),
        _ => {}
    }
    if it.has_wide_atomics {
        rest.extend([range::WIDE_ATOMICS, 1]);
    }
    operands.push(if rest.is_empty() { None } else { nodes.words(&rest) });
    nodes.tuple(&operands)
}

fn properties(nodes: &mut Nodes, description: &Description, entries: Entries, list: &mut Operands) {
    let Properties { geometry, tessellation: patch, mesh, threads, wave_size, .. } = &description.properties;
    match description.profile.stage {
        Stage::Compute => list.extend([nodes.word(entry::THREADS), nodes.words(threads)]),
        Stage::Amplification => {
            let state = [nodes.words(threads), nodes.word(mesh.payload_bytes)];
            list.extend([nodes.word(entry::AMPLIFICATION), nodes.tuple(&state)]);
        }
        Stage::Mesh => {
            let mut state = Operands::from_slice(&[nodes.words(threads)]);
            state.extend(
                [mesh.vertices, mesh.primitives, mesh.corners - 1, mesh.payload_bytes].map(|it| nodes.word(it)),
            );
            list.extend([nodes.word(entry::MESH), nodes.tuple(&state)]);
        }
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
