//! Direct3D shader bytecode: reading, writing and listing.
