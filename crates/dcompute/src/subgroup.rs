//! Operations among the lanes of a subgroup: the threads that the hardware runs together, which CUDA
//! calls a warp.
//!
//! A subgroup has 32 lanes on CUDA, 16 on the CPU, 1 on OpenCL, and from 1 to 128 on Vulkan. Ask
//! [`size`].
//!
//! Every lane that has not returned must make the same call; the operation then works on those
//! lanes. The CPU back end panics if they do not, and a GPU may hang or give any value.

use crate::{Number, platform};
use bytemuck::{AnyBitPattern, Pod};
use core::mem::MaybeUninit;

/// The number of lanes in a whole subgroup. A block's last subgroup may have fewer threads.
#[inline]
pub fn size() -> usize {
    platform::subgroup_size()
}

/// This thread's position in its subgroup.
#[inline]
pub fn lane() -> usize {
    platform::lane()
}

/// The position of this subgroup in its block.
#[inline]
pub fn id() -> usize {
    platform::subgroup_id()
}

/// The number of subgroups in a block.
#[inline]
pub fn count() -> usize {
    platform::subgroup_count()
}

/// Waits for the other lanes, and makes what they wrote before visible.
#[inline]
#[track_caller]
pub fn barrier() {
    platform::converge();
    platform::subgroup_barrier();
}

/// The lanes for which `condition` holds, with lane 0 in the lowest bit.
#[inline]
#[track_caller]
pub fn ballot(condition: bool) -> u128 {
    platform::converge();
    platform::ballot(condition)
}

/// Whether `condition` holds for every lane.
#[inline]
#[track_caller]
pub fn all(condition: bool) -> bool {
    ballot(!condition) == 0
}

/// Whether `condition` holds for any lane.
#[inline]
#[track_caller]
pub fn any(condition: bool) -> bool {
    ballot(condition) != 0
}

/// The `value` of the lane `from`, which must take part.
#[inline]
#[track_caller]
pub(crate) fn fetch<T: AnyBitPattern>(mut value: T, from: usize) -> T {
    let (bytes, mut start) = ((&raw mut value).cast::<u8>(), 0);
    while start < size_of::<T>() {
        let (mut word, length) = (MaybeUninit::new(0u32), (size_of::<T>() - start).min(4));
        // SAFETY: the range lies in both, and `T` takes any bits.
        unsafe {
            bytes.add(start).copy_to_nonoverlapping((&raw mut word).cast(), length);
            word.write(platform::shuffle(platform::freeze_word(word), from as u32));
            bytes.add(start).copy_from_nonoverlapping((&raw const word).cast(), length);
        }
        start += 4;
    }
    value
}

/// The `value` of the lane `from`, or this lane's own if there is no such lane.
#[inline]
#[track_caller]
pub fn shuffle<T: Pod>(value: T, from: usize) -> T {
    let present = ballot(true);
    let exists = (from < size()) & (present.wrapping_shr(from as u32) & 1 == 1);
    fetch(value, if exists { from } else { lane() })
}

/// [`shuffle`] from the lane that is `distance` lower.
#[inline]
#[track_caller]
pub fn shuffle_up<T: Pod>(value: T, distance: usize) -> T {
    shuffle(value, lane().checked_sub(distance).unwrap_or(lane()))
}

/// [`shuffle`] from the lane that is `distance` higher.
#[inline]
#[track_caller]
pub fn shuffle_down<T: Pod>(value: T, distance: usize) -> T {
    shuffle(value, lane().saturating_add(distance))
}

/// [`shuffle`] from the lane whose number differs in the bits of `mask`.
#[inline]
#[track_caller]
pub fn shuffle_xor<T: Pod>(value: T, mask: usize) -> T {
    shuffle(value, lane() ^ mask)
}

/// The `value` of the lowest lane.
#[inline]
#[track_caller]
pub fn broadcast_first<T: Pod>(value: T) -> T {
    fetch(value, ballot(true).trailing_zeros() as usize)
}

/// The lanes that take part in an operation.
#[derive(Clone, Copy)]
struct Lanes(u128);

impl Lanes {
    #[inline]
    #[track_caller]
    fn meet() -> Self {
        Self(ballot(true))
    }

    /// The nearest lower lane, or this one if it is the first.
    #[inline]
    fn previous(self) -> usize {
        let lower = self.0 & !u128::MAX.wrapping_shl(lane() as u32);
        lower.checked_ilog2().map_or(lane(), |previous| previous as usize)
    }

    #[inline]
    fn last(self) -> usize {
        (self.0 | 1).ilog2() as usize
    }

    /// Each step doubles how many lanes a value covers, and how far back its link reaches. A lane
    /// that covers all before it links to itself. If `combine` has `BRANCHES`, lanes must
    /// meet again after it.
    #[inline]
    #[track_caller]
    fn scan<T: Pod, const BRANCHES: bool>(self, mut value: T, combine: impl Fn(T, T) -> T) -> T {
        let has_gaps = self.0 & self.0.wrapping_add(1) != 0;
        let (mut link, mut covered) = (self.previous(), 1);
        while covered < size() {
            covered *= 2;
            let earlier = fetch(value, link);
            let next = match has_gaps {
                true => fetch(link as u32, link) as usize,
                false => lane().checked_sub(covered).unwrap_or(link),
            };
            if link != lane() {
                value = combine(earlier, value);
            }
            link = if next == link { lane() } else { next };
            if BRANCHES {
                platform::converge();
            }
        }
        value
    }

    #[inline]
    #[track_caller]
    fn reduce<T: Pod, const BRANCHES: bool>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        fetch(self.scan::<T, BRANCHES>(value, combine), self.last())
    }

    /// As [`Self::reduce`], for a `combine` that does not branch. In a whole subgroup each step swaps
    /// between neighbouring groups of lanes, which gives every lane the same tree as the scan has.
    #[inline]
    #[track_caller]
    fn reduce_number<T: Pod>(self, mut value: T, combine: impl Fn(T, T) -> T) -> T {
        if self.0.count_ones() as usize != size() {
            return self.reduce::<T, false>(value, combine);
        }
        let mut distance = 1;
        while distance < size() {
            let other = fetch(value, lane() ^ distance);
            let (lower, higher) =
                if lane() & distance == 0 { (value, other) } else { (other, value) };
            (value, distance) = (combine(lower, higher), 2 * distance);
        }
        value
    }

    /// Turns an inclusive scan into an exclusive one.
    #[inline]
    #[track_caller]
    fn shift<T: Pod>(self, value: T, first: T) -> T {
        let earlier = fetch(value, self.previous());
        if self.previous() == lane() { first } else { earlier }
    }
}

/// Combines the values of all lanes, in their order. `combine` must be associative.
#[inline]
#[track_caller]
pub fn reduce<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> T {
    Lanes::meet().reduce::<T, true>(value, combine)
}

/// Combines the values of the lower lanes and this one. `combine` must be associative.
#[inline]
#[track_caller]
pub fn inclusive_scan<T: Pod>(value: T, combine: impl Fn(T, T) -> T) -> T {
    Lanes::meet().scan::<T, true>(value, combine)
}

/// Combines the values of the lower lanes. The lowest gets `identity`.
#[inline]
#[track_caller]
pub fn exclusive_scan<T: Pod>(value: T, identity: T, combine: impl Fn(T, T) -> T) -> T {
    let lanes = Lanes::meet();
    lanes.shift(lanes.scan::<T, true>(value, combine), identity)
}

/// The sum over all lanes. Every lane gets the same bits, but they depend on the subgroup's size.
#[inline]
#[track_caller]
pub fn sum<T: Number>(value: T) -> T {
    Lanes::meet().reduce_number(value, T::plus)
}

/// The least value of any lane.
#[inline]
#[track_caller]
pub fn min<T: Number>(value: T) -> T {
    Lanes::meet().reduce_number(value, T::lesser)
}

/// The greatest value of any lane.
#[inline]
#[track_caller]
pub fn max<T: Number>(value: T) -> T {
    Lanes::meet().reduce_number(value, T::greater)
}

/// The sum over the lower lanes and this one.
#[inline]
#[track_caller]
pub fn inclusive_sum<T: Number>(value: T) -> T {
    Lanes::meet().scan::<T, false>(value, T::plus)
}

/// The sum over the lower lanes.
#[inline]
#[track_caller]
pub fn exclusive_sum<T: Number>(value: T) -> T {
    let lanes = Lanes::meet();
    lanes.shift(lanes.scan::<T, false>(value, T::plus), T::zeroed())
}
