#![no_std]
use dcompute::parallel::*;

#[parallel]
pub fn combines_too_much(values: &[[u32; 32]]) -> impl Scan<[u32; 32]> {
    each(values).copied().inclusive_scan(|first, _| first)
}
