//! Which of the suite's two APIs a test is run as.

use crate::dxc::Dxc;
use crate::route::Dxil;

#[derive(Clone, Copy)]
pub enum Toolchain<'a> {
    /// The compiler writes SPIR-V, and resources go by their bindings.
    Vulkan(&'a Dxc),
    /// It writes DXIL, and they go by their registers.
    DirectX(&'a Dxil),
}

impl Toolchain<'_> {
    /// As conditions and descriptions spell it.
    pub(crate) fn api(self) -> &'static str {
        match self {
            Self::Vulkan(_) => "Vulkan",
            Self::DirectX(_) => "DirectX",
        }
    }
}
