//! Splits a file into sections, and reads each kind but `[test]`.

use ash::vk;
use hlslc_target::Stage;

use super::format::FORMATS;
use super::resource::{InputElement, Resource, Sampler, Shape, Slot, Texture};
use super::section::{Capability, Code, Content, Requirements, Section, Shader, VULKAN_LAYOUTS};
use super::words::{self, Words};
use super::{Condition, Format, command};
use crate::outcome::{Failure, Result};

const STAGES: &[(&str, Stage)] = &[
    ("vertex shader", Stage::Vertex),
    ("hull shader", Stage::Hull),
    ("domain shader", Stage::Domain),
    ("geometry shader", Stage::Geometry),
    ("amplification shader", Stage::Amplification),
    ("mesh shader", Stage::Mesh),
    ("pixel shader", Stage::Pixel),
    ("compute shader", Stage::Compute),
    ("effect", Stage::Effect),
];

const CAPABILITIES: &[(&str, Capability)] = &[
    ("barycentrics", Capability::Barycentrics),
    ("compute-derivatives", Capability::ComputeDerivatives),
    ("cull-distance", Capability::CullDistance),
    ("depth-bounds", Capability::DepthBounds),
    ("float-atomics", Capability::FloatAtomics),
    ("float64", Capability::Float64),
    ("geometry-shader", Capability::GeometryShader),
    ("int64", Capability::Int64),
    ("int64-atomics", Capability::Int64BufferAtomics),
    ("int64-image-atomics", Capability::Int64ImageAtomics),
    ("int64-shared-atomics", Capability::Int64SharedAtomics),
    ("maximal-reconvergence", Capability::MaximalReconvergence),
    ("mesh-shader", Capability::MeshShader),
    ("native-16-bit", Capability::Native16Bit),
    ("quad-control", Capability::QuadControl),
    ("rov", Capability::RasterizerOrderedViews),
    ("rt-vp-array-index", Capability::LayerFromVertexShader),
    ("shading-rate", Capability::ShadingRate),
    ("stencil-export", Capability::StencilExport),
    ("tessellation-shader", Capability::Tessellation),
    ("wave-ops", Capability::WaveOperations),
    ("clip-planes", Capability::Foreign),
    ("fog", Capability::Foreign),
    ("point-size", Capability::Foreign),
];

const OPTIONS: &[&str] = &["backcompat", "column-major", "dxil", "relaxed", "row-major", "unbounded-descriptor-arrays"];

const FILTERS: &[(&str, vk::Filter)] = &[("point", vk::Filter::NEAREST), ("linear", vk::Filter::LINEAR)];

const ADDRESS_MODES: &[(&str, vk::SamplerAddressMode)] = &[
    ("border", vk::SamplerAddressMode::CLAMP_TO_BORDER),
    ("clamp", vk::SamplerAddressMode::CLAMP_TO_EDGE),
    ("mirror", vk::SamplerAddressMode::MIRRORED_REPEAT),
    ("mirror_once", vk::SamplerAddressMode::MIRROR_CLAMP_TO_EDGE),
    ("wrap", vk::SamplerAddressMode::REPEAT),
];

/// The lines of a section.
#[derive(Clone, Copy)]
struct Body<'a> {
    header_line: usize,
    lines: &'a [&'a str],
}

impl Body<'_> {
    /// Reads each line that has words.
    fn each<T>(self, mut read: impl FnMut(usize, Words) -> Result<T>) -> Result<Vec<T>, Failure> {
        let lines = (self.header_line + 1..).zip(self.lines.iter().map(|line| Words::new(line)));
        let lines = lines.filter(|(_, words)| !words.is_empty());
        lines.map(|(line, words)| read(line, words).map_err(|error| Failure::new(line, error))).collect()
    }

    /// The text with its comments blanked.
    fn text(self) -> String {
        self.lines.iter().flat_map(|line| [if line.starts_with('%') { "" } else { line }, "\n"]).collect()
    }
}

pub fn sections(text: &str) -> Vec<Section> {
    let lines: Vec<_> = text.trim_start_matches('\u{feff}').lines().collect();
    let starts: Vec<_> = (0..lines.len()).filter(|&index| lines[index].starts_with('[')).collect();
    let ends = starts.iter().copied().skip(1).chain([lines.len()]);
    let section = |(&start, end): (&usize, usize)| {
        let header = Words::new(lines[start][1..].split(']').next().unwrap_or(""));
        let body = Body { header_line: start + 1, lines: &lines[start + 1..end] };
        let malformed = |failure| Content::Malformed { is_test: { header }.eat("test"), failure };
        Section { line: body.header_line, content: content(header, body).unwrap_or_else(malformed) }
    };
    starts.iter().zip(ends).map(section).collect()
}

fn content(mut header: Words, body: Body) -> Result<Content, Failure> {
    let at_header = |error| Failure::new(body.header_line, error);
    if let Some(stage) = header.eat_any(STAGES) {
        shader(stage, header, body).map(Content::Shader)
    } else if header.eat("test") {
        body.each(command::read).map(Content::Test)
    } else if header.eat("require") {
        let mut requirements = Requirements::default();
        body.each(|_, words| requirement(words, &mut requirements))?;
        Ok(Content::Require(requirements))
    } else if header.eat("preproc") {
        Ok(Content::Preprocess { text: body.text(), must_fail: header.eat("fail") })
    } else if header.eat("sampler") {
        let mut sampler = Sampler::default();
        body.each(|_, words| sampler_state(words, &mut sampler))?;
        Ok(Content::Sampler(header.unsigned().map_err(at_header)?, sampler))
    } else if header.eat("input layout") {
        body.each(|_, words| input_element(words)).map(Content::InputLayout)
    } else {
        let slot = command::slot(&mut { header }).map_err(|_| at_header(header.expected("a kind of section")))?;
        let mut builder = ResourceBuilder::default();
        body.each(|_, words| builder.read(words))?;
        Ok(Content::Resource(slot, builder.finish(slot)))
    }
}

fn shader(stage: Stage, mut header: Words, body: Body) -> Result<Shader, Failure> {
    let mut shader = Shader::new(stage, format!("#line {}\n{}", body.header_line + 1, body.text()));
    while let Some(word) = header.next() {
        let condition = header.parenthesised().map_or(Condition::Always, |text| Condition::When(text.into()));
        match word {
            "fail" => shader.fails = shader.fails.or(condition),
            "notimpl" => shader.not_implemented = shader.not_implemented.or(condition),
            "todo" | "bug" => {}
            _ if word.ends_with("-hex") => shader.code = Code::Bytecode(body.each(|_, it| hexadecimal(it))?.concat()),
            _ => return Err(Failure::new(body.header_line, format!("unknown mark '{word}' on a shader"))),
        }
    }
    Ok(shader)
}

fn hexadecimal(mut words: Words) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while !words.is_empty() {
        bytes.extend(words.read("eight hex digits", |word| u32::from_str_radix(word, 16).ok())?.to_le_bytes());
    }
    Ok(bytes)
}

fn requirement(mut words: Words, requirements: &mut Requirements) -> Result<()> {
    if words.eat("shader model >=") {
        requirements.least_model = Some(words.read("a model", words::model)?);
    } else if words.eat("shader model <") {
        requirements.model_limit = Some(words.read("a model", words::model)?);
    } else if words.eat("options:") {
        while !words.is_empty() {
            let is_known = |word: &str| OPTIONS.contains(&word) || VULKAN_LAYOUTS.iter().any(|it| it.0 == word);
            let option = words.read("an option", |word| if is_known(word) { Some(word) } else { None })?;
            requirements.options.push(option.into());
        }
    } else if words.eat("flags:") {
        requirements.flags.extend(words.map(String::from));
    } else if words.eat("wave-size") {
        requirements.capabilities.push(Capability::WaveSize(words.unsigned()?));
    } else if words.eat("format") {
        requirements.capabilities.push(Capability::UavLoad(words.one_of(FORMATS, "a format")?.vulkan));
        words.expect("uav-load")?;
    } else {
        requirements.capabilities.push(words.one_of(CAPABILITIES, "a requirement")?);
    }
    Ok(())
}

fn sampler_state(mut words: Words, sampler: &mut Sampler) -> Result<()> {
    if words.eat("filter") {
        for filter in &mut sampler.filters {
            *filter = words.one_of(FILTERS, "a filter")?;
        }
    } else if words.eat("address") {
        for mode in &mut sampler.address {
            *mode = words.one_of(ADDRESS_MODES, "an address mode")?;
        }
    } else if words.eat("comparison") {
        sampler.comparison = words.comparison()?;
    } else {
        return Err(words.expected("'filter', 'address' or 'comparison'"));
    }
    Ok(())
}

fn input_element(mut words: Words) -> Result<InputElement> {
    Ok(InputElement {
        buffer: words.unsigned()?,
        format: words.one_of(FORMATS, "a format")?,
        semantic: words.read("a semantic", Some)?.into(),
        index: words.unsigned().unwrap_or(0),
    })
}

#[derive(Default)]
struct ResourceBuilder {
    format: Option<Format>,
    stride: Option<u32>,
    levels: Option<u32>,
    texture: Option<Texture>,
    elements: Option<u32>,
    is_raw: bool,
    data: Vec<u8>,
}

impl ResourceBuilder {
    fn read(&mut self, mut words: Words) -> Result<()> {
        if words.eat("format") {
            self.format = Some(words.one_of(FORMATS, "a format")?);
        } else if words.eat("stride") {
            self.stride = Some(words.unsigned()?);
        } else if words.eat("levels") {
            self.levels = Some(words.unsigned()?);
        } else if words.eat("size ( buffer") {
            self.elements = Some(words.unsigned()?);
        } else if words.eat("size ( raw_buffer") || words.eat("size ( counter_buffer") {
            (self.elements, self.is_raw) = (Some(words.unsigned()?), true);
        } else if words.eat("size (") {
            self.texture = Some(texture(&mut words)?);
        } else if let Some(number) = words.eat_any(command::PROBE_TYPES) {
            while !words.is_empty() {
                self.data.extend(&number.read(&mut words)?.to_le_bytes()[..number.bytes()]);
            }
        } else {
            // How a value is written gives its type, so that a structured buffer can mix them.
            let bits =
                |word| words::integer(word).map(|x| x as u32).or(words::float(word).map(|x| (x as f32).to_bits()));
            while !words.is_empty() {
                self.data.extend(words.read("a property or a value", bits)?.to_le_bytes());
            }
        }
        Ok(())
    }

    fn finish(self, slot: Slot) -> Resource {
        let format = match slot {
            Slot::Depth => Format::DEPTH,
            _ if self.is_raw || self.stride.is_some() => Format::WORD,
            _ => self.format.unwrap_or(Format::FLOAT4),
        };
        let (levels, element) = (self.levels.unwrap_or(1), u64::from(self.stride.unwrap_or(format.bytes)));
        let is_target = matches!(slot, Slot::RenderTarget(_) | Slot::Depth);
        let shape = match self.texture {
            Some(texture) => Shape::Texture(Texture { levels, ..texture }),
            None if is_target => Shape::Texture(Texture { levels, ..Texture::screen() }),
            None if self.data.is_empty() => Shape::Buffer { bytes: u64::from(self.elements.unwrap_or(1)) * element },
            None => Shape::Buffer { bytes: self.data.len() as u64 },
        };
        Resource { format, shape, data: self.data }
    }
}

fn texture(words: &mut Words) -> Result<Texture> {
    use vk::ImageViewType as Kind;
    let start = *words;
    let name = words.next();
    let sizes: Vec<_> = std::iter::from_fn(|| words.unsigned().ok()).collect();
    let (kind, [width, height, depth], layers, samples) = match (name, &sizes[..]) {
        (Some("1d"), &[width]) => (Kind::TYPE_1D, [width, 1, 1], 1, 1),
        (Some("1darray"), &[width, layers]) => (Kind::TYPE_1D_ARRAY, [width, 1, 1], layers, 1),
        (Some("2d"), &[width, height]) => (Kind::TYPE_2D, [width, height, 1], 1, 1),
        (Some("2darray"), &[width, height, layers]) => (Kind::TYPE_2D_ARRAY, [width, height, 1], layers, 1),
        (Some("2dms"), &[samples, width, height]) => (Kind::TYPE_2D, [width, height, 1], 1, samples),
        (Some("2dmsarray"), &[samples, width, height, layers]) => {
            (Kind::TYPE_2D_ARRAY, [width, height, 1], layers, samples)
        }
        (Some("3d"), &[width, height, depth]) => (Kind::TYPE_3D, [width, height, depth], 1, 1),
        (Some("cube"), &[side]) => (Kind::CUBE, [side, side, 1], Texture::CUBE_FACES, 1),
        (Some("cubearray"), &[side, cubes]) => {
            (Kind::CUBE_ARRAY, [side, side, 1], cubes.saturating_mul(Texture::CUBE_FACES), 1)
        }
        _ => return Err(start.expected("a dimension and its sizes")),
    };
    Ok(Texture { kind, extent: vk::Extent3D { width, height, depth }, layers, levels: 1, samples })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str) -> Content {
        sections(text).pop().unwrap().content
    }

    #[test]
    fn a_shader_keeps_the_line_numbers_of_its_file() {
        let Content::Shader(shader) = check("% a\n[pixel shader fail(sm<4) todo fail(sm>=6)]\n% b\n [c]") else {
            panic!()
        };
        assert_eq!(shader.code, Code::Source("#line 3\n\n [c]\n".into()));
        assert_eq!(shader.fails, Condition::When("sm<4|sm>=6".into()));
    }

    #[test]
    fn hex_sections_are_little_endian_words() {
        let Content::Shader(shader) = check("[hull shader dxbc-tpf-hex]\n43425844 % DXBC") else { panic!() };
        assert_eq!(shader.code, Code::Bytecode(b"DXBC".into()));
    }

    #[test]
    fn a_value_is_a_float_if_it_is_written_as_one() {
        let Content::Resource(_, resource) = check("[srv 0]\nstride 8\nsize (buffer, 1)\n1.0 1") else { panic!() };
        assert_eq!(resource.data, [1f32.to_le_bytes(), 1u32.to_le_bytes()].concat());
        assert_eq!((resource.format, resource.shape), (Format::WORD, Shape::Buffer { bytes: 8 }));
    }

    #[test]
    fn a_fault_is_kept_with_its_line() {
        let Content::Malformed { is_test, failure } = check("[test]\n\njump") else { panic!() };
        assert_eq!((is_test, failure), (true, Failure::new(3, "expected a command at 'jump'")));
    }
}
