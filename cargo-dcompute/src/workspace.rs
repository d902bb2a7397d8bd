//! Finds the workspace and its device crates, and makes cargo commands for it.

use crate::cli::Options;
use crate::config::Config;
use crate::lock;
use crate::rustc::{Rustc, TooOld};
use crate::shell::{Shell, capture};
use anyhow::{Context, Result, ensure};
use cargo_metadata::camino::Utf8PathBuf;
use cargo_metadata::{MetadataCommand, Package};
use std::fs::File;
use std::{collections::BTreeSet, ffi::OsString, process::Command};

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
    /// All of its packages.
    pub members: Vec<Package>,
    /// Sorted by name.
    pub device_crates: Vec<DeviceCrate>,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "the workspace at `{0}` has no device crate\n\
     help: run `cargo dcompute init`, or add a `[package.metadata.dcompute]` table to the package that holds the kernels"
)]
pub struct NoDeviceCrate(Utf8PathBuf);

pub fn cargo_program() -> OsString {
    std::env::var_os("CARGO").unwrap_or("cargo".into())
}

/// A cargo command with the options that every one takes.
pub fn cargo(subcommand: &str, options: &Options, shell: Shell) -> Command {
    cargo_of(None, subcommand, options, shell)
}

/// The same with the cargo of a rustup toolchain, or else the active one.
pub fn cargo_of(
    toolchain: Option<&str>,
    subcommand: &str,
    options: &Options,
    shell: Shell,
) -> Command {
    let mut command =
        Command::new(if toolchain.is_some() { "rustup".into() } else { cargo_program() });
    if let Some(name) = toolchain {
        // Cargo tells build scripts that `CARGO` is itself, unless the variable is set already.
        command.args(["run", name, "cargo"]).env_remove("CARGO");
    }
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

/// What cargo prints. An old cargo fails on some part of a manifest, which is not the real cause.
fn ask(cargo: &mut Command) -> Result<String> {
    capture(cargo)
        .map_err(|error| Rustc::find(None).err().filter(|it| it.is::<TooOld>()).unwrap_or(error))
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
}

/// Whether `feature`, as the command line spells it, is one of the package's.
pub fn has_feature(package: &Package, feature: &str) -> bool {
    match feature.split_once('/') {
        Some((owner, _)) => package.name == owner,
        None => package.features.contains_key(feature),
    }
}

/// The path of the workspace's manifest. Unlike `cargo metadata`, this works while a member is missing.
pub fn locate(options: &Options, shell: Shell) -> Result<Utf8PathBuf> {
    let located = ask(
        cargo("locate-project", options, shell).args(["--workspace", "--message-format=plain"])
    )?;
    Ok(located.trim_end_matches(['\r', '\n']).into())
}

impl Workspace {
    /// The `toolchain` keys of its device crates. `None` stands for the active toolchain.
    pub fn toolchains(&self) -> BTreeSet<Option<&str>> {
        self.device_crates.iter().map(|each| each.config.toolchain.as_deref()).collect()
    }

    /// Workspaces may share a target directory, where libraries of one name replace each other.
    pub fn lock_build_directory(&self, shell: Shell) -> Result<File> {
        let beside = self.build_directory.with_extension("lock");
        lock::exclusive(beside.as_ref(), "in this target directory", shell)
    }

    pub fn discover(root: Utf8PathBuf, options: &Options, shell: Shell) -> Result<Self> {
        let metadata =
            ask(cargo("metadata", options, shell).args(["--no-deps", "--format-version=1"]))?;
        let metadata = MetadataCommand::parse(metadata)?;
        let shared =
            Config::of_workspace(&metadata.workspace_metadata["dcompute"]).with_context(|| {
                format!("in `[workspace.metadata.dcompute]` of `{root}/Cargo.toml`")
            })?;
        let mut device_crates = Vec::new();
        for package in &metadata.packages {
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
            device_crates.push(DeviceCrate { name, package: package.clone(), config });
        }
        ensure!(!device_crates.is_empty(), NoDeviceCrate(root));
        device_crates.sort_by(|a, b| a.name.cmp(&b.name));
        let build_directory = metadata.target_directory.join("dcompute");
        Ok(Self { root, build_directory, members: metadata.packages, device_crates })
    }
}
