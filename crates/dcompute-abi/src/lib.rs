//! What the dcompute device library, compiler and runtime agree on.
//!
//! This crate serves those three. Programs use `dcompute` and their generated host crate instead.
#![no_std]

pub mod image;
pub mod intrinsics;
pub mod launch;
pub mod parallel;
pub mod ptx;
pub mod record;
pub mod report;
pub mod tiles;
