//! Writes the tables.

use std::collections::BTreeMap;

use hlslc_bitcode::Module;
use hlslc_container::Block;
use hlslc_interface::{Interpolation, RegisterClass, Signature, Subobject, SubobjectKind, SystemValue, plain_name};
use hlslc_target::Stage;
use rustc_hash::FxHashMap;

use super::kinds::{
    BYTES, ELEMENTS, FUNCTIONS, LISTS, NEEDS_GROUP, NONE, RESOURCES, SUBOBJECT_KINDS, SUBOBJECTS, TAKES_DERIVATIVES,
    TEXTS, VERSION,
};
use crate::declare::Needs;
use crate::description::{
    Description, Element, Flags, Library, Member, Range, Semantic, Validator, class_number, stage_number,
};

#[derive(Default)]
struct Pool {
    words: Vec<u32>,
    /// Where each list starts, or the number of each record.
    known: FxHashMap<Vec<u32>, u32>,
}

struct Tables<'a> {
    texts: Vec<u8>,
    known_texts: FxHashMap<&'a str, u32>,
    lists: Pool,
    /// Of root signatures.
    bytes: Pool,
    records: BTreeMap<u32, Pool>,
}

/// `needs` has those of each function that the module defines.
pub fn write(module: &Module, library: &Library, needs: &[Needs]) -> Vec<u8> {
    use RegisterClass::{ConstantBuffer, Sampler, Texture, View};
    let (known_texts, ranges) = ([("", 0)].into_iter().collect(), &library.whole.ranges);
    let mut tables = Tables {
        texts: vec![0],
        known_texts,
        lists: Pool::default(),
        bytes: Pool::default(),
        records: BTreeMap::new(),
    };
    let mut rows = vec![0; ranges.len()];
    for class in [ConstantBuffer, Sampler, Texture, View] {
        for (position, range) in ranges.iter().enumerate().filter(|(_, range)| range.ty.class == class) {
            rows[position] = tables.resource(range);
        }
    }
    let mut imports: Vec<_> = needs.iter().flat_map(|it| &it.imports).collect();
    imports.sort_unstable();
    imports.into_iter().for_each(|&id| _ = tables.text(&module[module[id].name]));
    needs.iter().for_each(|it| tables.function(module, &library.members[it.member], it, &rows));
    library.subobjects.iter().for_each(|(subobject, data)| tables.subobject(subobject, data));
    tables.finish()
}

fn bytes(bytes: [u32; 4]) -> u32 {
    u32::from_le_bytes(bytes.map(|byte| byte as u8))
}

fn words_of(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

fn bits<const N: usize>(bits: [bool; N]) -> u32 {
    bits.into_iter().rfold(0, |all, bit| all << 1 | u32::from(bit))
}

impl<'a> Tables<'a> {
    fn text(&mut self, text: &'a str) -> u32 {
        *self.known_texts.entry(text).or_insert_with(|| {
            let start = self.texts.len() as u32;
            self.texts.extend(text.bytes().chain([0]));
            start
        })
    }

    fn list(&mut self, list: Vec<u32>) -> u32 {
        let Pool { words, known } = &mut self.lists;
        *known.entry(list).or_insert_with_key(|list| {
            let start = words.len() as u32;
            words.extend([list.len() as u32].iter().chain(list));
            start
        })
    }

    fn record(&mut self, table: u32, record: Vec<u32>) -> u32 {
        let Pool { words, known } = self.records.entry(table).or_default();
        let next = known.len() as u32;
        *known.entry(record).or_insert_with_key(|record| {
            words.extend(record);
            next
        })
    }

    fn resource(&mut self, range: &'a Range) -> u32 {
        let Range { id, space, first, ty, .. } = *range;
        let last = range.extent.count().map_or(u32::MAX, |count| first.wrapping_add(count - 1));
        let flags = bits([ty.is_coherent, ty.has_counter, ty.is_ordered, false, range.has_wide_atomics]);
        let record =
            vec![class_number(ty.class), ty.kind.number(), id, space, first, last, self.text(&range.name), flags];
        self.record(RESOURCES, record)
    }

    /// `rows` has the record of each range.
    fn function(&mut self, module: &'a Module, member: &'a Member, needs: &Needs, rows: &[u32]) {
        let (description, symbol) = (&member.description, &module[module[needs.function].name]);
        let mut record = vec![self.text(symbol), self.text(plain_name(symbol))];
        let mut used: Vec<_> = needs.ranges.iter().map(|&position| rows[position]).collect();
        used.sort_unstable();
        let imports: Vec<_> = needs.imports.iter().map(|&id| self.text(&module[module[id].name])).collect();
        let (stage, mut features) = (stage_number(needs.stage), needs.flags.features());
        record.extend([used, imports].map(|list| if list.is_empty() { NONE } else { self.list(list) }));
        record.extend([stage, member.payload, member.attributes]);
        let is_recent = description.validator >= Validator::ENTRY_NAMES;
        features |= if is_recent && needs.has_derivatives { TAKES_DERIVATIVES } else { 0 };
        features |= if is_recent && needs.has_group { NEEDS_GROUP } else { 0 };
        record.extend([
            features as u32,
            (features >> u32::BITS) as u32,
            needs.stages,
            stage << 16 | 6 << 4 | u32::from(needs.model),
        ]);
        if is_recent {
            let lanes = description.properties.wave_size.map_or([0, 0], |size| [size.least, size.most]);
            let has_record = description.validator >= Validator::SHADER_RECORDS && needs.stage != Stage::Library;
            let (traits, shader) =
                if has_record { (traits(description, needs), self.shader(description, needs)) } else { (0, NONE) };
            record.extend([bytes([lanes[0], lanes[1], traits, 0]), shader]);
        }
        self.record(FUNCTIONS, record);
    }

    /// The record of the stage's own table. Its masks, each an offset and a size, are all empty.
    fn shader(&mut self, description: &'a Description, needs: &Needs) -> u32 {
        let (geometry, patch) = (&description.properties.geometry, &description.properties.tessellation);
        let (inputs, domain, (streams, topology)) =
            (patch.input_control_points, patch.domain.number(), geometry.declared_streams());
        let (table, signatures, masks, state) = match needs.stage {
            Stage::Vertex => (14, 2, 1, vec![]),
            Stage::Pixel => (15, 2, 0, vec![]),
            Stage::Hull => {
                (16, 3, 4, vec![bytes([inputs, patch.output_control_points, domain, patch.output.number()])])
            }
            Stage::Domain => (17, 3, 3, vec![bytes([inputs, domain, 0, 0])]),
            Stage::Geometry => {
                (18, 2, 2, vec![bytes([geometry.input.number(), topology, geometry.max_vertex_count, streams])])
            }
            Stage::Compute => (19, 0, 0, vec![self.list(description.properties.threads.into()), needs.shared_bytes]),
            Stage::Mesh | Stage::Amplification => return self.mesh(description, needs),
            _ => return NONE,
        };
        let mut record: Vec<_> = description.signatures[..signatures].iter().map(|it| self.signature(it)).collect();
        record.extend(std::iter::repeat_n(0, 2 * masks).chain(state));
        self.record(table, record)
    }

    fn mesh(&mut self, description: &'a Description, needs: &Needs) -> u32 {
        let (mesh, threads) = (description.properties.mesh, description.properties.threads.into());
        if needs.stage == Stage::Amplification {
            let record = vec![self.list(threads), needs.shared_bytes, mesh.payload_bytes];
            return self.record(21, record);
        }
        let mut record: Vec<_> = description.signatures[1..].iter().map(|it| self.signature(it)).collect();
        record.extend([0, 0, 0, 0, self.list(threads), needs.shared_bytes, 0, mesh.payload_bytes]);
        record.extend([mesh.primitives << 16 | mesh.vertices, mesh.corners - 1]);
        self.record(20, record)
    }

    fn signature(&mut self, elements: &'a [Element]) -> u32 {
        let element = |it: &'a Element| {
            let (row, lane) = it.start.map_or((u8::MAX, 3), |start| (start.row, start.lane));
            let (kind, interpolation) =
                (Semantic::of(it.system_value).kind, it.interpolation.map_or(0, Interpolation::number));
            let place = bytes([kind.into(), it.component.number(), interpolation, row.into()]);
            let lanes =
                u32::from_le_bytes([(it.columns - 1) | lane << 2 | it.stream << 4, it.used | it.indexed << 4, 0, 0]);
            let record = vec![self.text(&it.name), self.list(it.indexes.to_vec()), place, lanes];
            self.record(ELEMENTS, record)
        };
        let records = elements.iter().map(element).collect();
        self.list(records)
    }

    fn subobject(&mut self, Subobject { name, kind, numbers, texts, .. }: &'a Subobject, data: &[u8]) {
        use SubobjectKind as K;
        let name = self.text(name);
        let &(_, number) = SUBOBJECT_KINDS.iter().find(|row| row.0 == *kind).expect("it has a number");
        let fields = match kind {
            K::GlobalRootSignature | K::LocalRootSignature => {
                let Pool { words, known } = &mut self.bytes;
                let start = *known.entry(words_of(data)).or_insert_with_key(|own| {
                    words.extend(own);
                    (words.len() - own.len()) as u32
                });
                vec![4 * start, data.len() as u32]
            }
            K::Association => {
                let mut texts: Vec<_> = texts.iter().map(|text| self.text(text)).collect();
                vec![texts.remove(0), self.list(texts)]
            }
            K::TriangleHitGroup | K::ProceduralHitGroup => {
                let shaders = texts.iter().map(|text| self.text(text));
                [u32::from(*kind == K::ProceduralHitGroup)].into_iter().chain(shaders).collect()
            }
            _ => numbers.clone(),
        };
        self.record(SUBOBJECTS, [number, name].into_iter().chain(fields).chain([0; 4]).take(6).collect());
    }

    fn finish(mut self) -> Vec<u8> {
        self.texts.resize(self.texts.len().next_multiple_of(4), 0);
        let mut parts = vec![(TEXTS, words_of(&self.texts)), (LISTS, self.lists.words), (BYTES, self.bytes.words)];
        for (kind, Pool { words, known }) in self.records {
            let header = [known.len() as u32, (4 * words.len() / known.len()) as u32];
            parts.push((kind, [&header[..], &words].concat()));
        }
        parts.retain(|part| !part.1.is_empty());
        parts.sort_by_key(|part| !matches!(part.0, TEXTS | RESOURCES | FUNCTIONS));
        let mut all = Vec::new();
        let mut out = Block::whole(&mut all);
        out.words(&[VERSION, parts.len() as u32]);
        let offsets = out.reserve(4 * parts.len() as u32);
        for (position, (kind, words)) in (0..).zip(&parts) {
            let start = out.words(&[*kind, 4 * words.len() as u32]);
            out.words(words);
            out.set(offsets + 4 * position, &[start]);
        }
        all
    }
}

fn traits(description: &Description, needs: &Needs) -> u32 {
    let feeds_rasterizer = matches!(needs.stage, Stage::Vertex | Stage::Domain | Stage::Geometry | Stage::Mesh);
    bits([
        false,
        feeds_rasterizer && description.has_system_value(Signature::Output, SystemValue::Position),
        description.signature(Signature::Output).iter().any(Element::is_depth),
        needs.stage == Stage::Pixel && description.runs_per_sample(),
        needs.flags.contains(Flags::VIEW_ID),
    ])
}
