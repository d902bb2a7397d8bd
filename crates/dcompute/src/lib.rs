//! Write GPU kernels in ordinary stable Rust.
//!
//! A kernel is a function marked [`#[kernel]`](kernel) in a `no_std` crate. `cargo dcompute build`
//! compiles it for every target, and generates the host method that launches it.
//!
//! ```
//! use dcompute::prelude::*;
//!
//! /// Computes `y = a * x + y`.
//! #[kernel]
//! pub fn saxpy(a: f32, #[item] x: &f32, #[item] y: &mut f32) {
//!     *y += a * x;
//! }
//! ```
#![no_std]

#[cfg(not(target_arch = "nvptx64"))]
extern crate std;

#[cfg(not(all(target_pointer_width = "64", target_endian = "little")))]
compile_error!("dcompute needs a 64-bit little-endian host, to lay types out as a GPU does");

mod cells;
pub mod math;
mod parameter;
#[cfg_attr(target_arch = "nvptx64", path = "platform/gpu.rs")]
#[cfg_attr(not(target_arch = "nvptx64"), path = "platform/cpu.rs")]
mod platform;
mod pointer;
mod racy;
mod shared;
pub mod space;
mod thread;

pub use cells::{Cells, CellsIndex, Global, Shared};
pub use dcompute_macros::kernel;
pub use pointer::Pointer;
pub use thread::{Dim3, barrier, block_count, block_id, block_size, global_id, local_id};

/// What most kernels need.
pub mod prelude {
    pub use crate::math::{self, Float};
    pub use crate::{Global, Pointer, Shared, kernel, shared, space};
    pub use crate::{barrier, block_count, block_id, block_size, global_id, local_id};
}

/// For the macros, the runtime and generated host crates.
#[doc(hidden)]
pub mod __private {
    pub use crate::parameter::*;
    pub use crate::platform::for_each_thread;
    #[cfg(not(target_arch = "nvptx64"))]
    pub use crate::platform::scheduler;
    pub use crate::shared::{SharedArray, shared};
    pub use dcompute_abi::record::*;
}

mod sealed {
    pub trait Sealed {}
}
