//! The rustc that compiles device code.

use crate::shell::capture;
use anyhow::{Context, Result, anyhow, ensure};
use dcompute_compiler::{LLVM_VARIABLE, Llvm};
use rustc_version::Version;
use std::{path::PathBuf, process::Command};

/// The Rust target whose bitcode every one of our targets starts from.
pub const TRIPLE: &str = "nvptx64-nvidia-cuda";

const OLDEST_RUST: &str = env!("CARGO_PKG_RUST_VERSION");

/// What to do when a release of Rust differs from what the tool expects.
pub const USE_ANOTHER: &str = concat!(
    "help: update cargo-dcompute, or compile device code with another Rust: set `toolchain = \"",
    env!("CARGO_PKG_RUST_VERSION"),
    "\"` under `[workspace.metadata.dcompute]`"
);

/// A rustc that is recent enough. None is too recent: the self-check judges those.
#[derive(Clone)]
pub struct Rustc {
    pub path: PathBuf,
    /// The rustup toolchain that the `toolchain` key names, if this is not the active rustc.
    pub toolchain: Option<String>,
    pub version: Version,
    /// The major version of its LLVM.
    pub llvm: u32,
    /// What `rustc -vV` prints.
    pub description: String,
}

impl Rustc {
    /// The rustc of a rustup toolchain, or else the active one.
    pub fn find(toolchain: Option<&str>) -> Result<Self> {
        let path = match toolchain {
            None => crate::cargo_settings::load()?.build.rustc.unwrap_or("rustc".into()),
            Some(name) => capture(
                Command::new("rustup").args(["which", "rustc"]).arg(format!("--toolchain={name}")),
            )
            .map(|path| PathBuf::from(path.trim_end()))
            .with_context(|| format!("cannot use `{name}`, which the `toolchain` key names"))?,
        };
        let description = capture(Command::new(&path).arg("-vV"))
            .map_err(|error| anyhow!("{error:#}\nhelp: install Rust; see https://rustup.rs"))?;
        let meta = rustc_version::version_meta_for(&description)?;
        let (version, llvm) = (meta.semver, meta.llvm_version.map_or(0, |llvm| llvm.major as u32));
        let oldest = Version::parse(&format!("{OLDEST_RUST}.0"))?;
        ensure!(
            (version.major, version.minor) >= (oldest.major, oldest.minor),
            TooOld { version, is_from_key: toolchain.is_some() }
        );
        Ok(Self { path, toolchain: toolchain.map(Into::into), version, llvm, description })
    }

    /// The folder that it is installed in.
    pub fn home(&self) -> Result<PathBuf> {
        Ok(capture(Command::new(&self.path).arg("--print=sysroot"))?.trim_end().into())
    }

    /// Loads an LLVM that reads its bitcode.
    pub fn load_llvm(&self) -> Result<&'static Llvm> {
        Llvm::load(&self.home()?, self.llvm).map_err(|error| {
            let wanted = error.wanted;
            let install = match std::env::consts::OS {
                "windows" => format!("install LLVM {wanted}, as with `winget install LLVM.LLVM`"),
                "macos" => format!("run `rustup update`, or `brew install llvm@{wanted}`"),
                _ => {
                    format!("use rustup's Rust, which comes with it, or install `libllvm{wanted}`")
                }
            };
            anyhow!(
                "cannot read the bitcode of rustc {}: {error}\nhelp: {install}\n\
                 help: or set {LLVM_VARIABLE} to the library's file",
                self.version
            )
        })
    }
}

#[derive(Debug, thiserror::Error)]
#[error(
    "rustc {version} is too old: dcompute needs Rust {OLDEST_RUST} or later\nhelp: {}",
    if *is_from_key { "name a later one in the `toolchain` key" } else { "run `rustup update`" }
)]
pub struct TooOld {
    version: Version,
    is_from_key: bool,
}
