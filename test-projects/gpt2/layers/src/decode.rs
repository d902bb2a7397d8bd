//! Kernels of threads, which read one token. Each weight is then used once, so tensor cores would not help.

use crate::{HEAD_WIDTH, MOST_POSITIONS, SCORE_SCALE, bf16, gelu};
use dcompute::prelude::*;

/// The number of outputs that one block of a product computes.
pub const OUTPUTS_PER_BLOCK: usize = 8;

/// `weights × input + biases`. The input's length is a multiple of 8.
#[derive(Argument)]
pub struct Product<'a> {
    pub input: &'a [bf16],
    /// A row for each output.
    pub weights: &'a [bf16],
    pub biases: Option<&'a [f32]>,
}

fn dot(a: &[bf16; 8], b: &[bf16; 8]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a.to_f32() * b.to_f32()).sum()
}

impl Product<'_> {
    /// A subgroup computes each of this block's outputs, and one of its threads passes that to `store`.
    fn for_each_output(&self, store: impl Fn(usize, f32)) {
        let (input, weights) = (self.input.as_chunks().0, self.weights.as_chunks().0);
        let first = block_index() * OUTPUTS_PER_BLOCK;
        let end = (first + OUTPUTS_PER_BLOCK).min(weights.len() / input.len());
        for output in (first + subgroup::id()..end).step_by(subgroup::count()) {
            let row = &weights[output * input.len()..][..input.len()];
            let chunks = (subgroup::lane()..input.len()).step_by(subgroup::size());
            let sum =
                subgroup::sum(chunks.map(|chunk| dot(&row[chunk], &input[chunk])).sum::<f32>());
            if subgroup::lane() == 0 {
                store(output, sum + self.biases.map_or(0.0, |biases| biases[output]));
            }
        }
    }
}

/// Stores the product as the row of `cache` at `position[0]`.
#[kernel(float = "fast")]
pub fn append(product: Product, position: &[u32], cache: Global<bf16>) {
    let start = position[0] as usize * (product.weights.len() / product.input.len());
    product.for_each_output(|output, value| cache.store(start + output, bf16::from_f32(value)));
}

/// Stores the product's GELU.
#[kernel(float = "fast")]
pub fn activate(product: Product, out: Global<bf16>) {
    product.for_each_output(|output, value| out.store(output, bf16::from_f32(gelu(value))));
}

/// Adds the product to `sums`.
#[kernel(float = "fast")]
pub fn add_to(product: Product, sums: Global<f32>) {
    product.for_each_output(|output, value| sums.update(output, |old| old + value));
}

/// Stores the product.
#[kernel(float = "fast")]
pub fn score(product: Product, logits: Global<f32>) {
    product.for_each_output(|output, value| logits.store(output, value));
}

/// Each block is one head's attention for the token at `position[0]`. A row of `cache` has all heads' queries, then
/// their keys, and then their values.
#[kernel(float = "fast")]
pub fn attend(cache: &[bf16], position: &[u32], out: Global<bf16>) {
    let (weights, sums) = (shared!([f32; MOST_POSITIONS]), shared!([f32; 256]));
    let (head, heads, last) = (block_index(), block_count().x, position[0] as usize);
    let vector = |token: usize, part: usize| {
        &cache.as_chunks::<HEAD_WIDTH>().0[(3 * token + part) * heads + head]
    };
    let (query, own_tokens) =
        (vector(last, 0).as_chunks().0, (local_index()..last + 1).step_by(256));
    let mut peak = f32::MIN;
    for token in own_tokens.clone() {
        let score: f32 =
            query.iter().zip(vector(token, 1).as_chunks().0).map(|(a, b)| dot(a, b)).sum();
        weights.store(token, score * SCORE_SCALE);
        peak = peak.max(score * SCORE_SCALE);
    }
    let (peak, mut total) = (block::max(peak), 0.0);
    for token in own_tokens {
        weights.update(token, |score| (score - peak).exp());
        total += weights.load(token);
    }
    let total = block::sum(total);
    barrier();
    // Four threads share the tokens of each column.
    let (column, tokens) =
        (local_index() % HEAD_WIDTH, (local_index() / HEAD_WIDTH..last + 1).step_by(4));
    sums.store(
        local_index(),
        tokens.map(|token| weights.load(token) * vector(token, 2)[column].to_f32()).sum(),
    );
    barrier();
    if local_index() < HEAD_WIDTH {
        let sum: f32 = (0..4).map(|part| sums.load(part * HEAD_WIDTH + column)).sum();
        out.store(head * HEAD_WIDTH + column, bf16::from_f32(sum / total));
    }
}

/// One block appends the first of the likeliest tokens to the text, and moves the position to it.
#[kernel]
pub fn choose(logits: &[f32], position: Global<u32>, tokens: Global<u32>) {
    let likelier = |a: (f32, u32), b: (f32, u32)| if (b.0, a.1) > (a.0, b.1) { b } else { a };
    // Loading many logits at once hides the time that each takes.
    let ((chunks, rest), mut best) = (logits.as_chunks::<16>(), (f32::MIN, 0));
    for chunk in (local_index()..chunks.len()).step_by(256) {
        best = chunks[chunk].into_iter().zip(16 * chunk as u32..).fold(best, likelier);
    }
    if let Some(&logit) = rest.get(local_index()) {
        best = likelier(best, (logit, (16 * chunks.len() + local_index()) as u32));
    }
    let (_, token) = block::reduce(best, likelier);
    if local_index() == 0 {
        position.update(0, |position| position + 1);
        tokens.store(position.load(0) as usize, token);
    }
}
