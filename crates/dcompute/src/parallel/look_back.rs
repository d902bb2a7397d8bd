//! How a block of a scan learns the combination of all tiles before its own, within one launch.
//!
//! Blocks share a tree in scratch memory. A leaf is the total of one tile, and each other node is the total of
//! [`FANOUT`] children. A block publishes its leaf, and every node whose last tile is its own. It then waits for the
//! earlier siblings of its leaf and of the leaf's ancestors, one for each thread, and combines those. Unlike in the
//! usual decoupled look-back, which values are combined does not depend on timing, so floats give the same bits in
//! every run.
//!
//! No API promises that an earlier block makes progress, and it may have panicked. So a thread that has waited for
//! long computes the node itself. It gets the same value, so it does not matter who publishes first.

use super::lanes::{BAND, IS_CPU, LANES, PerLane};
use super::parts::Part;
use crate::{Global, Number, hint, local_index, platform};
use bytemuck::{AnyBitPattern, Zeroable};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use core::{hint::spin_loop, mem, mem::MaybeUninit};
use dcompute_abi::parallel::{self as abi, HEADER_WORDS, LEVELS, nodes_below};

/// Each word of a node has this bit once it is written, so a reader needs no fence.
const WRITTEN: u32 = 1 << 31;
/// How often a thread reads a missing node before it computes it.
const PATIENCE: u32 = 1024;

/// A node has a word for every two bytes of its value, and may have two for its count.
pub const fn node_words<T>(has_counts: bool) -> usize {
    size_of::<T>().div_ceil(2) + if has_counts { 2 } else { 0 }
}

const FANOUT: u32 = abi::FANOUT as u32;

/// Its numbers are narrow, since the registers that a wait needs decide how many blocks run at once.
#[derive(Clone, Copy)]
struct Node {
    level: u32,
    index: u32,
}

impl Node {
    /// The ancestor of `tile` at `level`.
    #[inline]
    fn above(tile: u32, level: u32) -> Self {
        Self { level, index: tile.unbounded_shr(FANOUT.ilog2() * level) }
    }

    #[inline]
    fn child(self, number: u32) -> Self {
        Self { level: self.level.wrapping_sub(1), index: self.index * FANOUT + number }
    }
}

pub struct Tree<'a, Combine, FoldRun> {
    pub scratch: Global<'a, u64>,
    /// The number of leaves.
    pub tiles: u32,
    /// Whether nodes hold counts. If not, a count says only whether it is zero.
    pub has_counts: bool,
    pub combine: Combine,
    /// Folds the run of a lane in a whole tile, with no help from other threads.
    pub fold_run: FoldRun,
}

/// The same memory in words of 32 bits.
#[inline]
pub fn atomic_words<T: Number>(memory: Global<'_, T>) -> &[AtomicU32] {
    const { assert!(size_of::<T>() == 8) };
    // SAFETY: they are the same bytes, and a launch accesses each word either only so, or from one thread alone.
    unsafe { core::slice::from_raw_parts(memory.as_pointer().as_ptr().cast(), 2 * memory.len()) }
}

impl<T: AnyBitPattern, Combine: Fn(T, T) -> T, FoldRun: Fn(u32, u32) -> Part<T, u32>>
    Tree<'_, Combine, FoldRun>
{
    #[inline(always)]
    fn words(&self, Node { level, index }: Node) -> &[AtomicU32] {
        let length = node_words::<T>(self.has_counts);
        let start = 2 * HEADER_WORDS + (nodes_below(level, self.tiles) + index) as usize * length;
        // SAFETY: the host makes room for every whole node, and no other is published or read.
        unsafe {
            core::slice::from_raw_parts(atomic_words(self.scratch).as_ptr().add(start), length)
        }
    }

    #[inline(always)]
    fn publish(&self, node: Node, part: Part<T>) {
        let (value, count) = self.words(node).split_at(size_of::<T>().div_ceil(2));
        for (index, word) in value.iter().enumerate() {
            hint::unroll_fully();
            let (mut half, length) = (MaybeUninit::new(0u32), (size_of::<T>() - 2 * index).min(2));
            // SAFETY: the range lies in both.
            unsafe {
                (&raw const part.value)
                    .cast::<u8>()
                    .add(2 * index)
                    .copy_to_nonoverlapping((&raw mut half).cast(), length)
            };
            word.store(platform::freeze_word(half) | WRITTEN, Relaxed);
        }
        if let [low, high] = count {
            low.store(part.count as u32 | WRITTEN, Relaxed);
            high.store((part.count >> 31) as u32 | WRITTEN, Relaxed);
        }
    }

    #[inline(always)]
    fn read(&self, node: Node) -> Option<Part<T>> {
        let (value, count) = self.words(node).split_at(size_of::<T>().div_ceil(2));
        let (mut part, mut all) = (Part { value: T::zeroed(), count: 1 }, WRITTEN);
        for (index, word) in value.iter().enumerate() {
            hint::unroll_fully();
            let (half, length) = (word.load(Relaxed), (size_of::<T>() - 2 * index).min(2));
            // SAFETY: the range lies in both, and `T` takes any bits.
            unsafe {
                (&raw mut part.value)
                    .cast::<u8>()
                    .add(2 * index)
                    .copy_from_nonoverlapping((&raw const half).cast(), length)
            };
            all &= half;
        }
        if let [low, high] = count {
            let (low, high) = (low.load(Relaxed), high.load(Relaxed));
            part.count = u64::from(high & !WRITTEN) << 31 | u64::from(low & !WRITTEN);
            all &= low & high;
        }
        (all != 0).then_some(part)
    }

    #[inline(always)]
    fn wait_for(&self, node: Node) -> Part<T> {
        let mut patience = PATIENCE;
        loop {
            hint::unroll::<1>();
            if let Some(part) = self.read(node) {
                return part;
            } else if patience == 0 {
                self.compute_one_below(node);
            }
            patience = patience.saturating_sub(1);
            spin_loop();
        }
    }

    /// Publishes `node`, or if a descendant is missing, one that has all its children.
    #[cold]
    fn compute_one_below(&self, mut node: Node) {
        let mut number = 0;
        while node.level > 0 && number < FANOUT {
            hint::unroll::<1>();
            let child = node.child(number);
            (node, number) =
                if self.read(child).is_some() { (node, number + 1) } else { (child, 0) };
        }
        // The order is that of `PerLane`.
        let (mut total, mut in_band, mut count) = (Part::<T, u32>::zeroed(), Part::zeroed(), 0);
        for number in 0..if node.level == 0 { LANES as u32 } else { FANOUT } {
            hint::unroll::<1>();
            let part = match node.level {
                0 => (self.fold_run)(node.index, number).widen(),
                _ => self.read(node.child(number)).unwrap_or(Part::zeroed()),
            };
            (in_band, count) =
                (in_band.then(part.flagged(), &self.combine), part.count.wrapping_add(count));
            if (number + 1).is_multiple_of(BAND as u32) {
                total = total.then(mem::replace(&mut in_band, Part::zeroed()), &self.combine);
            }
        }
        self.publish(node, Part { value: total.value, count });
    }

    /// Values go through the same shared memory as in the tile's own scan, with flags for counts.
    #[inline(always)]
    fn reduce(&self, parts: &PerLane<Part<T>>) -> Part<T> {
        let flagged = |lane| parts.of(lane).flagged();
        let mut total = Part::zeroed();
        if const { size_of::<T>() > 0 } {
            total = PerLane::from_fn(flagged)
                .reduce(|earlier, later| earlier.then(later, &self.combine))
                .widen();
        }
        if self.has_counts {
            total.count = PerLane::from_fn(|lane| parts.of(lane).count).reduce(u64::wrapping_add);
        }
        total
    }

    /// Gives every thread the combination of the tiles before `tile`, which has this `total`.
    #[inline(always)]
    pub fn look_back(&self, tile: u32, mut total: Part<T>) -> Part<T> {
        // Were the loop to end by `ends_parent`, the optimiser would tie it to branches that differ among threads, and
        // Vulkan's barriers could not stay in place.
        let parents = tile.trailing_ones() / FANOUT.ilog2();
        for own_level in 0..parents + 1 {
            hint::unroll::<1>();
            let own = Node::above(tile, own_level);
            // The first lanes stand for a level that no launch has, so no wait can hold this one up.
            if IS_CPU || local_index() == 0 {
                self.publish(own, total);
            }
            // A parent is published before the wait for higher levels, or each would wait for the one before it.
            let ends_parent = own.index % FANOUT == FANOUT - 1;
            let (mut parts, levels) =
                (PerLane::from_fn(|_| Part::zeroed()), (tile | 1).ilog2() / FANOUT.ilog2() + 1);
            parts.update(((LEVELS - levels) * FANOUT) as usize..LANES, |lane, _| {
                let (level, number) = (LEVELS - 1 - lane as u32 / FANOUT, lane as u32 % FANOUT);
                let ancestor =
                    if ends_parent && level == 0 { own } else { Node::above(tile, level) };
                if lane == LANES - 1 && ends_parent {
                    total
                } else if number < ancestor.index % FANOUT && (level == 0 || !ends_parent) {
                    self.wait_for(Node {
                        index: ancestor.index / FANOUT * FANOUT + number,
                        ..ancestor
                    })
                } else {
                    Part::zeroed()
                }
            });
            total = self.reduce(&parts);
        }
        total
    }
}

#[test]
fn a_block_that_starts_before_all_others_gets_the_same_value() {
    extern crate std;
    const TILES: u32 = FANOUT * FANOUT + 2 * FANOUT;
    // It is not associative, so any other tree gives another value.
    let combine = |a: u32, b: u32| (a.rotate_left(5) ^ b).wrapping_mul(0x9e37_79b9);
    let fold_run =
        |tile: u32, lane: u32| Part { value: tile << 8 | lane, count: (tile + lane) % 3 };
    let look_back = |tiles: core::ops::Range<u32>| {
        let mut words = std::vec![0; HEADER_WORDS + nodes_below(LEVELS, TILES) as usize * node_words::<u32>(true)];
        // SAFETY: the words outlive it, and nothing else uses them.
        let scratch = unsafe { Global::from_raw_parts(words.as_mut_ptr(), words.len()) };
        let tree = Tree { scratch, tiles: TILES, has_counts: true, combine, fold_run };
        let before = |tile| {
            let (_, total) = PerLane::from_fn(|lane| fold_run(tile, lane as u32))
                .scan(|a, b| a.then(b, &combine));
            let Part { value, count } = tree.look_back(tile, total.widen());
            (value, count)
        };
        std::vec::Vec::from_iter(tiles.map(before))
    };
    let in_order = look_back(0..TILES);
    for tile in [1, FANOUT - 1, FANOUT, FANOUT * FANOUT - 1, TILES - 2] {
        assert_eq!(look_back(tile..tile + 1), [in_order[tile as usize]]);
    }
    assert_eq!(in_order[3].1, 3 * LANES as u64);
}
