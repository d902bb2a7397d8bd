//! The workloads of `fields::signals`.

use super::{Entry, between, random};
use crate::workload::{Workload, workload};

pub const ALL: &[Entry] = entries! {
    motion(4096, 40),
    align(1 << 18, 50),
    galaxy_pairs(1 << 18, 256),
    euler_flux(1 << 22, 100),
    rotary(1 << 24, 5000),
    cross_entropy(4096, 2),
};

fn motion(side: usize) -> Workload {
    let (frame_of_bytes, tiles) = (|| random(side * side / 4, |it| it.u32(..)), side / 8 - 1);
    workload!(Fields::motion([tiles, tiles], [32, 4];
        input frame = frame_of_bytes(), input last = frame_of_bytes(), output least = tiles * tiles, int width = side))
    .exact()
}

fn align(reads: usize) -> Workload {
    let bases = |count| random(count, |it| it.u32(..4));
    workload!(Fields::align([reads], [256];
        count size = reads, count length = 200, input gene = bases(200), input read = bases(16 * reads),
        output score = reads))
    .exact()
}

fn galaxy_pairs(n: usize) -> Workload {
    let places = |count: usize| random(3 * count, |it| it.i32(-1000..1000) as u32);
    workload!(Fields::galaxy_pairs([n], [256];
        count length = 200, count edge_count = 21, input own = places(n), input others = places(200),
        input edges = (-10..=10).map(|step: i32| (100_000 * step) as u32).collect(), output counts = n / 8))
    .exact()
}

fn euler_flux(n: usize) -> Workload {
    let near =
        |face: usize| fastrand::usize((face / 4).saturating_sub(500)..n.min(face / 4 + 500)) as u32;
    workload!(Fields::euler_flux([n], [256];
        count size = n, input cells = between(5 * n, 1.0, 2.0), input neighbours = (0..4 * n).map(near).collect(),
        input normals = between(12 * n, -1.0, 1.0), output flux = 2 * n))
}

fn rotary(n: usize) -> Workload {
    workload!(Fields::rotary([n], [256];
        count size = n, int heads = 12, int pairs = 48, input from = between(2 * n, -1.0, 1.0), output to = 2 * n))
}

fn cross_entropy(rows: usize) -> Workload {
    workload!(Fields::cross_entropy([256 * rows], [256];
        input logits = between(10_000 * rows, -5.0, 5.0), input labels = random(rows, |it| it.u32(..10_000)),
        output losses = rows, int classes = 10_000))
}
