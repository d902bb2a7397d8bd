//! `cargo dcompute build`.

use crate::front_end::{self, Toolchain};
use crate::host_crate::{Part, sources};
use crate::workspace::{DeviceCrate, Workspace};
use crate::{cli::Options, modules::Compiler, shell, shell::Shell};
use anyhow::{Context, Result, bail};
use std::collections::BTreeMap;
use std::time::{Instant, SystemTime};

/// LLVM recurses over long chains of values.
const WORKER_STACK_SIZE: usize = 256 << 20;

pub fn run(workspace: &Workspace, options: &Options, shell: Shell) -> Result<()> {
    let (clock, mut parts) = (Instant::now(), BTreeMap::new());
    let is_named = |each: &DeviceCrate, spec: &String| {
        *spec == *each.package.name
            || *spec == format!("{}@{}", each.package.name, each.package.version)
    };
    if let Some(unknown) = options
        .package
        .iter()
        .find(|spec| !workspace.device_crates.iter().any(|each| is_named(each, spec)))
    {
        let names: Vec<_> =
            workspace.device_crates.iter().map(|each| each.package.name.as_str()).collect();
        bail!(
            "`{unknown}` is not a device crate of this workspace\nhelp: its device crates are `{}`",
            names.join("`, `")
        );
    }
    let mut by_toolchain = BTreeMap::<_, Vec<_>>::new();
    for each in &workspace.device_crates {
        let is_selected =
            options.package.is_empty() || options.package.iter().any(|spec| is_named(each, spec));
        // The host crate needs every device crate, so one that was never built is built regardless.
        match (!is_selected).then(|| workspace.host.existing_part(each)).flatten() {
            Some(part) => drop(parts.insert(&each.package.id, part)),
            None => by_toolchain.entry(each.config.toolchain.as_deref()).or_default().push(each),
        }
    }

    let workers = rayon::ThreadPoolBuilder::new().stack_size(WORKER_STACK_SIZE).build()?;
    let mut failures = Vec::new();
    for (toolchain, crates) in by_toolchain {
        let (toolchain, started) = (Toolchain::prepare(toolchain, shell)?, SystemTime::now());
        let rlibs = front_end::build(workspace, &crates, &toolchain, options, shell)?;
        let compiler = Compiler::new(workspace, &toolchain, &rlibs, shell);
        for each in crates {
            let index = rlibs.iter().position(|rlib| rlib.artifact.package_id == each.package.id);
            let index = index
                .with_context(|| format!("cargo built no library for `{}`", each.package.name))?;
            match workers.install(|| compiler.compile(each, index)) {
                Ok(mut files) => {
                    files.extend([sources::list(workspace, &rlibs[index], &rlibs, started)?]);
                    parts.insert(
                        &each.package.id,
                        Part { files, features: rlibs[index].artifact.features.clone() },
                    );
                }
                Err(error) => failures.push(error),
            }
        }
    }
    if let Some(last) = failures.pop() {
        failures.iter().for_each(shell::error);
        return Err(last);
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
    Ok(())
}
