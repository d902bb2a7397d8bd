//! `bench gpu` times nine jobs on CUDA and Vulkan beside CUB, which needs nvcc. `bench cpu` times them on the CPU
//! back end beside rayon. A second argument is the logarithm of the number of elements, which is 28 by default.

mod with_rayon;

use gpu::runtime::{Backend, Device};
use plans::timed::{Body, Entry, PaddedEntry};
use rayon::prelude::*;
use std::{env, fs, process::Command, time::Instant};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const JOBS: [&str; 9] = [
    "Sum of `u32`",
    "Filter, map and `reduce` over a struct",
    "Scan of `u32`",
    "Compaction of half",
    "Scan of `f32`",
    "Sort of `u32`",
    "Sort of `u64` keys with `u32` values, in 12 bytes",
    "Half as many of those, in 16 bytes",
    "Histogram of bytes",
];

/// Random data. Each job takes as much of it as it needs.
struct Inputs {
    count: usize,
    words: Vec<u32>,
    floats: Vec<f32>,
    bodies: Vec<Body>,
}

const MASSES: [f32; 16] = [2.0; 16];

impl Inputs {
    fn new(count: usize) -> Self {
        let word = |index: usize| fastrand::Rng::with_seed(index as u64).u32(..);
        let words: Vec<_> = (0..3 * count).into_par_iter().map(word).collect();
        let floats: Vec<_> =
            words[..count].par_iter().map(|&word| word as f32 / u32::MAX as f32).collect();
        let bodies = floats
            .par_iter()
            .zip(&words)
            .map(|(&speed, word)| Body { speed, kind: word % 16 })
            .collect();
        Self { count, words, floats, bodies }
    }
}

/// The median seconds of one job, in batches that each end with `wait`.
fn time(
    rounds: usize,
    batch: usize,
    mut job: impl FnMut() -> Result<()>,
    wait: impl Fn() -> Result<()>,
) -> Result<f64> {
    let round = |_| {
        let start = Instant::now();
        (0..batch).try_for_each(|_| job()).and_then(|()| wait())?;
        Ok(start.elapsed().as_secs_f64() / batch as f64)
    };
    let mut times = (0..rounds).map(round).collect::<Result<Vec<_>>>()?;
    Ok(*times.select_nth_unstable_by(rounds / 2, f64::total_cmp).1)
}

/// The seconds and the bytes of scratch memory of each job. Outputs are allocated beforehand, as CUB's are.
fn ours(
    backend: Backend,
    Inputs { count, words, floats, bodies }: &Inputs,
) -> Result<Vec<(f64, usize)>> {
    let (device, count, mut results) = (Device::new(backend)?, *count, Vec::new());
    let (plans, all_words, floats) =
        (gpu::Plans::load(&device)?, device.upload(words)?, device.upload(floats)?);
    let (mut out, mut counts) = (device.zeros::<u32>(3 * count)?, device.zeros(256)?);
    let mut measure = |batch, job: &mut dyn FnMut() -> gpu::runtime::Result<()>| -> Result<()> {
        job().and_then(|()| device.synchronize()).and_then(|()| device.trim_memory())?;
        job().and_then(|()| device.synchronize())?;
        let (scratch, (rounds, batch)) =
            (device.memory_usage().idle, if backend == Backend::Cpu { (3, 1) } else { (7, batch) });
        results.push((time(rounds, batch, || Ok(job()?), || Ok(device.synchronize()?))?, scratch));
        Ok(())
    };
    let (odd, input) =
        (words[..count].par_iter().filter(|&word| word % 2 == 1).count(), all_words.slice(..count));
    let (on_host, bodies, masses) = (bodies, device.upload(bodies)?, device.upload(&MASSES)?);
    measure(20, &mut || plans.sum_into(&input, &mut out.slice_mut(..1)))?;
    assert_eq!(out.slice(..1).to_vec()?, [with_rayon::sum(&words[..count])]);
    measure(20, &mut || plans.energy_into(&bodies, &masses, 0.5, &mut out.slice_mut(..2).cast()?))?;
    assert_eq!(out.slice(1..2).to_vec()?, [with_rayon::energy(on_host).count]);
    measure(20, &mut || plans.offsets_into(&input, &mut out.slice_mut(..count)))?;
    assert_eq!(out.slice(count - 1..count).to_vec()?, [with_rayon::sum(&words[..count - 1])]);
    measure(20, &mut || plans.odd_words_into(&input, &mut out.slice_mut(..odd)))?;
    measure(20, &mut || {
        plans.running_sums_f32_into(&floats.slice(..count), &mut out.slice_mut(..count).cast()?)
    })?;
    measure(2, &mut || plans.sorted_words_into(&input, &mut out.slice_mut(..count)))?;
    let sample = count / 4..count / 4 + count / 64;
    assert!(out.slice(sample.clone()).to_vec()?.is_sorted());
    measure(1, &mut || plans.sorted_entries_into(&all_words.cast()?, &mut out.cast_mut()?))?;
    assert!(out.cast::<Entry>()?.slice(sample.clone()).to_vec()?.is_sorted_by_key(Entry::key));
    // All would take 4 GiB, which is more than NVIDIA's Vulkan allows a buffer.
    let (padded, mut sorted) =
        (all_words.slice(..2 * count).cast()?, out.slice_mut(..2 * count).cast::<PaddedEntry>()?);
    measure(1, &mut || plans.sorted_padded_entries_into(&padded, &mut sorted))?;
    assert!(sorted.slice(sample).to_vec()?.is_sorted_by_key(|entry| entry.key));
    measure(20, &mut || plans.shades_into(&all_words.cast()?.slice(..count), &mut counts))?;
    assert_eq!(counts.to_vec()?, with_rayon::shades(&bytemuck::cast_slice(words)[..count]));
    println!("{backend}: {}", device.name());
    Ok(results)
}

fn cub(count: usize) -> Result<Vec<(f64, usize)>> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("cub.cu"), include_str!("cub.cu"))?;
    let status =
        Command::new("nvcc").args(["-O3", "-arch=native", "cub.cu"]).current_dir(&folder).status();
    status.ok().filter(|it| it.success()).ok_or("nvcc is missing, or has failed")?;
    let output = Command::new(folder.path().join("a.out")).arg(count.to_string()).output()?;
    output.status.success().then_some(()).ok_or_else(|| String::from_utf8_lossy(&output.stderr))?;
    let parse = |line: &str| {
        let (seconds, bytes) = line.split_once(' ').ok_or("a figure is missing")?;
        Ok((seconds.parse()?, bytes.parse()?))
    };
    String::from_utf8(output.stdout)?.lines().map(parse).collect()
}

fn main() -> Result<()> {
    let inputs = Inputs::new(1 << env::args().nth(2).map_or(Ok(28), |bits| bits.parse())?);
    let milliseconds = |seconds: f64| format!("{:.3} ms", 1e3 * seconds);
    match env::args().nth(1).as_deref() {
        Some("gpu") => {
            let all = [
                cub(inputs.count)?,
                ours(Backend::Cuda, &inputs)?,
                ours(Backend::Vulkan, &inputs)?,
            ];
            println!(
                "| Job | CUB | CUDA | Vulkan | CUB's scratch | Ours |\n|{}",
                " --- |".repeat(6)
            );
            for (index, job) in JOBS.iter().enumerate() {
                let [cub, cuda, vulkan] = all.each_ref().map(|it| it[index]);
                let ([theirs, own], [cuda, vulkan]) =
                    ([cub, cuda].map(|it| it.1 >> 10), [cuda, vulkan].map(|it| it.0 / cub.0));
                println!(
                    "| {job} | {} | {cuda:.2} | {vulkan:.2} | {theirs} KiB | {own} KiB |",
                    milliseconds(cub.0)
                );
            }
        }
        Some("cpu") => {
            let (rayon, ours) = (with_rayon::time_all(&inputs)?, ours(Backend::Cpu, &inputs)?);
            println!(
                "| Job | rayon on {} threads | Ours over that |\n|{}",
                rayon::current_num_threads(),
                " --- |".repeat(3)
            );
            for ((job, theirs), (ours, _)) in JOBS.iter().zip(rayon).zip(ours) {
                println!("| {job} | {} | {:.2} |", milliseconds(theirs), ours / theirs);
            }
        }
        _ => return Err("usage: bench gpu|cpu [BITS]".into()),
    }
    Ok(())
}
