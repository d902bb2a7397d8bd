//! A stable radix sort, with one pass for each byte of the key, from the least significant.
//!
//! A pass counts the digits of each share, turns the counts into indices of the output, and moves the items. On a GPU
//! each tile is moved by a block of its own, so that the blocks that run together write near each other.

use super::lanes::{IS_CPU, LANES, PerLane, for_each_lane};
use super::phases::{Fill, Method, Plan, Recipe, Work};
use super::rows::{self, for_each_row};
use super::sort_tiles::{self, rows_in_tile};
use super::{Iterate, Key, Sort, Source, adapters::Borrowed, each, keys::Bits};
use super::{folds::own_blocks, look_back::atomic_words, maps, runs::with_length};
use crate::{barrier, block_id, hint, local_index, shared};
use bytemuck::AnyBitPattern;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use core::{array, hint::select_unpredictable};
use dcompute_abi::parallel::{HEADER_WORDS, TILES_IN_SHARE};

pub struct Sorting<S, F> {
    pub source: S,
    pub key: F,
}

impl<S: Iterate, K: Key, F: Fn(&S::Item) -> K> Plan for Sorting<S, F> {
    const RECIPE: Recipe = Recipe {
        method: Method::Sort,
        bytes: K::Bits::BYTES,
        tile: (rows_in_tile::<S::Item>() * LANES) as u32,
    };
    const MIN_BLOCKS: u32 = 3;
}

impl<T: AnyBitPattern, S: Source<Item = T>, K: Key, F: Fn(&T) -> K> Fill<T> for Sorting<S, F> {
    #[inline]
    unsafe fn run<const PHASE: u32>(self, work: Work<T>) {
        let digit = |item: &T| (self.key)(item).bits().byte(work.step) as u32;
        if const { PHASE == 1 } {
            return scan_counts(work);
        }
        if const { IS_CPU } {
            match work.step {
                0 => in_turn::<PHASE, _>(&self.source, digit, work),
                _ => in_turn::<PHASE, _>(&each(work.input).copied(), digit, work),
            }
        } else if const { PHASE == 0 } {
            with_length!(
                rows_in_tile::<T>(),
                [16, 12, 8, 6, 4, 2],
                count_tiles::<S>(&self.source, digit, work)
            )
        } else {
            use sort_tiles::move_tile;
            with_length!(
                rows_in_tile::<T>(),
                [16, 12, 8, 6, 4, 2],
                move_tile::<S>(&self.source, digit, work)
            )
        }
        if block_id().x == 0 && local_index() == 0 {
            let extent = self.source.extent();
            if const { PHASE == 0 } {
                return work.scratch.store(1, extent as u64);
            }
            let tiles = if IS_CPU { usize::MAX } else { work.blocks as usize * TILES_IN_SHARE };
            maps::check_extent(extent, tiles, Self::RECIPE.tile as usize);
            maps::check_length(work.output, work.scratch.load(0) as usize);
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: AnyBitPattern, S: Source<Item = T>, K: Key, F: Fn(&T) -> K> Sort<T> for Sorting<S, F> {}

/// The index of a word of scratch memory. Phase 0 puts there the share's number of items with lower digits, above its
/// number with this digit. Phase 1 replaces both by the index in the output of the first with this digit.
#[inline]
pub fn share_word(share: usize, digit: usize) -> usize {
    HEADER_WORDS + share * LANES + digit
}

/// How many items with this digit the earlier tiles of the same share have.
#[inline]
pub fn tile_word<'a, T>(work: &Work<'a, T>, tile: usize, digit: usize) -> Option<&'a AtomicU32> {
    atomic_words(work.scratch).get(2 * share_word(work.blocks as usize, 0) + tile * LANES + digit)
}

/// The first pass reads the source, and each other one the input.
#[inline]
pub fn extent_of_pass<T>(source: &impl Iterate, work: &Work<T>) -> usize {
    select_unpredictable(work.step == 0, source.extent(), work.input.len())
}

#[inline(always)]
fn publish_counts<T>(work: &Work<T>, count: impl Fn(usize) -> u32) {
    let (lower, _) = PerLane::from_fn(&count).scan(u32::wrapping_add);
    for_each_lane(|digit| {
        work.scratch.store(
            share_word(block_id().x, digit),
            u64::from(*lower.of(digit)) << 32 | u64::from(count(digit)),
        )
    });
}

/// Phase 0 on a GPU.
#[inline]
fn count_tiles<S: Source<Item: AnyBitPattern>, const R: usize>(
    source: &S,
    digit: impl Fn(&S::Item) -> u32,
    work: Work<S::Item>,
) {
    let (counts, lane) = (shared!([AtomicU32; LANES]), local_index());
    let extent = extent_of_pass(source, &work);
    let (mut tile, mut count) = (block_id().x * TILES_IN_SHARE, 0);
    counts[lane].store(0, Relaxed);
    while tile < extent.div_ceil(R * LANES).min((block_id().x + 1) * TILES_IN_SHARE) {
        hint::unroll::<1>();
        tile_word(&work, tile, lane).inspect(|word| word.store(count, Relaxed));
        barrier();
        let range = (tile * R * LANES, (extent - tile * R * LANES).min(R * LANES));
        let add = |_, digit: u32| _ = counts[digit as usize % LANES].fetch_add(1, Relaxed);
        // SAFETY: the tile lies within the extent.
        unsafe {
            match work.step {
                0 => for_each_row::<_, R>(
                    &Borrowed(source).map(|item| digit(&item)),
                    range,
                    lane,
                    add,
                ),
                _ => for_each_row::<_, R>(&each(work.input).map(&digit), range, lane, add),
            }
        }
        barrier();
        (tile, count) = (tile + 1, counts[lane].load(Relaxed));
    }
    publish_counts(&work, |_| count);
}

/// Phase 1, with a block for each digit.
#[inline]
fn scan_counts<T>(work: Work<T>) {
    let (digit, scratch) = (block_id().x, work.scratch);
    let words = |lane| own_blocks(work.blocks, lane).map(move |share| share_word(share, digit));
    let add = |[lower, own]: [u64; 2], word: u64| {
        [lower.wrapping_add(word >> 32), own.wrapping_add(word & 0xffff_ffff)]
    };
    let sums =
        PerLane::from_fn(|lane| words(lane).map(|word| scratch.load(word)).fold([0; 2], add));
    let lower = PerLane::from_fn(|lane| sums.of(lane)[0]).reduce(u64::wrapping_add);
    let (before, _) = PerLane::from_fn(|lane| sums.of(lane)[1]).scan(u64::wrapping_add);
    for_each_lane(|lane| {
        let mut next = lower.wrapping_add(*before.of(lane));
        let shares = own_blocks(work.blocks, lane);
        for first in shares.clone().step_by(8) {
            hint::unroll::<1>();
            // The loads come first, as none could pass a store.
            let word =
                |at: usize| (first + at < shares.end).then_some(share_word(first + at, digit));
            let counts: [u64; 8] =
                array::from_fn(|at| word(at).map_or(0, |word| scratch.load(word)));
            for (at, count) in counts.into_iter().enumerate() {
                hint::unroll_fully();
                word(at).inspect(|&word| scratch.store(word, next));
                next = next.wrapping_add(count & 0xffff_ffff);
            }
        }
        if digit == LANES - 1 && lane == LANES - 1 {
            scratch.store(0, next);
        }
    });
}

/// Phase 0 or 2 on the CPU, where a share has no tiles.
#[inline]
fn in_turn<const PHASE: u32, T: AnyBitPattern>(
    source: &impl Source<Item = T>,
    digit: impl Fn(&T) -> u32,
    work: Work<T>,
) {
    let share = rows::share(source.extent(), work.blocks, LANES);
    assert!(share.len() <= u32::MAX as usize, "one block cannot count {} items", share.len());
    // SAFETY: a share lies within the extent.
    let items = share.filter_map(|index| unsafe { source.get(index) });
    if const { PHASE == 0 } {
        let mut counts = [0; LANES];
        items.for_each(|item| counts[digit(&item) as usize] += 1);
        return publish_counts(&work, |digit| counts[digit]);
    }
    let mut places: [usize; LANES] =
        array::from_fn(|digit| work.scratch.load(share_word(block_id().x, digit)) as usize);
    items.for_each(|item| {
        let next = &mut places[digit(&item) as usize];
        // Block 0 reports an output that is too short.
        if *next < work.output.len() {
            work.output.store(*next, item);
        }
        *next += 1;
    });
}
