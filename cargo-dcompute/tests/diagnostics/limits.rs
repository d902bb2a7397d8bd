#![no_std]
use dcompute::prelude::*;

#[kernel]
pub fn much_shared(out: Global<u32>) {
    let tile = shared!([u32; 60_000]);
    tile.store(global_id().x, 1);
    barrier();
    out.store(0, tile.load(7));
}

#[kernel]
pub fn much_local(#[item] value: &mut usize) {
    let mut table = [0u8; 600_000];
    table[*value] = 1;
    *value = table[*value / 2].into();
}

#[kernel]
pub fn many_arguments(table: [u32; 1024], #[item] value: &mut u32) {
    *value = table[0];
}
