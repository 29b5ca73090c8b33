//! The numbers of the format.

use hlslc_interface::SubobjectKind;

pub const VERSION: u32 = 0x10;
/// What stands for no list, or for no record.
pub const NONE: u32 = u32::MAX;

/// The kinds of part.
pub const TEXTS: u32 = 1;
pub const LISTS: u32 = 2;
pub const RESOURCES: u32 = 3;
pub const FUNCTIONS: u32 = 4;
pub const BYTES: u32 = 5;
pub const SUBOBJECTS: u32 = 6;
pub const ELEMENTS: u32 = 13;

/// Each kind of subobject with its number. The first field of a hit group tells its two kinds apart.
pub const SUBOBJECT_KINDS: [(SubobjectKind, u32); 9] = [
    (SubobjectKind::StateObjectConfig, 0),
    (SubobjectKind::GlobalRootSignature, 1),
    (SubobjectKind::LocalRootSignature, 2),
    (SubobjectKind::Association, 8),
    (SubobjectKind::ShaderConfig, 9),
    (SubobjectKind::PipelineConfig, 10),
    (SubobjectKind::TriangleHitGroup, 11),
    (SubobjectKind::ProceduralHitGroup, 11),
    (SubobjectKind::PipelineConfigWithFlags, 12),
];

/// Beside the features of `SFI0`.
pub const TAKES_DERIVATIVES: u64 = 1 << 40;
pub const NEEDS_GROUP: u64 = 1 << 41;
