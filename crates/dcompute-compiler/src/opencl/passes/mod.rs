//! The passes that only OpenCL needs.

pub mod arguments;
pub mod bits;
pub mod exact_floats;
pub mod subgroups;
