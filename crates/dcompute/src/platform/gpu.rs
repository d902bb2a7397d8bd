//! The library's primitives on every GPU target: placeholders that the compiler replaces.

use core::{any::TypeId, mem::MaybeUninit};

unsafe extern "C" {
    safe fn __dcompute_local_id(axis: u32) -> u32;
    safe fn __dcompute_block_id(axis: u32) -> u32;
    safe fn __dcompute_block_size(axis: u32) -> u32;
    safe fn __dcompute_extent(axis: u32) -> u64;
    safe fn __dcompute_barrier();
    safe fn __dcompute_rsqrt(x: f32) -> f32;
    safe fn __dcompute_shared(identity: *const u8, size: usize, align: usize) -> *mut u8;
}

macro_rules! per_axis {
    ($($name:ident = $placeholder:ident;)*) => {$(
        #[inline]
        pub(crate) fn $name() -> [usize; 3] {
            [$placeholder(0) as usize, $placeholder(1) as usize, $placeholder(2) as usize]
        }
    )*};
}

per_axis! {
    local_id = __dcompute_local_id;
    block_id = __dcompute_block_id;
    block_size = __dcompute_block_size;
    extent = __dcompute_extent;
}

#[inline]
pub(crate) fn global_id() -> [usize; 3] {
    let ([x, y, z], size, local) = (block_id(), block_size(), local_id());
    [x * size[0] + local[0], y * size[1] + local[1], z * size[2] + local[2]]
}

#[inline]
pub(crate) fn barrier() {
    __dcompute_barrier();
}

#[inline]
pub(crate) fn rsqrt(x: f32) -> f32 {
    __dcompute_rsqrt(x)
}

#[inline]
pub(crate) fn shared<A: 'static, Site: 'static>() -> *mut A {
    let identity: *const TypeId = const { &TypeId::of::<(A, Site)>() };
    __dcompute_shared(identity.cast(), const { size_of::<A>() }, const { align_of::<A>() }).cast()
}

/// Calls `body` for this thread, with its item's index if the kernel has `ITEMS`.
#[inline]
pub fn for_each_thread<const ITEMS: bool>(body: impl Fn(usize)) {
    let ([x, y, z], [width, height, depth]) = (global_id(), extent());
    if !ITEMS {
        body(0);
    } else if (x < width) & (y < height) & (z < depth) {
        body((z * height + y) * width + x);
    }
}

/// The unit of a racy access. To LLVM a racy read is `undef`, which freezing makes a plain value.
pub(crate) trait Word {
    unsafe fn racy_load(from: *mut Self, to: *mut Self);
    unsafe fn racy_store(from: *mut Self, to: *mut Self);
}

macro_rules! words {
    ($($word:ty: $freeze:ident,)*) => {$(
        unsafe extern "C" {
            safe fn $freeze(word: MaybeUninit<$word>) -> $word;
        }

        impl Word for $word {
            #[inline]
            unsafe fn racy_load(from: *mut Self, to: *mut Self) {
                // SAFETY: the caller passes valid pointers.
                unsafe { *to = $freeze(*from.cast()) }
            }

            #[inline]
            unsafe fn racy_store(from: *mut Self, to: *mut Self) {
                // SAFETY: the caller passes valid pointers.
                unsafe { *to.cast() = *from.cast::<MaybeUninit<Self>>() }
            }
        }
    )*};
}

words! {
    u8: __dcompute_freeze_8,
    u16: __dcompute_freeze_16,
    u32: __dcompute_freeze_32,
    u64: __dcompute_freeze_64,
}
