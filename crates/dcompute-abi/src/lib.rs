//! What the dcompute device library, compiler and runtime agree on.
//!
//! This crate serves those three. Programs use `dcompute` and their generated host crate instead.
#![cfg_attr(not(feature = "manifest"), no_std)]

pub mod image;
pub mod intrinsics;
pub mod launch;
#[cfg(feature = "manifest")]
pub mod manifest;
#[cfg(feature = "manifest")]
pub mod opencl;
#[cfg(feature = "manifest")]
pub mod panic_table;
pub mod record;
pub mod report;
#[cfg(feature = "manifest")]
pub mod target;
