//! The container that a Direct3D shader comes in from model 4 on, and the chunks that do not depend on the form of its
//! code: signatures and root signatures.

mod bytes;
mod checksum;
mod container;
pub mod parts;
pub mod root_signature;
pub mod signature;

pub use bytes::{Block, Cursor, ReadError, Result, halves, known, pair, present, require};
pub use checksum::md5;
pub use container::{Chunk, Container, ContainerWriter, Tag, is_dxil};
