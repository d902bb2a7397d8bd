//! The library's primitives on every GPU target: placeholders that the compiler replaces.

pub(crate) mod image;
pub(crate) mod math;
#[doc(hidden)]
pub mod print;
mod report;

use crate::ptx::{Registers, Template};
use crate::{AtomicF32, Target};
use core::sync::atomic::{Ordering::SeqCst, fence};
use core::{any::TypeId, mem::MaybeUninit};

unsafe extern "C" {
    safe fn __dcompute_local_id(axis: u32) -> u32;
    safe fn __dcompute_block_id(axis: u32) -> u32;
    safe fn __dcompute_block_size(axis: u32) -> u32;
    safe fn __dcompute_extent(axis: u32) -> u64;
    safe fn __dcompute_barrier();
    safe fn __dcompute_fence_block();
    safe fn __dcompute_target_family() -> u32;
    safe fn __dcompute_target_version() -> u32;
    safe fn __dcompute_subgroup_size() -> u32;
    safe fn __dcompute_subgroup_count() -> u32;
    safe fn __dcompute_subgroup_id() -> u32;
    safe fn __dcompute_lane() -> u32;
    safe fn __dcompute_converge();
    safe fn __dcompute_subgroup_barrier();
    safe fn __dcompute_ballot(word: u32, condition: u32) -> u32;
    safe fn __dcompute_shuffle(word: u32, from: u32) -> u32;
    safe fn __dcompute_atomic_add(target: &AtomicF32, value: f32) -> f32;
    fn __dcompute_ptx(text: *const u8, length: usize, results: u64, inputs: u64, words: *mut u64);
    safe fn __dcompute_per_thread(identity: *const u8, size: usize, align: usize) -> *mut u8;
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

macro_rules! forward {
    ($($name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)? = $placeholder:ident;)*) => {$(
        #[inline]
        pub(crate) fn $name($($argument: $ty),*) $(-> $result)? {
            $placeholder($($argument),*) $(as $result)?
        }
    )*};
}

forward! {
    barrier() = __dcompute_barrier;
    fence_block() = __dcompute_fence_block;
    subgroup_size() -> usize = __dcompute_subgroup_size;
    subgroup_count() -> usize = __dcompute_subgroup_count;
    subgroup_id() -> usize = __dcompute_subgroup_id;
    lane() -> usize = __dcompute_lane;
    converge() = __dcompute_converge;
    subgroup_barrier() = __dcompute_subgroup_barrier;
    shuffle(word: u32, from: u32) -> u32 = __dcompute_shuffle;
    atomic_add(target: &AtomicF32, value: f32) -> f32 = __dcompute_atomic_add;
}

#[inline]
pub(crate) fn fence_device() {
    fence(SeqCst);
}

#[inline]
pub(crate) fn ballot(condition: bool) -> u128 {
    let condition = condition.into();
    u128::from(__dcompute_ballot(0, condition))
        | u128::from(__dcompute_ballot(1, condition)) << 32
        | u128::from(__dcompute_ballot(2, condition)) << 64
        | u128::from(__dcompute_ballot(3, condition)) << 96
}

#[inline]
pub(crate) fn target() -> Target {
    match __dcompute_target_family() {
        0 => Target::Nvptx { capability: __dcompute_target_version() },
        1 => Target::Vulkan { minor: __dcompute_target_version() },
        _ => Target::OpenCl { version: __dcompute_target_version() },
    }
}

#[inline]
pub(crate) unsafe fn ptx<T: Template, Out: Registers, In: Registers>(words: *mut u64) {
    // SAFETY: the caller's promise.
    unsafe {
        __dcompute_ptx(
            const { T::TEXT.as_ptr() },
            const { T::TEXT.len() },
            Out::SIZES,
            In::SIZES,
            words,
        )
    }
}

/// Only the CPU has a sanitizer.
#[inline]
pub(crate) fn observe<S, T>(_: *mut T, _: bool) {}

/// A shared array with one element for each thread of the block.
#[inline]
pub(crate) fn per_thread<T: 'static>() -> *mut T {
    let identity: *const TypeId = const { &TypeId::of::<[T]>() };
    __dcompute_per_thread(identity.cast(), const { size_of::<T>() }, const { align_of::<T>() })
        .cast()
}

#[inline]
pub(crate) fn shared<A: 'static, Site: 'static>() -> *mut A {
    let identity: *const TypeId = const { &TypeId::of::<(A, Site)>() };
    __dcompute_shared(identity.cast(), const { size_of::<A>() }, const { align_of::<A>() }).cast()
}

/// Calls `body` for this thread, with its item's index if the kernel has `ITEMS`.
#[inline]
pub fn for_each_thread<const ITEMS: bool>(body: impl Fn(usize)) {
    #[cfg(debug_assertions)]
    report::format_panics();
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
