//! Keeps staged tiles in shared memory, where NVIDIA's tensor cores read them.
//!
//! The compiler gives each place that stages tiles a [`Ring`] of stages, or none if shared memory is short. A tile
//! without one stays in its matrix, and a product fetches it in slices.

use super::panel::{commit_copies, finish_copies};
use super::{barrier, has_wgmma, intrinsics, thread};
use crate::tiles::{Windows, staged::private::Start};
use core::ops::Range;
use dcompute_abi::tiles::Ring;

/// With more stages, fewer blocks would fit on a multiprocessor, for little gain.
const MOST_STAGES: u32 = 4;

/// Has the stages of a ring until it is dropped. If its place is reached again meanwhile, as when a loop collects
/// staged tiles, that finds none.
pub struct Lease {
    ring: *mut Ring,
    stages: u32,
}

impl Lease {
    #[inline(always)]
    fn take<W: Windows, const LEAST: u32, const MOST: u32>() -> Self {
        if !W::gain_from_copies() {
            return Self { ring: core::ptr::null_mut(), stages: 0 };
        }
        let ring = intrinsics::tile_staging(const { W::BYTES }, LEAST, MOST);
        // SAFETY: the record is this thread's, and lasts as long as the kernel.
        Self { ring, stages: unsafe { (&raw mut (*ring).stages).replace(0) } }
    }

    /// It must have that stage.
    #[inline(always)]
    fn stage<W: Windows>(&self, index: u32) -> *mut u8 {
        // SAFETY: it has stages, and so a record.
        unsafe { (*self.ring).start.add(index as usize * W::BYTES) }
    }
}

impl Drop for Lease {
    #[inline(always)]
    fn drop(&mut self) {
        if self.stages > 0 {
            // SAFETY: it has stages, and so a record.
            unsafe { (*self.ring).stages = self.stages };
        }
    }
}

/// Copies `windows` if there is room, and waits for that.
#[inline]
pub fn stage<W: Windows>(windows: W) -> (Lease, Option<Start>) {
    let lease = Lease::take::<W, 1, 1>();
    if !W::gain_from_copies() || lease.stages == 0 {
        return (lease, None);
    }
    let start = lease.stage::<W>(0);
    barrier();
    // SAFETY: all threads have finished with what the stage held.
    unsafe { windows.copy_to(start) };
    commit_copies();
    finish_copies(0);
    (lease, Some(Start(start)))
}

/// While a step works on one stage, the copies into all others are under way.
#[inline]
pub fn pipeline<W: Windows>(
    steps: Range<usize>,
    name: impl Fn(usize) -> W,
    mut work: impl FnMut(usize, &W::Staged),
) {
    let lease = Lease::take::<W, 2, MOST_STAGES>();
    let (stages, has_ring) = (lease.stages, W::gain_from_copies() && lease.stages > 0);
    let ahead = |step: usize, distance: u32| {
        (steps.end.saturating_sub(step) > distance as usize).then(|| name(step + distance as usize))
    };
    // Each step commits a group, so that the number of pending groups says which step has arrived.
    let fetch = |windows: Option<W>, stage| {
        // SAFETY: a barrier has come since the last step on that stage.
        windows.into_iter().for_each(|windows| unsafe { windows.copy_to(lease.stage::<W>(stage)) });
        commit_copies();
    };
    if has_ring {
        barrier();
        for stage in 0..stages - 1 {
            crate::hint::unroll::<1>();
            fetch(ahead(steps.start, stage), stage);
        }
    }
    // `wgmma` takes four warps, which wait for it. If one such group copies first and the other multiplies first, the
    // tensor cores are busy all the time.
    let fetches_last = has_wgmma() & (stages > 2) & (thread() >= 128);
    let (mut current, mut free) = (0, stages.wrapping_sub(1));
    for step in steps.clone() {
        let next = if has_ring { ahead(step, stages - 1) } else { None };
        if has_ring {
            finish_copies(stages - 2);
        }
        if has_ring & !fetches_last {
            fetch(next, free);
        }
        work(step, &name(step).staged_at(has_ring.then(|| Start(lease.stage::<W>(current)))));
        if has_ring & fetches_last {
            fetch(next, free);
        }
        (free, current) = (current, if current + 1 >= stages { 0 } else { current + 1 });
    }
}
