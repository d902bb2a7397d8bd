//! Kernels from finance, image coding, object detection, recommenders and cryptography.

use crate::FLOAT;
use bytemuck::{Pod, Zeroable};
use core::f32::consts::{PI, TAU};
use dcompute::prelude::*;

struct Xorshift(u32);

impl Xorshift {
    /// A number between 0 and 1.
    fn uniform(&mut self) -> f32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        ((self.0 >> 9) as f32 + 0.5) / 8_388_608.0
    }

    /// By Box and Muller's method.
    fn normal(&mut self) -> f32 {
        (-2.0 * self.uniform().ln()).sqrt() * (TAU * self.uniform()).cos()
    }
}

/// The payoff of an Asian option on one random path of prices.
#[kernel(float = FLOAT)]
pub fn asian_option(steps: usize, volatility: f32, #[item] seed: &u32, #[item] payoff: &mut f32) {
    let (mut random, dt) = (Xorshift(*seed), 1.0 / steps as f32);
    let (drift, spread) = ((0.05 - 0.5 * volatility * volatility) * dt, volatility * dt.sqrt());
    let (mut price, mut total) = (100.0, 0.0);
    for _ in 0..steps {
        price *= (drift + spread * random.normal()).exp();
        total += price;
    }
    *payoff = (total * dt - 95.0).max(0.0);
}

/// The cosine transform of each 8 by 8 tile of an image, as in JPEG. A block takes four tiles.
#[kernel(block = [32, 8], float = FLOAT)]
pub fn cosine_transform(image: &[f32], coefficients: Global<f32>, width: usize) {
    let (cosines, pixels, rows) = (shared!([f32; 64]), shared!([f32; 256]), shared!([f32; 256]));
    let (x, y, at) = (local_id().x, local_id().y, global_id().y * width + global_id().x);
    if x < 8 {
        let scale = if y == 0 { 0.125f32.sqrt() } else { 0.5 };
        cosines.store(8 * x + y, scale * (PI / 16.0 * ((2 * x + 1) * y) as f32).cos());
    }
    pixels.store(32 * y + x, image[at]);
    barrier();
    let along_row =
        (0..8).map(|k| cosines.load(8 * k + x % 8) * pixels.load(32 * y + x / 8 * 8 + k));
    rows.store(32 * y + x, along_row.sum());
    barrier();
    coefficients.store(at, (0..8).map(|k| cosines.load(8 * k + y) * rows.load(32 * k + x)).sum());
}

/// Smooths an image but keeps its edges.
#[kernel(block = [32, 8], float = FLOAT)]
pub fn bilateral(image: &[f32], smooth: Global<f32>, width: usize, height: usize, radius: usize) {
    let (x, y) = (global_id().x, global_id().y);
    if x >= width || y >= height {
        return;
    }
    let centre = image[y * width + x];
    let (mut sum, mut weights) = (0.0, 0.0);
    for v in y.saturating_sub(radius)..(y + radius + 1).min(height) {
        for u in x.saturating_sub(radius)..(x + radius + 1).min(width) {
            let (pixel, dx, dy) = (image[v * width + u], u as f32 - x as f32, v as f32 - y as f32);
            let weight = (-0.1 * (dx * dx + dy * dy) - 8.0 * (pixel - centre).powi(2)).exp();
            sum += weight * pixel;
            weights += weight;
        }
    }
    smooth.store(y * width + x, sum / weights);
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Rectangle {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl Rectangle {
    fn area(&self) -> f32 {
        (self.right - self.left).max(0.0) * (self.bottom - self.top).max(0.0)
    }

    fn intersection(&self, other: &Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }
}

/// For each anchor of a detector, its greatest intersection over union with any object.
#[kernel(float = FLOAT)]
pub fn overlap(objects: &[Rectangle], #[item] anchor: &Rectangle, #[item] best: &mut f32) {
    let share = |object: &Rectangle| {
        let common = anchor.intersection(object).area();
        common / (anchor.area() + object.area() - common)
    };
    *best = objects.iter().map(share).fold(0.0, f32::max);
}

/// The mean of the rows of `table` that each bag of `size` ids names. A thread takes one column of one bag.
#[kernel(float = FLOAT)]
pub fn embedding_bag(
    table: &[f32],
    ids: &[u32],
    columns: usize,
    size: usize,
    #[item] mean: &mut f32,
) {
    let (bag, column) = (global_index() / columns, global_index() % columns);
    let rows = ids[bag * size..(bag + 1) * size].iter();
    *mean = rows.map(|&id| table[id as usize * columns + column]).sum::<f32>() / size as f32;
}

const PRIME: u64 = 998_244_353;

/// One stage of a number-theoretic transform, whose butterflies span `half` elements.
#[kernel]
pub fn butterflies(from: &[u32], roots: &[u32], to: Global<u32>, half: usize) {
    let i = global_index();
    if i < from.len() / 2 {
        let at = i / half * 2 * half + i % half;
        let even = u64::from(from[at]);
        let odd = u64::from(from[at + half]) * u64::from(roots[i % half]) % PRIME;
        to.store(at, ((even + odd) % PRIME) as u32);
        to.store(at + half, ((even + PRIME - odd) % PRIME) as u32);
    }
}
