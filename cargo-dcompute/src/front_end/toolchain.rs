//! The rustc that compiles device code.

use super::sysroot;
use crate::shell::{Shell, capture};
use anyhow::{Context, Result, anyhow, ensure};
use rustc_version::Version;
use std::path::PathBuf;
use std::process::Command;

const OLDEST_RUST: &str = env!("CARGO_PKG_RUST_VERSION");

/// One whose bitcode we can read.
pub struct Rustc {
    pub path: PathBuf,
    pub version: Version,
    pub llvm: u64,
    /// What `rustc -vV` prints.
    description: String,
}

impl Rustc {
    /// That of the rustup toolchain `name`, or else the one that cargo uses.
    pub fn find(name: Option<&str>) -> Result<Self> {
        let path = match name {
            None => std::env::var_os("RUSTC").unwrap_or("rustc".into()).into(),
            Some(name) => capture(
                Command::new("rustup").args(["which", "rustc"]).arg(format!("--toolchain={name}")),
            )
            .map(|path| PathBuf::from(path.trim_end_matches('\n')))
            .with_context(|| format!("cannot use `{name}`, which the `toolchain` key names"))?,
        };
        let description = capture(Command::new(&path).arg("-vV"))
            .map_err(|error| anyhow!("{error:#}\nhelp: install Rust; see https://rustup.rs"))?;
        let meta = rustc_version::version_meta_for(&description)?;
        let (version, llvm) = (meta.semver, meta.llvm_version.map_or(0, |llvm| llvm.major));
        let ours = dcompute_compiler::llvm_version();
        ensure!(
            llvm <= ours.into(),
            "rustc {version} writes the bitcode of LLVM {llvm}, and this cargo-dcompute reads up to LLVM {ours}\n\
             help: update cargo-dcompute, or compile device code with an older Rust: set `toolchain = \"{OLDEST_RUST}\"` under `[workspace.metadata.dcompute]`",
        );
        let oldest = Version::parse(&format!("{OLDEST_RUST}.0"))?;
        ensure!(
            (version.major, version.minor) >= (oldest.major, oldest.minor),
            "rustc {version} is too old for device code\nhelp: install Rust {OLDEST_RUST}, as with `rustup update`"
        );
        Ok(Self { path, version, llvm, description })
    }
}

pub struct Toolchain {
    pub rustc: PathBuf,
    /// Ours, with `core` as bitcode.
    pub sysroot: PathBuf,
}

impl Toolchain {
    /// Builds the sysroot if need be.
    pub fn prepare(name: Option<&str>, shell: Shell) -> Result<Self> {
        let Rustc { path, description, .. } = Rustc::find(name)?;
        Ok(Self { sysroot: sysroot::ensure(&path, &description, shell)?, rustc: path })
    }

    /// The sysroot's `core`, `alloc` or `compiler_builtins`.
    pub fn library(&self, name: &str) -> PathBuf {
        sysroot::library(&self.sysroot, name)
    }
}
