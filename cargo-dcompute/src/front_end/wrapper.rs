//! This program as cargo's `RUSTC_WRAPPER`.
//!
//! Our unstable flags need `RUSTC_BOOTSTRAP`. Set for all of cargo, that would also reach build
//! scripts, whose probes for nightly features would then succeed.

use super::{TRIPLE, WITHOUT_MIR_PASSES, sysroot};
use anyhow::{Context, Result};
use std::process::{Command, ExitCode};
use std::{env, ffi::OsString, os::unix::process::CommandExt, path::Path};

/// Marks a call from cargo, and holds the user's own wrapper, if any.
const MARKER: &str = "__DCOMPUTE_INNER_WRAPPER";

/// What every compilation for the device gets.
pub const UNSTABLE_FLAGS: [&str; 4] = [
    WITHOUT_MIR_PASSES,
    // An empty list of allowed features keeps the code itself stable Rust.
    "-Zallow-features=",
    // Debug assertions would also put `core`'s checks of unsafe code into every access.
    "-Zub-checks=no",
    // LLVM has no room for this hash. Any other would change all kernels of a file with each edit.
    "-Zsrc-hash-algorithm=blake3",
];

pub fn install(cargo: &mut Command) -> Result<()> {
    let inner = ["RUSTC_WRAPPER", "CARGO_BUILD_RUSTC_WRAPPER"].into_iter().find_map(env::var_os);
    cargo.env(MARKER, inner.unwrap_or_default());
    cargo
        .env("RUSTC_WRAPPER", env::current_exe().context("cannot find cargo-dcompute's own file")?);
    Ok(())
}

pub fn run_if_called_by_cargo() -> Option<Result<ExitCode>> {
    let inner = env::var_os(MARKER)?;
    let arguments = env::args_os().skip(1);
    let words: Vec<_> = match inner.is_empty() {
        true => arguments.collect(),
        false => [inner].into_iter().chain(arguments.flat_map(cacheable)).collect(),
    };
    let mut command = Command::new(words.first()?);
    command.args(&words[1..]);
    if words.iter().any(|word| word == TRIPLE) {
        command.env("RUSTC_BOOTSTRAP", "1").args(UNSTABLE_FLAGS);
        let is_member = words
            .iter()
            .any(|word| Path::new(word).is_relative() && word.as_encoded_bytes().ends_with(b".rs"));
        command.args(portable_paths(is_member).into_iter().flatten());
    }
    Some(Err(command.exec()).with_context(|| format!("cannot run `{}`", words[0].display())))
}

/// sccache never caches a call with `--sysroot`, so this names the sysroot's libraries instead.
fn cacheable(argument: OsString) -> Vec<OsString> {
    match argument.to_str().and_then(|text| text.strip_prefix("--sysroot=")) {
        Some(folder) => sysroot::as_externs(Path::new(folder)).map(Into::into).collect(),
        None => vec![argument],
    }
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
