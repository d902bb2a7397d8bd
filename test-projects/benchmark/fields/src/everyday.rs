//! Float functions, block-wide operations, stencils and tree walks.

use crate::FLOAT;
use bytemuck::{Pod, Zeroable};
use dcompute::prelude::*;

fn normal_cdf(d: f32) -> f32 {
    let k = 1.0 / (1.0 + 0.2316419 * d.abs());
    let series =
        k * (0.319_381_53 + k * (-0.35656378 + k * (1.7814779 + k * (-1.8212559 + k * 1.3302744))));
    let tail = 0.398_942_3 * (-0.5 * d * d).exp() * series;
    if d > 0.0 { 1.0 - tail } else { tail }
}

#[kernel(float = FLOAT)]
pub fn black_scholes(
    rate: f32,
    vol: f32,
    #[item] spot: &f32,
    #[item] strike: &f32,
    #[item] years: &f32,
    #[item] call: &mut f32,
    #[item] put: &mut f32,
) {
    let spread = vol * years.sqrt();
    let d1 = ((spot / strike).ln() + (rate + 0.5 * vol * vol) * years) / spread;
    let (n1, n2) = (normal_cdf(d1), normal_cdf(d1 - spread));
    let discounted = strike * (-rate * years).exp();
    *call = spot * n1 - discounted * n2;
    *put = discounted * (1.0 - n2) - spot * (1.0 - n1);
}

#[kernel(float = FLOAT)]
pub fn sin_cos(terms: u32, #[item] x: &f32, #[item] y: &mut f32) {
    let mut sum = 0.0;
    for k in 1..=terms {
        let k = k as f32;
        sum += (k * x).sin() * (k + x).cos();
    }
    *y = sum;
}

#[kernel(float = FLOAT)]
pub fn power(terms: u32, #[item] x: &f32, #[item] y: &mut f32) {
    *y = (1..=terms).map(|k| x.powf(0.3 * k as f32)).sum();
}

fn gelu(x: f32) -> f32 {
    0.5 * x * (1.0 + (0.7978846 * (x + 0.044715 * x * x * x)).tanh())
}

#[kernel(float = FLOAT)]
pub fn layernorm_gelu(x: &[f32], gain: &[f32], bias: &[f32], y: Global<f32>, width: usize) {
    let start = block_index() * width;
    let row = &x[start..start + width];
    let own = (local_index()..width).step_by(256);
    let mean = block::sum(own.clone().map(|i| row[i]).sum::<f32>()) / width as f32;
    let squares = block::sum(own.clone().map(|i| (row[i] - mean) * (row[i] - mean)).sum::<f32>());
    let scale = (squares / width as f32 + 1e-5).rsqrt();
    for i in own {
        y.store(start + i, gelu((row[i] - mean) * scale * gain[i] + bias[i]));
    }
}

#[kernel(float = FLOAT)]
pub fn softplus64(steps: u32, #[item] x: &f64, #[item] y: &mut f64) {
    *y = (0..steps).fold(*x, |v, _| (1.0 + v.exp()).ln() - 0.5 * x);
}

#[kernel(block = [32, 4, 2], float = FLOAT)]
pub fn stencil(from: &[f32], to: Global<f32>, nx: usize, ny: usize, nz: usize) {
    let (x, y, z) = (global_id().x, global_id().y, global_id().z);
    if x == 0 || y == 0 || z == 0 || x >= nx - 1 || y >= ny - 1 || z >= nz - 1 {
        return;
    }
    let i = (z * ny + y) * nx + x;
    let around = from[i - 1]
        + from[i + 1]
        + from[i - nx]
        + from[i + nx]
        + from[i - nx * ny]
        + from[i + nx * ny];
    to.store(i, 0.4 * from[i] + 0.1 * around);
}

#[kernel(float = FLOAT)]
pub fn lennard_jones(
    places: &[[f32; 4]],
    neighbours: &[u32],
    each: usize,
    cutoff2: f32,
    #[item] force: &mut [f32; 4],
) {
    let (i, n) = (global_index(), places.len());
    let me = places[i];
    let mut total = [0.0; 4];
    for k in 0..each {
        let other = places[neighbours[k * n + i] as usize];
        let (dx, dy, dz) = (me[0] - other[0], me[1] - other[1], me[2] - other[2]);
        let r2 = dx * dx + dy * dy + dz * dz + 0.5;
        if r2 < cutoff2 {
            let inverse2 = 1.0 / r2;
            let inverse6 = inverse2 * inverse2 * inverse2;
            let push = 24.0 * inverse2 * inverse6 * (2.0 * inverse6 - 1.0);
            total[0] += push * dx;
            total[1] += push * dy;
            total[2] += push * dz;
        }
    }
    *force = total;
}

/// Sorts each run of 1,024 keys.
#[kernel(block = 512)]
pub fn bitonic(from: &[u32], to: Global<u32>) {
    let keys = shared!([u32; 1024]);
    let (t, start) = (local_index(), block_index() * 1024);
    keys.store(t, from[start + t]);
    keys.store(t + 512, from[start + t + 512]);
    let mut size = 2;
    while size <= 1024 {
        let mut stride = size / 2;
        while stride > 0 {
            barrier();
            let low = 2 * t - (t & (stride - 1));
            let (a, b) = (keys.load(low), keys.load(low + stride));
            if (a > b) == (low & size == 0) {
                keys.store(low, b);
                keys.store(low + stride, a);
            }
            stride /= 2;
        }
        size *= 2;
    }
    barrier();
    to.store(start + t, keys.load(t));
    to.store(start + t + 512, keys.load(t + 512));
}

/// A leaf has no children, which is shown by `left == 0`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Node {
    pub low: [f32; 3],
    pub left: u32,
    pub high: [f32; 3],
    pub right: u32,
}

#[kernel(block = [16, 8], float = FLOAT)]
pub fn bvh(nodes: &[Node], depth: Global<f32>, side: usize) {
    let (x, y) = (global_id().x, global_id().y);
    if x >= side || y >= side {
        return;
    }
    let origin = [0.5, 0.5, -1.0];
    let inverse = [(x as f32 + 0.5) / side as f32 - 0.5, (y as f32 + 0.5) / side as f32 - 0.5, 1.0]
        .map(|d| 1.0 / d);
    let (mut stack, mut top, mut nearest) = ([0u32; 32], 1, 10.0f32);
    while top > 0 {
        top -= 1;
        let node = nodes[stack[top] as usize];
        let (mut enter, mut leave) = (0.0f32, nearest);
        for axis in 0..3 {
            let a = (node.low[axis] - origin[axis]) * inverse[axis];
            let b = (node.high[axis] - origin[axis]) * inverse[axis];
            enter = enter.max(a.min(b));
            leave = leave.min(a.max(b));
        }
        if enter > leave {
            continue;
        }
        if node.left == 0 {
            nearest = enter;
        } else {
            stack[top] = node.right;
            stack[top + 1] = node.left;
            top += 2;
        }
    }
    depth.store(y * side + x, nearest);
}

const BINOMIAL: [u32; 5] = [1, 4, 6, 4, 1];

#[kernel(block = [32, 8])]
pub fn convolve_u8(image: &[u8], out: Global<u8>, width: usize, height: usize) {
    let (x, y) = (global_id().x, global_id().y);
    if x >= width || y >= height {
        return;
    }
    let mut sum = 0;
    for (dy, wy) in BINOMIAL.iter().enumerate() {
        let row = (y + dy).saturating_sub(2).min(height - 1);
        for (dx, wx) in BINOMIAL.iter().enumerate() {
            let column = (x + dx).saturating_sub(2).min(width - 1);
            sum += wy * wx * u32::from(image[row * width + column]);
        }
    }
    out.store(y * width + x, ((sum + 128) / 256) as u8);
}

/// The prefix sums of each run of 256 values.
#[kernel]
pub fn block_scan(from: &[u32], to: Global<u32>) {
    let i = global_index();
    to.store(i, block::inclusive_sum(from[i]));
}

/// Value noise: `floor` and `mul_add`.
#[kernel(float = FLOAT)]
pub fn noise(octaves: u32, #[item] x: &f32, #[item] y: &mut f32) {
    let (mut place, mut sum) = (*x, 0.0f32);
    for _ in 0..octaves {
        let t = place - place.floor();
        sum = sum.mul_add(0.5, t * t * t * t.mul_add(t.mul_add(6.0, -15.0), 10.0));
        place = place.mul_add(1.25, 0.375);
    }
    *y = sum;
}
