//! Finds the workspace and its device crates, and makes cargo commands for it.

use crate::cli::Options;
use crate::config::{Config, HOST_CRATE_KEY};
use crate::host_crate::HostCrate;
use crate::shell::{Shell, capture};
use anyhow::{Context, Result, ensure};
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{MetadataCommand, Package};
use std::fs::{self, File, TryLockError};
use std::process::Command;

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

/// A cargo command with the options that every one takes.
pub fn cargo(subcommand: &str, options: &Options, shell: Shell) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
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

impl Workspace {
    /// Locks the workspace, and puts a stub in place of a host crate that is missing.
    pub fn open(options: &Options, shell: Shell) -> Result<Self> {
        // Unlike `cargo metadata`, this works while a member is missing.
        let located = capture(
            cargo("locate-project", options, shell).args(["--workspace", "--message-format=plain"]),
        )?;
        let manifest = Utf8PathBuf::from(located.trim_end_matches('\n'));
        let root = manifest.parent().context("the manifest has no folder")?.to_owned();
        let lock = lock(&root, "of this workspace", shell)?;

        let document: toml_edit::DocumentMut = fs::read_to_string(&manifest)?.parse()?;
        let path = ["workspace", "metadata", "dcompute", HOST_CRATE_KEY]
            .iter()
            .try_fold(document.as_item(), |table, key| table.get(key));
        let path = path
            .map_or(Some("gpu"), toml_edit::Item::as_str)
            .with_context(|| format!("`{HOST_CRATE_KEY}` in `{manifest}` must be a path"))?;
        let host = HostCrate::at(&root, path)?;
        let (is_new, is_stub) = (!host.directory.exists(), host.needs_stub());
        if is_stub {
            host.write_stub(&[])?;
        }
        let directory = host.directory.clone();
        let workspace = Self::discover(root, host, lock, options, shell);
        match &workspace {
            // With its final dependencies, so that `--locked` holds.
            Ok(workspace) if is_stub => workspace.host.write_stub(&workspace.device_crates)?,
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
        ensure!(
            !device_crates.is_empty(),
            "the workspace at `{root}` has no device crate\n\
             help: add a `[package.metadata.dcompute]` table to the package that holds the kernels, or start with `cargo dcompute new`"
        );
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
