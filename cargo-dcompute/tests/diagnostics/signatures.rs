#![no_std]
use dcompute::prelude::*;

#[kernel]
pub fn returns() -> u32 {
    1
}

#[kernel]
pub fn generic<T>(_value: T) {}

#[kernel(block = 2048)]
pub fn wide() {}

#[kernel(blocks = 32)]
pub fn misspelt() {}
