//! The twelve classic workloads, which also have twins in GLSL and references on the host.

use super::{Entry, floats, random};
use crate::workload::{Expected, Workload, workload};
use sha2::{Digest, Sha256};

pub const SGEMM_SIDE: usize = 4096;
pub const REDUCED_COUNT: usize = 1 << 26;

pub const ALL: &[Entry] = entries! {
    saxpy(1 << 26, 300),
    naive_matmul(4096, 37),
    tiled_matmul(4096, 48),
    blur(8192, 37),
    nbody(1 << 17, 300),
    reduce(REDUCED_COUNT, 70_001),
    histogram(1 << 26, 70_001),
    transpose(8192, 64),
    sgemm(SGEMM_SIDE, 128),
    softmax(4096, 300),
    spmv(1 << 21, 300),
    sha256(1 << 20, 256),
};

/// Each thread of the two kernels that loop over the grid takes about this many values.
const VALUES_PER_THREAD: usize = 64;
const BLOCKS_PER_MESSAGE: usize = 4;
/// Padding takes at least 9 bytes.
const MESSAGE_BYTES: usize = 64 * BLOCKS_PER_MESSAGE - 9;

fn saxpy(n: usize) -> Workload {
    workload!(Twins::saxpy([n, 1], [256, 1]; input a = floats(n), input b = floats(n), output c = n, int size = n))
        .expecting(|it, index| Expected::Sum(vec![2.0 * it.float(0, index), it.float(1, index)]))
}

fn product(it: &Workload, index: usize) -> Expected {
    let (n, x, y) = (it.size(), index % it.size(), index / it.size());
    Expected::Sum((0..n).map(|k| it.float(0, y * n + k) * it.float(1, k * n + x)).collect())
}

fn naive_matmul(n: usize) -> Workload {
    workload!(Twins::naive_matmul([n, n], [16, 16];
        input a = floats(n * n), input b = floats(n * n), output c = n * n, int side = n))
    .expecting(product)
}

fn tiled_matmul(n: usize) -> Workload {
    workload!(Twins::tiled_matmul([n, n], [16, 16];
        input a = floats(n * n), input b = floats(n * n), output c = n * n, int side = n))
    .expecting(product)
}

fn sgemm(n: usize) -> Workload {
    workload!(Twins::sgemm([n / 8; 2], [16, 16];
        input a = floats(n * n), input b = floats(n * n), output c = n * n, int side = n))
    .expecting(product)
}

fn blur(n: usize) -> Workload {
    workload!(Twins::blur([n, n], [16, 16];
        input image = floats(n * n), input weights = floats(25), output out = n * n, int side = n))
    .expecting(|it, index| {
        let (n, x, y) = (it.size(), index % it.size(), index / it.size());
        let near = |centre: usize, tap: usize| (centre + tap).saturating_sub(2).min(n - 1);
        let pixel = |tap: usize| it.float(0, near(y, tap / 5) * n + near(x, tap % 5));
        Expected::Sum((0..25).map(|tap| pixel(tap) * it.float(1, tap)).collect())
    })
}

fn nbody(n: usize) -> Workload {
    workload!(Twins::nbody([n, 1], [256, 1]; input bodies = floats(4 * n), output out = n, count size = n))
    .expecting(|it, index| {
        let of = |body: usize, field: usize| it.float(0, 4 * body + field);
        let pull = |other| {
            let gap = [0, 1, 2].map(|axis| of(other, axis) - of(index, axis));
            let square = gap.iter().map(|d| d * d).sum::<f64>() + 0.01;
            gap.map(|d| d * of(other, 3) / (square * square.sqrt()))
        };
        Expected::Sum((0..it.size()).flat_map(pull).collect())
    })
}

fn reduce(n: usize) -> Workload {
    let blocks = n / VALUES_PER_THREAD / 256;
    workload!(Twins::reduce([256 * blocks, 1], [256, 1]; input values = floats(n), output sums = blocks, int size = n))
    .expecting(|it, block| {
        let starts = (256 * block..it.size()).step_by(it.threads[0]);
        let indices = starts.flat_map(|start| start..it.size().min(start + 256));
        Expected::Sum(indices.map(|index| it.float(0, index)).collect())
    })
}

fn histogram(n: usize) -> Workload {
    workload!(Twins::histogram([n / VALUES_PER_THREAD, 1], [256, 1];
        input values = random(n, |random| random.u32(..)), output counts = 256, int size = n))
    .expecting(|it, bin| {
        Expected::Word(it.input(0).iter().map(|value| u32::from(value % 256 == bin as u32)).sum())
    })
    .exact()
}

fn transpose(n: usize) -> Workload {
    workload!(Twins::transpose([n, n / 4], [32, 8]; input from = floats(n * n), output to = n * n, int side = n))
    .expecting(|it, index| Expected::Word(it.input(0)[index % it.size() * it.size() + index / it.size()]))
    .exact()
}

fn softmax(n: usize) -> Workload {
    let rows = n * n / 1024;
    workload!(Twins::softmax([256 * rows, 1], [256, 1];
        input logits = random(rows * n, |random| (16.0 * random.f32() - 8.0).to_bits()),
        output out = rows * n, int width = n))
    .expecting(|it, index| {
        let (row, power) = (index - index % it.size(), |index| it.float(0, index).exp());
        Expected::Sum(vec![power(index) / (row..row + it.size()).map(power).sum::<f64>()])
    })
}

fn spmv(n: usize) -> Workload {
    let [row_starts, neighbours] = super::mesh(n);
    let weights = floats(neighbours.len());
    workload!(Twins::spmv([n, 1], [256, 1];
        input starts = row_starts, input columns = neighbours, input values = weights,
        input x = floats(n), output y = n, int rows = n))
    .expecting(|it, row| {
        let elements = it.input(0)[row] as usize..it.input(0)[row + 1] as usize;
        let term = |at| it.float(2, at) * it.float(3, it.input(1)[at] as usize);
        Expected::Sum(elements.map(term).collect())
    })
}

/// `count` is a multiple of 256.
fn sha256(count: usize) -> Workload {
    const WORDS: usize = 16 * BLOCKS_PER_MESSAGE;
    let mut words = random(count * WORDS, |random| random.u32(..));
    for [.., last, high, low] in words.as_chunks_mut::<WORDS>().0 {
        (*last, *high, *low) = (*last & !0xff | 0x80, 0, 8 * MESSAGE_BYTES as u32);
    }
    workload!(Twins::sha256([count, 1], [256, 1];
        input messages = words, output digests = 8 * count, int blocks = BLOCKS_PER_MESSAGE))
    .expecting(|it, index| {
        let words = it.input(0)[index / 8 * WORDS..][..WORDS].iter();
        let bytes = Vec::from_iter(words.flat_map(|word| word.to_be_bytes()));
        let digest = Sha256::digest(&bytes[..MESSAGE_BYTES]);
        Expected::Word(u32::from_be_bytes(digest.as_chunks().0[index % 8]))
    })
    .exact()
}
