//! This program as cargo's `RUSTC_WRAPPER`.
//!
//! Our unstable flags need `RUSTC_BOOTSTRAP`. Set for all of cargo, that would also reach build
//! scripts, whose probes for nightly features would then succeed.

use super::{TRIPLE, WITHOUT_MIR_PASSES};
use anyhow::{Context, Result};
use std::process::{Command, ExitCode};
use std::{env, os::unix::process::CommandExt, path::Path};

/// Marks a call from cargo, and holds the user's own wrapper, if any.
const MARKER: &str = "__DCOMPUTE_INNER_WRAPPER";

pub fn install(cargo: &mut Command) -> Result<()> {
    cargo.env(MARKER, env::var_os("RUSTC_WRAPPER").unwrap_or_default());
    cargo
        .env("RUSTC_WRAPPER", env::current_exe().context("cannot find cargo-dcompute's own file")?);
    Ok(())
}

pub fn run_if_called_by_cargo() -> Option<Result<ExitCode>> {
    let inner = env::var_os(MARKER)?;
    let words: Vec<_> = [inner]
        .into_iter()
        .filter(|inner| !inner.is_empty())
        .chain(env::args_os().skip(1))
        .collect();
    let mut command = Command::new(words.first()?);
    command.args(&words[1..]);
    if words.iter().any(|word| word == TRIPLE) {
        // An empty list of allowed features keeps the code itself stable Rust.
        command.env("RUSTC_BOOTSTRAP", "1").args([WITHOUT_MIR_PASSES, "-Zallow-features="]);
        // Debug assertions would also put `core`'s checks of unsafe code into every access.
        command.arg("-Zub-checks=no");
        let is_member = words
            .iter()
            .any(|word| Path::new(word).is_relative() && word.as_encoded_bytes().ends_with(b".rs"));
        command.args(portable_paths(is_member).into_iter().flatten());
    }
    Some(Err(command.exec()).with_context(|| format!("cannot run `{}`", words[0].display())))
}

/// Keeps this machine's folders out of the panic locations that the host crate stores.
fn portable_paths(is_member: bool) -> Option<[String; 2]> {
    let [name, version, folder] =
        ["CARGO_PKG_NAME", "CARGO_PKG_VERSION", "CARGO_MANIFEST_DIR"].map(env::var);
    let mapping = match is_member {
        true => format!("{}=", env::current_dir().ok()?.display()),
        false => format!("{}={}-{}", folder.ok()?, name.ok()?, version.ok()?),
    };
    Some([format!("--remap-path-prefix={mapping}"), "--remap-path-scope=macro".into()])
}
