//! Chooses how many warps share each row of a kernel's tiles.
//!
//! For each step along the depth, a warp reads its own rows of the left factor and its own columns of the right one
//! from shared memory, and those reads bound a product's speed. They are fewest if the warp's sums form a square. Of
//! 128 × 256 sums, 8 warps have 16 × 256 each if no two share a row, and read 272 values; four to a row, they have
//! 64 × 64, and read 128.

use super::{literal, suits_wgmma};
use crate::{intrinsic::Tiles, ir::Value, job::Job, variant::HOPPER};

/// The side of the cells into which the library cuts a tile.
const CELL: u64 = 16;

pub fn choose(job: &Job) -> u64 {
    // `wgmma` gives each warp whole rows.
    if job.target == Some(HOPPER) && suits_wgmma(&job.module) {
        return 1;
    }
    let products = job.module.calls_to(Tiles::Product);
    let warps = u64::from(job.signature.block.expect("a tile kernel has a block")[0] / 32);
    let reads = |ways: u64| -> u64 {
        let of_product = |&it: &Value| {
            literal(it, 1).div_ceil(warps / ways * CELL) + literal(it, 2) / CELL / ways
        };
        products.iter().map(of_product).sum()
    };
    let demands = job.module.calls_to(Tiles::DivideWays);
    let is_allowed = |&ways: &u64| demands.iter().all(|&it| literal(it, 0).is_multiple_of(ways));
    [2, 4]
        .into_iter()
        .filter(is_allowed)
        .fold(1, |best, ways| if ways <= warps && reads(ways) < reads(best) { ways } else { best })
}
