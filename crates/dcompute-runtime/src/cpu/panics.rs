//! Catches a kernel's panics, with their places.

use super::worker::{self, WORKER};
use crate::Panic;
use dcompute_manifest::panic_table::{ELIDED, Location};
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Once, OnceLock};

/// As on a GPU, other threads go on after a panic; but unwinding is slow, so not without end.
const MAX_PANICS: usize = 1024;

thread_local! {
    static LAST_LOCATION: Cell<Option<Location>> = const { Cell::new(None) };
}

/// The panics of one launch.
pub struct Panics<'a> {
    kernel: &'a str,
    first: OnceLock<Panic>,
    count: AtomicUsize,
}

impl<'a> Panics<'a> {
    pub fn new(kernel: &'a str) -> Self {
        static HOOK: Once = Once::new();
        // Only a hook learns where a panic is. Those that we will not catch go to the earlier hook.
        HOOK.call_once(|| {
            let previous = panic::take_hook();
            panic::set_hook(Box::new(move |info| {
                let is_in_kernel = WORKER.with(|worker| worker.shape.get().is_some());
                match info.location().filter(|_| cfg!(panic = "unwind") && is_in_kernel) {
                    Some(at) => LAST_LOCATION.set(Some(Location {
                        file: at.file().into(),
                        line: at.line(),
                        column: at.column(),
                    })),
                    None => previous(info),
                }
            }));
        });
        Self { kernel, first: OnceLock::new(), count: AtomicUsize::new(0) }
    }

    /// Returns whether `threads` panicked.
    pub fn catch(&self, threads: impl FnOnce()) -> bool {
        let Err(payload) = panic::catch_unwind(AssertUnwindSafe(threads)) else { return false };
        let message = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(payload.downcast_ref::<&str>().copied());
        let (message, location) = (message.unwrap_or(ELIDED).into(), LAST_LOCATION.take());
        self.first.get_or_init(|| Panic {
            kernel: self.kernel.into(),
            message,
            location,
            thread: worker::position(),
        });
        self.count.fetch_add(1, Relaxed);
        true
    }

    pub fn are_too_many(&self) -> bool {
        self.count.load(Relaxed) >= MAX_PANICS
    }

    pub fn into_first(self) -> Option<Panic> {
        self.first.into_inner()
    }
}
