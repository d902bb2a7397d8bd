//! Parts of buffers.

use crate::{Buffer, Slice};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, RangeBounds};

/// A borrowed part of a buffer. It dereferences to [`Slice`].
#[derive(Debug)]
pub struct View<'a, T>(Buffer<T>, PhantomData<&'a ()>);

/// A mutably borrowed part of a buffer. It dereferences to [`Slice`].
#[derive(Debug)]
pub struct ViewMut<'a, T>(Buffer<T>, PhantomData<&'a mut ()>);

impl<T> Slice<T> {
    #[track_caller]
    fn part(&self, range: impl RangeBounds<usize>) -> Buffer<T> {
        // A slice of units takes no memory, and checks a range as any slice does.
        let range = dcompute::__private::half_open(range, self.len());
        let length = [(); usize::MAX][..self.len()][range.clone()].len();
        Buffer::over(
            self.resource().clone(),
            self.address() + (range.start * size_of::<T>()) as u64,
            length,
        )
    }

    /// The elements in `range`. Panics if it is out of bounds.
    #[track_caller]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> View<'_, T> {
        View(self.part(range), PhantomData)
    }

    /// The elements in `range`, for a kernel to write. Panics if it is out of bounds.
    #[track_caller]
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> ViewMut<'_, T> {
        ViewMut(self.part(range), PhantomData)
    }

    /// The elements before `middle`, and the rest. Panics if it is out of bounds.
    #[track_caller]
    pub fn split_at_mut(&mut self, middle: usize) -> (ViewMut<'_, T>, ViewMut<'_, T>) {
        (ViewMut(self.part(..middle), PhantomData), ViewMut(self.part(middle..), PhantomData))
    }
}

impl<T> Deref for View<'_, T> {
    type Target = Slice<T>;

    fn deref(&self) -> &Slice<T> {
        &self.0
    }
}

impl<T> Deref for ViewMut<'_, T> {
    type Target = Slice<T>;

    fn deref(&self) -> &Slice<T> {
        &self.0
    }
}

impl<T> DerefMut for ViewMut<'_, T> {
    fn deref_mut(&mut self) -> &mut Slice<T> {
        &mut self.0
    }
}
