//! Builds and runs programs in a copy of `test-projects/fuzz`.

use crate::program::Program;
use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::{fs, process::Command};

const FILES: [&str; 9] = [
    "Cargo.lock",
    "Cargo.toml",
    "programs/Cargo.toml",
    "programs/src/cooperation.rs",
    "programs/src/lib.rs",
    "programs/src/support.rs",
    "runner/Cargo.toml",
    "runner/src/main.rs",
    "runner/src/machine.rs",
];

pub struct Project {
    folder: PathBuf,
    targets: Vec<String>,
    backends: Vec<String>,
    /// The seconds that one program may take to build, and to run.
    time_limit: u64,
}

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this crate lies in the checkout")
}

/// Gives what `command` prints, or if it fails its complaint.
fn attempt(command: &mut Command) -> Result<Result<String, String>> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let [printed, complaint] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok(if output.status.success() {
        Ok(printed)
    } else {
        Err(format!("{}: {complaint}", output.status))
    })
}

/// Writes `added`, and makes them and `kept` the programs of the project in `folder`.
fn write_programs(folder: &Path, kept: &[&str], added: &[Program]) -> Result<()> {
    let sources = folder.join("programs/src");
    for program in added {
        fs::write(sources.join(&program.name).with_extension("rs"), program.source())?;
    }
    let names = kept.iter().copied().chain(added.iter().map(|program| &*program.name));
    let lines: String = names.map(|name| format!("            {name}\n")).collect();
    let list = format!(
        "/// Calls the macro `$each` with the name of every program.\n#[macro_export]\n\
         macro_rules! with_all_programs {{\n    ($each:ident) => {{\n        $each! {{\n\
         {lines}        }}\n    }};\n}}\n"
    );
    Ok(fs::write(sources.join("list.rs"), list)?)
}

/// Adds `program` to the checkout's regression tests, and gives its file.
pub fn keep_as_regression(program: &Program) -> Result<PathBuf> {
    let folder = checkout().join("test-projects/fuzz");
    let list = fs::read_to_string(folder.join("programs/src/list.rs"))?;
    let is_other = |word: &&str| word.starts_with("seed_") && *word != program.name;
    let kept: Vec<_> = list.split_whitespace().filter(is_other).collect();
    write_programs(&folder, &kept, std::slice::from_ref(program))?;
    let file = folder.join(format!("programs/src/{}.rs", program.name));
    ensure!(
        Command::new("rustfmt").arg("--edition=2024").arg(&file).status()?.success(),
        "rustfmt failed"
    );
    Ok(file)
}

impl Project {
    pub fn new(targets: Vec<String>, backends: Vec<String>, time_limit: u64) -> Result<Self> {
        // As deep as the original, so that its relative paths hold.
        let folder = checkout().join("target/fuzz");
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        for file in FILES {
            fs::create_dir_all(folder.join(file).parent().expect("it is in the folder"))?;
            fs::copy(checkout().join("test-projects/fuzz").join(file), folder.join(file))?;
        }
        // Cargo tells members apart by their paths in a workspace, so these need their own version.
        let manifest = fs::read_to_string(folder.join("Cargo.toml"))?;
        fs::write(folder.join("Cargo.toml"), manifest.replace("\"0.0.0\"", "\"0.0.1\""))?;
        Ok(Self { folder, targets, backends, time_limit })
    }

    fn runner(&self) -> PathBuf {
        checkout().join("target/projects/debug/runner")
    }

    fn cargo(&self, arguments: &[&str]) -> Command {
        // The first build has the dependencies to compile too.
        let mut cargo = Command::new("timeout");
        cargo
            .arg((3 * self.time_limit).to_string())
            .arg("cargo")
            .args(arguments)
            .arg("--quiet")
            .current_dir(&self.folder);
        cargo
            .env("CARGO_TARGET_DIR", checkout().join("target/projects"))
            .env("CARGO_INCREMENTAL", "0");
        cargo
    }

    /// What is wrong with each of `programs`, if anything.
    pub fn faults(&self, programs: &[Program]) -> Result<Vec<Option<String>>> {
        if programs.is_empty() {
            return Ok(Vec::new());
        }
        let report = match (self.build(programs)?, programs.len()) {
            (Ok(()), _) => self.run()?,
            (Err(complaint), 1) => return Ok(vec![Some(complaint)]),
            // A failed build does not say whose fault it is.
            (Err(_), count) => {
                let (first, second) = programs.split_at(count / 2);
                return Ok([self.faults(first)?, self.faults(second)?].concat());
            }
        };
        let fault = |program: &Program| {
            let prefix = format!("{} ", program.name);
            let verdicts =
                Vec::from_iter(report.lines().filter_map(|line| line.strip_prefix(&prefix)));
            ensure!(verdicts.len() == self.backends.len(), "the runner left a program out");
            let complaint = verdicts.into_iter().find(|&verdict| verdict != "ok");
            Ok(self.invalid_module(program)?.or(complaint.map(String::from)))
        };
        programs.par_iter().map(fault).collect()
    }

    pub fn export(&self, programs: &[Program], file: &Path) -> Result<()> {
        self.build(programs)?.map_err(anyhow::Error::msg)?;
        attempt(Command::new("strip").arg(self.runner()).arg("-o").arg(file))?
            .map(drop)
            .map_err(anyhow::Error::msg)
    }

    fn build(&self, programs: &[Program]) -> Result<Result<(), String>> {
        write_programs(&self.folder, &[], programs)?;
        let mut build = self.cargo(&["dcompute", "build"]);
        build.args(self.targets.iter().map(|target| format!("--target={target}")));
        if let Err(complaint) = attempt(&mut build)? {
            ensure!(!complaint.contains("the device code did not compile"), "{complaint}");
            return Ok(Err(complaint));
        }
        attempt(&mut self.cargo(&["build", "--package=runner"]))?.map_err(anyhow::Error::msg)?;
        Ok(Ok(()))
    }

    /// Gives a line for each program and back end.
    fn run(&self) -> Result<String> {
        let run = |backend: &String| {
            let mut runner = Command::new(self.runner());
            attempt(runner.arg(backend).arg(self.time_limit.to_string()))?
                .map_err(anyhow::Error::msg)
        };
        self.backends.iter().map(run).collect()
    }

    fn invalid_module(&self, program: &Program) -> Result<Option<String>> {
        let prefix = format!("programs.{}.", program.name);
        for entry in fs::read_dir(self.folder.join("gpu/modules"))? {
            let (path, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
            let validator: &[_] = match name
                .to_str()
                .and_then(|name| name.strip_prefix(&prefix))
                .map(|end| end.trim_start_matches("specialized."))
            {
                Some("sm_75.ptx") => &["ptxas", "-arch=sm_75", "-O0", "-o", "/dev/null"],
                Some("vulkan1.2.spv") => &["spirv-val", "--target-env", "vulkan1.2"],
                Some("opencl2.1.spv") => {
                    &[concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/validate-opencl")]
                }
                _ => continue,
            };
            if let Err(complaint) =
                attempt(Command::new(validator[0]).args(&validator[1..]).arg(path))?
            {
                return Ok(Some(complaint));
            }
        }
        Ok(None)
    }
}
