//! The layers of GPT-2. Weights, keys and values are `bf16`, and sums are `f32`.
#![no_std]
#![forbid(unsafe_code)]

pub mod decode;
pub mod prefill;

pub use dcompute::bf16;
use dcompute::{prelude::*, tiles::Matrix};

/// The number of values in one attention head, in each size of GPT-2.
pub const HEAD_WIDTH: usize = 64;
/// The most tokens in a text.
pub const MOST_POSITIONS: usize = 1024;
/// One over the square root of [`HEAD_WIDTH`].
const SCORE_SCALE: f32 = 0.125;

/// A text on the device. A graph replays its launches with the same arguments, so the position is in a buffer too.
#[derive(Argument)]
pub struct Text<'a> {
    pub tokens: &'a [u32],
    /// Its one element is the position of the first token that the model has not read.
    pub position: &'a [u32],
}

/// Gives a row for each token from the text's position on: the sum of the token's and the position's embeddings.
#[kernel]
pub fn embed(
    text: Text,
    of_tokens: Matrix<bf16>,
    of_positions: Matrix<f32>,
    #[item] value: &mut f32,
) {
    let (row, column) =
        (global_index() / of_tokens.columns(), global_index() % of_tokens.columns());
    let position = text.position[0] as usize + row;
    *value = of_tokens.get(text.tokens[position] as usize, column).to_f32()
        + of_positions.get(position, column);
}

/// The weights of a layer normalisation.
#[derive(Argument)]
pub struct Norm<'a> {
    pub gains: &'a [f32],
    pub biases: &'a [f32],
}

/// Each block gives one row a mean of zero and a variance of one, and then applies the weights. The one element of
/// `skipped` says how many of `rows` come before the first of those.
#[kernel(float = "fast")]
pub fn normalize(norm: Norm, rows: &[f32], skipped: Option<&[u32]>, out: Global<bf16>) {
    let (width, columns) = (norm.gains.len(), (local_index()..norm.gains.len()).step_by(256));
    let start = block_index() * width;
    let rows = &rows[skipped.map_or(0, |count| count[0] as usize) * width..];
    let (row, out) = (&rows[start..][..width], out.slice(start..start + width));
    let mean = block::sum(columns.clone().map(|column| row[column]).sum::<f32>()) / width as f32;
    let squares = columns.clone().map(|column| (row[column] - mean) * (row[column] - mean));
    let scale = 1.0 / (block::sum(squares.sum::<f32>()) / width as f32 + 1e-5).sqrt();
    for column in columns {
        let value = (row[column] - mean) * scale * norm.gains[column] + norm.biases[column];
        out.store(column, bf16::from_f32(value));
    }
}

fn gelu(x: f32) -> f32 {
    0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044_715 * x * x * x)).tanh())
}
