//! Catches a kernel's panics, with their places.

use super::worker::{self, WORKER};
use crate::{Panic, lock};
use dcompute_manifest::panic_table::{ELIDED, Location};
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, Weak};

/// As on a GPU, other threads go on after a panic; but unwinding is slow, so not without end.
const MAX_PANICS: usize = 1024;

thread_local! {
    static LAST_LOCATION: Cell<Option<Location>> = const { Cell::new(None) };
}

/// Alive for as long as our latest hook is, unless a panic has gone past that hook.
static HOOK: Mutex<Weak<()>> = Mutex::new(Weak::new());

/// Only a hook learns where a panic is. Ours passes each panic that is not a kernel's to the hook before it.
/// If the application has since replaced ours, this puts a new one in front of the application's.
fn install_hook() {
    let mut latest = lock(&HOOK);
    if latest.strong_count() > 0 {
        return;
    }
    let (life, previous) = (Arc::new(()), panic::take_hook());
    *latest = Arc::downgrade(&life);
    panic::set_hook(Box::new(move |info| {
        let (_life, is_in_kernel) = (&life, WORKER.with(|worker| worker.shape.get().is_some()));
        match info.location().filter(|_| cfg!(panic = "unwind") && is_in_kernel) {
            Some(at) => LAST_LOCATION.set(Some(Location {
                file: at.file().into(),
                line: at.line(),
                column: at.column(),
            })),
            None => previous(info),
        }
    }));
}

/// The panics of one launch.
pub struct Panics<'a> {
    kernel: &'a str,
    first: OnceLock<Panic>,
    count: AtomicUsize,
}

impl<'a> Panics<'a> {
    pub fn new(kernel: &'a str) -> Self {
        install_hook();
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
        if location.is_none() {
            // The application has taken our hook, and keeps it without calling it.
            *lock(&HOOK) = Weak::new();
        }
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
