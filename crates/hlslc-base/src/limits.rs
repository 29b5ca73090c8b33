//! The bounds that keep every stage finite and inside a 1 MiB stack. Passing one is a diagnostic.

/// How deeply expressions, statements, initializer braces and types may nest. Operator chains and `else if` chains
/// are flat.
pub const NESTING: usize = 200;

/// How deeply `#include`s may nest.
pub const INCLUDE_DEPTH: usize = 64;

/// How many scalars one type may hold.
pub const TYPE_COMPONENTS: u32 = 1 << 22;

/// How many bytes of source one compilation may hold. A guarded header counts once.
pub const SOURCE_BYTES: usize = 1 << 27;

/// How many bytes one compilation may ask of its include handler, counting each inclusion of a file.
pub const INCLUDED_BYTES: u64 = 1 << 32;

/// How many `#include`s one compilation may follow.
pub const INCLUDES: usize = 1 << 16;

/// How many tokens the preprocessed source may have.
pub const TOKENS: usize = 1 << 22;

/// How many tokens all directives and macro expansions together may handle.
pub const MACRO_TOKENS: usize = 1 << 23;

/// How many steps the elaborator may take in one walk: a step for each node visited and each component moved.
pub const ELABORATION_FUEL: u32 = 1 << 24;

/// No walk starts again once the walks so far have taken this many steps together.
pub const RETRY_FUEL: u32 = 3 * ELABORATION_FUEL;

/// How often a walk may start. Each attempt meets all the needs that the earlier ones found.
pub const MOST_ATTEMPTS: u32 = 32;

/// How deeply calls, statements and expressions may nest together once calls are inlined.
pub const ELABORATION_DEPTH: u32 = 640;

/// How many scalar instructions and constants one walk may make.
pub const ELABORATED_SIZE: usize = 1 << 20;

/// How many values the jumps of one walk may carry: each jump carries the scalars that have changed on its way.
pub const ELABORATED_CARRIES: usize = 1 << 24;

/// How many of those may be live, counting each once for every construct that its jump leaves.
pub const LIVE_CARRIES: usize = 3 << 20;

/// How many live scalars all branches, cases and jumps of Direct3D code may have together.
pub const LIVE_ACROSS_FLOW: usize = 1 << 28;

/// Into how many stretches of code the lives of those scalars may fall.
pub const LIFE_INTERVALS: usize = 1 << 23;
