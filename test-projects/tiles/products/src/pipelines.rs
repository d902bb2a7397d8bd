//! Pipelines that are hard on the copies which run ahead: TMA's on `sm_90`, and the loads on Vulkan.

use dcompute::{f16, prelude::*, tiles::*};

/// Adds `a × b` to `c` once for each element of `pieces`. That gives the rows of `a` that count, the first column, the
/// end of the columns, and the tile at which the depth begins. Each step panics if a sum has passed `limit`.
#[kernel(tiles)]
pub fn add_pieces(
    a: Matrix<f16>,
    b: Matrix<f16>,
    pieces: &[[usize; 4]],
    limit: f32,
    last_step: usize,
    mut c: TileMut<f32, 128, 64>,
) {
    let (a, b, mut sum) = (a.batch(c.batch()), b.batch(c.batch()), Tile::splat(0.0));
    for &[rows, start, end, first] in pieces {
        let (a, b) = (a.part(..rows, start..end), b.part(start.., ..));
        pipeline(
            first..first + a.columns().div_ceil(64),
            |k| (a.tile::<128, 64>(c.row(), k), b.tile::<64, 64>(k, c.column())),
            |k, (a, b)| {
                assert!(k - first <= last_step, "the step {k} is too late");
                sum = sum
                    .mma(a, b)
                    .map(|x| if x <= limit { x } else { panic!("a sum is too large") });
            },
        );
    }
    c.store(sum);
}

/// For each square tile `t` of one row of tiles, adds `t × tᵀ` if bit 0 of its element of `choices` is set, and
/// `tᵀ × t` if bit 1 is. Vulkan loads those products' slices a step ahead, and each cuts the tile in its own way.
#[kernel(tiles)]
pub fn add_squares(a: Matrix<f16>, choices: &[u8], mut c: TileMut<f32, 64, 64>) {
    let mut sum = Tile::splat(0.0);
    pipeline(
        0..choices.len(),
        |k| a.tile::<64, 64>(0, k),
        |k, tile| {
            if choices[k] & 1 != 0 {
                sum = sum.mma(tile, tile.t());
            }
            if choices[k] & 2 != 0 {
                sum = sum.mma(tile.t(), tile);
            }
        },
    );
    c.store(sum);
}
