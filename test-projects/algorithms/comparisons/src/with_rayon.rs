//! The benchmark's jobs with rayon.

use crate::{Inputs, MASSES, Result};
use plans::timed::{Body, Entry, PaddedEntry, Totals};
use rayon::prelude::*;
use std::hint::black_box;

const CHUNK: usize = 1 << 16;

pub fn sum(words: &[u32]) -> u32 {
    words.par_iter().copied().reduce(|| 0, u32::wrapping_add)
}

pub fn energy(bodies: &[Body]) -> Totals {
    let (fast, masses) =
        (bodies.par_iter().filter(|body| body.speed > 0.5), black_box(&MASSES[..]));
    fast.map(|body| Totals::of(body, masses)).reduce(|| Totals::NONE, Totals::plus)
}

pub fn shades(pixels: &[u8]) -> [usize; 256] {
    let count = |chunk: &[u8]| {
        let mut counts = [0; 256];
        chunk.iter().for_each(|&shade| counts[usize::from(shade)] += 1);
        counts
    };
    pixels
        .par_chunks(CHUNK)
        .map(count)
        .reduce(|| [0; 256], |a, b| std::array::from_fn(|bin| a[bin] + b[bin]))
}

/// rayon has no scan. This is the usual one: the totals of chunks, their scan, and then each chunk's.
fn scan<T: Copy + Default + Send + Sync>(
    input: &[T],
    output: &mut [T],
    add: impl Fn(T, T) -> T + Sync,
) {
    let total = |chunk: &[T]| chunk.iter().copied().fold(T::default(), &add);
    let (mut starts, mut sum) =
        (input.par_chunks(CHUNK).map(total).collect::<Vec<_>>(), T::default());
    starts.iter_mut().for_each(|start| (*start, sum) = (sum, add(sum, *start)));
    output.par_chunks_mut(CHUNK).zip(input.par_chunks(CHUNK)).zip(starts).for_each(
        |((output, input), mut sum)| {
            output
                .iter_mut()
                .zip(input)
                .for_each(|(out, &value)| (*out, sum) = (sum, add(sum, value)))
        },
    );
}

/// Each sort first copies its input, since ours leaves that as it is.
pub fn time_all(Inputs { count, words, floats, bodies }: &Inputs) -> Result<[f64; 9]> {
    let time = |job: &mut dyn FnMut()| {
        let job = || {
            job();
            Ok(())
        };
        crate::time(3, 1, job, || Ok(()))
    };
    let (input, mut out) = (&words[..*count], words.clone());
    let copy = |from: &[u32], to: &mut [u32]| {
        to.par_chunks_mut(CHUNK)
            .zip(from.par_chunks(CHUNK))
            .for_each(|(to, from)| to.copy_from_slice(from))
    };
    Ok([
        time(&mut || _ = black_box(sum(input)))?,
        time(&mut || _ = black_box(energy(bodies)))?,
        time(&mut || scan(input, &mut out[..*count], u32::wrapping_add))?,
        time(&mut || {
            drop(black_box(
                input.par_iter().copied().filter(|word| word % 2 == 1).collect::<Vec<_>>(),
            ))
        })?,
        time(&mut || {
            scan(&floats[..*count], bytemuck::cast_slice_mut(&mut out[..*count]), |a, b| a + b)
        })?,
        time(&mut || {
            copy(input, &mut out[..*count]);
            out[..*count].par_sort()
        })?,
        time(&mut || {
            copy(words, &mut out);
            bytemuck::cast_slice_mut(&mut out).par_sort_by_key(Entry::key)
        })?,
        time(&mut || {
            copy(&words[..2 * count], &mut out[..2 * count]);
            bytemuck::cast_slice_mut(&mut out[..2 * count])
                .par_sort_by_key(|entry: &PaddedEntry| entry.key)
        })?,
        time(&mut || _ = black_box(shades(&bytemuck::cast_slice(words)[..*count])))?,
    ])
}
