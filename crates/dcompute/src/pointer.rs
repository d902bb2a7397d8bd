//! Raw pointers that name their address space.

use crate::platform::observe;
use crate::space::{Generic, Private, Space, Writable};
use core::marker::PhantomData;

/// A raw pointer into the address space `S`.
///
/// A kernel may take a `Pointer<space::Global, T>`. The host passes a buffer for it, and the launch
/// is `unsafe`. The others come from `as_pointer` on a [`Shared`](crate::Shared) or a
/// [`Constant`](crate::Constant), from [`Pointer::from_local`], and from ordinary pointers.
#[repr(transparent)]
pub struct Pointer<S: Space, T>(*mut T, PhantomData<S>);

impl<S: Space, T> Clone for Pointer<S, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: Space, T> Copy for Pointer<S, T> {}

impl<T> From<*mut T> for Pointer<Generic, T> {
    fn from(pointer: *mut T) -> Self {
        Self::new(pointer)
    }
}

impl<T> Pointer<Private, T> {
    /// A pointer to one of this thread's variables.
    pub fn from_local(variable: &mut T) -> Self {
        Self::new(variable)
    }
}

impl<T> Pointer<Generic, T> {
    /// The same address, in the space `S`.
    ///
    /// # Safety
    /// It must point into that space.
    pub unsafe fn assume_in<S: Space>(self) -> Pointer<S, T> {
        Pointer::new(self.0)
    }
}

impl<S: Space, T> Pointer<S, T> {
    pub(crate) fn new(pointer: *mut T) -> Self {
        Self(pointer, PhantomData)
    }

    /// The same address, as an ordinary pointer.
    pub fn as_ptr(self) -> *mut T {
        self.0
    }

    /// The same address, in the space that holds all the others.
    pub fn to_generic(self) -> Pointer<Generic, T> {
        Pointer::new(self.0)
    }

    /// The same address, with another type.
    pub fn cast<U>(self) -> Pointer<S, U> {
        Pointer::new(self.0.cast())
    }

    /// The address `count` elements further on.
    ///
    /// # Safety
    /// The result must lie in, or just past, the same allocation.
    pub unsafe fn add(self, count: usize) -> Self {
        // SAFETY: the caller's promise.
        Self::new(unsafe { self.0.add(count) })
    }

    /// Reads the value.
    ///
    /// # Safety
    /// As for [`core::ptr::read`]. No other thread may write the value meanwhile.
    #[track_caller]
    pub unsafe fn read(self) -> T {
        observe::<S, T>(self.0, false);
        // SAFETY: the caller's promise.
        unsafe { self.0.read() }
    }

    /// Overwrites the value.
    ///
    /// # Safety
    /// As for [`core::ptr::write`]. No other thread may access the value meanwhile.
    #[track_caller]
    pub unsafe fn write(self, value: T)
    where
        S: Writable,
    {
        observe::<S, T>(self.0, true);
        // SAFETY: the caller's promise.
        unsafe { self.0.write(value) }
    }
}
