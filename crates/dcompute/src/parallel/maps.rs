//! The endings in which no item depends on another: `for_each`, and a `collect` with no filter.

use super::lanes::{IS_CPU, LANES};
use super::phases::{Fill, Method, Plan, Recipe, Work};
use super::rows::{self, for_each_row};
use super::{ForEach, Iterate, Source};
use crate::{Global, block_id, hint, local_index};
use bytemuck::AnyBitPattern;

const ROWS: usize = 4;
pub const RECIPE: Recipe = Recipe { method: Method::Map, bytes: 0, tile: (ROWS * LANES) as u32 };

/// Phase 1 of a map or a scan.
#[inline]
pub fn note_extent<T>(source: &impl Iterate, work: Work<T>) {
    if local_index() == 0 {
        work.scratch.store(0, source.extent() as u64);
    }
}

#[inline]
pub fn check_length<T: AnyBitPattern>(output: Global<T>, length: usize) {
    assert!(
        output.len() == length,
        "the result has {length} elements, but the output has {}",
        output.len()
    );
}

/// For an ending that has a block for each tile.
#[inline]
pub fn check_extent(extent: usize, tiles: usize, tile: usize) {
    assert!(
        extent.div_ceil(tile) <= tiles,
        "the plan has {extent} indices, which is more than its first parameter gives"
    );
}

/// Calls `action` with each item and its index. Which thread has an index does not depend on the source, so no
/// two have the same one, even if they have built different plans.
///
/// # Safety
/// Unless `source` is a [`Source`], each thread of a launch may call this once.
#[inline(always)]
unsafe fn visit<S: Iterate<Item: AnyBitPattern>, T>(
    source: &S,
    work: &Work<T>,
    action: impl Fn(usize, S::Item),
) {
    let (extent, tile) = (source.extent(), if IS_CPU { work.step as usize } else { ROWS * LANES });
    let mut start = block_id().x * tile;
    while start < extent {
        hint::unroll::<1>();
        let (lane, length) = (local_index(), tile.min(extent - start));
        // SAFETY: the caller's promise, and the tile lies within the extent.
        unsafe {
            if IS_CPU {
                (start..start + length).for_each(|index| {
                    source.get(index).into_iter().for_each(|item| action(index, item))
                });
            } else {
                for_each_row::<S, ROWS>(source, (start, length), lane, |row, item| {
                    action(start + lane + row * LANES, item)
                });
            }
        }
        start += work.blocks as usize * tile;
    }
}

#[inline]
pub fn collect<const PHASE: u32, S: Source<Item: AnyBitPattern>>(source: &S, work: Work<S::Item>) {
    if const { PHASE == 2 } {
        check_length(work.output, source.extent());
        // SAFETY: it is a `Source`, and the output has each of its indices.
        unsafe { visit(source, &work, |index, item| rows::write(work.output, index, item)) }
    } else if const { PHASE == 1 } {
        note_extent(source, work)
    }
}

/// Its source has done the work when it gives an item.
pub struct Visiting<S>(pub S);

impl<S> Plan for Visiting<S> {
    const RECIPE: Recipe = RECIPE;
}

impl<S: Iterate<Item = ()>> Fill<u8> for Visiting<S> {
    #[inline]
    unsafe fn run<const PHASE: u32>(self, work: Work<u8>) {
        // SAFETY: the caller's promise.
        unsafe { visit(&self.0, &work, |_, ()| {}) }
    }
}

#[diagnostic::do_not_recommend]
impl<S: Iterate<Item = ()>> ForEach for Visiting<S> {}
