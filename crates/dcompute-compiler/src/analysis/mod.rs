//! What LLVM's C API does not tell us about a function.

pub mod call_graph;
pub mod facts;
pub mod floats;
pub mod graph;
pub mod liveness;
pub mod loops;
pub mod nest;
pub mod origins;
pub mod tangles;
pub mod trip_counts;
