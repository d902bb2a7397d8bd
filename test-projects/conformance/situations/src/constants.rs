//! Kernels that share tables, each in another company.

use core::{hint::black_box, ptr};
use dcompute::prelude::*;

const fn multiples<const N: usize>(step: u32) -> [u32; N] {
    let (mut table, mut index) = ([0; N], 0);
    while index < N {
        table[index] = step * index as u32;
        index += 1;
    }
    table
}

static THREES: [u32; 1000] = multiples(3);
static ALSO_THREES: [u32; 1000] = multiples(3);
static SEVENS: [u32; 500] = multiples(7);
static SMALL: [u32; 3] = [10, 20, 30];
/// A table of pointers, into other tables and into a small static.
static ROWS: [&[u32]; 3] = [THREES.split_at(500).1, &SMALL, &SEVENS];

#[kernel]
pub fn one_table(#[item] value: &mut u32) {
    *value = THREES[*value as usize];
}

#[kernel]
pub fn two_tables_and_own_constants(#[item] value: &mut u32) {
    static OWN: [&[u32]; 2] = [&[1, 2], &SMALL];
    let index = *value as usize;
    *value = SEVENS[index] + THREES[index] + OWN[index % 2][index / 2 % 2];
}

#[kernel]
pub fn table_of_pointers(#[item] value: &mut u32) {
    *value = ROWS[*value as usize % 3][2];
}

/// `one` must be 1.
#[kernel]
pub fn table_addresses(one: usize, #[item] verdicts: &mut [u32; 3]) {
    let [threes, also_threes] = black_box([&THREES, &ALSO_THREES]);
    *verdicts = [
        ptr::eq(ROWS[one], &SMALL[..]).into(),
        ptr::eq(&ROWS[one - 1][0], &THREES[500]).into(),
        ptr::eq(threes, also_threes).into(),
    ];
}

/// LLVM stores these bytes as a vector, and reads a pair of them by a constant expression.
#[kernel]
pub fn copy_byte_pair(#[item] output: &mut [u8; 5]) {
    let mut bytes = black_box([1u8, 2, 3, 4, 5]);
    let (pairs, _) = bytes.as_chunks_mut::<2>();
    pairs[0] = pairs[1];
    *output = bytes;
}
