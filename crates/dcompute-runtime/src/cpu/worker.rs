//! The host threads that run kernels, and the state through which a kernel finds its position and its block.

use crate::{Backend, Error, Result, lock};
use dcompute::__private::scheduler::{self, Worker};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::alloc::{self, Layout};
use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::ptr::with_exposed_provenance_mut;
use std::sync::{LazyLock, Mutex};

/// The stack of a host thread that runs kernels.
pub const STACK_BYTES: usize = 8 << 20;

/// One host thread's array for each use of `shared!`, by address.
struct Arrays(Vec<(TypeId, usize)>);

/// Those of threads that have ended.
static SPARE_ARRAYS: Mutex<Vec<Vec<(TypeId, usize)>>> = Mutex::new(Vec::new());

impl Drop for Arrays {
    fn drop(&mut self) {
        lock(&SPARE_ARRAYS).push(std::mem::take(&mut self.0));
    }
}

thread_local! {
    pub static WORKER: Worker = const {
        Worker {
            shape: Cell::new(None),
            block: Cell::new(None),
            position: Cell::new([0; 3]),
            run_length: Cell::new(0),
            is_watched: Cell::new(false),
            shared_array,
        }
    };
    static ARRAYS: RefCell<Arrays> = RefCell::new(Arrays(lock(&SPARE_ARRAYS).pop().unwrap_or_default()));
}

/// A thread for each core. It is not rayon's global pool, whose threads may all be waiting for a device.
pub fn pool() -> Result<&'static ThreadPool> {
    static POOL: LazyLock<Result<ThreadPool>> = LazyLock::new(|| {
        let builder = ThreadPoolBuilder::new().thread_name(|index| format!("dcompute-{index}"));
        builder
            .stack_size(STACK_BYTES)
            .build()
            .map_err(|error| Error::no_thread(Backend::Cpu, error))
    });
    POOL.as_ref().map_err(Error::clone)
}

pub fn connect(sanitizes: bool) {
    // SAFETY: a thread-local variable with no destructor lasts as long as its thread.
    unsafe { scheduler::connect(|| WORKER.with(std::ptr::from_ref), sanitizes) }
}

/// The global position of the kernel's thread that runs.
pub fn position() -> [usize; 3] {
    WORKER.with(|worker| worker.position.get())
}

/// Has the next call of a kernel's entry run `length` threads from `position` on.
pub fn start_run(position: [usize; 3], length: usize) {
    WORKER.with(|worker| {
        worker.position.set(position);
        worker.run_length.set(length);
    });
}

/// A worker runs one block at a time, so each use of `shared!` needs one array per worker. They are
/// never freed, which is why a view of one may have any lifetime.
fn shared_array(identity: TypeId, layout: Layout) -> *mut u8 {
    ARRAYS.with_borrow_mut(|Arrays(arrays)| {
        if let Some(&(_, array)) = arrays.iter().find(|(site, _)| *site == identity) {
            return with_exposed_provenance_mut(array);
        }
        assert!(layout.size() > 0, "the device library adds a byte");
        // SAFETY: the size is above zero.
        let array = unsafe { alloc::alloc_zeroed(layout) };
        if array.is_null() {
            alloc::handle_alloc_error(layout);
        }
        arrays.push((identity, array.expose_provenance()));
        array
    })
}
