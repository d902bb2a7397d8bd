//! Where plans begin.

use super::{Indexed, Iterate, Source};
use crate::parameter::{Arguments, Buffered, Parameter, kind};
use crate::{Constant, Global, sealed::Sealed};
use bytemuck::AnyBitPattern;
use dcompute_abi::record::ParameterRecord;

/// Gives `&T` for each element of a `&[T]`, and `&mut T` for each of a `&mut [T]` parameter.
#[inline]
pub fn each<E: Elements>(elements: E) -> E::Each {
    elements.each()
}

/// The numbers from 0 up to `count`.
#[inline]
pub fn indices(count: usize) -> Indices {
    Indices(count)
}

/// What [`each`] takes.
#[diagnostic::on_unimplemented(
    message = "`each` cannot go through `{Self}`",
    note = "it takes a `&[T]`, a `&[T; N]`, a `Constant<T>`, or a `&mut [T]` parameter; `indices` takes a number"
)]
pub trait Elements {
    type Each: Indexed;
    fn each(self) -> Self::Each;
}

macro_rules! read_only {
    ($(impl[$($generics:tt)*] $Type:ty, |$this:ident| $slice:expr;)*) => {$(
        impl<'a, T, $($generics)*> Elements for $Type {
            type Each = Each<'a, T>;

            #[inline]
            fn each(self) -> Each<'a, T> {
                let $this = self;
                Each($slice)
            }
        }
    )*};
}

read_only! {
    impl[] &'a [T], |slice| slice;
    impl[const N: usize] &'a [T; N], |array| array;
    impl[] Constant<'a, T>, |constant| constant.0;
}

pub struct Each<'a, T>(&'a [T]);
pub struct Indices(usize);

/// Parts of `size` elements that begin `step` apart.
pub struct Parts<'a, T> {
    elements: &'a [T],
    size: usize,
    step: usize,
    count: usize,
}

impl<'a, T> Each<'a, T> {
    /// Slices of `size` elements that do not overlap. A shorter rest is left out.
    #[inline]
    #[track_caller]
    pub fn chunks_exact(self, size: usize) -> Parts<'a, T> {
        assert!(size != 0, "chunk size must be non-zero");
        Parts { elements: self.0, size, step: size, count: self.0.len() / size }
    }

    /// All slices of `size` neighbouring elements.
    #[inline]
    #[track_caller]
    pub fn windows(self, size: usize) -> Parts<'a, T> {
        assert!(size != 0, "window size must be non-zero");
        Parts { elements: self.0, size, step: 1, count: self.0.len().saturating_sub(size - 1) }
    }
}

/// What a `#[parallel]` function gets for a parameter `&mut [T]`.
///
/// Every thread calls the function, so it cannot have the slice itself. [`each`] gives each element to one thread.
pub struct Mut<'a, T>(Global<'a, T>);

pub struct EachMut<'a, T>(Global<'a, T>);

impl<T: AnyBitPattern> Mut<'_, T> {
    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<'a, T: AnyBitPattern> Elements for Mut<'a, T> {
    type Each = EachMut<'a, T>;

    #[inline]
    fn each(self) -> EachMut<'a, T> {
        EachMut(self.0)
    }
}

impl<T> Buffered for Mut<'_, T> {
    type Element = T;
}

// SAFETY: it is passed and taken as a `Global` is.
#[diagnostic::do_not_recommend]
unsafe impl<'a, T: AnyBitPattern> Parameter<'a, kind::Global> for Mut<'a, T> {
    type Host = T;
    const RECORD: ParameterRecord = <Global<T> as Parameter<kind::Global>>::RECORD;

    #[inline]
    unsafe fn take(arguments: &mut Arguments<'a>) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { Parameter::<kind::Global>::take(arguments) })
    }
}

impl<'a, T> Iterate for Each<'a, T> {
    type Item = &'a T;
    const IS_FILTERED: bool = false;
    const TOUCHED_BYTES: usize = size_of::<T>();

    #[inline]
    fn extent(&self) -> usize {
        self.0.len()
    }

    #[inline]
    unsafe fn get(&self, index: usize) -> Option<&'a T> {
        // SAFETY: the caller's promise.
        Some(unsafe { &*self.0.as_ptr().add(index) })
    }

    #[inline]
    unsafe fn touch(&self, index: usize) -> u32 {
        // SAFETY: the caller's promise.
        unsafe { self.get(index) }.map_or(0, super::rows::touch)
    }
}

impl<'a, T> Iterate for Parts<'a, T> {
    type Item = &'a [T];
    const IS_FILTERED: bool = false;

    #[inline]
    fn extent(&self) -> usize {
        self.count
    }

    #[inline]
    unsafe fn get(&self, index: usize) -> Option<&'a [T]> {
        // SAFETY: the caller's promise, and so many parts fit.
        Some(unsafe {
            core::slice::from_raw_parts(self.elements.as_ptr().add(index * self.step), self.size)
        })
    }
}

impl<'a, T: AnyBitPattern> Iterate for EachMut<'a, T> {
    type Item = &'a mut T;
    const IS_FILTERED: bool = false;

    #[inline]
    fn extent(&self) -> usize {
        self.0.len()
    }

    #[inline]
    unsafe fn get(&self, index: usize) -> Option<&'a mut T> {
        // SAFETY: the caller's promise that the index is in bounds, and that no other call has it.
        Some(unsafe { &mut *self.0.as_pointer().add(index).as_ptr() })
    }
}

impl Iterate for Indices {
    type Item = usize;
    const IS_FILTERED: bool = false;

    #[inline]
    fn extent(&self) -> usize {
        self.0
    }

    #[inline]
    unsafe fn get(&self, index: usize) -> Option<usize> {
        Some(index)
    }
}

impl Sealed for Indices {}
#[diagnostic::do_not_recommend]
impl Indexed for Indices {}
#[diagnostic::do_not_recommend]
impl Source for Indices {}
impl<T> Sealed for Each<'_, T> {}
#[diagnostic::do_not_recommend]
impl<T> Indexed for Each<'_, T> {}
#[diagnostic::do_not_recommend]
impl<T> Source for Each<'_, T> {}
impl<T> Sealed for Parts<'_, T> {}
#[diagnostic::do_not_recommend]
impl<T> Indexed for Parts<'_, T> {}
#[diagnostic::do_not_recommend]
impl<T> Source for Parts<'_, T> {}
impl<T> Sealed for EachMut<'_, T> {}
#[diagnostic::do_not_recommend]
impl<T: AnyBitPattern> Indexed for EachMut<'_, T> {}
