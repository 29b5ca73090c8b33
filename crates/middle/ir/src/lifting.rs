//! What a lifter, which makes a module of compiled code, can be asked for.

use hlslc_interface::{ComponentType, Interface, Varying, VaryingId};

use crate::function::Rules;

/// The semantic of the output that [`Purpose::Counting`] adds.
pub const EXECUTED: &str = "$Executed";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A back end will compile the module, so the builder simplifies it by the exact rules.
    Translation,
    /// The module will be run to judge a compiler, so the builder rewrites nothing.
    Checking,
    /// As for checking, and each body writes how many bytecode instructions it executed to the output [`EXECUTED`].
    Counting,
}

impl Purpose {
    pub fn rules(self) -> Rules {
        if self == Self::Translation { Rules::Exact } else { Rules::Verbatim }
    }

    pub fn add_output(self, interface: &mut Interface) -> Option<VaryingId> {
        let row = || Varying::new(EXECUTED, 0, ComponentType::Uint, 1);
        if self == Self::Counting { Some(interface.outputs.push(row())) } else { None }
    }
}
