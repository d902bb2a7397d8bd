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
mod product;
mod reduce;
mod ring;
mod scalar;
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

/// Calls `visit` with this thread's share of the numbers below `count`. Neighbouring threads get neighbouring
/// numbers. `visit` gets each as two parts: a multiple of the number of threads, and this thread's position.
#[inline(always)]
fn share_out(count: u32, mut visit: impl FnMut(u32, u32)) {
    let mut first = 0;
    while first < count {
        if count - first >= threads() || thread() < count - first {
            visit(first, thread());
        }
        first += threads();
    }
}

/// The row and the column of the number `first + own` from [`share_out`], in rows of `width`. Where the threads
/// cover whole rows, the compiler sees that each thread stays in its column.
#[inline(always)]
fn position(first: u32, own: u32, width: u32) -> (u32, u32) {
    let width = width.max(1);
    match threads() % width {
        0 => (first / width + own / width, own % width),
        _ => ((first + own) / width, (first + own) % width),
    }
}
