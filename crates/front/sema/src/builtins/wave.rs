//! The intrinsic functions that work across the lanes of a wave or a quad.

use self::Wave as W;
use super::intrinsic::Domain::{Everything, Numbers, Unsigned, Widths};
use super::intrinsic::Gives::{Fixed, Same, Shaped};
use super::intrinsic::{Domain, Form, Gives, Intrinsic, IntrinsicRow, function, rows};
use super::need::ANY;
use super::need::Need::Waves;
use crate::constant::fold::Fold::Never;
use crate::types::{ScalarType, TypeId};

/// Each works on the components of its first argument apart, but for `Match`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wave {
    LaneIndex,
    LaneCount,
    IsFirstLane,
    IsHelperLane,
    AnyTrue,
    AllTrue,
    AllEqual,
    Ballot,
    Match,
    CountBits(Among),
    Combine(Among, Combiner),
    ReadFirst,
    /// `(value, lane)`
    Read,
    /// `(value, lane of the quad)`
    QuadRead,
    /// With the bits in which the other lane's index differs.
    QuadAcross(u8),
    QuadAny,
    QuadAll,
}

/// The lanes whose values count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Among {
    Active,
    /// The active ones before this one.
    Prefix,
    /// Those of the prefix that the second argument, a `uint4`, has a bit for.
    MaskedPrefix,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combiner {
    Sum,
    Product,
    Min,
    Max,
    And,
    Or,
    Xor,
}

const BOOL: TypeId = TypeId::BOOL;
const UINT: TypeId = TypeId::UINT;
const BALLOT: TypeId = TypeId::vector(ScalarType::Uint, 4);

const fn value(domain: Domain, rest: &'static [TypeId], gives: Gives) -> Form {
    Form::Leading { domain, rest, gives }
}

const fn active(combiner: Combiner) -> Intrinsic {
    Intrinsic::Wave(Wave::Combine(Among::Active, combiner))
}

const fn prefix(combiner: Combiner) -> Intrinsic {
    Intrinsic::Wave(Wave::Combine(Among::Prefix, combiner))
}

const fn masked(combiner: Combiner) -> Intrinsic {
    Intrinsic::Wave(Wave::Combine(Among::MaskedPrefix, combiner))
}

const fn count(among: Among) -> Intrinsic {
    Intrinsic::Wave(Wave::CountBits(among))
}

rows!(of_waves {
    "IsHelperLane" Wave(W::IsHelperLane), function(&[], BOOL), ANY, Never;
    "WaveGetLaneIndex" Wave(W::LaneIndex), function(&[], UINT), Waves, Never;
    "WaveGetLaneCount" Wave(W::LaneCount), function(&[], UINT), Waves, Never;
    "WaveIsFirstLane" Wave(W::IsFirstLane), function(&[], BOOL), Waves, Never;
    "WaveActiveAnyTrue" Wave(W::AnyTrue), function(&[BOOL], BOOL), Waves, Never;
    "WaveActiveAllTrue" Wave(W::AllTrue), function(&[BOOL], BOOL), Waves, Never;
    "WaveActiveAllEqual" Wave(W::AllEqual), value(Everything, &[], Shaped(ScalarType::Bool)), Waves, Never;
    "WaveActiveBallot" Wave(W::Ballot), function(&[BOOL], BALLOT), Waves, Never;
    "WaveMatch" Wave(W::Match), value(Numbers, &[], Fixed(BALLOT)), Waves, Never;
    "WaveReadLaneFirst" Wave(W::ReadFirst), value(Everything, &[], Same), Waves, Never;
    "WaveReadLaneAt" Wave(W::Read), value(Everything, &[UINT], Same), Waves, Never;

    "WaveActiveCountBits" count(Among::Active), function(&[BOOL], UINT), Waves, Never;
    "WaveActiveSum" active(Combiner::Sum), value(Numbers, &[], Same), Waves, Never;
    "WaveActiveProduct" active(Combiner::Product), value(Numbers, &[], Same), Waves, Never;
    "WaveActiveMin" active(Combiner::Min), value(Numbers, &[], Same), Waves, Never;
    "WaveActiveMax" active(Combiner::Max), value(Numbers, &[], Same), Waves, Never;
    "WaveActiveBitAnd" active(Combiner::And), value(Unsigned, &[], Same), Waves, Never;
    "WaveActiveBitOr" active(Combiner::Or), value(Unsigned, &[], Same), Waves, Never;
    "WaveActiveBitXor" active(Combiner::Xor), value(Unsigned, &[], Same), Waves, Never;

    "WavePrefixCountBits" count(Among::Prefix), function(&[BOOL], UINT), Waves, Never;
    "WavePrefixSum" prefix(Combiner::Sum), value(Numbers, &[], Same), Waves, Never;
    "WavePrefixProduct" prefix(Combiner::Product), value(Numbers, &[], Same), Waves, Never;

    "WaveMultiPrefixCountBits" count(Among::MaskedPrefix), function(&[BOOL, BALLOT], UINT), Waves, Never;
    "WaveMultiPrefixSum" masked(Combiner::Sum), value(Numbers, &[BALLOT], Same), Waves, Never;
    "WaveMultiPrefixProduct" masked(Combiner::Product), value(Numbers, &[BALLOT], Same), Waves, Never;
    "WaveMultiPrefixBitAnd" masked(Combiner::And), value(Widths, &[BALLOT], Same), Waves, Never;
    "WaveMultiPrefixBitOr" masked(Combiner::Or), value(Widths, &[BALLOT], Same), Waves, Never;
    "WaveMultiPrefixBitXor" masked(Combiner::Xor), value(Widths, &[BALLOT], Same), Waves, Never;

    "QuadReadLaneAt" Wave(W::QuadRead), value(Numbers, &[UINT], Same), Waves, Never;
    "QuadReadAcrossX" Wave(W::QuadAcross(1)), value(Numbers, &[], Same), Waves, Never;
    "QuadReadAcrossY" Wave(W::QuadAcross(2)), value(Numbers, &[], Same), Waves, Never;
    "QuadReadAcrossDiagonal" Wave(W::QuadAcross(3)), value(Numbers, &[], Same), Waves, Never;
    "QuadAny" Wave(W::QuadAny), function(&[BOOL], BOOL), Waves, Never;
    "QuadAll" Wave(W::QuadAll), function(&[BOOL], BOOL), Waves, Never;
});
