//! The kernels of `baselines.cu` in safe Rust, with every index checked.
#![no_std]

use bytemuck::{Pod, Zeroable};
use dcompute::prelude::*;

#[kernel(float = "contract")]
pub fn saxpy(a: &[f32], b: &[f32], c: Global<f32>, n: usize) {
    let i = global_id().x;
    if i < n {
        c.store(i, 2.0 * a[i] + b[i]);
    }
}

#[kernel(block = [16, 16], float = "contract")]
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
#[kernel(block = [16, 16], float = "contract")]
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

#[kernel(block = [16, 16], float = "contract")]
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

#[kernel(float = "contract")]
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
