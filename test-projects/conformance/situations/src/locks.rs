//! Spin locks, in the ways that people write them.
//!
//! Each thread gives up after `patience` attempts, so that a lock that would hang gives a wrong count.

use core::sync::atomic::{AtomicU32, Ordering::*};
use dcompute::prelude::*;

#[kernel(block = 64)]
pub fn lock_within_an_iteration(mut patience: u32, lock: &[AtomicU32], count: Global<u32>) {
    let mut done = false;
    while !done && patience > 0 {
        if lock[0].compare_exchange(0, 1, Acquire, Relaxed).is_ok() {
            count.update(0, |count| count + 1);
            lock[0].store(0, Release);
            done = true;
        }
        patience -= 1;
    }
}

/// Each thread takes one of two locks three times, and notes the last count that it saw.
#[kernel(block = 64)]
pub fn lock_before_the_work(mut patience: u32, locks: &[AtomicU32], counts: Global<u32>) {
    let (which, mut seen) = (global_index() % 2, 0);
    for _ in 0..3 {
        while locks[which].swap(1, Acquire) != 0 {
            patience = patience.checked_sub(1).expect("the lock is never free");
        }
        seen = counts.load(which) + 1;
        counts.store(which, seen);
        locks[which].store(0, Release);
    }
    barrier();
    counts.store(2 + global_index(), seen);
}

/// `tickets` holds the next ticket, and the ticket that is being served.
#[kernel(block = 64)]
pub fn ticket_lock(mut patience: u32, tickets: &[AtomicU32], count: Global<u32>) {
    let own = tickets[0].fetch_add(1, Relaxed);
    while tickets[1].load(Acquire) != own {
        patience = patience.checked_sub(1).expect("the ticket is never served");
    }
    count.update(0, |count| count + 1);
    tickets[1].fetch_add(1, Release);
}
