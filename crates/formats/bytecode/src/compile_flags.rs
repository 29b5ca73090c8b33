//! The `D3DCOMPILE_*` flags, which callers pass and reflection data records.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct CompileFlags: u32 {
        const DEBUG = 0x1;
        const SKIP_VALIDATION = 0x2;
        const SKIP_OPTIMIZATION = 0x4;
        const ROW_MAJOR = 0x8;
        const COLUMN_MAJOR = 0x10;
        const PARTIAL_PRECISION = 0x20;
        const NO_PRESHADER = 0x100;
        const AVOID_FLOW_CONTROL = 0x200;
        const PREFER_FLOW_CONTROL = 0x400;
        const STRICTNESS = 0x800;
        const BACKWARDS_COMPATIBILITY = 0x1000;
        const IEEE_STRICTNESS = 0x2000;
        const LEVEL_0 = 0x4000;
        const LEVEL_3 = 0x8000;
        /// Level 1 has neither bit.
        const LEVEL_2 = Self::LEVEL_0.bits() | Self::LEVEL_3.bits();
        const WARNINGS_ARE_ERRORS = 0x4_0000;
        const RESOURCES_MAY_ALIAS = 0x8_0000;
        const UNBOUNDED_DESCRIPTOR_TABLES = 0x10_0000;
        const ALL_RESOURCES_BOUND = 0x20_0000;
    }
}
