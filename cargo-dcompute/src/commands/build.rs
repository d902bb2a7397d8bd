//! `cargo dcompute build` and `check`.

use super::checks::Checks;
use crate::front_end::{self, Rlib, Toolchain};
use crate::host_crate::{Part, pins, sources};
use crate::modules::{Compiler, Goal, TEST_LIST};
use crate::shell::{self, Shell, capture, counted};
use crate::vendor::{self, Upgrade};
use crate::workspace::{DeviceCrate, Workspace, cargo};
use crate::{cli::Options, messages, project::Project};
use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use std::time::Instant;
use std::{collections::BTreeMap, fmt::Display};

/// LLVM recurses over long chains of values.
const WORKER_STACK_SIZE: usize = 256 << 20;

const MOST_FILES_NAMED: usize = 5;

/// One device crate, compiled.
pub struct Built<'a> {
    pub device_crate: &'a DeviceCrate,
    pub part: Part,
    /// The paths of its `#[dcompute::test]`s, one on each line.
    pub tests: String,
    pub checks: Checks,
}

/// What the host crate is to hold.
struct Contents<'a> {
    parts: Vec<(&'a DeviceCrate, Part)>,
    compiled: Compiled<'a>,
}

/// What the commands that go on to run kernels need to know of a build.
#[derive(Default)]
pub struct Compiled<'a> {
    /// The crates that were compiled, and that have kernel tests.
    pub tested: Vec<&'a DeviceCrate>,
    pub checks: Checks,
}

/// Writes the host crate.
pub fn run<'a>(project: &'a Project, options: &Options, shell: Shell) -> Result<Compiled<'a>> {
    let Project { workspace, host } = project;
    let clock = Instant::now();
    let root = workspace.root.as_std_path();
    let upgrade = Upgrade::is_due(root)?.then(|| Upgrade::begin(root)).transpose()?;
    // Modules of another release cannot be kept, whichever packages are asked for.
    let package = if upgrade.is_some() { Vec::new() } else { options.package.clone() };
    ensure_known_packages(workspace, options)?;
    sources::touch_backdated(host);
    let Contents { parts, compiled } =
        contents(project, &Options { package, ..options.clone() }, shell)?;
    let changed = host.write(parts)?;
    if changed.iter().any(|file| file == "Cargo.toml") {
        // A new dependency of the host crate belongs in the lock file that is committed with it.
        capture(cargo("tree", options, shell).args(["--depth=0", "--package", &host.name]))?;
    }
    if let Some(upgrade) = upgrade {
        let host = project.host_folder();
        shell.status("Upgraded", format_args!("{}, and `{host}` with it", upgrade.finish()));
    }
    if shell.json {
        workspace.device_crates.iter().try_for_each(|it| messages::kernels(host, it))?;
        messages::host_crate(host, &changed);
    }
    let state = if changed.is_empty() { "unchanged" } else { "written" };
    finished(format_args!("host crate `{}` ({state})", project.host_folder()), clock, shell);
    Ok(compiled)
}

/// Fails if [`run`] would change the host crate.
pub fn compare(project: &Project, options: &Options, shell: Shell) -> Result<()> {
    let Project { workspace, host } = project;
    let (clock, folder) = (Instant::now(), project.host_folder());
    ensure_upgraded(workspace)?;
    let changed = host.compare(contents(project, options, shell)?.parts)?;
    if shell.json {
        messages::host_crate(host, &changed);
    }
    ensure!(
        changed.is_empty(),
        "the host crate `{folder}` is out of date\nnote: {} would change: `{}`{}\n\
         help: run `cargo dcompute build`, and commit the result",
        counted(changed.len(), "file"),
        changed[..changed.len().min(MOST_FILES_NAMED)].join("`, `"),
        if changed.len() > MOST_FILES_NAMED { ", ..." } else { "" },
    );
    finished(format_args!("host crate `{folder}` (up to date)"), clock, shell);
    Ok(())
}

/// Reports every error that [`run`] would. Only the final code shows some of them, so it compiles the
/// kernels too, and leaves them in the cache for the next build.
pub fn check(project: &Project, options: &Options, shell: Shell) -> Result<()> {
    let clock = Instant::now();
    let crates = selected(&project.workspace, options)?;
    compile_as("Checking", project, &crates, Goal::of(options), options, shell)?;
    finished(format_args!("checking {}", counted(crates.len(), "device crate")), clock, shell);
    Ok(())
}

fn finished(what: impl Display, clock: Instant, shell: Shell) {
    shell.status("Finished", format_args!("{what} in {:.2}s", clock.elapsed().as_secs_f64()));
}

/// For the commands that write no host crate, and so cannot upgrade the project.
pub fn ensure_upgraded(workspace: &Workspace) -> Result<()> {
    ensure!(
        !Upgrade::is_due(workspace.root.as_ref())?,
        "`{}` is out of date: it is missing, or from another release of cargo-dcompute\n\
         help: run `cargo dcompute build`, which upgrades the project, and commit the result",
        vendor::FOLDER
    );
    Ok(())
}

fn ensure_known_packages(workspace: &Workspace, options: &Options) -> Result<()> {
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
    Ok(())
}

pub fn selected<'a>(workspace: &'a Workspace, options: &Options) -> Result<Vec<&'a DeviceCrate>> {
    ensure_upgraded(workspace)?;
    ensure_known_packages(workspace, options)?;
    Ok(workspace.device_crates.iter().filter(|each| each.is_selected(options)).collect())
}

/// Each group takes one run of cargo.
pub fn by_toolchain<'a>(
    crates: &[&'a DeviceCrate],
) -> BTreeMap<Option<&'a str>, Vec<&'a DeviceCrate>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for &each in crates {
        groups.entry(each.config.toolchain.as_deref()).or_default().push(each);
    }
    groups
}

/// The threads that compile kernels.
pub fn workers(options: &Options) -> Result<rayon::ThreadPool> {
    let workers = rayon::ThreadPoolBuilder::new().stack_size(WORKER_STACK_SIZE);
    // Zero means one for each core.
    Ok(workers.num_threads(options.jobs.unwrap_or(0)).build()?)
}

pub fn library_index(rlibs: &[Rlib], DeviceCrate { package, .. }: &DeviceCrate) -> Result<usize> {
    let index = rlibs.iter().position(|rlib| rlib.artifact.package_id == package.id);
    index.with_context(|| format!("cargo built no library for `{}`", package.name))
}

fn contents<'a>(project: &'a Project, options: &Options, shell: Shell) -> Result<Contents<'a>> {
    let Project { workspace, host } = project;
    let (mut parts, mut wanted, mut compiled) = (BTreeMap::new(), Vec::new(), Compiled::default());
    for each in &workspace.device_crates {
        let is_selected = each.is_selected(options);
        // The host crate needs every device crate, so one that was never built is built regardless.
        match (!is_selected).then(|| host.existing_part(each)).flatten() {
            Some(part) => drop(parts.insert(&each.package.id, part)),
            None => wanted.push(each),
        }
    }
    let goal = Goal::of(options);
    for Built { device_crate, part, tests, checks } in
        compile(project, &wanted, goal, options, shell)?
    {
        parts.insert(&device_crate.package.id, part);
        compiled.checks.add(checks);
        compiled.tested.extend((!tests.is_empty()).then_some(device_crate));
    }

    let parts = workspace
        .device_crates
        .iter()
        .filter_map(|each| Some((each, parts.remove(&each.package.id)?)));
    Ok(Contents { parts: parts.collect(), compiled })
}

/// Compiles all of `crates`, even if one fails, so that one run shows every error.
pub fn compile<'a>(
    project: &Project,
    crates: &[&'a DeviceCrate],
    goal: Goal,
    options: &Options,
    shell: Shell,
) -> Result<Vec<Built<'a>>> {
    compile_as("Generating", project, crates, goal, options, shell)
}

/// Each crate's status line begins with `verb`.
fn compile_as<'a>(
    verb: &str,
    Project { workspace, host }: &Project,
    crates: &[&'a DeviceCrate],
    goal: Goal,
    options: &Options,
    shell: Shell,
) -> Result<Vec<Built<'a>>> {
    let options = &Options { debug: goal != Goal::Kernels, ..options.clone() };
    let workers = workers(options)?;
    let _lock = workspace.lock_build_directory(shell)?;
    let (mut built, mut failures) = (Vec::new(), Vec::new());
    for (toolchain, crates) in by_toolchain(crates) {
        let toolchain = Toolchain::prepare(toolchain, workspace, options, shell)?;
        let libraries = toolchain
            .preload_during(|| front_end::build(workspace, &crates, &toolchain, options, shell))?;
        let rlibs = &*libraries.rlibs;
        let compiler =
            Compiler::new(workspace, &toolchain, &libraries, goal, options.line_info, shell);
        let build = |&each: &&'a DeviceCrate| {
            let index = library_index(rlibs, each)?;
            let mut files = compiler.compile(each, index, verb)?;
            let tests = String::from_utf8(files.remove(TEST_LIST).unwrap_or_default())?;
            files.extend([sources::list(host, each, &libraries)?]);
            let part = Part { files, pins: pins::of(host, each, &libraries), is_reused: false };
            Ok(Built { device_crate: each, part, tests, checks: Checks::of(each, &libraries) })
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
