//! Very small, odd and large elements, very many of them, and the endings that are nearly others.

use dcompute::parallel::*;

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::AnyBitPattern)]
#[repr(C)]
pub struct Record {
    pub key: f64,
    pub payload: [u32; 50],
}

#[parallel]
pub fn sorted_records(records: &[Record]) -> impl Sort<Record> {
    each(records).copied().sorted_by_key(|record| record.key)
}

#[parallel]
pub fn positive_records(records: &[Record]) -> impl Collect<Record> {
    each(records).copied().filter(|record| record.key > 0.0).collect()
}

#[parallel]
pub fn least_record(records: &[Record]) -> impl Reduce<Option<Record>> {
    each(records).copied().min_by_key(|record| record.key)
}

#[parallel]
pub fn sorted_pixels(pixels: &[[u8; 3]]) -> impl Sort<[u8; 3]> {
    each(pixels).copied().sorted_by_key(|pixel| pixel[1])
}

#[parallel]
pub fn blended_pixels(pixels: &[[u8; 3]]) -> impl Scan<[u8; 3]> {
    each(pixels).copied().inclusive_scan(|a, b| [a[0], b[1], a[2] ^ b[2]])
}

pub fn multiply(a: [u64; 9], b: [u64; 9]) -> [u64; 9] {
    let term = |at: usize, k: usize| a[at / 3 * 3 + k].wrapping_mul(b[3 * k + at % 3]);
    core::array::from_fn(|at| term(at, 0).wrapping_add(term(at, 1)).wrapping_add(term(at, 2)))
}

#[parallel]
pub fn products(matrices: &[[u64; 9]]) -> impl Scan<[u64; 9]> {
    each(matrices).copied().inclusive_scan(multiply)
}

#[parallel]
pub fn are_even(words: &[u32]) -> impl Reduce<bool> {
    each(words).all(|word| word % 2 == 0)
}

#[parallel]
pub fn count_odd(count: usize) -> impl Reduce<usize> {
    indices(count).filter(|index| index % 2 == 1).count()
}

#[parallel]
pub fn milestones(count: usize) -> impl Collect<usize> {
    indices(count).filter(|index| index % (1 << 30) == 7).collect()
}

#[parallel]
pub fn all_in_one_bin(count: usize) -> impl Histogram {
    indices(count).histogram(|_| 0)
}

// These three have more indices than their first parameter gives.

#[parallel]
pub fn counts_in_square(side: usize) -> impl Scan<u32> {
    indices(side * side).map(|_| 1).inclusive_scan(u32::wrapping_add)
}

#[parallel]
pub fn square_backwards(side: usize) -> impl Sort<[u32; 2]> {
    indices(side * side).map(|index| [index as u32; 2]).sorted_by_key(|pair| !(pair[0] as u16))
}

#[parallel]
pub fn sum_of_square(side: usize) -> impl Reduce<usize> {
    indices(side * side).sum()
}
