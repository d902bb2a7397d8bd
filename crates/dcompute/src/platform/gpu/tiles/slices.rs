//! Multiplies factors that have no copy in shared memory, by passing slices of their depth through the scratch memory.

use super::elements::for_each_place;
use super::feed::{Chunks, Feed, NO_CHUNKS};
use super::panel::{Panel, commit_copies, finish_copies};
use super::product::{Product, STEP_BYTES};
use super::{barrier, intrinsics};
use crate::tiles::staged::{Parts, Source};
use crate::tiles::{Factor, Operand};
use dcompute_abi::tiles::STAGE_ALIGN;

impl<
    F: Factor,
    A: Operand<F, R, K>,
    B: Operand<F, K, C>,
    const R: usize,
    const C: usize,
    const K: usize,
> Product<'_, F, A, B, R, C, K>
{
    /// The depth of a slice. Two panels of it take under 32 KiB.
    pub const SLICE: u32 = {
        let steps = if Self::DEPTH_BYTES % (2 * STEP_BYTES) == 0 && R + C <= 384 { 2 } else { 1 };
        steps * STEP_BYTES / size_of::<F>() as u32
    };

    /// The room for the left and the right panel of a slice.
    const SLICE_BYTES: [usize; 2] = {
        let [left, right] = Self::panels([core::ptr::null_mut(); 2], Self::SLICE);
        [
            ((left.rows * left.pitch()) as usize).next_multiple_of(STAGE_ALIGN),
            (right.rows * right.pitch()) as usize,
        ]
    };

    /// Brings both factors to the scratch memory a slice of their depth at a time, and calls `multiply` with each.
    /// `IN_TURNS` has two feeds for each factor, and needs an even number of slices.
    #[inline(always)]
    pub fn in_slices<const IN_TURNS: bool>(&self, mut multiply: impl FnMut([Panel; 2], u32)) {
        let scratch =
            intrinsics::tile_scratch(const { Self::SLICE_BYTES[0] + Self::SLICE_BYTES[1] });
        let panels =
            Self::panels([scratch, scratch.wrapping_add(Self::SLICE_BYTES[0])], Self::SLICE);
        let Parts::InMemory(right) = self.right else { return };
        // The feeds of a left factor in registers go unused, and without `IN_TURNS` so do the odd ones.
        let left = if let Parts::InMemory(left) = self.left { left } else { right };
        let (mut a, mut b, mut c, mut d) = (NO_CHUNKS, NO_CHUNKS, NO_CHUNKS, NO_CHUNKS);
        let (mut even, mut odd) = (
            Self::feeds::<0>([left, right], panels, &mut a, &mut b),
            Self::feeds::<1>([left, right], panels, &mut c, &mut d),
        );
        let (distance, mut first) = (if IN_TURNS { 2 } else { 1 }, 0);
        while first < K as u32 {
            self.take_turn(&mut even, panels, first, distance, &mut multiply);
            if IN_TURNS {
                self.take_turn(&mut odd, panels, first + Self::SLICE, distance, &mut multiply);
            }
            first += distance * Self::SLICE;
        }
        Self::finish(even);
        if IN_TURNS {
            Self::finish(odd);
        }
    }

    #[inline(always)]
    fn feeds<'c, const FIRST: usize>(
        [left, right]: [&Source<F>; 2],
        panels: [Panel; 2],
        left_chunks: &'c mut Chunks,
        right_chunks: &'c mut Chunks,
    ) -> (Feed<'c, F, FIRST>, Feed<'c, F, FIRST>) {
        (
            Feed::new(left, Self::IS_DEPTH_MAJOR[0], panels[0], left_chunks),
            Feed::new(right, Self::IS_DEPTH_MAJOR[1], panels[1], right_chunks),
        )
    }

    /// Multiplies the slices at the depth `first`, and has the feeds go on by `distance` slices.
    #[inline(always)]
    fn take_turn<const FIRST: usize>(
        &self,
        (left, right): &mut (Feed<F, FIRST>, Feed<F, FIRST>),
        panels: [Panel; 2],
        first: u32,
        distance: u32,
        multiply: &mut impl FnMut([Panel; 2], u32),
    ) {
        barrier();
        // SAFETY: all threads have finished with what the scratch memory held.
        unsafe {
            if const { Self::IS_LEFT_IN_REGISTERS }
                && let Parts::InRegisters(tile) = self.left
            {
                for_each_place::<R, K>(|at| {
                    if at.column.wrapping_sub(first) < Self::SLICE {
                        panels[0]
                            .pointer(at.row, (at.column - first) * size_of::<F>() as u32)
                            .cast::<F>()
                            .write(tile.at(at));
                    }
                })
            }
            // The tensor cores are idle here, so one branch serves both factors.
            if (Self::IS_LEFT_IN_REGISTERS | left.is_loaded) & right.is_loaded {
                if const { !Self::IS_LEFT_IN_REGISTERS } {
                    left.store();
                }
                right.store();
            } else {
                if const { !Self::IS_LEFT_IN_REGISTERS } {
                    left.fetch();
                }
                right.fetch();
            }
        }
        commit_copies();
        finish_copies(0);
        multiply(panels, Self::SLICE);
        let was_last = first + distance * Self::SLICE >= K as u32;
        if const { !Self::IS_LEFT_IN_REGISTERS } {
            left.advance(distance, was_last);
        }
        right.advance(distance, was_last);
    }

    #[inline(always)]
    fn finish<const FIRST: usize>((left, right): (Feed<F, FIRST>, Feed<F, FIRST>)) {
        if const { !Self::IS_LEFT_IN_REGISTERS } {
            left.finish();
        }
        right.finish();
    }
}
