//! The state through which a kernel on this host thread finds its position and its block.

use dcompute::__private::scheduler::{self, Worker};
use std::alloc::{self, Layout};
use std::any::TypeId;
use std::cell::{Cell, RefCell};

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
    static ARRAYS: RefCell<Vec<(TypeId, *mut u8)>> = const { RefCell::new(Vec::new()) };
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
    ARRAYS.with_borrow_mut(|arrays| {
        if let Some(&(_, array)) = arrays.iter().find(|(site, _)| *site == identity) {
            return array;
        }
        assert!(layout.size() > 0, "the device library adds a byte");
        // SAFETY: the size is above zero.
        let array = unsafe { alloc::alloc_zeroed(layout) };
        if array.is_null() {
            alloc::handle_alloc_error(layout);
        }
        arrays.push((identity, array));
        array
    })
}
