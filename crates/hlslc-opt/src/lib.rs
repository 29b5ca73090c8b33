//! The analyses and passes of hlslc.
