//! Times safe Rust kernels beside the same algorithms in CUDA C++. It needs an NVIDIA GPU and nvcc.

mod baseline;
mod workload;

use anyhow::{Result, ensure};
use gpu::runtime::{Backend, Device};
use std::time::Instant;
use workload::{Contender, Kernel, Workload};

const ROUNDS: usize = 11;
const BATCH_SECONDS: f64 = 0.05;
const SAMPLES: usize = 200;

fn seconds_per_launch(contender: &mut dyn Contender, launches: usize) -> Result<f64> {
    let start = Instant::now();
    (0..launches).try_for_each(|_| contender.launch())?;
    contender.wait()?;
    Ok(start.elapsed().as_secs_f64() / launches as f64)
}

/// The median time of each. They take turns, so that a drifting clock touches all alike.
fn race(contenders: &mut [Box<dyn Contender>]) -> Result<Vec<f64>> {
    for contender in contenders.iter_mut() {
        seconds_per_launch(&mut **contender, 1)?;
    }
    let launches = (BATCH_SECONDS / seconds_per_launch(&mut *contenders[0], 3)?).ceil() as usize;
    let mut times = vec![Vec::new(); contenders.len()];
    for _ in 0..ROUNDS {
        for (contender, times) in contenders.iter_mut().zip(&mut times) {
            times.push(seconds_per_launch(&mut **contender, launches)?);
        }
    }
    let median = |mut times: Vec<f64>| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1;
    Ok(times.into_iter().map(median).collect())
}

/// Checks a sample of each output against the reference, and all of it against the baseline's.
fn check(workload: &Workload, contenders: &[Box<dyn Contender>]) -> Result<()> {
    let baseline = contenders[0].output()?;
    let largest = baseline.iter().fold(0.0, |largest, value| value.abs().max(largest));
    for contender in contenders {
        let output = contender.output()?;
        workload.check(&output, SAMPLES)?;
        let is_close = |(ours, theirs): (&f32, &f32)| (ours - theirs).abs() <= 1e-4 * largest;
        let name = workload.kernel.name();
        ensure!(output.iter().zip(&baseline).all(is_close), "{name} differs from its baseline");
    }
    Ok(())
}

fn main() -> Result<()> {
    let mut devices = vec![Device::new(Backend::Cuda)?];
    match Device::new(Backend::Vulkan) {
        Ok(vulkan) if vulkan.name() == devices[0].name() => devices.push(vulkan),
        _ => eprintln!("note: Vulkan does not reach this GPU, so SPIR-V is not timed"),
    }
    let baselines = baseline::Baselines::compile()?;
    println!("{}\n", devices[0].name());
    println!("| Kernel | n | nvcc | PTX | SPIR-V |\n| --- | --- | --- | --- | --- |");
    for (kernel, n) in Kernel::TIMED {
        let workload = Workload::new(kernel, n);
        let mut contenders: Vec<Box<dyn Contender>> = vec![Box::new(baselines.prepare(&workload)?)];
        for device in &devices {
            contenders.push(Box::new(workload.in_rust(device)?));
        }
        let times = race(&mut contenders)?;
        check(&workload, &contenders)?;
        print!("| {} | {n} | {:.3} ms |", kernel.name(), 1e3 * times[0]);
        times[1..].iter().for_each(|time| print!(" {:.3} |", time / times[0]));
        println!();
    }
    Ok(())
}
