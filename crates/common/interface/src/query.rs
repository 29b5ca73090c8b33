//! What a ray query can be asked.

/// About its ray, or about one of its two hits: the candidate, or the one that is committed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum QueryValue {
    Flags,
    WorldOrigin,
    WorldDirection,
    TMin,
    /// `CandidateType` or `CommittedStatus`.
    Kind,
    T,
    /// Of a candidate that is procedural.
    IsNonOpaque,
    IsFrontFace,
    Barycentrics,
    InstanceIndex,
    InstanceId,
    /// What the instance adds to the index of a hit group.
    Contribution,
    GeometryIndex,
    PrimitiveIndex,
    ObjectOrigin,
    ObjectDirection,
    /// This and the next have three rows of four components.
    ObjectToWorld,
    WorldToObject,
}

impl QueryValue {
    #[rustfmt::skip]
    pub const ALL: [Self; 18] = [
        Self::Flags, Self::WorldOrigin, Self::WorldDirection, Self::TMin, Self::Kind, Self::T, Self::IsNonOpaque,
        Self::IsFrontFace, Self::Barycentrics, Self::InstanceIndex, Self::InstanceId, Self::Contribution,
        Self::GeometryIndex, Self::PrimitiveIndex, Self::ObjectOrigin, Self::ObjectDirection, Self::ObjectToWorld,
        Self::WorldToObject,
    ];

    pub const fn is_of_hit(self) -> bool {
        !matches!(self, Self::Flags | Self::WorldOrigin | Self::WorldDirection | Self::TMin)
    }

    pub const fn components(self) -> u32 {
        match self {
            Self::Barycentrics => 2,
            Self::WorldOrigin | Self::WorldDirection | Self::ObjectOrigin | Self::ObjectDirection => 3,
            Self::ObjectToWorld | Self::WorldToObject => 12,
            _ => 1,
        }
    }
}
