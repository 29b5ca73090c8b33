//! Reads the description of a module, DXC's or ours, and refuses one that no valid shader can have.

use hlslc_bitcode::{AttributeKind, Constant, FunctionId, Module, Type, TypeId, ValueKind};
use hlslc_container::{ReadError, Result, known, present, require};
use hlslc_interface::{Extent, Geometry, Mesh, Properties, RegisterClass, Signature, Tessellation, WaveSize};
use hlslc_target::{Model, Profile, Stage};

use super::globals::Entries;
use super::read_types::{Annotations, without_arrays};
use super::tags::{self, MOST_TESSELLATION, NONE, element, entry, range};
use super::tuple::Tuple;
use crate::description::{
    CLASSES, Component, Counter, Dependencies, Description, Element, Flags, HandleType, Kind, LANES, ROWS, Range,
    STAGES, STREAMS, Semantic, Start, Validator,
};

const MOST_ELEMENTS: usize = 512;
const MOST_RANGES: usize = 1 << 14;
const MOST_THREADS: u64 = 1024;
const MOST_CONTROL_POINTS: u32 = 32;

/// A library has no entry point of its own.
pub fn read(module: &Module) -> Result<(Description, Option<Entries>)> {
    let first = |name| Tuple::named(module, name).tuple(0);
    let validator = first(tags::VALIDATOR)?.words().map_or(0, |[_, minor]| minor);
    let mut description = Description::new(profile(first(tags::MODEL)?)?, Validator(validator));
    description.creator = first(tags::CREATOR)?.text(0).unwrap_or_default().into();

    let mut entries = None;
    if description.profile.stage != Stage::Library {
        entries = Some(entry(&mut description, first(tags::ENTRIES)?)?);
    } else if let Some(flags) = first(tags::ENTRIES)?.tuple(4)?.find(entry::FLAGS)? {
        description.flags = Flags::from_bits_retain(flags.bits(0)?);
    }

    let mut annotations = Annotations::new(module, description.flags.is_native())?;
    for (class, list) in CLASSES.into_iter().zip(first(tags::RESOURCES)?.tuples()) {
        let list = list?;
        require(list.len() <= MOST_RANGES, "the shader has too many resources")?;
        for (id, record) in (0..).zip(list.tuples()) {
            description.ranges.push(range(class, id, record?, &mut annotations)?);
        }
    }
    description.structs = annotations.structs;
    description.dependencies = dependencies(&description, first(tags::DEPENDENCIES)?)?;

    let counters = first(tags::COUNTERS)?;
    for at in (0..counters.len()).step_by(2) {
        let name = counters.text(at)?;
        if let Some(&counter) = Counter::ALL.iter().find(|counter| counter.name() == name) {
            description.counters[counter] = counters.word(at + 1)?;
        }
    }
    Ok((description, entries))
}

/// Reads the name, the signatures and the properties of a shader.
pub fn entry(description: &mut Description, entry: Tuple<'_>) -> Result<Entries> {
    let mut entries = Entries { main: function(entry, 0)?, patch_constants: None };
    description.entry_name = entry.text(1)?.into();
    for (signature, list) in description.signatures.iter_mut().zip(entry.tuple(2)?.tuples()) {
        let list = list?;
        require(list.len() <= MOST_ELEMENTS, "a signature has too many elements")?;
        *signature = (0..).zip(list.tuples()).map(|(id, it)| element(id, it?)).collect::<Result<_>>()?;
    }
    properties(description, &mut entries, entry.tuple(4)?).and(Ok(entries))
}

fn profile(model: Tuple<'_>) -> Result<Profile> {
    let (name, [major, minor]) = (model.text(0)?, model.from(1).words()?);
    let stage = STAGES.into_iter().find(|stage| stage.prefix() == name);
    let stage = stage.ok_or(ReadError::Missing("shader or library"))?;
    require(major == 6 && minor < 16, "the shader model is not 6")?;
    Ok(Profile::new(stage, Model::new(6, minor as u8)))
}

pub fn function(tuple: Tuple<'_>, index: usize) -> Result<FunctionId> {
    match tuple.module[tuple.value(index)?].kind {
        ValueKind::Function(id) => Ok(id),
        _ => Err(ReadError::Invalid("an entry point is no function")),
    }
}

fn element(id: u32, record: Tuple<'_>) -> Result<Element> {
    let (indexes, [interpolation, rows, columns, row, lane]) = (record.tuple(4)?, record.from(5).words()?);
    let is_shaped = (1..=ROWS).contains(&rows) && (1..=LANES).contains(&columns) && indexes.len() == rows as usize;
    require(record.word(0)? == id && is_shaped, "an element of a signature has a wrong number or shape")?;
    require(row == NONE || (row <= ROWS - rows && lane <= LANES - columns), "an element lies outside its signature")?;
    let mut read = Element {
        name: record.text(1)?.into(),
        indexes: (0..indexes.len()).map(|at| indexes.word(at)).collect::<Result<_>>()?,
        system_value: present(Semantic::of_kind(record.word(3)?), "a signature has an unknown system value")?.value,
        component: record.known(2)?,
        columns: columns as u8,
        interpolation: if interpolation == 0 { None } else { Some(known(interpolation)?) },
        start: if row == NONE { None } else { Some(Start { row: row as u8, lane: lane as u8 }) },
        stream: 0,
        used: 0,
        indexed: 0,
    };
    for pair in record.tuple(10)?.tagged()? {
        match pair? {
            (element::STREAM, value) => read.stream = (value.word(0)? as usize % STREAMS) as u8,
            (element::INDEXED, value) => read.indexed = value.word(0)? as u8 & read.mask(),
            (element::USED, value) => read.used = value.word(0)? as u8 & read.mask(),
            _ => {}
        }
    }
    Ok(read)
}

fn properties(description: &mut Description, entries: &mut Entries, list: Tuple<'_>) -> Result<()> {
    let Properties { geometry, tessellation, mesh, threads, wave_size, .. } = &mut description.properties;
    for pair in list.tagged()? {
        let (tag, value) = pair?;
        match tag {
            entry::FLAGS => description.flags = Flags::from_bits_retain(value.bits(0)?),
            entry::GEOMETRY => *geometry = geometry_state(value.tuple(0)?)?,
            entry::DOMAIN => {
                let [domain, points] = value.tuple(0)?.words()?;
                (tessellation.domain, tessellation.input_control_points) = (known(domain)?, points);
            }
            entry::HULL => {
                entries.patch_constants = Some(function(value.tuple(0)?, 0)?);
                *tessellation = hull_state(value.tuple(0)?.from(1))?;
            }
            entry::AMPLIFICATION => {
                (*threads, mesh.payload_bytes) = (value.tuple(0)?.tuple(0)?.words()?, value.tuple(0)?.word(1)?);
            }
            entry::MESH => {
                (*threads, *mesh) = (value.tuple(0)?.tuple(0)?.words()?, mesh_state(value.tuple(0)?.from(1))?)
            }
            entry::THREADS => *threads = value.tuple(0)?.words()?,
            entry::WAVE_SIZE | entry::WAVE_SIZES => {
                let sizes = value.tuple(0)?;
                let [least, most, preferred] =
                    if tag == entry::WAVE_SIZE { [sizes.word(0)?, 0, 0] } else { sizes.words()? };
                *wave_size = Some(WaveSize {
                    least,
                    most: most.max(least),
                    preferred: if preferred > 0 { Some(preferred) } else { None },
                });
            }
            _ => {}
        }
    }
    let group = threads.iter().fold(1, |count: u64, &length| count.saturating_mul(length.into()));
    require(
        group <= MOST_THREADS && threads.iter().all(|&it| u64::from(it) <= MOST_THREADS),
        "a group has too many threads",
    )?;
    let points = tessellation.input_control_points.max(tessellation.output_control_points);
    require(points <= MOST_CONTROL_POINTS, "a patch has too many control points")?;

    let module = list.module;
    let mut attributes = module[entries.main].attributes.iter().flat_map(|&list| &module[list]);
    description.properties.waves_include_helpers = attributes
        .any(|it| matches!(it.kind, AttributeKind::Text { key, .. } if &module[key] == tags::WAVES_INCLUDE_HELPERS));
    description.properties.early_depth_stencil = description.flags.contains(Flags::EARLY_DEPTH_STENCIL);
    Ok(())
}

fn geometry_state(state: Tuple<'_>) -> Result<Geometry> {
    let [input, max_vertex_count, streams, topology, instances] = state.words()?;
    require(max_vertex_count <= 1024 && instances <= 32, "a geometry shader has too many vertices or instances")?;
    let topology = known(topology)?;
    let streams = std::array::from_fn(|stream| if streams >> stream & 1 == 1 { Some(topology) } else { None });
    Ok(Geometry {
        input: known(input)?,
        streams,
        max_vertex_count,
        instances: if instances > 1 { Some(instances) } else { None },
    })
}

fn mesh_state(state: Tuple<'_>) -> Result<Mesh> {
    let [vertices, primitives, topology, payload_bytes] = state.words()?;
    require(vertices.max(primitives) <= 256 && topology <= 2, "a mesh has too many elements, or an unknown topology")?;
    Ok(Mesh { corners: topology + 1, vertices, primitives, payload_bytes, has_primitives_first: false })
}

fn hull_state(state: Tuple<'_>) -> Result<Tessellation> {
    let [input_control_points, output_control_points, domain, partitioning, output, factor] = state.words()?;
    let (domain, partitioning, output, factor) =
        (known(domain)?, known(partitioning)?, known(output)?, f32::from_bits(factor));
    let max_factor = if factor < MOST_TESSELLATION { Some(factor) } else { None };
    Ok(Tessellation { domain, partitioning, output, input_control_points, output_control_points, max_factor })
}

fn range(class: RegisterClass, id: u32, record: Tuple<'_>, annotations: &mut Annotations<'_>) -> Result<Range> {
    let (module, [space, first, count]) = (record.module, record.from(3).words()?);
    require(record.word(0)? == id && count > 0, "a resource has a wrong number or count")?;
    let (mut ty, has_wide_atomics) = handle_type(class, record.from(6))?;
    let all = present(module.types.pointee(module[record.value(1)?].ty), "a resource has no type")?.0;
    let (one, lengths) = without_arrays(module, all)?;
    let extent = match Extent::Array(lengths) {
        _ if count == NONE => Extent::Unbounded,
        Extent::Array(lengths) if lengths.is_empty() && count == 1 => Extent::Single,
        extent if extent.count() == Some(count) => extent,
        _ => Extent::Array([count][..].into()),
    };
    let (mut wide, mut layout) = (None, None);
    if ty.kind.is_typed() {
        let texel = module.types.member(one, 0).unwrap_or(TypeId::I32);
        let (scalar, length) =
            if let Type::Vector { element, length } = module[texel] { (element, length) } else { (texel, 1) };
        ty.components = length.clamp(1, LANES) as u8;
        wide = [(TypeId::DOUBLE, Component::F64), (TypeId::I64, Component::U64)]
            .iter()
            .find(|it| it.0 == scalar)
            .map(|it| it.1);
    } else if matches!(ty.kind, Kind::ConstantBuffer | Kind::TextureBuffer | Kind::StructuredBuffer) {
        layout = annotations.layout(one)?;
        if let Some(layout) = layout.map(|id| &annotations.structs[id]) {
            require(
                ty.kind != Kind::StructuredBuffer || layout.fields.len() == 1,
                "a structured buffer has no element",
            )?;
            ty.size = if ty.kind == Kind::TextureBuffer { layout.size } else { ty.size };
        }
    }
    Ok(Range { name: record.text(2)?.into(), id, space, first, extent, ty, wide, layout, has_wide_atomics })
}

/// From the operands that depend on the class. It also gives whether the resource has atomic operations of 64 bits.
fn handle_type(class: RegisterClass, operands: Tuple<'_>) -> Result<(HandleType, bool)> {
    let of_kind = |kind| HandleType::new(class, kind);
    let (mut ty, rest) = match class {
        RegisterClass::Sampler => {
            return Ok((HandleType { compares: operands.word(0)? == 1, ..of_kind(Kind::Sampler) }, false));
        }
        RegisterClass::ConstantBuffer => {
            return Ok((HandleType { size: operands.word(0)?, ..of_kind(Kind::ConstantBuffer) }, false));
        }
        RegisterClass::Texture => {
            (HandleType { samples: operands.word(1)? as u8, ..of_kind(known(operands.word(0)?)?) }, operands.tuple(2)?)
        }
        RegisterClass::View => {
            let (is_coherent, has_counter, is_ordered) =
                (operands.is_set(1)?, operands.is_set(2)?, operands.is_set(3)?);
            (
                HandleType { is_coherent, has_counter, is_ordered, ..of_kind(known(operands.word(0)?)?) },
                operands.tuple(4)?,
            )
        }
    };
    let is_foreign =
        matches!(ty.kind, Kind::ConstantBuffer | Kind::Sampler) || (ty.kind == Kind::TextureBuffer && ty.is_view());
    require(!is_foreign, "a resource is of the wrong class")?;
    let mut has_wide_atomics = false;
    for pair in rest.tagged()? {
        match pair? {
            (range::COMPONENT, value) if ty.kind.is_typed() => ty.component = value.known(0)?,
            (range::STRIDE | range::FEEDBACK, value) => ty.size = value.word(0)?,
            (range::WIDE_ATOMICS, value) => has_wide_atomics = value.is_set(0)?,
            _ => {}
        }
    }
    Ok((ty, has_wide_atomics))
}

fn dependencies(description: &Description, node: Tuple<'_>) -> Result<Vec<Dependencies>> {
    if node.is_empty() {
        return Ok(Vec::new());
    }
    let stated = match node.module[node.value(0)?].kind {
        ValueKind::Constant(Constant::Data(words)) => &node.module[words],
        _ => &[],
    };
    // An array of zeros lists none.
    let mut words = stated.iter().map(|&word| word as u32);
    let mut next = || words.next().unwrap_or(0);
    let (inputs, mut all) = (next(), Vec::<Dependencies>::new());
    for route in description.routes() {
        let (inputs, outputs) =
            if route.from == Signature::Input { (inputs, next()) } else { (next(), all[0].outputs) };
        require(inputs.max(outputs) <= ROWS * LANES, "the dependencies of the outputs are too many")?;
        let mut set = || (0..outputs).step_by(32).fold(0, |set, shift| set | u128::from(next()) << shift);
        let on_view = if description.has_view_mask(route) { set() } else { 0 };
        all.push(Dependencies { outputs, on_view, on_inputs: (0..inputs).map(|_| set()).collect() });
    }
    Ok(all)
}
