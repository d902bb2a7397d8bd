//! Times safe Rust kernels beside the same algorithms in CUDA C++ and GLSL.

mod chart;
mod contender;
mod items;
mod launches;
mod nvcc;
mod suite;
mod timing;
mod workload;

use anyhow::{Result, ensure};
use clap::Parser;
use contender::Contender;
use gpu::runtime::{Backend, Device};
use std::{fs, path::PathBuf};
use workload::Workload;

const SAMPLES: usize = 50;
const OTHER_PARTS: [&str; 4] = ["libraries", "bandwidth", "launches", "cpu"];

/// Checks and times the kernels. All parts but `cpu` need nvcc, and an NVIDIA GPU with Vulkan
#[derive(Parser)]
struct Options {
    /// What to measure; the default is all
    #[arg(value_parser = [&suite::ALL.map(|(name, ..)| name)[..], &OTHER_PARTS].concat())]
    parts: Vec<String>,
    /// Draw the kernels' ratios into this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

impl Options {
    fn wants(&self, part: &str) -> bool {
        self.parts.is_empty() || self.parts.iter().any(|wanted| wanted == part)
    }
}

/// The seconds of CUDA C++, our PTX, GLSL and our SPIR-V, once their outputs are checked.
fn time(workload: &Workload, [cuda, vulkan]: [&Device; 2], ptx: &[u8]) -> Result<[f64; 4]> {
    let in_rust = |device| (workload.in_rust)(workload, device, gpu::Twins::load(device)?);
    let contenders = [
        Contender::in_cuda(cuda, workload, ptx)?,
        in_rust(cuda)?,
        Contender::in_glsl(vulkan, workload)?,
        in_rust(vulkan)?,
    ];
    workload.check(&contenders[0].output, SAMPLES)?;
    for Contender { output, .. } in &contenders[1..] {
        workload.compare(output, &contenders[0].output)?;
    }
    timing::race(contenders.map(|contender| contender.batch))
}

fn kernels(options: &Options, devices: [&Device; 2], ptx: &[u8]) -> Result<()> {
    println!("| Kernel | Size | CUDA C++ | PTX | Ratio | GLSL | SPIR-V | Ratio |");
    println!("|{}", " --- |".repeat(8));
    let mut rows = Vec::new();
    for (name, make, size, _) in suite::ALL.into_iter().filter(|(name, ..)| options.wants(name)) {
        let [cuda, ptx, glsl, spirv] = time(&make(size), devices, ptx)?.map(|time| 1e3 * time);
        let ratios @ [first, second] = [ptx / cuda, spirv / glsl];
        println!(
            "| {name} | {size} | {cuda:.3} ms | {ptx:.3} ms | {first:.3} | {glsl:.3} ms | {spirv:.3} ms | {second:.3} |"
        );
        rows.push((name, ratios));
    }
    let column = |index: usize| rows.iter().map(move |(_, ratios)| ratios[index]);
    let means = [0, 1].map(|index| column(index).product::<f64>().powf(1.0 / rows.len() as f64));
    let worst = [0, 1].map(|index| column(index).fold(0.0, f64::max));
    for (name, [first, second]) in [("Geometric mean", means), ("Worst", worst)] {
        println!("| {name} | | | | {first:.3} | | | {second:.3} |");
    }
    println!();
    Ok(options.chart.iter().try_for_each(|file| fs::write(file, chart::draw(&rows)))?)
}

fn on_the_gpu(options: &Options) -> Result<()> {
    let (cuda, vulkan) = (Device::new(Backend::Cuda)?, Device::new(Backend::Vulkan)?);
    ensure!(vulkan.name() == cuda.name(), "Vulkan does not reach {}", cuda.name());
    let (devices, ptx) = ([&cuda, &vulkan], nvcc::twins()?);
    println!("{}\n", cuda.name());
    if suite::ALL.iter().any(|(name, ..)| options.wants(name)) {
        kernels(options, devices, &ptx)?;
    }
    if options.wants("bandwidth") {
        let [copy, ptx, spirv] = items::bandwidths(devices)?;
        println!("copy: {:.0} GB/s", copy / 1e9);
        for (name, rate) in [("PTX", ptx), ("SPIR-V", spirv)] {
            println!("item_saxpy as {name}: {:.0} GB/s, {:.1}%", rate / 1e9, 100.0 * rate / copy);
        }
    }
    if options.wants("launches") {
        let costs =
            [("CUDA", launches::on_cuda(&cuda, &ptx)?), ("Vulkan", launches::on_vulkan(&vulkan)?)];
        for (name, times) in costs {
            let [raw, ours] = times.map(|time| 1e6 * time);
            println!("a launch on {name}: {ours:.2} µs, bare {raw:.2} µs, ratio {:.3}", ours / raw);
        }
    }
    if options.wants("libraries") {
        let [product, sum] = nvcc::time_libraries(suite::SGEMM_SIDE, suite::REDUCED_COUNT)?;
        println!("sgemm in cuBLAS: {:.3} ms\nreduce in CUB: {:.3} ms", 1e3 * product, 1e3 * sum);
    }
    Ok(())
}

fn main() -> Result<()> {
    let options = Options::parse();
    if options.parts != ["cpu"] {
        on_the_gpu(&options)?;
    }
    if options.wants("cpu") {
        for (name, times) in items::on_the_cpu()? {
            let ([rayon, ours], cores) =
                (times.map(|time| 1e3 * time), rayon::current_num_threads());
            println!(
                "{name} on {cores} cores: {ours:.3} ms, rayon {rayon:.3} ms, ratio {:.3}",
                ours / rayon
            );
        }
    }
    Ok(())
}
