//! The workloads of `fields::media`.

use super::{Entry, floats, random};
use crate::workload::{Workload, workload};

pub const ALL: &[Entry] = entries! {
    asian_option(1 << 20, 50),
    cosine_transform(8192, 32),
    bilateral(2048, 20),
    overlap(1 << 20, 50),
    embedding_bag(1 << 16, 3),
    butterflies(1 << 26, 2048),
};

fn asian_option(paths: usize) -> Workload {
    workload!(Fields::asian_option([paths], [256];
        count size = paths, int steps = 50, float volatility = 0.3,
        input seed = random(paths, |it| it.u32(1..)), output payoff = paths))
}

fn cosine_transform(side: usize) -> Workload {
    workload!(Fields::cosine_transform([side, side], [32, 8];
        input image = floats(side * side), output coefficients = side * side, int width = side))
}

fn bilateral(side: usize) -> Workload {
    workload!(Fields::bilateral([side, side], [32, 8];
        input image = floats(side * side), output smooth = side * side,
        int width = side, int height = side, int radius = 3))
}

fn overlap(anchors: usize) -> Workload {
    let rectangle = |_| {
        let [left, top, width, height] = [(); 4].map(|_| 0.01 + fastrand::f32());
        [left, top, left + 0.3 * width, top + 0.3 * height].map(f32::to_bits)
    };
    let rectangles = |count: usize| (0..count).flat_map(rectangle).collect();
    workload!(Fields::overlap([anchors], [256];
        count size = anchors, count length = 100, input objects = rectangles(100),
        input anchor = rectangles(anchors), output best = anchors))
}

fn embedding_bag(bags: usize) -> Workload {
    let (rows, n) = (4 * bags, 96 * bags);
    workload!(Fields::embedding_bag([n], [256];
        count threads = n, input table = floats(96 * rows), input ids = random(20 * bags, |it| it.u32(..rows as u32)),
        int columns = 96, int size = 20, output mean = n))
}

fn butterflies(n: usize) -> Workload {
    let residues = |count| random(count, |it| it.u32(..998_244_353));
    workload!(Fields::butterflies([n / 2], [256];
        count size = n, input from = residues(n), input roots = residues(512), output to = n, int half = 512))
    .exact()
}
