//! The twelve workloads.

use crate::contender::Contender;
use crate::workload::{Expected, Workload};
use sha2::{Digest, Sha256};

pub const SGEMM_SIDE: usize = 4096;
pub const REDUCED_COUNT: usize = 1 << 26;

/// What makes a workload, the size that it is timed at, and a small size for the test.
pub type Entry = (&'static str, fn(usize) -> Workload, usize, usize);

macro_rules! suite {
    ($($name:ident($timed:expr, $tested:expr),)*) => {
        pub const ALL: [Entry; 12] = [$((stringify!($name), $name, $timed, $tested)),*];
    };
}

suite! {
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
}

/// Each thread of the two kernels that loop over the grid takes about this many values.
const VALUES_PER_THREAD: usize = 64;
const BLOCKS_PER_MESSAGE: usize = 4;
/// Padding takes at least 9 bytes.
const MESSAGE_BYTES: usize = 64 * BLOCKS_PER_MESSAGE - 9;

fn random(count: usize, word: impl Fn(&mut fastrand::Rng) -> u32) -> Vec<u32> {
    let mut random = fastrand::Rng::new();
    (0..count).map(|_| word(&mut random)).collect()
}

fn floats(count: usize) -> Vec<u32> {
    random(count, |random| random.f32().to_bits())
}

/// Launches the Rust kernel with the listed inputs, the output and `n`.
macro_rules! in_rust {
    ($kernel:ident($($input:ident = $index:literal),*)) => {
        |workload, device, twins| {
            $(let $input = workload.upload(device, $index)?;)*
            let (threads, n) = (workload.threads, workload.n);
            Contender::new(device, workload, move |out| twins.$kernel(threads, $(&$input,)* out, n as _))
        }
    };
}

fn saxpy(n: usize) -> Workload {
    Workload {
        name: "saxpy",
        n,
        threads: [n, 1],
        block: [256, 1],
        inputs: vec![floats(n), floats(n)],
        output_length: n,
        expected: |it, index| Expected::Sum(vec![2.0 * it.float(0, index), it.float(1, index)]),
        in_rust: in_rust!(saxpy(a = 0, b = 1)),
    }
}

fn naive_matmul(n: usize) -> Workload {
    Workload {
        name: "naive_matmul",
        n,
        threads: [n, n],
        block: [16, 16],
        inputs: vec![floats(n * n), floats(n * n)],
        output_length: n * n,
        expected: |it, index| {
            let (n, x, y) = (it.n, index % it.n, index / it.n);
            Expected::Sum((0..n).map(|k| it.float(0, y * n + k) * it.float(1, k * n + x)).collect())
        },
        in_rust: in_rust!(naive_matmul(a = 0, b = 1)),
    }
}

fn tiled_matmul(n: usize) -> Workload {
    Workload {
        name: "tiled_matmul",
        in_rust: in_rust!(tiled_matmul(a = 0, b = 1)),
        ..naive_matmul(n)
    }
}

fn sgemm(n: usize) -> Workload {
    Workload {
        name: "sgemm",
        threads: [n / 8; 2],
        in_rust: in_rust!(sgemm(a = 0, b = 1)),
        ..naive_matmul(n)
    }
}

fn blur(n: usize) -> Workload {
    Workload {
        name: "blur",
        n,
        threads: [n, n],
        block: [16, 16],
        inputs: vec![floats(n * n), floats(25)],
        output_length: n * n,
        expected: |it, index| {
            let (n, x, y) = (it.n, index % it.n, index / it.n);
            let near = |centre: usize, tap: usize| (centre + tap).saturating_sub(2).min(n - 1);
            let pixel = |tap: usize| it.float(0, near(y, tap / 5) * n + near(x, tap % 5));
            Expected::Sum((0..25).map(|tap| pixel(tap) * it.float(1, tap)).collect())
        },
        in_rust: in_rust!(blur(image = 0, weights = 1)),
    }
}

fn nbody(n: usize) -> Workload {
    Workload {
        name: "nbody",
        n,
        threads: [n, 1],
        block: [256, 1],
        inputs: vec![floats(4 * n)],
        output_length: n,
        expected: |it, index| {
            let of = |body: usize, field: usize| it.float(0, 4 * body + field);
            let pull = |other| {
                let gap = [0, 1, 2].map(|axis| of(other, axis) - of(index, axis));
                let square = gap.iter().map(|d| d * d).sum::<f64>() + 0.01;
                gap.map(|d| d * of(other, 3) / (square * square.sqrt()))
            };
            Expected::Sum((0..it.n).flat_map(pull).collect())
        },
        in_rust: |workload, device, twins| {
            let (bodies, threads) = (workload.upload(device, 0)?, workload.threads);
            Contender::new(device, workload, move |out| twins.nbody(threads, &bodies, out))
        },
    }
}

fn reduce(n: usize) -> Workload {
    let blocks = n / VALUES_PER_THREAD / 256;
    Workload {
        name: "reduce",
        n,
        threads: [256 * blocks, 1],
        block: [256, 1],
        inputs: vec![floats(n)],
        output_length: blocks,
        expected: |it, block| {
            let starts = (256 * block..it.n).step_by(it.threads[0]);
            let indices = starts.flat_map(|start| start..it.n.min(start + 256));
            Expected::Sum(indices.map(|index| it.float(0, index)).collect())
        },
        in_rust: in_rust!(reduce(values = 0)),
    }
}

fn histogram(n: usize) -> Workload {
    Workload {
        name: "histogram",
        n,
        threads: [n / VALUES_PER_THREAD, 1],
        block: [256, 1],
        inputs: vec![random(n, |random| random.u32(..))],
        output_length: 256,
        expected: |it, bin| {
            Expected::Word(
                it.inputs[0].iter().map(|value| u32::from(value % 256 == bin as u32)).sum(),
            )
        },
        in_rust: in_rust!(histogram(values = 0)),
    }
}

fn transpose(n: usize) -> Workload {
    Workload {
        name: "transpose",
        n,
        threads: [n, n / 4],
        block: [32, 8],
        inputs: vec![floats(n * n)],
        output_length: n * n,
        expected: |it, index| Expected::Word(it.inputs[0][index % it.n * it.n + index / it.n]),
        in_rust: in_rust!(transpose(from = 0)),
    }
}

fn softmax(n: usize) -> Workload {
    let rows = n * n / 1024;
    Workload {
        name: "softmax",
        n,
        threads: [256 * rows, 1],
        block: [256, 1],
        inputs: vec![random(rows * n, |random| (16.0 * random.f32() - 8.0).to_bits())],
        output_length: rows * n,
        expected: |it, index| {
            let (row, power) = (index - index % it.n, |index| it.float(0, index).exp());
            Expected::Sum(vec![power(index) / (row..row + it.n).map(power).sum::<f64>()])
        },
        in_rust: in_rust!(softmax(logits = 0)),
    }
}

/// A row has up to 32 elements, which lie near the diagonal as in a mesh.
fn spmv(n: usize) -> Workload {
    let (mut random, mut starts, mut columns) = (fastrand::Rng::new(), vec![0], Vec::new());
    for row in 0..n {
        let near = row.saturating_sub(1024) as u32..n.min(row + 1024) as u32;
        columns.extend((0..random.usize(..=32)).map(|_| random.u32(near.clone())));
        starts.push(columns.len() as u32);
    }
    let values = floats(columns.len());
    Workload {
        name: "spmv",
        n,
        threads: [n, 1],
        block: [256, 1],
        inputs: vec![starts, columns, values, floats(n)],
        output_length: n,
        expected: |it, row| {
            let elements = it.inputs[0][row] as usize..it.inputs[0][row + 1] as usize;
            let term = |at| it.float(2, at) * it.float(3, it.inputs[1][at] as usize);
            Expected::Sum(elements.map(term).collect())
        },
        in_rust: in_rust!(spmv(starts = 0, columns = 1, values = 2, x = 3)),
    }
}

/// `messages` is a multiple of 256.
fn sha256(messages: usize) -> Workload {
    const WORDS: usize = 16 * BLOCKS_PER_MESSAGE;
    let mut words = random(messages * WORDS, |random| random.u32(..));
    for [.., last, high, low] in words.as_chunks_mut::<WORDS>().0 {
        (*last, *high, *low) = (*last & !0xff | 0x80, 0, 8 * MESSAGE_BYTES as u32);
    }
    Workload {
        name: "sha256",
        n: BLOCKS_PER_MESSAGE,
        threads: [messages, 1],
        block: [256, 1],
        inputs: vec![words],
        output_length: 8 * messages,
        expected: |it, index| {
            let words = it.inputs[0][index / 8 * WORDS..][..WORDS].iter();
            let bytes = Vec::from_iter(words.flat_map(|word| word.to_be_bytes()));
            let digest = Sha256::digest(&bytes[..MESSAGE_BYTES]);
            Expected::Word(u32::from_be_bytes(digest.as_chunks().0[index % 8]))
        },
        in_rust: in_rust!(sha256(messages = 0)),
    }
}

#[test]
fn every_twin_computes_the_reference() -> anyhow::Result<()> {
    use gpu::runtime::{Backend, Device};
    let device = Device::best()?;
    for (_, make, _, size) in ALL {
        let workload = make(size);
        let rust = (workload.in_rust)(&workload, &device, gpu::Twins::load(&device)?)?;
        workload.check(&rust.output, 5000)?;
        if device.backend() == Backend::Vulkan {
            workload.compare(&rust.output, &Contender::in_glsl(&device, &workload)?.output)?;
        }
    }
    Ok(())
}
