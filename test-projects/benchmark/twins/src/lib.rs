//! Twelve classic kernels in safe Rust, with every index checked.
#![no_std]

pub mod hash;

use bytemuck::{Pod, Zeroable};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use dcompute::prelude::*;

/// The `float` option of the kernels. `"contract"` is what nvcc does by default.
pub const FLOAT: &str = match (cfg!(feature = "strict"), cfg!(feature = "fast")) {
    (true, _) => "strict",
    (_, true) => "fast",
    _ => "contract",
};

#[kernel(float = FLOAT)]
pub fn saxpy(a: &[f32], b: &[f32], c: Global<f32>, n: usize) {
    let i = global_id().x;
    if i < n {
        c.store(i, 2.0 * a[i] + b[i]);
    }
}

#[kernel(block = [16, 16], float = FLOAT)]
pub fn naive_matmul(a: &[f32], b: &[f32], c: Global<f32>, n: usize) {
    let (x, y) = (global_id().x, global_id().y);
    if x >= n || y >= n {
        return;
    }
    let mut sum = 0.0;
    for k in 0..n {
        sum += a[y * n + k] * b[k * n + x];
    }
    c.store(y * n + x, sum);
}

/// `n` is a multiple of 16.
#[kernel(block = [16, 16], float = FLOAT)]
pub fn tiled_matmul(a: &[f32], b: &[f32], c: Global<f32>, n: usize) {
    let (left, right) = (shared!([[f32; 16]; 16]), shared!([[f32; 16]; 16]));
    let (tx, ty) = (local_id().x, local_id().y);
    let (x, y) = (global_id().x, global_id().y);
    let mut sum = 0.0;
    for t in 0..n / 16 {
        left.store([ty, tx], a[y * n + t * 16 + tx]);
        right.store([ty, tx], b[(t * 16 + ty) * n + x]);
        barrier();
        for k in 0..16 {
            sum += left.load([ty, k]) * right.load([k, tx]);
        }
        barrier();
    }
    c.store(y * n + x, sum);
}

#[kernel(block = [16, 16], float = FLOAT)]
pub fn blur(image: &[f32], weights: &[f32], out: Global<f32>, n: i32) {
    let (x, y) = (global_id().x as i32, global_id().y as i32);
    if x >= n || y >= n {
        return;
    }
    let mut sum = 0.0;
    for dy in -2..=2 {
        for dx in -2..=2 {
            let (row, column) = ((y + dy).clamp(0, n - 1), (x + dx).clamp(0, n - 1));
            sum += image[(row * n + column) as usize] * weights[((dy + 2) * 5 + dx + 2) as usize];
        }
    }
    out.store((y * n + x) as usize, sum);
}

/// CUDA's `float4`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Body {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub mass: f32,
}

#[kernel(float = FLOAT)]
pub fn nbody(bodies: &[Body], out: Global<f32>) {
    let i = global_id().x;
    let Some(me) = bodies.get(i) else { return };
    let (mut ax, mut ay, mut az) = (0.0, 0.0, 0.0);
    for other in bodies {
        let (dx, dy, dz) = (other.x - me.x, other.y - me.y, other.z - me.z);
        let r = (dx * dx + dy * dy + dz * dz + 0.01).rsqrt();
        let pull = other.mass * r * r * r;
        ax += dx * pull;
        ay += dy * pull;
        az += dz * pull;
    }
    out.store(i, ax + ay + az);
}

/// Combines a value from each subgroup of the block.
fn over_block(value: f32, partial: Shared<f32>, combine: fn(f32, f32) -> f32) -> f32 {
    if subgroup::lane() == 0 {
        partial.store(subgroup::id(), value);
    }
    barrier();
    (1..subgroup::count()).fold(partial.load(0), |all, i| combine(all, partial.load(i)))
}

/// Leaves a sum for each block.
#[kernel(float = FLOAT)]
pub fn reduce(values: &[f32], sums: Global<f32>, n: usize) {
    let mut sum = 0.0;
    for i in (global_id().x..n).step_by(global_size().x) {
        sum += values[i];
    }
    let sum = over_block(subgroup::sum(sum), shared!([f32; 256]), |a, b| a + b);
    if local_id().x == 0 {
        sums.store(block_id().x, sum);
    }
}

#[kernel]
pub fn histogram(values: &[u32], counts: &[AtomicU32], n: usize) {
    let (bins, own) = (shared!([AtomicU32; 256]), local_id().x);
    bins[own].store(0, Relaxed);
    barrier();
    for i in (global_id().x..n).step_by(global_size().x) {
        bins[values[i] as usize % 256].fetch_add(1, Relaxed);
    }
    barrier();
    counts[own].fetch_add(bins[own].load(Relaxed), Relaxed);
}

/// A block turns a tile of 32 by 32, and `n` is a multiple of 32.
#[kernel(block = [32, 8])]
pub fn transpose(from: &[f32], to: Global<f32>, n: usize) {
    let tile = shared!([[f32; 33]; 32]);
    let (tx, ty) = (local_id().x, local_id().y);
    let (left, top) = (block_id().x * 32, block_id().y * 32);
    for j in (0..32).step_by(8) {
        tile.store([ty + j, tx], from[(top + ty + j) * n + left + tx]);
    }
    barrier();
    for j in (0..32).step_by(8) {
        to.store((left + ty + j) * n + top + tx, tile.load([tx, ty + j]));
    }
}

/// A block computes 128 by 128 elements and a thread 8 by 8. `n` is a multiple of 128.
#[kernel(block = [16, 16], float = FLOAT)]
#[expect(clippy::needless_range_loop, reason = "indexing is what is measured")]
pub fn sgemm(a: &[f32], b: &[f32], c: Global<f32>, n: usize) {
    let (left, right) = (shared!([[f32; 132]; 8]), shared!([[f32; 128]; 8]));
    let (tx, ty) = (local_id().x, local_id().y);
    let (top, start) = (block_id().y * 128, block_id().x * 128);
    let place = |thread: usize, i: usize| i / 4 * 64 + thread * 4 + i % 4;
    let mut sums = [[0.0; 8]; 8];
    for t in (0..n).step_by(8) {
        for part in 0..4 {
            let i = part * 256 + local_index();
            left.store([i % 8, i / 8], a[(top + i / 8) * n + t + i % 8]);
            right.store([i / 128, i % 128], b[(t + i / 128) * n + start + i % 128]);
        }
        barrier();
        for k in 0..8 {
            let (mut column, mut row) = ([0.0; 8], [0.0; 8]);
            for i in 0..8 {
                column[i] = left.load([k, place(ty, i)]);
                row[i] = right.load([k, place(tx, i)]);
            }
            for i in 0..8 {
                for j in 0..8 {
                    sums[i][j] += column[i] * row[j];
                }
            }
        }
        barrier();
    }
    for i in 0..8 {
        for j in 0..8 {
            c.store((top + place(ty, i)) * n + start + place(tx, j), sums[i][j]);
        }
    }
}

/// A block takes a row of `n` values.
#[kernel(float = FLOAT)]
pub fn softmax(logits: &[f32], out: Global<f32>, n: usize) {
    let (row, own) = (block_id().x * n, (local_id().x..n).step_by(256));
    let (mut peak, mut total) = (f32::NEG_INFINITY, 0.0);
    for i in own.clone() {
        peak = peak.max(logits[row + i]);
    }
    let peak = over_block(subgroup::max(peak), shared!([f32; 256]), f32::max);
    for i in own.clone() {
        total += (logits[row + i] - peak).exp();
    }
    let scale = 1.0 / over_block(subgroup::sum(total), shared!([f32; 256]), |a, b| a + b);
    for i in own {
        out.store(row + i, (logits[row + i] - peak).exp() * scale);
    }
}

/// Multiplies a matrix in compressed sparse rows by `x`.
#[kernel(float = FLOAT)]
pub fn spmv(starts: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: Global<f32>, n: usize) {
    let row = global_id().x;
    if row >= n {
        return;
    }
    let mut sum = 0.0;
    for i in starts[row] as usize..starts[row + 1] as usize {
        sum += values[i] * x[columns[i] as usize];
    }
    y.store(row, sum);
}

/// Not one of the twelve: it measures bandwidth, launches and the CPU.
#[kernel(float = "contract")]
pub fn item_saxpy(a: f32, #[item] x: &f32, #[item] y: &mut f32) {
    *y += a * x;
}

/// As [`item_saxpy`], but bound by arithmetic.
#[kernel]
pub fn item_polynomial(#[item] x: &f32, #[item] y: &mut f32) {
    *y = (1..=32).fold(0.0, |sum, term| sum * x + term as f32);
}
