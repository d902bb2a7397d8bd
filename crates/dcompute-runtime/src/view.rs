//! Parts of buffers.

use crate::{Buffer, Error, Result, Slice};
use bytemuck::{AnyBitPattern, NoUninit, Pod};
use std::any::type_name;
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
        let range = dcompute::__private::checked_range(range, self.len());
        Buffer::over(
            self.resource().clone(),
            self.address() + (range.start * size_of::<T>()) as u64,
            range.len(),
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

impl<T: NoUninit> Slice<T> {
    fn recast<U>(&self) -> Result<Buffer<U>> {
        let (bytes, size, align, name) =
            (self.bytes(), size_of::<U>(), align_of::<U>(), type_name::<U>());
        let problem = if bytes.checked_rem(size) != Some(0) {
            format!("{bytes} bytes are no whole number of `{name}`, which takes {size}")
        } else if !self.address().is_multiple_of(align as u64) {
            format!(
                "`{name}` is aligned to {align} bytes, and the elements do not begin at a multiple of that"
            )
        } else {
            return Ok(Buffer::over(self.resource().clone(), self.address(), bytes / size));
        };
        Err(Error::invalid(format!("cannot cast: {problem}")))
    }

    /// The same bytes as elements of another type. It is an error if they do not fit its size or alignment.
    pub fn cast<U: AnyBitPattern>(&self) -> Result<View<'_, U>> {
        Ok(View(self.recast()?, PhantomData))
    }
}

impl<T: Pod> Slice<T> {
    /// As [`Self::cast`], for a kernel to write.
    pub fn cast_mut<U: Pod>(&mut self) -> Result<ViewMut<'_, U>> {
        Ok(ViewMut(self.recast()?, PhantomData))
    }
}

impl<'a, T> View<'a, T> {
    /// The elements before `middle`, and the rest, for as long as this view. Panics if it is out of bounds.
    #[track_caller]
    pub fn split_at(self, middle: usize) -> (Self, Self) {
        (Self(self.part(..middle), PhantomData), Self(self.part(middle..), PhantomData))
    }

    /// As [`Slice::cast`], for as long as this view.
    pub fn cast<U: AnyBitPattern>(self) -> Result<View<'a, U>>
    where
        T: NoUninit,
    {
        Ok(View(self.recast()?, PhantomData))
    }
}

impl<'a, T> ViewMut<'a, T> {
    /// The elements before `middle`, and the rest, for as long as this view. Panics if it is out of bounds.
    ///
    /// With [`Self::cast`], this carves one buffer into many:
    ///
    /// ```
    /// # use dcompute_runtime::{Backend, Device};
    /// # let device = Device::new(Backend::Cpu)?;
    /// let mut arena = device.zeros::<u8>(1024)?;
    /// let (first, rest) = arena.slice_mut(..).split_at(256);
    /// let (mut floats, mut words) = (first.cast::<f32>()?, rest.cast::<u64>()?);
    /// floats.fill(1.5)?;
    /// words.fill(7)?;
    /// assert_eq!((floats.to_vec()?, words.len()), (vec![1.5; 64], 96));
    /// # Ok::<(), dcompute_runtime::Error>(())
    /// ```
    #[track_caller]
    pub fn split_at(self, middle: usize) -> (Self, Self) {
        (Self(self.part(..middle), PhantomData), Self(self.part(middle..), PhantomData))
    }

    /// As [`Slice::cast_mut`], for as long as this view.
    pub fn cast<U: Pod>(self) -> Result<ViewMut<'a, U>>
    where
        T: Pod,
    {
        Ok(ViewMut(self.recast()?, PhantomData))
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
