//! Atomics and fences.

use core::sync::atomic::{AtomicI64, AtomicU32, Ordering::*};
use dcompute::prelude::*;

/// Each even block publishes a word, and each odd block looks for that of the one before.
#[kernel(block = 1)]
pub fn pass_message(flags: &[AtomicU32], data: Global<u32>, seen: Global<u32>) {
    let pair = block_id().x / 2;
    if block_id().x.is_multiple_of(2) {
        data.store(pair, 1000 + pair as u32);
        flags[pair].swap(1, Release);
    } else if (0..100).any(|_| flags[pair].load(Acquire) == 1) {
        seen.store(pair, data.load(pair));
    }
}

/// The block that finishes last adds up what all have left.
#[kernel(block = 32)]
pub fn last_block_sums(finished: &[AtomicU32], parts: Global<u32>, total: Global<u32>) {
    let part = block::sum(global_index() as u32);
    if local_index() == 0 {
        parts.store(block_index(), part);
        fence_device();
        if finished[0].fetch_add(1, Relaxed) as usize == block_count().x - 1 {
            fence_device();
            total.store(0, (0..parts.len()).map(|index| parts.load(index)).sum());
        }
    }
}

/// Leaves the sum, the least and the greatest of `values`.
#[kernel(block = 64)]
pub fn float_statistics(values: &[f32], results: &[AtomicF32]) {
    let (value, [sum]) = (values[global_index()], shared!([AtomicF32; 1]));
    sum.store(0.0, Relaxed);
    barrier();
    sum.fetch_add(value, Relaxed);
    results[1].fetch_min(value, AcqRel);
    results[2].fetch_max(value, SeqCst);
    barrier();
    if local_index() == 0 {
        results[0].fetch_sub(-sum.load(Relaxed), Release);
    }
}

#[dcompute::test(block = 48)]
fn wide_atomics_in_shared_memory_keep_their_sign() {
    let [sum, least, bits] = shared!([AtomicI64; 3]);
    [sum, least, bits].iter().for_each(|each| each.store(0, Relaxed));
    barrier();
    let own = local_index() as i64;
    sum.fetch_sub(own << 32, Relaxed);
    least.fetch_min(-own << 40, AcqRel);
    bits.fetch_xor(1 << own, SeqCst);
    barrier();
    assert_eq!(sum.load(Acquire), -(47 * 24) << 32);
    assert_eq!(least.load(Relaxed), -47 << 40);
    assert_eq!(bits.load(SeqCst), (1 << 48) - 1);
}

#[dcompute::test]
fn a_float_atomic_works_in_a_local_variable_too() {
    let local = AtomicF32::new(1.5);
    let own = core::hint::black_box(&local);
    assert_eq!(own.fetch_add(2.0, Relaxed), 1.5);
    assert!(own.compare_exchange(1.5, 0.0, AcqRel, Acquire) == Err(3.5));
    assert!(own.compare_exchange(3.5, -1.0, AcqRel, Acquire) == Ok(3.5));
    assert_eq!(own.swap(0.0, SeqCst), -1.0);
}

#[dcompute::test(block = 64)]
fn whoever_sees_a_flag_behind_a_block_fence_sees_the_data() {
    let (data, [flag]) = (shared!([u32; 1]), shared!([AtomicU32; 1]));
    flag.store(0, Relaxed);
    barrier();
    if local_index() == 0 {
        data.store(0, 7);
        fence_block();
        flag.store(1, Relaxed);
    } else if flag.load(Relaxed) == 1 {
        fence_block();
        assert_eq!(data.load(0), 7);
    }
}

/// Store buffering: in each of many rounds, two blocks each set their own flag and read the other's.
#[kernel(block = 1)]
pub fn set_then_read(rounds: usize, flags: &[AtomicU32], seen: Global<u32>) {
    let own = block_index();
    for round in (0..rounds).map(|round| round * block_count().x) {
        flags[round + own].store(1, SeqCst);
        seen.store(round + own, flags[round + (own ^ 1)].load(SeqCst));
    }
}

#[kernel(block = 64)]
pub fn add_each(#[item] value: &f32, total: &[AtomicF32], #[item] earlier: &mut f32) {
    *earlier = total[0].fetch_add(*value, Relaxed);
}
