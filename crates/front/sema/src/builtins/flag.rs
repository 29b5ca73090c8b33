//! The constants that DXC declares for `Barrier`, and the names of its that hlslc does not have yet.

pub const UAV_MEMORY: u32 = 1;
pub const GROUP_SHARED_MEMORY: u32 = 2;
pub const ALL_MEMORY: u32 = 0xf;
pub const GROUP_SYNC: u32 = 1;
pub const GROUP_SCOPE: u32 = 2;
pub const DEVICE_SCOPE: u32 = 4;

pub(crate) fn named(name: &str) -> Option<u32> {
    Some(match name {
        "UAV_MEMORY" => UAV_MEMORY,
        "GROUP_SHARED_MEMORY" => GROUP_SHARED_MEMORY,
        "NODE_INPUT_MEMORY" => 4,
        "NODE_OUTPUT_MEMORY" => 8,
        "ALL_MEMORY" => ALL_MEMORY,
        "GROUP_SYNC" => GROUP_SYNC,
        "GROUP_SCOPE" => GROUP_SCOPE,
        "DEVICE_SCOPE" => DEVICE_SCOPE,
        _ => return None,
    })
}

/// Whether a name is one of those for rays, meshes or sampler feedback.
pub(crate) fn is_unbuilt(name: &str) -> bool {
    const STARTS: [&str; 10] = [
        "RayQuery",
        "RayDesc",
        "RaytracingAccelerationStructure",
        "RAY_FLAG",
        "TraceRay",
        "SetMeshOutputCounts",
        "COMMITTED_",
        "CANDIDATE_",
        "FeedbackTexture2D",
        "SAMPLER_FEEDBACK_",
    ];
    STARTS.iter().any(|start| name.starts_with(start))
}
