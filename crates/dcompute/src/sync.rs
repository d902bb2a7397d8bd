//! Barriers and fences.

use crate::{Target, platform, ptx, shared, target};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Waits until every thread of the block has reached a barrier, returned or panicked.
///
/// What those threads wrote before, to shared or global memory, is visible afterwards.
#[inline]
#[track_caller]
pub fn barrier() {
    platform::barrier();
}

/// A [`barrier`] that gives the number of threads for which `condition` holds.
///
/// Every thread that has not returned must make the same call.
#[inline]
#[track_caller]
pub fn barrier_count(condition: bool) -> usize {
    if let Target::Nvptx { .. } = target() {
        // SAFETY: it is a barrier, and touches only its own registers.
        let count: u32 = unsafe {
            ptx!(
                "{ .reg .pred p; setp.ne.u32 p, %1, 0; barrier.red.popc.u32 %0, 0, p; }",
                u32::from(condition)
            )
        };
        return count as usize;
    }
    // The counter only grows, so nobody has to reset it.
    let [counter] = shared!([AtomicU32; 1]);
    let before = counter.load(Relaxed);
    barrier();
    if condition {
        counter.fetch_add(1, Relaxed);
    }
    barrier();
    counter.load(Relaxed).wrapping_sub(before) as usize
}

/// A [`barrier`] that tells whether `condition` holds for every thread. See [`barrier_count`].
#[inline]
#[track_caller]
pub fn barrier_all(condition: bool) -> bool {
    barrier_count(!condition) == 0
}

/// A [`barrier`] that tells whether `condition` holds for any thread. See [`barrier_count`].
#[inline]
#[track_caller]
pub fn barrier_any(condition: bool) -> bool {
    barrier_count(condition) != 0
}

/// An acquire and release fence among the threads of this block. It waits for no thread.
#[inline]
pub fn fence_block() {
    platform::fence_block();
}

/// An acquire and release fence among all threads of the device. It waits for no thread.
#[inline]
pub fn fence_device() {
    platform::fence_device();
}
