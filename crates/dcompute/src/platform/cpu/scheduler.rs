//! What the runtime sets on a worker thread before it calls or resumes a kernel's entry.

use core::sync::atomic::{AtomicBool, AtomicPtr, Ordering::Relaxed};
use core::{alloc::Layout, any::TypeId, cell::Cell, fmt, panic::Location, ptr::NonNull};

/// Not 32, so that code which assumes CUDA's size fails its tests here.
pub const SUBGROUP_SIZE: usize = 16;

/// The sizes of a launch.
#[derive(Clone, Copy)]
pub struct Shape {
    /// Threads per block.
    pub block: [usize; 3],
    /// The threads requested.
    pub extent: [usize; 3],
}

/// A place in a kernel's source.
pub type Place = &'static Location<'static>;

/// A word from each lane of a subgroup, or zero from one that has returned.
pub type Lanes = [u32; SUBGROUP_SIZE];

/// What a thread waits for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    /// The rest of its block.
    Barrier,
    /// The rest of its subgroup, and their writes.
    SubgroupBarrier,
    /// A word from each lane, in return for this one.
    Exchange(u32),
}

/// A read or write of memory that other threads can reach.
#[derive(Clone, Copy)]
pub struct Access {
    /// Where it begins.
    pub address: usize,
    /// The value's size and alignment.
    pub layout: Layout,
    /// Whether it is in shared memory, and not in global memory.
    pub is_shared: bool,
    /// Whether it writes.
    pub is_write: bool,
    /// Where the kernel does it.
    pub place: Place,
}

/// The runtime's side of the block that a worker runs.
pub trait Block {
    /// Suspends the thread. Gives nothing if the other lanes will not join a subgroup operation.
    fn wait(&self, wait: Wait, place: Place) -> Option<Lanes>;
    /// Keeps a line for the host's next wait.
    fn print(&self, line: fmt::Arguments);
    /// Tells the sanitizer of an access.
    fn observe(&self, access: Access);
    /// Tells the sanitizer of a fence.
    fn observe_fence(&self);
}

/// The state of one host thread. The runtime owns it, since only `std` has thread-local variables.
pub struct Worker {
    /// The launch that it runs, if any.
    pub shape: Cell<Option<Shape>>,
    /// The block that it runs, if any.
    pub block: Cell<Option<NonNull<dyn Block>>>,
    /// The global position of the thread that runs.
    pub position: Cell<[usize; 3]>,
    /// How many threads along x one call of the entry runs.
    pub run_length: Cell<usize>,
    /// Whether the sanitizer runs.
    pub is_watched: Cell<bool>,
    /// Gives this worker's array for one use of `shared!`. It is never freed.
    pub shared_array: fn(TypeId, Layout) -> *mut u8,
}

/// Gives the state of the calling thread.
pub type Finder = fn() -> *const Worker;

static FINDER: AtomicPtr<()> = AtomicPtr::new(core::ptr::null_mut());
static ANY_IS_WATCHED: AtomicBool = AtomicBool::new(false);

/// Lets kernels find their worker. `is_watched` says that a sanitizer may run from now on.
///
/// # Safety
/// The state that `finder` gives must last as long as the calling thread.
pub unsafe fn connect(finder: Finder, is_watched: bool) {
    FINDER.store(finder as *mut (), Relaxed);
    ANY_IS_WATCHED.fetch_or(is_watched, Relaxed);
}

/// The state of the calling thread, once a kernel has been launched on the CPU.
#[inline]
pub(super) fn worker<'a>() -> Option<&'a Worker> {
    // SAFETY: only `connect` stores a function there. A `Worker` cannot be shared with another thread.
    unsafe { Some(&*core::mem::transmute::<*mut (), Option<Finder>>(FINDER.load(Relaxed))?()) }
}

/// Spares each access the search for its worker, in a process with no sanitizer.
#[inline]
pub(super) fn any_is_watched() -> bool {
    ANY_IS_WATCHED.load(Relaxed)
}
