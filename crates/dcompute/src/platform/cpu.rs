//! The library's primitives on the CPU back end: thread-local state that the runtime sets.

use core::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::Relaxed};
use core::{alloc::Layout, any::TypeId, array, cell::RefCell, mem::MaybeUninit};
use scheduler::{BARRIER, POSITION, RUN_LENGTH, SHAPE, Shape};
use std::vec::Vec;

/// What the runtime sets on a worker thread before it calls or resumes a kernel's entry.
pub mod scheduler {
    use core::cell::Cell;

    /// The sizes of a launch.
    #[derive(Clone, Copy)]
    pub struct Shape {
        /// Threads per block.
        pub block: [usize; 3],
        /// The threads requested.
        pub extent: [usize; 3],
    }

    std::thread_local! {
        /// The launch that this worker runs, if any.
        pub static SHAPE: Cell<Option<Shape>> = const { Cell::new(None) };
        /// The global position of the thread that runs.
        pub static POSITION: Cell<[usize; 3]> = const { Cell::new([0; 3]) };
        /// How many threads along x one call of the entry runs.
        pub static RUN_LENGTH: Cell<usize> = const { Cell::new(0) };
        /// Suspends the thread that runs, if threads are coroutines.
        pub static BARRIER: Cell<Option<fn()>> = const { Cell::new(None) };
    }
}

#[inline]
fn shape() -> Shape {
    SHAPE.get().expect("thread positions exist only in a kernel that a device launched")
}

#[inline]
pub(crate) fn global_id() -> [usize; 3] {
    shape();
    POSITION.get()
}

#[inline]
pub(crate) fn local_id() -> [usize; 3] {
    array::from_fn(|axis| global_id()[axis] % block_size()[axis])
}

#[inline]
pub(crate) fn block_id() -> [usize; 3] {
    array::from_fn(|axis| global_id()[axis] / block_size()[axis])
}

#[inline]
pub(crate) fn block_size() -> [usize; 3] {
    shape().block
}

#[inline]
pub(crate) fn extent() -> [usize; 3] {
    shape().extent
}

pub(crate) fn barrier() {
    BARRIER.get().expect("barriers exist only in a kernel that a device launched")();
}

#[inline]
pub(crate) fn rsqrt(x: f32) -> f32 {
    1.0 / x.sqrt()
}

/// A worker runs one block at a time, so each site needs one array per worker. They are never
/// freed, which is why a view of one may have any lifetime.
pub(crate) fn shared<A: 'static, Site: 'static>() -> *mut A {
    std::thread_local! {
        static ARRAYS: RefCell<Vec<(TypeId, *mut u8)>> = const { RefCell::new(Vec::new()) };
    }
    let identity = TypeId::of::<(A, Site)>();
    ARRAYS.with_borrow_mut(|arrays| {
        if let Some((_, array)) = arrays.iter().find(|(site, _)| *site == identity) {
            return array.cast();
        }
        let layout = Layout::new::<(A, u8)>();
        // SAFETY: the extra byte keeps the size above zero.
        let array = unsafe { std::alloc::alloc_zeroed(layout) };
        if array.is_null() {
            std::alloc::handle_alloc_error(layout);
        }
        arrays.push((identity, array));
        array.cast()
    })
}

/// Calls `body` for each thread of the current run, with its item's index if the kernel has `ITEMS`.
#[inline]
pub fn for_each_thread<const ITEMS: bool>(body: impl Fn(usize)) {
    let ([first, y, z], [width, height, _]) = (global_id(), extent());
    let row = if ITEMS { (z * height + y) * width } else { 0 };
    for x in first..first + RUN_LENGTH.get() {
        POSITION.set([x, y, z]);
        body(row + x);
    }
}

/// The unit of a racy access, which is a relaxed atomic.
pub(crate) trait Word {
    unsafe fn racy_load(from: *mut Self, to: *mut Self);
    unsafe fn racy_store(from: *mut Self, to: *mut Self);
}

/// Gives padding bytes some value, since an atomic may not hold uninitialised ones.
#[inline]
fn freeze(word: MaybeUninit<u64>) -> u64 {
    let frozen;
    // SAFETY: the assembly is a comment, and a register always holds some value.
    unsafe {
        core::arch::asm!(
            "/* {0} */",
            inout(reg) word => frozen,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    frozen
}

macro_rules! words {
    ($($word:ty: $atomic:ty,)*) => {$(
        impl Word for $word {
            #[inline]
            unsafe fn racy_load(from: *mut Self, to: *mut Self) {
                // SAFETY: the caller passes valid pointers, and all racing accesses are atomic.
                unsafe { *to = <$atomic>::from_ptr(from).load(Relaxed) }
            }

            #[inline]
            unsafe fn racy_store(from: *mut Self, to: *mut Self) {
                let mut register = MaybeUninit::<u64>::zeroed();
                // SAFETY: as above; the word fits in the register, whose low bytes come first.
                unsafe {
                    from.copy_to_nonoverlapping(register.as_mut_ptr().cast(), 1);
                    <$atomic>::from_ptr(to).store(freeze(register) as $word, Relaxed);
                }
            }
        }
    )*};
}

words! {
    u8: AtomicU8,
    u16: AtomicU16,
    u32: AtomicU32,
    u64: AtomicU64,
}
