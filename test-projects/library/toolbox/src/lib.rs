//! An ordinary library, with a kernel and a struct that leave their types to its users.
#![no_std]
#![forbid(unsafe_code)]

use bytemuck::AnyBitPattern;
use core::ops::Add;
use dcompute::prelude::*;

/// Every `stride`th element of `values`.
#[derive(Clone, Copy, Argument)]
pub struct Strided<'a, T: AnyBitPattern> {
    pub values: &'a [T],
    pub stride: usize,
}

/// Adds `TIMES` times its element of `source` to each total.
#[kernel(generic, block = 32)]
pub fn accumulate<T: AnyBitPattern + Add<Output = T>, const TIMES: usize>(
    source: Strided<T>,
    #[item] total: &mut T,
) {
    (0..TIMES).for_each(|_| *total = *total + source.values[global_index() * source.stride]);
}
