//! This program as cargo's `RUSTC_WRAPPER`.
//!
//! Our unstable flags need `RUSTC_BOOTSTRAP`. Set for all of cargo, that would also reach build
//! scripts, whose probes for nightly features would then succeed.

use super::{TRIPLE, WITHOUT_MIR_PASSES, sysroot};
use crate::shell::hand_over;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, ffi::OsString};

/// Marks a call from cargo, and holds the user's own wrapper, if any.
const MARKER: &str = "__DCOMPUTE_INNER_WRAPPER";
/// Windows would take an empty value for no variable.
const NO_WRAPPER: &str = "-";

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

/// `inner` is the user's own wrapper, such as sccache.
pub fn install(cargo: &mut Command, inner: Option<PathBuf>) -> Result<()> {
    cargo.env(MARKER, inner.unwrap_or(NO_WRAPPER.into()));
    cargo
        .env("RUSTC_WRAPPER", env::current_exe().context("cannot find cargo-dcompute's own file")?);
    Ok(())
}

pub fn run_if_called_by_cargo() -> Option<Result<ExitCode>> {
    let inner = env::var_os(MARKER)?;
    let arguments = env::args_os().skip(1);
    let words: Vec<_> = match inner == NO_WRAPPER {
        true => arguments.collect(),
        false => [inner].into_iter().chain(arguments.flat_map(cacheable)).collect(),
    };
    let mut command = Command::new(words.first()?);
    command.args(&words[1..]);
    if words.iter().any(|word| word == TRIPLE) {
        command.env("RUSTC_BOOTSTRAP", "1").args(UNSTABLE_FLAGS).args(super::indirect::flags());
        // Optimised, its conversions of `bf16` are so short that rustc would inline them before the compiler
        // can replace them by the hardware's.
        command.args(
            env::var_os("CARGO_PKG_NAME")
                .filter(|name| name == "half")
                .map(|_| "-Zmir-opt-level=0"),
        );
        let is_member = words
            .iter()
            .any(|word| Path::new(word).is_relative() && word.as_encoded_bytes().ends_with(b".rs"));
        command.args(portable_paths(is_member).into_iter().flatten());
    }
    Some(hand_over(&mut command))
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
