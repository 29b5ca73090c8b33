//! Gives the elements of a signature their rows and lanes, just as DXC does, so that a stage of ours links to one of its.

use std::cmp::Reverse;

use hlslc_interface::{Interpolation, SystemValue, Varying};
use hlslc_target::Stage;
use smallvec::SmallVec;

use crate::description::{Element, LANES, ROWS, Start};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The inputs of a vertex shader share no row.
    RowByRow,
    /// A render target has the row of its number.
    Targets,
    /// Each goes to the first place that fits it, so that what follows an element does not move it.
    Stable,
    /// The largest go first.
    Tight,
}

/// Whether a row of a signature takes a place.
pub fn is_packed(row: &Varying) -> bool {
    !row.is_special() && row.system_value != SystemValue::SampleIndex
}

/// Places the elements that have a start, in each stream. It fails with the position of one that does not fit.
pub fn pack(elements: &mut [Element], order: Order, stage: Stage, is_native: bool) -> Result<(), usize> {
    let mut first = 0;
    for stream in elements.chunk_by_mut(|a, b| a.stream == b.stream) {
        let packed = stream.iter().enumerate().filter(|(_, element)| element.start.is_some());
        let pieces: SmallVec<[_; 16]> =
            packed.map(|(position, element)| Piece::of(element, position, stage, is_native)).collect();
        let mut packer = Packer { grid: Grid::new(), elements: stream };
        let outcome = match order {
            Order::RowByRow | Order::Targets => packer.row_by_row(&pieces, order),
            Order::Stable => packer.stable(&pieces),
            Order::Tight => packer.tight(pieces),
        };
        outcome.map_err(|position| first + position)?;
        first += stream.len();
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Data,
    Interpreted,
    Factor,
    Distance,
    /// The pipeline may make it, where the stage before does not.
    Generated,
}

impl Role {
    /// No lane has a higher rank than one to its right.
    fn rank(self) -> u8 {
        match self {
            Self::Data => 0,
            Self::Interpreted | Self::Factor | Self::Distance => 1,
            Self::Generated => 2,
        }
    }

    fn can_be_indexed(self) -> bool {
        !matches!(self, Self::Interpreted | Self::Generated)
    }
}

#[derive(Clone, Copy, Debug)]
struct Piece {
    /// That of its element.
    position: usize,
    role: Role,
    rows: usize,
    columns: usize,
    /// Pieces share a row only if these are equal: the interpolation, and whether it has 16 bits.
    format: (Option<Interpolation>, bool),
}

impl Piece {
    fn of(element: &Element, position: usize, stage: Stage, is_native: bool) -> Self {
        let role = match element.system_value {
            SystemValue::None => Role::Data,
            SystemValue::TessFactor | SystemValue::InsideTessFactor => Role::Factor,
            SystemValue::ClipDistance | SystemValue::CullDistance => Role::Distance,
            SystemValue::PrimitiveId | SystemValue::IsFrontFace if stage != Stage::Mesh => Role::Generated,
            _ => Role::Interpreted,
        };
        let format = (element.interpolation, is_native && element.component.bits() == 16);
        Self { position, role, rows: element.indexes.len(), columns: element.columns.into(), format }
    }

    /// A bit for whether one of its rows has another above it, and one for below.
    fn links(self, row: usize) -> u8 {
        u8::from(row > 0) | u8::from(row + 1 < self.rows) << 1
    }

    /// Factors that are an array keep to the last lane, which leaves the most room beside them.
    fn first_lane(self) -> usize {
        if self.role == Role::Factor && self.rows > 1 { LANES as usize - 1 } else { 0 }
    }
}

#[derive(Clone, Copy, Default)]
struct Row {
    /// The rank of what each lane holds.
    lanes: [Option<u8>; LANES as usize],
    format: Option<(Option<Interpolation>, bool)>,
    /// Those of all its pieces.
    links: u8,
    /// It holds a system value, and so can gain no link.
    is_closed: bool,
}

impl Row {
    fn takes(&self, piece: Piece, links: u8, lane: usize) -> bool {
        let (left, own, right) =
            (&self.lanes[..lane], &self.lanes[lane..][..piece.columns], &self.lanes[lane + piece.columns..]);
        let is_linked_well = (self.links == 0 || piece.role.can_be_indexed())
            && (!self.is_closed || links & !self.links == 0)
            && (piece.role != Role::Factor || self.links & !links == 0);
        own.iter().all(Option::is_none)
            && is_linked_well
            && self.format.is_none_or(|format| format == piece.format)
            && left.iter().flatten().all(|&rank| rank <= piece.role.rank())
            && right.iter().flatten().all(|&rank| rank >= piece.role.rank())
    }
}

/// A row and a lane.
type Place = (usize, usize);

struct Grid<const N: usize>([Row; N]);

/// Clip and cull distances must keep to two rows, so they are packed among themselves first.
type Distances = Grid<2>;

impl<const N: usize> Grid<N> {
    fn new() -> Self {
        Self([Row::default(); N])
    }

    /// Puts a piece in the first place that fits it, from a row on.
    fn add(&mut self, piece: Piece, first_row: usize) -> Result<Place, usize> {
        let lanes = piece.first_lane()..(LANES as usize + 1).saturating_sub(piece.columns);
        let mut places =
            (first_row..(N + 1).saturating_sub(piece.rows)).flat_map(|row| lanes.clone().map(move |lane| (row, lane)));
        let fits =
            |&(row, lane): &Place| (0..piece.rows).all(|at| self.0[row + at].takes(piece, piece.links(at), lane));
        let (row, lane) = places.find(fits).ok_or(piece.position)?;
        for (at, row) in self.0[row..][..piece.rows].iter_mut().enumerate() {
            row.lanes[lane..][..piece.columns].fill(Some(piece.role.rank()));
            (row.format, row.links) = (Some(piece.format), row.links | piece.links(at));
            row.is_closed |= !matches!(piece.role, Role::Data | Role::Distance);
        }
        Ok((row, lane))
    }
}

struct Packer<'a> {
    grid: Grid<{ ROWS as usize }>,
    elements: &'a mut [Element],
}

impl Packer<'_> {
    fn set(&mut self, piece: Piece, (row, lane): Place) {
        self.elements[piece.position].start = Some(Start { row: row as u8, lane: lane as u8 });
    }

    fn add(&mut self, piece: Piece) -> Result<(), usize> {
        self.grid.add(piece, 0).map(|place| self.set(piece, place))
    }

    fn row_by_row(&mut self, pieces: &[Piece], order: Order) -> Result<(), usize> {
        let mut next = 0;
        for &piece in pieces {
            let row = if order == Order::Targets { self.elements[piece.position].indexes[0] as usize } else { next };
            next = row + piece.rows;
            if next > ROWS as usize {
                return Err(piece.position);
            }
            self.set(piece, (row, 0));
        }
        Ok(())
    }

    /// Each row of distances takes a whole row of the signature, when the first of them needs it.
    fn stable(&mut self, pieces: &[Piece]) -> Result<(), usize> {
        let (mut distances, mut rows) = (Distances::new(), SmallVec::<[usize; 2]>::new());
        for &piece in pieces {
            if piece.role != Role::Distance {
                self.add(piece)?;
                continue;
            }
            let (row, lane) = distances.add(piece, 0)?;
            let missing = (row + piece.rows).saturating_sub(rows.len());
            if missing > 0 {
                let first_row = if piece.rows > 1 { rows.first().map_or(0, |first| first + 1) } else { 0 };
                let (start, _) = self.grid.add(Piece { rows: missing, columns: LANES as usize, ..piece }, first_row)?;
                rows.extend(start..start + missing);
            }
            if piece.rows > 1 && rows[1] != rows[0] + 1 {
                return Err(piece.position);
            }
            self.set(piece, (rows[row], lane));
        }
        Ok(())
    }

    fn tight(&mut self, mut pieces: SmallVec<[Piece; 16]>) -> Result<(), usize> {
        let turn = |piece: &Piece| match piece.role {
            Role::Data | Role::Interpreted if piece.columns == LANES as usize => 0,
            Role::Factor if piece.rows > 1 => 1,
            Role::Data => 2,
            Role::Interpreted | Role::Factor => 3,
            Role::Distance => 4,
            Role::Generated => 5,
        };
        pieces.sort_by_key(|piece| (turn(piece), piece.format.0, Reverse(piece.rows), Reverse(piece.columns)));
        for alike in pieces.chunk_by(|a, b| a.role == b.role) {
            match alike[0].role {
                Role::Distance => self.tight_distances(alike)?,
                _ => alike.iter().try_for_each(|&piece| self.add(piece))?,
            }
        }
        Ok(())
    }

    /// The distances of each of their two rows move as one. If one is an array, both rows do.
    fn tight_distances(&mut self, pieces: &[Piece]) -> Result<(), usize> {
        let mut distances = Distances::new();
        let placed: SmallVec<[_; 8]> =
            pieces.iter().map(|&it| Ok((it, distances.add(it, 0)?))).collect::<Result<_, usize>>()?;
        let rows = pieces.iter().map(|piece| piece.rows).max().unwrap_or(1);
        for first in (0..2).step_by(rows) {
            let together = || placed.iter().filter(|(_, (row, _))| (first..first + rows).contains(row));
            let Some(&(leader, _)) = together().next() else { continue };
            let columns = together().map(|(piece, (_, lane))| lane + piece.columns).max().unwrap_or(0);
            let start = self.grid.add(Piece { rows, columns, ..leader }, 0)?;
            together().for_each(|&(piece, (row, lane))| self.set(piece, (start.0 + row - first, start.1 + lane)));
        }
        Ok(())
    }
}
