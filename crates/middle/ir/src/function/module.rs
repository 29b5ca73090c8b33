//! A whole shader.

use hlslc_interface::Interface;

use super::code::Function;

#[derive(Clone, Debug)]
pub struct Module {
    pub interface: Interface,
    /// One body, or for a hull shader one for each phase, in the order that they run.
    pub bodies: Vec<Body>,
}

#[derive(Clone, Debug)]
pub struct Body {
    pub phase: Phase,
    pub function: Function,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The entry point. A hull shader runs it for each output control point.
    Main,
    /// A hull shader's patch-constant function, or a part of it that needs nothing from the other parts.
    PatchConstant,
    /// The part of a patch-constant function that reads what the other parts have written.
    Join,
}
