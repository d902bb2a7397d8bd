//! Compares each ending with `Iterator`, on whichever back end `cargo dcompute test` chooses.

mod calls;
mod endings;
#[cfg(feature = "slow")]
mod unusual;

use fastrand::Rng;
use gpu::runtime::{Device, Result};
use plans::Line;

fn setup() -> Result<(Device, gpu::Plans)> {
    let device = Device::best()?;
    let plans = gpu::Plans::load(&device)?;
    Ok((device, plans))
}

/// Calls `check` with small lengths, lengths around a tile, and random ones.
fn for_lengths(check: impl Fn(&Device, &gpu::Plans, usize, &mut Rng) -> Result<()>) -> Result<()> {
    let ((device, plans), mut random) = (setup()?, Rng::with_seed(1));
    let mut lengths = vec![0, 1, 2, 255, 1025, 2816, 3072, 5888, 12_289];
    lengths.extend([0..3000, 50_000..100_000].map(|range| random.usize(range)));
    if cfg!(feature = "slow") {
        lengths.extend([1 << 10, 1 << 15, 1 << 18, 1 << 20].map(|most| random.usize(..most)));
    }
    lengths.into_iter().try_for_each(|length| check(&device, &plans, length, &mut random))
}

/// Odd scales lose nothing, so every line has a part in a composition.
fn random_lines(length: usize, random: &mut Rng) -> Vec<Line> {
    (0..length).map(|_| Line { scale: random.u32(..) | 1, offset: random.u32(..) }).collect()
}

/// A bound that all, half, few or none of the random words reach.
fn random_bound(random: &mut Rng) -> u32 {
    [0, 1 << 31, 1 << 31, 0xffc0_0000, u32::MAX][random.usize(..5)]
}

#[track_caller]
fn assert_same<T: PartialEq + std::fmt::Debug>(got: Vec<T>, expected: impl IntoIterator<Item = T>) {
    let expected = Vec::from_iter(expected);
    let difference =
        got.iter().zip(&expected).enumerate().find(|(_, (got, expected))| got != expected);
    assert_eq!((got.len(), difference), (expected.len(), None));
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, words: &str) {
    let message = outcome.err().expect("it must be refused").to_string();
    assert!(message.contains(words), "`{words}` is not in: {message}");
}
