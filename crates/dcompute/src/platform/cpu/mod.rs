//! The library's primitives on the CPU back end: thread-local state that the runtime sets.

pub mod image;
pub(crate) mod math;
pub mod print;
pub mod scheduler;
pub mod tiles;

use crate::ptx::{Arguments, Results, Template};
use crate::{AtomicF32, Target, local_index, space};
use core::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::*, fence};
use core::{alloc::Layout, any::TypeId, array, mem::MaybeUninit, panic::Location};
use scheduler::{Access, Block, Lanes, SUBGROUP_SIZE, Shape, Wait, Worker, worker};

/// The worker that runs this thread of a kernel, and the launch's sizes.
#[inline]
fn launch<'a>() -> (&'a Worker, Shape) {
    let found = worker().and_then(|worker| Some((worker, worker.shape.get()?)));
    found.expect("thread positions exist only in a kernel that a device launched")
}

#[inline]
fn is_watched() -> bool {
    scheduler::any_is_watched() && worker().is_some_and(|worker| worker.is_watched.get())
}

#[inline]
pub(crate) fn global_id() -> [usize; 3] {
    launch().0.position.get()
}

#[inline]
pub(crate) fn local_id() -> [usize; 3] {
    let (worker, Shape { block, .. }) = launch();
    array::from_fn(|axis| worker.position.get()[axis] % block[axis])
}

#[inline]
pub(crate) fn block_id() -> [usize; 3] {
    let (worker, Shape { block, .. }) = launch();
    array::from_fn(|axis| worker.position.get()[axis] / block[axis])
}

#[inline]
pub(crate) fn block_size() -> [usize; 3] {
    launch().1.block
}

#[inline]
pub(crate) fn extent() -> [usize; 3] {
    launch().1.extent
}

fn with_block<R>(action: impl FnOnce(&dyn Block) -> R) -> R {
    let block = worker().and_then(|worker| worker.block.get());
    let block = block.expect("threads cooperate only in a kernel that a device launched");
    // SAFETY: the runtime clears the variable before its block goes.
    action(unsafe { block.as_ref() })
}

#[track_caller]
pub(crate) fn barrier() {
    let place = Location::caller();
    with_block(|block| block.wait(Wait::Barrier, place));
}

pub(crate) fn fence_block() {
    fence_device();
}

pub(crate) fn fence_device() {
    fence(SeqCst);
    if is_watched() {
        with_block(|block| block.observe_fence());
    }
}

pub(crate) fn subgroup_size() -> usize {
    SUBGROUP_SIZE
}

pub(crate) fn subgroup_count() -> usize {
    crate::block_size().volume().div_ceil(SUBGROUP_SIZE)
}

pub(crate) fn subgroup_id() -> usize {
    local_index() / SUBGROUP_SIZE
}

pub(crate) fn lane() -> usize {
    local_index() % SUBGROUP_SIZE
}

pub(crate) fn has_warps() -> bool {
    false
}

#[inline]
pub(crate) fn unroll(_: u32) {}

/// Each exchange waits for all lanes anyway.
pub(crate) fn converge() {}

#[track_caller]
fn meet_lanes(wait: Wait) -> Lanes {
    let place = Location::caller();
    with_block(|block| block.wait(wait, place))
        .expect("another lane of the subgroup waits elsewhere, and will not make this call")
}

#[track_caller]
pub(crate) fn subgroup_barrier() {
    meet_lanes(Wait::SubgroupBarrier);
}

#[track_caller]
pub(crate) fn ballot(condition: bool) -> u128 {
    let lanes = meet_lanes(Wait::Exchange(condition.into()));
    lanes.iter().rev().fold(0, |bits, &word| bits << 1 | u128::from(word))
}

#[track_caller]
pub(crate) fn shuffle(word: u32, from: u32) -> u32 {
    meet_lanes(Wait::Exchange(word))[from as usize % SUBGROUP_SIZE]
}

#[inline]
pub(crate) fn atomic_add(target: &AtomicF32, value: f32) -> f32 {
    target.change(|old| old + value)
}

#[inline]
pub(crate) fn target() -> Target {
    Target::Cpu
}

#[inline]
pub(crate) fn target_is_specific() -> bool {
    false
}

#[track_caller]
pub(crate) unsafe fn ptx<T: Template, Out: Results, In: Arguments>(_: In) -> Out {
    let _ = (Out::OPERANDS, In::OPERANDS);
    panic!("the CPU cannot run the inline PTX `{}`; test `dcompute::target()` first", T::TEXT)
}

/// Shows an access to the sanitizer, if it runs.
#[inline]
#[track_caller]
pub(crate) fn observe<S: space::Space, T>(pointer: *mut T, is_write: bool) {
    #[cold]
    fn show(access: Access) {
        with_block(|block| block.observe(access));
    }
    let is_shared = TypeId::of::<S>() == TypeId::of::<space::Shared>();
    if (is_shared || TypeId::of::<S>() == TypeId::of::<space::Global>()) && is_watched() {
        let (address, layout, place) = (pointer.addr(), Layout::new::<T>(), Location::caller());
        show(Access { address, layout, is_shared, is_write, place });
    }
}

/// A shared array with one element for each thread of the largest block.
pub(crate) fn per_thread<T: 'static, Site: 'static>() -> *mut T {
    shared::<[T; 1024], [Site; 0]>().cast()
}

pub(crate) fn shared<A: 'static, Site: 'static>() -> *mut A {
    let worker = worker().expect("shared memory exists only in a kernel that a device launched");
    // The extra byte keeps the size above zero.
    (worker.shared_array)(TypeId::of::<(A, Site)>(), Layout::new::<(A, u8)>()).cast()
}

/// Calls `body` for each thread of the current run, with its item's index if the kernel has `ITEMS`.
#[inline]
pub fn for_each_thread<const ITEMS: bool>(body: impl Fn(usize)) {
    let (worker, Shape { extent: [width, height, _], .. }) = launch();
    let [first, y, z] = worker.position.get();
    let row = if ITEMS { (z * height + y) * width } else { 0 };
    // The loop vectorises only with no more than one store to one address.
    let column = worker.position.as_ptr().cast::<usize>();
    for x in first..first + worker.run_length.get() {
        // SAFETY: the cell lasts as long as this host thread, and no reference into it exists.
        unsafe { column.write(x) };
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
pub fn freeze(word: MaybeUninit<u64>) -> u64 {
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

#[inline]
pub(crate) fn freeze_word(word: MaybeUninit<u32>) -> u32 {
    // SAFETY: both types hold any eight bytes.
    freeze(unsafe { core::mem::transmute::<[MaybeUninit<u32>; 2], MaybeUninit<u64>>([word; 2]) })
        as u32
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
                // SAFETY: the caller passes valid pointers. The word fits in the register, whose low bytes come first.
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
