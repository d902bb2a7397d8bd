//! What LLVM's C API does not tell us about a function.

pub mod call_graph;
pub mod graph;
pub mod liveness;
pub mod origins;
