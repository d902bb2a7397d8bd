//! Runs dcompute kernels on CUDA, Vulkan and the CPU.
//!
//! A generated host crate re-exports this crate as `runtime`. Drivers are loaded at run time, so one
//! binary starts on any machine.
//!
//! ```
//! use dcompute_runtime::{Backend, Device};
//!
//! let device = Device::new(Backend::Cpu)?;
//! let buffer = device.upload(&[1u32, 2, 3])?;
//! assert_eq!(buffer.to_vec()?, [1, 2, 3]);
//! # Ok::<(), dcompute_runtime::Error>(())
//! ```

mod buffer;
mod cpu;
mod device;
mod engine;
mod error;
#[doc(hidden)]
pub mod generated;
mod gpu;
mod launch;

pub use buffer::{Buffer, Slice};
pub use device::{Backend, Device};
pub use error::{Error, Panic, Result};
pub use launch::Launch;
