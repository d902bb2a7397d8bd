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

#[kernel(instances((u8, u8)))]
pub fn miscounted<T>(_value: T) {}

#[dcompute::test]
fn takes_parameters(_value: u8) {}

#[kernel(block = (16, 16))]
pub fn in_parentheses() {}

#[kernel]
pub fn anonymous(_map: impl Fn(f32) -> f32, _values: &[impl Copy]) {}
