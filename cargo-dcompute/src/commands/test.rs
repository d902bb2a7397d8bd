//! `cargo dcompute test`.

use crate::shell::{self, Shell};
use anyhow::{Context, Result, ensure};
use dcompute_runtime::{Backend, Device, Error};
use std::process::Command;

/// Runs `tests` on each of `required`, or if that is empty on each back end that is present.
pub fn run(tests: impl Fn() -> Command, mut required: Vec<Backend>, shell: Shell) -> Result<()> {
    if let Some(forced) = std::env::var("DCOMPUTE_BACKEND")
        .ok()
        .filter(|name| required.is_empty() && !name.is_empty())
    {
        required.push(forced.parse()?);
    }
    let (mut present, mut skipped) = (Vec::new(), Vec::new());
    for &backend in
        Backend::ALL.iter().filter(|each| required.is_empty() || required.contains(each))
    {
        match Device::new(backend) {
            Ok(device) => present.push((backend, device.name().to_owned())),
            Err(Error::Unavailable { reason, .. }) if required.is_empty() => {
                skipped.push((backend, reason))
            }
            Err(error) => return Err(error.into()),
        }
    }
    let (mut passed, mut failed) = (Vec::new(), Vec::new());
    for (backend, device) in present {
        shell.status("Testing", format_args!("on {backend} ({device})"));
        let status = tests()
            .env("DCOMPUTE_BACKEND", backend.to_string())
            .status()
            .context("cannot run cargo")?;
        if status.success() { &mut passed } else { &mut failed }.push(backend.to_string());
    }
    for (backend, reason) in skipped {
        shell::warning(format_args!("skipped {backend}: {reason}"));
    }
    if !passed.is_empty() {
        shell.status("Passed", format_args!("on {}", passed.join(", ")));
    }
    ensure!(failed.is_empty(), "tests failed on {}", failed.join(", "));
    Ok(())
}
