//! The structured SSA form of hlslc, with its simplifying builder.
