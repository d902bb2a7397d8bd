//! Slices that many threads may write at once.

use crate::{Pointer, racy, sealed::Sealed, space};
use bytemuck::AnyBitPattern;
use core::ops::{Bound, Range, RangeBounds};
use core::{cell::UnsafeCell, marker::PhantomData, mem::MaybeUninit, slice};

/// A buffer that every thread of the launch may read and write.
pub type Global<'a, T> = Cells<'a, space::Global, T>;

/// An array that every thread of the block may read and write.
///
/// [`shared!`](crate::shared) makes one of a fixed size. As a kernel's parameter it has the length
/// that the launch passes.
pub type Shared<'a, T> = Cells<'a, space::Shared, T>;

type Cell<T> = UnsafeCell<MaybeUninit<T>>;

/// A slice in the address space `S` whose elements are copied in and out, as with a `Cell`.
///
/// A race, or a read of an element that nothing wrote, gives an unspecified value. It is never
/// undefined behaviour.
pub struct Cells<'a, S: space::Space, T> {
    cells: &'a [Cell<T>],
    space: PhantomData<S>,
}

impl<S: space::Space, T> Clone for Cells<'_, S, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: space::Space, T> Copy for Cells<'_, S, T> {}

impl<S: space::Space, T: AnyBitPattern> Cells<'_, S, T> {
    /// # Safety
    /// The elements must stay allocated for the lifetime, and be accessed only through `Cells`.
    #[inline]
    pub(crate) unsafe fn from_raw_parts(start: *mut T, length: usize) -> Self {
        // SAFETY: the caller's promise; `Cell<T>` has the layout of `T`.
        Self { cells: unsafe { slice::from_raw_parts(start.cast(), length) }, space: PhantomData }
    }

    /// The number of elements.
    #[inline]
    pub fn len(self) -> usize {
        self.cells.len()
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.cells.is_empty()
    }

    /// A pointer to the first element.
    #[inline]
    pub fn as_pointer(self) -> Pointer<S, T> {
        Pointer::new(UnsafeCell::raw_get(self.cells.as_ptr()).cast())
    }

    /// The elements in `range`. Panics if it is out of bounds.
    #[inline]
    #[track_caller]
    pub fn slice(self, range: impl RangeBounds<usize>) -> Self {
        Self { cells: &self.cells[half_open(range, self.len())], space: PhantomData }
    }

    /// Reads an element. Panics if `index` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn load<I: CellsIndex<T>>(self, index: I) -> I::Output {
        // SAFETY: `locate` checks the bounds.
        unsafe { racy::load::<S, _>(index.locate(self.cells).get().cast()) }
    }

    /// Writes an element. Panics if `index` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn store<I: CellsIndex<T>>(self, index: I, value: I::Output) {
        // SAFETY: `locate` checks the bounds.
        unsafe { racy::store::<S, _>(index.locate(self.cells).get().cast(), value) }
    }

    /// Replaces an element by `change` of it, not atomically. Panics if `index` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn update<I: CellsIndex<T>>(self, index: I, change: impl FnOnce(I::Output) -> I::Output) {
        self.store(index, change(self.load(index)));
    }

    /// Reads an element without a bounds check.
    ///
    /// # Safety
    /// `index` must be less than the length.
    #[inline]
    #[track_caller]
    pub unsafe fn load_unchecked(self, index: usize) -> T {
        // SAFETY: the caller's promise.
        unsafe { racy::load::<S, _>(self.as_pointer().add(index).as_ptr()) }
    }

    /// Writes an element without a bounds check.
    ///
    /// # Safety
    /// `index` must be less than the length.
    #[inline]
    #[track_caller]
    pub unsafe fn store_unchecked(self, index: usize, value: T) {
        // SAFETY: the caller's promise.
        unsafe { racy::store::<S, _>(self.as_pointer().add(index).as_ptr(), value) }
    }
}

/// Indexing by a pair of bounds would panic at a line of `core`, and not at the caller's.
#[inline]
fn half_open(range: impl RangeBounds<usize>, length: usize) -> Range<usize> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(before) => before.saturating_add(1),
        Bound::Unbounded => 0,
    };
    start..match range.end_bound() {
        Bound::Included(last) => last.saturating_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => length,
    }
}

/// Panics as a slice of this `length` would, if `range` is out of bounds.
#[inline]
#[track_caller]
pub fn checked_range(range: impl RangeBounds<usize>, length: usize) -> Range<usize> {
    let range = half_open(range, length);
    // A slice of units takes no memory.
    let _ = &[(); usize::MAX][..length][range.clone()];
    range
}

/// An index into [`Cells`] of `T`: a `usize`, or `[row, column]` or `[plane, row, column]` where
/// the elements are arrays.
pub trait CellsIndex<T>: Sealed + Copy {
    /// What lies at the index.
    type Output: AnyBitPattern;

    #[doc(hidden)]
    fn locate(self, cells: &[Cell<T>]) -> &Cell<Self::Output>;
}

impl<const N: usize> Sealed for [usize; N] {}

#[inline]
fn elements<T, const N: usize>(array: &Cell<[T; N]>) -> &[Cell<T>; N] {
    // SAFETY: both wrappers are transparent.
    unsafe { &*array.get().cast() }
}

impl<T: AnyBitPattern> CellsIndex<T> for usize {
    type Output = T;

    #[inline]
    #[track_caller]
    fn locate(self, cells: &[Cell<T>]) -> &Cell<T> {
        &cells[self]
    }
}

impl<T: AnyBitPattern, const N: usize> CellsIndex<[T; N]> for [usize; 2] {
    type Output = T;

    #[inline]
    #[track_caller]
    fn locate(self, cells: &[Cell<[T; N]>]) -> &Cell<T> {
        &elements(&cells[self[0]])[self[1]]
    }
}

impl<T: AnyBitPattern, const N: usize, const M: usize> CellsIndex<[[T; N]; M]> for [usize; 3] {
    type Output = T;

    #[inline]
    #[track_caller]
    fn locate(self, cells: &[Cell<[[T; N]; M]>]) -> &Cell<T> {
        &elements(&elements(&cells[self[0]])[self[1]])[self[2]]
    }
}
