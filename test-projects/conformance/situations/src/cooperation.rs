//! Barriers, shared memory and atomics.

use core::sync::atomic::{AtomicI32, AtomicU32, AtomicU64, Ordering::*};
use dcompute::prelude::*;

/// Jump threading would move each barrier under the test.
#[kernel(block = 64)]
pub fn same_test_twice(out: Global<u32>) {
    let (cells, t) = (shared!([u32; 2]), local_id().x);
    let is_first = t == 0;
    if is_first {
        cells.store(0, 5);
    }
    barrier();
    if is_first {
        cells.store(1, cells.load(0) + 2);
    }
    barrier();
    out.store(t, cells.load(1));
}

/// `noalias` would let the last load be forwarded from the first store.
#[kernel(block = 64)]
pub fn neighbour_overwrites(cells: Global<u32>, out: Global<u32>) {
    let t = local_id().x;
    cells.store(t, 1);
    barrier();
    cells.store((t + 1) % 64, 100 + t as u32);
    barrier();
    out.store(t, cells.load(t));
}

/// Neighbouring threads write parts of the same shared word.
#[kernel(block = 256)]
pub fn reverse_bytes(bytes: Global<u8>) {
    let (tile, t) = (shared!([[u8; 16]; 16]), local_id().x);
    tile.store([t / 16, t % 16], bytes.load(global_id().x));
    barrier();
    bytes.store(global_id().x, tile.load([15 - t / 16, 15 - t % 16]));
}

/// Threads leave one by one, while the rest go on meeting.
#[kernel(block = 64)]
pub fn leave_early(out: Global<u32>) {
    let (cells, t) = (shared!([u32; 64]), local_id().x);
    cells.store(t, 0);
    for round in 0..t / 8 {
        barrier();
        let seen = cells.load(63);
        barrier();
        cells.store(t, seen + round as u32 + 1);
    }
    out.store(t, cells.load(t));
}

/// One reference that points into private, shared or global memory.
#[kernel(block = 64)]
pub fn any_space(global: &[AtomicU32], out: Global<u32>) {
    let (tile, own, t) = (shared!([AtomicU32; 2]), AtomicU32::new(1000), local_id().x);
    tile[t % 2].store(0, Relaxed);
    barrier();
    let targets = core::hint::black_box([&own, &tile[1], &global[0]]);
    targets[t % 3].fetch_add(1, Relaxed);
    barrier();
    out.store(t, targets[t % 3].load(Relaxed));
}

#[kernel(block = 128)]
pub fn wide_atomics(totals: &[AtomicU64], least: &[AtomicI32]) {
    let (sum, count, t) = (shared!([AtomicU64; 1]), shared!([AtomicU32; 1]), global_id().x);
    if local_id().x == 0 {
        sum[0].store(0, Relaxed);
        count[0].store(0, Relaxed);
    }
    barrier();
    sum[0].fetch_add((t as u64) << 30, Relaxed);
    least[0].fetch_min(-(t as i32), Relaxed);
    let _ = totals[1].fetch_update(AcqRel, Acquire, |old| Some(old + 3));
    if count[0].fetch_add(1, AcqRel) == 127 {
        totals[0].fetch_add(sum[0].load(Relaxed), SeqCst);
    }
}

/// A barrier inside a recursive function.
#[kernel(block = 32)]
pub fn recursive_sum(values: Global<u32>) {
    fn fold(cells: Shared<u32>, width: usize) {
        if width < 32 {
            fold(cells, width * 2);
            if local_id().x < width {
                cells.update(local_id().x, |own| own + cells.load(local_id().x + width));
            }
        }
        barrier();
    }
    let cells = shared!([u32; 32]);
    cells.store(local_id().x, values.load(global_id().x));
    fold(cells, 1);
    values.store(global_id().x, cells.load(0));
}

/// A bitonic sort, whose outer loop may go round without reaching the barrier.
#[kernel(block = 64)]
pub fn sort(levels: u32, values: Global<u32>) {
    let (cells, t) = (shared!([u32; 64]), local_id().x);
    cells.store(t, values.load(t));
    for level in 0..=levels {
        for step in (0..level).rev() {
            barrier();
            let (own, other) = (cells.load(t), cells.load(t ^ 1 << step));
            barrier();
            let takes_less = t >> level & 1 == t >> step & 1;
            cells.store(t, if takes_less { own.min(other) } else { own.max(other) });
        }
    }
    values.store(t, cells.load(t));
}
