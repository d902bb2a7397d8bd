//! One run of `cargo build` for the device.

use super::inputs::{self, Audit, Inputs};
use super::{RUSTC_FLAGS, TRIPLE, Toolchain, graph::Key, hints::Hints, wrapper};
use crate::workspace::{Workspace, cargo_of};
use crate::{cargo_settings, cli::Options, shell::Shell};
use anyhow::{Context, Result, bail};
use cargo_metadata::Message;
use std::process::{Command, Stdio};
use std::{collections::BTreeMap, time::SystemTime};

/// What a debug build adds to a profile.
const CHECKS: [&str; 2] = ["overflow-checks=true", "debug-assertions=true"];

/// Once to find stale artifacts, once to replace them, and some more for files that are being edited.
const MOST_RUNS: usize = 4;

pub struct CargoBuild<'a> {
    pub workspace: &'a Workspace,
    pub toolchain: &'a Toolchain,
    pub options: &'a Options,
    pub shell: Shell,
}

pub struct Outcome {
    pub has_succeeded: bool,
    /// Cargo's JSON messages, as it printed them.
    pub printed: Vec<u8>,
    pub messages: Vec<Message>,
    pub inputs: BTreeMap<Key, Inputs>,
}

#[derive(Clone, Copy)]
pub enum Output {
    Shown,
    /// For a trial, whose errors are no errors of the user's.
    Hidden,
}

impl CargoBuild<'_> {
    /// `selection` holds the arguments that choose packages, features and the target.
    pub fn run(&self, selection: &[String], output: Output) -> Result<Outcome> {
        // Cargo prints diagnostics in order only if it withholds their JSON.
        let renders = matches!(output, Output::Shown) && !self.shell.json;
        for _ in 0..MOST_RUNS {
            let (mut command, started) = (self.command(selection)?, SystemTime::now());
            command.args([
                "--message-format",
                if renders { "json-render-diagnostics" } else { "json" },
            ]);
            command.stderr(if let Output::Shown = output {
                Stdio::inherit()
            } else {
                Stdio::null()
            });
            let finished = command.output().context("cannot run cargo")?;
            let messages =
                Message::parse_stream(&*finished.stdout).collect::<Result<Vec<_>, _>>()?;
            if let Audit::Sound(inputs) = inputs::audit(self.workspace, &messages, started)? {
                let has_succeeded = finished.status.success();
                return Ok(Outcome { has_succeeded, printed: finished.stdout, messages, inputs });
            }
        }
        bail!("the device code's sources keep changing while they are compiled")
    }

    /// Builds with no output, and gives what the errors are about, if there are any.
    pub fn trial(&self, selection: &[String]) -> Result<Option<Hints>> {
        let outcome = self.run(selection, Output::Hidden)?;
        Ok((!outcome.has_succeeded).then(|| Hints::of(&outcome.messages)))
    }

    pub fn profile(&self) -> &'static str {
        if self.options.debug { "dcompute-debug" } else { "dcompute" }
    }

    fn command(&self, selection: &[String]) -> Result<Command> {
        let Self { workspace, toolchain, options, shell } = *self;
        let sysroot = format!("--sysroot={}", toolchain.sysroot.display());
        let settings = cargo_settings::load()?;
        let flags = [
            &RUSTC_FLAGS.map(String::from)[..],
            &[sysroot],
            &cargo_settings::cfg_flags(&settings, TRIPLE)?,
        ];
        let mut command = cargo_of(toolchain.rustc.toolchain.as_deref(), "build", options, shell);
        wrapper::install(&mut command, settings.build.rustc_wrapper)?;
        let profile = self.profile();
        command.args(selection).args(["--lib", "--keep-going", "--profile", profile]);
        let checks = CHECKS.iter().filter(|_| options.debug);
        let settings =
            ["inherits='release'", "lto='off'", "incremental=false"].iter().chain(checks);
        command.args(settings.map(|setting| format!("--config=profile.{profile}.{setting}")));
        command.arg("--target-dir").arg(&workspace.build_directory);
        command.env("CARGO_BUILD_BUILD_DIR", &workspace.build_directory);
        // This outranks every other source of flags, so those for the host stay out.
        command.env("CARGO_ENCODED_RUSTFLAGS", flags.concat().join("\x1f"));
        command.env("RUSTC", &toolchain.rustc.path);
        Ok(command)
    }
}
