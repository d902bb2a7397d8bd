//! The phase of a sort that moves a tile on a GPU.
//!
//! Each *group* of 32 threads takes neighbouring *rows* of 32 items, and gives each item its *rank*: the number of
//! earlier ones in the group that have its digit. The groups' counts then give each item its place in the tile. The
//! tile is sorted in shared memory, so that neighbouring threads write neighbouring elements.

use super::lanes::{LANES, PerLane};
use super::sort::{extent_of_pass, share_word, tile_word};
use super::{Iterate, Source, each, phases::Work, rows};
use crate::{
    Global, Shared, Target, barrier, block_id, hint, local_index, platform, ptx, shared, subgroup,
    target,
};
use bytemuck::AnyBitPattern;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use core::{array, hint::black_box, slice};
use dcompute_abi::parallel::TILES_IN_SHARE;

const GROUP: usize = 32;
const GROUPS: usize = LANES / GROUP;
/// Stands for the digit of an index that has no item.
const NO_DIGIT: u32 = LANES as u32;
/// With a block's other arrays, this fits the 32 KiB of a small GPU.
const STAGE_BYTES: usize = 24 << 10;

/// How many items each thread takes. With one, items go straight to the output, and so may have any size.
pub const fn rows_in_tile<T>() -> usize {
    match (STAGE_BYTES / LANES).checked_div(size_of::<T>()) {
        _ if align_of::<T>() > 16 => 1,
        Some(16..) => 16,
        Some(12..) => 12,
        Some(8..) => 8,
        Some(6..) => 6,
        Some(4..) => 4,
        Some(2..) => 2,
        _ => 1,
    }
}

/// Shared memory that holds the groups' counts and what [`peers_by_atomics`] needs, and later the tile's items.
#[inline]
fn stage<'a, T: AnyBitPattern>() -> Shared<'a, T> {
    let words = platform::shared::<[u128; STAGE_BYTES / 16], [AtomicU32; GROUP]>();
    // SAFETY: so many elements fit, `rows_in_tile` has checked their alignment, and each type takes any bits.
    unsafe { Shared::from_raw_parts(words.cast(), STAGE_BYTES / size_of::<T>().max(1)) }
}

/// Whether a group is a subgroup.
#[inline]
fn has_warps() -> bool {
    matches!(target(), Target::Nvptx { .. }) || platform::has_warps()
}

/// The lanes of a warp whose `word` has another top bit than this one's.
#[inline(always)]
fn differing(word: u32) -> u32 {
    if let Target::Nvptx { .. } = target() {
        // SAFETY: the whole warp runs it, and it touches only its own registers. LLVM's code for it is twice as long.
        return unsafe {
            ptx!(
                "{ .reg .pred p; .reg .b32 own; setp.lt.s32 p, %1, 0; shr.s32 own, %1, 31;
                   vote.sync.ballot.b32 %0, p, 0xffffffff; xor.b32 %0, %0, own; }",
                word
            )
        };
    }
    let votes = platform::ballot(word.cast_signed() < 0) as u32;
    if word.cast_signed() < 0 { !votes } else { votes }
}

/// The lanes of a warp that have this one's `digit`, of which `bits` count.
#[inline(always)]
fn peers_by_votes(digit: u32, bits: u32) -> u32 {
    let mut others = 0;
    for bit in 0..bits {
        hint::unroll_fully();
        others |= differing(digit << (31 - bit));
    }
    !others
}

/// The same on any device. `words` has a zero for each digit, which the caller must restore.
#[inline(always)]
fn peers_by_atomics(digit: u32, words: &[AtomicU32], lane: usize) -> u32 {
    let (word, own) = (&words[digit as usize % LANES], u32::from(digit != NO_DIGIT) << lane);
    word.fetch_or(own, Relaxed);
    barrier();
    word.load(Relaxed)
}

/// Gives each digit's rank, above its own 16 bits, and leaves the group's count of each digit in `counts`.
#[inline(always)]
fn rank<const R: usize>(
    digits: [u32; R],
    may_be_absent: bool,
    counts: Shared<u32>,
    words: Option<&[AtomicU32]>,
) -> [u32; R] {
    let (lane, mut ranked) = (local_index() % GROUP, digits);
    let meet = || if words.is_some() { barrier() } else { subgroup::barrier() };
    for word in (0..LANES / GROUP).map(|row| row * GROUP + lane) {
        hint::unroll_fully();
        counts.store(word, 0);
        words.inspect(|words| words[word].store(0, Relaxed));
    }
    for digit in &mut ranked {
        hint::unroll_fully();
        meet();
        let peers = match words {
            Some(words) => peers_by_atomics(*digit, words, lane),
            None => peers_by_votes(*digit, LANES.ilog2() + u32::from(may_be_absent)),
        };
        let word = *digit as usize % LANES;
        let rank = counts.load(word).wrapping_add((peers & ((1 << lane) - 1)).count_ones());
        meet();
        if peers >> lane == 1 && !(may_be_absent && *digit == NO_DIGIT) {
            counts.store(word, rank.wrapping_add(1));
            words.inspect(|words| words[word].store(0, Relaxed));
        }
        // The optimiser would keep both halves and an address, in three registers.
        *digit = black_box(*digit | rank << 16);
    }
    ranked
}

/// This thread's item in each of its group's rows, and the item's digit, or else `absent`.
///
/// # Safety
/// The tile must lie within the source's extent.
#[inline(always)]
unsafe fn load<T: AnyBitPattern, const R: usize>(
    source: &impl Source<Item = T>,
    (start, length): (usize, usize),
    digit: impl Fn(&T) -> u32,
    absent: u32,
) -> ([T; R], [u32; R]) {
    let first = local_index() / GROUP * (R * GROUP) + local_index() % GROUP;
    let (mut found, mut items, mut digits) = ([None; R], [T::zeroed(); R], [absent; R]);
    // SAFETY: the caller's promise, and each use has a row that lies within the tile.
    let get = |row: usize| unsafe { source.get(start + first + row * GROUP) };
    if R > 1 && length == R * LANES {
        for (row, item) in found.iter_mut().enumerate() {
            hint::unroll_fully();
            *item = get(row);
        }
        for (row, item) in found.iter().enumerate() {
            hint::unroll_fully();
            if let Some(item) = item {
                (items[row], digits[row]) = (*item, digit(item));
            }
        }
    } else {
        for row in 0..R {
            hint::unroll_fully();
            if let Some(item) = (first + row * GROUP < length).then(|| get(row)).flatten() {
                (items[row], digits[row]) = (item, digit(&item));
            }
        }
    }
    (items, digits)
}

/// The bytes of the widest word that divides an item, or 0 if none does.
const fn widest_word<T>() -> usize {
    match size_of::<T>().trailing_zeros() {
        zeros @ 2..=4 => 1 << zeros,
        5..64 => 16,
        _ => 0,
    }
}

/// Copies the first `kept` items of the stage to the output, in words, so that a warp's stores leave no gaps. Only what
/// `is_usual` is worth unrolling.
#[inline(always)]
fn write_words<T: AnyBitPattern, Word: AnyBitPattern, const R: usize>(
    output: Global<T>,
    kept: usize,
    shift: impl Fn(&T) -> usize,
    is_usual: bool,
) {
    let each = const {
        size_of::<T>().div_ceil(if size_of::<Word>() == 0 { 1 } else { size_of::<Word>() })
    };
    // SAFETY: they are the same bytes, and the caller has checked their alignment.
    let output = unsafe {
        Global::<Word>::from_raw_parts(output.as_pointer().as_ptr().cast(), each * output.len())
    };
    let write = |place: usize| {
        // SAFETY: the place lies within the tile, which fits the stage.
        let (item, word) = unsafe {
            (
                stage().load_unchecked((place as u32 / each as u32) as usize),
                stage().load_unchecked(place),
            )
        };
        // An index is out of bounds only if the output is too short, which block 0 reports, or if a closure has given
        // two results for one item.
        let index = shift(&item).wrapping_mul(each).wrapping_add(place);
        if index < output.len() {
            // SAFETY: the index is checked.
            unsafe { rows::write(output, index, word) }
        }
    };
    if kept >= R * LANES && is_usual {
        for row in 0..R * each {
            hint::unroll_fully();
            write(local_index() + row * LANES);
        }
    } else {
        for place in (local_index()..kept * each).step_by(LANES) {
            hint::unroll::<1>();
            write(place);
        }
    }
}

#[inline]
pub fn move_tile<S: Source<Item: AnyBitPattern>, const R: usize>(
    source: &S,
    digit: impl Fn(&S::Item) -> u32,
    work: Work<S::Item>,
) {
    let (own, tile, start) = (local_index(), block_id().x, block_id().x * R * LANES);
    let extent = extent_of_pass(source, &work);
    if start >= extent {
        return;
    }
    // Each thread keeps the books for the digit of its own number.
    let in_share = tile_word(&work, tile, own).map_or(0, |word| word.load(Relaxed));
    let first_index =
        work.scratch.load(share_word(tile / TILES_IN_SHARE, own)).wrapping_add(in_share.into())
            as usize;

    // With no filter, only the end of the last tile lacks items. Those get the last digit, and so the last places.
    let (may_be_absent, length) = (S::IS_FILTERED || R == 1, (extent - start).min(R * LANES));
    let absent = if may_be_absent { NO_DIGIT } else { NO_DIGIT - 1 };
    // SAFETY: the tile lies within the extent.
    let (items, digits): ([_; R], _) = unsafe {
        match work.step {
            0 => load(source, (start, length), &digit, absent),
            _ => load(&each(work.input).copied(), (start, length), &digit, absent),
        }
    };
    let words_of = |group: usize| stage::<u32>().slice(group * LANES..(group + 1) * LANES);
    let counts = words_of(own / GROUP);
    let ranked = if has_warps() {
        rank(digits, may_be_absent, counts, None)
    } else {
        // SAFETY: until the next barrier below, these words are accessed only so.
        let words = unsafe {
            slice::from_raw_parts(
                words_of(GROUPS + own / GROUP).as_pointer().as_ptr().cast(),
                LANES,
            )
        };
        rank(digits, may_be_absent, counts, Some(words))
    };
    barrier();

    // For each digit, an item's index in the output less its place in the tile.
    let (shifts, kept) = (shared!([usize; LANES]), shared!([usize; 1]));
    let of_groups: [u32; GROUPS] = array::from_fn(|group| words_of(group).load(own));
    let count = of_groups.into_iter().fold(0, u32::wrapping_add);
    let mut place = *PerLane::from_fn(|_| count).scan(u32::wrapping_add).0.of(own);
    shifts.store(own, first_index.wrapping_sub(place as usize));
    for (group, of_group) in of_groups.into_iter().enumerate() {
        words_of(group).store(own, place);
        place = place.wrapping_add(of_group);
    }
    if own == LANES - 1 {
        kept.store(0, length.min(place as usize));
    }
    barrier();

    let mut places = ranked;
    for place in &mut places {
        hint::unroll_fully();
        *place = counts
            .load(*place as usize % LANES)
            .wrapping_add(*place >> 16)
            .min((R * LANES - 1) as u32);
    }
    let is_present = |row: usize| !may_be_absent || ranked[row] & NO_DIGIT == 0;
    if const { R == 1 } {
        let index = shifts.load(ranked[0] as usize % LANES).wrapping_add(places[0] as usize);
        if is_present(0) && index < work.output.len() {
            work.output.store(index, items[0]);
        }
        return;
    }
    barrier();
    for row in 0..R {
        hint::unroll_fully();
        if is_present(row) {
            // SAFETY: the place lies within the tile, which fits the stage.
            unsafe { stage().store_unchecked(places[row] as usize, items[row]) };
        }
    }
    barrier();
    let (kept, shift) = (kept.load(0), |item: &_| shifts.load(digit(item) as usize % LANES));
    let width = const { widest_word::<S::Item>() };
    let is_aligned =
        width <= align_of::<S::Item>() || work.output.as_pointer().as_ptr().addr() % width == 0;
    if width == 0 || !is_aligned {
        write_words::<_, S::Item, R>(work.output, kept, shift, width == 0)
    } else if const { widest_word::<S::Item>() == 4 } {
        write_words::<_, u32, R>(work.output, kept, shift, true)
    } else if const { widest_word::<S::Item>() == 8 } {
        write_words::<_, u64, R>(work.output, kept, shift, true)
    } else if const { widest_word::<S::Item>() == 16 } {
        write_words::<_, u128, R>(work.output, kept, shift, true)
    }
}
