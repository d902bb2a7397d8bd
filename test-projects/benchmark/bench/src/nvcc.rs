//! What nvcc builds for the GPU at hand.

use anyhow::{Context, Result, ensure};
use std::{fs, path::Path, process::Command};

fn compile(folder: &Path, source: &str, options: &[&str]) -> Result<()> {
    fs::write(folder.join("source.cu"), source)?;
    let mut nvcc = Command::new("nvcc");
    nvcc.args(["-O3", "-arch=native", "source.cu", "-o", "output"]).args(options);
    let status = nvcc.current_dir(folder).status().context("cannot run nvcc")?;
    ensure!(status.success(), "nvcc failed");
    Ok(())
}

/// The PTX of all twins.
pub fn twins() -> Result<Vec<u8>> {
    let source = concat!(
        include_str!("../cuda/baselines.cu"),
        include_str!("../cuda/twins.cu"),
        include_str!("../cuda/common.cuh"),
        include_str!("../cuda/everyday.cu"),
        include_str!("../cuda/simulations.cu"),
        include_str!("../cuda/signals.cu"),
        include_str!("../cuda/media.cu"),
    );
    let options: &[_] =
        if twins::FLOAT == "fast" { &["-ptx", "--use_fast_math"] } else { &["-ptx"] };
    let folder = tempfile::tempdir()?;
    compile(folder.path(), source, options)?;
    Ok(fs::read(folder.path().join("output"))?)
}

/// Builds and runs a program that prints one time on each line.
fn times_of<const N: usize>(
    source: &str,
    options: &[&str],
    arguments: &[usize],
) -> Result<[f64; N]> {
    let folder = tempfile::tempdir()?;
    compile(folder.path(), source, options)?;
    let mut program = Command::new(folder.path().join("output"));
    let output = program.args(arguments.iter().map(usize::to_string)).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let times: Vec<f64> =
        String::from_utf8(output.stdout)?.lines().map(str::parse).collect::<Result<_, _>>()?;
    times.try_into().ok().context("a time is missing")
}

/// The seconds that cuBLAS takes for a product of this side, and CUB to sum this many floats.
pub fn time_libraries(side: usize, count: usize) -> Result<[f64; 2]> {
    times_of(include_str!("../cuda/libraries.cu"), &["-lcublas"], &[side, count])
}

/// The seconds of the jobs in `runtime.cu`, which says what the arguments are.
pub fn time_runtime(arguments: [usize; 3]) -> Result<[f64; 6]> {
    times_of(
        concat!(include_str!("../cuda/baselines.cu"), include_str!("../cuda/runtime.cu")),
        &[],
        &arguments,
    )
}
