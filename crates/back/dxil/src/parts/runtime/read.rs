//! Reads what the module does not say: the subobjects, and what each function uses.

use hlslc_base::Location;
use hlslc_container::{Cursor, Result, present, require};
use hlslc_interface::{Subobject, SubobjectKind};

use super::kinds::{
    BYTES, FUNCTIONS, LISTS, NEEDS_GROUP, NONE, RESOURCES, SUBOBJECT_KINDS, SUBOBJECTS, TAKES_DERIVATIVES, TEXTS,
};
use crate::description::{CLASSES, Description};

/// Records can share a long text or list, so this bounds how far a small part can swell.
const MOST_BYTES: usize = 1 << 26;

#[derive(Default)]
pub struct Runtime {
    pub functions: Vec<Function>,
    /// A root signature has its bytes beside it, and no source.
    pub subobjects: Vec<(Subobject, Vec<u8>)>,
}

pub struct Function {
    pub symbol: String,
    /// The number of its stage.
    pub stage: u32,
    /// The bits of `SFI0`.
    pub features: u64,
    /// The positions of those that it uses.
    pub ranges: Vec<usize>,
}

struct Parts<'a> {
    all: Vec<(u32, &'a [u8])>,
    spent: usize,
}

impl<'a> Parts<'a> {
    fn part(&self, kind: u32) -> Cursor<'a> {
        Cursor::new(self.all.iter().find(|part| part.0 == kind).map_or(&[], |part| part.1), "the runtime data")
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.spent += bytes;
        require(self.spent <= MOST_BYTES, "the runtime data is too large")
    }

    fn text(&mut self, offset: u32) -> Result<String> {
        let text = self.part(TEXTS).text(offset)?;
        self.spend(text.len() + size_of::<String>()).and(Ok(text))
    }

    fn list(&mut self, start: u32) -> Result<Vec<u32>> {
        if start == NONE {
            return Ok(Vec::new());
        }
        let mut list = self.part(LISTS).at(start.saturating_mul(4))?;
        let count = list.word()?;
        self.spend(4 * count as usize)?;
        (0..count).map(|_| list.word()).collect()
    }

    /// The first words of each record.
    fn table<const N: usize>(&self, kind: u32) -> Result<Vec<[u32; N]>> {
        let mut table = self.part(kind);
        let [count, stride] = if table.is_empty() { [0, u32::MAX] } else { table.array()? };
        require(stride as usize >= 4 * N, "a record of the runtime data is too short")?;
        (0..count).map(|_| Cursor::new(table.bytes(stride)?, "a record").array()).collect()
    }

    fn subobject(&mut self, [number, name, fields @ ..]: [u32; 6]) -> Result<(Subobject, Vec<u8>)> {
        use SubobjectKind as K;
        let (mut kind, _) =
            *present(SUBOBJECT_KINDS.iter().find(|row| row.1 == number), "a subobject is of an unknown kind")?;
        let (mut numbers, mut texts, mut data) = (Vec::new(), Vec::new(), Vec::new());
        match kind {
            K::GlobalRootSignature | K::LocalRootSignature => {
                self.spend(fields[1] as usize)?;
                data.extend(self.part(BYTES).at(fields[0])?.bytes(fields[1])?);
            }
            K::Association => texts.extend([fields[0]].into_iter().chain(self.list(fields[1])?)),
            K::TriangleHitGroup => {
                kind = if fields[0] == 0 { kind } else { K::ProceduralHitGroup };
                texts.extend(&fields[1..]);
            }
            _ => numbers.extend(&fields[..2]),
        }
        let texts = texts.into_iter().map(|offset| self.text(offset)).collect::<Result<_>>()?;
        Ok((Subobject { name: self.text(name)?, kind, numbers, texts, location: Location::NONE }, data))
    }
}

impl Runtime {
    /// `whole` is the description of the library.
    pub fn read(bytes: &[u8], whole: &Description) -> Result<Self> {
        const MOST_PARTS: u32 = 64;
        let mut header = Cursor::new(bytes, "the runtime data");
        let [_version, count] = header.array()?;
        let part = |_| {
            let offset = header.word()?;
            let mut part = header.at(offset)?;
            let [kind, size] = part.array()?;
            Ok((kind, part.bytes(size)?))
        };
        let mut parts = Parts { all: (0..count.min(MOST_PARTS)).map(part).collect::<Result<_>>()?, spent: 0 };
        let position = |[class, _, id]: [u32; 3]| whole.find_range(*CLASSES.get(class as usize)?, id);
        let positions: Vec<_> = parts.table(RESOURCES)?.into_iter().map(position).collect();
        let mut runtime = Self::default();
        for [symbol, _, resources, _, stage, _, _, low, high] in parts.table(FUNCTIONS)? {
            let range =
                |row: u32| present(positions.get(row as usize).copied().flatten(), "a function uses no known resource");
            let ranges = parts.list(resources)?.into_iter().map(range).collect::<Result<_>>()?;
            let features = (u64::from(high) << u32::BITS | u64::from(low)) & !(TAKES_DERIVATIVES | NEEDS_GROUP);
            runtime.functions.push(Function { symbol: parts.text(symbol)?, stage, features, ranges });
        }
        runtime.subobjects =
            parts.table(SUBOBJECTS)?.into_iter().map(|it| parts.subobject(it)).collect::<Result<_>>()?;
        Ok(runtime)
    }
}
