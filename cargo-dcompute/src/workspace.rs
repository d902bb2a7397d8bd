//! Finds the workspace and its device crates, and makes cargo commands for it.

use crate::cli::Options;
use crate::config::{Config, HostConfig};
use crate::host_crate::HostCrate;
use crate::shell::{Shell, capture};
use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{MetadataCommand, Package};
use std::fs::{self, File, TryLockError};
use std::{ffi::OsString, process::Command};

pub struct DeviceCrate {
    pub package: Package,
    /// The name by which Rust code refers to it.
    pub name: String,
    pub config: Config,
}

pub struct Workspace {
    pub root: Utf8PathBuf,
    /// Our own folder in cargo's target directory.
    pub build_directory: Utf8PathBuf,
    /// Sorted by name.
    pub device_crates: Vec<DeviceCrate>,
    pub host: HostCrate,
    /// Keeps other builds of this workspace waiting.
    _lock: File,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "the workspace at `{0}` has no device crate\n\
     help: run `cargo dcompute init`, or add a `[package.metadata.dcompute]` table to the package that holds the kernels"
)]
struct NoDeviceCrate(Utf8PathBuf);

pub fn cargo_program() -> OsString {
    std::env::var_os("CARGO").unwrap_or("cargo".into())
}

/// A cargo command with the options that every one takes.
pub fn cargo(subcommand: &str, options: &Options, shell: Shell) -> Command {
    let mut command = Command::new(cargo_program());
    command.arg(subcommand);
    if let Some(path) = &options.manifest_path {
        command.arg("--manifest-path").arg(path);
    }
    let flags = [
        (options.locked, "--locked"),
        (options.offline, "--offline"),
        (options.frozen, "--frozen"),
        (shell.quiet, "--quiet"),
    ];
    command.args(flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag));
    command.args(std::iter::repeat_n("--verbose", shell.verbose.into()));
    command.envs(options.jobs.map(|jobs| ("CARGO_BUILD_JOBS", jobs.to_string())));
    command
}

/// The arguments that select features, with only those of `--features` that `applies` picks.
pub fn feature_arguments(options: &Options, applies: impl Fn(&str) -> bool) -> Vec<String> {
    let names = options
        .feature_names()
        .filter(|name| applies(name))
        .map(|name| format!("--features={name}"));
    let flags = [
        (options.all_features, "--all-features"),
        (options.no_default_features, "--no-default-features"),
    ];
    names
        .chain(flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| flag.to_string()))
        .collect()
}

/// Waits until no other build holds `folder`, and holds it until the result is dropped.
fn lock(folder: &Utf8Path, which: &str, shell: Shell) -> Result<File> {
    let lock = fs::create_dir_all(folder).and_then(|()| File::open(folder));
    let lock = lock.with_context(|| format!("cannot write to `{folder}`"))?;
    if let Err(TryLockError::WouldBlock) = lock.try_lock() {
        shell.status("Blocking", format_args!("waiting for another build {which}"));
        lock.lock()?;
    }
    Ok(lock)
}

impl DeviceCrate {
    /// Whether `--package spec` means this crate.
    pub fn is_named(&self, spec: &str) -> bool {
        self.package.name == spec || self.spec() == spec
    }

    pub fn is_selected(&self, options: &Options) -> bool {
        options.package.is_empty() || options.package.iter().any(|spec| self.is_named(spec))
    }

    /// Not its id, which cargo cannot read back if the name is not ASCII.
    pub fn spec(&self) -> String {
        format!("{}@{}", self.package.name, self.package.version)
    }

    /// Whether `feature`, as the command line spells it, is one of this crate's.
    pub fn has_feature(&self, feature: &str) -> bool {
        match feature.split_once('/') {
            Some((package, _)) => self.package.name == package,
            None => self.package.features.contains_key(feature),
        }
    }
}

/// The path of the workspace's manifest. Unlike `cargo metadata`, this works while a member is missing.
pub fn locate(options: &Options, shell: Shell) -> Result<Utf8PathBuf> {
    let located = capture(
        cargo("locate-project", options, shell).args(["--workspace", "--message-format=plain"]),
    )?;
    Ok(located.trim_end_matches('\n').into())
}

impl Workspace {
    /// Locks the workspace, and finds its root and host crate.
    fn enter(options: &Options, shell: Shell) -> Result<(Utf8PathBuf, HostCrate, File)> {
        let manifest = locate(options, shell)?;
        let root = manifest.parent().context("the manifest has no folder")?.to_owned();
        let lock = lock(&root, "of this workspace", shell)?;
        let config = HostConfig::read(&fs::read_to_string(&manifest)?.parse()?)
            .with_context(|| format!("in `[workspace.metadata.dcompute]` of `{manifest}`"))?;
        let host = HostCrate::at(&root, config)?;
        Ok((root, host, lock))
    }

    /// Fails where [`Self::open`] would write a stub.
    pub fn open_unchanged(options: &Options, shell: Shell) -> Result<Self> {
        let (root, host, lock) = Self::enter(options, shell)?;
        let outdated = format!(
            "the host crate `{}` is missing or out of date\nhelp: run `cargo dcompute build`",
            host.directory
        );
        let needs_stub = host.needs_stub();
        match Self::discover(root, host, lock, options, shell) {
            // A workspace that has no host crate may have no device crate either.
            Err(error) if error.is::<NoDeviceCrate>() || !needs_stub => Err(error),
            Ok(workspace) if !needs_stub && workspace.host.fits(&workspace.device_crates) => {
                Ok(workspace)
            }
            _ => bail!(outdated),
        }
    }

    /// Locks the workspace, and puts a stub in place of a host crate that cargo could not use.
    pub fn open(options: &Options, shell: Shell) -> Result<Self> {
        let (root, host, lock) = Self::enter(options, shell)?;
        let (is_new, is_stub) = (!host.directory.exists(), host.needs_stub());
        if is_stub {
            host.write_stub(&[])?;
        }
        let directory = host.directory.clone();
        let workspace = Self::discover(root, host, lock, options, shell);
        match &workspace {
            // With its final dependencies, so that `--locked` holds.
            Ok(Self { host, device_crates, .. }) if is_stub || !host.fits(device_crates) => {
                host.write_stub(device_crates)?
            }
            // This may not be a dcompute project at all.
            Err(_) if is_new => fs::remove_dir_all(directory)?,
            _ => {}
        }
        workspace
    }

    /// Workspaces may share a target directory, where libraries of one name replace each other.
    pub fn lock_build_directory(&self, shell: Shell) -> Result<File> {
        lock(&self.build_directory, "in this target directory", shell)
    }

    fn discover(
        root: Utf8PathBuf,
        host: HostCrate,
        lock: File,
        options: &Options,
        shell: Shell,
    ) -> Result<Self> {
        let metadata =
            capture(cargo("metadata", options, shell).args(["--no-deps", "--format-version=1"]))?;
        let metadata = MetadataCommand::parse(metadata)?;
        let shared =
            Config::of_workspace(&metadata.workspace_metadata["dcompute"]).with_context(|| {
                format!("in `[workspace.metadata.dcompute]` of `{root}/Cargo.toml`")
            })?;
        let mut device_crates = Vec::new();
        for package in metadata.packages {
            let Some(table) = package.metadata.get("dcompute") else { continue };
            let mut config = shared.of_package(table).with_context(|| {
                format!("in `[package.metadata.dcompute]` of `{}`", package.manifest_path)
            })?;
            if !options.target.is_empty() {
                config.targets.clone_from(&options.target);
            }
            config.targets.sort();
            config.targets.dedup();
            let library = package.targets.iter().find(|target| target.is_lib() || target.is_rlib());
            let missing = || {
                format!(
                    "the device crate `{}` has no library\nhelp: put its kernels in `src/lib.rs`",
                    package.name
                )
            };
            let name = library.with_context(missing)?.name.clone();
            ensure!(
                name.is_ascii(),
                "no crate can depend on the library `{name}`, as rustc needs its name to be ASCII\n\
                 help: set `name` under `[lib]` in `{}`",
                package.manifest_path
            );
            device_crates.push(DeviceCrate { name, package, config });
        }
        ensure!(!device_crates.is_empty(), NoDeviceCrate(root));
        device_crates.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Self {
            root,
            build_directory: metadata.target_directory.join("dcompute"),
            device_crates,
            host,
            _lock: lock,
        })
    }
}
