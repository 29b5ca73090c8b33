//! `ISG1`, `OSG1` and `PSG1`, which list a signature row by row.

use hlslc_container::signature::{Form, SignatureValue};
use hlslc_container::{Block, Tag};
use hlslc_interface::{ComponentType, Domain, Signature, SystemValue};
use smallvec::SmallVec;

use super::order::sort;
use crate::description::{Description, Element, Semantic, Validator};

const HEADER_BYTES: u32 = 8;
const ROW_BYTES: u32 = 32;
const ALL_LANES: u8 = 0xf;

pub fn tag(signature: Signature) -> Tag {
    Form::Precisions.tag(signature)
}

/// One row of an element.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub element: &'a Element,
    pub index: u32,
    /// `None` for a system value that takes no place.
    pub register: Option<u32>,
    /// The `D3D_NAME` of its system value.
    pub number: u32,
    pub lanes: u8,
    /// The lanes of an input that the code reads, or those of an output that it does not write.
    pub usage: u8,
    /// The first element that has its name.
    namesake: usize,
}

/// In the order of their streams and registers.
pub fn rows(description: &Description, signature: Signature) -> SmallVec<[Row<'_>; 16]> {
    let (elements, mut rows) = (description.signature(signature), SmallVec::<[Row<'_>; 16]>::new());
    for (position, element) in elements.iter().enumerate() {
        let shares_name =
            description.validator >= Validator::ALIGNED_PARTS || element.system_value != SystemValue::None;
        let namesake =
            elements[..position].iter().position(|it| shares_name && it.name == element.name).unwrap_or(position);
        let lane = element.start.map_or(0, |start| start.lane);
        let (lanes, used) = (element.mask() << lane, element.used << lane);
        let usage = match (description.writes(signature), description.validator >= Validator::SPLIT_REFLECTION) {
            (true, true) => !used & ALL_LANES,
            (true, false) => !lanes,
            (false, true) => used,
            (false, false) => 0,
        };
        for (row, &index) in (0..).zip(&element.indexes) {
            let register = element.start.map(|start| u32::from(start.row) + row);
            let number = number(element.system_value, row, description.properties.tessellation.domain);
            rows.push(Row { element, index, register, number, lanes, usage, namesake });
        }
    }
    sort(&mut rows, &|row| (row.element.stream, row.register.unwrap_or(u32::MAX), row.namesake));
    rows
}

fn number(value: SystemValue, row: u32, domain: Domain) -> u32 {
    match value {
        SystemValue::TessFactor | SystemValue::InsideTessFactor => SignatureValue::of(value, row, domain).number(),
        _ => Semantic::of(value).number,
    }
}

pub fn write(out: &mut Block<'_>, description: &Description, signature: Signature) {
    let (rows, elements) = (rows(description, signature), description.signature(signature));
    out.words(&[rows.len() as u32, HEADER_BYTES]);
    out.reserve(ROW_BYTES * rows.len() as u32);
    let mut names = SmallVec::<[u32; 16]>::from_elem(0, elements.len());
    rows.iter().for_each(|row| names[row.namesake] = 1);
    for (name, element) in names.iter_mut().zip(elements).filter(|(name, _)| **name != 0) {
        *name = out.text(&element.name);
    }
    if description.validator >= Validator::ALIGNED_PARTS {
        out.pad_with_zeros();
    }
    for (position, row) in (0..).zip(&rows) {
        let ty = description.listed_type(row.element);
        let words = [
            row.element.stream.into(),
            names[row.namesake],
            row.index,
            row.number,
            ty.map_or(0, ComponentType::number),
            row.register.unwrap_or(u32::MAX),
            u32::from_le_bytes([row.lanes, row.usage, 0, 0]),
            ty.map_or(0, |_| row.element.component.precision(description.flags.is_native()).number()),
        ];
        out.set(HEADER_BYTES + ROW_BYTES * position, &words);
    }
}
