//! Kernels from video, genomics, astronomy, fluids and machine learning.

use crate::FLOAT;
use bytemuck::{Pod, Zeroable};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use dcompute::prelude::*;
use glam::Vec3;

/// For each 8 by 8 tile of a video frame, the least sum of absolute differences from 16 tiles of the last frame.
#[kernel(block = [32, 4])]
pub fn motion(frame: &[u8], last: &[u8], least: Global<u32>, width: usize) {
    let (column, row, tiles) = (global_id().x, global_id().y, width / 8 - 1);
    if column >= tiles || row >= tiles {
        return;
    }
    let mut best = u32::MAX;
    for shift in 0..16 {
        let mut sum = 0;
        for y in 0..8 {
            let start = (8 * row + y) * width + 8 * column;
            let shifted = start + shift / 4 * width + shift % 4;
            let pairs = frame[start..start + 8].iter().zip(&last[shifted..shifted + 8]);
            sum += pairs.map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>();
        }
        best = best.min(sum);
    }
    least.store(row * tiles + column, best);
}

/// The score of the best local alignment of each read of 16 bases with a gene, by Smith and Waterman's method.
#[kernel]
pub fn align(gene: &[u32], #[item] read: &[u32; 16], #[item] score: &mut i32) {
    let (mut row, mut best) = ([0; 16], 0);
    for base in gene {
        let (mut diagonal, mut left) = (0, 0);
        for (cell, other) in row.iter_mut().zip(read) {
            let paired = diagonal + if base == other { 2 } else { -1 };
            diagonal = *cell;
            left = paired.max(left - 1).max(*cell - 1).max(0);
            *cell = left;
            best = best.max(left);
        }
    }
    *score = best;
}

/// Each block counts the pairs of its own galaxies with all others, by which of the ascending `edges` their
/// dot product has passed. There are fewer than 32 edges.
#[kernel]
pub fn galaxy_pairs(own: &[[i32; 3]], others: &[[i32; 3]], edges: &[i32], counts: Global<u32>) {
    let (bins, thread) = (shared!([AtomicU32; 32]), local_index());
    if thread < 32 {
        bins[thread].store(0, Relaxed);
    }
    barrier();
    let [x, y, z] = own[global_index()];
    for other in others {
        let dot = x * other[0] + y * other[1] + z * other[2];
        bins[edges.partition_point(|&edge| edge < dot)].fetch_add(1, Relaxed);
    }
    barrier();
    if thread < 32 {
        counts.store(32 * block_index() + thread, bins[thread].load(Relaxed));
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Gas {
    pub density: f32,
    pub momentum: [f32; 3],
    pub energy: f32,
}

impl Gas {
    fn velocity(&self) -> Vec3 {
        Vec3::from(self.momentum) / self.density
    }

    fn pressure(&self) -> f32 {
        0.4 * (self.energy + 20.0 - 0.5 * self.density * self.velocity().length_squared())
    }

    /// The speed of the fastest wave.
    fn wave_speed(&self) -> f32 {
        self.velocity().length() + (1.4 * self.pressure() / self.density).sqrt()
    }
}

/// The mass and the energy that flow into each tetrahedron of a mesh, by Rusanov's scheme for Euler's equations.
#[kernel(float = FLOAT)]
pub fn euler_flux(
    cells: &[Gas],
    #[item] neighbours: &[u32; 4],
    #[item] normals: &[[f32; 3]; 4],
    #[item] flux: &mut [f32; 2],
) {
    let here = cells[global_index()];
    let (mut mass, mut energy) = (0.0, 0.0);
    for (&neighbour, &normal) in neighbours.iter().zip(normals) {
        let (there, normal) = (cells[neighbour as usize], Vec3::from(normal));
        let damping = 0.5 * normal.length() * here.wave_speed().max(there.wave_speed());
        let (own, other) = (here.velocity().dot(normal), there.velocity().dot(normal));
        mass += damping * (there.density - here.density);
        mass -= 0.5 * (own * here.density + other * there.density);
        energy += damping * (there.energy - here.energy);
        energy -= 0.5
            * (own * (here.energy + here.pressure()) + other * (there.energy + there.pressure()));
    }
    *flux = [mass, energy];
}

/// A transformer's rotary position embedding. Each token has `heads` heads of `pairs` pairs.
#[kernel(float = FLOAT)]
pub fn rotary(heads: usize, pairs: usize, #[item] from: &[f32; 2], #[item] to: &mut [f32; 2]) {
    let (token, pair) = (global_index() / (heads * pairs), global_index() % pairs);
    let frequency = 10_000f32.powf(-(pair as f32) / pairs as f32);
    let (sin, cos) = ((token % 64) as f32 * frequency).sin_cos();
    *to = [from[0] * cos - from[1] * sin, from[0] * sin + from[1] * cos];
}

/// The cross-entropy of each row of logits with its label, in one pass.
#[kernel(float = FLOAT)]
pub fn cross_entropy(logits: &[f32], labels: &[u32], losses: Global<f32>, classes: usize) {
    let merge = |(a, a_sum): (f32, f32), (b, b_sum): (f32, f32)| {
        let top = a.max(b);
        (top, a_sum * (a - top).exp() + b_sum * (b - top).exp())
    };
    let row = &logits[block_index() * classes..][..classes];
    let own = row.iter().skip(local_index()).step_by(256).map(|&logit| (logit, 1.0));
    let (top, sum) = block::reduce(own.fold((f32::MIN, 0.0), merge), merge);
    if local_index() == 0 {
        losses.store(block_index(), top + sum.ln() - row[labels[block_index()] as usize]);
    }
}
