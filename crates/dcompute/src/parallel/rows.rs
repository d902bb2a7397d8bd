//! How blocks divide the indices, and how their threads read.
//!
//! A *tile* is the indices that a block takes at a time. It is read in *rows* of [`LANES`] neighbouring indices, one for
//! each thread, as memory prefers.

use super::Iterate;
use super::lanes::LANES;
use crate::{Global, block_id, hint, platform};
use bytemuck::AnyBitPattern;
use core::{hint::select_unpredictable, mem::MaybeUninit, ops::Range, ptr};
use dcompute_abi::parallel::MOST_SHARES;

/// The indices of this block, which are whole tiles if there are enough.
///
/// In a long input, each block gets less than the one before it. So the last blocks end together, however many a
/// device runs at once.
#[inline]
pub fn share(extent: usize, blocks: u32, tile: usize) -> Range<usize> {
    // After a branch, Vulkan's passes could not tell that all threads have the same share.
    let (own, tiles) = (block_id().x, extent.div_ceil(tile));
    let is_long = (blocks as usize == MOST_SHARES) & (tiles >= 2 * MOST_SHARES);
    let even = extent.div_ceil(blocks.max(1) as usize);
    let span =
        select_unpredictable(even > tile, even.div_ceil(tile) * tile, even.div_ceil(32) * 32);
    let start = |block: usize| {
        let later_tiles = tiles.wrapping_mul(MOST_SHARES.wrapping_sub(block).wrapping_pow(2))
            / MOST_SHARES.pow(2);
        select_unpredictable(
            is_long,
            tiles.wrapping_sub(later_tiles).wrapping_mul(tile),
            block * span,
        )
    };
    let end = start(own + 1).min(extent);
    start(own).min(end)..end
}

/// Calls `action` with the first index of each tile of `range`, and the number of indices in that tile.
#[inline(always)]
pub fn for_each_tile(range: Range<usize>, tile: usize, mut action: impl FnMut(usize, usize)) {
    let mut start = range.start;
    while start < range.end {
        hint::unroll::<1>();
        action(start, (range.end - start).min(tile));
        start += tile;
    }
}

/// So many rows of these items fit a thread's registers.
pub const fn are_few<T>(rows: usize) -> bool {
    size_of::<T>() * rows <= 128
}

/// Loads an element, and mixes its bits into a word. See [`for_each_row`].
#[inline(always)]
pub fn touch<T>(element: &T) -> u32 {
    #[inline(always)]
    fn in_words<T, Word: Copy>(element: &T) -> u32 {
        let mut mixed = 0;
        for index in 0..size_of::<T>() / size_of::<Word>() {
            hint::unroll_fully();
            let (word, mut wide) =
                (ptr::from_ref(element).cast::<MaybeUninit<Word>>(), [MaybeUninit::new(0u32); 2]);
            // SAFETY: the word lies within the element, is aligned, and fits.
            unsafe {
                wide.as_mut_ptr()
                    .cast::<MaybeUninit<Word>>()
                    .write_unaligned(word.add(index).read())
            };
            mixed ^= platform::freeze_word(wide[0]) ^ platform::freeze_word(wide[1]);
        }
        mixed
    }
    match const { align_of::<T>() } {
        1 => in_words::<T, u8>(element),
        2 => in_words::<T, u16>(element),
        4 => in_words::<T, u32>(element),
        _ => in_words::<T, u64>(element),
    }
}

/// On a GPU, calls `action` with the number of each row of a tile in which `lane` has an item, and with that item.
///
/// # Safety
/// The tile must lie within the source's extent, and have at most `R` rows. See also [`Iterate::get`].
#[inline(always)]
pub unsafe fn for_each_row<S: Iterate<Item: AnyBitPattern>, const R: usize>(
    source: &S,
    (start, length): (usize, usize),
    lane: usize,
    mut action: impl FnMut(usize, S::Item),
) {
    let index = |row: usize| start + lane + row * LANES;
    if const { R > 1 && are_few::<S::Item>(R) } && length == R * LANES {
        // No compiler moves a load above a closure that may panic, so each would wait for the one before. Both ways
        // of this branch give the same, but it needs all loads first, and the closures then reuse them.
        let mut mixed = 0;
        for row in
            0..if const { S::TOUCHED_BYTES <= 16 && S::TOUCHED_BYTES * R <= 256 } { R } else { 0 }
        {
            hint::unroll_fully();
            // SAFETY: the caller's promise.
            mixed ^= unsafe { source.touch(index(row)) };
        }
        if mixed != 0x9e37_79b9 {
            let mut items = [None; R];
            for (row, item) in items.iter_mut().enumerate() {
                hint::unroll_fully();
                // SAFETY: the caller's promise.
                *item = unsafe { source.get(index(row)) };
            }
            for (row, item) in items.iter().enumerate() {
                hint::unroll_fully();
                if let Some(item) = *item {
                    action(row, item);
                }
            }
            return;
        }
    }
    for row in 0..((length + LANES - 1 - lane) / LANES).min(R) {
        hint::unroll::<1>();
        // SAFETY: the caller's promise.
        if let Some(item) = unsafe { source.get(index(row)) } {
            action(row, item);
        }
    }
}

/// Writes an element that no other thread touches. Unlike `Global::store`, this may be a vector's store.
///
/// # Safety
/// `index` must be in bounds.
#[inline(always)]
pub unsafe fn write<T: AnyBitPattern>(output: Global<T>, index: usize, value: T) {
    // SAFETY: the caller's promise.
    unsafe { output.as_pointer().as_ptr().add(index).write(value) }
}
