#![no_std]
use dcompute::{prelude::*, tiles::*};

#[kernel(tiles, block = 64)]
pub fn has_a_block(_c: TileMut<u32, 16, 16>) {}

#[kernel(tune)]
pub fn tunes_nothing() {}

#[kernel(tiles)]
pub fn has_no_output(_a: Matrix<u32>) {}

#[kernel(tiles)]
pub fn unequal_depths(a: Matrix<f32>, mut c: TileMut<f32, 16, 16>) {
    let (left, right) = (a.tile::<16, 32>(0, 0).stage(), a.tile::<16, 16>(0, 0).stage());
    c.store(Tile::splat(0.0).mma(&left, &right));
}
