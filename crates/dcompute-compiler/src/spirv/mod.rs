//! What the targets that write SPIR-V share.
//!
//! The passes reduce the kernel to `i1`, `i32`, `i64`, `f32` and `f64` values, two-way branches and
//! the calls in [`calls`]. What is left translates one instruction at a time.

pub mod access;
pub mod calls;
pub mod opcodes;
pub mod passes;
pub mod writer;
