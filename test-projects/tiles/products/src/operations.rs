//! Elementwise operations, reductions, panics and tuning.

use dcompute::{f16, prelude::*, tiles::*};

#[derive(Argument)]
pub struct Biased<'a> {
    pub values: Matrix<'a, f32>,
    pub bias: Matrix<'a, f32>,
}

/// Adds a bias to each row of up to 48 values. Gives each row's sum, and the column of its first greatest value.
#[kernel(tiles)]
pub fn summarize(input: Biased, mut sums: TileMut<f32, 80, 1>, mut peaks: TileMut<u16, 80, 1>) {
    let values = input
        .values
        .tile::<80, 48>(sums.row(), 0)
        .load()
        .zip_row(input.bias.tile(0, 0).load(), |x, bias| x + bias);
    sums.store(values.reduce_rows(|a, b| a + b));
    let width = input.values.columns();
    let placed = values.map_at(|_, column, x| (if column < width { x } else { f32::MIN }, column));
    let peak = placed.reduce_rows(|a, b| if (b.0, a.1) > (a.0, b.1) { b } else { a });
    peaks.store(peak.map(|(_, column)| column as u16));
}

/// The line of the lookup in [`look_up_and_multiply`].
pub const LOOKUP_LINE: u32 = line!() + 16;

/// `c = table[indices] × b`, over the first `steps[0]` tiles of the depth.
#[kernel(tiles)]
pub fn look_up_and_multiply(
    table: &[f16],
    steps: &[u32],
    indices: Matrix<u32>,
    b: Matrix<f16>,
    mut c: TileMut<f32, 64, 16>,
) {
    let (mut sum, b) = (Tile::splat(0.0), b.batch(c.batch()));
    pipeline(
        0..steps[0] as usize,
        |k| b.tile::<16, 16>(k, c.column()),
        |k, b| {
            let a = indices.tile::<64, 16>(c.row(), k).load().map(|index| table[index as usize]);
            sum = sum.mma(a, b);
        },
    );
    c.store(sum);
}

/// Adds the height of its tiles to each element.
#[kernel(tiles, tune, instances(16, 128))]
pub fn add_height<const R: usize>(mut c: TileMut<u32, R, 16>) {
    c.store(c.load().map(|old| old + R as u32));
}

/// A kernel of threads reads a matrix too.
#[kernel]
pub fn diagonal(matrix: Matrix<u32>, #[item] element: &mut u32) {
    *element = matrix.part(1.., ..).get(global_index(), global_index());
}

/// `c = a × b × scales + biases`, plus each element's position in its tile. Four warps share each row of these sums.
/// Each block also copies its scales to a column, and its biases to a row.
#[kernel(tiles)]
pub fn dequantize(
    a: Matrix<i8>,
    b: Matrix<i8>,
    scales: Matrix<i32>,
    biases: Matrix<i32>,
    mut c: TileMut<i32, 32, 128>,
    mut used_scales: TileMut<i32, 32, 1>,
    mut used_biases: TileMut<i32, 1, 128>,
) {
    let (a, b) = (a.tile::<32, 64>(c.row(), 0).stage(), b.tile::<64, 128>(0, c.column()).stage());
    let (scales, biases) =
        (scales.tile::<32, 1>(c.row(), 0).load(), biases.tile(0, c.column()).load());
    let sums = Tile::splat(0).mma(&a, &b).zip(scales, |sum, scale| sum * scale);
    let sums = sums.zip_row(biases, |sum, bias| sum + bias);
    c.store(sums.map_at(|row, column, sum| sum + (128 * row + column) as i32));
    used_scales.store(scales);
    used_biases.store(biases);
}
