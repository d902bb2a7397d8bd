#![no_std]
use dcompute::prelude::*;

#[kernel(instances(u32))]
pub fn total<T: dcompute::Number>(#[item] value: &mut T) {
    *value = subgroup::sum(*value);
}

#[kernel]
pub fn with_scratch(_scratch: Shared<u32>, #[item] _value: &u32) {}
