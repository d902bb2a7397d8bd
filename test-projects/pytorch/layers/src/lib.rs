//! Two layers of a language model.
#![no_std]

use dcompute::prelude::*;

/// The gated activation of a transformer's feed-forward layer.
#[kernel]
pub fn swiglu(#[item] gate: &f32, #[item] up: &f32, #[item] out: &mut f32) {
    *out = gate * up / (1.0 + (-gate).exp());
}

/// Copies each token's row of `table`. A token that has no row is a panic.
#[kernel]
pub fn embed(width: usize, table: &[f32], tokens: &[i64], #[item] out: &mut f32) {
    let (token, column) = (tokens[global_index() / width], global_index() % width);
    let row = usize::try_from(token).ok().filter(|&row| row < table.len() / width);
    let Some(row) = row else { panic!("the token {token} is not in the table") };
    *out = table[row * width + column];
}
