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

/// No walk starts once those of the compilation have taken this many steps together. The steps include the later
/// stages' work on what a walk makes, and an effect's shaders share them.
pub const COMPILATION_FUEL: u64 = 1 << 27;

/// How often a walk of one shader may start. Each attempt meets all the needs that the earlier ones found.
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

/// How many steps the checker may spend on work that multiplies: an argument against an overload's parameter, a static
/// written under a loop's calls, a byte of inherited fields, a sixteenth of a token of a template's instance.
pub const CHECKER_FUEL: usize = 1 << 26;

/// How many instances of function templates may each be needed by the one before.
pub const INSTANCE_CHAIN: u32 = 256;
/// How deeply instances of the other templates may nest. Each counts as four, and the expressions and types on the way
/// from one to the next count too.
pub const INSTANCE_NESTING: u32 = 640;
/// How many different `using namespace` directives may be in force or in namespaces.
pub const USING_DIRECTIVES: usize = 1024;
/// How many uniforms and resources a file may declare, counting each member of their structs at any depth.
pub const UNIFORM_MEMBERS: u64 = 1 << 18;

/// How many scalars and objects the globals of an effect may hold. Its file has room for each.
pub const EFFECT_COMPONENTS: u64 = 1 << 22;

/// How many scalar instructions a Direct3D 9 program may have. Its back end tries a function several ways, as many as
/// handle this many instructions together.
pub const DIRECT3D9_SIZE: usize = 1 << 18;
