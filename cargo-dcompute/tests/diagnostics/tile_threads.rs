#![no_std]
use dcompute::{prelude::*, println, tiles::*};

#[kernel(tiles)]
pub fn asks_for_its_thread(mut c: TileMut<usize, 16, 16>) {
    c.store(Tile::splat(local_index()));
}

#[kernel(tiles)]
pub fn prints(c: TileMut<u32, 16, 16>) {
    println!("{}", c.row());
}

#[kernel(tiles)]
pub fn writes_anywhere(_c: TileMut<u32, 16, 16>, log: Global<u32>) {
    log.store(0, 1);
}

#[kernel(tiles)]
pub fn nests(a: Matrix<f32>, mut c: TileMut<usize, 16, 16>) {
    c.store(Tile::from_fn(|row, _| {
        a.tile::<16, 16>(row, 0).load().reduce_rows(f32::max);
        row
    }));
}

#[kernel]
pub fn lacks_the_option(mut c: TileMut<u32, 16, 16>) {
    c.store(Tile::splat(1));
}

#[kernel(tiles, tune, instances(f32, u32))]
pub fn tunes_types<T: dcompute::Number + Sync>(mut c: TileMut<T, 16, 16>) {
    c.store(c.load());
}
