//! Times tile kernels on CUDA and Vulkan beside cuBLAS and Triton. It needs a `python3` with PyTorch and Triton.
//!
//! `bench DIVISOR BACKEND...` divides each size, and takes those back ends, which tries the program without a GPU.

use gpu::runtime::{Backend, Buffer, Device};
use products::bf16;
use std::{env, process::Command, time::Instant};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const ROUNDS: usize = 7;
const BATCH_SECONDS: f64 = 0.015;
/// How many elements of each result are checked on the host.
const SAMPLES: usize = 50;
const HEAD_WIDTH: usize = 128;

#[derive(Clone, Copy)]
enum Job {
    /// The rows, the columns and the depth.
    Product([usize; 3], Tiles),
    /// The heads, and the length of each.
    Attention([usize; 2]),
}

#[derive(Clone, Copy, PartialEq)]
enum Tiles {
    Wide,
    Tuned,
}

fn jobs(divisor: usize) -> Vec<Job> {
    let product =
        |sizes: [usize; 3], tiles| Job::Product(sizes.map(|it| it.div_ceil(divisor)), tiles);
    let squares = [4096, 8192].map(|side| product([side; 3], Tiles::Wide));
    // The rows of the last are not aligned.
    let others =
        [[1000; 3], [4095, 4104, 2056], [16, 8192, 8192], [8192, 64, 4096], [2047, 2049, 1025]];
    let attention = Job::Attention([32, 4096].map(|it: usize| it.div_ceil(divisor)));
    squares
        .into_iter()
        .chain(others.map(|it| product(it, Tiles::Tuned)))
        .chain([attention])
        .collect()
}

/// The median seconds of `launch`. `baselines.py` times its jobs likewise.
fn time(device: &Device, mut launch: impl FnMut() -> gpu::runtime::Result<()>) -> Result<f64> {
    let mut batch = |count: usize| -> Result<f64> {
        let start = Instant::now();
        (0..count).try_for_each(|_| launch()).and_then(|()| device.synchronize())?;
        Ok(start.elapsed().as_secs_f64() / count as f64)
    };
    let count = (BATCH_SECONDS / batch(1).and_then(|_| batch(3))?).ceil() as usize;
    let mut times = (0..ROUNDS).map(|_| batch(count)).collect::<Result<Vec<_>>>()?;
    Ok(*times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1)
}

/// Random numbers from -1 to 1. Tensor cores draw less power on simpler data, and then run faster.
fn random(device: &Device, count: usize) -> Result<(Vec<f32>, Buffer<bf16>)> {
    let values = Vec::from_iter((0..count).map(|_| bf16::from_f32(2.0 * fastrand::f32() - 1.0)));
    Ok((values.iter().map(|it| it.to_f32()).collect(), device.upload(&values)?))
}

fn check(found: &[f32], tolerance: f32, expected: impl Fn(usize) -> f32) -> Result<()> {
    for index in (0..SAMPLES).map(|_| fastrand::usize(..found.len())) {
        let (found, expected) = (found[index], expected(index));
        if !(0.0..=tolerance).contains(&(found - expected).abs()) {
            return Err(format!("element {index} is {found}, and should be {expected}").into());
        }
    }
    Ok(())
}

fn time_product(device: &Device, [m, n, k]: [usize; 3], tiles: Tiles) -> Result<f64> {
    let (kernels, mut c) = (gpu::Products::load(device)?, device.zeros(m * n)?);
    let ((a, left), (b, right)) = (random(device, m * k)?, random(device, k * n)?);
    let (left, right) = (left.matrix(m, k)?, right.matrix(k, n)?);
    let seconds = time(device, || match tiles {
        Tiles::Wide => kernels.layer_wide(left, right, c.matrix_mut(m, n)?),
        Tiles::Tuned => kernels.layer(left, right, c.matrix_mut(m, n)?),
    })?;
    let sum =
        |index: usize| (0..k).map(|j| a[index / n * k + j] * b[j * n + index % n]).sum::<f32>();
    check(&c.to_vec()?, 0.05, |index| sum(index).max(0.0))?;
    Ok(seconds)
}

fn time_attention(device: &Device, [heads, length]: [usize; 2]) -> Result<f64> {
    let (count, scale) = (heads * length * HEAD_WIDTH, (HEAD_WIDTH as f32).sqrt().recip());
    let (kernels, mut out) = (gpu::Products::load(device)?, device.zeros(count)?);
    let inputs = [random(device, count)?, random(device, count)?, random(device, count)?];
    let matrices = |index: usize| inputs[index].1.matrices(heads, length, HEAD_WIDTH);
    let seconds = time(device, || {
        let out = out.matrices_mut(heads, length, HEAD_WIDTH)?;
        kernels.attention(matrices(0)?, matrices(1)?, matrices(2)?, scale, out)
    })?;
    let [q, k, v] = inputs.each_ref().map(|it| it.0.as_chunks::<HEAD_WIDTH>().0);
    check(&Vec::from_iter(out.to_vec()?.into_iter().map(bf16::to_f32)), 0.005, |index| {
        let (row, column) = (index / HEAD_WIDTH, index % HEAD_WIDTH);
        let score = |key: usize| q[row].iter().zip(&k[key]).map(|(a, b)| a * b).sum::<f32>();
        let weights = (row / length * length..=row).map(|key| (key, (scale * score(key)).exp()));
        weights.clone().map(|(key, weight)| weight * v[key][column]).sum::<f32>()
            / weights.map(|(_, weight)| weight).sum::<f32>()
    })?;
    Ok(seconds)
}

/// The seconds that cuBLAS or Triton takes.
fn time_baselines(jobs: &[Job]) -> Result<Vec<f64>> {
    let argument = |job: &Job| match job {
        Job::Product(sizes, _) => format!("{sizes:?}"),
        Job::Attention(sizes) => format!("{sizes:?}"),
    };
    // Triton reads a kernel's source from its file.
    let script = env::temp_dir().join(format!("dcompute-baselines-{}.py", std::process::id()));
    std::io::Write::write_all(
        &mut std::fs::File::create_new(&script)?,
        include_bytes!("baselines.py"),
    )?;
    let output = Command::new("python3").arg(&script).args(jobs.iter().map(argument)).output();
    std::fs::remove_file(script)?;
    let output = output.map_err(|error| format!("cannot run python3: {error}"))?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    String::from_utf8(output.stdout)?.lines().map(|line| Ok(line.parse()?)).collect()
}

fn main() -> Result<()> {
    let divisor = env::args().nth(1).map_or(Ok(1), |number| number.parse())?;
    let mut backends =
        env::args().skip(2).map(|name| Ok(name.parse()?)).collect::<Result<Vec<_>>>()?;
    if backends.is_empty() {
        backends = vec![Backend::Cuda, Backend::Vulkan];
    }
    let jobs = jobs(divisor);
    let baselines = time_baselines(&jobs)?;
    for backend in backends {
        let (device, mut tuned) = (Device::new(backend)?, Vec::new());
        println!("\n{} on {backend}\n", device.name());
        println!("| Job | Baseline | Our speed over that |\n| --- | --- | --- |");
        for (&job, baseline) in jobs.iter().zip(&baselines) {
            let (name, seconds) = match job {
                Job::Product(sizes @ [m, n, k], tiles) => {
                    let seconds = time_product(&device, sizes, tiles)?;
                    tuned.extend((tiles == Tiles::Tuned).then_some(baseline / seconds));
                    (format!("{m} × {n} × {k}, beside cuBLAS"), seconds)
                }
                Job::Attention(sizes @ [heads, length]) => (
                    format!("Attention of {heads} × {length}, beside Triton"),
                    time_attention(&device, sizes)?,
                ),
            };
            println!("| {name} | {:.3} ms | {:.0}% |", 1e3 * baseline, 100.0 * baseline / seconds);
        }
        let mean = tuned.iter().product::<f64>().powf(1.0 / tuned.len() as f64);
        println!("| The tuned products: geometric mean | | {:.0}% |", 100.0 * mean);
    }
    Ok(())
}
