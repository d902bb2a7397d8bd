#![no_std]
use dcompute::prelude::*;

fn wait() {
    barrier();
}

#[kernel]
pub fn step(#[item] value: &mut u32) {
    wait();
    *value += 1;
}
