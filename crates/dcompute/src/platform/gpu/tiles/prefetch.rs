//! The registers in which a pipeline on Vulkan carries slices from the step that loads them to the one that uses them.
//!
//! The pipeline does not know which products will use its tiles. So each product fills these as it ends, and checks
//! that they suit it as it begins.

use super::feed::{Chunks, NO_CHUNKS};
use crate::tiles::staged::private::Prefetches;

/// The first two slices of a tile, as far as the pipeline's previous step has loaded them.
pub struct PrefetchedTile(pub(super) [PrefetchedSlice; 2]);

#[derive(Clone, Copy)]
pub(super) struct PrefetchedSlice {
    pub chunks: Chunks,
    /// The slice's shape, as its feed numbers that, if `chunks` holds a slice of this step's tile. Otherwise zero.
    pub of_this_step: u32,
    /// The same, if `chunks` holds a slice of the next step's tile.
    pub of_next_step: u32,
}

/// A [`PrefetchedTile`] for each tile of a pipeline's step. No loop may index it, as it would then stay in memory.
pub struct PrefetchedStep([PrefetchedTile; 4]);

impl PrefetchedStep {
    const NO_SLICE: PrefetchedSlice =
        PrefetchedSlice { chunks: NO_CHUNKS, of_this_step: 0, of_next_step: 0 };
    pub const NOTHING: Self = Self([const { PrefetchedTile([Self::NO_SLICE; 2]) }; 4]);

    /// For the tiles of one step, whose products read and write it.
    #[inline(always)]
    pub fn lend(&mut self) -> Prefetches {
        Prefetches(self.0.as_mut_ptr())
    }

    #[inline(always)]
    pub fn end_step(&mut self) {
        let [a, b, c, d] = &mut self.0;
        a.end_step();
        b.end_step();
        c.end_step();
        d.end_step();
    }
}

impl PrefetchedTile {
    #[inline(always)]
    fn end_step(&mut self) {
        let [even, odd] = &mut self.0;
        (even.of_this_step, even.of_next_step) = (even.of_next_step, 0);
        (odd.of_this_step, odd.of_next_step) = (odd.of_next_step, 0);
    }
}
