//! Reductions and scans over all threads of a block, in the order of [`local_index`].
//!
//! Every thread of the block must make the same call; if one has returned, the others panic. The
//! order of operations is the same on every back end, and so are sums of floats.
//!
//! Each type that a kernel uses here takes one element of shared memory per thread, or 1,024 if the
//! launch chooses the block's size.

use crate::{Number, Shared, barrier, barrier_count, block_size, local_index, platform};
use bytemuck::AnyBitPattern;

/// One thread scans this many values. It is odd, so that such threads use different memory banks.
const RUN: usize = 17;

/// Combines the values of the first `count` threads, if there are any.
#[inline]
#[track_caller]
fn prefix<T: AnyBitPattern>(value: T, count: usize, combine: impl Fn(T, T) -> T) -> Option<T> {
    let (own, threads) = (local_index(), block_size().volume());
    // SAFETY: the array has an element for each thread, and is only used here.
    let cells = unsafe { Shared::<T>::from_raw_parts(platform::per_thread(), threads) };
    cells.store(own, value);
    assert!(
        barrier_count(true) == threads,
        "a block-wide operation needs every thread of the block"
    );
    if own * RUN < threads {
        let mut total = cells.load(own * RUN);
        for index in own * RUN + 1..threads.min(own * RUN + RUN) {
            total = combine(total, cells.load(index));
            cells.store(index, total);
        }
    }
    barrier();
    let mut total = None;
    for run in 0..count.div_ceil(RUN) {
        let part = cells.load(count.min(run * RUN + RUN) - 1);
        total = Some(total.map_or(part, |total| combine(total, part)));
    }
    barrier();
    total
}

/// Combines the values of all threads. `combine` must be associative.
#[inline]
#[track_caller]
pub fn reduce<T: AnyBitPattern>(value: T, combine: impl Fn(T, T) -> T) -> T {
    prefix(value, block_size().volume(), combine).unwrap_or(value)
}

/// Combines the values of the earlier threads and this one. `combine` must be associative.
#[inline]
#[track_caller]
pub fn inclusive_scan<T: AnyBitPattern>(value: T, combine: impl Fn(T, T) -> T) -> T {
    prefix(value, local_index() + 1, combine).unwrap_or(value)
}

/// Combines the values of the earlier threads. The first gets `identity`.
#[inline]
#[track_caller]
pub fn exclusive_scan<T: AnyBitPattern>(value: T, identity: T, combine: impl Fn(T, T) -> T) -> T {
    prefix(value, local_index(), combine).unwrap_or(identity)
}

/// The sum over all threads.
#[inline]
#[track_caller]
pub fn sum<T: Number>(value: T) -> T {
    reduce(value, T::plus)
}

/// The least value of any thread.
#[inline]
#[track_caller]
pub fn min<T: Number>(value: T) -> T {
    reduce(value, T::lesser)
}

/// The greatest value of any thread.
#[inline]
#[track_caller]
pub fn max<T: Number>(value: T) -> T {
    reduce(value, T::greater)
}

/// The sum over the earlier threads and this one.
#[inline]
#[track_caller]
pub fn inclusive_sum<T: Number>(value: T) -> T {
    inclusive_scan(value, T::plus)
}

/// The sum over the earlier threads.
#[inline]
#[track_caller]
pub fn exclusive_sum<T: Number>(value: T) -> T {
    exclusive_scan(value, T::zeroed(), T::plus)
}
