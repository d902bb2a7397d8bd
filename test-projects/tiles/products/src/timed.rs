//! The kernels that the benchmark times. `layer` and `attention` are those of `test-projects/tiles-contract`, in `bf16`.

use dcompute::{bf16, prelude::*, tiles::*};

/// `c = max(a × b, 0)`, in tiles of `M` × `N` and steps of `K`.
#[kernel(
    tiles,
    tune,
    instances(
        wide = (128, 256, 64),
        square = (128, 128, 64),
        narrow = (128, 64, 64),
        small = (64, 64, 128),
        flat = (16, 32, 256)
    )
)]
pub fn layer<const M: usize, const N: usize, const K: usize>(
    a: Matrix<bf16>,
    b: Matrix<bf16>,
    mut c: TileMut<f32, M, N>,
) {
    let mut sum = Tile::splat(0.0);
    pipeline(
        0..a.columns().div_ceil(K),
        |k| (a.tile::<M, K>(c.row(), k), b.tile::<K, N>(k, c.column())),
        |_, (a, b)| sum = sum.mma(a, b),
    );
    c.store(sum.map(|x| x.max(0.0)));
}

/// Causal attention, with one matrix for each head.
#[kernel(tiles, float = "fast")]
pub fn attention(
    q: Matrix<bf16>,
    k: Matrix<bf16>,
    v: Matrix<bf16>,
    scale: f32,
    mut out: TileMut<bf16, 128, 128>,
) {
    let (head, top) = (out.batch(), out.row() * 128);
    let (q, k, v) =
        (q.batch(head).tile::<128, 128>(out.row(), 0).stage(), k.batch(head), v.batch(head));
    let (mut peak, mut total, mut sum) =
        (Column::splat(f32::MIN), Column::splat(0.0), Tile::splat(0.0));
    pipeline(
        0..k.rows().min(top + 128).div_ceil(64),
        |j| (k.tile::<64, 128>(j, 0), v.tile::<64, 128>(j, 0)),
        |j, (keys, values)| {
            let scores = Tile::splat(0.0).mma(&q, keys.t());
            let scores =
                scores.map_at(|r, c, s| if j * 64 + c <= top + r { s * scale } else { f32::MIN });
            let next = peak.zip(scores.reduce_rows(f32::max), f32::max);
            let weights = scores.zip(next, |s, m| (s - m).exp());
            let fade = peak.zip(next, |old, m| (old - m).exp());
            total =
                total.zip(fade, |t, f| t * f).zip(weights.reduce_rows(|x, y| x + y), |t, w| t + w);
            sum = sum.zip(fade, |s, f| s * f).mma(weights.map(bf16::from_f32), values);
            peak = next;
        },
    );
    out.store(sum.zip(total, |s, t| bf16::from_f32(s / t)));
}
