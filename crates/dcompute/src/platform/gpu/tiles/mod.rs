//! Tile kernels on GPUs.
//!
//! Outside the closures of tile operations, all threads of a block compute the same values and take the same path.
//! So any code here may wait at a barrier. Indices into a tile become constants once the compiler has unrolled
//! the loops over them, and the tile then lies in registers.

mod cooperative;
mod elements;
mod feed;
mod mma_sync;
mod panel;
mod prefetch;
mod product;
mod reduce;
mod ring;
mod scalar;
mod slices;
mod tma;
mod wgmma;

use super::intrinsics::{
    self, tile_barrier as barrier, tile_thread as thread, tile_threads as threads,
    tile_ways as ways,
};
use crate::tiles::Factor;
use crate::{Target, target};
use dcompute_abi::tiles::Format;
pub use elements::Elements;
pub(crate) use intrinsics::{refuse_shape, tile_block as block};
pub(crate) use panel::copy;
pub use prefetch::PrefetchedTile;
pub(crate) use product::add_product;
pub(crate) use ring::{Lease, pipeline, stage};

/// Calls `body` for this block's tile.
#[inline]
pub fn for_each_tile(body: impl Fn()) {
    #[cfg(debug_assertions)]
    super::report::format_panics();
    intrinsics::tile_start(if intrinsics::tile_uses_matrices() {
        cooperative::find_places()
    } else {
        0
    });
    body();
}

#[inline(always)]
fn is_cuda() -> bool {
    matches!(target(), Target::Nvptx { .. })
}

/// Whether products of `F` go to NVIDIA's tensor cores through PTX.
#[inline(always)]
pub(crate) fn has_tensor_cores<F: Factor>() -> bool {
    matches!(target(), Target::Nvptx { capability: 80.. })
        & (const { !matches!(F::FORMAT, Format::F32) } | intrinsics::is_fast())
}

#[inline(always)]
fn has_wgmma() -> bool {
    matches!(target(), Target::Nvptx { capability: 90 }) & intrinsics::target_is_specific()
}

/// The first so many threads of the block, which share some work. Only those may call its methods.
#[derive(Clone, Copy)]
struct Team(u32);

impl Team {
    #[inline(always)]
    fn block() -> Self {
        Self(threads())
    }

    /// Calls `visit` with this thread's share of the numbers below `count`. Neighbouring threads get neighbouring
    /// numbers. `visit` gets the round, which is the number less this thread's position.
    #[inline(always)]
    fn share_out(self, count: u32, mut visit: impl FnMut(u32)) {
        let mut first = 0;
        while first < count {
            if count - first >= self.0 || thread() < count - first {
                visit(first);
            }
            first += self.0;
        }
    }

    /// Whether each thread stays in its column, if the numbers lie in rows of `width`.
    #[inline(always)]
    fn covers_rows(self, width: u32) -> bool {
        self.0.is_multiple_of(width)
    }

    /// The row and the column of this thread's number in the round `first`, in rows of `width`.
    #[inline(always)]
    fn position(self, first: u32, width: u32) -> (u32, u32) {
        let (own, width) = (thread(), width.max(1));
        match self.covers_rows(width) {
            true => (first / width + own / width, own % width),
            false => ((first + own) / width, (first + own) % width),
        }
    }
}
