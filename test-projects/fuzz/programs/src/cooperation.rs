//! What the threads of a program do together.

use crate::support::{Bytes, Context, Region, THREADS, digest};
use core::sync::atomic::{Ordering::Relaxed, *};
use dcompute::prelude::*;

/// Eight words that all threads update. Each has one operation, in which the order does not matter.
#[derive(Clone, Copy)]
pub struct Tally<'a>(pub(crate) Bytes<'a>);

impl Tally<'_> {
    pub fn add<const WORD: usize>(self, value: u64) {
        let Self(bytes) = self;
        match WORD {
            0 => _ = bytes.atomic::<AtomicU64>(0).fetch_add(value, Relaxed),
            1 => _ = bytes.atomic::<AtomicU32>(2).fetch_xor(value as u32, Relaxed),
            2 => _ = bytes.atomic::<AtomicI32>(4).fetch_min(value as i32, Relaxed),
            3 => _ = bytes.atomic::<AtomicI64>(3).fetch_max(value as i64, Relaxed),
            4 => _ = bytes.atomic::<AtomicU8>(32 + value as usize % 8).fetch_sub(3, Relaxed),
            5 => _ = bytes.atomic::<AtomicI16>(21).fetch_min(value as i16, Relaxed),
            // Sums of such small whole numbers are exact.
            6 => _ = bytes.atomic::<AtomicF32>(12).fetch_add((value % 16) as f32, Relaxed),
            _ => {
                let multiply = |old: u32| {
                    Some(old.wrapping_add(1).wrapping_mul(value as u32 | 1).wrapping_sub(1))
                };
                _ = bytes.atomic::<AtomicU32>(14).try_update(Relaxed, Relaxed, multiply);
            }
        }
    }
}

fn mailboxes<'a>() -> Shared<'a, u64> {
    shared!([u64; THREADS])
}

fn block_tally<'a>() -> Bytes<'a> {
    Bytes(&shared!([Region; 1])[0])
}

/// All threads must call this before the two functions below. The last word of the tally's region
/// tells the runner of it.
pub fn start_cooperating(cx: &Context) {
    cx.tally.0.0[8].store(1, Relaxed);
    mailboxes().store(local_id().x, 0);
    if local_id().x < 8 {
        block_tally().set(local_id().x, 0u64);
    }
    barrier();
}

/// Offers `value`, and gives what the thread `from` offered last.
pub fn exchange(value: u64, from: usize) -> u64 {
    mailboxes().store(local_id().x, value);
    barrier();
    let received = mailboxes().load(from % THREADS);
    barrier();
    received
}

/// Updates the block's tally, and gives the word once all threads have.
pub fn tally_in_block<const WORD: usize>(value: u64) -> u64 {
    Tally(block_tally()).add::<WORD>(value);
    barrier();
    let total = digest(block_tally().get::<u64>(WORD));
    barrier();
    total
}
