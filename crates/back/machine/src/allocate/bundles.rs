//! Virtual registers: sets of scalars that share one, and when each of its lanes is taken.

use hlslc_base::define_id;
use hlslc_base::id::IdVec;
use hlslc_base::lanes::Lane;
use smallvec::SmallVec;

use super::lives::{Interval, Lives};
use crate::code::{Code, Kind, WIDTH};
use crate::machine::{Machine, ScalarId};

define_id! {
    pub(super) struct BundleId;
}

/// Disjoint intervals, in order.
#[derive(Clone, Default)]
pub(super) struct Timeline(SmallVec<[Interval; 2]>);

impl Timeline {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn hull(&self) -> Option<Interval> {
        Some(Interval { start: self.0.first()?.start, end: self.0.last()?.end })
    }

    fn position(&self, interval: Interval) -> usize {
        self.0.partition_point(|taken| taken.end <= interval.start)
    }

    pub fn is_free(&self, interval: Interval) -> bool {
        self.0.get(self.position(interval)).is_none_or(|next| next.start >= interval.end)
    }

    fn is_disjoint(&self, other: &Self) -> bool {
        let (short, long) = if self.0.len() < other.0.len() { (self, other) } else { (other, self) };
        short.0.iter().all(|&interval| long.is_free(interval))
    }

    fn take(&mut self, interval: Interval) {
        let at = self.position(interval);
        match at.checked_sub(1).map(|before| &mut self.0[before]) {
            Some(before) if before.end == interval.start => before.end = interval.end,
            _ => self.0.insert(at, interval),
        }
    }
}

#[derive(Default)]
pub(super) struct Bundle {
    pub lanes: [Timeline; WIDTH],
    /// It holds a double, so its halves may change places but its lanes may not.
    pub is_rigid: bool,
    first_member: Option<ScalarId>,
    members: u32,
}

#[derive(Clone, Copy)]
struct Member {
    bundle: BundleId,
    lane: Lane,
    next: Option<ScalarId>,
}

/// For each lane of one bundle, a lane of another.
type Mapping = [Option<Lane>; WIDTH];

/// The two ways to lay a rigid bundle over another.
pub(super) const RIGID_MAPPINGS: [[Lane; WIDTH]; 2] = [Lane::ALL, [Lane::Z, Lane::W, Lane::X, Lane::Y]];

pub(super) struct Bundles {
    pub bundles: IdVec<BundleId, Bundle>,
    members: IdVec<ScalarId, Option<Member>>,
}

impl Bundles {
    pub fn new<M: Machine>(code: &Code<M>, lives: &Lives) -> Self {
        let mut bundles =
            Self { bundles: IdVec::with_capacity(code.order.len()), members: IdVec::filled(code.scalar_count, None) };
        for instruction in code.program().filter(|it| !it.is_copy()) {
            let mut results = instruction.results.clone();
            results.sort_by_key(|result| result.component);
            if instruction.target.is_none() && !results.is_empty() {
                let bundle = bundles.create(instruction.kind == Kind::Double);
                for (result, lane) in results.iter().zip(Lane::ALL) {
                    bundles.add(result.scalar, bundle, lane, lives.intervals(result.scalar));
                }
            }
            if let Some(other) = instruction.other {
                let bundle = bundles.create(false);
                bundles.add(other, bundle, Lane::X, lives.intervals(other));
            }
        }
        bundles
    }

    pub fn create(&mut self, is_rigid: bool) -> BundleId {
        self.bundles.push(Bundle { is_rigid, ..Bundle::default() })
    }

    /// Puts a scalar in a lane that is free for its life.
    pub fn add(&mut self, scalar: ScalarId, bundle: BundleId, lane: Lane, life: impl IntoIterator<Item = Interval>) {
        if self.members.len() <= scalar.index() {
            self.members.raw_mut().resize(scalar.index() + 1, None);
        }
        let joined = &mut self.bundles[bundle];
        life.into_iter().for_each(|interval| joined.lanes[lane.index()].take(interval));
        joined.members += 1;
        self.members[scalar] = Some(Member { bundle, lane, next: joined.first_member.replace(scalar) });
    }

    /// Lengthens a scalar's life by an interval, if its lane is free then.
    pub fn extend(&mut self, scalars: &[ScalarId], interval: Interval) -> bool {
        let places: SmallVec<[_; WIDTH]> = scalars.iter().map(|&scalar| self.place(scalar)).collect();
        let fits = places.iter().all(|&(bundle, lane)| self.bundles[bundle].lanes[lane.index()].is_free(interval));
        if fits {
            places.into_iter().for_each(|(bundle, lane)| self.bundles[bundle].lanes[lane.index()].take(interval));
        }
        fits
    }

    pub fn find(&self, scalar: ScalarId) -> Option<(BundleId, Lane)> {
        self.members.get(scalar)?.map(|member| (member.bundle, member.lane))
    }

    pub fn place(&self, scalar: ScalarId) -> (BundleId, Lane) {
        self.find(scalar).expect("a scalar that is read has a bundle")
    }

    pub fn bundle(&self, scalar: ScalarId) -> BundleId {
        self.place(scalar).0
    }

    /// Whether two scalars could take turns in one lane.
    pub fn can_share_lane(&self, a: ScalarId, b: ScalarId) -> bool {
        let [a, b] =
            [a, b].map(|scalar| self.place(scalar)).map(|(bundle, lane)| &self.bundles[bundle].lanes[lane.index()]);
        a.is_disjoint(b)
    }

    /// Makes one bundle of two, if their lanes can be laid over each other with each pair in one lane.
    pub fn merge(&mut self, a: BundleId, b: BundleId, pairs: &[(Lane, Lane)]) -> bool {
        let weight = |bundle: BundleId| (self.bundles[bundle].is_rigid, self.bundles[bundle].members);
        let (fixed, moving) = if weight(a) >= weight(b) { (a, b) } else { (b, a) };
        let mut wanted = Mapping::default();
        for &(in_a, in_b) in pairs {
            let (to, from) = if fixed == a { (in_a, in_b) } else { (in_b, in_a) };
            wanted[from.index()] = Some(to);
        }
        let Some(mapping) = lay_over(&self.bundles[fixed], &self.bundles[moving], wanted) else { return false };
        let moved = std::mem::take(&mut self.bundles[moving]);
        for (timeline, lane) in moved.lanes.iter().zip(mapping).filter_map(|(timeline, lane)| Some((timeline, lane?))) {
            timeline.0.iter().for_each(|&interval| self.bundles[fixed].lanes[lane.index()].take(interval));
        }
        let mut next = moved.first_member;
        while let Some((scalar, member)) = next.and_then(|scalar| Some((scalar, self.members[scalar]?))) {
            next = member.next;
            self.add(scalar, fixed, mapping[member.lane.index()].unwrap_or(member.lane), []);
        }
        true
    }
}

/// Completes `mapping` so that every taken lane of `moving` lands on a lane of `fixed` that is free at those times.
fn lay_over(fixed: &Bundle, moving: &Bundle, mut mapping: Mapping) -> Option<Mapping> {
    let fits = |from: usize, to: Lane| moving.lanes[from].is_disjoint(&fixed.lanes[to.index()]);
    if moving.is_rigid {
        let suits = |lanes: &[Lane; WIDTH]| {
            (0..WIDTH).all(|from| mapping[from].is_none_or(|to| to == lanes[from]) && fits(from, lanes[from]))
        };
        return RIGID_MAPPINGS.into_iter().find(suits).map(|lanes| lanes.map(Some));
    }
    for from in (0..WIDTH).filter(|&from| !moving.lanes[from].is_empty()) {
        if mapping[from].is_none() {
            // An empty lane first: sharing one now might block a later merge.
            let candidates = || Lane::ALL.into_iter().filter(|&to| !mapping.contains(&Some(to)));
            let empty = candidates().find(|to| fixed.lanes[to.index()].is_empty());
            mapping[from] = Some(empty.or_else(|| candidates().find(|&to| fits(from, to)))?);
        }
    }
    Some(mapping)
}
