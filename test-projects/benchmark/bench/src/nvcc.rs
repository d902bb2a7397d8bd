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

/// The seconds that cuBLAS takes for a product of this side, and CUB to sum this many floats.
pub fn time_libraries(side: usize, count: usize) -> Result<[f64; 2]> {
    let folder = tempfile::tempdir()?;
    compile(folder.path(), include_str!("../cuda/libraries.cu"), &["-lcublas"])?;
    let mut program = Command::new(folder.path().join("output"));
    let output = program.args([side, count].map(|size| size.to_string())).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed = String::from_utf8(output.stdout)?;
    let (product, sum) = printed.trim().split_once('\n').context("a time is missing")?;
    Ok([product.parse()?, sum.parse()?])
}
