//! The IR: scalar SSA values in structured regions.
//!
//! A [`Function`] is one flat list of [`Instruction`]s. Each is named by its position, a [`Value`], and has at most
//! one result. Markers in the list bracket the constructs:
//!
//! ```text
//! if c        switch x      loop                scope
//!   ...       case 1, 2       p = param a, ...    ...
//! else          ...           ...               end
//!   ...       case default  end
//! end           ...
//!             end
//! ```
//!
//! - **Every region ends in a jump**, or in a construct that nothing exits. `exit` leaves any construct around it, and
//!   falling out of an arm is an `exit` too. `continue` starts a loop's next trip and `return` ends the shader.
//! - **Jumps carry values.** The `phi`s after an `end` have one operand for each `exit` of that construct, in order.
//!   A `param` has its first value and then one operand for each `continue`.
//! - **A value is visible only later in its own region, and in regions nested there.** Dominance and loop-closed form
//!   follow. The exception is a *free* value, which costs no instruction and is visible from then on: a constant, or
//!   an input, uniform or object at a constant index.
//! - **A resource is a value** of [`Type::Object`]. After optimisation each use must name an [`Op::Object`] directly.
//! - **The lanes of a wave that enter a construct together meet again** after its `end`, and at the start of each trip.
//!   A [convergent](Op::is_convergent) operation sees just those lanes, so it never moves, and no path that has one is
//!   copied. A loop's *continuing* region, which holds its step, is what follows a scope around the rest of the trip.
//! - One row of a table says all about an [`Op`]: its types, its payload, its properties, its cost and what it needs.
//! - Signedness is on the opcode, and nothing converts a type unasked.
//!
//! Nothing is edited in place. A function is made once, by a [`Builder`] that folds, simplifies and numbers values as
//! it goes; [`Slots`] adds variables on top of that and makes the `phi`s and `param`s. Dead instructions stay in the
//! list, and [`Liveness`] says which they are.

mod analysis;
mod build;
pub mod evaluate;
mod function;
pub mod interpret;
mod lifting;
mod op;
mod pass_through;
mod text;
mod types;
mod verify;

pub use analysis::{Liveness, Range, check_carries, find_usage, touched_rows};
pub use build::{Address, ArrayCell, Branch, Builder, Label, Slot, Slots};
pub use function::{
    Access, Array, ArrayId, AtomicOp, Barrier, Body, Contents, Function, Group, Hint, InstanceField, Instruction,
    LoopSite, Marks, Message, MessageId, Module, Origin, Payload, PayloadKind, Phase, Region, Rules, Shared, SharedId,
    Storage, Value, VaryingComponent,
};
pub use lifting::{EXECUTED, Purpose};
pub use op::{
    ControlOp, ConvertOp, DeviceOp, FETCH_COST, Family, FetchOp, FloatOp, IntegerOp, LinkOp, LoadOp, MeshOp, MoveOp,
    NameOp, Op, QueryOp, SearchOp, WaveOp, WriteOp,
};
pub use text::{parse, parse_module};
pub use types::Type;
pub use verify::verify;
