//! What HLSL has before any declaration, as tables: intrinsics, the methods of objects, attributes and modifiers.
//! Where not every profile has a row, it says what it [needs](need::Need).

pub mod attribute;
mod dxc;
pub mod flag;
pub mod intrinsic;
pub mod method;
pub mod modifier;
pub mod need;
mod ray;
pub mod search;
pub(crate) mod unbuilt;
pub mod wave;
