//! The lines of a `[test]` section.

use ash::vk;
use half::f16;

use super::Condition;
use super::resource::Slot;
use super::words::{self, Words};
use crate::outcome::Result;

#[derive(Debug)]
pub struct Command {
    pub line: usize,
    /// All must hold for the command to run.
    pub conditions: Vec<Condition>,
    pub action: Action,
}

/// A uniform goes into constant buffer 0, and clearing depth takes the first value. A viewport has its left, top, width
/// and height.
#[derive(Debug, PartialEq)]
pub enum Action {
    Uniform {
        offset: usize,
        bytes: Vec<u8>,
    },
    Clear(Slot, [f32; 4]),
    Copy {
        from: Slot,
        to: Slot,
    },
    DepthTest(vk::CompareOp),
    DepthBounds([f32; 2]),
    SampleMask(u32),
    Viewport(usize, [f32; 4]),
    DrawQuad,
    Draw(Primitives),
    /// So many groups of the amplification shader if there is one, or else of the mesh shader.
    DrawMeshes([u32; 3]),
    Dispatch([u32; 3]),
    Probe(Probe),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Primitives {
    pub topology: vk::PrimitiveTopology,
    /// Zero for all but patches.
    pub control_points: u32,
    pub vertices: u32,
    pub instances: u32,
}

#[derive(Debug, PartialEq)]
pub struct Probe {
    pub slot: Slot,
    /// Left, top, right and bottom, the last two not included.
    pub area: [u32; 4],
    /// An array's layer, or a volume's slice.
    pub layer: u32,
    pub number: Number,
    /// The bits of each component.
    pub expected: Vec<u64>,
    /// In units in the last place.
    pub tolerance: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    F16,
    I16,
    U16,
    F32,
    I32,
    U32,
    F64,
    I64,
    U64,
}

impl Number {
    pub fn bytes(self) -> usize {
        match self {
            Self::F16 | Self::I16 | Self::U16 => 2,
            Self::F32 | Self::I32 | Self::U32 => 4,
            Self::F64 | Self::I64 | Self::U64 => 8,
        }
    }

    /// The bits of a value.
    pub fn parse(self, word: &str) -> Option<u64> {
        match self {
            Self::F16 => words::float(word).map(|x| f16::from_f64(x).to_bits().into()),
            Self::F32 => word.parse().ok().or(words::float(word).map(|x| x as f32)).map(|x| x.to_bits().into()),
            Self::F64 => words::float(word).map(f64::to_bits),
            Self::I16 | Self::U16 => words::integer(word).map(|bits| (bits as u16).into()),
            Self::I32 | Self::U32 => words::integer(word).map(|bits| (bits as u32).into()),
            Self::I64 | Self::U64 => words::integer(word),
        }
    }

    pub(super) fn read(self, words: &mut Words) -> Result<u64> {
        words.read("a number", |word| self.parse(word))
    }
}

const UNIFORM_TYPES: &[(&str, Number)] = &[
    ("float", Number::F32),
    ("int", Number::I32),
    ("uint", Number::U32),
    ("float16_t", Number::F16),
    ("int16_t", Number::I16),
    ("uint16_t", Number::U16),
    ("double", Number::F64),
    ("int64_t", Number::I64),
    ("uint64_t", Number::U64),
];

#[rustfmt::skip]
pub const PROBE_TYPES: &[(&str, Number)] = &[
    ("f16", Number::F16), ("i16", Number::I16), ("u16", Number::U16),
    ("f32", Number::F32), ("rgba", Number::F32), ("rg", Number::F32), ("r", Number::F32),
    ("i32", Number::I32), ("rgbai", Number::I32), ("ri", Number::I32),
    ("u32", Number::U32), ("rgbaui", Number::U32), ("rui", Number::U32),
    ("f64", Number::F64), ("i64", Number::I64), ("u64", Number::U64),
];

const TOPOLOGIES: &[(&str, vk::PrimitiveTopology)] = &[
    ("point list", vk::PrimitiveTopology::POINT_LIST),
    ("line list adjacency", vk::PrimitiveTopology::LINE_LIST_WITH_ADJACENCY),
    ("line strip adjacency", vk::PrimitiveTopology::LINE_STRIP_WITH_ADJACENCY),
    ("triangle list adjacency", vk::PrimitiveTopology::TRIANGLE_LIST_WITH_ADJACENCY),
    ("triangle strip adjacency", vk::PrimitiveTopology::TRIANGLE_STRIP_WITH_ADJACENCY),
    ("line list", vk::PrimitiveTopology::LINE_LIST),
    ("line strip", vk::PrimitiveTopology::LINE_STRIP),
    ("triangle list", vk::PrimitiveTopology::TRIANGLE_LIST),
    ("triangle strip", vk::PrimitiveTopology::TRIANGLE_STRIP),
];

/// The size of a constant buffer in Direct3D.
pub const CONSTANT_BUFFER_BYTES: usize = 1 << 16;
const MOST_VIEWPORTS: usize = 16;

pub fn read(line: usize, mut words: Words) -> Result<Command> {
    let mut conditions = Vec::new();
    // `todo` and `bug` record the faults of another compiler, and excuse nothing here.
    while let Some(is_condition) = words.eat_any(&[("if", true), ("todo", false), ("bug", false)]) {
        if let (Some(text), true) = (words.parenthesised(), is_condition) {
            conditions.push(Condition::When(text.into()));
        }
    }
    Ok(Command { line, conditions, action: action(&mut words)? })
}

fn action(words: &mut Words) -> Result<Action> {
    let start = *words;
    Ok(match words.next() {
        Some("uniform") => uniform(words)?,
        Some("clear") => match slot(words)? {
            Slot::Depth => Action::Clear(Slot::Depth, [words.float()?; 4]),
            slot => Action::Clear(slot, [words.float()?, words.float()?, words.float()?, words.float()?]),
        },
        Some("copy") => Action::Copy { from: slot(words)?, to: slot(words)? },
        Some("depth") => Action::DepthTest(words.comparison()?),
        Some("depth-bounds") => Action::DepthBounds([words.float()?, words.float()?]),
        Some("sample") if words.eat("mask") => Action::SampleMask(words.unsigned()?),
        Some("viewport") => {
            let index = words.read("a viewport's index", |word| word.parse().ok().filter(|&i| i < MOST_VIEWPORTS))?;
            words.eat("(");
            Action::Viewport(index, [words.float()?, words.float()?, words.float()?, words.float()?])
        }
        Some("draw") if words.eat("quad") => Action::DrawQuad,
        Some("draw") if words.eat("meshes") => {
            Action::DrawMeshes([words.unsigned()?, words.unsigned()?, words.unsigned()?])
        }
        Some("draw") => draw(words)?,
        Some("dispatch") => Action::Dispatch([words.unsigned()?, words.unsigned()?, words.unsigned()?]),
        Some("probe") => Action::Probe(probe(words)?),
        _ => return Err(start.expected("a command")),
    })
}

pub fn slot(words: &mut Words) -> Result<Slot> {
    type Numbered = fn(u32) -> Slot;
    const KINDS: &[(&str, Numbered)] = &[
        ("rtv", Slot::RenderTarget),
        ("srv", Slot::ShaderResource),
        ("uav", Slot::Unordered),
        ("vb", Slot::Vertices),
        ("cb", Slot::Constants),
    ];
    if words.eat("dsv") { Ok(Slot::Depth) } else { Ok(words.one_of(KINDS, "a resource")?(words.unsigned()?)) }
}

fn uniform(words: &mut Words) -> Result<Action> {
    let offset = words.unsigned()? as usize * size_of::<f32>();
    let (number, count) = words.read("a type", |word| {
        let name = word.strip_suffix(['2', '3', '4']).unwrap_or(word);
        let (_, number) = UNIFORM_TYPES.iter().find(|(known, _)| *known == name)?;
        Some((*number, word[name.len()..].parse().unwrap_or(1)))
    })?;
    let mut bytes = Vec::new();
    while bytes.is_empty() || (bytes.len() < count * number.bytes() && !words.is_empty()) {
        bytes.extend(&number.read(words)?.to_le_bytes()[..number.bytes()]);
    }
    if offset + bytes.len() > CONSTANT_BUFFER_BYTES {
        return Err("the uniform lies past the end of a constant buffer".into());
    }
    Ok(Action::Uniform { offset, bytes })
}

fn draw(words: &mut Words) -> Result<Action> {
    let (topology, control_points) = match words.unsigned() {
        Ok(points) => words.expect("control point patch list").map(|()| (vk::PrimitiveTopology::PATCH_LIST, points))?,
        Err(_) => (words.one_of(TOPOLOGIES, "a topology")?, 0),
    };
    let (vertices, instances) = (words.unsigned()?, words.unsigned().unwrap_or(1));
    Ok(Action::Draw(Primitives { topology, control_points, vertices, instances }))
}

fn probe(words: &mut Words) -> Result<Probe> {
    let slot = if { *words }.eat("(") { Slot::RenderTarget(0) } else { slot(words)? };
    let point = |x: u32, y: u32| [x, y, x.saturating_add(1), y.saturating_add(1)];
    let (area, layer) = match list(words, Words::unsigned)?[..] {
        [x] => (point(x, 0), 0),
        [x, y] => (point(x, y), 0),
        [x, y, layer] => (point(x, y), layer),
        [left, top, right, bottom] if left < right && top < bottom => ([left, top, right, bottom], 0),
        _ => return Err("a probe needs a point, or a rectangle that is not empty".into()),
    };
    let number = words.one_of(PROBE_TYPES, "a type")?;
    let expected = list(words, |words| number.read(words))?;
    Ok(Probe { slot, area, layer, number, expected, tolerance: words.unsigned().unwrap_or(0) })
}

/// One value or more, in parentheses.
fn list<'a, T>(words: &mut Words<'a>, read: impl Fn(&mut Words<'a>) -> Result<T>) -> Result<Vec<T>> {
    words.expect("(")?;
    let mut values = vec![read(words)?];
    while !words.eat(")") {
        values.push(read(words)?);
    }
    Ok(values)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(line: &str) -> Result<Action> {
        read(1, Words::new(line)).map(|command| command.action)
    }

    #[test]
    fn uniforms_are_bytes_at_a_float_offset() {
        let bytes = [u32::MAX, 16, 1, 0].into_iter().flat_map(u32::to_le_bytes).collect();
        assert_eq!(check("uniform 2 int4 -1 0x10 1 0 % why"), Ok(Action::Uniform { offset: 8, bytes }));
        assert_eq!(check("uniform 0 double2 2"), Ok(Action::Uniform { offset: 0, bytes: 2f64.to_le_bytes().into() }));
    }

    #[test]
    fn floats_take_the_forms_of_c() {
        let bytes = [-0.1875, 0.5, f32::INFINITY, 16.0].map(f32::to_le_bytes).concat();
        assert_eq!(check("uniform 0 float4 -0x1.8p-3 .5f INFINITY 0x10"), Ok(Action::Uniform { offset: 0, bytes }));
    }

    #[test]
    fn only_if_is_a_condition() {
        let command = read(1, Words::new("todo(a) if(sm<4 | b) bug draw quad")).unwrap();
        assert_eq!((command.conditions, command.action), (vec![Condition::When("sm<4 | b".into())], Action::DrawQuad));
    }

    #[test]
    fn a_third_coordinate_is_a_layer() {
        let Ok(Action::Probe(probe)) = check("probe uav 1(4,5, 2) i32( -1 ) 3;") else { panic!() };
        let (slot, expected) = (Slot::Unordered(1), vec![u32::MAX.into()]);
        assert_eq!(probe, Probe { slot, area: [4, 5, 5, 6], layer: 2, number: Number::I32, expected, tolerance: 3 });
    }

    #[test]
    fn mistakes_say_what_was_expected() {
        assert_eq!(check("draw fan 3"), Err("expected a topology at 'fan 3'".into()));
        assert_eq!(check("probe (0, 0) f32(1"), Err("expected a number at the end of the line".into()));
    }
}
