//! A `#[parallel]` function for each ending. Each source and adapter is in at least one.
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "slow")]
pub mod timed;
#[cfg(feature = "slow")]
pub mod unusual;

use core::cmp::Reverse;
use dcompute::parallel::*;

/// The map `x -> scale * x + offset`.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Line {
    pub scale: u32,
    pub offset: u32,
}

/// It is associative, and does not commute.
pub fn compose(first: Line, second: Line) -> Line {
    let offset = first.offset.wrapping_mul(second.scale).wrapping_add(second.offset);
    Line { scale: first.scale.wrapping_mul(second.scale), offset }
}

#[parallel]
pub fn composition(lines: &[Line], least: u32, initial: Line) -> impl Reduce<Line> {
    each(lines).copied().filter(move |line| line.offset >= least).reduce(initial, compose)
}

#[parallel]
pub fn dot(x: &[f32], y: &[f32]) -> impl Reduce<f32> {
    each(x).zip(each(y)).map(|(x, y)| x * y).sum()
}

pub const LOOKUP_LINE: u32 = line!() + 3;

fn is_listed(word: u32, list: &[u32]) -> bool {
    list[word as usize] != 0
}

#[parallel]
pub fn has_listed(words: &[u32], list: &[u32]) -> impl Reduce<bool> {
    each(words).any(|&word| is_listed(word, list))
}

#[parallel]
pub fn first_descent(words: &[u32]) -> impl Reduce<Option<usize>> {
    each(words).windows(2).position(|pair| pair[0] > pair[1])
}

#[parallel]
pub fn steepest(lines: &[Line]) -> impl Reduce<Option<Line>> {
    each(lines).copied().max_by_key(|line| line.scale % 16)
}

#[parallel]
pub fn add_odd(sums: &mut [u32], words: &[u32]) -> impl ForEach {
    each(sums)
        .zip(each(words))
        .filter(|(_, word)| *word % 2 == 1)
        .for_each(|(sum, word)| *sum ^= word)
}

#[parallel(generic)]
pub fn firsts_of<const SIZE: usize>(words: &[u32]) -> impl Collect<u32> {
    each(words).chunks_exact(SIZE).map(|chunk| chunk[0]).collect()
}

dcompute::instantiate!(parallel thirds = firsts_of::<3>);

#[parallel]
pub fn listed_places(words: &[u32], list: &[u32]) -> impl Collect<usize> {
    each(words)
        .enumerate()
        .filter_map(|(index, &word)| is_listed(word, list).then_some(index))
        .collect()
}

#[parallel(instances(f32))]
pub fn running_sums<T: dcompute::Number + core::ops::Add<Output = T>>(
    values: &[T],
) -> impl Scan<T> {
    each(values).copied().inclusive_scan(|a, b| a + b)
}

#[parallel]
pub fn compositions(lines: &[Line], least: u32, initial: Line) -> impl Scan<Line> {
    each(lines).copied().filter(move |line| line.offset >= least).exclusive_scan(initial, compose)
}

#[parallel]
pub fn compose_runs(lines: &[Line], bits: u32) -> impl Collect<Line> {
    each(lines)
        .copied()
        .filter(|line| line.offset % 8 != 0)
        .reduce_runs(move |line| line.scale >> bits, compose)
}

pub fn order(line: &Line) -> (i8, Reverse<u16>) {
    (line.scale as i8 >> 3, Reverse(line.offset as u16))
}

#[parallel]
pub fn sorted(lines: &[Line], least: u32) -> impl Sort<Line> {
    each(lines).copied().filter(move |line| line.offset >= least).sorted_by_key(order)
}

#[parallel]
pub fn remainders(count: usize, step: usize, modulus: usize) -> impl Histogram {
    indices(count).histogram(move |index| index * step % modulus)
}
