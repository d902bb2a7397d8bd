//! Times safe Rust kernels beside the same algorithms in CUDA C++ and GLSL.

mod bare_vulkan;
mod chart;
mod contender;
mod items;
mod launches;
mod nvcc;
mod runtime;
mod suite;
mod timing;
mod workload;

use anyhow::{Result, ensure};
use clap::Parser;
use contender::Contender;
use gpu::runtime::{Backend, Device};
use rayon::prelude::*;
use std::{fs, path::PathBuf};
use workload::Workload;

const SAMPLES: usize = 50;
const OTHER_PARTS: [&str; 5] = ["libraries", "bandwidth", "launches", "runtime", "cpu"];

/// Checks and times the kernels. All parts but `cpu` need nvcc, and an NVIDIA GPU with Vulkan
#[derive(Parser)]
struct Options {
    /// The kernels, groups of kernels and other parts to measure; the default is all
    #[arg(value_parser = Vec::from_iter(suite::names().chain(OTHER_PARTS)))]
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

/// The seconds of CUDA C++, our PTX, our SPIR-V and any GLSL, once their outputs are checked.
fn time(workload: &Workload, [cuda, vulkan]: [&Device; 2], ptx: &[u8]) -> Result<Vec<f64>> {
    let mut contenders = vec![
        Contender::in_cuda(cuda, workload, ptx)?,
        Contender::in_rust(cuda, workload)?,
        Contender::in_rust(vulkan, workload)?,
    ];
    contenders.extend(Contender::in_glsl(vulkan, workload)?);
    workload.check(&contenders[0].output, SAMPLES)?;
    for Contender { output, .. } in &contenders[1..] {
        workload.compare(output, &contenders[0].output)?;
    }
    timing::race_all(contenders.into_iter().map(|contender| contender.batch).collect())
}

fn print_summary(title: &str, rows: &[(&str, [f64; 2])]) {
    let column = |index: usize| rows.iter().map(move |(_, ratios)| ratios[index]);
    let means = [0, 1].map(|index| column(index).product::<f64>().powf(1.0 / rows.len() as f64));
    let worst = [0, 1].map(|index| column(index).fold(0.0, f64::max));
    for (name, [ptx, spirv]) in [("geometric mean", means), ("worst", worst)] {
        println!("| {title}: {name} | | {ptx:.3} | {spirv:.3} | |");
    }
}

fn kernels(options: &Options, devices: [&Device; 2], ptx: &[u8]) -> Result<()> {
    println!("float = {:?}; times over that of CUDA C++\n", twins::FLOAT);
    println!("| Kernel | CUDA C++ | PTX | SPIR-V | GLSL |\n|{}", " --- |".repeat(5));
    let (mut rows, mut groups, mut failures) = (Vec::new(), Vec::new(), Vec::new());
    for (group, entries) in suite::GROUPS {
        let first = rows.len();
        let wanted =
            entries.par_iter().filter(|entry| options.wants(entry.name) || options.wants(group));
        for workload in wanted.map(|entry| (entry.make)(entry.timed_size)).collect::<Vec<_>>() {
            let (name, times) = (workload.name, time(&workload, devices, ptx));
            let Ok(times) = times.map_err(|error| failures.push(error)) else { continue };
            let ratios @ [ptx, spirv] = [times[1] / times[0], times[2] / times[0]];
            let glsl = times.get(3).map_or(String::new(), |time| format!("{:.3}", time / times[0]));
            println!("| {name} | {:.3} ms | {ptx:.3} | {spirv:.3} | {glsl} |", 1e3 * times[0]);
            rows.push((name, ratios));
        }
        groups.extend((first < rows.len()).then_some((*group, first..rows.len())));
    }
    ensure!(failures.is_empty(), "{failures:?}");
    groups.into_iter().for_each(|(group, range)| print_summary(group, &rows[range]));
    print_summary("all", &rows);
    println!();
    Ok(options.chart.iter().try_for_each(|file| fs::write(file, chart::draw(&rows)))?)
}

fn on_the_gpu(options: &Options) -> Result<()> {
    let (cuda, vulkan) = (Device::new(Backend::Cuda)?, Device::new(Backend::Vulkan)?);
    ensure!(vulkan.name() == cuda.name(), "Vulkan does not reach {}", cuda.name());
    let (devices, ptx) = ([&cuda, &vulkan], nvcc::twins()?);
    println!("{}\n", cuda.name());
    if suite::names().any(|name| options.wants(name)) {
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
        let costs = [
            ("CUDA", launches::on_cuda(&cuda, &ptx)?),
            ("Vulkan", launches::on_vulkan(&vulkan)?),
            (
                "Vulkan, beside an empty shader",
                launches::on_vulkan_beside_an_empty_shader(&vulkan)?,
            ),
        ];
        for (name, times) in costs {
            let [raw, ours] = times.map(|time| 1e6 * time);
            println!("a launch on {name}: {ours:.2} µs, bare {raw:.2} µs, ratio {:.3}", ours / raw);
        }
    }
    if options.wants("runtime") {
        runtime::report(devices)?;
    }
    if options.wants("libraries") {
        let [product, sum] =
            nvcc::time_libraries(suite::classics::SGEMM_SIDE, suite::classics::REDUCED_COUNT)?;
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
