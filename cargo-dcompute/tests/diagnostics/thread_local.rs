#![no_std]
extern crate std;
use dcompute::prelude::*;

std::thread_local!(static SEED: u32 = const { 7 });

#[kernel]
pub fn seeded(#[item] value: &mut u32) {
    *value = SEED.with(|seed| *seed);
}
