#![no_std]
use dcompute::parallel::*;

#[parallel]
pub fn returns_a_number(values: &[u32]) -> u32 {
    values[0]
}

#[parallel]
pub fn takes_nothing() -> impl Reduce<usize> {
    indices(9).count()
}

#[parallel(block = 64)]
pub fn chooses_its_blocks(count: usize) -> impl Reduce<usize> {
    indices(count).count()
}

#[parallel]
pub fn starts_with_a_factor(factor: f32, values: &[f32]) -> impl Reduce<f32> {
    each(values).map(move |value| factor * value).sum()
}
