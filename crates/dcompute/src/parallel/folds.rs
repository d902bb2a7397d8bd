//! Reductions. Each block folds a share of the items into a part, and then one block folds the parts.

use super::adapters::{Borrowed, Enumerate};
use super::lanes::{IS_CPU, LANES, PerLane, bytes_for_lane};
use super::parts::{Pair, Part, is_small};
use super::phases::{Method, Plan, Recipe, Work};
use super::rows::{self, for_each_row, for_each_tile};
use super::runs::{Runs, run_length, with_length};
use super::{Iterate, Key, Reduce, Source, keys::Bits};
use crate::{Global, Shared, barrier, block_id, hint, local_index, platform};
use bytemuck::{AnyBitPattern, Zeroable};
use core::array;
use dcompute_abi::parallel::HEADER_WORDS;

/// Here a count says only whether there are any items.
type Flagged<T> = Part<T, u32>;

const fn recipe<T>() -> Recipe {
    Recipe { method: Method::Reduce, bytes: size_of::<Flagged<T>>() as u32, tile: 4 * LANES as u32 }
}

/// The numbers of the blocks whose results a lane takes in phase 1.
#[inline]
pub fn own_blocks(blocks: u32, lane: usize) -> core::ops::Range<usize> {
    let each = blocks.div_ceil(LANES as u32) as usize;
    lane * each..(blocks as usize).min((lane + 1) * each)
}

/// Phase 0 keeps what `fold_share` gives. Phase 1 gives one thread the combination of all blocks' results.
#[inline(always)]
fn reduce<const PHASE: u32, T: AnyBitPattern>(
    work: &Work<impl Sized>,
    combine: &impl Fn(T, T) -> T,
    fold_share: impl FnOnce() -> Flagged<T>,
) -> Option<Flagged<T>> {
    let words = work.scratch.slice(HEADER_WORDS..);
    let length = 8 * words.len() / size_of::<Flagged<T>>();
    // SAFETY: the host aligns scratch memory to 16 bytes, and a part takes any bits.
    let parts: Global<Flagged<T>> =
        unsafe { Global::from_raw_parts(words.as_pointer().as_ptr().cast(), length) };
    let parts = parts.slice(..work.blocks as usize);
    if const { PHASE == 0 } {
        let total = fold_share();
        if local_index() == 0 {
            parts.store(block_id().x, total);
        }
        return None;
    }
    let join = |earlier: Flagged<T>, later| earlier.then(later, combine);
    let own = |lane| {
        let (blocks, mut total) = (own_blocks(work.blocks, lane), Part::zeroed());
        for first in blocks.clone().step_by(8) {
            hint::unroll::<1>();
            let get = |at: usize| {
                if first + at < blocks.end.min(parts.len()) {
                    parts.load(first + at)
                } else {
                    Part::zeroed()
                }
            };
            total = match const { rows::are_few::<Flagged<T>>(8) } {
                // The loads come first, and so overlap.
                true => array::from_fn::<_, 8, _>(get).into_iter().fold(total, join),
                false => (0..8).map(get).fold(total, join),
            };
        }
        total
    };
    Some(PerLane::from_fn(own).reduce(join)).filter(|_| local_index() == 0)
}

/// Tiles whose parts are combined across the block at once. Until then, each eighth of the lanes keeps those of one.
const BATCH: usize = 8;

const fn is_batched<T>() -> bool {
    size_of::<Flagged<T>>() <= 32
}

const fn ordered_run<T>() -> usize {
    let in_batch =
        if is_batched::<T>() { (size_of::<Flagged<T>>() * (BATCH + 1)).div_ceil(BATCH) } else { 0 };
    run_length::<T>(bytes_for_lane::<Flagged<T>>() + in_batch)
}

/// Gives each lane of the eighth `number` the combination of eight neighbouring `parts`. It has a barrier.
#[inline(always)]
fn keep_eighth<T: AnyBitPattern>(
    kept: &mut PerLane<T>,
    number: usize,
    parts: PerLane<T>,
    join: impl Fn(T, T) -> T,
) {
    const CELLS: usize = LANES + LANES / BATCH;
    // SAFETY: the array has so many elements, and is only used so.
    let cells = || unsafe {
        Shared::<T>::from_raw_parts(platform::shared::<[T; CELLS], [T; BATCH]>().cast(), CELLS)
    };
    if !IS_CPU {
        // A gap after each eight keeps their readers in different banks.
        cells().store(local_index() + local_index() / BATCH, *parts.of(local_index()));
        barrier();
    }
    kept.update(number * LANES / BATCH..(number + 1) * LANES / BATCH, |lane, _| {
        let group = lane % (LANES / BATCH);
        let part = |at| {
            if IS_CPU {
                *parts.of(BATCH * group + at)
            } else {
                cells().load((BATCH + 1) * group + at)
            }
        };
        let mut total = part(0);
        for at in 1..BATCH {
            hint::unroll_fully();
            total = join(total, part(at));
        }
        total
    });
}

#[inline]
fn fold_in_order<S: Source<Item: AnyBitPattern>, const R: usize>(
    source: &S,
    combine: &impl Fn(S::Item, S::Item) -> S::Item,
    blocks: u32,
) -> Flagged<S::Item> {
    let (tile, mut total) = (R * LANES, Part::zeroed());
    let join = |earlier: Flagged<S::Item>, later| earlier.then(later, combine);
    let batch = if is_batched::<S::Item>() { BATCH * tile } else { tile };
    for_each_tile(rows::share(source.extent(), blocks, tile), batch, |first, length| {
        let (mut kept, mut number) = (PerLane::from_fn(|_| Part::zeroed()), 0);
        for_each_tile(first..first + length, tile, |start, length| {
            // SAFETY: the share lies within the extent.
            let runs = unsafe { Runs::<_, R>::new(source, start, length) };
            let parts = PerLane::from_fn(|lane| runs.fold(lane, |item| item, combine).0);
            match const { is_batched::<S::Item>() } {
                true => keep_eighth(&mut kept, number, parts, join),
                false => kept = parts,
            }
            number += 1;
        });
        total = join(total, kept.reduce(join));
        total.count = total.count.min(1);
    });
    total
}

/// For an operation that commutes. Each lane folds its own column of the rows.
#[inline]
fn fold_in_any_order<T: AnyBitPattern>(
    source: &impl Source<Item = T>,
    neutral: T,
    combine: &impl Fn(T, T) -> T,
    blocks: u32,
) -> Flagged<T> {
    const ROWS: usize = 16;
    let (source, mut totals) = (Borrowed(source), PerLane::from_fn(|_| neutral));
    let share = rows::share(source.extent(), blocks, ROWS * LANES);
    if IS_CPU {
        // SAFETY: each use has an index of the share, which lies within the extent.
        let add = |total, index| combine(total, unsafe { source.get(index) }.unwrap_or(neutral));
        for_each_tile(share, LANES, |start, length| match length {
            LANES => totals.update(0..LANES, |lane, total| add(total, start + lane)),
            _ => totals.update(0..length, |lane, total| add(total, start + lane)),
        });
    } else {
        let mut add = |_, item| totals.update(0..LANES, |_, total| combine(total, item));
        // SAFETY: the share lies within the extent.
        unsafe {
            if const { rows::are_few::<T>(ROWS) } {
                for_each_tile(share, ROWS * LANES, |start, length| {
                    for_each_row::<_, ROWS>(&source, (start, length), local_index(), &mut add)
                });
            } else {
                for_each_tile(share, 4 * LANES, |start, length| {
                    for_each_row::<_, 4>(&source, (start, length), local_index(), &mut add)
                });
            }
        }
    }
    Part { value: totals.reduce(combine), count: 1 }
}

/// `reduce`
pub struct Reducing<S: Iterate, Combine> {
    pub source: S,
    pub initial: S::Item,
    pub combine: Combine,
}

impl<S: Iterate, Combine> Plan for Reducing<S, Combine> {
    const RECIPE: Recipe = recipe::<S::Item>();
    const FITS: bool = is_small::<S::Item>();
}

#[diagnostic::do_not_recommend]
impl<T: AnyBitPattern, S: Source<Item = T>, Combine: Fn(T, T) -> T> Reduce<T>
    for Reducing<S, Combine>
{
    #[inline]
    fn run<const PHASE: u32>(self, work: Work<impl Sized>) -> Option<T> {
        let Self { source, initial, combine } = &self;
        let fold = || {
            with_length!(
                ordered_run::<T>(),
                [23, 11, 7, 3],
                fold_in_order::<S>(source, combine, work.blocks)
            )
        };
        let total = reduce::<PHASE, _>(&work, combine, fold)?;
        Some(Part { value: *initial, count: 1 }.then(total, combine).value)
    }
}

/// A reduction whose operation commutes, and leaves a value as it is if the other is `neutral`.
pub struct Tallying<S: Iterate, Combine, Finish> {
    pub source: S,
    pub neutral: S::Item,
    pub combine: Combine,
    pub finish: Finish,
}

impl<S: Iterate, Combine, Finish> Plan for Tallying<S, Combine, Finish> {
    const RECIPE: Recipe = recipe::<S::Item>();
}

#[diagnostic::do_not_recommend]
impl<
    State: AnyBitPattern,
    T,
    S: Source<Item = State>,
    Combine: Fn(State, State) -> State,
    Finish: Fn(State) -> T,
> Reduce<T> for Tallying<S, Combine, Finish>
{
    #[inline]
    fn run<const PHASE: u32>(self, work: Work<impl Sized>) -> Option<T> {
        let fold = || fold_in_any_order(&self.source, self.neutral, &self.combine, work.blocks);
        reduce::<PHASE, _>(&work, &self.combine, fold).map(|total| (self.finish)(total.value))
    }
}

/// Finds the first least key or the last greatest one, and then asks the source for that item again. So items may be
/// of any size.
pub struct Choosing<S, F, const IS_GREATEST: bool>(pub S, pub F);

impl<S: Iterate, K: Key, F: Fn(&S::Item) -> K, const IS_GREATEST: bool> Plan
    for Choosing<S, F, IS_GREATEST>
{
    const RECIPE: Recipe = recipe::<Pair<K::Bits, usize>>();
}

#[diagnostic::do_not_recommend]
impl<S: Source, K: Key, F: Fn(&S::Item) -> K, const IS_GREATEST: bool> Reduce<Option<S::Item>>
    for Choosing<S, F, IS_GREATEST>
{
    #[inline]
    fn run<const PHASE: u32>(self, work: Work<impl Sized>) -> Option<Option<S::Item>> {
        let Self(items, key) = &self;
        // The wanted item has the least pair. No item has the neutral one, whose index is out of bounds either way.
        let flip =
            |index: usize| if IS_GREATEST { (usize::MAX - 1).wrapping_sub(index) } else { index };
        let source = Enumerate(Borrowed(items)).map(|(index, item)| match key(&item).bits() {
            bits if IS_GREATEST => Pair(bits.reversed(), flip(index)),
            bits => Pair(bits, index),
        });
        let finish = |Pair(_, index)| {
            // SAFETY: the index is checked.
            Some(flip(index))
                .filter(|&index| index < items.extent())
                .and_then(|index| unsafe { items.get(index) })
        };
        let neutral = Pair(K::Bits::zeroed().reversed(), usize::MAX);
        Tallying { source, neutral, combine: Ord::min, finish }.run::<PHASE>(work)
    }
}
