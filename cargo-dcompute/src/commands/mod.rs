//! The subcommands.

mod build;
mod clean;
mod completions;
mod doctor;
mod init;
mod inspect;
mod new;
mod test;
mod watch;

pub use test::SUPERVISE;

use crate::cli::{Cli, Command, MessageFormat, Options, Profile, Reporting};
use crate::workspace::{Workspace, cargo, feature_arguments};
use crate::{front_end::CHECKS, messages, shell, shell::Shell};
use anyhow::Result;
use std::process::ExitCode;

pub fn run(Cli { command, quiet, verbose }: Cli) -> Result<ExitCode> {
    let shell = Shell { quiet, verbose, json: false };
    match command {
        Command::New { name, template } => new::run(&name, template, shell)?,
        Command::Init { folder, location } => {
            init::run(&folder, &Options::at(location.manifest_path), shell)?
        }
        Command::Build { options, reporting, check } => {
            report(&reporting, &options, shell, |shell| match check {
                true => {
                    build::compare(&Workspace::open_unchanged(&options, shell)?, &options, shell)
                }
                false => build::run(&Workspace::open(&options, shell)?, &options, shell).map(drop),
            })?
        }
        Command::Check { options, reporting } => report(&reporting, &options, shell, |shell| {
            build::check(Workspace::open(&options, shell)?, &options, shell)
        })?,
        Command::Run { options, profile, bin, example, arguments } => {
            let workspace = Workspace::open(&options, shell)?;
            build::run(&workspace, &for_devices(&workspace, &options), shell)?;
            let mut cargo = cargo("run", &options, shell);
            cargo.args(for_host(&workspace, &options, &profile));
            cargo.args(bin.map(|name| format!("--bin={name}")));
            cargo.args(example.map(|name| format!("--example={name}")));
            drop(workspace);
            return shell::hand_over(cargo.arg("--").args(arguments));
        }
        Command::Test { options, profile, testing } => {
            test::run(&options, &profile, &testing, shell)?
        }
        Command::Inspect { kernel, emit, options } => inspect::run(&kernel, emit, &options, shell)?,
        Command::Clean { location, sysroots } => {
            clean::run(&Options::at(location.manifest_path), sysroots, shell)?
        }
        Command::Doctor(location) => doctor::run(&Options::at(location.manifest_path), shell)?,
        Command::Completions { shell } => completions::run(shell)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Calls `build` once, or after each change.
fn report(
    reporting: &Reporting,
    options: &Options,
    shell: Shell,
    build: impl Fn(Shell) -> Result<()>,
) -> Result<()> {
    let shell = Shell { json: reporting.message_format == MessageFormat::Json, ..shell };
    let once = || {
        let outcome = build(shell);
        if shell.json {
            messages::build_finished(&outcome);
        }
        outcome
    };
    match reporting.watch {
        true => watch::run(options, shell, || once().unwrap_or_else(|error| shell::error(&error))),
        false => once(),
    }
}

fn is_for_devices(workspace: &Workspace, feature: &str) -> bool {
    workspace.device_crates.iter().any(|each| each.has_feature(feature))
}

/// The options for building all device crates before a host command, whose own `--package` is.
fn for_devices(workspace: &Workspace, options: &Options) -> Options {
    let features = options.feature_names().filter(|name| is_for_devices(workspace, name));
    Options {
        package: Vec::new(),
        features: features.map(String::from).collect(),
        ..options.clone()
    }
}

/// The arguments of that command. A device crate's features reach it through the host crate.
fn for_host(workspace: &Workspace, options: &Options, profile: &Profile) -> Vec<String> {
    let mut arguments = feature_arguments(options, |name| !is_for_devices(workspace, name));
    arguments.extend(options.package.iter().map(|name| format!("--package={name}")));
    arguments.extend(profile.release.then(|| "--release".into()));
    if options.debug {
        arguments.extend(native_checks(workspace, if profile.release { "release" } else { "dev" }));
    }
    arguments
}

/// Arguments that give the CPU back end's kernels the checks of a debug build.
fn native_checks(workspace: &Workspace, profile: &str) -> Vec<String> {
    let names = workspace.device_crates.iter().map(|each| toml_edit::Key::new(&*each.package.name));
    names
        .flat_map(|name| {
            CHECKS.map(|check| format!("--config=profile.{profile}.package.{name}.{check}"))
        })
        .collect()
}
