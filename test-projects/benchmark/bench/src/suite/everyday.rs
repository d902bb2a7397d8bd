//! The workloads of `fields::everyday`.

use super::{Entry, between, floats, random};
use crate::workload::{Likeness, Workload, workload};
use fields::everyday::Node;

pub const ALL: &[Entry] = entries! {
    sin_cos(1 << 22, 100),
    power(1 << 22, 100),
    black_scholes(1 << 24, 100),
    softplus64(1 << 22, 100),
    noise(1 << 23, 100),
    layernorm_gelu(16_384, 2),
    block_scan(1 << 25, 512),
    stencil(256, 6),
    convolve_u8(8192, 36),
    bitonic(1 << 24, 1024),
    bvh(2048, 32),
    lennard_jones(1 << 19, 100),
};

fn sin_cos(n: usize) -> Workload {
    workload!(Fields::sin_cos([n], [256];
        count size = n, int terms = 16, input x = between(n, -3.0, 3.0), output y = n))
}

fn power(n: usize) -> Workload {
    workload!(Fields::power([n], [256];
        count size = n, int terms = 16, input x = between(n, 0.1, 2.0), output y = n))
}

fn black_scholes(n: usize) -> Workload {
    workload!(Fields::black_scholes([n], [256];
        count size = n, float rate = 0.02, float vol = 0.3, input spot = between(n, 5.0, 30.0),
        input strike = between(n, 1.0, 100.0), input years = between(n, 0.25, 10.0),
        output call = n, output put = n))
}

fn softplus64(n: usize) -> Workload {
    let doubles = Vec::from_iter((0..n).map(|_| 4.0 * fastrand::f64() - 2.0));
    workload!(Fields::softplus64([n], [256];
        count size = n, int steps = 16, input x = bytemuck::pod_collect_to_vec(&doubles), output y = 2 * n))
    .alike(Likeness::Doubles)
}

fn noise(n: usize) -> Workload {
    workload!(Fields::noise([n], [256]; count size = n, int octaves = 32, input x = floats(n), output y = n))
}

fn layernorm_gelu(rows: usize) -> Workload {
    const WIDTH: usize = 2048;
    workload!(Fields::layernorm_gelu([256 * rows], [256];
        input x = floats(rows * WIDTH), input gain = floats(WIDTH), input bias = floats(WIDTH),
        output y = rows * WIDTH, int width = WIDTH))
}

fn block_scan(n: usize) -> Workload {
    workload!(Fields::block_scan([n], [256]; input from = random(n, |it| it.u32(..)), output to = n)).exact()
}

fn stencil(side: usize) -> Workload {
    let cells = 2 * side.pow(3);
    workload!(Fields::stencil([2 * side, side, side], [32, 4, 2];
        input from = floats(cells), output to = cells, int nx = 2 * side, int ny = side, int nz = side))
}

fn convolve_u8(side: usize) -> Workload {
    let words = side * side / 4;
    workload!(Fields::convolve_u8([side, side], [32, 8];
        input image = random(words, |it| it.u32(..)), output out = words, int width = side, int height = side))
    .exact()
}

fn bitonic(n: usize) -> Workload {
    workload!(Fields::bitonic([n / 2], [512]; input from = random(n, |it| it.u32(..)), output to = n)).exact()
}

/// Adds a tree that halves its box along each axis in turn, with a small box in each leaf. Gives its root.
fn grow(nodes: &mut Vec<Node>, mut low: [f32; 3], mut high: [f32; 3], depth: u32) -> u32 {
    let (root, axis) = (nodes.len(), depth as usize % 3);
    if depth == 0 {
        for (low, high) in low.iter_mut().zip(&mut high) {
            let side = *high - *low;
            *low += 0.8 * side * fastrand::f32();
            *high = *low + 0.2 * side;
        }
    }
    nodes.push(Node { low, left: 0, high, right: 0 });
    if depth > 0 {
        let (mut middle_low, mut middle_high) = (low, high);
        middle_low[axis] = low[axis].midpoint(high[axis]);
        middle_high[axis] = middle_low[axis];
        nodes[root].left = grow(nodes, low, middle_high, depth - 1);
        nodes[root].right = grow(nodes, middle_low, high, depth - 1);
    }
    root as u32
}

fn bvh(pixels: usize) -> Workload {
    let mut tree = Vec::new();
    grow(&mut tree, [0.0; 3], [1.0; 3], 2 * pixels.ilog2() - 4);
    workload!(Fields::bvh([pixels, pixels], [16, 8];
        input nodes = bytemuck::pod_collect_to_vec(&tree), output depth = pixels * pixels, int side = pixels))
    .alike(Likeness::MostFloats)
}

fn lennard_jones(n: usize) -> Workload {
    let near = |index: usize| ((index + fastrand::usize(..512)) % n) as u32;
    workload!(Fields::lennard_jones([n], [256];
        count size = n, input places = between(4 * n, 0.0, 3.0),
        input neighbours = (0..64 * n).map(near).collect(), int each = 64, float cutoff2 = 6.25,
        output force = 4 * n))
    .alike(Likeness::MostFloats)
}
