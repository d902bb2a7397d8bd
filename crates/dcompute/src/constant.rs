//! Constant memory.

use crate::{Pointer, space};
use core::ops::Deref;

/// A small read-only buffer, for data of which all threads read the same element at once.
///
/// It dereferences to a slice. On CUDA it is copied to the constant bank before each launch. A
/// kernel has 64 KiB for such parameters, in equal parts.
pub struct Constant<'a, T>(pub(crate) &'a [T]);

impl<T> Clone for Constant<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Constant<'_, T> {}

impl<T> Deref for Constant<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.0
    }
}

impl<T> Constant<'_, T> {
    /// A pointer to the first element.
    #[inline]
    pub fn as_pointer(self) -> Pointer<space::Constant, T> {
        Pointer::new(self.0.as_ptr().cast_mut())
    }
}
