//! Kernels that get a specialised module, whose guard the host tries with arguments at its edges.

use dcompute::{hint, prelude::*};

/// The sums of the windows of `reach` values that lie `stride` apart.
#[kernel(block = 32)]
pub fn windows(values: &[u32], sums: Global<u32>, count: usize, stride: usize, reach: usize) {
    let i = global_index();
    if i < count {
        sums.store(i, (0..reach).map(|k| values[i.wrapping_mul(stride).wrapping_add(k)]).sum());
    }
}

/// Divides by an argument, and so would lose bits in a module of 32-bit indices.
#[kernel(block = 32)]
pub fn rows_and_columns(first: usize, width: usize, table: &[u32], #[item] out: &mut [u64; 2]) {
    let i = first + global_index();
    *out = [(i / width) as u64, table[i % width % table.len()].into()];
}

#[kernel(block = 32)]
pub fn reverse_quads(from: &[u32], to: Global<[u32; 4]>) {
    if let Some(&[a, b, c, d]) = from.as_chunks().0.get(global_index()) {
        to.store(global_index(), [d, c, b, a]);
    }
}

#[kernel(block = 32, min_blocks = 2)]
pub fn column_sums(table: &[u32], width: usize, #[item] sum: &mut u32) {
    for row in table.chunks_exact(width) {
        hint::unroll::<3>();
        *sum += row[global_index()];
    }
}

/// The dividend is data, so it may take all 32 bits.
#[kernel(block = 32)]
pub fn buckets(count: u32, #[item] hash: &u32, #[item] out: &mut [u32; 2]) {
    *out = [hash / count, hash % count];
}

/// Where `key` belongs among `sorted`: by `core`'s search, and by one that trusts `end`.
#[kernel(block = 32)]
pub fn ranks(sorted: &[u32], end: usize, #[item] key: &u32, #[item] out: &mut [u64; 2]) {
    let (mut low, mut high) = (0, end);
    while low < high {
        let middle = (low + high) / 2;
        if sorted[middle] < *key { low = middle + 1 } else { high = middle }
    }
    *out = [sorted.partition_point(|it| it < key) as u64, low as u64];
}
