//! Threads with 40,000 bytes of locals, which is more than some Vulkan drivers hold.

use core::mem::MaybeUninit;
use dcompute::prelude::*;

#[kernel(block = dynamic)]
pub fn large_locals(slot: usize, out: Global<u32>) {
    let mut table = [1; 10_000];
    table[local_index()] = 2;
    out.store(global_index(), table[slot]);
}

/// Each thread writes its number to places that it shares with others, and reads it after a barrier.
#[kernel(block = [4, 2, 2])]
pub fn own_locals(places: &[usize], out: Global<u64>) {
    let number = global_index();
    let mut words = [MaybeUninit::<u64>::uninit(); 3000];
    let mut bytes = [MaybeUninit::<u8>::uninit(); 16_000];
    for &place in places {
        words[place % 3000].write((number as u64) << 32 | place as u64);
        bytes[place].write(number as u8);
    }
    barrier();
    // SAFETY: both were written above.
    let read = |&at: &usize| unsafe {
        words[at % 3000].assume_init() + u64::from(bytes[at].assume_init())
    };
    out.store(number, places.iter().map(read).sum());
}
