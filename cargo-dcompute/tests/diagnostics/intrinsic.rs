#![no_std]
use dcompute::prelude::*;

#[kernel]
pub fn clock(#[item] time: &mut u64) {
    *time = unsafe { core::arch::x86_64::_rdtsc() };
}
