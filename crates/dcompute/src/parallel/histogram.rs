//! Each block counts its share in memory of its own, and then adds its counts to the output.

use super::lanes::{IS_CPU, LANES};
use super::phases::{Fill, Method, Plan, Recipe, Work};
use super::rows::{self, for_each_row, for_each_tile};
use super::{Histogram, Iterate, Source, adapters::Borrowed, look_back::atomic_words};
use crate::{Global, barrier, hint, local_index, shared};
use bytemuck::AnyBitPattern;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

const ROWS: usize = 16;
/// A block counts so many bins by itself. More are counted straight in the output.
const OWN_BINS: usize = 4096;

/// Its source gives bins.
pub struct Counting<S>(pub S);

impl<S> Plan for Counting<S> {
    const RECIPE: Recipe =
        Recipe { method: Method::Histogram, bytes: 0, tile: (3 * ROWS * LANES) as u32 };
}

/// Adds to a count of 64 bits with atomics of 32, which every device has.
#[inline]
fn add(counts: Global<usize>, bin: usize, amount: u32) {
    if let Some([low, high]) = atomic_words(counts).as_chunks().0.get(bin)
        && amount > 0
        && low.fetch_add(amount, Relaxed).overflowing_add(amount).1
    {
        high.fetch_add(1, Relaxed);
    }
}

/// Calls `action` with each item of this thread's part of the block's share.
#[inline(always)]
fn for_each_item<S: Source<Item: AnyBitPattern>, const R: usize>(
    source: &S,
    blocks: u32,
    mut action: impl FnMut(S::Item),
) {
    let share = rows::share(source.extent(), blocks, ROWS * LANES);
    // SAFETY: a share lies within the extent.
    unsafe {
        match IS_CPU {
            true => share.filter_map(|index| source.get(index)).for_each(action),
            false => for_each_tile(share, R * LANES, |start, length| {
                for_each_row::<_, R>(source, (start, length), local_index(), |_, item| action(item))
            }),
        }
    }
}

/// Counts into an `output` that has at most [`OWN_BINS`]. Gives whether all of this thread's bins were in it, so the
/// loop needs no check.
#[inline(always)]
fn count_apart(source: &impl Source<Item = usize>, blocks: u32, output: Global<usize>) -> bool {
    let source = Borrowed(source).map(|bin| bin.min(OWN_BINS) as u32);
    let (bins, mut greatest) = (output.len().min(OWN_BINS) as u32, 0);
    if IS_CPU {
        let mut counts = [0u32; OWN_BINS + 1];
        for_each_item::<_, ROWS>(&source, blocks, |bin| counts[bin as usize] += 1);
        (0..bins as usize).for_each(|bin| add(output, bin, counts[bin]));
        return counts[bins as usize..].iter().fold(0, |any, count| any | count) == 0;
    }
    // Neighbouring threads count in different copies of a bin, and so seldom meet in a bank.
    let (counts, lane) = (shared!([AtomicU32; OWN_BINS]), local_index() as u32);
    let copies = OWN_BINS as u32 / bins.max(OWN_BINS as u32 / 32).next_power_of_two();
    let count =
        |bin: u32, lane: u32| &counts[(bin * copies + (lane & (copies - 1))) as usize % OWN_BINS];
    (0..OWN_BINS / LANES).for_each(|row| counts[row * LANES + lane as usize].store(0, Relaxed));
    barrier();
    for_each_item::<_, ROWS>(&source, blocks, |bin| {
        count(bin, lane).fetch_add(1, Relaxed);
        greatest = greatest.max(bin);
    });
    barrier();
    for bin in (lane..bins).step_by(LANES) {
        hint::unroll::<1>();
        let in_copies = (lane..lane + copies).map(|copy| count(bin, copy).load(Relaxed));
        add(output, bin as usize, in_copies.fold(0, u32::wrapping_add));
    }
    greatest < bins
}

impl<S: Source<Item = usize>> Fill<usize> for Counting<S> {
    #[inline]
    unsafe fn run<const PHASE: u32>(self, Work { output, blocks, .. }: Work<usize>) {
        let (bins, extent) = (output.len(), self.0.extent());
        // A block's own counts must not overflow. If a bin is out of bounds, the loop below finds it again.
        let is_apart = (bins <= OWN_BINS) & (extent >> 31 < blocks as usize);
        if !(is_apart && count_apart(&self.0, blocks, output)) {
            for_each_item::<_, 2>(&self.0, blocks, |bin| {
                assert!(bin < bins, "an item falls into bin {bin}, but there are only {bins}");
                add(output, bin, 1)
            });
        }
    }
}

#[diagnostic::do_not_recommend]
impl<S: Source<Item = usize>> Histogram for Counting<S> {}
