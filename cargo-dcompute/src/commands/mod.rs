//! The subcommands.

mod build;
mod new;
mod test;

use crate::cli::{Cli, Command, Options, Profile};
use crate::shell::Shell;
use crate::workspace::{Workspace, cargo, feature_arguments};
use anyhow::{Context, Result};
use std::os::unix::process::CommandExt;
use std::process::{self, ExitCode};

pub fn run(Cli { command, quiet, verbose }: Cli) -> Result<ExitCode> {
    let shell = Shell { quiet, verbose };
    match command {
        Command::New { name, template } => new::run(&name, template, shell)?,
        Command::Build(options) => build::run(&Workspace::open(&options, shell)?, &options, shell)?,
        Command::Run { options, profile, bin, example, arguments } => {
            let mut cargo = build_for("run", &options, &profile, shell)?();
            cargo
                .args(bin.map(|name| format!("--bin={name}")))
                .args(example.map(|name| format!("--example={name}")));
            return Err(cargo.arg("--").args(arguments).exec()).context("cannot run cargo");
        }
        Command::Test { options, profile, backend, filter, arguments } => {
            let cargo = build_for("test", &options, &profile, shell)?;
            let tests = || {
                let mut cargo = cargo();
                cargo
                    .args(options.package.is_empty().then_some("--workspace"))
                    .arg("--no-fail-fast");
                cargo.arg("--").args(&filter).args(&arguments);
                cargo
            };
            test::run(tests, backend, shell)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Builds all device crates, and returns a maker of the cargo command that uses them.
///
/// `--package` is that command's. A device crate's features reach it through the host crate.
fn build_for(
    subcommand: &str,
    options: &Options,
    profile: &Profile,
    shell: Shell,
) -> Result<impl Fn() -> process::Command> {
    let workspace = Workspace::open(options, shell)?;
    let is_for_devices =
        |name: &str| workspace.device_crates.iter().any(|each| each.has_feature(name));
    let features =
        options.feature_names().filter(|name| is_for_devices(name)).map(String::from).collect();
    build::run(&workspace, &Options { package: Vec::new(), features, ..options.clone() }, shell)?;

    let mut arguments = feature_arguments(options, |name| !is_for_devices(name));
    arguments.extend(options.package.iter().map(|name| format!("--package={name}")));
    arguments.extend(profile.release.then(|| "--release".into()));
    Ok(move || {
        let mut command = cargo(subcommand, options, shell);
        command.args(&arguments);
        command
    })
}
