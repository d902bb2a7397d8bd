//! Runs dcompute kernels on CUDA, Vulkan, OpenCL and the CPU.
//!
//! A generated host crate re-exports this crate as `runtime`. Drivers are loaded at run time, so one
//! binary starts on any machine.
//!
//! The cargo features `cuda`, `vulkan` and `opencl` each compile in one back end, and all are on by
//! default. The API is the same without them: a missing back end gives [`Error::Unavailable`].
//!
//! ```
//! use dcompute_runtime::{Backend, Device};
//!
//! let device = Device::new(Backend::Cpu)?;
//! let buffer = device.upload(&[1u32, 2, 3])?;
//! assert_eq!(buffer.to_vec()?, [1, 2, 3]);
//! # Ok::<(), dcompute_runtime::Error>(())
//! ```

// Each back end uses only a part of what they share.
#![cfg_attr(not(all(feature = "cuda", feature = "vulkan", feature = "opencl")), allow(dead_code))]

mod backend;
mod buffer;
mod command;
mod cpu;
mod device;
mod discovery;
mod engine;
mod error;
mod event;
#[doc(hidden)]
pub mod generated;
mod gpu;
mod graph;
mod host_buffer;
mod image;
pub mod interop;
mod kernel;
mod launch;
mod matrix;
mod pool;
mod profile;
mod resource;
mod scheduler;
mod stream;
#[doc(hidden)]
pub mod testing;
mod timeline;
mod view;

pub use backend::{Backend, MatrixHardware, Properties, Subnormals};
pub use buffer::{Buffer, Slice};
pub use dcompute::{Texel, Unorm8};
pub use dcompute_abi::image::{Edge, Sampler};
pub use device::Device;
pub use error::{Error, Panic, Result};
pub use event::Event;
pub use graph::Graph;
pub use host_buffer::HostBuffer;
pub use image::{Surface, Texture};
pub use launch::{Extent, Launch};
pub use matrix::{Matrix, MatrixMut};
pub use pool::MemoryUsage;
#[doc(hidden)]
pub use profile::VARIABLE as PROFILE_VARIABLE;
pub use stream::Stream;
pub use view::{View, ViewMut};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Takes a lock even if a holder has panicked, since drops take locks too.
#[inline]
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
