//! Keeps staged tiles in shared memory, where NVIDIA's tensor cores read them.
//!
//! The compiler gives each place that stages tiles a [`Ring`] of stages, or none if shared memory is short. A tile
//! without one stays in its matrix, and a product fetches it in slices.

use super::panel::{commit_copies, finish_copies};
use super::{barrier, has_wgmma, intrinsics, prefetch::PrefetchedStep, tma::Stage};
use crate::tiles::{
    Windows,
    staged::private::{Start, Unrolling},
};
use core::ops::Range;
use dcompute_abi::tiles::{Ring, Turn};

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

    /// It must have stages.
    #[inline(always)]
    fn stage<W: Windows>(&self, Turn { index, parity }: Turn) -> Stage {
        // SAFETY: it has stages, and so a record.
        unsafe {
            let (Ring { start, signals, .. }, index) = (*self.ring, index as usize);
            Stage {
                start: start.add(index * W::BYTES),
                signals: signals.wrapping_add(index),
                parity,
            }
        }
    }

    #[inline(always)]
    fn after(&self, Turn { index, parity }: Turn) -> Turn {
        let wraps = index + 1 >= self.stages;
        Turn { index: if wraps { 0 } else { index + 1 }, parity: parity ^ u32::from(wraps) }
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
    let start = lease.stage::<W>(Turn::default()).start;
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
    let exists = |step: usize, distance: u32| step < steps.end.saturating_sub(distance as usize);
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
    let mut current =
        if has_ring & uses_tma { unsafe { (*lease.ring).turn } } else { Turn::default() };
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
    let mut prefetched = PrefetchedStep::NOTHING;
    for step in steps.clone() {
        let next = if has_ring & !uses_tma { ahead(step, stages - 1) } else { None };
        if has_ring & uses_tma {
            if stages == 2 {
                fetch_by_tma(step, 1, free);
            }
            lease.stage::<W>(current).acquire();
        } else if has_ring {
            finish_copies(stages - 2);
            fetch_by_threads(next, free);
        }
        let start = has_ring.then(|| Start {
            pointer: lease.stage::<W>(current).start,
            is_filled_by_tma: uses_tma,
        });
        let mut staged = name(step).staged_at(start);
        if intrinsics::tile_uses_matrices() {
            // The last step follows itself, which spares the loop a branch.
            let later = if step + 1 == steps.end { step } else { step + 1 };
            name(later).succeed(&mut staged, prefetched.lend());
        }
        work(step, &staged);
        prefetched.end_step();
        if has_ring & uses_tma {
            lease.stage::<W>(current).release();
            // Before its own step, thread 0 would have had to wait for the other warps to end their last one.
            if stages > 2 {
                fetch_by_tma(step, stages - 1, free);
            }
        }
        (free, current) = (Turn { parity: current.parity ^ 1, ..current }, lease.after(current));
    }
    if has_ring & uses_tma {
        // SAFETY: it has stages, and so a record.
        unsafe { (*lease.ring).turn = current };
    }
}
