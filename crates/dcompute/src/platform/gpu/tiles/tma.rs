//! Fills the stages of a pipeline through TMA, the copy engine of `sm_90`.
//!
//! Thread 0 begins each copy, and warps wait for a stage's [`StageSignals`] in place of a barrier. So one group of
//! four warps can drift ahead of another, and keeps the tensor cores busy while the other waits or works on its sums.
//!
//! Every wait is for something that comes earlier in the kernel's one path. So none lasts for ever, even if the
//! warps leave one by one at a panic.

use super::intrinsics::{shared_address, tensor_maps};
use super::panel::{commit_copies, finish_copies};
use super::{barrier, thread};
use crate::ptx;
use crate::tiles::{Windows, placement::TensorCopy, staged::private::Unrolling};
use core::mem::offset_of;
use dcompute_abi::tiles::{StageSignals, TensorMap};

/// One use of one stage.
#[derive(Clone, Copy)]
pub struct Stage {
    pub start: *mut u8,
    pub signals: *mut StageSignals,
    /// The number of its earlier uses, modulo 2.
    pub parity: u32,
}

#[inline(always)]
fn wait(mbarrier: u32, parity: u32) {
    // SAFETY: it only waits.
    unsafe {
        ptx!(
            "{ .reg .pred done; AGAIN: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1; @!done bra AGAIN; }",
            mbarrier,
            parity
        )
    }
}

#[inline(always)]
fn gather_warp() {
    // SAFETY: each caller is reached by the whole warp.
    unsafe { ptx!("bar.warp.sync -1;") }
}

impl Stage {
    #[inline(always)]
    fn filled(self) -> u32 {
        shared_address(self.signals.cast()) + offset_of!(StageSignals, filled) as u32
    }

    #[inline(always)]
    fn emptied(self) -> u32 {
        shared_address(self.signals.cast()) + offset_of!(StageSignals, emptied) as u32
    }

    /// Begins to copy `windows` into it. If TMA cannot reach one of them, the threads copy them all before this returns.
    ///
    /// # Safety
    /// The whole block must make this call, after it has released the stage's last use.
    #[inline]
    pub unsafe fn fill<W: Windows>(self, windows: W) {
        let mut has_maps = true;
        windows.for_each_tensor_copy(&mut |copy| has_maps &= copy.map.is_some());
        // SAFETY: either a barrier or the mbarrier shows that all warps have finished with what the stage held.
        unsafe {
            if !has_maps {
                core::hint::cold_path();
                barrier();
                windows.copy_to(self.start, Unrolling::None);
                commit_copies();
                finish_copies(0);
                if thread() == 0 {
                    // This passes at once, but PTX demands a wait for each phase.
                    wait(self.emptied(), self.parity ^ 1);
                    self.announce(0);
                }
            } else if thread() == 0 {
                wait(self.emptied(), self.parity ^ 1);
                self.announce(const { W::BYTES as u32 });
                let mut to = shared_address(self.start);
                windows.for_each_tensor_copy(&mut |copy| {
                    self.begin(copy, to);
                    to += copy.rows * copy.row_bytes;
                });
            }
        }
        gather_warp();
    }

    /// Lets the stage count as filled once TMA has written `bytes`.
    ///
    /// # Safety
    /// Thread 0 must call it, once for each use.
    #[inline(always)]
    unsafe fn announce(self, bytes: u32) {
        // SAFETY: the caller's promise. No other thread touches `last_parity`.
        unsafe {
            (*self.signals).last_parity = self.parity;
            ptx!("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;", self.filled(), bytes)
        }
    }

    /// Copies one tile to a [`Panel`](super::panel::Panel) at the address `to`. A panel's blocks of columns are as
    /// wide as a box, and TMA permutes each row's chunks as a panel does.
    ///
    /// # Safety
    /// The copy must have a map, and no thread may be reading the panel.
    #[inline(always)]
    unsafe fn begin(self, TensorCopy { map, corner, rows, row_bytes }: TensorCopy, to: u32) {
        const BOX: [u32; 2] = [TensorMap::BOX_BYTES, TensorMap::BOX_ROWS];
        // SAFETY: the caller's promise, and the host has numbered only maps that the parameter has.
        let map = unsafe { tensor_maps().add(map.unwrap_unchecked().get() as usize - 1) };
        let down = rows / BOX[1];
        for index in 0..row_bytes / BOX[0] * down {
            let [byte, row] = [index / down * BOX[0], index % down * BOX[1]];
            // SAFETY: the box lies in the panel, and TMA reads nothing outside the map's matrices.
            unsafe {
                ptx!(
                    "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, %2], [%3];",
                    to + index * BOX[0] * BOX[1],
                    map,
                    [corner[0].wrapping_add(byte), corner[1].wrapping_add(row), corner[2]],
                    self.filled()
                )
            }
        }
    }

    /// Waits until it is filled.
    #[inline(always)]
    pub fn acquire(self) {
        // SAFETY: it only waits. The vote keeps the warp together.
        unsafe {
            ptx!(
                "{ .reg .pred done; AGAIN: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;
                   vote.sync.all.pred done, done, -1; @!done bra.uni AGAIN; }",
                self.filled(),
                self.parity
            )
        }
    }

    /// Says that this warp has finished reading it.
    #[inline(always)]
    pub fn release(self) {
        gather_warp();
        // SAFETY: one lane of each warp arrives, once for each use.
        unsafe {
            ptx!(
                "{ .reg .pred first; setp.eq.u32 first, %1, 0; @first mbarrier.arrive.shared::cta.b64 _, [%0]; }",
                self.emptied(),
                thread() % 32
            )
        }
    }
}
