//! Arrays in a block's shared memory.

use crate::{Shared, parameter::Atomic, parameter::kind, platform};
use bytemuck::AnyBitPattern;
use core::{marker::PhantomData, mem};

/// Declares an array that all threads of a block share. Its contents start unspecified.
///
/// An array of plain data gives a [`Shared`]; nested arrays are indexed by `[row, column]`. An
/// array of atomics gives a reference to it. Each use of the macro is one array, however often it
/// is reached. In a generic function, each instance has an array of its own.
///
/// ```
/// use dcompute::prelude::*;
///
/// #[kernel(block = [16, 16])]
/// pub fn transpose_tile(data: Global<f32>) {
///     let tile = shared!([[f32; 16]; 16]);
///     let (x, y) = (local_id().x, local_id().y);
///     tile.store([y, x], data.load(y * 16 + x));
///     barrier();
///     data.store(y * 16 + x, tile.load([x, y]));
/// }
/// ```
#[macro_export]
macro_rules! shared {
    ($array:ty) => {
        // A closure has a type of its own in each instance of the function around it.
        $crate::__private::shared::<$array, _, _>(|| ())
    };
}

/// An array that may lie in shared memory. `Kind` only keeps the two implementations apart.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot lie in shared memory",
    note = "`shared!` takes an array of atomics, or of a type that derives `bytemuck::AnyBitPattern`"
)]
pub trait SharedArray<'a, Kind>: 'static {
    /// How threads access it.
    type View;

    /// # Safety
    /// `array` must stay allocated for `'a`, and be accessed only through such views.
    unsafe fn view(array: *mut Self) -> Self::View;
}

impl<'a, T: AnyBitPattern, const N: usize> SharedArray<'a, kind::Global> for [T; N] {
    type View = Shared<'a, T>;

    #[inline]
    unsafe fn view(array: *mut Self) -> Self::View {
        // SAFETY: the caller's promise.
        unsafe { Shared::from_raw_parts(array.cast(), N) }
    }
}

impl<'a, A: Atomic, const N: usize> SharedArray<'a, kind::Atomics> for [A; N] {
    type View = &'a [A; N];

    #[inline]
    unsafe fn view(array: *mut Self) -> Self::View {
        // SAFETY: the caller's promise; atomics accept any bits.
        unsafe { &*array }
    }
}

/// Finds the array for a type that need not be `'static`, though its `TypeId` tells the arrays apart.
trait Locate<A> {
    fn array(&self) -> *mut A
    where
        Self: 'static;
}

impl<A: 'static, Site> Locate<A> for PhantomData<Site> {
    #[inline]
    fn array(&self) -> *mut A
    where
        Self: 'static,
    {
        platform::shared::<A, Self>()
    }
}

/// The array that the type `Site` stands for.
#[inline]
pub fn shared<'a, A: SharedArray<'a, Kind>, Kind, Site>(_: Site) -> A::View {
    let site: &dyn Locate<A> = &PhantomData::<Site>;
    // SAFETY: only the lifetimes in `Site` change. No value of it is used, and a `TypeId` does not
    // depend on lifetimes.
    let site = unsafe { mem::transmute::<&dyn Locate<A>, &(dyn Locate<A> + 'static)>(site) };
    // SAFETY: shared memory is never freed while code can run, and this site's is only viewed here.
    unsafe { A::view(site.array()) }
}
