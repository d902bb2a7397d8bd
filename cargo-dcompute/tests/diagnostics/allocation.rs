#![no_std]
use dcompute::prelude::*;

extern crate alloc;

#[kernel]
pub fn boxed(#[item] value: &mut u32) {
    *value = *alloc::boxed::Box::new(*value);
}
