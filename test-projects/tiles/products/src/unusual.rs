//! Uses of tiles that the compiler cannot keep in registers or in shared memory.

use dcompute::{f16, prelude::*, tiles::*};

/// `c = a × b` for a depth of 64. One place stages all four tiles of `b`, which are then used in a loop.
#[kernel(tiles)]
pub fn collected(a: Matrix<f16>, b: Matrix<f16>, count: usize, mut c: TileMut<f32, 64, 16>) {
    let mut right = [const { None }; 4];
    for (k, slot) in right.iter_mut().enumerate().take(count) {
        *slot = Some(b.tile::<16, 16>(k, c.column()).stage());
    }
    let mut sums = [Tile::splat(0.0); 2];
    for (k, right) in right.iter().flatten().enumerate() {
        sums[k % 2] = sums[k % 2].mma(&a.tile::<64, 16>(c.row(), k).stage(), right);
    }
    c.store(sums[0].zip(sums[1], |even, odd| even + odd));
}

/// `c = a × b`, with `b`'s pipeline inside `a`'s.
#[kernel(tiles)]
pub fn nested(a: Matrix<f16>, b: Matrix<f16>, mut c: TileMut<f32, 128, 16>) {
    let (mut sum, row, column) = (Tile::splat(0.0), c.row(), c.column());
    pipeline(
        0..a.columns().div_ceil(32),
        |k| a.tile::<128, 32>(row, k),
        |k, a| {
            pipeline(k..k + 1, |k| b.tile::<32, 16>(k, column), |_, b| sum = sum.mma(a, b));
        },
    );
    c.store(sum);
}

fn from_step(
    k: usize,
    a: Matrix<f16>,
    b: Matrix<f16>,
    c: &TileMut<f32, 64, 16>,
) -> Tile<f32, 64, 16> {
    if 16 * k >= a.columns() {
        return Tile::splat(0.0);
    }
    let (left, right) =
        (a.tile::<64, 16>(c.row(), k).stage(), b.tile::<16, 16>(k, c.column()).stage());
    from_step(k + 1, a, b, c).mma(&left, &right)
}

/// `c = a × b`, by a recursion that has a level for each 16 columns of `a`.
#[kernel(tiles)]
pub fn recursive(a: Matrix<f16>, b: Matrix<f16>, mut c: TileMut<f32, 64, 16>) {
    c.store(from_step(0, a, b, &c));
}

/// Gives each column's number, plus the sum of a row of 32.
#[kernel(tiles)]
pub fn single_row(values: Matrix<u64>, mut out: TileMut<u64, 1, 48>) {
    let (sum, first) =
        (values.tile::<1, 32>(0, 0).load().reduce_rows(|a, b| a + b), 48 * out.column());
    out.store(
        Row::from_fn(|_, column| (first + column) as u64).zip(sum, |number, sum| number + sum),
    );
}

/// `c = a × b`, and `tops` gets the first 16 rows of each of its tiles. On `sm_90`, both `wgmma` and `mma.sync` then
/// read what TMA has copied.
#[kernel(tiles)]
pub fn two_heights(
    a: Matrix<f16>,
    b: Matrix<f16>,
    mut c: TileMut<f32, 64, 64>,
    mut tops: TileMut<f32, 16, 64>,
) {
    let (mut sum, mut top, row) = (Tile::splat(0.0), Tile::splat(0.0), c.row());
    pipeline(
        0..a.columns().div_ceil(64),
        |k| (a.tile::<64, 64>(row, k), b.tile::<64, 64>(k, c.column())),
        |k, (left, right)| {
            sum = sum.mma(left, right);
            top = top.mma(a.tile::<16, 64>(4 * row, k).load(), right);
        },
    );
    c.store(sum);
    tops.store(top);
}

/// Gives `x` again, after a recursion whose depth depends on `x`.
fn by_halves(x: f32) -> f32 {
    if x.abs() < 1024.0 { x } else { by_halves(x / 2.0) + by_halves(x / 2.0) }
}

/// `c = a × b`. Two closures call one subroutine, so no path through the kernel is that of all threads.
#[kernel(tiles)]
pub fn shared_subroutine(a: Matrix<f16>, b: Matrix<f16>, mut c: TileMut<f32, 64, 16>) {
    let mut sum = Tile::splat(0.0);
    pipeline(
        0..a.columns().div_ceil(16),
        |k| (a.tile::<64, 16>(c.row(), k), b.tile::<16, 16>(k, c.column())),
        |_, (a, b)| sum = sum.map(|x| by_halves(8.0 * x) / 8.0).mma(a, b),
    );
    c.store(sum.map(|x| by_halves(16.0 * x) / 16.0));
}

/// `c = a × b`. It panics if a row of a tile has two sums that reach `limit`.
#[kernel(tiles)]
pub fn checked_rows(a: Matrix<f16>, b: Matrix<f16>, limit: f32, mut c: TileMut<f32, 64, 16>) {
    let mut sum = Tile::splat(0.0);
    pipeline(
        0..a.columns().div_ceil(16),
        |k| (a.tile::<64, 16>(c.row(), k), b.tile::<16, 16>(k, c.column())),
        |_, (a, b)| {
            let peaks = sum.reduce_rows(|x: f32, y| {
                assert!(x.min(y) < limit, "two sums are too large");
                x.max(y)
            });
            sum = sum.zip(peaks, f32::min).mma(a, b);
        },
    );
    c.store(sum);
}
