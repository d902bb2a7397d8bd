//! The traits of sources, with all adapters and endings as their methods.

use super::adapters::{Copied, Enumerate, Filter, FilterMap, Map, Zip};
use super::endings::{Collect, ForEach, Histogram, Reduce, Scan, Sort};
use super::folds::{Choosing, Reducing, Tallying};
use super::keys::{Key, Summand};
use super::prefixes::{Collecting, Merging, Scanning};
use super::{histogram::Counting, maps::Visiting, parts::Pair, sort::Sorting};
use crate::{Number, sealed::Sealed};
use bytemuck::AnyBitPattern;
use core::{convert::identity, ops::BitOr};

/// Items that threads work on side by side. The methods mean what those of `Iterator` do.
///
/// An operation that combines two items must be associative, and need not commute. Items are combined in a tree
/// that is the same on every back end and in every run, and so are the bits of a sum of floats.
pub trait Iterate: Sized + Sealed {
    /// What it yields.
    type Item;

    /// Whether an index may have no item.
    #[doc(hidden)]
    const IS_FILTERED: bool;

    /// How much [`Self::touch`] loads.
    #[doc(hidden)]
    const TOUCHED_BYTES: usize = 0;

    /// The number of indices.
    #[doc(hidden)]
    fn extent(&self) -> usize;

    /// # Safety
    /// `index` must be less than the extent. Unless this is a [`Source`], no thread may ask for it again.
    #[doc(hidden)]
    unsafe fn get(&self, index: usize) -> Option<Self::Item>;

    /// Loads the elements that [`Self::get`] will read, and gives any number that depends on them.
    ///
    /// # Safety
    /// `index` must be less than the extent.
    #[doc(hidden)]
    #[inline]
    unsafe fn touch(&self, _index: usize) -> u32 {
        0
    }

    /// Changes each item.
    #[inline]
    fn map<T, F: Fn(Self::Item) -> T>(self, change: F) -> Map<Self, F> {
        Map(self, change)
    }

    /// Keeps the items that pass `test`.
    #[inline]
    fn filter<F: Fn(&Self::Item) -> bool>(self, test: F) -> Filter<Self, F> {
        Filter(self, test)
    }

    /// Keeps what `change` makes of an item, if anything.
    #[inline]
    fn filter_map<T, F: Fn(Self::Item) -> Option<T>>(self, change: F) -> FilterMap<Self, F> {
        FilterMap(self, change)
    }

    /// Gives each item with its index.
    #[inline]
    fn enumerate(self) -> Enumerate<Self>
    where
        Self: Indexed,
    {
        Enumerate(self)
    }

    /// Gives each item with that of `other` at the same index. Unlike an iterator's, it panics if the lengths differ.
    #[inline]
    #[track_caller]
    fn zip<Other: Indexed>(self, other: Other) -> Zip<Self, Other>
    where
        Self: Indexed,
    {
        Zip::new(self, other)
    }

    /// Gives values in place of references.
    #[inline]
    fn copied<'a, T: Copy + 'a>(self) -> Copied<Self>
    where
        Self: Iterate<Item = &'a T>,
    {
        Copied(self)
    }

    /// Calls `action` once for each item, in any order.
    #[inline]
    fn for_each(self, action: impl Fn(Self::Item)) -> impl ForEach {
        Visiting(self.map(action))
    }

    /// Combines `initial` and all items, from left to right. `initial` is used once, so it need not be neutral.
    #[inline]
    fn reduce(
        self,
        initial: Self::Item,
        combine: impl Fn(Self::Item, Self::Item) -> Self::Item,
    ) -> impl Reduce<Self::Item>
    where
        Self: Source<Item: AnyBitPattern>,
    {
        Reducing { source: self, initial, combine }
    }

    /// Adds up numbers, or references to them. A sum of integers wraps.
    #[inline]
    fn sum(self) -> impl Reduce<<Self::Item as Summand>::Number>
    where
        Self: Source<Item: Summand>,
    {
        Tallying {
            source: self.map(Summand::number),
            neutral: Number::NEUTRAL,
            combine: Number::plus,
            finish: identity,
        }
    }

    /// The number of items.
    #[inline]
    fn count(self) -> impl Reduce<usize>
    where
        Self: Source,
    {
        self.map(|_| 1usize).sum()
    }

    /// Whether any item passes `test`. All are tested.
    #[inline]
    fn any(self, test: impl Fn(Self::Item) -> bool) -> impl Reduce<bool>
    where
        Self: Source,
    {
        let source = self.map(move |item| u32::from(test(item)));
        Tallying { source, neutral: 0, combine: u32::bitor, finish: |passes| passes != 0 }
    }

    /// Whether every item passes `test`. All are tested.
    #[inline]
    fn all(self, test: impl Fn(Self::Item) -> bool) -> impl Reduce<bool>
    where
        Self: Source,
    {
        let source = self.map(move |item| u32::from(!test(item)));
        Tallying { source, neutral: 0, combine: u32::bitor, finish: |fails| fails == 0 }
    }

    /// The index of the first item that passes `test`. All are tested.
    #[inline]
    fn position(self, test: impl Fn(Self::Item) -> bool) -> impl Reduce<Option<usize>>
    where
        Self: Source + Indexed,
    {
        let source = Enumerate(self).filter_map(move |(index, item)| test(item).then_some(index));
        let finish = |first| (first != usize::MAX).then_some(first);
        Tallying { source, neutral: usize::MAX, combine: usize::min, finish }
    }

    /// The first of the items that have the least key.
    #[inline]
    fn min_by_key<K: Key>(self, key: impl Fn(&Self::Item) -> K) -> impl Reduce<Option<Self::Item>>
    where
        Self: Source<Item: AnyBitPattern>,
    {
        Choosing::<_, _, false>(self, key)
    }

    /// The last of the items that have the greatest key.
    #[inline]
    fn max_by_key<K: Key>(self, key: impl Fn(&Self::Item) -> K) -> impl Reduce<Option<Self::Item>>
    where
        Self: Source<Item: AnyBitPattern>,
    {
        Choosing::<_, _, true>(self, key)
    }

    /// The items, in their order.
    #[inline]
    fn collect(self) -> impl Collect<Self::Item>
    where
        Self: Source<Item: AnyBitPattern>,
    {
        Collecting(self)
    }

    /// For each item, the combination of it and all before it.
    #[inline]
    fn inclusive_scan(
        self,
        combine: impl Fn(Self::Item, Self::Item) -> Self::Item,
    ) -> impl Scan<Self::Item>
    where
        Self: Source<Item: AnyBitPattern>,
    {
        Scanning { source: self, combine, initial: None }
    }

    /// For each item, the combination of `initial` and all items before it.
    #[inline]
    fn exclusive_scan(
        self,
        initial: Self::Item,
        combine: impl Fn(Self::Item, Self::Item) -> Self::Item,
    ) -> impl Scan<Self::Item>
    where
        Self: Source<Item: AnyBitPattern>,
    {
        Scanning { source: self, combine, initial: Some(initial) }
    }

    /// Combines each run of neighbouring items that have equal keys into one item. After a sort by the same key,
    /// that is one item for each key.
    #[inline]
    fn reduce_runs<K: Key>(
        self,
        key: impl Fn(&Self::Item) -> K,
        combine: impl Fn(Self::Item, Self::Item) -> Self::Item,
    ) -> impl Collect<Self::Item>
    where
        Self: Source<Item: AnyBitPattern>,
    {
        Merging { source: self.map(move |item| Pair(key(&item).bits(), item)), combine }
    }

    /// The items, ordered by their keys. Those with equal keys keep their order.
    #[inline]
    fn sorted_by_key<K: Key>(self, key: impl Fn(&Self::Item) -> K) -> impl Sort<Self::Item>
    where
        Self: Source<Item: AnyBitPattern>,
    {
        Sorting { source: self, key }
    }

    /// How many items fall into each bin. The host says how many bins there are, and one past those is a panic.
    #[inline]
    fn histogram(self, bin: impl Fn(Self::Item) -> usize) -> impl Histogram
    where
        Self: Source,
    {
        Counting(self.map(bin))
    }
}

/// Items that can be read again, as every ending but `for_each` needs.
#[diagnostic::on_unimplemented(
    message = "only `for_each` can end a plan that changes a slice in place",
    label = "this ending may read an item twice",
    note = "take the slice as `&[T]`"
)]
pub trait Source: Iterate {}

/// Items of which each index has one, so that no filter has come before.
#[diagnostic::on_unimplemented(
    message = "`enumerate`, `zip` and `position` cannot follow a filter",
    label = "a thread does not know how many items have passed the filter before its own",
    note = "call it before the filter, or collect the items in a `#[parallel]` function of their own"
)]
pub trait Indexed: Iterate {}
