//! The HLSL type checker of hlslc.
