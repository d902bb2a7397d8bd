//! The kernels behind a reduction, a prefix sum, a histogram and a radix sort.
#![no_std]

use core::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use dcompute::prelude::*;

pub const BLOCK: usize = 256;
/// Each pass of the sort orders the keys by this many bits.
pub const DIGIT_BITS: u32 = 4;
pub const DIGITS: usize = 1 << DIGIT_BITS;

/// This thread's share of `values`, for a launch of any size.
fn share<T>(values: &[T]) -> impl Iterator<Item = &T> {
    values.iter().skip(global_index()).step_by(global_size().x)
}

/// Adds all `values` to `total[0]`.
#[kernel(block = BLOCK)]
pub fn sum(values: &[u32], total: &[AtomicU64]) {
    let sum = subgroup::sum(share(values).map(|&value| u64::from(value)).sum());
    if subgroup::lane() == 0 {
        total[0].fetch_add(sum, Relaxed);
    }
}

/// Counts each byte value.
#[kernel(block = BLOCK)]
pub fn histogram(bytes: &[u8], counts: &[AtomicU32]) {
    let bins = shared!([AtomicU32; BLOCK]);
    bins[local_index()].store(0, Relaxed);
    barrier();
    for &byte in share(bytes) {
        bins[usize::from(byte)].fetch_add(1, Relaxed);
    }
    barrier();
    counts[local_index()].fetch_add(bins[local_index()].load(Relaxed), Relaxed);
}

/// Replaces each value by the sum of those before it in its block, and leaves each block's total.
#[kernel(block = BLOCK)]
pub fn scan_blocks(values: Global<u32>, totals: Global<u32>) {
    let is_inside = global_index() < values.len();
    let value = if is_inside { values.load(global_index()) } else { 0 };
    let before = block::exclusive_sum(value);
    if is_inside {
        values.store(global_index(), before);
    }
    if local_index() == BLOCK - 1 {
        totals.store(block_index(), before.wrapping_add(value));
    }
}

#[kernel(block = BLOCK)]
pub fn add_offsets(offsets: &[u32], #[item] value: &mut u32) {
    *value = value.wrapping_add(offsets[block_index()]);
}

fn digit(key: u32, shift: u32) -> usize {
    (key >> shift) as usize % DIGITS
}

/// Where this block's count of a digit lies, so that a prefix sum gives the places of its keys.
fn slot(digit: usize) -> usize {
    digit * block_count().x + block_index()
}

#[kernel(block = BLOCK)]
pub fn count_digits(shift: u32, keys: &[u32], counts: Global<u32>) {
    let bins = shared!([AtomicU32; DIGITS]);
    let own_bin = bins.get(local_index());
    own_bin.inspect(|bin| bin.store(0, Relaxed));
    barrier();
    if let Some(&key) = keys.get(global_index()) {
        bins[digit(key, shift)].fetch_add(1, Relaxed);
    }
    barrier();
    own_bin.inspect(|bin| counts.store(slot(local_index()), bin.load(Relaxed)));
}

/// How many earlier threads of the block have the same digit. It scans a byte-sized counter for each
/// digit at once; only the last thread, which nobody counts, could make one overflow.
fn rank(digit: usize) -> usize {
    usize::from((block::exclusive_sum(1u128 << (8 * digit)) >> (8 * digit)) as u8)
}

/// Moves each key to its place by one digit, and keeps the order of equal ones.
#[kernel(block = BLOCK)]
pub fn scatter(shift: u32, keys: &[u32], places: &[u32], sorted: Global<u32>) {
    let key = keys.get(global_index()).copied();
    let digit = digit(key.unwrap_or(0), shift);
    let rank = rank(digit);
    key.inspect(|&key| sorted.store(places[slot(digit)] as usize + rank, key));
}

#[dcompute::test(block = BLOCK)]
fn ranks_count_equal_digits_even_if_all_are() {
    assert_eq!(rank(local_index() % 3), local_index() / 3);
    assert_eq!(rank(7), local_index());
}
