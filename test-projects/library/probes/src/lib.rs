//! Kernels and kernel tests for each part of the device library.
#![no_std]

pub mod arguments;
pub mod atomics;
#[cfg(feature = "slow")]
pub mod every_float;
pub mod floats;
pub mod groups;
pub mod halves;
pub mod images;
pub mod indices;
pub mod memory;
mod messages;
pub mod printing;
pub mod threads;
