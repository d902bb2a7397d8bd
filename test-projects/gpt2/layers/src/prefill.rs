//! Tile kernels, which read all tokens of a prompt at once.

use crate::{HEAD_WIDTH, SCORE_SCALE, bf16, gelu};
use dcompute::{prelude::*, tiles::*};

/// The rows of each tile.
pub const TILE_ROWS: usize = 64;
/// Prompts are short, so a linear layer's tiles are narrow, to give many multiprocessors one.
const COLUMNS: usize = 32;
/// Few warps share a multiprocessor, so each step has much to load at once.
const DEPTH: usize = 128;

/// `input × weightsᵀ + biases`
#[derive(Argument)]
pub struct Linear<'a> {
    /// A row for each token.
    pub input: Matrix<'a, bf16>,
    /// A row for each column of the result.
    pub weights: Matrix<'a, bf16>,
    /// One row.
    pub biases: Matrix<'a, f32>,
}

impl Linear<'_> {
    /// One tile of the result.
    fn tile(&self, row: usize, column: usize) -> Tile<f32, TILE_ROWS, COLUMNS> {
        let mut sum = Tile::splat(0.0);
        pipeline(
            0..self.input.columns().div_ceil(DEPTH),
            |k| {
                (
                    self.input.tile::<TILE_ROWS, DEPTH>(row, k),
                    self.weights.tile::<COLUMNS, DEPTH>(column, k),
                )
            },
            |_, (input, weights)| sum = sum.mma(input, weights.t()),
        );
        sum.zip_row(self.biases.tile(0, column).load(), |sum, bias| sum + bias)
    }
}

/// Stores the result, or its GELU.
#[kernel(tiles, float = "fast")]
pub fn project_rows(
    linear: Linear,
    applies_gelu: bool,
    mut out: TileMut<bf16, TILE_ROWS, COLUMNS>,
) {
    let result = linear.tile(out.row(), out.column());
    out.store(result.map(|x| bf16::from_f32(if applies_gelu { gelu(x) } else { x })));
}

/// Adds the result to `residual`.
#[kernel(tiles, float = "fast")]
pub fn add_to_rows(linear: Linear, mut residual: TileMut<f32, TILE_ROWS, COLUMNS>) {
    let result = linear.tile(residual.row(), residual.column());
    residual.store(residual.load().zip(result, |old, new| old + new));
}

/// Each is a batch with one matrix for each head, and a row in it for each token.
#[derive(Argument)]
pub struct Heads<'a> {
    pub queries: Matrix<'a, bf16>,
    pub keys: Matrix<'a, bf16>,
    pub values: Matrix<'a, bf16>,
}

/// Causal attention. The softmax is kept up to date with each tile of keys, so the scores are never stored.
#[kernel(tiles, float = "fast")]
pub fn attend_rows(heads: Heads, mut out: TileMut<bf16, TILE_ROWS, HEAD_WIDTH>) {
    let (head, last) = (out.batch(), out.row());
    let queries = heads.queries.batch(head).tile::<TILE_ROWS, HEAD_WIDTH>(last, 0).stage();
    let (keys, values) = (heads.keys.batch(head), heads.values.batch(head));
    let (mut peak, mut total, mut sum) =
        (Column::splat(f32::MIN), Column::splat(0.0), Tile::splat(0.0));
    pipeline(
        0..last + 1,
        |step| {
            (
                keys.tile::<TILE_ROWS, HEAD_WIDTH>(step, 0),
                values.tile::<TILE_ROWS, HEAD_WIDTH>(step, 0),
            )
        },
        |step, (keys, values)| {
            let scores = Tile::splat(0.0).mma(&queries, keys.t()).map_at(|query, key, score| {
                if step < last || key <= query { score * SCORE_SCALE } else { f32::MIN }
            });
            let new_peak = peak.zip(scores.reduce_rows(f32::max), f32::max);
            let weights = scores.zip(new_peak, |score, peak| (score - peak).exp());
            let fade = peak.zip(new_peak, |old, new| (old - new).exp());
            let added = weights.reduce_rows(|a, b| a + b);
            total = total.zip(fade, |total, fade| total * fade).zip(added, |a, b| a + b);
            sum = sum.zip(fade, |sum, fade| sum * fade).mma(weights.map(bf16::from_f32), values);
            peak = new_peak;
        },
    );
    out.store(sum.zip(total, |sum, total| bf16::from_f32(sum / total)));
}
