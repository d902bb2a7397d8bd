//! Reductions and scans over all threads of a block, in the order of [`local_index`].
//!
//! Every thread of the block must make the same call; if one has returned, the others panic. Values are
//! combined in a binary tree: neighbours first, then pairs, and so on. The tree is the same on every
//! back end, whatever its subgroups' size, and so are sums of floats.
//!
//! Each type that a kernel uses here takes one element of shared memory per thread, or 1,024 if the
//! launch chooses the block's size.

use crate::{Number, Target, barrier, block_size, local_index, platform, target};
use crate::{Shared, subgroup, sync::Arrivals};
use bytemuck::AnyBitPattern;

/// What threads can combine: a type that derives `bytemuck::AnyBitPattern`, or a tuple of up to six such
/// types. `Kind` only keeps the implementations apart, and is always inferred.
pub trait Value<Kind>: Copy + 'static {
    /// The value of the lane `from`.
    #[doc(hidden)]
    fn fetch(self, from: usize) -> Self;
    /// Writes it to the cell `index` of `Whole`'s shared array.
    #[doc(hidden)]
    fn publish<Whole: 'static>(self, index: usize);
    /// Reads such a cell.
    #[doc(hidden)]
    fn published<Whole: 'static>(index: usize) -> Self;
}

#[inline]
fn cells<'a, T: AnyBitPattern, Whole: 'static>() -> Shared<'a, T> {
    // SAFETY: the array has an element for each thread, and is only used here.
    unsafe { Shared::from_raw_parts(platform::per_thread::<T, Whole>(), block_size().volume()) }
}

impl<T: AnyBitPattern> Value<()> for T {
    #[inline]
    #[track_caller]
    fn fetch(self, from: usize) -> Self {
        subgroup::fetch(self, from)
    }

    #[inline]
    #[track_caller]
    fn publish<Whole: 'static>(self, index: usize) {
        cells::<T, Whole>().store(index, self);
    }

    #[inline]
    #[track_caller]
    fn published<Whole: 'static>(index: usize) -> Self {
        cells::<T, Whole>().load(index)
    }
}

macro_rules! tuples {
    ($(($($T:ident $field:tt),*))*) => {$(
        impl<$($T: AnyBitPattern),*> Value<(Self,)> for ($($T,)*) {
            #[inline]
            #[track_caller]
            fn fetch(self, from: usize) -> Self {
                ($(self.$field.fetch(from),)*)
            }

            #[inline]
            #[track_caller]
            fn publish<Whole: 'static>(self, index: usize) {
                $(self.$field.publish::<[Whole; $field]>(index);)*
            }

            #[inline]
            #[track_caller]
            fn published<Whole: 'static>(index: usize) -> Self {
                ($($T::published::<[Whole; $field]>(index),)*)
            }
        }
    )*};
}

tuples! {
    (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4) (A 0, B 1, C 2, D 3, E 4, F 5)
}

/// What a thread has combined so far: the values of a run of threads that ends with its own.
struct Prefix<T, Combine> {
    inclusive: T,
    /// The same without its own value.
    exclusive: Option<T>,
    combine: Combine,
}

impl<T: Copy, Combine: Fn(T, T) -> T> Prefix<T, Combine> {
    #[inline]
    fn prepend(&mut self, earlier: T, wants: Wants) {
        self.inclusive = (self.combine)(earlier, self.inclusive);
        if wants == Wants::Exclusive {
            self.exclusive = Some(self.exclusive.map_or(earlier, |it| (self.combine)(earlier, it)));
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Wants {
    Total,
    Inclusive,
    Exclusive,
}

/// Sklansky's scan. For each set bit of its index, from the lowest, a thread prepends the total of the
/// neighbouring subtree of that size. Shuffles serve the bits below `LANES`. For each three further
/// bits, the last thread of each subtree publishes its total in shared memory.
#[inline]
#[track_caller]
fn scan<T: Value<Kind>, Kind, const LANES: usize>(
    prefix: &mut Prefix<T, impl Fn(T, T) -> T>,
    wants: Wants,
) {
    let (own, last) = (local_index(), block_size().volume() - 1);
    let mut size = 1;
    while size < LANES.min(last + 1) {
        platform::converge();
        let earlier = prefix.inclusive.fetch((own % LANES) & !size | (size - 1));
        if own & size != 0 {
            prefix.prepend(earlier, wants);
        }
        size *= 2;
    }
    join_subtrees::<T, Kind, LANES>(prefix, wants, LANES);
    // In a loop, these would be too hard for Vulkan's pass that leaves barriers in place.
    join_subtrees::<T, Kind, LANES>(prefix, wants, 8 * LANES);
    join_subtrees::<T, Kind, LANES>(prefix, wants, 64 * LANES);
    join_subtrees::<T, Kind, LANES>(prefix, wants, 512 * LANES);
}

/// Three levels of the tree, which join eight subtrees of `size` threads each.
#[inline(always)]
#[track_caller]
fn join_subtrees<T: Value<Kind>, Kind, const LANES: usize>(
    prefix: &mut Prefix<T, impl Fn(T, T) -> T>,
    wants: Wants,
    size: usize,
) {
    let (own, last) = (local_index(), block_size().volume() - 1);
    if size > LANES && (size >= 1024 || last < size) {
        return;
    }
    // This barrier ends the reads of the call before.
    let arrivals = if size == LANES { Some(Arrivals::after_barrier()) } else { None };
    // Cells are numbered by their threads over `LANES`, so that a level never overwrites what is being read.
    if own % size == size - 1 || own == last {
        prefix.inclusive.publish::<T>(own / LANES);
    }
    match arrivals {
        Some(arrivals) => assert!(
            arrivals.count(true) == last + 1,
            "a block-wide operation needs every thread of the block"
        ),
        None => barrier(),
    }
    let mut position = own / size;
    if last < 8 * size && wants == Wants::Total {
        (position, prefix.inclusive) = (last / size, T::published::<T>(last / LANES));
    }
    let total =
        |number: usize| T::published::<T>((((position & !7) + number + 1) * size - 1) / LANES);
    if position & 1 != 0 {
        prefix.prepend(total(position & 6), wants);
    }
    if position & 2 != 0 {
        prefix.prepend((prefix.combine)(total(position & 4), total(position & 4 | 1)), wants);
    }
    if position & 4 != 0 {
        let combine = &prefix.combine;
        prefix.prepend(combine(combine(total(0), total(1)), combine(total(2), total(3))), wants);
    }
}

#[inline]
#[track_caller]
fn run<T: Value<Kind>, Kind>(
    value: T,
    combine: impl Fn(T, T) -> T,
    wants: Wants,
) -> (T, Option<T>) {
    let mut prefix = Prefix { inclusive: value, exclusive: None, combine };
    match target() {
        Target::Cpu => scan::<T, Kind, 16>(&mut prefix, wants),
        Target::Nvptx { .. } => scan::<T, Kind, 32>(&mut prefix, wants),
        Target::Vulkan { .. } if platform::has_warps() => scan::<T, Kind, 32>(&mut prefix, wants),
        _ => scan::<T, Kind, 1>(&mut prefix, wants),
    }
    (prefix.inclusive, prefix.exclusive)
}

/// Combines the values of all threads. `combine` must be associative.
///
/// ```
/// use dcompute::prelude::*;
///
/// /// Finds the position of the greatest value in each block.
/// #[kernel]
/// pub fn peaks(values: &[f32], positions: Global<usize>) {
///     let own = (values[global_index()], global_index());
///     let (_, position) = block::reduce(own, |a, b| if b.0 > a.0 { b } else { a });
///     positions.store(block_index(), position);
/// }
/// ```
#[inline]
#[track_caller]
pub fn reduce<T: Value<Kind>, Kind>(value: T, combine: impl Fn(T, T) -> T) -> T {
    run(value, combine, Wants::Total).0
}

/// Combines the values of the earlier threads and this one. `combine` must be associative.
#[inline]
#[track_caller]
pub fn inclusive_scan<T: Value<Kind>, Kind>(value: T, combine: impl Fn(T, T) -> T) -> T {
    run(value, combine, Wants::Inclusive).0
}

/// Combines the values of the earlier threads. The first gets `identity`.
#[inline]
#[track_caller]
pub fn exclusive_scan<T: Value<Kind>, Kind>(
    value: T,
    identity: T,
    combine: impl Fn(T, T) -> T,
) -> T {
    run(value, combine, Wants::Exclusive).1.unwrap_or(identity)
}

/// The sum over all threads.
#[inline]
#[track_caller]
pub fn sum<T: Number>(value: T) -> T {
    reduce(value, T::plus)
}

/// The least value of any thread.
#[inline]
#[track_caller]
pub fn min<T: Number>(value: T) -> T {
    reduce(value, T::lesser)
}

/// The greatest value of any thread.
#[inline]
#[track_caller]
pub fn max<T: Number>(value: T) -> T {
    reduce(value, T::greater)
}

/// The sum over the earlier threads and this one.
#[inline]
#[track_caller]
pub fn inclusive_sum<T: Number>(value: T) -> T {
    inclusive_scan(value, T::plus)
}

/// The sum over the earlier threads.
#[inline]
#[track_caller]
pub fn exclusive_sum<T: Number>(value: T) -> T {
    exclusive_scan(value, T::zeroed(), T::plus)
}
