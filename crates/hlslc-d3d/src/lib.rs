//! The Direct3D back end of hlslc.
