//! What the elaborator is given.

use hlslc_base::intern::Interner;
use hlslc_ir::Rules;
use hlslc_sema::tree::{Entry, Program};
use hlslc_target::Target;

/// A checked file, and the entry point in it.
#[derive(Clone, Copy)]
pub struct Checked<'a> {
    pub program: &'a Program,
    pub names: &'a Interner,
    pub entry: &'a Entry,
}

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub target: &'a Target,
    /// Code that mentions `precise` gets [`Rules::Exact`] whatever this says.
    pub rules: Rules,
    /// Accept valid code that fxc refuses.
    pub relaxed: bool,
    /// False under `/Od`: a loop unrolls only where that is asked for or needed.
    pub optimise: bool,
    /// `/Gfa`: a loop unrolls wherever its trips are known, though that be larger.
    pub avoid_loops: bool,
    /// `/Gec`: the old semantics are system values.
    pub backwards_compatible: bool,
    /// Describe the layouts of the buffers that the code does not touch too.
    pub describes_unused_buffers: bool,
    /// An assignment evaluates its value before its place, and `a[i]` evaluates `a` first. fxc has both the other way.
    pub orders_as_dxc: bool,
    /// What a function leaves unset of an `out` parameter keeps its value in a local argument, as with DXC's SPIR-V.
    pub outputs_keep_values: bool,
}
