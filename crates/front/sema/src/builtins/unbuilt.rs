//! The types and functions of DXC's that hlslc does not have yet.

#[rustfmt::skip]
const NAMES: &[&str] = &[
    // Work graphs
    "DispatchNodeInputRecord", "RWDispatchNodeInputRecord", "GroupNodeInputRecords", "RWGroupNodeInputRecords",
    "ThreadNodeInputRecord", "RWThreadNodeInputRecord", "EmptyNodeInput", "NodeOutput", "NodeOutputArray",
    "EmptyNodeOutput", "EmptyNodeOutputArray", "GroupNodeOutputRecords", "ThreadNodeOutputRecords",
    "GetRemainingRecursionLevels",
    // Buffer pointers and inline SPIR-V, in the namespace `vk`
    "BufferPointer", "static_pointer_cast", "reinterpret_pointer_cast", "SpirvType", "SpirvOpaqueType", "Literal",
    "integral_constant", "ext_type", "ext_result_id", "ext_execution_mode", "ext_execution_mode_id",
];

pub fn is_unbuilt(name: &str) -> bool {
    NAMES.contains(&name)
}

/// Whether an attribute of `vk` is one of inline SPIR-V, or of buffer pointers.
pub fn is_unbuilt_attribute(name: &str) -> bool {
    ["ext_", "aliased_pointer"].iter().any(|start| name.starts_with(start)) || name == "spvexecutionmode"
}
