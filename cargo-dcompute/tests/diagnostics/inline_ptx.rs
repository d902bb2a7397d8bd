#![no_std]
use dcompute::{prelude::*, ptx};

#[kernel]
pub fn unguarded(#[item] lane: &mut u32) {
    *lane = unsafe { ptx!("mov.u32 %0, %%laneid;") };
}

#[kernel]
pub fn miscounted(#[item] value: &mut u32) {
    *value = unsafe { ptx!("add.u32 %0, %1, %2;", *value) };
}
