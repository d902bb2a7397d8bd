//! A factor in shared memory, and the copy that brings it there.
//!
//! On CUDA a panel lies as `wgmma` demands, which also spares `ldmatrix` any bank conflict. It is cut into blocks of
//! columns, each of which is as wide as possible up to 128 bytes. Within a block, the 16-byte *chunks* of each row
//! are permuted by an exclusive or with bits of the row's address. Elsewhere each row has a chunk of padding.

use super::{has_wgmma, is_cuda, position, share_out};
use crate::ptx;
use crate::tiles::{Factor, region::Region, staged::private::Unrolling};

pub const CHUNK_BYTES: u32 = 16;

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Chunk(pub [u32; 4]);

/// Both factors of a product have a *depth*, along which their products are added up, and a *side*: the rows of the
/// left factor, and the columns of the right one.
#[derive(Clone, Copy)]
pub struct Panel {
    pub start: *mut u8,
    /// The rows and their length, as it is stored.
    pub rows: u32,
    pub row_bytes: u32,
}

impl Panel {
    /// `is_depth_major` says whether the depth runs along its rows.
    #[inline(always)]
    pub const fn new<F>(start: *mut u8, side: u32, depth: u32, is_depth_major: bool) -> Self {
        let (rows, columns) = if is_depth_major { (side, depth) } else { (depth, side) };
        Self { start, rows, row_bytes: columns * size_of::<F>() as u32 }
    }

    /// How far apart its rows are, if they are padded.
    #[inline(always)]
    pub const fn pitch(self) -> u32 {
        self.row_bytes + CHUNK_BYTES
    }

    /// The width of a block of columns.
    #[inline(always)]
    pub fn block_bytes(self) -> u32 {
        1 << (self.row_bytes | 128).trailing_zeros()
    }

    /// Where a byte would lie on CUDA without the permutation, which `wgmma` applies itself.
    #[inline(always)]
    pub fn plain_offset(self, row: u32, byte: u32) -> u32 {
        let width = self.block_bytes();
        (byte & !(width - 1)) * self.rows + row * width + (byte & (width - 1))
    }

    #[inline(always)]
    pub fn offset(self, row: u32, byte: u32) -> u32 {
        if !is_cuda() {
            return row * self.pitch() + byte;
        }
        let width = self.block_bytes();
        let permutation = (row % 8 * width >> 7) * CHUNK_BYTES & (width - 1);
        self.plain_offset(row, byte & !(width - 1)) + (byte & (width - 1) ^ permutation)
    }

    #[inline(always)]
    pub fn pointer(self, row: u32, byte: u32) -> *mut u8 {
        // SAFETY: callers name only bytes of the panel.
        unsafe { self.start.add(self.offset(row, byte) as usize) }
    }

    /// What PTX takes for [`Self::pointer`].
    #[inline(always)]
    pub fn address(self, row: u32, byte: u32) -> u32 {
        super::intrinsics::shared_address(self.start) + self.offset(row, byte)
    }

    /// Begins to copy `region` into it. On CUDA, [`finish_copies`] waits for that.
    ///
    /// # Safety
    /// No thread may be reading the panel, and the whole block must make this call.
    #[inline]
    pub unsafe fn fill<F: Factor>(self, region: &Region<F>, unrolling: Unrolling) {
        let (size, width) = (size_of::<F>() as u32, self.row_bytes / CHUNK_BYTES);
        let (length, is_aligned) =
            (CHUNK_BYTES / size, region.has_aligned_rows(CHUNK_BYTES as usize));
        // SAFETY: the caller's promise. Each chunk that is moved whole is aligned, and lies in the matrix.
        let move_whole = |row, chunk| unsafe {
            let (from, byte) = (region.pointer_in_row(row, chunk * length), chunk * CHUNK_BYTES);
            if is_cuda() {
                ptx!(
                    "{ .reg .u64 g; cvta.to.global.u64 g, %1; cp.async.cg.shared.global [%0], [g], 16; }",
                    self.address(row, byte),
                    from
                )
            } else {
                self.pointer(row, byte).cast::<Chunk>().write(from.cast::<Chunk>().read())
            }
        };
        if matches!(unrolling, Unrolling::Whole)
            & is_aligned
            & region.covers(self.rows, width * length)
        {
            return share_out(self.rows * width, |first, own| {
                let (row, chunk) = position(first, own, width);
                move_whole(row, chunk);
            });
        }
        // This is the rarer way, so its loop begins at a number that keeps it from being unrolled.
        let mut number = super::thread();
        while number < self.rows * width {
            let (row, chunk) = (number / width.max(1), number % width.max(1));
            if is_aligned & region.covers(row + 1, (chunk + 1) * length) {
                move_whole(row, chunk);
            } else {
                // SAFETY: the caller's promise.
                unsafe {
                    self.pointer(row, chunk * CHUNK_BYTES)
                        .cast::<Chunk>()
                        .write(gather(&region.from(row, chunk * length)))
                };
            }
            number += super::threads();
        }
    }
}

/// The first elements of the region's first row.
#[inline]
fn gather<F: Factor>(region: &Region<F>) -> Chunk {
    let mut chunk = Chunk([0; 4]);
    if region.contains(0, 0) {
        for column in 0..const { CHUNK_BYTES / size_of::<F>() as u32 } {
            // SAFETY: the element lies in the chunk, and has no padding.
            unsafe {
                (&raw mut chunk).cast::<F>().add(column as usize).write(region.get(0, column))
            };
        }
    }
    chunk
}

/// [`Panel::fill`] for a whole staged tile.
#[inline]
pub unsafe fn copy<F: Factor, const R: usize, const C: usize>(
    region: &Region<F>,
    start: *mut u8,
    unrolling: Unrolling,
) {
    // SAFETY: the caller's promise.
    unsafe { Panel::new::<F>(start, R as u32, C as u32, true).fill(region, unrolling) }
}

/// Makes one group of the copies that this thread has begun since the last call.
#[inline(always)]
pub fn commit_copies() {
    if is_cuda() {
        // SAFETY: it only counts copies.
        unsafe { ptx!("cp.async.commit_group;") }
    }
}

/// Waits for this thread's copies, except those in its last `pending` groups, and then for the rest of the block.
#[inline(always)]
pub fn finish_copies(pending: u32) {
    // SAFETY: these only wait.
    unsafe {
        match pending {
            _ if !is_cuda() => {}
            0 => ptx!("cp.async.wait_group 0;"),
            1 => ptx!("cp.async.wait_group 1;"),
            _ => ptx!("cp.async.wait_group 2;"),
        }
    }
    fence_proxies();
    super::barrier();
}

/// Orders this thread's accesses to shared memory before later ones of `wgmma` and TMA, which take another path.
#[inline(always)]
pub fn fence_proxies() {
    if has_wgmma() {
        // SAFETY: it only waits.
        unsafe { ptx!("fence.proxy.async.shared::cta;") }
    }
}
