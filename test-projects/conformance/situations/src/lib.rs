//! Kernels that exercise launches: parameters, cooperation between threads, and failures.
#![no_std]

pub mod constants;
pub mod cooperation;
pub mod failures;
pub mod locals;
pub mod locks;
pub mod macros;
pub mod moved_checks;
pub mod names;
pub mod narrow;
pub mod parameters;
