//! The rustc that compiles device code.

use super::sysroot;
use crate::shell::{Shell, capture};
use anyhow::{Context, Result, ensure};
use std::path::PathBuf;
use std::process::Command;

pub struct Toolchain {
    pub rustc: PathBuf,
    /// Ours, with `core` as bitcode.
    pub sysroot: PathBuf,
}

impl Toolchain {
    /// The rustup toolchain `name`, or else the one that cargo uses. Builds its sysroot if need be.
    pub fn prepare(name: Option<&str>, shell: Shell) -> Result<Self> {
        let rustc = match name {
            None => std::env::var_os("RUSTC").unwrap_or("rustc".into()).into(),
            Some(name) => capture(
                Command::new("rustup").args(["which", "rustc"]).arg(format!("--toolchain={name}")),
            )
            .map(|path| PathBuf::from(path.trim_end_matches('\n')))
            .with_context(|| format!("cannot use `{name}`, which the `toolchain` key names"))?,
        };
        let description = capture(Command::new(&rustc).arg("-vV"))?;
        let version = rustc_version::version_meta_for(&description)?;
        let (ours, theirs) =
            (dcompute_compiler::llvm_version(), version.llvm_version.map_or(0, |llvm| llvm.major));
        ensure!(
            theirs <= ours.into(),
            "rustc {} writes the bitcode of LLVM {theirs}, and this cargo-dcompute reads up to LLVM {ours}\n\
             help: update cargo-dcompute, or compile device code with an older Rust: set `toolchain = \"{}\"` under `[workspace.metadata.dcompute]`",
            version.semver,
            env!("CARGO_PKG_RUST_VERSION"),
        );
        Ok(Self { sysroot: sysroot::ensure(&rustc, &description, shell)?, rustc })
    }

    /// The sysroot's `core`, `alloc` or `compiler_builtins`.
    pub fn library(&self, name: &str) -> PathBuf {
        sysroot::library(&self.sysroot, name)
    }
}
