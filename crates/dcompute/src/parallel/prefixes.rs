//! Scans, compaction and runs of equal keys.
//!
//! Each block scans one tile, [looks back](super::look_back) for the combination of the tiles before, and writes.

use super::lanes::{IS_CPU, LANES, PerLane, bytes_for_lane, for_each_lane};
use super::look_back::{Tree, atomic_words, node_words};
use super::parts::{Pair, Part, is_small};
use super::phases::{Fill, Method, Plan, Recipe, Work};
use super::runs::{Runs, run_length, stage, with_length};
use super::{Collect, Iterate, Scan, Source, keys::Bits, maps, rows};
use crate::{barrier, block_id, hint, local_index};
use bytemuck::{AnyBitPattern, Zeroable};
use core::sync::atomic::Ordering::Relaxed;
use dcompute_abi::parallel::ANY_LENGTH;

/// A plan whose output depends on the combination of the items before each.
trait Prefixes {
    type Source: Source<Item = Self::Item>;
    type Item: AnyBitPattern;
    type State: AnyBitPattern;
    type Output: AnyBitPattern;
    /// Whether each item gives one element of its own type, so that a tile's elements lie together.
    const IS_ONE_TO_ONE: bool = true;

    fn source(&self) -> &Self::Source;
    fn state(item: Self::Item) -> Self::State;
    fn combine(&self, earlier: Self::State, later: Self::State) -> Self::State;

    /// Calls `put` with the index and the value of the element that `item` settles, if there is one. So many items as
    /// `position` come before it. `before` is their combination, and `after` includes `item`.
    fn settle(
        &self,
        item: Self::Item,
        position: u64,
        before: Option<Self::State>,
        after: Self::State,
        put: impl FnOnce(u64, Self::Output),
    );

    /// Calls `put` for an element that no item has settled, and gives the number of elements.
    #[inline]
    fn finish(total: Part<Self::State>, _put: impl FnOnce(u64, Self::Output)) -> u64 {
        total.count
    }
}

/// A value of no size still needs a word in its node, so it gets a count.
const fn has_counts<P: Prefixes>() -> bool {
    P::Source::IS_FILTERED || size_of::<P::State>() == 0
}

const fn run_of<P: Prefixes>() -> usize {
    run_length::<P::Item>(bytes_for_lane::<Part<P::State, u32>>() + bytes_for_lane::<u64>())
}

const fn recipe<P: Prefixes>() -> Recipe {
    Recipe {
        method: if P::IS_ONE_TO_ONE && !P::Source::IS_FILTERED {
            Method::Scan
        } else {
            Method::Compact
        },
        bytes: 4 * node_words::<P::State>(has_counts::<P>()) as u32,
        tile: (run_of::<P>() * LANES) as u32,
    }
}

#[inline]
fn run_prefixes<const PHASE: u32, P: Prefixes>(plan: &P, work: Work<P::Output>) {
    if const { PHASE == 1 } {
        maps::note_extent(plan.source(), work)
    } else if const { PHASE == 2 } {
        with_length!(run_of::<P>(), [23, 11, 7, 3], scan_tile::<P>(plan, work))
    }
}

/// The combination of all items before `tile`, which has this `total`.
#[inline(always)]
fn carry<P: Prefixes, const R: usize>(
    plan: &P,
    work: &Work<P::Output>,
    tile: usize,
    total: Part<P::State>,
) -> Part<P::State> {
    let combine = |earlier, later| plan.combine(earlier, later);
    let fold_run = |earlier_tile: u32, lane: u32| {
        let mut part = Part::zeroed();
        for position in 0..R as u32 {
            hint::unroll::<1>();
            let index = earlier_tile as usize * (R * LANES) + (lane * R as u32 + position) as usize;
            // SAFETY: the tile comes before this block's, which begins within the extent.
            if let Some(item) = unsafe { plan.source().get(index) } {
                part = part.then(Part { value: P::state(item), count: 1 }, &combine);
            }
        }
        part
    };
    let has_counts = const { has_counts::<P>() };
    let tree = Tree { scratch: work.scratch, tiles: work.blocks, has_counts, combine, fold_run };
    let Part { value, count } = tree.look_back(tile as u32, total);
    Part { value, count: if has_counts { count } else { (tile * R * LANES) as u64 } }
}

/// Phase 2. Out of line, LLVM knows that no store changes the plan.
#[cfg_attr(not(target_arch = "nvptx64"), inline(never))]
fn scan_tile<P: Prefixes, const R: usize>(plan: &P, work: Work<P::Output>) {
    let extent = plan.source().extent();
    // A GPU starts its blocks in their order. The CPU's workers do not, so they draw numbers from the header's second word.
    let tile = if IS_CPU {
        atomic_words(work.scratch)[2].fetch_add(1, Relaxed) as usize
    } else {
        block_id().x
    };
    let start = tile * R * LANES;
    if start >= extent.max(1) {
        return;
    }
    // SAFETY: the tile lies within the extent.
    let runs = unsafe { Runs::<_, R>::new(plan.source(), start, (extent - start).min(R * LANES)) };
    let combine = |earlier, later| plan.combine(earlier, later);
    let folded = PerLane::from_fn(|lane| runs.fold(lane, P::state, &combine));
    let parts = PerLane::from_fn(|lane| folded.of(lane).0);
    let (before, total) = parts.scan(|earlier, later| earlier.then(later, &combine));
    let carry = carry::<P, R>(plan, &work, tile, total.widen());

    // An element that the output has no room for is dropped, and the last block reports the length. The CPU drops
    // whole tiles, and so needs no test for each element.
    let room = work.output.len().saturating_sub(carry.count as usize);
    let put = |index: u64, element| {
        if IS_CPU && P::IS_ONE_TO_ONE || (index as usize) < work.output.len() {
            // SAFETY: the index is checked, or lies within a tile that has room.
            unsafe { rows::write(work.output, index as usize, element) }
        }
    };
    let is_staged = P::IS_ONE_TO_ONE && Runs::<P::Source, R>::IS_STAGED;
    let settle = |lane| {
        let own = *before.of(lane);
        let mut place = if P::Source::IS_FILTERED {
            own.count.min((R * lane) as u32)
        } else {
            (R * lane) as u32
        };
        let Part { mut value, mut count } = carry.then(own.widen(), &combine);
        // Unlike a test of the count, this one folds away after the first item.
        let mut is_begun = count > 0;
        runs.for_each_in_place(
            lane,
            folded.of(lane).1,
            #[inline(always)]
            |item| {
                let earlier = is_begun.then_some(value);
                value = earlier.map_or(P::state(item), |earlier| combine(earlier, P::state(item)));
                plan.settle(item, count, earlier, value, |index, element| match is_staged {
                    // SAFETY: the place began no later than the lane's run, and has at most `R` steps.
                    true => unsafe {
                        stage::<P::Output, R>().store_unchecked(place as usize, element)
                    },
                    false => put(index, element),
                });
                (place, count, is_begun) = (place + 1, count.wrapping_add(1), true);
            },
        );
    };
    if !(IS_CPU && P::IS_ONE_TO_ONE) || total.count as usize <= room {
        for_each_lane(settle);
    }
    if is_staged {
        barrier();
        let (lane, first) = (local_index(), carry.count as usize);
        let count = room.min(total.count as usize).min(R * LANES) as u32;
        // SAFETY: each use has a place that is less than `count`, so it lies in the stage, and the output has room.
        let write = |place| unsafe {
            rows::write(work.output, first + place, stage::<P::Output, R>().load_unchecked(place))
        };
        if !P::Source::IS_FILTERED && count as usize == R * LANES {
            for row in 0..R {
                hint::unroll_fully();
                write(lane + row * LANES);
            }
        } else {
            for row in 0..(count + (LANES - 1 - lane) as u32) / LANES as u32 {
                hint::unroll::<4>();
                write(lane + row as usize * LANES);
            }
        }
    }
    // A panic before the last barrier would cost all threads a flag on Vulkan.
    if local_index() == 0 && (extent - start <= R * LANES || tile + 1 == work.blocks as usize) {
        let length = P::finish(carry.then(total.widen(), &combine), put);
        maps::check_extent(extent, work.blocks as usize, R * LANES);
        work.scratch.store(0, length);
        if work.step != ANY_LENGTH {
            maps::check_length(work.output, length as usize);
        }
    }
}

pub struct Collecting<S>(pub S);

impl<S: Source<Item: AnyBitPattern>> Plan for Collecting<S> {
    const RECIPE: Recipe = if S::IS_FILTERED { recipe::<Self>() } else { maps::RECIPE };
}

impl<T: AnyBitPattern, S: Source<Item = T>> Prefixes for Collecting<S> {
    type Source = S;
    type Item = T;
    type State = ();
    type Output = T;

    #[inline]
    fn source(&self) -> &S {
        &self.0
    }

    #[inline]
    fn state(_: T) {}

    #[inline]
    fn combine(&self, (): (), (): ()) {}

    #[inline]
    fn settle(&self, item: T, position: u64, _: Option<()>, (): (), put: impl FnOnce(u64, T)) {
        put(position, item)
    }
}

impl<T: AnyBitPattern, S: Source<Item = T>> Fill<T> for Collecting<S> {
    #[inline]
    unsafe fn run<const PHASE: u32>(self, work: Work<T>) {
        if const { S::IS_FILTERED } {
            run_prefixes::<PHASE, _>(&self, work)
        } else {
            maps::collect::<PHASE, _>(&self.0, work)
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: AnyBitPattern, S: Source<Item = T>> Collect<T> for Collecting<S> {}

pub struct Scanning<S: Iterate, Combine> {
    pub source: S,
    pub combine: Combine,
    /// Only an exclusive scan has one.
    pub initial: Option<S::Item>,
}

impl<T: AnyBitPattern, S: Source<Item = T>, Combine: Fn(T, T) -> T> Plan for Scanning<S, Combine> {
    const RECIPE: Recipe = recipe::<Self>();
    const FITS: bool = is_small::<T>();
    const MIN_BLOCKS: u32 =
        if size_of::<T>() <= 4 && S::TOUCHED_BYTES <= 4 && !S::IS_FILTERED { 6 } else { 0 };
}

impl<T: AnyBitPattern, S: Source<Item = T>, Combine: Fn(T, T) -> T> Prefixes
    for Scanning<S, Combine>
{
    type Source = S;
    type Item = T;
    type State = T;
    type Output = T;

    #[inline]
    fn source(&self) -> &S {
        &self.source
    }

    #[inline]
    fn state(item: T) -> T {
        item
    }

    #[inline]
    fn combine(&self, earlier: T, later: T) -> T {
        (self.combine)(earlier, later)
    }

    #[inline]
    fn settle(&self, _: T, position: u64, before: Option<T>, after: T, put: impl FnOnce(u64, T)) {
        let exclusive = |initial| before.map_or(initial, |before| (self.combine)(initial, before));
        put(position, self.initial.map_or(after, exclusive))
    }
}

impl<T: AnyBitPattern, S: Source<Item = T>, Combine: Fn(T, T) -> T> Fill<T>
    for Scanning<S, Combine>
{
    #[inline]
    unsafe fn run<const PHASE: u32>(self, work: Work<T>) {
        run_prefixes::<PHASE, _>(&self, work)
    }
}

#[diagnostic::do_not_recommend]
impl<T: AnyBitPattern, S: Source<Item = T>, Combine: Fn(T, T) -> T> Scan<T>
    for Scanning<S, Combine>
{
}

/// Its source gives each item after its key.
pub struct Merging<S, Combine> {
    pub source: S,
    pub combine: Combine,
}

/// What is known of some neighbouring items: their first and their last key, the combination of their last run,
/// and the number of runs before that one.
type Stretch<K, T> = Pair<Pair<K, K>, Pair<T, u64>>;

impl<K: Bits, T: AnyBitPattern, S: Source<Item = Pair<K, T>>, Combine: Fn(T, T) -> T> Plan
    for Merging<S, Combine>
{
    const RECIPE: Recipe = recipe::<Self>();
    const FITS: bool = is_small::<Stretch<K, T>>();
}

impl<K: Bits, T: AnyBitPattern, S: Source<Item = Pair<K, T>>, Combine: Fn(T, T) -> T> Prefixes
    for Merging<S, Combine>
{
    type Source = S;
    type Item = Pair<K, T>;
    type State = Stretch<K, T>;
    type Output = T;
    const IS_ONE_TO_ONE: bool = false;

    #[inline]
    fn source(&self) -> &S {
        &self.source
    }

    #[inline]
    fn state(Pair(key, item): Pair<K, T>) -> Stretch<K, T> {
        Pair(Pair(key, key), Pair(item, 0))
    }

    #[inline]
    fn combine(&self, earlier: Stretch<K, T>, later: Stretch<K, T>) -> Stretch<K, T> {
        let Pair(Pair(first, left_key), Pair(left, left_runs)) = earlier;
        let Pair(Pair(right_key, last), Pair(right, right_runs)) = later;
        let goes_on = left_key == right_key;
        let value = if goes_on && right_runs == 0 { (self.combine)(left, right) } else { right };
        Pair(
            Pair(first, last),
            Pair(value, left_runs.wrapping_add(right_runs).wrapping_add((!goes_on).into())),
        )
    }

    #[inline]
    fn settle(
        &self,
        _: Pair<K, T>,
        _: u64,
        before: Option<Self::State>,
        after: Self::State,
        put: impl FnOnce(u64, T),
    ) {
        if let Some(Pair(_, Pair(ended, runs))) = before
            && after.1.1 > runs
        {
            put(runs, ended);
        }
    }

    #[inline]
    fn finish(total: Part<Self::State>, put: impl FnOnce(u64, T)) -> u64 {
        let Pair(last, earlier_runs) = total.value.1;
        if total.count == 0 {
            return 0;
        }
        put(earlier_runs, last);
        earlier_runs + 1
    }
}

impl<K: Bits, T: AnyBitPattern, S: Source<Item = Pair<K, T>>, Combine: Fn(T, T) -> T> Fill<T>
    for Merging<S, Combine>
{
    #[inline]
    unsafe fn run<const PHASE: u32>(self, work: Work<T>) {
        run_prefixes::<PHASE, _>(&self, work)
    }
}

#[diagnostic::do_not_recommend]
impl<K: Bits, T: AnyBitPattern, S: Source<Item = Pair<K, T>>, Combine: Fn(T, T) -> T> Collect<T>
    for Merging<S, Combine>
{
}
