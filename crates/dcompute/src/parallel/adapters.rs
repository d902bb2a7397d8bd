//! What the adapters return. Each passes a request for an index on, so all fuse into their ending's kernel.

use super::{Indexed, Iterate, Source};
use crate::sealed::Sealed;

pub struct Map<S, F>(pub(super) S, pub(super) F);
pub struct Filter<S, F>(pub(super) S, pub(super) F);
pub struct FilterMap<S, F>(pub(super) S, pub(super) F);
pub struct Copied<S>(pub(super) S);
/// Within this library it may follow a filter, and then gives the indices from before that.
pub struct Enumerate<S>(pub(super) S);
pub struct Zip<A, B>(A, B);

/// Implements the traits for an adapter whose field 0 is its source `S`.
macro_rules! adapters {
    ($(impl[$($generics:tt)*] $Adapter:ty: $Item:ty, filters: $filters:tt, |$this:ident, $index:pat_param, $item:ident| $adapt:expr;)*) => {$(
        impl<$($generics)*> Iterate for $Adapter {
            type Item = $Item;
            const IS_FILTERED: bool = S::IS_FILTERED || $filters;
            const TOUCHED_BYTES: usize = S::TOUCHED_BYTES;

            #[inline]
            fn extent(&self) -> usize {
                self.0.extent()
            }

            #[inline]
            unsafe fn get(&self, index: usize) -> Option<$Item> {
                // SAFETY: the caller's promise.
                let ($this, $index, $item) = (self, index, unsafe { self.0.get(index) }?);
                $adapt
            }

            #[inline]
            unsafe fn touch(&self, index: usize) -> u32 {
                // SAFETY: the caller's promise.
                unsafe { self.0.touch(index) }
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Source for $Adapter where S: Source {}
        adapters!(@indexed $filters [$($generics)*] $Adapter);
    )*};
    (@indexed true $($rest:tt)*) => {};
    (@indexed false [$($generics:tt)*] $Adapter:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Indexed for $Adapter where S: Indexed {}
    };
}

adapters! {
    impl[S: Iterate, T, F: Fn(S::Item) -> T] Map<S, F>: T, filters: false, |this, _, item| Some((this.1)(item));
    impl[S: Iterate, F: Fn(&S::Item) -> bool] Filter<S, F>: S::Item, filters: true, |this, _, item| (this.1)(&item).then_some(item);
    impl[S: Iterate, T, F: Fn(S::Item) -> Option<T>] FilterMap<S, F>: T, filters: true, |this, _, item| (this.1)(item);
    impl['a, T: Copy + 'a, S: Iterate<Item = &'a T>] Copied<S>: T, filters: false, |_this, _, item| Some(*item);
    impl[S: Iterate] Enumerate<S>: (usize, S::Item), filters: false, |_this, index, item| Some((index, item));
}

impl<S, F> Sealed for Map<S, F> {}
impl<S, F> Sealed for Filter<S, F> {}
impl<S, F> Sealed for FilterMap<S, F> {}
impl<S> Sealed for Copied<S> {}
impl<S> Sealed for Enumerate<S> {}
impl<A, B> Sealed for Zip<A, B> {}

impl<A: Iterate, B: Iterate> Zip<A, B> {
    #[inline]
    #[track_caller]
    pub(super) fn new(first: A, second: B) -> Self {
        let (own, other) = (first.extent(), second.extent());
        assert!(own == other, "cannot zip {own} items with {other}");
        Self(first, second)
    }
}

impl<A: Iterate, B: Iterate> Iterate for Zip<A, B> {
    type Item = (A::Item, B::Item);
    const IS_FILTERED: bool = false;
    const TOUCHED_BYTES: usize = A::TOUCHED_BYTES + B::TOUCHED_BYTES;

    #[inline]
    fn extent(&self) -> usize {
        self.0.extent()
    }

    #[inline]
    unsafe fn get(&self, index: usize) -> Option<Self::Item> {
        // SAFETY: the caller's promise, and both have the same extent.
        unsafe { self.0.get(index).zip(self.1.get(index)) }
    }

    #[inline]
    unsafe fn touch(&self, index: usize) -> u32 {
        // SAFETY: the caller's promise, and both have the same extent.
        unsafe { self.0.touch(index) ^ self.1.touch(index) }
    }
}

#[diagnostic::do_not_recommend]
impl<A: Source, B: Source> Source for Zip<A, B> {}
#[diagnostic::do_not_recommend]
impl<A: Iterate, B: Iterate> Indexed for Zip<A, B> {}

/// Lets an ending adapt a source that it only borrows.
pub(super) struct Borrowed<'a, S>(pub &'a S);

impl<S> Sealed for Borrowed<'_, S> {}

adapters! {
    impl[S: Iterate] Borrowed<'_, S>: S::Item, filters: false, |_this, _, item| Some(item);
}
