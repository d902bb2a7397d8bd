//! The library's primitives on every GPU target, built on the intrinsics.

pub(crate) mod image;
mod intrinsics;
mod libm_calls;
pub(crate) mod math;
#[doc(hidden)]
pub mod print;
mod report;
pub mod tiles;

use crate::ptx::{Arguments, Results, Template};
use crate::{AtomicF32, Target};
use core::sync::atomic::{Ordering::SeqCst, fence};
use core::{any::TypeId, mem::MaybeUninit};
use dcompute_abi::intrinsics::Family;
pub(crate) use intrinsics::{
    barrier, converge, fence_block, freeze_32 as freeze_word, shuffle, subgroup_barrier,
    target_is_specific, unroll,
};

macro_rules! per_axis {
    ($($name:ident)*) => {$(
        #[inline]
        pub(crate) fn $name() -> [usize; 3] {
            use intrinsics::$name as along;
            [along(0) as usize, along(1) as usize, along(2) as usize]
        }
    )*};
}

per_axis!(local_id block_id block_size extent);

#[inline]
pub(crate) fn global_id() -> [usize; 3] {
    let ([x, y, z], size, local) = (block_id(), block_size(), local_id());
    [x * size[0] + local[0], y * size[1] + local[1], z * size[2] + local[2]]
}

macro_rules! as_usize {
    ($($name:ident)*) => {$(
        #[inline]
        pub(crate) fn $name() -> usize {
            intrinsics::$name() as usize
        }
    )*};
}

as_usize!(subgroup_size subgroup_count subgroup_id lane);

#[inline]
pub(crate) fn has_warps() -> bool {
    intrinsics::has_warps() != 0
}

#[inline]
pub(crate) fn atomic_add(target: &AtomicF32, value: f32) -> f32 {
    // SAFETY: an `AtomicF32` is an `f32` that may be changed through a shared reference.
    unsafe { intrinsics::atomic_add(core::ptr::from_ref(target).cast_mut().cast(), value) }
}

#[inline]
pub(crate) fn fence_device() {
    fence(SeqCst);
}

#[inline]
pub(crate) fn ballot(condition: bool) -> u128 {
    let condition = condition.into();
    u128::from(intrinsics::ballot(0, condition))
        | u128::from(intrinsics::ballot(1, condition)) << 32
        | u128::from(intrinsics::ballot(2, condition)) << 64
        | u128::from(intrinsics::ballot(3, condition)) << 96
}

#[inline]
pub(crate) fn target() -> Target {
    match intrinsics::target_family() {
        Family::Nvptx => Target::Nvptx { capability: intrinsics::target_version() },
        Family::Vulkan => Target::Vulkan { minor: intrinsics::target_version() },
        Family::OpenCl => Target::OpenCl { version: intrinsics::target_version() },
    }
}

#[inline]
pub(crate) unsafe fn ptx<T: Template, Out: Results, In: Arguments>(mut arguments: In) -> Out {
    let mut results = MaybeUninit::<Out>::uninit();
    // SAFETY: the caller's promise. The intrinsic writes each result, for which any bits are valid.
    unsafe {
        intrinsics::ptx(
            const { T::TEXT.as_ptr() },
            const { T::TEXT.len() },
            const { &Out::OPERANDS },
            results.as_mut_ptr().cast(),
            const { &In::OPERANDS },
            (&raw mut arguments).cast(),
        );
        results.assume_init()
    }
}

/// Only the CPU has a sanitizer.
#[inline]
pub(crate) fn observe<S, T>(_: *mut T, _: bool) {}

/// A shared array with one element for each thread of the block.
#[inline]
pub(crate) fn per_thread<T: 'static, Site: 'static>() -> *mut T {
    let identity: *const TypeId = const { &TypeId::of::<[(T, Site)]>() };
    intrinsics::per_thread(identity.cast(), const { size_of::<T>() }, const { align_of::<T>() })
        .cast()
}

#[inline]
pub(crate) fn shared<A: 'static, Site: 'static>() -> *mut A {
    let identity: *const TypeId = const { &TypeId::of::<(A, Site)>() };
    intrinsics::shared(identity.cast(), const { size_of::<A>() }, const { align_of::<A>() }).cast()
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
        impl Word for $word {
            #[inline]
            unsafe fn racy_load(from: *mut Self, to: *mut Self) {
                // SAFETY: the caller passes valid pointers.
                unsafe { *to = intrinsics::$freeze(*from.cast()) }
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
    u8: freeze_8,
    u16: freeze_16,
    u32: freeze_32,
    u64: freeze_64,
}
