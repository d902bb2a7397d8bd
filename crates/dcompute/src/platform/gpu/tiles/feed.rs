//! Brings a factor from its matrix to a panel, a slice of its depth at a time.
//!
//! Vulkan has no copy that runs in the background. So there, a slice is loaded into registers while the one before it
//! is multiplied, if the whole tile lies in the matrix and has aligned rows.

use super::panel::{CHUNK_BYTES, Chunk, Panel};
use super::product::slice_of;
use super::{is_cuda, position, share_out, threads};
use crate::tiles::{Factor, region::Region, staged::private::Unrolling};

/// One thread's share of the largest slice: 4 chunks for each of under 384 positions along the side, among 128 threads.
const MOST_CHUNKS: usize = 12;

pub struct Feed<F> {
    region: Region<F>,
    is_depth_major: bool,
    panel: Panel,
    loads_ahead: bool,
    chunks: [Chunk; MOST_CHUNKS],
}

impl<F: Factor> Feed<F> {
    /// `side` and `depth` are those of the whole factor.
    #[inline(always)]
    pub fn new(
        region: Region<F>,
        is_depth_major: bool,
        panel: Panel,
        side: u32,
        depth: u32,
    ) -> Self {
        let is_whole =
            if is_depth_major { region.covers(side, depth) } else { region.covers(depth, side) };
        let loads_ahead = !is_cuda() & is_whole & region.has_aligned_rows(CHUNK_BYTES as usize);
        Self { region, is_depth_major, panel, loads_ahead, chunks: [Chunk([0; 4]); MOST_CHUNKS] }
    }

    /// Calls `visit` with the row and the position in that row of each of this thread's chunks.
    #[inline(always)]
    fn for_each_chunk(&mut self, mut visit: impl FnMut(u32, u32, &mut Chunk)) {
        let width = self.panel.row_bytes / CHUNK_BYTES;
        share_out(self.panel.rows * width, |first, own| {
            let (row, chunk) = position(first, own, width);
            visit(row, chunk, &mut self.chunks[(first / threads().max(1)) as usize % MOST_CHUNKS]);
        });
    }

    /// Must come before [`Self::fill`] for the slice at the depth `first`.
    ///
    /// # Safety
    /// That slice must be one of the factor's.
    #[inline(always)]
    pub unsafe fn prepare(&mut self, first: u32) {
        if self.loads_ahead {
            let slice = slice_of(&self.region, self.is_depth_major, first);
            self.for_each_chunk(|row, chunk, held| {
                let start = slice.pointer_in_row(row, chunk * CHUNK_BYTES / size_of::<F>() as u32);
                // SAFETY: the chunk is aligned, and lies in the matrix.
                *held = unsafe { start.cast::<Chunk>().read() };
            });
        }
    }

    /// # Safety
    /// As for [`Panel::fill`].
    #[inline(always)]
    pub unsafe fn fill(&mut self, first: u32) {
        let panel = self.panel;
        // SAFETY: the caller's promise.
        unsafe {
            if self.loads_ahead {
                self.for_each_chunk(|row, chunk, held| {
                    panel.pointer(row, chunk * CHUNK_BYTES).cast::<Chunk>().write(*held)
                });
            } else {
                let unrolling = if is_cuda() { Unrolling::Whole } else { Unrolling::None };
                panel.fill(&slice_of(&self.region, self.is_depth_major, first), unrolling);
            }
        }
    }
}
