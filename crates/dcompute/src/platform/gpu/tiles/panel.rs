//! A factor in shared memory, and the copy that brings it there.
//!
//! On CUDA a panel lies as `wgmma` demands, which also spares `ldmatrix` any bank conflict. It is cut into blocks of
//! columns, each of which is as wide as possible up to 128 bytes. Within a block, the 16-byte *chunks* of each row
//! are permuted by an exclusive or with bits of the row's address. Elsewhere each row has a chunk of padding.

use super::{Team, has_wgmma, is_cuda, thread, threads};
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

    /// Calls `visit` for each of this thread's chunks, with its round of [`Team::share_out`], its row, its position in that
    /// row, and where it begins in `region` if that has aligned rows.
    #[inline(always)]
    pub(super) fn for_each_chunk<F: Factor>(
        self,
        team: Team,
        region: &Region<F>,
        mut visit: impl FnMut(u32, u32, u32, *const F),
    ) {
        let (width, length) = (self.row_bytes / CHUNK_BYTES, CHUNK_BYTES / size_of::<F>() as u32);
        // Eight lanes store at once. Of padded rows with four chunks, those that are four apart share no bank.
        let position = |first| match team.position(first, width) {
            (row, chunk) if !is_cuda() & (width == 4) => {
                (row & !7 | row % 2 * 4 | row % 8 / 2, chunk)
            }
            plain => plain,
        };
        let (row, chunk) = position(0);
        let mut in_own_column = region.pointer_in_row(row, chunk * length);
        team.share_out(self.rows * width, |first| {
            let (row, chunk) = position(first);
            let start = match team.covers_rows(width) {
                true => in_own_column,
                false => region.pointer_in_row(row, chunk * length),
            };
            visit(first, row, chunk, start);
            in_own_column = region.below(in_own_column, team.0 / width.max(1));
        });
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
        // SAFETY: the caller's promise. It reads the first `bytes` of an aligned chunk, which lie in the matrix.
        let copy = |row, chunk, start: *const F, bytes: u32| unsafe {
            ptx!(
                "{ .reg .u64 g; cvta.to.global.u64 g, %1; cp.async.cg.shared.global [%0], [g], 16, %2; }",
                self.address(row, chunk * CHUNK_BYTES),
                start,
                bytes
            )
        };
        if is_cuda()
            & matches!(unrolling, Unrolling::Whole)
            & is_aligned
            & region.covers(self.rows, width * length)
        {
            // Each of a multiprocessor's four schedulers has one of these warps. Its other warps multiply meanwhile.
            let team = Team(threads().min(128));
            if thread() < team.0 {
                self.for_each_chunk(team, region, |_, row, chunk, start| {
                    copy(row, chunk, start, CHUNK_BYTES)
                });
            }
            return;
        }
        // This is the rarer way, so its loop begins at a number that keeps it from being unrolled.
        let mut number = thread();
        while number < self.rows * width {
            let (row, chunk) = (number / width.max(1), number % width.max(1));
            let part = region.from(row, chunk * length);
            if is_cuda() & is_aligned {
                let elements = if part.inside[0] > 0 { part.inside[1].min(length) } else { 0 };
                copy(row, chunk, region.pointer_in_row(row, chunk * length), elements * size);
            } else {
                // SAFETY: the caller's promise.
                unsafe {
                    self.pointer(row, chunk * CHUNK_BYTES).cast::<Chunk>().write(gather(&part))
                };
            }
            number += threads();
        }
    }
}

/// The first elements of the region's first row. They are joined in registers, as Vulkan stores only whole words fast.
#[inline]
fn gather<F: Factor>(region: &Region<F>) -> Chunk {
    let word = |index: u32| {
        let count = const { 4 / size_of::<F>() as u32 };
        (0..count).fold(0, |word, part| {
            let mut bits = 0u32;
            // SAFETY: an element has at most four bytes, and no padding.
            unsafe { (&raw mut bits).cast::<F>().write(region.get(0, index * count + part)) };
            word | bits << (32 / count * part)
        })
    };
    Chunk(if region.contains(0, 0) { [word(0), word(1), word(2), word(3)] } else { [0; 4] })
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
