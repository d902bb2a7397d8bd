#![no_std]
use dcompute::prelude::*;

#[kernel]
pub fn pause() {
    unsafe { core::arch::asm!("pause") }
}
