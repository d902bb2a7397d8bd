//! Medians of batches.

use anyhow::Result;
use std::time::Instant;

const ROUNDS: usize = 7;
const BATCH_SECONDS: f64 = 0.015;

/// Does some work the given number of times, and waits for it.
pub type Batch<'a> = Box<dyn FnMut(usize) -> Result<()> + 'a>;

fn seconds_each(batch: &mut Batch, count: usize) -> Result<f64> {
    let start = Instant::now();
    batch(count)?;
    Ok(start.elapsed().as_secs_f64() / count as f64)
}

pub fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// The median seconds of each. They take turns, so that a drifting clock touches all alike.
pub fn race<const N: usize>(batches: [Batch; N]) -> Result<[f64; N]> {
    Ok(race_all(batches.into())?.try_into().expect("each has a time"))
}

/// As [`race`], for any number of batches.
pub fn race_all(mut batches: Vec<Batch>) -> Result<Vec<f64>> {
    batches.iter_mut().try_for_each(|batch| batch(1))?;
    let count = (BATCH_SECONDS / seconds_each(&mut batches[0], 3)?).ceil() as usize;
    let mut times = vec![Vec::new(); batches.len()];
    for _ in 0..ROUNDS {
        for (batch, times) in batches.iter_mut().zip(&mut times) {
            times.push(seconds_each(batch, count)?);
        }
    }
    Ok(times.into_iter().map(median).collect())
}
