//! The groups of operations that a target may lack. Each opcode of the IR says which it needs.

use bitflags::bitflags;

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Features: u8 {
        /// Integer arithmetic, beyond the sum that makes an index.
        const INTEGERS = 1;
        const DOUBLES = 1 << 1;
        /// Division, square roots, rounding and `select`, each as one operation.
        const FULL_MATH = 1 << 2;
        /// Buffers, views, writable arrays, and textures that are read or measured without a sampler.
        const MEMORY = 1 << 3;
        /// Streams, barriers, messages, and control of interpolation and derivatives.
        const SYSTEM = 1 << 4;
        /// What stands in for bools and integers where every register holds floats.
        const FLOAT_LOGIC = 1 << 5;
        /// What only the optimiser reads. No target has it.
        const UNOPTIMISED = 1 << 6;
    }
}
