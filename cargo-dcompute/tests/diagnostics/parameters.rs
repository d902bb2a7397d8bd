#![no_std]
use dcompute::prelude::*;

#[kernel]
pub fn exclusive(values: &mut [f32]) {
    values[0] = 1.0;
}

#[kernel]
pub fn borrowed(value: &f32, #[item] copy: f32) {
    assert!(*value == copy);
}
