//! `cargo dcompute test`.

mod archive;
mod kernel_tests;

use super::{build, for_devices, for_host};
use crate::cli::{HostProfile, Options, Testing};
use crate::project::Project;
use crate::shell::{self, Shell};
use crate::workspace::{Workspace, cargo};
use anyhow::{Context, Result, ensure};
use dcompute_manifest::target::Target;
use dcompute_runtime::testing::{SANITIZE, TIME_LIMIT};
use dcompute_runtime::{Backend, Device, Error};
use kernel_tests::KernelTests;
use std::{collections::BTreeSet, process::Command};

/// The first argument when cargo runs a test program through this one, for the time limit.
pub const SUPERVISE: &str = "__supervise";

/// Tells `#[dcompute::test]` which tests were found, so that it can refuse any other.
const FOUND_TESTS: &str = "DCOMPUTE_FOUND_TESTS";

/// The sanitizer is part of the runtime, and sees every access.
const FAST_SANITIZER: &str = "--config=profile.test.package.dcompute-runtime.opt-level=2";

pub fn run(
    options: &Options,
    profile: &HostProfile,
    testing: &Testing,
    shell: Shell,
) -> Result<()> {
    let project = Project::open(options, shell)?;
    let device_options = for_devices(options);
    let build::Compiled { mut tested, checks } = build::run(&project, &device_options, shell)?;
    tested.retain(|each| each.is_selected(options));
    let kernel_tests = KernelTests::generate(
        &project,
        &tested,
        options.package.is_empty(),
        &device_options,
        shell,
    )?;
    let mut arguments = for_host(&project.workspace, options, profile, &checks);
    arguments.extend(options.package.is_empty().then(|| "--workspace".into()));
    let unbuilt = unbuilt_backends(&project.workspace);
    // A test may itself build this workspace.
    drop(project);
    let ordinary = || {
        let mut cargo = cargo("test", options, shell);
        cargo.args(&arguments).env(FOUND_TESTS, &kernel_tests.found);
        cargo
    };
    if let Some(file) = &testing.archive {
        return archive::write(file, &kernel_tests, ordinary(), &unbuilt, shell);
    }

    let Devices { present, skipped } = Devices::find(testing, &unbuilt)?;
    let mut failed = BTreeSet::new();
    let mut run_on_each = |what: &str, command: &dyn Fn() -> Command| -> Result<()> {
        for (backend, device) in &present {
            shell.status("Testing", format_args!("{what}on {backend} ({device})"));
            let mut command = command();
            command.args(testing.sanitize.then_some(FAST_SANITIZER));
            command.arg("--").args(&testing.filter).args(&testing.arguments);
            command
                .env("DCOMPUTE_BACKEND", backend.to_string())
                .env(TIME_LIMIT, testing.timeout.to_string());
            command.envs(testing.sanitize.then_some((SANITIZE, "1")));
            if !command.status().context("cannot run cargo")?.success() {
                failed.insert(backend.to_string());
            }
        }
        Ok(())
    };
    if !kernel_tests.found.is_empty() {
        run_on_each("kernels ", &|| kernel_tests.cargo())?;
    }
    let runner = runner()?;
    run_on_each("", &|| {
        let mut cargo = ordinary();
        cargo.args(["--no-fail-fast", &runner]);
        cargo
    })?;

    for (backend, reason) in skipped {
        shell::warning(format_args!("skipped {backend}: {reason}"));
    }
    let names = present.iter().map(|(backend, _)| backend.to_string());
    let (failed, passed): (Vec<_>, Vec<_>) = names.partition(|name| failed.contains(name));
    if !passed.is_empty() {
        shell.status("Passed", format_args!("on {}", passed.join(", ")));
    }
    ensure!(failed.is_empty(), "tests failed on {}", failed.join(", "));
    Ok(())
}

/// The argument that makes cargo run test programs through [`SUPERVISE`].
fn runner() -> Result<String> {
    let tool = std::env::current_exe()?;
    let tool = tool.to_str().context("cargo needs the path of cargo-dcompute to be UTF-8")?;
    Ok(format!(
        "--config=target.'cfg(all())'.runner={}",
        toml_edit::Array::from_iter([tool, SUPERVISE])
    ))
}

const UNBUILT: &str = "no device crate has a target for it";

/// Those for which the host crate holds no module.
fn unbuilt_backends(workspace: &Workspace) -> Vec<Backend> {
    let targets = workspace.device_crates.iter().flat_map(|each| &each.config.targets);
    let built = Vec::from_iter(targets.map(|target| match target {
        Target::Nvptx { .. } => Backend::Cuda,
        Target::Vulkan { .. } => Backend::Vulkan,
        Target::OpenCl { .. } => Backend::OpenCl,
    }));
    let all = Backend::ALL.iter().copied();
    all.filter(|each| *each != Backend::Cpu && !built.contains(each)).collect()
}

#[derive(Default)]
struct Devices {
    /// With the device's name.
    present: Vec<(Backend, String)>,
    /// With the reason.
    skipped: Vec<(Backend, String)>,
}

impl Devices {
    /// Those that are asked for, which must be present, or else all that are and have modules.
    fn find(testing: &Testing, unbuilt: &[Backend]) -> Result<Self> {
        let mut required =
            if testing.sanitize { vec![Backend::Cpu] } else { testing.backend.clone() };
        let forced = std::env::var("DCOMPUTE_BACKEND").ok();
        if let Some(name) = forced.filter(|name| required.is_empty() && !name.is_empty()) {
            required.push(name.parse()?);
        }
        let mut devices = Self::default();
        for &backend in
            Backend::ALL.iter().filter(|each| required.is_empty() || required.contains(each))
        {
            if required.is_empty() && unbuilt.contains(&backend) {
                devices.skipped.push((backend, UNBUILT.into()));
                continue;
            }
            match Device::new(backend) {
                Ok(device) => devices.present.push((backend, device.name().to_owned())),
                Err(Error::Unavailable { reason, .. }) if required.is_empty() => {
                    devices.skipped.push((backend, reason))
                }
                Err(error) => return Err(error.into()),
            }
        }
        Ok(devices)
    }
}
