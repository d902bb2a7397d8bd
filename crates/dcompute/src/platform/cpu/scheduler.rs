//! What the runtime sets on a worker thread before it calls or resumes a kernel's entry.

use core::{alloc::Layout, cell::Cell, panic::Location, ptr::NonNull};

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
    /// That of the value.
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
    fn print(&self, line: &str);
    /// Tells the sanitizer of an access.
    fn observe(&self, access: Access);
    /// Tells the sanitizer of a fence.
    fn observe_fence(&self);
}

std::thread_local! {
    /// The launch that this worker runs, if any.
    pub static SHAPE: Cell<Option<Shape>> = const { Cell::new(None) };
    /// The block that this worker runs, if any.
    pub static BLOCK: Cell<Option<NonNull<dyn Block>>> = const { Cell::new(None) };
    /// The global position of the thread that runs.
    pub static POSITION: Cell<[usize; 3]> = const { Cell::new([0; 3]) };
    /// How many threads along x one call of the entry runs.
    pub static RUN_LENGTH: Cell<usize> = const { Cell::new(0) };
    /// Whether the sanitizer runs.
    pub static IS_WATCHED: Cell<bool> = const { Cell::new(false) };
}
