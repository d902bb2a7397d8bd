//! Checks that the optimiser moves. The tests find each one's line by the comment on it.

use dcompute::prelude::*;

pub const SOURCE: &str = include_str!("moved_checks.rs");

#[kernel(block = 1)]
pub fn strided_copy(count: usize, stride: usize, from: &[u32], to: Global<u32>) {
    for i in 0..=count {
        let value = from[i.wrapping_mul(stride)]; // strided load
        to.store(i, value); // strided store
    }
}

#[kernel(block = 1)]
pub fn scatter_three(at: usize, places: &[u32], to: Global<u32>) {
    to.store(places[at] as usize, 1); // first
    to.store(places[at + 1] as usize, 2); // second
    to.store(places[at + 2] as usize, 3); // third
}

#[kernel(block = 1)]
pub fn unrolled_local(from: &[u32], to: Global<u32>) {
    let mut sums = [0; 9];
    for i in 0..8 {
        sums[i + 1] = sums[i] + from[i]; // unrolled
        to.store(i, sums[i + 1]);
    }
}

#[kernel]
pub fn gather(table: &[u32], #[item] item: &mut u32) {
    *item = table[*item as usize]; // gather
}

#[kernel(block = [8, 4])]
pub fn own_positions(#[item] item: &mut [u32; 2]) {
    *item = [global_id().x as u32, (global_id().y * 1000 + block_id().x) as u32];
}

/// Only the check ends it, so the block must notice that no thread is left.
#[kernel(block = 64)]
pub fn endless_rounds(from: &[u32], to: Global<u32>) {
    let (ring, own) = (shared!([u32; 64]), local_id().x);
    for round in 0.. {
        ring.store(own, from[round + own]); // endless
        barrier();
        to.store(own, ring.load(own.saturating_sub(1)));
        barrier();
    }
}
