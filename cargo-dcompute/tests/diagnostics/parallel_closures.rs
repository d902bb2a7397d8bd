#![no_std]
use dcompute::{block, parallel::*, subgroup};

#[parallel]
pub fn sums_in_a_closure(values: &[u32], out: &mut [u32]) -> impl ForEach {
    each(values).zip(each(out)).for_each(|(&value, out)| *out = block::sum(value))
}

#[parallel]
pub fn passes_a_function(values: &[u32]) -> impl Reduce<u32> {
    each(values).copied().map(subgroup::sum).sum()
}
