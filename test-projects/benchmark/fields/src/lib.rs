//! Kernels from many fields, in the plainest Rust. None has been reworded to suit the compiler.
#![no_std]

pub mod everyday;
pub mod media;
pub mod signals;
pub mod simulations;

/// The `float` option of the kernels. `"contract"` is what nvcc does by default.
pub const FLOAT: &str = match (cfg!(feature = "strict"), cfg!(feature = "fast")) {
    (true, _) => "strict",
    (_, true) => "fast",
    _ => "contract",
};
