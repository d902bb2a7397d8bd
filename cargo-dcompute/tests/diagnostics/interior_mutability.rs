#![no_std]
use dcompute::prelude::*;

use core::sync::atomic::{AtomicU32, Ordering};

static TICKETS: AtomicU32 = AtomicU32::new(0);

#[kernel]
pub fn queue(#[item] ticket: &mut u32) {
    *ticket = TICKETS.fetch_add(1, Ordering::Relaxed);
    *ticket += TICKETS.load(Ordering::Relaxed);
}

#[kernel]
pub fn reset() {
    TICKETS.store(0, Ordering::Relaxed);
}
