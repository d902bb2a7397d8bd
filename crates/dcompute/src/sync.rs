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
    match target() {
        Target::Nvptx { .. } => Arrivals(0).count(condition),
        _ => Arrivals::after_barrier().count(condition),
    }
}

/// Counts threads at a barrier. Only CUDA has an instruction for that. Elsewhere they add to a shared
/// counter, which only grows, so that nobody has to reset it. This holds its value from before.
pub(crate) struct Arrivals(u32);

impl Arrivals {
    #[inline]
    fn counter<'a>() -> &'a AtomicU32 {
        &shared!([AtomicU32; 1])[0]
    }

    /// Waits at a barrier, before which all threads have read the counter.
    #[inline]
    #[track_caller]
    pub fn after_barrier() -> Self {
        let before =
            if let Target::Nvptx { .. } = target() { 0 } else { Self::counter().load(Relaxed) };
        barrier();
        Self(before)
    }

    /// Waits at a barrier, and gives the number of threads for which `condition` holds.
    #[inline]
    #[track_caller]
    pub fn count(self, condition: bool) -> usize {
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
        if condition {
            Self::counter().fetch_add(1, Relaxed);
        }
        barrier();
        Self::counter().load(Relaxed).wrapping_sub(self.0) as usize
    }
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
