#![no_std]
use dcompute::{prelude::*, tiles::*};

#[kernel(tiles)]
pub fn has_an_odd_side(_c: TileMut<u32, 16, 20>) {}

#[kernel(tiles)]
pub fn is_too_large(mut c: TileMut<u32, 256, 256>) {
    c.store(Tile::splat(0));
}

#[kernel(tiles)]
pub fn zips_unequal_tiles(mut c: TileMut<u32, 16, 32>) {
    c.store(c.load().zip(Tile::<u32, 16, 16>::splat(1), |a, b| a + b));
}

#[kernel(tiles)]
pub fn has_an_odd_depth(a: Matrix<dcompute::f16>, mut c: TileMut<f32, 64, 64>) {
    let left = a.tile::<64, 8>(0, 0).stage();
    c.store(Tile::splat(0.0).mma(&left, left.t()));
}
