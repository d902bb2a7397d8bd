//! `cargo dcompute build`.

use crate::front_end::{self, Toolchain};
use crate::host_crate::{Part, sources};
use crate::modules::{Compiler, Goal, TEST_LIST};
use crate::workspace::{DeviceCrate, Workspace};
use crate::{cli::Options, shell, shell::Shell};
use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::time::{Instant, SystemTime};

/// LLVM recurses over long chains of values.
const WORKER_STACK_SIZE: usize = 256 << 20;

/// One device crate, compiled.
pub struct Built<'a> {
    pub device_crate: &'a DeviceCrate,
    pub part: Part,
    /// The paths of its `#[dcompute::test]`s, one on each line.
    pub tests: String,
}

/// Writes the host crate, and gives the crates that were compiled for it and that have kernel tests.
pub fn run<'a>(
    workspace: &'a Workspace,
    options: &Options,
    shell: Shell,
) -> Result<Vec<&'a DeviceCrate>> {
    let (clock, mut parts) = (Instant::now(), BTreeMap::new());
    if let Some(unknown) = options
        .package
        .iter()
        .find(|spec| !workspace.device_crates.iter().any(|each| each.is_named(spec)))
    {
        let names: Vec<_> =
            workspace.device_crates.iter().map(|each| each.package.name.as_str()).collect();
        bail!(
            "`{unknown}` is not a device crate of this workspace\nhelp: its device crates are `{}`",
            names.join("`, `")
        );
    }
    let (mut wanted, mut tested) = (Vec::new(), Vec::new());
    for each in &workspace.device_crates {
        let is_selected = each.is_selected(options);
        // The host crate needs every device crate, so one that was never built is built regardless.
        match (!is_selected).then(|| workspace.host.existing_part(each)).flatten() {
            Some(part) => drop(parts.insert(&each.package.id, part)),
            None => wanted.push(each),
        }
    }
    let goal = if options.debug { Goal::DebugKernels } else { Goal::Kernels };
    for Built { device_crate, part, tests } in compile(workspace, &wanted, goal, options, shell)? {
        parts.insert(&device_crate.package.id, part);
        tested.extend((!tests.is_empty()).then_some(device_crate));
    }

    let parts = workspace
        .device_crates
        .iter()
        .filter_map(|each| Some((each, parts.remove(&each.package.id)?)));
    let state = if workspace.host.write(parts.collect())? { "written" } else { "unchanged" };
    let host =
        workspace.host.directory.strip_prefix(&workspace.root).unwrap_or(&workspace.host.directory);
    shell.status(
        "Finished",
        format_args!("host crate `{host}` ({state}) in {:.2}s", clock.elapsed().as_secs_f64()),
    );
    Ok(tested)
}

/// Compiles all of `crates`, even if one fails, so that one run shows every error.
pub fn compile<'a>(
    workspace: &Workspace,
    crates: &[&'a DeviceCrate],
    goal: Goal,
    options: &Options,
    shell: Shell,
) -> Result<Vec<Built<'a>>> {
    let options = &Options { debug: goal != Goal::Kernels, ..options.clone() };
    let mut by_toolchain = BTreeMap::<_, Vec<_>>::new();
    for &each in crates {
        by_toolchain.entry(each.config.toolchain.as_deref()).or_default().push(each);
    }
    let workers = rayon::ThreadPoolBuilder::new().stack_size(WORKER_STACK_SIZE);
    // Zero means one for each core.
    let workers = workers.num_threads(options.jobs.unwrap_or(0)).build()?;
    let _lock = workspace.lock_build_directory(shell)?;
    let (mut built, mut failures) = (Vec::new(), Vec::new());
    for (toolchain, crates) in by_toolchain {
        let (toolchain, started) = (Toolchain::prepare(toolchain, shell)?, SystemTime::now());
        let rlibs = front_end::build(workspace, &crates, &toolchain, options, shell)?;
        let compiler = Compiler::new(workspace, &toolchain, &rlibs, goal, shell);
        let build = |&each: &&'a DeviceCrate| {
            let index = rlibs.iter().position(|rlib| rlib.artifact.package_id == each.package.id);
            let index = index
                .with_context(|| format!("cargo built no library for `{}`", each.package.name))?;
            let mut files = compiler.compile(each, index)?;
            let tests = String::from_utf8(files.remove(TEST_LIST).unwrap_or_default())?;
            files.extend([sources::list(workspace, &rlibs[index], &rlibs, started)?]);
            let part = Part { files, features: rlibs[index].artifact.features.clone() };
            Ok(Built { device_crate: each, part, tests })
        };
        for outcome in workers.install(|| crates.par_iter().map(build).collect::<Vec<_>>()) {
            match outcome {
                Ok(each) => built.push(each),
                Err(error) => failures.push(error),
            }
        }
    }
    let Some(last) = failures.pop() else { return Ok(built) };
    failures.iter().for_each(shell::error);
    Err(last)
}
