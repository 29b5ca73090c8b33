//! The elaborator of hlslc: typed tree to IR.
