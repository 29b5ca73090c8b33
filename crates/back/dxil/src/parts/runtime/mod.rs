//! `RDAT`, from which Direct3D learns the resources and the functions of a library. It is tables of records, which
//! refer to texts and to lists of words. Each text, list and record is stored once, in the order of first use.

mod kinds;
mod read;
mod write;

pub use self::read::{Function, Runtime};
pub use self::write::write;
