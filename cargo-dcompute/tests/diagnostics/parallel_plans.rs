#![no_std]
use dcompute::parallel::*;

#[parallel]
pub fn has_no_ending(values: &[u32]) -> impl Collect<u32> {
    each(values).copied()
}

#[parallel]
pub fn names_another_ending(values: &[u32]) -> impl Sort<u32> {
    each(values).copied().collect()
}

#[parallel]
pub fn counts_after_a_filter(count: usize) -> impl ForEach {
    indices(count).filter(|index| index % 2 == 0).enumerate().for_each(drop)
}

#[parallel]
pub fn changes_what_it_counts(values: &mut [u32]) -> impl Reduce<usize> {
    each(values).map(|value| *value += 1).count()
}

#[parallel]
pub fn sorts_by_an_array(values: &[[u8; 2]]) -> impl Sort<[u8; 2]> {
    each(values).copied().sorted_by_key(|&value| value)
}

#[parallel]
pub fn collects_references(values: &[u32]) -> impl Collect<u32> {
    each(values).collect()
}
