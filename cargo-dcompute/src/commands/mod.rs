//! The subcommands.

mod build;
mod checks;
mod clean;
mod completions;
mod doctor;
mod init;
mod inspect;
mod new;
mod profile;
mod test;
mod watch;

pub use test::SUPERVISE;

use crate::cli::{Cli, Command, HostProfile, MessageFormat, Options, Reporting, Running};
use crate::workspace::{Workspace, cargo, feature_arguments, has_feature};
use crate::{messages, project::Project, shell, shell::Shell};
use anyhow::Result;
use std::{path::PathBuf, process::ExitCode};

pub fn run(Cli { command, quiet, verbose }: Cli) -> Result<ExitCode> {
    let shell = Shell { quiet, verbose, json: false };
    match command {
        Command::New { name, template } => new::run(&name, template, shell)?,
        Command::Init { folder, location } => {
            init::run(&folder, &Options::at(location.manifest_path), shell)?
        }
        Command::Build { options, reporting, check } => {
            report(&reporting, &options, shell, |shell| match check {
                true => build::compare(&Project::open_unchanged(&options, shell)?, &options, shell),
                false => build::run(&Project::open(&options, shell)?, &options, shell).map(drop),
            })?
        }
        Command::Check { options, reporting } => report(&reporting, &options, shell, |shell| {
            build::check(&Project::open(&options, shell)?, &options, shell)
        })?,
        Command::Run(running) => return shell::hand_over(&mut build_to_run(running, shell)?.0),
        Command::Profile { trace, running } => {
            let (cargo, build_directory) = build_to_run(running, shell)?;
            return profile::run(
                cargo,
                &trace.unwrap_or(build_directory.join("trace.json")),
                shell,
            );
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

/// Builds the device crates. Gives the `cargo run` that is to follow, and our folder in the target directory.
fn build_to_run(running: Running, shell: Shell) -> Result<(std::process::Command, PathBuf)> {
    let Running { options, profile, bin, example, arguments } = running;
    let project = Project::open(&options, shell)?;
    let compiled = build::run(&project, &for_devices(&options), shell)?;
    let mut cargo = cargo("run", &options, shell);
    cargo.args(for_host(&project.workspace, &options, &profile, &compiled.checks));
    cargo.args(bin.map(|name| format!("--bin={name}")));
    cargo.args(example.map(|name| format!("--example={name}")));
    cargo.arg("--").args(arguments);
    Ok((cargo, project.workspace.build_directory.clone().into()))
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

/// The options for building all device crates before a host command, whose own `--package` is.
fn for_devices(options: &Options) -> Options {
    Options { package: Vec::new(), ..options.clone() }
}

/// The arguments of that command. A feature that only device crates have reaches it through the host
/// crate, and cargo would refuse it for any other package.
fn for_host(
    workspace: &Workspace,
    options: &Options,
    profile: &HostProfile,
    checks: &checks::Checks,
) -> Vec<String> {
    let is_device_crate =
        |name: &str| workspace.device_crates.iter().any(|it| it.package.name == name);
    let is_selected = |name: &str| {
        options.package.is_empty()
            || options.package.iter().any(|it| it.split('@').next() == Some(name))
    };
    let mut arguments = feature_arguments(options, |feature| {
        let mut owners =
            workspace.members.iter().filter(|member| has_feature(member, feature)).peekable();
        owners.peek().is_none()
            || owners.any(|it| !is_device_crate(&it.name) && is_selected(&it.name))
    });
    arguments.extend(options.package.iter().map(|name| format!("--package={name}")));
    arguments.extend(profile.release.then(|| "--release".into()));
    arguments.extend(checks.arguments(if profile.release { "release" } else { "dev" }));
    arguments
}
