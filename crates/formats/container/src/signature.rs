//! The input, output and patch-constant signature chunks.

use hlslc_base::lanes::WriteMask;
use hlslc_interface::{
    ComponentType, Domain, Placement, Precision, Row, Signature, SystemValue, Varying, VaryingRegister, numbered,
};
use hlslc_target::{Model, Profile, Stage};
use smallvec::SmallVec;

use crate::bytes::{Block, Cursor, Result, known};
use crate::container::{Container, Tag};

/// Each later form adds a word to a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Plain,
    Streams,
    Precisions,
}

const TAGS: [(Signature, Form, &[u8; 4]); 7] = [
    (Signature::Input, Form::Plain, b"ISGN"),
    (Signature::Input, Form::Precisions, b"ISG1"),
    (Signature::Output, Form::Plain, b"OSGN"),
    (Signature::Output, Form::Streams, b"OSG5"),
    (Signature::Output, Form::Precisions, b"OSG1"),
    (Signature::PatchConstant, Form::Plain, b"PCSG"),
    (Signature::PatchConstant, Form::Precisions, b"PSG1"),
];

const HEADER_BYTES: u32 = 8;
const NO_REGISTER: u32 = u32::MAX;
/// The numbers that only Microsoft's linker stores for the outputs of a pixel shader.
const PIXEL_OUTPUTS: std::ops::RangeInclusive<u32> = 64..=69;

impl Form {
    pub fn of(profile: Profile, signature: Signature, has_minimum_precision: bool) -> Self {
        if has_minimum_precision {
            Self::Precisions
        } else if signature == Signature::Output && profile.stage == Stage::Geometry && profile.model >= Model::V5_0 {
            Self::Streams
        } else {
            Self::Plain
        }
    }

    pub fn tag(self, signature: Signature) -> Tag {
        let row = TAGS.iter().find(|row| (row.0, row.1) == (signature, self));
        Tag(*row.expect("only outputs have streams").2)
    }

    fn words(self) -> std::ops::Range<usize> {
        match self {
            Self::Plain => 1..7,
            Self::Streams => 0..7,
            Self::Precisions => 0..8,
        }
    }
}

numbered! {
    /// A system value as a signature numbers it. A pixel shader's outputs have none: their names tell.
    pub enum SignatureValue: "system value" {
        None = 0 "NONE",
        Position = 1 "POS",
        ClipDistance = 2 "CLIPDST",
        CullDistance = 3 "CULLDST",
        RenderTargetArrayIndex = 4 "RTINDEX",
        ViewportArrayIndex = 5 "VPINDEX",
        VertexId = 6 "VERTID",
        PrimitiveId = 7 "PRIMID",
        InstanceId = 8 "INSTID",
        IsFrontFace = 9 "FFACE",
        SampleIndex = 10 "SAMPLE",
        QuadEdge = 11 "QUADEDGE",
        QuadInside = 12 "QUADINT",
        TriangleEdge = 13 "TRIEDGE",
        TriangleInside = 14 "TRIINT",
        LineDetail = 15 "LINEDET",
        LineDensity = 16 "LINEDEN",
    }
}

impl SignatureValue {
    pub fn of(value: SystemValue, semantic_index: u32, domain: Domain) -> Self {
        match (value, domain) {
            (SystemValue::Position, _) => Self::Position,
            (SystemValue::ClipDistance, _) => Self::ClipDistance,
            (SystemValue::CullDistance, _) => Self::CullDistance,
            (SystemValue::RenderTargetArrayIndex, _) => Self::RenderTargetArrayIndex,
            (SystemValue::ViewportArrayIndex, _) => Self::ViewportArrayIndex,
            (SystemValue::VertexId, _) => Self::VertexId,
            (SystemValue::PrimitiveId, _) => Self::PrimitiveId,
            (SystemValue::InstanceId, _) => Self::InstanceId,
            (SystemValue::IsFrontFace, _) => Self::IsFrontFace,
            (SystemValue::SampleIndex, _) => Self::SampleIndex,
            (SystemValue::TessFactor, Domain::Quad) => Self::QuadEdge,
            (SystemValue::TessFactor, Domain::Triangle) => Self::TriangleEdge,
            (SystemValue::TessFactor, Domain::Isoline) if semantic_index == 0 => Self::LineDensity,
            (SystemValue::TessFactor, Domain::Isoline) => Self::LineDetail,
            (SystemValue::InsideTessFactor, Domain::Quad) => Self::QuadInside,
            (SystemValue::InsideTessFactor, _) => Self::TriangleInside,
            _ => Self::None,
        }
    }
}

/// A row of a signature as it is stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignatureElement {
    pub semantic: String,
    pub semantic_index: u32,
    pub value: SignatureValue,
    pub component_type: ComponentType,
    pub precision: Precision,
    pub stream: u32,
    /// `None` for a special register.
    pub register: Option<u32>,
    pub mask: WriteMask,
    /// The lanes that the shader reads or writes.
    pub used: WriteMask,
}

fn is_written(stage: Stage, signature: Signature) -> bool {
    signature == Signature::Output || (signature == Signature::PatchConstant && stage == Stage::Hull)
}

/// One or more rows that a signature lists, and the code declares, as one.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    /// The first, which names the element and gives its type.
    pub row: Row<'a>,
    pub lanes: u8,
    /// The lanes that the code touches.
    pub used: u8,
}

/// The elements of some rows, in order of stream, register and lane. Special registers
/// come first. fxc joins the members of a struct that has one semantic where they share a register.
pub fn elements<'a>(rows: impl Iterator<Item = Row<'a>>) -> SmallVec<[Element<'a>; 16]> {
    let register = |row: Row<'_>| Some((row.stream, row.register.index()?));
    let mut elements = SmallVec::<[Element<'a>; 16]>::new();
    let mut semantic_start = 0;
    for row in rows {
        let (lanes, used) = (row.lanes(), row.used << row.first_lane() & row.lanes());
        if !row.continues_semantic {
            semantic_start = elements.len();
        }
        let is_beside = |other: &&mut Element<'_>| register(row).is_some() && register(other.row) == register(row);
        match elements[semantic_start..].iter_mut().find(is_beside) {
            Some(other) => (other.lanes, other.used) = (other.lanes | lanes, other.used | used),
            None => elements.push(Element { row, lanes, used }),
        }
    }
    elements.sort_by_key(|element| (register(element.row), element.row.first_lane()));
    elements
}

/// The order of the outputs that have no register number.
fn unnumbered_rank(row: &Varying) -> u8 {
    match row.system_value {
        SystemValue::Depth | SystemValue::DepthGreaterEqual | SystemValue::DepthLessEqual => 1,
        SystemValue::StencilRef => 2,
        _ => 0,
    }
}

pub fn write(out: &mut Block<'_>, placement: &Placement<'_>, signature: Signature, form: Form) {
    let (stage, domain) = (placement.interface.profile.stage, placement.interface.properties.tessellation.domain);
    let is_listed = |row: Row<'_>| {
        signature == Signature::Output || row.system_value == SystemValue::PrimitiveId && stage == Stage::Geometry
    };
    let register = |row: Row<'_>| match row.register {
        VaryingRegister::Special if is_listed(row) => Some(NO_REGISTER),
        register => register.index(),
    };
    let mut rows: SmallVec<[(Element<'_>, u32); 16]> = SmallVec::new();
    let varyings = placement.rows(signature).iter().copied();
    rows.extend(elements(varyings).into_iter().filter_map(|element| Some((element, register(element.row)?))));
    rows.sort_by_key(|(element, register)| (element.row.stream, *register, unnumbered_rank(&element.row)));

    let row_bytes = 4 * form.words().len() as u32;
    out.words(&[rows.len() as u32, HEADER_BYTES]);
    out.reserve(row_bytes * rows.len() as u32);
    let mut names: SmallVec<[u32; 16]> = SmallVec::new();
    for (position, &(Element { row, lanes, used }, register)) in rows.iter().enumerate() {
        let namesake = rows[..position].iter().position(|(earlier, _)| earlier.row.semantic == row.semantic);
        names.push(namesake.map_or_else(|| out.text(&row.semantic), |earlier| names[earlier]));
        // Outputs store the lanes that are never written.
        // The row of `[clipplanes]` claims lanes beyond its own.
        let unwritten = if row.used == WriteMask::ALL.bits() { 0 } else { used ^ WriteMask::ALL.bits() };
        let usage = if is_written(stage, signature) { unwritten } else { used };
        let words = [
            row.stream.into(),
            names[position],
            row.semantic_index,
            SignatureValue::of(row.system_value, row.semantic_index, domain).number(),
            row.component_type.number(),
            register,
            u32::from_le_bytes([lanes, usage, 0, 0]),
            row.precision.number(),
        ];
        out.set(HEADER_BYTES + row_bytes * position as u32, &words[form.words()]);
    }
    out.align();
}

/// `None` if the container has no such signature.
pub fn read(container: &Container<'_>, stage: Stage, signature: Signature) -> Result<Option<Vec<SignatureElement>>> {
    let mut forms = TAGS.iter().filter(|row| row.0 == signature);
    let Some((form, chunk)) = forms.find_map(|&(_, form, tag)| Some((form, container.chunk(Tag(*tag))?))) else {
        return Ok(None);
    };
    let mut header = Cursor::new(chunk, "a signature");
    let [count, first] = header.array()?;
    let mut rows = header.at(first)?;
    let elements = (0..count).map(|_| {
        let [stream, name, semantic_index, value, component_type, register, masks, precision] =
            rows.part(form.words())?;
        let [mask, usage, ..] = masks.to_le_bytes();
        Ok(SignatureElement {
            semantic: rows.text(name)?,
            semantic_index,
            value: if PIXEL_OUTPUTS.contains(&value) { SignatureValue::None } else { known(value)? },
            component_type: known(component_type)?,
            precision: known(precision)?,
            stream,
            register: if register == NO_REGISTER { None } else { Some(register) },
            mask: WriteMask::from_bits(mask),
            used: WriteMask::from_bits(mask & if is_written(stage, signature) { !usage } else { usage }),
        })
    });
    elements.collect::<Result<_, _>>().map(Some)
}
