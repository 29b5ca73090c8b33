//! The opcodes. One row of [`table`] says all about each, in the terms that [`columns`] defines.

mod columns;
mod table;

pub use columns::FETCH_COST;
pub(crate) use columns::{Class, Field, Operands};
pub use table::{
    ControlOp, ConvertOp, DeviceOp, Family, FetchOp, FloatOp, IntegerOp, LinkOp, LoadOp, MeshOp, MoveOp, NameOp, Op,
    QueryOp, SearchOp, WaveOp, WriteOp,
};
