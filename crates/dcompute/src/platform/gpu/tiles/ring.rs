//! Keeps staged tiles in shared memory, where NVIDIA's tensor cores read them.
//!
//! The compiler gives each place that stages tiles a [`Ring`] of stages, or none if shared memory is short. A tile
//! without one stays in its matrix, and a product fetches it in slices.

use super::panel::{commit_copies, finish_copies};
use super::{barrier, has_wgmma, intrinsics, thread, tma::Stage};
use crate::tiles::{
    Windows,
    staged::private::{Start, Unrolling},
};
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
    fn take<W: Windows, const LEAST: u32, const MOST: u32, const USES_TMA: bool>() -> Self {
        if !W::gain_from_copies() {
            return Self { ring: core::ptr::null_mut(), stages: 0 };
        }
        let ring = intrinsics::tile_staging(const { W::BYTES }, LEAST, MOST, USES_TMA);
        // SAFETY: the record is this thread's, and lasts as long as the kernel.
        Self { ring, stages: unsafe { (&raw mut (*ring).stages).replace(0) } }
    }

    /// It must have stages. `turn` counts as [`Ring::turn`] does.
    #[inline(always)]
    fn stage<W: Windows>(&self, turn: u32) -> Stage {
        let (index, parity) = if turn < self.stages { (turn, 0) } else { (turn - self.stages, 1) };
        // SAFETY: it has stages, and so a record.
        unsafe {
            let Ring { start, signals, .. } = *self.ring;
            let index = index as usize;
            Stage {
                start: start.add(index * W::BYTES),
                signals: signals.wrapping_add(index),
                parity,
            }
        }
    }

    #[inline(always)]
    fn after(&self, turn: u32) -> u32 {
        if turn + 1 >= 2 * self.stages { 0 } else { turn + 1 }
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
    let lease = Lease::take::<W, 1, 1, false>();
    if !W::gain_from_copies() || lease.stages == 0 {
        return (lease, None);
    }
    let start = lease.stage::<W>(0).start;
    barrier();
    // SAFETY: all threads have finished with what the stage held.
    unsafe { windows.copy_to(start, Unrolling::Whole) };
    commit_copies();
    finish_copies(0);
    (lease, Some(Start { pointer: start, is_filled_by_tma: false }))
}

/// While a step works on one stage, the copies into all others are under way. Either TMA makes them, or all threads
/// do through `cp.async`.
#[inline]
pub fn pipeline<W: Windows>(
    steps: Range<usize>,
    name: impl Fn(usize) -> W,
    mut work: impl FnMut(usize, &W::Staged),
) {
    let uses_tma = const { W::FIT_BOXES } & has_wgmma();
    let lease = match uses_tma {
        true => Lease::take::<W, 2, MOST_STAGES, true>(),
        false => Lease::take::<W, 2, MOST_STAGES, false>(),
    };
    let (stages, has_ring) = (lease.stages, W::gain_from_copies() && lease.stages > 0);
    let exists = |step: usize, distance: u32| steps.end.saturating_sub(step) > distance as usize;
    let ahead = |step, distance| exists(step, distance).then(|| name(step + distance as usize));
    let fetch_by_tma = |step, distance, turn| {
        if exists(step, distance) {
            // SAFETY: the last step on that stage has released it.
            unsafe { lease.stage::<W>(turn).fill(name(step + distance as usize)) }
        }
    };
    // Each step commits a group, so that the number of pending groups says which step has arrived.
    let fetch_by_threads = |windows: Option<W>, turn| {
        let start = lease.stage::<W>(turn).start;
        // SAFETY: a barrier has come since the last step on that stage.
        windows.into_iter().for_each(|windows| unsafe { windows.copy_to(start, Unrolling::Whole) });
        commit_copies();
    };
    // The mbarriers go on from where the last pipeline at this place has left them.
    // SAFETY: it has stages, and so a record.
    let mut current = if has_ring & uses_tma { unsafe { (*lease.ring).turn } } else { 0 };
    let mut free = current;
    if has_ring {
        if !uses_tma {
            barrier();
        }
        for distance in 0..stages - 1 {
            crate::hint::unroll::<1>();
            match uses_tma {
                true => fetch_by_tma(steps.start, distance, free),
                false => fetch_by_threads(ahead(steps.start, distance), free),
            }
            free = lease.after(free);
        }
    }
    // `wgmma` takes four warps, which wait for it. If one such group copies first and the other multiplies first, the
    // tensor cores are busy all the time.
    let copies_last = has_wgmma() & (stages > 2) & (thread() >= 128);
    for step in steps.clone() {
        let next = if has_ring & !uses_tma { ahead(step, stages - 1) } else { None };
        if has_ring & uses_tma {
            if stages == 2 {
                fetch_by_tma(step, 1, free);
            }
            lease.stage::<W>(current).acquire();
        } else if has_ring {
            finish_copies(stages - 2);
            if !copies_last {
                fetch_by_threads(next, free);
            }
        }
        let start = has_ring.then(|| Start {
            pointer: lease.stage::<W>(current).start,
            is_filled_by_tma: uses_tma,
        });
        work(step, &name(step).staged_at(start));
        if has_ring & uses_tma {
            lease.stage::<W>(current).release();
            // Before its own step, thread 0 would have had to wait for the other warps to end their last one.
            if stages > 2 {
                fetch_by_tma(step, stages - 1, free);
            }
        } else if has_ring & copies_last {
            fetch_by_threads(next, free);
        }
        (free, current) = (lease.after(free), lease.after(current));
    }
    if has_ring & uses_tma {
        // SAFETY: it has stages, and so a record.
        unsafe { (*lease.ring).turn = current };
    }
}
