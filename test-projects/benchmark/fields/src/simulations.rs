//! The kinds of kernel that the Rodinia, Parboil and PolyBench suites have.

use crate::FLOAT;
use bytemuck::{Pod, Zeroable};
use core::f32::consts::TAU;
use dcompute::prelude::*;
use glam::{Quat, Vec3};

/// One step of the heat equation on a chip.
#[kernel(block = [32, 8], float = FLOAT)]
pub fn hotspot(heat: &[f32], power: &[f32], next: Global<f32>, width: usize, height: usize) {
    let (x, y) = (global_id().x, global_id().y);
    if x >= width || y >= height {
        return;
    }
    let at = |x: usize, y: usize| heat[y * width + x];
    let here = at(x, y);
    let west = if x > 0 { at(x - 1, y) } else { here };
    let east = if x + 1 < width { at(x + 1, y) } else { here };
    let north = if y > 0 { at(x, y - 1) } else { here };
    let south = if y + 1 < height { at(x, y + 1) } else { here };
    let flow = 0.1 * (west + east - 2.0 * here) + 0.15 * (north + south - 2.0 * here);
    next.store(y * width + x, here + 0.3 * (power[y * width + x] + flow + 0.01 * (80.0 - here)));
}

/// The diffusion coefficients of speckle-reducing anisotropic diffusion.
#[kernel(float = FLOAT)]
pub fn srad(
    image: &[f32],
    width: usize,
    height: usize,
    speckle: f32,
    #[item] coefficient: &mut f32,
) {
    let i = global_index();
    let (row, column) = (i / width, i % width);
    let here = image[i];
    let differences = [
        image[row.saturating_sub(1) * width + column] - here,
        image[(row + 1).min(height - 1) * width + column] - here,
        image[row * width + column.saturating_sub(1)] - here,
        image[row * width + (column + 1).min(width - 1)] - here,
    ];
    let gradient = differences.iter().map(|d| d * d).sum::<f32>() / (here * here);
    let laplacian = differences.iter().sum::<f32>() / here;
    let spread = (0.5 * gradient - laplacian * laplacian / 16.0) / (1.0 + 0.25 * laplacian).powi(2);
    *coefficient = (1.0 / (1.0 + (spread - speckle) / (speckle * (1.0 + speckle)))).clamp(0.0, 1.0);
}

/// The number of the nearest centre.
#[kernel(float = FLOAT)]
pub fn kmeans(centres: &[[f32; 8]], #[item] point: &[f32; 8], #[item] cluster: &mut f32) {
    let (mut nearest, mut least) = (0, f32::INFINITY);
    for (number, centre) in centres.iter().enumerate() {
        let distance: f32 = point.iter().zip(centre).map(|(a, b)| (a - b) * (a - b)).sum();
        if distance < least {
            (nearest, least) = (number, distance);
        }
    }
    *cluster = nearest as f32;
}

/// The cheapest way down through a strip of 256 columns, by steps to a neighbouring column.
#[kernel]
pub fn pathfinder(costs: &[u32], totals: Global<u32>, width: usize, rows: usize) {
    let (best, own, column) = (shared!([u32; 256]), local_index(), global_index());
    let mut total = costs[column];
    for row in 1..rows {
        best.store(own, total);
        barrier();
        let beside = best.load(own.saturating_sub(1)).min(best.load((own + 1).min(255)));
        total = total.min(beside) + costs[row * width + column];
        barrier();
    }
    totals.store(column, total);
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Sample {
    pub frequency: [f32; 3],
    pub weight: f32,
}

/// A non-uniform Fourier sum, as in the reconstruction of a magnetic resonance image.
#[kernel(float = FLOAT)]
pub fn mri(samples: &[Sample], #[item] place: &[f32; 3], #[item] sum: &mut [f32; 2]) {
    let (mut real, mut imaginary) = (0.0, 0.0);
    for Sample { frequency: [u, v, w], weight } in samples {
        let (sin, cos) = (TAU * (u * place[0] + v * place[1] + w * place[2])).sin_cos();
        real += weight * cos;
        imaginary += weight * sin;
    }
    *sum = [real, imaginary];
}

/// The potential of the charges within a cutoff, on a plane.
#[kernel(block = [16, 16], float = FLOAT)]
pub fn coulomb(atoms: &[[f32; 4]], potentials: Global<f32>, side: usize, cutoff: f32) {
    let (x, y) = (global_id().x, global_id().y);
    if x >= side || y >= side {
        return;
    }
    let point = Vec3::new(x as f32, y as f32, -16.0) / side as f32;
    let mut potential = 0.0;
    for &[ax, ay, az, charge] in atoms {
        let distance = point.distance(Vec3::new(ax, ay, az));
        if distance < cutoff {
            potential += charge / distance * (cutoff - distance).powi(2);
        }
    }
    potentials.store(y * side + x, potential);
}

const DIRECTIONS: [(isize, isize); 9] =
    [(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
const WEIGHTS: [f32; 9] = [16.0, 4.0, 4.0, 4.0, 4.0, 1.0, 1.0, 1.0, 1.0];

/// One step of a lattice Boltzmann fluid, whose edges are left as they are.
#[kernel(block = [128, 2], float = FLOAT)]
pub fn boltzmann(from: &[f32], to: Global<f32>, width: usize, height: usize) {
    let (x, y) = (global_id().x, global_id().y);
    if x == 0 || y == 0 || x + 1 >= width || y + 1 >= height {
        return;
    }
    let cells = width * height;
    let mut flows = [0.0; 9];
    let (mut density, mut ux, mut uy) = (0.0, 0.0, 0.0);
    for (k, &(dx, dy)) in DIRECTIONS.iter().enumerate() {
        flows[k] =
            from[k * cells + y.wrapping_add_signed(-dy) * width + x.wrapping_add_signed(-dx)];
        density += flows[k];
        ux += dx as f32 * flows[k];
        uy += dy as f32 * flows[k];
    }
    let (ux, uy) = (ux / density, uy / density);
    for (k, &(dx, dy)) in DIRECTIONS.iter().enumerate() {
        let along = 3.0 * (dx as f32 * ux + dy as f32 * uy);
        let settled = WEIGHTS[k] / 36.0
            * density
            * (1.0 + along + 0.5 * along * along - 1.5 * (ux * ux + uy * uy));
        to.store(k * cells + y * width + x, flows[k] + 1.7 * (settled - flows[k]));
    }
}

/// The upper triangle of the covariances of a table's columns.
#[kernel(block = [32, 8], float = FLOAT)]
pub fn covariance(table: &[f32], means: &[f32], out: Global<f32>, columns: usize) {
    let (j, i) = (global_id().x, global_id().y);
    if j >= columns || i > j {
        return;
    }
    let rows = table.chunks_exact(columns);
    let count = rows.len();
    let sum: f32 = rows.map(|row| (row[i] - means[i]) * (row[j] - means[j])).sum();
    out.store(i * columns + j, sum / (count - 1) as f32);
}

/// A matrix times a vector, with a subgroup for each row.
#[kernel(float = FLOAT)]
pub fn matvec(matrix: &[f32], vector: &[f32], out: Global<f32>, n: usize) {
    let row = block_index() * subgroup::count() + subgroup::id();
    if row >= n {
        return;
    }
    let mut sum = 0.0;
    for column in (subgroup::lane()..n).step_by(subgroup::size()) {
        sum += matrix[row * n + column] * vector[column];
    }
    let sum = subgroup::sum(sum);
    if subgroup::lane() == 0 {
        out.store(row, sum);
    }
}

/// Carries a particle round in a vortex whose axis leans towards it.
#[kernel(float = FLOAT)]
pub fn vortex(steps: usize, #[item] from: &[f32; 3], #[item] to: &mut [f32; 3]) {
    let mut place = Vec3::from_array(*from);
    for _ in 0..steps {
        let axis = (Vec3::Z + 0.25 * place).normalize();
        place = Quat::from_axis_angle(axis, 0.5 / (1.0 + place.length_squared())) * place;
    }
    *to = place.to_array();
}

/// One level of a breadth-first search, in which each node looks for a neighbour in the frontier.
#[kernel]
pub fn search(starts: &[u32], edges: &[u32], levels: &[u32], level: u32, #[item] next: &mut u32) {
    let node = global_index();
    *next = levels[node];
    if *next > level {
        let neighbours = &edges[starts[node] as usize..starts[node + 1] as usize];
        if neighbours.iter().any(|&other| levels[other as usize] == level) {
            *next = level + 1;
        }
    }
}

/// The distance over the globe to the nearest station. Places are latitudes and longitudes in radians.
#[kernel(float = FLOAT)]
pub fn haversine(stations: &[[f32; 2]], #[item] place: &[f32; 2], #[item] distance: &mut f32) {
    let [latitude, longitude] = *place;
    let kilometres = |station: &[f32; 2]| {
        let (up, across) =
            ((0.5 * (station[0] - latitude)).sin(), (0.5 * (station[1] - longitude)).sin());
        12742.0 * (up * up + latitude.cos() * station[0].cos() * across * across).sqrt().asin()
    };
    *distance = stations.iter().map(kilometres).fold(f32::INFINITY, f32::min);
}
