//! A differential fuzzer. Run it through `scripts/fuzz`.

mod generate;
mod program;
mod project;
mod reduce;

use anyhow::{Result, ensure};
use clap::Parser;
use project::Project;
use std::{fs, path::PathBuf};

const BATCH: usize = 100;
const TARGETS: [&str; 3] = ["nvptx64", "spirv-vulkan", "spirv-opencl"];

/// Runs random Rust programs natively and on devices, and reduces each that differs to a test
#[derive(Parser)]
#[command(bin_name = "scripts/fuzz")]
struct Options {
    /// The seed of the first program
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// How many programs to run
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// Where to run them; repeatable
    #[arg(long, default_value = "vulkan", value_parser = ["cuda", "vulkan", "opencl"])]
    backend: Vec<String>,
    /// What to compile them for and validate; repeatable
    #[arg(long, default_values = TARGETS, value_parser = TARGETS)]
    target: Vec<String>,
    /// The seconds after which one program's build or run counts as a hang
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    time_limit: u64,
    /// Run nothing, but keep each batch as a program that needs no Rust. It takes a back end and a time limit
    #[arg(long, value_name = "FOLDER")]
    export: Option<PathBuf>,
    /// Report failures as they are
    #[arg(long)]
    no_reduce: bool,
}

fn main() -> Result<()> {
    let Options { first, count, backend, target, time_limit, export, no_reduce } = Options::parse();
    let (project, mut failures) = (Project::new(target, backend, time_limit)?, 0);
    for start in (first..first + count).step_by(BATCH) {
        let programs: Vec<_> = (start..first + count).take(BATCH).map(generate::program).collect();
        let done = start - first + programs.len() as u64;
        if let Some(folder) = &export {
            fs::create_dir_all(folder)?;
            project.export(&programs, &folder.join(format!("runner-{start}")))?;
            println!("{done} of {count} programs exported");
            continue;
        }
        let faults = project.faults(&programs)?;
        for (program, fault) in programs.into_iter().zip(faults) {
            let Some(fault) = fault else { continue };
            failures += 1;
            println!("{} failed: {fault}", program.name);
            if !no_reduce {
                let failing = |trials: &[_]| {
                    Ok(project.faults(trials)?.iter().map(Option::is_some).collect())
                };
                let file = project::keep_as_regression(&reduce::reduce(program, failing)?)?;
                println!("reduced it to {}", file.display());
            }
        }
        println!("{done} of {count} programs run, {failures} failed");
    }
    ensure!(failures == 0, "{failures} programs failed");
    Ok(())
}
