//! Compares tile kernels with plain Rust, on whichever back end `cargo dcompute test` chooses.

mod operations;
mod pipelines;
mod shapes;
#[cfg(feature = "slow")]
mod unusual;

use gpu::runtime::{Device, Result};
use products::f16;

fn setup() -> Result<(Device, gpu::Products)> {
    let device = Device::best()?;
    let kernels = gpu::Products::load(&device)?;
    Ok((device, kernels))
}

/// Small integers, whose products and sums are exact in any order.
fn small_halves(count: usize, random: &mut fastrand::Rng) -> Vec<f16> {
    (0..count).map(|_| random.i8(-8..8).into()).collect()
}

/// The product of two matrices whose rows follow each other. `b` has `columns`.
fn product(a: &[f16], b: &[f16], columns: usize) -> Vec<f32> {
    let depth = b.len() / columns;
    let dot = |row: &[f16], column: usize| {
        (0..depth).map(|k| row[k].to_f32() * b[k * columns + column].to_f32()).sum()
    };
    a.chunks(depth).flat_map(|row| (0..columns).map(move |column| dot(row, column))).collect()
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, words: &str) {
    let message = outcome.err().expect("it must be refused").to_string();
    assert!(message.contains(words), "`{words}` is not in: {message}");
}
